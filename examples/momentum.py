"""SGD with heavy-ball momentum, proved from its step for a whole class of functions and noises.

Problem: minimise any 1-strongly convex, 4-smooth function, from distance 1 to its minimum. The
gradient's noise has mean 0 and norm at most 1, and may depend on the past.
Algorithm: momentum 1/2, and steps of 1 / (t + 10). The numbers w and m stand for vectors.
Guarantee: at each step, |w_t|^2 <= 5 log(2/delta) / t with probability 1 - delta. With 1.2 in place
of 5 it is false. Both constants are this study's own.
"""

from tailaudit import Bound, CompiledDynamic, Study


class HeavyBall(CompiledDynamic):
    def start(self):
        return {"w": 1, "m": 0, "X": 1}

    def step(self, state, draw, t):
        state.m = state.m / 2 + draw.gradient(state.w, 1, 4) + draw.bounded(1)
        state.w -= state.m / (t + 10)
        state.X = state.w**2


STUDY = Study(
    dynamic=HeavyBall(),
    horizon=1000,
    prove=True,
    claims={
        "each": Bound("c*log(2/delta)/t", event="each", constants={"c": 5}),
        "small": Bound("c*log(2/delta)/T", event="last", constants={"c": 1.2}),
    },
)
