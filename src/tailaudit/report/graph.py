"""The dependency graph as boxes and arrows, in pixels. The page and the figure both draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tailaudit.audit.foundations import beneath, gaps_beneath, is_gap
from tailaudit.audit.result import ClaimResult
from tailaudit.report.layers import Slot, lay_out

Point = tuple[float, float]

_GAP_ALONG, _GAP_ACROSS = 40, 10
# A longer chain than this would be wider than the page, so it runs downwards.
_MOST_COLUMNS = 5


@dataclass(frozen=True)
class Box:
    """`x` and `y` are its top left corner."""

    result: ClaimResult
    x: float
    y: float
    is_borrowed: bool  # from another group
    gaps: int  # beneath it


@dataclass(frozen=True)
class Arrow:
    """Its six `points` are a start, a line, a cubic curve and a line."""

    points: list[Point]
    has_head: bool
    carries_gap: bool


@dataclass(frozen=True)
class Subgraph:
    """One group's claims, and those of other groups that they use."""

    title: str
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def graph(results: Sequence[ClaimResult], box: Point) -> list[Subgraph]:
    """The printed proofs, group by group. `box` is a box's width and height."""
    theirs = {result.claim: result for result in results if result.kind != "certificate"}
    for claim, result in theirs.items():
        own = [source for source in result.rests_on if source in theirs]
        theirs[claim] = result.model_copy(update={"rests_on": own})
    gaps, grouped = gaps_beneath([*theirs.values()]), groups([*theirs.values()])
    return [_placed(group, grouped[group], theirs, gaps, box) for group in grouped]


def groups(results: Sequence[ClaimResult]) -> dict[str, dict[str, list[str]]]:
    """For each group, its claims and the other groups' that they use, each with its sources.

    A claim from a group without lemmas joins the last group that lies beneath it, or beneath a
    claim that uses it.
    """
    group = {result.claim: result.group for result in results}
    below = beneath({result.claim: result.rests_on for result in results})
    steps = list(dict.fromkeys(result.group for result in results if result.kind == "lemma"))
    found: dict[str, dict[str, list[str]]] = {name: {} for name in steps}
    for result in results:
        name, direct = result.group, result.rests_on
        if name not in steps:
            users = [c for c in group if c == result.claim or result.claim in below[c]]
            linked = {group[c] for c in group if any(c in below[user] for user in users)}
            name = next((step for step in reversed(steps) if step in linked), name)
        sources = [c for c in direct if not any(c in below[other] for other in direct)]
        own = found.setdefault(name, {})
        own |= {c: [] for c in sources if c not in own} | {result.claim: sources}
    return found


def _placed(
    group: str,
    sources: Mapping[str, Sequence[str]],
    results: Mapping[str, ClaimResult],
    gaps: Mapping[str, Sequence[str]],
    box: Point,
) -> Subgraph:
    layout = lay_out(sources)
    columns = 1 + max(layout.column.values())
    downwards = columns > _MOST_COLUMNS and layout.height <= _MOST_COLUMNS
    length, breadth = box[::-1] if downwards else box

    def turned(along: float, across: float) -> Point:
        return (round(across), round(along)) if downwards else (round(along), round(across))

    def entry(slot: Slot) -> Point:
        return slot[1] * (length + _GAP_ALONG), layout.y[slot] * (breadth + _GAP_ACROSS)

    def arrow(start: Slot, end: Slot) -> Arrow:
        (a, b), (c, d) = entry(start), entry(end)
        # It starts behind its box, which also carries it across a lane.
        middle = c - _GAP_ALONG / 2 - 3
        points = [(a, b), (a + length, b), (middle, b), (middle, d), (c - 6, d), (c, d)]
        carries_gap = bool(gaps[start[0]]) or is_gap(results[start[0]])
        return Arrow([turned(*point) for point in points], start[0] != end[0], carries_gap)

    boxes = []
    for claim, column in sorted(layout.column.items(), key=lambda pair: pair[1]):
        (along, across), result = entry((claim, column)), results[claim]
        is_borrowed = result.kind == "lemma" and result.group != group
        corner = turned(along, across - breadth / 2)
        boxes.append(Box(result, *corner, is_borrowed, len(gaps[claim])))
    topic = next(results[claim].topic for claim in sources if results[claim].group == group)
    size = columns * (length + _GAP_ALONG) - _GAP_ALONG, layout.height * (breadth + _GAP_ACROSS)
    arrows = sorted((arrow(*link) for link in layout.links), key=lambda a: a.carries_gap)
    return Subgraph(topic or group, *turned(*size), boxes, arrows)
