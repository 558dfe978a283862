"""Tell the files that tailaudit wrote from a user's own, so that no command replaces those."""

import re
from pathlib import Path

from tailaudit.base.errors import InputError

#: Figures carry this as their software or creator.
MAKER = "tailaudit"
CERTIFICATE = rb'\A\{\s*"format": "tailaudit/certificate"'
FIGURE = rb"tEXtSoftware\0tailaudit|/Creator \(tailaudit\)"
#: The outputs of the workflow that can be told by their content: figures, JSON and Parquet.
OUTPUT = FIGURE + rb'|\A(\{\s*|PAR1(?s:.*))"format": "tailaudit/'
# A PDF has its creator near the end, before a table of its objects. Other marks are near the start.
_MARKED_BYTES = 2**20


def require_replaceable(path: Path, mark: bytes, way_out: str) -> None:
    """Refuse a path that holds anything but an empty file or one with the pattern `mark` in it."""
    try:
        if not path.exists() or (path.is_file() and _is_empty_or_marked(path, mark)):
            return
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    raise InputError(f"{path} exists and was not written by this command, so it stays; {way_out}")


def _is_empty_or_marked(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(_MARKED_BYTES)
        file.seek(max(len(start), path.stat().st_size - _MARKED_BYTES))
        return not start or re.search(mark, start + file.read()) is not None
