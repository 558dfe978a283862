"""A compiler for users' steps, in which arithmetic on whole numbers is right or raises an error.

Python's whole numbers have no limit, and Numba's wrap round in silence. So before each operation
that gives whole numbers, the same operation is done in floats, and its result must be whole and
in range. Arithmetic on floats is left as it is.
"""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite.ir import IntType
from numba.core import ir, ir_utils, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.typed_passes import NopythonTypeInference
from numba.core.utils import OPERATORS_TO_BUILTINS
from numba.extending import intrinsic, overload, register_jitable
from numba.np.numpy_support import as_dtype

from tailaudit.base.errors import InputError

_LIBRARIES = {"builtins", "_operator", "math", "cmath", "numpy"}
# These select, count, rearrange or combine bits, which cannot overflow.
_HARMLESS = {
    *("len", "min", "max", "amin", "amax", "minimum", "maximum", "clip", "sign", "gcd", "pos"),
    *("argmin", "argmax", "argsort", "argwhere", "searchsorted", "digitize", "bincount", "size"),
    *("shape", "ndim", "argpartition", "partition", "repeat", "diag", "flip", "append", "tuple"),
    *("where", "nonzero", "flatnonzero", "count_nonzero", "take", "item", "next", "arange"),
    *("zeros", "ones", "empty", "eye", "identity", "zeros_like", "ones_like", "empty_like"),
    *("copy", "reshape", "ravel", "flatten", "transpose", "sort", "unique", "roll", "view"),
    *("hstack", "vstack", "dstack", "stack", "column_stack", "sorted", "list", "delete"),
    *("concatenate", "and_", "or_", "xor", "invert", "bitwise_and", "bitwise_or", "bitwise_xor"),
}
# These make whole numbers of their first argument, or of their second.
_ROUNDINGS = {"floor", "ceil", "trunc", "round"}
_CASTS = {"int", "astype", "array", "asarray", *_ROUNDINGS}
_FILLS = {"full", "full_like"}
_DIVISIONS = {"floordiv", "mod", "divmod", "floor_divide", "remainder", "fmod"}
_BY_INSTRUCTION = {"add", "sub", "mul"}
# Numba computes some functions of whole numbers in floats, which are exact only up to this size.
_EXACT_IN_FLOATS = 2**53
_inline = register_jitable(forceinline=True, error_model="numpy")


class WholeNumberError(InputError):
    """Raised by compiled code, with the name of the operation."""

    def __str__(self) -> str:
        return (
            f"the step's `{self.args[0]}` on whole numbers overflows or has no whole result; "
            "compute with floats there, as in 3.0**d, or write a SteppedDynamic"
        )


def is_from_library(value: Any) -> bool:
    """Whether this is a function or a type of Python's own, of `math` or of NumPy."""
    module = getattr(value, "__module__", None) or type(value).__module__
    return callable(value) and hasattr(value, "__name__") and module.split(".")[0] in _LIBRARIES


def _floats(value: Any) -> Any:
    """Only compiled: a number, an array or a sequence, as floats."""


@overload(_floats, jit_options={"forceinline": True}, strict=False)
def _compile_floats(value: Any) -> Any:
    if isinstance(value, types.Number | types.Boolean | types.EnumMember):
        return lambda value: np.float64(value + 0)
    if isinstance(value, types.Array):
        return lambda value: value * 1.0
    if isinstance(value, types.RangeType):
        return lambda value: np.array(list(value)) * 1.0
    return lambda value: np.array(value) * 1.0


@_inline
def _whole_part(value: Any) -> Any:
    return np.trunc(_floats(value))


@_inline
def _quotient(a: Any, b: Any) -> Any:
    return np.trunc(_floats(a) / _floats(b))


@_inline
def _shifted_right(a: Any, bits: Any) -> Any:
    """Only the count can be wrong. This is 0 for a count from 0 to 63, and otherwise NaN."""
    return 0.0 / ((bits >= 0) & (bits < 64))


@_inline
def _shifted_left(a: Any, bits: Any) -> Any:
    return _floats(a) * 2.0 ** _floats(bits) + _shifted_right(a, bits)


_IN_FLOATS = {
    **dict.fromkeys(_DIVISIONS, _quotient),
    **dict.fromkeys(("lshift", "left_shift"), _shifted_left),
    **dict.fromkeys(("rshift", "right_shift"), _shifted_right),
}


@cache
def _range_check(label: str, kind: types.Integer, most: float = math.inf) -> Callable[..., None]:
    """Requires a float, or an array of them, to fit `kind`. The margin allows for rounding."""
    limits, margin = np.iinfo(as_dtype(kind)), 1 - 1e-12
    low = float(math.ceil(max(limits.min - 1, -most) * margin))
    high = float(math.floor(min(limits.max + 1, most) * margin))

    @_inline
    def check(rough: Any) -> None:
        if not np.all((low <= rough) & (rough <= high) & (rough == np.trunc(rough))):
            raise WholeNumberError(label)

    return check


