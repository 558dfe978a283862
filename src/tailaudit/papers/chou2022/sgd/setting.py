"""What SGD's bounds are about: every instance, the adversary, and gradient ascent as a control."""

from dataclasses import replace
from functools import partial

from tailaudit import Experiment, Settings, Study
from tailaudit.checks import ALPHA

from .experiments import adversary_experiment, instance_names, sgd_control, sgd_experiment

#: The constants of the instances on which witnesses and the paper's own proofs work.
UNIT = {"G": 1, "lambda": 1}
_DELTAS = (0.003, 0.01, 0.03, 0.1, 0.3)


def experiments(settings: Settings, edge: float | None = None) -> list[Experiment]:
    """Each instance, at the deltas that its runs can decide."""

    def tested(name: str) -> Experiment:
        runs = sgd_experiment(settings, name)
        decidable = [delta for delta in _DELTAS if (1 - delta) ** runs.count(settings) < ALPHA]
        return replace(runs, deltas=sorted(filter(None, {*decidable, settings.delta, edge})))

    adversary = [adversary_experiment(settings)] * (settings.scale != "quick")
    return [*map(tested, instance_names(settings)), *adversary, sgd_control(settings)]


def up_to(edge: float) -> Study:
    """The same study, with a test at the largest delta that a repair allows."""
    return Study(experiments=partial(experiments, edge=edge))


SGD = Study(experiments=experiments)
