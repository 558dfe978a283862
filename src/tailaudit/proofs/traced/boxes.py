"""Enclose a step's terms on boxes: cells of the state times cells of each draw, for some steps.

On a box, a function is within a remainder of the multilinear blend of its values at the corners.
The state is the last axis of every array, each draw takes the one before, and the first is time.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tailaudit.proofs.traced.intervals import Ends, Jet, on_jets
from tailaudit.proofs.traced.step import Fork
from tailaudit.proofs.traced.tape import Tape, Term


@dataclass(frozen=True)
class Enclosure:
    """A term at the `corners` and over the `boxes`. A `remainder` is NaN where it is undefined."""

    corners: Ends
    boxes: Ends
    remainder: np.ndarray


@dataclass(frozen=True)
class Boxes:
    """`alive` marks those in which the path so far may be taken. Arrays have `dimensions` axes."""

    tape: Tape
    dimensions: int
    at_corners: dict[str, Jet]
    on_boxes: dict[str, Jet]
    widths: dict[int, np.ndarray]
    alive: np.ndarray

    @classmethod
    def in_time(cls, tape: Tape, dimensions: int, timed: dict[str, np.ndarray]) -> "Boxes":
        """With no axis but time. `timed` has the values that depend on nothing else."""
        shape = (-1,) + (1,) * (dimensions - 1)
        known = {
            name: Jet.of(np.reshape(value, shape) if np.ndim(value) else value)
            for name, value in timed.items()
        }
        return cls(tape, dimensions, known, dict(known), {}, np.ones((1,) * dimensions, bool))

    @property
    def axis(self) -> int:
        """The one that was added last."""
        return -len(self.widths)

    def times(self, name: str, nodes: np.ndarray) -> "Boxes":
        """With one more axis, along which `name` takes three or more values."""
        axis = self.axis - 1
        nodes = nodes.reshape((-1,) + (1,) * len(self.widths))
        cells = Ends(nodes[:-1], nodes[1:])
        return replace(
            self,
            at_corners=self.at_corners | {name: Jet.of(nodes)},
            on_boxes=self.on_boxes | {name: Jet(cells, {axis: Ends.of(1)})},
            widths=self.widths | {axis: cells.width},
        )

    def sides(self, fork: Fork) -> tuple["Boxes", "Boxes"]:
        """Those in which the answer may be yes, and those in which it may be no."""
        left, right = self._jet(fork.left).value, self._jet(fork.right).value
        yes, no = ~(left.high <= right.low), ~(left.low > right.high)
        return replace(self, alive=self.alive & yes), replace(self, alive=self.alive & no)

    def enclose(self, term: Term) -> Enclosure:
        """Along a cell of width h, a function is within h^2/8 times its bend of its chord, and
        within h/4 times the range of its slopes. At worst, it shares an interval with the blend.
        """
        jet, corners = self._jet(term), Jet.of(self.tape.value(term, self.at_corners, on_jets))
        remainder, width = 0.0, jet.value.width
        for axis, bend in jet.bends.items():
            h = self.widths[axis]
            remainder = remainder + np.fmin(abs(bend).high * h / 8, jet.slopes[axis].width / 4) * h
        remainder = np.fmin(remainder * (1 + 2.0**-40), width) + 0 * width
        return Enclosure(corners.value, jet.value, remainder)

    def at_nodes(self, by_box: Any, dead: Any) -> np.ndarray:
        """For each corner the largest value on a living box beside it, or `dead`, which is less."""
        return self.at_corners_of(np.where(self.alive, by_box, dead))

    def at_corners_of(self, by_box: Any) -> np.ndarray:
        """For each corner, the largest value on a box beside it."""
        for axis, rest in self._axes(by_box):
            inner = np.maximum(by_box[..., :-1, *rest], by_box[..., 1:, *rest])
            by_box = np.concatenate([by_box[..., :1, *rest], inner, by_box[..., -1:, *rest]], axis)
        return by_box

    def over_corners(self, by_node: Any, extreme: Any) -> np.ndarray:
        """For each box, the `extreme` of the values at its corners."""
        for _, rest in self._axes(by_node):
            by_node = extreme(by_node[..., :-1, *rest], by_node[..., 1:, *rest])
        return by_node

    def _axes(self, array: np.ndarray) -> list[tuple[int, tuple[slice, ...]]]:
        """Those along which it varies, each with slices for the axes after it."""
        return [(a, (slice(None),) * (-1 - a)) for a in self.widths if array.shape[a] > 1]

    def _jet(self, term: Term) -> Jet:
        return Jet.of(self.tape.value(term, self.on_boxes, on_jets))
