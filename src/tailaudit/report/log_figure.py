"""The figure of `tailaudit check`: the runs under the bound, and how close they come to it."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from tailaudit.audit.evidence import GrowthTest, MeanTest
from tailaudit.base.storage import replacing
from tailaudit.checks.logs.ruling import Ruling, Trial
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.growth_panels import draw_growth
from tailaudit.report.tail_panels import draw_paths
from tailaudit.tails.quantiles import LEVELS, SHOWN_PATHS
from tailaudit.tails.tally import HUGE, Needs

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
    with TemporaryDirectory() as folder, replacing(path) as scratch:
        both = {suffix: Path(folder, f"check{suffix}") for suffix in (".png", ".pdf")}
        style.save(Drawing("check", "", [], partial(_draw, ruling), (10.0, 4.2)), *both.values())
        scratch.write_bytes(both[path.suffix.lower()].read_bytes())


def _draw(ruling: Ruling, figure: "Figure") -> None:
    question, test = ruling.question, ruling.evidence[0]
    delta = f" at delta = {question.delta:g}" if question.delta else ""
    source = ruling.hardest.test.description if ruling.trials else "logged runs"
    figure.suptitle(
        f"{question.formula.text[:70]}{delta}, {ruling.event} event, {source}: {ruling.verdict}"
    )
    if isinstance(test, GrowthTest):
        draw_growth(figure.subplots(), test, "T")
    elif isinstance(test, MeanTest) and ruling.needs:
        _draw_mean(figure.subplots(), ruling.needs, test.constant)
    else:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _draw_runs(left, ruling.hardest)
        _draw_ratios(right, ruling.hardest)


def _draw_mean(axes: "Axes", needs: Needs, constant: float) -> None:
    so_far = np.maximum.accumulate(needs.limits)
    lower, estimate, upper = np.where(so_far < HUGE, so_far, np.nan).T
    axes.plot(needs.t, estimate, ".-", color=style.OBSERVED, label="estimate")
    axes.plot(needs.t, np.c_[lower, upper], color=style.GREY, label=["limits", None])
    axes.axhline(constant, color=style.PAPER, label=f"claimed: {constant:g}")
    axes.set(xlabel="step $t$", ylabel="constant that the mean needs up to $t$", ylim=(0, None))
    axes.set_xscale("log" if needs.t[0] > 0 else "linear")
    axes.legend()


def _draw_runs(axes: "Axes", trial: Trial) -> None:
    log, test = trial.log, trial.test
    # Violating runs come first, and each brings the step at which it is furthest above the bound.
    paths = np.r_[trial.needs.violating, : min(SHOWN_PATHS, test.runs)].astype(int)
    paths = np.array(list(dict.fromkeys(paths))[:SHOWN_PATHS])
    most = np.clip(_MOST_VALUES // test.runs, 1, _STEPS_SHOWN)
    shown = _spread(int((log.steps <= test.horizon).sum()), most, len(log.steps))
    excess = log.values_at(log.steps, paths) - trial.bound
    shown[np.where(np.isfinite(excess), excess, -np.inf).argmax(axis=1)] = True
    t, bound, values = log.steps[shown], trial.bound[shown], log.values_at(log.steps[shown])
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


def _draw_ratios(axes: "Axes", trial: Trial) -> None:
    needs = trial.needs
    ratios = (needs.ordered if needs.possible is None else needs.possible) / trial.test.constant
    share = np.arange(len(ratios), 0, -1) / len(ratios)
    shown = _spread(len(ratios), _MOST_POINTS, len(ratios))[::-1]
    shown &= np.abs(ratios) < HUGE / trial.test.constant
    axes.step(ratios[shown], share[shown], color=style.OBSERVED, label="runs")
    if trial.test.delta:
        axes.axhline(trial.test.delta, color=style.GREY, linestyle="--", label=r"$\delta$")
    axes.axvline(1, color=style.PAPER, label="the bound as typed")
    if trial.smallest_factor and 1 / _LARGEST_DRAWN < trial.smallest_factor < _LARGEST_DRAWN:
        label = f"smallest factor that passes, {trial.smallest_factor:.3g}"
        axes.axvline(trial.smallest_factor, color=style.CERTIFIED, linestyle=":", label=label)
        if trial.smallest_factor < 0.1:
            axes.set_xscale("log")
            axes.set_xlim(trial.smallest_factor / 100, 2)
    axes.set(yscale="log", xlabel="factor on the bound", ylabel="share of runs that may cross")
    axes.set_title("How much room the bound has")
    axes.legend(ncols=2, **_BELOW)
