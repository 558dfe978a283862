"""Feed the tally from a log in which each run is judged once, where it stops."""

from collections.abc import Iterator

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.checks.logs.feeding import Feed
from tailaudit.tails.crossings import FEWEST_COUNTED, is_count
from tailaudit.tails.tally import Held


class StoppedFeed(Feed):
    """All of it stands at the one step T. A run that has not stopped by then may have any value,
    unless X `is_count`: then it has no less than at its last step.
    """

    def mean_at(self, step: np.ndarray) -> float:
        return float(next(self._blocks()).least.mean())

    @property
    def is_informative(self) -> bool:
        """What holds surely up to T does not hold for a run that stops later."""
        edge = self.question.edge
        return super().is_informative or bool(self.unstopped and edge and "t" in edge.names)

    def _judged_steps(self) -> np.ndarray:
        log, edges = self.log, (self.question.sure, self.question.least)
        if self.event == "mean" and any(edge and "t" in edge.names for edge in edges):
            raise InputError(
                "for a mean at the stop, --sure and --least must be formulas without t"
            )
        self.first_step, in_range = self.T, self._in_range()
        is_stop = np.isin(np.arange(len(log.steps)), log.step[log.stopping])
        return in_range & (is_stop | (log.steps == log.steps[in_range].max(initial=-1)))

    def _survey(self) -> None:
        log, runs, self.t = self.log, len(self.log.labels), self.t[-1:]
        rows = log.rows(self._in_range()[log.step])
        order = np.lexsort((rows.step.ravel(), rows.run.ravel()))
        assert rows.stopping is not None
        columns = rows.run, rows.step, rows.values, rows.stopping, *self._extremes(rows)
        run, step, values, is_stop, least, most = (np.ravel(each)[order] for each in columns)
        is_last = np.diff(run, append=-1) != 0
        rises = np.diff(values, prepend=-np.inf)
        is_first = np.roll(is_last, 1)
        counts = is_count(values) & (is_first | (rises > 0) | (is_stop & (rises == 0)))
        t, most_rows = log.steps[step], np.bincount(run).max()
        is_seen = most_rows >= FEWEST_COUNTED or np.array_equal(values, t)
        self.is_count = "t" not in self.question.formula.names and bool(is_seen and counts.all())
        self._require_sure(rows.rows(rows.stopping))

        # A run may have stopped in a gap before its row, unless each run has just one row.
        has_gap = is_stop & (t - np.where(is_first, 0, np.roll(t, 1)) > 1)
        has_gap &= most_rows > 1 and not self.question.logged_only
        known = is_stop & np.isfinite(values) & ~has_gap
        self._at = np.full(runs, log.steps.searchsorted(self.t[0]))
        self._least, self._most = np.full(runs, -np.inf), np.full(runs, np.inf)
        if self.is_count:
            before = np.where(is_first, -np.inf, np.roll(least, 1))
            self._least[run[is_last]] = np.where(has_gap, before, least)[is_last]
            self._most[run[has_gap]] = most[has_gap]
        self._at[run[known]] = step[known]
        self._least[run[known]], self._most[run[known]] = least[known], most[known]
        has_stopped, is_known, is_sparse = (
            np.isin(np.arange(runs), run[x]) for x in (is_stop, known, has_gap)
        )
        self.faults = {
            "not_finite": has_stopped & ~is_known & ~is_sparse,
            "not_stopped": ~has_stopped,
            "steps_not_logged": is_sparse,
        }
        self.unstopped = int(np.count_nonzero(~has_stopped))
        self.highest = np.array(next(self._blocks()).levels(self.constant))[:, :, 0]
        for fault in ("not_stopped", "steps_not_logged"):  # A count may leave no doubt even so.
            self.faults[fault] &= np.not_equal(*self.highest > self.constant)
        self.faulty, self.has_unknowns = np.zeros(runs, bool), not is_known.all()
        self._peaks = (self._least, -self._most)[self.side.sign < 0]
        self.largest, self.rows_outside = self._peaks.max(), 0
        self.last_step = np.full(runs, self.T)

    def _blocks(self) -> Iterator[Held]:
        least, most = self._least[:, None], self._most[:, None]
        at = self._at[:, None]
        if self.event == "mean":
            at = self.log.steps.searchsorted(self.t)
            least, most = (np.clip(end, self.floor[at], self._top(at)) for end in (least, most))
        yield self._held(self.t, at, least, most)
