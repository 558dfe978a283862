"""Display (5), in the proof of Lemma 1: the update minimises a strongly convex function."""

from tailaudit import Claim, Lemma

from . import thresholding

MINIMUM = Lemma(
    "f_next <= f_hat - norm(K_hat - Z_next)^2/2",
    [
        "Z, xi, U, K_hat vector",
        *thresholding.STEP,
        "f_next = norm(Z_next - Z)^2/2 + eta*dot(Z_next - Z, Z - xi) + eta*lambda*nuclear_next",
        "f_hat = norm(K_hat - Z)^2/2 + eta*dot(K_hat - Z, Z - xi) + eta*lambda*nuclear_hat",
    ],
    name="minimum",
)

CLAIMS = [
    Claim(
        id="kpca-equation-5",
        place="Display (5), kernel PCA supplement",
        title="The update minimises a strongly convex function",
        says=[MINIMUM, thresholding.SUBGRADIENT],
        hypotheses=thresholding.MEANING,
        assumes=thresholding.FACTS,
    )
]
