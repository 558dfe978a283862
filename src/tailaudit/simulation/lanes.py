"""Numbers that hold one value for each of several runs, for use inside compiled kernels.

A kernel is written for a single run, and each operation becomes a vector instruction. Lanes never
mix, so a run's bits cannot depend on its neighbours. Plain numbers stand for the same value in
every lane, and `where` takes the place of `if`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

#: The lanes in a group of runs.
#: Several registers' worth, so that the processor has other runs to work on while one waits.
WIDTH = 8
_NARROW = 4

#: What a lane holds.
REAL, WORD, MASK = types.float64, types.uint64, types.boolean
_ELEMENTS = {REAL: ir.DoubleType(), WORD: ir.IntType(64), MASK: ir.IntType(1)}


def width_for(numbers: int) -> int:
    """Fewer lanes where only that keeps this many numbers of a run in the registers."""
    spills = 4 < numbers <= 10 and not binding.get_host_cpu_features().get("avx512f")
    return _NARROW if spills else WIDTH


class Lanes(types.Type):
    def __init__(self, scalar: Any, width: int) -> None:
        self.scalar, self.width = scalar, width
        self.vector = ir.VectorType(_ELEMENTS[scalar], width)
        super().__init__(f"Lanes({scalar}, {width})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        plain = isinstance(other, types.Number | types.Boolean)
        return Conversion.safe if plain and context.can_convert(other, self.scalar) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@lower_cast(types.Number, Lanes)
@lower_cast(types.Boolean, Lanes)
@lower_cast(types.IntegerLiteral, Lanes)
@lower_cast(types.BooleanLiteral, Lanes)
def _broadcast(context: Any, builder: Any, source: Any, lanes: Lanes, value: Any) -> Any:
    value = context.cast(builder, value, source, lanes.scalar)
    first = builder.insert_element(lanes.vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes.width)(None))


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`."""


def fma(a: Any, b: Any, c: Any) -> Any:
    """a b + c, in one instruction and with one rounding on processors that have it."""


def signed(size: Any, word: Any) -> Any:
    """-size if the top bit of `word` is set, and size otherwise."""


def top_bit(word: Any) -> Any:
    """Whether the top bit of `word` is set."""


def shifted(word: Any) -> Any:
    """word << 1. A chain of these stays a chain, and so needs a single register."""


def in_any_run(condition: Any) -> Any:
    """Whether the condition holds in some lane. For skipping work that would leave every run as it
    is. It is taken to be seldom true.
    """


def real_from_bits(word: Any) -> Any:
    """The float with this bit pattern."""


def floor(value: Any) -> Any:
    """The integer part of a number in [0, 2^31)."""


def _fits(given: Any, lanes: Lanes) -> bool:
    plain = {REAL: types.Number, WORD: types.Integer, MASK: types.Boolean}[lanes.scalar]
    return given == lanes or isinstance(given, plain)


def _define(function: Any, operands: tuple, result: Any, emit: Callable) -> None:
    """Let `function` take lanes of these kinds, or plain numbers in their place.

    With no kind of `result`, it gives one plain truth value.
    """

    def typed(*given: Any) -> Any:
        widths = [g.width for g in given if isinstance(g, Lanes)]
        if not widths and function.__module__ != __name__:
            return None
        width = min(widths, default=WIDTH)
        wanted = [Lanes(kind, width) for kind in operands]
        made = Lanes(result, width) if result else types.boolean
        return made(*wanted) if all(map(_fits, given, wanted)) else None

    # Numba reads the number of operands from the signature.
    typers = [lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c)]
    type_callable(function)(lambda context: typers[len(operands) - 1])
    for width in (_NARROW, WIDTH):
        lower = lower_builtin(function, *(Lanes(kind, width) for kind in operands))
        lower(lambda context, builder, _, values: emit(builder, *values))


def _like(value: Any, element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, value.type.count)


def _llvm(name: str) -> Callable:
    def emit(builder: Any, *values: Any) -> Any:
        reals = values[0].type
        shape = ir.FunctionType(reals, [reals] * len(values))
        intrinsic = f"llvm.{name}.v{reals.count}f64"
        function = cgutils.get_or_insert_function(builder.module, shape, intrinsic)
        return builder.call(function, values)

    return emit


def _comparison(symbol: str) -> Callable:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _floor(builder: Any, value: Any) -> Any:
    # By way of 32 bits, because AVX2 cannot convert to 64-bit integers.
    narrow = builder.fptosi(value, _like(value, cgutils.int32_t))
    return builder.zext(narrow, _like(value, _ELEMENTS[WORD]))


def _real_from_bits(builder: Any, word: Any) -> Any:
    return builder.bitcast(word, _like(word, _ELEMENTS[REAL]))


def _fenced(builder: Any, word: Any) -> Any:
    """It costs nothing, and keeps LLVM from merging the operations on either side."""
    fenced = _llvm("arithmetic.fence")(builder, _real_from_bits(builder, word))
    return builder.bitcast(fenced, word.type)


def _top_bit(builder: Any, word: Any) -> Any:
    # Unfenced, a shift before this would turn into a mask and a comparison.
    return builder.icmp_signed("<", _fenced(builder, word), word.type(None))


def _signed(builder: Any, size: Any, word: Any) -> Any:
    return builder.select(_top_bit(builder, word), builder.fneg(size), size)


def _in_any_run(builder: Any, mask: Any) -> Any:
    found = cgutils.is_not_null(builder, builder.bitcast(mask, ir.IntType(mask.type.count)))
    shape = ir.FunctionType(found.type, [found.type] * 2)
    expect = cgutils.get_or_insert_function(builder.module, shape, "llvm.expect.i1")
    return builder.call(expect, [found, cgutils.false_bit])


_Build = ir.IRBuilder
_ARITHMETIC = {
    REAL: {"add": _Build.fadd, "sub": _Build.fsub, "mul": _Build.fmul, "truediv": _Build.fdiv},
    WORD: {
        "add": _Build.add,
        "xor": _Build.xor,
        "or": _Build.or_,
        "lshift": _Build.shl,
        "rshift": _Build.lshr,
    },
    MASK: {"and": _Build.and_, "or": _Build.or_},
}
for _lanes, _operations in _ARITHMETIC.items():
    for _name, _emit in _operations.items():
        for _method in (f"__{_name}__", f"__i{_name}__"):
            _define(getattr(operator, _method), (_lanes, _lanes), _lanes, _emit)
for _operator, _symbol in {operator.lt: "<", operator.le: "<=", operator.gt: ">"}.items():
    _define(_operator, (REAL, REAL), MASK, _comparison(_symbol))
_define(operator.neg, (REAL,), REAL, _Build.fneg)
_define(abs, (REAL,), REAL, _llvm("fabs"))
_define(math.sqrt, (REAL,), REAL, _llvm("sqrt"))
_define(math.exp, (REAL,), REAL, _llvm("exp"))
_define(fma, (REAL, REAL, REAL), REAL, _llvm("fmuladd"))
_define(where, (MASK, WORD, WORD), WORD, _Build.select)
_define(where, (MASK, REAL, REAL), REAL, _Build.select)
_define(signed, (REAL, WORD), REAL, _signed)
_define(top_bit, (WORD,), MASK, _top_bit)
_define(floor, (REAL,), WORD, _floor)
_define(shifted, (WORD,), WORD, lambda builder, word: _fenced(builder, builder.add(word, word)))
_define(real_from_bits, (WORD,), REAL, _real_from_bits)
_define(in_any_run, (MASK,), None, _in_any_run)
