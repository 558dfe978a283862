"""The bounds that our own proof gives for SGD, from which Theorems 1.1 and 4.1 follow."""

from dataclasses import replace

from tailaudit import Bound, Claim, Experiment, Proof, Settings, Study

from .. import proofs
from ..background import ABOUT
from ..model import SGD_STEP
from ..setting import experiments

SHARPER_LAST = Bound(
    "G^2*(1 + 2*l + log(1 + 2*sqrt(l) + 2*l))/(lambda^2*t)", event="last", strict=False
)
SHARPER_UNIFORM = Bound("G^2*(2 + 2*L + log(1 + 4*L))/(lambda^2*t)", event="uniform", strict=False)
# The second term of L is the price of sharing delta between the doublings up to t.
DEFINITIONS = {"l": "log(1/delta)", "L": "log(1/delta) + 2*log(log2(4*t))"}

_DELTAS = (0.01, 0.1, 0.3)
# These bounds are near enough to the truth for some runs to cross them. A test can tell that
# from a failure only where delta allows many crossings.
_LEAST_ALLOWED_CROSSINGS = 100


def _experiments(settings: Settings) -> list[Experiment]:
    def decidable(runs: Experiment) -> list[float]:
        return [d for d in _DELTAS if d * runs.count(settings) >= _LEAST_ALLOWED_CROSSINGS]

    return [e if e.is_control else replace(e, deltas=decidable(e)) for e in experiments(settings)]


SHARPER = Study(experiments=_experiments, definitions=DEFINITIONS)
CLAIMS = PROVED_LAST, PROVED_UNIFORM = [
    Claim(
        id="sharper-sgd-last",
        name="Sharper SGD bound (last iterate)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on SGD's last iterate, for every $t$ and $delta$",
        says=SHARPER_LAST,
        about=SHARPER,
        proof=Proof(SGD_STEP, proofs.last_iterate),
        **ABOUT,
    ),
    Claim(
        id="sharper-sgd-uniform",
        name="Sharper SGD bound (uniform)",
        group="Certificates",
        kind="certificate",
        place="docs/chou2022.md",
        title="A sharper bound on SGD at all steps at once, for every $delta$",
        says=SHARPER_UNIFORM,
        about=SHARPER,
        proof=Proof(SGD_STEP, proofs.uniform),
        **ABOUT,
    ),
]
