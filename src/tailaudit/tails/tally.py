"""The one tally: which constant some runs need in a bound constant * shape + rest, step by step.

Simulation, stored windows and logs all feed it. What it keeps decides the bound for every constant,
so another constant needs no new runs.
"""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tailaudit.tails.crossings import NEAR_ZERO
from tailaudit.tails.limits import ALPHA, ROUNDING, allowed_violations, refuting_violations
from tailaudit.tails.means import mean_lower_limit, mean_upper_limit
from tailaudit.tails.sides import HUGE, Side

Event = Literal["last", "each", "uniform", "always"]
Claimed = Literal[Event, "mean"]
#: The events that take in all their steps at once. The others judge each step apart.
AT_ONCE = ("uniform", "always")


@dataclass(frozen=True)
class Held:
    """Runs held against a bound at the steps `t`. Each value lies from `least` to `most`.

    Those two are `[run, step]`, and one array twice where the values are known. No value can lie
    outside `floor` and `sure`.
    """

    t: np.ndarray
    least: np.ndarray
    most: np.ndarray
    shape: np.ndarray
    rest: np.ndarray
    sure: np.ndarray | float = np.inf
    floor: np.ndarray | float = 0
    side: Side = Side.UPPER

    def levels(self, constant: float) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most constant that each value needs."""
        return self.side.level_range(self.least, self.most, self.shape, self.rest, constant)

    def of_mean(self, means: Sequence[np.ndarray], constant: float) -> np.ndarray:
        """From each step's lower limit, estimate and upper limit, those of its needed constant."""
        lower, estimate, upper = means
        low, high = self.side.level_range(lower, upper, self.shape, self.rest, constant)
        needed = self.side.levels(estimate, self.shape, self.rest, constant)
        return np.column_stack([low, needed, high])


def differ(least: np.ndarray, most: np.ndarray) -> bool:
    """Whether `[run, step]` values within these ends differ at some step, beyond rounding."""
    low, high = np.fmin.reduce(most), np.fmax.reduce(least)
    with np.errstate(invalid="ignore"):
        return bool(np.any(high > low + ROUNDING * np.abs(low) + NEAR_ZERO))


@dataclass(frozen=True)
class Needs:
    """What `runs` runs need, at `steps` steps.

    `limits` has a row for each step in `t`: a lower limit, an estimate and an upper limit. They are
    for the constant that the step needs, or that all steps so far need if the event takes them at
    once. Each column's largest value is among the rows. `final` is for the last step by itself.

    For a tail bound, k runs surely exceed a constant at one step if `ordered[-k]` does, and
    `ordered_steps[-k]` is that step. Where some values are in doubt, `possible` is the same for the
    runs that may. `broken` runs are not finite somewhere. The tally is `unsettled` if a replay
    would remove some doubt, and is too large. `violating` holds the runs that surely exceed the
    tally's own constant at the worst step, and is not stored. The quantity `varies` if it is not
    the same in all runs.
    """

    runs: int
    steps: int
    t: np.ndarray
    limits: np.ndarray
    final: np.ndarray
    ordered: np.ndarray
    ordered_steps: np.ndarray
    possible: np.ndarray | None = None
    broken: int = 0
    unsettled: bool = False
    violating: Sequence[int] = ()
    varies: bool = False

    @property
    def overall(self) -> np.ndarray:
        """The lower limit, the estimate and the upper limit for all the steps."""
        return self.limits.max(axis=0)

    def counts(self, constant: float) -> tuple[int, int]:
        """How many runs surely cross the bound, and how many may, at the worst step."""
        possible = self.ordered if self.possible is None else self.possible
        surely = self.ordered > constant * (1 + ROUNDING)
        return int(surely.sum()), int((possible > constant * (1 - ROUNDING)).sum())

    def first_failure(self, constant: float) -> int | None:
        """The first step at which the runs refute the bound with this constant."""
        failing = self.t[self.limits[:, 0] > constant * (1 + ROUNDING)]
        return int(failing[0]) if len(failing) else None

    def decides(self, constant: float) -> bool:
        """Whether the bound with this constant is refuted, or passes."""
        lower, _, upper = self.overall
        return bool(lower > constant * (1 + ROUNDING) or upper <= constant * (1 - ROUNDING))


