"""Write a term of a recursion by earlier ones, and a sum by a shorter one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_poly

from tailaudit.lemmas.problem import Problem, Term, is_call
from tailaudit.lemmas.prover.algebra import Algebra, put
from tailaudit.lemmas.prover.logic import Sign
from tailaudit.lemmas.prover.polynomial import Polynomial, names_in, total


@dataclass(frozen=True)
class Unfolder:
    """Calling it gives an equal of the part that is nearer to one of the `others`, or None.

    `surely` decides signs of integers. If it is `eager`, a recursion unfolds in any case.
    """

    problem: Problem
    algebra: Algebra
    surely: Callable[[Sign], bool]
    others: Sequence[Term]
    eager: bool

    def __call__(self, part: Term) -> Polynomial | None:
        if part[0] == "abs":
            value = self.algebra(part[1])
            ways = (value, -value) if is_about_integers(value) else ()
            return next((each for each in ways if self.surely(Sign(each))), None)
        return self._term(part) if part[0] == "at" else self._series(part)

    def _term(self, part: Term) -> Polynomial | None:
        _, name, subscript = part
        if (sequence := self.problem.sequences.get(name)) is None:
            return None
        index, formula = self.algebra(subscript), sequence.rule
        if index.number is not None:
            formula = sequence.formula(int(index.offset))
        elif formula is not None:
            alike = [other for other in self.others if other[:2] == part[:2]]
            is_due = self.eager or name not in names_in(formula) or self._passes(part, alike, 2, 1)
            if not (is_due and self.surely(Sign(index - sequence.ruled_from))):
                return None
        return None if formula is None else self.algebra(put(formula, {"#0": subscript}))

    def _series(self, part: Term) -> Polynomial | None:
        algebra, (*head, low, high) = self.algebra, part
        first, last = algebra(low), algebra(high)
        if self.surely(Sign(first - last - 1)):
            return Polynomial.of(int(part[0] == "prod"))
        powers = [part[2], *(("pow", part[2], Fraction(n)) for n in range(2, 9))]
        if part[0] == "sum" and part[1] in powers and self.surely(Sign(last - first + 1)):
            degree = 1 + powers.index(part[1])
            return _power_sum(degree, last + 1) - _power_sum(degree, first)
        family = self._undiscounted(part)
        alike = [o for o in self.others if o[0] == part[0] and self._undiscounted(o) == family]
        shorter = (
            (4, 1, last, (low, (last - 1).term)),
            (3, -1, first, ((first + 1).term, high)),
        )
        for place, way, end, rest in shorter:
            same_other_end = [other for other in alike if other[7 - place] == part[7 - place]]
            if self._passes(part, same_other_end, place, way) and self.surely(Sign(last - first)):
                one, others = algebra.summand(part, end), algebra((*head, *rest))
                return one + others if part[0] == "sum" else one * others
        same_ends = [other for other in alike if other[3:] == part[3:] and other[0] == "sum"]
        return self._discounted_once(part, same_ends)

    def _discounted_once(self, part: Term, alike: Sequence[Term]) -> Polynomial | None:
        """The sum of b^(T + 1 - s) g[s] is b times that of b^(T - s) g[s]."""
        algebra, theirs = self.algebra, [power for other in alike for power in _powers(other)]
        for power in _powers(part):
            same_base = [other for other in theirs if other[1] == power[1]]
            if self._passes(power, same_base, 2, 1):
                less = ("sub", power[2], Polynomial.of(1).term)
                at_ends = [algebra(put(less, {part[2]: end})) for end in part[3:]]
                index = algebra(part[2])
                is_linear = index.names.isdisjoint(self._rise(less, index).names)
                if is_linear and all(self.surely(Sign(end)) for end in at_ends):
                    summand = put(part[1], {power: ("mul", power[1], ("pow", power[1], less))})
                    return algebra((part[0], summand, *part[2:]))
        return None

    def _rise(self, term: Term, index: Polynomial) -> Polynomial:
        return self.algebra(put(term, {index.term: (index + 1).term})) - self.algebra(term)

    def _undiscounted(self, series: Term) -> Term:
        """Its summand and index, without the numbers that are added in its exponents."""
        exponents = {power: self.algebra(power[2]) for power in _powers(series)}
        plain = {p: (*p[:2], (y - y.offset).term) for p, y in exponents.items()}
        return put(series[1], plain), series[2]

    def _passes(self, part: Term, alike: Sequence[Term], place: int, way: int) -> bool:
        """Whether it differs there from one of these by a number of this sign."""
        gaps = ((self.algebra(part[place]) - self.algebra(other[place])).number for other in alike)
        return any(gap is not None and way * gap > 0 for gap in gaps)


def is_about_integers(polynomial: Polynomial) -> bool:
    return all(atom.is_whole and atom.head in ("name", "abs") for atom in polynomial.all_atoms)


def _power_sum(degree: int, x: Polynomial) -> Polynomial:
    """Faulhaber's polynomial, which rises by x^degree from x to x + 1."""
    coefficients = (fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)).coeffs()
    return total(x**n * Fraction(str(c)) for n, c in enumerate(coefficients))


def _powers(series: Term) -> list[Term]:
    """The factors of its summand whose exponents change with its index."""
    factors = series[1][1:] if is_call(series[1], "mul") else [series[1]]
    return [f for f in factors if is_call(f, "pow") and series[2] in names_in(f[2])]
