"""The search's model of a process: a few thousand blocks of steps, in floating point."""

import numpy as np

from tailaudit.proofs.certificate import Event
from tailaudit.proofs.concentration import Moments
from tailaudit.proofs.process import ConditionError, Formulas, Process

# A block is about this fraction of t long, and the bound loses a few times as much.
_FINE = {"last": 0.002, "uniform": 0.005}
_COARSE = 0.03
_MOST_BLOCKS = 4000
_LEVELS = np.append(0, np.geomspace(1e-15, 1e15, 4000))


class Blocks:
    """Block j holds the steps after `steps[j]`, up to `steps[j + 1]`.

    A formula is taken at whichever end of a block makes it larger, and at the threshold or a
    peak below it. That is a guess, which the checker's intervals confirm or reject.
    """

    def __init__(self, process: Process, first: int, last: int, event: Event) -> None:
        self.formulas = Formulas(process)
        summed = process.profile.kind == "budget"
        #: Whether a sure bound, which the process could state and does not, would cap its moments.
        self.lacks_sure = self.formulas.needs_threshold and not (summed or process.sure)
        self.steps = np.array([first, last]) if summed else self._grid(first, last, event)
        after, until = self.steps[:-1].astype(float), self.steps[1:].astype(float)
        self.count = np.ones(1) if summed else until - after
        self._ends = np.array([until] if summed else [after + 1, until])
        (self.H,) = self.largest(["contraction"])
        self.log_D = np.concatenate([[0], np.cumsum(self.count * np.log(self.H))])
        self.sure_at = self._optional("sure", self.steps)
        self.sure = np.maximum(self.sure_at[:-1], self.sure_at[1:])
        self.limit = self._optional("limit", self._ends).min(axis=0)
        if self.formulas.needs_threshold:  # The checker refuses a threshold that has overflowed.
            self.limit = np.minimum(self.limit, np.finfo(float).max)
        self.sums = geometric(self.H, self.count)
        self._square_sums = geometric(self.H**2, self.count)
        self._peaks = self._find_peaks()

    def __len__(self) -> int:
        return len(self.count)

    def largest(
        self, names: list[str], span: slice = slice(None), **at: np.ndarray
    ) -> list[np.ndarray]:
        """Each formula's largest value on each block; 0 for one that is not stated."""
        t, f = self._ends[:, span], self.formulas
        stated = [name for name in names if name in f]
        found = dict(zip(stated, f.floats(stated, t=t, **at), strict=True))
        values = [found.get(name, 0) for name in names]
        return [np.maximum(value + 0 * t, 0).max(axis=0) for value in values]

    def moments(self, i: int, j: int, thresholds: np.ndarray) -> Moments:
        """The moments of D_end M_t over blocks i to j - 1. So scaled, they do not overflow."""
        span = slice(i, j)
        at = np.minimum(thresholds, self.sure[span])
        levels = [at, *(np.minimum(at, peak) for peak in self._peaks)]
        found = [self.largest(list(Moments._fields), span, Lambda=level) for level in levels]
        mean, variance, proxy, B = np.max(found, axis=0)
        weight = np.exp(self.log_D[j] - self.log_D[i + 1 : j + 1])
        squares = weight**2 * self._square_sums[span]
        heaviest = weight * np.maximum(1, self.H[span] ** (self.count[span] - 1))
        return Moments(
            mean=float(mean @ (weight * self.sums[span])),
            variance=float(variance @ squares),
            proxy=float(proxy @ squares),
            difference=float(np.max(B * heaviest)),
        )

    def _find_peaks(self) -> list[float]:
        """Values of Lambda from which some moment starts to fall, on a few of the blocks."""
        names = [name for name in Moments._fields if name in self.formulas]
        peaks: set[float] = set()
        for j in np.unique(np.linspace(0, len(self) - 1, 8).astype(int)):
            levels = _LEVELS[: np.searchsorted(_LEVELS, min(self.sure[j], self.limit[j]))]
            for values in self.formulas.floats(names, t=self._ends[-1, j], Lambda=levels):
                values = values + 0 * levels
                falls = values[1:] < values[:-1] - 1e-12 * np.abs(values[:-1])
                starts = np.flatnonzero(falls & ~np.append(False, falls[:-1]))[:2]
                peaks.update(levels[starts].tolist())
        return sorted(peaks)

    def _optional(self, name: str, t: np.ndarray) -> np.ndarray:
        value = self.formulas.floats([name], t=t)[0] if name in self.formulas else np.inf
        return np.broadcast_to(value, t.shape)

    def _grid(self, first: int, last: int, event: Event) -> np.ndarray:
        """Even in log t or in contraction; for the last iterate, finer towards the end."""
        distances = np.geomspace(1, last - first, 1000)
        pilot = np.unique(np.round([*(first + distances), *(last - distances)]))
        H = np.broadcast_to(self.formulas.floats(["contraction"], t=pilot[1:])[0], len(pilot) - 1)
        if not np.all(fine := np.isfinite(H) & (H > 0)):
            raise ConditionError(f"H_t > 0 fails at step {pilot[1:][~fine][0]:.0f}")
        ticks = np.maximum(np.diff(np.log1p(pilot)), np.diff(pilot) * np.abs(np.log(H)) / 2)
        clock = np.cumsum(ticks)
        density = np.full(len(clock), min(1 / _FINE[event], _MOST_BLOCKS / clock[-1]))
        if event == "last":
            early = min(1 / _COARSE, _MOST_BLOCKS / 2 / clock[-1])
            density = early + np.exp((clock - clock[-1]) / 2) / _FINE[event]
        position = np.concatenate([[0], np.cumsum(np.minimum(density * ticks, np.diff(pilot)))])
        marks = np.linspace(0, position[-1], int(np.ceil(position[-1])) + 1)
        return np.unique(np.round(np.interp(marks, position, pilot))).astype(np.int64)


def geometric(ratio: np.ndarray, count: np.ndarray) -> np.ndarray:
    """1 + ratio + ... + ratio^(count - 1)."""
    with np.errstate(all="ignore"):
        return np.where(ratio == 1, count, np.expm1(count * np.log(ratio)) / (ratio - 1))
