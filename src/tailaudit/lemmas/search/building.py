"""From wishes to values that meet the conditions which could be solved for a name."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tailaudit.lemmas.problem import CHANCES, Problem, Term, is_call, names_behind
from tailaudit.lemmas.search.floats import (
    CALL,
    LAST,
    OPERATIONS,
    OUTCOME,
    Array,
    Batch,
    Node,
    Place,
    along,
    node,
    plain,
    sides_of,
)
from tailaudit.lemmas.search.ranges import ROUNDING, Limit, limits_of, placed, rounded
from tailaudit.lemmas.syntax import free_names, walk


@dataclass(frozen=True)
class Blueprint:
    """How a problem's values are built. The terms of a `stepped` sequence need earlier ones."""

    problem: Problem
    limits: dict[str, list[Limit]]
    formulas: dict[str, dict[int | None, Node]]
    stepped: frozenset[str]
    #: How many indices can run at once.
    depth: int

    @staticmethod
    def of(problem: Problem, rng: np.random.Generator | None = None) -> "Blueprint":
        limits, sequences = limits_of(problem, rng), problem.sequences
        needs: dict[str, Any] = {}
        for name, own in sequences.items():
            paths = [step for limit in limits.get(name, ()) for step in limit.path]
            beside = [o for term, place in paths for i, o in enumerate(term.operands) if i != place]
            beside += [
                x for limit in limits.get(name, ()) for x in (limit.centre, limit.normal) if x
            ]
            needs[name] = type(own)(rule=("", own.rule, *map(_as_term, beside)), fixed=own.fixed)
        formulas: dict[str, dict[int | None, Node]] = {
            name: {i: node(term) for i, term in (*own.fixed, (None, own.rule)) if term is not None}
            for name, own in sequences.items()
        }
        stepped = [
            name
            for name, own in needs.items()
            if name in names_behind([own.rule, *(term for _, term in own.fixed)], needs)
        ]
        indices = {part for part in terms_in(problem) if isinstance(part, str) and part[0] == "#"}
        return Blueprint(problem, limits, formulas, frozenset(stepped), len(indices))


def _as_term(term: Node) -> Term:
    return (term.operation, *map(_as_term, term.operands)) if term.operands else term.operation


