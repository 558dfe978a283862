"""Solve conditions for one name each, so that points are built inside them and at their ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from tailaudit.lemmas.problem import Problem, Relation, Term, is_call, names_behind, offset_of
from tailaudit.lemmas.search.floats import OPERATIONS, Array, Batch, Node, Place, node, plain
from tailaudit.lemmas.syntax import walk

_INVERTIBLE = ("add", "sub", "neg", "mul", "div", "pow", "exp", "log", "sqrt", "norm", "abs")
ROUNDING = 1e-13


@dataclass(frozen=True)
class Limit:
    """A condition that confines a number, or the length of an array less a `centre`.

    With a `normal` it confines the dot product with that, in place of the length.
    `path` leads from the condition's room to that quantity, by nodes and their operands' places.
    Of a sequence it confines the terms from `first` to `last`, which are #0 + `offset`.
    """

    condition: Relation
    path: tuple[tuple[Node, int], ...]
    centre: Node | None = None
    normal: Node | None = None
    offset: int = 0
    first: float = -np.inf
    last: float = np.inf

    def ends(self, batch: Batch, at: Place, current: Array) -> tuple[Array, Array]:
        """Where a condition leaves two ranges, this is the one on the `current` value's side."""
        steps: list[Any] = []
        for term, place in reversed(self.path):
            others = [batch.value(o, at) for i, o in enumerate(term.operands) if i != place]
            steps.append((term.operation, place, current, *others))
            current = OPERATIONS[term.operation](*others[:place], current, *others[place:])
        ends = np.zeros((1,) * 5), np.full((1,) * 5, 0 if self.condition.sign == "==" else np.inf)
        for step in reversed(steps):
            a, b = _undone(*ends, *step)
            ends = np.minimum(a, b), np.maximum(a, b)
        low, high = np.fmax(ends[0], -np.inf), np.fmin(ends[1], np.inf)
        if self.condition.sign in ("<", ">"):
            low = low * (1 + 1e-11 * np.sign(low)) + 1e-280
            high = high * (1 - 1e-11 * np.sign(high)) - 1e-280
        return low, high


def _undone(low: Array, high: Array, operation: str, place: int, x: Array, c: Any = None) -> Any:
    """The ends for the operand x in this place, from those of the result. The other one is c."""
    positive = np.maximum(low, 0), np.maximum(high, 0)
    match operation, place:
        case "add", _:
            return low - c, high - c
        case "sub", _:
            return (c - low, c - high) if place else (low + c, high + c)
        case "neg", _:
            return -low, -high
        case "mul", _:
            return low / c, high / c
        case "div", 0:
            return low * c, high * c
        case "div", 1:
            side = np.where((high > 0) & ((c / x > 0) | (low >= 0)), 1, -1)
            return [c * side / abs(np.maximum(side * end, 0)) for end in (low, high)]
        case "log", _:
            return [(np.e if c is None else c) ** end for end in (low, high)]
        case ("exp", _) | ("pow", 1):
            return [np.log(end) / (1 if c is None else np.log(c)) for end in positive]
        case "sqrt" | "norm", _:
            return [end**2 for end in positive]
    power = np.ones((1,) * 5) if c is None else plain(c)
    roots = [abs(end) ** (1 / power) for end in positive]
    near, far = np.minimum(*roots), np.maximum(*roots)
    is_even, is_odd = (c is None) | (power % 2 == 0), (c is not None) & (power % 2 == 1)
    side = np.where(is_even & (x < 0), -1, 1)
    near = np.where(is_even & (near == 0), -far, near)
    odd = [np.sign(end) * abs(end) ** (1 / power) for end in (low, high)]
    is_rising = is_odd & (power > 0)
    return np.where(is_rising, odd[0], side * near), np.where(is_rising, odd[1], side * far)


def limits_of(problem: Problem, rng: np.random.Generator | None) -> dict[str, list[Limit]]:
    """Each name is confined by names that are placed before it. `rng` varies that order."""
    waiting = [c for c in problem.conditions if c.sign != "!="]
    uses = {c: names_behind([c.room], problem.sequences) for c in waiting}
    solved = {(c, n): _solved(problem, c, n) for c in waiting for n in uses[c]}
    limits: dict[str, list[Limit]] = {}

    def drawback(name: str) -> float:
        own = [(c, solved[c, name]) for c in waiting if name in uses[c]]
        lost = sum((8 if c.sign == "==" else 4) for c, limit in own if not limit)
        depths = [len(limit.path) for c, limit in own if limit and len(uses[c]) > 1]
        kind = problem.kinds[name]
        cost = lost + 0.3 * sum(depths) + kind.integer - 3 * (kind.sequence or kind.random)
        return cost + (2 * rng.random() if rng else 0)

    while names := [name for name in problem.unknowns if name not in limits]:
        last = min(names, key=drawback)
        limits[last] = [limit for c in waiting if (limit := solved.get((c, last)))]
        waiting = [c for c in waiting if last not in uses[c]]
    return limits


