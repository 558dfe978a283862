"""Theorems 1.1 and 4.1, for all t at once. They differ in the factor of the iterated logarithm.

At t = 1 that logarithm is negative. From t = 2, and from t = 1 at ordinary deltas, each bound lies
above the sharper one that we prove.
"""

from dataclasses import replace

from tailaudit import Bound, Claim, Proof, Repair, Rules, Theorem
from tailaudit.checks import Check
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..model import SGD_STEP
from ..setting import SGD, up_to
from .sharper import PROVED_UNIFORM
from .witnesses import first_step

UNIFORM_1_1 = Bound("1000*G^2*(log(1/delta) + log(log(t+1)))/(lambda^2*t)", event="uniform")
UNIFORM_4_1 = Bound("1000*G^2*(log(1/delta) + 2*log(log(t+1)))/(lambda^2*t)", event="uniform")
_REPAIR = Repair(
    first_step=2,
    about=up_to(1 - 1e-9),  # It keeps every delta; this is as near to 1 as a test needs to come.
    impact="corner",
    why="For large $delta$ the bound at $t = 1$ is negative, because $log log 2$ is.",
)


def _from_the_sharper(p: Rules) -> Theorem:
    """The chance must be less than delta, so the sharper bound is taken at delta^2."""
    p.let("l = log(1/delta); L = log(1/delta^2) + 2*log(log2(4*t))")
    p.let("n = log2(4*t); w = log(t + 1); v = log(w)")
    logs = p.show("log(4*t) <= 2*w; n >= 2; n*log(2) == log(4*t); w > 0")
    size = p.show("n >= 2; n <= 2.9*w", logs, keeping="n, w")
    split = p.show("log(2.9*w) <= v + 1.1", p.show("w > 0"), keeping="w")
    size = p.show("0 < log(n) <= log(2.9*w)", size, keeping="n, w")
    sharper = p.theorem(PROVED_UNIFORM, delta="delta^2")
    level = p.show("X[t] <= G^2*(2 + 2*L + log(1 + 4*L))/(lambda^2*t)", sharper, keeping="X")
    size = p.show("0 < log(n) <= v + 1.1", size, split, keeping="n, w, v")
    double = p.show("l > 0; log(1/delta^2) == 2*l; L == 2*l + 2*log(n)")
    size = p.show("L > 0; L <= 2*l + 2*v + 2.2", size, double, keeping="L, n, l, v")
    return p.show("X[t] <= G^2*(15.2 + 12*l + 12*v)/(lambda^2*t)", level, size, keeping="X L l v")


def _claim(number: str, section: str, bound: Bound, fails_at: str, *also: Check) -> Claim:
    return Claim(
        id=f"theorem-{number}-uniform",
        name=f"Theorem {number} (uniform)",
        group="Headline",
        place=f"Theorem {number}, section {section}",
        title=f"SGD stays within ${bound.formula}$ at every step",
        says=bound,
        about=SGD,
        witness=first_step(bound, delta=fails_at),
        proof=Proof(SGD_STEP, _from_the_sharper, shows="ordinary", uses=[PROVED_UNIFORM.id]),
        repair=replace(_REPAIR, proof=Proof(SGD_STEP, _from_the_sharper, uses=[PROVED_UNIFORM.id])),
        also=also,
        rests_on=["proof-4.1-uniform"],
        notes=[
            "With logarithms in base 2 the bound at $t = 1$ is positive, but it tends to 0 as "
            "$delta$ tends to 1, so the verdict is the same."
        ],
        **ABOUT,
    )


CLAIMS = [
    _claim("1.1", "1.2", UNIFORM_1_1, "3/4"),
    _claim("4.1", "4", UNIFORM_4_1, "1/2", Forces("theorem-4.1", "theorem-4.1-uniform")),
]
