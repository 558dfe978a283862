"""A user's file: its format by suffix, its size once unpacked, and its errors as one line."""

import bz2
import csv
import gzip
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkstemp
from typing import IO, Any
from zipfile import BadZipFile

import pyarrow as pa

from tailaudit.base.data_limits import check_bytes
from tailaudit.base.errors import InputError
from tailaudit.data.table import listed, quoted

TEXT = "a text table"
#: Any other suffix means a text table or LIBSVM, which go by many names.
FORMATS = {
    ".npy": "npy",
    ".npz": "npz",
    ".mat": "MATLAB",
    ".mtx": "Matrix Market",
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".json": "JSON",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".arff": "ARFF",
    ".xlsx": "Excel",
}
_COMPRESSIONS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_NOT_READ = {
    "a pickle, which can run code when it is loaded": ".pkl .pickle .pt .pth .joblib .ckpt",
    "an archive": ".zip .tar .tgz .7z .rar",
    "compressed with neither gzip nor bzip2": ".xz .zst .lz4",
    "HDF5": ".h5 .hdf5",
    "a document, not a table": ".xml .html .yaml .yml .pdf",
}
_INSTEAD = f"save it as CSV in UTF-8, or as one of {', '.join(FORMATS)}"
_LIBRARY_ERRORS = (OSError, ValueError, EOFError, csv.Error, zlib.error, BadZipFile)


@dataclass(frozen=True)
class Source:
    """Messages name `path`. Its `size` unpacked bytes are in `file`; copies go to `scratch`."""

    path: Path
    format: str
    file: Path
    size: int
    scratch: Path

    def spare_file(self) -> Path:
        descriptor, name = mkstemp(dir=self.scratch)
        os.close(descriptor)
        return Path(name)

    def unpacked(self, stream: IO[bytes]) -> "Source":
        """This source, with the stream's bytes for its own."""
        file, size = self.spare_file(), 0
        with stream, file.open("wb") as copy:
            while block := stream.read(2**20):
                size += copy.write(block)
                check_bytes(self.path, size, unpacked=True)
        return Source(self.path, self.format, file, size, self.scratch)

    def choose(self, names: Sequence[str], wanted: str | None, what: str) -> str:
        """The array or sheet that is `wanted`, or else the only one."""
        if wanted in names or (wanted is None and len(names) == 1):
            return wanted or names[0]
        if not names:
            raise InputError(f"{self.path} holds no {what}")
        raise InputError(
            f"{self.path} holds the {what} {listed([quoted(name) for name in names])}; "
            "choose one with --table NAME"
        )


def suffix_of(path: Path) -> str:
    """The suffix that tells the format, which is the last but one of a compressed file."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


def format_of(path: Path) -> str:
    return FORMATS.get(suffix_of(path), TEXT)


def open_source(path: Path, scratch: Path) -> Source:
    """Refuses what is absent, empty, too large or in a format that is not read."""
    with reading(path):
        source = Source(path, format_of(path), path, path.stat().st_size, scratch)
        if not path.is_file():
            raise InputError(f"{path} is a folder or a pipe, not a file")
        for kind, suffixes in _NOT_READ.items():
            if suffix_of(path) in suffixes.split():
                raise InputError(f"{path} is {kind}; {suffix_of(path)} is not read, so {_INSTEAD}")
        check_bytes(path, source.size)
        if unpack := _COMPRESSIONS.get(path.suffix.lower()):
            source = source.unpacked(unpack(path))
    if source.size == 0:
        raise InputError(f"{path} is empty")
    return source


def not_text(path: Path) -> InputError:
    is_known = suffix_of(path) in ("", ".csv", ".tsv", ".txt", *FORMATS)
    other = "" if is_known else f", and no other {suffix_of(path)} file is read"
    return InputError(f"{path} is not UTF-8 text{other}; {_INSTEAD}")


@contextmanager
def reading(path: Path, *others: type[Exception]) -> Iterator[None]:
    """Puts the libraries' usual errors, and these `others`, into one line."""
    try:
        yield
    except UnicodeDecodeError:
        raise not_text(path) from None
    except (InputError, MemoryError):
        raise
    except (*_LIBRARY_ERRORS, pa.ArrowException, *others) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        kind = format_of(path).replace("npy", "a .npy array of numbers")
        cause = " ".join(str(error).split())[:200] or "it ends too early"
        raise InputError(f"{path} cannot be read as {kind}: {cause}") from None
