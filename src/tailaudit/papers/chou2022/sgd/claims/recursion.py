"""The terms of the SGD recursion, for arrays, rationals and symbols alike.

With u = w_{t-1} - w* and the oracle's answer g: X = |u|^2, gu = g.u and gg = |g|^2.
"""

from typing import Any

from flint import fmpq

from tailaudit.checks import sympy, vanishes

_LONGEST_WITNESS = 10_000


def noise(X: Any, gu: Any, gg: Any, t: Any, lam: Any = 1) -> Any:
    """N_t in X_t <= (1 - 2/t) X_{t-1} + N_t."""
    return 2 * (lam * X - gu) / (lam * t) + gg / (lam * t) ** 2


def weight(t: Any, T0: Any) -> Any:
    """M_t - M_{t-1} is this times N_t (section 4.1)."""
    return t * (t - 1) / (T0 * (T0 - 1))


def witness_steps(last: int) -> range:
    """Steps 1 to `last`, which may come from a file."""
    if not 1 <= last <= _LONGEST_WITNESS:
        raise ValueError(f"a witness takes 1 to {_LONGEST_WITNESS:,} steps, not {last}")
    return range(1, last + 1)


def coin_path(pushes: int, last: int) -> tuple[list[fmpq], list[fmpq]]:
    """w_t and g_t, exactly, on `coin`: g = w - 1/2 for `pushes` steps and g = w + 1/2 after them.

    Both lists are indexed by t; g_0 is a placeholder.
    """
    half = fmpq(1, 2)
    w, g = [fmpq(0)], [fmpq(0)]
    for t in witness_steps(last):
        g.append(w[-1] - half if t <= pushes else w[-1] + half)
        w.append(max(-half, min(half, w[-1] - g[-1] / t)))
    return w, g


def scaling_step() -> dict[str, bool]:
    """Why a derivation may take lambda = G = 1."""
    X, gu, gg, t, lam, G = sympy.symbols("X gu gg t lam G")
    scaled = noise(G**2 * X / lam**2, G**2 * gu / lam, G**2 * gg, t, lam)
    return {
        "$N_t$ scales as $G^2 / lambda^2$, like $X_t$, so $lambda = G = 1$ loses nothing": vanishes(
            scaled - G**2 / lam**2 * noise(X, gu, gg, t)
        )
    }
