"""From a table to the matrix that the audits run on. Every change is noted."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from tailaudit.base.data_limits import MOST_CATEGORIES, check_size
from tailaudit.base.data_options import Layout, Preparation
from tailaudit.base.errors import InputError
from tailaudit.data.read import read_table
from tailaudit.data.table import MISSING, WARNING, Table, listed, quoted
from tailaudit.data.totals import labelled, summary_rows

# A standardised row this short is the mean, up to rounding.
_STANDARDISED_ZERO = 1e-12
# Relative errors that some arithmetic leaves, in double and in single precision.
_ROUNDING, _SINGLE_ROUNDING = 1e-14, 5e-7
_FEWEST_ROWS_TO_TELL = 5
_WRAPPED = re.compile(r"^[\w.]+\(\[*[-+]?\.?\d.*\)$")
_INDEX_NAME = re.compile(r"(?i:^(unnamed: \d+|level_\d+|index|idx|row)$|(^|[ _.])id$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class Dataset:
    """`matrix` is `[row, column]`, finite, and has no zero row."""

    format: str
    matrix: np.ndarray
    columns: list[str]
    notes: list[str]


def load_dataset(path: Path, layout: Layout, preparation: Preparation) -> Dataset:
    table = read_table(path, layout)
    notes = list(table.notes)
    if (totals := summary_rows(table)).any():
        notes.append(_dropped(table, np.flatnonzero(totals), "rows that sum up the others"))
        table = table.rows(~totals)
    elif (named := labelled(table, 0))[-1] and named.sum() == 1:
        notes.append(
            f"{WARNING}{table.unit} {table.places[-1]} is named like a summary, but is no sum or "
            "mean of the other rows, so it is used as data"
        )
    used = _used_columns(table, preparation, notes)
    declared = {table.find(name, "--categorical") for name in preparation.categorical}
    declared |= set(table.categorical)
    numeric = pd.DataFrame(
        {j: _numbers(table, j) for j in used if not (j in declared or table.holds_words(j))},
        range(len(table.places)),
        copy=False,
    )
    rows = _complete_rows(table, numeric, preparation.drop_missing, notes)
    categories = {j: _categories(table, j, rows) for j in used if j not in numeric}
    for j in sorted(categories.keys() - declared):
        _require_one_spelling(table, j, categories[j], rows)
        _require_real_categories(table, j, categories[j])
    indicators = sum(len(found.categories) for found in categories.values())
    check_size(path, len(rows), numeric.shape[1] + indicators)

    blocks, columns = [], []
    for j in used:
        name = table.names[j] or str(j + 1)
        if j in numeric:
            blocks.append(numeric[j].to_numpy()[rows, None])
            columns.append(name)
        else:
            blocks.append(encoded := pd.get_dummies(categories[j], prefix=name, prefix_sep="="))
            columns += list(encoded)
    notes += _encoding_notes(table, categories)
    matrix = np.hstack(blocks, dtype=float)

    notes += [
        f"{WARNING}column {table.title(j)} looks like the rows' numbers, and is used as data; "
        f"leave it out with --drop {table.argument(j)}"
        for j, values in numeric.items()
        if _numbers_the_rows(table.names[j], values.to_numpy()[rows], is_first=j == 0)
    ]
    constant, nearly = _constant_columns(matrix)
    if constant.any():
        names = [quoted(columns[j]) for j in np.flatnonzero(constant)]
        notes.append(f"constant columns, kept: {listed(names)}")
    if preparation.standardise:
        notes += [
            f"{WARNING}column {quoted(columns[j])} may vary only by rounding, which standardising "
            f"magnifies; if so, leave it out with --drop {shlex.quote(columns[j])}"
            for j in np.flatnonzero(nearly)
        ]
        matrix = _standardised(matrix, constant)
        notes.append("standardised each column to mean 0 and, unless constant, variance 1")
    zero = np.abs(matrix).max(axis=1) <= (_STANDARDISED_ZERO if preparation.standardise else 0)
    if zero.any():
        if not preparation.drop_zero_rows:
            raise InputError(
                f"{table.where(rows[zero][0])} is all zero"
                f"{' once standardised' * preparation.standardise}, so it cannot be scaled to unit "
                f"length; leave out such rows ({zero.sum():,}) with --drop-zero-rows"
            )
        notes.append(_dropped(table, rows[zero], "zero rows"))
        matrix = matrix[~zero]
    if min(matrix.shape) < 2:
        raise InputError(
            f"{path} leaves a {len(matrix)} x {matrix.shape[1]} matrix; "
            "an audit needs at least two rows and two columns"
        )
    return Dataset(table.format, matrix, columns, notes)


def _used_columns(table: Table, preparation: Preparation, notes: list[str]) -> list[int]:
    dropped = {
        table.find(name, "--drop") for name in preparation.drop if name not in table.left_out
    }
    if dropped:
        notes.append(f"dropped columns: {listed([table.title(j) for j in sorted(dropped)], 30)}")
    asked_for = {table.find(name, "--categorical") for name in preparation.categorical}
    if index := sorted(set(table.index) - dropped - asked_for):
        notes.append(f"left out the rows' names, column {listed([table.title(j) for j in index])}")
    used = [j for j in range(len(table.names)) if j not in dropped and j not in index]
    if not used:
        raise InputError(f"{table.path}: every column is dropped")
    for j in used:
        # What pandas and R write for their index, unless told not to.
        name = table.names[j]
        unnamed = (j == 0 and not name and any(table.names)) or name.startswith("__index_level_")
        if unnamed and j not in table.index:
            raise InputError(
                f"{table.path}: column {j + 1} has no name, like a saved row index; "
                f"name it, or leave it out with --drop {table.position(j)}"
            )
    return used


def _numbers(table: Table, j: int) -> np.ndarray:
    place = table.position(j)
    values = table.numbers(
        j, f"; for the whole column, give --drop {place} or --categorical {place}"
    )
    if np.isnan(values).all():
        raise InputError(
            f"{table.path}: column {table.title(j)} has no values; leave it out with --drop {place}"
        )
    if np.isinf(values).any():
        raise InputError(
            f"{table.where(int(np.isinf(values).argmax()), j)}: the number is infinite; correct it"
        )
    return values


def _complete_rows(
    table: Table, numeric: pd.DataFrame, drop_missing: bool, notes: list[str]
) -> np.ndarray:
    rows = np.flatnonzero(missing := numeric.isna().any(axis=1))
    if len(rows) and not drop_missing:
        column = numeric.iloc[rows[0]].isna().idxmax()
        raise InputError(
            f"{table.where(rows[0], column)}: the number is missing; fill it in, "
            f"or leave out such rows ({len(rows):,}) with --drop-missing"
        )
    if missing.all():
        raise InputError(f"{table.path}: every row has a missing number; drop the emptiest columns")
    if len(rows):
        notes.append(_dropped(table, rows, "rows with a missing number"))
    return np.flatnonzero(~missing)


def _categories(table: Table, j: int, rows: np.ndarray) -> pd.Categorical:
    found = pd.Categorical(table.text(j).take(rows).to_pandas())
    if len(found.categories) > MOST_CATEGORIES:
        raise InputError(
            f"{table.path}: column {table.title(j)} has {len(found.categories):,} categories, past "
            f"the limit of {MOST_CATEGORIES}; leave it out with --drop {table.position(j)}"
        )
    return found


def _require_one_spelling(table: Table, j: int, found: pd.Categorical, rows: np.ndarray) -> None:
    spellings: dict[str, str] = {}
    for value in found.categories:
        other = spellings.setdefault(normalize("NFKC", value).casefold().strip(" ."), value)
        if other != value:
            raise InputError(
                f"{table.where(rows[found == value][0], j)}: {quoted(value)} may be another "
                f"spelling of {quoted(other)}; correct it, "
                f"or keep both with --categorical {table.position(j)}"
            )


def _require_real_categories(table: Table, j: int, found: pd.Categorical) -> None:
    """Names of rows and numbers in a wrapper, such as tensor(1.5), are words but no categories."""
    wrapped = [value for value in found.categories if _WRAPPED.search(value)]
    if len(found.categories) == len(found) >= _FEWEST_ROWS_TO_TELL:
        problem = f"every row is its own category, such as {quoted(found.categories[0])}"
    elif 2 * len(wrapped) > len(found.categories):
        problem = f"{quoted(wrapped[0])} looks like a number in a wrapper"
    else:
        return
    raise InputError(
        f"{table.path}, column {table.title(j)}: {problem}; write plain numbers, "
        f"leave it out with --drop {table.position(j)}, "
        f"or encode it with --categorical {table.position(j)}"
    )


def _numbers_the_rows(name: str, values: np.ndarray, is_first: bool) -> bool:
    if (values % 1).any():
        return False
    if _INDEX_NAME.search(name):
        return True
    # Different whole numbers that leave no gap, that rise, or that stand where an index does.
    if len(values) < _FEWEST_ROWS_TO_TELL:
        return False
    with np.errstate(over="ignore"):
        gaps = np.diff(np.sort(values))
        rising = ((gaps if is_first else np.diff(values)) > 0).all()
    return bool((gaps == 1).all() or (rising and len(values) >= 2 * _FEWEST_ROWS_TO_TELL))


def _constant_columns(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which columns are constant up to rounding, and which others might be."""
    low, high = matrix.min(axis=0), matrix.max(axis=0)
    size, half_spread = np.maximum(-low, high), high / 2 - low / 2
    # Whole numbers are exact, however close they are for their size.
    exact = (low % 1 == 0) & (high % 1 == 0) & (size < 2**53)
    constant = (low == high) | (~exact & (half_spread <= _ROUNDING * size))
    nearly = ~exact & (half_spread <= _SINGLE_ROUNDING * size)
    nearly |= size <= _ROUNDING * min(1, size.max())
    return constant, nearly & ~constant


def _encoding_notes(table: Table, categories: dict[int, pd.Categorical]) -> list[str]:
    sizes = [f"{table.title(j)} ({len(found.categories)})" for j, found in categories.items()]
    notes = [f"one-hot encoded columns (categories): {listed(sizes, 30)}"] if sizes else []
    return notes + [
        f"{quoted(value)} is a category of column {table.title(j)}; rows with it: {count:,}"
        for j, found in categories.items()
        for value, count in found.value_counts().items()
        if value.lower() in MISSING
    ]


def _standardised(matrix: np.ndarray, constant: np.ndarray) -> np.ndarray:
    # Scaled first, by a power of two and so exactly: squares of huge numbers would overflow.
    matrix = np.ldexp(matrix, -np.frexp(np.abs(matrix).max(axis=0))[1])
    matrix -= matrix.mean(axis=0)
    matrix[:, constant] = 0
    matrix /= np.where(constant, 1, matrix.std(axis=0))
    return matrix


def _dropped(table: Table, rows: np.ndarray, what: str) -> str:
    return f"dropped {what}: {len(rows):,} ({table.unit} {listed(table.places[rows].tolist())})"
