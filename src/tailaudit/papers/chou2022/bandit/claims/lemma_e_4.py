"""Lemma E.4: the recursion for X_t, whose room is a sum of two squares."""

from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Fact, at_least, never_negative, sympy, unit_interval, vanishes

from .rounds import noise
from .search import searched


def short_step() -> dict[str, bool]:
    """In the eigenbasis of V, q is a sum of x_i^2 over eigenvalues of at least lambda."""
    lam, L = sympy.symbols("lam L", positive=True)
    largest_q = unit_interval("length") * L**2 / (lam + at_least(0, "explored"))
    return {
        "$V >= lambda I$, $|x| <= L$ and $eta <= lambda / L^2$ "
        "give $s = eta q <= 1$": never_negative(1 - unit_interval("step") * lam / L**2 * largest_q)
    }


def error_after(X: Any, z: Any, q: Any, eta: Any, eps: Any) -> Any:
    """X_t. By (E.1) the new error combines u and V^-1 x, whose inner products in V are known."""
    gram = sympy.Matrix([[X, z], [z, q]])
    error = sympy.Matrix([1, eta * (eps - z)])
    return error.dot(gram * error) + eta * error.dot(gram[:, 1]) ** 2


def derivation(claimed: Any = noise) -> dict[str, bool]:
    X, z, eps = sympy.symbols("X z eps")
    eta = sympy.Symbol("eta", positive=True)
    s = unit_interval("s")
    q = s / eta
    after = error_after(X, z, q, eta, eps)
    of_z, of_eps = 1 + s - s**2, s * (1 - s)
    return short_step() | {
        "$X_{t-1} + N_t - X_t = eta ((1 + s - s^2) z^2 + s (1 - s) eps^2)$": vanishes(
            X + claimed(eps, z, q, eta) - after - eta * (of_z * z**2 + of_eps * eps**2)
        ),
        "neither coefficient is negative": never_negative(of_z) and never_negative(of_eps),
    }


CLAIMS = [
    Claim(
        id="lemma-e.4",
        place="Lemma E.4, section E.1",
        title="The one-round recursion of the bandit",
        printed=Reading(
            "For $eta <= lambda / L^2$, $$X_t <= X_{t-1} + N_t$$, where $$N_t = 2 eta eps z - 2 "
            "eta^3 eps z q^2 + 2 eps^2 eta^2 q$$, $z = (theta_{t-1} - theta_*).x_t$ and $q$ is "
            "$|x_t|^2$ in the inverse of $V_{t-1}$.",
            [
                Exact(
                    "sum-of-squares",
                    "the room is a sum of two squares",
                    derivation,
                    assumes=[Fact.SPECTRAL],
                ),
                searched(
                    "states",
                    "Every noise value, along paths and on searched states",
                    lambda r: r.after,
                    lambda r: r.X + r.noise,
                    scale=lambda r: r.X + np.abs(r.noise) + r.eta**2 * r.q,
                    variant=(
                        "1 for the 2 in the last term",
                        lambda r: r.X + r.noise - (r.eps * r.eta) ** 2 * r.q,
                    ),
                ),
            ],
        ),
        rests_on=["equation-e.1"],
    )
]
