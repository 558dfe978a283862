"""Lemma E.7: X_t stays below Lambda over an interval. No numbers meet its printed hypotheses.

The repair rests on Hoeffding's lemma and Ville's inequality, because they allow widths that depend
on the past.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Fact,
    Inequality,
    Measure,
    Sides,
    at_least,
    never_negative,
    sympy,
    unit_interval,
    vanishes,
)

from ...walk import crossing_probability, least_lambda, rise_against
from .parameters import LARGEST_DELTA, LEAST_ROOT_ELL, delta_step
from .rounds import noise


def deviation(D: Any, Lambda: Any, root_ell: Any, sqrt: Any = math.sqrt) -> Any:
    """The lemma's Delta, with D = eta d log(1 + eta T1 L^2 / (d lambda))."""
    return (sqrt(144 * D * Lambda) + 16 * D) * root_ell


def contradiction() -> dict[str, bool]:
    A0, A1, Lambda, Delta = sympy.symbols("A0 A1 Lambda Delta")
    D, threshold, root_ell = (at_least(0, name) for name in ("D", "threshold", "root_ell"))
    return {
        "$Delta$ is not negative wherever it is a real number": never_negative(
            deviation(D, threshold, root_ell, sympy.sqrt)
        ),
        "the margins of $A_0 > A_1$, $A_1 > Lambda$ and "
        "$Lambda > A_0 + Delta$ sum to $-Delta$": vanishes(
            (A0 - A1) + (A1 - Lambda) + (Lambda - A0 - Delta) + Delta
        ),
    }


def derivation(least_root_ell: str = LEAST_ROOT_ELL) -> dict[str, bool]:
    """By Lemma E.6, the rounds' s = eta q sum to at most 2 D / eta."""
    eta, D, Lambda = sympy.symbols("eta D Lambda", positive=True)
    z, s, root_ell = sympy.Symbol("z"), unit_interval("s"), at_least(least_root_ell, "x")
    eps = 2 * unit_interval("eps") - 1
    width = 2 * eta * z * (1 - s**2)
    per_s = 4 * eta * Lambda
    total = 2 * D / eta
    hoeffding = sympy.sqrt(2 * per_s * total) * root_ell
    return delta_step() | {
        "$N_t <= c eps + 2 eta s$, where $c = 2 eta z (1 - s^2)$ "
        "is fixed before $eps$": never_negative(
            sympy.cancel(width * eps + 2 * eta * s - noise(eps, z, s / eta, eta))
        ),
        "$z^2 <= q Lambda$ gives $c^2 <= 4 eta Lambda s$": never_negative(
            per_s * s - (width**2).subs(z**2, s / eta * Lambda)
        ),
        "$Delta$ covers $sqrt(2 log(1/delta') sum c^2)$ and the drift": never_negative(
            deviation(D, Lambda, root_ell, sympy.sqrt) - hoeffding - 2 * eta * total
        ),
    }


def least_threshold(A0: float, D: float, delta: float) -> float:
    return least_lambda(A0, lambda Lambda: deviation(D, Lambda, math.sqrt(-math.log(delta))))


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
