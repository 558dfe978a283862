"""Work out from a text table's first lines how it is written, or ask."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.base.data_limits import LONGEST_LINE, long_line
from tailaudit.base.data_options import Delimiter, Layout
from tailaudit.base.errors import InputError
from tailaudit.data.source import Source, not_text, reading
from tailaudit.data.table import MISSING, NUMBER, quoted

#: In order of preference: a comma may also be a decimal mark.
DELIMITERS: dict[Delimiter, str] = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
_ALL_DELIMITERS: dict[Delimiter, str] = DELIMITERS | {"space": " "}
_LONGEST_PREAMBLE = 30
_HEAD_LINES = 200
_NUMBER = re.compile(NUMBER)
# R quotes the rows' names, even numbers, and no other number.
_QUOTED_ROW_NUMBER = re.compile(r'"\d+"\W[-\d]')


@dataclass(frozen=True)
class SplitLine:
    line: int  # where it ends, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Shape:
    delimiter: str
    names: list[str]  # empty where a column has none
    lines_above: int  # the first row of data
    notes: list[str]
    header: str | None  # its line, as written
    row_names: bool = False  # in a first column, for which the header has no cell

    def fits(self, source: Source) -> bool:
        """Whether this file has the same header on the same line, or likewise starts with data."""
        if self.header is not None:
            return read_head(source, self.lines_above - 1, 1) == [self.header]
        with reading(source.path):
            records = _split(read_head(source, 0, 1), self.delimiter)
        cells = records[0].cells if records and not self.lines_above else []
        return len(cells) == len(self.names) and all(map(_is_number, cells))


def read_head(source: Source, skip: int, most: int = _HEAD_LINES) -> list[str]:
    """The first lines after `skip`: enough to tell the layout, and fewer if they are long."""
    head: list[str] = []
    with reading(source.path), source.file.open(encoding="utf-8-sig") as file:
        lines = iter(lambda: file.readline(LONGEST_LINE), "")
        for line in islice(lines, skip, skip + most):
            if "\0" in line:
                raise not_text(source.path)
            if len(line) == LONGEST_LINE:
                raise long_line(source.path, skip + len(head) + 1)
            head.append(line)
            if sum(map(len, head)) > LONGEST_LINE:
                break
    return head


def find_shape(path: Path, head: list[str], layout: Layout) -> Shape:
    """`head` holds the file's first lines, from those that `layout.skip` leaves."""
    comments = _comments(head, layout) if layout.skip is None else 0
    offset, head = layout.skip or comments, head[comments:]
    delimiter = layout.delimiter or _find_delimiter(head)
    records = _split(head, _ALL_DELIMITERS[delimiter], offset)
    width = _usual_width(records)
    start = _preamble(records) if layout.skip is None else 0
    table = [record for record in records[start:] if record.filled]
    if not table:
        raise InputError(f"{path} is empty: it has no rows of data")
    first, body = table[0], table[1:]
    if row_names := layout.header is not False and _has_row_names(first, body):
        first = SplitLine(first.line, ["", *first.cells])
    if any(first.cells[width:]) or (
        len(first.cells) < width and any(any(row.cells[len(first.cells) :]) for row in body)
    ):
        raise InputError(
            f"{path}, line {first.line} has {len(first.cells)} cells, and most lines have {width}; "
            f"correct it, or start below it with --skip {first.line}"
        )
    header = row_names or layout.header
    if header is None:
        header = _is_header(path, first, body)
    if header and not body:
        raise InputError(f"{path} is empty: it has no rows of data below line {first.line}")

    notes = [f"cells are separated by {delimiter}s"]
    if offset:
        notes.append(
            f"skipped down to line {offset}, {'the last comment' if comments else 'as asked'}"
        )
    notes += [
        f"skipped line {record.line} above the table: {quoted(' '.join(record.cells).strip())}"
        for record in records[:start]
        if record.filled
    ]
    if header:
        notes.append(f"line {first.line} is the header")
        names, above = (first.cells + [""] * width)[:width], first.line
    else:
        notes.append("there is no header, so columns are numbered from 1")
        names, above = [""] * width, records[start - 1].line if start else offset
        row_names = all(_QUOTED_ROW_NUMBER.match(line) for line in head[above - offset :])
    line = head[first.line - offset - 1] if header else None
    return Shape(_ALL_DELIMITERS[delimiter], names, above, notes, line, row_names)


def _comments(head: list[str], layout: Layout) -> int:
    """How many lines at the top start with #, without the last if that is the table's first."""
    top = list(takewhile(lambda line: line.startswith("#") or not line.strip(), head))
    last = max((index for index, line in enumerate(top) if line.strip()), default=None)
    if last is None or len(top) == len(head):
        return 0
    delimiter = _ALL_DELIMITERS[layout.delimiter or _find_delimiter(head[len(top) :])]
    own = _split([top[last]], delimiter)[0]
    below = [record for record in _split(head[len(top) :], delimiter) if record.filled]
    numbers = [any(map(_is_number, record.cells)) for record in below[:2]]
    if len(own.cells) != _usual_width(below) or numbers == [False, True]:
        return last + 1
    if not any(map(_is_number, own.cells)):
        return last
    # Rows may start with # too, as #N/A or a colour does.
    return last + 1 if top[last].startswith("# ") else 0


