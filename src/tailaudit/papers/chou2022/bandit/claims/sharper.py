"""What our proof of Theorems E.3 and E.2 really gives: log T and log(1/delta) add.

Reference: docs/chou2022.md.
"""

import math
from functools import partial

import numpy as np

from tailaudit import Claim, Experiment, Reading, Settings
from tailaudit.checks import Case, Exact, Fact, TailBound

from ..background import ABOUT
from ..dynamic import Bandit, BanditInstance
from ..instances import INSTANCES
from ..proofs import one_round
from ..proofs.theorems import radius, radius_steps, regret_steps, squared_regret
from .cases import Sabotage

_DELTA = 0.1
_VOLUME = r"D_t = d\log\left(1 + \frac{t}{d}\right)"


def error_bound(instance: BanditInstance, t: np.ndarray, ell: float) -> np.ndarray:
    d, start = instance.d, instance.lam * instance.L_star**2
    return radius(start, instance.eta, d, d * np.log1p(t / d), ell)


def regret_bound(instance: BanditInstance, beta: float, t: np.ndarray, ell: float) -> np.ndarray:
    d = instance.d
    return np.sqrt(squared_regret(beta, instance.eta, d, d * np.log1p(t / d), t))


def _cases(quantity: str, settings: Settings) -> list[Case]:
    """Runs with the least whole beta that the regret bound allows. Rounding makes it portable.

    Some runs do cross the bound on the error, and early, so the runs are many and short.
    """
    horizon = settings.pick(quick=1000, default=2000, full=100_000)

    def case(name: str, sabotage: Sabotage | None = None) -> Case:
        instance = INSTANCES[name]()
        beta = math.ceil(error_bound(instance, np.array(horizon), -math.log(_DELTA)))
        experiment = Experiment(
            f"sharper-bandit-{name}{'-' + sabotage if sabotage else ''}",
            partial(Bandit, instance, beta, sabotage),
            horizon,
            runs=64 if sabotage else settings.pick(quick=1024, default=8192, full=65_536),
            step_cost=14,
        )
        label = f"bandit {name}, beta = {beta}" + (f", {sabotage}" if sabotage else "")
        case = partial(Case, label, experiment, is_control=sabotage is not None)
        if quantity == "regret":
            bound = partial(regret_bound, instance, beta)
            return case(bound, lambda t: instance.largest_gap * t, [_DELTA])
        deltas = [_DELTA] if sabotage or settings.scale == "quick" else [_DELTA, 0.01]
        return case(partial(error_bound, instance), instance.sure_error, deltas)

    control: Sabotage = "worst-arm" if quantity == "regret" else "flipped-sign"
    return [case("line"), case("circle"), case("line", control)]


CLAIMS = [
    Claim(
        id="sharper-bandit-error",
        name="Sharper bandit bound (error)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper confidence ellipsoid for LinUCB-SGD, for all $t$ at once",
        printed=Reading(
            "For every $delta in (0, 1)$ and however the arms are chosen, with probability at "
            "least $1 - delta$, $X_t <= lambda L_*^2 + (lambda / L^2) (D_t + min{3 d, 2 D_t} + 2 "
            "log(1/delta))$ for all $t$, where $D_t = d log(1 + t/d)$.",
            [
                Exact(
                    "proof",
                    "the pull towards $theta_*$ pays for the noise, in every dimension and for "
                    "all $t$",
                    radius_steps,
                    assumes=[*one_round.FACTS, Fact.HOEFFDING, Fact.VILLE],
                    uses=["profile-bandit"],
                ),
                TailBound("sampled", "uniform", 1, partial(_cases, "X")),
            ],
            r"\Pr\left[\exists t:\ X_t > \lambda L_*^2 + \frac{\lambda}{L^2}\left(D_t + "
            rf"\min\{{3d, 2D_t\}} + 2\log\frac{{1}}{{\delta}}\right)\right] \le \delta,\ {_VOLUME}",
        ),
        **ABOUT,
    ),
    Claim(
        id="sharper-bandit-regret",
        name="Sharper bandit bound (regret)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper regret bound for LinUCB-SGD, with a smaller $beta$",
        printed=Reading(
            "For every $T$ and $delta in (0, 1)$, let Algorithm 3 use any $beta$ that is at least "
            "$lambda L_*^2 + (lambda / L^2) (D + min{3 d, 2 D} + 2 log(1/delta))$, where $D = d "
            "log(1 + T/d)$. Then with probability at least $1 - delta$, $R_T <= 2 L sqrt(beta T (D "
            "+ min{d, D}) / lambda)$.",
            [
                Exact(
                    "proof",
                    "optimism turns the sharper ellipsoid into this bound, for all $T$ and arms",
                    regret_steps,
                    assumes=one_round.FACTS,
                    uses=["sharper-bandit-error"],
                ),
                TailBound(
                    "sampled",
                    "last",
                    2,
                    partial(_cases, "regret"),
                    quantity="regret",
                    only_at_horizon=True,
                ),
            ],
            r"\Pr\left[R_T > 2L\sqrt{\beta T (D_T + \min\{d, D_T\}) / \lambda}\right] \le \delta,"
            rf"\ {_VOLUME}",
        ),
        **ABOUT,
    ),
]
