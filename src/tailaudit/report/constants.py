"""Tables of the constants that instances force and that certificates prove."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.checks.tightness.results import Tightness
from tailaudit.report.blocks import Block, Grid, Line, Paragraph, Span, strong


def tightness_table(table: Tightness) -> Iterator[Block]:
    """By delta, and rounded to the safe side."""
    about = [
        f" At delta = {ORDINARY_DELTA} the certificate is for {row.setting}."
        for row in table.rows
        if row.delta == ORDINARY_DELTA and row.setting
    ]
    bound = f"{table.title}. The bound is `{table.bound}`, and the paper has c = "
    yield Paragraph([bound, strong(f"{table.paper:g}"), ".", *about])
    forced: dict[str, dict[float, str]] = {}
    for row in table.rows:
        for item in row.forced:
            name = f"forced: {item.instance}"
            name += "" if item.is_certified else " (outside the certificate)"
            forced.setdefault(name, {})[row.delta] = number(rounded_down(item.lower))
    ratios = (rounded_up(row.certified / row.hardest.lower) for row in table.rows)
    rows = [
        *([name, *(at.get(row.delta, "") for row in table.rows)] for name, at in forced.items()),
        ["certified", *(number(rounded_up(row.certified)) for row in table.rows)],
        ["certified / forced", *map(number, ratios)],
    ]
    yield Grid(["delta", *(number(row.delta) for row in table.rows)], rows)


def certificate_table(certificates: Sequence[Mapping[str, Any]]) -> Grid:
    """Each stored certificate beside the paper's bound."""
    header = ["Certificate", "Route", "T", "delta", "Bound on $X_T$", "The paper's"]
    rows: list[list[Line]] = [
        [
            f"`{row['name']}`",
            row["route"],
            *map(number, (row["horizon"], row["delta"], rounded_up(row["bound"]))),
            number(row["paper"]) if row["paper"] else "",
            number(rounded_down(row["times_smaller"])) if row["paper"] else "",
            row["profile"],
            row["bounds"],
            Span("verdict", row["standing"]),
        ]
        for row in certificates
    ]
    header += ["Times smaller", "Profile", "Against runs", "Verdict"]
    return Grid(header, rows).without_empty_columns()


def number(value: float) -> str:
    """Three digits, or a whole number from 100 to a million."""
    if 100 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.3g}")
