"""The stored tightness tables: a file for each theorem, and one CSV of them all."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tailaudit.audit.analysis import Analysis
from tailaudit.base.settings import Settings
from tailaudit.base.storage import VERSION, replacing
from tailaudit.checks.tightness.results import read_tables, tightness_path, write_tables
from tailaudit.checks.tightness.worst_case import WorstCase


def tightness_file(
    name: str, cases: Callable[[Settings], Sequence[WorstCase]], settings: Settings
) -> Analysis:
    """Stores the table of each of `cases(settings)` in tightness/NAME.json."""

    def store(path: Path, threads: int) -> None:
        write_tables(path, [case.table(settings, threads) for case in cases(settings)])

    return Analysis(
        tightness_path(settings, name),
        store,
        seconds=settings.pick(quick=4, default=30, full=6000),
        is_tightness=True,
    )


def tightness_table(sources: list[Path], path: Path) -> Analysis:
    return Analysis(path, partial(_summary, sources), inputs=sources)


def _summary(sources: list[Path], path: Path, threads: int) -> None:
    import csv

    lines = [
        {
            "claim": table.claim,
            "delta": row.delta,
            "instance": forced.instance,
            "horizon": forced.horizon,
            "method": forced.method,
            "forced_lower": forced.lower,
            "forced_estimate": forced.estimate,
            "certified": row.certified if forced.is_certified else None,
            "paper": table.paper,
            "format_version": VERSION,
        }
        for source in sources
        for table in read_tables(source)
        for row in table.rows
        for forced in row.forced
    ]
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(lines[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(lines)
