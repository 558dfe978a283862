"""Equation (1.2): one step of SGD, with lambda left free as in section 4.1."""

from collections.abc import Iterator

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Inequality, Sides, never_negative, sympy, vanishes

from .paths import paths
from .recursion import Steps, noise
from .search import searched


def derivation() -> dict[str, bool]:
    """Each identity is linear in inner products, so one coordinate stands for any dimension."""
    u, g, t, lam, y, p, s = sympy.symbols("u g t lam y p s")  # y and p are measured from w*
    # A convex domain holds (1 - s) p for s in [0, 1]. Suppose (y - p).p = -c < 0, with b = |p|^2.
    c, b = sympy.Symbol("c", positive=True), sympy.Symbol("b", nonnegative=True)
    share = c / (b + c)

    def gain(s: sympy.Expr, angle: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
        return -2 * s * angle - s**2 * b

    return {
        "moving the projection $p$ of $y$ a share $s$ towards $w*$ brings it nearer to $y$ by $-2 "
        "s (y - p).(p - w*) - s^2 |p - w*|^2$": vanishes(
            (y - p) ** 2 - (y - (1 - s) * p) ** 2 - gain(s, (y - p) * p, p**2)
        ),
        "if $(y - p).(p - w*) < 0$, that is positive for some $s in [0, 1]$, so $p$ was not "
        "nearest": (
            never_negative(share)
            and never_negative(1 - share)
            and bool(sympy.factor(gain(share, -c, b)).is_positive)
        ),
        "so projecting lowers the squared distance to $w*$ by $|y - p|^2 + 2 (y - p).(p - w*) >= "
        "0$": (vanishes(y**2 - p**2 - (y - p) ** 2 - 2 * (y - p) * p)),
        "$|u - g / (lambda t)|^2 = (1 - 2/t) X + N_t$": vanishes(
            (u - g / (lam * t)) ** 2 - (1 - 2 / t) * u**2 - noise(u**2, g * u, g**2, t, lam)
        ),
    }


def after_projection(steps: Steps) -> np.ndarray:
    """X_t when the domain is the smallest box that holds w* and w_{t-1}."""
    projected = np.clip(steps.moved, np.minimum(steps.u, 0), np.maximum(steps.u, 0))
    return np.sum(projected**2, axis=-1)


def short_noise(steps: Steps) -> np.ndarray:
    """A false bound on X_t."""
    return (1 - 2 / steps.t) * steps.X + noise(steps.X, steps.gu, steps.gg / 2, steps.t, steps.lam)


def along_paths(context: Context) -> Iterator[Sides]:
    for path in paths(context, T0=2):
        s = path.steps
        bound = (1 - 2 / s.t) * s.X + path.noise
        step = (s.G / (s.lam * s.t)) ** 2
        sides = Sides(s.label, path.X, bound, scale=s.X + step)
        yield sides.with_variant("the bound less $G^2 / (2 lambda^2 t^2)$", bound - step / 2)


CLAIMS = [
    Claim(
        id="equation-1.2",
        place="Equation (1.2), section 1.3",
        title="The one-step recursion of SGD",
        printed=Reading(
            "For $t >= 3$, $$X_t <= (1 - 2/t) X_{t-1} + 2 (X_{t-1} - g_t.(w_{t-1} - w*)) / t + "
            "|g_t|^2 / t^2$$.",
            [
                Exact(
                    "expansion",
                    "the expansion is an identity, and projection cannot raise the distance to "
                    "$w*$",
                    derivation,
                ),
                searched(
                    "states",
                    "Every answer of searched oracles, projected onto a box",
                    after_projection,
                    lambda s: (1 - 2 / s.t) * s.X + s.noise,
                    scale=lambda s: s.X + s.gg / (s.lam * s.t) ** 2,
                    variant=("half of the last term", short_noise),
                    least_T0=2,
                ),
                Inequality("paths", "Every step of a path on each named instance", along_paths),
            ],
        ),
    )
]
