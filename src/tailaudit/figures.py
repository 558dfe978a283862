"""Public: a figure as the workflow sees it, its colours, three panels and two whole figures."""

from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.panels import (
    Band,
    Panel,
    Series,
    draw_panels,
    needed_panel,
    runs_panel,
    tail_panel,
)
from tailaudit.report.theorem_figure import theorem_figure
from tailaudit.report.tightness_figure import tightness_figure
