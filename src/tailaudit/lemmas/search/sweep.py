"""Go through the sizes, and at each climb from many starts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np

from tailaudit.lemmas.problem import Problem, is_call
from tailaudit.lemmas.search.building import Blueprint, terms_in
from tailaudit.lemmas.search.floats import Array, OversizeError, as_float
from tailaudit.lemmas.search.moves import Random, climbed, resized, starts
from tailaudit.lemmas.search.space import INFEASIBLE, Landscape, Probed, Size

Rank = Callable[[Landscape, Probed], Array]
_LENGTHS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 100, 300)
_DIMENSIONS: tuple[int, ...] = (1, 2, 3, 5, 8)
_ATOMS = (1, 2, 3, 4, 6)
# Traces and determinants grow with the dimension, where inner products do not.
_MORE_DIMENSIONS = (13, 21)
_CLIMBERS, _LEAST_WORK = 12, 1.5e7


def sizes_of(problem: Problem, *, thorough: bool) -> list[Size]:
    """Small ones first. Long sequences come with few dimensions, and the other way round."""
    parts, lengths = terms_in(problem), [1]
    if problem.sequences:
        lengths = [*_LENGTHS] if thorough else [1, 2, 3, 5, 13, 55]
        lengths += [2000] * (thorough and not problem.sequences.keys() & set(problem.unknowns))
    elif any(is_call(part, "sum", "prod") for part in parts):
        lengths = [3, 13, 100, 1000, 10_000, 100_000][: 6 if thorough else 4]
    has_arrays = any(kind.shape != "number" for kind in problem.kinds.values())
    dimensions = _DIMENSIONS[: 1 if not has_arrays else 5 if thorough else 3]
    if thorough and has_arrays and not (problem.sequences or problem.is_random):
        dimensions += _MORE_DIMENSIONS * any(is_call(part, "I", "top", "det") for part in parts)
    atoms = _ATOMS[: 1 if not problem.is_random else 5 if thorough else 3]
    ladders = lengths, dimensions, atoms
    rungs = sorted(product(*(range(len(ladder)) for ladder in ladders)), key=sum)
    return [
        Size(lengths[i], dimensions[j], atoms[k])
        for i, j, k in rungs
        if sorted([i, j, k])[1] <= (max(i, j, k) < 8)
    ]


def explored(
    space: Landscape, rng: Random, seeds: Array, work: float, rank: Rank | None = None
) -> Probed:
    """Where the best starts climb to, the lowest rank first, and then the starts themselves.

    Without a `rank` they climb towards a violation, and stop soon after a credible one.
    """
    until = space.work + work

    def ranks(tried: Probed) -> Array:
        return rank(space, tried) if rank else tried.guide

    count = np.clip(work / 100 / (len(space.owner) + space.size.length) // _CLIMBERS, 2, 100)
    count = max(2, int(count) // (1 + 5 * bool(space.equations)))
    climbers = _CLIMBERS if space.size.length < 5000 else 2
    if space.plan.depth > 1:  # Nested sums may cost far more than their length suggests.
        space.tried(starts(space, np.random.default_rng(0), 1))
        if space.entries_each * climbers > max(work, _LEAST_WORK):
            raise OversizeError
        count = max(2, min(count, int(work / space.entries_each / climbers)))
    first = space.tried(starts(space, rng, count * climbers))
    best = first[ranks(first).reshape(climbers, count).argmin(1) + count * np.arange(climbers)]
    if seeds.size:
        seeded = space.tried(seeds)
        best, first = seeded[np.argsort(ranks(seeded), kind="stable")[:2]] + best, seeded + first
    trail, halfway = [best.points] * 4, (space.work + until) / 2
    litter = int(np.clip(count // 2, 5, 25))
    while space.work < until:
        if not rank and (least := best.slack[best.is_moderate].min(initial=0)) < 0:
            until = min(until, space.work + work / 5 * (least > -0.05))  # To part the sides.
        if space.work > halfway and len(best) > 4:  # The rest goes to the most promising.
            kept = np.argsort(ranks(best), kind="stable")[:4]
            best, trail, litter = best[kept], [points[:, kept] for points in trail], 2 * litter
        best = climbed(space, rng, best, first.points, litter, ranks, trail[0])
        trail = [*trail[1:], best.points]
    return best[np.argsort(ranks(best), kind="stable")] + first


def sweep(
    problem: Problem,
    rng: Random,
    sizes: Sequence[Size],
    work: float,
    hints: Sequence[dict] = (),
    rank: Rank | None = None,
) -> Iterator[tuple[Landscape, Probed]]:
    """What `explored` finds at each size, which also starts from the best of the size before.

    A size that comes again starts afresh, with another order of the names and another yardstick.
    """
    plan, before, longest = Blueprint.of(problem), None, np.inf
    for done, size in enumerate(sizes):
        if size.length > longest:
            continue
        is_again = size in sizes[:done]
        space = (
            Landscape(Blueprint.of(problem, rng), size, done) if is_again else Landscape(plan, size)
        )
        seeds = [_hinted(space, rng, hint) for hint in hints]
        if before and not is_again:
            seeds += [resized(*before, space, stretch=stretch) for stretch in (False, True)]
        with suppress(OversizeError):
            points = np.hstack([np.zeros((3, 0, len(space.owner))), *seeds])
            tried = explored(space, rng, points, work / len(sizes), rank)
            before = (tried.points[:, :3], space) if tried.slack[0] < INFEASIBLE else before
            if space.work > 5 * max(work / len(sizes), _LEAST_WORK):  # Longer would cost too much.
                longest = size.length
            yield space, tried


def _hinted(space: Landscape, rng: Random, hint: dict) -> Array:
    points = starts(space, rng, 4)
    for name, text in hint.items():
        with suppress(ValueError, TypeError, ZeroDivisionError):
            points[:2, :, space.among([name])] = [[[as_float(Fraction(text))]], [[0]]]
    return points
