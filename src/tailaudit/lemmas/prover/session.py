"""One goal at a time: unfold recursions and sums, use what is known of all terms, and ask z3."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice, product
from typing import Any

from tailaudit.lemmas.problem import Problem, Term
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.logic import Clause, Known, Sign, Universal, atoms_of, changed, cleaned
from tailaudit.lemmas.prover.polynomial import BINDERS, Atom, Polynomial
from tailaudit.lemmas.prover.solver import Refiner
from tailaudit.lemmas.prover.unfolding import Unfolder, is_about_integers

_MOST_UNFOLDINGS, _MOST_INSTANCES, _MANY_ATOMS = 24, 40, 8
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
    solver: Refiner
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
            clauses = cleaned(self._solved(self.question(known, goal, is_wide)))
            choices = [clauses] if goal.truth is False else _nearest_first(_relevant(clauses))
            if any(self.solver.refutes(choice, effort) for choice in choices):
                return True
        return False

    def question(self, known: Known, goal: Sign, is_wide: bool = False) -> list[Clause]:
        """The denial of the goal, and then what is known, with the universals made particular."""
        clauses = self.unfolded(known, [(goal.denied,), *known.clauses], is_deep=is_wide)
        for is_reaching in (True, False)[not is_wide :]:
            clauses = self.unfolded(
                known, [*clauses, *self._instances(known, clauses, is_reaching)]
            )
        self.solver.budget.spend(100 * len(clauses))
        return cleaned(clauses)

    def surely(self, known: Known, sign: Sign) -> bool:
        """Whether this sign of a subscript follows from what is known of the integers alone."""
        if sign.truth is not None:
            return sign.truth
        plain = [c for c in known.clauses if all(is_about_integers(each.of) for each in c)]
        return (sign,) in plain or self.solver.refutes(_relevant([(sign.denied,), *plain]), 0)

    def unfolded(self, known: Known, clauses: list[Clause], is_deep: bool = False) -> list[Clause]:
        """With later terms and longer sums written by the earliest and shortest that occur.

        If it `is_deep`, the earliest terms of recursions are taken apart once too.
        """
        for round_ in range(_MOST_UNFOLDINGS):
            parts = _indexed_parts(atoms_of(clauses))
            surely = partial(self.surely, known)
            unfolder = Unfolder(self.problem, self.algebra, surely, parts, is_deep and not round_)
            values = {part: value for part in parts if (value := unfolder(part)) is not None}
            if not values:
                break
            clauses = [
                changed(clause, partial(self.algebra.at, values=values))
                if any(part in values for part in _indexed_parts(atoms_of([clause])))
                else clause
                for clause in clauses
            ]
        return clauses

    def _solved(self, clauses: list[Clause]) -> list[Clause]:
        """With each sum that equals a number replaced by it, inside logarithms too."""
        equations = [c[0].of for c in clauses if len(c) == 1 and c[0].sign == "=="]
        values = {
            p.atoms[0].term: -p.offset / p.lead
            for p in equations
            if len(p.atoms) == 1 and p - p.offset == p.lead * Polynomial.of(p.atoms[0])
            if p.atoms[0].head in BINDERS
        }
        change = partial(self.algebra.at, values=values)
        return [changed(clause, change) for clause in clauses] if values else clauses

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


def _nearest_first(clauses: list[Clause]) -> Iterator[list[Clause]]:
    """Where the atoms are many: the clauses that add none to the first, then those that add few."""
    if len(atoms_of(clauses)) > _MANY_ATOMS:
        near = set(atoms_of(clauses[:1]))
        for _ in range(2):
            inside = [c for c in clauses if near.issuperset(atoms_of([c]))]
            yield inside
            shares = [set(atoms_of([c])) for c in clauses if c not in inside]
            most = max((len(atoms & near) / len(atoms) for atoms in shares), default=0)
            near = near.union(
                *(atoms for atoms in shares if len(atoms & near) / len(atoms) == most)
            )
    yield clauses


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
