"""The names of a model and a proof, and the `Lemma` that a line about one step comes to.

Inside, the terms w[t], w[t-1] and w[0] are the plain names w__now, w__before and w__start. So the
prover sees one step, in which only what is drawn is random.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.base.formula import expanded, in_ascii
from tailaudit.lemmas.given import comparing, sorted_out, split
from tailaudit.lemmas.lemma import Lemma
from tailaudit.lemmas.problem import Kind, Shape, is_call
from tailaudit.lemmas.shapes import Scope
from tailaudit.lemmas.syntax import Line, free_names, refusal, walk

NOW, BEFORE, START = "__now", "__before", "__start"
_SUFFIXES = {"t": NOW, "t-1": BEFORE, "0": START}
_TERM = re.compile(r"([A-Za-z_]\w*) ?\[([^][]*)\]")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*\b(?! ?\()")
_MEANS = "E", "Var", "Pr"
#: A line is parsed once, however many steps of a proof use it.
read = lru_cache(maxsize=4096)(comparing)
_lemma = lru_cache(maxsize=4096)(Lemma)


def flat(text: str) -> str:
    """A typed line or expression, with plain names for its terms."""
    if not isinstance(text, str):
        raise InputError(f"a proof's lines and formulas are texts in quotes, and {text!r} is not")
    if re.search(r"__|\b(sum|prod) ?\(", ascii_text := in_ascii(text).replace("**", "^")):
        raise refusal(text, "a proof has no __, sum or prod; write a sum as S[t] = S[t-1] + ...")

    def plain(term: re.Match[str]) -> str:
        if (suffix := _SUFFIXES.get(term[2].replace(" ", ""))) is None:
            raise refusal(text, "a subscript must be t, t-1 or 0")
        if term[1] in ("t", "T", "delta") or term[1].endswith("_"):
            raise refusal(text, f"{term[1]} cannot name a part of the state; choose another name")
        return term[1] + suffix

    return _TERM.sub(plain, ascii_text)


def typed(text: str) -> str:
    """The reverse of `flat`."""
    for subscript, suffix in _SUFFIXES.items():
        text = text.replace(suffix, f"[{subscript}]")
    return text


@contextmanager
def as_typed() -> Iterator[None]:
    """Messages quote a line as its user wrote it."""
    try:
        yield
    except InputError as error:
        raise InputError(typed(str(error))) from None


def substitute(text: str, values: Mapping[str, str]) -> str:
    """With all these names replaced at once."""
    return _NAME.sub(lambda n: f"({values[n[0]]})" if n[0] in values else n[0], text)


def stem(name: str) -> str:
    """The w of w[t]."""
    return name.partition("__")[0]


def kind_conditions(value: str, kind: Kind) -> list[str]:
    """What a declaration says beyond a shape."""
    lines = [f"floor({value}) == {value}", f"{value} == transpose({value})", f"{value} >= 0*I"]
    says = kind.integer, kind.symmetric, kind.psd
    return [line for line, is_said in zip(lines, says, strict=True) if is_said]


class Vocabulary:
    """`kinds` has every name, and `definitions` those that stand for a formula.

    Of the undefined names, those in `fixed` are the same at every step. `hypotheses` holds the
    conditions on the "parameters", the "start" and the "step".
    """

    def __init__(self, parameters: Sequence[str], start: Sequence[str], step: Sequence[str]):
        self.kinds = {"t": Kind(integer=True), "T": Kind(integer=True), "delta": Kind()}
        self.definitions: dict[str, str] = {}
        self.fixed = {"T", "delta"}
        with as_typed():
            parts = {"parameters": parameters, "start": start, "step": step}
            lines = {part: list(map(flat, own)) for part, own in parts.items()}
            self.hypotheses = {part: _conditions(own) for part, own in lines.items()}
            self._add(list(chain(*lines.values())), fixed=_names(lines["parameters"]))
            for part in ("parameters", "start"):
                if moving := [name for name in _names(lines[part]) if not self.is_fixed(name)]:
                    raise InputError(
                        f"the model's {part} may name only what is fixed for a whole run, and "
                        f"{moving[0]} is not"
                    )
            named = {*self.fixed, "t", *chain(*_introduced(lines["step"]))}
            if vague := [name for name in self.kinds if name not in named and "__" not in name]:
                raise InputError(
                    f"list {vague[0]} in the model's parameters, or declare it: as random "
                    "if the step draws it, and as real if it is known before the draw"
                )
            for line in chain(*self.hypotheses.values()):
                self.lemma(line, ())

    def define(self, text: str) -> list[str]:
        """Add a proof's own names. They are new, and nothing is said of them but what they are."""
        lines = list(map(flat, split(text)))
        declared, defined = _introduced(lines)
        own = set(map(stem, [*declared, *defined]))
        if _conditions(lines) or any(kind != Kind(kind.shape) for kind in declared.values()):
            raise refusal(text, "let takes definitions such as 'a = 1/T', and no conditions")
        if taken := own & set(map(stem, self.kinds)):
            raise refusal(text, f"{min(taken)} has a meaning already; choose another name")
        for name in _names(lines):
            is_own = name in own or stem(name) + NOW in defined
            if not (is_own or name in self.kinds):
                raise refusal(text, f"{name} is not defined")
        self._add(lines, fixed=own)
        return lines

    def _add(self, lines: Sequence[str], fixed: Collection[str]) -> None:
        declared, defined = _introduced(lines)
        names = _names(lines)
        states = {stem(name) for name in names if "__" in name} - set(map(stem, self.kinds))
        used = _names([line for line in lines if not sorted_out([line]).declared])
        if both := states.intersection(used):
            raise InputError(f"{min(both)} is written both with and without a subscript")
        for name in [*declared, *defined]:
            if stem(name) in (*self.kinds, "I") or name.endswith(BEFORE):
                raise InputError(f"{name} has its meaning, and cannot be declared or defined")
            if declared.get(name, Kind()).sequence:
                raise InputError(f"declare only the shape of the state {name}, such as vector")
        for name in states:
            kind = declared.get(name, Kind())
            self.kinds |= {name + s: replace(kind, random=s == NOW) for s in (NOW, BEFORE, START)}
            self.fixed.add(name + START)
        for name in (name for name in names if name not in (*self.kinds, *states)):
            if name in declared or name not in defined:
                self.kinds[name] = declared.get(name, Kind())
            if name in fixed and not declared.get(name, Kind()).random:
                self.fixed.add(name)
        self.definitions |= defined
        sorted_out([f"{name} = {text}" for name, text in self.definitions.items()])  # No circles.
        for name in (n for n in defined if n.endswith(NOW) and self.is_of_state(defined[n])):
            # A formula of t and the state also has a value before the step, and at the start.
            if stem(name) + START in defined:
                raise InputError(f"{stem(name)}[0] follows from {name}; leave its line out")
            self.definitions |= {stem(name) + s: self.at(defined[name], s) for s in (BEFORE, START)}
        for name in (name for name in self.definitions if stem(name) in map(stem, defined)):
            self.kinds[name] = Kind(self.scope(name).shaped(name)[1])
            if name.endswith(START) and not self.is_fixed(name):
                raise InputError(f"{name} may depend only on what is fixed for a whole run")

    def scope(self, text: str, hidden: Collection[str] = ()) -> Scope:
        """What reads this line, with the definitions of all but the hidden names written out."""
        lines = {name: read(own) for name, own in self.definitions.items() if name not in hidden}
        return Scope(read(text), dict(self.kinds), lines, has_matrices=True)

    def comparisons(self, text: str) -> list[str]:
        """The lines of a text, each of which compares known names."""
        lines = [read(flat(line)) for line in split(text)]
        return [self._known(line).text for line in lines if line.comparisons(line.tree)]

    def formula(self, text: str, shape: Shape = "number") -> str:
        """An expression in known names, in brackets."""
        line = self._known(read(flat(text)))
        self.scope(line.text).of_shape(line.tree, shape)
        return f"({line.text})"

    def _known(self, line: Line) -> Line:
        if unknown := sorted(line.names - {*self.kinds, "I"}):
            raise refusal(line.whole, f"{unknown[0]} is not defined")
        return line

    def reach(
        self, texts: Iterable[str], hidden: Collection[str] = (), means: bool = True
    ) -> set[str]:
        """The names in these texts and in their definitions; without `means`, not those in E."""
        found: set[str] = set()
        waiting = list(texts)
        while waiting:
            new = set(_names_in(read(waiting.pop()).tree, means)) - found - {"e", "pi", "I"}
            found |= new
            waiting += [
                self.definitions[n] for n in new if n in self.definitions and n not in hidden
            ]
        return found

    def sources(self, text: str) -> set[str]:
        """All the names on which it depends, through the state's earlier steps too."""
        found, last = self.reach([text]), None
        while found != last:
            last, found = found, self.reach(n for n in self.kinds if stem(n) in map(stem, found))
        return found

    def is_fixed(self, text: str) -> bool:
        """Whether it has one value throughout a run."""
        return self.reach([text]) - self.definitions.keys() <= self.fixed

    def is_about_range(self, line: str) -> bool:
        """Whether it restricts t, T or delta, and names nothing else but parameters."""
        names = self.reach([line]) - self.definitions.keys()
        parameters = {name for name in self.fixed if not name.endswith(START)}
        return bool(names & {"t", "T", "delta"}) and names <= {"t", *parameters}

    def relevant(
        self, lines: Sequence[str], to: Sequence[str], hidden: Collection[str]
    ) -> list[str]:
        """Those that are linked to these texts by their names. The rest only slow the prover."""
        names, found = self.reach(to, hidden), list[str]()
        has_start = any(name.endswith(START) for name in names)
        left = [line for line in lines if has_start or START not in line]
        while near := [line for line in left if self.reach([line], hidden) & names]:
            found, left = found + near, [line for line in left if line not in near]
            names |= self.reach(near, hidden)
        return found

    def is_random(self, text: str) -> bool:
        """Whether it depends on the draw of step t."""
        names = self.reach([text], means=False) - self.definitions.keys()
        return any(self.kinds[name].random for name in names)

    def has_mean(self, text: str, hidden: Collection[str] = ()) -> bool:
        """Whether it speaks of the step's law, and not only of the path."""
        names = self.reach([text], hidden) & self.definitions.keys() - set(hidden)
        texts = [text, *(self.definitions[name] for name in names)]
        return any(is_call(part, *_MEANS) for own in texts for part in walk(read(own).tree))

    def is_of_state(self, text: str) -> bool:
        """Whether t, fixed names and the state after step t decide it."""
        terms = [name for name in self.kinds if name.endswith(NOW)]
        names = self.reach([text], terms) - set(terms) - {"t"}
        free = names - {name for name in self.definitions if not name.endswith(BEFORE)}
        return free <= self.fixed and not self.has_mean(text, terms)

    def at(self, text: str, suffix: str) -> str:
        """A text that `is_of_state`, for the step before t, or for the start."""
        moving = {
            n: own for n, own in self.definitions.items() if "__" not in n and not self.is_fixed(n)
        }
        text = expanded(text, moving).replace(NOW, suffix)
        return substitute(text, {"t": "t - 1" if suffix == BEFORE else "0"})

    def lemma(
        self, line: str, known: Sequence[str], hidden: Collection[str] = (), on_path: bool = False
    ) -> Lemma:
        """That the line follows from what is known, whatever values the `hidden` names have.

        `on_path`, the draws have been made, so that no name is random.
        """
        declarations: dict[str, list[str]] = {}
        definitions = []
        for name in sorted(self.reach([line, *known], hidden)):
            kind, words = self.kinds[name], []
            if name in self.definitions and name not in hidden:
                definitions.append(f"{name} = {self.definitions[name]}")
            elif self.is_random(name) and not on_path:
                words.append("random")
            if kind.shape == "row":
                raise InputError(f"{name} is a row; define the vector, and transpose that")
            plain = "integer" if kind.integer else kind.shape.replace("number", "real")
            words.append("psd" if kind.psd else "symmetric" if kind.symmetric else plain)
            declarations.setdefault(" ".join(words), []).append(name)
        if any("I" in read(text).names for text in (line, *known, *definitions)):
            declarations.setdefault("matrix", []).append("any__matrix")  # So I is the identity.
        if not on_path:  # The mean of what is not random is then itself.
            declarations.setdefault("random real", []).append("any__draw")
        lines = [f"{', '.join(names)} {words}" for words, names in declarations.items()]
        return _lemma(line, (*lines, *definitions, *dict.fromkeys(known)))


