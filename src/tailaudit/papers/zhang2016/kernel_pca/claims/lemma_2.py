"""Lemma 2: Lemma 1, unwound."""

from tailaudit import Claim, Lemma

from .lemma_1 import EVERY_STEP, EVERY_STEP_MEANING

#: Theorem 1 is reconstructed from this.
RIGHT_SIDE = "4*(S^2 + lambda*gamma)/T + 2*W/(T*(T - 1))"
UNWOUND = Lemma(
    f"X[T + 1] <= {RIGHT_SIDE}",
    [
        EVERY_STEP,
        "lambda >= 0; nuclear[t] >= 0; sum(nuclear[t], t, 2, T) <= (T - 1)*gamma",
        "W = sum((t - 1)*(2*delta[t] - X[t]), t, 2, T)",
    ],
    # The induction carries the last iterate's nuclear norm, which the lemma then drops.
    uses=[
        "T*(T - 1)*X[T + 1] + 4*lambda*(T - 1)*nuclear[T + 1] "
        "<= 4*(T - 1)*S^2 + 4*lambda*sum(nuclear[t], t, 2, T) + 2*W"
    ],
)

CLAIMS = [
    Claim(
        id="kpca-lemma-2",
        place="Lemma 2, kernel PCA supplement",
        title="The steps of stochastic kernel PCA, unwound",
        says=UNWOUND,
        hypotheses=f"{EVERY_STEP_MEANING} The paper's $gamma$, the greatest $|Z_t|_*$ up to $T$, "
        "meets the condition on the sum.",
        rests_on=("kpca-lemma-1", "kpca-equation-7"),
        notes=("At $T = 1$ the formula is 0/0 and says nothing, so it is read for $T >= 2$.",),
    )
]
