"""What our proof of Theorems E.3 and E.2 really gives: log T and log(1/delta) add."""

import math
from functools import partial

from tailaudit import Bound, Claim, Experiment, Proof, Settings, Study

from ..background import ABOUT
from ..dynamic import Bandit
from ..instances import INSTANCES
from ..model import OPTIMISTIC, ROUND
from ..proofs import theorems
from ..setting import SABOTAGE, Quantity, sure

_ERROR = Bound(
    "lambda*L_star^2 + lambda/L^2*(D + min(3*d, 2*D) + 2*log(1/delta))",
    event="uniform",
    strict=False,
)
_REGRET = Bound(
    "2*L*sqrt(beta*T*(D + min(d, D))/lambda)",
    event="last",
    quantity="regret",
    strict=False,
    given="beta >= lambda*L_star^2 + lambda/L^2*(D_T + min(3*d, 2*D_T) + 2*log(1/delta))",
)
_DEFINITIONS = {"D": "d*log(1 + t/d)", "D_T": "d*log(1 + T/d)"}
_DELTA = 0.1


def _experiments(quantity: Quantity, settings: Settings) -> list[Experiment]:
    """Runs with the least whole beta that the regret bound allows. Rounding makes it portable.

    Some runs do cross the bound on the error, and early, so the runs are many and short.
    """
    horizon = settings.pick(quick=1000, default=2000, full=100_000)

    def experiment(name: str, is_control: bool = False) -> Experiment:
        instance, sabotage = INSTANCES[name](), SABOTAGE[quantity] if is_control else None
        beta = math.ceil(SHARPER_ERROR.at(t=horizon, delta=_DELTA, **instance.parameters))
        # Beta is set for one delta, but the bound on the error holds for any arms.
        has_more = quantity == "X" and not is_control and settings.scale != "quick"
        return Experiment(
            f"sharper-bandit-{name}{'-' + sabotage if sabotage else ''}",
            partial(Bandit, instance, beta, sabotage),
            horizon,
            runs=64 if sabotage else settings.pick(quick=1024, default=8192, full=65_536),
            step_cost=14,
            label=f"bandit {name}, our beta = {beta}" + (f", {sabotage}" if sabotage else ""),
            parameters=instance.parameters | {"beta": beta},
            sure=sure(instance, quantity),
            deltas=[_DELTA, 0.01] if has_more else [_DELTA],
            is_control=is_control,
        )

    return [experiment("line"), experiment("circle"), experiment("line", is_control=True)]


_ERRORS = Study(experiments=partial(_experiments, "X"), definitions=_DEFINITIONS)
_REGRETS = Study(experiments=partial(_experiments, "regret"), definitions=_DEFINITIONS)
SHARPER_ERROR, SHARPER_REGRET = _ERRORS.written_out(_ERROR), _REGRETS.written_out(_REGRET)

CLAIMS = PROVED_ERROR, PROVED_REGRET = [
    Claim(
        id="sharper-bandit-error",
        name="Sharper bandit bound (error)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper confidence ellipsoid for LinUCB-SGD, for all $t$ at once",
        says=_ERROR,
        about=_ERRORS,
        hypotheses="The arms may be chosen in any way.",
        proof=Proof(ROUND, theorems.error),
        **ABOUT,
    ),
    Claim(
        id="sharper-bandit-regret",
        name="Sharper bandit bound (regret)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper regret bound for LinUCB-SGD, with a smaller $beta$",
        says=_REGRET,
        about=_REGRETS,
        hypotheses="Algorithm 3 may use any $beta$ that is large enough.",
        proof=Proof(OPTIMISTIC, theorems.regret),
        **ABOUT,
    ),
]
