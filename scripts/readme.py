"""Bring the README, the errata, the manual and the notebooks' outputs in step with stored results.

`snakemake readme` runs this, and gives it the results' paths.

In any of docs/*.md, a block starts with a comment that holds a Jinja template, so the page itself
says which results it shows. The public methods of `_Results` are the template's functions.

    <!-- generated: {{ tightness("CLAIM") }} -->
    what the template gives
    <!-- end -->
"""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.errors import BAD_INPUT, InputError
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json, replacing, write_json
from tailaudit.checks.certified.record import table_path
from tailaudit.checks.tightness.results import tables_among
from tailaudit.report.blocks import Items, strong
from tailaudit.report.constants import certificate_table, number, tightness_table
from tailaudit.report.errata import letter
from tailaudit.report.findings import in_short, sources, theorem_table, theorem_tables
from tailaudit.report.markdown import markdown
from tailaudit.report.standing import Brief, briefs_of

README = Path("README.md")
ERRATA = Path("ERRATA.md")
NOTEBOOKS = Path("notebooks")
PAGES = Path("docs")
SUMMARY = PAGES / "findings.json"
FINDINGS = "<!-- findings: `snakemake readme` writes this -->", "<!-- end of findings -->"
START, END = "<!-- generated:", "<!-- end -->"
# A block that has lost its end must not swallow the text up to the end of the next one.
BLOCK = re.compile(rf"{START}(?P<template>(?:(?!-->).)*)-->(?P<text>(?:(?!<!--).)*){END}", re.S)


def main(files: Sequence[Path]) -> None:
    settings = Settings()
    results = [ClaimResult.read(file) for file in files if file == claim_path(settings, file.stem)]
    refresh_findings(briefs := briefs_of(results, tables_among(files, settings)))
    refresh_manual(files, settings)
    # results/errata.md would also have the papers in studies/.
    with replacing(ERRATA) as scratch:
        cited = [result.marked() for result in results if result.cited]
        blocks = [*letter(cited, settings), *theorem_tables(briefs, level=2)]
        scratch.write_text(markdown(blocks) + "\n", "utf-8")
    for notebook in (file for file in files if file.suffix == ".ipynb"):
        with replacing(NOTEBOOKS / notebook.name) as scratch:
            shutil.copyfile(notebook, scratch)


def refresh_findings(briefs: Sequence[Brief]) -> None:
    text = with_findings(README.read_text("utf-8") if README.exists() else "", briefs)
    write_json(SUMMARY, "findings", {"claims": [brief.model_dump() for brief in briefs]})
    with replacing(README) as scratch:
        scratch.write_text(text, "utf-8")


def with_findings(readme: str, briefs: Sequence[Brief]) -> str:
    first, last = FINDINGS
    before, _, rest = readme.partition(first)
    _, end, after = rest.partition(last)
    if not end:
        raise InputError(f"{README} has no block from '{first}' to '{last}'")
    return f"{before}{first}\n\n{findings(briefs)}\n\n{last}{after}"


def findings(briefs: Sequence[Brief]) -> str:
    papers = [[strong(name), ". ", in_short(own)] for name, own in sources(briefs).items()]
    return markdown([theorem_table(briefs, is_whole=False), Items(papers)])


def read_summary(path: Path) -> list[Brief]:
    return [Brief.model_validate(row) for row in read_json(path, "findings")["claims"]]


def refresh_manual(files: Sequence[Path], settings: Settings) -> None:
    """Rewrite the pages whose blocks have changed, or none if a block cannot be filled."""
    old = {page: page.read_text("utf-8") for page in sorted(PAGES.glob("*.md"))}
    new = {page: filled(page, text, files, settings) for page, text in old.items()}
    for page, text in new.items():
        if text != old[page]:
            with replacing(page) as scratch:
                scratch.write_text(text, "utf-8")


def filled(page: Path, text: str, files: Sequence[Path], settings: Settings) -> str:
    """The text of a page, with its blocks written from these stored results."""
    results = _Results(files, settings)
    functions = {name: getattr(results, name) for name in dir(results) if name[0] != "_"}
    templates = SandboxedEnvironment(undefined=StrictUndefined)
    templates.filters["number"] = number

    def fill(block: re.Match[str]) -> str:
        try:
            written = templates.from_string(block["template"]).render(functions).strip()
        except (TemplateError, InputError) as error:
            line = text.count("\n", 0, block.start()) + 1
            raise InputError(f"{page}, line {line}: {error}") from None
        return f"{START}{block['template']}-->\n\n{written}\n\n{END}"

    new, blocks = BLOCK.subn(fill, text)
    if blocks != text.count(START):
        raise InputError(f"{page} has a generated block without its '{END}'")
    return new


class _Results:
    def __init__(self, files: Sequence[Path], settings: Settings) -> None:
        self._files, self._settings = files, settings

    def stored(self, name: str, kind: str) -> dict[str, Any]:
        """The content of a JSON file below results/."""
        return read_json(self._settings.results / name, kind)

    def tightness(self, claim: str) -> str:
        """The constants that instances force and that certificates prove, by delta."""
        tables = {table.claim: table for table in tables_among(self._files, self._settings)}
        if claim not in tables:
            raise InputError(f"there is no tightness table for {claim}")
        return markdown(tightness_table(tables[claim]))

    def certificates(self) -> str:
        """Each stored certificate beside the paper's bound."""
        summary = read_json(table_path(self._settings, "summary"), "certificate-summary")
        return markdown([certificate_table(summary["certificates"])])


if __name__ == "__main__":
    try:
        main([Path(path) for path in sys.argv[1:]])
    except InputError as error:
        print(f"tailaudit: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
