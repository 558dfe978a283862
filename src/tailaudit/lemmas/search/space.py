"""A lemma at one size, as a function from points to how near each comes to refuting it.

Points are an array of (layer, point, coordinate). The layers hold the wished value, the pin that
ties it to an end of its range, and the digits to which it is rounded, with 0 for all of them.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tailaudit.lemmas.problem import CHANCES, Kind, Relation, Term, is_call, names_behind
from tailaudit.lemmas.search.building import Blueprint, Builder, every_index, lengths_in
from tailaudit.lemmas.search.floats import CALL, Array, Node, node, per_point, plain, sides_of
from tailaudit.lemmas.search.ranges import ROUNDING

#: The slack of a point where floats cannot tell, and the least of one that breaks a condition.
UNSURE, INFEASIBLE = 3.0, 4.0
#: A smaller slack counts as equality.
TIE = 1e-10
_DIRECTIONS, _NEWTON_STEPS, _MOST_ENTRIES = 12, 8, 20_000_000


class Size(NamedTuple):
    length: int = 1
    dimension: int = 1
    atoms: int = 1


@dataclass(frozen=True)
class Probed:
    """Points as they were built. `slack` is relative, and negative only if rounding cannot be why.

    The search descends the `guide`, which is negative where the slack is. At a point that
    `is_open`, the conditions are met and the statement does not clearly hold.
    """

    points: Array
    slack: Array
    guide: Array
    is_open: Array

    def __len__(self) -> int:
        return len(self.slack)

    def __getitem__(self, which: Any) -> "Probed":
        return Probed(self.points[:, which], *(x[which] for x in [*vars(self).values()][1:]))

    def __add__(self, other: "Probed") -> "Probed":
        return Probed(*map(np.hstack, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def is_moderate(self) -> Array:
        """Whether each point is free of huge and of tiny numbers."""
        return _are_moderate(self.points[0])


def magnitude(term: Term) -> Term:
    """What the term would be if nothing in it cancelled."""
    match term:
        case ("add" | "sub", left, right):
            return "add", magnitude(left), magnitude(right)
        case ("neg" | "abs", inside):
            return magnitude(inside)
        case ("pow", base, Fraction() as exponent) if exponent > 0:
            return "pow", magnitude(base), exponent
        case ("div", above, below):
            return "div", magnitude(above), ("abs", below)
        case ("mul" | "matmul" | "transpose" | "trace" | "E" | "top" | "norm", *operands):
            return term[0], *map(magnitude, operands)
        case ("sum", summand, *rest):
            return "sum", magnitude(summand), *rest
    return "abs", term


def _nodes(comparison: Relation) -> tuple[Node, Node]:
    """Its room, and what that is small against."""
    sides = comparison.left, comparison.right
    larger = ("max", *(("abs", side) for side in sides))
    return node(comparison.room), node(magnitude(comparison.room) if 0 in sides else larger)


def _summands(term: Term) -> list[Term]:
    if is_call(term, "add", "sub", "neg"):
        return [part for operand in term[1:] for part in _summands(operand)]
    return [term]


def _yardstick(goal: Relation, number: int) -> Node:
    """A large term that both sides share makes any case look tight. One summand is a cure."""
    parts = [part for part in _summands(goal.room) if part != 0]
    return node(magnitude(parts[number % len(parts)])) if number and parts else _nodes(goal)[1]


def _residual(equation: Relation) -> tuple[Node, Node]:
    """Newton's method needs the difference of two arrays, and not its square."""
    match equation.left:
        case ("trace", ("matmul", ("transpose", a), b)) if a == b and equation.right == 0:
            return node(a), node(magnitude(a))
    return node(equation.room), node(magnitude(equation.room))


