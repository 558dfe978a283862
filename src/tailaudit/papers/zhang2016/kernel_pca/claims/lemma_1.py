"""Lemma 1: what one step does to the error |Z_t - K_hat|_F^2."""

from tailaudit import Claim, Lemma

from . import thresholding

ONE_STEP = Lemma(
    "norm(Z_next - K_hat)^2 <= eta^2*S^2 + 2*eta*delta + 2*eta*lambda*(nuclear - nuclear_next) "
    "+ (1 - 2*eta)*norm(Z - K_hat)^2",
    [
        "Z, xi, K, U, V vector",
        *thresholding.STEP,
        "K_hat = K - lambda*V; nuclear_hat = dot(V, K_hat); dot(V, Z) <= nuclear",
        "delta = dot(xi - K, Z - K_hat); norm(Z - xi) <= S",
    ],
    name="one step",
)
#: The lemma for every t, with eta = 2/t, as display (7) and Lemma 2 take it.
EVERY_STEP = (
    "T integer; T >= 2; X, delta, nuclear sequence; X[t + 1] <= 4*S^2/t^2 + 4*delta[t]/t "
    "+ 4*lambda*(nuclear[t] - nuclear[t + 1])/t + (1 - 4/t)*X[t]"
)
EVERY_STEP_MEANING = (
    "Here $X_t = |Z_t - K_hat|_F^2$ and $nuclear_t = |Z_t|_*$, so that the recursion is Lemma 1 "
    "with $eta_t = 2/t$."
)

CLAIMS = [
    Claim(
        id="kpca-lemma-1",
        place="Lemma 1, kernel PCA supplement",
        title="One step of stochastic kernel PCA",
        says=[ONE_STEP, thresholding.SUBGRADIENT],
        hypotheses=f"{thresholding.MEANING} $V$ is to $K_hat$ what $U$ is to $Z_{{t+1}}$.",
        assumes=thresholding.FACTS,
        rests_on=("kpca-equation-5",),
        notes=(
            "The lemma also holds at $t = 1$, where $eta = 2$ makes its last coefficient $-3$.",
        ),
    )
]
