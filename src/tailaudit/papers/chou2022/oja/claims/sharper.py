"""What our proof of Theorem D.2 really gives: one explicit schedule meets both of its bounds.

Reference: docs/chou2022.md.
"""

from functools import partial

from tailaudit import Claim, Experiment, Reading, Settings
from tailaudit.checks import BoundFunction, Case, Exact, Fact, TailBound
from tailaudit.numerics import portable

from .. import background
from ..certified_runs import Harmonic
from ..dynamic import Oja
from ..instances import INSTANCES
from ..proofs import one_step
from ..proofs.theorems import (
    SCALE,
    last_bound,
    last_steps,
    offset_for,
    uniform_bound,
    uniform_steps,
)

_DELTA = 0.1
_FACTS = [*one_step.FACTS, Fact.JENSEN, Fact.VILLE]
_SETTING = (
    "For every $delta <= 1/e$, from $X_0 <= 1$ and with $eta_t = 1 / (gap (t + t_0))$, where $t_0 "
    f"= {SCALE} lambda (log(1/delta) + 1) / gap^2$"
)
_OFFSET = rf"t_0 = {SCALE}\lambda(\log(1/\delta) + 1)/\mathrm{{gap}}^2"


def _cases(uniform: bool, settings: Settings) -> list[Case]:
    def case(name: str, sign: int = 1) -> Case:
        instance = INSTANCES[name]()
        offset = float(offset_for(instance.lam, instance.gap, -portable.nearest("log", _DELTA)))
        bound: BoundFunction = (
            (lambda t, ell: uniform_bound(t, offset, ell))
            if uniform
            else (lambda t, ell: last_bound(t, offset))
        )
        experiment = Experiment(
            f"sharper-oja-{name}{'-minus' * (sign < 0)}",
            partial(Oja, instance, Harmonic(instance.gap, offset), sign),
            settings.pick(quick=10**4, default=10**5, full=10**7),
            runs=192,
            step_cost=2.5,
        )
        label = f"oja {name}, t_0 = {offset:.0f}{', minus sign' * (sign < 0)}"
        return Case(label, experiment, bound, lambda t: 1.0, [_DELTA], is_control=sign < 0)

    return [case("plane"), case("twin"), case("plane", sign=-1)]


CLAIMS = [
    Claim(
        id="sharper-oja-last",
        name="Sharper Oja bound (last iterate)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on Oja's last iterate, with an explicit schedule",
        printed=Reading(
            f"{_SETTING}, $Pr[X_t > 2 t_0 / (t + t_0)] < delta$ for every $t$.",
            [
                Exact(
                    "proof",
                    "an exponential moment of $(t + t_0) X_t$ stays bounded, for any law, "
                    "$n$ and $k$",
                    last_steps,
                    assumes=[*_FACTS, Fact.MARKOV, Fact.UNION_BOUND],
                    uses=["profile-oja"],
                ),
                TailBound("sampled", "last", 2, partial(_cases, False)),
            ],
            rf"\Pr\left[X_t > \frac{{2t_0}}{{t + t_0}}\right] < \delta,\quad {_OFFSET}",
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
        printed=Reading(
            f"{_SETTING}, $Pr[for some t, X_t > 2 t_0 (1 + log(1 + log(1 + t/t_0)) / (log(1/delta) "
            "+ 1)) / (t + t_0)] < delta$.",
            [
                Exact(
                    "proof",
                    "one supermartingale covers all $t$, for any law, $n$ and $k$",
                    uniform_steps,
                    assumes=_FACTS,
                    uses=["profile-oja"],
                ),
                TailBound("sampled", "uniform", 2, partial(_cases, True)),
            ],
            r"\Pr\left[\exists t:\ X_t > \frac{2t_0}{t + t_0}\left(1 + \frac{\log(1 + \log(1 + "
            rf"t/t_0))}}{{\log(1/\delta) + 1}}\right)\right] < \delta,\quad {_OFFSET}",
        ),
        **background.about(background.HARMONIC),
    ),
]
