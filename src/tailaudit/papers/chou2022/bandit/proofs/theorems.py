"""The bandit's sharper theorems, and Theorems E.3 and E.2 from them.

With D = d log(1 + t/d) and ell = log(1/delta). docs/chou2022.md writes the proofs out.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.checks import at_least, never_negative, real, vanishes

from ...deduction import Known, Proof
from .one_round import Round

# A minimum is one of its arguments, so what holds with each of these holds with it.
_FIRST, _SECOND = (lambda a, b: a), (lambda a, b: b)


def radius(start: Any, eta: Any, d: Any, D: Any, ell: Any, least: Any = np.minimum) -> Any:
    """The sharper bound on X_t, for arrays and symbols alike. `start` is lambda L*^2."""
    return start + eta * (D + least(3 * d, 2 * D) + 2 * ell)


def squared_regret(beta: Any, eta: Any, d: Any, D: Any, T: Any, least: Any = np.minimum) -> Any:
    """The square of the sharper bound on R_T."""
    return 4 * beta * T * (D + least(d, D)) / eta


def radius_steps(claimed: Callable[..., Any] = radius) -> dict[str, bool]:
    import sympy

    proof, ell = Round(), sympy.Symbol("ell", positive=True)
    eta, p = proof.eta, 1 / (2 * proof.eta)
    proof.tilt(p)
    for least, costs in zip((_FIRST, _SECOND), proof.sums()[1], strict=True):
        level = claimed(proof.lam * proof.L_star**2, eta, proof.d, proof.volume, ell, least)
        proof.show(
            "so $exp(p (X_t - X_0 - sum eta s (1 + s)))$ is a supermartingale from 1, for $p = 1 / "
            "(2 eta)$; where $X_t$ passes the bound it exceeds $1 / delta$, as Ville's inequality "
            "needs",
            ell,
            p * (level - proof.X_0 - proof.total(proof.cost)),
            (proof.start + costs * eta) * p,
        )
    return proof.steps


def regret_steps(claimed: Callable[..., Any] = squared_regret) -> dict[str, bool]:
    import sympy

    proof, beta = Round(), sympy.Symbol("beta", positive=True)
    eta, s, total = proof.eta, proof.s, proof.total
    _radius_grows(proof)
    # The rewards of the best arm under theta*, and of the arm played under theta*, under
    # theta_{t-1} and under the most hopeful member of B_t.
    best, played, estimated, hoped = sympy.symbols("best played estimated hoped", real=True)
    width = sympy.sqrt(beta * s / eta)
    each = proof.show(
        "with $theta_*$ in $B_t$, optimism and Cauchy-Schwarz bound a round's regret by $2 "
        "sqrt(beta s / eta)$",
        best - played,
        2 * width,
        proof.given(best, hoped),
        proof.given(hoped - estimated, width),
        proof.given(estimated - played, width),
    )
    cauchy_schwarz = proof.given(total(sympy.sqrt(s)) ** 2, proof.t * total(s))
    for least, widths in zip((_FIRST, _SECOND), proof.sums()[0], strict=True):
        proof.show(
            "by Cauchy-Schwarz over the rounds, these add up to at most the bound",
            total(each.high) ** 2,
            claimed(beta, eta, proof.d, proof.volume, proof.t, least),
            (cauchy_schwarz + widths * proof.t) * (4 * beta / eta),
        )
    return proof.steps


def _radius_grows(proof: Proof) -> None:
    import sympy

    start, eta, d, t, ell = sympy.symbols("start eta d t ell", positive=True)
    volume = d * sympy.log(1 + t / d)
    levels = [radius(start, eta, d, volume, ell, least) for least in (_FIRST, _SECOND)]
    proof.check(
        "the sharper radius grows with $t$, so its value at $T$ covers $X_0$ to $X_T$",
        *(never_negative(level.diff(t)) for level in levels),
    )


def theorem_e3_steps(constant: int, largest_delta: str) -> dict[str, bool]:
    """M is the maximum in the theorem, so it is at least each of its two arguments."""
    import sympy

    proof = Proof()
    start, eta, D, ell, M = sympy.symbols("start eta D ell M", positive=True)
    d, T, least_D = at_least(1, "d"), at_least(1, "T"), sympy.Rational(2, 3)
    _radius_grows(proof)
    least_ell = -real(largest_delta).log()
    proof.check(f"$delta <= {largest_delta}$ gives $log(1/delta) >= 1/10$", 10 * least_ell > 1)
    below_log, _ = proof.logarithm(T / d)
    proof.show("$D >= 2/3$ for all $T, d >= 1$", least_D, d * below_log.high, below_log * d)
    long, confident = proof.given(least_D, D), proof.given(sympy.Rational(1, 10), ell)
    noise = proof.given(eta * D * ell, M)
    text = (
        f"the sharper radius for the probability $delta / e < delta$ is within ${constant} "
        "max{lambda L_*^2, eta D log(1/delta)}$"
    )
    parts: list[Known] = [
        proof.show(text, eta * D, 10 * M, (confident * (eta * D) + noise) * 10),
        proof.show(text, 2 * eta * ell, 3 * M, (long * (eta * ell) + noise) * 3),
        proof.show(text, 2 * eta, 30 * M, (long * confident * eta + noise) * 30),
    ]
    level = radius(start, eta, d, D, ell + 1, _SECOND)
    proof.show(text, level, constant * M, proof.given(start, M), 2 * parts[0], *parts)
    return proof.steps


def theorem_e2_steps(constant: int, in_beta: int, largest_delta: str) -> dict[str, bool]:
    """Algorithm 3's beta is `in_beta` times M, the maximum in Theorem E.3."""
    import sympy

    proof = Proof(theorem_e3_steps(in_beta, largest_delta))
    lam, L, L_star, d, D, T, ell, M = sympy.symbols("lambda L L_star d D T ell M", positive=True)
    eta = lam / L**2
    proof.check(
        "the maximum in the regret bound is that in $beta$, over $eta$",
        vanishes(lam * L_star**2 / eta - (L_star * L) ** 2),
        vanishes(d * lam / L**2 * (D / d) * ell / eta - D * ell),
    )
    proof.show(
        f"with Algorithm 3's $beta$, the sharper regret bound is within the one with {constant}",
        squared_regret(in_beta * M, eta, d, D, T, _SECOND),
        constant**2 * 2 * T * (M / eta) * D,
    )
    return proof.steps
