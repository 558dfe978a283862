"""Whether some steps of a dynamic contradict a recursion and its profile.

The noise N_t cannot be seen, since the recursion is only an inequality. What can be seen is
D = X_t - H_t X_{t-1} <= N_t. So with Z = D - mean, each part of the profile bounds the mean of a
function of Z that rises and is never negative, and a bet against that bound gives a rigorous test.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from tailaudit.checks.certified.increments import DRAWS, Increments
from tailaudit.proofs.process import Formulas, Process
from tailaudit.tails.crossings import NEAR_ZERO, Grade, grade
from tailaudit.tails.limits import ALPHA, ROUNDING

_STAKES = (0.9, 0.3, 0.1, 0.03, 0.01)
# Exponents, in units of 1 / sqrt(proxy). The small ones test the mean, and the large ones the tail.
_TILTS = (1 / 64, 1 / 16, 1 / 4, 1, 2, 6)
# Runs are bet on in this many groups, since the logarithms take most of the time.
_GROUPS = 256
_NEEDED = ("contraction", "mean", "variance", "difference", "proxy")
_SIZES = ("variance", "difference", "proxy", "proxy_constant", "proxy_slope")
_RADII = ("radius_constant", "radius_root")
_HUGE = 1e300

#: A part of the profile, and draws of at least 0 whose mean it bounds by 1.
Ratio = tuple[str, np.ndarray]


@np.errstate(all="ignore")
def violation(process: Process, horizon: int, seen: Iterable[Increments], share: float = 1) -> str:
    """What refutes the process with this share of its moments, in words; "" if nothing does.

    `horizon` is the one that is certified. A true process is refuted with a chance of ALPHA.
    """
    formulas, bets = Formulas(process.at_horizon(horizon)), _Bets()
    for block in seen:
        noise = _Noise(formulas, process, horizon, block, share)
        if words := next(noise.impossibilities(), ""):
            return words
        bets.place(noise)
    return bets.outcome()


class _Noise:
    """A block of steps beside the value of every formula there."""

    def __init__(
        self, formulas: Formulas, process: Process, horizon: int, block: Increments, share: float
    ) -> None:
        self.block, self._start, t = block, process.start, block.t
        values = formulas.floats(formulas.depends, t=t, Lambda=block.Lambda)
        if process.profile.kind == "budget":  # The budgets of the horizon cover every step.
            later = formulas.floats(formulas.depends, t=np.maximum(t, horizon), Lambda=block.Lambda)
            values = list(map(np.minimum, values, later))
        self.given = given = dict(zip(formulas.depends, values, strict=True))
        for name in given.keys() & {*_SIZES, *_RADII}:  # As the checker takes them.
            given[name] = share * np.maximum(given[name], 0)
        given["mean"] = share * given["mean"]
        if block.kind == "sum":
            given["difference"] = given["difference"] * (t - process.start)
        self.applies = (t > process.start) & ~(block.Lambda > given.get("limit", math.inf))
        self.draws = block.after - given["contraction"] * block.before
        # Rounding in X_t - H_t X_{t-1} must not count as noise.
        rounding = ROUNDING * (np.abs(block.after) + np.abs(block.Lambda)) + NEAR_ZERO
        self.Z = self.draws - given["mean"] - rounding

    def impossibilities(self) -> Iterator[str]:
        """Single draws that break what must hold on every path."""
        block, given, X = self.block, self.given, self.block.after
        if block.kind != "sum":
            if place := self._first(_is_above(-X, 1e-12 * np.abs(block.Lambda))):
                yield f"at {block.where(*place[::-1])} X is negative"
            holds = {"initial": block.t <= self._start, "sure": block.t >= self._start}
            for name in sorted(given.keys() & holds):
                if place := self._first(holds[name] & _is_above(X, given[name])):
                    yield f"at {block.where(*place[::-1])} X reaches {X[place]:.3g}, above `{name}`"
        for name in (name for name in _NEEDED if name in given):
            if place := self._first(self.applies & np.isnan(given[name])):
                yield f"at {block.where(*place[::-1])} the formula for {name} is undefined"
        room = {"difference": given["difference"]} if "difference" in given else {}
        room |= {"radius": self._interval()[1]} if "radius_root" in given else {}
        for name, most in room.items():
            if place := self._first(self.applies & _is_above(self.Z, most)):
                allowed = np.broadcast_to(given["mean"] + most, X.shape)[place]
                yield (
                    f"at {block.where(*place[::-1])} the noise reaches {self.draws[place]:.3g}, "
                    f"above the {allowed:.3g} that mean and {name} allow"
                )

    def ratios(self) -> Iterator[Ratio]:
        """The same parts for every block. A ratio is NaN where its part says nothing."""
        given, Z = self.given, self.Z
        if "difference" in given:  # N - E N + B is never negative, and has the mean B.
            yield "mean", np.maximum(Z / given["difference"] + 1, 0)
        if "variance" in given:  # E (N - E N + c)^2 = Var N + c^2.
            standard = Z / np.sqrt(given["variance"])
            for c in (0, 1, 4):
                yield "mean and variance", np.maximum(standard + c, 0) ** 2 / (1 + c**2)
        if "proxy" in given:
            yield from _exponential_ratios("mean and proxy", Z, given["proxy"])
        if "proxy_scale" in given:
            proxy = given["proxy_constant"] + given["proxy_slope"] * self.block.Lambda
            yield from _exponential_ratios("mean and proxy", Z, proxy, given["proxy_scale"])
        if "exponent" in given:
            yield "mean and exponent", np.exp(np.maximum(given["exponent"], 0) * Z)
        if "radius_root" in given:
            below, above = self._interval()
            if self.block.kind == "state" and "centre_slope" not in given:
                # Half of the draws show how high the interval lies at least, and the rest bet.
                below = np.where(np.arange(DRAWS)[:, None] < DRAWS // 2, np.nan, above)
                below = below - Z[: DRAWS // 2].max(axis=0)
            yield "mean and radius", np.maximum(Z / np.where(below > 0, below, np.nan) + 1, 0)
            # Hoeffding's lemma, for steps that are drawn only once.
            yield from _exponential_ratios("mean and radius", Z, self._radius() ** 2)

    def _radius(self) -> np.ndarray:
        return self.given["radius_constant"] + self.given["radius_root"] * self.block.Lambda**0.5

    def _interval(self) -> tuple[np.ndarray, np.ndarray]:
        """How far the noise's interval can reach below the profile's mean, and how far above."""
        radius = self._radius()
        if "centre_slope" not in self.given:
            return 2 * radius, 2 * radius
        centre = self.given["centre_slope"] * self.block.Lambda
        return np.maximum(radius - centre, ROUNDING * centre), radius + centre

    def _first(self, found: np.ndarray) -> tuple[int, int] | None:
        """The draw and the column of the highest X in the first column that has any."""
        if not found.any():
            return None
        found = np.broadcast_to(found, self.Z.shape)
        column = int(found.any(axis=0).argmax())
        return int(np.where(found, self.block.after, -np.inf)[:, column].argmax()), column


class _Bets:
    """Each wealth starts at 1, and has an expectation of at most 1 if the profile holds.

    One starts at every column, for each ratio and stake. Along the runs it plays on, which adds up
    a fault that is too small to see at one step. Ville's inequality covers its highest value.
    """

    def __init__(self) -> None:
        self._count, self._best, self._words = 0, -math.inf, ""
        self._carried: dict[int, np.ndarray] = {}

    def place(self, noise: _Noise) -> None:
        block = noise.block
        size = 1 if block.kind == "state" else max(1, len(block.after) // _GROUPS)
        for index, (part, ratio) in enumerate(noise.ratios()):
            ratio = np.where(noise.applies & ~np.isnan(ratio), np.minimum(ratio, _HUGE), 1)
            gains = [pooled - 1 for pooled in _pooled(ratio, size)]
            logs = np.array([np.log1p(stake * g).sum(axis=0) for g in gains for stake in _STAKES])
            if block.kind == "step":  # The richest of the wealths that have started so far.
                logs = self._carried.get(index, 0) + np.cumsum(logs, axis=1)
                logs -= np.minimum.accumulate(np.minimum(logs, 0), axis=1)
                self._carried[index] = logs[:, -1:]
            self._count += logs.size
            if logs.max() > self._best:
                self._best, column = logs.max(), int(logs.max(axis=0).argmax())
                self._words = _in_words(noise, part, column)

    def outcome(self) -> str:
        return self._words if self._best >= math.log(max(self._count, 1) / ALPHA) else ""


def _pooled(ratio: np.ndarray, size: int) -> list[np.ndarray]:
    """Groups of draws as single ones. A mean suits ratios that vary much, a product the rest."""
    if size == 1:
        return [ratio]
    groups = ratio[: len(ratio) // size * size].reshape(size, -1, ratio.shape[1])
    return [groups.mean(axis=0), np.nan_to_num(groups.prod(axis=0), posinf=_HUGE)]


def _in_words(noise: _Noise, part: str, column: int) -> str:
    where, draws = noise.block.where(column), noise.draws[:, column]
    if noise.block.kind == "step":
        return f"by {where} the noise has shown a size which the profile's {part} does not allow"
    found = f"mean {draws.mean():.3g} and variance {draws.var():.3g}"
    return f"at {where} the noise has {found}, which the profile's {part} does not allow"


def _is_above(values: np.ndarray, bound: np.ndarray) -> np.ndarray:
    return grade(values, bound) == Grade.ABOVE


def _exponential_ratios(
    part: str, Z: np.ndarray, proxy: np.ndarray, scale: np.ndarray | float = 0
) -> Iterator[Ratio]:
    """For exponents of at most 1 / `scale`."""
    root = np.sqrt(np.maximum(proxy, 1e-300))
    for tilt in _TILTS:
        s = 1 / np.maximum(root / tilt, scale)
        yield part, np.exp(s * Z - (s * root) ** 2 / 2)
