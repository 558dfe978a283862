"""Two tail bounds for SGD from one supermartingale. With R = G / lambda and any a > 0, it is

    M_t = sqrt(a / (t + a)) exp(t^2 X_t / (2 R^2 (t + a))),

which is Robbins's normal mixture with t |w_t - w*| in the place of a random walk.
"""

from collections.abc import Callable
from typing import Any

from tailaudit import Bound
from tailaudit.checks import (
    at_least,
    chi_square_tail,
    never_negative,
    rises_from_zero,
    sympy,
    unit_interval,
    vanishes,
)
from tailaudit.framework import Process
from tailaudit.laws import Formula

from .one_step import derivation, formulas_at


def scaled(bound: Bound, t: Any, ell: Any, **defined: Any) -> Any:
    """t / R^2 times the bound, at log(1/delta) = ell and for any G and lambda."""
    G, lam = sympy.symbols("G lam", positive=True)
    values = {"t": t, "delta": sympy.exp(-ell), "G": G, "lambda": lam}
    return t * (lam / G) ** 2 * bound.symbolic(**values, **defined)


def level(bound: Bound, L: Any) -> Any:
    """A uniform bound, scaled, as a function of its L. Whatever else it names stays free."""
    return scaled(bound, *sympy.symbols("any_t any_ell", positive=True), L=L)


def shared(definition: str, t: Any, ell: Any) -> Any:
    """L, by its definition."""
    return Formula(definition, None).symbolic(t=t, delta=sympy.exp(-ell))


def exponent(t: Any, a: Any) -> Any:
    """The coefficient of X_t / R^2 in log M_t."""
    return t**2 / (2 * (t + a))


def supermartingale(process: Process, exponent: Callable[..., Any] = exponent) -> dict[str, bool]:
    """E[M_t | the past] <= M_{t-1} for t >= 2 and M_1 <= 1, given the profile of `process`."""
    t, a, y = at_least(2, "n"), sympy.Symbol("a", positive=True), at_least(0, "y")
    profile, G, lam = formulas_at(process, t, sympy.Symbol("Lambda"))
    theta, before, first = (exponent(s, a) * (lam / G) ** 2 for s in (t, t - 1, 1))
    carried = theta * profile["contraction"] + theta**2 * profile["proxy_slope"] / 2
    added = theta * profile["mean"] + theta**2 * profile["proxy_constant"] / 2
    return {
        "the profile's derivation covers $t = 2$, which "
        "certificates leave to the initial bound": all(derivation(process).values()),
        "by the profile, $log E exp(theta_t X_t) <= A X_{t-1} + B$ for $theta_t = t^2 / (2 R^2 (t "
        "+ a))$, and $A <= theta_{t-1}$": (
            never_negative(theta) and never_negative(sympy.factor(before - carried))
        ),
        "$B <= 1 / (2 (t + a))$": never_negative(sympy.factor(1 / (2 * (t + a)) - added)),
        "the same holds at $t = 1$ with $A = 0$, by the initial bound": (
            process.start >= 1 and never_negative(1 / (2 * (1 + a)) - first * profile["initial"])
        ),
        "$1 / (t + a) <= log((t + a) / (t - 1 + a))$, so $M_t$ is a supermartingale from $M_0 = "
        "1$": (
            rises_from_zero(sympy.log(1 + y) - y / (1 + y), y)
            and vanishes((y / (1 + y)).subs(y, 1 / (t - 1 + a)) - 1 / (t + a))
        ),
    }


def last_iterate(process: Process, bound: Bound) -> dict[str, bool]:
    """Pr[X_T > bound] <= delta for every T >= 1."""
    T, a = sympy.symbols("T a", positive=True)
    q = T / (T + a)  # As a runs over the positive numbers, this takes every value in (0, 1).
    return {
        **supermartingale(process),
        "with $q = T / (T + a)$ and $Y = T X_T / R^2$, $E M_T <= 1$ says that $E exp(q Y / 2) <= "
        "(1 - q)^(-1/2)$": vanishes(exponent(T, a) - q * T / 2) and vanishes(a / (T + a) - 1 + q),
        **chi_square_tail(lambda ell, library: scaled(bound, T, ell)),
        "the bound is for each step apart, and allows a chance of $delta$": (
            bound.event in ("last", "each") and not bound.strict
        ),
    }


def uniform(process: Process, bound: Bound, definition: str) -> dict[str, bool]:
    """Pr[for some t >= 1, X_t > bound] <= delta, by doubling epochs. `definition` is that of L."""
    L, start, r, ell = sympy.symbols("L start r ell", positive=True)  # start is 2^k
    k, y = sympy.symbols("k y", nonnegative=True)
    t, a = start * (1 + unit_interval("u")), start / (2 * L)
    ratio, log = sympy.cancel(t / a), sympy.log
    crossing = (1 + 1 / r) * (2 * L + log(1 + r))
    room = (1 - 2 * L / r) + (log(1 + 4 * L) - log(1 + r)) + (r - log(1 + r)) / r
    share = sympy.simplify(sympy.exp(ell - sympy.expand_log(shared(definition, 2**k, ell))))
    return {
        **supermartingale(process),
        "with $r = t / a$, $M_t >= e^L$ just if $t X_t / R^2 >= (1 + 1/r) (2 L + log(1 + r))$; by "
        "Ville's inequality that ever happens with chance at most $e^-L$": vanishes(
            exponent(t, t / r) * crossing / t - log(1 + r) / 2 - L
        ),
        "for $2^k <= t < 2^(k+1)$ and $a = 2^k / (2 L)$, $r$ lies between $2 L$ and $4 L$": (
            never_negative(ratio - 2 * L) and never_negative(4 * L - ratio)
        ),
        "there the level is higher by $(1 - 2 L / r) + log((1 + 4 L) / (1 + r)) + (r - log(1 + r)) "
        "/ r$, and no term is negative": (
            vanishes(level(bound, L) - crossing - room) and rises_from_zero(y - log(1 + y), y)
        ),
        "the level grows with $L$, and $L = l + 2 log log2(4 t)$ with $t$, so an epoch may use the "
        "$L$ of its first step": (
            never_negative(level(bound, L).diff(L))
            and never_negative(shared(definition, 1 + y, ell).diff(y).subs(log(4 + 4 * y), r))
        ),
        "for that $L$, $e^-L <= delta (1 / (k + 1) - 1 / (k + 2))$, which sums to $delta$": (
            never_negative(1 / (k + 1) - 1 / (k + 2) - share)
        ),
        "the bound allows a chance of $delta$": bound.event == "uniform" and not bound.strict,
    }
