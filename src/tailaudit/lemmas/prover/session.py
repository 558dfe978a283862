"""One goal at a time: unfold recursions and sums, use what is known of all terms, and ask z3."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice, product
from typing import Any

from tailaudit.lemmas.problem import Problem, Term
from tailaudit.lemmas.prover.algebra import Algebra, put
from tailaudit.lemmas.prover.logic import Clause, Known, Sign, Universal, atoms_of, changed, cleaned
from tailaudit.lemmas.prover.polynomial import BINDERS, Atom, Polynomial, names_in
from tailaudit.lemmas.prover.solver import Solver

_MOST_UNFOLDINGS, _MOST_INSTANCES = 24, 40
_CURVED = "log", "exp", "pow", "root", "abs", "floor"
#: The index of the outcome in a condition on random names, and the start of each outcome's name.
OUTCOME = "#outcome"


@dataclass
class Session:
    """The state of one attempt at a proof.

    `premises` hold throughout. `signs` keeps what they give of the terms of each sum.
    """

    problem: Problem
    algebra: Algebra
    solver: Solver
    premises: Known = field(default_factory=Known)
    signs: dict[Term, Any] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=count)

    def fresh(self, stem: str = "#k") -> Polynomial:
        """A new name. It is an integer's if it starts with #."""
        return self.algebra(f"{stem}{next(self._numbers)}")

    def follows(self, known: Known, goal: Sign, effort: int = 0) -> bool:
        """Whether the goal follows with no induction, and with each sum as an unknown number."""
        if goal.truth or (goal,) in known.clauses:
            return True
        for is_wide in (False, True)[: effort + 1]:
            clauses = self.question(known, goal, is_wide)
            if self.solver.refutes(clauses if goal.truth is False else _relevant(clauses), effort):
                return True
        return False

    def question(self, known: Known, goal: Sign, is_wide: bool = False) -> list[Clause]:
        """The denial of the goal, and then what is known, with the universals made particular."""
        clauses = self.unfolded(known, [(goal.denied,), *known.clauses], is_deep=is_wide)
        clauses = self.unfolded(known, [*clauses, *self._instances(known, clauses, is_wide)])
        self.solver.spend(100 * len(clauses))
        return cleaned(clauses)

    def surely(self, known: Known, sign: Sign) -> bool:
        """Whether this sign of a subscript follows from what is known of the integers alone."""
        if sign.truth is not None:
            return sign.truth
        plain = [c for c in known.clauses if all(_is_about_integers(each.of) for each in c)]
        return (sign,) in plain or self.solver.refutes(_relevant([(sign.denied,), *plain]), 0)

    def unfolded(self, known: Known, clauses: list[Clause], is_deep: bool = False) -> list[Clause]:
        """With later terms and longer sums written by the earliest and shortest that occur.

        If it `is_deep`, those are taken apart once too.
        """
        for round_ in range(_MOST_UNFOLDINGS):
            parts = _indexed_parts(atoms_of(clauses))
            values = {
                part: value
                for part in parts
                if (value := self._unfolding(known, part, parts, is_deep and not round_))
                is not None
            }
            if not values:
                break
            clauses = [
                changed(clause, partial(self.algebra.at, values=values))
                if any(part in values for part in _indexed_parts(atoms_of([clause])))
                else clause
                for clause in clauses
            ]
        return clauses

    def _unfolding(
        self, known: Known, part: Term, others: Sequence[Term], always: bool
    ) -> Polynomial | None:
        algebra, surely = self.algebra, partial(self.surely, known)

        def is_beyond(place: int, way: int) -> bool:
            """Whether another differs from it only there, by a number of this sign."""
            rest = part[:place], part[place + 1 :]
            alike = [o for o in others if (o[:place], o[place + 1 :]) == rest]
            gaps = ((algebra(part[place]) - algebra(other[place])).number for other in alike)
            return any(gap is not None and way * gap > 0 for gap in gaps)

        match part:
            case ("abs", inside) if _is_about_integers(value := algebra(inside)):
                return next((each for each in (value, -value) if surely(Sign(each))), None)
            case ("at", name, subscript) if sequence := self.problem.sequences.get(name):
                index, rule = algebra(subscript), sequence.rule
                if index.number is not None:
                    formula = sequence.formula(int(index.offset))
                    return None if formula is None else algebra(put(formula, {"#0": subscript}))
                is_due = rule is not None and (
                    name not in names_in(rule) or is_beyond(2, 1) or always
                )
                if is_due and surely(Sign(index - sequence.ruled_from)):
                    return algebra(put(rule, {"#0": subscript}))
            case ("sum" | "prod", _, _, low, high):
                first, last = algebra(low), algebra(high)
                if surely(Sign(first - last - 1)):
                    return algebra((*part[:3], low, (first - 1).term))
                for is_due, end, rest in (
                    (is_beyond(4, 1), last, (low, (last - 1).term)),
                    (is_beyond(3, -1), first, ((first + 1).term, high)),
                ):
                    if is_due and surely(Sign(last - first)):
                        head, tail = algebra.summand(part, end), algebra((*part[:3], *rest))
                        return head + tail if part[0] == "sum" else head * tail
        return None

    def _instances(self, known: Known, clauses: list[Clause], is_wide: bool) -> Iterator[Clause]:
        """Each universal at the values that occur. A wide choice may bring in new subscripts."""
        algebra, subscripts, atoms = self.algebra, self._subscripts(clauses), atoms_of(clauses)
        for universal in known.universals:
            choices = [self._choices(universal, i, subscripts, atoms) for i in universal.indices]
            for chosen in islice(product(*choices), _MOST_INSTANCES):
                values = dict(zip(universal.indices, chosen, strict=True))
                clause = changed(universal.clause, partial(algebra.at, values=values))
                is_near = all(s in subscripts for s in self._subscripts([clause]) if s.names)
                if any(index[0] == "@" for index in values):
                    is_near = all(a in atoms for a in atoms_of([clause[-1:]]) if a.head in _CURVED)
                    is_near |= (
                        all(values[index].term == name for index, name in universal.usual.items())
                        and is_wide
                    )
                    yield from [clause] * is_near
                elif is_wide or is_near:
                    yield clause

    def _choices(
        self, universal: Universal, index: str, subscripts: list[Polynomial], atoms: list[Atom]
    ) -> list[Polynomial]:
        """The values of an index with which a subscript, or a function's argument, matches."""
        x, clause = self.algebra(index), universal.clause
        if index[0] == "#":
            own = [s for s in self._subscripts([clause]) if index in s.names] or [x]
            pairs = [
                (a, b) for a in own for b in subscripts if _is_outcome(b) == (index == OUTCOME)
            ]
        else:
            curved = [a for a in atoms_of([clause]) if a.head in _CURVED]
            alike = ((a, b) for a in curved for b in atoms if a.head == b.head)
            pairs = [pair for a, b in alike for pair in zip(a.inside, b.inside, strict=True)]
        found = [self.algebra(name) for own_, name in universal.usual.items() if own_ == index]
        for pattern, value in pairs:
            factor = pattern.parts.get(next(iter(x.parts)), 0)
            if factor and (pattern - factor * x).names.isdisjoint(universal.indices):
                found.append(x + (value - pattern) * (1 / factor))
        return [value for value in dict.fromkeys(found) if value.is_whole or not x.is_whole]

    def _subscripts(self, clauses: Iterable[Clause]) -> list[Polynomial]:
        """Those of the terms of sequences, the ends of sums, and the indices by themselves."""
        atoms = atoms_of(clauses)
        found = [p[2] if p[0] == "at" else p[4] for p in _indexed_parts(atoms) if p[0] != "abs"]
        found += [atom.term for atom in atoms if atom.head == "name" and atom.term[0] == "#"]
        return list(dict.fromkeys(map(self.algebra, found)))


