"""The panels of a claim that judges each run once: after a single step, or where it stops."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.report.panels import Panel, Series, shares, tail_panel
from tailaudit.report.style import BLACK, GREY, OBSERVED, PAPER, verbatim
from tailaudit.tails.sides import Side

ONCE_CAPTION = (
    "The share of the hardest instance's first runs that lie beyond each value, against the "
    "bound. A bound on the tail claims that this curve stays below it."
)
_CLAIMED_POINTS, _LARGEST_DELTA = 60, 0.5


def once_panels(bound: StudyBound, found: Measured, lead: str) -> list[Panel]:
    """The tail of the quantity, and for a stop also how long the runs go on."""
    member, (values, steps) = found.member, found.ends
    if bound.path or (bound.stop and not bound.is_fixed):
        panels = [needed_tail(bound, found, lead.strip())]
    else:
        if found.is_count:  # A run that is still going lies beyond every count that was seen.
            values = np.where(steps > 0, values, np.nanmax(values, initial=member.T))
        panels = [tail_curve(bound, member, values, lead)]
    if bound.stop and not (found.is_count and bound.bound.quantity == "t"):
        going = shares(np.where(steps > 0, steps, member.T + 1))
        parts = [going, Series("horizon", member.T, None, BLACK, ":")]
        labels = {"xlabel": "step $t$", "ylabel": "share of runs that reach it"}
        panels.append(tail_panel(parts, title=f"{lead}When the runs stop", **labels))
    return panels


def tail_curve(bound: StudyBound, member: Member, values: np.ndarray, lead: str) -> Panel:
    """The share of runs beyond each value. A run that did not stop has NaN, and counts as none."""
    sign, name = bound.side.sign, verbatim(bound.bound.quantity)
    name = "the stopping time" if bound.stop and name == "t" else name
    known = np.where(np.isnan(values), -np.inf, sign * values)
    curve = shares(known)
    is_few = len(np.unique(known)) < 3  # As with an error that is 0 or 1, which needs its jumps.
    look = replace(
        curve, label=f"the first {len(values):,} runs", x=sign * curve.x, width=1.4 + is_few
    )
    parts = [look, *_claimed(bound, member, values)]
    ylabel = f"share of runs {'below' if bound.is_lower else 'above'} it"
    at = f", δ = {member.delta:g}" * (bound.family.differs_by_delta and not bound.ignores_delta)
    title = f"{lead}The tail{' at the stop' * bool(bound.stop)}{at}"
    return tail_panel(parts, title=title, xlabel=name, ylabel=ylabel, ylim=(0.5 / len(values), 2))


def _claimed(bound: StudyBound, member: Member, values: np.ndarray) -> list[Series]:
    def at(delta: float) -> float:
        return float(bound.curve(replace(member, delta=delta))(np.array([float(member.T)]))[0])

    if bound.event in ("mean", "always"):
        parts = [Series("bound", at(member.delta), None, PAPER, width=2)]
        if bound.event == "mean" and not np.isnan(values).any():
            parts.append(Series("mean", values.mean(), None, OBSERVED, "--"))
        return parts
    point = Series(f"bound at δ = {member.delta:g}", at(member.delta), member.delta, PAPER, "o")
    if bound.family.differs_by_delta or not bound.depends_on_delta:
        return [point, Series("", point.x, None, GREY, ":", width=1)]
    points = []
    for delta in np.geomspace(1 / len(values), _LARGEST_DELTA, _CLAIMED_POINTS).tolist():
        with suppress(InputError):  # The formula need be defined only where it is tested.
            if bound.covers(delta, partial(replace, member, delta=delta)):
                points.append((at(delta), delta))
    x, y = np.reshape(points, (-1, 2)).T
    return [Series("bound, for each δ", x, y, PAPER, width=2), point]


def constant_in_words(bound: StudyBound) -> str:
    """For an axis."""
    return bound.constant_name or ("factor on the bound" if bound.constant == 1 else "constant")


def needed_tail(bound: StudyBound, found: Measured, title: str) -> Panel:
    """The share of runs that cross with each constant, at the one step that is judged."""
    crossing, constant = shares(found.needs.ordered), bound.constant or 1
    if bound.side is Side.OVER:
        crossing, constant = replace(crossing, x=1 / crossing.x), 1 / constant
    chance = None if bound.event == "always" else found.member.delta
    claimed = Series(
        "claimed: the line passes below", constant, chance, PAPER, "o" if chance else "-"
    )
    labels = {"title": title, "xlabel": constant_in_words(bound), "xlim": (0, None)}
    return tail_panel([crossing, claimed], **labels)
