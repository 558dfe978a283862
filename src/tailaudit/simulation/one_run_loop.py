"""Compile a step for one run into a loop over many runs."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.simulation.compiled import inline, kernel
from tailaudit.simulation.fields import Field, Fields, Layout, fields, words_in
from tailaudit.simulation.one_run_check import check_against_python
from tailaudit.simulation.one_run_code import StepCode
from tailaudit.simulation.one_run_draws import COMPILED_DRAW
from tailaudit.simulation.one_run_helpers import is_numba_extended
from tailaudit.simulation.streams import Streams

# So many runs take each step together, if each has at most `_SMALL` numbers.
_TOGETHER, _SMALL = 64, 64
_STREAM_WORDS, _DRAW_WORDS = 4, words_in(COMPILED_DRAW.layout)
_NO_NOISE = np.full((1, 1), np.nan)  # Places past the last run repeat it.

Loop = Callable[..., None]
_loops: dict[tuple, Loop] = {}
_COMPILING = threading.Lock()
# A loop names its types by a hash, which is all of them that its cache needs to hold.
_types: dict[str, Fields] = {"draw": COMPILED_DRAW}


def take_steps(
    dynamic: Any,
    code: StepCode,
    start: dict[str, np.ndarray],
    rows: tuple[int, ...],
    numbers: np.ndarray,
    streams: Streams,
    t0: int,
    t1: int,
    shares: tuple[float, float],
    noise: np.ndarray | None,
    stops: bool = False,
) -> np.ndarray:
    """Advance `numbers`, which is `[number, run]`, and return the maxima of these `rows` of it.

    `shares` are those of the function behind `draw.gradient`, and `noise` is an adversary's.
    With `stops`, the two rows and the result are as in `CompiledDynamic.advance_until`.
    """
    parameters, words = _parameters(dynamic, code)
    state = tuple(Field(name, "float64", value.shape) for name, value in start.items())

    def run(
        loop: Loop, noise: Any, numbers: np.ndarray, streams: Streams, t0: int, t1: int
    ) -> np.ndarray:
        peaks = np.full((len(rows), numbers.shape[1]), -np.inf)
        chosen = _NO_NOISE if noise is None else np.array([noise], float)
        try:
            loop(words, numbers, streams.state.view(float), peaks, t0, t1, chosen, *shares)
        except IndexError:
            raise InputError(f"the step uses an index that is out of range, by step {t1}") from None
        return peaks

    key = code.digest, parameters, state, rows, stops
    with _COMPILING:
        if key not in _loops:
            code = StepCode(type(dynamic), compiles=True)
            own = fields(f"self {code.digest} ", parameters, code.methods, writable=False)
            lasting = code.lasting and not is_numba_extended()
            loop = kernel(_loop(own, fields("state", state, {}), rows, stops), lasting)
            check_against_python(dynamic, start, shares, partial(run, loop, None))
            _loops[key] = loop
    return run(_loops[key], noise, numbers, streams, t0, t1)


def _parameters(dynamic: Any, code: StepCode) -> tuple[Layout, np.ndarray]:
    """The numbers and arrays on `dynamic` that its code mentions, and their words."""
    if replaced := sorted(code.methods.keys() & vars(dynamic).keys()):
        raise InputError(
            f"self.{replaced[0]} replaces a method, which a compiled step cannot follow"
        )
    layout, words = [], [np.zeros(0)]
    for name in sorted(code.names - set(code.methods)):
        value = getattr(dynamic, name, None)
        if not isinstance(value, int | float | np.generic | np.ndarray | list | tuple):
            continue
        if _is_too_large(value):
            raise InputError(f"self.{name} is too large a whole number; give it as a float")
        if (value := np.asarray(value)).dtype.kind in "biuf":
            dtype = "float64" if value.dtype.kind == "f" else "int64"
            layout.append(Field(name, dtype, value.shape))
            words.append(value.astype(dtype, copy=False).ravel().view(float))
    return tuple(layout), np.concatenate(words)


def _is_too_large(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_too_large, value))
    if isinstance(value, int):
        return not -(2**63) <= value < 2**63
    return getattr(value, "dtype", None) == np.uint64 and bool(np.any(value >= 2**63))


def _loop(parameters: Fields, state: Fields, rows: tuple[int, ...], stops: bool) -> Loop:
    own, its = object_fingerprint(parameters.name), object_fingerprint(state.name)
    _types.update({own: parameters, its: state})
    size, count, held = words_in(state.layout), len(rows), words_in(parameters.layout)
    held = held if held <= _SMALL else 0

    def small(
        words: Any,
        numbers: Any,
        streams: Any,
        peaks: Any,
        t0: int,
        t1: int,
        chosen: Any,
        left: float,
        right: float,
    ) -> None:
        # Nothing else can point into the stack, which leaves the compiler free to work on several
        # runs at once, and to compute only once what depends on t and the parameters alone.
        near, one, stream = _stack(held, 1), _stack(size, 1), _stack(_DRAW_WORDS, 1)
        block, noise = _stack(size, _TOGETHER), _stack(_STREAM_WORDS, _TOGETHER)
        highest, choices = _stack(count, _TOGETHER), _stack(1, _TOGETHER)
        for j in range(held):
            near[j] = words[j]
        self = _view(own, near if held else _pointer(words))
        runs = numbers.shape[1]
        for first in range(0, runs, _TOGETHER):
            _load(block, numbers, first)
            _load(noise, streams, first)
            _load(highest, peaks, first)
            _load(choices, chosen, first)
            for t in range(t0 + 1, t1 + 1):
                for run in range(_TOGETHER):
                    _copy(one, 0, 1, block, run, _TOGETHER, size)
                    _copy(stream, 0, 1, noise, run, _TOGETHER, _STREAM_WORDS)
                    _oppose(stream, choices[run], left, right)
                    self.step(_view(its, one), _view("draw", stream), float(t))
                    _copy(block, run, _TOGETHER, one, 0, 1, size)
                    _copy(noise, run, _TOGETHER, stream, 0, 1, _STREAM_WORDS)
                    for j in range(count):
                        at = j * _TOGETHER + run
                        highest[at] = _larger(highest[at], block[rows[j] * _TOGETHER + run])
            _store(numbers, first, block)
            _store(streams, first, noise)
            _store(peaks, first, highest)

    def large(
        words: Any,
        numbers: Any,
        streams: Any,
        peaks: Any,
        t0: int,
        t1: int,
        chosen: Any,
        left: float,
        right: float,
    ) -> None:
        one, stream = np.empty(size), _stack(_DRAW_WORDS, 1)
        self = _view(own, _pointer(words))
        for run in range(numbers.shape[1]):
            for j in range(size):
                one[j] = numbers[j, run]
            for j in range(_STREAM_WORDS):
                stream[j] = streams[j, run]
            if stops:
                peaks[0, run], peaks[-1, run] = 1, 0
            for t in range(t0 + 1, t1 + 1):
                before = one[rows[0]]
                _oppose(stream, chosen[0, min(run, chosen.shape[1] - 1)], left, right)
                self.step(_view(its, _pointer(one)), _view("draw", stream), float(t))
                if not stops:
                    for j in range(count):
                        peaks[j, run] = _larger(peaks[j, run], one[rows[j]])
                    continue
                now, is_done = one[rows[0]], one[rows[-1]] > 0
                has_risen = now > before or (is_done and now == before)
                if t > 1 and not (has_risen and now == np.floor(now)):
                    peaks[0, run] = 0
                if is_done:
                    peaks[-1, run] = t
                    break
            for j in range(size):
                numbers[j, run] = one[j]
            for j in range(_STREAM_WORDS):
                streams[j, run] = stream[j]

    return small if size <= _SMALL and not stops else large


@inline
def _oppose(draw: Any, noise: float, left: float, right: float) -> None:
    """These are never stored back, so the compiler drops them from a step that reads none."""
    draw[_STREAM_WORDS], draw[_STREAM_WORDS + 1], draw[_STREAM_WORDS + 2] = noise, left, right


@inline
def _larger(peak: float, value: float) -> float:
    """As `np.maximum`, which keeps a NaN."""
    return value if (value > peak) | (value != value) else peak


@inline
def _load(block: Any, table: Any, first: int) -> None:
    """Places past the last run repeat it."""
    for row in range(len(table)):
        for run in range(_TOGETHER):
            block[row * _TOGETHER + run] = table[row, min(first + run, table.shape[1] - 1)]


@inline
def _store(table: Any, first: int, block: Any) -> None:
    for row in range(len(table)):
        for run in range(min(_TOGETHER, table.shape[1] - first)):
            table[row, first + run] = block[row * _TOGETHER + run]


_index = cgutils.intp_t
_WORDS = types.CPointer(types.float64)


@intrinsic(prefer_literal=True)
def _stack(typing: Any, rows: Any, columns: Any) -> Any:
    """Room for a table of words."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        size = max(1, rows.literal_value * columns.literal_value)
        return builder.gep(
            cgutils.alloca_once(builder, ir.ArrayType(ir.DoubleType(), size)), [_index(0)] * 2
        )

    return _WORDS(rows, columns), emit


@intrinsic(prefer_literal=True)
def _copy(
    typing: Any, to: Any, at: Any, by: Any, source: Any, start: Any, stride: Any, count: Any
) -> Any:
    """to[at::by] = source[start::stride], for `count` words, written out with no loop."""

    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> None:
        def word(side: list[Any], j: int) -> Any:
            return builder.gep(side[0], [builder.add(side[1], builder.mul(side[2], _index(j)))])

        for j in range(count.literal_value):
            builder.store(builder.load(word(values[3:], j)), word(values, j))

    return types.none(*(_WORDS, types.intp, types.intp) * 2, count), emit


@intrinsic
def _pointer(typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return _WORDS(array), emit


@intrinsic(prefer_literal=True)
def _view(typing: Any, name: Any, words: Any) -> Any:
    """These words as the type of this name."""
    return _types[name.literal_value](name, words), lambda context, builder, _, values: values[1]
