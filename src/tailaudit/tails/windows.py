"""Feed the tally from stored runs: by their windows, and step by step where those leave doubt.

A window keeps a run's last value and its peak. That bounds the constant which the run needs there.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tailaudit.simulation.dynamic import Observed
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runs import Runs
from tailaudit.tails.curves import Curve, bracket
from tailaudit.tails.limits import ALPHA, ROUNDING, allowed_violations
from tailaudit.tails.sides import HUGE, Side
from tailaudit.tails.tally import AT_ONCE, Event, Needs, Tally

# A window's index, some of its steps, and the least and the most levels there.
_Block = tuple[int, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Windows:
    """`quantity` against `bound`, a multiple of `constant`, from `first_step` on.

    `share(t, observed)` is the part of the bound that each run gets, where that depends on the
    path; it must be positive and never fall. A control `may_diverge`: a run that overflows has
    then crossed, where otherwise it is in doubt.
    """

    bound: Curve
    event: Event
    delta: float
    first_step: int = 1
    constant: float = 1
    quantity: str = "X"
    share: Callable[[np.ndarray, Observed], np.ndarray] | None = None
    may_diverge: bool = False
    alpha: float = ALPHA

    def tabulate(self, ends: np.ndarray) -> dict[str, np.ndarray]:
        """The bound at each window's end, and its least and greatest value in the window."""
        t, (low, high) = ends.astype(float), bracket(self.bound, ends, self.first_step)
        return {"t": t, "bound": self.bound(t), "low": low, "high": high}

    def needs(
        self, runs: Runs, table: Mapping[str, np.ndarray], rerun: Rerun, spare_seconds: float = 0
    ) -> Needs:
        """What the runs need, exact wherever that decides whether the bound holds.

        If replaying every step of every run takes at most `spare_seconds`, all of it is exact.
        """
        judged = runs.t >= self.first_step
        starts = np.maximum(np.r_[0, runs.t[:-1]] + 1, self.first_step)
        spans = [range(a, b + 1) for a, b in zip(starts[judged], runs.t[judged], strict=True)]
        wanted = np.array([len(span) > 1 for span in spans])
        least, most, broken = self._by_windows(runs, table, judged, is_single=~wanted)
        found = self._tallied(spans, least, most, broken)

        which = np.arange(len(runs))
        if not spare_seconds or rerun.seconds(len(runs), spans) > spare_seconds:
            if found.decides(self.constant):
                return found
            doubtful = most > self.constant * (1 - ROUNDING)
            if self.event in AT_ONCE:
                has_crossed = (least > self.constant * (1 + ROUNDING)).any(axis=1)
                which = np.flatnonzero(doubtful.any(axis=1) & ~has_crossed)
                wanted &= doubtful[which].any(axis=0)
            else:
                allowed = allowed_violations(len(runs), self.delta, self.alpha)
                wanted &= doubtful.sum(axis=0) > max(allowed, found.counts(self.constant)[0])
        if not len(windows := np.flatnonzero(wanted)):
            return found
        if rerun.seconds(len(which), [spans[window] for window in windows]) == np.inf:
            return replace(found, unsettled=True)

        here = np.ix_(which, windows)
        least[here], most[here], broken[here] = -HUGE, -HUGE, False

        def is_quiet(index: int, steps: range, peaks: Observed) -> bool:
            """An event that takes all steps at once sees only each run's highest level so far."""
            if self.share or self.quantity not in peaks:
                return False
            low = self.bound(np.array(steps, float)).min()
            so_far = least[which, : windows[index] + 1].max(axis=1)
            return bool(
                low > 0 and np.all(self._levels(peaks[self.quantity], low)[1].clip(0) < so_far)
            )

        def replayed(quiet: Callable[..., bool] | None = None) -> Iterable[_Block]:
            for index, t, observed in rerun.blocks(which, [spans[w] for w in windows], quiet):
                bound = self.bound(t) * self._share(t, observed)
                values = self._values(observed[self.quantity], bound)
                broken[which, windows[index]] |= ~np.isfinite(values).all(axis=1)
                yield windows[index], t, *self._levels(values, bound)

        if len(which) == len(runs):
            return self._tallied(spans, least, most, broken, replayed())
        for window, _, *found_levels in replayed(is_quiet):
            for cells, own in zip((least, most), found_levels, strict=True):
                cells[which, window] = np.maximum(cells[which, window], own.max(axis=1))
        return self._tallied(spans, least, most, broken)

    def _tallied(
        self,
        spans: Sequence[range],
        least: np.ndarray,
        most: np.ndarray,
        broken: np.ndarray,
        replayed: Iterable[_Block] = (),
    ) -> Needs:
        """The windows in order, and in place of some of them the steps that were replayed."""
        ends = np.array([span[-1] for span in spans], float)
        given = len(least), sum(map(len, spans)), ends, self.constant, self.alpha
        tally, done = Tally(self.event, self.delta, *given), 0
        for window, blocks in groupby(replayed, lambda block: block[0]):
            tally.add_levels(ends[done:window], least[:, done:window], most[:, done:window])
            for _, t, *found in blocks:
                tally.add_levels(t, *found)
            done = window + 1
        tally.add_levels(ends[done:], least[:, done:], most[:, done:])
        return replace(tally.needs(), broken=int(broken.any(axis=1).sum()))

    def _by_windows(
        self, runs: Runs, table: Mapping[str, np.ndarray], judged: np.ndarray, is_single: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The least and the most level, and whether the run is broken, as `[run, window]`."""
        share = np.broadcast_to(self._share(runs.t, runs.values), (len(runs), len(runs.t)))
        before = share[:, np.maximum(np.flatnonzero(judged) - 1, 0)] if self.share else 1
        after = share[:, judged] if self.share else 1
        at_end = table["bound"][judged] * after
        values = self._values(runs.values[self.quantity], table["bound"])[:, judged]
        # With no peak kept, anything may have happened within a window.
        peaks = runs.peaks.get(self.quantity, np.full(share.shape, np.nan))[:, judged]
        peaks = np.where(is_single, values, peaks)
        least, most = self._levels(values, at_end)
        low = np.where(is_single, at_end, table["low"][judged] * before)
        most = np.maximum(most, self._levels(peaks, low)[1])
        if self.event in AT_ONCE:
            least = np.maximum(least, self._levels(peaks, table["high"][judged] * after)[0])
        return least, np.maximum(least, most), ~np.isfinite(values) | ~np.isfinite(peaks)

    def _levels(self, values: np.ndarray, bound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shape = bound / self.constant
        return Side.UPPER.level_range(values, values, shape, np.zeros(1), self.constant)

    def _share(self, t: np.ndarray, observed: Observed) -> np.ndarray | float:
        return self.share(t, observed) if self.share else 1.0

    def _values(self, values: np.ndarray, bound: np.ndarray) -> np.ndarray:
        """For a control, an overflow and any NaN that follows a value above the bound are large."""
        if not self.may_diverge:
            return values
        has_diverged = ~np.isfinite(values) & (last_known(values) > bound)
        return np.where(has_diverged, np.finfo(float).max, values)


def last_known(values: np.ndarray) -> np.ndarray:
    """`[run, step]` values, where a run that turns NaN stays at the value before."""
    latest = np.maximum.accumulate(~np.isnan(values) * np.arange(values.shape[1]), axis=1)
    return np.take_along_axis(values, latest, axis=1)
