"""Theorem E.3: LinUCB-SGD's error X_t = |theta_t - theta*|^2 in V_t stays below beta up to T.

It prints X_T for X_t. The witness has T = 1 and so fits both; the samples judge the stronger X_t.
"""

from dataclasses import replace
from functools import partial

from tailaudit import Bound, Claim, Repair
from tailaudit.checks import Exact, Replay, Witness, rational, real, show
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..proofs.theorems import theorem_e3_steps
from ..setting import HYPOTHESES, with_papers_beta
from .parameters import LARGEST_DELTA, level
from .sharper import SHARPER_ERROR

ERROR = Bound("288*max(L_star^2*lambda, d*lambda/L^2*log(1 + T/d)*log(1/delta))", event="uniform")


def one_round(L_star: str, noise: str, delta: str) -> Replay:
    # theta_1 = noise, since V_0 = eta = x = 1 and theta_0 = theta* = 0; and V_1 = 2.
    X_1, claimed = 2 * rational(noise) ** 2, level(ERROR, 1, 1, L_star, delta)
    return Replay(
        hypotheses={
            "$0 < delta < 1$": 0 < rational(delta) < 1,
            "$L_* > 0$, so that $theta_* = 0$ lies in its ball": rational(L_star) > 0,
            "$|noise| <= 1$": abs(rational(noise)) <= 1,
        },
        observed=f"$X_1 = {X_1}$ surely",
        claimed=f"$X_1 <= {show(claimed)}$ with positive probability",
        violated=real(X_1) > claimed,
    )


_FORCED = Forces("theorem-e.3")
_PROOF = Exact(
    "proof",
    f"for $delta <= {LARGEST_DELTA}$ and all $T$, $d$ and arms, the bound lies above that of "
    "sharper-bandit-error, which holds for every $X_t$ at once",
    partial(theorem_e3_steps, ERROR, SHARPER_ERROR, LARGEST_DELTA),
    uses=["sharper-bandit-error"],
)

CLAIMS = [
    Claim(
        id="theorem-e.3",
        group="Headline",
        place="Theorem E.3, appendix E",
        title="LinUCB-SGD's estimate stays inside its confidence ellipsoid",
        says=replace(ERROR, stronger="As printed, the event has $X_T$ in place of $X_t$."),
        about=with_papers_beta("X"),
        hypotheses=HYPOTHESES,
        witness=Witness(
            "one round",
            "Take $d = T = lambda = L = 1$, the single arm $x = 1$, $theta_* = 0$, $L_* = "
            "{L_star}$, noise $+-{noise}$ and $delta = {delta}$. Then $theta_1$ is the noise and "
            "$V_1 = 2$.",
            one_round,
            {"L_star": "0.01", "noise": "1", "delta": "0.991"},
        ),
        proof=replace(_PROOF, name="proof, ordinary delta", shows="ordinary"),
        repair=Repair(
            says=ERROR,
            given=f"delta <= {LARGEST_DELTA}",
            about=with_papers_beta("X", edge=float(LARGEST_DELTA)),
            impact="corner",
            why="With $delta$ next to 1 and a small $L_*$, the bound falls below one round's "
            "noise.",
            proof=_PROOF,
            also=[_FORCED],
        ),
        also=[_FORCED],
        rests_on=["proof-e.3"],
        notes=[
            "The smallest constant refers to the bound alone: the runs keep the paper's $beta$."
        ],
        **ABOUT,
    )
]
