"""The bounds that our own proof gives for SGD, from which Theorems 1.1 and 4.1 follow.

They are not the paper's. docs/chou2022.md writes the proof out.
"""

from dataclasses import replace
from functools import partial

from tailaudit import Claim, Reading, Settings
from tailaudit.checks import BoundFunction, Case, Exact, Fact, TailBound

from ..background import ABOUT
from ..process import PROCESS
from ..proofs import mixture
from .cases import sgd_cases

_DELTAS = (0.01, 0.1, 0.3)
# These bounds are near enough to the truth for some runs to cross them. A test can tell that
# from a failure only where delta allows many crossings.
_LEAST_ALLOWED_CROSSINGS = 100


def _cases(bound: BoundFunction, settings: Settings) -> list[Case]:
    def decidable(case: Case) -> list[float]:
        runs = case.experiment.runs * settings.runs_factor
        return [delta for delta in _DELTAS if delta * runs >= _LEAST_ALLOWED_CROSSINGS]

    *honest, control = sgd_cases(bound, settings)
    return [*(replace(case, deltas=decidable(case)) for case in honest if decidable(case)), control]


CLAIMS = [
    Claim(
        id="sharper-sgd-last",
        name="Sharper SGD bound (last iterate)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on SGD's last iterate, for every $T$ and $delta$",
        printed=Reading(
            "For every $T >= 1$ and $delta in (0, 1)$, with $l = log(1/delta)$, $Pr[X_T > G^2 (1 + "
            "2 l + log(1 + 2 sqrt(l) + 2 l)) / (lambda^2 T)] <= delta$.",
            [
                Exact(
                    "proof",
                    "$lambda^2 T X_T / G^2$ has at most the exponential moments of a chi-square "
                    "with one degree of freedom, for every $T$ and on every instance",
                    partial(mixture.last_iterate, PROCESS.at()),
                    assumes=[Fact.MARKOV],
                    uses=["profile-sgd"],
                ),
                TailBound("sampled", "last", 1, partial(_cases, mixture.last_bound)),
            ],
            r"\Pr\left[X_T > \frac{G^2 (1 + 2\ell + \log(1 + 2\sqrt{\ell} + 2\ell))}{\lambda^2 T}"
            r"\right] \le \delta,\quad \ell = \log(1/\delta)",
        ),
        **ABOUT,
    ),
    Claim(
        id="sharper-sgd-uniform",
        name="Sharper SGD bound (uniform)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on SGD at all steps at once, for every $delta$",
        printed=Reading(
            "For every $delta in (0, 1)$, with $L = log(1/delta) + 2 log log2(4 t)$, $Pr[for some "
            "t >= 1, X_t > G^2 (2 + 2 L + log(1 + 4 L)) / (lambda^2 t)] <= delta$.",
            [
                Exact(
                    "proof",
                    "one supermartingale for each doubling of $t$ keeps every step within the "
                    "bound, on every instance",
                    partial(mixture.uniform, PROCESS.at()),
                    assumes=[Fact.VILLE, Fact.UNION_BOUND],
                    uses=["profile-sgd"],
                ),
                TailBound("sampled", "uniform", 1, partial(_cases, mixture.uniform_bound)),
            ],
            r"\Pr\left[\exists t \ge 1:\ X_t > \frac{G^2 (2 + 2L + \log(1 + 4L))}{\lambda^2 t}"
            r"\right] \le \delta,\quad L = \log(1/\delta) + 2\log\log_2(4t)",
        ),
        **ABOUT,
    ),
]
