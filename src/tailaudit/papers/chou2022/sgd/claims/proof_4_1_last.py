"""The arithmetic behind the last-iterate bound: T0 = 100, and thresholds that fall like 1/t^2."""

from typing import Any

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Context, Measure, real

from .lemma_4_2 import LEMMA_4_2
from .theorem_last import LAST

_C = f"{LAST.constant:g}"
_PLAN = (
    "T1 integer; T0 = 100; T1 > T0; 0 < delta < 1; l = log(1/delta); T1*l > 400; "
    "B = 15*T1/T0^2; drift = 2*(T1 - T0)/T0^2"
)
# As t^2 Lambda_t is constant, every step has the same variance bound.
FOUR_HUNDRED = Lemma(
    "2*max(sqrt(V*l), B*l) + drift <= 400*T1*l/T0^2",
    f"{_PLAN}; V = (T1 - T0)*(50*{_C}*l*T1 + 5)/T0^4",
    name="four-hundred",
)
REPAIRED = Lemma(
    "2*max(sqrt(V*l), 2*B*l) + drift <= 400*T1*l/T0^2",
    f"{_PLAN}; delta <= 0.975; V = sum(s^2*50*{_C}*l*T1/(s - 1)^2 + 5, s, T0 + 1, T1)/T0^4",
    uses=["l >= 1/40", "0 <= V <= 25600*l*T1^2/T0^4"],
    name="four-hundred",
)
PULL_OUT = Lemma(
    f"T0*(T0 - 1)/(t*(t - 1))*(4 + 400*T1*l/T0^2) <= {_C}*l*T1/t^2",
    "T0 = 100; t >= T0; T1*l > 400",
    name="pull-out",
)


def room(context: Context) -> dict[str, Any]:
    """As T1 grows, the deviation tends to 2 sqrt(50 C) + 2 / ell units, for the constant C."""
    root, limit = real(50).sqrt(), 2 * (50 * real(LAST.constant)).sqrt()
    values: dict[str, Any] = {
        "largest $delta$ for which 400 holds": float((-2 / (400 - limit)).exp())
    }
    for delta in ("0.01", "0.1", "0.9", "0.99", "0.999"):
        ell = -real(delta).log()
        values[f"$delta = {delta}$"] = {
            "needed for 400": float(limit + 2 / ell),
            f"least constant for {_C}": float((root + (50 + 2 / ell).sqrt()) ** 2),
        }
    return values


CLAIMS = [
    Claim(
        id="proof-4.1-last",
        name="Proof of Theorem 4.1 (last iterate)",
        place="Proof of Theorem 4.1, item 1, section 4.2",
        title="The arithmetic of SGD's last-iterate proof",
        says=[FOUR_HUNDRED, PULL_OUT],
        hypotheses=f"Here $lambda = G = 1$, the thresholds are $Lambda_t = {_C} l T_1 / t^2$, and "
        "$V$, $B$ and the drift come from Lemma 4.2. The first part bounds the deviation of Lemma "
        "2.1. The second is the pull-out condition, from $X_{T_0} <= 4$.",
        also=Measure("room", "What the constants must be as $T_1$ grows", room),
        repair=Repair(
            says=[REPAIRED, PULL_OUT],
            hypotheses="Given the repaired Lemma 2.1, which has $2 B$, the first part bounds the "
            "deviation, with $Lambda_{t-1}$ in $V$ as Lemma 4.2 needs. The second is the pull-out "
            "condition.",
            impact="corner",
            why="The drift does not shrink with $log(1/delta)$, so the step to 400 fails for "
            "$delta$ near 1, however large $T_1$ is.",
        ),
        rests_on=[
            "equation-1.2",
            "equation-1.4",
            "footnote-a",
            "lemma-2.1",
            "lemma-2.2",
            *LEMMA_4_2,
        ],
        notes=[
            "Slips that cost nothing: $B$ for Lemma 2.1's $2 B$; $|M|$ where only the upper tail "
            "is bounded and needed; $T_1^2$ for $T_1$ in the pull-out condition; $=$ for $<=$ in "
            f"the recursion; {_C} for 400 in the last bound on $M$.",
            "The proof needs $T_1 log(1/delta) > 400$, which Theorem 4.1's 'large enough $T$' "
            "allows and Theorem 1.1's 'every $T$' does not.",
        ],
    )
]
