"""The figure of a claim over a family: its hardest instance, the search, and what is needed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tailaudit.audit.evidence import GrowthTest
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.scope import parameters_in_words
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.evolution import marks
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.study_bound import StudyBound, space_of
from tailaudit.checks.bounds.survey import Tried, surveys
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.growth_panels import draw_growth, growth_axes, plain_log_axis
from tailaudit.tails.tally import HUGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_IN_A_ROW = 3


def family_figure(check: FamilyBound, settings: Settings) -> Drawing:
    bound, path = check.bound, claim_path(settings, check.bound.id)
    honest = [survey for survey in surveys(bound, settings) if not survey.is_control]

    def draw(figure: "Figure") -> None:
        result, found = ClaimResult.read(path), [survey.read() for survey in honest]
        measured = [each for own in found for each in own.measured]
        hardest = max(measured, key=lambda each: _rank(each, result))
        growth = next((e for e in result.printed.evidence if isinstance(e, GrowthTest)), None)
        names = growth_axes(growth) if growth else []
        over_steps = 0 if growth else 1 if bound.only_at_horizon else 2
        panels = iter(_panels(figure, len(names) + over_steps + len(bound.family.ranges)))
        for name in names if growth else ():
            assert growth is not None
            draw_growth(next(panels), growth, name)
        if over_steps:
            _draw_hardest(next(panels), bound, hardest, measured)
        if over_steps == 2:
            _draw_needs(next(panels), bound, hardest)
        tried = [t for own in found for t in own.tried if t.members[0].T == hardest.member.T]
        for name in space_of(bound.family).ranges:
            _draw_search(next(panels), bound, name, tried, hardest)
        where = parameters_in_words(hardest.member.parameters)
        role = "counterexample" if result.printed.verdict == "refuted" else "hardest instance"
        title = f"{bound.id}: {result.printed.verdict}" + f"; {role} {where}" * bool(where)
        if (named := result.counterexample) and named.delta in bound.deep_deltas:
            title += f", at delta = {named.delta:g}: see the figure of deep tails"
        figure.suptitle(title, x=0.01, ha="left", parse_math=False, wrap=True)

    first = (
        "The constant that the hardest instances need, with confidence limits at level 1e-6. A "
        "level or falling line agrees with the claimed rate."
        if bound.constant is None
        else "The hardest instance on fresh runs, against the bound and as the constant that it "
        "needs, with confidence limits at level 1e-6."
    )
    searched = (
        " Each dot is an instance that the search tried on a few runs, at the horizon of the "
        "hardest; the axis gives each decade near an end of the range the same room. A "
        "triangle marks an instance for which no constant suffices."
    )
    return Drawing(
        name=bound.id,
        caption=first + searched * bool(bound.family.ranges),
        inputs=[path, *(survey.path for survey in honest)],
        draw=draw,
        size=(10.5, 3.7),
        claims=[bound.id],
    )


def _rank(each: Measured, result: ClaimResult) -> tuple[bool, float]:
    named, member = result.counterexample, each.member
    is_named = named is not None and (named.parameters, named.T) == (member.parameters, member.T)
    is_sampled = named is not None and named.delta in (None, member.delta)
    return is_named, each.needs.overall[0] + HUGE * 3 * is_sampled


def _panels(figure: "Figure", count: int) -> list["Axes"]:
    across = 2 if count == 4 else min(count, _IN_A_ROW)
    down = -(-count // across)
    figure.set_figheight(0.4 + 3.2 * down)
    return [figure.add_subplot(down, across, index + 1) for index in range(count)]


def _draw_hardest(
    axes: "Axes", bound: StudyBound, hardest: Measured, measured: Sequence[Measured]
) -> None:
    """In the theorem's own form. A claim about t = T alone is drawn across the horizons."""
    shown, delta = hardest.shown, hardest.member.delta
    if bound.only_at_horizon and len(bound.horizons) == 1 and bound.event == "last":
        _draw_tail(axes, bound, hardest)
        return
    if bound.only_at_horizon:
        alike = [each for each in measured if each.member.delta == delta]
        by_horizon = {m.member.T: m for m in sorted(alike, key=lambda m: m.needs.overall[0])}
        shown = np.hstack([by_horizon[horizon].shown for horizon in sorted(by_horizon)])
    t, centre, *single = shown
    look: dict[str, Any] = {"marker": "o"} if len(t) < 8 else {}
    for run in range(0, len(single), 3):
        values, shape, rest = single[run : run + 3]
        if not bound.only_at_horizon:
            axes.plot(t, values, color=style.GREY, linewidth=0.5, label="single runs" * (run == 0))
        if run == 0 or bound.path:
            label = "bounds of three runs" if bound.path else "bound"
            claimed = (bound.constant or 1) * shape + rest
            axes.plot(t, claimed, color=style.PAPER, label=label * (run == 0), **look)
    label = "mean" if bound.event == "mean" else f"{1 - delta:.10g} quantile"
    axes.plot(t, centre, color=style.OBSERVED, label=label, **look)
    axes.set(xscale="log", xlabel="horizon $T$" if bound.only_at_horizon else "step $t$")
    axes.tick_params(which="minor", labelbottom=False)
    axes.set_ylabel(bound.bound.quantity, parse_math=False)
    positive = np.r_[centre, claimed]
    positive = positive[np.isfinite(positive) & (positive > 0)]
    if len(positive) and centre.min() >= 0 and positive.max() > 10 * positive.min():
        axes.set(yscale="log", ylim=(positive.min() / 10, positive.max() * 3))
    axes.set_title("Against the bound" + f", $\\delta$ = {delta:g}" * (not bound.ignores_delta))
    axes.legend()


