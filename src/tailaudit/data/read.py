"""Users' files as tables, in whichever format they are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from tailaudit.base.data_limits import BLOCK_BYTES, MOST_COLUMNS, MOST_LOG_COLUMNS
from tailaudit.base.data_options import Layout
from tailaudit.base.errors import InputError
from tailaudit.data.arrays import ARRAY_FORMATS, Arrays
from tailaudit.data.delimited import read_delimited
from tailaudit.data.documents import read_json
from tailaudit.data.excel import sheet_as_csv
from tailaudit.data.layout import Shape, find_shape, read_head
from tailaudit.data.libsvm import looks_like_libsvm, read_libsvm
from tailaudit.data.source import FORMATS, TEXT, Source, open_source, reading
from tailaudit.data.table import Table, quoted
from tailaudit.data.typed import read_arff, read_json_lines, read_parquet

_TYPED = {"Parquet": read_parquet, "JSON Lines": read_json_lines, "ARFF": read_arff}
# More files than this are not unpacked side by side.
_FILES_AT_A_TIME = 500


def read_table(path: Path, layout: Layout) -> Table:
    blocks = list(read_blocks([path], layout, whole=True))
    columns = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
        for parts in zip(*(block.columns for block in blocks), strict=True)
    ]
    return replace(blocks[0], columns=columns, places=np.concatenate([b.places for b in blocks]))


def open_sources(paths: Sequence[Path]) -> Iterator[list[Source]]:
    """The files in order, about a block's worth at a time. Each list lasts until the next."""
    done = 0
    while done < len(paths):
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            sources, size = [], 0
            for path in paths[done : done + _FILES_AT_A_TIME]:
                sources.append(open_source(path, Path(scratch)))
                if (size := size + sources[-1].size) > BLOCK_BYTES:
                    break
            done += len(sources)
            yield sources


def read_blocks(
    paths: Sequence[Path], layout: Layout, *, whole: bool = False, is_log: bool = False
) -> Iterator[Table]:
    """The files' rows, a block at a time. `whole` says that the caller will hold them all.

    Small text files that are written alike share a block, which is far faster than one each.
    """
    most_columns = MOST_LOG_COLUMNS if is_log else MOST_COLUMNS
    shape: Shape | None = None
    alike: list[Source] = []

    def take_alike() -> Iterable[Table]:
        taken, alike[:] = list(alike), []
        return read_delimited(taken, shape, layout, whole, most_columns) if taken and shape else ()

    for sources in open_sources(paths):
        for source in sources:
            if source.format == TEXT and shape and shape.fits(source):
                alike.append(source)
                continue
            yield from take_alike()
            if source.format == TEXT:
                head = read_head(source, layout.skip or 0)
                _refuse_misnamed(source, head)
                if layout.delimiter or not looks_like_libsvm(head):
                    with reading(source.path):
                        shape, alike[:] = find_shape(source.path, head, layout), [source]
                    continue
            with reading(source.path):
                yield from _read_other(source, layout, most_columns, is_log)
        yield from take_alike()


def _refuse_misnamed(source: Source, head: list[str]) -> None:
    """Below their first lines these look like tables, and triplets would become the data."""
    for start, suffix in (("%%matrixmarket", ".mtx"), ("@relation", ".arff")):
        if any(line.lower().startswith(start) for line in head):
            raise InputError(f"{source.path} is {FORMATS[suffix]}; end its name in {suffix}")


def _read_other(source: Source, layout: Layout, most_columns: int, is_log: bool) -> Iterator[Table]:
    if source.format == TEXT:
        yield read_libsvm(source, layout.skip or 0)
    elif source.format in ARRAY_FORMATS:
        yield Arrays(source).table(layout.table)
    elif source.format == "JSON":
        table = read_json(source, layout.table, most_columns, is_log)
        yield replace(table, decimal=layout.decimal or "point")
    elif source.format in _TYPED:
        for table in _TYPED[source.format](source, most_columns):
            yield replace(table, decimal=layout.decimal or "point")
    else:
        copy, sheet = sheet_as_csv(source, layout.table)
        layout = replace(layout, delimiter="comma")
        shape = find_shape(source.path, read_head(copy, layout.skip or 0), layout)
        shape = replace(shape, notes=[f"read the sheet {quoted(sheet)}", *shape.notes[1:]])
        for table in read_delimited([copy], shape, layout, True, most_columns):
            yield replace(table, format=source.format, unit="row")
