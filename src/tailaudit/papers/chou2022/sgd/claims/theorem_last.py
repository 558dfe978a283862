"""Theorems 1.1 and 4.1, last iterate.

Theorem 1.1 claims the bound for every t, and Theorem 4.1 for every large enough t. Both allow any
delta, and the bound tends to 0 as delta tends to 1 while X_t need not. Short of that it lies above
the sharper bound that we prove.
"""

from dataclasses import replace
from functools import partial

from tailaudit import Bound, Claim, Repair
from tailaudit.checks import ORDINARY_DELTA, Exact
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..proofs import theorems
from ..setting import SGD, up_to
from .witnesses import perpendicular

LAST = Bound("500*G^2*log(1/delta)/(lambda^2*t)", event="last")
LARGEST_DELTA = 0.99


def _proof(name: str, bound: Bound, largest_delta: float) -> Exact:
    return Exact(
        name,
        f"for $delta <= {largest_delta}$, every $t$ and every instance, the bound lies above that "
        "of sharper-sgd-last",
        partial(theorems.last_iterate, bound, str(largest_delta)),
        uses=["sharper-sgd-last"],
    )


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
        proof=replace(_proof("proof, ordinary delta", bound, ORDINARY_DELTA), shows="ordinary"),
        repair=Repair(
            given=f"delta <= {LARGEST_DELTA}",
            about=up_to(LARGEST_DELTA),
            impact="corner",
            why="The bound tends to 0 as $delta$ tends to 1, and $X_t$ need not.",
            proof=_proof("proof", bound, LARGEST_DELTA),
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
