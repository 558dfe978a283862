"""Simulate chosen runs again from their seed, and look at them after every step."""

from collections.abc import Callable, Iterator, Sequence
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
# What stopping to look costs, for each batch and for each run.
_LOOK_SECONDS, _LOOK_SECONDS_PER_RUN = 4e-5, 3e-8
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
        self, runs: np.ndarray, spans: Sequence[range]
    ) -> Iterator[tuple[int, np.ndarray, Observed]]:
        """A span's index, some of its steps, and each quantity there as `[run, step]`.

        `runs` and `spans` ascend. Steps between the spans pass at full speed, and a block's size
        does not depend on the horizon.
        """
        dynamic = self.build()
        seeds = Streams.for_runs(self.seed, self.name, 0, int(runs[-1]) + 1).state
        batches = [
            (dynamic.init(len(part)), Streams(seeds.take(part, axis=1)))
            for part in np.split(runs, range(dynamic.batch_size, len(runs), dynamic.batch_size))
        ]

        def advance(t0: int, t1: int) -> None:
            for state, streams in batches:
                dynamic.advance(state, streams, t0, t1)

        def step(t: int) -> Observed:
            advance(t - 1, t)
            parts = [dynamic.observe(state) for state, _ in batches]
            return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

        reached, width = 0, max(1, _VALUES_PER_BLOCK // len(runs))
        for index, span in enumerate(spans):
            for start in range(reached, span.start - 1, _CHUNK_STEPS):
                advance(start, min(start + _CHUNK_STEPS, span.start - 1))
            for offset in range(0, len(span), width):
                steps = span[offset : offset + width]
                seen = [step(t) for t in steps]
                block = {name: np.stack([now[name] for now in seen]).T for name in seen[0]}
                yield index, np.array(steps, float), block
            reached = span[-1]
