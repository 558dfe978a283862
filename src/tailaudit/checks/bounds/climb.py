"""Close in on the hardest instance near one that a search has found."""

from collections.abc import Callable, Sequence

import numpy as np

from tailaudit.checks.bounds.evolution import Parameters, Space, marks

# In marks of a range, which lie a decade apart on the way to an end or to 0.
_STRIDES = (1 / 4, 1 / 8, 1 / 16, 1 / 32)
#: For each range.
CLIMB_TRIES = 2 * len(_STRIDES)


def climb(hardness: Callable[[Parameters], float], space: Space, start: Sequence[float]) -> None:
    """Try each parameter a stride to either side, keep the hardest, and halve the stride.

    A bound often fails just short of a cliff, past which the failure is too rare to count.
    Evolution finds the slope that leads there, and seldom its top.
    """
    point = np.array(
        [_coordinate(marks(*ends), x) for ends, x in zip(space.ranges.values(), start, strict=True)]
    )
    best = hardness(dict(zip(space.ranges, start, strict=True)))
    for stride in _STRIDES:
        for move in stride * np.eye(len(point)):
            for near in np.clip([point + move, point - move], *np.transpose(space.box)):
                if (found := hardness(space.parameters(near))) > best:
                    point, best = near, found


def _coordinate(own: np.ndarray, value: float) -> float:
    """Where `Space.parameters` has this value."""
    index = min(int(np.searchsorted(own, value, "right")), len(own) - 1) - 1
    low, high = own[index : index + 2]
    if low * high > 0:
        return index + float(np.log(value / low) / np.log(high / low))
    return index + float((value - low) / (high - low))
