"""Lemma 4.2: the difference, mean and variance of a step of SGD's stopped minor term."""

from flint import fmpq

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Replay, Witness, rational, show

from .recursion import NOISE, ORACLE, STATE, coin_path, noise, weight

_WEIGHT = "t, T0 integer; 100 <= T0 + 1 <= t; weight = t*(t - 1)/(T0*(T0 - 1))"
STEP = f"{_WEIGHT}; {NOISE}"
_MOVE = f"{STATE} The minor term moves by the weight times $N$, or by 0 once it has stopped."

DIFFERENCE = Lemma(
    "abs(weight*N) <= 15*G^2*t/(lambda*T0)^2",
    f"u, g vector; G, lambda > 0; norm(g) <= G; norm(u) <= 2*G/lambda; {STEP}",
    uses=["abs(dot(g, u)) <= 2*G^2/lambda", "abs(N) <= 13*G^2/(lambda^2*t)"],
)
MEAN = Lemma(
    "E(weight*N) <= 2*G^2/(lambda*T0)^2",
    f"{ORACLE}; {STEP}",
    uses=["E(norm(g)^2) <= G^2", "E(N) <= G^2/(lambda*t)^2"],
)

_RUNNING = f"{ORACLE}; {STEP}; Lambda, Lambda_old > 0; norm(u)^2 <= Lambda_old"
VARIANCE = Lemma(
    "Var(weight*N) <= G^2*t^2/(lambda^2*T0^4)*(50*Lambda + 5*G^2/(lambda*t)^2)", _RUNNING
)
# A variance is at most the mean square about any constant.
_SQUARES = Lemma(
    "Var(N) <= E((N - 2*norm(u)^2/t)^2) "
    "<= 8*E(dot(g, u)^2)/(lambda*t)^2 + 2*E(norm(g)^4)/(lambda*t)^4",
    _RUNNING,
)
_MOMENTS = Lemma("E(dot(g, u)^2) <= G^2*Lambda_old and E(norm(g)^4) <= G^4", _RUNNING)
SLOWLY_FALLING = Lemma(
    VARIANCE.statement,
    f"{_RUNNING}; Lambda >= Lambda_old/6",
    uses=[_SQUARES, _MOMENTS, Lemma("0 <= weight <= 1.02*t^2/T0^2", _WEIGHT)],
    name="algebra",
)


def on_coin(pushes: int, T0: int, t: int, before: str, now: str) -> Replay:
    path, _ = coin_path(pushes, t - 1)
    w = path[-1]
    answers = [w - fmpq(1, 2), w + fmpq(1, 2)]
    low, high = (weight(fmpq(t), T0) * noise(w**2, g * w, g**2, t) for g in answers)
    variance, claimed = ((high - low) / 2) ** 2, (50 * rational(now) * t**2 + 5) / T0**4
    return Replay(
        hypotheses={
            "$100 <= T_0 + 1 <= t$": 100 <= T0 + 1 <= t,
            "the thresholds are positive": rational(before) > 0 and rational(now) > 0,
            "the process has not stopped before $t$": all(v**2 < rational(before) for v in path),
            "both answers of the oracle have $|g| <= 1$": all(abs(g) <= 1 for g in answers),
        },
        observed=f"a conditional variance of {show(variance)} at $w_{t - 1} = {w}$",
        claimed=f"a bound of {show(claimed)}",
        violated=variance > claimed,
    )


_PLACE = "Lemma 4.2, section 4.1"

CLAIMS = [
    Claim(
        id="lemma-4.2-difference",
        name="Lemma 4.2 (difference)",
        place=_PLACE,
        title="The bounded difference of SGD's minor term",
        says=DIFFERENCE,
        hypotheses=_MOVE,
        rests_on=["footnote-a"],
    ),
    Claim(
        id="lemma-4.2-mean",
        name="Lemma 4.2 (mean)",
        place=_PLACE,
        title="The conditional mean of SGD's minor term",
        says=MEAN,
        hypotheses=_MOVE,
        rests_on=["footnote-a"],
    ),
    Claim(
        id="lemma-4.2-variance",
        name="Lemma 4.2 (variance)",
        place=_PLACE,
        title="The conditional variance of SGD's minor term",
        says=VARIANCE,
        hypotheses=f"{_MOVE} The threshold is $Lambda_old$ at $t - 1$ and $Lambda$ at $t$.",
        witness=Witness(
            "falling-threshold",
            "$F(w) = w^2 / 2$ on $[-1/2, 1/2]$ from $w_0 = 0$, with $g = w +- 1/2$ and "
            "$T_0 = {T0}$. The noise is $-1/2$ for {pushes} steps and then +1/2. The "
            "threshold is {before} until it falls to {now} at $t = {t}$.",
            on_coin,
            {"pushes": 60, "T0": 100, "t": 101, "before": "1", "now": "0.0001"},
        ),
        repair=Repair(
            says=SLOWLY_FALLING,
            hypotheses="So the bound holds with $Lambda_{t-1}$ for $Lambda_t$, and as printed "
            "whenever $Lambda_t >= Lambda_{t-1} / 6$.",
            impact="misprint",
            why="The stopping time bounds $X_{t-1}$ by $Lambda_{t-1}$, not by $Lambda_t$, so the "
            "bound fails for thresholds that fall steeply; it holds for both sequences that the "
            "paper uses.",
        ),
        rests_on=["footnote-a"],
        notes=[
            "The stopping time is taken to look at $X_{T_0}$ too, as section 2.1 defines it.",
            "Any $u$ and law that meet the conditions occur for a quadratic on a segment, whose "
            "oracle holds $w$ beside $u$ until step $t - 1$ with positive probability.",
        ],
    ),
]
#: For the claims that rest on all three items.
LEMMA_4_2 = [claim.id for claim in CLAIMS]
