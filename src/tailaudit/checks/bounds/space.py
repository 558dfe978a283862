"""The ranges of a family, in coordinates that suit a search."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: How many points `Space.landmarks` draws before it gives up on a condition.
MOST_DRAWS = 5000
_DECADES_AT_ZERO, _DECADES_ELSEWHERE = 6, 3
# A range of whole numbers that is no longer than this has each of them as a mark.
_SHORT_SPAN = 32


@dataclass(frozen=True)
class Space:
    """The ranges to search. A range of two ints holds whole numbers only.

    A point's coordinate counts the `marks` of its range, so that the search moves as freely from
    1e-5 to 1e-4 as from 0.25 to 0.5.
    """

    ranges: Mapping[str, tuple[float, float]]

    @cached_property
    def _marks(self) -> list[np.ndarray]:
        return [marks(*ends) for ends in self.ranges.values()]

    @property
    def box(self) -> list[tuple[float, float]]:
        return [(0.0, len(own) - 1.0) for own in self._marks]

    def parameters(self, point: np.ndarray) -> dict[str, float]:
        values = map(_between, self._marks, point.tolist())
        return {
            name: round(value) if isinstance(low, int) else value
            for (name, (low, _)), value in zip(self.ranges.items(), values, strict=True)
        }

    def point(self, values: Sequence[float]) -> np.ndarray:
        """Where `parameters` has these values."""
        return np.array(list(map(_coordinate, self._marks, values)))

    def scattered(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Extremes are often the hardest, so about a third of the coordinates lie on an edge."""
        low, high = np.transpose(self.box)
        return low + np.clip(rng.uniform(-0.25, 1.25, (count, len(low))), 0, 1) * (high - low)

    @property
    def landmark_count(self) -> int:
        """How many `landmarks` it takes to visit all those of the range that has most."""
        return max((2 * len(own) - 1 for own in self._marks), default=1)

    def landmarks(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Distinct points: some corners, then the marks and halfway between them, then anywhere.

        Each coordinate runs through its landmarks in a shuffled order, again and again.
        """
        tops = np.array([len(own) - 1 for own in self._marks])
        corners = rng.integers(2, size=(32, len(tops))) * tops
        count = 8 * self.landmark_count
        shuffled = [np.concatenate([rng.permutation(2 * n + 1) for _ in range(40)]) for n in tops]
        on_marks = np.transpose([np.resize(column, count) / 2 for column in shuffled])
        anywhere = rng.uniform(0, tops, (MOST_DRAWS, len(tops)))
        points = [*list(dict.fromkeys(map(tuple, corners)))[:8], *map(tuple, on_marks)]
        for point in list(dict.fromkeys([*points, *map(tuple, anywhere)]))[:MOST_DRAWS]:
            yield np.array(point, float)


def marks(low: float, high: float) -> np.ndarray:
    """A range's ends, its quarters, and the decades that lead to either end and to zero."""
    span = high - low
    if isinstance(low, int) and span <= _SHORT_SPAN:
        return np.arange(low, high + 1.0)
    if isinstance(low, int):  # Whole numbers go by doublings from the end nearest to 0.
        nearest, steps = min(max(0, low), high), 2 ** np.arange(int(span).bit_length())
        whole = [nearest, *(nearest + steps), *(nearest - steps), low + span // 2, high - 1]
        return np.unique(np.clip([low, *whole, high], low, high)).astype(float)
    found = [low + span * share for share in (0.25, 0.5, 0.75)]
    for end, inwards in ((low, 1), (high, -1)):
        decades = _DECADES_AT_ZERO if end == 0 else _DECADES_ELSEWHERE
        if 0 < abs(end) < span / 10:  # Such as the 1e-8 of (1e-8, 1): go by the value's decades.
            count = math.ceil(math.log10(span / abs(end)))
            found += [inwards * abs(end) * 10.0**k for k in range(1, count)] + [2 * end]
        found += [end + inwards * span / 10**k for k in range(1, decades + 1)]
    if low < 0 < high:
        found += [0, *(end / 10**k for end in (low, high) for k in range(1, _DECADES_AT_ZERO + 1))]
    inside = [mark for mark in (float(f"{mark:.12g}") for mark in found) if low < mark < high]
    return np.unique([low, *inside, high])


def _between(own: np.ndarray, at: float) -> float:
    """Geometric between decades. Rounded to three digits of the gap, so a reader can type it."""
    index = min(int(at), len(own) - 2)
    low, high = own[index : index + 2].tolist()
    if at in (index, index + 1):
        return low if at == index else high
    value = low + (at - index) * (high - low)
    if low * high > 0:
        value = low * (high / low) ** (at - index)
    return min(high, max(low, round(value, 2 - math.floor(math.log10(high - low)))))


def _coordinate(own: np.ndarray, value: float) -> float:
    """Undoes `_between`."""
    index = min(int(np.searchsorted(own, value, "right")), len(own) - 1) - 1
    low, high = own[index : index + 2]
    if low * high > 0:
        return index + float(np.log(value / low) / np.log(high / low))
    return index + float((value - low) / (high - low))
