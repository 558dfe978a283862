"""Theorem 4.1, restated as 10.5. The search is told nothing of where it fails.

The loss is G huber(w + 10) with chance p, else huber(w - 10). D spans the iterates and both minima.
The regret is against w = -10, which can only understate it. The theorem allows no run to fail.
"""

import math
from dataclasses import dataclass

from tailaudit import Bound, Claim, CompiledDynamic, Family, Study

from .proof import CLAIMS as STEPS


def huber(x):
    """The function's value and its slope."""
    slope = min(1.0, max(-1.0, x))
    return slope * (x - slope / 2), slope


@dataclass
class Adam(CompiledDynamic):
    G: float
    p: float
    alpha: float
    beta1: float
    beta2: float
    lam: float
    observed = ("regret", "D", "vhat", "squares")

    def start(self):
        return dict.fromkeys(["w", "m", "v", *self.observed], 0) | {"low": -10, "high": 10}

    def step(self, s, draw, t):
        weight, target = (self.G, -10.0) if draw.uniform() < self.p else (1.0, 10.0)
        loss, slope = huber(s.w - target)
        g, momentum = weight * slope, self.beta1 * self.lam ** (t - 1)
        s.regret += weight * (loss - huber(-10 - target)[0])
        s.squares += g * g
        s.m = momentum * s.m + (1 - momentum) * g
        s.v = self.beta2 * s.v + (1 - self.beta2) * g * g
        s.vhat = s.v * (1 / (1 - self.beta2**t))
        s.w -= self.alpha / math.sqrt(t) / (1 - self.beta1**t) * s.m / (math.sqrt(s.vhat) + 1e-8)
        s.low, s.high = min(s.low, s.w), max(s.high, s.w)
        s.D = s.high - s.low


BOUND = """D^2*sqrt(t*vhat)/(2*alpha*(1 - beta1))
    + alpha*(1 + beta1)*G*sqrt(squares)/((1 - beta1)*sqrt(1 - beta2)*(1 - beta1^2/sqrt(beta2))^2)
    + D^2*G*sqrt(1 - beta2)/(2*alpha*(1 - beta1)*(1 - lam)^2)"""
UNIT = dict.fromkeys(["p", "beta1", "beta2", "lam"], (0, 1))
ASSUME = "beta1^2 < sqrt(beta2) < 1 and 0 < lam < 1"
FAMILY = Family(Adam, assume=ASSUME, G=(1, 100), alpha=(0.1, 100), **UNIT)
THEOREM = Claim(
    id="adam-regret",
    place="Theorem 4.1",
    title="Adam's regret",
    says=Bound(" ".join(BOUND.split()), event="uniform", quantity="regret"),
    about=Study(dynamic=FAMILY, horizon=2000, runs=2048, deltas=[0.1]),
    rests_on=["adam-10.4", *(step.id for step in STEPS if step.group == "Theorem 10.5")],
    notes=[__doc__],
)
CLAIMS = [THEOREM]
