"""Kernel PCA's stored certificate, for C = 1."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.certified import Certified, Target, certificate_claims, certificate_files
from tailaudit.framework import Certificate

from . import profile
from .claims.theorem_1 import bound
from .experiments import scalar, scalar_control
from .process import PROCESS
from .scalar import Scalar


def _runs(settings: Settings) -> list[Experiment]:
    control = replace(scalar_control(), is_control=True)
    return [replace(runs, sure=np.ones_like) for runs in (scalar(settings), control)]


def _paper_bound(certificate: Certificate, t: np.ndarray) -> np.ndarray:
    if certificate.event == "uniform":
        return t * np.nan
    C = certificate.process.parameters["C"]
    with np.errstate(divide="ignore"):  # It holds log 0 at T = 1.
        return bound(Scalar(-C, C, p=0.5, lam=0), t, -math.log(certificate.delta), max_rank=0)


CERTIFIED = Certified(
    process=PROCESS,
    horizon=10**6,
    targets=[Target("kernel-pca-last", "last", _runs, panel="Kernel PCA, last iterate (scalar)")],
    profile_checks=profile.checks,
    is_audited=True,
    paper_bound=_paper_bound,
    caveat="Kernel PCA's printed bound is taken without its term in the rank.",
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