def _has_row_names(first: SplitLine, body: list[SplitLine]) -> bool:
    """Whether a header lacks one cell because the rows start with names, as R writes them."""
    if not body or any(len(row.cells) != len(first.cells) + 1 for row in body):
        return False
    names = [row.cells[0] for row in body]
    return (
        all(map(_is_word, first.cells))
        and any(row.cells[-1] for row in body)
        and len(set(names)) == len(names)
        and (all(map(str.isdigit, names)) or not any(map(_is_number, names)))
        and any(map(_is_number, body[0].cells))
    )


def _split(lines: list[str], delimiter: str, offset: int = 0) -> list[SplitLine]:
    if delimiter == " ":
        # NumPy and gnuplot write "# " before a header.
        lines = [line.strip().removeprefix("# ") for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [SplitLine(offset + reader.line_num, [cell.strip() for cell in row]) for row in reader]


def _usual_width(records: list[SplitLine]) -> int:
    """The commonest number of cells; of equally common ones, the lowest in the file."""
    widths = Counter(len(record.cells) for record in reversed(records) if record.filled)
    return widths.most_common(1)[0][0] if widths else 0


def _find_delimiter(head: list[str]) -> Delimiter:
    """The one that splits most lines alike and, of those, leaves most cells as numbers."""
    scores = {}
    for name, delimiter in DELIMITERS.items():
        try:
            records = [record for record in _split(head, delimiter) if record.filled]
        except csv.Error:  # A long line that this delimiter leaves in one piece.
            continue
        width = _usual_width(records)
        cells = [cell for record in records if len(record.cells) == width for cell in record.cells]
        if width > 1:
            filled = [cell for cell in cells if cell]
            scores[name] = (sum(map(_is_number, filled)) / len(filled), len(cells) // width)
    if scores:
        return max(scores, key=scores.__getitem__)
    return "space" if _usual_width(_split(head, " ")) > 1 else "comma"


def _preamble(records: list[SplitLine]) -> int:
    """How many records are titles: lone phrases, and short lines that a blank one sets apart."""
    full = max((record.filled for record in records), default=0)
    length, pending = 0, False
    for index, record in enumerate(records[:_LONGEST_PREAMBLE]):
        if record.filled and (record.filled == full or not _is_word(record.cells[0])):
            break
        pending = record.filled > 1 or (pending and record.filled == 1)
        if not pending:
            length = index + 1
    return length


def _is_header(path: Path, first: SplitLine, body: list[SplitLine]) -> bool:
    if not body:
        return not any(map(_is_number, first.cells))
    width = _usual_width(body)
    below = zip(*(row.cells for row in body if len(row.cells) == width), strict=True)
    columns = [(cell, column) for cell, column in zip(first.cells, below, strict=False) if cell]
    numeric = [(cell, column) for cell, column in columns if _mostly_numbers(column)]
    tops = [cell for cell, _ in numeric]
    if tops == [str(j) for j in range(max(2, len(tops)))]:
        # pandas names columns 0, 1, 2, ... Above whole numbers, that is as likely a row.
        if not first.cells[0]:
            return True
        if all(cell.isdigit() for _, column in numeric for cell in column):
            return False
    elif numeric:
        if not any(map(_is_word, tops)) and not _may_be_names(numeric):
            return False
        if not any(map(_is_number, tops)):
            return True
    else:
        recurring = sum(cell in column for cell, column in columns)
        if recurring == 0 or 2 * recurring > len(columns):
            return recurring == 0
    raise InputError(
        f"{path}, line {first.line} ({quoted(' '.join(first.cells))}) could be a header or a row "
        "of data; say which with --header or --no-header"
    )


def _may_be_names(columns: list[tuple[str, tuple[str, ...]]]) -> bool:
    """Whether the numbers on top are unlike the rows below, as years or wavelengths are."""
    cells = [(top, *column) for top, column in columns]
    numbers = np.array([[_as_float(cell) for cell in column] for column in cells]).T
    top, body = numbers[0], numbers[1:]
    with np.errstate(all="ignore"):
        rises = np.diff(numbers)
        ordered = np.abs(np.sign(rises).sum(axis=1)) == len(top) - 1
        whole = (numbers % 1 == 0).all(axis=1)
        patterns: list[Any] = [
            whole & ordered[0] & (len(top) >= 3),
            ordered & (len(top) >= 6),
            ordered & (len(top) >= 3) & np.isclose(rises, rises[:, :1], rtol=0.02).all(axis=1),
            whole & ((numbers >= 1800) & (numbers <= 2100)).all(axis=1),
        ]
        low, high = np.fmin.reduce(body), np.fmax.reduce(body)
        apart = np.maximum(low - top, top - high) > 3 * (high - low)
    if len(top) > 1 and len(body) >= 4 and (apart.all() or (ordered[0] and apart.mean() > 0.5)):
        return True
    return (
        len(top) > 1 and len(body) > 1 and any(rows[0] and not rows[1:].any() for rows in patterns)
    )


def _as_float(cell: str) -> float:
    return float(cell.replace(",", ".")) if _is_number(cell) else np.nan


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    return sum(map(_is_number, cells)) > sum(map(_is_word, cells))


def _is_number(cell: str) -> bool:
    return _NUMBER.match(cell) is not None


def _is_word(cell: str) -> bool:
    return not _is_number(cell) and cell.lower() not in MISSING