class Landscape:
    """A coordinate belongs to the name `owner`, and there to a `step`, a `row` and a `column`.

    A step is a term or an outcome. `yardstick` numbers what the guide measures the room against.
    """

    def __init__(self, plan: Blueprint, size: Size, yardstick: int = 0) -> None:
        self.plan, self.size, self.problem = plan, size, plan.problem
        problem = plan.problem
        self.kinds = {name: problem.kinds[name] for name in problem.unknowns}
        self.kinds |= {CHANCES: Kind(random=True)} if problem.is_random else {}
        self.shapes = {name: self._shape(name, kind) for name, kind in self.kinds.items()}
        places = [
            (i, step, row, column)
            for i, shape in enumerate(self.shapes.values())
            for step, row, column in np.ndindex(shape)
        ]
        # A lemma about constants gets one coordinate, which nothing reads.
        self.owner, self.step, self.row, self.column = np.array(places or [(0, 0, 0, 0)]).T
        self.firsts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        self.steps = np.maximum.reduceat(self.step, self.firsts)[self.owner] + 1
        self.is_length = self.among(lengths_in(problem))
        solved = {limit.condition for own in plan.limits.values() for limit in own}
        self._conditions = [
            (c, c in solved, *(_residual if c.sign == "==" else _nodes)(c))
            for c in problem.conditions
        ]
        self._goals = [(g.sign, *_nodes(g), _yardstick(g, yardstick)) for g in problem.goals]
        self.equations = [c for c in problem.conditions if c.sign == "==" and c not in solved]
        self._residuals = [(c, _residual(c)[0]) for c in self.equations]
        movable = names_behind([c.room for c in self.equations], problem.sequences)
        movable = [n for n in (*movable, CHANCES) if n in self.kinds and not self.kinds[n].integer]
        self.is_movable = self.among(movable) & bool(self.equations)
        self.work = self.cases = 0
        self.is_feasible = False
        self.entries_each = 50.0 * size.dimension**2 * size.atoms * size.length**plan.depth

    def _shape(self, name: str, kind: Kind) -> tuple[int, int, int]:
        count = self.size.atoms if kind.random else 1
        if own := self.problem.sequences.get(name):
            last = self.size.length + self.problem.lookahead
            count = (last + 1 if own.rule is None else own.ruled_from) - own.start
        return count, *sides_of(kind.shape, self.size.dimension)

    def among(self, names: Any) -> Array:
        """Which coordinates belong to these names."""
        return np.isin(self.owner, [i for i, name in enumerate(self.kinds) if name in names])

    def largest(self, values: Array) -> Array:
        """For each coordinate, the largest size of any that has the same name."""
        return np.maximum.reduceat(abs(values), self.firsts, -1)[..., self.owner]

    def tried(self, points: Array) -> Probed:
        """Build the points and evaluate them, in portions that fit in memory."""
        portions = []
        while points.size:
            count = max(1, int(_MOST_ENTRIES / self.entries_each))
            some, points = points[:, :count], points[:, count:]
            portions.append(
                self._judged(self._on_equations(some) if self.is_movable.any() else some)
            )
        return sum(portions[1:], portions[0])

    def _builder(self, points: Array) -> Builder:
        genes, count = {}, points.shape[1]
        for (name, shape), first in zip(self.shapes.items(), self.firsts, strict=False):
            own = points[:, :, first : first + shape[0] * shape[1] * shape[2]]
            own = own.reshape(3, count, *shape).swapaxes(1, 2)[:, :, None]
            genes[name] = own[:, :, None] if self.kinds[name].sequence else own
        return Builder(self.plan, genes, count, self.size)

    def _written_back(self, builder: Builder, points: Array) -> Array:
        points = points.copy()
        for (name, shape), first in zip(self.shapes.items(), self.firsts, strict=False):
            value = plain(builder.named(name, builder.last))
            if own := self.problem.sequences.get(name):
                value = value[own.start : own.start + shape[0]]
            value = np.moveaxis(value, -3, 0).reshape(value.shape[-3], -1)
            points[0, :, first : first + value.shape[1]] = value
        self.work += CALL * (20 + 2 * len(self.shapes)) + 8 * points.size
        return points

    def _judged(self, points: Array) -> Probed:
        builder, count = self._builder(points), points.shape[1]
        points = self._written_back(builder, points)
        value, lack = builder.batch.value, self._lack(builder, _are_moderate(points[0]))
        slack = guide = np.full(count, UNSURE)
        is_open = np.zeros(count, bool)
        for sign, room, scale, yardstick in self._goals:
            gap, noise = _gap(sign, value(room, {}))
            own = (gap + noise) / plain(value(scale, {})) + ROUNDING / 10
            slope = 2 * np.arctan((gap + noise) / plain(value(yardstick, {}))) / np.pi
            # A case of equality has no slope to follow.
            slope = np.where(own < 0, own, np.where(own < TIE, 0.5, slope))
            slack = np.fmin(slack, per_point(own, np.fmin))
            guide = np.fmin(guide, per_point(slope, np.fmin))
            is_open |= per_point(~(gap > noise) | (own < ROUNDING), np.logical_or)
        self.work += builder.batch.work
        self.entries_each = (
            (builder.batch.entries + points.size) / count * (1 + 12 * bool(self.equations))
        )
        lack += ~np.isfinite(points[0]).all(1)
        self.is_feasible |= bool((lack == 0).any())
        lack += builder.batch.is_cut
        slack, guide = np.where(lack > 0, INFEASIBLE + lack, [slack, guide])
        self.cases += int((slack < UNSURE).sum())
        points = np.nan_to_num(points, posinf=1e300, neginf=-1e300)
        return Probed(points, slack, guide, is_open & (lack == 0))

    def _lack(self, builder: Builder, is_moderate: Array) -> Array:
        """By how much each point misses the conditions."""
        lack = np.zeros(builder.points)
        for condition, is_solved, room, scale in self._conditions:
            at = every_index(condition.every, builder.last)
            gap, noise = _gap(condition.sign, builder.batch.value(room, at))
            size = plain(builder.batch.value(scale, at))
            margin = ROUNDING * size * (is_solved or condition.sign == "==")
            is_met = gap > 0 if condition.sign in ("<", ">", "!=") else gap >= -margin
            is_met = is_met & (is_moderate[:, None, None] | ~(noise > gap + size / 1000 + 1e-270))
            if condition.every:  # What no point has is a term past the end.
                is_met = is_met | np.isnan(gap).all(-3, keepdims=True)
            lack += per_point(np.where(is_met, 0, 1e-3 + np.fmin(abs(gap) / size, 2)), np.add)
            self.work += 10 * CALL + 5 * gap.size
        return lack

    def _on_equations(self, points: Array) -> Array:
        """Gauss and Newton's method, on the coordinates that are not to be rounded."""
        movable = np.flatnonzero(self.is_movable)
        count = min(len(movable), _DIRECTIONS * (1 + (self.size.length < 4)))
        groups = np.zeros((count, 1, len(self.owner)))
        groups[np.arange(len(movable)) * count // len(movable), 0, movable] = 1
        points, active = points.copy(), np.arange(points.shape[1])
        for _ in range(_NEWTON_STEPS):
            here = points[:, active]
            # With these weights a sum is met by scaling its terms, and zeros stay zeros.
            weights = np.sqrt(abs(here[0]) * self.largest(here[0])) * (here[2] == 0)
            moved = np.repeat(here[:, None], count + 1, 1)
            moved[0, 1:] += 1e-7 * groups * weights
            builder = self._builder(moved := moved.reshape(3, -1, len(self.owner)))
            rows = [
                plain(builder.batch.value(residual, every_index(c.every, builder.last)))
                for c, residual in self._residuals
            ]
            rows = [np.moveaxis(row + np.zeros((builder.points, 1, 1)), -3, 0) for row in rows]
            misses = np.hstack([row.reshape(builder.points, -1) for row in rows])
            misses = np.nan_to_num(misses, posinf=0, neginf=0).reshape(count + 1, len(active), -1)
            slopes = np.nan_to_num((misses[1:] - misses[0]).transpose(1, 2, 0) / 1e-7)
            units = abs(slopes).max(2, keepdims=True) + 1e-300
            slopes, miss = slopes / units, misses[0][:, :, None] / units
            square = slopes @ slopes.swapaxes(1, 2) + 1e-12 * np.eye(slopes.shape[1])
            move = (slopes.swapaxes(1, 2) @ np.linalg.solve(square, miss))[:, :, 0]
            here = self._written_back(builder, moved)[:, : len(active)]
            points[0, active] = here[0] - move @ groups[:, 0] * weights
            self.work += builder.batch.work + 30 * CALL + 4 * square.size
            active = active[(abs(move).max(1) > 1e-9) & (abs(move).max(1) < 1e6)]
            if not len(active):
                break
        return points


def _gap(sign: str, room: Array) -> tuple[Array, Array]:
    """It is negative where the comparison fails. With it comes how far rounding may be off."""
    gap, noise = plain(room), 2 * abs(room[..., -1:, :, :, :] - plain(room))
    return -abs(gap) if sign == "==" else abs(gap) if sign == "!=" else gap, noise


def _are_moderate(values: Array) -> Array:
    return ((abs(values) < 1e15) & ((abs(values) > 1e-15) | (values == 0))).all(1)
