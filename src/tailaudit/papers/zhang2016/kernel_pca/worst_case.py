"""Kernel PCA's Theorem 1: two-point laws on 1 x 1 matrices, where the rank is at most 1."""

import math
from typing import Any

import numpy as np

from tailaudit import Family, Settings, Study
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.framework import certify
from tailaudit.results import Analysis
from tailaudit.tightness import Comparison, Contender, Forced, Proved, WorstCase, tightness_file

from .claims.sharper import SHARPER
from .claims.theorem_1 import ERROR
from .instances import scalar
from .process import PROCESS
from .scalar import Scalar
from .setting import parameters

_CLAIM = "kpca-theorem-1"
# xi is 1 with probability p, and `low` otherwise, so C = 1.
RANGES: dict[str, Any] = {"low": (-1.0, 1.0), "p": (0.02, 0.98), "log10 lambda": (-4.0, 0.0)}
# The bound is smallest as lambda tends to 0, so a constant for this serves every lambda and rank.
_UNSHRUNK = Scalar(low=-1, high=1, p=0.5, lam=0)


def member(**p: float) -> Scalar:
    return Scalar(low=p["low"], high=1, p=p["p"], lam=10 ** p["log10 lambda"])


def rare_draw(delta: float) -> Forced:
    """At T = 2 the iterate is the last draw, shrunk. That is 1 with a chance just above delta."""
    dynamic = Scalar(low=-1, high=1, p=delta * (1 + 1e-6), lam=1e-6)
    state = dynamic.init(1)
    dynamic.update(state, np.ones(1), 2)
    shape = ERROR.at(t=2, delta=delta, **parameters(dynamic)) / ERROR.constant
    exact = (dynamic.observe(state)["X"] / shape).item()
    return Forced.exactly("rare draw at T = 2", exact, horizon=2, given="T = 2")


def proved() -> Proved:
    """The sharper bound over the printed shape peaks at T = 2, and at one small delta.

    It is a concave function of log(1/delta) over a linear one, so it has no other peak.
    """
    from scipy.optimize import minimize_scalar

    def ratio(ell: float) -> float:
        at = {"t": 2, "delta": math.exp(-ell), **parameters(_UNSHRUNK)}
        return float(ERROR.constant * SHARPER.at(**at) / ERROR.at(**at))

    peak = minimize_scalar(lambda ell: -ratio(ell), bounds=(-math.log(ORDINARY_DELTA), 700))
    return Proved(claim=_CLAIM, constant=-peak.fun, source="sharper-kernel-pca")


def compare(winner: Contender) -> Comparison:
    forcing = winner, winner.rival("scalar", scalar()), rare_draw(winner.delta)
    certificate = certify(PROCESS.at(), winner.T, winner.delta, route="convex")
    certified = winner.rival("unshrunk", _UNSHRUNK).certified_by(certificate)
    return Comparison(forcing, certified, f"T = {winner.T:,}, any instance")


def cases(settings: Settings) -> list[WorstCase]:
    horizon = settings.pick(quick=100, default=200, full=2000)
    return [
        WorstCase(
            claim=_CLAIM,
            bound=ERROR,
            among=Study(dynamic=Family(member, **RANGES), horizon=horizon, runs=2048),
            supplies=parameters,
            step_cost=7,
            compare=compare,
            proved=[proved()],
            title=f"Kernel PCA, Theorem 1 (reconstructed), T = {horizon:,}",
            note="The certificate covers every instance. The search tries 1 x 1 matrices only.",
        )
    ]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file(_CLAIM, cases, settings)]
