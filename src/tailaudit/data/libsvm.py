"""LIBSVM's sparse `label index:value ...` lines, read by scikit-learn."""

import re
from bisect import bisect_left
from io import BytesIO
from typing import Any

import numpy as np
import pyarrow as pa

from tailaudit.base.data_limits import check_size
from tailaudit.base.errors import InputError
from tailaudit.data.source import Source
from tailaudit.data.table import Table, quoted

_LINE = re.compile(r"\s*[-+0-9.,eE]+(\s+qid:\d+)?\s+\d+:[-+0-9.eE]+(\s|$)")


def looks_like_libsvm(head: list[str]) -> bool:
    lines = [line for line in head if _content(line)]
    return bool(lines) and 2 * sum(bool(_LINE.match(line)) for line in lines) >= len(lines)


def read_libsvm(source: Source, skip: int) -> Table:
    path, text = source.path, source.file.read_text("utf-8-sig").split("\n")
    places = [n for n, line in enumerate(text, 1) if n > skip and _content(line)]
    lines = [text[n - 1] for n in places]
    sparse = _load(lines)
    if sparse is None:
        # The library does not say where it stopped.
        bad = bisect_left(range(len(lines)), True, key=lambda n: _load(lines[: n + 1]) is None)
        raise InputError(
            f"{path}, line {places[bad]} ({quoted(lines[bad])}) is not LIBSVM's "
            "'label index:value ...' with numbers and rising indices; correct it"
            + (f", or start below it with --skip {places[0]}" if bad == 0 else "")
        )
    first = 0 if (sparse.indices == 0).any() else 1
    check_size(path, sparse.shape[0], sparse.shape[1] - first)
    columns = [pa.chunked_array([column]) for column in sparse.toarray().T[first:]]
    names = [str(first + j) for j in range(len(columns))]
    notes = ["the label that starts each line is left out", "entries that are not listed are 0"]
    return Table(
        path, "LIBSVM", names, columns, np.array(places), "line", notes=notes, left_out=["label"]
    )


def _content(line: str) -> str:
    return line.partition("#")[0].strip()


def _load(lines: list[str]) -> Any:
    from sklearn.datasets import load_svmlight_file

    try:
        file = BytesIO("\n".join(lines).encode())
        return load_svmlight_file(file, zero_based=True, multilabel=True)[0]
    except (ValueError, OverflowError):
        return None
