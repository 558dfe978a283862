"""Theorem E.2: with probability 1 - delta, LinUCB-SGD's regret grows like sqrt(T) log T.

Beta depends on T, so only the horizon is judged; earlier steps are drawn for comparison.
"""

from functools import partial

from flint import arb, fmpq

from tailaudit import Bound, Claim, Proof, Repair, Rules, Theorem
from tailaudit.checks import Replay, Witness, rational, real, show
from tailaudit.tightness import Forces

from ..background import ABOUT
from ..beta import CONSTANT
from ..model import AS_PRINTED
from ..proofs.theorems import papers_level
from ..setting import HYPOTHESES, with_papers_beta
from .parameters import LARGEST_DELTA, level, radius
from .sharper import PROVED_REGRET

REGRET = Bound(
    "34*sqrt(2*d*T*max(L_star^2*L^2, d*log(1 + T/d)*log(1/delta))*log(1 + T/d))",
    event="last",
    quantity="regret",
    strict=False,
)
_LONGEST_REPLAY = 10**6


def stuck_on_one_arm(arm: str, theta: str, T: int, delta: str) -> Replay:
    """Play Algorithm 3 with d = 2 and lambda = L = 1, for first noise +1; -1 mirrors it."""
    a, L_star, root_beta = rational(arm), rational(theta), radius(T, 2, theta, delta).sqrt()
    # Only the second coordinate moves while the arm (0, 1) is played.
    estimate, V, rounds_lost = fmpq(0), 1, 0
    for t in range(1, min(T, _LONGEST_REPLAY) + 1):
        if not (estimate >= 0 and estimate + root_beta / arb(V).sqrt() > a * root_beta):
            break
        reward = 1 if t == 1 else 0
        estimate, V, rounds_lost = estimate + (reward - estimate) / V, V + 1, t
    regret = rounds_lost * a * L_star
    claimed = level(REGRET, T, 2, theta, delta)
    return Replay(
        hypotheses={
            "$0 < delta < 1$": 0 < rational(delta) < 1,
            "the arms lie in the unit ball": 0 < a <= 1,
            "$L_* > 0$ and $T >= 1$": L_star > 0 and T >= 1,
        },
        observed=f"$R_T >= {show(regret)}$ surely",
        claimed=f"$R_T <= {show(claimed)}$ with positive probability",
        violated=real(regret) > claimed,
    )


def _from_the_sharper(p: Rules) -> Theorem:
    """The paper's beta is large enough for the sharper bound."""
    level = papers_level(p, "delta")
    beta = p.show(f"beta == {CONSTANT}*M; D_T > 0")
    sharper = p.theorem(PROVED_REGRET, p.show("beta >= b", level, beta, keeping="beta, b, M, D_T"))
    p.let("D = d*log(1 + t/d); K = max(L_star^2*L^2, D_T*l)")
    same = p.show("D == D_T; M == eta*K; K > 0", p.assume("t == T"))
    bound = p.show(
        "regret[t] <= 2*L*sqrt(beta*T*(D + min(d, D))/lambda)", sharper, keeping="regret, beta"
    )
    lines = f"regret[t] <= 2*sqrt({CONSTANT})*sqrt(2*T*K*D_T)"
    return p.show(lines, bound, same, beta, keeping="regret, beta, D, D_T, M, K")


_PROOF = partial(
    Proof,
    AS_PRINTED,
    _from_the_sharper,
    uses=[PROVED_REGRET.id],
    note="Algorithm 3 keeps its own $beta$.",
)
CLAIMS = [
    Claim(
        id="theorem-e.2",
        group="Headline",
        place="Theorem E.2, appendix E",
        title=f"LinUCB-SGD's regret is within ${REGRET.formula}$",
        says=REGRET,
        about=with_papers_beta("regret"),
        hypotheses=HYPOTHESES,
        witness=Witness(
            "stuck on one arm",
            "Take arms $(0, +-1)$ and $({arm}, 0)$, $theta_* = ({theta}, 0)$, $L_* = {theta}$, "
            "$lambda = L = 1$, noise $+-1$ in round 1 and 0 after it, $T = {T}$ and $delta = "
            "{delta}$. After round $t$ the second coordinate of $theta$ is $+-1/t$, which exceeds "
            "$sqrt(beta)$, so the best arm is never played.",
            stuck_on_one_arm,
            {"arm": "0.99", "theta": "1e-6", "T": 50_000, "delta": "0.99999999999996"},
        ),
        proof=_PROOF(shows="ordinary"),
        repair=Repair(
            given=f"delta <= {LARGEST_DELTA}",
            about=with_papers_beta("regret", edge=float(LARGEST_DELTA)),
            impact="corner",
            why="With $delta$ next to 1 and $L_*$ next to 0, $beta$ is too small to explore.",
            proof=_PROOF(),
        ),
        also=[Forces("theorem-e.2")],
        rests_on=["proof-e.2", "theorem-e.3"],
        notes=[
            "$beta$ is the same in every round, as in Algorithm 3; the proof writes $t$ for $T$.",
            "The explicit bound is what is judged. The witness says nothing against the rate $O(d "
            "log T sqrt(T log(1/delta)))$ that the theorem draws from it.",
            "With logarithms in base 2 the same arms refute it, with a smaller $L_*$ and a larger "
            "$T$.",
            "The smallest constant refers to the one in front: the runs keep the paper's $beta$.",
        ],
        **ABOUT,
    )
]