@cache
def _exact_check(label: str, kind: types.Integer, instruction: str) -> Callable[..., None]:
    """For +, - and * of two numbers. The compiler can drop this one from a loop over indices."""

    @intrinsic
    def check(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
            def widen(value: Any, own: Any) -> Any:
                extend = builder.sext if getattr(own, "signed", False) else builder.zext
                return extend(value, IntType(128))

            exact = getattr(builder, instruction)(*map(widen, values, signature.args))
            kept = widen(builder.trunc(exact, IntType(kind.bitwidth)), kind)
            with builder.if_then(builder.icmp_signed("!=", exact, kept), likely=False):
                context.call_conv.return_user_exc(builder, WholeNumberError, (label,))

        return types.none(a, b), emit

    return check


def _whole_kind(kind: types.Type) -> types.Integer | None:
    """The type of the whole numbers that a number, an array or a sequence is made of."""
    entry = kind.dtype if isinstance(kind, types.Array | types.UniTuple | types.List) else kind
    return types.unliteral(entry) if isinstance(entry, types.Integer) else None


class _Checks:
    """Writes a block again, with a check before each statement that needs one."""

    def __init__(self, state: Any, block: ir.Block) -> None:
        self._function, self._types, self._scope = state.func_ir, state.typemap, block.scope
        self.body: list[ir.Stmt] = []
        for statement in block.body:
            self._place = statement.loc
            if isinstance(statement, ir.SetItem | ir.StaticSetItem):
                self._check_cast("=", _whole_kind(self._type(statement.target)), statement.value)
            elif isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
                self._check_result(statement.value, _whole_kind(self._type(statement.target)))
            self.body.append(statement)

    def _check_result(self, expression: ir.Expr, kind: types.Integer | None) -> None:
        if kind is None or (operation := self._operation(expression)) is None:
            return
        function, arguments, options = operation
        name, label = function.__name__, OPERATORS_TO_BUILTINS.get(function, function.__name__)
        if name in _HARMLESS:
            return
        kinds = [self._type(argument) for argument in arguments]
        # Further arguments of a ufunc are written to, which must not happen twice.
        if not (name in _FILLS) < len(kinds) <= getattr(function, "nin", len(kinds)):
            raise TypingError(f"{name} of whole numbers needs plain arguments", self._place)
        are_numbers = all(isinstance(k, types.Integer | types.Boolean) for k in kinds)
        if name in _BY_INSTRUCTION and are_numbers:
            self._call(_exact_check(label, kind, name), *arguments)
        elif name in _ROUNDINGS and _whole_kind(kinds[0]):
            rough = self._call(_floats, arguments[0])
            self._call(_range_check(label, kind, _EXACT_IN_FLOATS), rough)
        elif name in _CASTS | _FILLS:
            self._check_cast(label, kind, arguments[name in _FILLS])
        else:
            first, *others = self._kept_apart(expression, arguments)
            if name in _IN_FLOATS:
                rough = self._call(_IN_FLOATS[name], first, *others)
            else:
                rough = self._call(function, self._call(_floats, first), *others, options=options)
            is_plain = are_numbers and function in OPERATORS_TO_BUILTINS
            self._call(_range_check(label, kind, math.inf if is_plain else _EXACT_IN_FLOATS), rough)

    def _check_cast(self, label: str, kind: types.Integer | None, source: ir.Var) -> None:
        if kind and kind != _whole_kind(self._type(source)):
            self._call(_range_check(label, kind), self._call(_whole_part, source))

    def _operation(self, expression: Any) -> tuple[Any, list[ir.Var], Any] | None:
        """The operator or library function, and its arguments by position and by name.

        There is none for a user's function, which has checks of its own.
        """
        match expression.op:
            case "unary":
                return expression.fn, [expression.value], ()
            case "binop":
                return expression.fn, [expression.lhs, expression.rhs], ()
            case "inplace_binop":
                return expression.immutable_fn, [expression.lhs, expression.rhs], ()
            case "call":
                callee, arguments = self._type(expression.func), expression.args
                if isinstance(callee, types.NumberClass):
                    return int, arguments, ()
                if isinstance(callee, types.Function) and is_from_library(callee.typing_key):
                    return callee.typing_key, [] if expression.vararg else arguments, expression.kws
                if isinstance(getattr(callee, "this", None), types.Array):
                    method = self._function.get_definition(expression.func)
                    function = getattr(np, method.attr, getattr(np.ndarray, method.attr))
                    return function, [method.value, *arguments], expression.kws
        return None

    def _kept_apart(self, expression: ir.Expr, arguments: list[ir.Var]) -> list[ir.Var]:
        """Under other names. Numba would merge an array into one of the two that use it."""
        aliases = {argument.name: self._assign(argument) for argument in arguments}
        ir_utils.replace_vars_inner(expression, aliases)
        return [aliases[argument.name] for argument in arguments]

    def _type(self, variable: ir.Var) -> types.Type:
        return self._types[variable.name]

    def _call(self, function: Any, *arguments: ir.Var, options: Any = ()) -> ir.Var:
        callee = self._assign(ir.Global("check", function, self._place))
        return self._assign(ir.Expr.call(callee, list(arguments), options, self._place))

    def _assign(self, value: Any) -> ir.Var:
        variable = self._scope.redefine("$check", self._place)
        self.body.append(ir.Assign(value, variable, self._place))
        return variable


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckWholeNumbers(FunctionPass):
    _name = "check_whole_numbers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        if Path(state.func_ir.loc.filename).parent == Path(__file__).parent:
            return False  # The generator wraps round on purpose.
        is_changed = False
        for block in state.func_ir.blocks.values():
            body = _Checks(state, block).body
            is_changed |= len(body) > len(block.body)
            block.body = body
        if is_changed:
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            state.typingctx.refresh()  # It has not seen the new checks.
            NopythonTypeInference().run_pass(state)
        return is_changed


class CheckingCompiler(CompilerBase):
    """Give it to Numba as `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckWholeNumbers, NopythonTypeInference)
        passes.finalize()
        return [passes]
