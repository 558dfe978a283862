"""Oja's rule with the explicit schedule that its certificates are for."""

from tailaudit import Experiment, Settings
from tailaudit.certified import DELTA

from .dynamic import Harmonic, Oja, OjaInstance
from .instances import INSTANCES
from .process import oja_offset
from .setting import NamedSchedule

HORIZON = 10**7
# With no violation, 270 runs are the fewest that can support a bound at the certificates' delta.
_RUNS = 320


def _harmonic(instance: OjaInstance, delta: float) -> Harmonic:
    return Harmonic(instance.gap, oja_offset(instance.lam, instance.gap, delta))


HARMONIC = NamedSchedule("certified", _harmonic)


def certified_experiment(settings: Settings, name: str, sign: int = 1) -> Experiment:
    def build() -> Oja:
        instance = INSTANCES[name]()
        return Oja(instance, HARMONIC.make(instance, DELTA), sign)

    if sign < 0:
        return Experiment(f"certified-oja-{name}-minus", build, 10_000, runs=64, step_cost=1.5)
    whole = HORIZON
    return Experiment(
        f"certified-oja-{name}",
        build,
        settings.pick(quick=10**5, default=whole // 10 if name == "spiked" else whole, full=whole),
        runs=settings.pick(quick=_RUNS, default=_RUNS, full=16_384),
        step_cost=10 if name == "spiked" else 1.5,
    )
