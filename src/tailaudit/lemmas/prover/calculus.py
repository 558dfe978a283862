"""Derivatives of polynomials in atoms, and where they exist."""

from collections.abc import Iterator

from tailaudit.lemmas.prover.algebra import ONE, Algebra
from tailaudit.lemmas.prover.logic import Sign
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial, total

_SMOOTH = "name", "reciprocal", "root", "log", "exp", "pow"


def slope(function: Polynomial, x: Polynomial, algebra: Algebra) -> Polynomial | None:
    """The derivative in the name x wherever `smoothness` holds, or None if it may have a kink."""
    if any(x.names <= atom.names and atom.head not in _SMOOTH for atom in function.all_atoms):
        return None

    def of(polynomial: Polynomial) -> Polynomial:
        return total(
            Polynomial.of(monomial[:i] + monomial[i + 1 :])
            * Polynomial.of(atom) ** (n - 1)
            * (n * c * of_atom(atom))
            for monomial, c in polynomial.parts.items()
            for i, (atom, n) in enumerate(monomial)
            if x.names <= atom.names
        )

    def of_atom(atom: Atom) -> Polynomial:
        if atom.head == "name":
            return ONE
        v, u = Polynomial.of(atom), atom.inside[0]
        match atom.head:
            case "reciprocal":
                return -of(u) * v * v
            case "root":
                degree = int(atom.term[2])
                return algebra.apply("div", of(u), degree * v ** (degree - 1))
            case "log":
                return algebra.apply("div", of(u), u)
            case "exp":
                return of(u) * v
        y = atom.inside[1]
        return of(y) * algebra.apply("log", u) * v + y * of(u) * algebra.apply("pow", u, y - 1)

    return of(function)


def smoothness(function: Polynomial, x: Polynomial) -> Iterator[tuple[list[Sign], list[Sign]]]:
    """For each atom, signs that make it smooth in x, and others that make it continuous."""
    for atom in function.all_atoms:
        if x.names <= atom.names and atom.head not in ("name", "exp"):
            u = atom.inside[0]
            smooth = [Sign(u, "!=" if atom.head == "reciprocal" else ">")]
            at_zero = {"root": [Sign(u)], "pow": [Sign(u), Sign(atom.inside[-1], ">")]}
            yield smooth, at_zero.get(atom.head, smooth)
