"""SGD's recursion and profile hold at every t >= 2, for every instance and dimension.

With u = w_{t-1} - w* and eta = 1 / (lambda t), N_t = 2 eta (lambda X_{t-1} - g.u) + (eta G)^2.
"""

from typing import Any

from tailaudit.checks import (
    Exact,
    Fact,
    at_least,
    interval_moments,
    never_negative,
    stated_interval,
    symbolic_formulas,
    sympy,
    vanishes,
)
from tailaudit.framework import Process

from ..claims.equation_1_2 import ONE_STEP
from ..claims.footnote_a import DISTANCE
from ..claims.recursion import noise


def profile_proof(process: Process) -> Exact:
    """The derivation of the formulas that `process` holds."""
    return Exact(
        "proof",
        "the recursion and every bound of the profile hold for all $t >= 2$, in any dimension and "
        "on every instance",
        lambda: derivation(process),
        assumes=[Fact.CAUCHY_SCHWARZ, Fact.JENSEN, Fact.OPTIMALITY, Fact.HOEFFDING],
    )


def formulas_at(process: Process, t: Any, Lambda: Any) -> tuple[dict[str, Any], Any, Any]:
    """The process's formulas for any G and lambda, and these two symbols."""
    G, lam = sympy.symbols("G lam", positive=True)
    return symbolic_formulas(process, {"t": t, "Lambda": Lambda, "G": G, "lambda": lam}), G, lam


def derivation(process: Process) -> dict[str, bool]:
    """Footnote a gives E g.u >= lambda X and the sure bound, and equation (1.2) the step."""
    r, above = sympy.symbols("r above", nonnegative=True)  # X_{t-1} = r^2 <= Lambda
    gu, gg = sympy.symbols("gu gg")
    t, X = at_least(2, "n"), r**2
    claimed, G, lam = formulas_at(process, t, (r + above) ** 2)
    eta = 1 / (lam * t)
    mean_gu = lam * X + sympy.Symbol("surplus", nonnegative=True)
    N, room = 2 * eta * (lam * X - gu) + (eta * G) ** 2, eta**2 * (G**2 - gg)
    low, high = N.subs(gu, G * r), N.subs(gu, -G * r)
    half_width = (high - low) / 2
    proxy = claimed["proxy_constant"] + claimed["proxy_slope"] * X
    return {
        "the process asks for the recursion from $t = 2$ at the earliest": process.start >= 1,
        "strong convexity gives $X <= G^2 / lambda^2$": DISTANCE.is_proved,
        "the initial and sure bounds are at least $G^2 / lambda^2$": all(
            never_negative(claimed[name] - (G / lam) ** 2) for name in ("initial", "sure")
        ),
        "a projected step ends at most at the right side of (1.2)": ONE_STEP.is_proved,
        "$H_t X + N_t$ is above that by $eta^2 (G^2 - |g|^2)$": vanishes(
            claimed["contraction"] * X + N - (1 - 2 / t) * X - noise(X, gu, gg, t, lam) - room
        ),
        "$N_t$ is affine in $g$, and its value at $E g$ is at most the profile's mean": (
            vanishes(N.diff(gu, 2)) and never_negative(claimed["mean"] - N.subs(gu, mean_gu))
        ),
        "$|g.u| <= G sqrt(X)$, so $N_t$ lies in an interval of half-width $c = 2 eta G sqrt(X)$": (
            vanishes(half_width - 2 * eta * G * r)
        ),
        **interval_moments(half_width, claimed["variance"], claimed["difference"], proxy),
        **stated_interval(claimed, r, low, high),
    }
