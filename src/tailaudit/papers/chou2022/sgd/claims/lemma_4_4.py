"""Lemma 4.4: SGD improves from A0 to A1 over one interval (here with lambda = G = 1).

Delta leaves no room for the drift when delta' is near 1. The witnesses take `perpendicular`, where
X_t is not random.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb, fmpq

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Inequality,
    Measure,
    Replay,
    Sides,
    Witness,
    rational,
    real,
    show,
)

from ...walk import least_lambda, rise_against
from .lemma_4_2 import LEMMA_4_2
from .recursion import weight, witness_steps

LARGEST_DELTA = "0.95"
DELTA = "Delta = T1*l/T0^2*(sqrt(70*T1*Lambda/l) + 50)"
# Lemma 2.1 gives the larger of these two branches. V, B and the drift come from Lemma 4.2.
COVERED = Lemma(
    "2*sqrt(V*l) + drift <= Delta and 4*B*l + drift <= Delta",
    f"T0, T1 integer; 100 <= T0 < T1; l >= log(1/{LARGEST_DELTA}); {DELTA}; Lambda > 0; "
    "Lambda > Delta; V = sum(t^2/T0^4*(50*Lambda + 5/t^2), t, T0 + 1, T1); B = 15*T1/T0^2; "
    "drift = 2*T1/T0^2",
    uses=["0 <= V <= T1*(17.5*T1^2*Lambda + 5)/T0^4"],
)
NEVER_EXPANDS = Lemma("0 < T0*(T0 - 1)/(t*(t - 1)) <= 1", "100 <= T0 <= t")


def derivation() -> dict[str, bool]:
    return {
        "$Delta$ covers the drift and either branch of the maximum": COVERED.is_proved,
        "no step expands, so the pull-out condition holds": NEVER_EXPANDS.is_proved,
    }


def deviation(T0: Any, T1: Any, Lambda: Any, ell: Any, sqrt: Any = arb.sqrt) -> Any:
    """`DELTA`, for intervals and floats."""
    return T1 * ell / T0**2 * (sqrt(70 * T1 * Lambda / ell) + 50)


def hypotheses(T0: int, T1: int, A0: str, A1: str, Lambda: str, delta: str) -> dict[str, bool]:
    Delta = deviation(T0, T1, real(Lambda), -real(delta).log())
    contracted = rational(Lambda) / weight(fmpq(T1), fmpq(T0))
    return {
        "$100 <= T_0 < T_1$": 100 <= T0 < T1,
        "$0 < delta' < 1$": 0 < rational(delta) < 1,
        "$A_0 > A_1 > 0$": rational(A0) > rational(A1) > 0,
        "$A_0 + Delta < Lambda$": real(A0) + Delta < real(Lambda),
        "$T_0 (T_0 - 1) Lambda / (T_1 (T_1 - 1)) < A_1$": contracted < rational(A1),
    }


def on_perpendicular(t: int, **chosen: Any) -> Replay:
    X = [fmpq(0)]
    for s in witness_steps(t):  # Pythagoras: the noise is normal to w, of squared length 1 - X.
        X.append(fmpq(s - 1, s) ** 2 * X[-1] + (1 - X[-1]) / s**2)
    T0, T1 = chosen["T0"], chosen["T1"]
    return Replay(
        hypotheses=hypotheses(**chosen)
        | {
            "$T_0 < t <= T_1$": T0 < t <= T1,
            "$X_{T_0} < A_0$ surely": X[T0] < rational(chosen["A0"]),
            "the path never leaves the disc": max(X) <= 1,
        },
        observed=f"$X_{t} = {show(X[t])}$ surely",
        claimed=f"$A_1 = {chosen['A1']}$, to be exceeded with probability below {chosen['delta']}",
        violated=X[t] > rational(chosen["A1"]),
    )


def from_a_given_state(context: Context) -> dict[str, Any]:
    """On `coin`, one step from w = 0.4 moves w by at most 0.9 / t."""
    T0, A0, A1 = 10_000, "0.17", "0.13"
    met = hypotheses(T0, 2 * T0, A0, A1, Lambda="0.5", delta="0.1")
    return {
        "the hypotheses are met": all(met.values()),
        "A_1": float(A1),
        "least $X_t$ one step later": (0.4 - 0.9 / (T0 + 1)) ** 2,
    }


def least_threshold(T0: int, T1: int, A0: float, ell: float) -> float:
    return least_lambda(A0, lambda Lambda: deviation(T0, T1, Lambda, ell, math.sqrt))


def exact_quantiles(context: Context) -> Iterator[Sides]:
    """On `coin`, 2 t w_t is a simple random walk. Only bounds below the sure 1/4 count."""
    edge = float(LARGEST_DELTA)
    intervals = [(100, 101, edge), (100, 200, edge), (1000, 1500, 0.5), (4000, 4400, 0.1)]
    for T0, T1, delta in intervals:
        t = np.arange(T0 + 1.0, T1 + 1)
        for start in (0, T0 // 10, T0 // 2):
            A0 = (start / (2 * T0)) ** 2
            Lambda = least_threshold(T0, T1, A0, -math.log(delta))
            if Lambda / weight(T1, T0) < 1 / 4:
                label = f"coin, X_{T0} = {A0:g}, T_1 = {T1}, delta' = {delta}"
                yield rise_against(label, start, weight(t, T0) / (2 * t) ** 2, delta, A0, Lambda)


_WITNESS = (
    "$F(w) = |w|^2 / 2$ on the unit disc from $w_0 = 0$, with $|g| = 1$ and noise normal to $w$, "
    "so that $X_t = (t - 1 - 1/2 - ... - 1/t) / (t (t - 1))$. $T_0 = {T0}$, $T_1 = {T1}$, "
    "$A_0 = {A0}$, $A_1 = {A1}$, $Lambda = {Lambda}$, $delta' = {delta}$ and $t = {t}$."
)
_INTERVAL = {"T0": 100, "T1": 200, "A0": "0.01"}

CLAIMS = [
    Claim(
        id="lemma-4.4",
        place="Lemma 4.4, section 4.2",
        title="SGD improves over one interval",
        printed=Reading(
            "Let $A_0 > A_1 > 0$, $100 <= T_0 < T_1$, $l = log(1/delta')$ and, for $lambda = G = "
            "1$, $Delta = T_1 l (sqrt(70 T_1 Lambda / l) + 50) / T_0^2$. If $A_0 + Delta < Lambda$ "
            "and $T_0 (T_0 - 1) Lambda / (T_1 (T_1 - 1)) < A_1$, then given $X_{T_0} < A_0$, $X_t$ "
            "exceeds $A_1$ at some $T_0 < t <= T_1$ with probability below $delta'$.",
            [
                Witness(
                    "inside-the-interval",
                    _WITNESS,
                    on_perpendicular,
                    _INTERVAL | {"A1": "0.009", "Lambda": "0.03", "delta": "0.999", "t": 101},
                ),
                Witness(
                    "at-its-end",
                    _WITNESS,
                    on_perpendicular,
                    _INTERVAL | {"A1": "0.003", "Lambda": "0.012", "delta": "0.99999", "t": 200},
                ),
                Measure(
                    "from-a-given-state",
                    "Read as a bound from each state with $X_{T_0} < A_0$, it fails at $delta' = "
                    "0.1$ too: coin from $w = 0.4$, $T_0 = 10,000$, $T_1 = 20,000$, $A_0 = 0.17$, "
                    "$Lambda = 0.5$",
                    from_a_given_state,
                ),
            ],
            latex=r"\Pr[\exists\,T_0<t\le T_1,\ X_t>A_1 \mid X_{T_0}<A_0]<\delta'",
        ),
        repaired=Reading(
            f"For $delta' <= {LARGEST_DELTA}$ and $A_0 + Delta < Lambda$, from any state with "
            "$X_{T_0} <= A_0$, $X_t$ exceeds $T_0 (T_0 - 1) Lambda / (t (t - 1))$ at some $T_0 < t "
            "<= T_1$ with probability below $delta'$. In particular the bound $A_1$ holds at $t = "
            "T_1$.",
            [
                Exact(
                    "deviation",
                    "$Delta$ is at least the deviation of Lemma 2.1 with the profile of Lemma 4.2",
                    derivation,
                    shows="part",
                ),
                Inequality(
                    "exact-quantiles",
                    "The exact quantile of the rise above $A_0$, against $Delta$ at the least "
                    "$Lambda$",
                    exact_quantiles,
                ),
            ],
            latex=r"\Pr\left[\exists\,T_0<t\le T_1,\ X_t>\frac{T_0(T_0-1)}{t(t-1)}\Lambda"
            r" \mid X_{T_0}\le A_0\right]<\delta'",
        ),
        impact="corner",
        failure="The proof gives the bound $A_1$ only at $t = T_1$, not throughout the interval, "
        "and for $delta'$ near 1 it fails there too.",
        rests_on=["equation-1.2", "equation-1.4", "lemma-2.1", "lemma-2.2", *LEMMA_4_2],
        notes=[
            "Both witnesses need $delta'$ near 1, because a run from $t = 0$ is rarely as high as "
            "$A_1$ at $T_0$. The gap in the proof is there at every $delta'$, and "
            "proof-4.1-uniform pays a factor 2 for it.",
            "The proof takes 30 from Lemma 2.1 where that gives 60, and its sum to 50 needs "
            "$delta' <= 0.89$. Treating the two branches of the maximum apart mends both.",
        ],
    )
]
