"""Stochastic kernel PCA: its error beside Theorem 1, and the rank of its iterates."""

from collections.abc import Callable, Mapping
from typing import cast

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.figures import (
    Band,
    Drawing,
    Panel,
    Series,
    draw_panels,
    runs_panel,
    style,
    tightness_figure,
)
from tailaudit.results import read_tails

from . import experiments
from .claims.sharper import SHARPER
from .claims.theorem_1 import ERROR, THEOREM
from .instances import LAMBDA_DIVISOR, MOST_ROWS, Instance
from .setting import parameters, sure_bound

_DELTA = 0.1  # The stored 90% quantile is the one to compare with.


def figures(settings: Settings) -> list[Drawing]:
    digits = experiments.digits(settings)
    panels = {
        r"Scalar, $\xi = \pm 1$": experiments.scalar(settings),
        "Digits, Fourier features": digits.error,
    }
    setup = "The digits have a Gaussian kernel, not centred, and one Fourier frequency a step."
    drawings = _drawings("kernel-pca", THEOREM.id, panels, digits.ranks, setup, settings)
    return [*drawings, tightness_figure(settings, THEOREM.id, [THEOREM.id])]


def data_drawings(
    name: str, rows: Callable[[], np.ndarray], settings: Settings, horizon: int | None = None
) -> list[Drawing]:
    """`name`-error and `name`-rank, for a user's n x d `rows`. See `data_experiments`."""
    planned = experiments.data_experiments(name, rows, settings, horizon)
    setup = (
        "The kernel is Gaussian at the median distance, not centred, with one Fourier frequency a "
        f"step, on all the rows or a fixed uniform subsample of {MOST_ROWS:,}."
    )
    panels = {rf"Your data, $\lambda = n/{LAMBDA_DIVISOR}$": planned.error}
    return _drawings(name, name, panels, planned.ranks, setup, settings)


def _drawings(
    name: str,
    claim: str,
    errors: Mapping[str, Experiment],
    ranks: Experiment,
    setup: str,
    settings: Settings,
) -> list[Drawing]:
    """`errors` has the experiment of each panel, by its title."""
    error = Drawing(
        f"{name}-error",
        "The squared error of stochastic kernel PCA beside Theorem 1 (reconstructed) at δ = "
        f"{_DELTA}, drawn for the median run's greatest rank. In the grey region a bound is "
        f"above what holds surely. {setup}",
        [experiment.tails_path(settings) for experiment in errors.values()],
        lambda figure: draw_panels(
            figure, [_error(*each, settings) for each in errors.items()], one_legend=True
        ),
        size=(2 + 4.2 * len(errors), 3.9),
        claims=[claim],
    )
    rank = Drawing(
        f"{name}-rank",
        "The rank of the iterate, which sets the memory needed, for several lambdas on the same "
        "draws. Fresh noise takes some steps to be shrunk away, and adds to the rank of "
        f"$K_hat$. {setup}",
        [],
        lambda figure: draw_panels(figure, [_rank(ranks, settings)]),
        size=(7.0, 3.6),
        claims=[claim],
        experiments=[ranks],
    )
    return [error, rank]


def _error(title: str, experiment: Experiment, settings: Settings) -> Panel:
    columns, about = read_tails(experiment.tails_path(settings))
    columns = {key: column[columns["t"] >= 2] for key, column in columns.items()}
    instance, T = cast(Instance, experiment.build()), columns["t"]
    unit = instance.C**2
    median, high = columns["X q0.5"] / unit, columns["X q0.9"] / unit
    given = parameters(instance) | {"r": columns["max rank q0.5"]}
    paper, sure = ERROR.at(t=T, delta=_DELTA, **given) / unit, sure_bound(instance) / unit
    proved = SHARPER.at(t=T, delta=_DELTA, C=instance.C) / unit
    return runs_panel(
        [
            Series(f"Theorem 1, δ = {_DELTA}", T, paper, style.PAPER),
            Series("proved bound", T, proved, style.CERTIFIED),
            Series("holds surely", None, sure, style.GREY, width=1),
            Series("90% quantile", T, high),
            Series("median", T, median, style.SKY),
            Band("", T, low=sure),
        ],
        title=f"{title} (n = {instance.n:,}, {about['runs']:,} runs)\n"
        f"at the end Theorem 1 is {paper[-1] / high[-1]:,.0f} times the 90% quantile",
        xmargin=0,
        xlabel="steps $T$",
        ylabel=r"$\|Z_{T+1} - \hat K\|_F^2 \;/\; C^2$",
    )


def _rank(experiment: Experiment, settings: Settings) -> Panel:
    (columns, about), parts = read_tails(experiment.tails_path(settings)), []
    for d, colour in zip(experiments.DIVISORS, style.SERIES, strict=False):
        target = columns[f"target rank {d} q0.5"][0]
        label = rf"$\lambda = n/{d}$  (rank of $\hat K$: {target:.0f})"
        parts.append(Series(label, columns["t"], columns[f"rank {d} q0.5"], colour))
        parts.append(Series("", None, target, colour, "--", width=0.8))
    runs = f"median of {about['runs']} runs" if about["runs"] > 1 else "one run"
    title = rf"Rank of $Z_{{T+1}}$ (solid, {runs}) and of $\hat K$ (dashed)"
    labels = {"title": title, "xlabel": "steps $T$", "ylabel": "rank"}
    return runs_panel(parts[::-1], yscale="linear", ylim=(0, None), **labels)
