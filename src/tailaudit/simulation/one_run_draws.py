"""The `draw` of a step for one run: `Streams` for that run, in plain Python and compiled."""

import math
from typing import Any

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.draws import draw_word
from tailaudit.simulation.fields import Field, fields
from tailaudit.simulation.functions import FUNCTIONS, gradient
from tailaudit.simulation.one_run_helpers import plain
from tailaudit.simulation.streams import NEGATIVE_NOISE, Streams

_MOST_INTEGERS = 2**53


class Draw:
    def __init__(self, streams: Streams, shares: tuple[float, float] = FUNCTIONS["flat"]) -> None:
        self._streams, self._shares = streams, shares

    def uniform(self) -> float:
        return self._streams.uniform()[0]

    def normal(self) -> float:
        return self._streams.normal()[0]

    def integers(self, count: int) -> int:
        return self._streams.integers(count)[0]

    def sign(self) -> float:
        return self.signs(1)[0]

    def signs(self, count: int = 1) -> np.ndarray:
        return self._streams.signs(count)[:, 0]

    def bounded(self, size: float, variance: float | None = None) -> float:
        if np.shape(size) or (variance is not None and np.shape(variance)):
            raise InputError("draw.bounded takes numbers; for an array, call it for each entry")
        return self._streams.bounded(size, variance)[0]

    def gradient(self, x: Any, mu: float, L: float) -> Any:
        if np.shape(mu) or np.shape(L):
            raise InputError("in draw.gradient(x, mu, L), only x may be an array")
        return gradient(x, mu, L, *self._shares)


def _uniform(draw: Any) -> Any:
    # By its bits, because AVX2 cannot convert 64-bit integers.
    bits = (draw_word(draw._words) >> 12) | np.uint64(0x3FF0000000000000)
    return np.uint64(bits).view(np.float64) - 1.0


def _normal(draw: Any) -> Any:
    radius = math.sqrt(-2 * math.log1p(-draw.uniform()))
    return radius * math.cos(2 * math.pi * draw.uniform())


def _integers(draw: Any, count: Any) -> Any:
    if not abs(count) <= _MOST_INTEGERS:
        raise InputError("draw.integers(n) takes n up to 2^53")
    # The limits change no draw. They show the compiler that `2 * draw.integers(n)` cannot overflow.
    return max(-_MOST_INTEGERS, min(int(draw.uniform() * count), _MOST_INTEGERS))


def _sign(draw: Any) -> Any:
    return -1.0 if draw_word(draw._words) >> 63 else 1.0


def _signs(draw: Any, count: Any = 1) -> Any:
    found, word = np.empty(count), np.uint64(0)
    for j in range(count):
        word = word << 1 if j % 64 else draw_word(draw._words)
        found[j] = -1.0 if word >> 63 else 1.0
    return found


def _bounded(draw: Any, size: Any, variance: Any = None) -> Any:
    size, most = float(size), math.inf if variance is None else float(variance)
    if size < 0 or most < 0:
        raise InputError(NEGATIVE_NOISE)
    share, u = most / (size * size), draw.uniform()
    half = share / 2 if share < 1 else 0.5
    widest = 1.0 if u < half else -1.0 if u >= 1 - half else 0.0
    chosen, draw._chosen = draw._chosen, math.nan
    return size * (widest if math.isnan(chosen) else chosen)


_compiled_gradient = plain(gradient)


def _gradient(draw: Any, x: Any, mu: Any, L: Any) -> Any:
    return _compiled_gradient(x, float(mu), float(L), draw._left, draw._right)


_METHODS = _uniform, _normal, _integers, _sign, _signs, _bounded, _gradient
# After the stream come an adversary's noise (NaN for none) and the function's two shares.
_SET_EACH_STEP = (Field(name, "float64", ()) for name in ("_chosen", "_left", "_right"))
COMPILED_DRAW = fields(
    "draw",
    (Field("_words", "uint64", (4,)), *_SET_EACH_STEP),
    {f.__name__[1:]: f for f in _METHODS},
)
