"""Check the route by convex test functions.

Going back from the horizon, this builds for each step a convex, nondecreasing, piecewise linear
U_t that is not negative for x >= 0, such that

1. U_t is at least 1 at the ceiling of step t, and so above it too, unless that holds surely;
2. U_{t-1}(x) >= E[U_t(X_t) | X_{t-1} = x] for every x up to the ceiling of step t - 1, and every
   law that the profile allows.

So U_t(X_t), stopped at the first crossing, is a supermartingale that is at least 1 at a crossing,
whose chance is then at most the first U at the initial bound. The checker takes nothing from the
search but the ceilings and two numbers that shape the grid, and any choice of those is sound.

Three facts reduce condition 2 to finitely many numbers.

- Laws. U_t rises, so X_t may be replaced by H_t x + N_t. It is convex, so on the noise's interval
  it lies below its chord. The worst law thus sits on the two ends and has the largest mean.
- States between the nodes. On each cell, sqrt(x) is replaced by a tangent, which lies above it.
  The interval is widened until its ends have the same chances throughout the cell. Both ends are
  then linear in x, so the expectation is convex in x, and lies below its chord on the cell.
- An unknown centre. The chance p of the upper end is then unknown, and ten values from 0 to 1 are
  tried. Between two of them the expectation lies below a quadratic in p, and so below that
  quadratic's largest Bernstein coefficient.

Convexity does not depend on rounding, because U_t is defined by its slopes.

The formulas are enclosed in balls. The rest is in doubles, with a margin for rounding: a sum,
product or quotient is off by a factor of at most 1 + 2^-53, or by 2^-1074 if it underflows. No
quantity takes more than 2^14 operations, so its error is below 2^-38 of the sum of its terms'
sizes. Each is raised by `_SLACK` = 2^-32 of that sum, and by `_TINY`. What overflows is refused.
"""

import math
from typing import NamedTuple

import numpy as np

from tailaudit.proofs.certificate import Convex
from tailaudit.proofs.process import ConditionError

_SLACK = 2.0**-32
_TINY = 1e-280
_LOWEST_CEILING = 1e-200
_FEWEST_CELLS, _MOST_CELLS = 64, 8192
# Chances of the upper end, for an interval whose centre is not stated. The worst is near a half.
_CHANCES = np.array([0, 2, 4, 5, 6, 7, 8, 9, 11, 16])[:, None, None] / 16


class Move(NamedTuple):
    """Upper bounds, none negative, on one step's formulas. `centre` is the slope's two limits."""

    H: float
    mean: float
    constant: float
    root: float
    centre: tuple[float, float] | None


class Range(NamedTuple):
    """X_t <= `top`: surely, or if `is_claimed` as part of what is to be proved."""

    top: float
    is_claimed: bool


class _TestFunction(NamedTuple):
    """Exactly heights[0] plus the integral of `slopes`, which never fall and are not negative.

    So it is convex whatever the rounding. Its first and last pieces go on for ever.
    """

    nodes: np.ndarray
    slopes: np.ndarray
    heights: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        cell = np.searchsorted(self.nodes[1:-1], x, "right")
        return self.heights[cell] + self.slopes[cell] * (x - self.nodes[cell])


def crossing_bound(moves: list[Move], ranges: list[Range], proof: Convex) -> float:
    """An upper bound on the chance that X leaves a claimed range. Move i leads to range i + 1."""
    if any(is_claimed and top < _LOWEST_CEILING for top, is_claimed in ranges):
        raise ConditionError(f"convex test functions need ceilings of at least {_LOWEST_CEILING}")
    U = None
    with np.errstate(all="ignore"):
        for i, (top, is_claimed) in reversed(list(enumerate(ranges))):
            top, arriving = max(top, _LOWEST_CEILING), moves[max(i - 1, 0)]
            radius = max(arriving.constant + arriving.root * math.sqrt(top), _SLACK * top)
            if not math.isfinite(top + radius):
                raise ConditionError("a ceiling or a radius is too large for convex test functions")
            cells = np.clip(2 * proof.cells_per_radius * top / radius, _FEWEST_CELLS, _MOST_CELLS)
            nodes = top * (np.arange(int(cells) + 1) / int(cells)) ** 2
            needed = np.zeros(len(nodes)) if U is None else _expected(U, moves[i], nodes)
            if is_claimed and needed[-1] < 1:
                ramp = np.maximum(1 - (top - nodes) / min(proof.ramp * radius, top), 0)
                needed += (1 - needed[-1]) * ramp
                needed[-1] = 1
            U = _convex_above(nodes, needed)
    assert U is not None
    return float(U(np.array(ranges[0].top)) * (1 + _SLACK))


