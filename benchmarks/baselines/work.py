"""What every contender computes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.streams import Streams

HORIZON = 50_000
INSTANCES = {"sgd": "cube", "oja": "spiked", "bandit": "sphere"}
DYNAMICS = {name: build_dynamic(name, INSTANCES[name], HORIZON, 0.1) for name in INSTANCES}
SGD, OJA, BANDIT = DYNAMICS.values()

#: Per run: the last X_t, the largest X_t and, for the bandit, the regret.
Outcome = tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Variant:
    """One way to run a baseline. `run(horizon, seed)` simulates `runs` runs."""

    label: str
    runs: int
    run: Callable[[int, int], Outcome]


def streams(seed: int, runs: int) -> np.ndarray:
    return Streams.for_runs(seed, "baseline", 0, runs).state
