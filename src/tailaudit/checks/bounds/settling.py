"""Settle undecided tests: from an exact law, or else with more runs on a fixed ladder.

Each rung has four times the runs of the one below, and includes them. It has a share of the test's
level that is fixed beforehand, so the chance that any rung errs is within that level. How far a
claim climbs depends on its budget of steps and on what the runs show, and on nothing else.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tailaudit.audit.advice import is_blocked
from tailaudit.audit.evidence import MeanTest, TailTest
from tailaudit.audit.family import Member
from tailaudit.audit.verdict import ORDINARY_DELTA, breaks, is_open
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.exact_law import exactly
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.totals import Totals, totals_of
from tailaudit.simulation.rerun import Rerun
from tailaudit.tails.limits import LEAST_STEPS, RUNG_FACTOR, rung_share, runs_needed

# Calls of the user's step for exact laws: in all, and at least for each test.
_CALLS, _FEWEST_CALLS = 40_000, 2000
_RUNS_AT_ONCE, _NUMBERS_AT_ONCE = 2**15, 2**22


class Placed(NamedTuple):
    """A test, and the instance whose runs it took."""

    test: TailTest | MeanTest
    member: Member


def settled(
    bound: StudyBound, placed: Sequence[Placed], settings: Settings
) -> list[TailTest | MeanTest]:
    """The same tests in the same order, each taken as far as the claim needs and can afford."""
    tests = [test for test, _ in placed]
    if bound.study.experiments:
        return tests
    for index in (undecided := _undecided(tests)):
        if index in _undecided(tests):
            calls = max(_FEWEST_CALLS, _CALLS // len(undecided))
            tests[index] = exactly(bound, placed[index].member, tests[index], calls)
    alike = defaultdict(list)
    for index in _undecided(tests):
        member = placed[index].member
        own_delta = member.delta * bound.family.differs_by_delta
        alike[repr((member.parameters, member.T, own_delta))].append(index)
    ladders = [
        _Ladder(bound, {i: Placed(tests[i], placed[i].member) for i in own}, settings)
        for own in alike.values()
    ]
    left = _budget(bound, settings)
    while ladders:  # All of them climb a rung before any climbs the next.
        ladder = ladders.pop(0)
        wanted = [i for i in _undecided(tests) if i in ladder.totals and ladder.may_decide(i, left)]
        if wanted and (cost := ladder.cost(ladder.runs * RUNG_FACTOR)) <= left:
            left -= cost
            for index, test in ladder.climb(wanted).items():
                tests[index] = test
            ladders.append(ladder)
    return tests


def as_far_as(
    stored: TailTest | MeanTest, bound: StudyBound, first: Placed, settings: Settings
) -> TailTest | MeanTest:
    """A test on its first runs, taken again to where the stored one ended."""
    test, left = first.test, _budget(bound, settings)
    if stored.exact_to and not bound.study.experiments:
        test = exactly(bound, first.member, test, _CALLS, stored.exact_to)
    if stored.rung and not bound.study.experiments:
        ladder = _Ladder(bound, {0: Placed(test, first.member)}, settings)
        while (
            test.rung < stored.rung and (left := left - ladder.cost(test.runs * RUNG_FACTOR)) >= 0
        ):
            test = ladder.climb([0])[0]
    return test


def _budget(bound: StudyBound, settings: Settings) -> int:
    """It grows with the scale and the config as the runs do."""
    study = bound.study
    return study.budget * settings.runs_factor * study.runs_at(settings) // study.runs


def _undecided(tests: Sequence[TailTest | MeanTest]) -> list[int]:
    """Once a test has failed, only the verdict at ordinary deltas may still be open."""
    failing = [test.delta or 0 for test in tests if not test.is_control and breaks(test)]
    if failing and min(failing) <= ORDINARY_DELTA:
        return []
    largest = ORDINARY_DELTA if failing else 1
    return [i for i, test in enumerate(tests) if is_open(test) and (test.delta or 0) <= largest]


class _Ladder:
    """The tests that share one instance's runs, by their indices."""

    def __init__(self, bound: StudyBound, placed: dict[int, Placed], settings: Settings) -> None:
        first, self._member = next(iter(placed.values()))
        self._bound, self._seed = bound, settings.seed
        self.totals: dict[int, Totals] = {i: totals_of(bound, *each) for i, each in placed.items()}
        self.runs = first.runs

    def cost(self, runs: int) -> int:
        """The steps that it takes to reach so many runs."""
        return (runs - self.runs) * max(LEAST_STEPS, self._member.T)

    def may_decide(self, index: int, left: int) -> bool:
        """Whether more runs could, within the steps that are left."""
        test = self.totals[index].test
        if isinstance(test, MeanTest) or test.possible_violations:
            return not is_blocked(test)
        fewest = runs_needed(0, test.delta, test.alpha * rung_share(test.rung + 1))
        return fewest is not None and self.cost(fewest) <= left

    def climb(self, wanted: Sequence[int]) -> dict[int, TailTest | MeanTest]:
        """These tests on the next rung."""
        bound, member, last = self._bound, self._member, self.runs * RUNG_FACTOR
        totals = [self.totals[index] for index in wanted]
        dynamic, span = bound.dynamic(member), range(bound.first_step(member), member.T + 1)
        rerun = Rerun(lambda: dynamic, self._seed, bound.streams(member.T), 0)
        size = max(1, min(_RUNS_AT_ONCE, _NUMBERS_AT_ONCE // dynamic.size()[0]))
        starts = [*range(0, self.runs, size), *range(self.runs, last, size)]
        for start, stop in pairwise([*starts, last]):
            if lacking := [each for each in totals if each.runs == start]:
                for _, t, observed in rerun.blocks(np.arange(start, stop), [span]):
                    for each in lacking:
                        each.add(t, observed)
        self.runs = last
        return {index: self.totals[index].next_rung() for index in wanted}
