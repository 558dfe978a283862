"""Lemma 4: four constants in terms of C. The first step (eta = 2) can come close to all four."""

from tailaudit import Claim, Lemma
from tailaudit.checks import Fact

ITERATES = Lemma(
    "norm(Z[T]) <= 2*C",
    "T integer; T >= 1; Z, xi sequence of vectors; norm(Z[1]) == 0; norm(xi[t]) <= C; "
    "norm(Z[t + 1]) <= norm((1 - 2/t)*Z[t] + 2/t*xi[t])",
    name="iterates",
)
CONSTANTS = Lemma(
    "norm(Z - xi)^2 <= 10*C^2 and nuclear <= 2*C*sqrt(r) and norm(xi - K) <= 2*C "
    "and norm(Z - K_hat) <= 3*C",
    "Z, xi, K, K_hat vector; norm(Z) <= 2*C; norm(xi) <= C; norm(K_hat) <= norm(K) <= C; "
    "r >= 0; nuclear <= sqrt(r)*norm(Z)",
    name="constants",
)

CLAIMS = [
    Claim(
        id="kpca-lemma-4",
        place="Lemma 4, kernel PCA supplement",
        title="The constants of stochastic kernel PCA",
        says=[ITERATES, CONSTANTS],
        hypotheses="Matrices are vectors under the Frobenius inner product, and thresholding "
        "raises no norm. The second part bounds $S^2$, $gamma$, $G$ and $D$ at any one step: $Z = "
        "Z_t$ has rank at most $r$, $nuclear = |Z|_*$, and $K$ is the mean of $xi$.",
        assumes=[Fact.SPECTRAL, Fact.CAUCHY_SCHWARZ, Fact.JENSEN],
        notes=(
            '"$G = 2C$ and $D = 3C$" is read as the proof ends: these values meet Lemma 3\'s '
            "needs.",
        ),
    )
]
