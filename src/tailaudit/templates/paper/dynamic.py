"""The algorithm: w_t is the mean of t draws of +-scale, and X_t = w_t^2."""

from dataclasses import dataclass

import numpy as np

from tailaudit import Experiment, State, SteppedDynamic, Streams


@dataclass(frozen=True)
class Mean(SteppedDynamic):
    """All runs move at once: the last axis of every array is the run."""

    scale: float = 1.0
    direction: int = -1

    def init(self, runs: int) -> State:
        return {"w": np.zeros(runs)}

    def step(self, state: State, streams: Streams, t: int) -> None:
        gradient = state["w"] - self.scale * streams.signs(1)[0]
        state["w"] = np.clip(state["w"] + self.direction * gradient / t, -1, 1)

    def observe(self, state: State) -> State:
        return {"X": state["w"] ** 2}


HORIZON = 500
# An experiment's name seeds its runs, and no other paper may use it.
RUNS = Experiment("yours-mean", Mean, HORIZON, runs=4096, step_cost=50)
# A sabotaged dynamic must break each bound, or else the test could not have failed.
CONTROL = Experiment("yours-control", lambda: Mean(direction=+1), HORIZON, runs=256, step_cost=50)
