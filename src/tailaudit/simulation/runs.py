"""What is kept of simulated paths: a value and a maximum for each window of steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tailaudit.base.storage import DamagedFileError, read_table, write_table

_WINDOWS_PER_DOUBLING = 8


def checkpoints(horizon: int) -> np.ndarray:
    """Window ends: every step up to 13, then 9% apart, with the powers of ten and the horizon."""
    exponents = np.arange(_WINDOWS_PER_DOUBLING * horizon.bit_length()) / _WINDOWS_PER_DOUBLING
    ends = np.concatenate([np.round(2.0**exponents), 10.0 ** np.arange(16), [horizon]])
    return np.unique(ends[ends <= horizon]).astype(np.int64)


@dataclass(frozen=True)
class Runs:
    """Window j holds the steps after `t[j - 1]`, up to and including `t[j]`.

    `values` are taken at the window's end and `peaks` over all its steps, both as `[run, window]`.
    """

    t: np.ndarray
    values: dict[str, np.ndarray]
    peaks: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    @classmethod
    def merge(cls, parts: Sequence["Runs"]) -> "Runs":
        first = parts[0]
        if len(parts) == 1:
            return first
        return cls(
            first.t,
            {name: np.concatenate([p.values[name] for p in parts]) for name in first.values},
            {name: np.concatenate([p.peaks[name] for p in parts]) for name in first.peaks},
        )

    def write(self, path: Path, experiment: str, seed: int, start: int) -> None:
        columns = {
            "run": np.repeat(np.arange(start, start + len(self)), len(self.t)),
            "t": np.tile(self.t, len(self)),
            **{name: value.ravel() for name, value in self.values.items()},
            **{f"peak {name}": peak.ravel() for name, peak in self.peaks.items()},
        }
        about = {"experiment": experiment, "seed": seed, "runs": [start, start + len(self)]}
        write_table(path, "runs", columns, **about)

    @classmethod
    def read(cls, path: Path, experiment: str, seed: int, runs: range) -> "Runs":
        columns, about = read_table(path, "runs")
        if about != {"experiment": experiment, "seed": seed, "runs": [runs.start, runs.stop]}:
            raise DamagedFileError(path, "holds the runs of another experiment, seed or shard")
        tables = {name: column.reshape(len(runs), -1) for name, column in columns.items()}
        t = tables.pop("t")[0].copy()
        del tables["run"]
        peaks = {
            name: tables.pop(f"peak {name}") for name in list(tables) if f"peak {name}" in tables
        }
        return cls(t, tables, peaks)
