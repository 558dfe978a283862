"""The probability of an event that one extreme draw decides, which splitting cannot see."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.streams import Streams
from tailaudit.tails.crossings import Grade
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.split import (
    FEWEST_EFFECTIVE,
    REPETITIONS,
    approximate_upper_limit,
    effective_count,
    mean_lower_limit,
)

if TYPE_CHECKING:
    from tailaudit.simulation.forcing import ForcedRuns, Forcing

# Levels beyond the one at which all draws together have the chance in question.
_SPARE_LEVELS = 5
_CHUNK_STEPS = 2**13


@dataclass(frozen=True)
class ForcedTail:
    """`lower` is rigorous. `mean` is unbiased, and is the `estimate` if enough runs carry it.

    `upper` is approximate, and knows nothing of rare ways to the event that take several draws.
    """

    mean: float
    estimate: float | None
    lower: float
    upper: float


def broad_forcing(dynamic: Dynamic, horizon: int, chance: float) -> "Forcing | None":
    """For events as rare as `chance`; None if the dynamic draws nothing."""
    from tailaudit.simulation.forcing import Forcing, words_drawn  # Numba is slow to import.

    if not (words := words_drawn(dynamic, horizon)):
        return None
    highest = math.ceil(math.log2(words / chance)) + _SPARE_LEVELS
    return Forcing.broad(words, max(1, round(words / horizon)), highest)


def observe_forced(dynamic: Dynamic, runs: "ForcedRuns", horizon: int) -> Observed:
    """Each quantity at the horizon, on these runs' streams."""
    parts = []
    for first in range(0, len(runs.weight), dynamic.batch_size):
        streams = Streams(runs.streams.state[:, first : first + dynamic.batch_size].copy())
        state = dynamic.init(streams.state.shape[1])
        for t in range(0, horizon, _CHUNK_STEPS):
            dynamic.advance(state, streams, t, min(horizon, t + _CHUNK_STEPS))
        parts.append(dynamic.observe(state))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def reaching(weight: np.ndarray, grade: np.ndarray, top_grade: int) -> np.ndarray:
    """`[repetition, grade]` independent and unbiased estimates of Pr[the grade reaches this]."""
    repetition = np.arange(len(grade)) % REPETITIONS
    masses = np.zeros((REPETITIONS, top_grade + 1))
    np.add.at(masses, (repetition, grade), weight)
    return np.cumsum(masses[:, ::-1], axis=1)[:, ::-1] / np.bincount(repetition)[:, None]


def forced_tail(
    dynamic: Dynamic,
    event: TailEvent,
    forcing: "Forcing",
    count: int,
    *,
    seed: int,
    name: str,
    alpha: float = ALPHA,
) -> ForcedTail:
    """`forcing` must have been chosen without the streams that `seed` and `name` give."""
    runs = forcing.runs(count, seed=seed, name=name)
    grade = observe_forced(Watched(dynamic, event), runs, event.horizon)["grade"]
    found = reaching(runs.weight, grade, Grade.ABOVE)
    sure, possible = found[:, Grade.ABOVE], found[:, Grade.TIED]
    mean, is_carried = min(1.0, float(sure.mean())), effective_count(sure) >= FEWEST_EFFECTIVE
    return ForcedTail(
        mean=mean,
        estimate=mean if is_carried else None,
        lower=min(1.0, mean_lower_limit(sure, alpha)),
        upper=approximate_upper_limit(possible, alpha) if is_carried else 1.0,
    )
