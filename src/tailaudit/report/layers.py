"""Lay an acyclic graph out in columns, so that no edge passes behind a node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from random import Random
from statistics import fmean

# A node in its own column, or the lane that its edges share while they cross a later one.
Slot = tuple[str, int]
Link = tuple[Slot, Slot]

_LANE = 0.3  # of a node's height
_ATTEMPTS, _SWEEPS = 30, 4


@dataclass(frozen=True)
class Placement:
    """Each link joins adjacent columns. `y` runs from 0 to `height`, in node heights."""

    column: dict[str, int]
    y: dict[Slot, float]
    links: list[Link]
    height: float


def lay_out(sources: Mapping[str, Sequence[str]]) -> Placement:
    """`sources` maps every node to the nodes with an edge into it."""
    column = _columns(sources)
    links = list(
        dict.fromkeys(
            link
            for node in sources
            for source in sources[node]
            for link in pairwise(
                [*((source, c) for c in range(column[source], column[node])), (node, column[node])]
            )
        )
    )
    slots = dict.fromkeys([*column.items(), *(slot for link in links for slot in link)])
    size = {slot: 1 if slot[1] == column[slot[0]] else _LANE for slot in slots}
    stacks = [[s for s in slots if s[1] == c] for c in range(max(column.values()) + 1)]
    height = max(sum(size[slot] for slot in stack) for stack in stacks)
    neighbours = {s: [a if b == s else b for a, b in links if s in (a, b)] for s in slots}

    def spread(stack: list[Slot]) -> dict[Slot, float]:
        spare = (height - sum(size[slot] for slot in stack)) / (len(stack) + 1)
        tops = [sum(size[slot] for slot in stack[:i]) + spare * (i + 1) for i in range(len(stack))]
        return {slot: top + size[slot] / 2 for slot, top in zip(stack, tops, strict=True)}

    def untangle(attempt: int) -> dict[Slot, float]:
        """From a seeded shuffle, sort each column by the mean height of its slots' neighbours."""
        y: dict[Slot, float] = {}
        for stack in stacks:
            y |= spread(Random(attempt).sample(stack, len(stack)))
        for stack in [*stacks, *reversed(stacks)] * _SWEEPS:
            pull = {
                slot: fmean([y[other] for other in neighbours[slot]] or [height]) for slot in stack
            }
            y |= spread(sorted(stack, key=pull.__getitem__))
        return y

    def untidiness(y: dict[Slot, float]) -> float:
        crossings = sum(
            a[1] == c[1] and (y[a] - y[c]) * (y[b] - y[d]) < 0
            for (a, b), (c, d) in combinations(links, 2)
        )
        return crossings + sum(abs(y[a] - y[b]) for a, b in links) / height

    return Placement(column, min(map(untangle, range(_ATTEMPTS)), key=untidiness), links, height)


def _columns(sources: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """As far left as the edges allow; a node with no edge at all fills the emptiest column."""
    column: dict[str, int] = {}
    used = {source for node in sources for source in sources[node]}
    for node in TopologicalSorter(sources).static_order():
        if sources[node] or node in used:
            column[node] = max((column[source] + 1 for source in sources[node]), default=0)
    for node in sources:
        if node in used and not sources[node]:
            column[node] = min(column[other] for other in sources if node in sources[other]) - 1
    count = max(column.values(), default=3) + 1
    for node in sources:
        column.setdefault(node, min(range(count), key=list(column.values()).count))
    return column