def _is_outcome(subscript: Polynomial) -> bool:
    return any(name.startswith(OUTCOME) for name in subscript.names)


def _is_about_integers(polynomial: Polynomial) -> bool:
    return all(a.is_whole and a.head in ("name", "abs") for a in polynomial.all_atoms)


def _indexed_parts(atoms: Iterable[Atom]) -> list[Term]:
    return list(dict.fromkeys(part for atom in atoms for part in atom.indexed_parts))


def _relevant(clauses: list[Clause]) -> list[Clause]:
    """The first clause, and those that share atoms with it directly or through others.

    A bound on an unknown that nothing limits from the other side can always be met, and goes.
    """
    if () in clauses:
        return [()]
    while idle := _idle_unknowns(clauses):
        clauses = [c for c in clauses if not any(idle.intersection(s.of.atoms) for s in c)]
    # All inner products are linked by facts that are yet to come.
    links = [{"trace" if a.head == "trace" else a for a in atoms_of([c])} for c in clauses]
    reached = set().union(*links[:1])
    while new := [link for link in links if link & reached and not link <= reached]:
        reached = reached.union(*new)
    return [clause for clause, link in zip(clauses, links, strict=True) if link & reached]


def _idle_unknowns(clauses: list[Clause]) -> set[Atom]:
    ways: dict[Atom, set[int]] = {}
    for number, clause in enumerate(clauses):
        for each in clause:
            for monomial, c in each.of.parts.items():
                is_plain = number and ">" in each.sign and [n for _, n in monomial] == [1]
                for atom, _ in monomial:
                    ways.setdefault(atom, set()).add((1 if c > 0 else -1) if is_plain else 0)
    inside = {a for atom in ways for part in atom.inside for a in part.all_atoms}
    unknowns = {atom for atom in ways.keys() - inside if atom.head in ("name", "at", *BINDERS)}
    return {atom for atom in unknowns if ways[atom] in ({1}, {-1})}
