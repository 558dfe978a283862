"""Evaluate terms in floats at many points at once. What has no value is NaN.

The axes of a value are (..., index #1, index #0, outcome, copy, point, row, column). Copy 0 is
the plain result. In copy 1 each operation errs by hundreds of roundings, so the two differ
wherever cancellation or underflow has eaten the digits.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from tailaudit.lemmas.numbers import TESTS
from tailaudit.lemmas.problem import CHANCES, Term

Array = np.ndarray
#: The values of the indices and of the nodes that use them, and the `LAST` subscript allowed.
Place = dict[Any, Any]
LAST, IDENTITY, OUTCOME = "the last subscript", "the identity", -5
#: What one call of NumPy costs, in operations on single numbers.
CALL = 1500
_MOST_ENTRIES = 6_000_000
_UNDERFLOW = np.array([0, 1e-290]).reshape(2, 1, 1, 1)


class OversizeError(Exception):
    """These points at this size would not fit in memory."""


@dataclass(frozen=True, eq=False)
class Node:
    """A term that is quick to look up. A name or a number is its own `operation`."""

    operation: Any
    operands: tuple["Node", ...]
    indices: frozenset[str]
    error: Array


@lru_cache(maxsize=50_000)
def node(term: Term) -> Node:
    """Equal terms share a node, so each is evaluated once."""
    operation, *parts = term if isinstance(term, tuple) else (term,)
    operation = IDENTITY if term == ("I",) else operation  # A number may be named I too.
    operands = tuple(map(node, parts))
    indices = {index for operand in operands for index in operand.indices}
    indices |= {term} if isinstance(term, str) and term.startswith("#") else set()
    indices -= {parts[1]} if operation in ("sum", "prod") and parts else set()
    draw = crc32(repr([operation, *(o.error.item(1) for o in operands)]).encode()) / 2**31 - 1
    error = np.array([0, 1e-13 * (draw + np.copysign(0.3, draw))]).reshape(2, 1, 1, 1)
    return Node(operation, operands, frozenset(indices), error)


def plain(value: Array) -> Array:
    return value[..., :1, :, :, :]


def along(index: str, values: Any) -> Array:
    """The values, on this index's axis."""
    return np.asarray(values, float).reshape(-1, *[1] * (5 + int(index[1:])))


def per_point(value: Array, combine: np.ufunc) -> Array:
    """One number for each point."""
    return combine.reduce(value, axis=(*range(value.ndim - 3), -2, -1))


def where_finite(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """LAPACK refuses a whole batch for one bad matrix."""

    def guarded(matrix: Array) -> Array:
        is_finite = (abs(matrix) < 1e150).all((-2, -1), keepdims=True)
        return np.where(is_finite, function(np.where(is_finite, matrix, 0)), np.nan)

    return guarded


def _inverse(matrix: Array) -> Array:
    is_regular = np.isfinite(np.linalg.slogdet(matrix)[1])[..., None, None]
    inverse = np.linalg.inv(np.where(is_regular, matrix, np.eye(matrix.shape[-1])))
    condition = (abs(inverse) @ abs(matrix)).max((-2, -1), keepdims=True)
    return np.where(is_regular & (condition < 1e10), inverse, np.nan)


def _power(base: Array, exponent: Array) -> Array:
    if exponent.size == 1:
        return base ** exponent.item()
    power = base ** np.where(base < 0, plain(exponent), exponent) + 0 * (base + exponent)
    # Under a huge exponent the copies can agree, at 0 or at 1, and both be wrong.
    return np.where(
        abs(exponent * np.diff(base + _UNDERFLOW, axis=-4)) > abs(base) + 1, np.nan, power
    )


OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "neg": np.negative,
    "mul": np.multiply,
    "div": np.divide,
    "pow": _power,
    "exp": np.exp,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "sqrt": np.sqrt,
    "norm": lambda x: np.sqrt(abs(x)),
    "abs": np.abs,
    "floor": lambda x: np.floor(plain(x)),
    "min": np.minimum,
    "max": np.maximum,
    "matmul": np.matmul,
    "transpose": lambda x: x.swapaxes(-1, -2),
    "trace": lambda x: np.einsum("...ii", x)[..., None, None],
    "det": where_finite(lambda x: np.linalg.det(x)[..., None, None]),
    "inv": where_finite(_inverse),
    "top": where_finite(lambda x: np.linalg.eigvalsh(x + x.swapaxes(-1, -2))[..., -1:, None] / 2),
}
_EXACT = {"neg", "abs", "floor", "min", "max", "transpose"}
_COSTS = {"pow": 3, "exp": 2, "log": 2, "matmul": 3, "inv": 8, "det": 20, "top": 40}
_SHRINKING = {"mul", "div", "pow", "exp", "matmul", "det"}


