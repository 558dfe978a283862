"""Lemma D.9, bounded difference: |1{tau >= t} N_t| <= eta_t (5 sqrt(Lambda_t) + eta_t).

The event tau >= t bounds X_{t-1} by Lambda_{t-1}, and says nothing about Lambda_t. A witness lets
the threshold fall; the bound with Lambda_{t-1} is derived and searched.

Reference: the framework paper, section D.2.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Measure, Replay, Witness, rational, real, show

from . import lemma_d9
from .pair import SIGNS, Pair
from .search import MomentSearch


def falling_threshold(v: str, z: str, y: str, eta: str, before: str, now: str) -> Replay:
    law = Pair.read(v, z)
    state, step, threshold = rational(y), rational(eta), rational(now)
    largest = max(abs(law.noise(state, step, sign)) for sign in SIGNS)
    claimed = step * (5 * real(threshold).sqrt() + step)
    return Replay(
        hypotheses=lemma_d9.hypotheses(law, state, step, rational(before), threshold),
        observed=f"$|N_1| = {show(largest)}$ with probability at least 1/2",
        claimed=f"$eta (5 sqrt(Lambda_1) + eta) = {show(claimed)}$",
        violated=bool(real(largest) > claimed),
    )


def constants() -> dict[str, bool]:
    profile = lemma_d9.derived()
    return {
        f"$eta sqrt(Lambda)$ has the factor ${show(profile.range_root, 4)} <= 5$": (
            profile.range_root <= 5
        ),
        f"$eta^2$ has the factor ${show(profile.range_square, 4)} <= 1$": profile.range_square <= 1,
    }


def safe_fall(_: Context) -> dict[str, Any]:
    return {"$Lambda_t / Lambda_{t-1}$": float((lemma_d9.derived().range_root / 5) ** 2)}


PRINTED = MomentSearch("range", lambda s: s.eta * (5 * np.sqrt(s.now) + s.eta))
# From X = 0, x = (1, +-1) / sqrt(2) gives N near eta^2 / 2, so a third of the bound is false.
REPAIRED = MomentSearch(
    "range", lambda s: s.eta * (5 * np.sqrt(s.before) + s.eta), false_share=Fraction(1, 3)
)

CLAIMS = [
    Claim(
        id="lemma-d.9-difference",
        name="Lemma D.9 (difference)",
        place=lemma_d9.PLACE,
        title="The range of Oja's noise",
        printed=Reading(
            f"{lemma_d9.RANGE}, $$|1{{tau >= t}} N_t| <= eta_t (5 sqrt(Lambda_t) + eta_t)$$.",
            [
                Witness(
                    "falling-threshold",
                    "$x = ({v}, +-{z})$, $W_0 = (1, {y})$ and $eta = {eta}$; the threshold falls "
                    "from $Lambda_0 = {before}$ to $Lambda_1 = {now}$.",
                    falling_threshold,
                    {"v": "4/5", "z": "3/5", "y": "0.1", "eta": "0.01"}
                    | {"before": "0.01", "now": "0.0001"},
                ),
                PRINTED.check("searched-as-printed", lemma_d9.SEARCHED),
                Measure(
                    "safe-fall",
                    "The printed bound holds whenever the ratio of successive thresholds is at "
                    "least this. Section D.3.2 uses 1/4.",
                    safe_fall,
                ),
            ],
        ),
        repaired=Reading(
            "The same with $Lambda_{t-1}$ for $Lambda_t$: $$|1{tau >= t} N_t| <= eta_t (5 "
            "sqrt(Lambda_{t-1}) + eta_t)$$.",
            [
                lemma_d9.derivation(constants),
                REPAIRED.check("searched-repaired", lemma_d9.SEARCHED),
            ],
        ),
        impact="misprint",
        failure=(
            "The index is off by one: $tau >= t$ bounds $X_{t-1}$ by $Lambda_{t-1}$, so the bound "
            "fails where the threshold falls steeply. Constant thresholds are not affected."
        ),
        rests_on=["lemma-a.4"],
    )
]
