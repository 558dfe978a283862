"""The second route: exponential moments, which need no stopping time.

If the noise is sub-Gaussian with proxy v0 + v1 X_{t-1}, and y_t = H y_{t-1} + v1 / (2 H), then
exp(X_t / y_t - cost_t) is a supermartingale, where each step costs mu / y_t + v0 / (2 y_t^2). By
Ville's inequality X_t <= y_t (log(1/delta) + X_0 / y_0 + cost_t) for all t. Only y_0 is free.

The step is H / y_t + v1 / (2 y_t^2) <= 1 / y_{t-1}, which holds because y_t >= H y_{t-1}, and it
needs X >= 0. With budgets, y is the constant 1 / exponent. A proxy's scale is a floor under y_t.
"""

import math

import numpy as np

from tailaudit.proofs.blocks import Blocks
from tailaudit.proofs.certificate import Event
from tailaudit.proofs.improvement import just_above
from tailaudit.proofs.plans import score
from tailaudit.proofs.process import Formulas


def applies(formulas: Formulas) -> bool:
    has_moments = "exponent" in formulas or "proxy_slope" in formulas
    return has_moments and "limit" not in formulas and "Lambda" not in formulas.depends["mean"]


def search(
    blocks: Blocks, start: float, delta: float, event: Event, margin: float
) -> tuple[float, np.ndarray, float]:
    """The best log y_0, with the ceilings and the bound at the horizon that it gives."""
    (mean,) = blocks.largest(["mean"])
    constant = slope = np.zeros(len(blocks))
    if "proxy_slope" in blocks.formulas:
        constant, slope = blocks.largest(["proxy_constant", "proxy_slope"])
    (scale,) = blocks.largest(["proxy_scale"])
    added, from_zero = slope / (2 * blocks.H), [0.0]
    for factor, gain in zip(blocks.H**blocks.count, added * blocks.sums, strict=True):
        from_zero.append(factor * from_zero[-1] + gain)
    floor, sure = np.array(from_zero), just_above(blocks.sure, blocks, margin)

    def bounds(log_scale: float) -> tuple[np.ndarray, float]:
        y = np.exp(log_scale + blocks.log_D) + floor
        least = np.minimum(y[1:], blocks.H * y[:-1] + added)
        costs = blocks.count * (mean / least + constant / (2 * least**2))
        costs[least < (1 + margin) * scale] = np.nan
        total = (1 + margin) * (start / y[0] - math.log(delta) + np.cumsum(costs))
        return np.maximum(y[:-1], y[1:]) * total, float(y[-1] * total[-1])

    def cost(log_scale: float) -> float:
        ceilings, bound = bounds(log_scale)
        value = score(blocks.steps, np.minimum(ceilings, sure), bound, event)
        return math.inf if math.isnan(value) else value

    if "exponent" in blocks.formulas:
        best = margin - float(np.log(blocks.formulas.floats(["exponent"])[0]))
    else:
        # y shrinks with D, and at the horizon it is of the size of X.
        low, high = -300.0, 300.0 - blocks.log_D[-1]
        for points in (200, *[9] * 10):
            trials = np.linspace(low, high, points)
            best = float(min(trials, key=cost))
            low, high = best - (trials[1] - trials[0]), best + (trials[1] - trials[0])
    ceilings, bound = bounds(best)
    at_end = float(just_above(blocks.sure_at[-1], blocks, margin))
    return best, np.minimum(ceilings, sure), min(bound, at_end)