class Builder:
    """Builds each name when it is first asked for. `genes` holds its wishes, pins and digits."""

    def __init__(self, plan: Blueprint, genes: dict[str, Array], points: int, size: Any) -> None:
        self.plan, self.genes, self.points = plan, genes, points
        self.batch = Batch(self.named, size.length, size.dimension)
        self.last = size.length + plan.problem.lookahead
        self._built: dict[str, Array] = {}
        self._next: dict[str, int] = {}
        self._busy: set[str] = set()

    def named(self, name: str, upto: int) -> Array:
        """Its value, or a sequence's terms from 0 on, of which those `upto` are ready."""
        if name in self.plan.formulas:
            return self._terms(name, min(upto, self.last))
        if name not in self._built:
            build = self._chances if name == CHANCES else self._confined
            self._built[name] = build(name, self.genes[name], None)
        return self._built[name]

    def _terms(self, name: str, upto: int) -> Array:
        own, formulas = self.plan.problem.sequences[name], self.plan.formulas[name]
        if name not in self._built:
            sides = sides_of(self.plan.problem.kinds[name].shape, self.batch.dimension)
            self._built[name] = np.full((self.last + 1, 1, 2, self.points, *sides), np.nan)
            self._next[name] = own.start
        table = self._built[name]
        while name not in self._busy and (first := self._next[name]) <= upto:
            is_ruled = own.rule is not None and first >= own.ruled_from
            is_single = name in self.plan.stepped or first < own.ruled_from or first in formulas
            later = [i for i in formulas if i is not None and i > first]
            stop = first + 1 if is_single else min([*later, self.last + 1])
            steps = along("#0", np.arange(first, stop))
            self._busy.add(name)
            if formula := formulas.get(first, formulas[None] if is_ruled else None):
                table[first:stop] = self.batch.value(formula, {"#0": steps, LAST: self.last})
            else:
                genes = self.genes[name][:, first - own.start : stop - own.start]
                table[first:stop] = genes[0]  # Its own conditions may look at it.
                table[first:stop] = self._confined(name, genes, steps)
            self._busy.remove(name)
            self._next[name] = stop
            self.batch.work += 2 * CALL
        return table

    def _chances(self, name: str, genes: Array, steps: None) -> Array:
        """The first outcome gets what the others leave."""
        others = abs(genes[0, 1:])
        total = others.sum(OUTCOME, keepdims=True)
        others = rounded(others / np.where(total < 1, 1, total + 1), genes[2, 1:])
        first = 1 - others.sum(OUTCOME, keepdims=True)
        chances = np.concatenate([first, others])
        return np.where(chances > 0, chances, np.nan)

    def _confined(self, name: str, genes: Array, steps: Array | None) -> Array:
        kind, limits = self.plan.problem.kinds[name], self.plan.limits[name]
        wish, pin, digits = genes
        self.batch.work += (CALL + wish.size) * (1 + 4 * len(limits) + 6 * bool(limits))
        if kind.shape != "number":
            return self._array(name, genes, steps)
        low, high = self._range(limits, wish, steps)
        if kind.integer:
            low, high = np.ceil(plain(low)), np.floor(plain(high))
            return np.rint(rounded(placed(wish, pin, low, high), digits, low, high))
        value = placed(wish, pin, low, high) if limits else wish
        return rounded(value, digits, low, high) if digits.any() else value

    def _array(self, name: str, genes: Array, steps: Array | None) -> Array:
        kind, limits = self.plan.problem.kinds[name], self.plan.limits[name]
        value, pin, digits = genes
        if kind.symmetric:
            value, digits = (np.triu(x) + np.triu(x, 1).swapaxes(-1, -2) for x in (value, digits))
        pin = pin * (digits == 0)  # An end leaves no room to round the entries.
        for limit in sorted(limits, key=lambda limit: limit.normal is None):
            at = self._place(limit, steps)
            offset = value - (self.batch.value(limit.centre, at) if limit.centre else 0)
            normal = self.batch.value(limit.normal, at) if limit.normal else None
            direction = offset if normal is None else normal
            length = np.sqrt((direction**2).sum((-2, -1), keepdims=True))
            size = length if normal is None else (offset * normal).sum((-2, -1), keepdims=True)
            alike = [x for x in limits if (x.centre, x.normal) == (limit.centre, limit.normal)]
            low, high = self._range(alike, size, steps)
            if normal is None:  # Only the rim is worth a pin.
                own = abs(pin[..., :1, :1]) * (high < np.inf)
                move = placed(size, own, np.maximum(low, 0), high * (1 + ROUNDING / 100)) - size
            else:
                move = (placed(size, pin[..., -1:, -1:], low, high) - size) / length
            value = value + np.nan_to_num(direction / length * move)
        value = rounded(value, digits) if digits.any() else value
        if kind.psd:
            lack = OPERATIONS["top"](-value)
            noise = 1e-15 * abs(value).max((-2, -1), keepdims=True) * (digits[..., :1, :1] > 0)
            lack = np.where(lack > noise, lack, 0)
            value = value + rounded(lack, digits[..., :1, :1], lack) * np.eye(value.shape[-1])
        return value

    def _place(self, limit: Limit, steps: Array | None) -> Place:
        if steps is None:
            return every_index(limit.condition.every, self.last)
        return {"#0": steps - limit.offset, LAST: self.last}

    def _range(self, limits: list[Limit], wish: Array, steps: Array | None) -> tuple[Array, Array]:
        low, high = np.full((1,) * 5, -np.inf), np.full((1,) * 5, np.inf)
        for limit in limits:
            least, most = limit.ends(self.batch, self._place(limit, steps), wish)
            if steps is not None:
                applies = (steps >= limit.first) & (steps <= limit.last)
                least, most = np.where(applies, least, -np.inf), np.where(applies, most, np.inf)
            low, high = np.maximum(low, least), np.minimum(high, most)
        # One number may be confined by every term and every outcome.
        axes = range(-max(low.ndim, high.ndim), OUTCOME + 1)
        spread = tuple(axis for axis in axes if axis < -wish.ndim or wish.shape[axis] == 1)
        low, high = np.broadcast_arrays(low, high)
        low, high = low.max(spread, keepdims=True), high.min(spread, keepdims=True)
        return low.reshape(low.shape[-wish.ndim :]), high.reshape(high.shape[-wish.ndim :])


def every_index(every: tuple[tuple[str, int], ...], last: int) -> Place:
    """All values of a condition's indices."""
    return {LAST: last} | {
        i: along(i, np.arange(first, max(first, last) + 1)) for i, first in every
    }


def terms_in(problem: Problem) -> list[Term]:
    """Every part of the statement, the conditions and the sequences."""
    whole = [c.room for c in (*problem.goals, *problem.conditions)]
    whole += [t for s in problem.sequences.values() for t in (s.rule, *dict(s.fixed).values())]
    return [part for term in whole for part in walk(term)]


def lengths_in(problem: Problem) -> list[str]:
    """The names that say how far a sum or a subscript goes."""
    parts = terms_in(problem)
    places = [part[2] for part in parts if is_call(part, "at")]
    places += [limit for part in parts if is_call(part, "sum", "prod") for limit in part[3:]]
    return [name for name in problem.unknowns if any(name in free_names(p) for p in places)]
