"""Stored results. Each file carries its format, a version and a checksum of its content."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailaudit.base.errors import InputError

if TYPE_CHECKING:
    import numpy as np

VERSION = 1
#: The kinds of file whose format has changed. Every earlier version of them is still read.
_LATER_VERSIONS = {"claim": 8, "certificate": 4, "tightness": 2, "ladders": 2, "survey": 2}
# Enough of a file to tell whether it is ours. One that is not may be huge.
_START_BYTES = 100

#: Within a job of the workflow, the mark that each of the plan's files is written with and must
#: carry when read. It tells an intact file from another intact file that has taken its place.
origins: dict[Path, str] = {}
_held: ContextVar[dict[Path, tuple[dict, str]] | None] = ContextVar("tables", default=None)


class DamagedFileError(InputError):
    """A stored result that is cut short or is not what was written."""

    def __init__(self, path: Path, cause: str) -> None:
        # Anything else, such as a certificate that a user was sent, may be the only copy.
        rebuilt = path in origins or "results" in path.parts
        way_out = "delete it and run snakemake again to rebuild it"
        super().__init__(f"{path} {cause}; {way_out if rebuilt else 'get an intact copy'}")
        self.path = path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is completely written."""
    scratch = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror or error}; "
            "make room or choose a writable folder, and run the command again"
        ) from None
    finally:
        if scratch.exists():
            scratch.unlink()


def write_json(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    """Store the content with its format, version and checksum."""
    document = {**_header(path, kind), **content}
    document["sha256"] = _json_checksum(document)
    if kind == "certificate" and (held := _held.get()) is not None:
        held[path] = {}, json.dumps(document)
        return
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n", "utf-8")


def read_json(path: Path, kind: str, *, check: bool = True) -> dict[str, Any]:
    """The content that `write_json` was given. `check=False` skips only the checksum."""
    document = _load_json(path)
    _check_header(path, document, kind)
    checksum = document.pop("sha256", None)
    if check and checksum != _json_checksum(document):
        raise DamagedFileError(path, "was altered after it was written")
    return {k: value for k, value in document.items() if k not in ("format", "version", "made_by")}


def made_by(path: Path) -> str | None:
    """The mark of the job that wrote a JSON file, if a job did."""
    return _load_json(path).get("made_by")


def is_json_of_kind(path: Path, kind: str) -> bool:
    document = _load_json(path)
    return isinstance(document, dict) and document.get("format") == f"tailaudit/{kind}"


@contextmanager
def in_memory() -> Iterator[None]:
    """Within the block, tables and certificates are kept in memory. Blocks nest."""
    outer = _held.get()
    token = _held.set({} if outer is None else outer)
    try:
        yield
    finally:
        _held.reset(token)


def write_table(path: Path, kind: str, columns: Mapping[str, "np.ndarray"], **about: Any) -> None:
    """Write numeric columns as Parquet, with `about` (JSON values) in its metadata."""
    if (held := _held.get()) is not None:
        held[path] = dict(columns), json.dumps(about)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    header = {**_header(path, kind), "about": about}
    header["sha256"] = _table_checksum(columns, about)
    # `pa.array` would import pandas, which doubles the start-up time of a job.
    arrays = {
        name: pa.Array.from_buffers(
            pa.from_numpy_dtype(column.dtype), len(column), [None, pa.py_buffer(column.tobytes())]
        )
        for name, column in columns.items()
    }
    table = pa.table(arrays, metadata={"tailaudit": json.dumps(header)})
    with replacing(path) as scratch:
        pq.write_table(table, scratch)


def read_table(path: Path, kind: str) -> tuple[dict[str, "np.ndarray"], dict[str, Any]]:
    """The columns and `about` that `write_table` was given."""
    if (held := _held.get()) is not None:
        return dict(held[path][0]), json.loads(held[path][1])
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(path).read(use_threads=False)
        header = json.loads(table.schema.metadata[b"tailaudit"])
        _check_header(path, header, kind)
        columns = {
            name: np.from_dlpack(table[name].combine_chunks()) for name in table.column_names
        }
        intact = header["sha256"] == _table_checksum(columns, header["about"])
    except FileNotFoundError:
        raise InputError(f"{path} does not exist; run snakemake to build it") from None
    except (OSError, pa.ArrowException, KeyError, TypeError, ValueError):
        raise DamagedFileError(path, "is cut short or damaged") from None
    if not intact:
        raise DamagedFileError(path, "was altered after it was written")
    return columns, header["about"]


def _load_json(path: Path) -> Any:
    if path in (held := _held.get() or {}):
        return json.loads(held[path][1])
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
            if b"{" not in start and path not in origins:
                raise _foreign(path)
            return json.loads(start + file.read())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        if b'"tailaudit/' not in start and path not in origins:
            raise _foreign(path) from None
        raise DamagedFileError(path, "is not complete JSON") from None


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} is not a result or a certificate of tailaudit; "
        "to judge logged runs, use `tailaudit check`"
    )


def version_of(kind: str) -> int:
    """The version in which files of this kind are written."""
    return _LATER_VERSIONS.get(kind, VERSION)


def _header(path: Path, kind: str) -> dict[str, Any]:
    origin = {"made_by": origins[path]} if path in origins else {}
    return {"format": f"tailaudit/{kind}", "version": version_of(kind), **origin}


def _check_header(path: Path, header: Any, kind: str) -> None:
    if not isinstance(header, dict) or header.get("format") != f"tailaudit/{kind}":
        if path in origins:
            raise DamagedFileError(path, f"is not a tailaudit {kind} file")
        raise InputError(f"{path} is not a tailaudit {kind} file")
    if header.get("version") not in range(1, version_of(kind) + 1):
        raise InputError(
            f"{path} has format version {header.get('version')!r} and this tailaudit reads "
            f"up to version {version_of(kind)}; upgrade tailaudit to open it"
        )
    if path in origins and header.get("made_by") != origins[path]:
        raise DamagedFileError(path, "was made by another job, or with other code or config")


def _json_checksum(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _table_checksum(columns: Mapping[str, "np.ndarray"], about: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(about, sort_keys=True).encode())
    for name, column in columns.items():
        digest.update(name.encode())
        digest.update(column.tobytes())
    return digest.hexdigest()
