"""The formats whose columns have names and types: Parquet, JSON Lines and ARFF."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from tailaudit.base.data_limits import (
    BLOCK_CELLS,
    LONGEST_LINE,
    MOST_BYTES_AS_OBJECTS,
    check_bytes,
    check_size,
    long_line,
)
from tailaudit.base.errors import InputError
from tailaudit.data.source import Source, reading
from tailaudit.data.table import Table, quoted

_PARQUET_BUFFER_BYTES = 2**16  # for each column
_JSON_BLOCK_BYTES = 2**17
#: What pandas calls an index that has no name.
INDEX = "__index_level_0__"
Records = list[dict[str, Any]]


def read_parquet(source: Source, most_columns: int) -> Iterator[Table]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(source.file, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False) as file:
        width = file.metadata.num_columns
        check_size(source.path, file.metadata.num_rows, width, most_columns)
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        counted = _range_index(index, file.metadata.num_rows)
        batches = file.iter_batches(max(1, BLOCK_CELLS // width), use_threads=False)
        for table in _tables(source, batches):
            table = replace(table, index=[j for j, name in enumerate(table.names) if name in index])
            if counted and counted["name"] not in table.names:
                labels = counted["start"] + counted["step"] * (table.places - 1)
                table = replace(
                    table,
                    names=[*table.names, str(counted["name"] or INDEX)],
                    columns=[*table.columns, pa.chunked_array([labels])],
                    index=[len(table.names)],
                )
            yield table


def _range_index(index: list[Any], rows: int) -> dict[str, Any] | None:
    """The ends of an evenly spaced index, which are all that pandas stores, unless trivial."""
    for entry in index:
        if isinstance(entry, dict) and entry["kind"] == "range":
            labels = range(entry["start"], entry["stop"], entry["step"])
            says_more = entry["name"] is not None or labels not in (range(rows), range(1, rows + 1))
            # Another program may have kept the description and dropped some rows.
            if says_more and len(labels) == rows:
                return entry
    return None


def read_json_lines(source: Source, most_columns: int) -> Iterator[Table]:
    """A row for each line. Nested keys are joined by a point."""
    parts, lines, rows = [], [], 0
    for records, numbers in json_objects(source):
        columns = json_columns(records) or {"": pa.nulls(len(records))}
        check_size(source.path, rows := rows + len(records), len(columns), most_columns)
        parts.append(pa.table(columns))
        lines.append(np.array(numbers, np.int32))
    types: dict[str, set[pa.DataType]] = {}
    for field in chain.from_iterable(part.schema for part in parts):
        types.setdefault(field.name, set()).add(field.type)
    check_size(source.path, rows, len(types), most_columns)
    shared = {name: _shared_type(kinds) for name, kinds in types.items()}
    parts = [
        part.cast(pa.schema((name, shared[name]) for name in part.column_names), safe=False)
        for part in parts
    ]
    table = pa.concat_tables(parts, promote_options="default")
    if shared.get("") == pa.null():
        table = table.drop_columns("")
    check_size(source.path, rows, table.num_columns, most_columns)
    places, size = np.concatenate(lines), max(1, BLOCK_CELLS // table.num_columns)
    for start in range(0, rows, size):
        block, own = table.slice(start, size).combine_chunks(), places[start : start + size]
        yield Table(source.path, source.format, block.column_names, block.columns, own, "line")


def json_columns(records: Records) -> dict[str, pa.Array]:
    """A key that a record lacks is a null cell, and JSON's `null` is an empty text.

    pandas writes NaN as `null`, while a lacking key only says that nothing was logged.
    """
    columns: dict[str, pa.Array] = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        cells = list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, cells))
        if type(None) in kinds and any(record.get(key, 0) is None for record in records):
            cells = ["" if record.get(key, 0) is None else record.get(key) for record in records]
            kinds.add(str)
        if dict in kinds:
            inner = json_columns([cell if isinstance(cell, dict) else {} for cell in cells])
            columns |= {f"{key}.{name}": column for name, column in inner.items()}
            cells = [None if isinstance(cell, dict) else cell for cell in cells]
        if (kinds := kinds - {type(None)}) != {dict}:
            columns[key] = _column(cells, kinds - {dict})
    return columns


def _column(cells: list[Any], kinds: set[type]) -> pa.Array:
    """Cells of several types become text, and are then read as those of a CSV file are."""
    if kinds <= {int, float} or kinds == {bool}:
        with suppress(OverflowError, pa.ArrowInvalid):  # Whole numbers may be of any size.
            return pa.array(cells)
    return pa.array([cell if cell is None else str(cell).strip() for cell in cells], pa.string())


def _shared_type(types: set[pa.DataType]) -> pa.DataType:
    types = types - {pa.null()} or types
    if len(types) == 1:
        return next(iter(types))
    return pa.float64() if types == {pa.int64(), pa.float64()} else pa.string()


def json_objects(source: Source) -> Iterator[tuple[Records, list[int]]]:
    """Blocks of records, and the line of each."""
    # Arrow's reader refuses NaN and Infinity, which Python writes for a run that diverged.
    from pydantic_core import from_json

    number = 0
    with source.file.open(encoding="utf-8-sig") as file:
        while lines := file.readlines(_JSON_BLOCK_BYTES):
            if len(lines[-1]) > LONGEST_LINE:
                raise long_line(source.path, number + len(lines))
            records, numbers = [], []
            for line in lines:
                number += 1
                try:
                    record = from_json(line)
                except ValueError:
                    record = None
                if isinstance(record, dict):
                    records.append(record)
                    numbers.append(number)
                elif line.strip():
                    raise InputError(
                        f"{source.path}, line {number} ({quoted(line.strip())}) is not a whole "
                        "JSON object; correct or delete it"
                    )
            if records:
                yield records, numbers


def read_arff(source: Source, most_columns: int) -> Iterator[Table]:
    from scipy.io import arff

    check_bytes(source.path, source.size, most=MOST_BYTES_AS_OBJECTS)
    # On a damaged file, this library raises errors of any type.
    with reading(source.path, Exception):
        # SciPy keeps categories as ASCII, so other characters pass through it as references.
        text = source.file.read_text("utf-8-sig").encode("ascii", "xmlcharrefreplace").decode()
        records, attributes = arff.loadarff(StringIO(text))
        names = attributes.names()
        check_size(source.path, len(records), len(names), most_columns)
        columns = [
            _categories(records[name]) if kind == "nominal" else pa.array(records[name])
            for name, kind in zip(names, attributes.types(), strict=True)
        ]
    return _tables(source, [pa.record_batch(columns, list(map(_unescaped, names)))])


def _categories(cells: np.ndarray) -> pa.DictionaryArray:
    known, codes = np.unique(cells.astype(str), return_inverse=True)
    return pa.DictionaryArray.from_arrays(codes, list(map(_unescaped, known.tolist())))


def _unescaped(text: str) -> str:
    return re.sub(r"&#(\d+);", lambda match: chr(int(match[1])), text)


def _tables(source: Source, batches: Iterable[pa.RecordBatch]) -> Iterator[Table]:
    first = 1
    for batch in filter(len, batches):
        columns = pa.table(batch).columns
        yield Table(
            source.path,
            source.format,
            batch.column_names,
            [c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in columns],
            np.arange(first, first + len(batch)),
            categorical=[j for j, c in enumerate(columns) if pa.types.is_dictionary(c.type)],
        )
        first += len(batch)
