"""The bandit experiments. Beta depends on the horizon and on delta, so each has its own."""

from typing import Literal

from tailaudit import Experiment, Settings

from .beta import paper_beta
from .dynamic import Bandit
from .instances import INSTANCES

Sabotage = Literal["worst-arm", "flipped-sign"]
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
