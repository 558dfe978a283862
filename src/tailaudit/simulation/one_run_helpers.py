"""Compile a step's helpers afresh from their Python, whatever Numba has made of them before."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import imputils, types
from numba.core.typing import templates
from numba.extending import overload

from tailaudit.base.imports import PACKAGE
from tailaudit.simulation.fields import OPTIONS

_KNOWN_CODE = str(Path(numba.__file__).parent), str(PACKAGE)


def plain(function: Callable[..., Any]) -> Any:
    return numba.njit(**OPTIONS)(function)


def overloaded(choosers: Sequence[Callable[..., Any]]) -> Any:
    """A function whose code these choose by the types of its arguments, as for `overload`."""

    def helper(*arguments: Any) -> None:
        """Only compiled."""

    for choose in choosers:
        overload(helper, jit_options=OPTIONS, strict=False)(choose)
    return helper


def elementwise(function: FunctionType) -> Any:
    """As `numba.vectorize`, which would swallow the errors of its function."""
    one = plain(function)

    def each(*values: Any) -> Any:
        shape = _shape(values)
        found = [one(*_entries(values, shape, j)) for j in range(np.empty(shape).size)]
        return np.array(found).reshape(shape)

    def choose(*values: Any) -> Any:
        if any(isinstance(value, types.Array) for value in values):
            return each
        return lambda *values: one(*values)

    return overloaded([choose])


def _choose_shape(values: Any) -> Any:
    if values.count == 1:
        return lambda values: np.shape(values[0])
    return lambda values: np.broadcast_shapes(np.shape(values[0]), _shape(values[1:]))


def _choose_entries(values: Any, shape: Any, j: Any) -> Any:
    """Entry j of each of the values, once they have this shape."""
    if not values.count:
        return lambda values, shape, j: ()
    return lambda values, shape, j: (
        np.broadcast_to(values[0], shape).flat[j],
        *_entries(values[1:], shape, j),
    )


_shape, _entries = overloaded([_choose_shape]), overloaded([_choose_entries])


def overloads_of(function: Any) -> list[FunctionType]:
    """What a user or another library has given to `overload` for this function."""
    return _overloads(len(templates.builtin_registry.functions)).get(id(function), [])


@lru_cache(1)
def _overloads(count: int) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for template in templates.builtin_registry.functions[:count]:
        if _is_foreign(choose := getattr(template, "_overload_func", None)):
            found[id(template.key)].append(choose)
    return found


def is_numba_extended() -> bool:
    """Then any operator or method may run code that the step does not name."""
    typing, lowering = templates.builtin_registry, imputils.builtin_registry
    added = [getattr(t, "_overload_func", None) for t in (*typing.functions, *typing.attributes)]
    added += [entry[0] for entry in (*lowering.functions, *lowering.getattrs, *lowering.casts)]
    return any(map(_is_foreign, added))


def _is_foreign(function: Any) -> bool:
    is_python = isinstance(function, FunctionType)
    return is_python and not function.__code__.co_filename.startswith(_KNOWN_CODE)
