"""Descent with step $1/t$ on $F(w) = w^2/2$. The gradient's noise is $+-1$."""

# Replace this dynamic and its claim by your own. The text above goes on the study's page, with its
# first sentence as the title, and with what stands between dollar signs typeset.

from dataclasses import dataclass

import numpy as np

from tailaudit import Bound, SteppedDynamic, Streams, Study

State = dict[str, np.ndarray]


@dataclass
class Descent(SteppedDynamic):
    """All runs move at once: the last axis of every array is the run."""

    direction: int = -1

    def init(self, runs: int) -> State:
        return {"w": np.zeros(runs)}

    def step(self, state: State, streams: Streams, t: int) -> None:
        # Take all noise from `streams`. uniform(), normal() and integers(n) give one number per
        # run, and signs(k) gives k rows of them.
        gradient = state["w"] + streams.signs(1)[0]
        state["w"] = np.clip(state["w"] + self.direction * gradient / t, -1, 1)

    def observe(self, state: State) -> State:
        return {"X": state["w"] ** 2}


STUDY = Study(
    dynamic=Descent(),
    # A sabotaged dynamic must break the bound, or else the test could not have failed.
    control=Descent(direction=+1),
    horizon=1000,
    # What X never exceeds. A bound says something only where it is below this.
    sure=1,
    symbols={"$X_t$": "the squared distance $w_t^2$ to the minimum after $t$ steps"},
    claims={
        # Pr[X_t > formula] < delta: for each t ("last"), or for all t at once ("uniform").
        # w_t is a mean of t signs, so this one is Hoeffding's inequality.
        "last": Bound("2*log(2/delta)/t", event="last"),
        # A bound on the mean, with a named constant. None in place of 1.1 would mean O(1/t).
        # "mean": Bound("c/t", event="mean", constants={"c": 1.1}),
    },
)
# For a claim about many instances, import Family and write, say,
#     dynamic=Family(Descent, noise=(0, 1), d=[1, 8], assume="noise > 0")
# once Descent takes those. A tuple is searched, a list is tried, and formulas may name both.
