"""The figure of which claim rests on which, with the headline of each, and the gaps beneath."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tailaudit.audit.claim import Claim
from tailaudit.audit.foundations import is_gap
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.report.blocks import first_word
from tailaudit.report.drawing import Drawing
from tailaudit.report.graph import Arrow, Box, graph
from tailaudit.report.style import GREY, VERDICT_COLOURS, VERMILION, in_signs, verbatim

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In the graph's pixels. `_TITLE` is the room above each group.
_WIDTH, _HEIGHT, _TITLE, _NARROWEST, _PER_INCH = 172, 50, 42, 1020, 79
_PALE = 0.35


def dependency_figure(claims: Sequence[Claim], settings: Settings, prefix: str) -> Drawing:
    paths = [claim_path(settings, claim.id) for claim in claims if claim.kind != "certificate"]
    return Drawing(
        f"{prefix}dependencies",
        "What rests on what. Each box is a claim, with its verdict. A gap is a failure that is "
        "substantive or is not repaired; it never counts against the claims above it. Arrows "
        "that other arrows imply are left out.",
        paths,
        lambda figure: draw(figure, [ClaimResult.read(path) for path in paths]),
    )


def draw(figure: "Figure", results: Sequence[ClaimResult]) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    axes, top, groups = figure.subplots(), 0.0, graph(results, (_WIDTH, _HEIGHT))
    for group in groups:
        top += _TITLE
        _write(axes, 0, top - 18, plain(group.title), fontsize=11, fontweight="bold")
        axes.axhline(top - 6, color="#BBBBBB", linewidth=0.8)
        for arrow in group.arrows:
            _draw_arrow(axes, arrow, top)
        for box in group.boxes:
            _draw_box(axes, box, top)
        top += group.height
    width = max([_NARROWEST, *(group.width for group in groups)])
    axes.set(xlim=(-4, width + 4), ylim=(top + 16, 0), xticks=[], yticks=[], frame_on=False)
    figure.set_size_inches(width / _PER_INCH, 1 + top / _PER_INCH)
    used = {first_word(result.headline) for result in results}
    handles = [
        *(Patch(fc=(c, _PALE), label=word) for word, c in VERDICT_COLOURS.items() if word in used),
        Patch(color=VERMILION, label="a gap (full colour): substantive, or not repaired"),
        Line2D([], [], color=GREY, linewidth=0.7, label="is used by"),
        Line2D([], [], color=VERMILION, linewidth=2, label="leads up from a gap"),
        Patch(fill=False, linewidth=1.6, label="theorem or headline claim"),
        Patch(fill=False, linewidth=0.6, linestyle="--", label="repeated from another group"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=5, fontsize=9)
    figure.suptitle("What rests on what")


def _write(axes: "Axes", x: float, y: float, text: str, **font: Any) -> None:
    axes.text(x, y, verbatim(text), va="center", zorder=4, in_layout=False, **font)


def _draw_arrow(axes: "Axes", arrow: Arrow, top: float) -> None:
    from matplotlib.patches import FancyArrowPatch
    from matplotlib.path import Path

    codes = [Path.MOVETO, Path.LINETO, *[Path.CURVE4] * 3, Path.LINETO]
    path = Path([(x, top + y) for x, y in arrow.points], codes)
    pen: Any = {"color": VERMILION, "lw": 2} if arrow.carries_gap else {"color": GREY, "lw": 0.7}
    head = "-|>" if arrow.has_head else "-"
    axes.add_artist(FancyArrowPatch(path=path, arrowstyle=head, mutation_scale=9, **pen))


def _draw_box(axes: "Axes", box: Box, top: float) -> None:
    from matplotlib.patches import Rectangle

    result, x, y = box.result, box.x, top + box.y
    is_theorem, top_row = result.kind != "lemma", _HEIGHT / 3
    pen: Any = {"lw": 1.6 if is_theorem else 0.6, "ls": "--" if box.is_borrowed else "-"}
    axes.add_artist(Rectangle((x, y), _WIDTH, _HEIGHT, fc="white", ec="black", zorder=2, **pen))
    weight = "bold" if is_theorem else "normal"
    _write(axes, x + 5, y + top_row / 2, result.claim, fontsize=8.5, fontweight=weight)
    word, is_strong = first_word(result.headline), is_gap(result)
    fill = VERDICT_COLOURS[word], 1 if is_strong else _PALE
    axes.add_artist(Rectangle((x, y + top_row), _WIDTH, 2 * top_row, fc=fill, zorder=3))
    ink = "white" if is_strong and word == "refuted" else "black"
    lines = in_signs(result.headline).replace("; ", ";\n", 1)
    _write(axes, x + _WIDTH / 2, y + 2 * top_row, lines, ha="center", fontsize=7.5, color=ink)
    if box.gaps and is_theorem:
        label = f"{box.gaps} gap{'s' * (box.gaps > 1)} beneath"
        font = {"ha": "right", "fontsize": 8, "fontweight": "bold", "color": VERMILION}
        _write(axes, x + _WIDTH, y + _HEIGHT + 8, label, **font)
