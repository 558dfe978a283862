"""From a point in floats to an exact witness, with the plainest numbers that still fail."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from tailaudit.lemmas.exact import Outcome, Point, replay
from tailaudit.lemmas.numbers import UndecidedError
from tailaudit.lemmas.problem import CHANCES, Problem
from tailaudit.lemmas.search.floats import CALL, Array
from tailaudit.lemmas.search.moves import Random, one_of, some_coordinates, starts, varied
from tailaudit.lemmas.search.ranges import ROUNDING, rounded
from tailaudit.lemmas.search.space import INFEASIBLE, Space, Tried

Witness = dict[str, Any]
#: So many digits leave a number as it is, and keep Newton's method from moving it.
_KEPT = 16


def text_of(x: float) -> str:
    """The plainest number that differs from this float by rounding only."""
    texts = (f"{x:.{digits}g}" for digits in range(1, 18))
    decimal = Decimal(next(text for text in texts if abs(float(text) - x) <= ROUNDING / 4 * abs(x)))
    text = f"{decimal + 0:f}" if -5 < decimal.adjusted() < 7 else f"{decimal:e}".replace("+", "")
    fraction = Fraction(x).limit_denominator(10**6 if len(text) > 12 else 8)
    is_near = abs(fraction - x) <= ROUNDING * abs(x)
    return str(fraction) if is_near and len(str(fraction)) < len(text) else text


def witness_at(space: Space, values: Array) -> Witness:
    witness: Witness = {}
    for name, kind in space.kinds.items():
        texts = np.array([text_of(x) for x in values[space.among([name])].tolist()], object)
        axes = {"number": 1, "matrix": 3}.get(kind.shape, 2)
        each = texts.reshape(space.shapes[name][:axes]).tolist()
        witness[name] = each if kind.sequence or kind.random else each[0]
    if others := witness.get(CHANCES, [])[1:]:
        witness[CHANCES][0] = str(1 - sum(map(Fraction, others)))
    return witness


def replayed(problem: Problem, witness: Witness) -> Outcome | None:
    """None if exact arithmetic cannot tell."""
    with suppress(UndecidedError):
        return replay(problem, witness)
    return None


def refutes(problem: Problem, witness: Witness) -> bool:
    return bool((outcome := replayed(problem, witness)) and outcome.refutes)


def trimmed(problem: Problem, witness: Witness) -> Witness:
    """Without the terms that the statement does not reach."""
    if not (own := problem.sequences.keys() & witness.keys()):
        return witness
    point = Point(problem, witness)
    with suppress(UndecidedError):
        point.outcome()
    last = point.reach + problem.lookahead
    short = witness | {n: witness[n][: max(1, last + 1 - problem.sequences[n].start)] for n in own}
    return short if short == witness or refutes(problem, short) else witness


def clumsiness(space: Space, tried: Tried) -> Array:
    """About how many digits a reader must handle, those that tell the sides apart included."""
    values = tried.points[0]
    size, inverse = np.unique(abs(values), return_inverse=True)
    digits = np.arange(1, 13)[:, None]
    cost = 1 + (abs(rounded(size, digits) - size) > ROUNDING * size).sum(0)
    cost = cost + 0.6 * abs(np.log10(size)) + 0.4 * (size % 1 > 0) * (size != 0.5)
    rest, below, before = size % 1, np.ones_like(size), np.zeros_like(size)
    for _ in range(10):  # The denominators of its continued fraction.
        is_met = abs(size * below - np.rint(size * below)) <= ROUNDING * size * below
        as_fraction = np.log10(size * below**2) + 1.4
        cost = np.where(is_met & (below > 1) & (below < 1e5), np.fmin(cost, as_fraction), cost)
        whole, rest = np.divmod(1 / rest + 1e-9, 1)
        below, before, rest = whole * below + before, below, rest - 1e-9
    costs = np.where(size > 0, cost, 0)[inverse].reshape(values.shape) + 0.1 * (values < 0)
    lengths = abs(values[:, space.is_length]).sum(1)
    closeness = -np.log10(np.clip(-tried.slack, 1e-14, 0.1)) * (tried.slack < 0)
    space.work += 100 * CALL + 80 * size.size + 20 * values.size
    return costs.sum(1) + closeness + 100 * len(space.owner) * np.log1p(lengths)


def _plainer(space: Space, rng: Random, points: Array, count: int) -> Array:
    """Variations of the points that have fewer digits, or smaller or simpler numbers."""
    parents = points[:, rng.integers(points.shape[1], size=count)]
    values, pins, _ = parents
    each, fresh = (count, 1), starts(space, rng, count)
    is_chosen = some_coordinates(space, rng, count)
    parts = np.ceil(200 ** rng.random(each) ** 2)
    unit = abs(np.take_along_axis(values, rng.integers(values.shape[1], size=each), 1))
    is_scaled = ~space.is_length & ~space.among([CHANCES])
    simpler = one_of(
        rng,
        each,
        rng.choice([0, 0, 0, 1, 1, 1, -1, 2, 0.5, 3], each),
        np.rint(values * parts) / parts,
        np.rint(values * parts + rng.normal(size=values.shape)) / parts,
        np.sign(values) * abs(values) ** rng.choice([0, 0.5, 0.8], each),
        np.where(is_scaled, values / one_of(rng, each, unit, space.largest(values)), values),
        np.where(is_scaled, values / unit * parts, values),
        values * (1 - rng.random(each) ** 4),
        values - space.is_length,
        values,
    )
    kept = pins * (rng.random(each) < 0.5) * ~(is_chosen & (simpler != values))
    changed = np.stack([np.where(is_chosen, simpler, values), kept, 0 * values])
    children = one_of(rng, each, *[changed] * 4, varied(space, rng, parents, fresh, True), fresh)
    digits = rng.choice([1, 1, 1, 2, 2, 3, 4, 6, 9, 12, _KEPT, _KEPT, _KEPT], each)
    children[2] = np.where(is_chosen | (rng.random(each) < 0.5), digits, _KEPT)
    # An equation needs some coordinates that follow from the rest.
    share = rng.random(each) * min(1, 3 * len(space.equations) / max(1, space.is_movable.sum()))
    children[2] *= ~(space.is_movable & (rng.random(values.shape) < share))
    return children


def plainest(
    space: Space, rng: Random, found: Tried, work: float, *, ties: bool = False
) -> Witness | None:
    """The plainest refutation near these points, after about this much work.

    With `ties`, points count at which floats see no difference between the sides.
    """
    best, least, witness = found.points, np.inf, None
    count = int(np.clip(20_000 / (len(space.owner) + space.size.length / 4), 24, 400))
    seen: set[bytes] = set()
    until, idle = space.work + work, 0
    for turn in range(60):
        tried = (
            space.tried(_plainer(space, rng, best, count)) + found[: len(found.slack) * (turn < 1)]
        )
        tried = tried[(tried.slack < 0) | ties & tried.is_open & (tried.slack < INFEASIBLE)]
        costs = clumsiness(space, tried)
        order = [i for i in np.argsort(costs, kind="stable") if costs[i] < least - 1e-9]
        fresh = {key: i for i in order if (key := tried.points[0, i].tobytes()) not in seen}
        idle += 1
        for key, i in list(fresh.items())[: 6 if space.size.length < 100 else 2]:
            seen.add(key)
            space.work += 40 * CALL * (len(space.owner) + space.size.length // 4)
            if refutes(space.problem, candidate := witness_at(space, tried.points[0, i])):
                best, least, witness, idle = tried.points[:, [i]], costs[i], candidate, 0
                break
        if idle > 3 + 4 * bool(space.equations) or space.work > until + work * (witness is None):
            break
    return witness
