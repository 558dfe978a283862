"""Is the log log t of SGD's uniform bound needed? Follow the largest t X_t as the horizon grows.

On `coin`, 4 t X_t is S_t^2 / t for a simple random walk, which binomial draws carry exactly from
one checkpoint to the next, however far. Watching checkpoints only can understate the maximum.
"""

import math
from functools import partial
from pathlib import Path

import numpy as np

from tailaudit import Settings
from tailaudit.checks import quantile_limits
from tailaudit.figures import Drawing, Panel, Series, draw_panels, needed_panel, style
from tailaudit.numerics import seed_sequence
from tailaudit.results import Analysis, read_json, write_json
from tailaudit.tightness import tightness_path

_LOOKS = ((style.OBSERVED, "o-"), (style.ORANGE, "s-"), (style.PURPLE, "^-"))
DELTAS = (0.5, 0.1, 0.01)
_CHECKPOINTS_PER_DECADE = 100


def running_maxima(
    decades: int, runs: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Horizons 10, 100, ..., and `[run, horizon]` maxima of S_t^2 / t over checkpoints so far."""
    exponents = np.arange(decades * _CHECKPOINTS_PER_DECADE + 1) / _CHECKPOINTS_PER_DECADE
    horizons = 10 ** np.arange(1, decades + 1)
    S, largest, maxima, t = np.zeros(runs, np.int64), np.zeros(runs), [], 0
    for end in np.unique(np.round(10**exponents).astype(np.int64)).tolist():
        S += 2 * rng.binomial(end - t, 0.5, runs) - (end - t)
        largest, t = np.maximum(largest, S.astype(float) ** 2 / end), end
        if end in horizons:
            maxima.append(largest)
    return horizons, np.transpose(maxima)


def write_log_log(settings: Settings, path: Path) -> None:
    decades = settings.pick(quick=8, default=12, full=12)
    runs = settings.pick(quick=4000, default=40_000, full=1_000_000)
    rng = np.random.default_rng(seed_sequence(settings.seed, "log log t"))
    horizons, maxima = running_maxima(decades, runs, rng)
    ordered = np.sort(maxima, axis=0) / 4
    curves = []
    for delta in DELTAS:
        estimate = ordered[math.ceil((1 - delta) * runs) - 1]
        lower, upper = quantile_limits(ordered, 1 - delta)
        late = horizons >= 1000
        curves.append(
            {
                "delta": delta,
                "estimate": estimate.tolist(),
                "lower": lower.tolist(),
                "upper": upper.tolist(),
                "slope": np.polyfit(np.log(np.log(horizons[late])), estimate[late], 1)[0],
            }
        )
    write_json(path, "log-log", {"horizons": horizons.tolist(), "runs": runs, "curves": curves})


def _panels(path: Path) -> list[Panel]:
    found = read_json(path, "log-log")
    T, without, within = np.array(found["horizons"], float), [], []
    x = np.log(np.log(T))
    for curve, look in zip(found["curves"], _LOOKS, strict=True):
        rows = np.array([curve[key] for key in ("estimate", "lower", "upper")])
        ratios = rows / (-np.log(curve["delta"]) + 2 * np.log(np.log(T + 1)))
        label, slope = f"δ = {curve['delta']:g}", f": slope {curve['slope']:.2f}"
        without.append(Series(label + slope, x, rows[0], *look, limits=rows[1:]))
        within.append(Series(label, x, ratios[0], *look, limits=ratios[1:]))
    shown = T[np.isin(np.log10(T), (1, 2, 3, 4, 6, 8, 12))]
    ticks = {np.log(np.log(horizon)): style.power_of_ten(horizon) for horizon in shown}
    panel = partial(needed_panel, ticks=ticks, xlabel="horizon T, spaced as log log T")
    quantile = r"$(1 - \delta)$-quantile of $\max_{t \leq T}\ t X_t$"
    return [
        panel(without, title="sgd coin: the largest $t X_t$ up to the horizon", ylabel=quantile),
        panel(within, title="The same over log(1/δ) + 2 log log(T+1)", ylabel="ratio"),
    ]


def analyses(settings: Settings) -> list[Analysis]:
    path = tightness_path(settings, "log-log")
    return [Analysis(path, lambda path, threads: write_log_log(settings, path))]


def figures(settings: Settings) -> list[Drawing]:
    path = tightness_path(settings, "log-log")
    log_log = Drawing(
        name="tightness-log-log",
        caption="Whether a uniform bound needs $log log t$. A bound $c log(1/delta) / t$ would "
        "keep the left curves level; theory gives them slope 1/2 in the limit. Bars are exact "
        "limits (level 1e-6) for the maximum over 100 checkpoints a decade.",
        inputs=[path],
        draw=lambda figure: draw_panels(figure, _panels(path)),
        claims=["theorem-4.1-uniform"],
    )
    return [log_log]
