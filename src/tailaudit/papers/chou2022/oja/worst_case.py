"""Theorem D.2: dimensions, spectra and starts, under two schedules.

The theorem says only that some schedule works, so an instance forces a constant on a schedule and
not on the theorem. Each schedule is tried where t X_t peaks, which is as X_0 is being forgotten.
"""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from tailaudit import Bound, Family, Settings, Study, Whole
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.results import Analysis
from tailaudit.tightness import Comparison, Contender, Proved, WorstCase, tightness_file

from .claims.theorem_d2 import LAST, UNIFORM
from .dynamic import Harmonic, Oja, OjaInstance
from .instances import INSTANCES
from .model import SCALE, offset_for
from .process import PROCESS, oja_offset
from .schedule_d31 import schedule_d31

RANGES: dict[str, Any] = {
    "k": Whole(1, 2),
    "other dimensions": Whole(1, 4),
    "next eigenvalue": (0.01, 0.4),  # as a share of the k-th
    "decay": (0.0, 1.0),  # of the eigenvalues after that
    "X_0": (0.0, 1.0),
    "spread": (0.0, 1.0),  # of Y_0, from its slowest entry to the others
}
# Each shape of instance compiles a kernel, which the quick scale cannot afford.
_QUICK = RANGES | {"k": 1, "other dimensions": 1}
# The peak comes later as lambda / gap^2 grows. This is where that is 5.
_LATEST_PEAK = 22_500
_WIDE_GAP = OjaInstance.from_spectrum(np.array([0.96, 0.04]), k=1)


def member(delta: float, **p: Any) -> Oja:
    k, others = p["k"], p["other dimensions"]
    spectrum = np.r_[np.ones(k), p["next eigenvalue"] * p["decay"] ** np.arange(others)]
    start = np.full((others, k), p["spread"])
    start[0, -1] = 1
    oja = OjaInstance(spectrum / spectrum.sum(), start * math.sqrt(p["X_0"] / np.sum(start**2)))
    return Oja(oja, schedule_d31(oja, delta))


def _horizon(event: str, peak: int) -> int:
    return 3 * peak // 2 if event == "uniform" else peak


def compare(winner: Contender) -> Comparison:
    """The search is under the paper's schedule. Ours keeps to an instance that is hard for it."""
    event: Literal["last", "uniform"] = "uniform" if winner.bound.event == "uniform" else "last"
    name, oja = ("wide gap", _WIDE_GAP) if event == "uniform" else ("twin", INSTANCES["twin"]())
    offset = oja_offset(oja.lam, oja.gap, winner.delta)
    T = _horizon(event, offset)
    harmonic = winner.rival(f"{name}, certified schedule", Oja(oja, Harmonic(oja.gap, offset)), T)
    printed = winner.outside(f"{winner.label}, schedule D.3.1", given="the paper's schedule")
    certificate = PROCESS.certify(T, winner.delta, event, oja.parameters | {"offset": offset})
    setting = (
        f"{'2 ≤ t ≤' if event == 'uniform' else 't ='} {T:,}, λ = {oja.lam:.3g}, "
        f"gap = {oja.gap:.3g}, our schedule 1/(gap (t + {offset:,}))"
    )
    return Comparison([harmonic, printed], harmonic.certified_by(certificate), setting)


def proved(event: str) -> Proved:
    """The supremum of the sharper bound over the printed shape, for l = log(1/delta) >= log 10.

    For the last iterate the ratio is 72 (1 + 1/l) t / (t + t_0), which peaks at the largest delta.
    For all steps it tends to 72 as l and t grow, and stays below, since t_0 >= 36 (l + 1). From
    t = 15 on, 1 + log(1 + log(1 + t/t_0)) <= 2 log log(t+1); before that, t / (t + t_0) is small.
    """
    ell = -math.log(ORDINARY_DELTA)
    return Proved(
        claim=f"theorem-d.2-{event}",
        constant=2 * SCALE if event == "uniform" else 2 * offset_for(1, 1, ell) / ell,
        source=f"sharper-oja-{event}",
        given="our schedule",
    )


def _case(settings: Settings, bound: Bound, steps: str) -> WorstCase:
    event = bound.event
    family = Family(member, **settings.pick(quick=_QUICK, default=RANGES, full=RANGES))
    return WorstCase(
        claim=f"theorem-d.2-{event}",
        bound=replace(bound, first_step=2),
        among=Study(dynamic=family, horizon=_horizon(event, _LATEST_PEAK), runs=64),
        supplies=lambda oja: oja.instance.parameters,
        own_horizon=lambda oja: _horizon(event, int(oja.schedule.ends[0]) // 2),
        step_cost=6,
        compare=compare,
        proved=[proved(event)],
        title=f"Theorem D.2, our schedule, {steps}",
        note="Each forced constant belongs to its schedule. The certificate is for the λ and gap "
        "of the instance under our schedule, with steps 1/(gap (t + offset)).",
    )


def cases(settings: Settings) -> list[WorstCase]:
    return [
        _case(settings, LAST, "last iterate where t X peaks"),
        _case(settings, UNIFORM, "uniform to 1.5 times the peak"),
    ]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("theorem-d.2", cases, settings)]
