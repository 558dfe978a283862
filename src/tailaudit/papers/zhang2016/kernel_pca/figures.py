"""Stochastic kernel PCA: its error beside Theorem 1, and the rank of its iterates."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.figures import Drawing, style, tightness_figure
from tailaudit.results import read_tails

from . import experiments
from .claims.theorem_1 import ERROR, THEOREM
from .instances import LAMBDA_DIVISOR, MOST_ROWS, Instance
from .setting import parameters, sure_bound

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DELTA = 0.1  # The stored 90% quantile is the one to compare with.


def figures(settings: Settings) -> list[Drawing]:
    digits = experiments.digits(settings)
    panels = {
        r"Scalar, $\xi = \pm 1$": experiments.scalar(settings),
        "Digits, Fourier features": digits.error,
    }
    setup = "The digits have a Gaussian kernel, not centred, and one Fourier frequency a step."
    return [
        _error("kernel-pca-error", panels, setup, [THEOREM.id], settings),
        _rank("kernel-pca-rank", digits.ranks, setup, [THEOREM.id], settings),
        tightness_figure(settings, THEOREM.id, [THEOREM.id]),
    ]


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
    return [
        _error(f"{name}-error", panels, setup, [name], settings),
        _rank(f"{name}-rank", planned.ranks, setup, [name], settings),
    ]


def _error(
    name: str,
    panels: Mapping[str, Experiment],
    setup: str,
    claims: Sequence[str],
    settings: Settings,
) -> Drawing:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for ax, (title, experiment) in zip(axes, panels.items(), strict=True):
            _error_panel(ax, title, experiment, settings)
        axes[0].set_ylabel(r"$\|Z_{T+1} - \hat K\|_F^2 \;/\; C^2$")
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")

    caption = (
        "The squared error of stochastic kernel PCA beside Theorem 1 (reconstructed) at δ = "
        f"{_DELTA}, drawn for the median run's greatest rank. In the grey region the bound is "
        f"above what holds surely. {setup}"
    )
    inputs = [experiment.tails_path(settings) for experiment in panels.values()]
    return Drawing(name, caption, inputs, draw, (3 + 3.7 * len(panels), 3.6), claims)


def _error_panel(ax: "Axes", title: str, experiment: Experiment, settings: Settings) -> None:
    columns, about = read_tails(experiment.tails_path(settings))
    columns = {key: column[columns["t"] >= 2] for key, column in columns.items()}
    instance, T = cast(Instance, experiment.build()), columns["t"]
    unit = instance.C**2
    median, high = columns["X q0.5"] / unit, columns["X q0.9"] / unit
    given = parameters(instance) | {"r": columns["max rank q0.5"]}
    paper, sure = ERROR.at(t=T, delta=_DELTA, **given) / unit, sure_bound(instance) / unit

    ax.loglog(T, paper, color=style.PAPER, label=rf"Theorem 1, $\delta = {_DELTA}$")
    ax.axhline(sure, color=style.GREY, linewidth=0.8, label="holds surely")
    ax.plot(T, high, color=style.OBSERVED, label="90% quantile")
    ax.plot(T, median, color=style.SKY, label="median")
    ax.plot(T, 3 * high[-1] * T[-1] / T, ":", color=style.BLACK, label="slope $1/T$")
    ax.axhspan(sure, 3 * paper.max(), color=style.VACUOUS, zorder=0)
    ax.margins(0)
    ax.set_xlabel("steps $T$")
    ax.set_title(
        f"{title} (n = {instance.n:,}, {about['runs']:,} runs)\n"
        f"at the end the bound is {paper[-1] / high[-1]:,.0f} times the 90% quantile"
    )


def _rank(
    name: str, experiment: Experiment, setup: str, claims: Sequence[str], settings: Settings
) -> Drawing:
    def draw(figure: "Figure") -> None:
        columns, about = read_tails(experiment.tails_path(settings))
        ax = figure.subplots()
        for d, colour in zip(experiments.DIVISORS, style.SERIES, strict=False):
            target = columns[f"target rank {d} q0.5"][0]
            label = rf"$\lambda = n/{d}$  (rank of $\hat K$: {target:.0f})"
            ax.semilogx(columns["t"], columns[f"rank {d} q0.5"], color=colour, label=label)
            ax.axhline(target, color=colour, linestyle="--", linewidth=0.8)
        runs = f"median of {about['runs']} runs" if about["runs"] > 1 else "one run"
        ax.set_title(rf"Rank of $Z_{{T+1}}$ (solid, {runs}) and of $\hat K$ (dashed)")
        ax.set(xlabel="steps $T$", ylabel="rank", ylim=(0, None))
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        figure.legend(loc="outside right center", reverse=True)

    caption = (
        "The rank of the iterate, which sets the memory needed, for several lambdas on the same "
        f"draws. Fresh noise takes some steps to be shrunk away, and adds to the rank of "
        f"$K_hat$. {setup}"
    )
    return Drawing(name, caption, [], draw, (7.0, 3.6), claims, experiments=[experiment])
