"""`Streams` for compiled kernels: the same generator and the same draws, inlined."""

from typing import Any

from numpy import ndarray

from tailaudit.simulation.compiled import inline
from tailaudit.simulation.lane_arrays import take_row
from tailaudit.simulation.lanes import floor, real_from_bits, shifted, signed


@inline
def current_word(stream: Any) -> Any:
    """The word that `draw_word` would give. It stays the same until `move_on`."""
    total = stream[0] + stream[3]
    return ((total << 23) | (total >> 41)) + stream[0]


@inline
def move_on(stream: Any) -> None:
    """Advance the generator by one word."""
    s0, s1, s2, s3 = stream[0], stream[1], stream[2], stream[3]
    s2 ^= s0
    s3 ^= s1
    stream[0], stream[1] = s0 ^ s3, s1 ^ s2
    stream[2], stream[3] = s2 ^ (s1 << 17), (s3 << 45) | (s3 >> 19)


@inline
def draw_word(stream: Any) -> Any:
    """`Streams.words`."""
    word = current_word(stream)
    move_on(stream)
    return word


@inline
def uniform(word: Any) -> Any:
    """A number in [0, 1). As `Streams.uniform`, built from its bits because AVX2 cannot convert
    64-bit integers.
    """
    return real_from_bits((word >> 12) | 0x3FF0000000000000) - 1.0


@inline
def pick_row(x: Any, word: Any, rows: ndarray) -> None:
    """Copy into x the row that this random word picks uniformly."""
    take_row(x, rows, floor(uniform(word) * len(rows)))


@inline
def draw_row(x: Any, stream: Any, rows: ndarray) -> None:
    """x = rows[`Streams.integers`]."""
    pick_row(x, draw_word(stream), rows)


@inline
def draw_signs(x: Any, stream: Any, sizes: ndarray) -> None:
    """x = sizes times `Streams.signs`."""
    for start in range(0, len(x), 64):
        word = draw_word(stream)
        for j in range(start, min(start + 64, len(x))):
            x[j] = signed(sizes[j], word)
            word = shifted(word)
