"""What our proof of Theorem D.2 really gives: one explicit schedule meets both of its bounds."""

from functools import partial

from tailaudit import Bound, Claim, Experiment, Settings, Study
from tailaudit.checks import Exact, Fact
from tailaudit.numerics import portable

from .. import background
from ..dynamic import Harmonic, Oja
from ..instances import INSTANCES
from ..proofs import one_step
from ..proofs.theorems import LARGEST_DELTA, SCALE, last_steps, offset_for, uniform_steps
from ..setting import START

_GIVEN = f"delta <= {LARGEST_DELTA}"
SHARPER_LAST = Bound("2*t_0/(t + t_0)", event="last", given=_GIVEN)
SHARPER_UNIFORM = Bound(
    "2*t_0*(1 + log(1 + log(1 + t/t_0))/(log(1/delta) + 1))/(t + t_0)",
    event="uniform",
    given=_GIVEN,
)

_DELTA = 0.1
_FACTS = [*one_step.FACTS, Fact.JENSEN, Fact.VILLE]
_HYPOTHESES = (
    f"Let $X_0 <= 1$ and $eta_t = 1 / (gap (t + t_0))$, where $t_0 = {SCALE} lambda (log(1/delta) "
    "+ 1) / gap^2$."
)


def _experiments(settings: Settings) -> list[Experiment]:
    def experiment(name: str, sign: int = 1) -> Experiment:
        instance = INSTANCES[name]()
        offset = float(offset_for(instance.lam, instance.gap, -portable.nearest("log", _DELTA)))
        return Experiment(
            f"sharper-oja-{name}{'-minus' * (sign < 0)}",
            partial(Oja, instance, Harmonic(instance.gap, offset), sign),
            settings.pick(quick=10**4, default=10**5, full=10**7),
            runs=192,
            step_cost=2.5,
            label=f"oja {name}, t_0 = {offset:.0f}{', minus sign' * (sign < 0)}",
            parameters=instance.parameters | {"t_0": offset},
            deltas=[_DELTA],
            is_control=sign < 0,
        )

    return [experiment("plane"), experiment("twin"), experiment("plane", sign=-1)]


_HARMONIC = Study(experiments=_experiments, sure=START)
CLAIMS = [
    Claim(
        id="sharper-oja-last",
        name="Sharper Oja bound (last iterate)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on Oja's last iterate, with an explicit schedule",
        says=SHARPER_LAST,
        about=_HARMONIC,
        hypotheses=_HYPOTHESES,
        proof=Exact(
            "proof",
            "an exponential moment of $(t + t_0) X_t$ stays bounded, for any law, $n$ and $k$",
            partial(last_steps, SHARPER_LAST, SHARPER_UNIFORM),
            assumes=[*_FACTS, Fact.MARKOV, Fact.UNION_BOUND],
            uses=["profile-oja"],
        ),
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
        about=_HARMONIC,
        hypotheses=_HYPOTHESES,
        proof=Exact(
            "proof",
            "one supermartingale covers all $t$, for any law, $n$ and $k$",
            partial(uniform_steps, SHARPER_UNIFORM),
            assumes=_FACTS,
            uses=["profile-oja"],
        ),
        **background.about(background.HARMONIC),
    ),
]
