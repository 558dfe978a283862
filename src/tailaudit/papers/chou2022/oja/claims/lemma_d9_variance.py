"""Lemma D.9, conditional variance: Var[1{tau >= t} N_t | F_{t-1}] is at most
45 eta_t^2 lambda Lambda + 30 eta_t^4 lambda.

Lambda has no index, and is read as a bound on the thresholds. The constants are derived and
searched. The reading Lambda = Lambda_t is measured, and not held against the lemma.

Reference: the framework paper, section D.2.
"""

from fractions import Fraction
from typing import Any

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Measure, rational, show

from . import lemma_d9
from .pair import SIGNS, Pair
from .search import MomentSearch


def constants() -> dict[str, bool]:
    profile = lemma_d9.derived()
    first = 2 * profile.spread**2
    second = first * profile.remainder**2
    return {
        f"$eta^2 lambda Lambda$ has the factor ${show(first, 4)} <= 45$": first <= 45,
        f"$eta^4 lambda$ has the factor ${show(second, 4)} <= 30$": second <= 30,
        "with $eta = gamma / (2 gap)$, 45 and 30 round up to the 12 and 2 of $sigma^2$": (
            rational(45) / 2**2 <= 12 and rational(30) / 2**4 <= 2
        ),
    }


def with_current_threshold(_: Context) -> dict[str, Any]:
    law, y, eta, now = Pair.read("4/5", "3/5"), *map(rational, ("0.1", "0.01", "0.0001"))
    up, down = (law.noise(y, eta, sign) for sign in SIGNS)
    claimed = eta**2 * law.lam * (45 * now + 30 * eta**2)
    return {"observed / claimed": float(((up - down) / 2) ** 2 / claimed)}


# x = (1, +-1) / sqrt(2) gives a variance near 2 eta^2 lambda X, so 1 for the 45 is false.
PRINTED = MomentSearch(
    "variance",
    lambda s: s.eta**2 * s.lam * (45 * s.before + 30 * s.eta**2),
    false_share=Fraction(1, 45),
)

CLAIMS = [
    Claim(
        id="lemma-d.9-variance",
        name="Lemma D.9 (variance)",
        place=lemma_d9.PLACE,
        title="The conditional variance of Oja's noise",
        printed=Reading(
            f"{lemma_d9.RANGE}, $$Var[1{{tau >= t}} N_t | F_{{t-1}}] <= 45 eta_t^2 lambda Lambda + "
            "30 eta_t^4 lambda$$, where $Lambda$ bounds the thresholds.",
            [
                lemma_d9.derivation(constants),
                PRINTED.check("searched", lemma_d9.SEARCHED),
                Measure(
                    "with-current-threshold",
                    "If $Lambda$ meant $Lambda_t$: $x = (4/5, +-3/5)$, $W_0 = (1, 0.1)$ and $eta = "
                    "0.01$, with the threshold falling from 0.01 to 0.0001.",
                    with_current_threshold,
                ),
            ],
        ),
        rests_on=["lemma-a.4"],
        notes=[
            "$Lambda$ is printed without an index. The bound holds for a constant threshold, and "
            "for any $Lambda >= Lambda_{t-1}$. With $Lambda_t$ it would fail where the threshold "
            "falls steeply, as the bounded difference does.",
            lemma_d9.INDICATOR,
        ],
    )
]
