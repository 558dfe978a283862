"""Arrays of lanes with a shape fixed at compile time, and the ways in and out of them.

Small ones end up in registers. A kernel `load`s the state of a `group` of runs, takes all its
steps, and `store`s it. As elsewhere in Numba, indices are not checked.
"""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from tailaudit.simulation.lanes import REAL, Lanes

_CACHE_LINE_BYTES = 64
_MOST_STACK_BYTES = 2**15
_index = cgutils.intp_t


class LaneArray(types.Type):
    def __init__(self, lanes: Lanes, shape: tuple[int, ...]) -> None:
        self.lanes, self.shape = lanes, shape
        super().__init__(f"LaneArray({lanes}, {shape})")


@register_model(LaneArray)
class _LaneArrayModel(models.StructModel):
    def __init__(self, manager: Any, array: LaneArray) -> None:
        # `owner` is null on the stack; Numba frees what is on the heap through it.
        owner = types.MemInfoPointer(types.byte)
        super().__init__(manager, array, [("data", types.CPointer(array.lanes)), ("owner", owner)])


def _allocate(context: Any, builder: Any, array: LaneArray) -> Any:
    # Otherwise lanes that spill from the registers may straddle two cache lines.
    builder.function.attributes.alignstack = _CACHE_LINE_BYTES
    builder.function.attributes.add("noinline")  # llvmlite drops an alignment that stands alone.
    made, count = cgutils.create_struct_proxy(array)(context, builder), math.prod(array.shape)
    size = 8 * array.lanes.width * count
    if size <= _MOST_STACK_BYTES:
        memory = cgutils.alloca_once(builder, array.lanes.vector, size=max(1, count))
    else:
        made.owner = context.nrt.meminfo_alloc_aligned(builder, _index(size), _CACHE_LINE_BYTES)
        memory = context.nrt.meminfo_data(builder, made.owner)
    made.data = builder.bitcast(memory, array.lanes.vector.as_pointer())
    return made._getvalue()


def _entry(builder: Any, array: LaneArray, value: Any, indices: list[Any]) -> Any:
    offset = _index(0)
    for size, index in zip(array.shape, indices, strict=True):
        offset = builder.add(builder.mul(offset, _index(size)), index)
    return builder.gep(builder.extract_value(value, 0), [offset], inbounds=True)


