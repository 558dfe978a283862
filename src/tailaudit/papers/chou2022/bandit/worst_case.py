"""Theorems E.2 and E.3: dimensions, arms, gaps and noise. The runs keep the paper's beta."""

import math
from functools import partial

import numpy as np

from tailaudit import Settings
from tailaudit.checks import ORDINARY_DELTA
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

from .beta import CONSTANT
from .claims.sharper import SHARPER_ERROR, SHARPER_REGRET
from .claims.theorem_e2 import REGRET
from .claims.theorem_e3 import ERROR
from .dynamic import Bandit, BanditInstance
from .experiments import paper_beta
from .lure import lured
from .process import PROCESS

RANGES = {
    "dimension": (1, 3),
    "bad arms": (1, 3),  # -e_1, -e_2, ..., as far as the dimension goes
    "best arm": (0.0, 1.0),  # its length; it points along theta*
    "tilt": (0.0, 4.0),  # theta* points along (1, tilt, tilt)
    "log10 signal": (-2.5, 1.0),  # L*^2 over the other term of the bound's maximum
    "noise": (0.0, 1.0),
    "changing": (0, 1),
}
_QUICK = {"dimension": 2, "bad arms": 2, "changing": 0}


def instance(p: Parameters, horizon: int, delta: float) -> BanditInstance:
    d = int(p["dimension"])
    direction = np.r_[1, np.full(d - 1, p["tilt"])]
    direction /= np.linalg.norm(direction)
    arms = np.vstack([p["best arm"] * direction, -np.eye(d)[: int(p["bad arms"])]])
    L_star = math.sqrt(10 ** p["log10 signal"] * d * math.log1p(horizon / d) * -math.log(delta))
    return BanditInstance(arms, L_star * direction, p["noise"], bool(p["changing"]))


def _trial(regret: bool, horizon: int, p: Parameters, delta: float) -> Trial:
    bandit, theorem = instance(p, horizon, delta), REGRET if regret else ERROR
    return Trial(
        Bandit(bandit, paper_beta(bandit, horizon, delta)),
        lambda t: (
            np.full_like(t, theorem.at(T=horizon, delta=delta, **bandit.parameters))
            / theorem.constant
        ),
        first_step=horizon if regret else 1,
        horizon=horizon,
        step_cost=8 * bandit.d,
        quantity="regret" if regret else "X",
    )


def certified_regret(bandit: BanditInstance, horizon: int, beta: float, error: float) -> float:
    """A bound on R_T wherever X_t <= `error` <= beta for all t < T.

    Optimism gives r_t <= (sqrt(beta) + sqrt(X_{t-1})) sqrt(s_t / eta), where s_t <= 1 is
    eta |x_t|^2 in the norm of V_{t-1}^-1. The log(1 + s_t) add up to at most d log(1 + T/d), and
    sqrt(s) is concave in log(1 + s) up to s = 1; then Jensen.
    """
    if error > beta:
        raise RuntimeError("the certified ellipsoid is larger than beta, so optimism is not shown")
    s = math.expm1(bandit.d * math.log1p(horizon / bandit.d) / horizon)
    return (math.sqrt(beta) + math.sqrt(error)) * horizon * math.sqrt(s / bandit.eta)


def _lure(bandit: BanditInstance, trial: Trial, delta: float) -> Forced:
    """With the d and L* of `bandit`, and so the same bound, beta and certificate."""
    T = trial.horizon
    regret, _ = lured(bandit.d, bandit.L_star, paper_beta(bandit, T, delta), T)
    exact = regret / float(trial.shape(np.array([float(T)]))[0])
    return Forced(
        instance="changing lure",
        method="deterministic",
        horizon=T,
        lower=exact * (1 - 1e-9),
        estimate=exact,
    )


