"""What compiled kernels share: the Numba options, a safe cache, and the inner product."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.simulation.lanes import fma

_COMPILING = threading.Lock()

# No fastmath: it assumes that NaN never occurs, and so would hide divergence.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Helpers allocate nothing, so they need not count references to their arguments at every step.
#: Compiles a helper into each kernel that calls it.
inline = register_jitable(forceinline=True, _nrt=False, **_OPTIONS)


def kernel(function: Callable[..., None], lasting: bool = True) -> Callable[..., None]:
    """Compile `function` to run without the GIL. The values it closes over become constants.

    Only `lasting` machine code is kept on disk, or looked for there.
    """
    versions: dict[tuple, Callable[..., None]] = {}

    def call(*arguments: Any) -> None:
        kinds = tuple(map(_kind, arguments))
        if kinds not in versions:
            with _COMPILING:
                if kinds not in versions:
                    signature = tuple(map(numba.typeof, arguments))
                    versions[kinds] = _compile(function, signature, lasting)
        versions[kinds](*arguments)

    return call


def _kind(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        return argument.dtype, argument.ndim, flags.c_contiguous, flags.fnc, flags.writeable
    return tuple(map(_kind, argument)) if isinstance(argument, tuple) else type(argument)


def _compile(function: Callable[..., None], signature: tuple, lasting: bool) -> Callable[..., None]:
    """Use the cache if it can be written and is intact, and do without it otherwise."""
    if numba.config.DISABLE_JIT:
        raise InputError(
            "NUMBA_DISABLE_JIT is set, and simulation needs Numba's compiler; unset it"
        )
    njit = partial(numba.njit, signature, nogil=True, **_OPTIONS)
    if not lasting:
        return njit()(function)
    previous, folder = numba.config.CACHE_DIR, None
    try:
        folder = _cache_folder(function, signature)
        # Given a folder that it cannot write, Numba would quietly use __pycache__.
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        numba.config.CACHE_DIR = str(folder)
        return njit(cache=True)(function)
    except Exception:
        # A damaged pickle can raise anything. A fault of the kernel's own is raised again here.
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        return njit()(function)
    finally:
        numba.config.CACHE_DIR = previous


def _cache_folder(function: Callable[..., None], signature: tuple) -> Path:
    """A folder for each piece of machine code, named by all that it depends on.

    Numba's own cache looks at one source file only, and so keeps running an edited callee's old
    code. It also numbers a function's versions, so two processes can claim the same number.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tailaudit"
    )
    constants = [cell.cell_contents for cell in function.__closure__ or ()]
    # Global numbers are compiled in as well, and may have come from a file.
    named = map(function.__globals__.get, function.__code__.co_names)
    constants += [value for value in named if isinstance(value, np.ndarray | int | float)]
    machine = cpu_target.target_context.codegen().magic_tuple(), numba.__version__
    return Path(root, object_fingerprint([function, constants, str(signature), machine]))


@inline
def dot(a: Any, b: Any) -> Any:
    """The inner product. Over the length of `b`. Long sums go in two halves, which need not wait
    for each other.
    """
    half = len(b) // 2 if len(b) >= 8 else 0
    total = a[0] * b[0]
    if half:
        other = a[half] * b[half]
        for j in range(1, half):
            total, other = fma(a[j], b[j], total), fma(a[half + j], b[half + j], other)
        total += other
    for j in range(max(1, 2 * half), len(b)):
        total = fma(a[j], b[j], total)
    return total
