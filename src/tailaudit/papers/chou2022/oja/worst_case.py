"""Theorem D.2: dimensions, spectra and starts, under two schedules.

The theorem says only that some schedule works, so an instance forces a constant on a schedule and
not on the theorem. Each schedule is tried where t X_t peaks, which is as X_0 is being forgotten.
"""

import math
from functools import partial

import numpy as np

from tailaudit import Settings
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.results import Analysis
from tailaudit.tightness import (
    WINNER,
    Family,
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

from .certified_runs import Harmonic
from .claims.theorem_d2 import LAST, UNIFORM
from .dynamic import Oja, OjaInstance, Schedule
from .process import PROCESS, oja_offset
from .proofs.theorems import SCALE, offset_for
from .schedule_d31 import schedule_d31

RANGES = {
    "k": (1, 2),
    "other dimensions": (1, 4),
    "next eigenvalue": (0.01, 0.4),  # as a share of the k-th
    "decay": (0.0, 1.0),  # of the eigenvalues after that
    "X_0": (0.0, 1.0),
    "spread": (0.0, 1.0),  # of Y_0, from its slowest entry to the others
}
_QUICK = {"k": 1, "other dimensions": 1}
#: A run's length grows as lambda / gap^2.
SLOWEST = 5


def instance(p: Parameters) -> OjaInstance:
    k, others = int(p["k"]), int(p["other dimensions"])
    spectrum = np.r_[np.ones(k), p["next eigenvalue"] * p["decay"] ** np.arange(others)]
    start = np.full((others, k), p["spread"])
    start[0, -1] = 1
    return OjaInstance(spectrum / spectrum.sum(), start * math.sqrt(p["X_0"] / np.sum(start**2)))


def _trial(oja: OjaInstance, schedule: Schedule, peak: int, uniform: bool, delta: float) -> Trial:
    def shape(t: np.ndarray) -> np.ndarray:
        bound = UNIFORM if uniform else LAST
        return bound.at(t=t, delta=delta, **oja.parameters) / bound.constant

    first_step, horizon = (2, 3 * peak // 2) if uniform else (peak, peak)
    return Trial(Oja(oja, schedule), shape, first_step, horizon, 3 * oja.start.size)


def _under_d31(uniform: bool, p: Parameters, delta: float) -> Trial | None:
    oja = instance(p)
    if oja.lam / oja.gap**2 > SLOWEST:
        return None
    schedule = schedule_d31(oja, delta)
    return _trial(oja, schedule, int(schedule.ends[0]) // 2, uniform, delta)


def proved(uniform: bool) -> Proved:
    """The supremum of the sharper bound over the printed shape, which docs/chou2022.md finds.

    For the last iterate that is at the largest delta, and for all steps as delta tends to 0.
    """
    event, ell = "uniform" if uniform else "last", -math.log(ORDINARY_DELTA)
    return Proved(
        claim=f"theorem-d.2-{event}",
        constant=2 * SCALE if uniform else 2 * offset_for(1, 1, ell) / ell,
        source=f"sharper-oja-{event}",
        given="our schedule",
    )


def _table(settings: Settings, threads: int, uniform: bool) -> Tightness:
    claim = f"theorem-d.2-{'uniform' if uniform else 'last'}"
    family = Family(claim, RANGES, partial(_under_d31, uniform), 64, _QUICK)
    winner = search(family, settings, threads)
    oja = instance(winner.parameters)
    fresh = partial(on_fresh_streams, claim=claim, settings=settings, threads=threads)
    rows = []
    for delta in deltas(settings):
        offset = oja_offset(oja.lam, oja.gap, delta)
        harmonic = _trial(oja, Harmonic(oja.gap, offset), offset, uniform, delta)
        printed = fresh(family.trial(winner.parameters, delta), delta, f"{WINNER}, schedule D.3.1")
        forced = [
            fresh(harmonic, delta, f"{WINNER}, certified schedule"),
            printed.model_copy(update={"is_certified": False, "given": "the paper's schedule"}),
        ]
        parameters = {"lambda": oja.lam, "gap": oja.gap, "offset": offset}
        certificate = PROCESS.certify(
            harmonic.horizon, delta, "uniform" if uniform else "last", parameters
        )
        certified = certified_constant(certificate, harmonic)
        setting = (
            f"{'2 ≤ t ≤' if uniform else 't ='} {harmonic.horizon:,}, λ = {oja.lam:.3g}, "
            f"gap = {oja.gap:.3g}, our schedule 1/(gap (t + {offset:,}))"
        )
        rows.append(checked_row(delta, forced, certified, setting))
    logs = "(log(1/δ) + 2 log log(t+1))" if uniform else "log(1/δ)"
    return Tightness(
        claim=claim,
        title="Theorem D.2, our schedule, "
        + ("uniform to 1.5 times the peak" if uniform else "last iterate where t X peaks"),
        bound=f"c λ {logs} / (gap² t)",
        paper=(UNIFORM if uniform else LAST).constant,
        note="Each forced constant belongs to its schedule. The certificate is for the winner's λ "
        "and gap, with steps 1/(gap (t + offset)).",
        winner=winner,
        rows=rows,
    ).proving(proved(uniform))


def tables(settings: Settings, threads: int) -> list[Tightness]:
    return [_table(settings, threads, uniform) for uniform in (False, True)]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("theorem-d.2", tables, settings)]
