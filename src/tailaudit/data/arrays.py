"""The formats that hold arrays of numbers: .npy, .npz, MATLAB and Matrix Market."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from zipfile import ZipFile, ZipInfo

import numpy as np
import pyarrow as pa

from tailaudit.base.data_limits import MOST_CELLS, check_bytes, check_size
from tailaudit.base.errors import InputError
from tailaudit.data.source import Source, reading
from tailaudit.data.table import Table, listed, quoted

ARRAY_FORMATS = ("npy", "npz", "MATLAB", "Matrix Market")
_NOT_NUMBERS_IN_MATLAB = ("char", "cell", "struct", "object", "function", "opaque", "unknown")


@dataclass(frozen=True)
class Stored:
    """An array whose shape is known before it is loaded."""

    shape: tuple[int, ...]
    load: Callable[[], np.ndarray]


class Arrays:
    """A file's arrays by name. In a format that holds just one, its name is empty."""

    def __init__(self, source: Source) -> None:
        self.source = source
        index = {"npy": _npy, "npz": _npz, "MATLAB": _matlab, "Matrix Market": _matrix_market}
        # On a damaged file, these libraries raise errors of any type.
        with reading(source.path, Exception):
            self.stored = {name: s for name, s in index[source.format](source).items() if s.shape}
        self.vectors = [name for name, stored in self.stored.items() if len(stored.shape) == 1]

    def choose(self, wanted: str | None) -> str | None:
        """The name of the array to read; None if all are vectors, and so a table's columns."""
        if "" in self.stored:
            return ""
        if wanted is None and len(self.vectors) == len(self.stored) > 1:
            return None
        matrices = [name for name in self.stored if name not in self.vectors]
        names = matrices if matrices and wanted is None else list(self.stored)
        return self.source.choose(names, wanted, "arrays of numbers")

    def load(self, name: str, dimensions: tuple[int, ...] = (2,)) -> np.ndarray:
        """Real numbers. Those of NumPy's formats are mapped, and not yet read."""
        path, shape = self.source.path, self.stored[name].shape
        check_size(path, shape[0], math.prod(shape[1:]), most_columns=MOST_CELLS)
        with reading(path, Exception):
            array = np.asarray(self.stored[name].load())
        if len(shape) not in dimensions or array.dtype.kind not in "biuf":
            raise InputError(
                f"{path} holds {array.dtype} in the shape {shape}; "
                "it needs real numbers in two dimensions"
            )
        return array.reshape(shape)

    def notes(self, *used: str) -> list[str]:
        others = [quoted(name) for name in self.stored if name not in used]
        return [f"read the array {quoted(used[0])}, and not {listed(others)}"] if others else []

    def table(self, wanted: str | None) -> Table:
        path, name = self.source.path, self.choose(wanted)
        if name is None:
            lengths = {stored.shape[0] for stored in self.stored.values()}
            if len(lengths) > 1:
                self.source.choose(self.vectors, None, "vectors of different lengths")
            check_size(path, lengths.pop(), len(self.vectors))
            names, notes = self.vectors, ["each vector is a column"]
            array = np.array([self.load(vector, (1,)) for vector in names], float)
        else:
            if len(shape := self.stored[name].shape) == 2:
                check_size(path, shape[0], shape[1])
            array = np.array(self.load(name).T, float, order="C")
            names, notes = [""] * len(array), self.notes(name)
        columns = [pa.chunked_array([column]) for column in array]
        rows = np.arange(1, array.shape[1] + 1)
        return Table(path, self.source.format, names, columns, rows, notes=notes)


def _npy(source: Source) -> dict[str, Stored]:
    array = np.lib.format.open_memmap(source.file, mode="r")  # This refuses pickled objects.
    return {"": Stored(array.shape, lambda: array)}


def _npz(source: Source) -> dict[str, Stored]:
    def load(member: ZipInfo) -> np.ndarray:
        with ZipFile(source.file) as archive:
            return _npy(source.unpacked(archive.open(member)))[""].load()

    formats, found = np.lib.format, {}
    with ZipFile(source.file) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                is_old = formats.read_magic(file) == (1, 0)
                header = formats.read_array_header_1_0 if is_old else formats.read_array_header_2_0
                name = member.filename.removesuffix(".npy")
                found[name] = Stored(header(file)[0], partial(load, member))
        size = sum(member.file_size for member in archive.infolist())
    if {"format", "shape", "data"} <= found.keys():  # One sparse matrix, as SciPy saves it.
        from scipy.sparse import load_npz

        check_bytes(source.path, size, unpacked=True)
        shape = tuple(found["shape"].load().tolist())
        return {"": Stored(shape, lambda: load_npz(source.file).toarray())}
    return found


def _matlab(source: Source) -> dict[str, Stored]:
    from scipy import io, sparse

    def load(name: str) -> np.ndarray:
        array = io.loadmat(str(source.file), appendmat=False, variable_names=[name])[name]
        return array.toarray() if sparse.issparse(array) else array

    try:
        variables = io.whosmat(str(source.file), appendmat=False)
    except NotImplementedError:
        raise InputError(
            f"{source.path} is in MATLAB's format 7.3, which is HDF5; save it with -v7"
        ) from None
    # MATLAB keeps vectors and single numbers as matrices.
    return {
        name: Stored(tuple(size for size in shape if size != 1), partial(load, name))
        for name, shape, kind in variables
        if kind not in _NOT_NUMBERS_IN_MATLAB
    }


def _matrix_market(source: Source) -> dict[str, Stored]:
    from scipy import io, sparse

    def load() -> np.ndarray:
        array = io.mmread(source.file)
        return array.toarray() if sparse.issparse(array) else array

    rows, columns, entries, *_ = io.mminfo(source.file)
    check_size(source.path, max(1, entries), 1)
    return {"": Stored((rows, columns), load)}
