"""Ghadimi and Lan's bound on SGD's mean squared gradient, for 1 - cos(x) from x = x1."""

import numpy as np

from tailaudit import Bound, CompiledDynamic, Family, Study


class Descent(CompiledDynamic):
    def __init__(self, x1, sigma, T, haste=1):
        self.x1, self.sigma = x1, sigma
        self.rate = haste * min(1.0, 2 * np.sin(x1 / 2) / (sigma * np.sqrt(T)))

    def start(self):
        return {"x": self.x1, "X": 0}

    def step(self, state, draw, t):
        state.X += (np.sin(state.x) ** 2 - state.X) / t
        state.x -= self.rate * (np.sin(state.x) + self.sigma * draw.normal())


CLAIMS = {
    "true": Bound("D^2/T + 2*D*sigma/sqrt(T)", event="mean"),
    "false": Bound("D^2/T + 2*D*sigma/T", event="mean"),
}
D = {"D": "sqrt(2*(1 - cos(x1)))"}
RUNS, HASTY = Family(Descent, x1=(1, 3), sigma=[0.5, 2]), Family(Descent, x1=1, sigma=1, haste=99)
STUDY = Study(dynamic=RUNS, control=HASTY, horizon=[20, 200], sure=1, definitions=D, claims=CLAIMS)
