"""Logged runs in memory, worked on a block of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from tailaudit.base.data_limits import BLOCK_CELLS
from tailaudit.data.rounding import Rounding

LAST_STEP = 10**15
#: How surely an array's rows are its runs: so by custom, or with steps that fit its columns too.
Axis = Literal["known", "assumed", "either"]


@dataclass(frozen=True)
class Part:
    """The runs of one kind, the arguments that choose them, and those for the other kinds."""

    choice: str
    others: str
    runs: np.ndarray


@dataclass(frozen=True)
class Log:
    """Rows in any order: `values[i]` belongs to run `labels[run[i]]` at t = `steps[step[i]]`.

    Labels and steps are sorted, so nothing depends on the order of the rows. For an array of
    runs x steps, `run` and `step` are views of its shape, which take no memory; `blocks` gives
    plain rows in either case.
    """

    labels: list[int] | list[str]
    steps: np.ndarray
    run: np.ndarray
    step: np.ndarray
    values: np.ndarray
    notes: list[str]
    in_words: str = ""  # how the input was read
    # The `pairs` that occur with different values, in order. No other pair occurs twice.
    conflicts: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    ends_blank: np.ndarray | bool = False  # [run]: whether empty cells follow its last value
    axis: Axis = "known"
    clock: str | None = ""  # the name of the steps; None if the values were merely numbered
    parts: Sequence[Part] = ()
    # Once they are known: the runs that are no copies, and those that are copies only nearly.
    distinct: np.ndarray | None = None
    near_copies: np.ndarray | None = None
    rounding: Rounding = field(default_factory=Rounding)
    ranges: np.ndarray | None = None  # [2, row]: the least and the most, where a value is a mean
    lean: int = 0  # the sign with which `blocks` adds the rounding error

    @classmethod
    def from_array(cls, values: np.ndarray, steps: np.ndarray, notes: list[str]) -> "Log":
        run, step = np.broadcast_arrays(*np.indices(values.shape, dtype=np.int32, sparse=True))
        return cls(list(range(len(values))), steps, run, step, values, notes)

    def blocks(self, steps: np.ndarray) -> Iterator["Log"]:
        """The rows at the steps of this mask, a few at a time, with their values as floats."""
        for run, step, values in np.nditer(
            [self.run, self.step, self.values],
            flags=["external_loop", "buffered"],
            op_dtypes=[np.int32, np.int32, float],
            casting="same_kind",
            buffersize=BLOCK_CELLS,
        ):
            if (kept := steps[step]).any():
                values = values[kept]
                if self.lean:
                    error = self.rounding.error(values)
                    # A count that equals its bound stays below it, in any type.
                    values += -error if self.lean < 0 else error * (values != np.floor(values))
                yield replace(self, run=run[kept], step=step[kept], values=values)

    def extremes(self) -> tuple["Log", "Log"]:
        """With each value as small, and as large, as it may have been; itself twice if exact."""
        if self.ranges is None and self.rounding == Rounding():
            return self, self
        least, most = (self.values, self.values) if self.ranges is None else self.ranges
        return replace(self, values=least, lean=-1), replace(self, values=most, lean=1)

    def values_at(self, steps: np.ndarray, runs: np.ndarray | None = None) -> np.ndarray:
        """`[run, step]` for these rising steps: NaN if not logged, the largest if logged twice."""
        runs = np.arange(len(self.labels)) if runs is None else runs
        place = np.full(len(self.labels), -1)
        place[runs] = np.arange(len(runs))
        values, column = np.full((len(runs), len(steps)), np.nan), steps.searchsorted(self.steps)
        for rows in self.blocks(np.isin(self.steps, steps)):
            kept = place[rows.run] >= 0
            np.fmax.at(values, (place[rows.run[kept]], column[rows.step[kept]]), rows.values[kept])
        return values

    def pairs(self) -> np.ndarray:
        """A number for each row's (run, t)."""
        pairs = self.run.astype(np.int64)
        pairs *= len(self.steps)
        pairs += self.step
        return pairs

    def among(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each row is one of these sorted pairs, and if so which."""
        own = self.pairs()
        place = pairs.searchsorted(own).clip(max=len(pairs) - 1)
        return pairs[place] == own, place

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

    def without_repeats(self) -> "Log":
        """With one row for each pair whose values agree, and the other repeats as `conflicts`."""
        everywhere, repeats = np.ones(len(self.steps), bool), self.pairs()
        repeats.sort()
        again = repeats[1:] == repeats[:-1]
        again[1:] &= ~again[:-1]  # Once for each pair.
        repeats = repeats[1:][again]
        if not len(repeats):
            return self
        chosen, start = np.empty(len(repeats), np.int32), 0  # any one row of each pair
        for rows in self.blocks(everywhere):
            repeated, place = rows.among(repeats)
            chosen[place[repeated]] = start + np.flatnonzero(repeated)
            start += len(repeated)
        kept, differs, start = np.ones(len(self.values), bool), np.zeros(len(repeats), bool), 0
        for rows in self.blocks(everywhere):
            repeated, place = rows.among(repeats)
            own, other = start + np.flatnonzero(repeated), chosen[place[repeated]]
            same = self.values[own] == self.values[other]
            same |= np.isnan(self.values[own]) & np.isnan(self.values[other])
            differs[place[repeated][~same]] = True
            kept[own[same & (own != other)]] = False
            start += len(repeated)
        log = replace(self, conflicts=repeats[differs])
        if dropped := len(kept) - np.count_nonzero(kept):
            notes = [*self.notes, f"rows that repeat a step with the same value: {dropped:,}"]
            return replace(log.rows(kept), notes=notes)
        return log

    def rows(self, kept: np.ndarray) -> "Log":
        ranges = None if self.ranges is None else self.ranges[:, kept]
        run, step, values = self.run[kept], self.step[kept], self.values[kept]
        return replace(self, run=run, step=step, values=values, ranges=ranges)

    def of_runs(self, runs: np.ndarray) -> "Log":
        """The log of just these rising runs."""
        place = np.full(len(self.labels), -1, np.int32)
        place[runs] = np.arange(len(runs))
        log = self.rows((place >= 0)[self.run])
        run, step = np.divmod(self.conflicts, len(self.steps))
        return replace(
            log,
            labels=np.array(self.labels, object)[runs].tolist(),
            run=place[log.run],
            conflicts=(place[run].astype(np.int64) * len(self.steps) + step)[place[run] >= 0],
            ends_blank=np.broadcast_to(self.ends_blank, len(place))[runs],
            distinct=None,
        )


def is_step(t: np.ndarray) -> np.ndarray:
    return (t >= 0) & (t <= LAST_STEP) & (t == np.floor(t))


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64: each bit in changes half of the bits out."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
