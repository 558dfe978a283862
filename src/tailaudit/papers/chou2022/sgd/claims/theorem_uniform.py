"""Theorems 1.1 and 4.1, for all t at once. They differ in the factor of the iterated logarithm.

At t = 1 that logarithm is negative. From t = 2, and from t = 1 at ordinary deltas, each bound lies
above the sharper one that we prove.
"""

from dataclasses import replace
from functools import partial

from tailaudit import Bound, Claim, Repair
from tailaudit.checks import ORDINARY_DELTA, Check, Exact
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..proofs import theorems
from ..setting import SGD, up_to
from .witnesses import first_step

UNIFORM_1_1 = Bound("1000*G^2*(log(1/delta) + log(log(t+1)))/(lambda^2*t)", event="uniform")
UNIFORM_4_1 = Bound("1000*G^2*(log(1/delta) + 2*log(log(t+1)))/(lambda^2*t)", event="uniform")
_REPAIR = Repair(
    first_step=2,
    about=up_to(1 - 1e-9),  # It keeps every delta; this is as near to 1 as a test needs to come.
    impact="corner",
    why="For large $delta$ the bound at $t = 1$ is negative, because $log log 2$ is.",
)


def _proof(name: str, bound: Bound, largest_delta: float) -> Exact:
    deltas = f"$delta <= {largest_delta}$" if largest_delta < 1 else "every $delta$"
    return Exact(
        name,
        f"for all $t >= {bound.first_step}$, {deltas} and every instance, the bound lies above "
        "that of sharper-sgd-uniform",
        partial(theorems.uniform, bound, str(largest_delta)),
        uses=["sharper-sgd-uniform"],
    )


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
        proof=replace(_proof("proof, ordinary delta", bound, ORDINARY_DELTA), shows="ordinary"),
        repair=replace(_REPAIR, proof=_proof("proof", _REPAIR.applied_to(bound), 1)),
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
