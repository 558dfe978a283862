"""Khintchine's inequality, with its best constant and with a Gaussian's. n = 2 gives equality."""

from dataclasses import dataclass

import numpy as np

from tailaudit import Bound, Family, SteppedDynamic, Study, Whole


@dataclass
class Signs(SteppedDynamic):
    n: int

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = abs(streams.signs(self.n).sum(axis=0))

    def observe(self, state):
        return state


CLAIMS = {
    "true": Bound("c*sqrt(n)", event="mean", side="lower", constants={"c": 0.5**0.5}),
    "false": Bound("sqrt(2*n/pi)", event="mean", side="lower"),
}
STUDY = Study(dynamic=Family(Signs, n=Whole(3, 12)), horizon=1, sure="n", claims=CLAIMS)
