"""Feed the tally from a log, a block of rows at a time, and note what leaves a run in doubt."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from tailaudit.base.data_limits import MOST_CELLS, check_count
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.checks.logs.question import Question
from tailaudit.data.log import Log
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.sides import HUGE, Side
from tailaudit.tails.tally import AT_ONCE, Held, Needs, Tally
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
        self.event, formula = question.bound.judged_event, question.formula
        self.judged = self._judged_steps()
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
        self.shape, self.rest = self._on_steps(self.terms.shape), self._on_steps(self.terms.rest)
        self.constant, self.side = self.terms.constant or 1.0, Side.UPPER
        if question.is_lower:
            self.side = Side.OVER if self.shape[self.judged][-1] > 0 else Side.MINUS
        if self.side is Side.OVER:
            self.constant = 1 / self.constant
        self.bound = self.side.bound(self.constant, self.shape, self.rest)
        self.sure = self._on_steps(question.sure, np.inf)
        self.floor = self._on_steps(question.least, 0 if self.event == "mean" else -np.inf)
        self.has_unknowns = False  # under a bound on the mean, as `needs` finds
        self.unstopped, self.is_count = 0, False
        self._survey()

    @property
    def is_informative(self) -> bool:
        """Whether the bound says more than what holds surely, at some step."""
        is_lower = self.question.is_lower
        return bool((self.bound > self.floor if is_lower else self.bound < self.sure).any())

    def needs(self, selections: list[Runs]) -> list[Needs]:
        """For each selection of the runs."""
        tallies = [self._tally(runs, self.constant) for runs in selections]
        if self.event not in ("mean", "each"):
            # A run's highest level stands for all its steps, however few it shares with others.
            self._add_levels(tallies, selections, self.t[-1:], *self.highest[:, :, None])
        for held in self._blocks() if self.event in ("mean", "each") or self._is_rate else ():
            if self.event != "mean":
                self._add_levels(tallies, selections, held.t, *held.levels(self.constant))
                continue
            for tally, runs in zip(tallies, selections, strict=True):
                tally.add(replace(held, least=held.least[runs], most=held.most[runs]))
        broken = [int(self.faulty[runs].sum()) for runs in selections]
        return [replace(t.needs(), broken=n) for t, n in zip(tallies, broken, strict=True)]

    def mean_at(self, step: np.ndarray) -> float:
        """Of the values that were logged there."""
        return float(np.nanmean(self.log.values_at(step[None])))

    def control_needs(self, runs: Runs) -> Needs:
        """Against a constant just below every run's peak, or its last value if steps are apart.

        For a lower bound, the peaks are those of -X.
        """
        finite = self._peaks[np.isfinite(self._peaks)]
        lowest = finite.min() if len(finite) else 0.0
        false_bound = np.array([lowest - (1e-3 * abs(lowest) or 1)])
        tally = self._tally(runs, 1)
        peaks = self._peaks[runs, None]
        tally.add(Held(self.t[-1:], peaks, peaks, false_bound, np.zeros(1)))
        return tally.needs()

    @property
    def _is_rate(self) -> bool:
        return self.terms.constant is None

    def _in_range(self) -> np.ndarray:
        return (self.log.steps >= self.question.first_step) & (self.log.steps <= self.T)

    def _judged_steps(self) -> np.ndarray:
        names = self.question.formula.names
        is_at_horizon = self.event == "last" or (self.event == "mean" and "T" in names)
        self.first_step = self.T if is_at_horizon else self.question.first_step
        return (self.log.steps >= self.first_step) & (self.log.steps <= self.T)

    def _on_steps(self, formula: Formula | None, otherwise: float = np.nan) -> np.ndarray:
        if formula is None:
            return np.full(len(self.judged), float(otherwise))
        values = np.full(len(self.judged), np.nan)
        values[self.judged] = self.question.finite(formula, self.t, self.T)
        return values

    def _blocks(self) -> Iterator[Held]:
        """All the runs at the steps that are judged apart, or else at the last."""
        blocks = [self.t[-1:]]
        if self.event in ("mean", "each"):
            # Runs that log steps of their own could make this grid far larger than the log.
            cells = len(self.faulty) * len(self.t)
            check_count("the log", cells, "runs x steps to judge apart", _MOST_APART)
            width = max(1, _VALUES_AT_ONCE // len(self.faulty))
            blocks = np.split(self.t, range(width, len(self.t), width))
        for t in blocks:
            array, at = self.log.at(t), self.log.steps.searchsorted(t)
            ends = self._for_a_mean(array, at) if self.event == "mean" else self._extremes(array)
            yield self._held(t, at, *ends)

    def _held(self, t: np.ndarray, at: np.ndarray, least: np.ndarray, most: np.ndarray) -> Held:
        parts = self.shape[at], self.rest[at], self.sure[at], self.floor[at]
        return Held(t, least, most, *parts, self.side)

    def _extremes(self, rows: Log) -> tuple[np.ndarray, np.ndarray]:
        return rows.extremes(self.question.is_lower)

    def _top(self, at: np.ndarray) -> np.ndarray:
        return np.minimum(self.sure[at], HUGE**2)

    def _survey(self) -> None:
        """One pass over the rows, for all that is kept run by run."""
        log, question, runs = self.log, self.question, len(self.log.labels)
        in_range, sign = self._in_range(), self.side.sign
        has_peak = self.judged & (self.event in AT_ONCE or log.steps == self.t[-1])
        self.last_step, rows_judged = np.full(runs, -1), np.zeros(runs, int)
        not_finite, repeated = np.zeros((2, runs), bool)
        self._peaks, self.highest = np.full(runs, -np.inf), np.full((2, runs), -HUGE)
        self.largest, self.rows_outside = -np.inf, 0
        for rows in log.blocks(np.ones(len(log.steps), bool)):
            np.maximum.at(self.last_step, rows.run, log.steps[rows.step])
            self.rows_outside += int(np.count_nonzero(~(kept := in_range[rows.step])))
            rows = rows.rows(kept)
            self.largest = np.fmax.reduce(sign * rows.values, initial=self.largest)
            not_finite[rows.run[~np.isfinite(rows.values)]] = True
            if rows.repeated is not None:
                repeated[rows.run[rows.repeated]] = True
            rows = rows.rows(self.judged[rows.step])
            rows_judged += np.bincount(rows.run, minlength=runs)
            self._require_sure(rows)
            if self.event != "mean":
                held = self._held(self.t, rows.step, *self._extremes(rows))
                for highest, found in zip(self.highest, held.levels(self.constant), strict=True):
                    np.maximum.at(highest, rows.run, found)
                rows = rows.rows(has_peak[rows.step] & np.isfinite(rows.values))
                np.maximum.at(self._peaks, rows.run, sign * self._extremes(rows)[sign < 0])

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
        """Refuses a value that is past what holds surely, by more than rounding explains."""
        sure, least = self.question.sure, self.question.least
        for option, formula, limits, ends, sign in (
            ("--sure", sure, self.sure, rows.most, 1),
            ("--least", least, self.floor, rows.least, -1),
        ):
            if formula is None and (sign > 0 or self.event != "mean"):
                continue
            found, limit = rows.values if ends is None else ends, limits[rows.step]
            found = found - sign * rows.rounding.error(found) * bool(formula)
            is_past = np.isfinite(found) & (sign * (found - limit) > ROUNDING * np.abs(limit))
            if not is_past.any():
                continue
            row = int(is_past.argmax())
            run, t = rows.labels[rows.run.flat[row]], rows.steps[rows.step.flat[row]]
            seen = f"run {run!r} has {found.flat[row]:g} at t = {t}"
            if formula is None:
                raise InputError(
                    f"{seen}, and --event mean needs a quantity that is never negative, or --least "
                    "for what it never falls below"
                )
            other = "; what X never falls below goes in --least" * self.question.is_lower
            raise InputError(f"{option} {formula.text!r} does not hold: {seen}{other * (sign > 0)}")

    def _tally(self, runs: Runs, constant: float) -> Tally:
        shown = self.t[np.geomspace(len(self.t), 1, _STEPS_SHOWN).round().astype(int) - 1]
        size = len(self.faulty[runs]), len(self.t)
        return Tally(self.event, self.question.delta, *size, shown, constant, self.question.alpha)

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

    def _for_a_mean(self, array: Log, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most, where an unknown value is anything that it can be."""
        is_known = np.isfinite(array.values)
        if array.repeated is not None:
            is_known &= array.repeated != 1
        self.has_unknowns |= not is_known.all()
        (least, most), floor, top = self._extremes(array), self.floor[at], self._top(at)
        least = np.where(is_known, np.maximum(least, floor), floor)
        return least, np.where(is_known, np.minimum(most, top), top)
