"""Check a proof by backward induction, for a step with one state that feeds back.

Going back from the last step, it builds convex functions U_t that are at least the chance, from the
state x after step t, of crossing a later ceiling. Any meshes and any ramps give a true bound, so
nothing here trusts the search that chose them.

- The state and each continuous draw are cut into cells, whose products are boxes. On a box, each
  path of the step lies within a remainder of the multilinear blend of its corners. By Jensen's
  inequality, U_t is then at most the blend of its values at the corners, each moved by that much.
- A crossing counts as a ramp that reaches 1 at the ceiling, which is convex too. To leave the mesh,
  or to meet an undefined value, counts as a crossing.
- A comparison with a uniform or normal draw is a coin with the exact chance. Any other takes the
  worse side on a box that it cuts.
- A blend's mean over a draw is a weighted sum of its corners. The worst law of a bounded draw
  solves a small linear program, whose dual gives the bound. A gradient takes its worst slope.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from flint import arb, ctx
from pydantic import Field

from tailaudit.proofs.process import ConditionError, Frozen
from tailaudit.proofs.traced.boxes import Boxes, Enclosure
from tailaudit.proofs.traced.coins import with_coins
from tailaudit.proofs.traced.intervals import Ends
from tailaudit.proofs.traced.majorants import MOST_NODES, UP, Majorant, worst_laws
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
)
from tailaudit.proofs.traced.tape import TIME

#: The most boxes in one proof, over all its steps, and in one step.
MOST_BOXES, MOST_BOXES_A_STEP = 1e9, 4e6
_BOXES_AT_ONCE = 2**16


class Mesh(Frozen):
    """The steps up to `until` start from the nodes (first + i) 2^exponent, for i up to `cells`."""

    until: int = Field(ge=1)
    exponent: int = Field(ge=-250, le=250)
    first: int = Field(gt=-(2**51), lt=2**51)
    cells: int = Field(ge=2, lt=MOST_NODES)

    @property
    def nodes(self) -> np.ndarray:
        return (self.first + np.arange(self.cells + 1.0)) * 2.0**self.exponent


class Backward(Frozen):
    """A proof for the steps `first` to `last`. `noise` has the ends of each draw's cells, those of
    a slope as shares of its range. At each step, a crossing's indicator is replaced by a line that
    rises to 1 at the ceiling from one of the `ramps` below it.
    """

    route: Literal["backward"] = "backward"
    first: int = Field(ge=1)
    last: int = Field(ge=1)
    meshes: list[Mesh] = Field(min_length=1)
    noise: dict[str, Annotated[list[float], Field(min_length=3, max_length=1025)]]
    ramps: list[Annotated[float, Field(ge=1e-100)]]


def only_state(step: TracedStep) -> str:
    """The one that feeds back, or "" if none does."""
    if len(states := step.states) > 1:
        raise UnprovableError(f"more than one state feeds back ({', '.join(states[:5])})")
    return states[0] if states else ""


def boxes_a_cell(branch: Branch, noise: dict[str, Any]) -> int:
    """How many boxes a step has for each cell of the state."""
    below = max(1, sum(boxes_a_cell(child, noise) for child in children(branch)))
    return below * len(noise[branch.name]) if isinstance(branch, Drawn) else below


def depth(branch: Branch) -> int:
    """The most draws on one path."""
    return max(map(depth, children(branch)), default=0) + isinstance(branch, Drawn)


def variances(drawn: Drawn, timed: dict[str, Any]) -> np.ndarray:
    """Of a bounded draw, by step. A limit that depends on more than the clocks is left out."""
    given = timed.get(drawn.variance, 1.0) if isinstance(drawn.variance, str) else drawn.variance
    return np.where(given >= 0, np.minimum(given, 1), 1) * np.ones_like(timed[TIME])


def chance(
    step: TracedStep,
    ceilings: np.ndarray,
    proof: Backward,
    progress: Callable[[int], None] = lambda steps: None,
) -> float:
    """At least the chance that the quantity exceeds ceilings[t - 1] at a step t of the proof."""
    sweep, state = _Sweep(step, ceilings, proof), only_state(step)
    later: tuple[np.ndarray, Mesh] | None = None
    with np.errstate(all="ignore"):
        for steps, mesh in sweep.batches():
            mean, reached = sweep.enclose(steps, mesh)
            for index in reversed(range(len(steps))):
                U = later and _majorant(*later, reached.low[index], reached.high[index])
                values = np.broadcast_to(mean(index, U).ravel(), mesh.cells + 1) * UP + 1e-300
                if not values.max() < 1e100:
                    return 1.0
                later = values, mesh
            progress(len(steps))
        assert later is not None
        low = step.start.get(state, 0.0)
        high, found = step.start_to.get(state, low), np.zeros(1)
        _majorant(*later, low, high).raise_to(found, np.array([low]), np.array([high]))
    return min(1.0, float(found[0]) * UP)


def _majorant(values: np.ndarray, mesh: Mesh, low: float, high: float) -> Majorant:
    """For states from low to high. To leave the mesh counts as a crossing."""
    scale, values = 2.0**-mesh.exponent, values.copy()
    edge = np.linspace(1, 0, 2 + mesh.cells // 25)  # A ramp, since a jump would be too steep.
    if not low * scale >= mesh.first:
        np.maximum(values[: len(edge)], edge, out=values[: len(edge)])
    if not high * scale <= mesh.first + mesh.cells:
        np.maximum(values[-len(edge) :], edge[::-1], out=values[-len(edge) :])
    return Majorant.above(values, float(mesh.first), scale)


# From a step of a batch and the next U: corner values whose blend bounds a branch's chance.
_Mean = Callable[[int, Majorant | None], np.ndarray]


class _Sweep:
    def __init__(self, step: TracedStep, ceilings: np.ndarray, proof: Backward) -> None:
        self._step, self._proof, self._state = step, proof, only_state(step)
        self._tree, self._tape = with_coins(step)
        ends = [0, *(mesh.until for mesh in proof.meshes)]
        _require(all(a < b for a, b in pairwise(ends)), "its meshes are out of order")
        _require(proof.first <= ends[-1] == proof.last, "its meshes do not end at its last step")
        _require(len(proof.ramps) == proof.last - proof.first + 1, "it needs a ramp for each step")
        self._ceilings = np.r_[np.full(proof.first - 1, np.inf), ceilings[proof.first - 1 :]]
        self._ramps = np.r_[np.ones(proof.first - 1), proof.ramps]
        try:
            self._each = boxes_a_cell(self._tree, proof.noise)
        except KeyError:
            raise ConditionError("the proof is malformed: a draw has no cells") from None
        most = self._each * max(mesh.cells for mesh in proof.meshes)
        _require(most <= MOST_BOXES_A_STEP and most * proof.last <= MOST_BOXES, "it is too large")
        self._timed = step.timed(proof.last)

    def batches(self) -> Iterator[tuple[range, Mesh]]:
        """Indices t - 1 of steps that share a mesh, from the last to the first."""
        meshes = self._proof.meshes
        for start, mesh in reversed(
            list(zip([0, *(m.until for m in meshes)], meshes, strict=False))
        ):
            size = max(1, _BOXES_AT_ONCE // (self._each * mesh.cells))
            for stop in range(mesh.until, start, -size):
                yield range(max(start, stop - size), stop), mesh

    def enclose(self, steps: range, mesh: Mesh) -> tuple[_Mean, Ends]:
        """The whole step, and the states that it can reach from the mesh."""
        self._steps = slice(steps.start, steps.stop)
        self._reached = Ends(np.full(len(steps), np.inf), np.full(len(steps), -np.inf))
        timed = {n: v[self._steps] if np.ndim(v) else v for n, v in self._timed.items()}
        boxes = Boxes.in_time(self._tape, 2 + depth(self._tree), timed)
        return self._branch(self._tree, boxes.times(self._state, mesh.nodes)), self._reached

    def _branch(self, branch: Branch, boxes: Boxes) -> _Mean:
        match branch:
            case End():
                return self._end(branch, boxes)
            case Fork():
                sides = zip(children(branch), boxes.sides(branch), strict=True)
                means = [self._branch(child, own) for child, own in sides if own.alive.any()]
                if len(means) == 1:
                    return means[0]
                return lambda index, U: np.maximum(means[0](index, U), means[1](index, U))
            case Pick():
                means = [self._branch(option, boxes) for option in branch.options]
                return lambda index, U: sum(mean(index, U) for mean in means) * (UP / len(means))  # type: ignore[return-value]
            case Coin():
                return self._coin(branch, boxes)
        return self._drawn(branch, boxes)

    def _end(self, end: End, boxes: Boxes) -> _Mean:
        """By Jensen's inequality, U at a blend of corners is at most the blend of its values."""
        state = boxes.enclose(end.state.get(self._state, 0.0))
        after, is_lost = _widened(state, boxes)
        self._note_reach(state, after, boxes)
        ceilings, floor = self._ceilings[self._steps], np.zeros(1)
        if (ceilings < np.inf).any():
            quantity, is_undefined = _widened(boxes.enclose(end.quantity), boxes)
            shape = (-1,) + (1,) * (boxes.dimensions - 1)
            ceilings, ramps = ceilings.reshape(shape), self._ramps[self._steps].reshape(shape)
            floor = np.fmax(0, (quantity.high - ceilings) / ramps + (1 + 2.0**-48)) * UP
            is_lost = is_lost | (is_undefined & (ceilings < np.inf))
        floor, low, high = np.broadcast_arrays(np.maximum(floor, is_lost), after.low, after.high)
        floor, low, high = (np.array(each, order="C") for each in (floor, low, high))

        def mean(index: int, U: Majorant | None) -> np.ndarray:
            found = floor[index := min(index, len(floor) - 1)].copy()
            if U:
                U.raise_to(found.ravel(), low[index].ravel(), high[index].ravel())
            return found

        return mean

    def _note_reach(self, state: Enclosure, after: Ends, boxes: Boxes) -> None:
        """Intervals see that a projection stays inside, and corners see that a contraction does."""

        def least(by_box: Any, by_node: np.ndarray) -> np.ndarray:
            each = np.where(boxes.alive & np.isfinite(state.remainder), by_box, np.inf), by_node
            lows = (np.fmin.reduce(x.reshape(len(x), -1), 1, initial=np.inf) for x in each)
            return np.maximum(*lows)

        low, high = self._reached.low, self._reached.high
        np.minimum(low, least(state.boxes.low, after.low), out=low)
        np.maximum(high, -least(-state.boxes.high, -after.high), out=high)

    def _coin(self, coin: Coin, boxes: Boxes) -> _Mean:
        """The product of two blends exceeds the blend of the products by at most a quarter of the
        product of their ranges.
        """
        yes, no = self._branch(coin.yes, boxes), self._branch(coin.no, boxes)
        found, full = boxes.enclose(coin.chance), np.ones((1,) * boxes.dimensions)
        P = np.clip(np.nan_to_num(found.corners.low), 0, 1) * full
        rounding = boxes.over_corners(found.corners.width * full, np.maximum)
        error = np.fmin(found.remainder + rounding, 1) * boxes.alive
        spread = boxes.over_corners(P, np.maximum) - boxes.over_corners(P, np.minimum)

        def mean(index: int, U: Majorant | None) -> np.ndarray:
            p, e, s = (each[min(index, len(each) - 1)] for each in (P, error, spread))
            Y, N = yes(index, U), no(index, U)
            most, least = (boxes.over_corners(Y - N, way) for way in (np.maximum, np.minimum))
            lift = e * np.maximum(most, -least) + s * (most - least) / 4
            return (p * Y + (1 - p) * N + boxes.at_corners_of(lift)) * UP

        return mean

    def _drawn(self, drawn: Drawn, boxes: Boxes) -> _Mean:
        z, (low, high) = np.array(self._proof.noise[drawn.name]), drawn.between
        ends = {"normal": (z[0], z[-1]), "bounded": (-1, 1)}.get(drawn.noise, (0, 1))
        is_whole = (z[0], z[-1]) == ends and (drawn.noise != "bounded" or 0 in z)
        _require(is_whole and bool(np.all(np.diff(z) > 0)), "a draw's cells do not fill its range")
        if drawn.noise == "slope":
            z = np.r_[low, np.clip(low + z[1:-1] * (high - low), low, high), high]
        inner = boxes.times(drawn.name, z)
        below, axis = self._branch(drawn.then, inner), inner.axis
        # Rounding the noise to the nodes keeps its mean, and adds this much to its square.
        gaps = np.diff(z, prepend=z[0], append=z[-1])
        squares = z**2 - np.maximum(gaps[:-1], gaps[1:]) ** 2 / 4 - 2.0**-48
        variance = variances(drawn, self._timed)[self._steps] * UP

        def mean(index: int, U: Majorant | None) -> np.ndarray:
            values = below(index, U)
            if drawn.noise == "slope":
                return values.max(axis, keepdims=True)
            shape = list(values.shape)
            shape[axis], rows = 1, values.reshape(values.shape[axis], -1)
            if drawn.noise != "bounded":
                weights, beyond = _weights(drawn.noise, tuple(self._proof.noise[drawn.name]))
                return ((weights @ rows if len(rows) > 1 else rows) * UP + beyond).reshape(shape)
            if len(rows) == 1:
                return values
            return worst_laws(rows, z, squares, variance[index])[0].reshape(shape)

        return mean


