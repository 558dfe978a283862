"""What Oja's bounds are about: its instances under a schedule, and the minus sign as a control."""

from dataclasses import replace
from functools import partial

from tailaudit import Experiment, Settings, Study

from .experiments import NamedSchedule, oja_experiment
from .instances import INSTANCES

#: X_t is a tangent and has no sure bound; a bound above the start X_0 = 1 says nothing.
START = 1.0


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
