"""Which folder holds the results on a data file, so that no two files share one."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from tailaudit.base.digest import portable_name
from tailaudit.base.storage import replacing

_OWNER = "source.txt"


def folder_for(file: str, parent: Path) -> Path:
    """Named by the file's stem, with a hash of its path added if another file came first."""
    name = portable_name(Path(file))
    plain = parent / ("-".join(re.findall(r"\w+", Path(file).stem)) or "file")
    own = plain.with_name(f"{plain.name}-{hashlib.sha256(name.encode()).hexdigest()[:8]}")
    return plain if not own.exists() and _owner(plain) in (None, name) else own


def reserve(folder: Path, file: str) -> None:
    with replacing(folder / _OWNER) as scratch:
        scratch.write_text(portable_name(Path(file)), "utf-8")


def _owner(folder: Path) -> str | None:
    with suppress(OSError):
        return (folder / _OWNER).read_text("utf-8")
    for result in sorted(folder.glob("claims/*.json")):  # A folder that was never reserved.
        with suppress(OSError, ValueError, KeyError, TypeError):
            return portable_name(Path(json.loads(result.read_bytes())["settings"]["data"]))
    return None
