"""All the code and constants that a user's step reaches, ready for Numba, and a hash of them."""

import builtins
import dis
import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from operator import is_
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.np.ufunc.dufunc import DUFunc

from tailaudit.base.errors import InputError
from tailaudit.base.imports import is_installed
from tailaudit.simulation.one_run_helpers import elementwise, overloaded, overloads_of, plain
from tailaudit.simulation.whole_numbers import is_from_library

_NOT_THE_USERS = Path(inspect.__file__).resolve().parent, Path(__file__).resolve().parent
_LITERALS = bool, int, float, complex, str, bytes, NoneType


class StepCode:
    """`methods` are `step` and the methods that it may call, and `names` all that they mention.
    `codes` holds their code and that of their helpers.

    The hash covers just these, so an edit elsewhere in their file compiles nothing again. It is
    `lasting` if it covers only Python code, numbers, arrays and functions of `math` and NumPy.
    Anything else counts by its identity, which means nothing to another process.

    Only with `compiles` are the methods fit for Numba. Without it the hash is quick to find, and
    they are plain Python, which calls the `replacements` of the functions that have one.
    """

    def __init__(
        self, owner: type, compiles: bool = False, replacements: Mapping[Any, Any] = {}
    ) -> None:
        self._replacements = {id(function): other for function, other in replacements.items()}
        self.methods: dict[str, FunctionType] = {}
        self.names: set[str] = set()
        self.codes: list[CodeType] = []
        self.lasting = True
        self._hash = hashlib.sha256()
        self._copying: list[FunctionType] = []
        self._owner, self._compiles = owner, compiles
        self._add_method("step")
        while waiting := sorted(filter(self._is_method, self.names - set(self.methods))):
            self._add_method(waiting[0])
        self.digest = self._hash.hexdigest()

    def _is_method(self, name: str) -> bool:
        found = inspect.getattr_static(self._owner, name, None)
        return isinstance(found, FunctionType) and not found.__module__.startswith(__package__)

    def _add_method(self, name: str) -> None:
        self._note(name)
        self.methods[name] = self._copy(getattr(self._owner, name))

    def _copy(self, function: FunctionType) -> FunctionType:
        """With newly compiled functions in place of those that it calls."""
        if function in self._copying:
            raise InputError(f"the step cannot be compiled: {function.__name__} calls itself")
        self._copying.append(function)
        codes = list(_with_inner_code(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        self.names.update(names)
        self.codes += codes
        for code in codes:
            constants = [c for c in code.co_consts if not isinstance(c, CodeType)]
            arguments = code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags
            self._note(code.co_code, code.co_exceptiontable, code.co_names, arguments, constants)
        known = function.__globals__
        self._note(used := sorted(known.keys() & _global_names(function.__code__)))
        scope = known | {name: self._ready(known[name], names) for name in used}
        for name in set(names) - known.keys():
            if replacement := self._replacements.get(id(getattr(builtins, name, None))):
                scope[name] = replacement
        cells = [CellType(self._ready(c.cell_contents, names)) for c in function.__closure__ or ()]
        defaults = self._ready(function.__defaults__, names)
        self._copying.pop()
        return FunctionType(function.__code__, scope, None, defaults, tuple(cells))

    def _ready(self, value: Any, names: list[str]) -> Any:
        if id(value) in self._replacements:
            return self._replacements[id(value)]
        if isinstance(value, ModuleType):
            return self._module(value, names)
        if isinstance(value, tuple):
            self._note(getattr(value, "_fields", len(value)))
            items = [self._ready(item, names) for item in value]
            return value if all(map(is_, items, value)) else tuple.__new__(type(value), items)
        if callable(value) and (helper := self._helper(value)):
            return helper
        if type(value) in _LITERALS:
            self._note(value)
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self._note(value.dtype, value.shape)
            self._hash.update(value.tobytes())
        elif is_from_library(value):
            self._note(getattr(value, "__module__", None), value.__name__)
        else:
            self._note(id(value))
            self.lasting = False
        return value

    def _module(self, module: ModuleType, names: list[str]) -> ModuleType:
        """Numba knows some modules by their identity, so one is copied only if it must be."""
        self._note(module.__name__)
        own = vars(module)
        if "__getattr__" in own and module is not np:  # It may make up any value.
            self.lasting = False
        ready = {}
        for name in filter(own.__contains__, names):
            self._note(name)
            ready[name] = self._ready(own[name], [other for other in names if other != name])
        if all(own[name] is value for name, value in ready.items()):
            return module
        copy = ModuleType(module.__name__)
        vars(copy).update(own | ready)
        return copy

    def _helper(self, value: Any) -> Any:
        """A function to call in place of this one, if its Python is at hand."""
        if choosers := [c for c in overloads_of(value) if is_users_code(c.__code__.co_filename)]:
            return self._compiled(overloaded, [self._copy(choose) for choose in choosers])
        if isinstance(value, DUFunc):
            return self._compiled(elementwise, self._copy(value._dispatcher.py_func))
        if isinstance(value, CFunc):
            return self._compiled(plain, self._copy(value._pyfunc))
        if isinstance(value, Dispatcher):
            helper = self._compiled(plain, self._copy(value.py_func))
            if self._compiles and value.stats.cache_path:
                value.recompile()  # The trial in Python calls it, and Numba's cache may be stale.
            return helper
        if isinstance(value, FunctionType) and is_users_code(value.__code__.co_filename):
            return self._compiled(plain, self._copy(value))
        return None

    def _compiled(self, how: Callable[[Any], Any], source: Any) -> Any:
        self._note(how.__name__)
        return how(source) if self._compiles else source

    def _note(self, *facts: Any) -> None:
        self._hash.update(repr(facts).encode())


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)


@cache
def _global_names(code: CodeType) -> set[str]:
    """Not those of attributes: `self.rate` does not depend on a global `rate`."""
    steps = (step for inner in _with_inner_code(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}


@cache
def is_users_code(file: str) -> bool:
    """A library's functions are left to Numba, which knows many of them."""
    path = Path(file).resolve()
    return not is_installed(path) and not any(map(path.is_relative_to, _NOT_THE_USERS))
