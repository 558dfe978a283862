"""What a user's code may have read unseen, as compiled code does not open files through Python."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tailaudit.base.imports import Module
from tailaudit.pipeline.studies.uses import OUR_LIBRARIES, PROSE, may_be_users
from tailaudit.pipeline.studies.watch import Uses, is_users

# Whatever these read, they open through Python or name to one of its functions for paths.
_IN_SIGHT = OUR_LIBRARIES - {"ctypes", "dbm", "multiprocessing", "pyarrow", "shelve", "sqlite3"}
_TIMES = re.compile(rb"(?i)\b(st_|get)(m|c|birth)time")


def named_files(code: list[Module]) -> set[Path]:
    """The files whose names this code spells out."""
    return {
        folder / text
        for module in code
        if module.file
        for text in module.source.texts
        for folder in (Path(), module.file.parent)
        if is_users(folder / text)
    }


def add_nearby_files(uses: Uses, code: list[Module]) -> None:
    """If this code may read unseen: the data in the working folder and in each that it names."""
    own = {module.name.partition(".")[0] for module in code}
    imported = {name.partition(".")[0] for module in code for name in module.source.imports}
    is_compiled = any(module.file and module.file.suffix != ".py" for module in code)
    if not (uses.went_unseen or is_compiled or imported - own - _IN_SIGHT):
        return
    for file in {*named_files(code), *map(Path, uses.spelled)}:
        uses.add_path("file", file)
    texts = [text for text in _texts(uses, code) if f"file {text}" not in uses.made]
    endings = ",".join(sorted(end for end in PROSE if any(end in text for text in texts)))
    words = {word for text in texts for word in (text, *re.findall(r"[^\s'\"=,;()]+", text))}
    for folder in {Path(), *map(_folder_named, words)}:
        place = Path(os.path.realpath(folder))
        is_covered = folder != Path() and _is_in_view(place, uses.home)
        if not is_covered and place != place.parent and may_be_users(folder):
            uses.add(f"nearby {endings} {uses.name_of(folder)}")


def add_times(uses: Uses) -> None:
    """If its code mentions files' times, it may choose by those of any that it has come across."""
    if any(_TIMES.search(file.read_bytes()) for file in uses.code):
        for kind, _, name in [use.partition(" ") for use in uses.states]:
            if kind == "listing":
                uses.add(f"times {name}")
            elif kind == "file" and not uses.home.is_relative_to(os.path.realpath(name)):
                uses.add(f"time {name}")


def _texts(uses: Uses, code: list[Module]) -> Iterator[str]:
    """Its constants, the texts and paths that it holds or put together, and the variables read."""
    for module in code:
        yield from module.source.texts
        for name, value in getattr(sys.modules.get(module.name), "__dict__", {}).items():
            held = value.values() if isinstance(value, dict) else [value]
            if not name.startswith("__"):
                yield from (str(item) for item in held if isinstance(item, str | Path))
    yield from filter(os.path.isdir, list(uses.spelled))
    for use in list(uses.states):
        if use.startswith("variable "):
            yield os.environ.get(use.partition(" ")[2], "")


def _folder_named(word: str) -> Path:
    """The folder that a path, or the start of one, leads to, or else the working one."""
    if "\0" in word:
        return Path()
    path = Path(os.path.expanduser(word))  # noqa: PTH111 (never raises)
    return next(filter(os.path.isdir, (path, path.parent)), Path())


def _is_in_view(place: Path, home: Path) -> bool:
    """Whether going through the working folder reaches this one, or leaves it out on purpose."""
    if not place.is_relative_to(home):
        return False
    return not any(part.startswith(".") for part in place.relative_to(home).parts)
