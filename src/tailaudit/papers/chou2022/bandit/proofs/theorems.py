"""The bandit's sharper theorems, and Theorems E.3 and E.2 from them.

With D = d log(1 + t/d) and ell = log(1/delta). A bound comes with its study's definitions
written out. docs/chou2022.md writes the proofs out.
"""

from itertools import product
from typing import Any

from tailaudit import Bound
from tailaudit.checks import at_least, never_negative, real, sympy

from ...deduction import Known, Proof
from .one_round import Round


def _symbols() -> tuple[Any, ...]:
    """What the bounds name. All but the last are those of a `Round`."""
    return sympy.symbols("lambda L L_star d t D ell", positive=True)


def _in_symbols(bound: Bound, **values: Any) -> Any:
    """The bound in `_symbols`. Its T is any horizon, unless it is a bound on the last step."""
    lam, L, L_star, d, t, D, ell = _symbols()
    own = {"lambda": lam, "L": L, "L_star": L_star, "d": d, "t": t, "delta": sympy.exp(-ell)}
    own["T"] = t if bound.event == "last" else sympy.Dummy(positive=True)
    level = bound.symbolic(**own | values)
    return level.subs(sympy.log(1 + t / d), D / d)


def _branches(level: Any) -> list[Any]:
    """A minimum is one of its arguments, so what holds with each of these holds with it."""
    minima = list(level.atoms(sympy.Min))
    choices = product(*(minimum.args for minimum in minima))
    return [level.subs(list(zip(minima, chosen, strict=True))) for chosen in choices]


def _without_minimum(level: Any) -> Any:
    """With each minimum as its argument in D, less an unknown amount that is not negative."""

    def lowered(*arguments: Any) -> Any:
        kept = max(arguments, key=lambda argument: argument.has(_symbols()[5]))
        return kept - sympy.Dummy(nonnegative=True)

    return level.replace(sympy.Min, lowered)


def _without_maximum(proof: Proof, level: Any, M: Any, *of: Any) -> Any:
    """With each maximum as M and an unknown amount more. M stands for the maximum `of` these."""

    def raised(*arguments: Any) -> Any:
        covered = (any(never_negative(argument - x) for argument in arguments) for x in of)
        proof.check("the bound's maximum has both of the terms that the proof needs", *covered)
        return M + sympy.Dummy(nonnegative=True)

    return level.replace(sympy.Max, raised)


def radius_steps(claimed: Bound) -> dict[str, bool]:
    proof, ell = Round(), _symbols()[-1]
    eta, p = proof.eta, 1 / (2 * proof.eta)
    proof.tilt(p)
    with_d, without_d = proof.sums()[1]
    for level in _branches(_in_symbols(claimed)):
        proof.show(
            "so $exp(p (X_t - X_0 - sum eta s (1 + s)))$ is a supermartingale from 1, for $p = 1 / "
            "(2 eta)$; where $X_t$ passes the bound it exceeds $1 / delta$, as Ville's inequality "
            "needs",
            ell,
            p * (level - proof.X_0 - proof.total(proof.cost)),
            (proof.start + (with_d if level.has(proof.d) else without_d) * eta) * p,
        )
    return proof.steps


def regret_steps(claimed: Bound, radius: Bound) -> dict[str, bool]:
    proof, beta = Round(), sympy.Symbol("beta", positive=True)
    eta, s, total = proof.eta, proof.s, proof.total
    _radius_grows(proof, radius)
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
    with_d, without_d = proof.sums()[0]
    text = "by Cauchy-Schwarz over the rounds, these add up to at most the bound"
    for level in _branches(_in_symbols(claimed, beta=beta)):
        widths = with_d if level.has(proof.d) else without_d
        proof.check(text, never_negative(level))
        because = (cauchy_schwarz + widths * proof.t) * (4 * beta / eta)
        proof.show(text, total(each.high) ** 2, level**2, because)
    return proof.steps


