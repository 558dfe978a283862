"""The probability of a rare event by splitting, with limits from independent repetitions."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.limits import Request
from tailaudit.simulation.progress import Progress
from tailaudit.simulation.splitting import (
    MOST_PARTICLES,
    Ensemble,
    bytes_per_particle,
    split,
    stage_ends,
)
from tailaudit.tails.crossings import Grade
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.limits import ALPHA

REPETITIONS = 32
FEWEST_PARTICLES = 16
#: Without `runs`, the particles take about this many steps in all.
STEPS = 8e8
# Or fewer, where so many would take longer than this.
_NANOSECONDS = 1e10
#: Below this many equally weighted repetitions, a few lucky ones carry the estimate.
FEWEST_EFFECTIVE = 10
# The deepest is about 1e-278, which keeps every weight a normal float.
_PILOT_DEPTHS = (10, 20, 40, 80, 160, 320, 640)
_PILOT_REPETITIONS, _PILOT_PARTICLES = 4, 2048
_SPARE_DEPTH = 3
_MOST_BYTES = 2**28
_STAKES = np.array([1, 0.9, 0.6, 0.3])


@dataclass(frozen=True)
class SplitTail:
    """`lower` is rigorous and `upper` approximate. After a `failure` only `lower` says anything.

    `doubtful` estimates the chance of a tie to rounding or of a value that is not finite, which
    counts towards `upper` only. `steps` includes the pilot runs, which choose `depth` and `stages`.
    """

    estimate: float | None
    lower: float
    upper: float
    failure: str | None
    relative_error: float | None
    doubtful: float
    repetitions: int
    repetitions_hit: int
    effective_repetitions: float
    particles: int
    stages: int
    depth: float
    steps: int


def split_tail(
    dynamic: Dynamic,
    event: TailEvent,
    runs: int | None = None,
    *,
    seed: int,
    name: str,
    threads: int = 1,
    alpha: float = ALPHA,
) -> SplitTail:
    """`runs` is the number of particles over all repetitions."""
    watched = Watched(dynamic, event)
    room, runs = most_particles(dynamic), runs or default_runs(dynamic, event.horizon)
    if runs < REPETITIONS * FEWEST_PARTICLES:
        raise InputError(f"splitting needs at least {REPETITIONS * FEWEST_PARTICLES} runs")
    repetitions = max(REPETITIONS, -(-runs // room))
    particles, steps = runs // repetitions, 0

    def estimates(ensemble: Ensemble, count: int, label: str) -> np.ndarray:
        nonlocal steps
        steps += (cost := count * ensemble.particles * event.horizon)
        progress = Progress(label, cost)
        return split(
            watched,
            Grade.ABOVE,
            ensemble,
            count,
            seed=seed,
            name=label,
            threads=threads,
            progress=progress,
        )

    # The pilots have streams of their own, so what they choose cannot bias the estimate.
    for depth in _PILOT_DEPTHS:
        ends = stage_ends(event.first_step, event.horizon, stages_for(depth))
        pilot = Ensemble(min(particles, _PILOT_PARTICLES), depth, ends)
        found = estimates(pilot, _PILOT_REPETITIONS, f"{name} pilot {depth}")
        if (typical := np.median(found[:, Grade.ABOVE])) > math.exp(-depth - 3):
            break
    if not found[:, Grade.ABOVE].any():
        return _summary(found, pilot, steps, alpha)
    rarity = -math.log(typical or found[:, Grade.ABOVE].mean())
    ensemble = replace(pilot, particles=particles, depth=max(0.0, rarity) + _SPARE_DEPTH)
    return _summary(estimates(ensemble, repetitions, name), ensemble, steps, alpha)


def default_runs(dynamic: Dynamic, horizon: int) -> int:
    step_cost = Request.of("splitting", dynamic, MOST_PARTICLES, horizon, windows=0).step_cost
    steps = min(STEPS, _NANOSECONDS / step_cost)
    return REPETITIONS * min(most_particles(dynamic), max(256, int(steps / horizon / REPETITIONS)))


def most_particles(dynamic: Dynamic) -> int:
    """The most particles in one repetition."""
    return min(MOST_PARTICLES, max(FEWEST_PARTICLES, _MOST_BYTES // bytes_per_particle(dynamic)))


def stages_for(depth: float) -> int:
    """Enough that the weights' variance within one stage stays near 1."""
    return math.ceil(16 + 1.25 * depth)


def log_evidence(ratios: np.ndarray) -> np.ndarray:
    """Evidence that independent values along axis 0, none negative, have a mean above 1.

    If it is at most 1, the product of 1 - s + s Z over the values Z has expectation at most 1 for
    each stake s. By Markov's inequality their average passes 1 / alpha with chance alpha at most.
    """
    with np.errstate(divide="ignore"):
        log_wealth = np.log(1 - _STAKES + _STAKES * ratios[..., None]).sum(axis=0)
    return np.logaddexp.reduce(log_wealth, axis=-1) - math.log(len(_STAKES))


def mean_lower_limit(estimates: np.ndarray, alpha: float = ALPHA) -> float:
    """A rigorous lower limit for the mean of independent estimates that are never negative."""
    from scipy.optimize import brentq

    if not (mean := float(estimates.mean())):
        return 0.0

    def surplus(log_share: float) -> float:
        return float(log_evidence(estimates / mean * math.exp(-log_share))) + math.log(alpha)

    if surplus(-600) <= 0:
        return 0.0
    return mean if surplus(0) >= 0 else mean * math.exp(brentq(surplus, -600, 0))


def effective_count(estimates: np.ndarray) -> float:
    """How many equal estimates would be as evenly spread."""
    return 1 / float(np.sum((estimates / estimates.sum()) ** 2)) if estimates.any() else 0.0


def approximate_upper_limit(estimates: np.ndarray, alpha: float = ALPHA) -> float:
    """Student's limit for the logarithm of the mean, which allows for some of the skew."""
    from scipy.special import stdtrit

    if not estimates.any():
        return 0.0
    reach = -stdtrit(len(estimates) - 1, alpha) * _relative_error(estimates)
    return math.exp(min(0.0, math.log(estimates.mean()) + reach))


def _summary(found: np.ndarray, ensemble: Ensemble, steps: int, alpha: float) -> SplitTail:
    sure, possible = found[:, Grade.ABOVE], found[:, Grade.TIED]
    count, hit = len(sure), int(np.count_nonzero(sure))
    effective = effective_count(sure)
    failure = None
    if not hit:
        failure = "no particle reached the event: it is impossible, or too rare for splitting"
    elif effective < FEWEST_EFFECTIVE:
        failure = (
            f"the particles collapsed: {effective:.1f} of {count} repetitions carry the estimate; "
            "use more runs"
        )
    return SplitTail(
        estimate=None if failure else min(1.0, float(sure.mean())),
        lower=min(1.0, mean_lower_limit(sure, alpha)),
        upper=1.0 if failure else approximate_upper_limit(possible, alpha),
        failure=failure,
        relative_error=None if failure else _relative_error(sure),
        doubtful=min(1.0, max(0.0, float(np.mean(possible - sure)))),
        repetitions=count,
        repetitions_hit=hit,
        effective_repetitions=effective,
        particles=ensemble.particles,
        stages=len(ensemble.stage_ends),
        depth=ensemble.depth,
        steps=steps,
    )


def _relative_error(estimates: np.ndarray) -> float:
    return float(np.std(estimates / estimates.mean(), ddof=1)) / math.sqrt(len(estimates))