def fresh_axes(T: int, delta: float) -> Forced:
    """With d = T + 1 and lambda = L = 1, round t offers e_t alone, and theta* is L* e_d.

    With noise +-1 each round leaves an error of 1 along an axis on which V is 2, so X_T is surely
    2 T + L*^2. The two terms of the bound's maximum are made equal.
    """
    d = T + 1
    level = d * math.log1p(T / d) * -math.log(delta)
    exact = (2 * T + level) / level
    return Forced(
        instance=f"run along fresh axes, T = {T}",
        method="exact",
        horizon=T,
        lower=exact * (1 - 1e-9),
        estimate=exact,
        is_certified=False,
        given=f"T = {T} and d = {d}",
    )


def proved(regret: bool) -> Proved:
    """The sharper bound over the printed shape where that peaks, as docs/chou2022.md explains.

    That is at T = d = 1 and the largest delta, with the two terms of the maximum equal.
    """
    D, ell = math.log(2), -math.log(ORDINARY_DELTA)
    M = D * ell
    at = {"lambda": 1, "L": 1, "L_star": M**0.5, "d": 1, "t": 1, "T": 1, "delta": ORDINARY_DELTA}
    if not regret:
        constant = float(SHARPER_ERROR.at(**at)) / M
        return Proved(claim="theorem-e.3", constant=constant, source="sharper-bandit-error")
    return Proved(
        claim="theorem-e.2",
        constant=float(SHARPER_REGRET.at(beta=CONSTANT * M, **at)) / math.sqrt(2 * M * D),
        source="sharper-bandit-regret",
        given="the paper's β",
    )


def _certified(regret: bool, bandit: BanditInstance, trial: Trial, delta: float) -> float:
    T = trial.horizon
    certificate = PROCESS.certify(T, delta, "uniform", bandit.parameters)
    if not regret:
        return certified_constant(certificate, trial)
    error = float(certificate.bound_at(np.arange(T)).max())
    bound = certified_regret(bandit, T, paper_beta(bandit, T, delta), error)
    return bound / float(trial.shape(np.array([float(T)]))[0])


def _table(settings: Settings, threads: int, regret: bool) -> Tightness:
    claim = "theorem-e.2" if regret else "theorem-e.3"
    horizon = settings.pick(quick=1000, default=2000, full=20_000)
    family = Family(claim, RANGES, partial(_trial, regret, horizon), 128 if regret else 512, _QUICK)
    winner = search(family, settings, threads)
    rows = []
    for delta in deltas(settings):
        trial = _trial(regret, horizon, winner.parameters, delta)
        bandit = instance(winner.parameters, horizon, delta)
        forced = [on_fresh_streams(trial, delta, WINNER, claim, settings, threads)]
        if regret:
            forced.append(_lure(bandit, trial, delta))
        else:
            forced += [fresh_axes(T, delta) for T in (1, 100)]
        setting = f"T = {horizon:,}, d = {bandit.d}, L* = {bandit.L_star:.3g}, λ = L = 1"
        rows.append(checked_row(delta, forced, _certified(regret, bandit, trial, delta), setting))
    return Tightness(
        claim=claim,
        title=f"Theorem {'E.2, regret at T =' if regret else 'E.3, uniform, t ≤ T ='} {horizon:,}",
        bound="c √(2 d T max{L*² L², d log(1 + T/d) log(1/δ)} log(1 + T/d))"
        if regret
        else "c max{L*² λ, (d λ / L²) log(1 + T/d) log(1/δ)}",
        paper=(REGRET if regret else ERROR).constant,
        note="The runs keep the paper's β. The certificate is for the winner's d and L*"
        + (", and gives the regret by optimism." if regret else "."),
        winner=winner,
        rows=rows,
    ).proving(proved(regret))


def regret_tables(settings: Settings, threads: int) -> list[Tightness]:
    return [_table(settings, threads, regret=True)]


def error_tables(settings: Settings, threads: int) -> list[Tightness]:
    return [_table(settings, threads, regret=False)]


def analyses(settings: Settings) -> list[Analysis]:
    files = {"theorem-e.2": regret_tables, "theorem-e.3": error_tables}
    return [tightness_file(name, tables, settings) for name, tables in files.items()]
