"""Streams in which one draw is extreme, with the weights that make averages over them unbiased.

A generator's steps can be undone. So choose a state whose next word is extreme, step back from it
as many words as should come first, and start a run there. The dynamic needs no change and no
knowledge of this, and the run can be replayed like any other.

A word's "level" is the number of equal bits that it starts with. It has level m with chance 2^-m,
and as a uniform number it is then within 2^-m of 0 or of 1.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from tailaudit.simulation.compiled import inline, kernel
from tailaudit.simulation.draws import draw_word, move_on
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.streams import Streams, seed_sequence

#: Plain runs meet lower levels often enough.
LOWEST_LEVEL = 8
#: A uniform number has 52 bits, and beyond this level too few are left to stand for a real one.
HIGHEST_LEVEL = 44
#: Later words are never forced.
MOST_WORDS = 2**22
#: No weight exceeds the inverse of this share of runs, which are left as they are.
PLAIN_SHARE = 0.125
_COUNTED_RUNS = 8


@dataclass(frozen=True)
class ForcedRuns:
    """Runs' streams and weights, and which word each had forced to what. `word` is -1 for none."""

    streams: Streams
    weight: np.ndarray
    word: np.ndarray
    end: np.ndarray
    level: np.ndarray


@dataclass(frozen=True)
class Forcing:
    """The chance that each word is the forced one, and of each `[end, level]` that it is given."""

    words: np.ndarray
    levels: np.ndarray
    words_a_step: int

    @classmethod
    def broad(cls, words: int, words_a_step: int, highest_level: int) -> "Forcing":
        """Half the chance is spread evenly, and half by the octave from the first and last word.

        A bound at all steps is often easiest to cross early, and a process may forget its past.
        """
        early = 1 / np.arange(1.0, words + 1)
        levels = np.zeros((2, 65))
        levels[:, LOWEST_LEVEL : np.clip(highest_level, LOWEST_LEVEL, HIGHEST_LEVEL) + 1] = 1
        return cls(0.5 / words + 0.5 * _shares(early + early[::-1]), _shares(levels), words_a_step)

    def aimed(self, runs: ForcedRuns, hit: np.ndarray) -> "Forcing":
        """Moved most of the way to the ends, levels and places within a step that gave a hit."""
        hit = hit & (runs.word >= 0)
        if not hit.any():
            return self
        levels = np.zeros_like(self.levels)
        np.add.at(levels, (runs.end[hit], runs.level[hit]), runs.weight[hit])
        # A rare hit is seen at too high a level, so the two below it get as much.
        levels = (levels + np.roll(levels, -1, 1) + np.roll(levels, -2, 1)) * (self.levels > 0)
        places = np.bincount(runs.word[hit] % self.words_a_step, minlength=self.words_a_step)
        words = self.words * np.resize(places, len(self.words))
        return replace(
            self,
            words=0.25 * self.words + 0.75 * _shares(words),
            levels=0.25 * self.levels + 0.75 * _shares(levels),
        )

    def furthest(self, word: int, end: int) -> "Forcing":
        """Only this word, and as far towards this end as there is a level for."""
        words, levels = np.zeros_like(self.words), np.zeros_like(self.levels)
        words[word] = levels[end, HIGHEST_LEVEL] = 1
        return replace(self, words=words, levels=levels)

    def runs(self, count: int, *, seed: int, name: str) -> ForcedRuns:
        """Independent runs. A weight is its stream's plain chance over its chance here."""
        state = Streams.for_runs(seed, name, 0, count).state
        random = np.random.default_rng(seed_sequence(seed, f"{name} forcing"))
        word = random.choice(len(self.words), count, p=self.words)
        word[random.random(count) < PLAIN_SHARE] = -1
        end, level = np.divmod(random.choice(self.levels.size, count, p=self.levels.ravel()), 65)

        # Given its word, a state has three parts that are free, and the fourth follows.
        wanted = (state[3] | np.uint64(2**63)) >> level.astype(np.uint64)
        total = np.where(end, ~wanted, wanted) - state[0]
        state[3] = np.where(word < 0, state[3], ((total >> 23) | (total << 41)) - state[0])

        # Any of a run's words could have been the forced one.
        density = np.zeros(count)
        _step_back_and_weigh(
            state, word, self.words, self.levels * 2.0 ** np.arange(1, 66), density
        )
        weight = 1 / (PLAIN_SHARE + (1 - PLAIN_SHARE) * density)
        return ForcedRuns(Streams(state), weight, word, end, level)


def words_drawn(dynamic: Dynamic, horizon: int) -> int:
    """The most that a few runs take, up to `MOST_WORDS`. It only decides where forcing looks."""
    streams = Streams.for_runs(0, "counting words", 0, _COUNTED_RUNS)
    start, counts = streams.state.copy(), np.zeros(_COUNTED_RUNS, np.int64)
    dynamic.advance(dynamic.init(_COUNTED_RUNS), streams, 0, horizon)
    _count_words(start, streams.state, counts)
    return int(counts.max())


def _shares(masses: np.ndarray) -> np.ndarray:
    return masses / masses.sum()


@inline
def _move_back(stream: Any) -> None:
    """Undoes `move_on`."""
    s0, s1, s2, s3 = stream[0], stream[1], stream[2], stream[3]
    s3 = (s3 >> 45) | (s3 << 19)
    s0 ^= s3
    # What s1 was, times 1 + x^17 as a polynomial over bits. The series divides that out.
    product = s1 ^ s2
    first = product ^ (product << 17) ^ (product << 34) ^ (product << 51)
    stream[0], stream[1], stream[2], stream[3] = s0, first, s1 ^ first ^ s0, s3 ^ first


@kernel
def _step_back_and_weigh(state: Any, back: Any, words: Any, ratios: Any, density: Any) -> None:
    stream = np.empty(4, np.uint64)
    for run in range(len(back)):
        for j in range(4):
            stream[j] = state[j, run]
        for _ in range(back[run]):
            _move_back(stream)
        for j in range(4):
            state[j, run] = stream[j]
        for index in range(len(words)):
            word = draw_word(stream)
            end = word >> 63
            level = leading_zeros(~word if end else word)
            if level >= LOWEST_LEVEL:
                density[run] += words[index] * ratios[end, level]


@kernel
def _count_words(start: Any, end: Any, counts: Any) -> None:
    for run in range(len(counts)):
        stream = start[:, run]
        while counts[run] < MOST_WORDS and (stream[0] != end[0, run] or stream[1] != end[1, run]):
            move_on(stream)
            counts[run] += 1
