"""Equation (1.3) and the line after it: E X_T unrolls to a closed form that is O(1/T)."""

from tailaudit import Claim, Lemma

from .recursion import NOISE, ORACLE, STATE

MEAN_STEP = Lemma(
    "E(N) <= G^2/(lambda*t)^2", f"{ORACLE}; t >= 3; {NOISE}", uses=["E(norm(g)^2) <= G^2"]
)
UNROLLED = Lemma(
    "x[T] <= (2*x[2] + sum((s - 1)/s, s, 3, T))/(T*(T - 1)) <= 5/T",
    "x sequence; T integer; T >= 3; x[2] <= 4; x[t] <= (1 - 2/t)*x[t-1] + 1/t^2 for t >= 3",
)

CLAIMS = [
    Claim(
        id="equation-1.3",
        place="Equation (1.3), section 1.3",
        title="SGD converges in expectation",
        says=[MEAN_STEP, UNROLLED],
        hypotheses=f"{STATE} With (1.2) and $lambda = G = 1$, the first part gives the recursion "
        "of $x_t = E X_t$ in the second.",
        rests_on=["equation-1.2", "footnote-a"],
    )
]
