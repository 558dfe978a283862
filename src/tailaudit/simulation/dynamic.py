"""The one protocol that the engine knows."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from tailaudit.simulation.independence import checked_step
from tailaudit.simulation.streams import Streams

#: Named arrays whose last axis is the run. Copying them copies the runs.
State = dict[str, np.ndarray]
#: Named quantities, one number per run. "X" is the one that a bound is usually about.
Observed = dict[str, np.ndarray]


def take_runs(state: State, runs: np.ndarray) -> State:
    """A copy of the runs with these indices, which may repeat."""
    return {name: array.take(runs, axis=-1) for name, array in state.items()}


class Dynamic(ABC):
    """A stochastic process, advanced for many independent runs at once.

    A run's path must depend only on its own stream: not on the other runs, and not on how the
    steps are split between calls of `advance`.
    """

    #: The most runs that the engine hands over at a time. It affects speed only.
    batch_size: int = 64
    #: Nanoseconds that a step of one run takes however small its state, for estimates of cost.
    step_overhead: float = 0

    @abstractmethod
    def init(self, runs: int) -> State:
        """The state at t = 0."""

    @abstractmethod
    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        """Take steps t0 + 1 to t1 in place, and return each quantity's maximum over them.

        A quantity that is left out cannot be used in a uniform event.
        """

    @abstractmethod
    def observe(self, state: State) -> Observed:
        """The quantities now."""

    def exact_law(self) -> Any:
        """The law of X as a `Walk` or a `Tree` of `tailaudit.laws`, or None if none is known."""
        return None

    def size(self) -> tuple[int, int]:
        """How many numbers one run's state holds, and how many quantities are observed.

        Costs are estimated from these, so override it if `init` or `observe` is slow.
        """
        state = self.init(1)
        return sum(array.size for array in state.values()), len(self.observe(state))


class SteppedDynamic(Dynamic):
    """A dynamic in plain NumPy: write `init`, `step` and `observe`."""

    batch_size = 4096
    step_overhead = 30

    @abstractmethod
    def step(self, state: State, streams: Streams, t: int) -> None:
        """Take step t in place."""

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        peaks: Observed = {}
        for t in range(t0 + 1, t1 + 1):
            checked_step(self, state, streams, t)
            for name, value in self.observe(state).items():
                peaks[name] = np.maximum(peaks.get(name, -np.inf), value)
        return peaks
