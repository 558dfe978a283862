"""What Oja's bounds are about: its instances under a schedule, and the minus sign as a control.

A schedule depends on delta, so each delta has its own experiment.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tailaudit import Experiment, Settings, Study

from .dynamic import Oja, OjaInstance, Schedule
from .instances import INSTANCES

#: X_t is a tangent and has no sure bound; a bound above the start X_0 = 1 says nothing.
START = 1.0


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


def experiments(
    settings: Settings, schedule: NamedSchedule, edge: float | None = None
) -> list[Experiment]:
    """Every instance at delta = 0.1, and `plane` at the other deltas."""
    quick = settings.scale == "quick"
    deltas = {settings.delta, edge, None if quick else 0.01} - {0.1}
    tested = [(name, 0.1) for name in (["plane"] if quick else INSTANCES)]
    tested += [("plane", delta) for delta in sorted(filter(None, deltas))]
    return [
        *(oja_experiment(settings, name, schedule, delta) for name, delta in tested),
        replace(oja_experiment(settings, "plane", schedule, 0.1, sign=-1), is_control=True),
    ]


def under(schedule: NamedSchedule, edge: float | None = None) -> Study:
    """Oja's rule with this learning rate. `edge` is the largest delta that a repair allows."""
    return Study(experiments=partial(experiments, schedule=schedule, edge=edge), sure=START)
