"""Confidence limits for a mean that adapt to the variance, by betting against it.

If X >= 0 has a mean of m or less, the product of 1 + s (X_i / m - 1) over independent runs has a
mean of at most 1, for any stake s in [0, 1). Markov's inequality then rules out every m at which
the product reaches 1 / alpha. As log(1 + s y) >= s y + (log(1 - s) + s) y^2 for y >= -1, the
sample's mean and variance bound the product from below, which gives an empirical Bernstein limit.
"""

import math

import numpy as np

from tailaudit.tails.limits import ALPHA

_STAKES = np.r_[0.95, 0.8, 0.6 ** np.arange(1, 15)][:, None]
# One run in this many sets the cap for the others.
_PILOT_SHARE = 16


def mean_lower_limit(values: np.ndarray, alpha: float = ALPHA) -> np.ndarray:
    """For each column of `[run, column]` values, which must be surely non-negative.

    One huge value would swamp the variance, so half of alpha goes to a limit for capped values.
    """
    pilot = max(1, len(values) // _PILOT_SHARE)
    capped = np.minimum(values[pilot:], values[:pilot].max(axis=0))
    return np.maximum(_of_values(values, alpha / 2), _of_values(capped, alpha / 2))


def mean_upper_limit(values: np.ndarray, sure: np.ndarray, alpha: float = ALPHA) -> np.ndarray:
    """For each column of values that never exceed `sure`; infinite where `sure` is."""
    return np.where(np.isfinite(sure), sure - _of_values(room_below(values, sure), alpha), np.inf)


def room_below(values: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """How far each value is below `sure`, where that is finite."""
    return np.maximum(np.where(np.isfinite(sure), sure, 0) - values, 0)


def ruled_out(mean: np.ndarray, spread: np.ndarray, runs: int, alpha: float) -> np.ndarray:
    """The largest mean that some stake rules out, or 0. The stakes share alpha.

    `spread` is the sample's variance over the square of its mean.
    """
    price = math.log(len(_STAKES) / alpha) / runs
    curvature = -np.log1p(-_STAKES) - _STAKES
    with np.errstate(all="ignore"):
        # For z = mean / m - 1, solve s z - curvature (z^2 + spread (1 + z)^2) = price.
        a = curvature * (1 + spread)
        b = _STAKES - 2 * curvature * spread
        c = curvature * spread + price
        z = 2 * c / (b + np.sqrt(b * b - 4 * a * c))
        return np.where(z > 0, mean / (1 + z), 0.0).max(axis=0)


def _of_values(values: np.ndarray, alpha: float) -> np.ndarray:
    if not len(values):
        return np.zeros(values.shape[1])
    with np.errstate(all="ignore"):
        mean = values.mean(axis=0)
        return ruled_out(mean, (values / mean).var(axis=0), len(values), alpha)
