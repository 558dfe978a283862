"""The terms of the SGD recursion: as lines of a lemma, and for arrays, rationals and symbols.

With u = w_{t-1} - w* and the oracle's answer g: X = |u|^2, gu = g.u and gg = |g|^2.
"""

from typing import Any

from flint import fmpq

STATE = "Here $u = w_{t-1} - w*$, so that $X_{t-1} = |u|^2$, and $g$ is the oracle's answer."
NOISE = "N = 2*(lambda*norm(u)^2 - dot(g, u))/(lambda*t) + norm(g)^2/(lambda*t)^2"
#: The law of g given the past. Its last line is what strong convexity gives.
ORACLE = "u vector; g random vector; G, lambda > 0; norm(g) <= G; E(dot(g, u)) >= lambda*norm(u)^2"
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
