"""Runs logged by any framework, read from a file, from several files or from a folder."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailaudit.base.data_limits import MOST_LOGGED_VALUES, check_count
from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.arrays import ARRAY_FORMATS, Arrays
from tailaudit.data.codes import Codes
from tailaudit.data.log import Log
from tailaudit.data.log_entries import Entries, RunArray, TableEntries, read_run_array
from tailaudit.data.log_files import find_files, patterns, sortings
from tailaudit.data.log_kinds import MOST_KINDS, Kinds, as_labels, other_columns, parts_by_name
from tailaudit.data.log_roles import RUN_WORD
from tailaudit.data.read import open_sources
from tailaudit.data.rounding import find_rounding
from tailaudit.data.source import format_of
from tailaudit.data.table import STEP_NAME, WARNING, listed, quoted

_BINARY_FORMATS = (*ARRAY_FORMATS, "Parquet")


def read_log(paths: Sequence[Path], layout: Layout, given: LogColumns) -> Log:
    """The runs in these files, folders and patterns."""
    if given.number_rows and given.t is not None:
        raise InputError("give either --t-column or --number-rows")
    files, notes = find_files(paths)
    name = str(next(iter(files))) if len(files) == 1 else f"the log in {len(files):,} files"
    log = _from_arrays(name, files, layout, given) or _from_tables(name, files, layout, given)
    steps = log.steps + given.t_offset
    if steps[0] < 0:
        raise InputError(
            f"--t-offset {given.t_offset} puts the first step, {log.steps[0]}, below 0"
        )
    runs = f"{len(log.labels):,} run{'s' * (len(log.labels) > 1)}"
    words = f"{runs}, t = {steps[0]:,} to {steps[-1]:,}, from {name.removeprefix('the log in ')}"
    words += f": {log.in_words}" + f"; {given.t_offset} is added to t" * bool(given.t_offset)
    is_printed = any(format_of(path) not in _BINARY_FORMATS for path in files)
    by_file = parts_by_name([*map(str, log.labels)], sortings(files)) if len(files) > 1 else []
    return replace(
        log,
        steps=steps,
        in_words=words,
        notes=notes + log.notes,
        clock="" if given.number_rows else log.clock,
        parts=[*log.parts, *by_file],
        rounding=find_rounding(log.values, is_printed),
    )


def _from_arrays(
    name: str, files: Mapping[Path, str], layout: Layout, given: LogColumns
) -> Log | None:
    """None if the files are tables."""
    are_arrays = [format_of(path) in ARRAY_FORMATS for path in files]
    if not any(are_arrays):
        return None

    def read() -> Iterator[RunArray | None]:
        for sources in open_sources([path for path in files if format_of(path) in ARRAY_FORMATS]):
            for source in sources:
                yield read_run_array(Arrays(source), layout, given, alone=len(files) == 1)

    if (first := next(read())) is None:
        return None
    if not all(are_arrays):
        raise InputError(f"{name} mixes arrays and tables; give files of one kind")
    if len(files) == 1:
        check_count(name, len(first.values), "runs")
        check_count(name, len(first.steps), "steps")
        log = Log.from_array(first.values, first.steps, first.notes)
        return replace(log, in_words=first.in_words, axis=first.axis, clock=first.clock)

    def entries() -> Iterator[Entries]:
        for (path, file), array in zip(files.items(), read(), strict=True):
            if array is None or array.in_words != first.in_words:
                raise InputError(f"{path} is unlike the files before it ({first.in_words})")
            check_count(name, array.values.size, "values", MOST_LOGGED_VALUES)
            runs, steps = array.values.shape
            names = [file] if runs == 1 else [f"{file}: {run}" for run in range(runs)]
            run, t = np.repeat(np.arange(runs), steps), np.tile(array.steps, runs)
            values = np.array(array.values, float, order="C").ravel()
            yield Entries(
                pa.array(names, pa.large_string()), run, t, values, np.zeros(len(t), bool)
            )

    log = _gather(name, entries())
    return replace(log, in_words=first.in_words, notes=first.notes, clock=first.clock)


def _from_tables(name: str, files: Mapping[Path, str], layout: Layout, given: LogColumns) -> Log:
    entries, kinds = TableEntries(files, layout, given), Kinds()
    log = _gather(name, map(kinds.watch, entries))
    log = replace(log, in_words=entries.in_words, notes=entries.notes + log.notes)
    log = log.without_repeats()
    advice = kinds.notes(len(log.labels))
    if len(log.conflicts):
        run, step = divmod(int(log.conflicts[0]), len(log.steps))
        again = TableEntries(files, layout, given)
        if told := _tell_apart(again, str(log.labels[run]), log.steps[step]):
            problem = f"run {log.labels[run]!r} has several values at t = {log.steps[step]:,}"
            # Where a few runs were resumed, they are only doubtful.
            if 2 * len(np.unique(log.conflicts // len(log.steps))) > len(log.labels):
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
    return replace(log, notes=log.notes + advice, clock=entries.clock, parts=parts)


def _gather(name: str, blocks: Iterable[Entries]) -> Log:
    runs, times, count = Codes(name, "runs"), Codes(name, "steps"), 0
    values, empties = bytearray(), bytearray()
    ranged: list[tuple[int, np.ndarray]] = []
    for entries in blocks:
        if entries.ranges is not None:
            ranged.append((count, entries.ranges))
        check_count(name, count := count + len(entries.t), "values", MOST_LOGGED_VALUES)
        runs.add(pa.DictionaryArray.from_arrays(entries.run.astype(np.int32), entries.names))
        times.add(pc.dictionary_encode(pa.array(entries.t)))
        values += entries.values.tobytes()
        empties += entries.empty.tobytes()
    if (empty := np.frombuffer(empties, bool)).all():
        raise InputError(f"{name} has only empty cells for values; choose another --value-column")
    labels, run = runs.ranked(as_labels(runs.distinct()))
    steps, step = times.ranked(times.distinct())
    log = Log(labels.tolist(), steps, run, step, np.frombuffer(values), [])
    if ranged:
        log = replace(log, ranges=(ranges := np.tile(log.values, (2, 1))))
        for start, own in ranged:
            ranges[:, start : start + own.shape[1]] = own
    if not empty.any():
        return log
    # An empty cell was not logged. But pandas writes NaN so, and a run may have ended in them.
    last = np.full(2 * len(labels), -1, np.int32)
    np.maximum.at(last, 2 * run + empty, step)
    notes = [f"empty cells, taken as not logged: {np.count_nonzero(empty):,}"]
    return replace(log.rows(~empty), ends_blank=last[1::2] > last[::2], notes=notes)


def _tell_apart(blocks: Iterable[Entries], run: str, t: int) -> str | None:
    """Advice, if another column sorts the rows of this run and step into kinds."""
    cells: dict[str, dict[str, None]] = {}
    is_words: dict[str, bool] = {}
    has_runs = True
    for entries in blocks:
        table, names = entries.table, as_labels(entries.names).cast(pa.string())
        assert table and entries.roles
        own = pc.equal(names, run).to_numpy(zero_copy_only=False)[entries.run]
        rows = np.flatnonzero(own & (entries.t == t) & ~entries.empty) % len(table.places)
        has_runs = entries.roles.run is not None
        for j in other_columns(entries) if len(rows) else ():
            column, text = table.argument(j), table.text(j)
            is_words[column] = table.holds_words(j)
            # A kind recurs, and a clock or a measurement does not.
            if is_words[column] or 2 * len(pc.unique(text)) <= len(text):
                cells.setdefault(column, {}).update(dict.fromkeys(text.take(rows).to_pylist()))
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
