"""Arithmetic that is exact where it can be, and otherwise in intervals that hold the true value.

A number is a flint rational or interval. An array is a two-dimensional NumPy array of them.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

# A longer rational becomes an interval, since squaring in a recursion doubles its length.
_MOST_BITS = 20_000
TESTS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}
NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}


class UndefinedError(ArithmeticError):
    """A term surely has no value."""


class UndecidedError(ArithmeticError):
    """The intervals are too wide to tell, or telling would take too long."""


def compare(sign: str, left: Any, right: Any = 0) -> bool:
    """Whether the comparison holds. Intervals that cannot tell raise an error."""
    for answer, test in ((True, sign), (False, NEGATED[sign])):
        if TESTS[test](left - right, 0):
            return answer
    raise UndecidedError


def tidy(x: Any) -> Any:
    """An interval of no width as a rational, and a very long rational as an interval."""
    if isinstance(x, np.ndarray):
        return np.frompyfunc(tidy, 1, 1)(x)
    if isinstance(x, fmpq):
        return arb(x) if x.height_bits() > _MOST_BITS else x
    if not x.is_finite():
        raise UndecidedError
    return x.fmpq() if x.is_exact() and abs(x.man_exp()[1]) < _MOST_BITS // 2 else x


def _require(condition: bool) -> None:
    if not condition:
        raise UndefinedError


def _divide(above: Any, below: Any) -> Any:
    _require(compare("!=", below))
    return above * (1 / below)


def _power(base: Any, exponent: Any) -> Any:
    """0^0 is 1, and a negative base needs a whole exponent."""
    is_rational = isinstance(exponent, fmpq)
    if is_rational and exponent.q == 1:
        if exponent < 0:
            base, exponent = _divide(fmpq(1), base), -exponent
        if isinstance(base, fmpq) and (base.height_bits() - 1) * exponent < _MOST_BITS:
            return base ** int(
                exponent if base.height_bits() > 1 else exponent and 2 - exponent.p % 2
            )
        # Flint's own power is undefined on an interval around zero.
        return base * _power(base, exponent - 1) if 0 < exponent <= 16 else arb(base) ** exponent.p
    if compare("==", base):
        _require(compare(">", exponent))
        return fmpq(0)
    if base < 0 and not is_rational and exponent.contains_integer():
        raise UndecidedError
    _require(compare(">", base))
    if is_rational and isinstance(base, fmpq) and exponent.q <= 64:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _power(root, fmpq(exponent.p))
    return arb(base) ** arb(exponent)


def _norm(square: Any) -> Any:
    return (
        _power(square, fmpq(1, 2)) if isinstance(square, fmpq) else square.nonnegative_part().sqrt()
    )


def _log(x: Any, base: Any = None) -> Any:
    _require(compare(">", x))
    if base is None:
        return arb(x).log()
    value = arb(x).log() / arb(base).log()
    whole = value.unique_fmpz()
    return fmpq(whole) if whole is not None and _power(base, fmpq(whole)) == x else value


def _extreme(pick: Callable[..., Any], of_intervals: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: pick(a, b) if a <= b or b <= a else of_intervals(arb(a), arb(b))


def _in_flint(matrix: np.ndarray) -> Any:
    is_exact = all(isinstance(entry, fmpq) for entry in matrix.flat)
    return (fmpq_mat if is_exact else arb_mat)(matrix.tolist())


def _inverse(matrix: np.ndarray) -> np.ndarray:
    own = _in_flint(matrix)
    try:
        return np.array(own.inv().tolist(), object)
    except ZeroDivisionError:
        raise (UndefinedError if own.det() == 0 else UndecidedError) from None


def _top(matrix: np.ndarray) -> Any:
    """By Weyl's inequality, the entries' radii move an eigenvalue by at most their sum."""
    entries = list(((matrix + matrix.T) * fmpq(1, 2)).flat)
    middles = [tidy(x.mid()) if isinstance(x, arb) else x for x in entries]
    if not all(isinstance(x, fmpq) for x in middles):
        raise UndecidedError
    polynomial = fmpq_mat(*matrix.shape, middles).charpoly()
    largest = max((root.real for root, _ in polynomial.complex_roots()), key=arb.mid)
    for root, _ in polynomial.complex_roots():
        largest = largest.max(root.real)
    exact = [root for root, _ in polynomial.roots() if largest.overlaps(arb(root))]
    if exact and sum(largest.overlaps(root.real) for root, _ in polynomial.complex_roots()) == 1:
        largest = exact[0]
    radii = [x.rad() for x in entries if isinstance(x, arb)]
    return largest + arb(0, sum(radii, arb(0)).upper()) if radii else largest


def identity(size: int) -> np.ndarray:
    return np.array([[fmpq(int(i == j)) for j in range(size)] for i in range(size)], object)


#: Each operation of a term whose value follows from those of its operands.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "neg": operator.neg,
    "mul": lambda number, other: other * number,
    "div": _divide,
    "pow": _power,
    "exp": lambda x: arb(x).exp(),
    "log": _log,
    "sqrt": lambda x: _power(x, fmpq(1, 2)),
    "norm": _norm,
    "abs": abs,
    "floor": lambda x: fmpq(x.floor()) if isinstance(x, fmpq) else x.floor(),
    "min": _extreme(min, arb.min),
    "max": _extreme(max, arb.max),
    "pi": arb.pi,
    "matmul": np.dot,
    "transpose": np.transpose,
    "trace": np.trace,
    "det": lambda matrix: _in_flint(matrix).det(),
    "inv": _inverse,
    "top": _top,
}
