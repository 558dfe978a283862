"""The pull-out condition behind Theorem E.3, whose bound is Lambda and whose constant is C.

Delta's last term has sqrt(log(1/delta)) where Lambda has log(1/delta).
"""

from typing import Any

from flint import arb

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Measure,
    Replay,
    Witness,
    at_least,
    never_negative,
    rational,
    real,
    show,
    sympy,
    unit_interval,
)

from ..proofs.theorems import covers_maximum
from .lemma_e_7 import deviation
from .parameters import LARGEST_DELTA, LEAST_ROOT_ELL, delta_step, level, log_volume
from .theorem_e3 import ERROR

_C = f"{ERROR.constant:g}"


def _share_against(limit: arb, T: int, d: int, L_star: str, delta: str) -> Replay:
    """(a0 + Delta) / Lambda, for lambda = L = 1 and |theta*| = L*."""
    Lambda, root_ell = level(ERROR, T, d, L_star, delta), (-real(delta).log()).sqrt()
    Delta = deviation(log_volume(T, d), Lambda, root_ell, arb.sqrt)
    share = (real(rational(L_star) ** 2) + Delta) / Lambda
    return Replay(
        hypotheses={
            "$T >= 1$, $d >= 1$ and $L_* > 0$": T >= 1 and d >= 1 and rational(L_star) > 0,
            "$0 < delta < 1$": 0 < rational(delta) < 1,
        },
        observed=f"$a_0 + Delta = {show(share)} Lambda$",
        claimed=f"at most ${show(limit)} Lambda$",
        violated=share > limit,
    )


def displayed_sum(**chosen: Any) -> Replay:
    return _share_against(17 / real(_C) + real("1/2").sqrt(), **chosen)


def pull_out(**chosen: Any) -> Replay:
    return _share_against(real(1), **chosen)


def room(context: Context) -> dict[str, Any]:
    """At worst (a0 + Delta) / Lambda is 1/C + sqrt(144 / C) + 16 / (C sqrt(ell))."""
    root_ell = 16 / (real(_C) * (1 - real("1/2").sqrt()) - 1)
    values: dict[str, Any] = {
        "largest $delta$ for the pull-out condition": float((-(root_ell**2)).exp())
    }
    for delta in ("0.01", "0.1", "0.5", "0.9", "0.99"):
        needed = 16 / (-real(delta).log()).sqrt()
        values[f"delta = {delta}"] = {
            "needed for 16": float(needed),
            f"least constant for {_C}": float((6 + (37 + needed).sqrt()) ** 2),
        }
    return values


def derivation(least_root_ell: str = LEAST_ROOT_ELL) -> dict[str, bool]:
    """L*^2 lambda >= a0 and D log(1/delta) are both parts of Lambda / C."""
    Lambda, root_ell = sympy.Symbol("Lambda", positive=True), at_least(least_root_ell, "x")
    unit = Lambda / sympy.Rational(_C)
    D = unit_interval("share") * unit / root_ell**2
    last = deviation(D, Lambda, root_ell, sqrt=lambda _: 0)
    first = deviation(D, Lambda, root_ell, sympy.sqrt) - last
    return delta_step() | {
        f"$a_0 <= Lambda / {_C}$": covers_maximum(ERROR, sympy.Rational(_C)),
        "the first term of $Delta$ is at most $Lambda / sqrt(2)$": never_negative(
            Lambda**2 / 2 - sympy.factor(first) ** 2
        ),
        f"the second is at most $50 Lambda / {_C}$": never_negative(50 * unit - last),
        f"$1/{_C} + 1/sqrt(2) + 50/{_C} < 1$": 51 / real(_C) + real("1/2").sqrt() < 1,
    }


def _sum(last: int) -> str:
    return f"$$a_0 + Delta <= Lambda / {_C} + Lambda / sqrt(2) + {last} Lambda / {_C} < Lambda$$"


_AT = "$lambda = L = 1$, $d = {d}$, $T = {T}$, $|theta*| = L* = {L_star}$ and $delta = {delta}$."

CLAIMS = [
    Claim(
        id="proof-e.3",
        place="Proof of Theorem E.3, section E.3",
        title="The arithmetic of the bandit's confidence bound",
        printed=Reading(
            f"With $Lambda$ the theorem's bound, {_sum(16)} for every $delta$, so Lemma E.7 "
            "applies.",
            [
                Witness(
                    "displayed-sum",
                    _AT,
                    displayed_sum,
                    {"T": 100, "d": 1, "L_star": "1", "delta": "0.6"},
                ),
                Witness(
                    "pull-out", _AT, pull_out, {"T": 100, "d": 1, "L_star": "0.1", "delta": "0.99"}
                ),
                Measure("room", "What the constants must be, at the worst $L*$", room),
            ],
        ),
        repaired=Reading(
            f"For $delta <= {LARGEST_DELTA}$, {_sum(50)}. Given the repaired Lemma E.7, the "
            f"theorem then keeps its {_C}.",
            [
                Exact(
                    "every-step",
                    "each step is decided over the whole range, with Lemma E.7 as repaired",
                    derivation,
                )
            ],
        ),
        impact="corner",
        failure=f"The step to $16 Lambda / {_C}$ needs $log(1/delta) >= 1$, and the pull-out "
        "condition itself fails for $delta$ near 1.",
        rests_on=["lemma-e.7"],
        notes=[
            "The proof invokes Lemma E.7 with $A_0 < A_1 = Lambda$ and $T_0 = 0$, which only the "
            "repaired lemma allows.",
            "The witnesses fail with natural and with base 2 logarithms.",
        ],
    )
]
