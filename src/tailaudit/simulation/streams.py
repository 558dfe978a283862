"""One xoshiro256++ generator per run, so that a run's noise depends on nothing but its index."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.base.errors import InputError

# A SeedSequence costs microseconds, so one seeds this many consecutive runs.
_RUNS_PER_SEED = 64
_HASHES = np.cumprod([0x8B51F9DD] + [0x58F38DED] * 8 * _RUNS_PER_SEED, dtype=np.uint32)
# NumPy converts a Python int anew at each use, which takes as long as a short array's arithmetic.
_BITS = [np.array(count, np.uint64) for count in range(65)]
_SIGN_BIT, _ONE = np.array(2**63, np.uint64), np.array(1.0).view(np.uint64)
NEGATIVE_NOISE = "bounded(size, variance) takes no negative size or variance"


def seed_sequence(seed: int, name: str, *index: int) -> np.random.SeedSequence:
    """Independent entropy for each (seed, name, index)."""
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:16], "little")
    return np.random.SeedSequence(seed, spawn_key=(key, *index))


@lru_cache(maxsize=4096)  # A search gives every instance the same streams.
def _pool(seed: int, name: str, block: int) -> np.ndarray:
    return seed_sequence(seed, name, block).pool


def _seeds(pools: np.ndarray) -> np.ndarray:
    """`SeedSequence.generate_state` for many at once. NumPy's own takes one word at a time."""
    words = (np.tile(pools, 2 * _RUNS_PER_SEED) ^ _HASHES[:-1]) * _HASHES[1:]
    return (words ^ (words >> 16)).astype("<u4").view("<u8").astype(np.uint64)


@dataclass
class Streams:
    """The runs' noise. Generator states as `[4, run]`. Every draw returns one number per run."""

    state: np.ndarray

    @classmethod
    def for_runs(cls, seed: int, name: str, start: int, stop: int) -> "Streams":
        """The streams of runs `start` to `stop - 1` of the experiment `name`."""
        first, skip = divmod(start, _RUNS_PER_SEED)
        blocks = range(first, (stop - 1) // _RUNS_PER_SEED + 1)
        words = _seeds(np.array([_pool(seed, name, block) for block in blocks]))
        per_run = words.reshape(-1, 4)[skip : skip + stop - start]
        return cls(np.ascontiguousarray(per_run.T))

    def words(self) -> np.ndarray:
        """64 random bits."""
        s0, s1, s2, s3 = self.state
        word = s0 + s3
        _rotate(word, 23)
        word += s0
        shifted = s1 << _BITS[17]
        s2 ^= s0
        s3 ^= s1
        s1 ^= s2
        s0 ^= s3
        s2 ^= shifted
        _rotate(s3, 45)
        return word

    def uniform(self) -> np.ndarray:
        """Uniform on [0, 1), from the top 52 bits of a word."""
        return ((self.words() >> _BITS[12]) | _ONE).view(float) - 1

    def integers(self, count: int) -> np.ndarray:
        """Uniform on 0, ..., count - 1."""
        return (self.uniform() * count).astype(np.int64)

    def signs(self, count: int = 1) -> np.ndarray:
        """`[count, run]` independent signs: the bits of a word from the top, 1 giving -1."""
        rows = np.empty((count, self.state.shape[1]), np.uint64)
        for j in range(count):
            if j % 64 == 0:
                word = self.words()
            np.left_shift(word, _BITS[j % 64], out=rows[j])
        rows &= _SIGN_BIT
        rows |= _ONE
        return rows.view(float)

    def normal(self) -> np.ndarray:
        """Standard normal, by Box and Muller's transform."""
        radius = np.sqrt(-2 * np.log1p(-self.uniform()))
        return radius * np.cos(2 * np.pi * self.uniform())

    def bounded(self, size: ArrayLike, variance: ArrayLike | None = None) -> np.ndarray:
        """Any noise of mean 0 given the past, of at most this size and variance, by run or for all.

        This is the widest such law: size and -size as often as the variance allows, and else 0.
        """
        size = np.asarray(size, float)
        variance = np.asarray(np.inf if variance is None else variance, float)
        if (size < 0).any() or (variance < 0).any():
            raise InputError(NEGATIVE_NOISE)
        with np.errstate(all="ignore"):  # `fmin` drops the NaN of 0/0.
            half, u = np.fmin(1.0, variance / (size * size)) / 2, self.uniform()
        return size * ((u < half) * 1.0 - (u >= 1 - half))


def _rotate(word: np.ndarray, bits: int) -> None:
    wrapped = word >> _BITS[64 - bits]
    word <<= _BITS[bits]
    word |= wrapped
