"""The bound that our own proof gives for kernel PCA, from which Theorem 1 follows.

It is not the paper's. docs/zhang2016.md writes the proof out.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tailaudit import Claim, Experiment, Reading, Settings
from tailaudit.checks import Case, Exact, Fact, TailBound

from .. import experiments
from ..background import ABOUT
from ..proofs import one_step, tail
from . import common
from .theorem_1 import sure_bound

# Some runs cross a bound that is this near to the truth, so delta must allow many crossings.
_DELTAS = (0.1, 0.3)


def _case(label: str, experiment: Experiment, deltas: Sequence[float] = _DELTAS) -> Case:
    instance = common.instance_of(experiment)

    def bound(T: np.ndarray, ell: float) -> np.ndarray:
        return tail.sharper_bound(instance.C, T.clip(2), ell)  # T = 1 is not judged.

    return Case(label, experiment, bound, lambda T: sure_bound(instance), deltas)


def _cases(settings: Settings) -> list[Case]:
    control = _case(
        "scalar, always drawing +1", experiments.scalar_control(), common.CONTROL_DELTAS
    )
    names = ["scalar"] if settings.scale == "quick" else ["scalar", "edge"]
    honest = [_case(name, experiments.scalar(settings, name)) for name in names]
    return [*honest, replace(control, is_control=True)]


CLAIMS = [
    Claim(
        id="sharper-kernel-pca",
        name="Sharper kernel PCA bound",
        group="Certificates",
        kind="certificate",
        place="docs/zhang2016.md",
        title="A sharper bound on kernel PCA's last iterate, for every $T$ and $delta$",
        printed=Reading(
            "If $|xi|_F <= C$ and $eta_t = 2/t$, then for every $T >= 2$ and $delta in (0, 1)$, "
            "with probability at least $1 - delta$, $|Z_{T+1} - K_hat|_F^2 <= C^2 v_T (1 + 2 l + "
            "log(1 + 2 sqrt(l) + 2 l))$, where $l = log(1/delta)$ and $v_T = 2 (2 T - 1) / (3 T (T "
            "- 1))$.",
            [
                Exact(
                    "proof",
                    "$X_T / (C^2 v_T)$ has at most the exponential moments of a chi-square with "
                    "one degree of freedom, for every $T >= 2$, $lambda$ and size of matrix",
                    tail.sharper,
                    assumes=[*one_step.FACTS, Fact.MARKOV],
                    uses=["profile-kernel-pca"],
                ),
                TailBound("sampled", "last", 1, _cases, first_step=2),
            ],
            r"\|Z_{T+1} - \hat K\|_F^2 \le \frac{2 C^2 (2T - 1)}{3 T (T - 1)} \left(1 + 2\ell + "
            r"\log(1 + 2\sqrt{\ell} + 2\ell)\right),\quad \ell = \log(1/\delta)",
        ),
        **ABOUT,
    )
]
