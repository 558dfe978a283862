"""Ask z3 whether clauses contradict each other. Its work is limited by its own count of steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice, zip_longest
from math import floor, lcm

import z3

from tailaudit.lemmas.prover import curve
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.arrays import Arrays
from tailaudit.lemmas.prover.axioms import meanings
from tailaudit.lemmas.prover.curve import Model
from tailaudit.lemmas.prover.logic import Clause, Sign, atoms_of, cleaned
from tailaudit.lemmas.prover.polynomial import Atom, GiveUpError, Polynomial

_STEPS = 20_000  # for one question at the least effort
_OVERHEAD = 3000  # what asking costs, in steps
_TACTICS = ("qfnra-nlsat", "smt")
Answer = Model | bool  # a model, or True for a contradiction and False for no answer


@dataclass
class Solver:
    """`budget` is the number of steps that are left. `first_model` is the first that it found."""

    algebra: Algebra
    budget: int
    first_model: Model = field(default_factory=dict)
    _refuted: dict[tuple[tuple[Clause, ...], int], bool] = field(default_factory=dict)
    _answers: dict[tuple[tuple[Clause, ...], int], Answer] = field(default_factory=dict)

    def spend(self, steps: int) -> None:
        """Counts work, and gives up when there has been too much."""
        self.budget -= steps
        if self.budget < 0:
            raise GiveUpError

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
        plain, arrays = [*clauses, *meanings(atoms, self.algebra)], Arrays(atoms, self.algebra)
        known, models = plain, []
        layers = zip_longest(curve.layers(places), arrays.layers(), fillvalue=[])
        for depth, (of_curve, of_arrays) in enumerate(islice(layers, effort + 3)):
            if depth == 0 or of_curve or of_arrays:
                known = [*known, *of_curve, *of_arrays]
                if (answer := self._ask(known, effort)) is True:
                    return True
                models += [] if answer is False else [(known, answer)]
        if effort and (spelled := arrays.in_coordinates(plain)):
            spelled += [clause for layer in islice(curve.layers(places), 2) for clause in layer]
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
            self._answers[key] = self._check(key[0], _STEPS * 5**effort)
        if not isinstance(answer := self._answers[key], bool):
            self.first_model = self.first_model or answer
        return answer

    def _check(self, clauses: Sequence[Clause], steps: int) -> Answer:
        atoms = list(dict.fromkeys(a for clause in clauses for s in clause for a in s.of.atoms))
        text = _in_smtlib(clauses, atoms)
        for tactic in _TACTICS:
            self.spend(_OVERHEAD + len(text))
            # A context of its own makes the answer depend on this question alone.
            solver = z3.Tactic(tactic, z3.Context()).solver()
            solver.set("rlimit", steps)
            solver.from_string(text)
            answer = solver.check()
            self.budget -= solver.statistics().get_key_value("rlimit count")
            if answer == z3.unsat:
                return True
            if answer == z3.sat:
                model = solver.model()
                return {
                    atoms[int(name.name()[1:])]: _fraction(model[name])
                    for name in model
                    if name.name()[0] == "x"
                }
        return False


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


def _fraction(value: z3.ExprRef) -> Fraction:
    return Fraction((value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction())


def _in_smtlib(clauses: Sequence[Clause], atoms: Sequence[Atom]) -> str:
    names = {atom: f"x{number}" for number, atom in enumerate(atoms)}

    def written(each: Sign) -> str:
        scale, parts = lcm(*(c.denominator for c in each.of.parts.values())), []
        for monomial, c in each.of.parts.items():
            factors = "".join(f" {names[atom]}" * n for atom, n in monomial)
            parts.append(f"({'-' if c < 0 else '+'} 0.0 (* 1.0 {abs(c * scale)}.0{factors}))")
        sign = {"==": "=", "!=": "distinct"}.get(each.sign, each.sign)
        return f"({sign} (+ 0.0 {' '.join(parts)}) 0.0)"

    declared = [f"(declare-const {name} Real)" for name in names.values()]
    return "\n".join(
        [*declared, *(f"(assert (or false {' '.join(map(written, c))}))" for c in clauses)]
    )
