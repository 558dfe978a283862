"""A figure for each bound of Theorem D.2, for the two schedules and for the sign of the update."""

from tailaudit import Settings
from tailaudit.figures import Drawing, theorem_figure, tightness_figure

from .claims import algorithm_2, schedule_d31, schedule_d32, theorem_d2
from .claims.sharper import PROVED_LAST, PROVED_UNIFORM


def figures(settings: Settings) -> list[Drawing]:
    last, uniform = theorem_d2.CLAIMS
    proofs = {last.id: PROVED_LAST, uniform.id: PROVED_UNIFORM}
    theorems = [
        theorem_figure(
            settings,
            claim,
            "error $X_t$",
            ["oja twin" if claim.id in proofs else "oja plane"],
            proved=proofs.get(claim.id),
        )
        for module in (theorem_d2, schedule_d31, schedule_d32, algorithm_2)
        for claim in module.CLAIMS
    ]
    return [*theorems, tightness_figure(settings, "theorem-d.2", [last.id, uniform.id])]
