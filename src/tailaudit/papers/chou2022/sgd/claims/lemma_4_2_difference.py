"""The stopped minor term of SGD moves by at most 15 G^2 t / (lambda^2 T0^2) in step t.

Checked symbolically for every T0 >= 99 and t > T0, and on searched states and oracles.

Reference: framework paper, Lemma 4.2, first item.
"""

from fractions import Fraction
from typing import Any

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Fact, at_least, never_negative, unit_interval

from .recursion import noise, scaling_step, weight
from .search import searched


def bound(t: Any, T0: Any, lam: Any = 1, G: Any = 1) -> Any:
    return 15 * G**2 * t / (lam * T0) ** 2


def derivation(claimed: Any = bound) -> dict[str, bool]:
    T0 = at_least(99, "n")
    t = T0 + at_least(1, "k")
    # X <= 1 by footnote a in its sharp form, so |g.u| <= 1 by the Cauchy-Schwarz inequality.
    X, gu, gg = unit_interval("X"), 2 * unit_interval("gu") - 1, unit_interval("gg")
    increment = weight(t, T0) * noise(X, gu, gg, t)
    return scaling_step() | {
        "with $X$, $|g.u|$ and $|g|^2$ at most 1, $M_t$ rises by at most the bound": never_negative(
            claimed(t, T0) - increment
        ),
        "and falls by at most the bound": never_negative(claimed(t, T0) + increment),
    }


CLAIMS = [
    Claim(
        id="lemma-4.2-difference",
        name="Lemma 4.2 (difference)",
        place="Lemma 4.2, section 4.1",
        title="The bounded difference of SGD's minor term",
        printed=Reading(
            "For $100 <= T_0 + 1 <= t$, the stopped minor term moves by at most $15 G^2 t / "
            "(lambda^2 T_0^2)$ in step $t$, almost surely.",
            [
                Exact(
                    "algebra",
                    "the bound holds for every state, $T_0$ and $t$",
                    derivation,
                    assumes=[Fact.CAUCHY_SCHWARZ],
                ),
                searched(
                    "oracles",
                    "The largest move, over searched states, oracles, step sizes and dimensions",
                    lambda s: s.difference,
                    lambda s: bound(s.t, s.T0, s.lam, s.G),
                    false_share=Fraction(3, 15),  # g = -1 at X near 1 needs 4 for the 15.
                ),
            ],
            latex=r"|M_{t\wedge\tau}-M_{(t-1)\wedge\tau}| \le \frac{15G^2t}{\lambda^2T_0^2}",
        ),
        rests_on=["footnote-a"],
    )
]
