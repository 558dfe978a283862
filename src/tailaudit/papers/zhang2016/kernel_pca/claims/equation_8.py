"""Display (8), in the proof of Lemma 3: a sure bound on B_T when the errors are small."""

from tailaudit import Claim, Lemma
from tailaudit.checks import Fact

SMALL_ERRORS = Lemma(
    "B <= G*R and R^2 <= T*(T - 1)/2*A and G*R <= G*sqrt(T*(T - 1)/2)*sqrt(A) <= G*D*(T - 1)",
    [
        "T integer; T >= 2; delta, r sequence; r[t] >= 0; G, D >= 0; delta[t] <= G*r[t]",
        "B = sum((t - 1)*delta[t], t, 2, T); R = sum((t - 1)*r[t], t, 2, T)",
        "A = sum((t - 1)*r[t]^2, t, 2, T); A <= D^2",
    ],
)

CLAIMS = [
    Claim(
        id="kpca-equation-8",
        place="Display (8), kernel PCA supplement",
        title="The martingale term when the errors are small",
        says=SMALL_ERRORS,
        hypotheses="Here $r_t = |Z_t - K_hat|_F$ and $delta_t = <xi_t - K, Z_t - K_hat>$, with "
        "$|xi_t - K|_F <= G$. The display writes $T (T - 1) / 2$ as the sum of the $t - 1$.",
        assumes=[Fact.CAUCHY_SCHWARZ],
    )
]
