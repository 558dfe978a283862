"""Search the states, oracles and step sizes of SGD for the worst case of a claimed bound.

The bound is a parameter. To try a variance bound of your own:

    searched("mine", "What it is", lambda s: s.variance, lambda s: my_bound(s.t, s.T0, s.X))

A bound that grows with the threshold is hardest at Lambda_{t-1} = X_{t-1}, which is `s.X`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tailaudit.checks import Context, Sides, climb

from ...moments import searched_by
from .paths import paths
from .recursion import Steps

DIMENSIONS = (1, 2, 16, 256)
_FREE_ATOMS = 3
COORDINATES = 6 + 3 * _FREE_ATOMS


def _search(
    name: str,
    sides: Callable[[Steps], Sides],
    context: Context,
    least_T0: int = 99,
    threshold_ratios: tuple[float, float] = (1, 1),
) -> Iterator[Sides]:
    """Along paths, on structured oracles, then by climbing."""

    def at(space: Space, points: np.ndarray) -> Sides:
        return sides(space.at(points))

    for path in paths(context, least_T0):
        ratio = threshold_ratios[0] * path.steps.threshold_ratio
        yield sides(replace(path.steps, threshold_ratio=ratio))
    for d in DIMENSIONS:
        space = Space(random_frame(d, context.rng(f"frame {d}")), least_T0, threshold_ratios)
        yield from map(sides, space.structured())
        yield from climb(partial(at, space), COORDINATES, context, f"sgd {name} {d}")


searched = partial(searched_by, _search)


def random_frame(d: int, rng: np.random.Generator) -> np.ndarray:
    """The direction of u and, for each atom, a unit vector normal to it (zero if d = 1)."""
    frame = rng.normal(size=(_FREE_ATOMS + 2, d))
    frame[0] /= np.linalg.norm(frame[0])
    if d == 1:
        return frame * (np.arange(len(frame)) == 0)[:, None]
    frame[1:] -= np.outer(frame[1:] @ frame[0], frame[0])
    return frame / np.linalg.norm(frame, axis=1, keepdims=True)


@dataclass(frozen=True)
class Space:
    """The laws with |g| <= G and E g.u >= lambda X, which is all that the setting asks.

    Each is the oracle of a lambda-strongly convex quadratic on the segment from w* to w.
    """

    frame: np.ndarray
    least_T0: int
    threshold_ratios: tuple[float, float]

    def at(self, points: np.ndarray) -> Steps:
        """The cases that points of the unit cube, as `[coordinate, case]`, stand for."""
        norm, turn, mass = points[6:].reshape(3, _FREE_ATOMS, -1)
        along, across = norm * np.cos(np.pi * turn), norm * np.sin(np.pi * turn)
        mass = mass + 1e-12
        return self._steps("searched oracle", points[:6], along, across, mass / mass.sum(axis=0))

    def structured(self) -> Iterator[Steps]:
        """Known hard oracles, on a grid of distances and at both ends of the other ranges."""
        ends = [0.0, 1.0]
        grid = np.meshgrid(np.linspace(0, 1, 49), ends, ends, ends, [0.5], [0.5])
        points = np.reshape(grid, (6, -1))
        r = _distance(points[0])
        zero, one, side = 0 * r, 0 * r + 1, np.sqrt(1 - r**2)
        families = {
            "g = +-G along u": ([-one] * 3, [zero] * 3),
            "g = 0 or G along u": ([zero] * 3, [zero] * 3),
            "even noise along u": ([2 * r - 1, one, r], [zero] * 3),
            "noise normal to u": ([r] * 3, [side, -side, side]),
        }
        for label, (along, across) in families.items():
            p = np.full((_FREE_ATOMS, len(r)), 1 / _FREE_ATOMS)
            yield self._steps(label, points, np.array(along), np.array(across), p)

    def _steps(
        self, label: str, points: np.ndarray, along: np.ndarray, across: np.ndarray, p: np.ndarray
    ) -> Steps:
        r = _distance(points[0])
        T0 = np.round(self.least_T0 * 1e4 ** points[1])
        t = T0 + np.round(1e6 ** points[2])
        least, most = self.threshold_ratios
        lam, G = 10 ** (4 * points[4:] - 2)
        # A last atom, G along u, takes just enough mass for strong convexity to hold.
        mean = np.sum(p * along, axis=0)
        mending = np.maximum(r - mean, 0) / (1 - np.minimum(mean, r))
        along, across = np.vstack([along, np.ones_like(r)]), np.vstack([across, 0 * r])
        g = (G * along)[..., None] * self.frame[0] + (G * across)[..., None] * self.frame[1:, None]
        return Steps(
            label=f"{label}, d = {self.frame.shape[1]}",
            u=np.outer(r * G / lam, self.frame[0]),
            g=g,
            p=np.vstack([p * (1 - mending), mending]),
            t=t,
            T0=T0,
            lam=lam,
            G=G,
            threshold_ratio=least * (most / least) ** points[3],
        )


def _distance(coordinate: np.ndarray) -> np.ndarray:
    """|u| in units of G / lambda, resolved finely near both 0 and 1."""
    return 1 / (1 + np.exp(12 - 24 * coordinate))
