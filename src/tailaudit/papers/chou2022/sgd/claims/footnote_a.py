"""Footnote a: X_t <= 4 G^2 / lambda^2. The derivation also gives the sharp G^2 / lambda^2."""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Fact, sympy, vanishes


def derivation(constant: int = 4) -> dict[str, bool]:
    """Each identity is linear in inner products, so one coordinate stands for any dimension."""
    g, u, lam, G, gap = sympy.symbols("g u lam G gap")
    bounded = G**2 - g**2  # for the mean g of the oracle, by Jensen's inequality
    convex_at_w = -gap + g * u - lam * u**2 / 2  # gap = F(w) - F(w*)
    convex_at_optimum = gap - lam * u**2 / 2  # 0 is a subgradient there
    return {
        "$4 G^2 - lambda^2 X = 4 (G^2 - |g|^2) + |2 g - lambda u|^2 + 4 lambda$ (the room in "
        "strong convexity at $w$, plus $F(w) - F(w*)$)": vanishes(
            4 * bounded
            + (2 * g - lam * u) ** 2
            + 4 * lam * (convex_at_w + gap)
            - (constant * G**2 - lam**2 * u**2)
        ),
        "strong convexity at $w$ and at $w*$ add up to $g.u >= lambda X$": vanishes(
            convex_at_w + convex_at_optimum - (g * u - lam * u**2)
        ),
        "$G^2 - lambda^2 X = "
        "(G^2 - |g|^2) + |g - lambda u|^2 + 2 lambda (g.u - lambda X)$": vanishes(
            bounded + (g - lam * u) ** 2 + 2 * lam * (g * u - lam * u**2) - (G**2 - lam**2 * u**2)
        ),
    }


CLAIMS = [
    Claim(
        id="footnote-a",
        place="Footnote a, section 1.3",
        title="A bounded oracle bounds the distance to the optimum",
        printed=Reading(
            "A $G$-bounded oracle for a $lambda$-strongly convex function guarantees "
            "$$X_t <= 4 G^2 / lambda^2$$ for all $t$.",
            [
                Exact(
                    "sum-of-squares",
                    "the room is a sum of terms that cannot be negative, and $X_t <= G^2 / "
                    "lambda^2$ holds too",
                    derivation,
                    assumes=[Fact.JENSEN, Fact.OPTIMALITY],
                )
            ],
        ),
        notes=[
            "$G^2 / lambda^2$ is sharp: $F(w) = w^2 / 2$ on $[-1, 1]$ with $G = 1$ attains it at "
            "$w = 1$.",
            "The norm is taken to be Euclidean, as the paper's own expansion (1.2) does.",
        ],
    )
]
