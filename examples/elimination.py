"""Successive elimination on two Bernoulli arms: it picks the better, and stops in time."""

from dataclasses import dataclass
from math import log, sqrt

from tailaudit import Bound, CompiledDynamic, Family, Study


@dataclass
class Race(CompiledDynamic):
    gap: float
    delta: float
    width: float = 1
    observed = ("wrong", "done")

    def start(self):
        return {"lead": 0, "wrong": 0, "done": 0}

    def step(self, state, draw, t):
        state.lead += 1.0 * (draw.uniform() < 0.5 + self.gap) - (draw.uniform() < 0.5)
        state.done = abs(state.lead) > self.width * sqrt(2 * t * log(8 * t * t / self.delta))
        state.wrong = state.lead < 0


N = "32/gap^2*log(32*sqrt(2/delta)/gap^2) + 1"
CLAIMS = {"correct": Bound("0", quantity="wrong", stop="done")}
CLAIMS["rounds"] = Bound(N, quantity="t", stop="done")
BAD = {"correct": Family(Race, gap=0.15, width=0.1), "rounds": Family(Race, gap=0.5, width=9)}
STUDY = Study(dynamic=Family(Race, gap=(0.15, 0.5)), control=BAD, horizon=N, claims=CLAIMS)
