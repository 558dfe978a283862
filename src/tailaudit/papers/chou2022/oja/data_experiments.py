"""Oja's algorithm on the file that the config names."""

import math
from functools import cache

from tailaudit import Experiment, Settings
from tailaudit.checks import runs_needed, runs_to_refute
from tailaudit.numerics import dataset, unit_rows

from .dynamic import Oja, OjaInstance
from .schedule_d31 import D31

_FEWEST_RUNS, _CONTROL_RUNS, _MOST_RUNS = 192, 64, 16_384
_FEWEST_STEPS = 100


@cache
def oja_instance(settings: Settings) -> OjaInstance:
    return OjaInstance.from_rows(unit_rows(dataset(settings).matrix), settings.data_k)


def oja_experiments(settings: Settings, wanted_steps: int) -> tuple[Experiment, Experiment]:
    """Schedule D.3.1 for `wanted_steps` if the budget allows, and its minus-sign control."""
    instance, delta = oja_instance(settings), settings.delta
    runs = min(_MOST_RUNS, max(_FEWEST_RUNS, runs_needed(0, delta) or 0))
    control_runs = min(_MOST_RUNS, max(_CONTROL_RUNS, runs_to_refute(delta)))
    nanoseconds = 2 + 0.6 * len(instance.eigenvalues) * instance.k
    seconds = settings.pick(quick=3, default=60, full=3600)
    budget = math.floor(seconds * 1e9 / (nanoseconds * (runs + control_runs)))
    horizon = settings.data_steps or max(_FEWEST_STEPS, min(wanted_steps, budget))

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
