"""Runs that may be of several kinds, such as two solvers', as told by a column or by names."""

import shlex
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailaudit.data.log import Part
from tailaudit.data.log_entries import RANGE_ENDS, Entries
from tailaudit.data.outcomes import differ_in_outcome, is_outcome
from tailaudit.data.table import WARNING, listed, quoted

#: A column with more different values than this does not sort the rows into kinds.
MOST_KINDS = 30


class Kinds:
    """Watches for columns of a few values, which may name solvers, quantities or settings."""

    def __init__(self) -> None:
        self._words: dict[str, dict[str, None] | None] = {}
        # For the columns that no run varies in: blocks of runs' names, and their words.
        self._of_runs: dict[str, list[tuple[pa.Array, pa.Array]] | None] = {}
        self._outcomes: set[str] = set()

    def watch(self, entries: Entries) -> Entries:
        assert entries.table and entries.roles
        table = entries.table
        for j in other_columns(entries):
            if (words := self._words.setdefault(column := table.argument(j), {})) is None:
                continue
            cells = pc.dictionary_encode(table.text(j)).combine_chunks()
            of_run = _code_of_run(entries, cells.indices.to_numpy())
            # Numbers sort runs into kinds only if each run keeps to one, as to a learning rate.
            if len(cells.dictionary) <= MOST_KINDS and (of_run is not None or table.holds_words(j)):
                words |= dict.fromkeys(filter(None, cells.dictionary.to_pylist()))
                if is_outcome(table.names[j], words):
                    self._outcomes.add(column)
                blocks = self._of_runs.setdefault(column, [])
                if of_run is None or blocks is None or entries.roles.runs_in == "columns":
                    self._of_runs[column] = None
                else:
                    own = np.flatnonzero(of_run >= 0)
                    blocks.append((entries.names.take(own), cells.dictionary.take(of_run[own])))
                if len(words) <= MOST_KINDS:
                    continue
            self._words[column] = self._of_runs[column] = None
        return entries

    def notes(self, runs: int) -> list[str]:
        return [
            f"{WARNING}rows with {listed([quoted(word) for word in words], 4)} in column {column} "
            "are judged together; if that was set before the runs, choose with "
            f"--where {column}={shlex.quote(next(iter(words)))}"
            for column, words in self._words.items()
            if words and 1 < len(words) != runs and column not in self._outcomes
        ]

    def parts(self, labels: Sequence[int | str]) -> list[Part]:
        """The runs with each value of each such column."""
        parts = []
        for column, blocks in self._of_runs.items():
            if not blocks or column in self._outcomes:
                continue
            names, words = (pa.chunked_array(arrays) for arrays in zip(*blocks, strict=True))
            own = pa.array(labels).cast(pa.string())
            runs = pc.index_in(as_labels(names).cast(pa.string()), own).fill_null(-1).to_numpy()
            kinds = {
                f"--where {column}={shlex.quote(word)}": np.setdiff1d(
                    runs[pc.equal(words, word).to_numpy()], [-1]
                )
                for word in self._words[column] or ()
            }
            parts += _parts(kinds, len(labels))
        return parts


def parts_by_name(names: Sequence[str], sortings: Sequence[Mapping[str, str]]) -> list[Part]:
    """Each sorting gives, for the name of a run or of its file, the arguments for its kind."""
    parts: dict[bytes, Part] = {}
    for sorting in sortings:
        if differ_in_outcome(set(sorting.values())):
            continue
        kinds: dict[str, list[int]] = {}
        for run, name in enumerate(names):
            if choice := sorting.get(name) or sorting.get(name.partition(": ")[0]):
                kinds.setdefault(choice, []).append(run)
        for part in _parts({kind: np.array(runs) for kind, runs in kinds.items()}, len(names)):
            parts.setdefault(part.runs.tobytes(), part)
    return list(parts.values())


def other_columns(entries: Entries) -> list[int]:
    """The columns of plain cells that hold neither the run, the step nor the value."""
    table, roles = entries.table, entries.roles
    assert table and roles
    others = sorted(set(range(len(table.names))) - {roles.run, roles.t, *roles.values})
    others = [j for j in others if not table.names[j].endswith(RANGE_ENDS)]
    unfit = (pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary)
    return [j for j in others if not any(is_kind(table.columns[j].type) for is_kind in unfit)]


def as_labels(names: pa.Array) -> pa.Array:
    """Whole numbers, if all the names are."""
    if pc.all(pc.match_substring_regex(names, "^(0|-?[1-9][0-9]{0,17})([.,]0+)?$")).as_py():
        return pc.replace_substring_regex(names, "[.,]0+$", "").cast(pa.int64())
    return names


def _parts(kinds: Mapping[str, np.ndarray], total: int) -> list[Part]:
    """A single run is no kind."""
    return [
        Part(choice, listed([other for other in kinds if other != choice], 4), runs)
        for choice, runs in kinds.items()
        if 1 < len(runs) < total
    ]


def _code_of_run(entries: Entries, codes: np.ndarray) -> np.ndarray | None:
    """The one code of each run, or -1 if it has no row; None if some run has several."""
    run, of_run = entries.run[: len(codes)], np.full(len(entries.names), -1, codes.dtype)
    of_run[run] = codes
    return of_run if (of_run[run] == codes).all() else None
