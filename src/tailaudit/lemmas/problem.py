"""What a lemma says, in the few operations that the search and the prover must know.

A term is a `Fraction`, a name, or a tuple of an operation and its operands:

    add, sub, neg    of numbers, or of arrays of one shape
    mul, div         a number times anything; anything over a number
    pow, exp, sqrt, abs, floor, min, max    of numbers; min and max take two
    log              of a number, with 2 or 10 as a second operand if that is the base
    norm             the root of a number that cannot be negative, such as x.x
    pi               with no operand
    at               (name, subscript): a term of a sequence
    sum, prod        (term, index, first, last); with last < first they are 0 and 1
    E                the mean over the one law that all random names share
    holds            (sign, left, right): 1 or 0, for `Pr`
    matmul, transpose, inv    of arrays. A vector is a column, and trace makes 1 by 1 a number
    trace, det       of a square array
    top              the largest eigenvalue of a square array's symmetric part
    I, zero          the identity, and (shape) the zero of a shape

An index is named "#0", "#1", ... by its depth, so it never hides another name. Definitions are
written out. A sequence goes on for ever.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from tailaudit.lemmas.syntax import free_names, walk

Term = Any
Shape = Literal["number", "vector", "row", "matrix"]
#: The name under which a witness lists the chances of the outcomes.
CHANCES = "Pr"


@dataclass(frozen=True)
class Kind:
    """What a name ranges over. A matrix that is `psd` is also `symmetric`."""

    shape: Shape = "number"
    integer: bool = False
    symmetric: bool = False
    psd: bool = False
    sequence: bool = False
    random: bool = False


@dataclass(frozen=True)
class Relation:
    """Two numbers and a sign, as `text` has them. Outside `E`, a random name takes each value.

    `every` maps the indices of a condition on all terms to their first values. It then holds for
    all values from those on, wherever its terms exist. `sides` words the two numbers.
    """

    sign: str
    left: Term
    right: Term
    text: str = field(default="", compare=False)
    sides: tuple[str, str] = field(default=("", ""), compare=False)
    every: tuple[tuple[str, int], ...] = ()

    @property
    def room(self) -> Term:
        """The side that is said to be larger, less the other."""
        high, low = (self.left, self.right) if ">" in self.sign else (self.right, self.left)
        return "sub", high, low


@dataclass(frozen=True)
class Sequence:
    """Its terms from `start` on: those that are `fixed`, then from `ruled_from` on the `rule`.

    The rule is a term in the index "#0". Any other term of the sequence is unknown.
    """

    start: int = 1
    fixed: tuple[tuple[int, Term], ...] = ()
    rule: Term | None = None
    ruled_from: int = 0

    def formula(self, index: int) -> Term | None:
        """What defines the term with this subscript, if anything does."""
        is_ruled = self.rule is not None and index >= self.ruled_from
        return dict(self.fixed).get(index, self.rule if is_ruled else None)


@dataclass(frozen=True)
class Problem:
    """All the `goals` hold, for all values of the `kinds` that meet the `conditions`.

    `typed` words the terms that may be undefined, for messages. `running` words where each index
    of the statement starts. A `margin` makes witnesses show so many more terms.
    """

    goals: tuple[Relation, ...]
    conditions: tuple[Relation, ...]
    kinds: Mapping[str, Kind]
    sequences: Mapping[str, Sequence]
    typed: Mapping[Term, str] = field(default_factory=dict, compare=False)
    running: tuple[str, ...] = ()
    margin: int = 0

    @property
    def unknowns(self) -> list[str]:
        """The names to which a witness gives values. A rule may leave its first terms unknown."""

        def is_open(sequence: Sequence) -> bool:
            first = range(sequence.start, sequence.ruled_from)
            return sequence.rule is None or any(sequence.formula(i) is None for i in first)

        return [n for n in self.kinds if n not in self.sequences or is_open(self.sequences[n])]

    @property
    def is_random(self) -> bool:
        return any(kind.random for kind in self.kinds.values())

    @cached_property
    def recursive(self) -> list[str]:
        """The sequences whose terms are defined by their own earlier terms."""
        every = self.sequences
        return [name for name, own in every.items() if name in names_behind([own.rule], every)]

    @cached_property
    def lookahead(self) -> int:
        """How many terms a witness shows past the last that the statement uses.

        A condition that links terms constrains one by those after it: a[t+1] <= a[t] - a[t]^2
        and a[t] >= 0 force a[1] <= 1. A witness must not escape that by ending early.
        """

        def subscripts(term: Term) -> Iterator[Term]:
            for part in walk(term):
                match part:
                    case ("at", name, index):
                        yield index
                        if (rule := self.sequences[name].rule) is not None:
                            yield from (p[2] for p in walk(rule) if is_call(p, "at"))

        def width(condition: Relation) -> int:
            moving = {index for index in subscripts(condition.room) if free_names(index)}
            shifts = [offset_of(index, "#0") or 0 for index in moving]
            return min(max(1, max(shifts) - min(shifts)), 5) if len(moving) > 1 else 0

        return self.margin + 2 * max((width(c) for c in self.conditions if c.every), default=0)


def names_behind(terms: Iterable[Term], sequences: Mapping[str, Sequence]) -> list[str]:
    """The names that these terms use, directly or through a sequence."""
    found: set[str] = set()
    waiting = list(terms)
    while waiting:
        for name in {part for part in walk(waiting.pop()) if isinstance(part, str)} - found:
            found.add(name)
            if sequence := sequences.get(name):
                waiting += [sequence.rule, *(value for _, value in sequence.fixed)]
    return sorted(found)


def is_call(term: Term, *operations: str) -> bool:
    """Whether the term is one of these operations."""
    return isinstance(term, tuple) and term[0] in operations


def is_whole(term: Term, kinds: Mapping[str, Kind]) -> bool:
    """Whether its form shows that the term is an integer wherever it is defined."""
    match term:
        case Fraction():
            return term.denominator == 1
        case str(name) | ("at", name, _):
            return name.startswith("#") or kinds.get(name, Kind()).integer
        case ("floor" | "holds", *_):
            return True
        case ("sum" | "prod", summand, *_):
            return is_whole(summand, kinds)
        case ("pow", base, Fraction() as exponent):
            return is_whole(base, kinds) and exponent.denominator == 1 and exponent >= 0
        case ("add" | "sub" | "neg" | "mul" | "abs" | "min" | "max", *operands):
            return all(is_whole(operand, kinds) for operand in operands)
    return False


def offset_of(term: Term, index: str) -> int | None:
    """The c for which the term is index + c, if there is one."""

    def line(part: Term) -> tuple[Any, Any]:
        match part:
            case Fraction():
                return 0, part
            case ("add" | "sub", left, right):
                sign, (a, b), (c, d) = 1 if part[0] == "add" else -1, line(left), line(right)
                return a + sign * c, b + sign * d
        return (1, 0) if part == index else (float("nan"), 0)

    slope, offset = line(term)
    return int(offset) if slope == 1 and offset % 1 == 0 else None


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with these names, or larger parts, replaced."""
    if term in values:
        return values[term]
    if not isinstance(term, tuple):
        return term
    return term[0], *(substituted(operand, values) for operand in term[1:])
