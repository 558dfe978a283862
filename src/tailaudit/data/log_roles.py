"""Work out which columns of a log hold its runs, steps and values, or ask."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from tailaudit.base.data_options import LogColumns, RunsIn
from tailaudit.base.errors import InputError
from tailaudit.data.table import STEP_NAME, Table, listed, quoted
from tailaudit.data.totals import SUMMARY

RUN_WORD = re.compile(r"(?i)(?<![a-z])(run|seed|trial|rep|repetition|replicate)([ _.]?(id|name))?$")
_NUMBERED_RUN = re.compile(r"(?i)^(run|seed|trial|rep)[ _.]?\d+$")
_CLOCK_NAME = re.compile(r"(?i)(^|[^a-z])((run|wall)?time|timestamp|elapsed|seconds)( \(.*\))?$")
_NO_RUNS = (STEP_NAME, _CLOCK_NAME, re.compile(SUMMARY))
_NUMBERED = re.compile(r"^(\D*)(\d{1,15})$")
# In "RUN - QUANTITY", as in the exports of experiment trackers.
_BEFORE_QUANTITY = " - "


@dataclass(frozen=True)
class Roles:
    """Without `runs_in`, each row has one value. Without `run`, a file is one run."""

    runs_in: RunsIn | None
    run: int | None
    t: int | None  # None: the rows are numbered, or the columns are the steps
    values: list[int]
    steps: list[int]  # of the `values` columns, if runs are in rows
    in_words: str
    notes: list[str]


def find_roles(table: Table, given: LogColumns) -> Roles:
    """`table` holds the log's first rows."""
    run, t = (
        None if name is None else table.find(name, option)
        for name, option in ((given.run, "--run-column"), (given.t, "--t-column"))
    )
    exact = [text for text in given.where if "*" not in text]  # A pattern may choose among runs.
    chosen_by = {table.find(text.partition("=")[0].strip(), "--where") for text in exact}
    free = [j for j in range(len(table.names)) if j not in {run, t, *chosen_by}]
    if given.runs_in == "rows":
        return _runs_in_rows(table, given, run, free)
    runs_in, notes = given.runs_in, list[str]()
    if run is None and runs_in is None:
        run = _run_column(table, given, free)
        if run is None and _names_runs(table, given, free):
            runs_in = "columns"
    free = [j for j in free if j != run]

    if runs_in:
        values = _run_columns(table, given.value, free)
    else:
        values = [] if given.value is None else [table.find(given.value, "--value-column")]
        values = values or _named(table, "value", free)[:1]
    if t is None and not given.number_rows:
        # Among columns of runs, only the first could be an unnamed one of steps.
        t = _step_column(table, free, run, values[not given.value :] if runs_in else values, notes)
    values = [j for j in values if j != t] if runs_in else values
    values = values or [_value_column(table, [j for j in free if j != t], run)]
    if not runs_in and (values[0] in (run, t) or (run is not None and run == t)):
        raise InputError(f"{table.path}: the run, t and value columns must be three different ones")

    steps = "t numbers the rows" if t is None else f"t is column {table.title(t)}"
    if runs_in:
        words = f"a run per column ({listed([table.title(j) for j in values], 3)}); {steps}"
        if left := [table.title(j) for j in sorted(set(free) - {*values, t})]:
            notes.append(f"columns that are not taken as runs: {listed(left)}")
    else:
        runs = "a run per file" if run is None else f"runs are named by column {table.title(run)}"
        words = f"{runs}; {steps}; X is column {table.title(values[0])}"
    return Roles(runs_in, run, t, values, [], words, notes)


def _named(table: Table, name: str, among: list[int]) -> list[int]:
    """The column with this name, if there is one. Two are refused."""
    if any(table.names[j].casefold() == name for j in among):
        return [table.find(name, f"--{name}-column")]
    return []


def _run_column(table: Table, given: LogColumns, free: list[int]) -> int | None:
    found = _named(table, "run", free) or [
        j for j in free if RUN_WORD.match(table.names[j]) and table.names[j] != given.value
    ]
    if len(found) > 1:
        raise _question(table, found, "name the runs", "--run-column")
    return found[0] if found else None


def _names_runs(table: Table, given: LogColumns, free: list[int]) -> bool:
    """Whether the columns are named as runs are: seed0, seed1, or RUN - QUANTITY."""
    wanted = given.value or "value"
    if wanted.isdigit() or wanted.casefold() in map(str.casefold, table.names):
        return False
    names = [table.names[j] for j in _run_columns(table, None, free, one_quantity=False)]
    return bool(names) and all(map(_is_named_as_run, names))


def _is_named_as_run(name: str) -> bool:
    return _BEFORE_QUANTITY in name or bool(_NUMBERED_RUN.match(name))


