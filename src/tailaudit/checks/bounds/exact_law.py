"""Decide a sampled test, or its first steps, from the exact law of its instance."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from tailaudit.audit.evidence import MeanTest, TailTest
from tailaudit.audit.family import Member
from tailaudit.audit.verdict import FALSE_SHARE, breaks
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.holding import hold
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.branching import NoLawError, Paths
from tailaudit.simulation.functions import FUNCTIONS
from tailaudit.simulation.streams import Streams
from tailaudit.tails.event import TailEvent
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.sides import HUGE
from tailaudit.tails.tally import Held

#: The most steps whose outcomes are listed.
LONGEST_LAW = 64
_COMPARED_RUNS, _COMPARED_NUMBERS = 2**15, 2**21


class _OtherLawError(Exception):
    """The step does something else with stand-ins for its draws than with real ones."""


def exactly(
    bound: StudyBound,
    member: Member,
    test: TailTest | MeanTest,
    calls: int,
    last: int = LONGEST_LAW,
) -> TailTest | MeanTest:
    """The test with what the law shows, as far as `calls` calls of the user's step reach, and no
    further than the step `last`.

    A law is not believed if it lies outside the sample's limits, or lacks a value that a run takes.
    """
    if bound.stop:
        return test
    rows = []
    try:
        with suppress(NoLawError):
            for row in _by_step(bound, member, test.constant, calls, min(last, LONGEST_LAW)):
                rows.append(row)
    except _OtherLawError:
        return test
    if isinstance(test, TailTest) and (not rows or rows[-1][0] < member.T):
        rows = _from_own_law(bound, member) or rows
    if not rows:
        return test
    steps, surely, possibly, *more = np.transpose(rows)
    is_whole, worst = steps[-1] == member.T, int(surely.argmax())
    upper = math.inf if test.upper is None else test.upper
    if surely[worst] > upper * (1 + ROUNDING) or (is_whole and possibly.max() < test.lower):
        return test
    claimed = test.constant if isinstance(test, MeanTest) else test.delta
    failing = steps[surely > claimed * (1 + ROUNDING)]
    if not (is_whole or len(failing)):
        # Steps that are judged apart and pass need no more runs.
        is_tied = test.kind == "tail" and bound.bound.strict and _ties(possibly.max(), claimed)
        has_passed = not is_tied and possibly.max() <= claimed * (1 + ROUNDING)
        is_settled = has_passed and not bound.is_at_once
        return test.model_copy(update={"exact_to": int(steps[-1])}) if is_settled else test
    lower, upper = float(surely[worst]), float(possibly.max()) if is_whole else upper
    update: dict[str, Any] = {"exact_to": int(steps[-1]), "is_exact": True}
    update["first_failure"] = int(failing[0]) if len(failing) else None
    if isinstance(test, MeanTest):
        figures = bound.in_figures(steps[worst], *(column[worst] for column in more))
        update |= {"lower": lower, "estimate": lower, "upper": upper if upper < HUGE else None}
        return test.model_copy(update=update | {"worst_step": f"the mean of {figures}"})
    if _ties(lower, claimed):
        lower = claimed
    if _ties(upper, claimed):
        upper = claimed if bound.bound.strict else math.nextafter(claimed, 0)
    update |= {"lower": min(lower, upper), "upper": upper}
    update["step"] = None if bound.is_at_once else int(steps[worst])
    return with_constants(test.model_copy(update=update), more[0].max() > claimed)


def with_constants(test: TailTest, refutes_half: bool) -> TailTest:
    """Once its limits are narrower than those from which its constants were found."""
    smallest, forced = test.smallest_constant, test.forced or 0
    if test.upper < test.delta and smallest is not None:
        smallest = min(smallest, test.constant)
    if refutes_half or breaks(test):
        forced = max(forced, test.constant * (1 if breaks(test) else FALSE_SHARE * (1 + ROUNDING)))
    return test.model_copy(update={"smallest_constant": smallest, "forced": forced or None})


def crossings(held: Held, constant: float) -> np.ndarray:
    """`[kind, run, step]`: whether it surely crosses, may cross, and surely crosses half."""
    least, most = held.levels(constant)
    limit = constant * (1 + ROUNDING)
    return np.array([least > limit, most > constant * (1 - ROUNDING), least > FALSE_SHARE * limit])


def _by_step(
    bound: StudyBound, member: Member, constant: float, calls: int, last: int
) -> Iterator[list[float]]:
    """Each judged step, with the chances of its `crossings`, or the constant that its mean needs
    twice over and then the mean, the shape and the rest.
    """
    if (first := bound.first_step(member)) > last:
        return
    guarded, shares = bound.guarded(member), FUNCTIONS[bound.family.function_of(member)]
    paths, crossed = Paths(bound.family.build(member), shares, calls), np.zeros(3)
    runs = max(1, min(_COMPARED_RUNS, _COMPARED_NUMBERS // guarded.size()[0]))
    state, streams = guarded.init(runs), Streams.for_runs(0, "exact law", 0, runs)
    is_followed = np.ones(runs, bool)
    for step in range(1, min(member.T, last) + 1):
        if len(paths.chance):
            paths.step(step)
        guarded.advance(state, streams, step - 1, step)
        if step < first:
            continue
        if not len(paths.chance):
            yield [step, *crossed]
            continue
        observed = {name: now[:, None] for name, now in guarded.observe(paths.state).items()}
        if not np.isfinite(observed["X"]).all():
            return
        sampled = {name: now[:, None] for name, now in guarded.observe(state).items()}
        if not _is_among(sampled["X"][is_followed, 0], observed["X"][:, 0]):
            raise _OtherLawError
        held = hold(bound, member, t := np.array([float(step)]), observed)
        if bound.event == "mean":
            mean = paths.chance @ held.least
            needed = held.of_mean([mean] * 3, constant)[0, 1]
            yield [step, needed, needed, mean[0], held.shape[0], held.rest[0]]
            continue
        kinds = crossings(held, constant)[:, :, 0]
        yield [step, *(crossed + kinds @ paths.chance)]
        if bound.is_at_once:
            if (kinds[1] & ~kinds[0]).any():  # A tie would have to be carried along.
                return
            crossed += paths.chance[kinds[0]].sum()
            paths.keep(~kinds[0])
            is_followed &= ~crossings(hold(bound, member, t, sampled), constant)[1, :, 0]


def _is_among(values: np.ndarray, listed: np.ndarray) -> bool:
    """Up to rounding, in which compiled code and Python differ."""
    listed, slack = np.sort(listed), ROUNDING * (np.abs(values) + np.abs(listed).max())
    below, up_to = listed.searchsorted(values - slack), listed.searchsorted(values + slack, "right")
    return bool(np.all(below < up_to))


def _from_own_law(bound: StudyBound, member: Member) -> list[list[float]]:
    """As `_by_step`, for a single event and a dynamic that has an `exact_law`."""
    first = bound.first_step(member)
    if not bound.is_product or not (bound.is_at_once or first == member.T):
        return []
    if (law := bound.guarded(member).exact_law()) is None:
        return []
    with suppress(InputError):  # It does not reach so far.
        chance = math.exp(law.log_tail(TailEvent(bound.curve(member), first, member.T)))
        return [[member.T, chance, chance, 0]]
    return []


def _ties(chance: Any, delta: float) -> bool:
    return bool(abs(chance - delta) <= ROUNDING * delta)
