"""Users' own claims: a file for each study and a folder for each paper, in studies/."""

import re
from pathlib import Path

from tailaudit.imports import Source, read_source

FOLDER = Path("studies")


def study_paths() -> list[Path]:
    """The folders that set a PAPER or hold a stray Study, and the Python files that are no helpers.

    A helper is a file that another imports and that sets no STUDY. A leading underscore sets a file
    or folder aside; a leading dot marks an editor's scratch file.
    """
    files = _files_in(FOLDER, "[!.]*.py")
    folders = sorted(FOLDER.glob("[!_.]*/"))
    papers = [f for f in folders if _sets("PAPER", f / "__init__.py") or stray_studies(f)]
    users = [*files, *(file for paper in papers for file in _files_in(paper))]
    sources = list(map(_source, users))
    # A name in quotes may be meant for importlib.
    named = {
        name.removeprefix(f"{FOLDER.name}.").partition(".")[0]
        for file, source in zip(users, sources, strict=True)
        for name in (*source.imports, *source.texts)
        if name != file.stem
    }
    return papers + [
        file
        for file in files
        if not file.name.startswith("_") and (file.stem not in named or _sets("STUDY", file))
    ]


def stray_studies(folder: Path) -> list[Path]:
    """The files in this folder that make a Study which no study's file takes from them."""
    taken = [
        name.split(".") for file in _files_in(FOLDER, "[!.]*.py") for name in _source(file).imports
    ]
    strays = []
    for file in _files_in(folder):
        parts = file.with_suffix("").parts[1 : -1 if file.stem == "__init__" else None]
        imported = [name for name in taken if parts[0] in name]
        if re.search(rb"(?m)^STUDY\b", file.read_bytes()):
            is_stray = not any("STUDY" in name for name in imported)
        else:
            is_stray = _makes_a_study(file) and not imported
        strays += [file] * (is_stray and not any(part.startswith(("_", ".")) for part in parts))
    return strays


def _makes_a_study(file: Path) -> bool:
    return any(re.fullmatch(r"tailaudit\.(.*\.)?Study", name) for name in _source(file).imports)


def _files_in(folder: Path, pattern: str = "**/*.py") -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.is_file())


def _source(file: Path) -> Source:
    return read_source(file, ".".join(file.parent.parts))


def _sets(name: str, file: Path) -> bool:
    pattern = rf"(?m)^[^#\n]*\b{name}\b".encode()
    return file.is_file() and re.search(pattern, file.read_bytes()) is not None
