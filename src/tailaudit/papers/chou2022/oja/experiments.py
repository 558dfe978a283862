"""The k-PCA experiments. A schedule depends on delta, so each delta has its own."""

from collections.abc import Callable
from dataclasses import dataclass

from tailaudit import Experiment, Settings

from .dynamic import Oja, OjaInstance, Schedule
from .instances import INSTANCES


@dataclass(frozen=True)
class NamedSchedule:
    """`make(instance, delta)` gives the learning rates."""

    name: str
    make: Callable[[OjaInstance, float], Schedule]


# Horizon at the default scale, and nanoseconds a step. Each horizon is at least eight times the
# step from which the uniform bound is informative; `plane` reaches the third phase of D.3.2.
_SIZES = {
    "plane": (3_000_000, 1.5),
    "narrow": (6_000_000, 1.5),
    "spiked": (1_000_000, 10),
    "twin": (500_000, 2.5),
    "steep": (100_000, 2.5),
    "digits": (200_000, 38),
}


def oja_experiment(
    settings: Settings, name: str, schedule: NamedSchedule, delta: float, sign: int = 1
) -> Experiment:
    def build() -> Oja:
        instance = INSTANCES[name]()
        return Oja(instance, schedule.make(instance, delta), sign)

    horizon, cost = _SIZES[name]
    if name == "plane" and (sign < 0 or delta != 0.1):
        horizon //= 5
    runs = 1408 if delta < 0.1 and name == "plane" else 192
    return Experiment(
        f"oja-{name}-{schedule.name}{'-minus' if sign < 0 else ''}-{delta:.12g}",
        build,
        horizon=settings.pick(quick=horizon // 6, default=horizon, full=30 * horizon),
        runs=settings.pick(quick=runs, default=runs, full=16_384),
        step_cost=cost,
        label=f"oja {name}, schedule {schedule.name.replace('d.', 'D.')}"
        + ", minus sign" * (sign < 0),
        parameters=lambda: INSTANCES[name]().parameters,
        deltas=[delta],
    )
