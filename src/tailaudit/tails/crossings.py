"""The one rule for whether a value crosses a bound, and the count of the runs that did."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from tailaudit.tails.limits import ALPHA, ROUNDING, allowed_violations, lower_limit, upper_limit

#: Which steps a tail bound is about.
Event = Literal["last", "uniform"]

# Where X_t is exactly 0, rounding leaves a square of about 1e-32.
_ZERO = 1e-28
#: A whole number has no rounding of its own, so it ties with a bound only within the bound's.
BOUND_ROUNDING = 1e-14


class Grade(IntEnum):
    """What a value shows. The two in the middle count towards upper limits only."""

    BELOW = 0
    TIED = 1
    BROKEN = 2
    ABOVE = 3


def grade(values: np.ndarray, bound: np.ndarray | float) -> np.ndarray:
    """Each value's `Grade` against its bound. Nothing is below a bound that is not a number."""
    margin = ROUNDING * np.sign(bound)
    grades = np.array(~(values <= bound * (1 - margin)), np.int8)
    grades[values > bound * (1 + margin) + _ZERO] = Grade.ABOVE
    if (is_tied := grades == Grade.TIED.value).any():
        is_within = values <= bound * (1 + BOUND_ROUNDING * np.sign(bound))
        grades[is_tied & is_within & is_count(values)] = Grade.BELOW
    grades[~np.isfinite(values)] = Grade.BROKEN
    return grades


def is_count(values: np.ndarray) -> np.ndarray:
    """Whether each is a whole number, and too small to be one for lack of digits."""
    return (values == np.rint(values)) & (np.abs(values) < 1 / BOUND_ROUNDING)


def factor_crossed(values: np.ndarray, bound: np.ndarray | float) -> np.ndarray:
    """Each value is above every smaller multiple than this of a positive bound; 0 if broken."""
    return np.where(np.isfinite(values), (values - _ZERO) / (bound * (1 + ROUNDING)), 0.0)


def excess(values: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """How far each value is above the bound, less what rounding could explain."""
    return values - (bound * (1 + ROUNDING * np.sign(bound)) + _ZERO)


@dataclass(frozen=True)
class Crossings:
    """Arrays are `[run, column]`. Each column is an event, and the claim is about all of them.

    A column may stand for a window of steps with an event each. Then `events` counts them all,
    and `steps` gives each column's step with the most sure violations.
    """

    surely: np.ndarray
    possibly: np.ndarray
    factor: np.ndarray  # the least factor on the bound that keeps the run below it
    broken: np.ndarray  # [run]
    events: int = 1
    steps: np.ndarray | None = None
    unsettled: bool = False  # a replay would settle some doubt, and is too large
    so_far: tuple[np.ndarray, np.ndarray] | None = None  # steps, and the sure violations by each

    @classmethod
    def at_checkpoints(cls, values: np.ndarray, bound: np.ndarray) -> "Crossings":
        """A separate event X_t > bound for each column of `values`."""
        grades = grade(values, bound)
        broken, possibly = grades == Grade.BROKEN, grades != Grade.BELOW
        with np.errstate(all="ignore"):
            factor = np.where(bound > 0, values / bound, np.where(possibly, np.inf, 0.0))
        factor[broken] = np.inf
        return cls(grades == Grade.ABOVE, possibly, factor, broken.any(axis=1), values.shape[1])

    def ever(self) -> "Crossings":
        """The one event that any of these happens."""
        return Crossings(
            self.surely.max(axis=1, keepdims=True),
            self.possibly.max(axis=1, keepdims=True),
            self.factor.max(axis=1, keepdims=True),
            self.broken,
        )

    def counts(self) -> tuple[int, int]:
        """Sure and possible violations of the worst event."""
        return int(self.surely.sum(axis=0).max()), int(self.possibly.sum(axis=0).max())

    def worst_step(self) -> int | None:
        """The first of the steps at which most runs surely cross, if each step is an event."""
        if self.steps is None or not self.surely.any():
            return None
        return int(self.steps[self.surely.sum(axis=0).argmax()])

    def first_failure(self, delta: float, alpha: float = ALPHA) -> int | None:
        """The first of the steps in `so_far` at which the violations refute the bound."""
        if self.so_far is None or self.limits(alpha)[0] <= delta:
            return None
        runs, level = len(self.broken), alpha / self.events
        pairs = zip(*(column.tolist() for column in self.so_far), strict=True)
        return next(step for step, count in pairs if lower_limit(count, runs, level) > delta)

    def limits(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Confidence limits for the largest of the events' probabilities.

        Any one event can refute, so the lower limit shares alpha between them. All must pass
        together, so the upper limit need not.
        """
        runs, (surely, possibly) = len(self.broken), self.counts()
        return lower_limit(surely, runs, alpha / self.events), upper_limit(possibly, runs, alpha)

    def passing_factors(self, allowed: int) -> np.ndarray:
        """For each column, the least factor that no more than `allowed` runs exceed."""
        return np.partition(self.factor, -1 - allowed, axis=0)[-1 - allowed]

    def smallest_factor(self, delta: float, alpha: float = ALPHA) -> float | None:
        """The least factor on the bound with which these runs would pass, if there is one."""
        allowed = allowed_violations(len(self.factor), delta, alpha)
        if allowed < 0:
            return None
        factor = float(self.passing_factors(allowed).max())
        # A quantity that stays below 0 passes with no bound at all.
        return max(0.0, factor) if np.isfinite(factor) else None
