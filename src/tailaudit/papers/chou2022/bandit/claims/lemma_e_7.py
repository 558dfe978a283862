"""Lemma E.7: X_t stays below Lambda over an interval. No numbers meet its printed hypotheses.

The repair rests on Hoeffding's lemma and Ville's inequality, because they allow widths that depend
on the past.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tailaudit import Bound, Claim, Lemma, Reading
from tailaudit.checks import Context, Exact, Fact, Inequality, Measure, Sides

from ...walk import crossing_probability, least_lambda, rise_against
from .lemma_e_4 import NOISE
from .parameters import LARGEST_DELTA

#: The lemma's Delta, with D = eta d log(1 + eta T1 L^2 / (d lambda)).
DEVIATION = "sqrt(144*D*Lambda*log(1/delta)) + 16*D*sqrt(log(1/delta))"
ONE_ROUND = Lemma(
    "N <= c*eps + 2*eta^2*q and c^2 <= 4*Lambda*eta^2*q",
    "abs(eps) <= 1; eta, Lambda > 0; q >= 0; eta*q <= 1; z^2 <= q*Lambda; "
    f"c = 2*eta*z*(1 - eta^2*q^2); {NOISE}",
)
#: By Lemma E.6, the rounds' eta^2 q sum to at most 2 D.
ALL_ROUNDS = Lemma(
    f"sqrt(2*log(1/delta)*4*Lambda*(2*D)) + 2*(2*D) <= {DEVIATION}",
    f"D, Lambda > 0; 0 < delta <= {LARGEST_DELTA}",
)


def contradiction() -> dict[str, bool]:
    beyond = Lemma(f"A_0 + {DEVIATION} > A_1", "A_0 > A_1; D, Lambda >= 0; 0 < delta <= 1")
    return {"$A_0 > A_1$ gives $A_0 + Delta > A_1$ wherever $Delta$ is real": beyond.is_proved}


def derivation() -> dict[str, bool]:
    return {
        "$N_t <= c eps + 2 eta^2 q$, where $c = 2 eta z (1 - eta^2 q^2)$ is fixed before $eps$, "
        "and $z^2 <= q Lambda$ gives $c^2 <= 4 Lambda eta^2 q$": ONE_ROUND.is_proved,
        "$Delta$ covers $sqrt(2 log(1/delta') sum c^2)$ and the drift": ALL_ROUNDS.is_proved,
    }


def least_threshold(A0: float, D: float, delta: float) -> float:
    deviation = Bound(DEVIATION, event="last")
    return least_lambda(A0, lambda Lambda: float(deviation.at(D=D, Lambda=Lambda, delta=delta)))


def exact_quantiles(context: Context) -> Iterator[Sides]:
    """On `line`, t (theta_t - theta*) is a simple random walk S_t, and X_t = (t + 1) S_t^2 / t^2.

    Only bounds below the largest possible X_t count.
    """
    edge = float(LARGEST_DELTA)
    intervals = [
        (0, 0, 200, edge),
        (100, 50, 400, edge),
        (1000, 800, 1500, edge),
        (0, 0, 1200, 0.5),
    ]
    if context.settings.scale != "quick":
        intervals.append((0, 0, 4000, 0.1))
    for T0, start, T1, delta in intervals:
        t = np.arange(T0 + 1.0, T1 + 1)
        weights = (t + 1) / t**2
        A0 = (T0 + 1) * (start / T0) ** 2 if T0 else 1.0
        Lambda = least_threshold(A0, math.log1p(T1), delta)
        if Lambda < weights[-1] * (start + T1 - T0) ** 2:
            label = f"line, X_{T0} = {A0:g}, T_1 = {T1}, delta' = {delta}"
            yield rise_against(label, start, weights, delta, A0, Lambda)


def near_one(context: Context) -> dict[str, Any]:
    """With theta* = 0, x = 1 and noise +-1, X_1 = 2 S_1^2."""
    Lambda = 1.01 * least_threshold(0, math.log(2), 0.999)
    return {
        "a $Lambda$ that the hypotheses allow": Lambda,
        "$Pr[X_1 > Lambda]$": crossing_probability(0, np.array([2.0]), Lambda),
    }


_CONCLUSION = "given $X_{T_0} <= A_0$, $$Pr[max_{T_0 < t <= T_1} X_t > Lambda] < delta'$$"
CLAIMS = [
    Claim(
        id="lemma-e.7",
        place="Lemma E.7, section E.3",
        title="The bandit's error stays bounded over an interval",
        printed=Reading(
            "Let $A_0 > A_1 > 0$, $1 <= T_0 < T_1$, $l = log(1/delta')$, $D = eta d log(1 + eta "
            "T_1 L^2 / (d lambda))$ and $Delta = sqrt(144 D Lambda l) + 16 D sqrt(l)$. If $A_0 + "
            f"Delta < Lambda < A_1$, then {_CONCLUSION}.",
            [
                Exact(
                    "hypotheses",
                    "no numbers have $A_0 > A_1 > Lambda > A_0 + Delta$",
                    contradiction,
                    shows="unsatisfiable",
                )
            ],
        ),
        repaired=Reading(
            "The same without $A_1$, for $0 <= T_0 < T_1$, $A_0 + Delta < Lambda$ and $delta' <= "
            f"{LARGEST_DELTA}$: {_CONCLUSION}.",
            [
                Exact(
                    "deviation",
                    "$Delta$ is at least the deviation from Hoeffding's and Ville's inequalities",
                    derivation,
                    shows="part",
                    assumes=[Fact.CAUCHY_SCHWARZ, Fact.HOEFFDING, Fact.VILLE],
                ),
                Inequality(
                    "exact-quantiles",
                    "The exact quantile of the rise above $A_0$, against $Delta$ at the least "
                    "$Lambda$",
                    exact_quantiles,
                ),
                Measure(
                    "near-one",
                    "Why $delta'$ is restricted: one round at $delta' = 0.999$ from $X_0 = 0$",
                    near_one,
                ),
            ],
        ),
        impact="misprint",
        failure="The hypotheses ask for $A_0 > A_1 > Lambda > A_0 + Delta$, which nothing meets; "
        "$A_0 > A_1$ is not needed, and the lemma is applied without it.",
        rests_on=["lemma-e.4", "lemma-e.5", "lemma-e.6", "proposition-c.3"],
        notes=[
            "The proof's 16 needs $12 sqrt(l) + 4 <= 16 sqrt(l)$, that is $delta' <= 1/e$. The "
            "repair bounds the noise more tightly and keeps the printed $Delta$.",
            "The lemma's last sentence has $A_0$ and $a$ where $A_1$ and $A_0$ are meant.",
        ],
    )
]
