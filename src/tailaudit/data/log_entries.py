"""A log's tables, of any shape, as blocks of entries: a run, a step and a value."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.log import LAST_STEP, is_step
from tailaudit.data.log_roles import Roles, find_roles
from tailaudit.data.outcomes import is_outcome
from tailaudit.data.read import read_blocks
from tailaudit.data.table import NUMBER, STEP_NAME, WARNING, Table, listed, quoted
from tailaudit.data.totals import labelled, summary_rows

RANGE_ENDS = ("__MIN", "__MAX")
_WITHOUT_X = "records that do not hold X"
_SUMMARIES = "rows left out as a total, a mean or the like"


@dataclass(frozen=True)
class Entries:
    """Entry i comes from row i % rows of `table`. A run's name may occur twice in `names`."""

    names: pd.Index
    run: np.ndarray
    t: np.ndarray
    values: np.ndarray
    empty: np.ndarray
    table: Table | None = None
    roles: Roles | None = None
    ranges: np.ndarray | None = None  # [2, entry]: the least and the most, if values are means


class TableEntries:
    """Iterates over the entries of these files, and gathers what there is to say about them."""

    def __init__(self, files: Mapping[Path, str], layout: Layout, given: LogColumns) -> None:
        self._files, self._layout, self._given = files, layout, given
        self._roles: dict[tuple[str, ...], Roles] = {}
        self._rows_so_far: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._notes: dict[str, None] = {}
        self._unmatched = ""
        #: What goes before a pattern to choose runs by their names, if the tables name them.
        self.chooses_runs = ""

    @property
    def in_words(self) -> str:
        words = dict.fromkeys(roles.in_words for roles in self._roles.values())
        return "; or ".join(list(words)[:2]) + "".join(f"; where {c}" for c in self._given.where)

    @property
    def clock(self) -> str | None:
        """As `Log` has it."""
        names, roles = next(iter(self._roles.items()))
        if roles.t is not None:
            return names[roles.t]
        return "" if "t is in the header" in roles.in_words else None

    @property
    def notes(self) -> list[str]:
        counts = [f"{what}: {count:,}" for what, count in self._left_out.items() if count]
        return [*list(self._notes)[:12], *counts]

    def __iter__(self) -> Iterator[Entries]:
        for table in read_blocks(list(self._files), self._layout, is_log=True):
            self._notes |= dict.fromkeys(table.notes)
            table = self._without(table, _repeated_headers(table), "skipped repeats of the header")
            for condition in self._given.where:
                table = self._without(
                    table, ~self._meets(table, condition), "rows left out by --where"
                )
            table = self._without(table, _summaries_among_numbers(table), _SUMMARIES)
            if not len(table.places):
                continue
            roles = self._roles_of(table)
            table = self._without(table, _summaries(table, roles), _SUMMARIES)
            if roles.run is not None:
                settings = _lacking(table, [roles.run, *roles.values])
                table = self._without(table, settings, _WITHOUT_X)
            if roles.t is not None and table.cells([roles.t])[1].any():
                # Such a row holds something else, such as a total or a run's settings.
                empty = table.cells([roles.t, *roles.values])[1].reshape(-1, len(table.places))
                named = np.any([labelled(table, j) for j in range(len(table.names))], axis=0)
                totals = empty[0] & named
                table, empty = self._without(table, totals, _SUMMARIES), empty[:, ~totals]
                table = self._without(table, empty.min(axis=0), "rows with no step and no value")
            if len(table.places):
                yield self._entries(table, roles)
        if not self._roles:
            raise InputError(self._unmatched or f"{next(iter(self._files))} has no rows of data")

    def _without(self, table: Table, rows: np.ndarray, what: str) -> Table:
        self._left_out[what] += int(rows.sum())
        return table.rows(~rows)

    def _meets(self, table: Table, condition: str) -> np.ndarray:
        name, equals, wanted = (part.strip() for part in condition.partition("="))
        if not equals:
            raise InputError(f"--where {condition!r} is not COLUMN=VALUE, as in --where tag=loss")
        cells = table.text(column := table.find(name, "--where"))
        known = pc.unique(cells).to_pylist()
        same = [cell for cell in known if _meaning(cell) == _meaning(wanted)]
        if "*" in wanted and not same:
            same = [cell for cell in known if fnmatchcase(cell, wanted)]
        if len(same) < len(known) and is_outcome(table.names[column], known):
            doubt = f"--where {condition} keeps runs for how they went, which biases the verdict"
            self._notes[WARNING + doubt] = None
        if known and not same:
            self._unmatched = (
                f"no row has {' and '.join(self._given.where)}; in {table.path}, column "
                f"{table.title(column)} holds {listed([quoted(cell) for cell in known])}"
            )
        return pc.is_in(cells, pa.array(same, cells.type)).to_numpy()

    def _roles_of(self, table: Table) -> Roles:
        if (key := tuple(table.names)) not in self._roles:
            roles = find_roles(table, self._given)
            self._notes |= dict.fromkeys(roles.notes)
            first = next(iter(self._roles.values()), roles)
            # By position, the same column may have other names in other files.
            named = not (self._given.value or "").isdigit()
            if named and not roles.runs_in and roles.in_words.lower() != first.in_words.lower():
                raise InputError(
                    f"{table.path} ({roles.in_words}) is unlike the files before it "
                    f"({first.in_words}); leave it out, or name the columns by position"
                )
            self._roles[key] = roles
            if roles.runs_in == "columns":
                self.chooses_runs = "--value-column " * (roles.run is None)
            elif roles.run is not None:
                self.chooses_runs = f"--where {table.argument(roles.run)}="
        return self._roles[key]

    def _entries(self, table: Table, roles: Roles) -> Entries:
        # A run keeps its name, and so is counted, even if none of its records holds X.
        run, names = self._run_of_row(table, roles)
        if (lacking := _lacking(table, roles.values)).any() and roles.runs_in != "rows":
            table, run = self._without(table, lacking, _WITHOUT_X), run[~lacking]
        rows, width = len(table.places), len(roles.values)
        # The names of runs within a file start with its own, unless it is the only one.
        outer = names + ": " if roles.run is not None or len(self._files) > 1 else pd.Index([""])
        if roles.runs_in == "rows":
            if roles.run is None:
                names, run = (
                    outer[run] + (self._number(names, run) - 1).astype(str),
                    np.arange(rows),
                )
            run, t = np.tile(run, width), np.repeat(roles.steps, rows)
        else:
            t = self._number(names, run) if roles.t is None else _steps(table, roles.t)
            if roles.runs_in:
                titles = [table.names[j] or str(j + 1) for j in roles.values]
                if len(set(titles)) < width:
                    titles = [f"{j + 1} {table.names[j]}" for j in roles.values]
                run, t = (np.arange(width)[:, None] * len(names) + run).ravel(), np.tile(t, width)
                names = pd.MultiIndex.from_product([titles, outer]).swaplevel().map("".join)
        values, empty = table.cells(roles.values)
        return Entries(names, run, t, values, empty, table, roles, _ranges(table, roles, values))

    def _run_of_row(self, table: Table, roles: Roles) -> tuple[np.ndarray, pd.Index]:
        """Each row's place among the names of the runs, and those names."""
        files = pd.Index([self._files[path] for path in table.files or [table.path]])
        keys = np.zeros(len(table.places), int) if table.file_of_row is None else table.file_of_row
        if roles.run is None:
            run, present = pd.factorize(keys)
            return run, files[present]
        run, names = _runs(table, roles.run)
        if len(self._files) == 1:
            return run, names
        self._notes["runs of different files are different runs, whatever their names"] = None
        run, pairs = pd.factorize(keys * len(names) + run)
        return run, files[pairs // len(names)] + ": " + names[pairs % len(names)]

    def _number(self, names: pd.Index, run: np.ndarray) -> np.ndarray:
        """Each row's number from 1 among the rows of its run, counting those of earlier blocks."""
        before = np.array([self._rows_so_far[name] for name in names])
        self._rows_so_far.update(dict(zip(names, np.bincount(run).tolist(), strict=False)))
        return before[run] + pd.Series(run).groupby(run).cumcount().to_numpy() + 1


def _meaning(cell: str) -> str | float:
    """So that 0.1 meets 0.10 and 1e-1, and True meets true."""
    if re.match(NUMBER, cell) and not (cell.isdigit() and len(cell) > 15):
        return float(cell.replace(",", "."))
    return cell.lower() if cell.lower() in ("true", "false") else cell


def _repeated_headers(table: Table) -> np.ndarray:
    """A run that is resumed, or files that are joined, write the header again."""
    again = np.full(len(table.places), table.format in ("text", "Excel") and any(table.names))
    for name, column in zip(table.names, table.columns, strict=True):
        if not again.any():
            break
        again &= pc.is_in(column, pa.array([name, "\ufeff" + name])).to_numpy()
    return again


def _lacking(table: Table, columns: list[int]) -> np.ndarray:
    """The JSON records that have none of these keys, as an evaluation has no training loss."""
    if table.format not in ("JSON", "JSON Lines"):
        return np.zeros(len(table.places), bool)
    return np.all([table.columns[j].is_null().to_numpy() for j in columns], axis=0)


def _ranges(table: Table, roles: Roles, values: np.ndarray) -> np.ndarray | None:
    """Weights & Biases exports the mean of many steps or runs, with X__MIN and X__MAX beside it."""
    place = {name: j for j, name in enumerate(table.names) if name.endswith(RANGE_ENDS)}
    if not place:
        return None
    least, most = (
        table.cells([place.get(table.names[j] + end, j) for j in roles.values])[0]
        for end in RANGE_ENDS
    )
    ranges = np.array([np.fmin(least, values), np.fmax(most, values)])
    return np.where(np.isfinite(values), ranges, values)


def _summaries_among_numbers(table: Table) -> np.ndarray:
    """Rows that are called "Total" or the like where the others have a step or a run's number."""
    rows = np.zeros(len(table.places), bool)
    for j, name in enumerate(table.names):
        if (j == 0 or STEP_NAME.search(name)) and (marked := labelled(table, j)).any():
            numbers = table.rows(~marked).numbers_if_any(j)
            rows |= marked & (numbers is not None and np.isfinite(numbers).any())
    return rows


def _summaries(table: Table, roles: Roles) -> np.ndarray:
    """Rows that are so called in place of a run or a step, or else that sum up the file."""
    rows = np.zeros(len(table.places), bool)
    for j in (roles.run, roles.t):
        rows |= j is not None and labelled(table, j)
    if roles.t is not None or rows.any():
        return rows
    if table.file_of_row is None:
        return summary_rows(table)
    for file in np.unique(table.file_of_row[labelled(table, 0)]):
        own = table.file_of_row == file
        rows[own] = summary_rows(table.rows(own))
    return rows


def _runs(table: Table, column: int) -> tuple[np.ndarray, pd.Index]:
    run, names = table.text(column).to_pandas().factorize()
    if (nameless := names.str.fullmatch("(nan)?", case=False)).any():
        row = int(nameless[run].argmax())
        raise InputError(f"{table.where(row, column)}: the run is missing; fill it in")
    return run, names


def _steps(table: Table, column: int) -> np.ndarray:
    t = table.numbers(column)
    if not (whole := is_step(t)).all():
        row = int(whole.argmin())
        raise InputError(
            f"{table.where(row, column)}: {quoted(table.text(column)[row].as_py())} is not a step; "
            f"t must be a whole number from 0 to {LAST_STEP:.0e}, or give --number-rows"
        )
    return t.astype(np.int64)
