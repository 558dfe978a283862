"""A confidence sequence for a mean, and a fixed-time interval misused as one.

Problem: estimate the mean of independent 1-sub-Gaussian numbers. Here they are fair signs.
Algorithm: the running mean. X_t is its distance from the true mean.
Guarantee: with probability 1 - delta and for all t,
X_t <= 1.7 sqrt((log log(2t) + 0.72 log(10.4 / delta)) / t).
The boundary for one side has 5.2. X_t counts both sides, so each gets delta / 2.
Hoeffding's bound holds at any one t, but a reader who looks after every step will see it crossed.
Reference: Howard, Ramdas, McAuliffe and Sekhon, Time-uniform, nonparametric, nonasymptotic
confidence sequences, Annals of Statistics 49(2), 2021, the polynomial stitched boundary.
"""

from dataclasses import dataclass

from tailaudit import Bound, CompiledDynamic, Study


@dataclass
class RunningMean(CompiledDynamic):
    bias: float = 0.0

    def start(self):
        return {"total": 0, "X": 0}

    def step(self, state, draw, t):
        state.total += draw.sign() + self.bias
        state.X = abs(state.total) / t


STUDY = Study(
    dynamic=RunningMean(),
    control=RunningMean(bias=0.3),
    horizon=10_000,
    sure=1,
    claims={
        "stitched": Bound(
            "c*sqrt((log(log(2*t)) + 0.72*log(10.4/delta))/t)",
            event="uniform",
            constants={"c": 1.7},
        ),
        "fixed-time": Bound("sqrt(2*log(2/delta)/t)", event="uniform"),
    },
)