def _widened(found: Enclosure, boxes: Boxes) -> tuple[Ends, np.ndarray]:
    """The corners, each moved by the remainders beside it, or NaN where it has no living box; and
    the corners of the boxes on which the term may be undefined.
    """
    is_defined = np.isfinite(found.remainder)
    remainder = boxes.at_nodes(np.where(is_defined, found.remainder, -1), -1.0)
    is_used = remainder >= 0
    remainder = np.where(is_used, remainder, np.nan)
    ends = found.corners + Ends(-remainder, remainder)
    is_lost = is_used & ~(np.abs(ends.low) + np.abs(ends.high) < 1e100)
    if not is_defined.all():
        is_lost = is_lost | boxes.at_nodes(~is_defined, False)
    return ends, is_lost


@lru_cache(64)
def _weights(noise: str, nodes: tuple[float, ...]) -> tuple[np.ndarray, float]:
    """At least the mean of each node's share in the blend, and the chance of falling outside."""
    with ctx.workprec(2000):
        z = list(map(arb, nodes))
        if noise == "uniform":
            mass, moment = z, [x * x / 2 for x in z]
        else:
            mass = [(-x / arb(2).sqrt()).erfc() / 2 for x in z]
            moment = [-(-x * x / 2).exp() / (2 * arb.pi()).sqrt() for x in z]
        weights = [arb(0)] * len(z)
        for j in range(len(z) - 1):
            inside = mass[j + 1] - mass[j]
            upper = (moment[j + 1] - moment[j] - z[j] * inside) / (z[j + 1] - z[j])
            weights[j], weights[j + 1] = weights[j] + inside - upper, upper
        beyond = mass[0] + 1 - mass[-1]
        return np.array([float(w.upper()) * UP for w in weights]), float(beyond.upper()) * UP


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ConditionError(f"the proof is malformed: {fault}")
