"""Equation (1.2): one step of SGD, with lambda left free as in section 4.1."""

from tailaudit import Claim, Lemma

from .recursion import NOISE, STATE

ONE_STEP = Lemma(
    "norm(p)^2 <= (1 - 2/t)*norm(u)^2 + N",
    f"u, g, p vector; t >= 2; lambda > 0; {NOISE}; y = u - g/(lambda*t); c = abs(dot(y - p, p)); "
    "s = c/(1 + c + norm(p)^2); norm(y - p)^2 <= norm(y - (1 - s)*p)^2",
    uses=["dot(y - p, p) >= 0"],
)

CLAIMS = [
    Claim(
        id="equation-1.2",
        place="Equation (1.2), section 1.3",
        title="The one-step recursion of SGD",
        says=ONE_STEP,
        hypotheses=f"{STATE} The projection of $y$ is $p = w_t - w*$, so that $X_t = |p|^2$. It is "
        "no farther from $y$ than $(1 - s) p$, which lies in the domain as $0 <= s <= 1$.",
    )
]
