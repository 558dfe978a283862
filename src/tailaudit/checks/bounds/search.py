"""The search of a family for its hardest instance: screen landmarks, evolve, and climb."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from tailaudit.audit.family import Family, Member, Value
from tailaudit.base.blame import blaming
from tailaudit.checks.bounds.space import Space
from tailaudit.tails.sides import HUGE

# In marks of a range, which lie a decade apart on the way to an end or to 0.
_STRIDES = (1 / 4, 1 / 8, 1 / 16, 1 / 32)

_Hardness = Callable[[Mapping[str, float]], float]


@dataclass(frozen=True)
class Searcher:
    """It screens `landmarks` instances, evolves the hardest, and `climbs` from the best of all."""

    landmarks: int
    population: int
    generations: int
    climbs: bool

    def tries(self, ranges: int, deltas: int) -> int:
        """About how many instances it scores."""
        return (
            self.landmarks
            + self.population * self.generations
            + 2 * len(_STRIDES) * ranges * deltas
        )

    def search(
        self,
        family: Family,
        cell: Mapping[str, Value],
        horizon: int,
        deltas: Sequence[float],
        score: Callable[[Member], np.ndarray],
        rng: np.random.Generator,
        blamed: Path,
    ) -> list[tuple[Member, np.ndarray]]:
        """All that was tried with these listed values, hardest first, each with its `score`.

        A score has a row for each delta, whose mean is the hardness there. An error in the family's
        assumption is reported as that of the file `blamed`.
        """
        with blaming(blamed):
            # The same points as in planning, which has made sure that the family is not empty.
            points = admitted_points(family, cell, horizon, deltas[0], np.random.default_rng(0))
            starts = list(islice(points, self.landmarks))
        if not starts or not family.ranges:
            return [(member, score(member)) for _, member in starts]
        tried: dict[tuple[float, ...], tuple[Member, np.ndarray]] = {}

        def hardness(parameters: Mapping[str, float], which: int | slice = slice(None)) -> float:
            """At the hardest of these deltas."""
            if (key := tuple(parameters.values())) not in tried:
                member = family.member({**cell, **parameters}, horizon, deltas[0])
                with blaming(blamed, family.name_of(member)):
                    if not family.admits(member):
                        return -2 * HUGE
                tried[key] = member, score(member)
            return float(tried[key][1].mean(axis=1)[which].max())

        space = Space(family.ranges)
        self._evolve(hardness, space, [point for point, _ in starts], rng)
        for index in range(len(deltas)) if self.climbs else ():
            best = max(tried, key=lambda key: tried[key][1][index].mean())
            _climb(partial(hardness, which=index), space, best)
        return sorted(tried.values(), key=lambda found: -found[1].mean(axis=1).max())

    def _evolve(
        self, hardness: _Hardness, space: Space, starts: list[np.ndarray], rng: np.random.Generator
    ) -> None:
        """The first population is the hardest of `starts`, filled up with scattered points."""
        from scipy.optimize import differential_evolution

        def loss(point: np.ndarray) -> float:
            return -hardness(space.parameters(point))

        best = sorted(starts, key=loss)[: self.population]
        first = np.array([*best, *space.scattered(self.population - len(best), rng)])
        differential_evolution(
            loss, space.box, init=first, maxiter=self.generations, tol=0, polish=False, rng=rng
        )


def admitted_points(
    family: Family, cell: Mapping[str, Value], T: int, delta: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, Member]]:
    """The landmarks of the ranges that meet the assumption, with these listed values."""
    space = Space(family.ranges)
    for point in space.landmarks(rng) if family.ranges else [np.zeros(0)]:
        member = family.member({**cell, **space.parameters(point)}, T, delta)
        if family.admits(member):
            yield point, member


def _climb(hardness: _Hardness, space: Space, start: Sequence[float]) -> None:
    """Try each parameter a stride to either side, keep the hardest, and halve the stride.

    A bound often fails just short of a cliff, past which the failure is too rare to count.
    Evolution finds the slope that leads there, and seldom its top.
    """
    point, best = space.point(start), hardness(dict(zip(space.ranges, start, strict=True)))
    for stride in _STRIDES:
        for move in stride * np.eye(len(point)):
            for near in np.clip([point + move, point - move], *np.transpose(space.box)):
                if (found := hardness(space.parameters(near))) > best:
                    point, best = near, found
