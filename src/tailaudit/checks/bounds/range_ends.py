"""Instances that lead from a given one to each end of a searched range."""

import math
from collections.abc import Iterator

from tailaudit.audit.family import Family, Member
from tailaudit.audit.growth import Approach

_DECADES = 2
# How near to an end that stands for itself, as a share of the range, or of the end if smaller.
_NEAREST_TO_ZERO, _NEAREST_ELSEWHERE = 1e-6, 1e-3
_HALVINGS = 60


def ways_out(family: Family, member: Member) -> Iterator[tuple[Approach, list[Member]]]:
    """For each limit that an end may stand for, up to three instances on the way to it."""
    for name, low, high in stretches(family, member):
        for sign, end, other in ((1, high, low), (-1, low, high)) if low < high else ():
            span = high - low
            nearest = _NEAREST_ELSEWHERE * min(span, abs(end)) or _NEAREST_TO_ZERO * span
            ways = {way: way.size(end) for way in Approach.past(name, end, sign)}
            if not any(math.isfinite(way.limit) for way in ways):
                ways[Approach(name, end, sign)] = 1 / nearest
            for way, last in ways.items():
                if name in family.whole and math.isfinite(way.limit):
                    continue  # Whole numbers cannot come ever closer to anything.
                first = max(last / 10**_DECADES, way.size(other))
                values = [way.value(size) for size in (first, math.sqrt(first * last), last)]
                line = [_moved(family, member, name, min(high, max(low, _tidy(x)))) for x in values]
                distinct = {member.parameters[name]: member for member in line}.values()
                yield way, list(filter(family.admits, distinct if name in family.whole else line))


def stretches(family: Family, member: Member) -> Iterator[tuple[str, float, float]]:
    """Each range, as far as the assumption admits it, and cut in two if it holds 0."""
    for name, (low, high) in family.ranges.items():
        for ends in [(low, 0.0), (0.0, high)] if low < 0 < high else [(low, high)]:
            value = float(member.parameters[name])
            inside = (x for x in (value, -value, *ends, sum(ends) / 2) if ends[0] <= x <= ends[1])
            if start := next(
                filter(family.admits, (_moved(family, member, name, x) for x in inside)), None
            ):
                first, last = (_last_admitted(family, start, name, end) for end in ends)
                yield name, first, last


def _last_admitted(family: Family, member: Member, name: str, end: float) -> float:
    """The end of the range, or where the assumption cuts it short."""
    inside, outside = float(member.parameters[name]), end
    if family.admits(_moved(family, member, name, end)):
        return end
    for _ in range(_HALVINGS):
        if family.admits(_moved(family, member, name, middle := (inside + outside) / 2)):
            inside = middle
        else:
            outside = middle
    if name in family.whole:
        return round(inside)
    width = abs(end - float(member.parameters[name]))
    return 0.0 if abs(outside) < 1e-15 * width else _tidy(outside)


def _moved(family: Family, member: Member, name: str, value: float) -> Member:
    value = round(value) if name in family.whole else value
    return family.member({**member.parameters, name: value}, member.T, member.delta)


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")
