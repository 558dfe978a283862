"""Tracking a quantile by stochastic approximation, proved from its step.

Problem: find the 0.9-quantile of uniform samples, from the guess 1/2.
Algorithm: move up by 0.9 / (t + 10) after a sample above the guess, and down by 0.1 / (t + 10)
after one below it. The comparison makes the step a coin whose chance depends on the state.
Guarantee: with probability 1 - delta, the error is at all steps at once within 4 / (t + 10), which
is what remains of the start, plus 0.6 sqrt(log(10/delta) / t). The constants are this study's own.
"""

from tailaudit import Bound, CompiledDynamic, Study


class Tracker(CompiledDynamic):
    def start(self):
        return {"guess": 0.5, "X": 0.4}

    def step(self, state, draw, t):
        is_below = draw.uniform() <= state.guess
        state.guess += (0.9 - is_below) / (t + 10)
        state.X = abs(state.guess - 0.9)


BOUND = "c*sqrt(log(10/delta)/t) + 4/(t + 10)"
STUDY = Study(
    dynamic=Tracker(),
    horizon=1000,
    prove=True,
    claims={"uniform": Bound(BOUND, event="uniform", constants={"c": 0.6})},
)
