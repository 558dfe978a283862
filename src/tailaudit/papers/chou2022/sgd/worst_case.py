"""Theorem 4.1: objectives, noise laws, dimensions, curvatures and starts; and the adversary."""

from dataclasses import dataclass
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

from .bellman import forced_constant
from .claims.sharper import SHARPER, SHARPER_LAST, SHARPER_UNIFORM
from .claims.theorem_last import LAST
from .claims.theorem_uniform import UNIFORM_1_1, UNIFORM_4_1
from .dynamic import Sgd, SgdInstance
from .instances import INSTANCES
from .oracles import Additive, Gate, Sign
from .process import PROCESS
from .setting import UNIT

RANGES = {
    "oracle": (0, 2),  # additive, gate, sign
    "dimension": (1, 4),  # this and the next three belong to the additive oracle
    "noise": (0.1, 8.0),
    "centre": (0.0, 1.0),
    "l1": (0.0, 0.5),
    "k": (2, 40),
    "radius": (0.05, 1.0),
    "start": (0.0, 1.0),  # as a share of the radius
    "curvature": (1.0, 3.0),
}
_QUICK = {"dimension": 1, "centre": 0.0}


@dataclass(frozen=True)
class Curved(SgdInstance):
    """F is `curvature` times as convex as the lambda that the algorithm is given."""

    curvature: float = 1.0

    @property
    def lam(self) -> float:
        return self.oracle.strong_convexity / self.curvature


def instance(p: Parameters) -> SgdInstance:
    axis = np.eye(int(p["dimension"]) if p["oracle"] == 0 else 1)[0]
    oracles = Additive(p["centre"] * axis, p["noise"], p["l1"]), Gate(int(p["k"])), Sign()
    start = p["start"] * p["radius"] * axis
    return Curved(oracles[int(p["oracle"])], p["radius"], start, p["curvature"])


def trial(sgd: SgdInstance, uniform: bool, horizon: int, delta: float) -> Trial:
    def shape(t: np.ndarray) -> np.ndarray:
        bound = UNIFORM_4_1 if uniform else LAST
        return bound.at(t=t, delta=delta, G=sgd.G, **{"lambda": sgd.lam}) / bound.constant

    return Trial(Sgd(sgd), shape, 2 if uniform else horizon, horizon, 3 * len(sgd.start))


def proved(uniform: bool) -> list[Proved]:
    """The sharper bound over the printed shape, at t = 1 and the largest delta, where it peaks.

    docs/chou2022.md says why it peaks there.
    """
    at = {"t": 1, "delta": ORDINARY_DELTA, **UNIT}
    event, found = "uniform" if uniform else "last", []
    sharper = SHARPER.written_out(SHARPER_UNIFORM if uniform else SHARPER_LAST).at(**at)
    for number, own in (("1.1", UNIFORM_1_1), ("4.1", UNIFORM_4_1)):
        bound = own if uniform else LAST
        shape = bound.at(**at) / bound.constant
        claim, source = f"theorem-{number}-{event}", f"sharper-sgd-{event}"
        found.append(Proved(claim=claim, constant=(sharper / shape).item(), source=source))
    return found


def _table(settings: Settings, threads: int, uniform: bool) -> Tightness:
    claim = f"theorem-4.1-{'uniform' if uniform else 'last'}"
    horizon = settings.pick(quick=100, default=500, full=10_000)
    family = Family(
        claim, RANGES, lambda p, delta: trial(instance(p), uniform, horizon, delta), 2048, _QUICK
    )
    winner = search(family, settings, threads)
    fresh = partial(on_fresh_streams, claim=claim, settings=settings, threads=threads)
    steps = f"{'2 ≤ t ≤' if uniform else 'T ='} {horizon:,}"
    rows = []
    for delta in deltas(settings):
        sign = trial(INSTANCES["sign"](), uniform, horizon, delta)
        exact = forced_constant(sign.shape, sign.first_step, horizon, delta)
        forced = [
            Forced(
                instance="adaptive adversary",
                method="bellman",
                horizon=horizon,
                lower=exact,
                estimate=exact,
                given="an oracle that sees t",
            ),
            fresh(family.trial(winner.parameters, delta), delta, WINNER),
            fresh(sign, delta, "sign"),
        ]
        if uniform:
            certificate = certify(PROCESS.at(), horizon, delta, "uniform", shape=sign.shape)
        else:
            certificate = certify(PROCESS.at(), horizon, delta, route="convex")
        certified = certified_constant(certificate, sign)
        rows.append(checked_row(delta, forced, certified, f"{steps}, any instance"))
    logs = "(log(1/δ) + 2 log log(t+1))" if uniform else "log(1/δ)"
    return Tightness(
        claim=claim,
        title=f"Theorem 4.1, {'uniform' if uniform else 'last iterate'}, {steps}",
        bound=f"c G² {logs} / (λ² t)",
        paper=(UNIFORM_4_1 if uniform else LAST).constant,
        note="The certificate covers every instance. The adversary's oracle sees t as well as w.",
        winner=winner,
        rows=rows,
    ).proving(*proved(uniform))


def tables(settings: Settings, threads: int) -> list[Tightness]:
    return [_table(settings, threads, uniform) for uniform in (False, True)]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("theorem-4.1", tables, settings)]
