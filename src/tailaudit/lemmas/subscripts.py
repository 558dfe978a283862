"""Which terms of its sequences a line reaches, and from which value of its index on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tailaudit.lemmas.exact import Point
from tailaudit.lemmas.numbers import UndecidedError, UndefinedError
from tailaudit.lemmas.problem import (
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
_MOST_TERMS = 2000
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


def exists(condition: Relation, at: tuple[int, ...], sequences: Sequences) -> bool:
    """False if these indices alone leave it without a value, as t = 0 does C/(mu*t)."""
    problem = Problem((), (), {}, sequences)
    here = substituted(condition.room, {f"#{depth}": Fraction(i) for depth, i in enumerate(at)})
    point = Point(Problem((), (), {}, {}), {})
    try:
        for part in _numbers_needed(_written_out(here, problem)):
            with suppress(UndecidedError):
                point.value(part, {})
    except UndefinedError:
        return False
    return True


def _formula(sequences: Sequences, name: str, index: int) -> Term | None:
    return substituted(sequences[name].formula(index), {INDEX: Fraction(index)})


def _written_out(term: Term, problem: Problem) -> Term:
    """With the formulas of the terms that have a closed one."""
    if not isinstance(term, tuple) or is_call(term, "sum", "prod"):
        return term
    if term[0] == "at" and term[1] not in problem.recursive:
        index = constant(term[2])
        formula = None if index is None else _formula(problem.sequences, term[1], index)
        return term if formula is None else _written_out(formula, problem)
    return term[0], *(_written_out(operand, problem) for operand in term[1:])


def _numbers_needed(term: Term) -> Iterator[Term]:
    """Terms without a name, each of which has a value wherever this one has."""
    if not isinstance(term, tuple) or is_call(term, "sum", "prod"):
        return
    if _is_number(term):
        yield term
        return
    match term:
        case ("div", _, base) | ("log", base, *_) | ("pow", base, ("neg", _)):
            yield from (("div", Fraction(1), factor) for factor in _factors(base))
    for operand in term[1:]:
        yield from _numbers_needed(operand)


def _factors(term: Term) -> list[Term]:
    """The numbers that make it vanish if they do."""
    if _is_number(term):
        return [term]
    if is_call(term, "mul"):
        return [*_factors(term[1]), *_factors(term[2])]
    return _factors(term[1]) if is_call(term, "div", "pow", "sqrt", "abs", "neg") else []


def _is_number(term: Term) -> bool:
    special = ("at", "I", "zero", "E", "sum", "prod")
    return not free_names(term) and not any(is_call(part, *special) for part in walk(term))
