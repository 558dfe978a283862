"""A figure for each bound of Theorems 1.1 and 4.1, and one of their tightness."""

from tailaudit import Settings
from tailaudit.figures import Drawing, theorem_figure, tightness_figure

from .claims import theorem_last as sgd_last
from .claims import theorem_uniform as sgd_uniform
from .claims.sharper import PROVED_LAST, PROVED_UNIFORM


def figures(settings: Settings) -> list[Drawing]:
    theorems = [
        theorem_figure(
            settings,
            claim,
            r"$X_t = \|w_t - w^*\|^2$",
            prefer=["sgd sign"],
            proved=proved,
        )
        for module, proved in ((sgd_last, PROVED_LAST), (sgd_uniform, PROVED_UNIFORM))
        for claim in module.CLAIMS
    ]
    tight = tightness_figure(settings, "theorem-4.1", ["theorem-4.1-last", "theorem-4.1-uniform"])
    return [*theorems, tight]
