"""Kernel PCA's stored certificate, for C = 1."""

from dataclasses import replace
from functools import partial

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.certified import Certified, Target, certificate_claims, certificate_files

from . import profile
from .claims.theorem_1 import ERROR
from .experiments import scalar, scalar_control
from .process import PROCESS


def _runs(settings: Settings) -> list[Experiment]:
    control = replace(scalar_control(), is_control=True)
    return [replace(runs, sure=np.ones_like) for runs in (scalar(settings), control)]


CERTIFIED = Certified(
    process=PROCESS,
    horizon=10**6,
    targets=[Target("kernel-pca-last", "last", _runs, panel="Kernel PCA, last iterate (scalar)")],
    profile_checks=profile.checks,
    is_audited=True,
    paper_bounds={"last": ERROR},
    paper_values={"lambda": 0, "r": 0},
    caveat="Kernel PCA's printed bound is taken without its term in the rank.",
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
