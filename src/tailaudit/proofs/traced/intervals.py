"""Interval arithmetic on arrays, with slopes. Results are rounded outwards, and NaN is unknown."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tailaudit.proofs.traced.tape import IN_FLOATS

# Relative errors: of one operation, and of a library's function, which is taken on trust.
_ROUNDING, _LIBRARY = 2.0**-51, 2.0**-40
_UNDERFLOW = 2.0**-300


@dataclass(frozen=True)
class Ends:
    """The numbers from `low` to `high`, entry by entry."""

    low: Any
    high: Any

    @classmethod
    def of(cls, value: Any) -> "Ends":
        """An interval as it is, and a number as an interval."""
        return value if isinstance(value, Ends) else cls(point := np.asarray(value, float), point)

    @property
    def width(self) -> Any:
        return (self.high - self.low) * (1 + _ROUNDING)

    def __neg__(self) -> "Ends":
        return Ends.of(-self.low) if self.low is self.high else Ends(-self.high, -self.low)

    def __add__(self, other: Any) -> "Ends":
        other = Ends.of(other)
        return _widened(self.low + other.low, self.high + other.high, _ROUNDING, 0)

    def __mul__(self, other: Any) -> "Ends":
        a, b = sorted([self, Ends.of(other)], key=lambda ends: np.size(ends.low))
        if np.all(a.low >= 0) and np.all(b.low >= 0):
            return _widened(a.low * b.low, a.high * b.high, _ROUNDING).at_least(0)
        products = [a.low * b.low, a.low * b.high]
        low, high = np.minimum(*products), np.maximum(*products)
        for product in () if a.low is a.high else (a.high * b.low, a.high * b.high):
            low, high = np.minimum(low, product), np.maximum(high, product)
        return _widened(low, high, _ROUNDING)

    def __abs__(self) -> "Ends":
        return Ends(np.maximum(self.low, -self.high), np.maximum(self.high, -self.low)).at_least(0)

    def at_least(self, least: float) -> "Ends":
        return Ends(np.maximum(self.low, least), self.high)

    def inverse(self) -> "Ends":
        one = np.where((self.low > 0) | (self.high < 0), 1, np.nan)
        return _widened(one / self.high, one / self.low, _ROUNDING)

    def power(self, exponent: Any) -> "Ends":
        """For an exponent that is known exactly."""
        is_whole = np.ndim(exponent) == 0 and exponent % 1 == 0
        if is_whole and exponent == 0:
            return Ends.of(1) if np.all(np.isfinite(self.width)) else self * 0 + 1
        if is_whole and exponent < 0:
            return self.power(-exponent).inverse()
        if is_whole and exponent % 2:
            return (
                self if exponent == 1 else self.through(lambda x: x * np.abs(x) ** (exponent - 1))
            )
        base = abs(self) if is_whole else self
        ends = np.where(base.low >= 0, base.low, np.nan) ** exponent, base.high**exponent
        return Ends(np.minimum(*ends), np.maximum(*ends)).through(lambda x: x).at_least(0)

    def through(self, rising: Callable[[Any], Any]) -> "Ends":
        """The image under a function that never falls."""
        low, high = rising(self.low), rising(self.high)
        return _widened(np.where(np.isfinite(high), low, np.nan), high + 0 * low, _LIBRARY)

    def wave(self, function: Callable[[Any], Any], slope: Callable[[Any], Any]) -> "Ends":
        """The image under sin or cos, by Taylor's theorem at the lower end."""
        rise = Ends.of(slope(self.low)).through(lambda x: x) * Ends(0 * self.low, self.width)
        bend = Ends(-self.width, self.width) * self.width * 0.5
        image = Ends.of(function(self.low)).through(lambda x: x) + rise + bend
        return Ends(np.maximum(image.low, -1), np.minimum(image.high, 1))


def _widened(low: Any, high: Any, relative: float, absolute: float = _UNDERFLOW) -> Ends:
    below, above = np.abs(low), np.abs(high)
    below *= -relative
    above *= relative
    if absolute:
        below -= absolute
        above += absolute
    below += low
    above += high
    return Ends(below, above)


_ByAxis = dict[int, Ends]


@dataclass(frozen=True)
class Jet:
    """A function on a box: its values, and its first and second derivatives along each axis.

    Those that are left out are 0. At a kink the `slopes` span both sides, and the `bends` are NaN.
    """

    value: Ends
    slopes: _ByAxis = field(default_factory=dict)
    bends: _ByAxis = field(default_factory=dict)

    @classmethod
    def of(cls, value: Any) -> "Jet":
        """A jet as it is, and a number as a constant."""
        return value if isinstance(value, Jet) else cls(Ends.of(value))

    def __neg__(self) -> "Jet":
        slopes, bends = ({axis: -x for axis, x in d.items()} for d in (self.slopes, self.bends))
        return Jet(-self.value, slopes, bends)

    def __add__(self, other: "Jet") -> "Jet":
        slopes, bends = _sum(self.slopes, other.slopes), _sum(self.bends, other.bends)
        return Jet(self.value + other.value, slopes, bends)

    def __mul__(self, other: "Jet") -> "Jet":
        x, y, p, q = self.value, other.value, self.slopes, other.slopes
        both = {axis: p[axis] * q[axis] * 2 for axis in p.keys() & q.keys()}
        bends = _sum(_sum(_times(self.bends, y), _times(other.bends, x)), both)
        return Jet(x * y, _sum(_times(p, y), _times(q, x)), bends)

    def then(self, value: Ends, derivatives: Callable[[], tuple[Ends, Ends]]) -> "Jet":
        """By the chain rule, from a function's value and its first two derivatives."""
        if not self.slopes:
            return Jet(value)
        first, second = derivatives()
        squares = {axis: slope.power(2) for axis, slope in self.slopes.items()}
        bends = _sum(_times(self.bends, first), _times(squares, second))
        return Jet(value, _times(self.slopes, first), bends)


