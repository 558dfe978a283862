"""Unbiased estimates of rare events by a weighted ensemble of particles.

Between stages the particles are resampled so that each level of rarity keeps its share of them.
Rarity is the weight at or above a particle's "height", so no scale needs tuning. A copy weighs
its parent's weight over the parent's expected number of copies, which is never 0. Every weighted
sum therefore keeps its expectation, whatever the height says about the future.

The dynamic shows a "height" and a whole-number "grade" that never falls. The result is, for each
independent repetition and each grade, an estimate of the probability of reaching it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, take_runs
from tailaudit.simulation.streams import Streams, seed_sequence
from tailaudit.simulation.turns import run_in_turns

# Repetitions advance together up to this many particles, which spreads Python's overhead.
_PARTICLES_AT_ONCE = 8192
_BYTES_AT_ONCE = 2**26
_CHUNK_STEPS = 2**13
_SLOT_BITS = 16
MOST_PARTICLES = 2**15


@dataclass(frozen=True)
class Ensemble:
    """`particles` in each repetition, spread down to a probability of exp(-depth).

    They are resampled at each of `stage_ends` but the last, which is the horizon.
    """

    particles: int
    depth: float
    stage_ends: np.ndarray

    def __post_init__(self) -> None:
        if not 1 <= self.particles <= MOST_PARTICLES:
            raise ValueError(f"a repetition holds 1 to {MOST_PARTICLES} particles")


def stage_ends(first_step: int, horizon: int, stages: int) -> np.ndarray:
    """About `stages` even steps, refined wherever the event can be decided in less time.

    That is just before the first step watched, as a process may forget quickly, and in proportion
    to t after it, as its clock may run in log t.
    """
    ends, t = [], 0
    while t < horizon:
        if t < first_step:
            gap = min(first_step / stages, 4 * (first_step - t) / stages)
        else:
            gap = min(horizon / stages, 4 * t / stages)
        t = min(horizon, t + max(1, round(gap)))
        ends.append(t)
    return np.array(ends)


def bytes_per_particle(dynamic: Dynamic) -> int:
    return 8 * dynamic.size()[0]


def split(
    dynamic: Dynamic,
    top_grade: int,
    ensemble: Ensemble,
    repetitions: int,
    *,
    seed: int,
    name: str,
    threads: int = 1,
    progress: Callable[[int], None] = lambda steps: None,
) -> np.ndarray:
    """`[repetition, grade]` estimates of Pr[the grade reaches this]. Threads do not change them."""
    particles, reaching = ensemble.particles, np.empty((repetitions, top_grade + 1))
    room = min(_PARTICLES_AT_ONCE, _BYTES_AT_ONCE // bytes_per_particle(dynamic))
    together = max(1, room // particles)

    def run(first: int) -> Iterator[None]:
        count = min(together, repetitions - first)
        # A stream belongs to a slot and is never copied, so copies part ways at once.
        streams = Streams.for_runs(seed, name, first * particles, (first + count) * particles)
        offsets = [
            np.random.default_rng(seed_sequence(seed, f"{name} resampling", repetition)).random(
                len(ensemble.stage_ends)
            )
            for repetition in range(first, first + count)
        ]
        state = dynamic.init(count * particles)
        weight = np.full(count * particles, 1 / particles)
        grade = np.zeros(count * particles, np.int64)
        # Weight is counted when it first reaches a grade, so that it need not survive to the end.
        arrivals = np.zeros((count, top_grade + 1))
        t = 0
        for end, offset in zip(ensemble.stage_ends.tolist(), np.transpose(offsets), strict=True):
            while t < end:
                reached = min(end, t + _CHUNK_STEPS)
                dynamic.advance(state, streams, t, reached)
                progress(len(weight) * (reached - t))
                t = reached
                yield
            now = dynamic.observe(state)
            risen = np.flatnonzero(now["grade"] > grade)
            np.add.at(arrivals, (risen // particles, now["grade"][risen]), weight[risen])
            np.subtract.at(arrivals, (risen // particles, grade[risen]), weight[risen])
            if end < ensemble.stage_ends[-1]:
                wanted = np.isfinite(now["height"]) & (now["grade"] < top_grade)
                height = np.where(wanted, now["height"], -np.inf)
                parents, weight = _resample(height, weight, offset, ensemble.depth)
                state, grade = take_runs(state, parents), now["grade"][parents]
        reaching[first : first + count] = np.cumsum(arrivals[:, ::-1], axis=1)[:, ::-1]

    run_in_turns(map(run, range(0, repetitions, together)), threads)
    reaching[:, 0] = 1
    return np.maximum(0, reaching)


def _resample(
    height: np.ndarray, weight: np.ndarray, offset: np.ndarray, depth: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's parent and new weight, by systematic resampling within each repetition."""
    count, particles = len(offset), len(weight) // len(offset)
    order, tied = _descending(height.reshape(count, particles))
    weight = weight[order]

    # Equal heights, which are the rule on a lattice, are equally rare.
    above = np.cumsum(weight, axis=1)
    above /= above[:, -1:]
    above[:, :-1] += tied
    above = np.minimum.accumulate(above[:, ::-1], axis=1)[:, ::-1] + np.exp(-depth)

    # Even in sqrt(log(1/above)): for a Gaussian height, even in standard deviations.
    share = weight / (above * np.sqrt(1.5 - np.log(above)))
    share *= particles / share.sum(axis=1, keepdims=True)
    edges = np.minimum(particles, np.cumsum(share, axis=1) + offset[:, None]).astype(np.int64)
    edges[:, -1] = particles
    chosen = np.repeat(np.arange(edges.size), np.diff(edges, axis=1, prepend=0).ravel())
    return order.ravel()[chosen], weight.ravel()[chosen] / share.ravel()[chosen]


def _descending(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices that sort each row, and which neighbours then agree to about eleven digits.

    The slot replaces a height's last bits. Sorting such distinct integers is several times faster
    than a stable argsort, and as repeatable.
    """
    count, particles = height.shape
    bits = (-height).astype(np.float64, copy=False).view(np.int64)
    bits ^= (bits >> 63) & np.iinfo(np.int64).max  # Now ordered as the floats are.
    rounded = (bits + 2 ** (_SLOT_BITS - 1)) >> _SLOT_BITS
    keys = np.sort((rounded << _SLOT_BITS) | np.arange(particles), axis=1)
    rounded = keys >> _SLOT_BITS
    order = (keys & (2**_SLOT_BITS - 1)) + particles * np.arange(count)[:, None]
    return order, rounded[:, 1:] == rounded[:, :-1]