class Tally:
    """Gathers `Needs` from all the runs, a few steps at a time and in order.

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
        self._runs, self._steps = runs, steps
        self._shared_alpha = alpha / (1 if event in AT_ONCE else steps)
        self._rows: list[np.ndarray] = []
        self._violating, self._varies = np.zeros(0, int), False
        self._records, self._final = np.full(3, -np.inf), np.zeros(3)
        self._least = self._most = _Order(0 if event == "mean" else runs, event in AT_ONCE)
        self._ranks = (runs - 1,) * 3  # One run decides a bound that holds always.
        if delta and event not in ("mean", "always"):
            self._ranks = _ranks(runs, delta, self._shared_alpha, alpha)

    def add(self, held: Held) -> None:
        """The next steps."""
        self._varies = self._varies or differ(held.least, held.most)
        if self._event != "mean":
            self.add_levels(held.t, *held.levels(self._constant))
            return
        # The limit that refutes is the one that the steps share.
        below, above = (self._shared_alpha, self._alpha)[:: held.side.sign]
        lower = held.floor + mean_lower_limit(np.maximum(held.least - held.floor, 0), below)
        upper = mean_upper_limit(held.most, np.asarray(held.sure), above)
        limits = held.of_mean([lower, held.least.mean(axis=0), upper], self._constant)
        self._final = limits[-1]
        self._keep(held.t, limits)

    def add_levels(self, t: np.ndarray, least: np.ndarray, most: np.ndarray) -> None:
        """For a tail bound. A column may stand for all the steps since the one before it."""
        if not len(t):
            return
        if most is not least and self._most is self._least:
            self._most = deepcopy(self._least)
        self._final = self._at_ranks(np.sort(least[:, -1])[None], np.sort(most[:, -1])[None])[0]
        low = self._least.add(t, least)
        high = low if self._most is self._least else self._most.add(t, most)
        self._keep(t, self._at_ranks(low, high))
        order, limit = self._least, self._constant * (1 + ROUNDING)
        if (count := np.count_nonzero(order.ordered > limit)) and order.steps[-count] in t:
            worst = least[:, t.searchsorted(order.steps[-count])]
            worst = order.highest if self._event in AT_ONCE else worst
            self._violating = np.flatnonzero(worst > limit)

    def needs(self) -> Needs:
        """Of all that was added."""
        rows, least = np.concatenate(self._rows), self._least
        possible = None if self._most is least else self._most.ordered
        found = rows[:, 0], rows[:, 1:], self._final, least.ordered, least.steps, possible
        violating = self._violating.tolist()
        return Needs(self._runs, self._steps, *found, violating=violating, varies=self._varies)

    def _keep(self, t: np.ndarray, limits: np.ndarray) -> None:
        records = np.maximum.accumulate(np.vstack([self._records, limits]))
        kept = (limits > records[:-1]).any(axis=1) | np.isin(t, self._shown)
        self._records = records[-1]
        self._rows.append(np.column_stack([t, limits])[kept])

    def _at_ranks(self, least: np.ndarray, most: np.ndarray) -> np.ndarray:
        """Past either end of the order, the runs are too few to give a limit."""
        columns = [
            ordered[:, rank]
            if 0 <= rank < ordered.shape[1]
            else np.full(len(ordered), math.copysign(HUGE, rank))
            for rank, ordered in zip(self._ranks, (least, least, most), strict=True)
        ]
        return np.column_stack(columns)


class _Order:
    """For each rank among the runs, the highest level that it has had, and the step of that."""

    def __init__(self, runs: int, is_at_once: bool) -> None:
        self._is_at_once = is_at_once
        self.highest, self.ordered = np.full((2, runs), -np.inf)
        self.steps = np.zeros(runs)

    def add(self, t: np.ndarray, found: np.ndarray) -> np.ndarray:
        """`found` is `[run, step]`. Returns each step's levels in ascending order."""
        found = np.array(found.T, order="C")
        if self._is_at_once:
            for row in found:
                self.highest = np.maximum(self.highest, row, out=row)
            self.highest = self.highest.copy()
        found.sort()
        highest = found.max(axis=0)
        raised = np.flatnonzero(highest > self.ordered)
        self.ordered[raised] = highest[raised]
        self.steps[raised] = t[found[:, raised].argmax(axis=0)]
        return found


def _ranks(runs: int, delta: float, lower_alpha: float, upper_alpha: float) -> tuple[int, int, int]:
    """Where the limits and the estimate of the (1 - delta)-quantile stand in ascending order."""
    refuting = refuting_violations(runs, delta, lower_alpha)
    allowed = allowed_violations(runs, delta, upper_alpha)
    return runs - refuting, math.ceil((1 - delta) * runs) - 1, runs - 1 - allowed
