"""The algorithm: w_t is the mean of t draws of +-scale, and X_t = w_t^2."""

from dataclasses import dataclass, replace

import numpy as np

from tailaudit import Experiment, State, SteppedDynamic, Streams


@dataclass(frozen=True)
class Mean(SteppedDynamic):
    """All runs move at once: the last axis of every array is the run."""

    scale: float = 1.0
    direction: int = -1  # +1 sabotages it. Unless that breaks a bound, the test could not fail.

    def init(self, runs: int) -> State:
        return {"w": np.zeros(runs)}

    def step(self, state: State, streams: Streams, t: int) -> None:
        gradient = state["w"] - self.scale * streams.signs(1)[0]
        state["w"] = np.clip(state["w"] + self.direction * gradient / t, -1, 1)

    def observe(self, state: State) -> State:
        return {"X": state["w"] ** 2}


HORIZON = 500
# The runs that the certificate is held against. A name seeds them, and no other paper may use it.
RUNS = Experiment("yours-mean", Mean, HORIZON, runs=4096, step_cost=50, sure=np.ones_like)
CONTROL = replace(
    RUNS, name="yours-control", build=lambda: Mean(direction=+1), runs=256, is_control=True
)
