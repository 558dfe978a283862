"""Kernel PCA's Theorem 1: two-point laws on 1 x 1 matrices, where the rank is at most 1."""

import math
from functools import partial

import numpy as np

from tailaudit import Settings
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.framework import certify
from tailaudit.results import Analysis
from tailaudit.tightness import (
    WINNER,
    Family,
    Forced,
    Parameters,
    Proved,
    Tightness,
    Trial,
    certified_constant,
    checked_row,
    deltas,
    on_fresh_streams,
    search,
    tightness_file,
)

from .claims.sharper import SHARPER
from .claims.theorem_1 import ERROR
from .instances import scalar
from .process import PROCESS
from .scalar import Scalar
from .setting import parameters

_CLAIM = "kpca-theorem-1"
# xi is 1 with probability p, and `low` otherwise, so C = 1.
RANGES = {"low": (-1.0, 1.0), "p": (0.02, 0.98), "log10 lambda": (-4.0, 0.0)}
# The bound is smallest as lambda tends to 0, so a constant for this serves every lambda and rank.
_UNSHRUNK = Scalar(low=-1, high=1, p=0.5, lam=0)
_FIRST_HORIZON = np.array([2.0])


def instance(p: Parameters) -> Scalar:
    return Scalar(low=p["low"], high=1, p=p["p"], lam=10 ** p["log10 lambda"])


def _trial(dynamic: Scalar, horizon: int, delta: float) -> Trial:
    return Trial(
        dynamic,
        lambda t: ERROR.at(t=t, delta=delta, **parameters(dynamic)) / ERROR.constant,
        horizon,
        horizon,
        50,
    )


def rare_draw(delta: float) -> Forced:
    """At T = 2 the iterate is the last draw, shrunk. That is 1 with a chance just above delta."""
    dynamic = Scalar(low=-1, high=1, p=delta * (1 + 1e-6), lam=1e-6)
    state = dynamic.init(1)
    dynamic.update(state, np.ones(1), 2)
    exact = (dynamic.observe(state)["X"] / _trial(dynamic, 2, delta).shape(_FIRST_HORIZON)).item()
    return Forced(
        instance="rare draw at T = 2",
        method="exact",
        horizon=2,
        lower=exact * (1 - 1e-9),
        estimate=exact,
        is_certified=False,
        given="T = 2",
    )


def proved() -> Proved:
    """The sharper bound over the printed shape peaks at T = 2, and at one small delta.

    It is a concave function of log(1/delta) over a linear one, so it has no other peak.
    """
    from scipy.optimize import minimize_scalar

    def ratio(ell: float) -> float:
        at = {"t": 2, "delta": math.exp(-ell), **parameters(_UNSHRUNK)}
        return float(SHARPER.at(**at) / ERROR.at(**at)) * ERROR.constant

    peak = minimize_scalar(lambda ell: -ratio(ell), bounds=(-math.log(ORDINARY_DELTA), 700))
    return Proved(claim=_CLAIM, constant=-peak.fun, source="sharper-kernel-pca")


def tables(settings: Settings, threads: int) -> list[Tightness]:
    horizon = settings.pick(quick=100, default=200, full=2000)
    family = Family(_CLAIM, RANGES, lambda p, delta: _trial(instance(p), horizon, delta), runs=2048)
    winner = search(family, settings, threads)
    fresh = partial(on_fresh_streams, claim=_CLAIM, settings=settings, threads=threads)
    rows = []
    for delta in deltas(settings):
        forced = [
            fresh(family.trial(winner.parameters, delta), delta, WINNER),
            fresh(_trial(scalar(), horizon, delta), delta, "scalar"),
            rare_draw(delta),
        ]
        certificate = certify(PROCESS.at(), horizon, delta, route="convex")
        certified = certified_constant(certificate, _trial(_UNSHRUNK, horizon, delta))
        rows.append(checked_row(delta, forced, certified, f"T = {horizon:,}, any instance"))
    return [
        Tightness(
            claim=_CLAIM,
            title=f"Kernel PCA, Theorem 1 (reconstructed), T = {horizon:,}",
            bound="(c / T) [C λ √r + C² (8 + 6 log(⌈2 log₂ T⌉ / δ))]",
            paper=ERROR.constant,
            note="The certificate covers every instance. The search tries 1 x 1 matrices only.",
            winner=winner,
            rows=rows,
        ).proving(proved())
    ]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file(_CLAIM, tables, settings)]
