"""How the constant that a bound needs changes with the horizon, delta and the parameters."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tailaudit.audit.evidence import Needed, Trend
from tailaudit.audit.scope import parameters_in_words, value_in_words
from tailaudit.tails.sides import HUGE

#: The needed constant must be level from a horizon this many times shorter than the longest.
SPAN = 100
# A true bound's constant is often still rising to its limit. These exponents are allowed for that.
_TOLERANCE_IN_T, _TOLERANCE_IN_PARAMETERS, _TOLERANCE_IN_DELTA = 0.05, 0.2, 0.15
# An end stands for a number that is beyond it by less than this share of it.
_NEAR = 0.06
# Growth levels off if its rise in a decade falls by this factor from one decade to the next.
_LEVELLING = 0.5
#: An exponent this small is rounding, where the runs are all alike.
NO_GROWTH = 1e-6
IN_DELTA = "log(1/delta)"

#: A row, after the value of the variable in which its growth is measured.
Point = tuple[float, Needed]


@dataclass(frozen=True)
class Approach:
    """A parameter on its way to a `limit`, which it nears from below if `sign` is 1."""

    name: str
    limit: float
    sign: int

    @classmethod
    def past(cls, name: str, end: float, sign: int) -> Iterator["Approach"]:
        """The limits that the last value of a list or a range may stand for.

        They are infinity and 0, then 1 from beyond 1/2, and a simple number that it falls just
        short of, as 1.99 does of 2 and 0.33 of 1/3.
        """
        outwards = sign * end
        limits = {math.inf} if outwards > 1 else {0.0} if -1 < outwards < 0 else set()
        if 0.5 < outwards < 1 or -1.5 < outwards < -1:
            limits.add(math.copysign(1, outwards))
        simple = float(f"{outwards:.1g}"), float(Fraction(outwards).limit_denominator(4))
        limits |= {near for near in simple if 0 < near - outwards < _NEAR * abs(outwards)}
        yield from (cls(name, sign * limit + 0.0, sign) for limit in sorted(limits))

    @property
    def variable(self) -> str:
        """What grows without bound on the way."""
        name, limit = self.name, value_in_words(abs(self.limit))
        if math.isinf(self.limit):
            return name if self.sign > 0 else f"|{name}|"
        if self.limit == 0:
            return f"(1/{name})" if self.sign < 0 else f"(1/|{name}|)"
        if self.limit < 0:
            return f"(1/|{name} + {limit}|)"
        return f"(1/({limit} - {name}))" if self.sign > 0 else f"(1/({name} - {limit}))"

    def size(self, value: float) -> float:
        """The `variable` at this value; not positive if the value is not on the way."""
        if math.isinf(self.limit):
            return self.sign * value
        return self.sign / (self.limit - value) if value != self.limit else 0

    def value(self, size: float) -> float:
        """Undoes `size`."""
        return self.sign * size if math.isinf(self.limit) else self.limit - self.sign / size


def trends_in_horizon(needed: Sequence[Needed], variable: str = "T") -> Iterator[Trend]:
    """Over the last two decades or more, and over the last two horizons."""
    for where, rows in series(needed, "T").items():
        points: list[Point] = [(row.horizon, row) for row in rows]
        spans = [i for i, row in enumerate(rows) if SPAN * row.horizon <= rows[-1].horizon][-1:]
        for start in sorted({*spans, len(rows) - 2} - {-1}):
            found = _trend(variable, where, points, start, _TOLERANCE_IN_T)
            yield found.model_copy(update={"must_be_level": start in spans})


def trends_in_delta(needed: Sequence[Needed]) -> Iterator[Trend]:
    """Between the two smallest deltas, at the longest horizon.

    Even an exactly Gaussian quantile gains on its rate like log(1/delta)^(1/log(1/delta)).
    """
    for where, rows in series(_longest(needed), "delta").items():
        if len(points := [(-math.log(row.delta or 1), row) for row in reversed(rows)]) > 1:
            gain = 1 / points[-2][0]
            yield _trend(IN_DELTA, where, points, len(points) - 2, _TOLERANCE_IN_DELTA + gain, gain)


def trends_in_lists(needed: Sequence[Needed]) -> Iterator[Trend]:
    """At the longest horizon, towards each limit that an end of a list may stand for."""
    for name in needed[0].listed:
        for where, rows in series(_longest(needed), name).items():
            x: list[Any] = [row.listed[name] for row in rows]
            if len(rows) < 2 or any(isinstance(value, str | bool) for value in x):
                continue
            for sign in (1, -1):
                for way in _ways_past_list(name, x[::sign], sign):
                    yield from trends_towards(way, where, rows)


def _ways_past_list(name: str, x: Sequence[float], sign: int) -> list[Approach]:
    ways = list(Approach.past(name, x[-1], sign))
    # A list such as 0.9, 0.99, 1 also leads to its own end.
    ways += [way for way in Approach.past(name, x[-2], sign) if way.limit == x[-1]]
    if len(x) > 2 and all(math.isinf(way.limit) or way.limit == 0 for way in ways):
        # Gaps that shrink as in 0.4, 0.44, 0.448 add up to a limit. Those of 4, 2, 1 lead to 0.
        gap, ratio = x[-1] - x[-2], (x[-1] - x[-2]) / (x[-2] - x[-3])
        if ratio < 0.6 and abs(rest := gap * ratio / (1 - ratio)) < 2 * _NEAR * abs(x[-1]):
            ways.append(Approach(name, float(f"{x[-1] + rest:.12g}"), sign))
    return ways


def trends_towards(way: Approach, where: str, rows: Sequence[Needed]) -> Iterator[Trend]:
    """Between the two rows that are nearest to the limit, if two are on the way there."""
    sized = [(way.size(float(row.parameters[way.name])), row) for row in rows]
    points = sorted((point for point in sized if point[0] > 0), key=lambda point: point[0])
    if len(points) > 1:
        yield _trend(way.variable, where, points, len(points) - 2, _TOLERANCE_IN_PARAMETERS)


def coordinates(row: Needed) -> dict[str, Any]:
    return {**row.listed, "T": row.horizon} | ({"delta": row.delta} if row.delta else {})


def series(needed: Sequence[Needed], name: str) -> dict[str, list[Needed]]:
    """The rows that differ in this coordinate alone, in its order, under the others in words."""
    found = defaultdict(list)
    having = [row for row in needed if name in coordinates(row)]
    for row in sorted(having, key=_order(name)):
        others = {key: value for key, value in coordinates(row).items() if key != name}
        found[parameters_in_words(others)].append(row)
    return found


def _order(name: str) -> Callable[[Needed], Any]:
    return lambda row: (isinstance(value := coordinates(row)[name], str), value)


def _longest(needed: Sequence[Needed]) -> list[Needed]:
    longest = max(row.horizon for row in needed)
    return [row for row in needed if row.horizon == longest]


def _trend(
    variable: str,
    where: str,
    points: Sequence[Point],
    start: int,
    tolerance: float,
    expected: float = NO_GROWTH,
) -> Trend:
    """From the point `start` to the last. Only an exponent above the `expected` one is growth.

    Growth only withholds support, so an estimate may stand in for a missing upper limit.
    """
    (near, first), (far, last) = points[start], points[-1]

    def exponent(before: float, after: float | None) -> float | None:
        if after is None or min(before, after) <= 0 or before >= HUGE:
            return None
        return math.log(after / before) / math.log(far / near)

    lower = exponent(first.upper or first.estimate, last.lower)
    needs_nothing = last.upper is not None and last.upper <= 0
    # A constant that rises from 0 has no exponent.
    is_sure = first.upper is not None and first.upper <= 0 < last.lower < HUGE
    is_sure |= lower is not None and lower > expected
    return Trend(
        variable=variable,
        where=where,
        start=near,
        end=far,
        exponent=exponent(first.estimate, last.estimate),
        lower=lower,
        upper=0 if needs_nothing else exponent(first.lower, last.upper),
        tolerance=tolerance,
        is_steady=is_sure and not _levels_off(points[max(0, min(start, len(points) - 3)) :]),
    )


def _levels_off(points: Sequence[Point]) -> bool:
    """By the first, the middle and the last of them. Two points cannot show it."""
    if len(points) < 3:
        return False
    centre = points[0][0] * points[-1][0]
    middle = min(points[1:-1], key=lambda point: abs(math.log(point[0] ** 2 / centre)))
    x = [math.log10(size) for size, _ in (points[0], middle, points[-1])]
    y = [row.estimate for _, row in (points[0], middle, points[-1])]
    before, after = ((y[i + 1] - y[i]) / (x[i + 1] - x[i]) for i in (0, 1))
    return after <= max(0, before) * _LEVELLING ** ((x[2] - x[0]) / 2)
