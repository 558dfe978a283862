"""The arithmetic behind the uniform bound: Lemma 4.4 on doubling intervals, and a union bound."""

import math
from typing import Any

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Context, Exact, Fact, Measure

from .lemma_4_4 import DELTA, LARGEST_DELTA, deviation
from .theorem_uniform import UNIFORM_4_1

_C = f"{UNIFORM_4_1.constant:g}"
_SYMBOLS = (
    "Here $lambda = G = 1$, and Lemma 4.4 is applied from $T_0 = t_{i-1}$ to $T_1 = t_i$ with "
    "$A_0 = a_{i-1}$, $A_1 = a_i$ and $delta' = delta_i = delta / (2 i^2)$, so that $l = "
    "log(1/delta_i)$ and $k = log(1/delta_{i-1})$."
)


def _start(constant: str) -> str:
    """Where interval i of the induction starts, with this constant in a_i."""
    return (
        "i integer; i >= 2; 0 < delta < 1; k = log(2*(i - 1)^2) + log(1/delta); "
        f"A0 = {constant}*k/T0; Lambda = 2*A0"
    )


def _plan(constant: str) -> str:
    end = f"T1 = 2*T0; l = log(2*i^2) + log(1/delta); A1 = {constant}*l/T1"
    return f"{_start(constant)}; {end}; {DELTA}"


_AS_PRINTED = f"T0 = 100*2^(i - 2); {_plan(_C)}"
_MENDED = f"T0 >= 100; {_plan('4000')}"

PRINTED = [
    Lemma("A0 + Delta < Lambda", _AS_PRINTED, name="pull-out"),
    Lemma(f"A1 <= {_C}*(log(1/delta) + 2*log(log(T1 + 1)))/T1", _AS_PRINTED, name="envelope"),
    Lemma("A1 < A0", _AS_PRINTED, name="falling"),
    Lemma(
        f"{_C}*(log(1/delta) + log(log(t + 1)))/t >= 4",
        "t integer; 1 <= t <= 100; 0 < delta < 1",
        name="first-steps",
    ),
]

_TRIPLING = Lemma("log(2*i^2) <= 3*log(2*(i - 1)^2)", "i >= 2", uses=["2*i^2 <= (2*(i - 1)^2)^3"])
_LATE = "log(t + 1) >= (i - 2)*log(2) + log(100)"
_IS_LATE = Lemma(_LATE, "i >= 2; t > 100*2^(i - 2)", uses=["log(t + 1) >= log(100*2^(i - 2))"])
_LOG_LOG = Lemma(
    "log(2*(i - 1)^2) <= 5/2*log(log(t + 1))",
    f"t > T0 >= 100; {_start('4000')}; {_LATE}",
    uses=[
        "4*(i - 1)^4 <= log(t + 1)^5",
        Lemma("log(a) <= 5/2*log(x)", "a, x > 0; a^2 <= x^5", uses=["log(a^2/x^2) <= log(x^3)"]),
    ],
)
_BOUND = "10000*(log(1/delta) + 2*log(log(t + 1)))/t"
PULL_OUT = Lemma("A0 + Delta < Lambda", _MENDED, uses=[_TRIPLING, "0 < l <= 3*k"], name="pull-out")
ENVELOPE = Lemma(f"T0*(T0 - 1)*Lambda/(t*(t - 1)) <= {_BOUND}", _LOG_LOG.given, uses=[_LOG_LOG])
_STEPS = {
    "the pull-out condition holds": PULL_OUT,
    "the repaired Lemma 4.4 allows every $delta_i$": Lemma(
        f"delta/(2*i^2) <= {LARGEST_DELTA}", _MENDED
    ),
    "an interval contracts $2 a_{i-1}$ to at most $a_i$": Lemma(
        "T0*(T0 - 1)*Lambda/(T1*(T1 - 1)) <= A1", _MENDED
    ),
    "within it, $log(t + 1) >= (i - 2) log 2 + log 100$": _IS_LATE,
    "so the bound of the repaired Lemma 4.4 is within the one claimed": ENVELOPE,
    "$X_t <= 4$ is below the bound for $2 <= t <= 100$, and below $a_1$": Lemma(
        f"{_BOUND} > 4 and 4000*log(2/delta)/100 > 4", "2 <= t <= 100; 0 < delta < 1"
    ),
    "the $delta_i$ sum to at most $delta$": Lemma(
        "sum(1/(2*j^2), j, 1, n) < 1", "n integer; n >= 1"
    ),
}


