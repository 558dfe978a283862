"""The Dvoretzky-Kiefer-Wolfowitz inequality with Massart's constant, and without its factor 2.

X is the largest gap between the empirical and the true distribution function of n samples.
"""

from dataclasses import dataclass

import numpy as np

from tailaudit import Bound, Family, SteppedDynamic, Study


@dataclass
class Sample(SteppedDynamic):
    n: int

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        u = np.sort([streams.uniform() for _ in range(self.n)], axis=0).T
        state["X"] = abs(u - (np.arange(self.n) + 0.5) / self.n).max(axis=1) + 0.5 / self.n

    def observe(self, state):
        return state


FORMS = {"massart": "sqrt(log(2/delta)/(2*n))", "one-sided": "sqrt(log(1/delta)/(2*n))"}
CLAIMS = {name: Bound(formula, event="last") for name, formula in FORMS.items()}
STUDY = Study(dynamic=Family(Sample, n=[5, 100]), horizon=1, sure=1, deltas=[0.01], claims=CLAIMS)
