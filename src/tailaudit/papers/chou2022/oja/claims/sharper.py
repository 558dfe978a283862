"""What our proof of Theorem D.2 really gives: one explicit schedule meets both of its bounds."""

from functools import partial

from tailaudit import Bound, Claim, Experiment, Proof, Settings, Study
from tailaudit.numerics import portable

from .. import background
from ..dynamic import Harmonic, Oja
from ..instances import INSTANCES
from ..model import SCALE, TUNED, offset_for
from ..proofs import theorems
from ..setting import START

#: Every proof here takes log(1/delta) >= 1.
LARGEST_DELTA = "1/e"
_GIVEN = f"delta <= {LARGEST_DELTA}"
SHARPER_LAST = Bound("2*t_0/(t + t_0)", event="last", given=_GIVEN)
SHARPER_UNIFORM = Bound(
    "2*t_0*(1 + log(1 + log(1 + t/t_0))/(log(1/delta) + 1))/(t + t_0)",
    event="uniform",
    given=_GIVEN,
)

_DELTA = 0.1
_HYPOTHESES = (
    f"Let $X_0 <= 1$ and $eta_t = 1 / (gap (t + t_0))$, where $t_0 = {SCALE} lambda (log(1/delta) "
    "+ 1) / gap^2$."
)


def _experiments(settings: Settings) -> list[Experiment]:
    def experiment(name: str, sign: int = 1) -> Experiment:
        instance = INSTANCES[name]()
        offset = offset_for(instance.lam, instance.gap, -float(portable.nearest("log", _DELTA)))
        return Experiment(
            f"sharper-oja-{name}{'-minus' * (sign < 0)}",
            # The update has its printed minus sign, so the rate that works is negative.
            partial(Oja, instance, Harmonic(-sign * instance.gap, offset), sign=-1),
            settings.pick(quick=10**4, default=10**5, full=10**7),
            runs=192,
            step_cost=2.5,
            label=f"oja {name}, our schedule, t_0 = {offset:.0f}{', minus sign' * (sign < 0)}",
            parameters=instance.parameters | {"t_0": offset},
            deltas=[_DELTA],
            is_control=sign < 0,
        )

    return [experiment("plane"), experiment("twin"), experiment("plane", sign=-1)]


HARMONIC = Study(experiments=_experiments, sure=START)
CLAIMS = PROVED_LAST, PROVED_UNIFORM = [
    Claim(
        id="sharper-oja-last",
        name="Sharper Oja bound (last iterate)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on Oja's last iterate, with an explicit schedule",
        says=SHARPER_LAST,
        about=HARMONIC,
        hypotheses=_HYPOTHESES,
        proof=Proof(TUNED, theorems.last_iterate),
        **background.about(background.HARMONIC),
    ),
    Claim(
        id="sharper-oja-uniform",
        name="Sharper Oja bound (uniform)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on all of Oja's iterates at once, with an explicit schedule",
        says=SHARPER_UNIFORM,
        about=HARMONIC,
        hypotheses=_HYPOTHESES,
        proof=Proof(TUNED, theorems.uniform),
        **background.about(background.HARMONIC),
    ),
]
