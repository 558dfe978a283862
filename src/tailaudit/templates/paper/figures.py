"""The figures. Any `Drawing` will do; these two are ready-made."""

from tailaudit import Settings
from tailaudit.figures import Drawing, theorem_figure, tightness_figure

from .theorem import THEOREM


def figures(settings: Settings) -> list[Drawing]:
    return [theorem_figure(settings, THEOREM), tightness_figure(settings, "yours", [THEOREM.id])]