def _solved(problem: Problem, condition: Relation, name: str) -> Limit | None:
    """It must hold the name once, or the sequence's latest term once."""
    room, kind = condition.room, problem.kinds.get(name)
    if kind is None or name not in problem.unknowns:
        return None
    target: Term = name
    span: tuple[Any, ...] = ()
    behind = [
        part
        for part in walk(room)
        if is_call(part, "at") and name in names_behind([part[1]], problem.sequences)
    ]
    if kind.sequence:
        own = [part for part in behind if part[1] == name]
        moving = [part for part in own if offset_of(part[2], "#0") is not None]
        if len(condition.every) == 1 and moving:
            target = max(moving, key=lambda part: offset_of(part[2], "#0") or 0)
            offset = offset_of(target[2], "#0") or 0
            span = offset, condition.every[0][1] + offset
        elif own and not condition.every and all(isinstance(p[2], Fraction) for p in behind):
            target = max(own, key=lambda part: part[2])
            span = 0, int(target[2]), int(target[2])
        else:
            return None
    elif behind:
        return None
    for path, part in _paths(room):
        steps = tuple((node(term), place) for term, place in path)
        others = [o for term, place in path for i, o in enumerate(term[1:]) if i != place]
        if any(target in walk(other) for other in others):
            continue
        if part == target:
            return Limit(condition, steps, None, None, *span)
        for factor, other in _factors(part):
            if (centre := _centre(factor, target)) is None:
                continue
            if factor == other:
                squaring = node(("pow", target, Fraction(2))), 0
                return Limit(condition, (*steps, squaring), node(centre), None, *span)
            # Chance meets one such condition, but not one at each step.
            if kind.sequence and condition.sign != "==" and target not in walk(other):
                normal = ("neg", other) if factor == ("sub", centre, target) else other
                return Limit(condition, steps, node(centre), node(normal), *span)
    return None


def _paths(term: Term) -> Iterator[tuple[tuple[tuple[Term, int], ...], Term]]:
    yield (), term
    for place, operand in enumerate(term[1:] if is_call(term, *_INVERTIBLE) else ()):
        for path, part in _paths(operand):
            yield ((term, place), *path), part


def _factors(term: Term) -> list[tuple[Term, Term]]:
    """Those of a dot product, in both orders."""
    match term:
        case ("trace", ("matmul", ("transpose", left), right)):
            return [(left, right), (right, left)]
    return []


def _centre(term: Term, target: Term) -> Term | None:
    """The c for which the term is target - c or c - target, if there is one."""
    if is_call(term, "sub") and target in term[1:]:
        centre = term[2] if term[1] == target else term[1]
        return None if target in walk(centre) else centre
    return Fraction(0) if term == target else None


def placed(wish: Array, pin: Array, low: Array, high: Array) -> Array:
    """The wish, mirrored into the range if it lies outside, unless the value is pinned.

    A pin of 1000 or -1000 holds it a thousandth below the upper end or above the lower one.
    """
    has_low, has_high, width = low > -np.inf, high < np.inf, high - low
    is_pinned = (pin != 0) & (has_low | has_high)
    is_high = np.where(is_pinned, has_high & ((pin > 0) | ~has_low), wish > high)
    end = np.where(is_high, high, low)
    unit = np.where(width < np.inf, width, np.where(abs(end) > 1e-270, abs(end), 1))
    distance = np.where(is_pinned, unit / abs(pin) * (abs(pin) < 1e200), abs(wish - end))
    distance = np.where(width > 0, distance / (1 + distance / width), 0)
    inside = np.where(is_high, end - distance, end + distance)
    return np.where(is_pinned | (wish < low) | is_high, inside, wish)


def rounded(x: Array, digits: Any, low: Any = -np.inf, high: Any = np.inf) -> Array:
    """To so many digits, inside the range if that is possible. With 0 digits it is left alone."""
    unit = 10 ** (np.floor(np.log10(abs(x))) + 1 - digits)
    near = np.rint(x / unit) * unit
    margin = ROUNDING / 100 * abs(x)
    near = near + unit * (near < low - margin) - unit * (near > high + margin)
    return np.where((digits > 0) & (near >= low - margin) & (near <= high + margin), near, x)
