"""Footnote a: X_t <= 4 G^2 / lambda^2. The same conditions give the sharp G^2 / lambda^2."""

from tailaudit import Claim, Lemma
from tailaudit.checks import Fact

DISTANCE = Lemma(
    "norm(u)^2 <= G^2/lambda^2 <= 4*G^2/lambda^2",
    "u, g vector; G, lambda > 0; norm(g) <= G; "
    "lambda*norm(u)^2/2 <= gap <= dot(g, u) - lambda*norm(u)^2/2",
)

CLAIMS = [
    Claim(
        id="footnote-a",
        place="Footnote a, section 1.3",
        title="A bounded oracle bounds the distance to the optimum",
        says=DISTANCE,
        hypotheses="Here $u = w_t - w*$, so that $X_t = |u|^2$, and $g$ is the oracle's mean at "
        "$w_t$. The gap is $F(w_t) - F(w*)$, bounded by strong convexity at $w*$ and at $w_t$.",
        assumes=[Fact.JENSEN, Fact.OPTIMALITY],
        notes=[
            "$G^2 / lambda^2$ is sharp: $F(w) = w^2 / 2$ on $[-1, 1]$ with $G = 1$ attains it at "
            "$w = 1$.",
            "The norm is taken to be Euclidean, as the paper's own expansion (1.2) does.",
        ],
    )
]
