"""Named numbers and arrays of fixed shapes, as a compiled step sees its state and its parameters.

They lie side by side in words of eight bytes. Every offset and shape is known to the compiler, so
it can keep a small state in registers and take the step for several runs with each instruction.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    models,
    overload_method,
    register_model,
)
from numba.np.arrayobj import populate_array

from tailaudit.simulation.whole_numbers import CheckingCompiler

#: For users' code, in which a bad index or an overflow must be an error and not a wrong number.
OPTIONS = {
    "error_model": "numpy",
    "forceinline": True,
    "boundscheck": True,
    "pipeline_class": CheckingCompiler,
}
_WORD_BYTES = 8
# Up to this length, a vector is indexed by comparing the index with each position.
_LONGEST_SHORT = 16
_index = cgutils.intp_t


class Field(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]


Layout = tuple[Field, ...]


def words_in(layout: Layout) -> int:
    return sum(math.prod(field.shape) for field in layout)


class Fields(types.Type):
    """A pointer to the words."""

    def __init__(self, layout: Layout, label: str, writable: bool) -> None:
        self.layout, self.writable = layout, writable
        super().__init__(f"{label}{[tuple(field) for field in layout]}")

    def type_of(self, name: str) -> Any:
        for field in self.layout:
            if field.name == name:
                number = getattr(types, field.dtype)
                is_short = len(field.shape) == 1 and 0 < field.shape[0] <= _LONGEST_SHORT
                array = Short if is_short else Shaped
                return array(number, field.shape, self.writable) if field.shape else number
        return None

    def offset_of(self, name: str) -> int:
        return words_in(self.layout[: [field.name for field in self.layout].index(name)])


class Shaped(types.Array):
    """An ordinary array, whose shape is known to the compiler."""

    def __init__(self, dtype: Any, shape: tuple[int, ...], writable: bool) -> None:
        self.dimensions = shape
        name = f"{'' if writable else 'readonly '}array({dtype}, {shape})"
        super().__init__(dtype, len(shape), "C", readonly=not writable, name=name)

    @property
    def key(self) -> Any:
        return super().key, self.dimensions


class Short(Shaped):
    """A vector that can stay in registers, since no address in it depends on an index."""


class _FieldsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, fields: Fields) -> None:
        super().__init__(manager, fields, ir.DoubleType().as_pointer())


register_model(Shaped)(models.ArrayModel)
register_model(Short)(models.ArrayModel)


def fields(
    label: str, layout: Layout, methods: Mapping[str, Callable[..., Any]], writable: bool = True
) -> Fields:
    """A new type, with these functions as its methods."""
    kind = type("Fields", (Fields,), {})
    register_model(kind)(_FieldsModel)
    for name, function in methods.items():
        register = overload_method(kind, name, jit_options=OPTIONS, strict=False)
        register(wraps(function)(lambda *_, _function=function, **__: _function))
    return kind(layout, label, writable)


@lower_cast(Shaped, Shaped)
@lower_cast(Shaped, types.Array)
@lower_cast(types.Array, Shaped)
def _same_array(context: Any, builder: Any, source: Any, target: Any, array: Any) -> Any:
    return array


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Fields

    def generic_resolve(self, fields: Fields, name: str) -> Any:
        return fields.type_of(name)


def _address(context: Any, builder: Any, fields: Fields, words: Any, name: str) -> Any:
    kind = fields.type_of(name)
    number = context.get_data_type(kind.dtype if isinstance(kind, Shaped) else kind)
    word = builder.gep(words, [_index(fields.offset_of(name))], inbounds=True)
    return builder.bitcast(word, number.as_pointer())


@lower_getattr_generic(Fields)
def _get(context: Any, builder: Any, fields: Fields, words: Any, name: str) -> Any:
    kind, address = fields.type_of(name), _address(context, builder, fields, words, name)
    if not isinstance(kind, Shaped):
        return builder.load(address)
    shape = kind.dimensions
    array = context.make_array(kind)(context, builder)
    populate_array(
        array,
        data=address,
        shape=list(map(_index, shape)),
        strides=[_index(_WORD_BYTES * math.prod(shape[axis + 1 :])) for axis in range(len(shape))],
        itemsize=_WORD_BYTES,
        meminfo=None,
    )
    return array._getvalue()


def _assign(target: Any, value: Any) -> None:
    """`target[:] = value`, which would take seconds to compile."""
    if target.shape != value.shape:
        raise ValueError("the step assigns an array of another shape to the state")
    for j in range(target.size):
        target.flat[j] = value.flat[j]


@lower_setattr_generic(Fields)
def _set(context: Any, builder: Any, signature: Any, values: list[Any], name: str) -> None:
    (fields, given), (words, value) = signature.args, values
    kind = fields.type_of(name)
    if not fields.writable:
        raise errors.TypingError(f"self.{name} cannot change; keep what changes in the state")
    if isinstance(kind, Shaped):
        # As ordinary arrays, whose shapes are compared.
        target, both = _get(context, builder, fields, words, name), (kind.copy(), kind.copy())
        context.compile_internal(builder, _assign, types.none(*both), [target, value])
    else:
        address = _address(context, builder, fields, words, name)
        builder.store(context.cast(builder, value, given, kind), address)


def _positions(
    context: Any, builder: Any, signature: Any, values: list[Any]
) -> Iterator[tuple[Any, Any]]:
    """Each entry's address, and whether the index means that entry."""
    vector = signature.args[0]
    length = _index(vector.dimensions[0])
    data = context.make_array(vector)(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    index = builder.select(cgutils.is_neg_int(builder, index), builder.add(index, length), index)
    cgutils.do_boundscheck(context, builder, index, length)
    for position in map(_index, range(length.constant)):
        yield builder.gep(data, [position]), builder.icmp_signed("==", index, position)


@lower_builtin(operator.getitem, Short, types.Integer)
def _get_entry(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    found = None
    for address, is_meant in _positions(context, builder, signature, values):
        entry = builder.load(address)
        found = entry if found is None else builder.select(is_meant, entry, found)
    return found


@lower_builtin(operator.setitem, Short, types.Integer, types.Any)
def _set_entry(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
    value = context.cast(builder, values[2], signature.args[2], signature.args[0].dtype)
    for address, is_meant in _positions(context, builder, signature, values):
        builder.store(builder.select(is_meant, value, builder.load(address)), address)
