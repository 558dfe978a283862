"""Theorems E.2 and E.3: dimensions, arms, gaps and noise. The runs keep the paper's beta."""

import math
from functools import partial
from typing import Any

import numpy as np

from tailaudit import Bound, Family, Settings, Study, Whole
from tailaudit.checks import ORDINARY_DELTA
from tailaudit.results import Analysis
from tailaudit.tightness import Comparison, Contender, Forced, Proved, WorstCase, tightness_file

from .beta import beta_at, paper_beta
from .claims.sharper import SHARPER_ERROR, SHARPER_REGRET
from .claims.theorem_e2 import REGRET
from .claims.theorem_e3 import ERROR
from .dynamic import Bandit, BanditInstance
from .lure import lured
from .process import PROCESS

RANGES: dict[str, Any] = {
    "dimension": Whole(1, 3),
    "bad arms": Whole(1, 3),  # -e_1, -e_2, ..., as far as the dimension goes
    "best arm": (0.0, 1.0),  # its length; it points along theta*
    "tilt": (0.0, 4.0),  # theta* points along (1, tilt, tilt)
    "log10 signal": (-2.5, 1.0),  # L*^2 over the other term of the bound's maximum
    "noise": (0.0, 1.0),
    "changing": Whole(0, 1),
}
# Each shape of instance compiles a kernel, which the quick scale cannot afford.
_QUICK = RANGES | {"dimension": 2, "bad arms": 2, "changing": 0}


def member(T: int, delta: float, **p: Any) -> Bandit:
    d = p["dimension"]
    direction = np.r_[1, np.full(d - 1, p["tilt"])]
    direction /= np.linalg.norm(direction)
    arms = np.vstack([p["best arm"] * direction, -np.eye(d)[: p["bad arms"]]])
    L_star = math.sqrt(10 ** p["log10 signal"] * _level(d, T, delta))
    bandit = BanditInstance(arms, L_star * direction, p["noise"], bool(p["changing"]))
    return Bandit(bandit, paper_beta(bandit, T, delta))


def _level(d: int, T: int, delta: float) -> float:
    """The L*^2 at which the two terms of the bound's maximum are equal, for lambda = L = 1."""
    return d * math.log1p(T / d) * -math.log(delta)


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


def fresh_axes(T: int, delta: float) -> Forced:
    """With d = T + 1 and lambda = L = 1, round t offers e_t alone, and theta* is L* e_d.

    With noise +-1 each round leaves an error of 1 along an axis on which V is 2, so X_T is surely
    2 T + L*^2. The two terms of the bound's maximum are made equal.
    """
    d = T + 1
    level = _level(d, T, delta)
    name, given = f"run along fresh axes, T = {T}", f"T = {T} and d = {d}"
    return Forced.exactly(name, (2 * T + level) / level, T, given=given)


def _peak(sharper: Bound, printed: Bound) -> float:
    """The sharper bound over the printed shape where that peaks.

    That is at T = d = 1 and the largest delta, with the two terms of the maximum equal. For the
    estimate the ratio is at most 1 + 3/l + 2/D, where l = log(1/delta) and D >= log 2. For the
    regret, with the paper's beta, it is at most 2 sqrt(288), so the printed constant stays.
    """
    L_star = math.sqrt(_level(1, 1, ORDINARY_DELTA))
    at = {"lambda": 1, "L": 1, "L_star": L_star, "d": 1, "t": 1, "T": 1, "delta": ORDINARY_DELTA}
    beta = beta_at(at, 1, -math.log(ORDINARY_DELTA))
    return float(printed.constant * sharper.at(beta=beta, **at) / printed.at(**at))


def compare_error(winner: Contender) -> Comparison:
    bandit, T, delta = winner.dynamic.instance, winner.T, winner.delta
    certified = winner.certified_by(PROCESS.certify(T, delta, "uniform", bandit.parameters))
    forcing = winner, fresh_axes(1, delta), fresh_axes(100, delta)
    return Comparison(forcing, certified, _setting(T, bandit.d, bandit.L_star))


def compare_regret(winner: Contender) -> Comparison:
    """The lure has the winner's d, and the largest L* that leaves its bound and beta as they are.

    L* only bounds |theta*| from above, so the lure's certificate covers the winner too.
    """
    bandit, beta, T, delta = winner.dynamic.instance, winner.dynamic.beta, winner.T, winner.delta
    L_star = max(bandit.L_star, math.sqrt(_level(bandit.d, T, delta)))
    certificate = PROCESS.certify(T, delta, "uniform", bandit.parameters | {"L_star": L_star})
    certified = certified_regret(bandit, T, beta, certificate.bound_at(np.arange(T)).max())
    regret, shape = lured(bandit.d, L_star, beta, T)[0], float(winner.shape(np.array(T)))
    lure = Forced.exactly("changing lure", regret / shape, T, "deterministic")
    return Comparison([winner, lure], certified / shape, _setting(T, bandit.d, L_star))


def _setting(T: int, d: int, L_star: float) -> str:
    return f"T = {T:,}, d = {d}, L* = {L_star:.3g}, λ = L = 1"


def cases(regret: bool, settings: Settings) -> list[WorstCase]:
    horizon = settings.pick(quick=1000, default=2000, full=20_000)
    family = Family(member, **settings.pick(quick=_QUICK, default=RANGES, full=RANGES))
    claim, bound = ("theorem-e.2", REGRET) if regret else ("theorem-e.3", ERROR)
    proved = Proved(
        claim=claim,
        constant=_peak(SHARPER_REGRET if regret else SHARPER_ERROR, bound),
        source=f"sharper-bandit-{'regret' if regret else 'error'}",
        given="the paper's β" if regret else "",
    )
    case = WorstCase(
        claim=claim,
        bound=bound,
        among=Study(dynamic=family, horizon=horizon, runs=128 if regret else 512),
        supplies=lambda bandit: bandit.instance.parameters,
        step_cost=1,
        compare=compare_regret if regret else compare_error,
        proved=[proved],
        title=f"Theorem {'E.2, regret at T =' if regret else 'E.3, uniform, t ≤ T ='} {horizon:,}",
        note="The runs keep the paper's β. The certificate is for the winner's d and "
        + ("the lure's L*, and gives the regret by optimism." if regret else "L*."),
    )
    return [case]


def analyses(settings: Settings) -> list[Analysis]:
    return [
        tightness_file("theorem-e.2", partial(cases, True), settings),
        tightness_file("theorem-e.3", partial(cases, False), settings),
    ]