def _indexed(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    array, key = signature.args[:2]
    key = context.cast(builder, values[1], key, _key(array))
    indices = [key] if len(array.shape) == 1 else cgutils.unpack_tuple(builder, key)
    return _entry(builder, array, values[0], indices)


def _key(array: LaneArray) -> Any:
    return types.intp if len(array.shape) == 1 else types.UniTuple(types.intp, len(array.shape))


@type_callable(operator.getitem)
def _type_get(context: Any) -> Any:
    return lambda array, key: array.lanes if isinstance(array, LaneArray) else None


@type_callable(operator.setitem)
def _type_set(context: Any) -> Any:
    def typer(array: Any, key: Any, value: Any) -> Any:
        return types.none(array, key, array.lanes) if isinstance(array, LaneArray) else None

    return typer


@type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda array: types.intp if isinstance(array, LaneArray) else None


@lower_builtin(operator.getitem, LaneArray, types.Any)
def _get(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    return builder.load(_indexed(context, builder, signature, values))


@lower_builtin(operator.setitem, LaneArray, types.Any, Lanes)
def _set(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
    builder.store(values[2], _indexed(context, builder, signature, values))


@lower_builtin(len, LaneArray)
def _len(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
    return _index(signature.args[0].shape[0])


def _literal_shape(shape: Any) -> tuple[int, ...]:
    return tuple(size.literal_value for size in shape)


@intrinsic(prefer_literal=True)
def empty(typing: Any, width: Any, *shape: Any) -> Any:
    """`empty(width, *shape)`: scratch space."""
    array = LaneArray(Lanes(REAL, width.literal_value), _literal_shape(shape))
    signature = array(width, types.StarArgTuple.from_types(shape))
    return signature, lambda context, builder, *_: _allocate(context, builder, array)


@intrinsic(prefer_literal=True)
def group(typing: Any, first: Any, count: Any, width: Any) -> Any:
    """`group(first, count, width)`: the indices of `width` runs from `first` on.

    Lanes past the last of `count` runs repeat it, so they compute and store just what it does.
    """
    runs = types.UniTuple(types.intp, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        last = builder.sub(values[1], _index(1))
        wanted = [builder.add(values[0], _index(lane)) for lane in range(runs.count)]
        found = [builder.select(builder.icmp_signed("<", run, last), run, last) for run in wanted]
        return context.make_tuple(builder, runs, found)

    return runs(types.intp, types.intp, width), emit


@contextmanager
def _each_entry(
    context: Any, builder: Any, state_type: Any, state: Any, runs: Any, array: LaneArray
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Loop over `state[..., runs]`; yield the leading indices and each lane's address."""
    state = context.make_array(state_type)(context, builder, state)
    address = partial(cgutils.get_item_pointer, context, builder, state_type, state)
    with cgutils.loop_nest(builder, list(map(_index, array.shape)), _index) as at:
        yield list(at), [address([*at, run]) for run in cgutils.unpack_tuple(builder, runs)]


@intrinsic(prefer_literal=True)
def load(typing: Any, state: Any, runs: Any, *shape: Any) -> Any:
    """`load(state, runs, *shape)`: these runs of `state[*shape, run]`."""
    lanes = Lanes(state.dtype, runs.count)
    array = LaneArray(lanes, _literal_shape(shape))

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        made = _allocate(context, builder, array)
        with _each_entry(context, builder, state, values[0], values[1], array) as (at, addresses):
            entry = lanes.vector(None)
            for lane, address in enumerate(addresses):
                entry = builder.insert_element(entry, builder.load(address), _index(lane))
            builder.store(entry, _entry(builder, array, made, at))
        return made if shape else entry

    return (array if shape else lanes)(state, runs, types.StarArgTuple.from_types(shape)), emit


@intrinsic
def store(typing: Any, state: Any, runs: Any, source: Any) -> Any:
    """`store(state, runs, source)`: the reverse of `load`."""
    array = source if isinstance(source, LaneArray) else LaneArray(source, ())

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
        with _each_entry(context, builder, state, values[0], values[1], array) as (at, addresses):
            entry = builder.load(_entry(builder, array, values[2], at)) if at else values[2]
            for lane, address in enumerate(addresses):
                builder.store(builder.extract_element(entry, _index(lane)), address)

    return types.none(state, runs, source), emit


@intrinsic
def take_row(typing: Any, x: Any, rows: Any, chosen: Any) -> Any:
    """`take_row(x, rows, chosen)`: x = rows[chosen], for C-contiguous float64 `rows`."""

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
        (size,), data = x.shape, context.make_array(rows)(context, builder, values[1]).data
        starts = [
            builder.mul(builder.extract_element(values[2], _index(lane)), _index(size))
            for lane in range(chosen.width)
        ]

        def transpose(column: Any, count: int) -> None:
            piece = ir.VectorType(ir.DoubleType(), count).as_pointer()
            places = [builder.gep(data, [builder.add(start, column)]) for start in starts]
            parts = [builder.load(builder.bitcast(place, piece), align=8) for place in places]
            while len(parts) > 1:
                pairs = zip(parts[::2], parts[1::2], strict=True)
                parts = [_pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
            for j in range(count):
                entry = _entry(builder, x, values[0], [builder.add(column, _index(j))])
                lanes = _pick(builder, parts[0], parts[0], range(j, count * chosen.width, count))
                builder.store(lanes, entry)

        # Reading two columns at a time takes half the instructions of reading them singly.
        with cgutils.for_range(builder, _index(size // 2)) as pair:
            transpose(builder.mul(pair.index, _index(2)), 2)
        if size % 2:
            transpose(_index(size - 1), 1)

    readable = rows.layout == "C" and rows.dtype == types.float64
    return (types.none(x, rows, chosen), emit) if readable else None


def _pick(builder: Any, a: Any, b: Any, indices: range) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(cgutils.int32_t, len(indices))(list(indices)))
