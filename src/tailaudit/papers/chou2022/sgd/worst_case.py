"""Theorem 4.1: objectives, noise laws, dimensions, curvatures and starts; and the adversary."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tailaudit import Bound, Family, Settings, Study, Whole
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.framework import certify
from tailaudit.results import Analysis
from tailaudit.tightness import Comparison, Contender, Forced, Proved, WorstCase, tightness_file

from .bellman import forced_constant
from .claims.sharper import SHARPER, SHARPER_LAST, SHARPER_UNIFORM
from .claims.theorem_last import LAST
from .claims.theorem_uniform import UNIFORM_1_1, UNIFORM_4_1
from .dynamic import Sgd, SgdInstance
from .instances import INSTANCES
from .oracles import Additive, Gate, Sign
from .process import PROCESS
from .setting import UNIT

RANGES: dict[str, Any] = {
    "oracle": Whole(0, 2),  # additive, gate, sign
    "dimension": Whole(1, 4),  # this and the next three belong to the additive oracle
    "noise": (0.1, 8.0),
    "centre": (0.0, 1.0),
    "l1": (0.0, 0.5),
    "k": Whole(2, 40),
    "radius": (0.05, 1.0),
    "start": (0.0, 1.0),  # as a share of the radius
    "curvature": (1.0, 3.0),
}
# Each shape of instance compiles a kernel, which the quick scale cannot afford.
_QUICK = RANGES | {"dimension": 1, "centre": 0.0}


@dataclass(frozen=True)
class Curved(SgdInstance):
    """F is `curvature` times as convex as the lambda that the algorithm is given."""

    curvature: float = 1.0

    @property
    def lam(self) -> float:
        return self.oracle.strong_convexity / self.curvature


def member(**p: Any) -> Sgd:
    axis = np.eye(p["dimension"] if p["oracle"] == 0 else 1)[0]
    oracles = Additive(p["centre"] * axis, p["noise"], p["l1"]), Gate(p["k"]), Sign()
    start = p["start"] * p["radius"] * axis
    return Sgd(Curved(oracles[p["oracle"]], p["radius"], start, p["curvature"]))


def compare(winner: Contender) -> Comparison:
    """`sign` has G = lambda = 1, which are the units of the adversary and of the certificate."""
    sign, T, delta = winner.rival("sign", Sgd(INSTANCES["sign"]())), winner.T, winner.delta
    exact = forced_constant(sign.shape, sign.first_step, T, delta)
    adversary = Forced(
        instance="adaptive adversary",
        method="bellman",
        horizon=T,
        lower=exact,
        estimate=exact,
        given="an oracle that sees t",
    )
    forcing: list[Contender | Forced] = [adversary, winner, sign]
    if winner.bound.event == "uniform":
        forcing.append(winner.rival("sign-shifted", Sgd(INSTANCES["sign-shifted"]())))
        certificate = certify(PROCESS.at(), T, delta, "uniform", shape=sign.shape)
    else:
        certificate = certify(PROCESS.at(), T, delta, route="convex")
    setting = f"{_steps(winner.bound, T)}, any instance"
    return Comparison(forcing, sign.certified_by(certificate), setting)


def _proved(number: str, bound: Bound) -> Proved:
    """The sharper bound over the printed shape, at t = 1 and the largest delta, where it peaks.

    For the last iterate, T times the sharper bound is concave in l = log(1/delta) and positive at
    0. For all steps, let v = log log(t+1). As log(4t) <= 2 log(t+1), with equality at t = 1, L
    rises at most twice as fast as l + v or l + 2v, and the level at most 4.6 times as fast, which
    is less than the ratio.
    """
    at, event = {"t": 1, "delta": ORDINARY_DELTA, **UNIT}, bound.event
    sharper = SHARPER.written_out(SHARPER_UNIFORM if event == "uniform" else SHARPER_LAST)
    constant = float(bound.constant * sharper.at(**at) / bound.at(**at))
    return Proved(
        claim=f"theorem-{number}-{event}", constant=constant, source=f"sharper-sgd-{event}"
    )


def _steps(bound: Bound, horizon: int) -> str:
    return f"{'2 ≤ t ≤' if bound.event == 'uniform' else 'T ='} {horizon:,}"


def _case(settings: Settings, name: str, bound: Bound, restated: Bound) -> WorstCase:
    horizon = settings.pick(quick=100, default=500, full=10_000)
    family = Family(member, **settings.pick(quick=_QUICK, default=RANGES, full=RANGES))
    return WorstCase(
        claim=f"theorem-4.1-{bound.event}",
        bound=replace(bound, first_step=2),
        among=Study(dynamic=family, horizon=horizon, runs=2048),
        supplies=lambda sgd: {"G": sgd.instance.G, "lambda": sgd.instance.lam},
        compare=compare,
        proved=[_proved("1.1", restated), _proved("4.1", bound)],
        title=f"Theorem 4.1, {name}, {_steps(bound, horizon)}",
        note="The certificate covers every instance. The adversary's oracle sees t as well as w.",
    )


def cases(settings: Settings) -> list[WorstCase]:
    return [
        _case(settings, "last iterate", LAST, LAST),
        _case(settings, "uniform", UNIFORM_4_1, UNIFORM_1_1),
    ]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("theorem-4.1", cases, settings)]
