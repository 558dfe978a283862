"""The arithmetic behind the uniform bound: Lemma 4.4 on doubling intervals, and a union bound."""

from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Fact,
    Measure,
    Replay,
    Witness,
    at_least,
    never_negative,
    rational,
    real,
    show,
    sympy,
    vanishes,
)

from ..setting import UNIT
from .lemma_4_4 import LARGEST_DELTA, deviation
from .recursion import weight
from .theorem_uniform import UNIFORM_4_1

_C = f"{UNIFORM_4_1.constant:g}"


@dataclass(frozen=True)
class Induction:
    """t_i, log(1/delta_i) and a_i for i >= 1, as intervals. `constant` is the theorem's."""

    delta: str
    constant: float = UNIFORM_4_1.constant

    def t(self, i: int) -> arb:
        return 100 * arb(2) ** real(fmpq(i - 1))

    def ell(self, i: int) -> arb:
        return (2 * i**2 / real(self.delta)).log()

    def a(self, i: int) -> arb:
        return self.constant * self.ell(i) / self.t(i)

    def pull_out(self, i: int) -> arb:
        """Delta_i / a_{i-1} by Lemma 4.4's formula. The proof needs it below 1."""
        start = self.a(i - 1)
        return deviation(self.t(i - 1), self.t(i), 2 * start, self.ell(i)) / start

    def growth(self, i: int) -> arb:
        return self.ell(i) / self.ell(i - 1)

    def bound(self, t: arb, loglogs: int) -> arb:
        """What the plan gives. The printed proof's last display has one log log (t + 1)."""
        return self.constant * (loglogs * (t + 1).log().log() - real(self.delta).log()) / t


def pull_out(growth: Any, constant: Any, sqrt: Any = arb.sqrt) -> Any:
    """`pull_out` depends on i and delta only through `growth`, and rises with it."""
    return 2 * sqrt(280 * growth / constant) + 100 * growth / constant


def least_constant(growth: arb) -> arb:
    """The constant at which `pull_out` is 1."""
    return growth * (real(280).sqrt() + real(380).sqrt()) ** 2


def _in_range(i: int, delta: str) -> dict[str, bool]:
    return {"$i >= 2$": i >= 2, "$0 < delta < 1$": 0 < rational(delta) < 1}


def pull_out_step(i: int, delta: str) -> Replay:
    ratio = Induction(delta).pull_out(i)
    return Replay(
        hypotheses=_in_range(i, delta),
        observed=f"$Delta_{i} = {show(ratio)} a_{i - 1}$",
        claimed=f"less than $a_{i - 1}$",
        violated=ratio > 1,
    )


def envelope_step(i: int, delta: str) -> Replay:
    plan = Induction(delta)
    bound = UNIFORM_4_1.enclose(t=plan.t(i), delta=real(delta), **UNIT)
    return Replay(
        hypotheses=_in_range(i, delta),
        observed=f"$a_{i} = {show(plan.a(i))}$",
        claimed=f"at most the theorem's bound at $t_{i}$, {show(bound)}",
        violated=plan.a(i) > bound,
    )


def falling_step(i: int, delta: str) -> Replay:
    plan = Induction(delta)
    return Replay(
        hypotheses=_in_range(i, delta),
        observed=f"$a_{i} = {show(plan.a(i))}$",
        claimed=f"less than $a_{i - 1} = {show(plan.a(i - 1))}$",
        violated=plan.a(i) > plan.a(i - 1),
    )


def first_steps(t: int, delta: str) -> Replay:
    bound = Induction(delta).bound(real(t), loglogs=1)
    return Replay(
        hypotheses={
            "$t$ is in 1..100": t in range(1, 101),
            "$0 < delta < 1$": 0 < rational(delta) < 1,
        },
        observed=f"a bound of {show(bound)} at $t = {t}$",
        claimed="at least 4",
        violated=bound < 4,
    )


def shortfall(context: Context) -> dict[str, Any]:
    """log(1/delta_i) / log(1/delta_{i-1}) lies between 1 and 3, and is largest at i = 2."""
    values: dict[str, Any] = {
        "$Delta_i / a_{i-1}$ over all $i$ and $delta$": [
            float(pull_out(real(g), UNIFORM_4_1.constant)) for g in (1, 3)
        ],
        "least constant for every $delta$": float(least_constant(real(3))),
    }
    for delta in ("1e-6", "0.01", "0.1", "0.5"):
        plan = Induction(delta)
        above = (i for i in range(2, 100) if envelope_step(i, delta).violated)
        values[f"delta = {delta}"] = {
            "$Delta_2 / a_1$": float(plan.pull_out(2)),
            "the same with $t_1$ under the root, as the proof has it": float(
                deviation(plan.t(1), plan.t(2), plan.a(1), plan.ell(2)) / plan.a(1)
            ),
            "least constant": float(least_constant(plan.growth(2))),
            "first $i$ with $a_i$ above the theorem's bound": next(above, None),
        }
    return values


