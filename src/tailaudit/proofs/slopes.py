"""Where, below a threshold, a moment's formula may be larger than it is at the threshold.

X may lie anywhere below the threshold, so the checker needs each formula's largest value over all
of that range. An enclosure of its slope in Lambda mostly shows that it never falls. Balls cannot
do that, since they spill over 0, so this uses intervals with two ends.
"""

import heapq
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from mpmath import iv

from tailaudit.base.formula import Formula

_MOST_CUTS = 40
# A cell is cut no further once it can add at most this share to the formula's value.
_NEGLIGIBLE = 1e-6
# Steps are taken together, even where a slope's sign is unknown, if they are within this factor.
_NARROW = 1.25


class Hump(NamedTuple):
    """Between `low` and `high` the formula never falls by more than `fall`."""

    low: float
    high: float
    fall: float


class StepRange(NamedTuple):
    """The steps from `first` to `last`, with Lambda from 0 to `top`."""

    first: int
    last: int
    top: float


class _Ranged(NamedTuple):
    """Intervals around a value, and around its difference quotients in Lambda."""

    value: Any
    slope: Any
    ends: tuple[Any, ...] = ()  # the values at the lowest and the highest Lambda, if they are kept


def humps(formula: Callable[..., _Ranged], spans: list[StepRange]) -> list[list[Hump]]:
    """For each span, where but at its top `formula(t=, Lambda=)` may be largest. Spans ascend."""
    whole = StepRange(spans[0].first, spans[-1].last, max(span.top for span in spans))
    is_narrow = len(spans) == 1 or whole.last <= _NARROW * whole.first
    found = _search(formula, whole, _MOST_CUTS if is_narrow else 0)
    if is_narrow or not any(hump.fall for hump in found):
        return [found] * len(spans)
    half = len(spans) // 2
    return humps(formula, spans[:half]) + humps(formula, spans[half:])


def _search(formula: Callable[..., _Ranged], span: StepRange, cuts: int) -> list[Hump]:
    """Cut the most doubtful cell in two, again and again."""
    t = constant([span.first, span.last])
    falling: dict[float, float] = {}
    doubtful: list[tuple[float, Hump]] = []

    def examine(low: float, high: float, ends: tuple[Any, ...] = ()) -> None:
        try:
            value, slope, _ = formula(t=t, Lambda=_Ranged(iv.mpf([low, high]), iv.mpf(1), ends))
        except (ArithmeticError, ValueError):
            if not ends and high < math.inf:  # They triple the work, so they are a second try.
                examine(low, high, (iv.mpf(low), iv.mpf(high)))
                return
            heapq.heappush(doubtful, (-math.inf, Hump(low, high, math.inf)))
            return
        if slope.a < 0 and slope.b <= 0:
            falling[low] = high
        elif slope.a < 0:
            most = min((-slope.a * (iv.mpf(high) - low)).b, (value.b - value.a).b)
            fall = math.nextafter(float(most), math.inf)
            doubt = 0 if fall < _NEGLIGIBLE * abs(value).b else fall * (high - low)
            heapq.heappush(doubtful, (-doubt, Hump(low, high, fall)))

    examine(0, span.top)
    for _ in range(cuts):
        if not doubtful or doubtful[0][0] == 0:
            break
        _, (low, high, _) = heapq.heappop(doubtful)
        examine(low, middle := low / 2 + high / 2)
        examine(middle, high)
    peaks = [Hump(low, low, 0) for low in falling.keys() - falling.values()]
    return peaks + [hump for _, hump in doubtful]


def enclose(formula: Formula, /, **values: _Ranged) -> _Ranged:
    """A formula's value and slope, from those of its variables."""
    return _walk(formula.tree, values)


def constant(value: Any) -> _Ranged:
    """A number, or the range between two, that does not move with Lambda."""
    return _Ranged(iv.mpf(value), iv.mpf(0))


