"""The tables in a JSON document: lists of records, and lists of numbers side by side."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from tailaudit.base.data_limits import MOST_BYTES_AS_OBJECTS, check_bytes, check_size
from tailaudit.base.errors import InputError
from tailaudit.data.source import Source, reading
from tailaudit.data.table import STEP_NAME, Table, quoted
from tailaudit.data.typed import INDEX, Records, json_columns, json_objects

_NAMES_A_RUN = re.compile(r"(?i)((runs?|seeds?|trials?|reps?)[ _.=-]?)?\d+(\.|$)")


def read_json(source: Source, wanted: str | None, most_columns: int, is_log: bool) -> Table:
    """The document's one table, or the one whose key is `wanted`."""
    tables = find_tables(source)
    timed = [name for name, records in tables.items() if has_steps(records)]
    # Beside a log there may be settings that happen to be lists.
    names = timed if timed and wanted is None else list(tables)
    are_several, notes = wanted is None and len(names) > 1, []
    if are_several and all(_is_series(tables[name]) for name in names):
        records = [record for name in names for record in tables[name]]
    elif are_several and all(map(_NAMES_A_RUN.match, names)):
        records = [{"run": name} | record for name in names for record in tables[name]]
    else:
        name = source.choose(names, wanted, "lists of records or of numbers")
        records, notes = tables[name], [f"read the records under {quoted(name)}"] * (name != ".")
        if is_log and timed and name not in timed:
            records = _with_steps(records, [tables[other] for other in timed], source)
    check_size(source.path, len(records), len(set(chain.from_iterable(records))), most_columns)
    columns = json_columns(records)
    return Table(
        source.path,
        source.format,
        list(columns),
        [pa.chunked_array([column]) for column in columns.values()],
        np.arange(1, len(records) + 1),
        "record",
        notes=notes,
        index=[j for j, name in enumerate(columns) if name == INDEX],
    )


def find_tables(source: Source) -> dict[str, Records]:
    """The document's tables, by their keys joined by points. The top level is called '.'."""
    check_bytes(source.path, source.size, most=MOST_BYTES_AS_OBJECTS)
    with reading(source.path, RecursionError, TypeError):
        text = source.file.read_text("utf-8-sig")
        try:
            document = json.loads(text, object_hook=_unwrapped)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            # Detectron2 and MMDetection write an object on each line of a .json file.
            document = [record for records, _ in json_objects(source) for record in records]
        return {name or ".": records for name, records in _tables(document, "") if any(records)}


def has_steps(records: Records) -> bool:
    """Whether some key is named as steps are."""
    return any(map(STEP_NAME.search, set(chain.from_iterable(records))))


def _with_steps(records: Records, timed: list[Records], source: Source) -> Records:
    """With the steps that the document keeps elsewhere, of which just one list must fit."""
    is_matrix = all(map(str.isdigit, records[0]))
    clocks = [
        [{key: cell for key, cell in row.items() if STEP_NAME.search(key)} for row in rows]
        for rows in timed
        if len(rows) == len(records) or (is_matrix and len(rows) == len(records[0]))
    ]
    if clocks and all(clock == clocks[0] for clock in clocks):
        if len(clocks[0]) == len(records):
            return [step | record for step, record in zip(clocks[0], records, strict=True)]
        header = [" ".join(map(str, step.values())).removesuffix(".0") for step in clocks[0]]
        if len(set(header)) == len(header) and all(map(str.isdigit, header)):
            return [dict(zip(header, record.values(), strict=True)) for record in records]
    raise InputError(
        f"{source.path}: no one list of its steps fits the {len(records):,} values chosen; "
        "save each value beside its step"
    )


def _tables(node: Any, name: str) -> Iterator[tuple[str, Records]]:
    if _is_list_of(node, dict):
        yield name, [row for record in node for row in _rows_of_run(record)]
    elif _is_matrix(node):
        yield name, [{str(j + 1): cell for j, cell in enumerate(row)} for row in node]
    elif _is_vector(node):
        yield name, [{name or "1": cell} for cell in node]
    elif isinstance(node, dict):
        if records := _from_pandas(node) or _side_by_side(node, name):
            yield name, records
        for key, child in node.items():
            if not (records and (_is_vector(child) or INDEX in records[0])):
                yield from _tables(child, f"{name}.{key}" if name else key)


def _side_by_side(node: dict[str, Any], name: str) -> Records:
    """Lists of one length as columns. Sacred's `values` take the name of their metric."""
    vectors = {key: cells for key, cells in node.items() if _is_vector(cells)}
    if len(lengths := set(map(len, vectors.values()))) != 1:
        return []
    if len(vectors) == 1 and has_steps([vectors]):
        # A list of lists beside the steps holds runs, if just one of its axes fits them.
        for key, rows in node.items():
            if _is_matrix(rows) and (len(rows) in lengths) != (len(rows[0]) in lengths):
                runs = zip(*rows, strict=True) if len(rows) in lengths else rows
                vectors |= {f"{number} - {key}": run for number, run in enumerate(runs)}
    keys = [name or key if key in ("values", "value") else key for key in vectors]
    return [dict(zip(keys, row, strict=True)) for row in zip(*vectors.values(), strict=True)]


def _rows_of_run(record: dict[str, Any]) -> Records:
    """The record itself, unless it holds a whole run as lists of steps and values."""
    if not any(isinstance(cell, list) and STEP_NAME.search(key) for key, cell in record.items()):
        return [record]
    return [record | row for row in _side_by_side(record, "")] or [record]


def _from_pandas(node: dict[str, Any]) -> Records:
    """What `to_json` writes by default and with orient="split": the index holds whole numbers."""
    if node.keys() == {"columns", "index", "data"} and _is_vector(node["index"]):
        keys = [INDEX, *map(str, node["columns"])]
        rows = zip(node["index"], node["data"], strict=True)
        records = [dict(zip(keys, [label, *row], strict=True)) for label, row in rows]
    elif _is_list_of(columns := list(node.values()), dict) and all(
        column.keys() == columns[0].keys() and all(map(str.isdigit, column)) for column in columns
    ):
        records = [{INDEX: int(row)} | {k: node[k][row] for k in node} for row in columns[0]]
    else:
        return []
    return records


def _is_series(records: Records) -> bool:
    """Whether it is one metric of Sacred's, or the like: steps, values and perhaps a clock."""
    keys = records[0].keys() - {"timestamps"}
    return len(keys) == 2 and "steps" in keys and not keys & {"values", "value"}


def _is_list_of(node: Any, kind: type) -> bool:
    return isinstance(node, list) and set(map(type, node)) == {kind}


def _is_vector(node: Any) -> bool:
    return isinstance(node, list) and bool(node) and not set(map(type, node)) & {dict, list}


def _is_matrix(node: Any) -> bool:
    return _is_list_of(node, list) and len(set(map(len, node))) == 1 and all(map(_is_vector, node))


def _unwrapped(node: dict[str, Any]) -> Any:
    """Sacred writes a NumPy number as an object that names its class."""
    return node["value"] if "py/object" in node and "value" in node else node
