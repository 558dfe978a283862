"""The states and oracle laws of SGD, as points of a cube, for the search of its profile."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_FREE_ATOMS = 3
COORDINATES = 4 + 3 * _FREE_ATOMS


@dataclass(frozen=True)
class Steps:
    """Step t of SGD from many states, with the oracle's whole law."""

    label: str
    u: np.ndarray  # w_{t-1} - w*, [case, coordinate]
    g: np.ndarray  # [atom, case, coordinate]
    p: np.ndarray  # [atom, case]
    t: np.ndarray
    lam: np.ndarray
    G: np.ndarray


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
    start: int

    def at(self, points: np.ndarray) -> Steps:
        """The cases that points of the unit cube, as `[coordinate, case]`, stand for."""
        norm, turn, mass = points[4:].reshape(3, _FREE_ATOMS, -1)
        along, across = norm * np.cos(np.pi * turn), norm * np.sin(np.pi * turn)
        mass = mass + 1e-12
        return self._steps("searched oracle", points[:4], along, across, mass / mass.sum(axis=0))

    def structured(self) -> Iterator[Steps]:
        """Known hard oracles, on a grid of distances and steps."""
        grid = np.meshgrid(np.linspace(0, 1, 49), [0, 0.25, 1], [0.5], [0.5])
        points = np.reshape(grid, (4, -1))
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
        t = self.start + np.round(1e6 ** points[1])
        lam, G = 10 ** (4 * points[2:] - 2)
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
            lam=lam,
            G=G,
        )


def _distance(coordinate: np.ndarray) -> np.ndarray:
    """|u| in units of G / lambda, resolved finely near both 0 and 1."""
    return 1 / (1 + np.exp(12 - 24 * coordinate))
