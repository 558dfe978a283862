"""Which terms of its sequences a line reaches, and from which value of its index on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any

from flint import fmpz

from tailaudit.lemmas.exact import Point
from tailaudit.lemmas.numbers import OPERATIONS, UndecidedError, UndefinedError
from tailaudit.lemmas.problem import (
    CHANCES,
    Kind,
    Problem,
    Relation,
    Sequence,
    Term,
    is_call,
    offset_of,
    substituted,
)
from tailaudit.lemmas.syntax import free_names, walk

INDEX = "#0"
_MOST_TERMS, _LISTED, _FEW = 2000, 12, 20_000
Sequences = Mapping[str, Sequence]


def offsets(term: Term, index: str) -> dict[str, set[int]]:
    """For each sequence, the c of its subscripts index + c."""
    found: dict[str, set[int]] = {}
    for part in walk(term):
        if is_call(part, "at") and (offset := offset_of(part[2], index)) is not None:
            found.setdefault(part[1], set()).add(offset)
    return found


def least_index(term: Term, index: str, starts: Mapping[str, int]) -> int:
    """The first value of the index at which the term's sequences have begun."""
    return max((starts[n] - min(own) for n, own in offsets(term, index).items()), default=0)


def constant(subscript: Term) -> int | None:
    """Its value, if it has no name."""
    return None if free_names(subscript) else offset_of(("add", INDEX, subscript), INDEX)


def extreme_terms(term: Term, *, last: bool) -> Iterator[Term]:
    """The terms of sequences in it, with each sum at its first index or at its last."""
    if is_call(term, "at"):
        yield term
    if is_call(term, "sum", "prod"):
        yield from extreme_terms(substituted(term[1], {term[2]: term[3 + last]}), last=last)
    elif isinstance(term, tuple):
        for operand in term[1:]:
            yield from extreme_terms(operand, last=last)


def circular_term(sequences: Sequences) -> tuple[str, int] | None:
    """A term that is defined by itself, as a[1] is by a[t] = a[1] + 1."""
    waiting = [(n, i) for n, own in sequences.items() for i in (*dict(own.fixed), own.ruled_from)]
    uses: dict[tuple[str, int], list[Any]] = {}
    while waiting and len(uses) < _MOST_TERMS:
        if (key := waiting.pop()) not in uses:
            parts = extreme_terms(_formula(sequences, *key), last=True)
            uses[key] = [(p[1], i) for p in parts if (i := constant(p[2])) is not None]
            waiting += uses[key]
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return min(error.args[1])
    return None


def defined_at(
    problem: Problem, condition: Relation, tried: list[tuple[int, ...]]
) -> list[tuple[int, ...]]:
    """Without the indices at which the condition has no value, whatever its names are.

    That is so for C/(mu*t) and 1/(1 - b^t) at t = 0. A divisor that is 0 at two unrelated sets of
    values is taken to be 0 at all.
    """
    points = [Point(problem, _arbitrary(problem, scale), _FEW) for scale in (Fraction(1, 99), 3)]

    def is_defined(at: tuple[int, ...]) -> bool:
        here = substituted(condition.room, {f"#{k}": Fraction(i) for k, i in enumerate(at)})
        return not any(all(_fails(p, part) for p in points) for part in _parts(here, problem))

    return list(filter(is_defined, tried))


def _formula(sequences: Sequences, name: str, index: int) -> Term | None:
    return substituted(sequences[name].formula(index), {INDEX: Fraction(index)})


def _parts(term: Term, problem: Problem) -> Iterator[Term]:
    """Those that may lack a value, outside sums. Terms with a closed formula are written out."""
    if not isinstance(term, tuple) or is_call(term, "sum", "prod"):
        return
    if is_call(term, "div", "log", "pow", "sqrt"):
        yield term
    if term[0] == "at" and term[1] not in problem.recursive:
        if (index := constant(term[2])) is not None:
            yield from _parts(_formula(problem.sequences, term[1], index), problem)
        return
    for operand in term[1:]:
        yield from _parts(operand, problem)


def _fails(point: Point, part: Term) -> bool:
    """A negative root or logarithm counts only where no name could change the sign."""
    at = {CHANCES: 0}
    with suppress(UndecidedError, UndefinedError):
        operands = [point.value(operand, at) for operand in part[1:]]
        is_zero = operands[part[0] == "div"] == 0
        if is_zero or not (free_names(part) or any(is_call(p, "at") for p in walk(part))):
            try:
                OPERATIONS[part[0]](*operands)
            except UndefinedError:
                return True
    return False


def _arbitrary(problem: Problem, scale: Fraction | int) -> dict[str, Any]:
    """Values for all unknowns, no two alike."""
    primes = (n for n in count(11) if fmpz(n).is_prime())

    def element(kind: Kind) -> Any:
        if kind.shape != "number":
            inner = Kind("vector" if kind.shape == "matrix" else "number")
            return [element(inner), element(inner)]
        return str(next(primes) if kind.integer else next(primes) * scale)

    values: dict[str, Any] = {CHANCES: ["1/3", "2/3"]} if problem.is_random else {}
    for name in sorted(problem.unknowns, key=lambda name: name in problem.sequences):
        kind = problem.kinds[name]
        length = _LISTED if kind.sequence else 2 * kind.random
        values[name] = [element(kind) for _ in range(length)] if length else element(kind)
    return values
