"""CSV and TSV, read by Arrow as text, so that no cell is retyped unseen."""

import csv as text_csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tailaudit.base.data_limits import BLOCK_BYTES, check_size
from tailaudit.base.data_options import DecimalMark, Layout
from tailaudit.base.errors import InputError
from tailaudit.data.layout import Shape
from tailaudit.data.source import Source, reading
from tailaudit.data.table import NUMBER, Table, quoted

_PADDING = ' \t\xa0"'
_GROUPED = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_CELLS_SAMPLED = 1000


@dataclass(frozen=True)
class _Block:
    """Rows that are not blank. `cells` holds them trimmed, one column after the other."""

    cells: pa.Array
    lines: np.ndarray
    file_of_row: np.ndarray
    used: np.ndarray  # [column]: whether it has any value
    blank: int  # lines that were left out


def read_delimited(
    sources: Sequence[Source], shape: Shape, layout: Layout, whole: bool, most_columns: int
) -> Iterator[Table]:
    """Files of one shape, in blocks. Unless small or held `whole`, they are parsed twice."""
    paths = [source.path for source in sources]
    check_size(paths[0], 1, len(shape.names), most_columns)
    if shape.delimiter == " ":
        sources = [_single_spaced(source, shape) for source in sources]
    small = sum(source.size for source in sources) <= 2 * BLOCK_BYTES
    held = list(_blocks(sources, shape)) if whole or small else None
    names, decimal, notes = _survey(sources, shape, layout, held or _blocks(sources, shape))
    for block in held or _blocks(sources, shape):
        if rows := len(block.lines):
            columns = [
                pa.chunked_array([block.cells.slice(j * rows, rows)]) for j in range(len(names))
            ]
            table = Table(paths[0], "text", names, columns, block.lines, "line", decimal, notes)
            table = replace(table, index=[0] * shape.row_names)
            yield replace(table, files=paths, file_of_row=block.file_of_row) if paths[1:] else table


def _single_spaced(source: Source, shape: Shape) -> Source:
    """A copy with one space for each run of them, which Arrow would take for empty cells."""
    copy = source.spare_file()
    with (
        reading(source.path),
        source.file.open(encoding="utf-8-sig") as lines,
        copy.open("w", encoding="utf-8", newline="") as text,
    ):
        text.writelines(islice(lines, shape.lines_above))
        rows = text_csv.reader(
            map(str.strip, lines), delimiter=" ", skipinitialspace=True, strict=True
        )
        text_csv.writer(text, delimiter=" ").writerows(rows)
    return replace(source, file=copy)


def _survey(
    sources: Sequence[Source], shape: Shape, layout: Layout, blocks: Iterable[_Block]
) -> tuple[list[str], DecimalMark, list[str]]:
    """What only the whole files can tell: the columns, the decimal mark, and notes on both."""
    paths = [source.path for source in sources]
    names, notes, width = list(shape.names), list(shape.notes), len(shape.names)
    rows, blank = np.zeros(len(paths), int), 0
    used = np.array([bool(name) for name in names])
    unclosed: dict[int, int] = {}  # by file: its last line, if its last cell spans lines
    # From each column, the first cells that hold each mark.
    samples: dict[str, list[pa.Array]] = {mark: [] for mark in ",."}
    sampled = {mark: np.zeros((width, 1), int) for mark in samples}
    for block in blocks:
        rows += np.bincount(block.file_of_row, minlength=len(paths))
        blank, used, count = blank + block.blank, used | block.used, len(block.lines)
        if not count:
            continue
        check_size(paths[rows.argmax()], int(rows.max()), width, width)
        ends = np.flatnonzero(np.diff(block.file_of_row, append=-1))
        last_cells = block.cells.take((width - 1) * count + ends)
        spanning = _mask(pc.match_substring_regex(last_cells, "[\r\n]"), 1)[0]
        unclosed |= zip(block.file_of_row[ends], block.lines[ends] * spanning, strict=True)
        for mark in () if layout.decimal else samples:
            marked = _mask(pc.match_substring(block.cells, mark), width)
            marked &= sampled[mark] < _CELLS_SAMPLED
            if marked.any():
                marked &= sampled[mark] + marked.cumsum(axis=1) <= _CELLS_SAMPLED
                sampled[mark] += marked.sum(axis=1, keepdims=True)
                cells = block.cells.filter(marked.ravel())
                samples[mark].append(cells.filter(pc.match_substring_regex(cells, NUMBER)))
    check_size(paths[rows.argmin()], int(rows.min()), width, width)
    for file, line in unclosed.items():
        if line and not _quotes_close(sources[file], shape):
            raise InputError(f"{paths[file]}, line {line}: a quote opens here and is never closed")
    if blank:
        notes.append(f"skipped blank lines: {blank:,}")
    while not used[len(names) - 1]:
        notes.append(f"skipped column {len(names)}, which has no name and no values")
        del names[-1]
    commas, points = (pa.chunked_array(cells, pa.string()) for cells in samples.values())
    decimal = layout.decimal or _find_decimal(paths[0], commas, points, shape.delimiter)
    if decimal == "comma":
        notes.append("numbers have a decimal comma")
    return names, decimal, notes


