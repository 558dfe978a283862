"""Which claim rests on which, with both verdicts of each, and the gaps beneath the theorems."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tailaudit.audit.claim import Claim
from tailaudit.audit.foundations import beneath, gaps_beneath, is_gap
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.settings import Settings
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.layers import Placement, lay_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A box's size, where columns and rows are 1 apart.
_WIDTH, _HEIGHT = 0.74, 0.82
# A panel with more columns than this has narrow boxes, which take another line.
_COLUMNS = 5


def dependency_figure(claims: Sequence[Claim], settings: Settings, prefix: str) -> Drawing:
    paths = [claim_path(settings, claim.id) for claim in claims if claim.kind != "certificate"]
    caption = (
        "What rests on what. Each box is a claim, with its verdict as printed and, if that fails, "
        "once repaired. A gap is a failure that is substantive or is not repaired; it "
        "never counts against the claims above it. Arrows that other arrows imply are left out."
    )
    return Drawing(
        f"{prefix}dependencies",
        caption,
        paths,
        lambda figure: draw(figure, [ClaimResult.read(path) for path in paths]),
        size=(13.0, 14.5),
    )


def panels(results: Sequence[ClaimResult]) -> dict[str, dict[str, list[str]]]:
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
        panel = found.setdefault(name, {})
        panel |= {c: [] for c in sources if c not in panel} | {result.claim: sources}
    return found


def draw(figure: "Figure", results: Sequence[ClaimResult]) -> None:
    by_id, gaps = {result.claim: result for result in results}, gaps_beneath(results)
    layouts = {name: lay_out(sources) for name, sources in panels(results).items()}
    columns = {name: max(_COLUMNS, 1 + max(layouts[name].column.values())) for name in layouts}
    narrow = {name: columns[name] > _COLUMNS for name in layouts}
    heights = [layouts[name].height * (1.35 if narrow[name] else 1) for name in layouts]
    figure.set_figheight(1.6 + 0.5 * sum(heights) + 0.2 * len(heights))
    grid = figure.add_gridspec(len(layouts), height_ratios=heights)
    carries_gap = {claim for claim in by_id if gaps[claim] or is_gap(by_id[claim])}
    for row, (name, layout) in enumerate(layouts.items()):
        axes = figure.add_subplot(grid[row], xticks=[], yticks=[])
        axes.set(xlim=(-0.02, columns[name] - 0.98 + _WIDTH), ylim=(layout.height, -0.08))
        axes.spines[:].set(visible=False)
        axes.spines.top.set(visible=True, color="#BBBBBB")
        axes.set_title(name, fontsize=11, fontweight="bold", pad=3, parse_math=False)
        _draw_links(axes, layout, carries_gap)
        for claim, x in layout.column.items():
            result, y = by_id[claim], layout.y[claim, x]
            _draw_verdicts(axes, result, x, y, narrow[name])
            _draw_frame(
                axes, result, x, y, len(gaps[claim]), result.group == name or result.kind != "lemma"
            )
    _draw_legend(figure)


def _draw_links(axes: "Axes", layout: Placement, carries_gap: set[str]) -> None:
    import numpy as np

    along = np.linspace(0, 1, 24)
    ease = along**2 * (3 - 2 * along)
    for start, end in layout.links:
        gap = start[0] in carries_gap
        pen: Any = {"color": style.VERMILION if gap else style.GREY, "zorder": 1.5 if gap else 1}
        y_0, y_1 = layout.y[start], layout.y[end]
        # The line starts behind its box, which also carries it across a lane.
        x = [start[1] + 0.01, *(start[1] + _WIDTH + (0.97 - _WIDTH) * along), end[1] + 0.01]
        axes.plot(x, [y_0, *(y_0 + (y_1 - y_0) * ease), y_1], linewidth=2 if gap else 0.7, **pen)
        if end[0] != start[0]:
            axes.plot(end[1] - 0.018, y_1, marker=">", markersize=5 if gap else 3.5, **pen)


def _fill(verdict: str, strong: bool) -> tuple[float, float, float]:
    from matplotlib.colors import to_rgb

    share = 1 if strong else 0.35
    red, green, blue = (1 - share * (1 - part) for part in to_rgb(style.VERDICT_COLOURS[verdict]))
    return red, green, blue


def _write(axes: "Axes", x: float, y: float, text: str, **font: Any) -> None:
    axes.text(x, y, text, va="center", zorder=4, in_layout=False, **font)


def _draw_verdicts(axes: "Axes", result: ClaimResult, x: float, y: float, narrow: bool) -> None:
    from matplotlib.patches import Rectangle

    separator, split, height = ("\n", 0.5, 0.5) if narrow else (", ", 0.62, 0.41)
    printed = separator.join(filter(None, (result.printed.verdict, result.impact)))
    cells: list[tuple[str, str, bool, float, float]] = [
        (result.printed.verdict, printed, is_gap(result), 0, split if result.repaired else 1)
    ]
    if result.repaired:
        cells.append((result.repaired.verdict, result.repaired.verdict, False, split, 1))
    for verdict, label, strong, start, end in cells:
        left, top, width = x + start * _WIDTH, y + _HEIGHT / 2 - height, (end - start) * _WIDTH
        axes.add_patch(Rectangle((left, top), width, height, fc=_fill(verdict, strong), zorder=2.5))
        ink = "white" if strong and verdict == "refuted" else "black"
        font = {"ha": "center", "fontsize": 6.5 if narrow else 7.5, "color": ink}
        _write(axes, left + width / 2, top + height / 2, label, **font)


def _draw_frame(
    axes: "Axes", result: ClaimResult, x: float, y: float, gaps: int, own: bool
) -> None:
    from matplotlib.patches import Rectangle

    theorem = result.kind != "lemma"
    box = (x, y - _HEIGHT / 2), _WIDTH, _HEIGHT
    axes.add_patch(Rectangle(*box, fc="white", zorder=2))
    width, dashes = 1.6 if theorem else 0.6, "-" if own else "--"
    axes.add_patch(Rectangle(*box, fill=False, zorder=3, linewidth=width, linestyle=dashes))
    weight = "bold" if theorem else "normal"
    _write(axes, x + 0.02, y - 0.22, result.claim, fontsize=8.5, fontweight=weight)
    if gaps and theorem:
        label = f"{gaps} gap{'s' * (gaps > 1)} beneath"
        font = {"ha": "right", "fontsize": 8, "fontweight": "bold", "color": style.VERMILION}
        _write(axes, x + _WIDTH, y + _HEIGHT / 2 + 0.22, label, **font)


def _draw_legend(figure: "Figure") -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    handles = [
        *(Patch(color=_fill(verdict, False), label=verdict) for verdict in style.VERDICT_COLOURS),
        Patch(color=style.VERMILION, label="a gap (full colour): substantive, or not repaired"),
        Line2D([], [], color=style.GREY, linewidth=0.7, label="is used by"),
        Line2D([], [], color=style.VERMILION, linewidth=2, label="leads up from a gap"),
        Patch(fill=False, linewidth=1.6, label="theorem or headline claim"),
        Patch(fill=False, linewidth=0.6, linestyle="--", label="repeated from another group"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=5, fontsize=9)
    figure.suptitle("What rests on what. In each box: the verdict as printed, then once repaired")
