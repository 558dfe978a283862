"""Confidence limits assume independent runs, so a run must not notice which others are there."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.streams import Streams

if TYPE_CHECKING:
    from tailaudit.simulation.dynamic import Dynamic, State, SteppedDynamic

MIXED = (
    "a run changes when it is simulated again beside other runs; draw all noise from `streams`, "
    "keep all that changes in `state`, and never mix the runs, as a norm without axis=0 does"
)
_WATCHED_RUNS = 3


def checked(
    dynamic: "Dynamic",
    move: Callable[["State", Streams], Any],
    state: "State",
    streams: Streams,
    t: int,
) -> Any:
    """Make the `move` that ends at step t, and return what it does. A few runs also make it alone.

    A mix such as clipping by the whole batch's norm may show only in a large batch, late or seldom.
    """
    if (runs := streams.state.shape[1]) <= _WATCHED_RUNS:
        return move(state, streams)
    few = np.array([0, runs // 2, runs - 1])
    apart = {name: array.take(few, axis=-1) for name, array in state.items()}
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
    dynamic: "SteppedDynamic", state: "State", streams: Streams, t: int, always: bool = False
) -> object:
    """Take step t. Unless `always`, only four steps of each doubling are `checked`."""
    move = partial(_step, dynamic, t)
    if always or t % (1 << max(0, int(t).bit_length() - 3)) == 0:
        return checked(dynamic, move, state, streams, t)
    return move(state, streams)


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


def _step(dynamic: "SteppedDynamic", t: int, state: "State", streams: Streams) -> object:
    return dynamic.step(state, streams, t)
