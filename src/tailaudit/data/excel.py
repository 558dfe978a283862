"""A sheet of an .xlsx workbook, copied to CSV so that its title and header are found alike."""

import csv
import re
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

from tailaudit.base.data_limits import MOST_BYTES_AS_OBJECTS, check_bytes, check_size
from tailaudit.data.source import Source, reading

_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]+)([0-9]+):\1([0-9]+)"')


def sheet_as_csv(source: Source, wanted: str | None) -> tuple[Source, str]:
    """The copy, with a line for each row, and the sheet's name. Formulas give their last value."""
    from openpyxl import load_workbook
    from openpyxl.utils import column_index_from_string

    # On a damaged file, this library raises errors of any type. It warns of styles.
    with reading(source.path, Exception), warnings.catch_warnings(action="ignore"):
        with ZipFile(source.file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_bytes(source.path, size, unpacked=True, most=MOST_BYTES_AS_OBJECTS)
        with (
            source.file.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Many programs store wrong ones.
            filled = [s.title for s in book.worksheets if any(map(_filled, s.values))]
            name = source.choose(filled, wanted, "sheets with cells")
            rows, width = [], 1
            for row in book[name].values:
                rows.append(row := _filled(row))
                width = max(width, len(row))
                check_size(source.path, len(rows), width, most_columns=width)
            # pandas merges an index's equal cells. Read row by row, a sheet does not tell of that.
            with book[name]._get_source() as xml:
                merged = _MERGED_DOWN.findall(xml.read())
            for letters, first, last in merged:
                j = column_index_from_string(letters.decode()) - 1
                top, *below = rows[int(first) - 1 : int(last)] or [[]]
                for row in below:
                    if j < len(row) and row[j] is None:
                        row[j : j + 1] = top[j : j + 1] or [None]
    margin = min(next(j for j, cell in enumerate(row) if cell is not None) for row in rows if row)
    copy = source.spare_file()
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows((row + [None] * width)[margin:width] for row in rows)
    return replace(source, file=copy, size=copy.stat().st_size), name


def _filled(row: Sequence) -> list:
    """The cells up to the last that has a value, with truth values as 0 and 1."""
    cells = [int(cell) if isinstance(cell, bool) else cell for cell in row]
    while cells and cells[-1] is None:
        cells.pop()
    return cells
