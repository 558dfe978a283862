"""Lemma 3: a bound on the martingale term, less half of its variance. The runs take D = G."""

from tailaudit import Bound, Claim, Lemma
from tailaudit.checks import Exact, Fact

from ..setting import small_instances, study

# The paper's three terms, with the first one's 2 taken out as the constant.
MARTINGALE = Bound(
    "2*(t - 1)*(G^2*tau + G*D*tau/3 + G*D/2)",
    event="last",
    quantity="M",
    first_step=2,
    strict=False,
)


def _without_D() -> dict[str, bool]:
    """Hoeffding's lemma makes exp(theta M_t) a supermartingale; Ville's inequality finishes."""
    given = "G > 0; 2 <= s <= t; theta = 1/(G^2*(t - 1))"
    hoeffding = Lemma("(theta*(s - 1)*G*error)^2/2 <= theta*(s - 1)*error^2/2", given)
    below = Lemma(f"l/theta <= {MARTINGALE.formula}", [given, "D >= 0; tau >= l > 0"])
    return {
        "with $theta = 1 / (G^2 (T - 1))$, Hoeffding's exponent for $theta (t - 1) delta_t$ is at "
        "most $theta (t - 1) |Z_t - K_hat|^2 / 2$": hoeffding.is_proved,
        "the resulting bound on $M_T$, $G^2 (T - 1) log(1/delta)$, is below the lemma's for any "
        "$D$": below.is_proved,
    }


CLAIMS = [
    Claim(
        id="kpca-lemma-3",
        kind="lemma",
        place="Lemma 3, kernel PCA supplement",
        title="The martingale term of stochastic kernel PCA",
        says=MARTINGALE,
        about=study(small_instances),
        hypotheses="Let $|xi_t - K|_F <= G$ and $|Z_t - K_hat|_F <= D$ for all $t > 2$, and let "
        "$M_t = sum_{s=2}^t (s - 1) (delta_s - |Z_s - K_hat|_F^2 / 2)$.",
        proof=Exact(
            "without D",
            "the arithmetic of a proof that needs no $D$",
            _without_D,
            "part",
            assumes=[Fact.CAUCHY_SCHWARZ, Fact.HOEFFDING, Fact.VILLE],
        ),
        rests_on=("kpca-theorem-2", "kpca-equation-8", "kpca-equation-9"),
        notes=(
            'The hypothesis says "for all $t > 2$", while the sum and the proof start at $t = 2$. '
            "No harm follows. The $xi_t$ are draws of one random matrix, so $G$ bounds $xi_2$ as "
            "well; Hoeffding's lemma gives the conclusion without $D$; and Lemma 4 covers every "
            "$t$.",
            "The lemma's $T$ is $t$ here. At $T = 1$, $tau$ holds $log 0$, so it is read for $T >= "
            "2$.",
            "The paper writes the bound as three terms. The smallest constant replaces the 2 of "
            "the first, with the two terms in $G D$ scaled by the same factor.",
        ),
    )
]
