"""Interval arithmetic on arrays, with slopes. Results are rounded outwards, and NaN is unknown."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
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
    below, above = np.abs(low) * relative, np.abs(high) * relative
    if absolute:
        below, above = below + absolute, above + absolute
    return Ends(low - below, high + above)


@dataclass(frozen=True)
class Jet:
    """A function on a box: its values, and its slopes along those axes on which it depends."""

    value: Ends
    slopes: dict[int, Ends] = field(default_factory=dict)

    @classmethod
    def of(cls, value: Any) -> "Jet":
        """A jet as it is, and a number as a constant."""
        return value if isinstance(value, Jet) else cls(Ends.of(value))

    def then(self, value: Ends, derivative: Callable[[], Ends]) -> "Jet":
        """By the chain rule."""
        factor = derivative() if self.slopes else None
        return Jet(value, {axis: slope * factor for axis, slope in self.slopes.items()})


def _constant(number: float) -> Ends:
    return _widened(number, number, _LIBRARY)


def _exp(x: Ends) -> Ends:
    return x.through(np.exp).at_least(0)


def _log_slope(base: float) -> Callable[[Ends, Ends], Ends]:
    return lambda x, y: (x * _constant(math.log(base))).inverse()


# The derivative of each rising function, from its argument x and its value y.
_RISING: dict[str, Callable[[Ends, Ends], Ends]] = {
    "sqrt": lambda x, y: (y * 2).inverse(),
    "exp": lambda x, y: y,
    "expm1": lambda x, y: _exp(x),
    "log": lambda x, y: x.inverse(),
    "log1p": lambda x, y: (x + 1).inverse(),
    "log2": _log_slope(2),
    "log10": _log_slope(10),
    "atan": lambda x, y: (x.power(2) + 1).inverse(),
    "tanh": lambda x, y: -y.power(2) + 1,
    "erf": lambda x, y: _exp(-x.power(2)) * _constant(2 / math.sqrt(math.pi)),
    "ndtr": lambda x, y: _exp(x.power(2) * -0.5) * _constant(1 / math.sqrt(2 * math.pi)),
}


def on_jets(operation: str, *operands: Any) -> Jet:
    """One of a tape's operations."""
    a, b = Jet.of(operands[0]), Jet.of(operands[-1])
    x, y = a.value, b.value
    match operation:
        case "neg":
            return Jet(-x, {axis: -slope for axis, slope in a.slopes.items()})
        case "add":
            both = {axis: a.slopes[axis] + b.slopes[axis] for axis in a.slopes.keys() & b.slopes}
            return Jet(x + y, a.slopes | b.slopes | both)
        case "sub":
            return on_jets("add", a, on_jets("neg", b))
        case "mul" if a is b:
            return on_jets("pow", a, 2.0)
        case "mul":
            left, right = a.then(x * y, lambda: y), b.then(y, lambda: x)
            for axis, slope in right.slopes.items():
                left.slopes[axis] = left.slopes[axis] + slope if axis in left.slopes else slope
            return left
        case "div":
            inverse = y.inverse()
            return on_jets("mul", a, b.then(inverse, lambda: -inverse.power(2)))
        case "pow" if y.low is y.high and not b.slopes:
            return a.then(x.power(y.low), lambda: _power_slope(x, y))
        case "pow":
            return on_jets("exp", on_jets("mul", b, on_jets("log", a)))
        case "max":
            return _larger(a, b)
        case "min":
            return on_jets("neg", _larger(on_jets("neg", a), on_jets("neg", b)))
        case "abs":
            return Jet(abs(x), _larger(a, on_jets("neg", a)).slopes)
        case "floor" | "ceil":
            low, high = map(IN_FLOATS[operation], (x.low, x.high))
            return a.then(Ends(low, high), lambda: Ends.of(np.where(low == high, 0, np.nan)))
        case "floordiv":
            return on_jets("floor", on_jets("div", a, b))
        case "mod":
            return on_jets("sub", a, on_jets("mul", b, on_jets("floordiv", a, b)))
        case "sin":
            return a.then(x.wave(np.sin, np.cos), lambda: x.wave(np.cos, lambda z: -np.sin(z)))
        case "cos":
            return a.then(x.wave(np.cos, lambda z: -np.sin(z)), lambda: -x.wave(np.sin, np.cos))
    value = x.through(IN_FLOATS[operation])
    value = value.at_least(0) if operation in ("sqrt", "exp", "ndtr") else value
    return a.then(value, lambda: _RISING[operation](x, value))


def _power_slope(x: Ends, exponent: Ends) -> Ends:
    n = exponent.low
    if np.ndim(n) == 0 and n % 1 == 0 and abs(n) < 2**52:
        return x.power(n - 1) * exponent
    return x.power(n) * x.inverse() * exponent  # n - 1 would be rounded.


def _larger(a: Jet, b: Jet) -> Jet:
    """Where neither is surely the larger, the slope may be that of either."""
    x, y, flat = a.value, b.value, Ends.of(0)
    is_a, is_b, slopes = x.low >= y.high, y.low >= x.high, {}
    for axis in a.slopes.keys() | b.slopes:
        p, q = a.slopes.get(axis, flat), b.slopes.get(axis, flat)
        slopes[axis] = Ends(
            np.where(is_a, p.low, np.where(is_b, q.low, np.minimum(p.low, q.low))),
            np.where(is_a, p.high, np.where(is_b, q.high, np.maximum(p.high, q.high))),
        )
    return Jet(Ends(np.maximum(x.low, y.low), np.maximum(x.high, y.high)), slopes)
