"""The third route: search for the lowest ceilings that convex test functions can prove.

This is the checker's recursion as a forecast: at the nodes only, and with no care for rounding.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.base.errors import InputError
from tailaudit.proofs.certificate import Convex, Event
from tailaudit.proofs.improvement import ROOM
from tailaudit.proofs.process import ConditionError, Formulas

# These ramps did best on the shipped processes. The optimum is flat.
_RAMPS = {"last": 2.5, "uniform": 1.0}
_CHANCES = np.array([0.15, 0.3, 0.38, 0.45, 0.5, 0.6])[:, None]


def applies(formulas: Formulas) -> bool:
    return "radius_root" in formulas and "Lambda" not in formulas.depends["mean"]


def _made_convex(x: np.ndarray, U: np.ndarray) -> np.ndarray:
    widths = x[1:] - x[:-1]
    slopes = (U[1:] - U[:-1]) / widths
    k = slopes[: len(x) // 2].argmin()
    U[:k] = U[k] - slopes[k] * (x[k] - x[:k])
    U[k + 1 :] = U[k] + np.cumsum(np.maximum.accumulate(slopes[k:]) * widths[k:])
    return U


class Forecast:
    """Arrays have an entry for each step from `first`, where X <= `start`, to the horizon."""

    def __init__(
        self, formulas: Formulas, first: int, horizon: int, start: float, delta: float, event: Event
    ) -> None:
        self.proof = Convex(cells_per_radius=8, ramp=_RAMPS[event])
        self.steps = np.arange(first, horizon + 1)
        self.start, self.delta = start, delta

        def read(name: str, t: np.ndarray, missing: float = math.inf) -> np.ndarray:
            if name not in formulas:
                return np.full(len(t), missing)
            values = formulas.floats([name], t=t)[0] + 0.0 * t
            if not np.all(fine := np.isfinite(values)):
                raise ConditionError(f"the formula for {name} is not finite at step {t[~fine][0]}")
            return values

        t = np.maximum(self.steps, first + 1)
        self.H, self.mean, self.constant, self.root = (
            np.maximum(read(name, t), 0)
            for name in ("contraction", "mean", "radius_constant", "radius_root")
        )
        if not np.all(fine := self.H > 0):
            raise ConditionError(f"H_t > 0 fails at step {t[~fine][0]}")
        self.centre = read("centre_slope", t) if "centre_slope" in formulas else None
        self.sure = read("sure", self.steps) * (1 + ROOM)
        # The profile is read at X_{t-1}, and so limits the ceiling of the step before.
        limit = np.append(read("limit", t)[1:], math.inf)
        self._highest = np.where(read("sure", self.steps) <= limit, self.sure, limit * (1 - ROOM))

    def rough(self, delta: float) -> np.ndarray:
        """About the level that X passes at each step with chance delta, were the noise normal."""
        moments = [np.array([self.start, 0, 0])]
        for H, mean, constant, root in np.c_[self.H, self.mean, self.constant, self.root][1:]:
            moments.append(moments[-1] * [H, H, H * H] + [mean, root**2 / 4, constant**2])
        mean, of_root, of_X = np.transpose(moments)
        z = math.sqrt(2 * (1 - math.log(delta)))
        return (np.sqrt(mean) + z * np.sqrt(of_root)) ** 2 + z * np.sqrt(of_X)

    def towards_the_end(self) -> Callable[[float], np.ndarray]:
        """Ceilings for the last iterate, given a factor on its rough level.

        Above them the drift alone reaches the bound, or X is too unlikely to be to matter.
        """
        level, unlikely = self.rough(self.delta)[-1], self.rough(self.delta / len(self.steps) / 1e3)

        def ceilings(factor: float) -> np.ndarray:
            line = [factor * level]
            for H, mean in zip(self.H[:0:-1].tolist(), self.mean[:0:-1].tolist(), strict=True):
                line.append(max((line[-1] - mean) / H, 1e-9 * line[0]))
            return np.minimum(line[::-1], max(factor, 1) * unlikely)

        return ceilings

    def along(
        self, shape: Callable[[np.ndarray], ArrayLike] | None
    ) -> Callable[[float], np.ndarray]:
        """Ceilings for every step: a factor on `shape`, or by default on the rough levels."""
        ceilings = self.rough(self.delta)
        if shape:
            t = self.steps[1:].astype(float)
            values = np.broadcast_to(np.asarray(shape(t), float), t.shape)
            if not np.all(valid := np.isfinite(values) & (values > 0)):
                raise InputError(f"the shape is not positive and finite at step {t[~valid][0]:.0f}")
            ceilings[1:] = values * (np.median(ceilings[1:] / values) or 1)
        return lambda factor: factor * ceilings

    def capped(self, ceilings: np.ndarray) -> np.ndarray:
        """No higher than is sure or than the profile holds, and the start at its own bound."""
        return np.append(self.start, np.minimum(ceilings, self._highest)[1:])

    def lowest(self, ceilings: Callable[[float], np.ndarray]) -> float:
        """About the least factor whose ceilings are crossed with a chance of at most delta."""
        from scipy.optimize import brentq

        @cache
        def excess(log_factor: float) -> float:
            tops = self.capped(ceilings(math.exp(log_factor)))
            if not np.all(tops < 1e300):
                raise ConditionError("the ceilings leave the range of floating point")
            chance = self._chance(tops)
            return math.log(np.clip(np.nan_to_num(chance, nan=1), 1e-300, 1) / self.delta)

        low, high = -1.2, 0.0
        while excess(high) > 0:
            if high > 100:
                raise ConditionError("no ceilings within the profile's limit, if any, are found")
            low, high = high, 2 * high + 0.5
        while excess(low) < 0:
            if low < -100:
                return math.exp(low)
            low, high = 2 * low, low
        return math.exp(brentq(excess, low, high, xtol=5e-4))

    def _chance(self, tops: np.ndarray) -> float:
        x, U = np.array([0.0, 1.0]), np.zeros(2)
        for i in reversed(range(len(tops))):
            top = max(tops[i], 1e-200)
            radius = max(self.constant[i] + self.root[i] * math.sqrt(top), 1e-9 * top)
            cells = int(min(max(2 * self.proof.cells_per_radius * top / radius, 64), 8192))
            r = np.arange(cells + 1) * (math.sqrt(top) / cells)
            U = self._step_back(i + 1, r, x, U) if i + 1 < len(tops) else np.zeros(cells + 1)
            x = r * r
            if i and top < self.sure[i] and U[-1] < 1:
                U += (1 - U[-1]) * np.maximum(1 - (top - x) / min(self.proof.ramp * radius, top), 0)
            U = np.maximum.accumulate(U)
            kept = max(int(np.searchsorted(U, 1)), 1) + 1
            x, U = x[:kept], _made_convex(x[:kept], U[:kept])
        return float(U[-1])

    def _step_back(self, i: int, r: np.ndarray, x: np.ndarray, U: np.ndarray) -> np.ndarray:
        """E U(X) after step i from X = r^2, for the worst law on the interval's two ends."""
        mean, radius = self.H[i] * r * r + self.mean[i], self.constant[i] + self.root[i] * r
        p = _CHANCES
        if self.centre is not None:
            p = np.clip(0.5 - self.centre[i] * r * r / (2 * radius + 1e-300), 0, 1)[None]
        far = x[-1] + mean[-1] + 2 * radius[-1]
        first, last = (U[1] - U[0]) / x[1], (U[-1] - U[-2]) / (x[-1] - x[-2])
        U = np.concatenate([[U[0] - first * far], U, [U[-1] + last * (far - x[-1])]])
        low, x = mean - 2 * p * radius, np.concatenate([[-far], x, [far]])
        return np.max(p * np.interp(low + 2 * radius, x, U) + (1 - p) * np.interp(low, x, U), 0)
