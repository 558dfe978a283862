"""The side on which a bound holds a quantity, and the constant at which it meets a value.

On every side a larger constant loosens the bound, so one tally serves them all.
"""

from enum import Enum
from typing import Any

import numpy as np

from tailaudit.tails.crossings import BOUND_ROUNDING, NEAR_ZERO, Grade, excess, grade, is_count
from tailaudit.tails.limits import ROUNDING

#: Stands for a value that has overflowed, and for a constant where none is large enough.
HUGE = 1e100


class Side(Enum):
    """How a bound is made of its constant, its shape and the rest."""

    UPPER = "X <= rest + constant * shape"
    MINUS = "X >= rest + constant * shape, with a negative shape"
    OVER = "X >= rest + shape / constant"

    @property
    def sign(self) -> int:
        """Times this, the quantity and the bound are those of an upper bound."""
        return 1 if self is Side.UPPER else -1

    def bound(self, constant: float, shape: Any, rest: Any) -> Any:
        """The bound's value."""
        return (shape / constant if self is Side.OVER else constant * shape) + rest

    def is_pinned(self, shape: np.ndarray) -> np.ndarray:
        """Where a larger constant would tighten the bound."""
        return shape > 0 if self is Side.MINUS else shape < 0

    def levels(
        self, values: np.ndarray, shape: np.ndarray, rest: np.ndarray, constant: float
    ) -> np.ndarray:
        """The constant at which the bound meets each value.

        Where a larger one does not loosen the bound, `constant` is judged.
        """
        if self is Side.MINUS:
            return Side.UPPER.levels(-values, -shape, -rest, constant)
        with np.errstate(all="ignore"):
            if self is Side.UPPER:
                found = excess(values, rest) / shape
            else:
                gap = -excess(-values, -rest)
                found = np.where(gap > NEAR_ZERO, shape / gap, HUGE)
            # `Needs.counts` doubts a level within ROUNDING of the constant; a count may equal it.
            if (is_whole := is_count(values) & (found < HUGE)).any():
                found = np.where(is_whole, found * (1 - ROUNDING) * (1 - BOUND_ROUNDING), found)
            if np.any(is_flat := (shape <= 0) | (self is Side.OVER and shape <= NEAR_ZERO)):
                is_tied, is_below = (self.grade(values, constant, shape, rest) == g for g in _NEAR)
                flat = np.select([is_below, is_tied], [-HUGE, constant], HUGE)
                found = np.where(is_flat, flat, found)
        return np.clip(found, -HUGE, HUGE)

    def grade(
        self, values: np.ndarray, constant: float, shape: np.ndarray, rest: np.ndarray
    ) -> np.ndarray:
        """Each value's `Grade`, in which ABOVE means that it crosses the bound."""
        return grade(self.sign * values, self.sign * self.bound(constant, shape, rest))

    def level_range(
        self,
        least: np.ndarray,
        most: np.ndarray,
        shape: np.ndarray,
        rest: np.ndarray,
        constant: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `levels` of a value between these two. An end that is not finite tells nothing."""
        best, worst = (least, most)[:: self.sign]
        low = self.levels(best, shape, rest, constant)
        high = low if most is least else self.levels(worst, shape, rest, constant)
        knows_low = np.isfinite(best) & ~np.isnan(low)
        knows_high = knows_low if most is least else np.isfinite(worst) & ~np.isnan(high)
        if knows_low.all() and knows_high.all():
            return low, high
        return np.where(knows_low, low, -HUGE), np.where(knows_high, high, HUGE)


_NEAR = Grade.TIED, Grade.BELOW
