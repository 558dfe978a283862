"""Polynomials with rational coefficients, in atoms: the terms that are no sums or products."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from tailaudit.lemmas.problem import Term, is_call
from tailaudit.lemmas.syntax import walk

MAX_MONOMIALS = 2000
BINDERS = "sum", "prod", "E"


class GiveUpError(Exception):
    """The work has grown past a limit, so the goal stays unproved."""


def names_in(term: Term) -> frozenset[str]:
    """Its free names, those of sequences included."""
    if not isinstance(term, tuple):
        return frozenset([term] if isinstance(term, str) else [])
    if term[0] in BINDERS:
        return (names_in(term[1]) - {term[2]}).union(*map(names_in, term[3:]))
    operands = term[2 if term[0] in ("holds", "zero") else 1 :]
    return frozenset().union(*map(names_in, operands))


@dataclass(frozen=True, eq=False)
class Atom:
    """One `Algebra` makes one atom of each term. `inside` holds the operands that are numbers."""

    term: Term
    key: str
    names: frozenset[str]
    is_whole: bool
    inside: tuple["Polynomial", ...] = ()

    @property
    def head(self) -> str:
        return self.term[0] if isinstance(self.term, tuple) else "name"

    @cached_property
    def indexed_parts(self) -> list[Term]:
        """The sums, sizes and terms of sequences in it, but for those with a bound index."""
        parts = [part for part in walk(self.term) if is_call(part, "at", "sum", "prod", "abs")]
        return [part for part in parts if names_in(part) <= self.names]

    def __lt__(self, other: "Atom") -> bool:
        return self.key < other.key


Monomial = tuple[tuple[Atom, int], ...]


class Polynomial:
    """A sum of monomials, each with its coefficient. It is never changed."""

    def __init__(self, parts: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        total: dict[Monomial, Fraction] = {}
        for monomial, coefficient in parts:
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
        self.parts = {monomial: c for monomial, c in sorted(total.items()) if c}
        self._hash = hash(tuple((monomial, c.numerator) for monomial, c in self.parts.items()))
        if len(self.parts) > MAX_MONOMIALS:
            raise GiveUpError

    @staticmethod
    def of(value: Any) -> "Polynomial":
        """From a number, an atom or a monomial."""
        if isinstance(value, Polynomial):
            return value
        if isinstance(value, Atom | tuple):
            return Polynomial([(value if isinstance(value, tuple) else ((value, 1),), Fraction(1))])
        return Polynomial([((), Fraction(value))])

    def __add__(self, other: Any) -> "Polynomial":
        return Polynomial([*self.parts.items(), *Polynomial.of(other).parts.items()])

    def __mul__(self, other: Any) -> "Polynomial":
        right = Polynomial.of(other).parts
        if len(self.parts) * len(right) > 10 * MAX_MONOMIALS:
            raise GiveUpError
        return Polynomial(
            (_product(a, b), c * d) for a, c in self.parts.items() for b, d in right.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Polynomial":
        return self._negative

    @cached_property
    def _negative(self) -> "Polynomial":
        return Polynomial((monomial, -c) for monomial, c in self.parts.items())

    def __sub__(self, other: Any) -> "Polynomial":
        return self + -Polynomial.of(other)

    def __rsub__(self, other: Any) -> "Polynomial":
        return -self + other

    def __pow__(self, exponent: int) -> "Polynomial":
        return prod([self] * exponent, start=Polynomial.of(1))

    def __eq__(self, other: object) -> bool:
        return self is other or self.parts == Polynomial.of(other).parts

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def number(self) -> Fraction | None:
        """Its value, if it has no atoms."""
        return None if any(self.parts) else self.offset

    @property
    def offset(self) -> Fraction:
        return self.parts.get((), Fraction(0))

    @property
    def lead(self) -> Fraction:
        """The coefficient of its last monomial, by which multiples are brought to one form."""
        return next(reversed(self.parts.values()), Fraction(1))

    @cached_property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.parts for atom, _ in monomial})

    @cached_property
    def all_atoms(self) -> list[Atom]:
        """Its atoms, and before each those inside it. The summand of a sum is not opened."""
        found = (a for atom in self.atoms for part in atom.inside for a in part.all_atoms)
        return list(dict.fromkeys([*found, *self.atoms]))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for atom in self.atoms for name in atom.names)

    @cached_property
    def is_whole(self) -> bool:
        coefficients = self.parts.values()
        return all(a.is_whole for a in self.atoms) and all(c.denominator == 1 for c in coefficients)

    @cached_property
    def term(self) -> Term:
        """The one term that stands for it. Here add and mul take any number of operands."""
        summands = []
        for monomial, c in self.parts.items():
            factors = [a.term if n == 1 else ("pow", a.term, Fraction(n)) for a, n in monomial]
            factors = [c] * (c != 1 or not factors) + factors
            summands.append(factors[0] if len(factors) == 1 else ("mul", *factors))
        return ("add", *summands) if len(summands) > 1 else next(iter(summands), Fraction(0))

    def split(self, is_chosen: Callable[[Atom], bool]) -> Iterator[tuple[Monomial, "Polynomial"]]:
        """Each product of the chosen atoms, with its coefficient in the others."""
        groups: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
        for monomial, c in self.parts.items():
            chosen = tuple(factor for factor in monomial if is_chosen(factor[0]))
            rest = tuple(factor for factor in monomial if factor not in chosen)
            groups.setdefault(chosen, []).append((rest, c))
        return ((chosen, Polynomial(parts)) for chosen, parts in groups.items())


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    """Their sum."""
    return Polynomial(part for each in polynomials for part in each.parts.items())


def _product(left: Monomial, right: Monomial) -> Monomial:
    powers = dict(left)
    for atom, exponent in right:
        # An indicator is its own square.
        powers[atom] = 1 if atom.head == "holds" else powers.get(atom, 0) + exponent
    return tuple(sorted(powers.items()))
