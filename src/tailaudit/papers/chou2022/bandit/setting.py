"""What the bandit's bounds are about: its instances, with a control for each quantity.

Beta depends on the horizon and on delta, so each has its own experiment.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from tailaudit import Experiment, Settings, Study

from .beta import paper_beta
from .dynamic import Bandit, BanditInstance
from .instances import INSTANCES

HYPOTHESES = "The parameters are those of Algorithm 3, with any $lambda, L, L_* > 0$."
Quantity = Literal["X", "regret"]
Sabotage = Literal["worst-arm", "flipped-sign"]
#: What breaks a bound on each quantity.
SABOTAGE: dict[Quantity, Sabotage] = {"X": "flipped-sign", "regret": "worst-arm"}

# Horizon at the quick and the default scale, and nanoseconds a step.
_SIZES = {
    "line": (1_000_000, 1_000_000, 4.5),
    "circle": (1_000_000, 2_000_000, 14),
    "shifting": (100_000, 2_000_000, 15),
    "decoy": (2000, 2000, 7),
    "blind": (2000, 2000, 9),
    "sphere": (100_000, 3_000_000, 24),
}


def bandit_experiment(
    settings: Settings, name: str, delta: float, sabotage: Sabotage | None = None
) -> Experiment:
    quick, default, cost = _SIZES[name]
    horizon = settings.pick(quick=quick, default=default, full=30 * default)

    def build() -> Bandit:
        instance = INSTANCES[name]()
        return Bandit(instance, paper_beta(instance, horizon, delta), sabotage)

    runs = 1408 if delta < 0.1 and name == "line" else 192
    return Experiment(
        f"bandit-{name}{'-' + sabotage if sabotage else ''}-{delta:.12g}",
        build,
        horizon,
        runs=64 if sabotage else settings.pick(quick=runs, default=runs, full=16_384),
        step_cost=cost,
    )


def sure(instance: BanditInstance, quantity: Quantity) -> Callable[[np.ndarray], np.ndarray]:
    """What the quantity never exceeds, as a function of the rounds."""
    return instance.sure_error if quantity == "X" else lambda t: instance.largest_gap * t


def _experiments(quantity: Quantity, edge: float | None, settings: Settings) -> list[Experiment]:
    """Every instance at delta = 0.1, and `line` at the other deltas."""

    def tested(name: str, delta: float, is_control: bool = False) -> Experiment:
        sabotage = SABOTAGE[quantity] if is_control else None
        return replace(
            bandit_experiment(settings, name, delta, sabotage),
            label=f"bandit {name}" + (f", {sabotage.replace('-', ' ')}" if sabotage else ""),
            parameters=(instance := INSTANCES[name]()).parameters,
            sure=sure(instance, quantity),
            deltas=[delta],
            is_control=is_control,
        )

    quick = settings.scale == "quick"
    deltas = {settings.delta, edge, None if quick else 0.01} - {0.1}
    return [
        *(tested(name, 0.1) for name in (["line", "circle"] if quick else INSTANCES)),
        *(tested("line", delta) for delta in sorted(filter(None, deltas))),
        tested("line", 0.1, is_control=True),
    ]


def with_papers_beta(quantity: Quantity, edge: float | None = None) -> Study:
    """Algorithm 3 as printed. `edge` is the largest delta that a repair allows."""
    return Study(experiments=partial(_experiments, quantity, edge))
