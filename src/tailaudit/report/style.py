"""The look of every figure: Okabe and Ito's colour-blind-safe palette, and repeatable bytes."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailaudit.base.ownership import MAKER
from tailaudit.base.storage import replacing
from tailaudit.report.drawing import Drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, BLACK = "#56B4E9", "#CC79A7", "#777777", "#000000"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, BLACK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")

# The same role has the same colour in every figure.
PAPER, OBSERVED, CERTIFIED, VACUOUS = VERMILION, BLUE, GREEN, "#E8E8E8"
VERDICT_COLOURS = {
    "proved": GREEN,
    "conditional": PURPLE,
    "supported": SKY,
    "refuted": VERMILION,
    "vacuous": ORANGE,
    "inconclusive": GREY,
}

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.titlesize": 11,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "figure.dpi": 150,
}
_UNDATED: Any = {
    "png": {"Software": MAKER},
    "pdf": {"Creator": MAKER, "Producer": None, "CreationDate": None},
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def verbatim(text: str) -> str:
    """A user's text, so that Matplotlib takes none of it for mathematics."""
    return text.replace("$", r"\$")


def in_signs(headline: str) -> str:
    """For a figure, which has the signs that a terminal spells out."""
    return re.sub(r"\bdelta\b", "δ", headline).replace("<=", "≤").replace(">=", "≥")


def power_of_ten(value: float) -> str:
    """The nearest one. Plain text is much quicker to set than mathematics."""
    return "10" + str(round(math.log10(value))).translate(_RAISED)


def tick_plainly(axes: "Axes") -> None:
    """Label logarithmic axes with ordinary numbers where those are short.

    They get no minor ticks, which are slow to draw.
    """
    from matplotlib.ticker import LogLocator

    axes.minorticks_off()
    for axis, narrow in ((axes.xaxis, 50), (axes.yaxis, 1000)):
        if axis.get_scale() != "log":
            continue
        low, high = axis.get_view_interval()
        is_short = low >= 1e-3 and high <= 1e5
        if high / narrow < low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        elif is_short and axis is axes.yaxis and high < 1e5 * low:
            axis.set_major_locator(LogLocator(subs=(1, 3)))
        is_plain = is_short or high / narrow < low
        axis.set_major_formatter("{x:,.10g}" if is_plain else lambda x, _: power_of_ten(x))


def save(drawing: Drawing, *paths: Path) -> None:
    """Each path ends in .png or .pdf."""
    import matplotlib as mpl
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    mpl.rcdefaults()  # A user's matplotlibrc must not change the bytes.
    with mpl.rc_context(_STYLE | {"axes.prop_cycle": f"cycler(color={list(SERIES)})"}):
        figure = Figure(figsize=drawing.size, layout="constrained")
        drawing.draw(FigureCanvasAgg(figure).figure)
        # Left to itself, each save would draw the figure once more to lay it out.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        for path in paths:
            with replacing(path) as scratch:
                kind = path.suffix[1:].lower()
                figure.savefig(scratch, format=kind, metadata=_UNDATED[kind])
