"""The panels of a claim over a family: its hardest instance, what is needed, and the search."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from tailaudit.audit.evidence import GrowthTest
from tailaudit.audit.growth import coordinates, series
from tailaudit.audit.growth_summary import exponent_limits, power
from tailaudit.audit.result import ClaimResult, FailingInstance, Judgement
from tailaudit.audit.scope import parameters_in_words
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.space import marks
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import Tried
from tailaudit.report.once_panels import ONCE_CAPTION, constant_in_words, needed_tail, once_panels
from tailaudit.report.panels import (
    Band,
    Panel,
    Series,
    needed_panel,
    runs_panel,
)
from tailaudit.report.style import BLACK, GREY, MARKERS, OBSERVED, PAPER, SERIES, verbatim
from tailaudit.tails.sides import HUGE, Side
from tailaudit.tails.tally import Needs

_MOST_LABELS, _TITLE_CHARACTERS = 6, 42


def family_caption(bound: StudyBound) -> str:
    first = (
        "The constant that the hardest instances need, with confidence limits at level 1e-6. A "
        "level or falling line agrees with the claimed rate."
        if bound.constant is None
        else "The hardest instance on its first fresh runs, against the bound and as the constant "
        "that it needs, with confidence limits at level 1e-6."
    )
    first = ONCE_CAPTION if bound.constant and (bound.stop or bound.is_one_shot) else first
    searched = (
        " Each dot is an instance that the search tried on a few runs, at the horizon of the "
        "hardest; the axis gives each decade near an end of the range the same room."
    )
    return first + searched * bool(bound.family.ranges)


def family_panels(
    check: FamilyBound, result: ClaimResult, judgement: Judgement, settings: Settings, lead: str
) -> tuple[list[Panel], str]:
    """The panels of one reading, and the words that name its instance in the figure's heading.

    `lead` starts their titles. A repair names its instance there, and leaves out its search.
    """
    bound, named = check.bound, None if check.bound.is_repair else result.counterexample
    found = [survey.read() for survey in check.surveys(settings) if not survey.is_control]
    measured = [each for own in found for each in own.measured]
    hardest = max(measured, key=lambda each: _rank(each, named))
    where = parameters_in_words(hardest.member.parameters)
    if bound.is_repair and where:
        lead = verbatim(textwrap.fill(f"{lead.strip()}, at {where}", _TITLE_CHARACTERS)) + "\n"
    if growth := next((e for e in judgement.evidence if isinstance(e, GrowthTest)), None):
        places = [coordinates(row) for row in growth.needed]
        varied = [n for n in places[0] if n != "T" and len({place[n] for place in places}) > 1]
        panels = [growth_panel(growth, name, lead) for name in ("T", *varied)]
    elif bound.stop or bound.is_one_shot:
        panels = once_panels(bound, hardest, lead)
    else:
        panels = [_against_the_bound(bound, hardest, measured, lead)]
    if not (growth or bound.only_at_horizon or bound.is_one_shot):
        needs = hardest.needs
        kept = np.isin(needs.t, hardest.shown[0]) | (needs.limits[:, 0] == needs.overall[0])
        title = (
            f"{lead}{_needed(bound).capitalize()} {'up to' if bound.is_at_once else 'at'} each step"
        )
        labels = {"title": title, "ylabel": f"{_needed(bound)} {constant_in_words(bound)}"}
        panels.append(steps_panel(needs, bound.constant, kept, bound.side is Side.OVER, **labels))
    if bound.is_repair:
        return panels, ""
    has_formula = isinstance(bound.study.horizon, str)
    tried = [
        t for own in found for t in own.tried if has_formula or t.members[0].T == hardest.member.T
    ]
    if any(hardness > 0 for each in tried for hardness in each.hardness):
        panels += [_search(bound, name, tried, hardest) for name in bound.family.ranges]
    is_named = named is not None and named.parameters == hardest.member.parameters
    words = f"; {'counterexample' if is_named else 'hardest instance'} {where}" * bool(where)
    if named and named.delta in bound.deep_deltas:
        words += f". It fails at delta = {named.delta:g}: see the figure of deep tails"
    return panels, words


def growth_panel(test: GrowthTest, name: str, lead: str = "") -> Panel:
    """The constant that a bound needs, against the horizon, delta or a listed parameter."""
    longest = max(row.horizon for row in test.needed)
    rows = [row for row in test.needed if name == "T" or row.horizon == longest]
    lines = series([row for row in rows if 0 < row.estimate < HUGE], name)
    lines = {where: own for where, own in lines.items() if len(own) > 1} or lines
    values = [coordinates(row)[name] for own in lines.values() for row in own]
    is_numeric = not any(isinstance(value, str | bool) for value in values)
    parts = []
    for index, (where, own) in enumerate(lines.items()):
        label = ", ".join(p for p in where.split(", ") if not p.startswith("T = "))
        x = [v if is_numeric else verbatim(str(v)) for v in (coordinates(r)[name] for r in own)]
        look = SERIES[index % len(SERIES)], MARKERS[index % len(MARKERS)] + "-"
        limits = np.array([(max(r.lower, r.estimate / 10), r.upper or r.estimate) for r in own]).T
        label = verbatim(label) * (len(lines) <= _MOST_LABELS)
        parts.append(Series(label, x, [row.estimate for row in own], *look, limits=limits))
    in_name = [trend for trend in test.trends if name in re.findall(r"\w+", trend.variable)]
    if trends := [trend for trend in in_name if trend.exponent is not None]:
        steepest = max(trends, key=lambda trend: (trend.must_be_level, trend.exponent))
        lead += f"Steepest: {power(steepest)}\nexponent {exponent_limits(steepest)}"
    is_log = bool(values) and is_numeric and min(values) > 0
    return needed_panel(
        parts,
        is_log=True,
        xscale="log" if is_log else "linear",
        ticks={value: f"{value:,.7g}" for value in values} if is_log else None,
        xlabel=name + f", at T = {longest:,}" * (name != "T"),
        ylabel=f"needed {test.constant_name}",
        title=lead,
    )


def steps_panel(
    needs: Needs,
    claimed: float | None,
    kept: np.ndarray | slice = slice(None),
    is_inverted: bool = False,
    **settings: Any,
) -> Panel:
    """The constant that some runs need, with its limits, at the steps that are `kept`."""
    limits = np.where(np.abs(needs.limits[kept]) < HUGE, np.maximum(needs.limits[kept], 0), np.nan)
    if is_inverted:
        limits, claimed = _inverse(limits[:, ::-1]), claimed and 1 / claimed
    t, (lower, estimate, upper) = needs.t[kept], limits.T
    parts: list[Series | Band] = [
        Band("limits", t, lower, np.where(np.isnan(upper), estimate, upper), OBSERVED, 0.25),
        Series("estimate", t, estimate, form="o-" if len(t) < 8 else "-"),
    ]
    if len(hopeless := needs.t[needs.limits[:, 0] >= HUGE]):
        parts.append(Series("no constant suffices", hopeless[0], None, BLACK, "--"))
    scale = "log" if needs.t[0] > 0 else "linear"
    return needed_panel(parts, claimed, xscale=scale, xlabel="step $t$", **settings)


def _rank(each: Measured, named: FailingInstance | None) -> tuple[bool, float]:
    member = each.member
    is_named = named is not None and (named.parameters, named.T) == (member.parameters, member.T)
    is_sampled = named is not None and named.delta in (None, member.delta)
    return is_named, each.needs.overall[0] + HUGE * 3 * is_sampled


def _needed(bound: StudyBound) -> str:
    return "allowed" if bound.side is Side.OVER else "needed"


def _inverse(constants: np.ndarray) -> np.ndarray:
    return 1 / np.where(constants > 0, constants, np.nan)


def _against_the_bound(
    bound: StudyBound, hardest: Measured, measured: Sequence[Measured], lead: str
) -> Panel:
    """In the theorem's own form. A claim about t = T alone is drawn across the horizons."""
    shown, delta, constant = hardest.shown, hardest.member.delta, bound.constant or 1
    if bound.only_at_horizon and len(bound.horizons) == 1 and bound.event == "last":
        return needed_tail(bound, hardest, f"{lead}At $T$ = {hardest.member.T:,}")
    if bound.only_at_horizon:
        alike = [each for each in measured if each.member.delta == delta]
        by_horizon = {m.member.T: m for m in sorted(alike, key=lambda m: m.needs.overall[0])}
        shown = np.hstack([by_horizon[horizon].shown for horizon in sorted(by_horizon)])
    t, centre, values, claimed = (
        shown[0],
        shown[1],
        shown[2::3],
        bound.side.bound(constant, shown[3::3], shown[4::3]),
    )
    form = "o-" if len(t) < 8 else "-"
    share, extreme = (delta, "lowest") if bound.is_lower else (1 - delta, "highest")
    label = {"mean": "mean", "always": f"{extreme} run"}.get(bound.event, f"{share:.10g} quantile")
    return runs_panel(
        [
            *[Series("single runs", t, values, GREY, width=0.5)] * (not bound.only_at_horizon),
            Series("bounds of three runs" if bound.path else "bound", t, claimed, PAPER, form),
            Series(label, t, centre, OBSERVED, form),
        ],
        title=f"{lead}Against the bound" + f", δ = {delta:g}" * (not bound.ignores_delta),
        xlabel="horizon $T$" if bound.only_at_horizon else "step $t$",
        ylabel=verbatim(bound.bound.quantity),
    )