def _draw_tail(axes: "Axes", bound: StudyBound, hardest: Measured) -> None:
    """For a claim about one step: how many runs exceed each multiple of the bound's shape."""
    needed, delta = hardest.needs.ordered[::-1], hardest.member.delta
    shares = np.arange(1, len(needed) + 1) / len(needed)
    kept = (needed > 0) & (needed < HUGE)
    axes.step(needed[kept], shares[kept], where="pre", color=style.OBSERVED, label="runs")
    axes.plot(
        bound.constant or 1, delta, "o", color=style.PAPER, label="claimed: the line passes below"
    )
    axes.set(yscale="log", ylim=(shares[0] / 2, 1.5), xlim=(0, None))
    axes.set_xlabel(_constant_label(bound), parse_math=False)
    axes.set(ylabel="share of runs that cross", title=f"At $T$ = {hardest.member.T:,}")
    axes.legend()


def _constant_label(bound: StudyBound) -> str:
    return bound.constant_name or ("factor on the bound" if bound.constant == 1 else "constant")


def _draw_needs(axes: "Axes", bound: StudyBound, hardest: Measured) -> None:
    needs = hardest.needs
    kept = np.isin(needs.t, hardest.shown[0]) | (needs.limits[:, 0] == needs.overall[0])
    limits = np.where(np.abs(needs.limits[kept]) < HUGE, np.maximum(needs.limits[kept], 0), np.nan)
    t, (lower, estimate, upper) = needs.t[kept], limits.T
    band = np.where(np.isnan(upper), estimate, upper)
    axes.fill_between(t, lower, band, color=style.OBSERVED, alpha=0.25, linewidth=0, label="limits")
    axes.plot(t, estimate, color=style.OBSERVED, label="estimate")
    if len(hopeless := needs.t[needs.limits[:, 0] >= HUGE]):
        axes.axvline(hopeless[0], color=style.BLACK, linestyle="--", label="no constant suffices")
    axes.set(xscale="log", xlabel="step $t$", xlim=(needs.t[0], max(2, needs.t[-1])))
    axes.tick_params(which="minor", labelbottom=False)
    axes.set_title(f"Needed {'up to' if bound.is_at_once else 'at'} each step")
    _constant_axis(axes, bound, estimate)
    axes.legend()


def _draw_search(
    axes: "Axes", bound: StudyBound, name: str, tried: Sequence[Tried], hardest: Measured
) -> None:
    own = marks(*bound.family.ranges[name])
    places = np.arange(len(own))
    values = [float(member.parameters[name]) for each in tried for member in each.members]
    hardness = np.concatenate([each.hardness for each in tried])
    x, is_finite = np.interp(values, own, places), hardness < HUGE
    shown = np.maximum(hardness[is_finite], 0)
    axes.plot(x[is_finite], shown, ".", color=style.OBSERVED, alpha=0.5)
    if not is_finite.all():
        top: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
        axes.plot(x[~is_finite], x[~is_finite] * 0 + 0.98, "^", color=style.OBSERVED, **top)
    chosen = np.interp(float(hardest.member.parameters[name]), own, places)
    axes.axvline(chosen, color=style.BLACK, linestyle=":", linewidth=1)
    ticks = np.unique(np.linspace(0, len(own) - 1, 6).round().astype(int))
    axes.set_xticks(ticks, [f"{mark:.6g}" for mark in own[ticks]])
    axes.set_xlabel(name, parse_math=False)
    axes.set_title(f"The search, at $T$ = {hardest.member.T:,}")
    _constant_axis(axes, bound, shown)


def _constant_axis(axes: "Axes", bound: StudyBound, values: np.ndarray) -> None:
    axes.set_ylabel(f"needed {_constant_label(bound)}", parse_math=False)
    top = np.nanmax(np.r_[values, 0]) or 1
    if bound.constant:
        axes.axhline(bound.constant, color=style.PAPER, label=f"claimed: {bound.constant:g}")
    low, high = sorted([top, bound.constant or top])
    if high > 10 * low:
        axes.set(yscale="log", ylim=(low / 30, high * 3))
        plain_log_axis(axes.yaxis)
    else:
        axes.set_ylim(0, 1.25 * high)
