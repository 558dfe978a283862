"""A dynamic whose runs each end at their own stopping time."""

import numpy as np

from tailaudit.checks.bounds.guard import Guarded
from tailaudit.simulation.dynamic import Dynamic, Observed, State, take_runs
from tailaudit.simulation.streams import Streams
from tailaudit.tails.crossings import is_count

#: What a stopped dynamic observes besides the user's quantities.
STOPPED_AT, COUNTS = "stopped at", "counts"
_KEPT = "kept "


class StoppedRuns(Dynamic):
    """`dynamic`, until the first step at which the quantity named `stop` is positive.

    It observes each quantity as it was then, and that step, which is 0 for a run still going. A run
    "counts" if X has risen by a whole number at every step, and did not fall at the stop. With
    `is_time`, X is the step itself. A run that has stopped takes no more steps.
    """

    def __init__(self, dynamic: Guarded, stop: str, is_time: bool) -> None:
        self._dynamic, self._stop, self._is_time = dynamic, stop, is_time
        self.batch_size, self.step_overhead = dynamic.batch_size, dynamic.step_overhead

    def init(self, runs: int) -> State:
        state = self._dynamic.init(runs)
        kept = self._dynamic.observe(state) | {STOPPED_AT: np.zeros(runs), COUNTS: np.ones(runs)}
        return state | {_KEPT + name: values.copy() for name, values in kept.items()}

    def observe(self, state: State) -> Observed:
        names = (name for name in state if name.startswith(_KEPT))
        return {name.removeprefix(_KEPT): state[name].copy() for name in names}

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        kept = self.observe(state)
        going = np.flatnonzero(kept[STOPPED_AT] == 0)
        own = take_runs({n: x for n, x in state.items() if not n.startswith(_KEPT)}, going)
        noise = Streams(streams.state.take(going, axis=1))
        t = t0
        while len(going) and t < t1:
            t, counts, stopped_at = self._go_on(own, noise, t, t1, kept["X"][going])
            now = self._dynamic.observe(own) | {STOPPED_AT: stopped_at}
            if self._is_time:
                now["X"] = np.where(stopped_at > 0, stopped_at, t)
            for name, values in (now | {COUNTS: kept[COUNTS][going] * counts}).items():
                kept[name][going] = values
            if stopped_at.any():
                others = np.flatnonzero(stopped_at == 0)
                going, own = going[others], take_runs(own, others)
                noise = Streams(noise.state.take(others, axis=1))
        streams.state[:, going] = noise.state
        for name, values in own.items():  # A step may have changed an array's type or shape.
            state[name] = np.zeros((*values.shape[:-1], len(kept["X"])), values.dtype)
            state[name][..., going] = values
        state.update({_KEPT + name: values for name, values in kept.items()})
        return {}

    def _go_on(
        self, state: State, streams: Streams, t0: int, t1: int, before: np.ndarray
    ) -> tuple[int, np.ndarray, np.ndarray]:
        """Take steps, but none past a run's stop. Gives the last, and `advance_until`'s rows."""
        if (found := self._dynamic.advance_until(state, streams, t0, t1, self._stop)) is not None:
            return t1, found[0], found[1]
        self._dynamic.advance(state, streams, t0, t0 + 1)
        now = self._dynamic.observe(state)
        stops = now[f"path {self._stop}"] > 0
        has_risen = (now["X"] > before) | (stops & (now["X"] == before))
        return t0 + 1, (has_risen & is_count(now["X"])) | (t0 == 0), stops * (t0 + 1.0)
