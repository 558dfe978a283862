"""What the bandit's bounds are about: its instances, with a control for each quantity."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from tailaudit import Experiment, Settings, Study

from .dynamic import BanditInstance
from .experiments import Sabotage, bandit_experiment
from .instances import INSTANCES

HYPOTHESES = "The parameters are those of Algorithm 3, with any $lambda, L, L_* > 0$."
Quantity = Literal["X", "regret"]
#: What breaks a bound on each quantity.
SABOTAGE: dict[Quantity, Sabotage] = {"X": "flipped-sign", "regret": "worst-arm"}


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
