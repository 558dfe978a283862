"""The sizes past which a file is refused, before it is loaded."""

from pathlib import Path

from tailaudit.base.errors import InputError

MOST_BYTES = 2 * 10**9
#: Of the formats whose libraries make a Python object of each cell.
MOST_BYTES_AS_OBJECTS = 2 * 10**8
LONGEST_LINE = 10**6
MOST_CELLS = 2 * 10**8
#: Of a data matrix, after one-hot encoding: its covariance is diagonalised.
MOST_COLUMNS = 5_000
MOST_CATEGORIES = 200
#: Of a log's runs, and of its different steps: each takes far more memory than a cell.
MOST_RUNS_OR_STEPS = 10**7
#: Of a log with a run in each row or column.
MOST_LOG_COLUMNS = 50_000
#: Of a log that is not one array: each value is held with its run and its step.
MOST_LOGGED_VALUES = MOST_CELLS // 3
#: How many cells are worked on at a time, where a file is not held whole.
BLOCK_CELLS = 2**20
BLOCK_BYTES = 2**23


def check_bytes(path: Path, size: int, *, unpacked: bool = False, most: int | None = None) -> None:
    most = most or MOST_BYTES
    if size > most:
        raise InputError(
            f"{path} {'unpacks to at least' if unpacked else 'has'} {size:,} bytes, past the limit "
            f"of {most / 1e9:g} GB; use a part of it"
        )


def long_line(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line} is past the limit of {LONGEST_LINE:,} characters")


def check_size(path: Path, rows: int, columns: int, most_columns: int = MOST_COLUMNS) -> None:
    if rows == 0 or columns == 0:
        raise InputError(f"{path} is empty: it has no rows of data")
    if columns > most_columns:
        raise InputError(
            f"{path} gives {columns:,} columns, past the limit of {most_columns:,}; "
            "use fewer columns"
        )
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{path} gives {rows:,} x {columns:,} cells, past the limit of {MOST_CELLS:,}; "
            "use a part of it"
        )


def check_count(name: object, count: int, what: str, most: int = MOST_RUNS_OR_STEPS) -> None:
    if count > most:
        raise InputError(f"{name} has more {what} than the limit of {most:,}; use a part of it")
