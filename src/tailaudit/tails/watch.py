"""A dynamic that keeps, for each run, the highest level that it has reached against a bound.

Splitting copies runs as they go, so it cannot replay them from a seed afterwards. Here each window
of steps is settled as it is taken.
"""

from abc import abstractmethod

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic, Observed, State, take_runs
from tailaudit.simulation.streams import Streams

# A window is this many times shorter than the steps before it.
_WINDOW_DIVISOR = 16


class Watch(Dynamic):
    """`dynamic`, observed as its "height" (the `quantity` now) and its highest "level" so far.

    The level is never overstated, and is understated by a share `precision` of itself at most.
    """

    dynamic: Dynamic
    first_step: int
    quantity: str
    precision: float = 0

    @abstractmethod
    def bound(self, t: np.ndarray) -> np.ndarray:
        """The bound at these steps."""

    @abstractmethod
    def level(self, values: np.ndarray, bound: float) -> np.ndarray:
        """A measure of crossing, which rises with finite values and falls with the bound."""

    def init(self, runs: int) -> State:
        return self.dynamic.init(runs) | {"_level": np.zeros(runs)}

    def begun(self, state: State, t: int) -> State:
        """Runs that are watched from their `state` at step t on."""
        values = self.dynamic.observe(state)[self.quantity]
        level = np.zeros(len(values))
        if t >= self.first_step:
            level = np.maximum(level, self.level(values, self.bound(np.array([float(t)]))[0]))
        return state | {"_level": level}

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        level = state.pop("_level")
        t = min(t1, max(t0, self.first_step - 1))
        if t0 < t:
            self.dynamic.advance(state, streams, t0, t)
        while t < t1:
            end = min(t1, t + 1 + t // _WINDOW_DIVISOR)
            level = self._watch(state, streams, t, self.bound(np.arange(t + 1.0, end + 1)), level)
            t = end
        state["_level"] = level
        return {}

    def observe(self, state: State) -> Observed:
        own = {name: array for name, array in state.items() if name != "_level"}
        return {"height": self.dynamic.observe(own)[self.quantity], "level": state["_level"]}

    def _watch(
        self, state: State, streams: Streams, t0: int, bound: np.ndarray, before: np.ndarray
    ) -> np.ndarray:
        """Take a step for each of `bound`. Where the peak cannot tell, replay each half."""
        may_replay = len(bound) > 1 and self.precision < np.inf
        start = {name: array.copy() for name, array in state.items()} if may_replay else {}
        start_streams = streams.state.copy()
        peak = self.dynamic.advance(state, streams, t0, t0 + len(bound)).get(self.quantity)
        level = np.maximum(
            before, self.level(self.dynamic.observe(state)[self.quantity], bound[-1])
        )
        if len(bound) == 1:
            return level
        if peak is None:
            raise InputError(f"a uniform event needs `advance` to return {self.quantity}'s peak")
        level = np.maximum(level, self.level(peak, bound.max()))
        if not may_replay:
            return level
        most = self.level(peak, bound.min())
        # A run that breaks here may have crossed first.
        could = np.where(np.isfinite(peak), most > level * (1 + self.precision), most > before)
        if len(unsure := np.flatnonzero(could)):
            again, noise = take_runs(start, unsure), Streams(start_streams.take(unsure, axis=1))
            half = len(bound) // 2
            known = np.where(np.isfinite(peak), level, before)[unsure]
            early = self._watch(again, noise, t0, bound[:half], known)
            late = self._watch(again, noise, t0 + half, bound[half:], early)
            level[unsure] = np.maximum(level[unsure], late)
        return level
