"""The one rule for whether a value crosses a bound."""

from enum import IntEnum

import numpy as np

from tailaudit.tails.limits import ROUNDING

#: Where X_t is exactly 0, rounding leaves a square of about 1e-32.
NEAR_ZERO = 1e-28
#: A whole number has no rounding of its own, so it ties with a bound only within the bound's.
BOUND_ROUNDING = 1e-14
#: In fewer steps than these, a quantity may rise at each of them and yet count nothing.
FEWEST_COUNTED = 3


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
    grades[values > bound * (1 + margin) + NEAR_ZERO] = Grade.ABOVE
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
    return np.where(np.isfinite(values), (values - NEAR_ZERO) / (bound * (1 + ROUNDING)), 0.0)


def excess(values: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """How far each value is above the bound, less what rounding could explain."""
    return values - (bound * (1 + ROUNDING * np.sign(bound)) + NEAR_ZERO)
