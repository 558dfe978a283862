"""Display (8), in the proof of Lemma 3: a sure bound on B_T when the errors are small."""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Fact, at_least, never_negative, sympy, unit_interval, vanishes


def derivation(least_T: int = 2) -> dict[str, bool]:
    """Cauchy-Schwarz, for matrices and then for the sum, gives B_T^2 <= G^2 A_T sum (t - 1)."""
    G, D, t = sympy.symbols("G D t", positive=True)
    T, A = at_least(least_T, "n"), unit_interval("share") * D**2
    weights = T * (T - 1) / 2
    return {
        "the $t - 1$ sum to $T (T - 1) / 2$": vanishes(sympy.summation(t - 1, (t, 2, T)) - weights),
        "with $A_T <= D^2$, $G^2 A_T$ times that is at most $(G D (T - 1))^2$": never_negative(
            (G * D * (T - 1)) ** 2 - G**2 * A * weights
        ),
    }


CLAIMS = [
    Claim(
        id="kpca-equation-8",
        place="Display (8), kernel PCA supplement",
        title="The martingale term when the errors are small",
        printed=Reading(
            "If $|xi_t - K|_F <= G$ and $A_T = sum_{t=2}^T (t - 1) |Z_t - K_hat|_F^2 <= D^2$, then "
            "$$B_T = sum_{t=2}^T (t - 1) delta_t <= G sqrt(sum (t - 1)) sqrt(A_T) <= G D (T - "
            "1)$$.",
            [
                Exact(
                    "algebra",
                    "it holds on every path and for every $T >= 2$",
                    derivation,
                    assumes=[Fact.CAUCHY_SCHWARZ],
                )
            ],
        ),
    )
]
