"""What is known on the way to a goal: clauses, each a list of signs of which one holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tailaudit.lemmas.numbers import NEGATED, compare
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial


@dataclass(frozen=True)
class Sign:
    """The polynomial is >=, >, == or != 0."""

    of: Polynomial
    sign: str = ">="

    @cached_property
    def denied(self) -> "Sign":
        return signed(self.of, NEGATED[self.sign])

    @cached_property
    def truth(self) -> bool | None:
        """Whether it holds, if it is about a number."""
        return None if self.of.number is None else compare(self.sign, self.of.number)


Clause = tuple[Sign, ...]


def signed(polynomial: Any, sign: str) -> Sign:
    """The polynomial compared with 0 by any of the six signs. An integer above 0 is at least 1."""
    polynomial = Polynomial.of(polynomial)
    if "<" in sign:
        polynomial, sign = -polynomial, sign.replace("<", ">")
    if sign == ">" and polynomial.is_whole:
        return Sign(polynomial - 1)
    return Sign(polynomial, sign)


def implies(premises: Iterable[Sign], conclusion: Sign) -> Clause:
    return *(premise.denied for premise in premises), conclusion


def changed(clause: Clause, change: Callable[[Polynomial], Polynomial]) -> Clause:
    """The clause with each polynomial changed."""
    return tuple(signed(change(each.of), each.sign) for each in clause)


def cleaned(clauses: Iterable[Clause]) -> list[Clause]:
    """Each once, without what is plainly true or false."""
    open_ones = (c for c in clauses if not any(each.truth for each in c))
    return list(dict.fromkeys(tuple(s for s in c if s.truth is None) for c in open_ones))


def atoms_of(clauses: Iterable[Clause]) -> list[Atom]:
    """Those inside an atom come before it."""
    return list(
        dict.fromkeys(a for clause in clauses for each in clause for a in each.of.all_atoms)
    )


@dataclass(frozen=True)
class Universal:
    """A clause that holds for all values of its `indices`: integers, outcomes or real numbers."""

    indices: tuple[str, ...]
    clause: Clause
    usual: Mapping[str, str]  # the name that an index has in the lemma that it comes from


@dataclass(frozen=True)
class Known:
    """Clauses about the names at hand, and clauses about all terms or outcomes."""

    clauses: tuple[Clause, ...] = ()
    universals: tuple[Universal, ...] = ()

    def given(self, *signs: Sign) -> "Known":
        return self.with_clauses((each,) for each in signs)

    def with_clauses(self, clauses: Iterable[Clause]) -> "Known":
        return replace(self, clauses=tuple(cleaned([*self.clauses, *clauses])))

    def with_universal(
        self, indices: tuple[str, ...], clause: Clause, usual: Mapping[str, str] | None = None
    ) -> "Known":
        return replace(self, universals=(*self.universals, Universal(indices, clause, usual or {})))

    @property
    def signs(self) -> list[Sign]:
        """The clauses that leave no choice."""
        return [clause[0] for clause in self.clauses if len(clause) == 1]

    def ends(self, name: Polynomial) -> Iterator[tuple[Polynomial, bool]]:
        """What the name is known to lie above (True) or below (False)."""
        for each in self.signs:
            slope = each.of.parts.get(next(iter(name.parts)))
            if slope and ">" in each.sign:
                end = name - each.of * (1 / slope)
                if not name.names & end.names:
                    yield end, slope > 0
