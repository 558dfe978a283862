"""What the solver is told of each atom. Every clause here is true for all values of the names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from flint import arb, ctx

from tailaudit.lemmas.exact import Point
from tailaudit.lemmas.problem import Problem, Term
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.logic import Clause, Sign, implies, signed
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial


def meanings(atoms: Sequence[Atom], algebra: Algebra) -> Iterator[Clause]:
    """All that is algebraic about these atoms."""
    # The solver is very slow with many irrational roots, so it gets only intervals for those.
    roots = [atom for atom in atoms if atom.head == "root" and not atom.names]
    for atom in atoms:
        is_rounded = atom in roots and len(roots) > 2
        if not is_rounded:
            yield from _meaning(atom, Polynomial.of(atom))
        if is_rounded or (not atom.names and atom.head in ("log", "exp", "pow", "pi")):
            yield from _enclosed(atom)
    for higher, lower in permutations([atom for atom in atoms if atom.head == "pow"], 2):
        (base, y), (other, z) = higher.inside, lower.inside
        P, Q = Polynomial.of(higher), Polynomial.of(lower)
        if base == other and (y - z).number in range(1, 5):
            step = Sign(P - base ** int((y - z).offset) * Q, "==")
            yield from (implies([Sign(z)], step), implies([Sign(base, "!=")], step))
        elif base == other:
            yield implies([Sign(y - z), Sign(base - 1)], Sign(P - Q))
            yield implies([Sign(y - z), Sign(z), Sign(base), Sign(1 - base)], Sign(Q - P))
        elif y == z:
            yield implies([Sign(y), Sign(other), Sign(base - other)], Sign(P - Q))
            yield from _bernoulli(y, base, P, other, Q)


def _bernoulli(
    y: Polynomial, u: Polynomial, P: Polynomial, v: Polynomial, Q: Polynomial
) -> Iterator[Clause]:
    """Q = v^y lies below the tangent at P = u^y if 0 <= y <= 1, and otherwise above it."""
    room, guard = P * (u + y * (v - u)) - Q * u, [Sign(u, ">"), Sign(v, ">")]
    yield implies([*guard, Sign(y), Sign(1 - y)], Sign(room))
    yield from (implies([*guard, Sign(outside)], Sign(-room)) for outside in (y - 1, -y))


def _meaning(atom: Atom, v: Polynomial) -> Iterator[Clause]:
    x = atom.inside[0] if atom.inside else v
    match atom.head:
        case "reciprocal":
            yield implies([Sign(x, "!=")], Sign(v * x - 1, "=="))
            yield implies([Sign(x, "==")], Sign(v, "=="))
        case "root":
            yield (Sign(v),)
            yield implies([Sign(x)], Sign(v ** int(atom.term[2]) - x, "=="))
        case "norm" | "length":
            yield from ((Sign(v),), (Sign(v * v - x, "=="),))
        case "abs":
            yield from ((Sign(v - x),), (Sign(v + x),), (Sign(v - x, "=="), Sign(v + x, "==")))
        case "floor":
            yield from ((Sign(x - v),), (signed(v + 1 - x, ">"),))
        case "holds":
            event = signed(x, atom.term[1])
            yield from (implies([event], Sign(v - 1, "==")), (event, Sign(v, "==")))
        case "exp":
            yield (Sign(v, ">"),)
        case "pow":
            y = atom.inside[1]
            yield from (implies([Sign(x)], Sign(v)), implies([Sign(x, ">")], Sign(v, ">")))
            yield implies([Sign(y, "==")], Sign(v - 1, "=="))
            yield implies([Sign(x, "=="), Sign(y, "!=")], Sign(v, "=="))
            # From y = 1 on, a power of x lies beyond x, as seen from 1.
            for least, limit in ((0, Polynomial.of(1)), (1, x)):
                yield implies([Sign(y - least), Sign(x - 1)], Sign(v - limit))
                yield implies([Sign(y - least), Sign(x), Sign(1 - x)], Sign(limit - v))
            yield implies([Sign(y), Sign(1 - y), Sign(x), Sign(1 - x)], Sign(v - x))
            yield implies([Sign(y), Sign(1 - y), Sign(x - 1)], Sign(x - v))


def _enclosed(atom: Atom) -> Iterator[Clause]:
    """A constant such as log(2) lies between two fractions."""
    with suppress(ArithmeticError, KeyError), ctx.workprec(128):
        value = Point(Problem((), (), {}, {}), {}).value(_in_the_language(atom.term), {})
        low, high = between(arb(value), 12)
        yield from ((Sign(Polynomial.of(atom) - low),), (Sign(high - Polynomial.of(atom)),))


def _in_the_language(term: Term) -> Term:
    match term:
        case ("add" | "mul", first, *rest) if len(rest) > 1:
            return _in_the_language((term[0], first, (term[0], *rest)))
        case ("reciprocal", x):
            return "div", Fraction(1), _in_the_language(x)
        case ("root", x, degree):
            return "pow", _in_the_language(x), 1 / degree
        case ("add" | "mul" | "pow" | "log" | "exp" | "abs" | "floor" | "pi", *operands):
            return term[0], *map(_in_the_language, operands)
        case Fraction():
            return term
    raise ArithmeticError  # Such as trace(I), which has no names and is no constant.


def between(value: arb, digits: int) -> tuple[Fraction, Fraction]:
    """Two decimals of about this many digits, which the interval surely lies between."""
    if value == 0:
        return Fraction(0), Fraction(0)
    if not 1e-300 < abs(value) < 1e300:
        raise ArithmeticError
    unit = Fraction(10) ** (int(f"{float(value):e}".partition("e")[2]) + 1 - digits)
    ends = (Fraction(str(end.fmpq())) / unit for end in (value.lower(), value.upper()))
    return next(ends).__floor__() * unit, next(ends).__ceil__() * unit
