"""Blocks of entries gathered into a log, with advice where its rows are of several kinds."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from tailaudit.base.data_limits import MOST_LOGGED_VALUES, check_count
from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.codes import Codes
from tailaudit.data.log import Log
from tailaudit.data.log_entries import Entries, TableEntries
from tailaudit.data.log_files import patterns, sortings
from tailaudit.data.log_kinds import MOST_KINDS, Kinds, as_labels, other_columns, parts_by_name
from tailaudit.data.log_roles import RUN_WORD
from tailaudit.data.table import STEP_NAME, WARNING, listed, quoted


def from_arrays(name: str, files: Mapping[Path, str], arrays: Iterator[Log | None]) -> Log:
    """The runs of all the `arrays`, one from each file. Messages call the log by its `name`."""
    first = next(arrays)
    assert first

    def entries() -> Iterator[Entries]:
        for (path, file), array in zip(files.items(), chain([first], arrays), strict=True):
            if array is None or array.in_words != first.in_words:
                raise InputError(f"{path} is unlike the files before it ({first.in_words})")
            check_count(name, array.values.size, "values", MOST_LOGGED_VALUES)
            runs = len(array.labels)
            names = [file] if runs == 1 else [f"{file}: {run}" for run in range(runs)]
            t, values = np.tile(array.steps, runs), np.array(array.values, float, order="C").ravel()
            yield Entries(pd.Index(names), array.run.ravel(), t, values, np.zeros(len(t), bool))

    log = _gather(name, entries())
    parts = parts_by_name(log.labels, sortings(files))
    return replace(log, in_words=first.in_words, notes=first.notes, clock=first.clock, parts=parts)


def from_tables(name: str, files: Mapping[Path, str], layout: Layout, given: LogColumns) -> Log:
    """The runs in the rows of these files."""
    entries, kinds = TableEntries(files, layout, given), Kinds()
    log = _gather(name, map(kinds.watch, entries))
    log = replace(log, in_words=entries.in_words, notes=entries.notes + log.notes)
    log = _without_repeats(log)
    advice = kinds.notes(len(log.labels))
    if log.repeated is not None:
        runs, steps = log.run[log.repeated], log.step[log.repeated]
        run, step = runs.min(), steps[runs == runs.min()].min()
        again = TableEntries(files, layout, given)
        if told := _tell_apart(again, str(log.labels[run]), log.steps[step]):
            problem = f"run {log.labels[run]!r} has several values at t = {log.steps[step]:,}"
            # Where a few runs were resumed, they are only doubtful.
            if 2 * len(np.unique(runs)) > len(log.labels):
                raise InputError(f"{name}: {problem}, {told}")
            advice = [f"{WARNING}{problem}, {told}"]
    parts = kinds.parts(log.labels)
    if (option := entries.chooses_runs) and isinstance(log.labels[0], str):
        names = [str(label).split(": ", len(files) > 1)[-1] for label in log.labels]
        choices = [
            {name: option + shlex.quote(pattern) for name, pattern in sorting.items()}
            for sorting in patterns(names)
        ]
        parts += parts_by_name(names, choices)
    if len(files) > 1:
        parts += parts_by_name(log.labels, sortings(files))
    return replace(log, notes=log.notes + advice, clock=entries.clock, parts=parts)


def _gather(name: str, blocks: Iterable[Entries]) -> Log:
    runs, times, count = Codes(name, "runs"), Codes(name, "steps"), 0
    values, empties = bytearray(), bytearray()
    ranged: list[tuple[int, np.ndarray]] = []
    for entries in blocks:
        if entries.ranges is not None:
            ranged.append((count, entries.ranges))
        check_count(name, count := count + len(entries.t), "values", MOST_LOGGED_VALUES)
        runs.add(entries.names, entries.run)
        step, steps = pd.Index(entries.t).factorize()
        times.add(steps, step)
        values += entries.values.tobytes()
        empties += entries.empty.tobytes()
    if (empty := np.frombuffer(empties, bool)).all():
        raise InputError(f"{name} has only empty cells for values; choose another --value-column")
    labels, run = runs.ranked(as_labels(runs.distinct()))
    steps, step = times.ranked(times.distinct())
    log = Log(labels.tolist(), steps.to_numpy(), run, step, np.frombuffer(values), [])
    if ranged:
        ranges = np.tile(log.values, (2, 1))
        log = replace(log, least=ranges[0], most=ranges[1])
        for start, own in ranged:
            ranges[:, start : start + own.shape[1]] = own
    if not empty.any():
        return log
    # An empty cell was not logged. But pandas writes NaN so, and a run may have ended in them.
    last = np.full(2 * len(labels), -1, np.int32)
    np.maximum.at(last, 2 * run + empty, step)
    notes = [f"empty cells, taken as not logged: {np.count_nonzero(empty):,}"]
    return replace(log.rows(~empty), ends_blank=last[1::2] > last[::2], notes=notes)


def _without_repeats(log: Log) -> Log:
    """With one row for each run and step, which spans all the values that were logged there."""
    pairs = _pairs(log)
    pairs.sort()  # In place: a table of hashes would take several times the memory.
    if not len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
        return log
    rows = np.flatnonzero(pd.Index(pairs := _pairs(log)).isin(repeats))
    rows = rows[np.lexsort((log.values[rows], pairs[rows]))]
    starts = np.flatnonzero(np.diff(pairs[rows], prepend=-1))
    values = log.values[rows]
    is_new = np.r_[True, (values[1:] != values[:-1]) & ~np.isnan(values[:-1])]  # NaN sorts last.
    is_new[starts] = True
    if same := len(rows) - np.count_nonzero(is_new):
        log.notes.append(f"rows that repeat a step with the same value: {same:,}")
    if (differs := np.add.reduceat(is_new, starts) > 1).any():
        least = log.values.copy() if log.least is None else log.least
        log = replace(log, least=least, repeated=(repeated := np.zeros(len(pairs), bool)))
        repeated[rows[starts]] = differs
        for column, end in ((least, np.minimum), (log.values, np.maximum), (log.most, np.maximum)):
            if column is not None:
                own = np.where(np.isfinite(values), column[rows], np.nan)  # One spoils them all.
                column[rows[starts]] = end.reduceat(own, starts)
    kept = np.ones(len(pairs), bool)
    kept[np.delete(rows, starts)] = False
    return log.rows(kept)


def _pairs(log: Log) -> np.ndarray:
    pairs = np.multiply(log.run, len(log.steps), dtype=np.int64)
    pairs += log.step
    return pairs


def _tell_apart(blocks: Iterable[Entries], run: str, t: int) -> str | None:
    """Advice, if another column sorts the rows of this run and step into kinds."""
    cells: dict[str, dict[str, None]] = {}
    is_words: dict[str, bool] = {}
    has_runs = True
    for entries in blocks:
        table = entries.table
        assert table and entries.roles
        own = (as_labels(entries.names).astype(str) == run)[entries.run]
        rows = np.flatnonzero(own & (entries.t == t) & ~entries.empty) % len(table.places)
        has_runs = entries.roles.run is not None
        for j in other_columns(entries) if len(rows) else ():
            column, text = table.argument(j), table.text(j).to_pandas()
            is_words[column] = table.holds_words(j)
            # A kind recurs, and a clock or a measurement does not.
            if is_words[column] or 2 * text.nunique() <= len(text):
                cells.setdefault(column, {}).update(dict.fromkeys(text[rows]))
    telling = sorted((c for c in cells if len(cells[c]) > 1), key=lambda c: not is_words[c])
    if not telling:
        return None
    column, kinds = telling[0], list(cells[telling[0]])
    told = f"which column {column} tells apart ({listed([quoted(kind) for kind in kinds])})"
    if STEP_NAME.search(column):
        return f"{told}; if it holds the steps, give --t-column {column}"
    choose = f"choose one with --where {column}={shlex.quote(kinds[0])}"
    if has_runs:
        return f"{told}; {choose}"
    if RUN_WORD.search(column) or len(kinds) > MOST_KINDS:
        return f"{told}; if they are runs give --run-column {column}, or else {choose}"
    return f"{told}; {choose}, or if they are runs give --run-column {column}"
