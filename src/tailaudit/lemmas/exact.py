"""Evaluate a lemma at given values, hypotheses included. Only this can refute one.

A witness maps each unknown to its value as text, such as "3/4", "0.25" or "1e-30". A vector is a
list, and a matrix a list of rows. A sequence lists its terms from its start, and a random name its
value at each outcome, whose chances stand under "Pr". The entry of a fixed term is not read.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from flint import ctx, fmpq

from tailaudit.lemmas.numbers import (
    OPERATIONS,
    UndecidedError,
    UndefinedError,
    compare,
    identity,
    tidy,
)
from tailaudit.lemmas.problem import CHANCES, Kind, Problem, Relation, Term, names_behind

MAX_OPERATIONS = 2_000_000
_PRECISIONS = (128, 1024, 8192)
_NUMBER = re.compile(r"-?\d{1,2000}(/[1-9]\d{0,2000}|(\.\d{1,2000})?(e[-+]?\d{1,4})?)")

Values = Mapping[str, Any]


class NoSuchTermError(UndefinedError):
    """A subscript lies before the start of its sequence, or past the end of the witness."""


@dataclass(frozen=True)
class Outcome:
    """Whether each condition is met, by its text, and both sides of the `goal` that fails.

    If none fails, the sides are those of the first. `undefined` words a term that has no value.
    `reach` is the largest subscript that the statement uses.
    """

    hypotheses: dict[str, bool]
    goal: Relation
    left: Any = None
    right: Any = None
    violated: bool = False
    undefined: str = ""
    reach: int = 0

    @property
    def is_feasible(self) -> bool:
        return all(self.hypotheses.values())

    @property
    def refutes(self) -> bool:
        return self.violated and self.is_feasible


def replay(problem: Problem, witness: Values, most: int = MAX_OPERATIONS) -> Outcome:
    """Raises `UndecidedError` if intervals cannot tell, and `ValueError` for a bad witness."""
    for precision in _PRECISIONS:
        with ctx.workprec(precision):
            point = Point(problem, witness, most)
            try:
                return replace(point.outcome(), reach=point.reach)
            except UndecidedError:
                if point.operations > most // 20:
                    break
    raise UndecidedError


@dataclass
class Point:
    """A problem's terms at one witness. `reach` is the largest subscript that was asked for.

    After the `most` operations nothing more is decided.
    """

    problem: Problem
    witness: Values
    most: int = MAX_OPERATIONS
    operations: int = 0
    reach: int = 0
    dimension: int = 0
    _known: dict[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [*self.problem.unknowns, *[CHANCES] * self.problem.is_random]
        if odd := set(names) ^ set(self.witness):
            raise ValueError(f"the witness and the lemma differ in the name {min(odd)}")
        kinds = {**self.problem.kinds, CHANCES: Kind(random=True)}
        self.values = {name: self._read(name, kinds[name]) for name in names}
        self.chances = self.values.get(CHANCES, [fmpq(1)])
        if any(len(self.values[n]) != len(self.chances) for n in names if kinds[n].random):
            raise ValueError("each random name needs one value for each chance")

    def outcome(self) -> Outcome:
        """The statement comes first, since it settles how many terms the conditions cover."""
        problem, undefined = self.problem, ""
        try:
            cases = [(goal, *sides) for goal in problem.goals for sides in self._sides(goal, {})]
        except UndefinedError as error:
            cases, undefined = [], problem.typed.get(error.args[0], "a term")
        hypotheses = dict(self._declarations())
        for condition in sorted(problem.conditions, key=lambda c: bool(c.every)):
            hypotheses[condition.text] = hypotheses.get(condition.text, True) and self._meets(
                condition
            )
        if short := self._too_short():
            hypotheses[f"{short} has a term at each subscript that matters"] = False
        if undefined or not all(hypotheses.values()):
            goal, left, right = cases[0] if cases else (problem.goals[0], None, None)
            return Outcome(hypotheses, goal, left, right, undefined=undefined)
        doubt = None
        for goal, left, right in cases:
            try:
                if not compare(goal.sign, left, right):
                    return Outcome(hypotheses, goal, left, right, violated=True)
            except UndecidedError as error:
                doubt = error
        if doubt:
            raise doubt
        return Outcome(hypotheses, *cases[0])

    def value(self, term: Term, at: Values) -> Any:
        """`at` gives the indices their values, and under "Pr" the number of the outcome."""
        self.operations += 1
        if self.operations > self.most:
            raise UndecidedError
        match term:
            case Fraction():
                return fmpq(term.numerator, term.denominator)
            case str() if term in at:
                return at[term]
            case str():
                value = self.values[term]
                return value[at[CHANCES]] if self.problem.kinds[term].random else value
            case ("at", name, subscript):
                index = self._whole(subscript, at)
                self.reach = max(self.reach, index)
                return self._term(name, index, term)
            case ("sum" | "prod", summand, index, first, last):
                total, combine = (fmpq(0), "add") if term[0] == "sum" else (fmpq(1), "mul")
                for k in range(self._whole(first, at), self._whole(last, at) + 1):
                    total = tidy(
                        OPERATIONS[combine](self.value(summand, {**at, index: fmpq(k)}), total)
                    )
                return total
            case ("E", inside):
                outcomes = enumerate(self.chances)
                return sum(self.value(inside, {**at, CHANCES: i}) * p for i, p in outcomes)
            case ("holds", sign, left, right):
                return fmpq(int(compare(sign, self.value(left, at), self.value(right, at))))
            case ("I",):
                return identity(self.dimension or 1)
            case ("zero", shape):
                return np.full(self._size(shape), fmpq(0))
        operands = [self.value(operand, at) for operand in term[1:]]
        try:
            return tidy(OPERATIONS[term[0]](*operands))
        except UndefinedError:
            raise UndefinedError(term) from None

    def _term(self, name: str, index: int, asked: Term) -> Any:
        sequence = self.problem.sequences[name]
        if (name, index) in self._known:
            if self._known[name, index] is None:
                raise UndefinedError(asked)  # It is defined by itself.
            return self._known[name, index]
        if index < sequence.start or (formula := sequence.formula(index)) is None:
            if not 0 <= index - sequence.start < len(self.values.get(name, ())):
                raise NoSuchTermError(asked)
            return self.values[name][index - sequence.start]
        if (name, index - 1) not in self._known and name in self.problem.recursive:
            for earlier in range(sequence.ruled_from, index):  # In order, to keep the stack flat.
                self._term(name, earlier, asked)
        self._known[name, index] = None
        try:
            value = self.value(formula, {"#0": fmpq(index)})
        finally:
            del self._known[name, index]
        return self._known.setdefault((name, index), value)

    def _whole(self, term: Term, at: Values) -> int:
        if not isinstance(value := self.value(term, at), fmpq) or value.q != 1:
            raise UndecidedError
        return int(value)

    def _sides(self, comparison: Relation, at: Values) -> Iterator[tuple[Any, Any]]:
        for outcome in range(len(self.chances)):
            here = {**at, CHANCES: outcome}
            yield self.value(comparison.left, here), self.value(comparison.right, here)

    def _meets(self, condition: Relation) -> bool:
        """A condition on all terms is tried as far as the witness lists any."""
        reach, listed = self.reach, [self.reach + self.problem.lookahead]
        listed += [
            s.start + len(self.values.get(n, ())) - 1 for n, s in self.problem.sequences.items()
        ]
        if condition.every and max(listed) > self.most:
            raise UndecidedError
        ranges = [range(first, max(*listed, first) + 2) for _, first in condition.every]
        try:
            for indices in product(*ranges):
                at = {
                    index: fmpq(i) for (index, _), i in zip(condition.every, indices, strict=True)
                }
                try:
                    if not all(
                        compare(condition.sign, *sides) for sides in self._sides(condition, at)
                    ):
                        return False
                except UndefinedError as error:
                    if not (condition.every and isinstance(error, NoSuchTermError)):
                        return False
            return True
        finally:
            self.reach = reach if condition.every else self.reach

    def _too_short(self) -> str:
        """A witness must not escape a condition by leaving out a term that it is about."""
        sequences, last = self.problem.sequences, self.reach + self.problem.lookahead
        for name in names_behind([c.room for c in self.problem.conditions if c.every], sequences):
            if (
                (own := sequences.get(name))
                and own.rule is None
                and own.start + len(self.values[name]) <= last
            ):
                return name
        return ""

    def _declarations(self) -> Iterator[tuple[str, bool]]:
        for name, value in self.values.items():
            if name == CHANCES:
                yield "the chances are positive and add up to 1", min(value) > 0 and sum(value) == 1
                continue
            kind = self.problem.kinds[name]
            each = value if kind.sequence or kind.random else [value]
            if kind.integer:
                yield f"{name} integer", all(x.q == 1 for x in each)
            if kind.symmetric:
                is_symmetric = all((x == x.T).all() for x in each)
                is_psd = not kind.psd or all(compare("<=", OPERATIONS["top"](-x)) for x in each)
                yield f"{name} {'psd' if kind.psd else 'symmetric'}", is_symmetric and is_psd

    def _read(self, name: str, kind: Kind) -> Any:
        given, sequence = self.witness[name], self.problem.sequences.get(name)
        if not (kind.sequence or kind.random):
            return self._element(given, kind)
        if not isinstance(given, list):
            raise ValueError(f"{name} needs a list")
        return [
            self._element(x, kind)
            if not sequence or sequence.formula(sequence.start + i) is None
            else None
            for i, x in enumerate(given)
        ]

    def _element(self, given: Any, kind: Kind) -> Any:
        if kind.shape == "number":
            return number(given)
        self.dimension = self.dimension or len(given)
        array = np.array(given, object)
        if array.shape != (self.dimension,) * (1 + (kind.shape == "matrix")) or not array.size:
            raise ValueError(f"{given} is no {kind.shape} of dimension {self.dimension}")
        return np.frompyfunc(number, 1, 1)(array).reshape(self._size(kind.shape))

    def _size(self, shape: str) -> tuple[int, int]:
        d = self.dimension or 1
        return {"vector": (d, 1), "row": (1, d), "matrix": (d, d)}[shape]


def number(text: Any) -> fmpq:
    """The value of a number in a witness."""
    if not isinstance(text, str) or not _NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is no exact number")
    return fmpq(*Fraction(text).as_integer_ratio())
