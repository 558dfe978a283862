"""Simulate chosen runs again from their seed, and look at them after every step."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.limits import COMMAND
from tailaudit.simulation.streams import Streams

_VALUES_PER_BLOCK = 2**19
_CHUNK_STEPS = 2**16
_QUIET_STEPS = 128
# What stopping to look costs, for each batch and for each run.
_LOOK_SECONDS, _LOOK_SECONDS_PER_RUN = 4e-5, 3e-8
# Stopping at every step costs the same for a batch of any size, so batches are large.
_RUNS_AT_ONCE, _NUMBERS_AT_ONCE = 8192, 2**21
_MOST_STATE_BYTES = 2**31


@dataclass(frozen=True)
class Rerun:
    """Where a set of runs came from. `step_cost` is in nanoseconds."""

    build: Callable[[], Dynamic]
    seed: int
    name: str
    step_cost: float

    @classmethod
    def of(cls, experiment: Experiment, settings: Settings) -> "Rerun":
        """An experiment's stored runs."""
        return cls(cache(experiment.build), settings.seed, experiment.name, experiment.step_cost)

    def seconds(self, runs: int, spans: Sequence[range]) -> float:
        """Roughly what `blocks` would take; infinite if it is past a command's limits."""
        dynamic = self.build()
        look = _LOOK_SECONDS * -(-runs // dynamic.batch_size) + _LOOK_SECONDS_PER_RUN * runs
        seconds = runs * spans[-1].stop * self.step_cost * 1e-9 + look * sum(map(len, spans))
        fits = 8 * runs * dynamic.size()[0] <= _MOST_STATE_BYTES
        return seconds if fits and seconds <= 3600 * COMMAND.core_hours else np.inf

    def blocks(
        self,
        runs: np.ndarray,
        spans: Sequence[range],
        is_quiet: Callable[[int, range, Observed], bool] | None = None,
    ) -> Iterator[tuple[int, np.ndarray, Observed]]:
        """A span's index, some of its steps, and each quantity there as `[run, step]`.

        `runs` and `spans` ascend. Steps between the spans pass at full speed, and a block's size
        does not depend on the horizon. Steps of a span are left out too, if
        `is_quiet(index, steps, peaks)` says from their peaks that they hold nothing new.
        """
        dynamic = self.build()
        seeds = Streams.for_runs(self.seed, self.name, int(runs[0]), int(runs[-1]) + 1).state
        size = max(dynamic.batch_size, min(_RUNS_AT_ONCE, _NUMBERS_AT_ONCE // dynamic.size()[0]))
        batches = [
            (dynamic.init(len(part)), Streams(seeds.take(part - runs[0], axis=1)))
            for part in np.split(runs, range(size, len(runs), size))
        ]

        def advance(t0: int, t1: int) -> None:
            for state, streams in batches:
                dynamic.advance(state, streams, t0, t1)

        def step(t: int) -> Observed:
            advance(t - 1, t)
            parts = [dynamic.observe(state) for state, _ in batches]
            return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

        def passed_over(index: int, steps: range) -> bool:
            ahead = deepcopy(batches)
            parts = [dynamic.advance(*batch, steps[0] - 1, steps[-1]) for batch in ahead]
            peaks = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            if is_passed := bool(is_quiet and is_quiet(index, steps, peaks)):
                batches[:] = ahead
            return is_passed

        reached, width = 0, max(1, _VALUES_PER_BLOCK // len(runs))
        width = min(width, _QUIET_STEPS) if is_quiet else width
        for index, span in enumerate(spans):
            for start in range(reached, span.start - 1, _CHUNK_STEPS):
                advance(start, min(start + _CHUNK_STEPS, span.start - 1))
            for offset in range(0, len(span), width):
                steps = span[offset : offset + width]
                if is_quiet and passed_over(index, steps):
                    continue
                seen = [step(t) for t in steps]
                block = {name: np.stack([now[name] for now in seen]).T for name in seen[0]}
                yield index, np.array(steps, float), block
            reached = span[-1]
