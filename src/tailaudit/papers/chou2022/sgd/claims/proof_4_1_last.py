"""The arithmetic behind the last-iterate bound: T0 = 100, and thresholds that fall like 1/t^2."""

from typing import Any

from flint import arb, fmpq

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
)

from ..setting import UNIT
from .lemma_4_2 import LEMMA_4_2, difference_bound, mean_bound, variance_bound
from .recursion import weight
from .theorem_last import LAST

T0 = 100
LARGEST_DELTA = "0.975"
_C = f"{LAST.constant:g}"


def deviation_in_units(T1: int, ell: arb) -> arb:
    """The proof's first display, with its sums exact, in units of T1 ell / T0^2."""
    end, steps = real(fmpq(T1)), T1 - T0
    threshold = LAST.enclose(t=end, delta=(-ell).exp(), **UNIT)
    # Every step has the same variance bound, as t^2 Lambda_t is constant.
    V = steps * variance_bound(end, T0, threshold)
    largest = (V * ell).sqrt().max(difference_bound(end, T0) * ell)
    return (2 * largest + steps * mean_bound(real(T0))) / (end * ell / T0**2)


def four_hundred(T1: int, delta: str) -> Replay:
    ell = -real(delta).log()
    needed = deviation_in_units(T1, ell)
    return Replay(
        hypotheses={
            "$0 < delta < 1$": 0 < rational(delta) < 1,
            "$T_1$ is large: $T_1 > 100$ and $T_1 log(1/delta) > 400$": T1 > T0 and T1 * ell > 400,
        },
        observed=f"$Delta = {show(needed)} T_1 log(1/delta) / T_0^2$",
        claimed="at most $400 T_1 log(1/delta) / T_0^2$",
        violated=needed > 400,
    )


def room(context: Context) -> dict[str, Any]:
    """As T1 grows, the deviation tends to 2 sqrt(50 C) + 2 / ell units, for the constant C."""
    root, limit = real(50).sqrt(), 2 * (50 * real(LAST.constant)).sqrt()
    values: dict[str, Any] = {
        "largest $delta$ for which 400 holds": float((-2 / (400 - limit)).exp())
    }
    for delta in ("0.01", "0.1", "0.9", "0.99", "0.999"):
        ell = -real(delta).log()
        values[f"delta = {delta}"] = {
            "needed for 400": float(limit + 2 / ell),
            f"least constant for {_C}": float((root + (50 + 2 / ell).sqrt()) ** 2),
        }
    return values


def derivation(least_ell: str = "1/40") -> dict[str, bool]:
    start, t, ell = sympy.Integer(T0), at_least(T0 + 1, "k"), at_least(least_ell, "x")
    T1 = (400 + sympy.Symbol("y", positive=True)) / ell
    unit = T1 * ell / T0**2
    final = LAST.symbolic(t=T1, delta=sympy.exp(-ell), **UNIT)

    def threshold(t: Any) -> Any:
        """Lambda_t, which ends at the theorem's bound."""
        return final * T1**2 / t**2

    # The variance bound, with Lambda_{t-1} as Lemma 4.2 needs, is largest in the first step.
    variance = variance_bound(start + 1, start, threshold(start))
    return {
        f"$delta <= {LARGEST_DELTA}$ gives $log(1/delta) > {least_ell}$": (
            -real(LARGEST_DELTA).log() > real(least_ell)
        ),
        "$X_{T_0} <= 4$ is within the first threshold": never_negative(threshold(T0) - 4),
        "no step has a larger variance bound than the first": never_negative(
            variance - variance_bound(t, start, threshold(t - 1))
        ),
        "Lemma 2.1's variance branch is at most 320 units of $T_1 log(1/delta) / T_0^2$": (
            never_negative((320 * unit) ** 2 - 4 * T1 * variance * ell)
        ),
        "so is its range branch": never_negative(
            320 * unit - 4 * difference_bound(T1, start) * ell
        ),
        "the drift is at most 80 units, which makes 400": never_negative(
            80 * unit - T1 * mean_bound(start)
        ),
        "$X_{T_0} <= 4$ is below 100 units": bool(sympy.expand(100 * unit - 4).is_positive),
        "the two together, contracted to step $t$, are within $Lambda_t$": never_negative(
            threshold(t) - (400 + 100) * unit / weight(t, start)
        ),
    }


CLAIMS = [
    Claim(
        id="proof-4.1-last",
        name="Proof of Theorem 4.1 (last iterate)",
        place="Proof of Theorem 4.1, item 1, section 4.2",
        title="The arithmetic of SGD's last-iterate proof",
        printed=Reading(
            "For every $delta in (0, 1)$ and large $T_1$, with $T_0 = 100$ and thresholds that "
            f"fall like $1/t^2$ to ${LAST.formula}$ at $t = T_1$, the deviation is $$Delta <= 400 "
            "T_1 log(1/delta) / T_0^2$$ and the pull-out condition holds ($lambda = G = 1$).",
            [
                Witness(
                    "four-hundred",
                    "The proof's first display, summed exactly at $T_1 = {T1}$ and $delta = "
                    "{delta}$. A larger $T_1$ makes it worse.",
                    four_hundred,
                    {"T1": 1_000_000, "delta": "0.99"},
                ),
                Measure("room", "What the constants must be as $T_1$ grows", room),
            ],
        ),
        repaired=Reading(
            f"Given the repaired Lemma 2.1, the same for $delta <= {LARGEST_DELTA}$ and $T_1 > "
            "max(100, 400 / log(1/delta))$.",
            [
                Exact(
                    "every-step",
                    "each step is decided over the whole range, with Lemma 2.1 as repaired",
                    derivation,
                )
            ],
        ),
        impact="corner",
        failure="The drift does not shrink with $log(1/delta)$, so the step to 400 fails for "
        "$delta$ near 1.",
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
