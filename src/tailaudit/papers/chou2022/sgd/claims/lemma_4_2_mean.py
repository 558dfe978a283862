"""The stopped minor term of SGD drifts up by at most 2 G^2 / (lambda^2 T0^2) a step.

Checked symbolically for every T0 >= 99 and t > T0, and on searched states and oracles.

Reference: framework paper, Lemma 4.2, second item.
"""

from typing import Any

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, at_least, never_negative, unit_interval

from .recursion import noise, scaling_step, weight
from .search import searched


def bound(T0: Any, lam: Any = 1, G: Any = 1) -> Any:
    return 2 * G**2 / (lam * T0) ** 2


def derivation(claimed: Any = bound) -> dict[str, bool]:
    T0 = at_least(99, "n")
    t = T0 + at_least(1, "k")
    X = at_least(0, "X")
    # N_t is linear in g.u and |g|^2, so its mean is its value at their means.
    mean = weight(t, T0) * noise(X, X + at_least(0, "excess"), unit_interval("gg"), t)
    return scaling_step() | {
        "$E g.u >= X$ and $E |g|^2 <= 1$ keep the mean within the bound": never_negative(
            claimed(T0) - mean
        ),
        "so does a process that has stopped": never_negative(claimed(T0)),
    }


CLAIMS = [
    Claim(
        id="lemma-4.2-mean",
        name="Lemma 4.2 (mean)",
        place="Lemma 4.2, section 4.1",
        title="The conditional mean of SGD's minor term",
        printed=Reading(
            "For $100 <= T_0 + 1 <= t$, step $t$ of the stopped minor term has conditional mean at "
            "most $2 G^2 / (lambda^2 T_0^2)$.",
            [
                Exact("algebra", "the bound holds for every state, $T_0$ and $t$", derivation),
                searched(
                    "oracles",
                    "The exact mean, over searched states, oracles, step sizes and dimensions",
                    lambda s: s.mean,
                    lambda s: bound(s.T0, s.lam, s.G),
                ),
            ],
            latex=r"E[M_{t\wedge\tau}-M_{(t-1)\wedge\tau}\mid\mathcal{F}_{t-1}]"
            r" \le \frac{2G^2}{\lambda^2T_0^2}",
        ),
        rests_on=["footnote-a"],
    )
]
