"""How far a logged value may be from the one that was meant, as told by the values themselves.

A file's type does not tell: float32 is often widened or printed before it is saved.
"""

from dataclasses import dataclass

import numpy as np

# Single precision is computed in, which leaves a few units in the last place. Half is only stored.
_SINGLE, _HALF = 4 * 2.0**-23, 2.0**-10
_SAMPLED = 5000
# With fewer digits a number is taken as exact, and with more as printed in full.
_FEWEST_DIGITS, _MOST_DIGITS = 5, 12
# A short decimal fits half precision by chance about one time in two.
_FEWEST_TELLING = 20


@dataclass(frozen=True)
class Rounding:
    """A relative error, and for printed numbers the most decimals and digits that they have."""

    relative: float = 0
    printed: tuple[int, int] | None = None

    def error(self, values: np.ndarray) -> np.ndarray:
        """The most by which each may be off; 0 where it is not finite."""
        size = np.where(np.isfinite(values), np.abs(values), 0)
        if self.printed is None:
            return self.relative * size
        decimals, digits = self.printed
        last_place = np.full(size.shape, 10.0**-decimals)
        is_coarser = size >= 10.0 ** (digits - decimals)
        last_place[is_coarser] = 10.0 ** (_exponent(size[is_coarser]) + 1 - digits)
        return self.relative * size + last_place / 2


def find_rounding(values: np.ndarray, is_printed: bool) -> Rounding:
    """`is_printed` says whether the values were read from text."""
    places = np.random.default_rng(0).integers(values.size, size=_SAMPLED)
    sample = np.unique(values.flat[places if values.size > _SAMPLED else slice(None)]).astype(float)
    sample = np.abs(sample[np.isfinite(sample)])
    # Counts, halves and quarters fit every type, and so tell nothing.
    is_plain = (np.frexp(sample)[0] * 64 % 1 == 0) | ((sample % 1 == 0) & (sample < 2**24))
    if values.dtype == np.float16 and (sample % 1 + (sample > 2**11)).any():
        return Rounding(_HALF)
    if not len(sample := sample[~is_plain & (sample > 1e-290)]):
        return Rounding(_SINGLE * bool(values.dtype == np.float32))
    if (sample == _stored(sample, np.float16)).all():
        return Rounding(_HALF)
    if not is_printed:
        return Rounding(_SINGLE * bool(np.mean(sample == _stored(sample, np.float32)) > 0.5))
    digits = _digits(sample)
    if _could_print(sample, np.float16).all() and (digits > 3).sum() >= _FEWEST_TELLING:
        return Rounding(_HALF)
    relative = _SINGLE * bool(_could_print(sample, np.float32).mean() > 0.5)
    if not _FEWEST_DIGITS <= digits.max() <= _MOST_DIGITS:
        return Rounding(relative)
    return Rounding(relative, (int((digits - 1 - _exponent(sample)).max()), int(digits.max())))


def _stored(sizes: np.ndarray, kind: type) -> np.ndarray:
    with np.errstate(over="ignore"):
        return sizes.astype(kind).astype(float)


def _could_print(sizes: np.ndarray, kind: type) -> np.ndarray:
    """Whether each is the nearest number of this type, rounded to its own digits."""
    last_place = 10.0 ** (_exponent(sizes) + 1 - _digits(sizes))
    return np.abs(sizes - _stored(sizes, kind)) <= 0.5 * last_place + 1e-15 * sizes


def _digits(sizes: np.ndarray) -> np.ndarray:
    """The significant digits of each, up to 15."""
    return np.array([len(f"{size:.14e}"[:16].rstrip("0")) - 1 for size in sizes.tolist()])


def _exponent(sizes: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.floor(np.log10(sizes))
