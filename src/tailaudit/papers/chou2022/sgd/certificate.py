"""SGD's stored certificates, for G = lambda = 1."""

from dataclasses import replace
from functools import partial

from tailaudit import Experiment, Settings
from tailaudit.certified import Certified, Target, certificate_claims, certificate_files

from . import profile
from .claims.theorem_last import LAST
from .claims.theorem_uniform import UNIFORM_4_1
from .exact_checks import EXACT_CHECKS
from .process import PROCESS
from .setting import sgd_control, sgd_experiment

HORIZON = 10**6


def sign_experiment(settings: Settings) -> Experiment:
    """SGD's hardest instance, out to the certificates' horizon."""
    shared = sgd_experiment(settings, "sign")
    if settings.scale == "quick":
        return shared
    # About 4% of runs cross the uniform certificate, and it takes this many to tell that from 5%.
    runs = 16_384 if settings.scale == "default" else 131_072
    return replace(shared, name="certified-sgd-sign", horizon=HORIZON, runs=runs)


def _runs(settings: Settings) -> list[Experiment]:
    return [sign_experiment(settings), sgd_experiment(settings, "coin"), sgd_control(settings)]


_LAST, _UNIFORM = "SGD, last iterate (sign)", "SGD, uniform (sign)"
CERTIFIED = Certified(
    process=PROCESS,
    horizon=HORIZON,
    targets=[
        Target("sgd-last", "last", _runs, panel=_LAST),
        Target("sgd-last-recipe", "last", _runs, route="recipe", panel=_LAST),
        Target("sgd-uniform", "uniform", _runs, panel=_UNIFORM),
        Target("sgd-uniform-recipe", "uniform", _runs, route="recipe", panel=_UNIFORM),
    ],
    profile_checks=profile.checks,
    is_audited=True,
    exact_checks=EXACT_CHECKS,
    paper_bounds={"last": LAST, "uniform": UNIFORM_4_1},
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
