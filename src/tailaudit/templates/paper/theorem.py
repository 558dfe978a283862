"""Theorem 1: a bound, tested on runs."""

import numpy as np

from tailaudit import Claim, Reading, Settings
from tailaudit.checks import Case, TailBound
from tailaudit.tightness import Forces

from .dynamic import CONTROL, RUNS

CONSTANT = 8


def bound(t: np.ndarray, ell: float) -> np.ndarray:
    """ell is log(1/delta)."""
    return CONSTANT * (ell + np.log(2)) / t


def cases(settings: Settings) -> list[Case]:
    return [
        Case("signs", RUNS, bound, sure=np.ones_like, deltas=[0.01, 0.1], at_horizon=bound),
        Case("sabotaged", CONTROL, bound, sure=np.ones_like, deltas=[0.1], is_control=True),
    ]


THEOREM = Claim(
    id="yours-theorem-1",
    kind="theorem",
    group="The mean",
    place="Theorem 1",
    title="The squared mean is within $8 log(2/delta) / t$",
    printed=Reading(
        "For every $delta$ and every $t$, $Pr[X_t > 8 log(2/delta) / t] < delta$.",
        [TailBound("sampled", "last", CONSTANT, cases), Forces("yours")],
        latex=r"\Pr\left[X_t > \frac{8 \log(2/\delta)}{t}\right] < \delta",
    ),
    rests_on=["yours-lemma-2"],
    background={"Assumptions": "The draws are independent, have mean 0 and size at most 1."},
    symbols={"$X_t$": "the square of the mean of the first $t$ draws"},
    instances={"signs": "Each draw is $+-1$, on a fair coin."},
)
CLAIMS = [THEOREM]
