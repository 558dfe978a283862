"""Feed the tally from a log, a block of rows at a time, and note what leaves a run in doubt."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from tailaudit.base.data_limits import MOST_CELLS, check_count
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.checks.logs.question import Question
from tailaudit.data.log import Log
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.tally import AT_ONCE, HUGE, Needs, Tally, level_range
from tailaudit.tails.terms import Terms

_VALUES_AT_ONCE, _STEPS_SHOWN = 2**21, 200
_MOST_APART = 10 * MOST_CELLS
Runs = np.ndarray | slice


class Feed:
    """The log up to step T, under the bound. What belongs to a step is NaN if that is not judged.

    `faults` marks, for each kind of fault, the runs that have it. Under a tail bound such a run may
    have crossed, wherever its rows lie.
    """

    def __init__(self, log: Log, question: Question, T: int) -> None:
        self.log, self.question, self.T = log, question, T
        self.event, formula = question.bound.event, question.formula
        is_at_horizon = self.event == "last" or (self.event == "mean" and "T" in formula.names)
        self.first_step = T if is_at_horizon else question.first_step
        self.judged = (log.steps >= self.first_step) & (log.steps <= T)
        self.t = log.steps[self.judged]
        if T not in self.t and (question.bound.constants or self.event == "mean"):
            raise InputError(f"t = {T} is not logged; choose another --horizon")
        if not len(self.t):
            raise InputError(
                f"no step of the event is logged up to t = {T}; choose another --horizon"
            )
        self.terms = Terms.of(formula, question.bound.constants)
        if self.terms.constant and self.event != "mean":  # Its results are factors on the whole.
            self.terms = Terms("", 1.0, formula, formula.with_tree(Fraction(0)))
        self.constant = self.terms.constant or 1.0
        self.shape, self.rest = self._on_steps(self.terms.shape), self._on_steps(self.terms.rest)
        self.bound = self.constant * self.shape + self.rest
        self.sure = np.full(len(log.steps), np.inf)
        if question.sure:
            self.sure = self._on_steps(question.sure)
        self.has_unknowns = False  # under a bound on the mean, as `needs` finds
        self._survey()

    def needs(self, selections: list[Runs]) -> list[Needs]:
        """For each selection of the runs."""
        tallies = [self._tally(runs, self.constant) for runs in selections]
        if self.event == "mean" or self.event == "each":
            # Runs that log steps of their own could make this grid far larger than the log.
            cells = len(self.faulty) * len(self.t)
            check_count("the log", cells, "runs x steps to judge apart", _MOST_APART)
            width = max(1, _VALUES_AT_ONCE // len(self.faulty))
            blocks = np.split(self.t, range(width, len(self.t), width))
        else:
            # A run's highest level stands for all its steps, however few it shares with others.
            blocks = [self.t[-1:]] if self.terms.constant is None else []
            self._add_levels(tallies, selections, self.t[-1:], *self.highest[:, :, None])
        for t in blocks:
            array, at = self.log.at(t), self.log.steps.searchsorted(t)
            if self.event == "mean":
                least, most = self._never_negative(array, self.sure[at])
                for tally, runs in zip(tallies, selections, strict=True):
                    tally.add(
                        t, least[runs], self.shape[at], self.rest[at], self.sure[at], most[runs]
                    )
            else:
                self._add_levels(tallies, selections, t, *self._levels(array, at))
        broken = [int(self.faulty[runs].sum()) for runs in selections]
        return [replace(t.needs(), broken=n) for t, n in zip(tallies, broken, strict=True)]

    def control_needs(self, runs: Runs) -> Needs:
        """Against a constant just below every run's peak, or its last value if steps are apart."""
        finite = self._peaks[np.isfinite(self._peaks)]
        lowest = finite.min() if len(finite) else 0.0
        false_bound = np.array([lowest - (1e-3 * abs(lowest) or 1)])
        tally = self._tally(runs, 1)
        tally.add(self.t[-1:], self._peaks[runs, None], false_bound, np.zeros(1), self.sure[-1:])
        return tally.needs()

    def _on_steps(self, formula: Formula) -> np.ndarray:
        values = np.full(len(self.judged), np.nan)
        values[self.judged] = self.question.finite(formula, self.t, self.T)
        return values

    def _survey(self) -> None:
        """One pass over the rows, for all that is kept run by run."""
        log, question, runs = self.log, self.question, len(self.log.labels)
        in_range = (log.steps >= question.first_step) & (log.steps <= self.T)
        has_peak = self.judged & (self.event in AT_ONCE or log.steps == self.t[-1])
        self.last_step, rows_judged = np.full(runs, -1), np.zeros(runs, int)
        not_finite, repeated = np.zeros((2, runs), bool)
        self._peaks, self.highest = np.full(runs, -np.inf), np.full((2, runs), -HUGE)
        self.largest, self.rows_outside = -np.inf, 0
        for rows in log.blocks(np.ones(len(log.steps), bool)):
            np.maximum.at(self.last_step, rows.run, log.steps[rows.step])
            self.rows_outside += int(np.count_nonzero(~(kept := in_range[rows.step])))
            rows = rows.rows(kept)
            self.largest = np.fmax.reduce(rows.values, initial=self.largest)
            not_finite[rows.run[~np.isfinite(rows.values)]] = True
            if rows.repeated is not None:
                repeated[rows.run[rows.repeated]] = True
            rows = rows.rows(self.judged[rows.step])
            rows_judged += np.bincount(rows.run, minlength=runs)
            self._require_sure(rows)
            if self.event != "mean":
                for highest, found in zip(self.highest, self._levels(rows, rows.step), strict=True):
                    np.maximum.at(highest, rows.run, found)
                rows = rows.rows(has_peak[rows.step] & np.isfinite(rows.values))
                np.maximum.at(self._peaks, rows.run, rows.extremes()[0])

        due = self.T - self.first_step + 1
        if question.logged_only:
            # A run must have logged something, and a step that is judged apart needs every run.
            due = 1 if self.event in AT_ONCE else len(self.t)
        cut_short = self.last_step < self.T
        self.faults = {
            "not_finite": not_finite | (cut_short & log.ends_blank),
            "cut_short": cut_short & np.logical_not(log.ends_blank),
            "repeated": repeated,
            "steps_not_logged": ~cut_short & (rows_judged < due),
        }
        self.faulty = np.logical_or.reduce(list(self.faults.values()))

    def _require_sure(self, rows: Log) -> None:
        """Refuses a value that is above what holds surely, by more than rounding explains."""
        if not (sure := self.question.sure):
            return
        most, limit = rows.values if rows.most is None else rows.most, self.sure[rows.step]
        most = most - rows.rounding.error(most)
        if (above := np.isfinite(most) & (most > limit + ROUNDING * np.abs(limit))).any():
            row = int(above.argmax())
            raise InputError(
                f"--sure {sure.text!r} does not hold: run {rows.labels[rows.run[row]]!r} has "
                f"{most[row]:g} at t = {rows.steps[rows.step[row]]}"
            )

    def _tally(self, runs: Runs, constant: float) -> Tally:
        shown = self.t[np.geomspace(len(self.t), 1, _STEPS_SHOWN).round().astype(int) - 1]
        size = len(self.faulty[runs]), len(self.t)
        return Tally(self.event, self.question.delta, *size, shown, constant, self.question.alpha)

    def _levels(self, rows: Log, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return level_range(*rows.extremes(), self.shape[at], self.rest[at], self.constant)

    def _add_levels(
        self,
        tallies: list[Tally],
        selections: list[Runs],
        t: np.ndarray,
        least: np.ndarray,
        most: np.ndarray,
    ) -> None:
        most = np.where(self.faulty[:, None], HUGE, most)
        for tally, runs in zip(tallies, selections, strict=True):
            tally.add_levels(t, least[runs], most[runs])

    def _never_negative(self, array: Log, sure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most for a mean, where an unknown value is anything that it can be."""
        is_known = np.isfinite(array.values)
        if array.repeated is not None:
            is_known &= array.repeated != 1
        if (is_negative := is_known & (array.values < 0)).any():
            run, step = np.argwhere(is_negative)[0]
            raise InputError(
                f"run {array.labels[run]!r} has {array.values[run, step]:g} at t = "
                f"{array.steps[step]}, and --event mean needs a quantity that is never negative"
            )
        self.has_unknowns |= not is_known.all()
        (least, most), largest = array.extremes(), np.minimum(sure, HUGE**2)
        least = np.where(is_known, np.maximum(least, 0), 0)
        return least, np.where(is_known, np.minimum(most, largest), largest)
