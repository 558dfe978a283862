"""From failing points to the smallest size and the plainest numbers that still fail."""

import numpy as np

from tailaudit.lemmas.problem import CHANCES
from tailaudit.lemmas.search.floats import CALL, Array, OversizeError
from tailaudit.lemmas.search.moves import (
    Random,
    one_of,
    resized,
    some_coordinates,
    starts,
    varied,
)
from tailaudit.lemmas.search.ranges import ROUNDING, rounded
from tailaudit.lemmas.search.space import Landscape, Probed, Size
from tailaudit.lemmas.search.sweep import explored
from tailaudit.lemmas.search.witness import Witness, refutes, witness_at

#: So many digits leave a number as it is, and keep Newton's method from moving it.
_KEPT = 16


def smallest(
    space: Landscape, rng: Random, failing: Probed, work: float
) -> tuple[Landscape, Probed]:
    """Bisect each of the length, the dimension and the number of atoms."""
    for part in Size._fields:
        holds = 0
        while (fails := getattr(space.size, part)) > holds + 1:
            middle = (holds + fails + 1) // 2
            smaller = Landscape(space.plan, space.size._replace(**{part: middle}))
            points = failing.points[:, np.argsort(failing.slack, kind="stable")[:6]]
            seeds = [resized(points, space, smaller, stretch=stretch) for stretch in (False, True)]
            try:
                tried = explored(smaller, rng, np.hstack(seeds), work)
            except OversizeError:
                break
            if found := tried[tried.slack < 0]:
                space, failing = smaller, found
            else:
                holds = middle
    return space, failing


def plainest(
    space: Landscape,
    rng: Random,
    found: Probed,
    work: float,
    *,
    ties: bool = False,
    is_any_enough: bool = False,
) -> Witness | None:
    """The plainest exact refutation near these points, after about this much work.

    With `ties`, points count at which floats see no difference between the sides.
    """
    best, least, witness = found, np.inf, None
    count = int(np.clip(20_000 / (len(space.owner) + space.size.length / 4), 24, 400))
    seen: set[bytes] = set()
    until, idle = space.work + work, 0
    while idle < 5 + 5 * bool(space.equations) and space.work < until + work * (witness is None):
        tried = best + space.tried(_plainer(space, rng, best.points, count))
        tried = tried[(tried.slack < 0) | ties & tried.is_open]
        costs = clumsiness(space, tried)
        order = [i for i in np.argsort(costs, kind="stable") if costs[i] < least - 1e-9]
        fresh = {key: i for i in order if (key := tried.points[0, i].tobytes()) not in seen}
        idle += 1
        for key, i in list(fresh.items())[: 6 if space.size.length < 1000 else 2]:
            seen.add(key)
            space.work += 3 * CALL * (10 + 4 * len(space.owner) + space.size.length)
            if refutes(space.problem, candidate := witness_at(space, tried.points[0, i])):
                if is_any_enough:
                    return candidate
                best, least, witness, idle = tried[[i]], costs[i], candidate, 0
                break
    return witness


def by_plainness(space: Landscape, tried: Probed) -> Probed:
    """The distinct points, the plainest first."""
    tried = tried[np.unique(tried.points[0], axis=0, return_index=True)[1]]
    return tried[np.argsort(clumsiness(space, tried), kind="stable")]


def clumsiness(space: Landscape, tried: Probed) -> Array:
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


def _plainer(space: Landscape, rng: Random, points: Array, count: int) -> Array:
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
