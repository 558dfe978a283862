"""What a run prints at its end: the verdicts, and what was read from a user's data."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

from tailaudit.audit.result import claim_path
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json
from tailaudit.report.terminal import columns

_MOST_LEMMAS = 20


def verdict_table(audit_csv: Path, settings: Settings) -> str:
    rows = _read(audit_csv, settings)
    has_few_lemmas = sum(row["kind"] == "lemma" for row in rows) <= _MOST_LEMMAS
    kinds = ["theorem", "statement", *["lemma"] * has_few_lemmas]
    listed = [row for row in rows if row["kind"] in kinds]
    header = ["claim", "verdict", "constant: passes / claimed"]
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
    rows = _read(settings.results / "audit.csv", settings)
    lines += columns([[row["claim"], row["headline"], row["summary"]] for row in rows])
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


def _read(audit_csv: Path, settings: Settings) -> list[dict[str, str]]:
    """Its rows, each with its claim's headline."""
    with audit_csv.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["headline"] = read_json(claim_path(settings, row["claim"]), "claim")["headline"]
    return rows


def _line(row: dict[str, str]) -> list[str]:
    constants = (
        f"{float(row['smallest_constant']):.3g} / {row['constant']}" if row["constant"] else ""
    )
    return [row["claim"], row["headline"], constants]


def _tally(rows: list[dict[str, str]]) -> str:
    counts = Counter(row["headline"].partition(";")[0] for row in rows)
    return ", ".join(f"{count} {headline}" for headline, count in counts.most_common())
