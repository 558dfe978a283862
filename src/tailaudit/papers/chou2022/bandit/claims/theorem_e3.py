"""Theorem E.3: LinUCB-SGD's error X_t = |theta_t - theta*|^2 in V_t stays below beta up to T.

It prints X_T for X_t. The witness has T = 1 and so fits both; the samples judge the stronger X_t.
"""

from dataclasses import replace

from tailaudit import Bound, Claim, Proof, Repair, Rules, Theorem
from tailaudit.checks import Replay, Witness, rational, real, show
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..model import ROUND
from ..proofs.theorems import papers_level
from ..setting import HYPOTHESES, with_papers_beta
from .parameters import LARGEST_DELTA, level
from .sharper import PROVED_ERROR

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


def _from_the_sharper(p: Rules) -> Theorem:
    """The chance must be less than delta, so the sharper bound is taken at delta / e."""
    level = papers_level(p, "(delta/e)")
    earlier = p.show("d*log(1 + t/d) <= D_T", p.assume("t <= T"))
    within = p.show(
        "X[t] <= b", p.theorem(PROVED_ERROR, delta="delta/e"), earlier, keeping="X, D_T"
    )
    return p.show("M > 0; X[t] <= 64*M", within, level, keeping="X, b, M")


_FORCED = Forces("theorem-e.3")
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
        proof=Proof(ROUND, _from_the_sharper, shows="ordinary", uses=[PROVED_ERROR.id]),
        repair=Repair(
            says=ERROR,
            given=f"delta <= {LARGEST_DELTA}",
            about=with_papers_beta("X", edge=float(LARGEST_DELTA)),
            impact="corner",
            why="With $delta$ next to 1 and a small $L_*$, the bound falls below one round's "
            "noise.",
            proof=Proof(ROUND, _from_the_sharper, uses=[PROVED_ERROR.id]),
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
