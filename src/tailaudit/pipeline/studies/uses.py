"""What a user's code can use besides code, and the state that each such thing is in.

A *use* is a kind and a name, as in "file data/noise.npy" or "variable SIGMA". Its *state* is a
digest, and is empty for a thing that does not exist. Paths start from the working folder.
"""

import hashlib
import json
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from tailaudit.base.imports import PACKAGE, is_installed, read_source

#: The state of something that changed while it was in use. It equals no state of later.
UNSETTLED = "unsettled"
#: The use of something whose state cannot be known: another program, or the network.
UNKNOWABLE = "unknowable"
#: Endings of what people write and keep beside a study, and a compiled reader seldom reads.
PROSE = frozenset(
    {".md", ".txt", ".log", ".out", ".err", ".json", ".tex", ".pdf", ".png", ".html", ".ipynb"}
    | {".aux", ".bbl", ".bcf", ".bib", ".blg", ".dvi", ".fdb_latexmk", ".fls", ".lof", ".lot"}
    | {".nav", ".snm", ".toc", ".xdv"}
)
#: A study does not rest on the data inside these, nor on what they read as they are imported.
OUR_LIBRARIES = sys.stdlib_module_names | {
    *("flint", "matplotlib", "mpmath", "numba", "numpy", "pandas", "pyarrow", "scipy", "sklearn"),
    *("sympy", "tailaudit", "yaml"),
}

_SYSTEM = map(Path, ("/proc", "/sys", "/etc", "/usr/share/zoneinfo"))
_NOT_THE_USERS = (PACKAGE.resolve(), Path(sysconfig.get_path("stdlib")).resolve(), *_SYSTEM)
_GENERATED = ("results", "figures")
_CACHES = re.compile(r"__pycache__|\.snakemake|.*\.(pyc|nbi|nbc|synctex\.gz|run\.xml)|.*-shm")
# The shell, the workflow and scikit-learn give these other values in a job than around it.
_SET_FOR_JOBS = re.compile(
    r"_|SHLVL|(OLD)?PWD|TE?MP(DIR)?|TAILAUDIT_STARTED|KMP_DUPLICATE_LIB_OK|KMP_INIT_AT_FORK"
    r"|(OMP|GOTO|OPENBLAS|MKL|NUMEXPR)_NUM_THREADS|VECLIB_MAXIMUM_THREADS"
)
# Of one folder. With more bytes, a file's size and time stand for its content.
_MOST_FILES, _MOST_BYTES = 100_000, 10**9
_LARGE_BYTES = 10**6


def state_of(use: str) -> str:
    """The state that it is in now."""
    kind, _, name = use.partition(" ")
    try:
        return _STATES[kind](name)
    except OSError:  # Its reader fails too, until that changes.
        return "unreadable"


def files_of(use: str) -> list[Path]:
    """The files whose content decides its state."""
    kind, _, name = use.partition(" ")
    if kind == "file":
        return [Path(name)] if os.path.isfile(name) else []  # noqa: PTH113 (never raises)
    if kind == "folder":
        return list(islice(_below(Path(name)), _MOST_FILES))
    if kind == "nearby":
        endings, _, folder = name.partition(" ")
        skipped = PROSE - set(endings.split(","))
        found = (file for file in _below(Path(folder)) if file.suffix not in skipped)
        return list(islice(found, _MOST_FILES))
    return []


def described(use: str) -> str:
    """In words."""
    kind, _, name = use.partition(" ")
    if kind == "nearby":
        return f"the files in {name.partition(' ')[2]}/"
    words = {"file": name, "variable": f"the variable {name}", "variables": "the environment"}
    words["time"] = f"the time of {name}"
    return words.get(kind, f"the files in {name}/")


def digest(*parts: object) -> str:
    """Of JSON values. It is compared across releases, so it must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def may_be_users(path: Path) -> bool:
    """Whether this is no cache, and no part of Python, of a library or of the system."""
    if is_installed(path) or any(map(_CACHES.fullmatch, path.parts)):
        return False
    resolved = Path(os.path.realpath(path))
    return not any(resolved.is_relative_to(place) for place in _NOT_THE_USERS)


def is_library_data(path: Path) -> bool:
    """Whether this lies in an installed package other than those we use, and is no code."""
    inside = re.search(r"(?:site|dist)-packages/([^/]+)", path.as_posix())
    is_code = path.suffix in (".py", ".so") or any(map(_CACHES.fullmatch, path.parts))
    return inside is not None and inside[1] not in OUR_LIBRARIES and not is_code


def _file(name: str) -> str:
    path = Path(name)
    if not path.is_file():
        return "present" if path.exists() else ""
    if path.suffix == ".py":
        return read_source(path, "").digest
    status = path.stat()
    hashed = _kept_hash if status.st_size > _LARGE_BYTES else _hash
    return hashed(path, status.st_ino, status.st_ctime_ns)


def _hash(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_kept_hash = cache(_hash)


def _files(use: str) -> str:
    if len(files := files_of(use)) == _MOST_FILES:
        return UNSETTLED
    # An empty file holds no data, and databases leave such files behind.
    held = {str(file): status for file in files if (status := file.stat()).st_size}
    if sum(status.st_size for status in held.values()) > _MOST_BYTES:
        return digest({name: (status.st_size, status.st_mtime_ns) for name, status in held.items()})
    return digest({name: _file(name) for name in held})


def _below(place: Path) -> Iterator[Path]:
    """The data there. Of a folder around the working folder, only what lies directly in it."""
    if os.path.isfile(place):  # noqa: PTH113
        yield place
    is_around = Path(os.path.realpath(place)) in Path.cwd().parents
    for top, folders, files in os.walk(place, followlinks=True):
        names = [] if "pyvenv.cfg" in files else _shown(Path(top), [*folders, *files])
        kept = [n for n in names if not n.startswith(".") and not is_installed(Path(n))]
        folders[:] = [] if is_around else [name for name in kept if name in folders]
        paths = (Path(top, name) for name in sorted(set(kept) & set(files)))
        yield from (path for path in paths if path.suffix != ".py" and path.is_file())


def _shown(folder: Path, names: list[str]) -> list[str]:
    """Without what a run leaves behind."""
    generated = _GENERATED if folder.samefile(".") else ()
    return sorted(name for name in names if name not in generated and not _CACHES.fullmatch(name))


def _listing(name: str) -> str:
    folder = Path(name)
    return digest(_shown(folder, [p.name for p in folder.iterdir()])) if folder.is_dir() else ""


def _time(name: str | Path) -> str:
    status = Path(name).stat()
    return digest(status.st_mtime_ns, status.st_ctime_ns)


def _times(name: str) -> str:
    entries = (Path(name, entry) for entry in _shown(Path(name), os.listdir(name)))  # noqa: PTH208
    return digest([_time(entry) for entry in entries if entry.exists()])


def _variable(name: str) -> str:
    is_set = name in os.environ and not _SET_FOR_JOBS.fullmatch(name)
    return digest(name, os.environ[name]) if is_set else ""


def _variables(_: str) -> str:
    return digest(sorted(name for name in os.environ if not _SET_FOR_JOBS.fullmatch(name)))


_STATES: dict[str, Callable[[str], str]] = {
    "file": _file,
    "listing": _listing,
    "time": _time,
    "times": _times,
    "folder": lambda name: _files(f"folder {name}"),
    "nearby": lambda name: _files(f"nearby {name}"),
    "variable": _variable,
    "variables": _variables,
    UNKNOWABLE: lambda _: UNKNOWABLE,
}
