"""Whether a witness breaks the statement only because its sequences stop.

If c <= a[t] <= 1/t for every t, then c <= 0, though any first terms allow a positive c. So the
conditions on later terms are put to z3. A part that is not linear is an unknown of its own, which
for a square lies above some tangents.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Any

import z3
from flint import arb, fmpq

from tailaudit.lemmas.exact import NoSuchTermError, Point, Values, replay
from tailaudit.lemmas.numbers import OPERATIONS, TESTS, UndecidedError
from tailaudit.lemmas.problem import CHANCES, Problem, Relation, Term, is_call, names_behind
from tailaudit.lemmas.syntax import walk

#: How many more terms are tried, for a condition with one index and for one with two.
_FURTHER = 200, 10
_FAR = 10**3, 10**6, 10**12, 10**24
_TANGENTS = [Fraction(0), *(sign * Fraction(10) ** k for k in range(-2, 2) for sign in (1, -1))]
_STEPS, _HUGE = 2_000_000, 10**200


def is_dead_end(problem: Problem, witness: Values) -> bool:
    """True only with a proof that no later terms continue those which the statement uses."""
    reach, own = replay(problem, witness).reach, problem.sequences.items()
    used = {n: witness[n][: max(1, reach + 1 - s.start)] for n, s in own if n in witness}
    later = _Later(Point(problem, {**witness, **used}))
    for condition in (c for c in problem.conditions if c.every):
        for indices in product(*_indices(problem, condition, reach)):
            at = {index: fmpq(i) for (index, _), i in zip(condition.every, indices, strict=True)}
            with suppress(ArithmeticError):  # A term does not exist there.
                gap = later.value(("sub", condition.left, condition.right), at | {CHANCES: 0})
                later.solver.add(TESTS[condition.sign](gap, 0))
    later.solver.set("rlimit", _STEPS)
    return later.solver.check() == z3.unsat


def _indices(problem: Problem, condition: Relation, reach: int) -> list[list[int]]:
    """Far values are for a condition whose terms can be had without all before them."""
    names = names_behind([condition.room], problem.sequences)
    rules = [own.rule for name, own in problem.sequences.items() if name in names]
    has_sums = any(is_call(part, "sum", "prod") for part in walk(("", condition.room, *rules)))
    far = () if has_sums or set(names) & set(problem.recursive) else _FAR
    further = _FURTHER[len(condition.every) - 1]
    return [
        [*range(max(first, reach - further), max(first, reach) + further), *far]
        for _, first in condition.every
    ]


@dataclass
class _Later:
    """Terms as linear forms in the unknown terms. What is known of those is told the `solver`."""

    point: Point
    solver: z3.Solver = field(default_factory=lambda: z3.SimpleSolver(z3.Context()))
    _terms: dict[tuple[str, int], Any] = field(default_factory=dict)

    def value(self, term: Term, at: Values) -> Any:
        try:
            return self._known(self.point.value(term, at))
        except UndecidedError:
            return self._unknown()
        except NoSuchTermError:
            return z3.simplify(self._linear(term, at))

    def _linear(self, term: Term, at: Values) -> Any:
        if term[0] == "at":
            return self._term(term[1], int(self.point.value(term[2], at)))
        if term[0] == "pow" and term[2] == 2:
            x, square = self.value(term[1], at), self._unknown()
            self.solver.add(*(square >= 2 * p * x - p * p for p in _TANGENTS))
            return square
        if term[0] not in ("add", "sub", "neg", "mul", "div", "abs", "min", "max"):
            return self._unknown()
        x, y = self.value(term[1], at), self.value(term[-1], at)
        match term[0]:
            case "abs":
                return z3.If(x < 0, -x, x)
            case "min" | "max":
                return z3.If(x < y if term[0] == "min" else x > y, x, y)
            case "mul":
                is_linear = z3.is_rational_value(x) or z3.is_rational_value(y)
                return x * y if is_linear else self._unknown()
            case "div":
                return x / y if z3.is_rational_value(y) else self._unknown()
        return -x if term[0] == "neg" else OPERATIONS[term[0]](x, y)

    def _term(self, name: str, index: int) -> Any:
        sequence = self.point.problem.sequences[name]
        if index < sequence.start:
            raise NoSuchTermError
        if (name, index) not in self._terms:
            self._terms[name, index] = own = self._unknown()
            if (formula := sequence.formula(index)) is not None:
                self.solver.add(own == self.value(formula, {"#0": fmpq(index)}))
        return self._terms[name, index]

    def _known(self, value: Any) -> Any:
        """An interval or a very long fraction is an unknown between two short ones."""
        if isinstance(value, fmpq) and value.height_bits() < 1000:
            return z3.RealVal(str(value), self.solver.ctx)
        own = self._unknown()
        for sign in (1, -1):
            if (side := sign * arb(value)) > -_HUGE:
                least = Fraction(float(side.min(arb(_HUGE)).lower()))
                self.solver.add(sign * own >= least - abs(least) / 10**12 - Fraction(1, _HUGE))
        return own

    def _unknown(self) -> Any:
        return z3.FreshReal(ctx=self.solver.ctx)
