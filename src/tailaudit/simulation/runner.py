"""Advance batches of runs through their windows, on all the threads given."""

import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.runs import Runs
from tailaudit.simulation.streams import Streams

# The longest call of `advance`: progress is reported and Ctrl-C is noticed between calls.
_CHUNK_STEPS = 2**16
_CHUNK_RUN_STEPS = 2**24
# `lanes.WIDTH`, which would cost a plain NumPy dynamic the import of Numba.
_GROUP = 8


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _even_batch_size(runs: int, most: int, threads: int) -> int:
    """Give every thread the same work, in whole groups of the runs that a kernel takes at once."""
    batches = threads * math.ceil(runs / (threads * most))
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
    cancelled = threading.Event()
    batch_size = _even_batch_size(len(runs), dynamic.batch_size, threads)

    def simulate_batch(start: int) -> Runs:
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
                if cancelled.is_set():
                    raise CancelledError
                reached = min(end, t + chunk)
                for quantity, peak in dynamic.advance(state, streams, t, reached).items():
                    highest[quantity] = np.maximum(peak, highest.get(quantity, peak))
                progress(count * (reached - t))
                t = reached
            now = dynamic.observe(state)
            for quantity, value in now.items():
                values[quantity][:, window] = value
            # `advance` and `observe` may round differently, and a maximum must cover the end.
            for quantity, peak in highest.items():
                peaks[quantity][:, window] = np.maximum(peak, now.get(quantity, peak))
        return Runs(window_ends, dict(values), dict(peaks))

    starts = range(runs.start, runs.stop, batch_size)
    with ThreadPoolExecutor(threads) as pool:
        try:
            return Runs.merge(list(pool.map(simulate_batch, starts)))
        finally:
            cancelled.set()
