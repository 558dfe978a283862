"""A named simulation, which claims and figures share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.runs import Runs

# Keeps a simulation job within a gigabyte or two.
_LARGEST_SHARD = 2**15


@dataclass(frozen=True)
class Experiment:
    """`name` seeds the streams and names the files; `build` is called only to simulate or plan.

    `runs` is multiplied by the config's `runs_factor`. `step_cost` is the rough time of one step
    of one run in nanoseconds, from which jobs get their shards, threads and time limits.
    """

    name: str
    build: Callable[[], Dynamic]
    horizon: int
    runs: int
    step_cost: float = 10.0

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
