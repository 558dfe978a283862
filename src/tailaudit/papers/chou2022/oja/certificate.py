"""The stored certificates of Oja's rule, for the lambda and gap of two instances."""

from dataclasses import replace
from functools import partial

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.certified import Certified, Target, certificate_claims, certificate_files

from . import profile
from .certified_runs import HORIZON, certified_experiment
from .claims.theorem_d2 import LAST, UNIFORM
from .instances import INSTANCES
from .process import PROCESS


def _runs(name: str, settings: Settings) -> list[Experiment]:
    control = replace(certified_experiment(settings, "plane", sign=-1), is_control=True)
    return [replace(e, sure=np.ones_like) for e in (certified_experiment(settings, name), control)]


def _targets(name: str, is_slow: bool) -> list[Target]:
    def parameters() -> dict[str, float]:
        return INSTANCES[name]().parameters

    runs = partial(_runs, name)
    last = Target(f"oja-{name}-last", "last", runs, parameters, at_quick_scale=not is_slow)
    uniform = replace(last, name=f"oja-{name}-uniform", event="uniform")
    if is_slow:
        return [last, uniform]
    return [
        replace(last, panel=f"Oja, last iterate ({name})"),
        replace(uniform, panel=f"Oja, uniform ({name})"),
    ]


CERTIFIED = Certified(
    process=PROCESS,
    horizon=HORIZON,
    targets=[*_targets("plane", is_slow=False), *_targets("spiked", is_slow=True)],
    profile_checks=profile.checks,
    is_audited=True,
    paper_bounds={"last": LAST, "uniform": UNIFORM},
    caveat="Oja's certificates use a learning rate of their own.",
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
