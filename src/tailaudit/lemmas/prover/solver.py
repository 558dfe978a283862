"""Find a contradiction among clauses: tell z3 more and more about their atoms, until it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, zip_longest
from math import floor

from tailaudit.lemmas.prover import curve
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.arrays import Products
from tailaudit.lemmas.prover.axioms import meanings
from tailaudit.lemmas.prover.curve import Model
from tailaudit.lemmas.prover.logic import Clause, Sign, atoms_of, changed, cleaned
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial, total
from tailaudit.lemmas.prover.smt import Allowance, Answer, ask, is_linear_contradiction

# How z3 orders its variables decides how long it takes, so several orders are tried briefly.
_ORDERS = 4, 0, 5
_MOST_FACTORS = 24


@dataclass
class Refiner:
    """`first_model` is the first that z3 found. No question is asked twice."""

    algebra: Algebra
    budget: Allowance
    first_model: Model = field(default_factory=dict)
    _refuted: dict[tuple[tuple[Clause, ...], int], bool] = field(default_factory=dict)
    _answers: dict[tuple[tuple[Clause, ...], int], Answer] = field(default_factory=dict)

    def refutes(self, clauses: Sequence[Clause], effort: int) -> bool:
        """Whether they cannot all hold. An effort of 0, 1 or 2 sets how hard it tries."""
        if (key := (tuple(clauses), effort)) not in self._refuted:
            sides = curve.sides(clauses[0], self.algebra) if effort and clauses else []
            attempts = (
                self._refutes(clauses, effort, more) for more in [[], sides][: 1 + bool(sides)]
            )
            self._refuted[key] = any(attempts)
        return self._refuted[key]

    def _refutes(self, clauses: Sequence[Clause], effort: int, logs: list[Atom]) -> bool:
        places = curve.places([*atoms_of(clauses), *logs], self.algebra)
        atoms = atoms_of([*clauses, *((Sign(place.log),) for place in places)])
        plain, arrays = [*clauses, *meanings(atoms, self.algebra)], Products(atoms, self.algebra)
        known, models = plain, []
        layers = zip_longest(curve.layers(places, logs), arrays.layers(), fillvalue=())
        for depth, (of_curve, of_arrays) in enumerate(islice(layers, effort + 3)):
            if depth == 0 or of_curve or of_arrays:
                known = [*known, *of_curve, *of_arrays]
                if (answer := self._ask(known, effort)) is True:
                    return True
                models += [] if answer is False else [(known, answer)]
        if effort and (spelled := arrays.in_coordinates(plain)):
            spelled += [
                clause for layer in islice(curve.layers(places, logs), 2) for clause in layer
            ]
            if self._ask(spelled, effort) is True:
                return True
        # Correct the model that knew most, and with effort also the one that knew least.
        for known, answer in [*models[-1:], *models[:-1][:effort][-1:]]:
            for _ in range((2, 8, 30)[effort]):
                more = [*curve.corrections(places, answer), *arrays.corrections(answer)]
                more += _whole_numbers(answer)
                if isinstance(
                    found := bool(more) and self._ask(known := [*known, *more], effort), bool
                ):
                    break
                answer = found
            if found is True:
                return True
        return False

    def _ask(self, clauses: Sequence[Clause], effort: int) -> Answer:
        key = tuple(_simplified(cleaned(clauses))), effort
        if () in key[0]:
            return True
        if key not in self._answers:
            self._answers[key] = self._answer(key[0], effort)
        if not isinstance(answer := self._answers[key], bool):
            self.first_model = self.first_model or answer
        return answer

    def _answer(self, clauses: Sequence[Clause], effort: int) -> Answer:
        """As it stands; then as a linear question, and with the denominators cleared."""
        if (answer := ask(clauses, _ORDERS[0], effort, self.budget)) is not False:
            return answer
        forms = list(dict.fromkeys([self._cleared(clauses), tuple(clauses)]))
        if any(is_linear_contradiction([*form, *_products(form)], self.budget) for form in forms):
            return True
        attempts = [(form, order) for form in forms for order in _ORDERS]
        for form, order in [each for each in attempts if each != (forms[-1], _ORDERS[0])][:4]:
            if isinstance(answer := ask(form, order, effort, self.budget), bool):
                if answer:
                    return True
                continue
            model = dict(answer)
            for atom in atoms_of(clauses):
                if atom.head == "reciprocal" and atom not in model:
                    model[atom] = 1 / (curve.value_in(model, atom.inside[0]) or Fraction(1))
            return model
        return False

    def _cleared(self, clauses: Sequence[Clause]) -> tuple[Clause, ...]:
        """Multiplied through by each denominator that is positive, and without positive factors."""
        simple = [c for c in clauses if len(c) == 1 and len(c[0].of.parts) <= 3]
        linear = [c for c in simple if all(sum(n for _, n in m) <= 1 for m in c[0].of.parts)]

        def is_positive(x: Polynomial) -> bool:
            question = [(Sign(-x),), *linear, *meanings(x.all_atoms, self.algebra)]
            return ask(question, _ORDERS[0], 0, self.budget) is True

        for atom in reversed(atoms_of(clauses)):
            if atom.head == "reciprocal" and is_positive(x := atom.inside[0]):
                cleared = (changed(c, partial(_times_denominator, atom)) for c in clauses)
                clauses = [*cleared, (Sign(x, ">"),)]
        positive = {c[0].of.atoms[0] for c in clauses if len(c) == 1 and _is_above_zero(c[0])}
        shorter = [changed(c, partial(_without_factors, positive)) for c in clauses]
        signs = [(Sign(Polynomial.of(atom), ">"),) for atom in sorted(positive)]
        return tuple(_simplified(cleaned([*shorter, *signs])))


def _products(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """Squares, and products of two known signs, that are mostly made of monomials that occur."""
    present = {monomial for clause in clauses for each in clause for monomial in each.of.parts}
    squares = [Polynomial.of(m) for m in sorted(present) if all(n % 2 == 0 for _, n in m)]
    squares += [Polynomial.of(atom) ** 2 for atom in atoms_of(clauses)]
    signs = [c[0] for c in clauses if len(c) == 1 and c[0].sign != "!=" and len(c[0].of.parts) < 9]
    signs = [*signs[:_MOST_FACTORS], *map(Sign, dict.fromkeys(squares))]
    yield from ((Sign(square),) for square in squares)
    for a, b in combinations(signs, 2):
        product = a.of * b.of
        if 3 * len(product.parts.keys() - present) <= len(product.parts):
            is_zero, is_strict = "==" in (a.sign, b.sign), a.sign == b.sign == ">"
            yield (Sign(product, "==" if is_zero else ">" if is_strict else ">="),)


def _times_denominator(reciprocal: Atom, polynomial: Polynomial) -> Polynomial:
    parts = [(sum(n for _, n in m), c) for m, c in polynomial.split({reciprocal}.__contains__)]
    degree = max((n for n, _ in parts), default=0)
    return total(c * reciprocal.inside[0] ** (degree - n) for n, c in parts)


def _is_above_zero(each: Sign) -> bool:
    return each.sign == ">" and len(each.of.atoms) == 1 and each.of == each.of.atoms[0]


def _without_factors(positive: set[Atom], polynomial: Polynomial) -> Polynomial:
    parts = polynomial.parts.items()
    common = {a: min(dict(m).get(a, 0) for m, _ in parts) for a in positive & set(polynomial.atoms)}
    lowered = (([(a, n - common.get(a, 0)) for a, n in m], c) for m, c in parts)
    return Polynomial((tuple((a, n) for a, n in m if n), c) for m, c in lowered)


def _simplified(clauses: list[Clause]) -> list[Clause]:
    """Without the signs that a clause of one sign denies, and the clauses that one implies."""
    sure = {clause[0] for clause in clauses if len(clause) == 1}
    sure |= {Sign(s.of, weaker) for s in sure if s.sign == ">" for weaker in (">=", "!=")}
    kept = (c for c in clauses if len(c) == 1 or not sure.intersection(c))
    return list(dict.fromkeys(tuple(s for s in c if s.denied not in sure) for c in kept))


def _whole_numbers(model: Model) -> Iterator[Clause]:
    """The solver takes integers for reals, and is told of the gaps in which it finds them."""
    for atom, value in sorted(model.items()):
        if atom.is_whole and value.denominator > 1:
            n = Polynomial.of(atom)
            yield Sign(floor(value) - n), Sign(n - floor(value) - 1)
