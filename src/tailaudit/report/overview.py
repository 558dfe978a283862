"""What a run prints at its end: the verdicts, and what was read from a user's data."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

from tailaudit.audit.advice import doubt_in
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json
from tailaudit.report.terminal import columns

_MOST_LEMMAS = 20


def verdict_table(audit_csv: Path) -> str:
    rows = _read(audit_csv)
    has_few_lemmas = sum(row["kind"] == "lemma" for row in rows) <= _MOST_LEMMAS
    kinds = ["theorem", "statement", *["lemma"] * has_few_lemmas]
    listed = [row for row in rows if row["kind"] in kinds]
    header = [
        "claim",
        "delta <= 0.1",
        "as printed",
        "impact",
        "repaired",
        "constant: passes / claimed",
    ]
    lines = ["", *columns([header, *map(_line, listed)]), ""]
    # Many steps beneath the theorems get a line for each group, not a row for each claim.
    steps = [row for row in rows if row not in listed]
    for group in dict.fromkeys(row["group"] for row in steps):
        lines.append(f"{group}: {_tally([row for row in steps if row['group'] == group])}")
    level = sum(float(row["sum_of_levels"]) for row in rows)
    lines += [
        f"The levels of all sampled tests sum to {level:.2g}.",
        f"Every claim is in {audit_csv}; `tailaudit show ID` explains one.",
    ]
    return "\n".join(lines)


def data_verdicts(settings: Settings) -> str:
    """What was done to a user's file, and the verdicts on it."""
    lines = [""]
    if (summary := settings.results / "data.json").exists():
        lines += [describe_data(read_json(summary, "data")), ""]
    rows = _read(settings.results / "audit.csv")
    lines += columns([[row["claim"], row["printed"], row["summary"]] for row in rows])
    evidence = f"`tailaudit show {settings.results / 'claims' / 'ID.json'}` gives the evidence"
    return "\n".join([*lines, "", f"The figures are in {settings.figures}; {evidence}."])


def describe_data(summary: dict[str, Any]) -> str:
    from tailaudit.data.table import listed, quoted  # Its libraries are slow to import.

    names, count = summary["columns"], summary["rows"]
    return "\n".join(
        [
            f"{summary['file']} ({summary['file_format']}): {count:,} rows, {len(names):,} columns",
            *(f"- {note}" for note in summary["notes"]),
            f"- columns used: {listed([quoted(name) for name in names], 30)}",
            *summary["remarks"],
        ]
    )


def _read(audit_csv: Path) -> list[dict[str, str]]:
    with audit_csv.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _line(row: dict[str, str]) -> list[str]:
    ordinary = row["at_ordinary_delta"]
    constants = (
        f"{float(row['smallest_constant']):.3g} / {row['constant']}" if row["constant"] else ""
    )
    return [
        row["claim"],
        {"confirmed": "holds", "refuted": "FAILS"}.get(ordinary, ordinary),
        row["printed"],
        row["impact"] or doubt_in(row["summary"]),
        row["repaired"],
        constants,
    ]


def _tally(rows: list[dict[str, str]]) -> str:
    standing = sum(row["printed"] in ("confirmed", "supported") for row in rows)
    others = Counter(
        row["impact"] or row["printed"]
        for row in rows
        if row["printed"] not in ("confirmed", "supported")
    )
    rest = ", ".join(f"{count} {name}" for name, count in sorted(others.items()))
    return f"{standing} of {len(rows)} stand as printed" + (f"; the rest: {rest}" if rest else "")
