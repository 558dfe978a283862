"""Search a family of instances for the largest quantile, and tabulate what the winner forces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.evolution import Parameters, Space, evolve
from tailaudit.checks.tightness.results import Forced, Row, Winner
from tailaudit.checks.tightness.trial import Trial, measure, quantile
from tailaudit.proofs.certificate import Certificate
from tailaudit.simulation.streams import seed_sequence

SEARCH_DELTA = 0.1
#: The label of the instance that the search finds.
WINNER = "search winner"


def deltas(settings: Settings) -> Sequence[float]:
    """The deltas of a tightness table at this scale."""
    every = (0.5, 0.1, 1e-2, 1e-3, 1e-6, 1e-9, 1e-12)
    return settings.pick(quick=(0.5, 0.1, 1e-12), default=every, full=every)


@dataclass(frozen=True)
class Family:
    """`trial(parameters, delta)` builds a dynamic, which checks the theorem's assumptions.

    It returns None for an instance too slow to try. A range of two ints holds whole numbers only.
    `runs` judge each candidate at the default scale. Each shape of instance compiles a kernel, so
    the quick scale holds the parameters in `fixed_when_quick`.
    """

    name: str
    ranges: Mapping[str, tuple[float, float]]
    trial: Callable[[Parameters, float], Trial | None]
    runs: int
    fixed_when_quick: Parameters = field(default_factory=dict)


def search(family: Family, settings: Settings, threads: int = 1) -> Winner:
    """The instance with the largest quantile, with every candidate on the same random streams."""
    population, generations = settings.pick(quick=(8, 3), default=(18, 15), full=(60, 99))
    runs = settings.pick(quick=family.runs // 4, default=family.runs, full=8 * family.runs)
    name = f"search {family.name}"
    fixed = dict(family.fixed_when_quick) if settings.scale == "quick" else {}
    ranges = {key: ends for key, ends in family.ranges.items() if key not in fixed}

    def hardness(parameters: Parameters) -> float:
        trial = family.trial({**fixed, **parameters}, SEARCH_DELTA)
        if trial is None:
            return 0.0
        # Windows alone rank the candidates well enough; the winner is measured exactly.
        ratios = replace(trial, precision=np.inf).ratios(
            runs, seed=settings.seed, name=name, threads=threads
        )
        return quantile(ratios, SEARCH_DELTA)

    rng = np.random.default_rng(seed_sequence(settings.seed, f"{name} candidates"))
    parameters, in_search, evaluations = evolve(
        hardness, Space(ranges), population, generations, rng
    )
    return Winner(
        parameters=fixed | parameters,
        in_search=in_search,
        delta=SEARCH_DELTA,
        evaluations=evaluations,
        runs=runs,
    )


def on_fresh_streams(
    trial: Trial | None, delta: float, label: str, claim: str, settings: Settings, threads: int
) -> Forced:
    """The constant that an instance forces, on runs that the search has not seen."""
    if trial is None:
        raise RuntimeError(f"the search for {claim} found no instance that it could try")
    effort = settings.pick(
        quick=(0.05, 512, 2048), default=(0.3, 512, 32_768), full=(100.0, 8192, 2**20)
    )
    return measure(
        trial,
        delta,
        trial.affordable_runs(*effort),
        label=label,
        seed=settings.seed,
        name=f"tightness {claim} {label} {delta!r}",
        threads=threads,
    )


def certified_constant(certificate: Certificate, trial: Trial) -> float:
    """The least c for which the certificate gives X_t <= c shape(t) at every watched step."""
    t = np.arange(trial.first_step, trial.horizon + 1)
    return float(np.max(certificate.bound_at(t) / trial.shape(t.astype(float))))


def checked_row(delta: float, forced: list[Forced], certified: float, setting: str = "") -> Row:
    """The two sides come from unrelated code, and a crossing would prove one of them wrong."""
    row = Row(delta=delta, forced=forced, certified=certified, setting=setting)
    if row.hardest.lower >= certified:
        raise RuntimeError(f"an instance breaks the certified constant: {row}")
    return row
