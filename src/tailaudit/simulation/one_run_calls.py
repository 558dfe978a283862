"""Follow `draw` through a step and its helpers, without running or compiling them."""

import inspect
from collections.abc import Iterator, Mapping
from types import FunctionType, MethodType, ModuleType
from typing import Any

from numba.core import ir
from numba.core.compiler import run_frontend
from numba.core.ir_utils import find_topo_order

from tailaudit.simulation.one_run_code import StepCode

_SELF, _DRAW = object(), object()


def called_on_draw(owner: type, names: set[str]) -> set[str]:
    """Those of the `names` that the step of this class takes from its `draw`."""
    code = StepCode(owner)
    if not (mentioned := names & code.names):
        return set()
    try:
        return mentioned & set(_taken(code.methods["step"], [_SELF, None, _DRAW, None], {}, code))
    except Exception:  # Numba raises errors of many kinds. A call that is missed would go untested.
        return mentioned


def _taken(function: Any, given: list, named: Mapping[str, Any], code: StepCode) -> Iterator[str]:
    """Raises an error where `draw` goes out of sight, as into a tuple."""
    if isinstance(function, MethodType):
        function, given = function.__func__, [_SELF, *given]
    if not isinstance(function, FunctionType) or function.__code__.co_flags & inspect.CO_VARARGS:
        raise LookupError
    arguments = inspect.signature(function).bind(*given, **named).arguments
    blocks, known = run_frontend(function, inline_closures=True).blocks, dict[str, Any]()
    for line in (x for label in find_topo_order(blocks) for x in blocks[label].body):
        if not isinstance(line, ir.Assign):
            continue
        value, found = line.value, None
        if isinstance(value, ir.Arg):
            found = arguments.get(value.name)
        elif isinstance(value, ir.Global | ir.FreeVar):
            found = value.value
        elif isinstance(value, ir.Var):
            found = known.get(value.name)
        elif isinstance(value, ir.Expr) and value.op == "getattr":
            if (owner := known.get(value.value.name)) is _DRAW:
                yield value.attr
            elif owner is _SELF and value.attr in code.methods:
                found = MethodType(code.methods[value.attr], _SELF)
            elif isinstance(owner, ModuleType):
                found = vars(owner).get(value.attr)
        elif isinstance(value, ir.Expr) and any(
            known.get(each.name) is _DRAW for each in value.list_vars()
        ):
            if value.op != "call":
                raise LookupError
            passed = [known.get(each.name) for each in value.args]
            keywords = {name: known.get(each.name) for name, each in value.kws}
            yield from _taken(known.get(value.func.name), passed, keywords, code)
        if known.get(line.target.name) is not _DRAW:  # Another branch may have left it there.
            known[line.target.name] = found
