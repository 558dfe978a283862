"""Whether the sizes of a dynamic's steps have a power-law tail, however many draws make them.

One step is taken many times from the same state, so only the noise differs. Each number of the
state is then looked at on its own. Under a tail like x^(-1/g), its deviation of rank r is about
r^-g times the largest. A power law keeps its g at every depth, while under a tail like exp(-x^a)
it falls like 1 / log(1/chance).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tailaudit.simulation.dynamic import Dynamic, State, take_runs
from tailaudit.simulation.streams import Streams

# Single steps in all: as many as the state's size and the draws of a step make affordable.
_FEWEST_STEPS, _MOST_STEPS, _MOST_NUMBERS = 2**18, 2**21, 2**25
_FEWEST_REPEATS, _MOST_REPEATS, _NUMBERS_AT_ONCE = 2**10, 2**13, 2**22
# The body is a share of each state's repeats. A tail is the largest of all, and its tip an eighth.
_BODY_SHARE, _TAILS = 0.01, (400, 100)
_FEWEST_MOVES = 16
# A steeper tail than x^-20 cannot be told from a light one.
_LEAST_EXPONENT = 0.05
# A power law's g must be above a light tail's by this many times g / sqrt(sizes in the tail).
_MARGIN = 3
# At the tip it must keep this share, which rules out clipped noise and a mixture of two scales.
_LEAST_TIP_SHARE = 0.45
_JUMPS_KEPT = 2


@dataclass(frozen=True)
class Jump:
    """A large step to `state`, which is one run's. A run has one like it with chance `chance`.

    Its numbers lie `deviation` from `centre`. One that is r times rarer than the least of its kind
    has them (r / rarity)^exponents times as far.
    """

    step: int
    chance: float
    rarity: float
    state: State
    centre: np.ndarray
    deviation: np.ndarray
    exponents: np.ndarray

    def states(self, rarities: np.ndarray) -> State:
        """Its state at each of these rarities, as so many runs."""
        with np.errstate(over="ignore"):
            growth = (rarities / self.rarity) ** self.exponents[:, None]
            numbers = self.centre[:, None] + self.deviation[:, None] * growth
        state, row = take_runs(self.state, np.zeros(len(rarities), int)), 0
        for array in _numeric(state):
            rows = slice(row, row := row + array.size // len(rarities))
            is_moved = (self.exponents[rows] > 0).reshape(*array.shape[:-1], 1)
            np.copyto(array, numbers[rows].reshape(array.shape), "unsafe", is_moved)
        return state


@dataclass(frozen=True)
class _Repeats:
    """One step from one state, as many runs. `stands_for` is how many steps of a run each is."""

    step: int
    stands_for: float
    state: State
    centre: np.ndarray  # [number]
    deviations: np.ndarray  # [number, run]
    scale: np.ndarray  # [number]
    largest: np.ndarray  # [number, rank], in units of `scale`


def power_law_jumps(
    dynamic: Dynamic, horizon: int, draws_a_step: float, *, seed: int, name: str
) -> list[Jump]:
    """The largest steps up to the horizon, in order; none unless some number has such a tail."""
    size = dynamic.size()[0]
    steps = int(np.clip(_MOST_NUMBERS / (size + draws_a_step), _FEWEST_STEPS, _MOST_STEPS))
    count = int(np.clip(_NUMBERS_AT_ONCE // size, _FEWEST_REPEATS, _MOST_REPEATS))
    every = _repeats(dynamic, horizon, steps, count, seed, name)
    pooled = np.hstack([repeats.largest for repeats in every])
    exponents, least = np.transpose([_fit(sizes, steps) for sizes in pooled])
    if not exponents.any():
        return []
    again = _repeats(dynamic, horizon, steps, count, seed, name)
    return [jump for repeats in again for jump in _jumps(repeats, exponents, least)]


def _repeats(
    dynamic: Dynamic, horizon: int, steps: int, count: int, seed: int, name: str
) -> Iterator[_Repeats]:
    """Each stretch of steps gets as many states, at steps that are scattered over it.

    The stretches lengthen from both ends, as the first step or the last may matter the most.
    """
    offsets = np.r_[0, 1, 2 * 4 ** np.arange(math.ceil(math.log(horizon, 4)))]
    offsets = offsets[offsets <= horizon // 2]
    edges = np.union1d(offsets, horizon - offsets).tolist()
    runs = max(1, steps // (count * (len(edges) - 1)))
    state, streams = dynamic.init(runs), Streams.for_runs(seed, f"{name} states", 0, runs)
    noise, reached = Streams.for_runs(seed, f"{name} repeats", 0, count), 0
    # Multiples of the golden ratio keep step with no period that the noise may have.
    shares = np.sort(np.arange(1, runs + 1) * (1 + math.sqrt(5)) / 2 % 1)
    for start, end in pairwise(edges):
        for run, share in enumerate(shares):
            step = start + 1 + int(share * (end - start))
            if reached < step - 1:
                dynamic.advance(state, streams, reached, reached := step - 1)
            copies = take_runs(state, np.full(count, run))
            dynamic.advance(copies, noise, step - 1, step)
            yield _measured(step, (end - start) / (runs * count), copies, count)


def _measured(step: int, stands_for: float, state: State, count: int) -> _Repeats:
    numbers = np.vstack([array.reshape(-1, count) for array in _numeric(state)], dtype=float)
    numbers[~np.isfinite(numbers)] = 0
    centre = np.median(numbers[:, :255], axis=1)
    deviations = numbers - centre[:, None]
    largest = np.sort(np.abs(deviations), axis=1)[:, : -round(_BODY_SHARE * count) - 1 : -1]
    # A number that seldom moves takes its scale from the moves that it does make.
    moves, rank = np.count_nonzero(deviations, axis=1)[:, None], np.arange(largest.shape[1])
    kept = np.where(moves < _FEWEST_MOVES, 0, np.minimum(len(rank), moves // 2))
    is_typical = (kept // 2 <= rank) & (rank < kept)
    with np.errstate(invalid="ignore"):
        scale = np.nan_to_num(
            (largest * is_typical).sum(axis=1) / is_typical.sum(axis=1), nan=np.inf
        )
    largest = np.where(rank < kept, largest / scale[:, None], 0).astype(np.float32)
    return _Repeats(step, stands_for, state, centre, deviations, scale, largest)


def _fit(sizes: np.ndarray, steps: int) -> tuple[float, float]:
    """One number's exponent g, which is 0 without a power law, and where its tail begins."""
    sizes = np.sort(sizes[sizes > 0])[::-1]
    found = 0.0, np.inf
    for tail in _TAILS if len(sizes) >= _TAILS[0] else ():
        body, g, tip = (_exponent(sizes[:k]) for k in (len(sizes), tail, tail // 8))
        # Under a light tail g falls by this factor from the body to the tail.
        fall = math.log(_BODY_SHARE / 2) / math.log(tail / 2 / steps)
        # A deeper tail counts if it is clearly heavier, as where light noise hides it at first.
        least = max(fall * body, found[0]) * (1 + _MARGIN / math.sqrt(tail))
        if g > max(_LEAST_EXPONENT, least) and tip > _LEAST_TIP_SHARE * g:
            found = g, sizes[tail // 2]
    return found


def _exponent(sizes: np.ndarray) -> float:
    """From the largest quarter against the rest. Unlike Hill's estimate, this bears with ties."""
    # Under a power law, the logarithm at rank r has the mean c - g (1 + 1/2 + ... + 1/(r - 1)).
    expected, quarter = -np.cumsum(np.r_[0, 1 / np.arange(1, len(sizes))]), len(sizes) // 4
    found, unit = (x[:quarter].mean() - x[quarter:].mean() for x in (np.log(sizes), expected))
    return float(found / unit)


def _jumps(repeats: _Repeats, exponents: np.ndarray, least: np.ndarray) -> Iterator[Jump]:
    heavy = np.flatnonzero(exponents)
    sizes = np.abs(repeats.deviations) / repeats.scale[:, None]
    rarity = ((sizes[heavy] / least[heavy, None]) ** (1 / exponents[heavy, None])).max(axis=0)
    large = np.flatnonzero(rarity > 1)
    for run in large[:_JUMPS_KEPT]:
        yield Jump(
            step=repeats.step,
            chance=repeats.stands_for * max(1, len(large) / _JUMPS_KEPT),
            rarity=rarity[run],
            state=take_runs(repeats.state, np.array([run])),
            centre=repeats.centre,
            deviation=repeats.deviations[:, run].copy(),
            exponents=exponents * (sizes[:, run] > 1),
        )


def _numeric(state: State) -> list[np.ndarray]:
    return [state[name] for name in sorted(state) if state[name].dtype.kind in "biuf"]
