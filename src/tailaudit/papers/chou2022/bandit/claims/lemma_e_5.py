"""Lemma E.5: the moment profile of the bandit's N_t, while X_{t-1} <= Lambda."""

from fractions import Fraction
from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Fact, at_least, never_negative, sympy, unit_interval, vanishes

from .rounds import noise
from .search import searched


def difference_bound(eta: Any, q: Any, reach: Any) -> Any:
    """`reach` is sqrt(q Lambda), which bounds |z| by the Cauchy-Schwarz inequality."""
    return 3 * eta * reach + 2 * eta**2 * q


def mean_bound(eta: Any, q: Any) -> Any:
    return 2 * eta**2 * q


def variance_bound(eta: Any, q: Any, reach: Any) -> Any:
    return 18 * eta**2 * reach**2 + 8 * eta**4 * q**2


def derivation(
    difference: Any = difference_bound, mean: Any = mean_bound, variance: Any = variance_bound
) -> dict[str, bool]:
    eta, e = sympy.Symbol("eta", positive=True), sympy.Symbol("e")
    q, reach = unit_interval("s") / eta, at_least(0, "reach")
    size = unit_interval("size")  # of the noise; its sign goes into z
    odd, even = (sympy.diff(noise(e, reach, q, eta), e, k).subs(e, 0) / k for k in (1, 2))
    z, limit = reach * unit_interval("aligned"), difference(eta, q, reach)
    return {
        "$N_t = a eps + b eps^2$, where $a$ is proportional "
        "to $z$ and $b$ does not depend on it": vanishes(
            noise(e, z, q, eta) - odd * z / reach * e - even * e**2
        ),
        "$|N_t|$ is within its bound": all(
            never_negative(limit + outer * noise(size, inner * z, q, eta))
            for outer in (1, -1)
            for inner in (1, -1)
        ),
        "$E N_t = b E eps^2$ lies between 0 and its bound": (
            never_negative(even) and never_negative(mean(eta, q) - even)
        ),
        "$Var N_t <= E N_t^2 <= 2 a^2 + 2 b^2$ is within its bound": never_negative(
            variance(eta, q, reach) - 2 * odd**2 - 2 * even**2
        ),
    }


_OVER = "along paths and over searched states, noise laws, step sizes and dimensions"

CLAIMS = [
    Claim(
        id="lemma-e.5",
        place="Lemma E.5, section E.2",
        title="The moment profile of the bandit",
        printed=Reading(
            "Until $X_t$ exceeds $Lambda$, with $q = |x_t|^2$ in the inverse of $V_{t-1}$: $$|N_t| "
            "<= 3 eta sqrt(q Lambda) + 2 eta^2 q$$, its conditional mean has $$|E N_t| <= 2 eta^2 "
            "q$$, and its conditional variance has $$Var N_t <= 18 eta^2 q Lambda + 8 eta^4 q^2$$.",
            [
                Exact(
                    "algebra",
                    "all three bounds hold for every state and noise law",
                    derivation,
                    assumes=[Fact.CAUCHY_SCHWARZ],
                ),
                searched(
                    "difference",
                    f"The largest $|N_t|$, {_OVER}",
                    lambda r: r.difference,
                    lambda r: difference_bound(r.eta, r.q, np.sqrt(r.q * r.X)),
                ),
                searched(
                    "mean",
                    f"The exact mean, {_OVER}",
                    lambda r: np.abs(r.mean),
                    lambda r: mean_bound(r.eta, r.q),
                    scale=lambda r: r.difference + mean_bound(r.eta, r.q),
                ),
                searched(
                    "variance",
                    f"The exact variance, {_OVER}",
                    lambda r: r.variance,
                    lambda r: variance_bound(r.eta, r.q, np.sqrt(r.q * r.X)),
                    false_share=Fraction(3, 18),  # Noise +-1 needs 4 for the 18.
                ),
            ],
        ),
        rests_on=["lemma-e.4"],
        notes=[
            "The proof uses $eta q <= 1/2$, but $eta q$ can be 1 in round 1. The bounds need only "
            "1.",
            "The bounds depend on $x_t$, so the conditioning is taken to include $x_t$, as it does "
            "in the paper's assumption on the noise.",
        ],
    )
]
