"""Which constant some runs need in a bound of the form constant * shape + rest, step by step.

What is kept decides the bound for every constant, so another constant needs no new runs.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tailaudit.tails.crossings import BOUND_ROUNDING, Grade, excess, grade, is_count
from tailaudit.tails.limits import ALPHA, ROUNDING, allowed_violations, lower_limit
from tailaudit.tails.means import mean_lower_limit, mean_upper_limit

Claimed = Literal["last", "uniform", "mean"]

#: Stands for a value that has overflowed, and for a constant where none is large enough.
HUGE = 1e100


def levels(values: np.ndarray, shape: np.ndarray, rest: np.ndarray, constant: float) -> np.ndarray:
    """The constant at which the bound meets each value.

    A larger one does not help where the shape is not positive, so there `constant` is judged.
    """
    with np.errstate(all="ignore"):
        found = excess(values, rest) / shape
        # `Needs.counts` doubts a level within ROUNDING of the constant, but a count may equal it.
        found = np.where(is_count(values), found * (1 - ROUNDING) * (1 - BOUND_ROUNDING), found)
        if np.any(shape <= 0):
            grades = grade(values, constant * shape + rest)
            flat = np.select([grades == Grade.BELOW, grades == Grade.TIED], [-HUGE, constant], HUGE)
            found = np.where(shape > 0, found, flat)
    return np.clip(found, -HUGE, HUGE)


@dataclass(frozen=True)
class Needs:
    """`limits` has a row for each step in `t`: a lower limit, an estimate and an upper limit.

    They are for the constant that the step needs, or that all steps so far need if the event is
    uniform. Each column's largest value is among the rows. `final` is for the last step by itself.
    For a tail bound, k runs exceed a constant at one step if `ordered[-k]` does, and
    `ordered_steps[-k]` is that step.
    """

    t: np.ndarray
    limits: np.ndarray
    final: np.ndarray
    ordered: np.ndarray
    ordered_steps: np.ndarray

    @property
    def overall(self) -> np.ndarray:
        return self.limits.max(axis=0)

    def counts(self, constant: float) -> tuple[int, int]:
        """How many runs surely cross the bound, and how many may, at the worst step."""
        surely, possibly = (self.ordered > constant * (1 + side * ROUNDING) for side in (1, -1))
        return int(surely.sum()), int(possibly.sum())

    def first_failure(self, constant: float) -> int | None:
        """The first step at which the runs refute the bound with this constant."""
        failing = self.t[self.limits[:, 0] > constant * (1 + ROUNDING)]
        return int(failing[0]) if len(failing) else None


class Tally:
    """Gathers `Needs` from all the runs, a few steps at a time.

    Any of the `steps` can refute a bound that holds at each step apart, so they share the level of
    its lower limit. The steps in `shown` are kept whether or not they set a record.
    """

    def __init__(
        self,
        event: Claimed,
        delta: float | None,
        runs: int,
        steps: int,
        shown: np.ndarray,
        constant: float,
        alpha: float = ALPHA,
    ) -> None:
        self._event, self._shown, self._constant, self._alpha = event, shown, constant, alpha
        self._shared_alpha = alpha / (1 if event == "uniform" else steps)
        self._rows: list[np.ndarray] = []
        self._records, self._final = np.full(3, -np.inf), np.zeros(3)
        kept = 0 if event == "mean" else runs
        self._highest, self._ordered = np.full((2, kept), -np.inf)
        self._ordered_steps = np.zeros(kept)
        self._ranks = _ranks(runs, delta, self._shared_alpha, alpha) if kept and delta else ()

    def add(
        self,
        t: np.ndarray,
        values: np.ndarray,
        shape: np.ndarray,
        rest: np.ndarray,
        sure: np.ndarray,
        between: np.ndarray | None = None,
    ) -> None:
        """`values` are `[run, step]`. `between` holds levels reached since each previous step."""
        if self._event == "mean":
            lower = mean_lower_limit(values, self._shared_alpha)
            upper = mean_upper_limit(values, sure, self._alpha)
            means = np.array([lower, values.mean(axis=0), upper])
            limits = levels(means, shape, rest, self._constant).T
            self._final = limits[-1]
        else:
            limits = self._add_tail(t, levels(values, shape, rest, self._constant).T, between)
        records = np.maximum.accumulate(np.vstack([self._records, limits]))
        kept = (limits > records[:-1]).any(axis=1) | np.isin(t, self._shown)
        self._records = records[-1]
        self._rows.append(np.column_stack([t, limits])[kept])

    def needs(self) -> Needs:
        rows = np.concatenate(self._rows)
        return Needs(rows[:, 0], rows[:, 1:], self._final, self._ordered, self._ordered_steps)

    def _add_tail(self, t: np.ndarray, found: np.ndarray, between: np.ndarray | None) -> np.ndarray:
        """`found` holds the levels as `[step, run]`."""
        self._final = self._at_ranks(np.sort(found[-1:]))[0]
        if self._event == "uniform":
            for row in found if between is None else np.maximum(found, between.T, out=found):
                self._highest = np.maximum(self._highest, row, out=row)
            self._highest = self._highest.copy()
        found.sort()
        highest = found.max(axis=0)
        raised = np.flatnonzero(highest > self._ordered)
        self._ordered[raised] = highest[raised]
        self._ordered_steps[raised] = t[found[:, raised].argmax(axis=0)]
        return self._at_ranks(found)

    def _at_ranks(self, ordered: np.ndarray) -> np.ndarray:
        """Past either end of the order, the runs are too few to give a limit."""
        columns = [
            ordered[:, rank]
            if 0 <= rank < ordered.shape[1]
            else np.full(len(ordered), math.copysign(HUGE, rank))
            for rank in self._ranks
        ]
        return np.column_stack(columns)


def _ranks(runs: int, delta: float, lower_alpha: float, upper_alpha: float) -> tuple[int, int, int]:
    """Where the limits and the estimate of the (1 - delta)-quantile stand in ascending order."""
    refuting = bisect_left(
        range(runs + 1), True, key=lambda hits: lower_limit(hits, runs, lower_alpha) > delta
    )
    allowed = allowed_violations(runs, delta, upper_alpha)
    return runs - refuting, math.ceil((1 - delta) * runs) - 1, runs - 1 - allowed
