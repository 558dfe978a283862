"""Whether runs are catching up with a bound, so that a longer horizon would refute it."""

import math

import numpy as np

from tailaudit.tails.quantiles import quantile_limits, quantile_of

# Slower growth than this looks like a ratio that is settling down, or like a logarithm.
_LEAST_EXPONENT = 0.1
_SHORTEST_HORIZON = 30


def shrinking(t: np.ndarray, ratios: np.ndarray, delta: float) -> tuple[float, int] | None:
    """The exponent p if the (1 - delta)-quantile of `ratios` grows like t^p, and where it meets 1.

    `ratios` are the quantity over the bound, as `[run, step]`. The quantile must rise beyond its
    confidence limits over the last decade of steps, and in both halves of that decade.
    """
    if t[-1] < max(_SHORTEST_HORIZON, 10 * t[0]):
        return None
    at = np.searchsorted(t, t[-1] * 10 ** np.array([-1, -0.5, 0]), side="right") - 1
    ordered = np.sort(ratios[:, at], axis=0)
    quantile = quantile_of(ordered, 1 - delta)
    lower, upper = quantile_limits(ordered, 1 - delta)
    if not (np.all((quantile > 0) & (quantile < 1)) and lower[-1] > upper[0]):
        return None
    if np.min(np.diff(np.log(quantile)) / np.diff(np.log(t[at]))) < _LEAST_EXPONENT:
        return None
    exponent = math.log(quantile[-1] / quantile[0]) / math.log(t[-1] / t[at[0]])
    decades = math.log10(t[-1]) - math.log10(quantile[-1]) / exponent
    return round(exponent, 2), max(int(t[-1]), int(float(f"{10 ** min(decades, 18):.2g}")))
