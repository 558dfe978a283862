"""Figures besides the theorem's own. Any `Drawing` will do; this one is ready-made."""

from tailaudit import Settings
from tailaudit.figures import Drawing, tightness_figure

from .theorem import THEOREM


def figures(settings: Settings) -> list[Drawing]:
    return [tightness_figure(settings, "third", [THEOREM.id])]
