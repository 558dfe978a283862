"""Feed the tally from a log in which each run is judged once, where it stops."""

from collections.abc import Iterator

import numpy as np

from tailaudit.checks.logs.feeding import Feed
from tailaudit.tails.crossings import FEWEST_COUNTED, is_count
from tailaudit.tails.tally import Held


class StoppedFeed(Feed):
    """All of it stands at the one step T. A run that has not stopped by then may have any value,
    unless X `is_count`: then it has no less than at its last step.
    """

    def mean_at(self, step: np.ndarray) -> float:
        return float(next(self._blocks()).least.mean())

    def _judged_steps(self) -> np.ndarray:
        log = self.log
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
        is_fixed = "t" not in self.question.formula.names
        self.is_count = is_fixed and bool(counts.all()) and len(log.steps) >= FEWEST_COUNTED
        self._require_sure(rows.rows(rows.stopping))

        known = is_stop & np.isfinite(values)
        self._at = np.full(runs, log.steps.searchsorted(self.t[0]))
        self._least, self._most = np.full(runs, -np.inf), np.full(runs, np.inf)
        self._least[run[is_last & self.is_count]] = least[is_last & self.is_count]
        self._at[run[known]] = step[known]
        self._least[run[known]], self._most[run[known]] = least[known], most[known]
        has_stopped, is_known = (np.isin(np.arange(runs), run[x]) for x in (is_stop, known))
        self.faults = {"not_finite": has_stopped & ~is_known, "not_stopped": ~has_stopped}
        self.unstopped = int(np.count_nonzero(~has_stopped))
        self.highest = np.array(next(self._blocks()).levels(self.constant))[:, :, 0]
        # A count that has passed the bound already leaves no doubt.
        self.faults["not_stopped"] &= np.not_equal(*self.highest > self.constant)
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
