"""Search the states, actions, noise laws and step sizes of the bandit for a bound's worst case.

The bound is a parameter. To try a variance bound of your own:

    searched("mine", "What it is", lambda r: r.variance, lambda r: my_bound(r.eta, r.q, r.X))

A bound that grows with the threshold is hardest at Lambda = X_{t-1}, which is `r.X`.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tailaudit.checks import Context, Sides, climb

from ...moments import searched_by
from .paths import paths
from .rounds import Rounds

DIMENSIONS = (1, 2, 16, 256)
_COORDINATES = 14


def _search(name: str, sides: Callable[[Rounds], Sides], context: Context) -> Iterator[Sides]:
    """Along paths, and then by climbing."""

    def at(directions: np.ndarray, points: np.ndarray) -> Sides:
        return sides(rounds_at(directions, points))

    yield from (sides(path.rounds) for path in paths(context))
    for d in DIMENSIONS:
        directions = context.rng(f"directions {d}").normal(size=(2, d))
        yield from climb(partial(at, directions), _COORDINATES, context, f"bandit {name} {d}")


searched = partial(searched_by, _search)


def rounds_at(directions: np.ndarray, points: np.ndarray) -> Rounds:
    """The cases that points of the unit cube, as `[coordinate, case]`, stand for.

    Each has V >= lambda I, |x| <= L, eta <= lambda / L^2 and centred noise in [-1, 1]. V is
    diagonal, as it is in its own eigenbasis. The cube's faces hold the structured cases: round 1,
    an action along the least explored axis, an error along V^-1 x, and noise +-1.
    """
    d = directions.shape[1]
    lam, L, step, floor, spread, length, tilt, turn, size = points[:9, :, None]
    lam, L = 10 ** (4 * lam - 2), 10 ** (4 * L - 2)
    eta = lam / L**2 * 1e-3**step
    V = lam * 1e4**floor * np.exp(14 * spread * np.linspace(0, 1, d))
    x = (1 - tilt) * np.eye(1, d) + tilt * np.abs(directions[0])
    x *= L * 1e-2**length / np.linalg.norm(x, axis=1, keepdims=True)
    u = np.cos(np.pi * turn) * _unit(x / V, V) + np.sin(np.pi * turn) * _unit(directions[1], V) / 2
    u *= np.sqrt(eta) * 10 ** (8 * size - 4)

    # Every centred law is a mixture of centred two-point laws; here, of two.
    down, up = 1e-3 ** points[9:13].reshape(2, 2, -1)
    share = np.array([points[13], 1 - points[13]]) / (down + up)
    eps, p = np.vstack([-down, up]), np.vstack([share * up, share * down])

    z = np.sum(u * x, axis=1)
    moved = u + (eps - z)[..., None] * (eta * x / V)
    after = np.einsum("acd,acd,cd->ac", moved, moved, V)
    return Rounds(
        label=f"searched state, d = {d}",
        X=np.sum(V * u**2, axis=1),
        z=z,
        q=np.sum(x**2 / V, axis=1),
        eta=eta[:, 0],
        eps=eps,
        p=p,
        after=after + eta[:, 0] * np.einsum("acd,cd->ac", moved, x) ** 2,
    )


def _unit(vectors: np.ndarray, V: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.sum(V * vectors**2, axis=1, keepdims=True))