def derivation(constant: int = 4000, final: int = 10_000) -> dict[str, bool]:
    T, ell, growth, j = sympy.symbols("T ell growth j", positive=True)
    i, start = at_least(2, "k"), at_least(100, "n")
    t, a = start + at_least(1, "m"), constant * ell / T
    ratio = deviation(T, 2 * T, 2 * a, growth * ell, sympy.sqrt) / a
    # log(t + 1) > j log 2 + log 50 for t > t_j. The power 5/2 below is twice the factor 5/4.
    quintic = sympy.Poly((sympy.Rational("0.69") * j + sympy.Rational("3.9")) ** 5 - 4 * j**4)
    return {
        "$X_100 <= 4 <= a_1$, so the induction starts at $i = 2$": Induction("1", constant).a(1)
        > 4,
        "the repaired Lemma 4.4 allows every $delta_i <= 1/8$": real("1/8") < real(LARGEST_DELTA),
        "the $delta_i$ sum to less than $delta$": bool(
            sympy.summation(1 / (2 * j**2), (j, 1, sympy.oo)) < 1
        ),
        "$r = log(1/delta_i) / log(1/delta_{i-1})$ is at most 3": never_negative(
            (2 * (i - 1) ** 2) ** 3 - 2 * i**2
        ),
        f"$Delta_i / a_{{i-1}} = 2 sqrt(280 r / {constant}) + 100 r / {constant}$": vanishes(
            ratio - pull_out(growth, constant, sympy.sqrt)
        ),
        "which is below 1 at $r = 3$: the pull-out condition": pull_out(real(3), constant) < 1,
        "an interval contracts $2 a_{i-1}$ to $a_{i-1} / 2 <= a_i$": never_negative(
            weight(2 * start, start) - 4
        ),
        "within it, the repaired Lemma 4.4 bounds $X_t$ by $2 a_{i-1} t_{i-1} / t$": never_negative(
            weight(t, start) - t / start
        ),
        "$log(2 j^2) <= (5/4) 2 log log(t + 1)$ for $t > t_j$ and every $j$": (
            real(2).log() > real("0.69")
            and real(50).log() > real("3.9")
            and quintic.eval(0) > 0
            and quintic.count_roots(0) == 0
        ),
        f"$2 * {constant} * 5/4 <= {final}$": 2 * constant * rational("5/4") <= final,
        "for $2 <= t <= 100$ the bound is above 4": all(
            Induction("1", final).bound(real(step), loglogs=2) > 4 for step in range(2, 101)
        ),
    }


CLAIMS = [
    Claim(
        id="proof-4.1-uniform",
        name="Proof of Theorem 4.1 (uniform)",
        place="Proof of Theorem 4.1, item 2, section 4.2",
        title="The arithmetic of SGD's uniform proof",
        printed=Reading(
            f"With $t_i = 100 2^(i-1)$, $delta_i = delta / (2 i^2)$, $$a_i = {_C} log(1/delta_i) / "
            "t_i$$ and $Lambda_i = 2 a_{i-1}$, Lemma 4.4 applies on every interval and gives the "
            "theorem's bound ($lambda = G = 1$).",
            [
                Witness(
                    "pull-out",
                    "Lemma 4.4's own $Delta$, with $t_i$ under the root, at $i = {i}$, $delta = "
                    "{delta}$.",
                    pull_out_step,
                    {"i": 2, "delta": "0.1"},
                ),
                Witness(
                    "envelope",
                    "$X_t <= a_i$ gives the theorem only if $a_i$ is at most its bound; the proof "
                    "shows 'at least'. Here $i = {i}$ and $delta = {delta}$.",
                    envelope_step,
                    {"i": 14, "delta": "0.1"},
                ),
                Witness(
                    "falling",
                    "Lemma 4.4 asks for $A_0 > A_1$. Here $i = {i}$ and $delta = {delta}$.",
                    falling_step,
                    {"i": 2, "delta": "0.6"},
                ),
                Witness(
                    "first-steps",
                    "$X_t <= 4$ is to settle $t <= 100$. Here $t = {t}$ and $delta = {delta}$.",
                    first_steps,
                    {"t": 1, "delta": "0.999"},
                ),
                Measure("shortfall", "By how much the steps fail, and what mends them", shortfall),
            ],
        ),
        repaired=Reading(
            f"Given the repaired Lemma 4.4, used for $i >= 2$, and with 4000 for {_C} in $a_i$, "
            "the same plan gives $$Pr[exists t >= 2: X_t > 10000 (log(1/delta) + 2 log log(t+1)) "
            "/ t] < delta$$.",
            [
                Exact(
                    "every-step",
                    "each step is decided for every $i$ and $delta$, with Lemma 4.4 as repaired",
                    derivation,
                    assumes=[Fact.UNION_BOUND],
                )
            ],
        ),
        impact="substantive",
        failure="The proof puts $t_{i-1}$ for $t_i$ under the root; with Lemma 4.4's own formula "
        "the pull-out condition fails for every $i$ and $delta$, and the argument needs a larger "
        "constant.",
        rests_on=["footnote-a", "lemma-4.4"],
        notes=[
            f"This is a gap in the proof. It is no evidence against the theorem's constant {_C}.",
            "The witnesses fail with natural and with base 2 logarithms.",
            "The proof also invokes Lemma 4.4 at $i = 1$, where $T_0 = 0$; that interval needs "
            "only $X_t <= 4$. Its last displays have $log log$ where the theorem has $2 log log$.",
        ],
    )
]
