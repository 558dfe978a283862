"""The look of every figure: Okabe and Ito's colour-blind-safe palette, and repeatable bytes."""

from pathlib import Path
from typing import Any

from tailaudit.base.ownership import MAKER
from tailaudit.base.storage import replacing
from tailaudit.report.drawing import Drawing

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, BLACK = "#56B4E9", "#CC79A7", "#777777", "#000000"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, BLACK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")

# The same role has the same colour in every figure.
PAPER, OBSERVED, CERTIFIED, VACUOUS = VERMILION, BLUE, GREEN, "#E8E8E8"
VERDICT_COLOURS = {
    "confirmed": GREEN,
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
    "savefig.dpi": 150,
}


def save(drawing: Drawing, png: Path, pdf: Path) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    mpl.rcdefaults()  # A user's matplotlibrc must not change the bytes.
    with mpl.rc_context(_STYLE | {"axes.prop_cycle": f"cycler(color={list(SERIES)})"}):
        figure = Figure(figsize=drawing.size, layout="constrained")
        drawing.draw(figure)
        with replacing(png) as scratch:
            figure.savefig(scratch, format="png", metadata={"Software": MAKER})
        figure.set_layout_engine("none")  # The layout is settled, and slow to compute again.
        with replacing(pdf) as scratch:
            undated = {"Creator": MAKER, "Producer": None, "CreationDate": None}
            figure.savefig(scratch, format="pdf", metadata=undated)
