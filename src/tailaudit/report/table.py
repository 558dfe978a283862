"""audit.csv: a row per claim."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tailaudit.audit.constant import passing_constant, rounded_up, typed_passing
from tailaudit.audit.evidence import MeanTest, TailTest
from tailaudit.audit.instances import is_searched
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.verdict import passes
from tailaudit.base.storage import VERSION, replacing

# Of the test that needs the largest constant.
_TEST_COLUMNS = (
    "constant",
    "smallest_constant",
    "experiment",
    "delta",
    "informative_from",
    "horizon",
    "rate_in_t",
    "rate_in_log_delta",
)


def write_audit_table(path: Path, results: Sequence[ClaimResult]) -> None:
    rows = [{name: _cell(value) for name, value in audit_row(r).items()} for r in results]
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def audit_row(result: ClaimResult) -> dict[str, Any]:
    has_repair = result.repaired is not None
    each = (passing_constant(j, ordinary_only=has_repair) for j in result.readings.values())
    found = [passing for passing in each if passing]
    # A misprinted algorithm's constant means nothing; that of its repair does.
    passing = found[-1 if result.impact == "misprint" else 0] if found else None
    means = [e for e in result.printed.evidence if isinstance(e, MeanTest) and not e.is_control]
    tested = _as_typed(passing.hardest, passing.constant) if passing else _of_means(means)
    tested["delta"] = tested.get("delta") or None
    # Where a search has refuted one constant, the hardest instance may have escaped it.
    if result.printed.verdict == "refuted" and is_searched(result.printed.evidence):
        tested = {}
    return {
        "claim": result.claim,
        "group": result.group,
        "printed": result.printed.verdict,
        "at_ordinary_delta": result.printed.at_ordinary_delta,
        "repaired": result.repaired.verdict if result.repaired else None,
        "impact": result.impact,
        "summary": result.summary,
        **{name: tested.get(name) for name in _TEST_COLUMNS},
        "sum_of_levels": result.sum_of_levels,
        "format_version": VERSION,
        "kind": result.kind,
        "paper": result.paper and result.paper.title,
    }


def _of_means(tests: Sequence[MeanTest]) -> dict[str, Any]:
    if not tests or any(test.upper is None for test in tests):
        return {}
    hardest = max(tests, key=lambda test: test.upper or 0)
    passing = rounded_up(max(0, hardest.upper or 0))
    return _as_typed(hardest, min(passing, hardest.constant) if passes(hardest) else passing)


def _as_typed(test: TailTest | MeanTest, passing: float) -> dict[str, Any]:
    """For a lower bound, the constant that passes may be the largest."""
    constants = test.as_typed(test.constant), typed_passing(test, passing)
    return test.model_dump() | dict(zip(_TEST_COLUMNS[:2], constants, strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.4g}"
    # A spreadsheet would run text that starts like a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
