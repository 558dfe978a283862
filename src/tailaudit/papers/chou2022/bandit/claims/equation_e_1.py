"""Equation (E.1): what one round does to the error theta_t - theta*."""

from tailaudit import Claim, Lemma

UPDATE = Lemma(
    "theta_new - theta_star == (I - A*outer(x, x))*(theta - theta_star) + eps*A*x",
    "theta, theta_star, x vector; A matrix; y = dot(x, theta_star) + eps; "
    "theta_new = theta + (y - dot(theta, x))*A*x",
)

CLAIMS = [
    Claim(
        id="equation-e.1",
        place="Equation (E.1), appendix E",
        title="The error of the bandit's estimate",
        says=UPDATE,
        hypotheses="This is a round of Algorithm 3, with the arm $x$, the reward $y$ and "
        "$A = eta V_{t-1}^-1$.",
    )
]
