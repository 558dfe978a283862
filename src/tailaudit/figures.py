"""Public: a figure as the workflow sees it, its colours, and two ready-made figures."""

from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.theorem_figure import theorem_figure
from tailaudit.report.tightness_figure import tightness_figure
