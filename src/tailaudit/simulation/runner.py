"""Advance batches of runs through their windows, on all the threads given."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.runs import Runs
from tailaudit.simulation.streams import Streams
from tailaudit.simulation.turns import run_in_turns, tasks_at_once

# The longest call of `advance`: progress is reported and Ctrl-C is noticed between calls.
_CHUNK_STEPS = 2**16
_CHUNK_RUN_STEPS = 2**24
# `lanes.WIDTH`, which would cost a plain NumPy dynamic the import of Numba.
_GROUP = 8


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _even_batch_size(runs: int, most: int, at_once: int) -> int:
    """Fill every round of batches evenly, in whole groups of the runs that a kernel takes."""
    batches = at_once * math.ceil(runs / (at_once * most))
    return min(most, _GROUP * math.ceil(runs / (batches * _GROUP)))


def simulate(
    dynamic: Dynamic,
    window_ends: np.ndarray,
    runs: range,
    *,
    seed: int,
    name: str,
    threads: int = 1,
    progress: Callable[[int], None] = lambda steps: None,
) -> Runs:
    """Simulate the runs with these indices. `progress` is told each number of steps done."""
    batch_size = _even_batch_size(len(runs), dynamic.batch_size, tasks_at_once(threads))
    starts = range(runs.start, runs.stop, batch_size)
    finished: dict[int, Runs] = {}

    def simulate_batch(start: int) -> Iterator[None]:
        count = min(batch_size, runs.stop - start)
        streams = Streams.for_runs(seed, name, start, start + count)
        state = dynamic.init(count)
        chunk = max(1, min(_CHUNK_STEPS, _CHUNK_RUN_STEPS // count))
        table = partial(np.full, (count, len(window_ends)), -np.inf)
        values: dict[str, np.ndarray] = defaultdict(table)
        peaks: dict[str, np.ndarray] = defaultdict(table)
        t = 0
        for window, end in enumerate(window_ends.tolist()):
            highest: Observed = {}
            while t < end:
                reached = min(end, t + chunk)
                for quantity, peak in dynamic.advance(state, streams, t, reached).items():
                    highest[quantity] = np.maximum(peak, highest.get(quantity, peak))
                progress(count * (reached - t))
                t = reached
                yield
            now = dynamic.observe(state)
            for quantity, value in now.items():
                values[quantity][:, window] = value
            # `advance` and `observe` may round differently, and a maximum must cover the end.
            for quantity, peak in highest.items():
                peaks[quantity][:, window] = np.maximum(peak, now.get(quantity, peak))
        finished[start] = Runs(window_ends, dict(values), dict(peaks))

    run_in_turns(map(simulate_batch, starts), threads)
    return Runs.merge([finished[start] for start in starts])
