"""A file's cells, whatever its format, with the place that each came from."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailaudit.base.data_options import DecimalMark
from tailaudit.base.errors import InputError

#: What stands for "no value" in a column of numbers, in lower case.
MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "missing", "<na>")
#: A number with either decimal mark.
NUMBER = r"(?i)^[-+]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
#: The name of a column of steps.
STEP_NAME = re.compile(
    r"(?i)^t$|(^|[^a-z])(step|timestep|iter|iteration|epoch|episode|round|update)s?$"
)
#: Starts a note on input that may have been meant otherwise.
WARNING = "warning: "
_NUMERIC_KINDS = (
    pa.types.is_floating,
    pa.types.is_integer,
    pa.types.is_decimal,
    pa.types.is_boolean,
    pa.types.is_null,
)


@dataclass(frozen=True)
class Table:
    """Columns hold text or numbers. `places` numbers the rows as the user's editor does."""

    path: Path
    format: str
    names: list[str]
    columns: list[pa.ChunkedArray]
    places: np.ndarray
    unit: str = "row"
    decimal: DecimalMark = "point"
    notes: list[str] = field(default_factory=list)
    left_out: Sequence[str] = ()  # what the format itself sets apart from the data
    categorical: Sequence[int] = ()  # columns that the format itself declares to be categories
    index: Sequence[int] = ()  # columns that the format itself declares to name the rows
    # Where the rows are those of several files: the files, and each row's place among them.
    files: Sequence[Path] = ()
    file_of_row: np.ndarray | None = None

    def rows(self, kept: np.ndarray) -> "Table":
        """The rows of this mask."""
        if kept.all():
            return self
        return replace(
            self,
            columns=[column.filter(kept) for column in self.columns],
            places=self.places[kept],
            file_of_row=None if self.file_of_row is None else self.file_of_row[kept],
        )

    def where(self, row: int, column: int | None = None) -> str:
        path = self.path if self.file_of_row is None else self.files[self.file_of_row[row]]
        place = f"{path}, {self.unit} {self.places[row]}"
        return place if column is None else f"{place}, column {self.title(column)}"

    def title(self, column: int) -> str:
        name = self.names[column]
        return str(column + 1) if name in ("", str(column + 1)) else quoted(name)

    def argument(self, column: int) -> str:
        """How to name the column on a command line."""
        name = self.names[column]
        is_plain = name and "," not in name and self.names.count(name) == 1
        return shlex.quote(name) if is_plain else self.position(column)

    def position(self, column: int) -> str:
        """Its number from 1, marked with @ if that is the name of another column."""
        number = str(column + 1)
        return f"@{number}" if number in self.names and number != self.names[column] else number

    def find(self, name: str, option: str) -> int:
        """The column with this name, in any letter case, or at this position from 1."""
        for spelling in (str, str.casefold):
            found = [j for j, own in enumerate(self.names) if spelling(own) == spelling(name)]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both called "
                    f"{quoted(name)}; choose by position, as in {option} {self.position(found[0])}"
                )
        positions = [str(j + 1) for j in range(len(self.names))]
        if (number := name.removeprefix("@")) in positions:
            return positions.index(number)
        known = listed([self.title(j) for j in range(len(self.names))], 15)
        raise InputError(
            f"{self.path} has no column {quoted(name)}; its columns are {known}; "
            f"name one with {option} NAME"
        )

    def text(self, column: int) -> pa.ChunkedArray:
        try:
            return self.columns[column].cast(pa.large_string()).fill_null("")
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise self._wrong_type(column, "text") from None

    def holds_words(self, column: int) -> bool:
        """Whether it is text in which nothing looks like a number, even one with a unit."""
        if not is_text(self.columns[column]):
            return False
        cells = pc.unique(self.text(column))
        numeric = pc.match_substring_regex(cells, r"^[^\pL\pN]{0,3}\pN")
        return not pc.any(numeric).as_py() and not pc.all(_is_missing(cells)).as_py()

    def numbers(self, column: int, way_out: str = "") -> np.ndarray:
        """The column as floats, NaN where a value is missing. Any other word is an error."""
        cells = self.columns[column]
        if any(is_kind(cells.type) for is_kind in _NUMERIC_KINDS):
            return cells.cast(pa.float64(), safe=False).to_numpy()
        if not is_text(cells):
            raise self._wrong_type(column, f"numbers{way_out}")
        cells = self.text(column)
        if self.decimal == "comma":
            # A point would be a thousands separator or a slip, so it must not parse.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            cells = pc.if_else(_is_missing(cells), "nan", cells)
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64()).to_numpy()
        readable = pc.match_substring_regex(cells, NUMBER.replace(",", "") + "|^nan$")
        if (row := pc.index(readable, False).as_py()) >= 0:
            raise InputError(self._not_a_number(row, column, way_out))
        return cells.cast(pa.float64()).to_numpy()

    def numbers_if_any(self, column: int) -> np.ndarray | None:
        """As `numbers`, but None if the column holds anything else."""
        try:
            return self.numbers(column)
        except InputError:
            return None

    def cells(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """These columns' numbers, one column after the other, and which of the cells are empty.

        NA and null count as empty, and NaN does not. True is 1, and false 0.
        """
        kind = self.columns[columns[0]].type
        if len(columns) > 1 and all(self.columns[j].type == kind for j in columns):
            chunks = [chunk for j in columns for chunk in self.columns[j].chunks]
            joined = pa.chunked_array([pa.concat_arrays(chunks)])
            # All at once is faster. If that fails, one at a time tells where.
            with suppress(InputError, IndexError):
                return replace(self, columns=[joined]).cells([0])
        values = [self._numbers_or_truths(j) for j in columns]
        empty = list(map(np.isnan, values))
        for j, mask in zip(columns, empty, strict=True):
            if mask.any():
                cells = replace(self, columns=[self.columns[j].filter(mask)]).text(0)
                mask[mask] = ~pc.match_substring(cells, "nan", ignore_case=True).to_numpy()
        return np.concatenate(values), np.concatenate(empty)

    def _numbers_or_truths(self, column: int) -> np.ndarray:
        try:
            return self.numbers(column)
        except InputError:
            if not is_text(self.columns[column]):
                raise
            cells = pc.utf8_lower(self.text(column))
            for word, number in (("true", "1"), ("false", "0")):
                cells = pc.if_else(pc.equal(cells, word), number, cells)
            if (truths := replace(self, columns=[cells]).numbers_if_any(0)) is None:
                raise
            return truths

    def _wrong_type(self, column: int, wanted: str) -> InputError:
        found = self.columns[column].type
        return InputError(f"{self.path}: column {self.title(column)} holds {found}, not {wanted}")

    def _not_a_number(self, row: int, column: int, way_out: str) -> str:
        cell = self.columns[column][row].as_py()
        problem = f"{self.where(row, column)}: {quoted(cell)} is not a number"
        if set(cell) & set("0123456789") and set(cell) <= set("0123456789+-.,' \xa0\u202f"):
            other = "point" if self.decimal == "comma" else "comma"
            if set(cell) & set(".,") and not cell.endswith("-"):
                return (
                    f"{problem} with a decimal {self.decimal}; remove thousands separators, "
                    f"or give --decimal {other}{way_out}"
                )
        return f"{problem}; correct it{way_out}"


def quoted(text: str) -> str:
    """A user's text, fit for a one-line message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(items: Sequence[object], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def is_text(cells: pa.ChunkedArray) -> bool:
    """Whether the column is stored as text, whatever that says."""
    return cells.type in (pa.string(), pa.large_string(), pa.string_view())


def _is_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    # Not ascii_lower: Arrow 27 garbles with it a column that was sliced and then cast.
    return pc.is_in(pc.utf8_lower(cells), pa.array(MISSING, cells.type))
