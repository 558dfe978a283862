"""tailaudit show"""

from pathlib import Path
from typing import Annotated

import typer

from tailaudit.base.errors import InputError
from tailaudit.base.settings import read_settings
from tailaudit.cli.options import AsJson, emit

ClaimId = Annotated[str, typer.Argument(metavar="ID", help="A claim's id, or a result file.")]
Scale = Annotated[
    str | None, typer.Option(help="quick, default or full [default: the largest that is current]")
]


def show(
    claim: ClaimId,
    scale: Scale = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Print every proof step, test and note.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a claim's verdict, hardest instance, statement and repair."""
    from tailaudit.pipeline.results import Reader
    from tailaudit.report.brief import brief
    from tailaudit.report.text import describe

    opened = Reader().best(result_files(claim, scale))
    more = "\nAdd --evidence for every proof step, test and note."
    lines = [describe(opened.result)] if evidence else [brief(opened.result), more]
    if opened.outdated:  # At both ends, since the evidence can fill a screen.
        lines = [f"OUTDATED: {opened.outdated}\n", *lines, f"\n{opened.path} is outdated."]
    emit(as_json, opened.as_json(), "\n".join(lines))


def result_files(claim: str, scale: str | None) -> list[Path]:
    """The stored results that an argument may mean, from the largest scale to the smallest."""
    from tailaudit.audit.result import claim_path
    from tailaudit.pipeline.catalogue import find_claim

    if claim.endswith(".json"):
        return [Path(claim)]
    scales = [scale] if scale else ["full", "default", "quick"]
    paths = [claim_path(read_settings({"scale": name}), claim) for name in scales]
    if built := [path for path in paths if path.is_file()]:
        return built
    target = claim_path(read_settings({"scale": scale or "default"}), find_claim(claim).id)
    config = f" --config scale={scale}" if scale else ""
    raise InputError(f"{claim} has not been audited here yet; try: tailaudit run {target}{config}")
