"""The algorithm: w_t is the mean of t draws of +-scale, and X_t = w_t^2."""

from dataclasses import dataclass

import numpy as np

from tailaudit import State, SteppedDynamic, Streams


@dataclass(frozen=True)
class Mean(SteppedDynamic):
    scale: float = 1.0
    direction: int = -1  # +1 sabotages it. Unless that breaks a bound, the test could not fail.

    def init(self, runs: int) -> State:
        return {"w": np.zeros(runs), "z": np.zeros(runs)}

    def step(self, state: State, streams: Streams, t: int) -> None:
        state["z"] = self.scale * streams.signs(1)[0]
        state["w"] = np.clip(state["w"] + self.direction * (state["w"] - state["z"]) / t, -1, 1)

    def observe(self, state: State) -> State:
        return {"X": state["w"] ** 2}