def _expected(U: _TestFunction, move: Move, nodes: np.ndarray) -> np.ndarray:
    """Values at the nodes whose chords lie above E U(X_t), as a function of X_{t-1}.

    On a cell, the square root gives way to a tangent and the law's chances are held fixed. Its two
    points are then linear in X_{t-1}, so E U is convex there, and the cell's two ends decide.
    """
    x = np.array([nodes[:-1], nodes[1:]])
    touching = np.sqrt(x).mean(axis=0)
    radius = move.constant + move.root * (x / touching + touching) / 2
    radius += _SLACK * radius + _TINY
    mean = move.H * x + move.mean

    def at_both_points(p: np.ndarray, width: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Raising the points also pays for the cancellation in U below 0.
        raised = mean + _SLACK * (mean + width)
        high, low = U(raised + (1 - p) * width), U(raised - p * width)
        # An overflow below 0 must not pass for a small value.
        return high, np.where(np.isfinite(low), low, np.inf)

    if move.centre is None:
        p = _CHANCES
        high, low = at_both_points(p, 2 * radius)
        # Between two chances the chords give a quadratic, which is below its Bernstein terms.
        mixed = p[1:] * high[:-1] + (1 - p[1:]) * low[:-1]
        mixed += p[:-1] * high[1:] + (1 - p[:-1]) * low[1:]
        ends = np.maximum((p * high + (1 - p) * low).max(axis=0), mixed.max(axis=0) / 2)
    else:
        least, most = move.centre
        radius += _SLACK * max(-least, most) * x
        above, below = radius + most * x, radius - least * x
        # Any chance is sound, because the width is then made to cover the interval.
        p = np.clip(below.sum(axis=0) / (above + below).sum(axis=0), 2.0**-10, 1 - 2.0**-10)
        high, low = at_both_points(p, np.maximum(above / (1 - p), below / p))
        ends = p * high + (1 - p) * low
    return np.maximum(np.append(ends[0], 0), np.append(0, ends[1])) * (1 + _SLACK)


def _convex_above(nodes: np.ndarray, needed: np.ndarray) -> _TestFunction:
    """A test function that is at least `needed` at each node, up to the first where that is 1."""
    (certain,) = np.nonzero(needed >= 1)
    kept = max(certain[0], 1) + 1 if len(certain) else len(nodes)
    nodes, needed = nodes[:kept], needed[:kept]
    aim, widths = np.maximum.accumulate(needed) * (1 + 2 * _SLACK) + _TINY, np.diff(nodes)
    slopes = np.diff(aim) / widths
    # The square root can leave a steep cusp at 0. A line from the flattest early cell covers it.
    flattest = np.argmin(slopes[: kept // 2])
    slopes[:flattest] = slopes[flattest]
    slopes = np.maximum.accumulate(slopes)
    at_zero = aim[flattest] * (1 + _SLACK) - slopes[0] * nodes[flattest]
    heights = np.cumsum(np.append(np.maximum(at_zero, aim[0]), slopes * widths))
    if not (np.isfinite(heights[-1]) and np.all(heights >= needed * (1 + _SLACK))):
        raise ConditionError("a test function leaves the range of floating point")
    return _TestFunction(nodes, slopes, heights)
