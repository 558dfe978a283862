"""The exact law of a weighted maximum of a simple random walk.

SGD on `coin` and the bandit on `line` are such walks, from any state.
"""

import math
from collections.abc import Callable

import numpy as np

from tailaudit.checks import Sides


def crossing_probability(start: int, weights: np.ndarray, level: float) -> float:
    """Pr[weights[k - 1] S_k^2 > level for some k], where S_k is `start` plus k fair signs."""
    alive, lowest, halves = np.ones(1), start, np.full(2, 0.5)
    for barrier in np.sqrt(level / weights).tolist():
        # `alive[j]` is the probability of S_k = lowest + 2 j with no crossing so far.
        alive, lowest = np.convolve(alive, halves), lowest - 1
        first = max(0, math.ceil((-barrier - lowest) / 2))
        stop = max(0, math.floor((barrier - lowest) / 2) + 1)
        alive, lowest = alive[first:stop], lowest + 2 * first
        if not len(alive):
            return 1.0
    return 1 - float(alive.sum())


def peak_quantile(start: int, weights: np.ndarray, delta: float) -> float:
    """The least level that is crossed with probability below delta, rounded up by at most 1%."""
    reach = abs(start) + np.arange(1, len(weights) + 1)
    high = 1.001 * float(np.max(weights * reach**2))
    low = high * 1e-9
    while high > 1.01 * low:
        level = math.sqrt(low * high)
        if crossing_probability(start, weights, level) < delta:
            high = level
        else:
            low = level
    return high


def least_lambda(A0: float, Delta: Callable[[float], float]) -> float:
    """The Lambda with A0 + Delta(Lambda) = Lambda, for a Delta that is affine in its root."""
    constant, slope = Delta(0), Delta(1) - Delta(0)
    return ((slope + math.sqrt(slope**2 + 4 * (A0 + constant))) / 2) ** 2


def rise_against(
    label: str, start: int, weights: np.ndarray, delta: float, A0: float, Lambda: float
) -> Sides:
    """The quantile of the rise above A0, against Lambda's.

    The lemmas tested so are loose by a wide factor on every instance, so the control is a bound
    of the walk's own size. It is false because one standard deviation is passed with probability
    above 0.1 at a single step, and in the long run surely.
    """
    k = np.arange(1, len(weights) + 1)
    mean, variance = start**2 + k, 4 * start**2 * k + 2 * k * (k - 1)  # of S_k^2
    typical = np.max(weights * (mean + np.sqrt(variance)))
    sides = Sides(label, peak_quantile(start, weights, delta) - A0, Lambda - A0)
    return sides.with_variant("the mean plus one standard deviation for $Lambda$", typical - A0)
