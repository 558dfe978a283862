"""Take a user's step once for every outcome of its draws, to get the exact law of a short run.

Signs, whole numbers and bounded noise have few outcomes. So has a uniform number that is only
compared with thresholds. Runs that reach the same state are merged.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.simulation.dynamic import Dynamic, State, SteppedDynamic, take_runs
from tailaudit.simulation.one_run import CompiledDynamic, starting_values

_MOST_NUMBERS, _MOST_DRAWS = 2**21, 64


class NoLawError(Exception):
    """The outcomes cannot be listed, or are too many."""


class Paths:
    """Every `state` that the dynamic can be in, as runs, with the `chance` of each.

    It calls the step at most `calls` times. `shares` choose the function of `draw.gradient`.
    """

    def __init__(self, dynamic: Dynamic, shares: tuple[float, float], calls: int) -> None:
        self._dynamic, self._shares, self._calls = dynamic, shares, calls
        self.state, self.chance = dynamic.init(1), np.ones(1)

    def step(self, t: int) -> None:
        """Take step t, or raise `NoLawError`."""
        states, chances, numbers = [], [], 0
        try:
            for state, chance in self._outcomes(t):
                states.append(take_runs(state, possible := np.flatnonzero(chance)))
                chances.append(chance[possible])
                if (numbers := numbers + sum(x.size for x in states[-1].values())) > _MOST_NUMBERS:
                    raise NoLawError
            joined = {name: np.concatenate([s[name] for s in states], -1) for name in states[0]}
            self.state, self.chance = _merged(joined, np.concatenate(chances))
        except Exception as error:  # Sampling has taken this step, so the stand-in is at fault.
            raise NoLawError from error

    def keep(self, kept: np.ndarray) -> None:
        """Follow only the runs of this mask."""
        self.state, self.chance = take_runs(self.state, np.flatnonzero(kept)), self.chance[kept]

    def _outcomes(self, t: int) -> Iterator[tuple[State, np.ndarray]]:
        dynamic, runs = self._dynamic, np.arange(len(self.chance))
        if isinstance(dynamic, SteppedDynamic):

            def all_at_once(streams: Any) -> State:
                with np.errstate(all="ignore"):  # An outcome may be impossible for some runs.
                    dynamic.step(state := take_runs(self.state, runs), streams, t)
                return state

            yield from self._each(all_at_once, self.chance)
            return
        if not isinstance(dynamic, CompiledDynamic):
            raise NoLawError
        from tailaudit.simulation.one_run_check import in_python  # Numba is slow to import.
        from tailaudit.simulation.one_run_draws import Draw

        start = starting_values(dynamic)
        for run in runs:

            def alone(streams: Any, numbers: np.ndarray = self.state["numbers"][:, run]) -> State:
                state = vars(in_python(dynamic, start, numbers, Draw(streams, self._shares), t))
                after = np.concatenate([np.ravel(state[name]) for name in start], dtype=float)
                return {"numbers": after[:, None]}

            yield from self._each(alone, self.chance[[run]])

    def _each(
        self, step: Callable[[Any], State], chance: np.ndarray
    ) -> Iterator[tuple[State, np.ndarray]]:
        """The choices count up as an odometer does, whose wheels the step finds as it goes."""
        choices: list[int] = []
        while True:
            state = step(streams := _Chosen(choices, chance.copy()))
            self._calls -= 1
            if max(streams.counts, default=1) > self._calls:
                raise NoLawError
            yield state, streams.chance
            while choices and choices[-1] + 1 == streams.counts[len(choices) - 1]:
                choices.pop()
            if not choices:
                return
            choices[-1] += 1


class _Chosen:
    """In place of `Streams`. Every run gets the same `choices`, with its own chance of them."""

    def __init__(self, choices: list[int], chance: np.ndarray) -> None:
        self._choices, self.chance, self.counts = choices, chance, list[int]()

    def choose(self, count: int) -> int:
        if len(self.counts) == _MOST_DRAWS:
            raise NoLawError
        self.counts.append(count)
        self._choices += [0] * (len(self.counts) - len(self._choices))
        return self._choices[len(self.counts) - 1]

    def uniform(self) -> "_Uniform":
        return _Uniform(self)

    def integers(self, count: int) -> np.ndarray:
        if np.ndim(count) or count < 1 or count % 1:
            raise NoLawError
        self.chance /= count
        return np.full(len(self.chance), self.choose(int(count)))

    def signs(self, count: int = 1) -> np.ndarray:
        bits = self.integers(2 ** int(count)) >> np.arange(count)[:, None]
        return 1.0 - 2 * (bits & 1)

    def bounded(self, size: ArrayLike, variance: ArrayLike | None = None) -> np.ndarray:
        size, u = np.asarray(size, float), self.uniform()
        half = np.fmin(1.0, np.divide(math.inf if variance is None else variance, size * size)) / 2
        return size * ((u < half) * 1.0 - (u >= 1 - half))


class _Uniform:
    """A uniform draw, of which the step knows only an interval. Arithmetic on it fails."""

    __array_ufunc__ = None

    def __init__(self, streams: _Chosen) -> None:
        self._streams, self._shape = streams, streams.chance.shape
        self._low, self._high = np.zeros(self._shape), np.ones(self._shape)

    def __getitem__(self, run: int) -> "_Uniform":
        """For a step that is written for one run."""
        if self._shape != (1,) or run != 0:
            raise NoLawError
        self._shape = ()
        return self

    def __lt__(self, threshold: ArrayLike) -> Any:
        cut = np.broadcast_to(np.asarray(threshold, float), self._shape)
        cut = np.clip(cut, self._low, self._high)
        if np.isnan(cut).any():
            raise NoLawError
        is_below = cut == self._high
        if (is_open := (self._low < cut) & ~is_below).any():
            choice, width = self._streams.choose(2), self._high - self._low
            (self._low if choice else self._high)[is_open] = cut[is_open]
            # A run that has no choice here is counted under the first.
            self._streams.chance *= np.where(is_open, (self._high - self._low) / width, 1 - choice)
            is_below |= is_open & (choice == 0)
        # In a compiled step, as with Python's own, True + True is 2.
        return is_below if self._shape else bool(is_below[0])

    def __gt__(self, threshold: ArrayLike) -> Any:
        return self.__lt__(threshold) ^ True

    __le__, __ge__ = __lt__, __gt__

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise NoLawError

    __bool__ = __array__


def _merged(state: State, chance: np.ndarray) -> tuple[State, np.ndarray]:
    rows = [
        np.ascontiguousarray(x.reshape(-1, len(chance)).T).view(np.uint8) for x in state.values()
    ]
    keys = np.hstack(rows)
    _, firsts, kinds = np.unique(
        keys.view(f"V{keys.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return take_runs(state, firsts), np.bincount(kinds, chance)
