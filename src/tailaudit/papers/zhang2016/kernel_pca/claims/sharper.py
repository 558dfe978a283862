"""The bound that our own proof gives for kernel PCA, from which Theorem 1 follows."""

from tailaudit import Bound, Claim, Experiment, Proof, Settings

from .. import experiments, proofs
from ..background import ABOUT, HYPOTHESES
from ..model import PCA_STEP
from ..setting import scalar_control, study, tested

_SHARPER = Bound(
    "C^2*v*(1 + 2*l + log(1 + 2*sqrt(l) + 2*l))", event="last", first_step=2, strict=False
)
# Some runs cross a bound that is this near to the truth, so delta must allow many crossings.
_DELTAS = (0.1, 0.3)


def _experiments(settings: Settings) -> list[Experiment]:
    names = ["scalar"] if settings.scale == "quick" else ["scalar", "edge"]
    honest = [tested(name, experiments.scalar(settings, name), *_DELTAS) for name in names]
    return [*honest, scalar_control()]


_SCALARS = study(_experiments)
SHARPER = _SCALARS.written_out(_SHARPER)
CLAIMS = (PROVED,) = [
    Claim(
        id="sharper-kernel-pca",
        name="Sharper kernel PCA bound",
        group="Certificates",
        kind="certificate",
        place="docs/zhang2016.md",
        title="A sharper bound on kernel PCA's last iterate, for every $t$ and $delta$",
        says=_SHARPER,
        about=_SCALARS,
        hypotheses=HYPOTHESES,
        proof=Proof(PCA_STEP, proofs.sharper),
        **ABOUT,
    )
]
