"""Where the search starts, how it varies a point, and how it climbs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.lemmas.problem import CHANCES
from tailaudit.lemmas.search.floats import CALL, Array
from tailaudit.lemmas.search.space import Landscape, Probed

Random = np.random.Generator
_PLAIN = np.array([0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 0.5, 0.5, 0.25, 0.1, 10])
#: How many decades a start's numbers spread over.
_SPREADS = np.array([0, 0.3, 0.5, 0, 1, 0.5, 2, 0.3, 1, 5, 20, 120])


def one_of(rng: Random, shape: Any, *options: Any) -> Array:
    """One of the options, drawn anew for each place of this shape."""
    return np.choose(rng.integers(len(options), size=shape), options)


def starts(space: Landscape, rng: Random, count: int) -> Array:
    """Numbers of every scale, and sequences that are flat, power laws, geometric, or spikes.

    Neighbouring points have the same spread of scales.
    """
    owner, steps = space.owner, space.steps
    names, full = (count, owner.max() + 1), (count, len(owner))

    def by_name(*options: Any) -> Array:
        return np.choose(rng.integers(len(options), size=names)[:, owner], options)

    spread = _SPREADS[np.arange(count) * len(_SPREADS) // count, None]
    level = 10 ** np.clip(spread * rng.normal(size=names), -300, 300)
    level = np.where(
        rng.random(names) < np.where(spread, 0.15, 1), rng.choice(_PLAIN, names), level
    )
    level *= np.where(rng.random(names) < rng.choice([0, 0.2, 0.5], (count, 1)), -1, 1)
    values = level[:, owner]
    if len(owner) > names[1]:
        noise, small = rng.normal(size=full), rng.integers(-2, 3, full)
        t = by_name(space.step, space.step, steps - 1 - space.step)
        power = one_of(rng, names, -0.5, -1, 1, rng.normal(size=names))[:, owner]
        place = np.floor(rng.random(names)[:, owner] ** 2 * steps)
        geometric = 2 ** (power * t / by_name(np.maximum(1, steps / 30), steps / 3))
        profile = by_name(1, 1, (t + 1.0) ** power, geometric, t == place, t <= place, noise, small)
        profile = profile * by_name(1, 1, 1, 1, 1, (-1) ** t, np.exp(2 * noise))
        entries = rng.normal(size=(count, 64))[:, (11 * owner + 8 * space.row + space.column) % 64]
        diagonal = space.row == space.column
        direction = by_name(1, entries, np.rint(entries), noise, small, diagonal, diagonal * noise)
        is_array = space.largest(space.row) > 0
        values = values * np.where(steps > 1, profile, 1) * np.where(is_array, direction, 1)
    for name, kind in space.kinds.items():
        if kind.psd:  # A product of low rank is singular.
            own, d = space.among([name]), space.size.dimension
            root = values[:, own].reshape(count, -1, d, d)
            root = root * (np.arange(d) < rng.integers(1, 2 * d + 1, (count, 1, 1, 1)))
            values[:, own] = (root @ root.swapaxes(-1, -2)).reshape(count, -1)
    if CHANCES in space.kinds:
        tiny = 10 ** -abs(np.minimum(spread, 5) * rng.normal(size=full))
        chances = one_of(rng, (count, 1), 1 / steps, tiny / steps, rng.random(full))
        values = np.where(space.among([CHANCES]), chances, values)
    near = 10 ** (rng.choice([1, 3, 10], names) * rng.random(names))
    pins = np.where(spread, one_of(rng, names, 1e300, near), 1e300) * rng.choice([-1, 1], names)
    pins *= rng.random(names) < rng.choice([0, 0.3, 0.7], (count, 1))
    length = space.size.length
    lengths = one_of(rng, full, length, length, length - 1, rng.random(full) * length, length**0.5)
    values = np.where(space.is_length, lengths, values)
    pins = pins[:, owner] * ~space.is_length
    space.work += 150 * CALL + 50 * values.size
    return np.stack([values, pins, np.zeros(full)])


def some_coordinates(space: Landscape, rng: Random, count: int) -> Array:
    """For each point: one coordinate, a name, a run of its terms, some names, or all."""
    each, size = (count, 1), len(space.owner)
    name = rng.integers(space.owner.max() + 1, size=each)
    is_named = space.owner == name
    one = space.firsts[name] + (rng.random(each) * is_named.sum(1, keepdims=True)).astype(int)
    is_late = space.step >= space.step[one]
    names = (rng.random((count, space.owner.max() + 1)) < 0.4)[:, space.owner] | is_named
    single, term = np.arange(size) == one, is_named & (space.step == space.step[one])
    runs = is_named & is_late, is_named & ~is_late | term
    return one_of(rng, each, single, term, is_named, is_named, *runs, names, names, True)


def varied(space: Landscape, rng: Random, parents: Array, donors: Array, is_bold: Any) -> Array:
    """A child of each parent. Only those of a bold one may jump far."""
    values, pins, _ = parents
    count = len(values)
    each = (count, 1)
    noise, common = rng.normal(size=values.shape), rng.normal(size=(3, *each))
    tilt = common[0] * np.log((space.step + 1) / space.steps) + common[1] * (space.steps == 1)
    slope = common[0] * space.step / space.steps + common[1] * noise * (space.steps == 1)
    change = one_of(rng, each, noise, noise, common[0], tilt, slope)
    change *= 10 ** (np.where(is_bold, 1.3, 0) - 5 * rng.random(each) ** 1.5)
    donor = donors[:, rng.integers(donors.shape[1], size=count)]
    other = np.take_along_axis(values, _twins(space, rng, count), 1)
    move = rng.integers(np.where(is_bold, 20, 12), size=each)
    scaled, end = np.exp(change), 1e300 * np.sign(common[2])
    moves = [
        (move < 7, values * scaled, pins / scaled),
        (move < 9, values + change * space.largest(values), pins),
        (move < 11, values + change * (space.largest(values) + (move == 10)), 0),
        (move < 13, values, np.where(move == 11, end, np.sign(end) * 10 ** abs(4 * common[1]))),
        (move < 16, donor[0], donor[1]),
        (move < 18, other * (1 + change * (move == 17)), 0),
        (move < 20, values * (18 - move), 0),
    ]
    is_move, *layers = zip(*moves, strict=True)
    children = np.stack([*(np.select(is_move, layer) for layer in layers), 0 * values])
    space.work += 100 * CALL + 30 * values.size
    return np.where(some_coordinates(space, rng, count), children, parents)


def _twins(space: Landscape, rng: Random, count: int) -> Array:
    """For each coordinate, the like one of another name, or that of the term before."""
    size, own = len(space.owner), np.arange(len(space.owner))
    name = rng.integers(len(space.firsts), size=(count, 1))
    counts = np.diff(space.firsts, append=size)
    twins = space.firsts[name] + (own - space.firsts[space.owner]) % counts[name]
    before = own - counts[space.owner] // space.steps * (space.step > 0)
    return np.where(rng.random((count, 1)) < 0.7, twins, before)


def resized(points: Array, old: Landscape, new: Landscape, *, stretch: bool) -> Array:
    """The points at another size: cut off or continued, or with their sequences stretched."""
    shapes = np.array([*old.shapes.values()] or [(1, 1, 1)])[new.owner].T
    step = new.step * shapes[0] // new.steps if stretch else np.minimum(new.step, shapes[0] - 1)
    is_old = (new.row < shapes[1]) & (new.column < shapes[2])
    place = old.firsts[new.owner] + (step * shapes[1] + new.row) * shapes[2] + new.column
    points = points[:, :, place * is_old] * is_old
    points[0][:, new.is_length] *= new.size.length / old.size.length
    return points


def climbed(
    space: Landscape,
    rng: Random,
    best: Probed,
    donors: Array,
    litter: int,
    rank: Callable[[Probed], Array],
    trail: Array,
) -> Probed:
    """Each point gives way to its best child. Some children go on along the way from the `trail`.

    The points do not compete, and every other one takes only small steps. Otherwise all would
    gather at a case of equality, where the slack is least and no violation is near.
    """
    count = len(best)
    family = np.repeat(np.arange(count), litter)
    parents = best.points[:, family]
    children = varied(space, rng, parents, donors, family[:, None] % 2 == 0)
    now, before = parents[0, ::5], trail[0, family[::5]]
    stride = 3 * rng.random((len(now), 1)) ** 2
    geometric = np.where(now * before > 0, now * (now / before) ** stride, now)
    children[:, ::5] = parents[:, ::5]
    children[0, ::5] = one_of(rng, stride.shape, now + stride * (now - before), geometric)
    both = space.tried(children) + best
    ranks = rank(both)
    ranks = np.c_[ranks[:-count].reshape(count, litter), ranks[-count:]]
    members = np.c_[np.arange(count * litter).reshape(count, litter), np.arange(-count, 0)]
    return both[members[np.arange(count), ranks.argmin(1)]]