def _conditions(lines: Sequence[str]) -> list[str]:
    given = [sorted_out([line]) for line in lines]
    if ranged := [line for each in given for line in each.since]:
        raise refusal(ranged[0].whole, "a model's line holds at every step, and takes no 'for'")
    return [line.text for each in given for line in each.conditions]


def _introduced(lines: Sequence[str]) -> tuple[dict[str, Kind], dict[str, str]]:
    """The declarations and the definitions. A name may have both."""
    definitions = [line for line in lines if sorted_out([line]).definitions]
    declarations = [line for line in lines if sorted_out([line]).declared]
    defined = {
        name: line.text.strip() for name, line in sorted_out(definitions).definitions.items()
    }
    return sorted_out(declarations).declared, defined


def _names(lines: Sequence[str]) -> list[str]:
    found: list[str] = []
    for given in (sorted_out([line]) for line in lines):
        found += [*given.declared, *given.definitions]
        for line in (*given.definitions.values(), *given.conditions):
            found += sorted(line.names - {"I"})
    return list(dict.fromkeys(found))


def _names_in(tree: Any, means: bool) -> list[str]:
    if means or not isinstance(tree, tuple):
        return free_names(tree)
    return [] if tree[0] in _MEANS else [n for part in tree[1:] for n in _names_in(part, means)]
