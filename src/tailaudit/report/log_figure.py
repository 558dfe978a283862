"""The figure of `tailaudit check`: the runs under the bound, and how close they come to it."""

import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from tailaudit.audit.evidence import GrowthTest, MeanTest
from tailaudit.base.storage import replacing
from tailaudit.checks.logs.needed import NeededRuling
from tailaudit.checks.logs.ruling import JudgedRuns, Ruling
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.growth_panels import draw_growth
from tailaudit.report.tail_panels import draw_paths
from tailaudit.tails.quantiles import LEVELS, SHOWN_PATHS
from tailaudit.tails.tally import HUGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STEPS_SHOWN = 200
# These keep the memory small. With many runs fewer steps are shown, and long lines are thinned.
_MOST_VALUES, _MOST_POINTS = 5 * 10**6, 10**5
# Matplotlib's margins and ticks overflow near the largest float.
_LARGEST_DRAWN, _LARGE_UNIT = 1e150, 1e200
_BELOW: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17)}


def save_figure(ruling: Ruling, path: Path) -> None:
    """`path` ends in .png or .pdf."""

    def draw(figure: "Figure") -> None:
        statement, judged = ruling.statement, ruling.hardest
        figure.suptitle(
            f"{statement.bound.text[:70]} at delta = {statement.delta:g}, {statement.event} event, "
            f"{judged.test.experiment}: {ruling.verdict}"
        )
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _draw_runs(left, judged)
        _draw_ratios(right, judged)

    _save(draw, path)


def save_needs_figure(ruling: NeededRuling, bound: str, path: Path) -> None:
    def draw(figure: "Figure") -> None:
        figure.suptitle(f"{bound[:70]}, logged runs: {ruling.verdict}")
        axes, test, needs = figure.subplots(), ruling.evidence[0], ruling.needs
        if isinstance(test, GrowthTest):
            draw_growth(axes, test, "T")
            return
        assert isinstance(test, MeanTest)
        lower, estimate, upper = np.where(needs.limits < HUGE, needs.limits, np.nan).T
        axes.plot(needs.t, estimate, ".-", color=style.OBSERVED, label="estimate")
        axes.plot(needs.t, np.c_[lower, upper], color=style.GREY, label=["limits", None])
        axes.axhline(test.constant, color=style.PAPER, label=f"claimed: {test.constant:g}")
        axes.set(xlabel="step $t$", ylabel="constant that the mean needs up to $t$", ylim=(0, None))
        axes.set_xscale("log" if needs.t[0] > 0 else "linear")
        axes.legend()

    _save(draw, path)


def _save(draw: Callable[["Figure"], None], path: Path) -> None:
    with TemporaryDirectory() as folder, replacing(path) as scratch:
        both = {suffix: Path(folder, f"check{suffix}") for suffix in (".png", ".pdf")}
        style.save(Drawing("check", "", [], draw, (10.0, 4.2)), *both.values())
        scratch.write_bytes(both[path.suffix.lower()].read_bytes())


def _draw_runs(axes: "Axes", judged: JudgedRuns) -> None:
    log, test = judged.log, judged.test
    # Violating runs come first, and each brings the step at which it is furthest above the bound.
    paths = np.argsort(~judged.crossings.surely.any(axis=1), kind="stable")[:SHOWN_PATHS]
    most = np.clip(_MOST_VALUES // test.runs, 1, _STEPS_SHOWN)
    shown = _spread(int((log.steps <= test.horizon).sum()), most, len(log.steps))
    excess = log.values_at(log.steps, paths) - judged.bound
    shown[np.where(np.isfinite(excess), excess, -np.inf).argmax(axis=1)] = True
    t, bound, values = log.steps[shown], judged.bound[shown], log.values_at(log.steps[shown])
    values[np.isinf(values)] = np.nan
    largest = max(np.fmax.reduce(np.abs(numbers), None, initial=0) for numbers in (values, bound))
    unit = _LARGE_UNIT if largest > _LARGEST_DRAWN else 1
    values, bound = values / unit, bound / unit

    with warnings.catch_warnings(action="ignore"):  # A step may have no finite value.
        quantiles = np.nanquantile(values, LEVELS, axis=0)
    tails = {"t": t} | {f"X q{level}": row for level, row in zip(LEVELS, quantiles, strict=True)}
    tails |= {f"X run {rank}": values[run] for rank, run in enumerate(paths)}
    if test.informative:
        test = test.model_copy(update={"informative_from": 1})
    symbol = "$X_t$" if unit == 1 else f"$X_t$, in units of {unit:g}"
    draw_paths(axes, test, tails, {"t": t, "bound": bound, "sure": t * np.nan}, "X", symbol)
    if np.isfinite(bound).sum() == 1:
        axes.plot(t, bound, color=style.PAPER, marker="o", clip_on=False)
    axes.set_title(f"{test.runs:,} runs and the bound")
    axes.legend(ncols=5, **_BELOW)


def _spread(count: int, most: int, length: int) -> np.ndarray:
    """A mask of this length that picks from its first `count` places, evenly on a log scale."""
    picked = np.zeros(length, dtype=bool)
    picked[np.geomspace(count, 1, most).round().astype(int) - 1] = True
    return picked


def _draw_ratios(axes: "Axes", judged: JudgedRuns) -> None:
    factors = judged.crossings.factor
    worst_event = np.quantile(factors, 1 - judged.test.delta, axis=0, method="higher").argmax()
    ratios = np.sort(factors[:, worst_event])
    share = np.arange(len(ratios), 0, -1) / len(ratios)
    shown = _spread(len(ratios), _MOST_POINTS, len(ratios))[::-1]
    shown &= np.abs(ratios) < _LARGEST_DRAWN
    axes.step(ratios[shown], share[shown], color=style.OBSERVED, label="runs")
    axes.axhline(judged.test.delta, color=style.GREY, linestyle="--", label=r"$\delta$")
    axes.axvline(1, color=style.PAPER, label="the bound as typed")
    if judged.smallest_factor and 1 / _LARGEST_DRAWN < judged.smallest_factor < _LARGEST_DRAWN:
        label = f"smallest factor that passes, {judged.smallest_factor:.3g}"
        axes.axvline(judged.smallest_factor, color=style.CERTIFIED, linestyle=":", label=label)
        if judged.smallest_factor < 0.1:
            axes.set_xscale("log")
            axes.set_xlim(judged.smallest_factor / 100, 2)
    axes.set(yscale="log", xlabel="factor on the bound", ylabel="share of runs that may cross")
    axes.set_title("How much room the bound has")
    axes.legend(ncols=2, **_BELOW)
