"""Two arguments that turn what is known of a random variable's size into bounds on its law."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.proofs.polynomials import never_negative, rises_from_zero, vanishes


def chi_square_level(ell: Any, library: Any = np) -> Any:
    """What a variable with a chi-square(1)'s exponential moments exceeds with chance <= e^-ell."""
    return 1 + 2 * ell + library.log(1 + 2 * library.sqrt(ell) + 2 * ell)


def chi_square_tail(level: Callable[..., Any] = chi_square_level) -> dict[str, bool]:
    """If E exp(q Y / 2) <= (1 - q)^(-1/2) for 0 <= q < 1, then Pr[Y > level] <= delta.

    It assumes Markov's inequality, and also shows that the level is at most 2 + 3 log(1/delta).
    """
    import sympy

    s, y = sympy.symbols("s y", nonnegative=True)  # s is the root of l = log(1/delta)
    x, larger, q = level(s**2, sympy), 1 + 2 * s + 2 * s**2, y / (1 + y)
    markov = -q * (1 + y) / 2 + sympy.log(sympy.cancel(1 / (1 - q))) / 2
    return {
        "for $x >= 1$, Markov's inequality at $q = 1 - 1/x$ gives $log Pr[Y > x] <= "
        "-(x - 1 - log x) / 2$": vanishes(markov + (y - sympy.log(1 + y)) / 2),
        "the level $x$ lies between 1 and $z = 1 + 2 sqrt(l) + 2 l$": (
            rises_from_zero(x - 1, s) and rises_from_zero(larger - x, s)
        ),
        "so $x - 1 - log x >= x - 1 - log z >= 2 l$": never_negative(
            sympy.expand(x - 1 - sympy.log(larger) - 2 * s**2)
        ),
        "$z = 2 + 3 l - (1 - sqrt(l))^2$": vanishes(2 + 3 * s**2 - (1 - s) ** 2 - larger),
    }


def interval_moments(
    half_width: Any, variance: Any, difference: Any, proxy: Any
) -> dict[str, bool]:
    """That these bound the moments of N_t, if it lies in an interval of this half-width.

    It assumes Hoeffding's lemma. `half_width` must be at its largest for the state.
    """
    import sympy

    c, y, m = sympy.symbols("c y m")  # N_t and its mean, from the middle of the interval
    room = (c - y) * (c + y) + m**2 + 2 * m * (y - m)

    def covers(bound: Any, needed: Any) -> bool:
        return never_negative(sympy.factor(bound - needed))

    return {
        "in an interval of half-width $c$ the variance is at most $c^2$: with $y$ and its mean "
        "$m$ taken "
        "from the middle, "
        "$c^2 - (y - m)^2 = (c - y) (c + y) + m^2 + 2 m (y - m)$": vanishes(
            c**2 - (y - m) ** 2 - room
        ),
        "the profile's variance is at least $c^2$": covers(variance, half_width**2),
        "the profile's difference is at least the interval's length 2 c": covers(
            difference, 2 * half_width
        ),
        "the profile's proxy is at least Hoeffding's $c^2$": covers(proxy, half_width**2),
    }


def stated_interval(claimed: dict[str, Any], root: Any, low: Any, high: Any) -> dict[str, bool]:
    """That the interval in `claimed`, if it states one, holds an N_t between `low` and `high`.

    `root` is sqrt(X_{t-1}), and `claimed` comes from `symbolic_formulas`.
    """
    import sympy

    if not claimed.keys() & {"radius_constant", "radius_root"}:
        return {}
    radius = claimed.get("radius_constant", 0) + claimed.get("radius_root", 0) * root
    centre = (low + high) / 2
    if "centre_slope" in claimed:
        centre = claimed["mean"] + claimed["centre_slope"] * root**2
    return {
        "the profile's interval holds both ends of that of $N_t$": all(
            never_negative(sympy.factor(room))
            for room in (centre + radius - high, low - centre + radius)
        )
    }
