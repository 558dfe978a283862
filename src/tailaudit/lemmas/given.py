"""Sort what is given into declarations, definitions, recursions and conditions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from tailaudit.base.errors import InputError
from tailaudit.base.formula import MAX_LENGTH, in_ascii
from tailaudit.lemmas.problem import CHANCES, Kind
from tailaudit.lemmas.syntax import Line, free_names, refusal

MAX_LINES = 60

_NAMES = r"[A-Za-z_]\w*(?: ?, ?[A-Za-z_]\w*)*"
_ELEMENTS = {
    "real": Kind(),
    "integer": Kind(integer=True),
    "vector": Kind("vector"),
    "matrix": Kind("matrix"),
    "symmetric": Kind("matrix", symmetric=True),
    "psd": Kind("matrix", symmetric=True, psd=True),
}
_ELEMENTS |= {f"{name} matrix": _ELEMENTS[name] for name in ("symmetric", "psd")}
_KINDS = {
    **_ELEMENTS,
    "sequence": Kind(sequence=True),
    "random": Kind(random=True),
    **{f"sequence of {name}": replace(kind, sequence=True) for name, kind in _ELEMENTS.items()},
    **{f"random {name}": replace(kind, random=True) for name, kind in _ELEMENTS.items()},
}
_LONE_EQUALS = r"(?<![<>=!])=(?!=)"
#: A condition, the index that it is about, and the first value of that.
SINCE = re.compile(r"(.*?),? for (?:all )?([A-Za-z_]\w*) ?(>=?) ?(\d{1,2})", re.ASCII)


@dataclass
class Given:
    """The lines by their roles. `terms` holds (name, subscript, value) for each name[...] = ...

    `since` has the first value of an index, for a condition that ends like "for t >= 3".
    """

    declared: dict[str, Kind] = field(default_factory=dict)
    definitions: dict[str, Line] = field(default_factory=dict)
    terms: list[tuple[str, Line, Line]] = field(default_factory=list)
    conditions: list[Line] = field(default_factory=list)
    since: dict[Line, dict[str, int]] = field(default_factory=dict)


def split(given: str | Sequence[str]) -> tuple[str, ...]:
    """The lines, from a list of them or from one text with semicolons."""
    texts = [given] if isinstance(given, str) else given
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError('given must be a text such as "x > 0; y > 0", or a list of such texts')
    lines = tuple(filter(None, (" ".join(part.split()) for t in texts for part in t.split(";"))))
    if len(lines) > MAX_LINES:
        raise InputError(f"a lemma may be given at most {MAX_LINES} lines, and has {len(lines)}")
    return lines


def comparing(text: str) -> Line:
    """A line of comparisons, in which = means ==."""
    return Line(re.sub(_LONE_EQUALS, "==", text), text)


def sorted_out(lines: Sequence[str]) -> Given:
    """A name that is declared to be more than its definition shows gets a condition instead."""
    given, others = Given(), []
    for line in lines:
        if len(line) > MAX_LENGTH:
            raise refusal(line, f"it is longer than {MAX_LENGTH} characters")
        if found := re.fullmatch(f"({_NAMES}) ([A-Za-z ]+)", in_ascii(line), re.ASCII):
            _declare(given.declared, line, *found.groups())
        elif found := SINCE.fullmatch(in_ascii(line)):
            if re.search(_LONE_EQUALS, found[1]):
                raise refusal(line, "a rule takes no 'for'; write a condition with ==")
            given.conditions.append(condition := Line(found[1], line))
            given.since[condition] = {found[2]: int(found[4]) + (found[3] == ">")}
        else:
            others.append(line)
    for line in others:
        target, *value = re.split(_LONE_EQUALS, line)
        subject = re.fullmatch(r"([A-Za-z_]\w*) ?(?:\[([^][]+)\])?", in_ascii(target), re.ASCII)
        if not subject or len(value) != 1 or re.search(r"[<>=≤≥≠]", value[0]):
            given.conditions += _conditions(line)
            continue
        name, kind = _own(subject[1], line), given.declared.get(subject[1], Kind())
        if subject[2]:
            given.terms.append((name, Line(subject[2], line), Line(value[0], line)))
        elif name in given.definitions:
            raise refusal(line, f"{name} is defined twice; write a condition with ==")
        elif kind != Kind(kind.shape):
            given.conditions.append(comparing(line))
        else:
            given.definitions[name] = Line(value[0], line)
    try:
        TopologicalSorter({n: line.names for n, line in given.definitions.items()}).prepare()
    except CycleError as error:
        name = error.args[1][0]
        cause = f"the definition of {name} uses itself; write a condition with =="
        raise refusal(given.definitions[name].whole, cause) from None
    return given


def _declare(declared: dict[str, Kind], line: str, names: str, words: str) -> None:
    singular = re.sub(r"(?<=real|eger|ctor|ence)s$", "", words).replace("matrices", "matrix")
    if (kind := _KINDS.get(singular)) is None:
        known = "integer, sequence, vector, sequence of vectors, matrix, symmetric, psd and random"
        raise refusal(line, f"'{words}' is no declaration; those are {known}")
    for name in re.split(" ?, ?", names):
        both = sorted(
            [declared.get(_own(name, line), kind), kind], key=lambda k: (k.symmetric, k.psd)
        )
        if len({replace(each, symmetric=False, psd=False) for each in both}) > 1:
            raise refusal(line, f"{name} is declared twice, as different things")
        declared[name] = both[-1]


def _own(name: str, line: str) -> str:
    if name in ("e", "pi", CHANCES):
        meaning = "the probability" if name == CHANCES else "the constant"
        raise refusal(line, f"{name} is {meaning}; give your quantity another name")
    return name


def _conditions(text: str) -> Iterator[Line]:
    """Several names may share one condition, as in "a, b > 0"."""
    shared = re.fullmatch(f"({_NAMES}) ?([<>]=?[^<>=,]+)", in_ascii(text), re.ASCII)
    names = re.split(" ?, ?", shared[1]) if shared else []
    for part in [f"{name} {shared[2]}" for name in names] if shared and names[1:] else [text]:
        line = comparing(part)
        for _, *sides in line.comparisons(line.tree):
            for own, other in (sides, sides[::-1]):
                if own in ("e", "pi") and (isinstance(other, Fraction) or not line.names):
                    _own(own, text)
        if not line.names and (constants := free_names(line.tree)):
            _own(constants[0], text)
        yield line