@dataclass
class Batch:
    """Terms at many points. Sums and subscripts go up to `length`; `is_cut` marks who wants more.

    `named` gives the value of a name, or a sequence's terms from 0 on, as far as a subscript.
    """

    named: Callable[[str, int], Array]
    length: int
    dimension: int
    work: int = 0
    entries: int = 0
    is_cut: Any = False
    _fixed: Place = field(default_factory=dict)

    def value(self, term: Node, at: Place) -> Array:
        at = at if term.indices else self._fixed
        if (known := at.get(term)) is None:
            known = at[term] = self._computed(term, at)
            self.work += (CALL + known.size) * _COSTS.get(term.operation, 1)
            self.entries += known.size
        return known

    def _computed(self, term: Node, at: Place) -> Array:
        operation, operands = term.operation, term.operands
        if operands and operation in OPERATIONS:
            result = OPERATIONS[operation](*[self.value(operand, at) for operand in operands])
            if operation in _EXACT:
                return result
            result = result + result * term.error  # This also makes an overflow NaN.
            return result + _UNDERFLOW if operation in _SHRINKING else result
        match operation, *operands:
            case "at", name, subscript:
                index = self._whole(subscript, at)
                last = int(np.fmax.reduce(index, axis=None, initial=0))
                return _picked(self.named(name.operation, last), index)
            case ("sum" | "prod", _, _, _, _):
                return self._series(term, at)
            case "E", inside:
                mean = (self.value(inside, at) * self.named(CHANCES, 0)).sum(OUTCOME, keepdims=True)
                return mean + mean * term.error
            case "holds", sign, left, right:
                gap = plain(self.value(left, at) - self.value(right, at))
                return TESTS[sign.operation](gap, 0) + 0 * gap
            case "zero", shape:
                rows, columns = sides_of(shape.operation, self.dimension)
                return np.zeros((1, 1, 1, rows, columns))
            case (Fraction() | "pi",):
                return np.full((1,) * 5, np.pi if operation == "pi" else as_float(operation))
        if operation == IDENTITY:
            return np.eye(self.dimension)[None, None, None]
        return at[operation] if term.indices else self.named(operation, 0)

    def _whole(self, term: Node, at: Place, most: float = np.inf) -> Array:
        index = np.rint(plain(self.value(term, at)))
        if (is_beyond := abs(np.minimum(index, most)) > at.get(LAST, self.length)).any():
            if not term.indices:  # An index also runs past what a shorter point needs.
                self.is_cut = self.is_cut | per_point(is_beyond, np.logical_or)
            return np.where(is_beyond, np.nan, index)
        return index

    def _series(self, term: Node, at: Place) -> Array:
        """Running sums serve every upper limit at once."""
        summand, index, *limits = term.operands
        first, last = self._whole(limits[0], at, most=0), self._whole(limits[1], at)
        low = np.fmin.reduce(first, axis=None, initial=self.length)
        high = np.fmax.reduce(last, axis=None, initial=low)
        steps = along(index.operation, np.arange(low, high + 1))
        inner = {key: at[key] for key in (*term.indices, LAST) if key in at}
        outer = [np.size(at[key]) for key in (summand.indices | limits[0].indices) & term.indices]
        if steps.size * np.prod(outer) * self.dimension * 16 > _MOST_ENTRIES:
            raise OversizeError
        combine = np.add if term.operation == "sum" else np.multiply
        terms = self.value(summand, inner | {index.operation: steps})
        terms = np.where(steps < first, combine.identity, terms)
        empty = np.full_like(terms[:1], combine.identity)
        running = combine.accumulate(np.concatenate([empty, terms]))
        self.work += 5 * CALL + 2 * running.size
        self.entries += 3 * running.size
        total = _picked(running, np.maximum(last - low + 1, 0) + 0 * first)
        return total + total * term.error


def _picked(table: Array, index: Array) -> Array:
    """The table's entries along its first axis."""
    if index.size == 1 and 0 <= index.item() < len(table):
        return table[int(index.item())]
    is_there = (index >= 0) & (index < len(table))
    index = np.where(is_there, index, 0).astype(int)
    if table.ndim == 6 and index.shape[-5:] == (1,) * 5:
        return np.where(is_there, table[index[..., 0, 0, 0, 0, 0]], np.nan)
    axes = max(table.ndim - 1, index.ndim)
    table = table.reshape(len(table), *[1] * (axes + 1 - table.ndim), *table.shape[1:])
    index = index.reshape(*[1] * (axes + 1 - index.ndim), *index.shape)
    return np.where(is_there, np.take_along_axis(table, index, 0)[0], np.nan)


def sides_of(shape: str, dimension: int) -> tuple[int, int]:
    """The numbers of rows and of columns."""
    rows, columns = shape in ("vector", "matrix"), shape in ("row", "matrix")
    return dimension if rows else 1, dimension if columns else 1


def as_float(number: Fraction) -> float:
    """NaN if floats cannot hold it."""
    return float(number) if not number or 1e-300 < abs(number) < 1e308 else np.nan