def _quotes_close(source: Source, shape: Shape) -> bool:
    """Arrow takes all that follows an open quote for one cell, and does not say so."""
    with reading(source.path), source.file.open(encoding="utf-8-sig") as file:
        lines = islice(file, shape.lines_above, None)
        try:
            deque(text_csv.reader(lines, delimiter=shape.delimiter, strict=True), maxlen=0)
        except text_csv.Error:
            return False
    return True


def _blocks(sources: Sequence[Source], shape: Shape) -> Iterator[_Block]:
    """A large file gives several blocks, and small files share one."""
    waiting: list[tuple[pa.RecordBatch, np.ndarray, int]] = []
    for file, source in enumerate(sources):
        with reading(source.path):
            for later, (batch, lines) in enumerate(_parse(source, shape)):
                if later:
                    yield _joined(waiting)
                    waiting = []
                waiting.append((batch, lines, file))
    if waiting:
        yield _joined(waiting)


def _parse(source: Source, shape: Shape) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
    """Batches of rows, and the line of each row."""
    path = source.path
    skipped: list[int] = []
    ragged: list[csv.InvalidRow] = []

    def on_other_width(row: csv.InvalidRow) -> str:
        if row.text.strip(_PADDING + shape.delimiter):
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    keys = [str(j) for j in range(len(shape.names))]
    first = shape.lines_above + 1
    try:
        with pa.OSFile(str(source.file)) as file:
            batches = csv.open_csv(
                file,
                # Only a single thread can tell on which line a row is.
                csv.ReadOptions(
                    column_names=keys,
                    skip_rows=shape.lines_above,
                    use_threads=False,
                    block_size=min(BLOCK_BYTES, 2 * source.file.stat().st_size),
                ),
                csv.ParseOptions(
                    delimiter=shape.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_other_width,
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()),
                    # In a single column, only its quotes tell an empty cell from a blank line.
                    strings_can_be_null=len(keys) == 1,
                    quoted_strings_can_be_null=False,
                    null_values=[""],
                ),
            )
            for batch in batches:
                # The parser may have run ahead, and skipped lines of a later batch already.
                lines = np.arange(first, first + len(batch) + len(skipped))
                if skipped:
                    lines = lines[~np.isin(lines, skipped)][: len(batch)]
                first = lines[-1] + 1 if len(lines) else first
                skipped[:] = [line for line in skipped if line >= first]
                yield batch, lines
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        raise InputError(
            f"{path}, line {row.number} ({quoted(row.text)}) has {row.actual_columns} cells, "
            f"and the table has {row.expected_columns}; correct or delete it"
        ) from None


def _joined(parts: list[tuple[pa.RecordBatch, np.ndarray, int]]) -> _Block:
    batches, numbers, files = zip(*parts, strict=True)
    columns = pa.Table.from_batches(batches).columns
    chunks = [chunk for column in columns for chunk in column.chunks]
    cells = pc.utf8_trim(pa.concat_arrays(chunks or [pa.array([], pa.string())]), _PADDING)
    filled = _mask(pc.not_equal(cells, "").fill_null(False), len(columns))
    kept, used = (np.logical_or.reduce(filled, axis) for axis in (0, 1))
    if len(columns) == 1:
        kept |= pc.equal(columns[0], "").fill_null(False).to_numpy()
    if not kept.all():
        cells = cells.filter(np.tile(kept, len(columns)))
    file_of_row = np.repeat(files, list(map(len, numbers)))[kept]
    lines = np.concatenate(numbers)[kept]
    return _Block(cells, lines, file_of_row, used, len(kept) - len(lines))


def _mask(cells: pa.BooleanArray, width: int) -> np.ndarray:
    """`[column, row]`"""
    return cells.to_numpy(zero_copy_only=False, writable=True).reshape(width, -1)


def _find_decimal(
    path: Path, commas: pa.ChunkedArray, points: pa.ChunkedArray, delimiter: str
) -> DecimalMark:
    mark: DecimalMark = "comma" if len(commas) > len(points) else "point"
    cells = commas if mark == "comma" else points
    # Where cells are separated by semicolons, points often separate thousands.
    if (mark == "comma" or delimiter == ";") and pc.all(
        pc.match_substring_regex(cells, _GROUPED)
    ).as_py():
        raise InputError(
            f"{path}: the {mark} in {quoted(cells[0].as_py())} could mark decimals or thousands; "
            f"give --decimal {mark}, or remove the thousands separators"
        )
    return mark
