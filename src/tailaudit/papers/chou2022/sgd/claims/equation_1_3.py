"""Equation (1.3) and the line after it: E X_T unrolls to a closed form that is O(1/T)."""

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, at_least, never_negative, sympy, unit_interval, vanishes

from .recursion import noise
from .search import searched


def derivation() -> dict[str, bool]:
    T, X, excess = at_least(3, "n"), at_least(0, "X"), at_least(0, "excess")
    start, total = sympy.symbols("start total")

    def closed_form(T: sympy.Expr, total: sympy.Expr) -> sympy.Expr:
        """`start` is E X_2, and `total` the sum of t (t - 1) / t^2 from t = 3 to T."""
        return (2 * start + total) / (T * (T - 1))

    return {
        "$E g.u >= X$ and $E |g|^2 <= 1$ give $E N_T <= 1/T^2$": never_negative(
            1 / T**2 - noise(X, X + excess, unit_interval("gg"), T)
        ),
        "the factor $1 - 2/T$ is not negative, so bounds carry forward": never_negative(1 - 2 / T),
        "the closed form starts at $E X_2$": vanishes(closed_form(sympy.Integer(2), 0) - start),
        "the closed form obeys the recursion with equality": vanishes(
            (1 - 2 / T) * closed_form(T - 1, total)
            + 1 / T**2
            - closed_form(T, total + T * (T - 1) / T**2)
        ),
        "no term of the sum exceeds 1": never_negative(1 - T * (T - 1) / T**2),
        "so with $E X_2 <= 4$ the closed form is at most $5/T$": never_negative(
            5 / T - closed_form(T, T - 2).subs(start, 4)
        ),
    }


CLAIMS = [
    Claim(
        id="equation-1.3",
        place="Equation (1.3), section 1.3",
        title="SGD converges in expectation",
        printed=Reading(
            "For $T >= 3$ and $lambda = G = 1$, $$E X_T <= (1 - 2/T) E X_{T-1} + 1/T^2 <= (2 E X_2 "
            "+ sum_{t=3}^T (t - 1) / t) / (T (T - 1)) = O(1/T)$$.",
            [
                Exact(
                    "induction",
                    "the one-step bound follows from strong convexity, and the closed form by "
                    "induction",
                    derivation,
                ),
                searched(
                    "states",
                    "The exact mean of $X_t$ over searched oracles, without projection",
                    lambda s: s.expect(np.sum(s.moved**2, axis=-1)),
                    lambda s: (1 - 2 / s.t) * s.X + (s.G / (s.lam * s.t)) ** 2,
                    variant=(
                        "$1 / (2 T^2)$ for $1 / T^2$",
                        lambda s: (1 - 2 / s.t) * s.X + (s.G / (s.lam * s.t)) ** 2 / 2,
                    ),
                    least_T0=2,
                ),
            ],
        ),
        rests_on=["equation-1.2", "footnote-a"],
    )
]
