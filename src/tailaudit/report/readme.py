"""The README's findings, and the committed summary of the default scale that they come from."""

from collections.abc import Sequence
from pathlib import Path

from tailaudit.base.errors import InputError
from tailaudit.base.storage import read_json, replacing, write_json
from tailaudit.report.findings import findings
from tailaudit.report.standing import Brief

README = Path("README.md")
SUMMARY = Path("docs", "findings.json")
START, END = "<!-- findings: `snakemake readme` writes this -->", "<!-- end of findings -->"


def with_findings(readme: str, briefs: Sequence[Brief]) -> str:
    before, _, rest = readme.partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise InputError(f"{README} has no block from '{START}' to '{END}'")
    return f"{before}{START}\n\n{findings(briefs).markdown()}\n\n{END}{after}"


def refresh(briefs: Sequence[Brief]) -> None:
    text = with_findings(README.read_text("utf-8") if README.exists() else "", briefs)
    write_json(SUMMARY, "findings", {"claims": [brief.model_dump() for brief in briefs]})
    with replacing(README) as scratch:
        scratch.write_text(text, "utf-8")


def read_summary(path: Path) -> list[Brief]:
    return [Brief.model_validate(row) for row in read_json(path, "findings")["claims"]]