def _search(bound: StudyBound, name: str, tried: Sequence[Tried], hardest: Measured) -> Panel:
    own = marks(*bound.family.ranges[name])
    members = [hardest.member, *(member for each in tried for member in each.members)]
    places = np.interp([float(m.parameters[name]) for m in members], own, np.arange(len(own)))
    hardness = np.maximum(np.concatenate([each.hardness for each in tried]), 0)
    x, is_finite, claimed = places[1:], hardness < HUGE, bound.constant
    if is_inverted := bound.side is Side.OVER and claimed is not None:
        hardness, claimed = _inverse(hardness), 1 / (claimed or 1)
    top = 0 if is_inverted else 1.15 * hardness[is_finite].max(initial=claimed or 1)
    has_horizon = not (bound.is_one_shot or bound.stop or isinstance(bound.study.horizon, str))
    ticks = np.unique(np.linspace(0, len(own) - 1, 5).round().astype(int))
    hopeless = "no constant suffices" * (not is_finite.all())
    return needed_panel(
        [
            Series("", x[is_finite], hardness[is_finite], form="."),
            Series(hopeless, x[~is_finite], np.full(sum(~is_finite), top), form="^"),
            Series("", places[0], None, BLACK, ":", width=1),
        ],
        claimed,
        ticks={tick: f"{own[tick]:,.7g}" for tick in ticks},
        title="The search" + f", at $T$ = {hardest.member.T:,}" * has_horizon,
        xlabel=name,
        ylabel=f"{_needed(bound)} {constant_in_words(bound)}",
    )
