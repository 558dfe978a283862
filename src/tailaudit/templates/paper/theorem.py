"""Theorem 1. Its sentence, its tests and its figures follow from the formula and the study."""

from tailaudit import Bound, Claim, Family, Repair, Study
from tailaudit.tightness import Forces

from .dynamic import HORIZON, Mean

MEANS = Study(
    dynamic=Family(Mean, scale=(0.1, 1)),  # The range is searched for the hardest instance.
    control=Mean(direction=+1),
    horizon=HORIZON,
    sure=1,  # X never exceeds this.
    deep_deltas=[1e-4],
)
BOUND = Bound("8*log(2/delta)/t", event="each")
THEOREM = Claim(
    id="yours-theorem-1",
    group="The mean",
    place="Theorem 1",
    title="The squared mean falls like $1/t$",
    says=BOUND,
    about=MEANS,
    also=[Forces("yours")],  # What worst_case.py finds against this constant.
    # This is reported only if the bound fails, as it does with a hundredth of its constant.
    repair=Repair(says=Bound("2*log(2/delta)/t", event="each"), why="The constant is too small."),
    rests_on=["yours-lemma-2"],
    background={"Assumptions": "The draws are independent, have mean 0 and size at most 1."},
    symbols={"$X_t$": "the square of the mean of the first $t$ draws"},
    instances={"scale": "Each draw is plus or minus this, on a fair coin."},
)
CLAIMS = [THEOREM]
