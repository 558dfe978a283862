"""tailaudit new"""

from typing import Annotated

import typer

from tailaudit.base.errors import InputError
from tailaudit.base.storage import replacing
from tailaudit.pipeline.files import PACKAGE
from tailaudit.pipeline.studies.finding import FOLDER


def new(
    name: Annotated[str, typer.Argument(help="Letters, digits, - and _.")],
    paper: Annotated[
        bool, typer.Option("--paper", help="Write a paper's folder, not a study's file.")
    ] = False,
) -> None:
    """Write studies/NAME.py, or with --paper studies/NAME/: working code to edit into your own."""
    from tailaudit.audit.study import require_name

    name = name.removesuffix(".py")
    require_name("a paper" if paper else "a study", name)
    folder, file = FOLDER / name, FOLDER / f"{name}.py"
    if taken := next((path for path in (file, folder) if path.exists()), None):
        raise InputError(f"{taken} already exists; choose another name, or edit it")
    templates = PACKAGE / "templates"
    copies = {file: templates / "study.py"}
    if paper:
        copies = {folder / path.name: path for path in (templates / "paper").glob("*.py")}
    for path, template in copies.items():
        with replacing(path) as scratch:
            scratch.write_bytes(template.read_bytes().replace(b"yours", name.encode()))
    print(
        f"Wrote {folder if paper else file}. Edit it, then:\n"
        f"  tailaudit run studies    audits just the studies, into results/studies/{name}.html\n"
        f"  tailaudit show {name}-{'theorem-1' if paper else 'last'}"
    )
