"""The figure of `tailaudit check`: the runs under the bound, and how close they come to it."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.evidence import GrowthTest, MeanTest
from tailaudit.checks.logs.ruling import Ruling, Trial
from tailaudit.report.drawing import Drawing
from tailaudit.report.family_panels import growth_panel, steps_panel
from tailaudit.report.panels import (
    Band,
    Panel,
    Series,
    draw_panels,
    runs_panel,
    shares,
    spread,
    tail_panel,
)
from tailaudit.report.style import CERTIFIED, GREY, PAPER, save, verbatim
from tailaudit.tails.quantiles import LEVELS

# With many runs fewer steps are shown, which keeps the memory small.
_PATHS_SHOWN, _STEPS_SHOWN, _MOST_VALUES = 2, 200, 5 * 10**6
# Matplotlib's margins and ticks overflow near the largest float.
_LARGEST_DRAWN, _LARGE_UNIT = 1e150, 1e200


def save_figure(ruling: Ruling, path: Path) -> None:
    """`path` ends in .png or .pdf."""
    question, test, needs = ruling.question, ruling.evidence[0], ruling.needs
    delta = f" at delta = {question.delta:g}" if question.delta else ""
    formula = "at least " * question.is_lower + question.formula.text[:70]
    event = "at the stop" if question.bound.stop else f"{ruling.event} event"
    source = ruling.hardest.test.description if ruling.trials else "logged runs"
    heading = f"{formula}{delta}, {event}, {source}: {ruling.verdict}"
    if isinstance(test, GrowthTest):
        panels = [growth_panel(test, "T")]
    elif isinstance(test, MeanTest) and needs:
        so_far = replace(needs, limits=np.maximum.accumulate(needs.limits))
        label = "constant that the mean needs up to $t$"
        label = label.replace("needs", "allows") if test.is_inverted else label
        look: dict[str, Any] = {"ylabel": label, "yscale": "linear", "ylim": (0, None)}
        panels = [steps_panel(so_far, test.constant, is_inverted=test.is_inverted, **look)]
    else:
        panels = [_runs(ruling.hardest), _room(ruling.hardest)]
    draw = partial(draw_panels, panels=panels, heading=verbatim(heading), one_legend=True)
    save(Drawing("check", "", [], draw, (10.0, 4.2)), path)


def _runs(trial: Trial) -> Panel:
    log, test = trial.log, trial.test
    # Violating runs come first, and each brings the step at which it is furthest above the bound.
    paths = np.r_[trial.needs.violating, : min(_PATHS_SHOWN, test.runs)].astype(int)
    paths = np.array(list(dict.fromkeys(paths))[:_PATHS_SHOWN])
    excess = (log.values_at(log.steps, paths) - trial.bound) * (-1 if test.side == "lower" else 1)
    furthest = np.where(np.isfinite(excess), excess, -np.inf).argmax(axis=1)
    most = np.clip(_MOST_VALUES // test.runs, 1, _STEPS_SHOWN)
    evenly = np.geomspace((log.steps <= test.horizon).sum(), 1, most).round().astype(int) - 1
    t, bound = log.steps[shown := np.union1d(evenly, furthest)], trial.bound[shown]
    values = log.values_at(t)
    values[np.isinf(values)] = np.nan
    largest = max(np.fmax.reduce(np.abs(numbers), None, initial=0) for numbers in (values, bound))
    unit = _LARGE_UNIT if largest > _LARGEST_DRAWN else 1
    with warnings.catch_warnings(action="ignore"):  # A step may have no finite value.
        quantiles = np.nanquantile(values / unit, LEVELS, axis=0)
    form = "o" if np.isfinite(bound).sum() == 1 else "-"
    return runs_panel(
        [
            *[Band("bound is vacuous", [1, t[-1]])] * (not test.informative),
            Series("bound", t, bound / unit, PAPER, form, width=2),
            *spread(t, quantiles, values[paths] / unit),
        ],
        title=f"{test.runs:,} runs and the bound",
        xlim=(1, max(2, t[-1])),
        ylabel="$X_t$" if unit == 1 else f"$X_t$, in units of {unit:g}",
    )


def _room(trial: Trial) -> Panel:
    needs, test, smallest = trial.needs, trial.test, trial.smallest_factor or trial.largest_factor
    crossing = shares(needs.ordered if needs.possible is None else needs.possible, test.constant)
    parts = [
        replace(crossing, x=1 / crossing.x) if test.is_inverted else crossing,
        *[Series("δ", None, test.delta, GREY, "--")] * bool(test.chance),
        Series("the bound as typed", 1, None, PAPER),
    ]
    scale = {}
    if smallest and 1 / _LARGEST_DRAWN < smallest < _LARGEST_DRAWN:
        label = (
            f"{'largest' if test.is_inverted else 'smallest'} factor that passes, {smallest:.3g}"
        )
        parts.append(Series(label, smallest, None, CERTIFIED, ":"))
        scale = {"xscale": "log", "xlim": (smallest / 100, 2)} if smallest < 0.1 else {}
    labels = {"xlabel": "factor on the bound", "ylabel": "share of runs that may cross"}
    return tail_panel(parts, title="How much room the bound has", **labels, **scale)
