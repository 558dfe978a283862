"""The ladder of a bound c shape(t): for each constant c, the chance that a run crosses it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.splitting import Ensemble, split, stage_ends
from tailaudit.tails.crossings import factor_crossed
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.split import (
    REPETITIONS,
    approximate_upper_limit,
    effective_count,
    log_evidence,
    most_particles,
    stages_for,
)
from tailaudit.tails.watch import Watch

# The constants that splitting tells apart: 0 and then 0.5% steps from 1e-3 to 1e4.
_RUNG = 0.005
_CONSTANTS = np.r_[0, 1e-3 * (1 + _RUNG) ** np.arange(3232)]
TOP_GRADE = len(_CONSTANTS) - 1
_FEWEST_EFFECTIVE = 3


@dataclass(frozen=True)
class Ratio(Watch):
    """`dynamic`, observed as the "ratio": its largest quantity / shape(t) from `first_step` on.

    The ratio is never overstated. By default it is exact to the step between two constants that
    splitting tells apart; a search asks for less.
    """

    dynamic: Dynamic
    shape: Callable[[np.ndarray], np.ndarray]
    first_step: int
    horizon: int
    quantity: str = "X"
    precision: float = _RUNG
    batch_size = 2048

    def bound(self, t: np.ndarray) -> np.ndarray:
        return self.shape(t)

    def level(self, values: np.ndarray, bound: float) -> np.ndarray:
        return factor_crossed(values, bound)

    def observe(self, state: State) -> Observed:
        now = super().observe(state)
        # Grade j says that the ratio exceeds constant j.
        grade = np.maximum(np.searchsorted(_CONSTANTS, now["level"]) - 1, 0)
        return {"height": now["height"], "ratio": now["level"], "grade": grade}

    def ratios(self, runs: int, *, seed: int, name: str, threads: int = 1) -> np.ndarray:
        """In ascending order. The same `name` gives the same noise to any instance."""
        ends = np.array([self.horizon])
        found = simulate(self, ends, range(runs), seed=seed, name=name, threads=threads)
        return np.sort(found.values["ratio"][:, -1])

    def tails(
        self, delta: float, runs: int, *, seed: int, name: str, threads: int = 1
    ) -> np.ndarray:
        """`[repetition, constant]` chances that the ratio exceeds it, by splitting to delta."""
        depth = 3 - math.log(delta)
        ends = stage_ends(self.first_step, self.horizon, stages_for(depth))
        ensemble = Ensemble(min(runs // REPETITIONS, most_particles(self.dynamic)), depth, ends)
        return split(self, TOP_GRADE, ensemble, REPETITIONS, seed=seed, name=name, threads=threads)


def needed_constant(tails: np.ndarray, delta: float) -> tuple[float, float | None]:
    """A rigorous lower limit and an estimate, for the constant crossed with chance delta."""
    # Testing the constants in ascending order, up to the first failure, spends alpha only once.
    shown = _last_of_first_run(log_evidence(tails / delta) >= -math.log(ALPHA))
    estimate = _CONSTANTS[rung_reached(tails, delta)]
    return _CONSTANTS[shown], estimate if is_sound(tails, delta) else None


def rung_reached(tails: np.ndarray, chance: float) -> int:
    """The last column of `Ratio.tails` whose estimate is at least this chance."""
    return _last_of_first_run(tails.mean(axis=0) >= chance)


def is_sound(tails: np.ndarray, delta: float, fewest: int = _FEWEST_EFFECTIVE) -> bool:
    """Whether several repetitions carry the estimate where it falls to delta."""
    return effective_count(tails[:, rung_reached(tails, delta)]) >= fewest


def rung_below(constant: float) -> int:
    """The column of `Ratio.tails` that counts every run whose ratio exceeds this constant."""
    return max(0, int(np.searchsorted(_CONSTANTS, constant / (1 + _RUNG))) - 1)


def passing_constant(tails: np.ndarray, delta: float) -> float | None:
    """The least constant that `Ratio.tails` leaves clearly unrefuted, if there is one."""
    for rung in range(rung_reached(tails, delta) + 1, len(_CONSTANTS) - 1):
        if approximate_upper_limit(tails[:, rung]) < delta:
            return float(_CONSTANTS[rung + 1])
    return None


def _last_of_first_run(holds: np.ndarray) -> int:
    return max(0, int(np.logical_and.accumulate(holds).sum()) - 1)
