"""Theorems 1.1 and 4.1, last iterate.

Theorem 1.1 claims the bound for every t, and Theorem 4.1 for every large enough t. Both allow any
delta, and the bound tends to 0 as delta tends to 1 while X_t need not. Short of that it lies above
the sharper bound that we prove.
"""

from dataclasses import replace

from tailaudit import Bound, Claim, Proof, Repair, Rules, Theorem
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..model import SGD_STEP
from ..setting import SGD, up_to
from .sharper import PROVED_LAST
from .witnesses import perpendicular

LAST = Bound("500*G^2*log(1/delta)/(lambda^2*t)", event="last")
LARGEST_DELTA = 0.99


def _from_the_sharper(p: Rules) -> Theorem:
    """The chance must be less than delta, so the sharper bound is taken at delta^2."""
    p.let("l = log(1/delta^2); x = 1 + 2*l + log(1 + 2*sqrt(l) + 2*l)")
    size = p.show("x <= 2 + 3*l", p.show("l > 0"), keeping="l")
    sharper = p.theorem(PROVED_LAST, delta="delta^2")
    return p.show("X[t] <= G^2*(2 + 3*l)/(lambda^2*t)", sharper, size, keeping="X")


def _claim(number: str, section: str, bound: Bound, rests_on: list[str]) -> Claim:
    return Claim(
        id=f"theorem-{number}-last",
        name=f"Theorem {number} (last iterate)",
        group="Headline",
        place=f"Theorem {number}, section {section}",
        title=f"SGD's last iterate is within ${bound.formula}$, for every "
        f"{'large enough ' * bound.eventually}$t$",
        says=bound,
        about=SGD,
        witness=perpendicular(bound, delta="0.9995"),
        proof=Proof(SGD_STEP, _from_the_sharper, shows="ordinary", uses=[PROVED_LAST.id]),
        repair=Repair(
            given=f"delta <= {LARGEST_DELTA}",
            about=up_to(LARGEST_DELTA),
            impact="corner",
            why="The bound tends to 0 as $delta$ tends to 1, and $X_t$ need not.",
            proof=Proof(SGD_STEP, _from_the_sharper, uses=[PROVED_LAST.id]),
        ),
        also=[Forces("theorem-4.1", "theorem-4.1-last")],
        rests_on=rests_on,
        notes=["With logarithms in base 2 the same witness applies."],
        **ABOUT,
    )


CLAIMS = [
    _claim("1.1", "1.2", LAST, rests_on=["theorem-4.1-last", "footnote-a"]),
    _claim("4.1", "4", replace(LAST, eventually=True), rests_on=["proof-4.1-last"]),
]
