"""Ask z3 whether clauses contradict each other. Its work is limited by its own count of steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest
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
    _answers: dict[tuple[tuple[Clause, ...], int], Answer] = field(default_factory=dict)

    def refutes(self, clauses: Sequence[Clause], effort: int) -> bool:
        """Whether they cannot all hold. An effort of 0, 1 or 2 sets how hard it tries."""
        algebra = self.algebra
        places = curve.places(atoms_of(clauses), algebra)
        atoms = atoms_of([*clauses, *((Sign(place.log),) for place in places)])
        plain, arrays = [*clauses, *meanings(atoms, algebra)], Arrays(atoms, algebra)
        known, simplest = plain, None
        for depth, layers in enumerate(zip_longest(curve.layers(places), arrays.layers())):
            new = [clause for layer in layers for clause in layer or ()]
            if depth > effort + 1 or (depth and not new):
                continue
            if (answer := self._ask(known := [*known, *new], effort)) is True:
                return True
            if answer is not False and (depth < 2 or not simplest):
                simplest = known, answer
        if effort and (spelled := arrays.in_coordinates(plain)):
            if (
                self._ask([*spelled, *(c for layer in curve.layers(places) for c in layer)], effort)
                is True
            ):
                return True
        starts = [(known, answer), simplest if simplest and simplest[0] is not known else None]
        for known, answer in filter(None, starts[: effort + 1]):
            for _ in range((2, 8, 30)[effort]):
                if isinstance(answer, bool):
                    break
                more = [*curve.corrections(places, answer), *arrays.corrections(answer)]
                more += _whole_numbers(answer)
                answer = bool(more) and self._ask(known := [*known, *more], effort)
            if answer is True:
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
            if self.budget <= 0:
                raise GiveUpError
            # A context of its own makes the answer depend on this question alone.
            solver = z3.Tactic(tactic, z3.Context()).solver()
            solver.set("rlimit", steps)
            solver.from_string(text)
            answer = solver.check()
            self.budget -= _OVERHEAD + solver.statistics().get_key_value("rlimit count")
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
