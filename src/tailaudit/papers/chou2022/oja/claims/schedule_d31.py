"""Section D.3.1: its learning rate meets Theorem D.2's uniform bound, at ordinary delta."""

from tailaudit import Claim, Experiment, Settings, Study
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.tightness import Forces

from .. import background
from ..schedule_d31 import D31, D31_BASE_2
from ..setting import START, experiments, oja_experiment
from .theorem_d2 import UNIFORM, for_one_schedule


def _experiments(settings: Settings) -> list[Experiment]:
    in_base_2 = oja_experiment(settings, "plane", D31_BASE_2, ORDINARY_DELTA)
    return [*experiments(settings, D31), in_base_2]


CLAIMS = [
    Claim(
        id="schedule-d.3.1",
        name="Learning rate of section D.3.1",
        group="Headline",
        kind="statement",
        place="Section D.3.1",
        title="The learning rate of section D.3.1 meets the uniform bound of Theorem D.2",
        says=for_one_schedule(UNIFORM),
        about=Study(experiments=_experiments, sure=START),
        hypotheses="The learning rate is that of section D.3.1.",
        also=[Forces("theorem-d.2", "theorem-d.2-uniform")],
        rests_on=["proof-d.2-uniform"],
        notes=["The logarithm in a phase's length is tried both as natural and in base 2."],
        **background.about(background.D31),
    )
]
