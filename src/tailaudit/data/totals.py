"""Rows that sum up the others, as a spreadsheet's "Total" or "Mean" does, and so are no data."""

import numpy as np
import pyarrow.compute as pc

from tailaudit.data.table import Table, is_text

_TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt|totale"
_CENTRE = r"(overall )?(means?|averages?|avg)|median|overall|mittelwert|moyenne"
_OTHER = r"std|std\.? ?dev|stdev|standard deviation|sd|sem|var|variance|min|max|count|all"
#: The name of a row or column that is computed from the others.
SUMMARY = rf"(?i)^({_TOTAL}|{_CENTRE}|{_OTHER})[.:]?( \(.*\))?$"
# A total is often shown with fewer digits than it has.
_TOLERANCE = 0.01
# Its name stands in one of the first columns, or in the last.
_LABEL_COLUMNS = 5


def labelled(table: Table, column: int, pattern: str = SUMMARY) -> np.ndarray:
    """Which rows have such a name in this column."""
    cells = table.columns[column]
    if not is_text(cells) or pc.all(pc.ascii_is_decimal(table.text(column))).as_py():
        return np.zeros(len(cells), bool)
    known = pc.unique(cells := table.text(column))
    return pc.is_in(cells, known.filter(pc.match_substring_regex(known, pattern))).to_numpy()


def summary_rows(table: Table) -> np.ndarray:
    """Which rows of a whole table sum up the others. Such rows include its first or its last.

    "Average" may be a category and "Total" a firm, so among words the numbers must bear it out.
    """
    none = np.zeros(len(table.places), bool)
    if len(none) < 3:
        return none
    width = len(table.names)
    for j in sorted({*range(min(width, _LABEL_COLUMNS)), width - 1}):
        if not (marked := labelled(table, j))[[0, -1]].any():
            continue
        names = table.text(j).filter(marked & ~labelled(table, j, f"(?i)^({_TOTAL})"))
        if marked.all() or len(pc.unique(names)) < len(names):
            continue
        rest, at_foot = table.rows(~marked), marked[-marked.sum() :].all()
        is_named_plainly = labelled(table, j, f"(?i)^({_TOTAL}|{_CENTRE})").any()
        if j == 0 and at_foot and is_named_plainly and rest.numbers_if_any(j) is not None:
            return marked
        if _sums_up(table.rows(marked), rest):
            return marked
    last = np.arange(len(none)) == len(none) - 1
    is_sheet = table.format in ("text", "Excel")
    return last if is_sheet and _is_unnamed_total(table) else none


def _sums_up(marked: Table, rest: Table) -> bool:
    """Whether one of these rows holds the sum, mean or median of most columns of the rest."""
    agrees, filled = np.zeros((2, len(marked.places)), int)
    for j in range(len(rest.names)):
        own, others = marked.numbers_if_any(j), rest.numbers_if_any(j)
        if own is not None and others is not None and len(others := others[np.isfinite(others)]):
            with np.errstate(all="ignore"):
                expected = [others.sum(), others.mean(), np.median(others)]
            agrees += np.isclose(own[:, None], expected, rtol=_TOLERANCE, atol=0).any(axis=1)
            filled += np.isfinite(own)
    return bool((2 * agrees > filled).any())


def _is_unnamed_total(table: Table) -> bool:
    """Whether the last row is exactly the sum of the others, too often for chance."""
    telling = 0
    for j in range(len(table.names)):
        if (cells := table.numbers_if_any(j)) is None or np.isnan(cells[-1]):
            continue
        with np.errstate(all="ignore"):
            if not np.isclose(cells[-1], np.nansum(cells[:-1]), rtol=1e-9, atol=0):
                return False
        telling += len(np.unique(cells)) > 3
    return telling >= 2
