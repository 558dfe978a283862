"""Confidence limits assume independent runs, so a run must not notice which others are there."""

from typing import TYPE_CHECKING

import numpy as np

from tailaudit.errors import InputError
from tailaudit.simulation.streams import Streams

if TYPE_CHECKING:
    from tailaudit.simulation.dynamic import State, SteppedDynamic

MIXED = (
    "a run changes when it is simulated again beside other runs; draw all noise from `streams`, "
    "keep all that changes in `state`, and never mix the runs, as a norm without axis=0 does"
)
_WATCHED_RUNS = 3


def checked_step(dynamic: "SteppedDynamic", state: "State", streams: Streams, t: int) -> object:
    """Take step t, and return what it does. At some steps a few runs also take it on their own.

    A mix such as clipping by the whole batch's norm may show only in a large batch, or late.
    """
    runs = streams.state.shape[1]
    if runs <= _WATCHED_RUNS or not _is_watched(t):
        return dynamic.step(state, streams, t)
    few = np.array([0, runs // 2, runs - 1])
    apart = {name: array.take(few, axis=-1) for name, array in state.items()}
    own_streams = Streams(streams.state.take(few, axis=1))
    returned: object = dynamic.step(state, streams, t)
    dynamic.step(apart, own_streams, t)
    pairs = [
        (np.take(together[name], few, axis=-1), alone[name])
        for together, alone in ((state, apart), (dynamic.observe(state), dynamic.observe(apart)))
        for name in together
        if np.shape(together[name])[-1:] == (runs,) and name in alone
    ]
    if not agree(pairs):
        raise InputError(f"at step {t}, {MIXED}")
    return returned


def agree(pairs: list[tuple[np.ndarray, np.ndarray]]) -> bool:
    """Whether the two of each pair differ by no more than sums in another order would."""
    numbers = [pair for pair in pairs if pair[0].dtype.kind in "biuf"]
    sizes = (np.abs(one[np.isfinite(one)], dtype=float).max(initial=0) for one, _ in numbers)
    scale = max(sizes, default=0)
    is_coarse = any(one.dtype.kind == "f" and one.itemsize < 8 for one, _ in numbers)
    relative, absolute = (1e-3, 1e-5 * scale) if is_coarse else (1e-6, 1e-12 * scale)
    return all(
        one.shape == np.shape(other) and np.allclose(one, other, relative, absolute, equal_nan=True)
        for one, other in numbers
    )


def _is_watched(t: int) -> bool:
    """Four steps of each doubling, and the round ones at which a schedule may act."""
    return t % 25 == 0 or t % (1 << max(0, int(t).bit_length() - 3)) == 0