def derivation() -> dict[str, bool]:
    return {text: lemma.is_proved for text, lemma in _STEPS.items()}


def pull_out(growth: float) -> float:
    """Delta_i / a_{i-1}. It depends on i and delta only through l / k, and rises with that."""
    return deviation(1, 2, 2 * UNIFORM_4_1.constant, growth, math.sqrt) / UNIFORM_4_1.constant


def least_constant(growth: float) -> float:
    """The constant at which `pull_out` would be 1."""
    return growth * (math.sqrt(280) + math.sqrt(380)) ** 2


def shortfall(context: Context) -> dict[str, Any]:
    """The growth l / k lies between 1 and 3, and is largest at i = 2."""
    C = UNIFORM_4_1.constant
    values: dict[str, Any] = {
        "$Delta_i / a_{i-1}$ over all $i$ and $delta$": [pull_out(1), pull_out(3)],
        "least constant for every $delta$": least_constant(3),
        "first $i$ with $a_i$ above the theorem's bound": next(
            i for i in range(2, 100) if 2 * i**2 > math.log(100 * 2 ** (i - 1) + 1) ** 2
        ),
    }
    for delta in (1e-6, 0.01, 0.1, 0.5):
        growth = math.log(8 / delta) / math.log(2 / delta)
        values[f"$delta = {delta}$"] = {
            "$Delta_2 / a_1$": pull_out(growth),
            "the same with $t_1$ under the root, as the proof has it": (
                deviation(1, 2, C, growth, math.sqrt) / C
            ),
            "least constant": least_constant(growth),
        }
    return values


CLAIMS = [
    Claim(
        id="proof-4.1-uniform",
        name="Proof of Theorem 4.1 (uniform)",
        place="Proof of Theorem 4.1, item 2, section 4.2",
        title="The arithmetic of SGD's uniform proof",
        says=PRINTED,
        hypotheses=f"{_SYMBOLS} The proof needs its pull-out condition, $a_i$ at most the "
        "theorem's bound (it shows 'at least'), $A_0 > A_1$, and a bound of at least 4 up "
        "to $t = 100$.",
        also=Measure("shortfall", "By how much the steps fail, and what mends them", shortfall),
        repair=Repair(
            says=PULL_OUT,
            hypotheses="Given the repaired Lemma 4.4, used for $i >= 2$, and with 4000 for "
            f"{_C} in $a_i$, the same plan then gives "
            "$$Pr[exists t >= 2: X_t > 10000 (log(1/delta) + 2 log log(t+1)) / t] < delta$$.",
            proof=Exact(
                "every-step",
                "each step is decided for every $i$ and $delta$, with Lemma 4.4 as repaired",
                derivation,
                assumes=[Fact.UNION_BOUND],
            ),
            why="The proof puts $t_{i-1}$ for $t_i$ under the root; with Lemma 4.4's own formula "
            "the pull-out condition fails for every $i$ and $delta$, and the argument needs a "
            "larger constant.",
        ),
        rests_on=["footnote-a", "lemma-4.4"],
        notes=[
            f"This is a gap in the proof. It is no evidence against the theorem's constant {_C}.",
            "Each step fails with base 2 logarithms too.",
            "The proof also invokes Lemma 4.4 at $i = 1$, where $T_0 = 0$; that interval needs "
            "only $X_t <= 4$. Its last displays have $log log$ where the theorem has $2 log log$.",
        ],
    )
]
