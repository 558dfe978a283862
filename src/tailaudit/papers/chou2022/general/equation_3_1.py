"""Equation (3.1): unfolding a recursion, with the product D_t missing from the minor term."""

from tailaudit import Claim, Lemma, Repair

from .lemma_c_1 import ORIGIN, UNFOLDED

CLAIMS = [
    Claim(
        id="equation-3.1",
        place="Equation (3.1), section 3.1",
        title="Unfolding a one-step recursion",
        says=Lemma(
            "X[1] <= H[1]*X[0] + N[1]/H[1]",
            "X, H, N sequence; H[1] > 0; X[1] <= H[1]*X[0] + N[1]",
            name="one-step",
        ),
        hypotheses="This is $X_t <= D_t X_{T_0} + M_t$ for $T_0 = 0$ and $t = 1$, where $D_t$ is "
        "the product of $H_s$ and $M_t$ the sum of $N_s / D_s$ over $T_0 < s <= t$.",
        repair=Repair(says=UNFOLDED, hypotheses=ORIGIN),
        impact="misprint",
        failure="The product of the $H_t$ must multiply $M_t$ as well as $X_{T_0}$, as it does in "
        "Lemma C.1.",
        rests_on=["lemma-c.1"],
        notes=[
            "The paper says that it sometimes rescales the minor term, and its applications use "
            "the form of Lemma C.1."
        ],
    )
]
