"""Runs that may be of several kinds, such as two solvers', as told by a column or by names."""

import shlex
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from tailaudit.data.log import KindOfRuns
from tailaudit.data.log_entries import RANGE_ENDS, Entries
from tailaudit.data.outcomes import differ_in_outcome, is_outcome
from tailaudit.data.table import WARNING, listed, quoted

#: A column with more different values than this does not sort the rows into kinds.
MOST_KINDS = 30


class Kinds:
    """Watches for columns of a few values, which may name solvers, quantities or settings."""

    def __init__(self) -> None:
        self._words: dict[str, dict[str, None] | None] = {}
        # For the columns that no run varies in: blocks of words, indexed by the runs' names.
        self._of_runs: dict[str, list[pd.Series] | None] = {}
        self._outcomes: set[str] = set()

    def watch(self, entries: Entries) -> Entries:
        assert entries.table and entries.roles
        table = entries.table
        for j in other_columns(entries):
            if (words := self._words.setdefault(column := table.argument(j), {})) is None:
                continue
            cells = table.text(j).dictionary_encode().to_pandas()
            words |= dict.fromkeys(filter(None, cells.cat.categories[: MOST_KINDS + 2]))
            rows = pd.DataFrame({"run": entries.run[: len(cells)], "word": cells}).drop_duplicates()
            # Numbers sort runs into kinds only if each run keeps to one, as to a learning rate.
            if len(words) > MOST_KINDS or not (rows.run.is_unique or table.holds_words(j)):
                self._words[column] = self._of_runs[column] = None
                continue
            if is_outcome(table.names[j], words):
                self._outcomes.add(column)
            blocks = self._of_runs.setdefault(column, [])
            if blocks is None or not rows.run.is_unique or entries.roles.runs_in == "columns":
                self._of_runs[column] = None
            else:
                blocks.append(rows.word.set_axis(entries.names[rows.run]))
        return entries

    def notes(self, runs: int) -> list[str]:
        return [
            f"{WARNING}rows with {listed([quoted(word) for word in words], 4)} in column {column} "
            "are judged together; if that was set before the runs, choose with "
            f"--where {column}={shlex.quote(next(iter(words)))}"
            for column, words in self._words.items()
            if words and 1 < len(words) != runs and column not in self._outcomes
        ]

    def parts(self, labels: Sequence[int | str]) -> list[KindOfRuns]:
        """The runs with each value of each such column."""
        parts = []
        for column, blocks in self._of_runs.items():
            if blocks and column not in self._outcomes:
                words = pd.concat(blocks).astype(str)
                words.index = pd.Index(labels).get_indexer(as_labels(words.index))
                words = words[(words != "") & (words.index >= 0)]
                parts += _parts(f"--where {column}=" + words.map(shlex.quote), len(labels))
        return parts


def parts_by_name(
    labels: Sequence[int | str], sortings: Sequence[Mapping[str, str]]
) -> list[KindOfRuns]:
    """Each sorting gives, for the name of a run or of its file, the arguments for its kind."""
    names, parts = list(map(str, labels)), dict[bytes, KindOfRuns]()
    for sorting in sortings:
        if not differ_in_outcome(set(sorting.values())):
            kinds = [sorting.get(name) or sorting.get(name.partition(": ")[0]) for name in names]
            for part in _parts(pd.Series(kinds), len(names)):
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


def as_labels(names: pd.Index) -> pd.Index:
    """Whole numbers, if all the names are."""
    if names.str.fullmatch("(0|-?[1-9][0-9]{0,17})([.,]0+)?").all():
        whole = pa.array(names.str.replace("[.,]0+$", "", regex=True))
        return pd.Index(whole.cast(pa.int64()).to_numpy())  # pandas would make an object of each.
    return names


def _parts(kinds: pd.Series, total: int) -> list[KindOfRuns]:
    """`kinds` holds the arguments that choose each run's kind. A single run is no kind."""
    groups = {choice: np.unique(own.index) for choice, own in kinds.groupby(kinds, sort=False)}
    return [
        KindOfRuns(choice, listed([other for other in groups if other != choice], 4), runs)
        for choice, runs in groups.items()
        if 1 < len(runs) < total
    ]
