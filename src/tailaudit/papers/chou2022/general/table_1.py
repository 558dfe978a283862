"""Table 1: how many intervals each plan for the a_i needs. The greedy plan claims no count."""

from tailaudit import Claim, Lemma

PLANS = [
    Lemma("X_0/2^ceil(log2(X_0/epsilon)) <= epsilon", "X_0 > epsilon > 0", name="halving"),
    Lemma(
        "log2(4*a_next/epsilon) == 3/4*log2(4*a/epsilon)",
        "a, epsilon > 0; a_next = epsilon/4*(4*a/epsilon)^(3/4)",
        name="polynomial step",
    ),
    Lemma("b*(3/4)^ceil(log2(b)/log2(4/3)) <= 2", "b > 2", name="polynomial count"),
]

CLAIMS = [
    Claim(
        id="table-1",
        place="Table 1, section C.5",
        title="How many intervals each plan needs",
        says=PLANS,
        hypotheses="Both plans go from $a_0 = X_0$ down to $epsilon$. Each step of the polynomial "
        "plan multiplies $log2(4 a / epsilon)$ by 3/4. That starts at $b = log2(4 X_0 / epsilon)$, "
        "and $a <= epsilon$ once it is at most 2.",
        notes=[
            "The paper names no base, and the paragraph below the table writes $log 2$ as 1. With "
            "natural logarithms the count of halvings would be too small."
        ],
    )
]
