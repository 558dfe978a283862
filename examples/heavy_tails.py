"""SGD under heavy-tailed noise, plain and clipped, against the same bound in log(1/delta).

Problem: minimise w^2 / 2 from w = 0. The gradient's noise is symmetric, has variance 1 and exceeds
x with a chance that falls like x^-tail.
Algorithm: steps of 1 / t. The clipped form cuts each gradient at sqrt(T / log(2/delta)), so it is
built anew for each T and delta. Both forms meet the same noise.
Guarantee: w_T^2 <= 8 log(2/delta) / T with probability 1 - delta, as under sub-Gaussian noise. One
big draw breaks this for plain SGD, at a delta far below those that sampling can test.
Reference: Tsai, Prasad, Balakrishnan and Ravikumar, Heavy-tailed Streaming Statistical Estimation,
arXiv 2108.11483, show exponential concentration for clipped SGD. Only its opening was
read: the clipping level and the constant 8 are this study's own.
"""

import math
from dataclasses import dataclass

from tailaudit import Bound, CompiledDynamic, Family, Study


@dataclass
class Descent(CompiledDynamic):
    T: int
    delta: float
    tail: float
    direction: float = -1.0
    observed = ("plain", "clipped")

    def start(self):
        return {"w": 0, "v": 0, "plain": 0, "clipped": 0}

    def step(self, state, draw, t):
        scale, level = math.sqrt(1 - 2 / self.tail), math.sqrt(self.T / math.log(2 / self.delta))
        noise = scale * draw.sign() * (1 - draw.uniform()) ** (-1 / self.tail)
        state.w += self.direction / t * (state.w + noise)
        state.v += self.direction / t * min(level, max(-level, state.v + noise))
        state.plain, state.clipped = state.w**2, state.v**2


BOUND = "c*log(2/delta)/T"
STUDY = Study(
    dynamic=Family(Descent, tail=(3, 10)),
    control=Family(Descent, tail=3.0, direction=+1.0),
    horizon=1000,
    runs=4096,
    deep_deltas=[1e-8],
    symbols={"plain": "$w_t^2$ for plain SGD", "clipped": "$w_t^2$ for clipped SGD"},
    claims={
        "plain": Bound(BOUND, event="last", quantity="plain", constants={"c": 8}),
        "clipped": Bound(BOUND, event="last", quantity="clipped", constants={"c": 8}),
    },
)
