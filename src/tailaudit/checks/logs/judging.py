"""A typed bound, judged on logged runs as a study's would be."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from tailaudit.audit.evidence import Evidence, GrowthTest, MeanTest, Needed, TailTest, Trend
from tailaudit.audit.growth import SPAN, trends_in_horizon
from tailaudit.audit.verdict import FALSE_POWER, FALSE_SHARE
from tailaudit.base.errors import InputError
from tailaudit.checks.logs.feeding import Feed, Runs
from tailaudit.checks.logs.question import Question
from tailaudit.checks.logs.ruling import Ruling, Trial
from tailaudit.checks.logs.stops import StoppedFeed
from tailaudit.data.log import Log
from tailaudit.data.table import WARNING
from tailaudit.tails.curves import informative_past
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.sides import Side
from tailaudit.tails.tally import Needs

Limits = TypeVar("Limits", TailTest, MeanTest, Needed)
_NAME = "logged runs"
# Nobody can sabotage the algorithm behind a log, so a control is a false bound on the same runs:
# this share of their mean, or a rate that is faster than theirs.
_CONTROL_SHARE = 0.1


def check_log(log: Log, question: Question) -> Ruling:
    """Judge the steps up to the horizon, by default the last one logged."""
    first, T = question.first_step, question.horizon or int(log.steps[-1])
    if log.steps[-1] < T or first > T:
        option = f"--horizon {T}" if log.steps[-1] < T else f"--from {first}"
        raise InputError(f"{option} is past the last step, t = {min(T, log.steps[-1])}")
    feed = (StoppedFeed if question.bound.stop else Feed)(log, question, T)
    distinct = log.distinct_runs()
    has_copies = len(distinct) < len(log.labels) and not question.allow_copies
    selections: list[Runs] = [slice(None), distinct] if has_copies else [slice(None)]
    needs = feed.needs(selections)
    trusted = (
        "that the runs are independent, and come from the algorithm and setting claimed; no "
        "sabotaged algorithm was run, so the control shows only that these runs can refute"
    )
    found = Ruling(question, [], [], [*log.notes], [trusted], log, needs[-1], len(distinct))
    if feed.terms.constant and feed.event != "mean":
        return _tail(found, feed, selections, needs)

    lacks_steps = len(feed.t) <= T - feed.first_step
    if feed.event != "mean" and lacks_steps and not question.logged_only:
        found.notes.append("some steps were not logged; --logged-only judges just the others")
    elif feed.has_unknowns if feed.event == "mean" else feed.faulty.any():
        found.notes.append(
            f"{WARNING}some values are missing, not finite or logged twice; each counts as "
            "small for the lower limits and the estimate, and as large for the upper limits"
        )
    if has_copies:
        found.notes.append(
            f"the {len(log.labels):,} runs are copies of {len(distinct):,}, so the limits hold "
            "both with the copies and without them; if runs are equal by chance, give "
            "--allow-copies"
        )
    if not feed.terms.constant:
        found.not_checked.append(
            "an algorithm that is tuned to T: shorter horizons are parts of one run"
        )
    if feed.event == "mean" and question.is_lower and question.least is None:
        found.not_checked.append("that X is never negative; if it can be, give --least")
    if lacks_steps:
        found.not_checked.append("steps that were not logged")
    evidence = _means(feed, needs) if feed.terms.constant else [_growth(feed, selections, needs)]
    return replace(found, evidence=evidence)


def _tail(found: Ruling, feed: Feed, selections: list[Runs], needs: list[Needs]) -> Ruling:
    log, question, T = feed.log, feed.question, feed.T
    informative, later, sign = feed.is_informative, None, feed.side.sign
    if (edge := question.edge) and not informative:
        bound, sure = (partial(question.value, each) for each in (question.formula, edge))
        later = informative_past(lambda t: sign * bound(t), lambda t: sign * sure(t), T)

    def test(needs: Needs, is_control: bool = False) -> TailTest:
        assert feed.event != "mean"
        return TailTest.counted(
            needs,
            feed.event,
            question.delta or 0,
            feed.constant,
            experiment=_NAME,
            is_control=is_control,
            informative=informative,
            informative_from=later,
            **_about(feed),
        )

    tests = list(map(test, needs))
    control = _widest([test(feed.control_needs(runs), is_control=True) for runs in selections])
    trial = Trial(_widest(tests), control, needs[0], log, feed.bound, *tests[1:])

    least, most = feed.highest
    is_undecided = (least <= 1 + ROUNDING) & (most > 1 - ROUNDING)
    is_undecided &= ~np.logical_or.reduce(list(feed.faults.values()))
    faults = feed.faults | {
        "too_close_to_call" if log.most is None else "range_crosses": is_undecided
    }
    doubts: dict[str, list[int | str]] = {
        fault: [log.labels[run] for run in np.flatnonzero(runs)]
        for fault, runs in faults.items()
        if runs.any()
    }
    if outside := feed.rows_outside:
        steps = f"t = {question.first_step:,} to {T:,}"
        found.notes.append(f"rows outside {steps}, not judged: {outside:,}")
    if ((feed.last_step < T) & log.ends_blank).all():
        found.notes.append(
            "every run ends in empty cells; if those are not NaN, but steps that were not logged, "
            f"give --horizon {feed.last_step.min()}"
        )
    if question.edge is None:
        option = "--least" if question.is_lower else "--sure"
        found.not_checked.append(
            f"that the bound says more than what holds surely; give that with {option}"
        )
        if -np.inf < feed.largest < np.nanmin(sign * feed.bound) and not is_undecided.any():
            reach = "rises to the least" if question.is_lower else "falls to the largest"
            found.notes.append(f"the bound never {reach} value logged, so it may be vacuous")
    if feed.is_count and feed.unstopped:
        found.notes.append("X is taken to be a count, which cannot fall before its run stops")
    if question.logged_only:
        found.not_checked.append("steps that were not logged: only the logged steps were judged")
    return replace(found, evidence=[trial.test, control], trials=[trial], doubts=doubts)


def _means(feed: Feed, needs: list[Needs]) -> list[Evidence]:
    step = needs[0].t[needs[0].limits[:, 1].argmax()].astype(int)
    mean, when = (
        feed.mean_at(step),
        "at the stop" if feed.question.bound.stop else f"at t = {step:,}",
    )
    claimed = feed.bound[feed.log.steps.searchsorted(step)]
    tests = [
        MeanTest.counted(
            each,
            feed.constant,
            parameters={},
            is_control=False,
            delta=None,
            constant_name="",
            informative=feed.is_informative,
            worst_step=f"the mean of X is {mean:.4g} {when}, where the bound is {claimed:.4g}",
            has_sure=feed.question.sure is not None,
            **_about(feed),
        )
        for each in needs
    ]
    share, false = _CONTROL_SHARE, "a tenth of"
    if feed.side is Side.OVER:
        share, false = FALSE_SHARE, "twice"
    control = {
        "is_control": True,
        "description": f"the same runs against {false} their mean",
        "constant": share * max(0, tests[0].estimate),
        "worst_step": f"the runs are too few to refute {false} their own mean",
    }
    return [test := _widest(tests), test.model_copy(update=control)]


def _growth(feed: Feed, selections: list[Runs], needs: list[Needs]) -> GrowthTest:
    """From the constant that the log needs up to T, and up to two earlier horizons."""
    log, question, T = feed.log, feed.question, feed.T
    earlier = log.steps[log.steps >= max(1, question.first_step)]
    ends = np.unique(np.r_[*(earlier[earlier * n <= T][-1:] for n in (SPAN, math.isqrt(SPAN)))])
    found = {end: Feed(log, question, end).needs(selections) for end in ends.tolist()} | {T: needs}

    def row(end: int, each: list[np.ndarray]) -> Needed:
        about = {"listed": {}, "parameters": {}, "horizon": end, "delta": question.delta}
        return _widest([Needed.within(limits, **about) for limits in each])

    needed = [row(end, [own.overall for own in each]) for end, each in found.items()]
    trends = list(trends_in_horizon(needed))
    if feed.first_step < T:
        final = [row(end, [own.final for own in each]) for end, each in found.items()]
        trends += trends_in_horizon(final, "t")
    return GrowthTest(
        check=_NAME,
        description=_NAME,
        constant_name="1/" * (feed.side is Side.OVER) + feed.terms.name,
        alpha=4 * len(found) * question.alpha,
        needed=needed,
        trends=trends,
        control=_against_faster_rate(trends[0]) if trends else None,
    )


def _about(feed: Feed) -> dict[str, Any]:
    steps = {"first_step": feed.first_step, "horizon": feed.T}
    bound, named = feed.question.bound, {"check": _NAME, "description": _NAME}
    side = {"side": bound.side, "is_inverted": feed.side is Side.OVER}
    stops = {"stop": bound.stop, "unstopped": feed.unstopped, "is_count": feed.is_count}
    return {**named, "alpha": feed.question.alpha, **steps, **side, **stops}


def _widest(each: Sequence[Limits]) -> Limits:
    """With limits that hold if equal runs are copies, and also if they are equal by chance."""
    update: dict[str, float | None] = {"lower": min(item.lower for item in each)}
    for name in ("upper", "smallest_constant", "first_failure"):
        if hasattr(each[0], name):
            values = [getattr(item, name) for item in each]
            update[name] = None if None in values else max(values)
    return each[0].model_copy(update=update)


def _against_faster_rate(trend: Trend) -> Trend:
    return trend if trend.exponent is None else trend.steeper(FALSE_POWER - trend.exponent)
