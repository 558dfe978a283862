"""Logged runs in memory, worked on a block of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from tailaudit.base.data_limits import BLOCK_CELLS
from tailaudit.data.rounding import Rounding

LAST_STEP = 10**15
#: How surely an array's rows are its runs: so by custom, or with steps that fit its columns too.
Axis = Literal["known", "assumed", "either"]


@dataclass(frozen=True)
class KindOfRuns:
    """The runs of one kind, the arguments that choose them, and those for the other kinds."""

    choice: str
    others: str
    runs: np.ndarray


@dataclass(frozen=True)
class Log:
    """Rows in any order: `values[i]` belongs to run `labels[run[i]]` at t = `steps[step[i]]`.

    Labels and steps are sorted, so nothing depends on the order of the rows, and no run has a step
    twice. For an array of runs x steps, `run` and `step` are views of its shape, which take no
    memory; `blocks` gives plain rows in either case.
    """

    labels: list[int] | list[str]
    steps: np.ndarray
    run: np.ndarray
    step: np.ndarray
    values: np.ndarray
    notes: list[str]
    in_words: str = ""  # how the input was read
    ends_blank: np.ndarray | bool = False  # [run]: whether empty cells follow its last value
    axis: Axis = "known"
    clock: str | None = ""  # the name of the steps; None if the values were merely numbered
    parts: Sequence[KindOfRuns] = ()
    # Once they are known: the runs that are no copies, and those that are copies only nearly.
    distinct: np.ndarray | None = None
    near_copies: np.ndarray | None = None
    rounding: Rounding = field(default_factory=Rounding)
    # For each row, where any row needs it:
    least: np.ndarray | None = None  # the least that the value may stand for
    most: np.ndarray | None = None  # the most, where the value is a tracker's mean
    repeated: np.ndarray | None = None  # whether it was logged with different values
    stopping: np.ndarray | None = None  # whether its run stops there

    @classmethod
    def from_array(cls, values: np.ndarray, steps: np.ndarray, notes: list[str]) -> "Log":
        run, step = np.broadcast_arrays(*np.indices(values.shape, dtype=np.int32, sparse=True))
        return cls(list(range(len(values))), steps, run, step, values, notes)

    def blocks(self, steps: np.ndarray) -> Iterator["Log"]:
        """The rows at the steps of this mask, a few at a time, with their values as floats."""
        # Of an array, only the columns that span those steps are gone through.
        span = slice(steps.argmax(), len(steps) - steps[::-1].argmax())
        columns = {n: c[:, span] if c.ndim == 2 else c for n, c in self._columns().items()}
        for block in np.nditer(
            list(columns.values()),
            flags=["external_loop", "buffered"],
            op_dtypes=[float if name == "values" else None for name in columns],
            casting="same_kind",
            buffersize=BLOCK_CELLS,
        ):
            rows = replace(self, **dict[str, Any](zip(columns, block, strict=True)))
            if (kept := steps[rows.step]).any():
                yield rows.rows(kept)

    def extremes(self, is_lower: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each value may have been; one array twice if it is exact."""
        least, most = (self.values if end is None else end for end in (self.least, self.most))
        if self.rounding == Rounding():
            return least, most
        # A count that equals its bound meets it, in any type.
        below = self.rounding.error(least) * ((least != np.floor(least)) | (not is_lower))
        above = self.rounding.error(most) * ((most != np.floor(most)) | is_lower)
        return least - below, most + above

    def at(self, steps: np.ndarray) -> "Log":
        """As an array of runs x these steps, with NaN where nothing was logged."""
        columns: dict[str, Any] = {
            name: replace(self, values=column).values_at(steps)
            for name, column in self._columns().items()
            if name not in ("run", "step")
        }
        array = Log.from_array(columns["values"], steps, self.notes)
        return replace(array, labels=self.labels, rounding=self.rounding, **columns)

    def values_at(self, steps: np.ndarray, runs: np.ndarray | None = None) -> np.ndarray:
        """`[run, step]` for these rising steps: NaN if not logged, the largest if logged twice."""
        runs = np.arange(len(self.labels)) if runs is None else runs
        place = np.full(len(self.labels), -1)
        place[runs] = np.arange(len(runs))
        values, column = np.full((len(runs), len(steps)), np.nan), steps.searchsorted(self.steps)
        for rows in self.blocks(np.isin(self.steps, steps)):
            kept = place[rows.run] >= 0
            values[place[rows.run[kept]], column[rows.step[kept]]] = rows.values[kept]
        return values

    def distinct_runs(self) -> np.ndarray:
        """The first of each set of runs that have the same values at the same steps, in order.

        Runs without a finite value are all kept: they diverged, which makes them no copies.
        """
        if self.distinct is not None:
            return self.distinct
        # A sum of 64-bit hashes does not depend on the order of the rows.
        sums = np.zeros(len(self.labels), np.uint64)
        is_kept = np.ones(len(self.labels), bool)
        of_step = _scrambled(np.arange(1, len(self.steps) + 1, dtype=np.uint64))
        for rows in self.blocks(np.ones(len(self.steps), bool)):
            bits = np.where(np.isnan(rows.values), np.nan, rows.values + 0.0).view(np.uint64)
            np.add.at(sums, rows.run, _scrambled(bits ^ of_step[rows.step]))
            is_kept[rows.run[np.isfinite(rows.values)]] = False
        is_kept[np.unique(sums, return_index=True)[1]] = True
        return np.flatnonzero(is_kept)

    def rows(self, kept: np.ndarray) -> "Log":
        """The log of just the rows of this mask."""
        if kept.all():
            return self
        return replace(self, **{name: column[kept] for name, column in self._columns().items()})

    def of_runs(self, runs: np.ndarray) -> "Log":
        """The log of just these rising runs."""
        place = np.full(len(self.labels), -1, np.int32)
        place[runs] = np.arange(len(runs))
        log = self.rows((place >= 0)[self.run])
        return replace(
            log,
            labels=np.array(self.labels, object)[runs].tolist(),
            run=place[log.run],
            ends_blank=np.broadcast_to(self.ends_blank, len(place))[runs],
            distinct=None,
        )

    def _columns(self) -> dict[str, Any]:
        names = ("run", "step", "values", "least", "most", "repeated", "stopping")
        return {name: column for name in names if (column := getattr(self, name)) is not None}


def is_step(t: np.ndarray) -> np.ndarray:
    return (t >= 0) & (t <= LAST_STEP) & (t == np.floor(t))


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64: each bit in changes half of the bits out."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
