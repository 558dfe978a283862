"""Convex, piecewise linear functions on a grid, and the worst law of a bounded noise, compiled."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailaudit.simulation.compiled import inline, kernel

#: Each value is raised by this factor, more than a sum of `MOST_NODES` terms is rounded by.
UP = 1 + 2.0**-36
MOST_NODES = 2**14
# Beside a difference of terms near 1, their rounding.
_SLACK = 2.0**-48


@dataclass(frozen=True)
class Majorant:
    """Its nodes are (first + i) / scale. Beyond them it goes on with its outermost slopes.

    It is defined by its `slopes`, so it is convex whatever is rounded. `values` are upper bounds.
    """

    first: float
    scale: float
    values: np.ndarray
    slopes: np.ndarray

    @classmethod
    def above(cls, values: np.ndarray, first: float, scale: float) -> "Majorant":
        """It lies above the lesser of 1 and the line through each two neighbouring values."""
        found = cls(first, scale, values.copy(), np.zeros(len(values) - 1))
        _convexify(found.values, found.slopes)
        return found

    def raise_to(self, found: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        """Raise each entry to its largest value from low to high, unless those are NaN."""
        _raise_to(found, low, high, self.values, self.slopes, self.first, self.scale)


@kernel
def _convexify(U: Any, slopes: Any) -> None:
    n, is_big, least = len(U), True, 1
    for i in range(n):  # Where both cells stay above 1, more would only steepen the function.
        was_big, is_big = is_big, U[i] >= 1
        if was_big and is_big and U[min(i + 1, n - 1)] >= 1:
            U[i] = 1
        if 0 < i < n - 1 and U[i] < U[least]:
            least = i
    for way in (1, -1):
        slope, i = 0.0, least
        while 0 <= i + way < n:
            slope = max(slope, (U[i + way] * UP - U[i]) * UP)
            U[i + way], slopes[min(i, i + way)] = U[i] + slope, way * slope
            i += way
    for i in range(n):
        U[i] *= UP


@inline
def _value(y: float, U: Any, slopes: Any, first: float) -> float:
    """Counted from the cell's lower end, so that nothing cancels."""
    i = int(min(max(np.floor(y) - first, 0.0), len(slopes) - 1.0))
    if slopes[i] >= 0:
        return U[i] + slopes[i] * (y - (first + i))
    return U[i + 1] - slopes[i] * ((first + i + 1) - y)


@kernel
def _raise_to(
    found: Any, low: Any, high: Any, U: Any, slopes: Any, first: float, scale: float
) -> None:
    for j in range(len(found)):
        if low[j] <= high[j]:
            left = _value(low[j] * scale, U, slopes, first)
            found[j] = max(found[j], left, _value(high[j] * scale, U, slopes, first))


def worst_laws(
    values: np.ndarray, z: np.ndarray, squares: np.ndarray, variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each column of `values`, its largest mean under a law on the nodes z, which include 0,
    with mean 0 and a mean of `squares` up to `variance`. The first result is an upper bound.

    The second is such a law: the indices of two pairs of atoms, and the share of the first pair.
    """
    bounds, laws = np.empty(values.shape[1]), np.empty((values.shape[1], 5))
    _worst_laws(np.ascontiguousarray(values.T), z, squares - variance, bounds, laws)
    return bounds, laws


@inline
def _mean(v: Any, z: Any, pair: tuple[int, int]) -> float:
    """Under the law with mean 0 on this pair of atoms."""
    i, j = pair
    return (v[i] * z[j] - v[j] * z[i]) / (z[j] - z[i])


@inline
def _best_pair(v: Any, z: Any, zero: int, i: int, j: int) -> tuple[int, int]:
    """The best law on one atom each side of 0. An atom above the pair's line replaces one."""
    for _ in range(len(z)):
        slope, highest = (v[j] - v[i]) / (z[j] - z[i]), i
        most = max(v[i] - slope * z[i], v[j] - slope * z[j])
        for k in range(len(z)):
            if v[k] - slope * z[k] > most and k != zero:
                most, highest = v[k] - slope * z[k], k
        if highest == i:
            break
        i, j = (highest if highest < zero else i), (j if highest < zero else highest)
    return i, j


@kernel
def _worst_laws(values: Any, z: Any, excess: Any, bounds: Any, laws: Any) -> None:
    # For any b and any c >= 0, the mean of v is at most the largest v - b z - c excess. The best c
    # is where a law with too much variance ties with one that has too little.
    zero, priced = np.argmin(np.abs(z)), np.empty(len(z))
    still = zero, zero + 1
    for row in range(len(values)):
        v, c, share, wide, narrow = values[row], 0.0, 0.0, still, still
        pair = 0, len(z) - 1
        for turn in range(30):
            for k in range(len(z)):
                priced[k] = v[k] - c * excess[k]
            pair = _best_pair(priced, z, zero, pair[0], pair[1])
            best = pair if _mean(priced, z, pair) > priced[zero] else still
            if turn and _mean(priced, z, best) <= _mean(priced, z, wide) * (1 + 1e-9):
                break
            if _mean(excess, z, best) > 0:
                wide = best
            else:
                narrow = best
            over, under = _mean(excess, z, wide), _mean(excess, z, narrow)
            if over <= 0:
                break
            share = -under / (over - under)
            c = max(0.0, (_mean(v, z, wide) - _mean(v, z, narrow)) / (over - under))
        b = (priced[pair[1]] - priced[pair[0]]) / (z[pair[1]] - z[pair[0]])
        bound, size = -math.inf, 0.0
        for k in range(len(z)):
            bound, size = max(bound, v[k] - b * z[k] - c * excess[k]), max(size, v[k])
        bounds[row] = bound + (size + abs(b) + c) * _SLACK
        laws[row, 0], laws[row, 1] = wide
        laws[row, 2], laws[row, 3] = narrow
        laws[row, 4] = share
