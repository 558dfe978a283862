"""Follow a step's law on a grid, in floats. This only guides a search or an adversary."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr

from tailaudit.proofs.traced.backward import only_state, variances
from tailaudit.proofs.traced.coins import with_coins
from tailaudit.proofs.traced.majorants import worst_laws
from tailaudit.proofs.traced.step import (
    Branch,
    Coin,
    Drawn,
    End,
    Fork,
    Pick,
    TracedStep,
    UnprovableError,
    children,
    inputs_below,
    terms,
    walk,
)

#: A draw's atoms and their weights, at the step with this index.
Law = Callable[[Drawn, int], tuple[np.ndarray, np.ndarray]]
_LEVELS, _BINS = 32, 256


class Transitions:
    """Where one step takes each of some states. Its arrays have the axes of `Boxes`, but for time
    and for one more before the state's, which belongs to an opened draw.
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
        opened: str = "",
        atoms: Any = None,
    ) -> Iterator[list[np.ndarray]]:
        """For each path, its weights, the next states and the quantity.

        The first draw of a path whose name or kind is `opened` takes each of the `atoms`.
        """

        def follow(branch: Branch, known: dict[str, Any], weight: Any, axes: int) -> Iterator[Any]:
            def value(term: Any) -> Any:
                return self.tape.value(term, known)

            match branch:
                case End():
                    after = value(branch.state.get(self.state, 0.0))
                    yield np.broadcast_arrays(weight, after, value(branch.quantity), frame)[:3]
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
                case Drawn() if opened in (branch.name, branch.noise) and "@open" not in known:
                    own = {branch.name: atoms[:, None], "@open": True}
                    yield from follow(branch.then, known | own, weight, axes)
                case Drawn():
                    z, p = (each.reshape(-1, *[1] * axes) for each in law(branch, index))
                    yield from follow(branch.then, known | {branch.name: z}, weight * p, axes + 1)

        frame = np.empty((len(atoms) if opened else 1, len(x)))
        now = {name: v[index] if np.ndim(v) else v for name, v in self.timed.items()}
        return follow(self.tree, now | {self.state: x}, 1.0, 2)

    def law(self, cells: dict[str, np.ndarray], share: float = 0.0) -> Law:
        """Each cell's mass at its middle, the widest bounded noise, and this share of a slope."""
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
            v = self.variances[id(drawn)][index]
            return np.array([-1.0, 0, 1]), np.array([v / 2, 1 - v, v / 2])

        return law

    @property
    def can_be_opposed(self) -> bool:
        """Whether each path's first bounded draw matters, and its allowed laws are known."""
        firsts = list(self._first_bounded(self.tree, True))
        return bool(firsts) and all(
            drawn.name in inputs_below(drawn.then, self.tape)
            and self.tape.inputs(drawn.variance) <= self.step.clocks
            for drawn, _ in firsts
        )

    def atoms(self, index: int, count: int) -> np.ndarray:
        """An odd number that are evenly spaced, and those that use up a variance."""
        v = self._least_variance[index]
        return np.union1d(np.linspace(-1, 1, count), [-(v**0.5), -v, v, v**0.5])

    def worst_laws(self, index: int, values: np.ndarray, z: np.ndarray) -> np.ndarray:
        """For `values[atom, state]`. Each path's first bounded draw allows them."""
        return worst_laws(values, z, z**2, self._least_variance[index])[1]

    @cached_property
    def _least_variance(self) -> np.ndarray:
        firsts = self._first_bounded(self.tree, True)
        return np.min([np.where(when, self.variances[id(d)], 1) for d, when in firsts], axis=0)

    def _first_bounded(self, branch: Branch, when: Any) -> Iterator[tuple[Drawn, Any]]:
        """On each path, with the steps at which the clocks allow that path."""
        if isinstance(branch, Drawn) and branch.noise == "bounded":
            yield branch, when
        elif isinstance(branch, Fork) and self.tape.inputs(*terms(branch)) <= self.step.clocks:
            left, right = (self.tape.value(term, dict(self.timed)) for term in terms(branch))
            yield from self._first_bounded(branch.yes, when & ~np.less_equal(left, right))
            yield from self._first_bounded(branch.no, when & ~np.greater(left, right))
        else:
            for child in children(branch):
                yield from self._first_bounded(child, when)


def weights_of(laws: np.ndarray, z: np.ndarray) -> np.ndarray:
    """`[atom, state]`, for laws as `worst_laws` gives them."""
    weights, states = np.zeros((len(z), len(laws))), np.arange(len(laws))
    for pair, share in ((laws[:, :2], laws[:, 4]), (laws[:, 2:4], 1 - laws[:, 4])):
        i, j = pair.T.astype(int)
        weights[i, states] += share * z[j] / (z[j] - z[i])
        weights[j, states] -= share * z[i] / (z[j] - z[i])
    return weights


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
    def of(
        cls,
        transitions: Transitions,
        cells: dict[str, np.ndarray],
        delta: float,
        progress: Callable[[int], None],
    ) -> "Pilot":
        """It follows the state as far out as matters at this delta, with either end of a slope's
        range, and with a bounded noise that pushes it up or down.
        """
        chances, least = np.geomspace(1, delta / 1000, _LEVELS), rare(delta, transitions.horizon)
        kinds = {drawn.noise for drawn in transitions.draws}
        scenarios = product(
            (0, 1)[: 1 + ("slope" in kinds)], (1, -1) if "bounded" in kinds else (0,)
        )
        rows = []
        with np.errstate(all="ignore"):
            for share, push in scenarios:
                for row in _followed(
                    transitions, transitions.law(cells, share), push, chances, least
                ):
                    rows.append(row)
                    progress(1)
        found = np.reshape(rows, (-1, transitions.horizon, len(rows[0])))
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
    transitions: Transitions, law: Law, push: int, chances: np.ndarray, least: float
) -> Iterator[np.ndarray]:
    x = np.linspace(transitions.start[0], transitions.start[1], 9)
    mass = np.full(len(x), 1 / len(x))
    for index in range(transitions.horizon):
        paths = [(w * mass, y, X) for w, y, X in _pushed(transitions, index, x, law, push)]
        w, y, X = (
            np.concatenate([a.ravel() for a in arrays]) for arrays in zip(*paths, strict=True)
        )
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


def _pushed(
    transitions: Transitions, index: int, x: np.ndarray, law: Law, push: int
) -> list[list[np.ndarray]]:
    """The outcomes under the law that moves the state furthest that way, and then spreads it."""
    if not push:
        return list(transitions.outcomes(index, x, law))
    paths = list(transitions.outcomes(index, x, law, "bounded", z := transitions.atoms(index, 9)))
    middle = np.sum([at_atoms(w, y) for w, y, _ in paths], axis=0)[len(z) // 2]
    square = np.sum([at_atoms(w, (y - middle) ** 2) for w, y, _ in paths], axis=0)
    mean = sum(at_atoms(w, y - middle) for w, y, _ in paths)
    gains = np.nan_to_num(
        push * mean + 0.1 * square / np.sqrt(square.max(axis=0)), posinf=0, neginf=0
    )
    weights = weights_of(transitions.worst_laws(index, gains - gains.min(axis=0), z), z)
    return [[w * weights, y, X] for w, y, X in paths]


def at_atoms(w: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`[atom, state]`: a path's weighted values, summed over all draws but the opened one."""
    return np.where(w > 0, w * values, 0).reshape(-1, *w.shape[-2:]).sum(axis=0)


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