def _run_columns(
    table: Table, wanted: str | None, free: list[int], one_quantity: bool = True
) -> list[int]:
    """Without steps, clocks, the index, and what is derived from runs, as mean and X__MAX are."""
    names, known = table.names, set(filter(None, table.names))
    found = [
        j
        for j in free
        if not (j in table.index or (known and not names[j]))
        and names[j].rpartition("__")[0] not in known
        and not (wanted is None and any(kind.search(names[j]) for kind in _NO_RUNS))
    ]
    named = [j for j in found if _is_named_as_run(names[j])]
    if wanted is None and 2 * len(named) > len(found):
        found = named
    quantity = {j: names[j].rpartition(_BEFORE_QUANTITY)[2] for j in found}
    if wanted is not None:
        found = [j for j in found if quantity[j] == wanted or fnmatchcase(names[j], wanted)]
    quantities = list(dict.fromkeys(quantity[j] for j in found if quantity[j] != names[j]))
    if one_quantity and len(quantities) > 1:
        raise InputError(
            f"{table.path} has the quantities {listed([quoted(name) for name in quantities])}; "
            "choose one with --value-column NAME"
        )
    if one_quantity and not found:
        raise InputError(
            f"{table.path} has no columns of runs{f' like {quoted(wanted)}' if wanted else ''}; "
            "name them with a pattern, as in --value-column 'seed*'"
        )
    return found


def _step_column(
    table: Table, free: list[int], run: int | None, values: list[int], notes: list[str]
) -> int | None:
    found, free = _named(table, "t", free), sorted(set(free) - set(values))
    # In a file of one run, t may be a clock. A single step that is not whole is a slip.
    if found and run is None and np.mean(np.nan_to_num(table.numbers(found[0])) % 1 > 0) > 0.25:
        notes.append(f"column {table.title(found[0])} is not whole, so it is not taken as the step")
        named = [j for j in free if j != found[0] and STEP_NAME.search(table.names[j])]
        return _step_column(table, named, run, values, notes)
    if not found:
        found = [j for j in free if STEP_NAME.search(table.names[j])]
        found = [j for j in found if _BEFORE_QUANTITY not in table.names[j]]
        found = [j for j in found if not _is_fractional(table, j)] or found
    if len(found) == 1:
        return found[0]
    other = ", or give --number-rows"
    if not (found or values):
        other += ", or --runs-in rows if each row is a run"
    if found := found or [j for j in free if _counts(table, j)]:
        raise _question(table, found, "hold the steps", "--t-column", other)
    return None


def _value_column(table: Table, free: list[int], run: int | None) -> int:
    found = [j for j in free if j not in table.index and table.numbers_if_any(j) is not None]
    if len(found or free) == 1 and not _CLOCK_NAME.search(table.names[(found or free)[0]]):
        return (found or free)[0]
    if not free:
        raise InputError(f"{table.path} has no column left for the values; see --value-column")
    wide = ", or give --runs-in columns or --runs-in rows if each is a run"
    wide = wide if run is None else ", or give --runs-in rows if each row is a run"
    raise _question(table, found or free, "hold the values", "--value-column", wide)


def _runs_in_rows(table: Table, given: LogColumns, run: int | None, free: list[int]) -> Roles:
    if given.t is not None:
        raise InputError("--t-column does not go with --runs-in rows, where the columns are steps")
    if run is None:
        run = _run_column(table, given, free)
    if run is None and free:
        unnamed = any(table.names) and not table.names[free[0]]
        is_label = unnamed or table.holds_words(free[0])
        run = table.index[0] if table.index else free[0] if is_label else None
    values = [j for j in free if j != run and j not in table.index]
    values = [j for j in values if given.value is None or fnmatchcase(table.names[j], given.value)]
    numbered = [_NUMBERED.match(table.names[j]) for j in values]
    if not values or (any(numbered) and len({match and match[1] for match in numbered}) > 1):
        raise InputError(
            f"{table.path}: the columns {listed([table.title(j) for j in values or free])} are not "
            "all steps; name the steps with a pattern, as in --value-column '[0-9]*'"
        )
    steps = [int(match[2]) for match in numbered if match]
    named = "numbered from 0" if run is None else f"named by column {table.title(run)}"
    words = f"a run per row, {named}; t {'is in the header' if steps else 'numbers the columns'}"
    return Roles("rows", run, None, values, steps or list(range(1, len(values) + 1)), words, [])


def _is_fractional(table: Table, j: int) -> bool:
    """Hugging Face's epochs are, and its JSON writes even the whole ones as floats."""
    if table.format == "JSON" and pa.types.is_floating(table.columns[j].type):
        return True
    numbers = table.numbers_if_any(j)
    return numbers is not None and bool((numbers[np.isfinite(numbers)] % 1).any())


def _counts(table: Table, j: int) -> bool:
    """Whether it holds different whole numbers, as a column of steps does."""
    if (numbers := table.numbers_if_any(j)) is None:
        return False
    numbers = numbers[np.isfinite(numbers)]
    return bool((numbers >= 0).all() and not (numbers % 1).any() and (numbers != numbers[:1]).any())


def _question(
    table: Table, found: list[int], role: str, option: str, other: str = ""
) -> InputError:
    titles = listed([table.title(j) for j in found], 15)
    return InputError(
        f"{table.path}: {'column' if len(found) == 1 else 'the columns'} {titles} could {role}; "
        f"say which with {option} {table.argument(found[0]) if len(found) == 1 else 'NAME'}{other}"
    )
