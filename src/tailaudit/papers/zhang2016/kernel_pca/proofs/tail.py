"""X_T / (C^2 v_T) has at most the exponential moments of a chi-square(1), and so Theorem 1 holds.

Here v_T is the variance that the steps would leave of scalar noise of variance 1.
"""

from collections.abc import Callable
from typing import Any

from tailaudit import Bound
from tailaudit.checks import (
    at_least,
    chi_square_level,
    chi_square_tail,
    never_negative,
    rises_from_zero,
    sympy,
    unit_interval,
    vanishes,
)
from tailaudit.laws import Formula

from ..setting import DEFINITIONS
from .one_step import half_width, noise_mean, recursion


def variance(T: Any) -> Any:
    """v_T, as the sharper bound defines it."""
    return Formula(DEFINITIONS["v"], ["t"]).symbolic(t=T)


def sharper(claimed: Bound, variance: Callable[[Any], Any] = variance) -> dict[str, bool]:
    """By induction, E exp(q X_t / (2 C^2 v_t)) <= (1 - q)^(-1/2) for t >= 2 and 0 <= q < 1."""
    t, q, y = at_least(3, "n"), unit_interval("q"), at_least(0, "y")
    C, T, s = sympy.Symbol("C", positive=True), at_least(2, "n"), at_least(0, "s")
    room = _in_symbols(claimed, C, T, s) - C**2 * variance(T) * chi_square_level(s**2, sympy)
    eta = 2 / t
    b = q * eta**2 / variance(t)
    before = q * (1 - eta) ** 2 * variance(t - 1) / (variance(t) * (1 - b))

    def between_0_and_q(value: Any) -> bool:
        return all(never_negative(sympy.cancel(side)) for side in (value, q - value))

    return {
        **recursion(),
        **_exponential_step(),
        "$e^b <= 1 / (1 - b)$ for $0 <= b < 1$": rises_from_zero(sympy.log(1 + y) - y / (1 + y), y),
        "at $t = 2$, $eta = 1$ and $v_2 = 1$, so $b = q$ and $E exp(q X_2 / (2 C^2 v_2)) <= (1 - "
        "q)^(-1/2)$": vanishes(variance(sympy.Integer(2)) - 1),
        "for $t >= 3$ and $theta = q / (2 C^2 v_t)$, both $b$ and the $q'$ that the step leaves "
        "for $X_{t-1}$ lie between 0 and $q$": between_0_and_q(b) and between_0_and_q(before),
        "$(1 - b) (1 - q') = 1 - q$, which carries the bound from $t - 1$ to $t$": vanishes(
            (1 - b) * (1 - before) - (1 - q)
        ),
        **chi_square_tail(),
        "the bound is at least $C^2 v_T$ times that level": never_negative(sympy.factor(room)),
    }


def _exponential_step() -> dict[str, bool]:
    """A large |K| widens N_t's interval and lowers its mean, and the square balances the two."""
    eta, C, k, r, b = sympy.symbols("eta C k r b")
    theta, h = b / (2 * eta**2 * C**2), 1 - eta
    hoeffding = theta * noise_mean(eta, C, k) + theta**2 * half_width(eta, C, k, r) ** 2 / 2
    room = theta * ((1 - b) * eta * k - b * h * r) ** 2 / (1 - b)
    return {
        "for $b = 2 theta eta^2 C^2 in [0, 1)$, Hoeffding's lemma gives $log E exp(theta X_t) <= b "
        "/ 2 + theta (1 - eta)^2 X_{t-1} / (1 - b)$, with a square to spare": vanishes(
            b / 2 + theta * h**2 * r**2 / (1 - b) - theta * h**2 * r**2 - hoeffding - room
        )
    }


def _in_symbols(bound: Bound, C: Any, T: Any, s: Any) -> Any:
    """For any lambda and rank, where s is the root of log(1/delta)."""
    free = {"lambda": at_least(0, "lambda"), "r": at_least(0, "root_rank") ** 2}
    return bound.symbolic(C=C, t=T, delta=sympy.exp(-(s**2)), **free)


def theorem_1(claimed: Bound, sharper: Bound) -> dict[str, bool]:
    """`claimed` is at least the `sharper` bound. Both have their definitions written out."""
    C = sympy.Symbol("C", positive=True)
    s, n = sympy.symbols("s n", nonnegative=True)
    T, ell = 2 + n, s**2
    level = sympy.cancel(_in_symbols(sharper, C, T, s) / (C**2 * variance(T)))
    bound = _in_symbols(claimed, C, T, s)
    # The number of doublings is at least 1, so it is e to a power that is not negative.
    counts = {
        count: sympy.exp(sympy.Dummy(nonnegative=True)) for count in bound.atoms(sympy.ceiling)
    }
    return {
        "the sharper bound is at most $C^2 v_T (2 + 3 l - (1 - sqrt(l))^2)$, with $l = "
        "log(1/delta)$": (rises_from_zero(2 + 3 * ell - (1 - s) ** 2 - level, s)),
        "$ceil(2 log2 T) >= 1$ for $T >= 2$, so $tau >= l$": all(
            count.args[0].is_positive for count in counts
        ),
        "$C^2 v_T (2 + 3 l)$ is at most the theorem's bound, whatever $lambda$ and the ranks": (
            never_negative(
                sympy.expand_log(bound.subs(counts)) - C**2 * variance(T) * (2 + 3 * ell)
            )
        ),
    }
