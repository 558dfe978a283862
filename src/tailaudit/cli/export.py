"""tailaudit export"""

from pathlib import Path
from typing import Annotated

import typer

from tailaudit.cli.options import AsJson, Overwrite, emit
from tailaudit.cli.show import ClaimId, Scale, result_files


def export(
    claim: ClaimId,
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write.")],
    scale: Scale = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a claim as LaTeX with its figures, and a refuted study or lemma as a script."""
    from tailaudit.export.bundle import bundle_for

    bundle = bundle_for(result_files(claim, scale))
    written = [str(path) for path in bundle.write(to, overwrite=overwrite)]
    lines = [f"Wrote {', '.join(written)}.", *bundle.remarks]
    emit(as_json, {"files": written, "remarks": bundle.remarks}, "\n".join(lines))
