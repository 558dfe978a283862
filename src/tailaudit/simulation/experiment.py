"""A named simulation, which claims and figures share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import Runs, checkpoints

# Keeps a simulation job within a gigabyte or two.
_LARGEST_SHARD = 2**15
Steps = Callable[[int], None]


@dataclass(frozen=True)
class Experiment:
    """Named runs of a dynamic. `name` seeds the streams and names the files; `build` is called only
    to simulate or plan.

    `runs` is multiplied by the config's `runs_factor`. `step_cost` is the rough time of one step
    of one run in nanoseconds, from which jobs get their shards, threads and time limits.

    The rest is for a `Study` that lists it. Results call it by its `label`. A bound may name its
    `parameters`, which a function gives if they are slow to find. `sure(t)` and `deltas` take the
    place of the study's. One that `is_control` is sabotaged, and must break the bound. `rising`
    maps a parameter to an observed quantity that never falls or passes it: each run is held against
    the bound with its own value of that, and the bound must rise with it.
    """

    name: str
    build: Callable[[], Dynamic]
    horizon: int
    runs: int
    step_cost: float = 10.0
    _: KW_ONLY
    label: str = ""
    parameters: Mapping[str, float] | Callable[[], Mapping[str, float]] = dict
    sure: Callable[[np.ndarray], np.ndarray | float] | None = None
    deltas: Sequence[float] | None = None
    is_control: bool = False
    rising: Mapping[str, str] = field(default_factory=dict)

    def constants(self) -> Mapping[str, float]:
        """The values of its `parameters`."""
        return self.parameters() if callable(self.parameters) else self.parameters

    def count(self, settings: Settings) -> int:
        """How many runs it has with these settings."""
        return self.runs * settings.runs_factor

    def simulate(
        self, runs: range, settings: Settings, threads: int, progress: Steps = lambda steps: None
    ) -> Runs:
        """The runs with these indices. `progress` is told each number of steps done."""
        dynamic, ends, seed = self.build(), checkpoints(self.horizon), settings.seed
        return simulate(
            dynamic, ends, runs, seed=seed, name=self.name, threads=threads, progress=progress
        )

    def store(
        self, shard: range, settings: Settings, threads: int, progress: Steps = lambda steps: None
    ) -> None:
        """Simulate a shard, and write it where `read_runs` looks."""
        runs = self.simulate(shard, settings, threads, progress)
        runs.write(self.shard_path(settings, shard), self.name, settings.seed, shard.start)

    def shards(self, settings: Settings) -> list[range]:
        """Run indices per job. Each multiple of `runs` is cut alike, so more runs reuse all."""
        size = self._shard_size(settings)
        return [
            range(first + start, first + min(start + size, self.runs))
            for first in range(0, self.runs * settings.runs_factor, self.runs)
            for start in range(0, self.runs, size)
        ]

    def shard_count(self, settings: Settings) -> int:
        return -(-self.runs // self._shard_size(settings)) * settings.runs_factor

    def _shard_size(self, settings: Settings) -> int:
        runs_in_ten_minutes = int(600e9 / (self.step_cost * self.horizon))
        return settings.shard_runs or min(_LARGEST_SHARD, max(64, runs_in_ten_minutes // 64 * 64))

    def shard_path(self, settings: Settings, shard: range) -> Path:
        return settings.results / "runs" / self.name / f"{shard.start}-{shard.stop}.parquet"

    def tails_path(self, settings: Settings) -> Path:
        return settings.results / "tails" / f"{self.name}.parquet"

    def read_runs(self, settings: Settings) -> Runs:
        return Runs.merge(
            [
                Runs.read(self.shard_path(settings, shard), self.name, settings.seed, shard)
                for shard in self.shards(settings)
            ]
        )
