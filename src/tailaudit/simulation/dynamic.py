"""The one protocol that the engine knows, and the check that a dynamic keeps its runs apart."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.streams import Streams

#: Named arrays whose last axis is the run. Copying them copies the runs.
State = dict[str, np.ndarray]
#: Named quantities, one number per run. "X" is the one that a bound is usually about.
Observed = dict[str, np.ndarray]

MIXED = (
    "a run changes when it is simulated again beside other runs; draw all noise from `streams`, "
    "keep all that changes in `state`, and never mix the runs, as a norm without axis=0 does"
)
_WATCHED_RUNS = 3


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


def checked(
    dynamic: Dynamic,
    move: Callable[[State, Streams], Any],
    state: State,
    streams: Streams,
    t: int,
) -> Any:
    """Make the `move` that ends at step t, and return what it does. A few runs also make it alone.

    Confidence limits assume independent runs, so a run must not notice which others are there.
    A mix such as clipping by the whole batch's norm may show only in a large batch, late or seldom.
    """
    if (runs := streams.state.shape[1]) <= _WATCHED_RUNS:
        return move(state, streams)
    few = np.array([0, runs // 2, runs - 1])
    apart = take_runs(state, few)
    own_streams = Streams(streams.state.take(few, axis=1))
    returned = move(state, streams)
    move(apart, own_streams)
    pairs = [
        (np.take(together[name], few, axis=-1), alone[name])
        for together, alone in ((state, apart), (dynamic.observe(state), dynamic.observe(apart)))
        for name in together
        if np.shape(together[name])[-1:] == (runs,) and name in alone
    ]
    if not agree(pairs):
        raise InputError(f"at step {t}, {MIXED}")
    return returned


def checked_step(
    dynamic: SteppedDynamic, state: State, streams: Streams, t: int, always: bool = False
) -> object:
    """Take step t. Unless `always`, only four steps of each doubling are `checked`."""
    if always or t % (1 << max(0, int(t).bit_length() - 3)) == 0:
        return checked(dynamic, lambda own, noise: dynamic.step(own, noise, t), state, streams, t)
    return dynamic.step(state, streams, t)


def agree(pairs: list[tuple[np.ndarray, np.ndarray]]) -> bool:
    """Whether the two of each pair differ by no more than sums in another order would."""
    if all(np.array_equal(*pair) for pair in pairs):
        return True
    numbers = [pair for pair in pairs if pair[0].dtype.kind in "biuf"]
    sizes = (np.abs(one[np.isfinite(one)], dtype=float).max(initial=0) for one, _ in numbers)
    scale = max(sizes, default=0)
    is_coarse = any(one.dtype.kind == "f" and one.itemsize < 8 for one, _ in numbers)
    relative, absolute = (1e-3, 1e-5 * scale) if is_coarse else (1e-6, 1e-12 * scale)
    return all(
        one.shape == np.shape(other) and np.allclose(one, other, relative, absolute, equal_nan=True)
        for one, other in numbers
    )
