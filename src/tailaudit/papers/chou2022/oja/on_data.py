"""Theorem D.2, tried on the file that the config names."""

import math
from functools import cache
from typing import Any

import numpy as np

from tailaudit import Bound, Claim, Experiment, Settings, Study
from tailaudit.checks import runs_needed, runs_to_refute
from tailaudit.figures import Drawing, theorem_figure
from tailaudit.numerics import dataset, gaps, spectrum, unit_rows
from tailaudit.results import columns

from . import background
from .claims.theorem_d2 import LAST, UNIFORM
from .dynamic import Oja, OjaInstance
from .schedule_d31 import D31
from .setting import START

_K_SHOWN = 20
_FEWEST_RUNS, _CONTROL_RUNS, _MOST_RUNS = 192, 64, 16_384
_FEWEST_STEPS = 100
# The runs go on for this many times the step from which the uniform bound is informative.
_PAST_INFORMATIVE = 8


def claims(settings: Settings) -> list[Claim]:
    return [_oja(LAST), _oja(UNIFORM)]


def figures(settings: Settings) -> list[Drawing]:
    symbol = r"$X_t = \|Y_t\|_F^2$"
    return [
        theorem_figure(settings, claim, symbol, title=claim.title) for claim in claims(settings)
    ]


def describe(matrix: np.ndarray, k: int, delta: float) -> tuple[dict[str, Any], list[str]]:
    """For each k, the step from which Theorem D.2 says anything about these rows."""
    eigenvalues = spectrum(matrix)
    lams, differences = np.cumsum(eigenvalues)[:-1].tolist(), gaps(eigenvalues).tolist()
    horizons = {
        bound.event: [
            informative_from(bound, lam, gap, delta) if gap else None
            for lam, gap in zip(lams, differences, strict=True)
        ]
        for bound in (LAST, UNIFORM)
    }
    table = [["k", "eigenvalue", "gap", "last iterate", "uniform"]] + [
        [
            f"{j + 1}{' *' * (j + 1 == k)}",
            f"{eigenvalues[j]:.4g}",
            f"{gap:.4g}",
            *(_step(steps[j]) for steps in horizons.values()),
        ]
        for j, gap in enumerate(differences)
        if j < _K_SHOWN or j + 1 == k
    ]
    found = {"eigenvalues": eigenvalues.tolist(), "gaps": differences, "informative_from": horizons}
    return found, [
        "Oja takes the rows scaled to unit length. This is the spectrum of their E x x', and the",
        f"step from which each bound of Theorem D.2 says anything at delta = {delta:g}",
        "(* is the k to audit; JSON has every k):",
        *columns(table),
    ]


def _step(step: int | None) -> str:
    return "never" if step is None else f"{step:,}" if step < 10**10 else f"{step:.3g}"


def informative_from(bound: Bound, lam: float, gap: float, delta: float) -> int:
    """The step from which one of Theorem D.2's bounds stays below X_0 = 1."""
    # t * bound(t) is constant or grows like log log t, so this settles within a few rounds.
    t = np.array(1e30)
    for _ in range(12):
        t = np.maximum(2, t * bound.at(t=t, delta=delta, gap=gap, **{"lambda": lam}))
    return math.floor(t) + 1


def _oja(bound: Bound) -> Claim:
    uniform = bound.event == "uniform"
    return Claim(
        id=f"data-oja-{bound.event}",
        name=f"Theorem D.2 ({'uniform' if uniform else 'last iterate'})",
        group="Your data",
        place="Theorem D.2, appendix D",
        title=f"Theorem D.2's {'uniform' if uniform else 'last-iterate'} bound, on your data",
        says=bound,
        about=Study(experiments=oja_experiments, sure=START),
        hypotheses="Each $x$ is drawn uniformly from the data's unit rows.",
        notes=[
            "Run with the plus sign in the update, from $X_0 = 1$, at the learning rate of section "
            "D.3.1. Runs of one learning rate can support the theorem, and cannot refute it."
        ],
        **background.about(background.D31),
    )


@cache
def oja_instance(settings: Settings) -> OjaInstance:
    return OjaInstance.from_rows(unit_rows(dataset(settings).matrix), settings.data_k)


def oja_experiments(settings: Settings) -> tuple[Experiment, Experiment]:
    """Schedule D.3.1 for as long as is wanted or the budget allows, and its minus-sign control."""
    instance, delta = oja_instance(settings), settings.delta
    runs = min(_MOST_RUNS, max(_FEWEST_RUNS, runs_needed(0, delta) or 0))
    control_runs = min(_MOST_RUNS, max(_CONTROL_RUNS, runs_to_refute(delta)))
    nanoseconds = 2 + 0.6 * len(instance.eigenvalues) * instance.k
    seconds = settings.pick(quick=3, default=60, full=3600)
    budget = math.floor(seconds * 1e9 / (nanoseconds * (runs + control_runs)))
    wanted = _PAST_INFORMATIVE * informative_from(UNIFORM, instance.lam, instance.gap, delta)
    horizon = settings.data_steps or max(_FEWEST_STEPS, min(wanted, budget))

    def experiment(sign: int, count: int) -> Experiment:
        return Experiment(
            "data-oja" + "-minus" * (sign < 0),
            lambda: Oja(instance, D31.make(instance, delta), sign),
            horizon,
            count,
            nanoseconds,
            label=f"your data, k = {instance.k}" + ", minus sign" * (sign < 0),
            parameters=instance.parameters,
            deltas=[delta],
            is_control=sign < 0,
        )

    return experiment(1, runs), experiment(-1, control_runs)
