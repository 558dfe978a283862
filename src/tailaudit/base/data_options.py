"""What a user can say about a file. Importing this imports no reader."""

import re
from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal["point", "comma"]
Delimiter = Literal["tab", "semicolon", "comma", "pipe", "space"]
RunsIn = Literal["rows", "columns"]


@dataclass(frozen=True)
class Layout:
    """How a table is written. What is None is worked out from the file."""

    delimiter: Delimiter | None = None
    decimal: DecimalMark | None = None
    header: bool | None = None
    skip: int | None = None
    table: str | None = None  # the array or sheet, in a file that holds several


@dataclass(frozen=True)
class Preparation:
    """How a table becomes a matrix. Columns are given by name, or by position from 1."""

    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    drop_missing: bool = False
    drop_zero_rows: bool = False
    standardise: bool = False


@dataclass(frozen=True)
class LogColumns:
    """Where a log has its runs, steps and values. What is None is worked out from the file.

    Columns are given by name, or by position from 1. `where` holds conditions COLUMN=VALUE.
    """

    run: str | None = None
    t: str | None = None
    value: str | None = None
    runs_in: RunsIn | None = None
    where: tuple[str, ...] = ()
    number_rows: bool = False
    t_offset: int = 0


def column_names(given: object) -> tuple[str, ...]:
    """Names or positions, given as a list or with commas between them."""
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return tuple(name.strip() for item in items for name in str(item).split(",") if name.strip())


def in_config_terms(message: str) -> str:
    """The readers' messages name options of `tailaudit data`; the workflow has keys for them."""
    message = message.replace("--header or --no-header", "data_header=true or data_header=false")
    message = re.sub(r"--(drop|categorical|skip|decimal|table|k) ", r"data_\1=", message)
    return re.sub(r"--(drop-[a-z-]+)", lambda m: f"data_{m[1].replace('-', '_')}=true", message)
