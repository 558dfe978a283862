"""Theorems 1.1 and 4.1 follow from the sharper bounds, which lie below theirs.

The theorems claim a chance below delta, so the sharper bounds are taken at delta^2.
"""

from typing import Any

from tailaudit import Bound
from tailaudit.checks import at_least, never_negative, real, rises_from_zero, sympy, vanishes

from ..claims.sharper import DEFINITIONS, SHARPER, SHARPER_LAST, SHARPER_UNIFORM
from .mixture import level, scaled, shared


def last_iterate(bound: Bound, largest_delta: str) -> dict[str, bool]:
    """The bound is at least the sharper one at delta^2, for every T."""
    T, s = sympy.Symbol("T", positive=True), sympy.Symbol("s", nonnegative=True)
    least, ell = _from(-real(largest_delta).log(), "ell")
    larger = 2 + 3 * s**2 - (1 - s) ** 2
    return {
        "both bounds are for each step apart": bound.event == SHARPER_LAST.event,
        f"$delta <= {largest_delta}$ gives $l = log(1/delta) >= {least}$": (
            -real(largest_delta).log() >= real(least)
        ),
        "$T$ times the sharper bound is at most $2 + 3 l - (1 - sqrt(l))^2$": rises_from_zero(
            larger - scaled(SHARPER.written_out(SHARPER_LAST), T, s**2), s
        ),
        "at $delta^2$ that is at most $2 + 6 l$, which is at most $T$ times the theorem's bound": (
            never_negative(scaled(bound, T, ell) - (2 + 6 * ell))
        ),
    }


def uniform(bound: Bound, largest_delta: str) -> dict[str, bool]:
    """The bound is at least the sharper one at delta^2, from its first step on."""
    log, (L, n, free) = sympy.log, sympy.symbols("L n free", nonnegative=True)
    lowest_ell, lowest_v = -real(largest_delta).log(), real(bound.first_step + 1).log().log()
    (least_ell, ell), (least_v, v) = _from(lowest_ell, "ell"), _from(lowest_v, "v")
    t = sympy.Symbol("t", positive=True)
    printed = scaled(bound, t, ell).subs(log(log(t + 1)), v)
    epochs = log(4 * (1 + n)) / log(2)
    return {
        "both bounds are for all steps at once": bound.event == SHARPER_UNIFORM.event,
        f"$delta <= {largest_delta}$ and $t >= {bound.first_step}$ give $l = log(1/delta) >= "
        f"{least_ell}$ and $v = log log(t + 1) >= {least_v}$": (
            lowest_ell >= real(least_ell) and lowest_v >= real(least_v)
        ),
        "$t$ times the sharper bound is at most $2 + 6 L$": rises_from_zero(
            2 + 6 * L - level(SHARPER_UNIFORM, L), L
        ),
        "$L = l + 2 log log2(4 t)$, and $log(4 t) <= 2 log(t + 1)$ for $t >= 1$": (
            vanishes(shared(DEFINITIONS["L"], 1 + n, free) - free - 2 * log(epochs))
            and rises_from_zero(2 * log(2 + n) - epochs * log(2), n)
        ),
        "so $L <= l + 2 v + 2 log(2 / log 2)$, and the last term is below 2.2": (
            2 * (2 / real(2).log()).log() < real("2.2")
        ),
        "at $delta^2$ that gives $2 + 6 (2 l + 2 v + 2.2)$, which is at most $t$ times the "
        "theorem's bound": never_negative(
            printed - 2 - 6 * (2 * ell + 2 * v + sympy.Rational("2.2"))
        ),
    }


def _from(lowest: Any, name: str) -> tuple[str, Any]:
    """A short decimal meant to lie just below an interval, and any number from it up."""
    least = f"{float((lowest.mid() * 1000).floor()) / 1000:g}"
    return least, at_least(least, name)
