"""How the workflow knows a user's file again, and notices that it was edited."""

import hashlib
from pathlib import Path

from tailaudit.base.data_limits import MOST_BYTES


def portable_name(path: Path) -> str:
    """One spelling of a file's path, which stays the same when the working folder is moved."""
    path, here = path.resolve(), Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def file_digest(name: str | None) -> str:
    """Empty where no file is named, or where its reader is going to refuse it."""
    try:
        if name and (path := Path(name)).is_file() and path.stat().st_size <= MOST_BYTES:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return ""
