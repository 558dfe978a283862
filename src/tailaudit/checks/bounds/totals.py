"""Sums over the runs of a ladder, by step, to which each rung adds its new runs."""

from abc import ABC, abstractmethod

import numpy as np

from tailaudit.audit.evidence import MeanTest, TailTest
from tailaudit.audit.family import Member
from tailaudit.checks.bounds.exact_law import crossings, with_constants
from tailaudit.checks.bounds.holding import hold
from tailaudit.checks.bounds.stopped import COUNTS, STOPPED_AT
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.dynamic import Observed
from tailaudit.tails.limits import ROUNDING, lower_limit, refuting_violations, upper_limit
from tailaudit.tails.means import room_below, ruled_out
from tailaudit.tails.sides import HUGE
from tailaudit.tails.tally import Held


class Totals(ABC):
    """Of one `test`, over its first `runs` runs. It omits steps that an exact law passed."""

    test: TailTest | MeanTest

    def __init__(self, bound: StudyBound, test: TailTest | MeanTest, member: Member) -> None:
        self._bound, self.test, self._member = bound, test, member
        self._t = np.arange(max(test.first_step, (test.exact_to or 0) + 1), member.T + 1)
        self.runs = self._unstopped = 0

    def add(self, t: np.ndarray, observed: Observed) -> None:
        """Some steps of a batch of new runs. A batch comes whole, and in order."""
        if self._bound.stop:
            observed = observed | {COUNTS: observed[COUNTS] * self.test.is_count}
            self._unstopped += int(np.count_nonzero(observed[STOPPED_AT] == 0))
        if (kept := t >= self._t[0]).any():
            own = observed if kept.all() else {n: each[:, kept] for n, each in observed.items()}
            at = slice(int(t[kept][0] - self._t[0]), int(t[-1] - self._t[0]) + 1)
            self._add(hold(self._bound, self._member, t[kept], own), at)
        self.runs += len(observed["X"]) * bool(t[-1] == self._member.T)

    def next_rung(self) -> TailTest | MeanTest:
        """The test on all the runs so far."""
        update = {"runs": self.runs, "rung": self.test.rung + 1, "unstopped": self._unstopped}
        self.test = self.test.model_copy(update=update)
        self.test = self._judged()
        return self.test

    @abstractmethod
    def _add(self, held: Held, at: slice) -> None: ...

    @abstractmethod
    def _judged(self) -> TailTest | MeanTest: ...


def totals_of(bound: StudyBound, test: TailTest | MeanTest, member: Member) -> Totals:
    """Ready for the runs that it lacks."""
    return _Counts(bound, test, member) if test.kind == "tail" else _Moments(bound, test, member)


class _Counts(Totals):
    """How many runs have each kind of `crossings`, at each step or by then."""

    test: TailTest

    def __init__(self, bound: StudyBound, test: TailTest, member: Member) -> None:
        super().__init__(bound, test, member)
        self._counts = np.zeros((3, len(self._t)), np.int64)
        self._so_far = np.zeros((3, 1, 1), bool)
        # Of steps that are judged apart, the first rung kept only the worst, so it is run again.
        if test.events == 1 and test.violations == test.possible_violations - test.unstopped:
            self._counts[:, -1] = test.violations, test.possible_violations, test.violations
            self.runs, self._unstopped = test.runs, test.unstopped

    def _add(self, held: Held, at: slice) -> None:
        found = crossings(held, self.test.constant)
        if self._bound.is_at_once:
            found[:, :, :1] |= self._so_far if at.start else False
            found = np.logical_or.accumulate(found, axis=2)
            self._so_far = found[:, :, -1:]
        self._counts[:, at] += np.count_nonzero(found, axis=1)

    def _judged(self) -> TailTest:
        test, (surely, possibly, of_half) = self.test, self._counts.max(axis=1).tolist()
        refuting = refuting_violations(test.runs, test.delta, shared := test.level / test.events)
        failing, worst = self._t[self._counts[0] >= refuting], self._t[self._counts[0].argmax()]
        update = {
            "violations": surely,
            "possible_violations": possibly,
            "lower": lower_limit(surely, test.runs, shared),
            "upper": upper_limit(possibly, test.runs, test.level),
            "step": int(worst) if surely and not self._bound.is_at_once else None,
            "first_failure": int(failing[0]) if len(failing) else None,
            "unsettled": False,
        }
        return with_constants(test.model_copy(update=update), of_half >= refuting)


class _Moments(Totals):
    """The sums, and sums of squares, of how far the runs are from either edge."""

    test: MeanTest

    def __init__(self, bound: StudyBound, test: MeanTest, member: Member) -> None:
        super().__init__(bound, test, member)
        self._sums = np.zeros((2, 2, len(self._t)))
        self._by_step = np.zeros((4, len(self._t)))  # the shape, the rest, `sure` and the floor

    def _add(self, held: Held, at: slice) -> None:
        gaps = np.maximum(held.least - held.floor, 0), room_below(held.most, np.asarray(held.sure))
        for sums, gap in zip(self._sums, gaps, strict=True):
            sums[:, at] += gap.sum(axis=0), np.square(gap).sum(axis=0)
        self._by_step[:, at] = held.shape, held.rest, held.sure, held.floor

    def _judged(self) -> MeanTest:
        test, side, (shape, rest, sure, floor) = self.test, self._bound.side, self._by_step
        means, squares = self._sums.transpose(1, 0, 2) / test.runs
        with np.errstate(all="ignore"):
            spreads = np.maximum(squares / means**2 - 1, 0)
        levels = (test.level / (test.horizon - test.first_step + 1), test.level)[:: side.sign]
        above, below = map(ruled_out, means, spreads, [test.runs] * 2, levels)
        estimates = floor + means[0]
        held = Held(self._t, estimates, estimates, shape, rest, side=side)
        limits = held.of_mean([floor + above, estimates, sure - below], test.constant)
        lower, estimate, upper = limits.max(axis=0).tolist()
        if test.exact_to:  # Those steps are known only to pass.
            upper = max(upper, test.constant)
        failing = self._t[limits[:, 0] > test.constant * (1 + ROUNDING)]
        worst = (each[limits[:, 1].argmax()] for each in (self._t, estimates, shape, rest))
        update = {
            "lower": max(lower, test.lower),
            "estimate": estimate,
            "upper": upper if upper < HUGE else None,
            "first_failure": int(failing[0]) if len(failing) else None,
            "worst_step": f"the mean of {self._bound.in_figures(*worst)}",
        }
        return test.model_copy(update=update)
