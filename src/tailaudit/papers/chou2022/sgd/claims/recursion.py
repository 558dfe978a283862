"""The terms of the SGD recursion, for arrays, rationals and symbols alike.

With u = w_{t-1} - w* and the oracle's answer g: X = |u|^2, gu = g.u and gg = |g|^2.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from tailaudit.checks import sympy, vanishes

from ...moments import FiniteMoments

_LONGEST_WITNESS = 10_000


def noise(X: Any, gu: Any, gg: Any, t: Any, lam: Any = 1) -> Any:
    """N_t in X_t <= (1 - 2/t) X_{t-1} + N_t."""
    return 2 * (lam * X - gu) / (lam * t) + gg / (lam * t) ** 2


def weight(t: Any, T0: Any) -> Any:
    """M_t - M_{t-1} is this times N_t (section 4.1)."""
    return t * (t - 1) / (T0 * (T0 - 1))


@dataclass(frozen=True)
class Steps(FiniteMoments):
    """Step t of SGD from many states, whose moments are exact sums over the oracle's law."""

    label: str
    u: np.ndarray  # w_{t-1} - w*, [case, coordinate]
    g: np.ndarray  # [atom, case, coordinate]
    p: np.ndarray  # [atom, case]
    t: np.ndarray
    T0: np.ndarray
    lam: np.ndarray
    G: np.ndarray
    threshold_ratio: np.ndarray  # Lambda_t / Lambda_{t-1}

    @cached_property
    def X(self) -> np.ndarray:
        """X_{t-1}."""
        return np.einsum("cd,cd->c", self.u, self.u)

    @cached_property
    def gu(self) -> np.ndarray:
        return np.einsum("acd,cd->ac", self.g, self.u)

    @cached_property
    def gg(self) -> np.ndarray:
        return np.einsum("acd,acd->ac", self.g, self.g)

    @cached_property
    def moved(self) -> np.ndarray:
        """w_t - w* before the projection, for each atom."""
        return self.u - self.g / (self.lam * self.t)[:, None]

    @cached_property
    def noise(self) -> np.ndarray:
        """N_t, for each atom."""
        return noise(self.X, self.gu, self.gg, self.t, self.lam)

    @property
    def increment(self) -> np.ndarray:
        """M_t - M_{t-1}, for each atom."""
        return weight(self.t, self.T0) * self.noise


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