def _walk(tree: Any, known: dict[str, _Ranged]) -> _Ranged:
    if isinstance(tree, Fraction):
        return constant(iv.mpf(tree.numerator) / tree.denominator)
    if isinstance(tree, str):
        return known[tree] if tree in known else constant(getattr(iv, tree))
    head, *operands = tree
    arguments = [_walk(operand, known) for operand in operands]
    found = _apply(head, arguments)
    if not any(x.ends for x in arguments):
        return found
    first, last = (
        _apply(head, [constant(x.ends[end] if x.ends else x.value) for x in arguments]).value
        for end in (0, 1)
    )
    # What is monotone lies between its ends. Term by term, Lambda - Lambda^2 seems to go below 0.
    is_monotone = found.slope.a >= 0 or found.slope.b <= 0
    between = iv.mpf([min(first.a, last.a), max(first.b, last.b)])
    return _Ranged(between if is_monotone else found.value, found.slope, (first, last))


def _apply(head: Any, arguments: list[_Ranged]) -> _Ranged:
    if head not in _RULES:  # Nothing is then known of its slope.
        raise ArithmeticError
    found = _RULES[head](*arguments) if len(arguments) == 1 else reduce(_RULES[head], arguments)
    # A pole inside the range leaves the whole line.
    if not isinstance(found.value, iv.mpf) or found.value == iv.mpf([-math.inf, math.inf]):
        raise ArithmeticError
    return found


def _times(a: Any, b: Any) -> Any:
    """A root's slope is unbounded at 0, and still nothing if its factor is 0."""
    return iv.mpf(0) if a == 0 or b == 0 else a * b


def _product(x: _Ranged, y: _Ranged) -> _Ranged:
    return _Ranged(x.value * y.value, _times(x.slope, y.value) + _times(x.value, y.slope))


def _quotient(x: _Ranged, y: _Ranged) -> _Ranged:
    value = x.value / y.value
    return _Ranged(value, _times(x.slope - _times(value, y.slope), 1 / y.value))


def _power(x: _Ranged, y: _Ranged) -> _Ranged:
    if y.slope != 0:
        return _exp(_product(y, _log(x)))
    return _Ranged(x.value**y.value, _times(y.value * x.value ** (y.value - 1), x.slope))


def _exp(x: _Ranged) -> _Ranged:
    return _Ranged(iv.exp(x.value), _times(iv.exp(x.value), x.slope))


def _log(x: _Ranged) -> _Ranged:
    return _Ranged(iv.log(x.value), _times(1 / x.value, x.slope))


def _negative(x: _Ranged) -> _Ranged:
    return _Ranged(-x.value, -x.slope)


def _max(x: _Ranged, y: _Ranged) -> _Ranged:
    if x.value.a >= y.value.b or y.value.a >= x.value.b:
        return x if x.value.a >= y.value.b else y
    return _Ranged(
        iv.mpf([max(x.value.a, y.value.a), max(x.value.b, y.value.b)]),
        iv.mpf([min(x.slope.a, y.slope.a), max(x.slope.b, y.slope.b)]),
    )


def _floor(x: _Ranged) -> _Ranged:
    # Each end is a double, so `float` does not round it.
    low, high = (math.floor(float(end)) for end in (x.value.a, x.value.b))
    return _Ranged(iv.mpf([low, high]), _times(iv.mpf([0, math.inf if low < high else 0]), x.slope))


_RULES: dict[Any, Any] = {
    operator.add: lambda x, y: _Ranged(x.value + y.value, x.slope + y.slope),
    operator.sub: lambda x, y: _Ranged(x.value - y.value, x.slope - y.slope),
    operator.mul: _product,
    operator.truediv: _quotient,
    operator.neg: _negative,
    operator.pos: lambda x: x,
    "pow": _power,
    "sqrt": lambda x: _power(x, constant(0.5)),
    "exp": _exp,
    "log": _log,
    "ln": _log,
    "log2": lambda x: _quotient(_log(x), _log(constant(2))),
    "log10": lambda x: _quotient(_log(x), _log(constant(10))),
    "log1p": lambda x: _log(_Ranged(1 + x.value, x.slope)),
    "sin": lambda x: _Ranged(iv.sin(x.value), _times(iv.cos(x.value), x.slope)),
    "cos": lambda x: _Ranged(iv.cos(x.value), _times(-iv.sin(x.value), x.slope)),
    "abs": lambda x: _Ranged(abs(x.value), _max(x, _negative(x)).slope),
    "max": _max,
    "min": lambda x, y: _negative(_max(_negative(x), _negative(y))),
    "floor": _floor,
    "ceil": lambda x: _negative(_floor(_negative(x))),
}
