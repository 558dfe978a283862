"""Follow a step's law on a grid, in floats. This only guides a search or an adversary."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from tailaudit.proofs.traced.backward import only_state, variances
from tailaudit.proofs.traced.coins import with_coins
from tailaudit.proofs.traced.step import (
    Branch,
    Coin,
    Drawn,
    End,
    Fork,
    Pick,
    TracedStep,
    UnprovableError,
    walk,
)

#: A draw's atoms and their weights, at the step with this index. Atoms may depend on the state.
Law = Callable[[Drawn, int], tuple[np.ndarray, np.ndarray]]
_LEVELS, _BINS = 32, 256


class Transitions:
    """Where one step takes each of some states. Its arrays have the axes of `Boxes`, but for time
    and for one more before the state's, which belongs to the `open` draw.
    """

    def __init__(self, step: TracedStep, horizon: int) -> None:
        self.step, self.horizon, self.state = step, horizon, only_state(step)
        self.tree, self.tape = with_coins(step)
        self.timed = step.timed(horizon)
        self.draws = [branch for branch in walk(self.tree) if isinstance(branch, Drawn)]
        self.variances = {id(drawn): variances(drawn, self.timed) for drawn in self.draws}
        low = step.start.get(self.state, 0.0)
        self.start = np.array([low, step.start_to.get(self.state, low)])

    def outcomes(
        self,
        index: int,
        x: np.ndarray,
        law: Law,
        is_open: Callable[[Drawn], bool] = lambda drawn: False,
        atoms: Any = None,
    ) -> Iterator[list[np.ndarray]]:
        """For each path, its weights, the next states and the quantity.

        The first draw of a path that `is_open` takes each of these `atoms`, with the weight 1.
        """

        def follow(branch: Branch, known: dict[str, Any], weight: Any, axes: int) -> Iterator[Any]:
            def value(term: Any) -> Any:
                return self.tape.value(term, known)

            match branch:
                case End():
                    after = value(branch.state.get(self.state, 0.0))
                    yield np.broadcast_arrays(weight, after, value(branch.quantity), x[None])[:3]
                case Pick():
                    for option in branch.options:
                        yield from follow(option, known, weight / len(branch.options), axes)
                case Fork() | Coin():
                    if isinstance(branch, Fork):
                        share = 1.0 * (value(branch.left) > value(branch.right))
                    else:
                        share = np.fmin(np.fmax(value(branch.chance), 0), 1)
                    for child, own in ((branch.yes, share), (branch.no, 1 - share)):
                        if np.any(own):
                            yield from follow(child, known, weight * own, axes)
                case Drawn() if is_open(branch) and "open" not in known:
                    own = {branch.name: atoms[:, None], "open": True}
                    yield from follow(branch.then, known | own, weight, axes)
                case Drawn():
                    z, p = (each.reshape(-1, *[1] * axes) for each in law(branch, index))
                    yield from follow(branch.then, known | {branch.name: z}, weight * p, axes + 1)

        now = {name: v[index] if np.ndim(v) else v for name, v in self.timed.items()}
        return follow(self.tree, now | {self.state: x}, 1.0, 2)

    def law(self, cells: dict[str, np.ndarray], lean: float | None = 0.0, share: float = 0.0) -> Law:
        """Each cell's mass at its middle, and a slope at this `share` of its range.

        A bounded draw has the widest law if `lean` is 0, and is 0 if that is None. Otherwise it
        jumps to that end as often as it can.
        """
        fixed = {}
        for drawn in self.draws:
            if drawn.noise == "slope":
                low, high = drawn.between
                fixed[id(drawn)] = np.array([low + share * (high - low)]), np.ones(1)
            elif drawn.noise != "bounded":
                z = cells[drawn.name]
                fixed[id(drawn)] = (z[1:] + z[:-1]) / 2, masses(drawn, z)

        def law(drawn: Drawn, index: int) -> tuple[np.ndarray, np.ndarray]:
            if drawn.noise != "bounded":
                return fixed[id(drawn)]
            v = self.variances[id(drawn)][index] * (lean is not None)
            if not lean:
                return np.array([-1.0, 0, 1]), np.array([v / 2, 1 - v, v / 2])
            v = min(v, 0.5)
            return np.array([lean, -lean * v]), np.array([v, 1]) / (1 + v)

        return law

    def scenarios(self, cells: dict[str, np.ndarray]) -> list[Law]:
        """Laws that between them go about as far as any does."""
        kinds = {drawn.noise for drawn in self.draws}
        leans = [0.0, None, 1.0, -1.0] if "bounded" in kinds else [0.0]
        return [*(self.law(cells, lean) for lean in leans), *[self.law(cells, 0, 1)] * ("slope" in kinds)]


def masses(drawn: Drawn, z: np.ndarray) -> np.ndarray:
    """Of the cells between these nodes. A draw that has no law of its own counts as uniform."""
    if drawn.noise != "normal":
        return np.diff(z) / (z[-1] - z[0])
    return np.where(z[1:] <= 0, np.diff(ndtr(z)), -np.diff(ndtr(-z)))


@dataclass(frozen=True)
class Pilot:
    """By the step's index: the `ranges` of the state before it; and for each of the `chances`, the
    quantity's upper `quantiles` and its `means` beyond those, in the worst of some scenarios.
    """

    ranges: np.ndarray
    chances: np.ndarray
    quantiles: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, transitions: Transitions, laws: list[Law], delta: float) -> "Pilot":
        """It follows the state as far out as matters at this delta."""
        chances, least = np.geomspace(1, delta / 1000, _LEVELS), rare(delta, transitions.horizon)
        with np.errstate(all="ignore"):
            found = np.array([list(_followed(transitions, law, chances, least)) for law in laws])
        ranges = np.c_[found[:, :, 0].min(0), found[:, :, 1].max(0)]
        return cls(ranges, chances, *np.split(found[:, :, 2:].max(0), 2, axis=1))

    def mean_beyond(self, chance: float) -> np.ndarray:
        """By step. It is the lowest ceiling that a convex function can prove at this chance."""
        levels = -np.log(self.chances)
        return np.array([np.interp(-math.log(chance), levels, row) for row in self.means])

    def ramp(self, index: int, ceiling: float) -> float:
        """The best one starts where the mean beyond it is the ceiling."""
        means, quantiles = self.means[index], self.quantiles[index]
        foot = np.interp(ceiling, means, quantiles) + max(0, ceiling - means[-1]) / 2
        return max(ceiling - foot, 1e-9 * abs(ceiling), 1e-100)


def rare(delta: float, horizon: int) -> float:
    """A chance that may be charged at every step."""
    return delta / (300 * horizon)


def _followed(
    transitions: Transitions, law: Law, chances: np.ndarray, least: float
) -> Iterator[np.ndarray]:
    x = np.linspace(*transitions.start, 9)
    mass = np.full(len(x), 1 / len(x))
    for index in range(transitions.horizon):
        paths = [(w * mass, y, X) for w, y, X in transitions.outcomes(index, x, law)]
        w, y, X = (np.concatenate([a.ravel() for a in arrays]) for arrays in zip(*paths, strict=True))
        is_kept = (w > least / 10) & (np.abs(y) < 1e60) & (np.abs(X) < 1e60)
        if not (w := w[is_kept]).sum() > 0.5:
            raise UnprovableError(f"the state overflows or is undefined at step {index + 1:,}")
        yield np.r_[x[0], x[-1], _tails(X[is_kept], w / w.sum(), chances)]
        # Sharing a mass between two nodes spreads it, so the cells must shrink beside the noise.
        y, cells = y[is_kept], 64 + int(10 * math.sqrt(index))
        x = np.linspace(y.min(), y.max(), cells + 1)
        place = (y - x[0]) * (cells / max(x[-1] - x[0], 1e-200))
        left = np.minimum(place.astype(int), cells - 1)
        moved = w * np.minimum(place - left, 1)
        mass = np.bincount(left, w - moved, cells + 1) + np.bincount(left + 1, moved, cells + 1)


def _tails(X: np.ndarray, w: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The upper quantiles, and then the means beyond them."""
    top = X.max()
    bins = ((top - X) * (_BINS / max(top - X.min(), 1e-200))).astype(int)
    mass, moment = np.bincount(bins, w), np.bincount(bins, w * X)
    mass, moment = mass[mass > 0], moment[mass > 0]
    total = np.cumsum(mass)
    quantiles = (moment / mass)[np.minimum(np.searchsorted(total, chances), len(mass) - 1)]
    means = np.interp(chances, np.r_[0, total], np.r_[0, np.cumsum(moment)]) / chances
    return np.r_[quantiles, means]
