"""Each logarithm, exponential and power is a point (u, l) on the curve l = log u.

The solver sees only inequalities that all points of the curve satisfy: tangents, Padé's and
Taylor's bounds, and the rule for products. Where its model leaves the curve, it gets more tangents.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, permutations, product
from random import Random

from flint import arb, ctx, fmpq

from tailaudit.lemmas.prover.algebra import ONE, Algebra
from tailaudit.lemmas.prover.axioms import between
from tailaudit.lemmas.prover.logic import Clause, Sign, implies
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial

_MOST_PAIRED = 8
Model = Mapping[Atom, Fraction]


@dataclass(frozen=True)
class Spot:
    """Where all of `guard` holds, u > 0 and `log` is log(u)."""

    u: Polynomial
    log: Polynomial
    guard: tuple[Sign, ...] = ()


_ORIGIN = Spot(ONE, Polynomial())


def places(atoms: Sequence[Atom], algebra: Algebra) -> list[Spot]:
    """A root gets one only beside a logarithm or a power of what is under it."""
    found = []
    for atom in atoms:
        v, x = Polynomial.of(atom), atom.inside[0] if atom.inside else ONE
        if atom.head == "exp":
            found.append(Spot(v, x))
        is_root = atom.head == "root" and any(
            other.head in ("log", "pow") and other.inside[0] == x for other in atoms
        )
        if atom.head in ("log", "pow") or is_root:
            log, guard = algebra.apply("log", x), (Sign(x, ">"),)
            found.append(Spot(x, log, guard))
            if atom.head != "log":
                exponent = atom.inside[1] if atom.head == "pow" else 1 / atom.term[2]
                found.append(Spot(v, log * exponent, guard))
    return list(dict.fromkeys(found))


def sides(clause: Clause, algebra: Algebra) -> list[Atom]:
    """The logarithms of both sides of a comparison with a power or an exponential in it."""
    found = []
    for room in (each.of for each in clause):
        parts = room.parts.items()
        powers = Polynomial((m, c) for m, c in parts if any(a.head in ("exp", "pow") for a, _ in m))
        if powers == 0:
            continue
        if powers == room:
            powers = Polynomial((m, c) for m, c in parts if c > 0)
        for side in (powers, powers - room):
            log = algebra.apply("log", side if powers.lead > 0 else -side)
            found += [atom for atom in log.atoms if atom.head == "log"]
    return found


def layers(found: Sequence[Spot], logs: Sequence[Atom]) -> Iterator[list[Clause]]:
    """Facts in the order in which to add them, since each slows the solver.

    The tangents at these `logs` of a comparison's sides come first, and give Jensen's inequality.
    """
    if hubs := [place for place in found if any(place.log == log for log in logs)]:
        tangents = [c for p in found for q in hubs if p != q for c in _tangent(p, q)]
        yield tangents + list(_products(found[:_MOST_PAIRED]))
    pairs = list(permutations(found[:_MOST_PAIRED], 2))
    yield [c for p in found for c in (*_tangent(p, _ORIGIN), *_tangent(_ORIGIN, p))]
    yield [c for p, q in pairs for c in _tangent(p, q)] + list(_products(found[:_MOST_PAIRED]))
    yield [c for p in found for c in (*_pade(p, _ORIGIN), *_taylor(p))]
    yield [c for p, q in combinations(found[:3], 2) for c in _pade(p, q)]


def _tangent(p: Spot, q: Spot) -> Iterator[Clause]:
    """The curve lies below its tangent at q, and touches it only there."""
    room, guard = p.u - q.u - (p.log - q.log) * q.u, p.guard + q.guard
    yield implies(guard, Sign(room))
    if _ORIGIN in (p, q):
        yield implies([*guard, Sign(p.u - q.u, "!=")], Sign(room, ">"))


def _pade(p: Spot, q: Spot) -> Iterator[Clause]:
    """For r >= 1, 2 (r - 1) / (r + 1) <= log r <= (r - 1/r) / 2."""
    for high, low in ((p, q), (q, p)):
        log, gap, width = high.log - low.log, high.u - low.u, high.u + low.u
        guard = *p.guard, *q.guard, Sign(gap)
        yield implies(guard, Sign(log * width - 2 * gap))
        yield implies(guard, Sign(gap * width - 2 * log * high.u * low.u))


def _taylor(p: Spot) -> Iterator[Clause]:
    yield implies(p.guard, Sign(6 * p.u - (6 + 6 * p.log + 3 * p.log**2 + p.log**3)))


def _products(found: Sequence[Spot]) -> Iterator[Clause]:
    """The logarithms add up just if the numbers multiply. A trial picks the cases to state."""
    trial = _Trial()
    for size, weights in ((2, (1, 2, 3, 4)), (3, (1, 2)), (4, (1,))):
        for chosen in combinations(found, size):
            sides = [trial.logs(place) for place in chosen]
            for powers in product(weights, *[[*weights, *(-w for w in weights)]] * (size - 1)):
                sums = (sum(n * s[i] for n, s in zip(powers, sides, strict=True)) for i in (0, 1))
                if math.gcd(*powers) > 1 or not any(abs(each) < 1e-11 for each in sums):
                    continue
                both = list(zip(powers, chosen, strict=True))
                up, down = (
                    math.prod((p.u ** max(way * n, 0) for n, p in both), start=ONE)
                    for way in (1, -1)
                )
                multiply = Sign(up - down, "==")
                add = Sign(sum((n * p.log for n, p in both), Polynomial()), "==")
                guard = [each for place in chosen for each in place.guard]
                yield from (implies([*guard, multiply], add), implies([*guard, add], multiply))


class _Trial:
    """One arbitrary value for each atom, in keeping with reciprocals and roots."""

    def logs(self, place: Spot) -> tuple[float, float]:
        with suppress(ArithmeticError, ValueError):
            return math.log(abs(self.value(place.u))), self.value(place.log)
        return math.nan, math.nan

    def value(self, polynomial: Polynomial) -> float:
        parts = polynomial.parts.items()
        return sum(c * math.prod(self._atom(a) ** n for a, n in monomial) for monomial, c in parts)

    def _atom(self, atom: Atom) -> float:
        if atom.head == "reciprocal":
            return 1 / self.value(atom.inside[0])
        if atom.head == "root":
            return abs(self.value(atom.inside[0])) ** (1 / atom.term[2])
        return Random(atom.key).uniform(0.2, 0.9)


def value_in(model: Model, polynomial: Polynomial) -> Fraction:
    """An atom that the model lacks counts as 0."""
    parts = polynomial.parts.items()
    return Fraction(sum(c * math.prod(model.get(a, 0) ** n for a, n in m) for m, c in parts))


def corrections(found: Sequence[Spot], model: Model) -> Iterator[Clause]:
    """Tangents that the model breaks, at points with as few digits as will do."""
    for place in found:
        u, log = value_in(model, place.u), value_in(model, place.log)
        with suppress(ArithmeticError), ctx.workprec(128):
            if u <= 0 or not all(value_in(model, each.of) > 0 for each in place.guard):
                continue
            yield from _cut(place, model, arb(fmpq(*u.as_integer_ratio())))
            if abs(log) < 60:
                yield from _cut(place, model, arb(fmpq(*log.as_integer_ratio())).exp())


def _cut(place: Spot, model: Model, near: arb) -> Iterator[Clause]:
    for digits in range(1, 9):
        for c in between(near, digits):
            low, high = between(arb(fmpq(*c.as_integer_ratio())).log(), 2 * digits + 3)
            below = place.u - c - (place.log - high) * c
            above = c - place.u - (low - place.log) * place.u
            if broken := [room for room in (below, above) if value_in(model, room) < 0]:
                yield implies(place.guard, Sign(broken[0]))
                return
