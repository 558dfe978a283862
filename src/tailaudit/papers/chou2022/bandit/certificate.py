"""The bandit's stored certificate, and the regret with its bound as beta."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.certified import DELTA, Certified, Target, certificate_claims, certificate_files
from tailaudit.checks import Context, Inequality, Sides
from tailaudit.laws import exact_quantile

from ..exact_grid import QUANTILES, exact_grid
from . import profile
from .beta import paper_beta
from .claims.theorem_e3 import ERROR
from .dynamic import Bandit
from .instances import INSTANCES
from .process import PROCESS
from .setting import bandit_experiment

HORIZON = 10**6
# With no violation, 270 runs are the fewest that can support a bound at the certificate's delta.
_RUNS = 320


def circle_experiment(settings: Settings, certified: bool = True) -> Experiment:
    """`circle`, where d = 2, with the certified beta or with the paper's."""
    T = HORIZON

    def build() -> Bandit:
        instance = INSTANCES["circle"]()
        if not certified:
            return Bandit(instance, paper_beta(instance, T, DELTA))
        # The search's last bits depend on the processor, and any change to beta gives other runs.
        beta = PROCESS.certify(T, DELTA, "uniform", instance.parameters).bound
        return Bandit(instance, math.ceil(beta * 10**6) / 10**6)

    runs = _RUNS if certified else 64
    return Experiment(
        f"certified-bandit-circle{'' if certified else '-paper-beta'}",
        build,
        horizon=settings.pick(quick=T // 20, default=T, full=T),
        runs=settings.pick(quick=runs, default=runs, full=16_384),
        step_cost=14,
    )


def _runs(settings: Settings) -> list[Experiment]:
    control = bandit_experiment(settings, "line", 0.1, "flipped-sign")
    return [
        replace(circle_experiment(settings), sure=INSTANCES["circle"]().sure_error),
        replace(control, sure=INSTANCES["line"]().sure_error, is_control=True),
    ]


def _bandit_quantiles(context: Context) -> Iterator[Sides]:
    for T, delta in exact_grid(context):
        beta = PROCESS.certify(T, delta, parameters={"d": 1}).bound
        quantile = exact_quantile(Bandit(INSTANCES["line"](), beta), T, delta)
        yield Sides(f"line, T = {T}, delta = {delta:g}", quantile, beta)


def _regret(settings: Settings) -> dict[str, Any]:
    regret = {}
    for name, certified in (("certified", True), ("paper", False)):
        experiment = circle_experiment(settings, certified)
        final = experiment.read_runs(settings).values["regret"][:, -1]
        error = final.std(ddof=1) / np.sqrt(len(final))
        regret[name] = {"mean": final.mean(), "standard_error": error, "runs": len(final)}
    return {"regret": {"instance": "circle", "rounds": experiment.horizon, **regret}}


_CIRCLE = "Bandit, uniform (circle)"
TARGET = Target("bandit", "uniform", _runs, lambda: INSTANCES["circle"]().parameters, panel=_CIRCLE)
CERTIFIED = Certified(
    process=PROCESS,
    horizon=HORIZON,
    targets=[TARGET],
    profile_checks=profile.checks,
    is_audited=True,
    exact_checks=[Inequality("exact quantiles", QUANTILES, _bandit_quantiles)],
    paper_bounds={"last": ERROR, "uniform": ERROR},
    falls=False,
    summary=_regret,
    summary_runs=lambda settings: [circle_experiment(settings, flag) for flag in (True, False)],
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
