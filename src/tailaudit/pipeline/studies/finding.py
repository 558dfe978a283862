"""Users' own claims: a file for each study and a folder for each paper, in studies/."""

import re
from pathlib import Path

from tailaudit.base.imports import ParsedCode, is_installed, read_source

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
    """The files in this folder that make a Study which no file outside it takes from them."""
    outside = [file for file in _files_in(FOLDER) if not file.is_relative_to(folder)]
    imports = (name.split(".") for file in outside for name in _source(file).imports)
    taken = [name for name in imports if folder.name in name]
    strays, is_paper = [], _sets("PAPER", folder / "__init__.py")
    for file in _files_in(folder):
        parts = file.with_suffix("").parts[1 : -1 if file.stem == "__init__" else None]
        if any(part.startswith(("_", ".")) for part in parts):
            continue
        if is_paper and not re.search(rb"[(,]\s*claims\s*=", file.read_bytes()):
            continue  # A Study without claims of its own is what the paper's claims are about.
        if re.search(rb"(?m)^STUDY\b", file.read_bytes()):
            is_stray = not any("STUDY" in name or name[-1] == parts[-1] for name in taken)
        else:
            # A folder of helpers may pass a Study on under any name.
            is_taken = any(parts[-1] in name or not is_paper for name in taken)
            is_stray = _makes_a_study(file) and not is_taken
        if is_stray:
            strays.append(file)
    return strays


def _makes_a_study(file: Path) -> bool:
    imports = _source(file).imports
    if "tailaudit" in imports:  # All its names at once.
        return b"Study(" in file.read_bytes()
    return any(re.fullmatch(r"tailaudit\.(.*\.)?Study", name) for name in imports)


def _files_in(folder: Path, pattern: str = "**/*.py") -> list[Path]:
    return sorted(
        path for path in folder.glob(pattern) if path.is_file() and not is_installed(path)
    )


def _source(file: Path) -> ParsedCode:
    return read_source(file, ".".join(file.parent.parts))


def _sets(name: str, file: Path) -> bool:
    pattern = rf"(?m)^[^#\n]*\b{name}\b".encode()
    return file.is_file() and re.search(pattern, file.read_bytes()) is not None
