"""Runs logged by any framework, read from a file, from several files or from a folder."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tailaudit.base.data_limits import check_count
from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.arrays import ARRAY_FORMATS, Arrays
from tailaudit.data.log import Axis, Log, is_step
from tailaudit.data.log_files import find_files
from tailaudit.data.read import open_sources
from tailaudit.data.rounding import find_rounding
from tailaudit.data.source import format_of
from tailaudit.data.table import STEP_NAME, listed, quoted

_BINARY_FORMATS = (*ARRAY_FORMATS, "Parquet")


def read_log(paths: Sequence[Path], layout: Layout, given: LogColumns) -> Log:
    """The runs in these files, folders and patterns."""
    if given.number_rows and given.t is not None:
        raise InputError("give either --t-column or --number-rows")
    files, notes = find_files(paths)
    name = str(next(iter(files))) if len(files) == 1 else f"the log in {len(files):,} files"
    log = _first_array(name, files, layout, given)
    if log is None or len(files) > 1:
        # One array needs no pandas, which takes a third of a second to import.
        from tailaudit.data.log_tables import from_arrays, from_tables

        arrays = _arrays(files, layout, given)
        log = from_arrays(name, files, arrays) if log else from_tables(name, files, layout, given)
    steps = log.steps + given.t_offset
    if steps[0] < 0:
        raise InputError(
            f"--t-offset {given.t_offset} puts the first step, {log.steps[0]}, below 0"
        )
    runs = f"{len(log.labels):,} run{'s' * (len(log.labels) > 1)}"
    words = f"{runs}, t = {steps[0]:,} to {steps[-1]:,}, from {name.removeprefix('the log in ')}"
    words += f": {log.in_words}" + f"; {given.t_offset} is added to t" * bool(given.t_offset)
    is_printed = any(format_of(path) not in _BINARY_FORMATS for path in files)
    return replace(
        log,
        steps=steps,
        in_words=words,
        notes=notes + log.notes,
        clock="" if given.number_rows else log.clock,
        rounding=find_rounding(log.values, is_printed),
    )


def _first_array(
    name: str, files: Collection[Path], layout: Layout, given: LogColumns
) -> Log | None:
    """None if the files are tables."""
    first = next(_arrays(files, layout, given), None)
    if first and not all(format_of(path) in ARRAY_FORMATS for path in files):
        raise InputError(f"{name} mixes arrays and tables; give files of one kind")
    return first


def _arrays(files: Collection[Path], layout: Layout, given: LogColumns) -> Iterator[Log | None]:
    for sources in open_sources([path for path in files if format_of(path) in ARRAY_FORMATS]):
        for source in sources:
            yield _read_array(Arrays(source), layout, given, alone=len(files) == 1)


def _read_array(arrays: Arrays, layout: Layout, given: LogColumns, alone: bool) -> Log | None:
    """None if the file is a table: its vectors are columns, or a column is named by position."""
    path = arrays.source.path
    matrices = len(arrays.vectors) < len(arrays.stored) and "" not in arrays.stored
    by_name = matrices and not (given.value or "").isdigit()
    name = arrays.choose(layout.table or (given.value if by_name else None))
    if name is None or any((column or "").isdigit() for column in (given.value, given.t)):
        return None
    if given.where:
        raise InputError(f"{path} is an array, which has no columns for --where")
    values = arrays.load(name, (1, 2))
    clocks = [n for n in arrays.vectors if n and n != name and STEP_NAME.search(n)]
    if given.t in arrays.vectors:
        clocks = [given.t]
    elif given.t and name:
        raise InputError(f"{path} has no vector {quoted(given.t)} for --t-column")
    clocks = [] if given.number_rows else clocks
    if len(clocks) > 1:
        raise InputError(
            f"{path}: the vectors {listed([quoted(n) for n in clocks])} could hold the steps; "
            "say which with --t-column NAME, or give --number-rows"
        )
    steps = arrays.load(clocks[0], (1,)) if clocks else None

    runs_in, hint = given.runs_in, ""
    axis: Axis = "known"
    if values.ndim == 1:
        values, words = values[None], "a run per file"
    else:
        # In one of several files, the other axis may be anything: quantities, episodes, layers.
        if runs_in is None and alone and steps is not None and len(set(values.shape)) > 1:
            runs_in = "columns" if len(steps) == len(values) else "rows"
        if runs_in is None and not alone:
            raise InputError(
                f"{path} has the shape {values.shape}; give --runs-in rows or --runs-in columns, "
                "or if it is one run, --value-column N"
            )
        if runs_in is None and _starts_with_counter(values):
            raise InputError(
                f"{path}: column 1 could number the steps or the runs; give --runs-in rows if it "
                "holds values, or else name the columns, as in --t-column 1 --value-column 2 or "
                "--t-column 1 --runs-in columns"
            )
        if runs_in is None:
            axis = "assumed" if steps is None else "either"
            hint = f" (--runs-in columns gives {values.shape[1]:,} runs)"
        values = values.T if runs_in == "columns" else values
        words = f"a run per {(runs_in or 'rows')[:-1]}{hint}, numbered from 0"
    words += f"; t is the vector {quoted(clocks[0])}" if clocks else "; t numbers the values"
    words += f"; X is the array {quoted(name)}" * bool(name)
    if steps is None:
        steps = np.arange(1, values.shape[1] + 1)
    elif len(steps) != values.shape[1] or not (
        is_step(steps).all() and (steps[1:] > steps[:-1]).all()
    ):
        raise InputError(
            f"{path}: {quoted(clocks[0])} is not {values.shape[1]:,} rising whole numbers, one for "
            "each step; give --number-rows, or another --t-column"
        )
    check_count(path, len(values), "runs")
    check_count(path, len(steps), "steps")
    log = Log.from_array(values, steps.astype(np.int64), arrays.notes(name, *clocks))
    return replace(log, in_words=words, axis=axis, clock=clocks[0] if clocks else None)


def _starts_with_counter(values: np.ndarray) -> bool:
    """Whether the first column counts up evenly, beside a last one that is not whole."""
    first = values[:, 0].astype(float)
    if not is_step(first).all() or (first[1:] < first[:-1]).any():
        return False
    rises, last = np.diff(np.unique(first)), values[:, -1]
    return len(rises) >= 4 and len(set(rises)) <= 2 and bool((last[np.isfinite(last)] % 1).any())