def _radius_grows(proof: Proof, radius: Bound) -> None:
    *_, d, t, D, _ = _symbols()
    levels = [level.subs(D, d * sympy.log(1 + t / d)) for level in _branches(_in_symbols(radius))]
    proof.check(
        "the sharper radius grows with $t$, so its value at $T$ covers $X_0$ to $X_T$",
        *(never_negative(level.diff(t)) for level in levels),
    )


def _radius_within(proof: Proof, radius: Bound, level: Any, M: Any, largest_delta: str) -> None:
    """M is the maximum in beta, so it is at least each of its two arguments."""
    lam, L, L_star, *_, D, ell = _symbols()
    eta, least_D = lam / L**2, sympy.Rational(2, 3)
    d, T = at_least(1, "d"), at_least(1, "T")
    _radius_grows(proof, radius)
    least_ell = -real(largest_delta).log()
    proof.check(f"$delta <= {largest_delta}$ gives $log(1/delta) >= 1/10$", 10 * least_ell > 1)
    below_log, _ = proof.logarithm(T / d)
    proof.show("$D >= 2/3$ for all $T, d >= 1$", least_D, d * below_log.high, below_log * d)
    long, confident = proof.given(least_D, D), proof.given(sympy.Rational(1, 10), ell)
    noise = proof.given(eta * D * ell, M)
    text = (
        "the sharper radius for the probability $delta / e < delta$ is within the multiple of "
        "$max{lambda L_*^2, eta D log(1/delta)}$ that is claimed"
    )
    parts: list[Known] = [
        proof.show(text, eta * D, 10 * M, (confident * (eta * D) + noise) * 10),
        proof.show(text, 2 * eta * ell, 3 * M, (long * (eta * ell) + noise) * 3),
        proof.show(text, 2 * eta, 30 * M, (long * confident * eta + noise) * 30),
    ]
    sharper = _without_minimum(_in_symbols(radius, delta=sympy.exp(-ell - 1)))
    proof.show(text, sharper, level, proof.given(lam * L_star**2, M), 2 * parts[0], *parts)


def _error_level(proof: Proof, claimed: Bound, M: Any) -> Any:
    """Theorem E.3's bound in any round, in terms of M."""
    lam, L, L_star, _, T, D, ell = _symbols()
    level = _in_symbols(claimed, t=sympy.Dummy(positive=True), T=T)
    return _without_maximum(proof, level, M, lam * L_star**2, lam / L**2 * D * ell)


def covers_regret(claimed: Bound, regret: Bound, in_beta: int) -> bool:
    """Whether `claimed` is at least `regret`, with `in_beta` times the maximum as its beta."""
    proof, (lam, L, L_star, *_, D, ell) = Proof(), _symbols()
    M = sympy.Symbol("M", positive=True)
    terms = (L_star * L) ** 2, D * ell  # Those of the maximum in beta, over eta.
    level = _without_maximum(proof, _in_symbols(claimed), M * L**2 / lam, *terms)
    proof.show("", _without_minimum(_in_symbols(regret, beta=in_beta * M)) ** 2, level**2)
    return never_negative(level) and all(proof.steps.values())


def theorem_e3_steps(claimed: Bound, radius: Bound, largest_delta: str) -> dict[str, bool]:
    """`radius` is the sharper bound on X_t."""
    proof, M = Proof(), sympy.Symbol("M", positive=True)
    _radius_within(proof, radius, _error_level(proof, claimed, M), M, largest_delta)
    return proof.steps


def theorem_e2_steps(
    claimed: Bound, radius: Bound, regret: Bound, in_beta: int, largest_delta: str
) -> dict[str, bool]:
    """Algorithm 3's beta is `in_beta` times M. `radius` and `regret` are the sharper bounds."""
    proof, M = Proof(), sympy.Symbol("M", positive=True)
    _radius_within(proof, radius, in_beta * M, M, largest_delta)
    proof.check(
        "with Algorithm 3's $beta$, the sharper regret bound is within the one that is claimed",
        covers_regret(claimed, regret, in_beta),
    )
    return proof.steps