def _sum(a: _ByAxis, b: _ByAxis) -> _ByAxis:
    return a | b | {axis: a[axis] + b[axis] for axis in a.keys() & b.keys()}


def _times(a: _ByAxis, factor: Ends) -> _ByAxis:
    return {axis: each * factor for axis, each in a.items()}


def _bell(x: Ends, rate: float) -> Ends:
    """exp(-rate x^2) sqrt(rate / pi)"""
    height = Ends.of(rate / math.pi).through(np.sqrt)
    return (x.power(2) * -rate).through(np.exp) * height


# For each rising function y of x: its derivative d, and its second derivative over d.
_RISING: dict[str, tuple[Callable[[Ends, Ends], Ends], Callable[[Ends, Ends, Ends], Any]]] = {
    "sqrt": (lambda x, y: (y * 2).inverse(), lambda x, y, d: (x * -2).inverse()),
    "exp": (lambda x, y: y, lambda x, y, d: 1),
    "expm1": (lambda x, y: x.through(np.exp), lambda x, y, d: 1),
    "log": (lambda x, y: x.inverse(), lambda x, y, d: -d),
    "log1p": (lambda x, y: (x + 1).inverse(), lambda x, y, d: -d),
    "log2": (lambda x, y: (x * Ends.of(2).through(np.log)).inverse(), lambda x, y, d: -x.inverse()),
    "log10": (
        lambda x, y: (x * Ends.of(10).through(np.log)).inverse(),
        lambda x, y, d: -x.inverse(),
    ),
    "atan": (lambda x, y: (x.power(2) + 1).inverse(), lambda x, y, d: x * d * -2),
    "tanh": (lambda x, y: -y.power(2) + 1, lambda x, y, d: y * -2),
    "erf": (lambda x, y: _bell(x, 1) * 2, lambda x, y, d: x * -2),
    "ndtr": (lambda x, y: _bell(x, 0.5), lambda x, y, d: -x),
}


def on_jets(operation: str, *operands: Any) -> Jet:
    """One of a tape's operations."""
    a, b = Jet.of(operands[0]), Jet.of(operands[-1])
    x, y = a.value, b.value
    match operation:
        case "neg":
            return -a
        case "add":
            return a + b
        case "sub":
            return a + -b
        case "mul":
            return on_jets("pow", a, 2.0) if a is b else a * b
        case "div":
            inverse = y.inverse()
            return a * b.then(inverse, lambda: (-inverse.power(2), inverse.power(3) * 2))
        case "pow" if y.low is y.high and not b.slopes:
            return a.then(x.power(y.low), lambda: _power_derivatives(x, y))
        case "pow":
            return on_jets("exp", b * on_jets("log", a))
        case "max":
            return _larger(a, b)
        case "min":
            return -_larger(-a, -b)
        case "abs":
            return replace(_larger(a, -a), value=abs(x))
        case "floor" | "ceil":
            low, high = map(IN_FLOATS[operation], (x.low, x.high))
            flat = Ends.of(np.where(low == high, 0, np.nan))
            return a.then(Ends(low, high), lambda: (flat, flat))
        case "floordiv":
            return on_jets("floor", on_jets("div", a, b))
        case "mod":
            return a + -(b * on_jets("floordiv", a, b))
        case "sin" | "cos":
            sin, cos = x.wave(np.sin, np.cos), x.wave(np.cos, lambda z: -np.sin(z))
            value, slope = (sin, cos) if operation == "sin" else (cos, -sin)
            return a.then(value, lambda: (slope, -value))
    value, (first, ratio) = x.through(IN_FLOATS[operation]), _RISING[operation]
    value = value.at_least(0) if operation in ("sqrt", "exp", "ndtr") else value
    return a.then(value, lambda: (d := first(x, value), d * ratio(x, value, d)))


def _power_derivatives(x: Ends, exponent: Ends) -> tuple[Ends, Ends]:
    n = exponent.low
    if np.ndim(n) == 0 and n % 1 == 0 and abs(n) < 2**26:
        return x.power(n - 1) * n, x.power(n - 2) * (n * (n - 1))
    first = x.power(n) * x.inverse() * exponent  # n - 1 would be rounded.
    return first, first * x.inverse() * (exponent + -1)


def _larger(a: Jet, b: Jet) -> Jet:
    x, y = a.value, b.value
    is_a, is_b, flat = x.low >= y.high, y.low >= x.high, Ends.of(0)

    def chosen(p: Ends, q: Ends, either: Ends) -> Ends:
        low = np.where(is_a, p.low, np.where(is_b, q.low, either.low))
        return Ends(low, np.where(is_a, p.high, np.where(is_b, q.high, either.high)))

    slopes, bends = {}, {}
    for axis in a.slopes.keys() | b.slopes.keys():
        p, q = a.slopes.get(axis, flat), b.slopes.get(axis, flat)
        slopes[axis] = chosen(p, q, Ends(np.minimum(p.low, q.low), np.maximum(p.high, q.high)))
        bends[axis] = chosen(a.bends.get(axis, flat), b.bends.get(axis, flat), Ends.of(np.nan))
    return Jet(Ends(np.maximum(x.low, y.low), np.maximum(x.high, y.high)), slopes, bends)
