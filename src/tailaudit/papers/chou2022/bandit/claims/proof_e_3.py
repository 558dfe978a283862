"""The pull-out condition behind Theorem E.3, whose bound is Lambda and whose constant is C.

Delta's last term has sqrt(log(1/delta)) where Lambda has log(1/delta).
"""

from typing import Any

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Context, Measure, real

from .lemma_e_7 import DEVIATION
from .parameters import LARGEST_DELTA
from .theorem_e3 import ERROR

_C = f"{ERROR.constant:g}"
_GIVEN = (
    "T, d integer; T, d >= 1; L_star > 0; 0 < delta < 1; D = d*lambda/L^2*log(1 + T/d); "
    f"Lambda = {ERROR.formula}; Delta = {DEVIATION}"
)
_UNITS = f"lambda = 1; L = 1; a_0 = lambda*L_star^2; {_GIVEN}"
_SUM = f"a_0 + Delta <= Lambda/{_C} + Lambda/sqrt(2) + {{}}*Lambda/{_C}"

PRINTED = [
    Lemma(_SUM.format(16), _UNITS, name="displayed-sum"),
    Lemma("a_0 + Delta < Lambda", _UNITS, name="pull-out"),
]
REPAIRED = Lemma(
    f"{_SUM.format(50)} < Lambda",
    f"lambda, L > 0; 0 <= a_0 <= lambda*L_star^2; {_GIVEN}; delta <= {LARGEST_DELTA}",
    uses=[
        "sqrt(144*D*Lambda*log(1/delta)) <= Lambda/sqrt(2)",
        f"16*D*sqrt(log(1/delta)) <= 50*Lambda/{_C}",
    ],
    name="every-step",
)


def room(context: Context) -> dict[str, Any]:
    """At worst (a0 + Delta) / Lambda is 1/C + sqrt(144 / C) + 16 / (C sqrt(ell))."""
    root_ell = 16 / (real(_C) * (1 - real("1/2").sqrt()) - 1)
    values: dict[str, Any] = {
        "largest $delta$ for the pull-out condition": float((-(root_ell**2)).exp())
    }
    for delta in ("0.01", "0.1", "0.5", "0.9", "0.99"):
        needed = 16 / (-real(delta).log()).sqrt()
        values[f"$delta = {delta}$"] = {
            "needed for 16": float(needed),
            f"least constant for {_C}": float((6 + (37 + needed).sqrt()) ** 2),
        }
    return values


CLAIMS = [
    Claim(
        id="proof-e.3",
        place="Proof of Theorem E.3, section E.3",
        title="The arithmetic of the bandit's confidence bound",
        says=PRINTED,
        hypotheses="So Lemma E.7 applies, with the theorem's bound as $Lambda$. Other $lambda$ and "
        "$L$ only scale both sides, and $a_0$ is $X_0$ at its largest.",
        also=Measure("room", "What the constants must be, at the worst $L*$", room),
        repair=Repair(
            says=REPAIRED,
            hypotheses=f"Given the repaired Lemma E.7, the theorem then keeps its {_C}.",
        ),
        impact="corner",
        failure=f"The step to $16 Lambda / {_C}$ needs $log(1/delta) >= 1$, and the pull-out "
        "condition itself fails for $delta$ near 1.",
        rests_on=["lemma-e.7"],
        notes=[
            "The proof invokes Lemma E.7 with $A_0 < A_1 = Lambda$ and $T_0 = 0$, which only the "
            "repaired lemma allows.",
            "Both steps fail with base 2 logarithms too: the sum at $delta = 0.6$, and the "
            "condition at $delta = 0.99$.",
        ],
    )
]
