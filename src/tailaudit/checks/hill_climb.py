"""Look for the case in which an inequality has least room, among the points of a unit cube."""

from collections.abc import Callable, Iterator

import numpy as np

from tailaudit.audit.claim import Context
from tailaudit.checks.inequality import Sides, slack_of


def climb(
    sides: Callable[[np.ndarray], Sides], coordinates: int, context: Context, name: str
) -> Iterator[Sides]:
    """Yield every generation of a population that evolves towards the least slack.

    `sides` maps points, as `[coordinate, case]`, to one case each. Points are clipped to the cube,
    so many lie exactly on its faces, where the extreme laws and the ends of the ranges are.
    """
    rng = context.rng(name)
    size = context.settings.pick(quick=96, default=256, full=1024)
    points = np.clip(rng.uniform(-0.25, 1.25, (coordinates, size)), 0, 1)
    found = sides(points)
    yield found
    slack = _slack(found)
    for _ in range(context.settings.pick(quick=30, default=60, full=200)):
        parents = np.argsort(slack)[rng.integers(size // 4, size=size)]
        moves = rng.normal(size=points.shape) * 10 ** rng.uniform(-2, 0.3, size)
        children = np.clip(points[:, parents] + moves * (rng.random(points.shape) < 0.3), 0, 1)
        found = sides(children)
        yield found
        better = _slack(found) < slack
        points, slack = np.where(better, children, points), np.where(better, _slack(found), slack)


def _slack(sides: Sides) -> np.ndarray:
    """That of the worst atom, where there is a row for each."""
    return np.atleast_2d(slack_of(sides)).min(axis=0)
