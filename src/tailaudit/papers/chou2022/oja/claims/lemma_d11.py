"""Lemma D.11: from X_{T_0} <= A_0, X_t stays below a threshold that contracts, up to T_1."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from tailaudit import Bound, Claim, Experiment, Reading, Settings, Study
from tailaudit.checks import Exact, Fact, Replay, Witness, rational, real, sampled, show

from ..dynamic import Oja, OjaInstance, Phases
from ..setting import START
from .improvement import Interval, needed_share
from .lemma_d9 import LEMMA_D9

THRESHOLD = Bound("(1 - gamma)^(t - T_0)*Lambda", event="uniform")
# Nearly equal eigenvalues give the most noise for a given lambda / gap^2.
_EIGENVALUES = "0.55", "0.45"


@dataclass(frozen=True)
class Improvement:
    """A simulated interval that only just meets the hypotheses, from X = A_0 and with T_0 = 0."""

    name: str
    delta: str
    threshold: str
    a0: str
    a1: str
    gamma: str
    steps: int

    def hypotheses(self, cap: int) -> dict[str, bool]:
        first, second = map(real, _EIGENVALUES)
        ell = -real(self.delta).log()
        interval = Interval(
            first, first - second, real(self.gamma), self.steps, ell, real(self.threshold)
        )
        return interval.hypotheses(real(self.a0), real(self.a1), cap)

    def describe(self) -> str:
        return (
            f"eigenvalues {' and '.join(_EIGENVALUES)}, $delta' = {self.delta}$, $Lambda = "
            f"{self.threshold}$, $A_0 = {self.a0}$, $A_1 = {self.a1}$, $gamma = {self.gamma}$ and "
            f"{self.steps:,} steps"
        )

    def experiments(self, settings: Settings) -> list[Experiment]:
        return [self._experiment(settings, sign) for sign in (1, -1)]

    def _experiment(self, settings: Settings, sign: int) -> Experiment:
        gamma = float(self.gamma)

        def build() -> Oja:
            instance = OjaInstance(np.array(_EIGENVALUES, float), np.sqrt([[float(self.a0)]]))
            eta = gamma / (2 * instance.gap)
            return Oja(instance, Phases(np.array([self.steps]), np.array([eta])), sign)

        flipped = sign < 0
        return Experiment(
            f"oja-interval-{self.name}" + "-minus" * flipped,
            build,
            horizon=self.steps,
            runs=settings.pick(quick=192, default=192, full=16_384),
            step_cost=1.5,
            label=f"Oja at Lambda = {self.threshold}" + ", sign flipped" * flipped,
            parameters={"Lambda": float(self.threshold), "gamma": gamma, "T_0": 0},
            deltas=[float(self.delta)],
            is_control=flipped,
        )


ORDINARY = Improvement(
    "ordinary", "0.1", "0.25", a0="0.22525", a1="0.2251", gamma="3.1e-7", steps=340_000
)
EDGE = Improvement("edge", "0.5", "2", a0="1", a1="0.95", gamma="5.35e-5", steps=14_100)


def two_steps(
    v: str, z: str, y: str, eta: str, threshold: str, a0: str, a1: str, delta: str
) -> Replay:
    top, rest, start, step = map(rational, (v, z, y, eta))
    lam, gap = top**2, top**2 - rest**2
    gamma = 2 * step * gap

    def after(y: fmpq) -> list[fmpq]:
        """The ratio of the entries of (I + eta x x^T) (1, y), for each sample."""
        rows = ((w, step * (top + w * y)) for w in (rest, -rest))
        return [(y + w * row) / (1 + top * row) for w, row in rows]

    given = [first for first in after(start) if first**2 <= rational(a0)]
    ends = [second**2 for first in given for second in after(first)]
    exact = {"gamma": Fraction(str(gamma)), "Lambda": Fraction(threshold)}
    bound = rational(str(THRESHOLD.symbolic(t=2, T_0=1, **exact)))
    chance = rational(sum(x > bound for x in ends)) / max(1, len(ends))
    ell = -real(delta).log()
    interval = Interval(real(lam), real(gap), real(gamma), 1, ell, real(threshold))
    return Replay(
        hypotheses={"$x$ is on the unit sphere, and $gap > 0$": lam + rest**2 == 1 and gap > 0}
        | {"$X_0 <= 1$ and $eta <= 1/10$": start**2 <= 1 and step <= rational("0.1")}
        | {"$X_1 <= A_0$ has positive probability": bool(given)}
        | interval.hypotheses(real(a0), real(a1)),
        observed=(
            f"given $X_1 <= A_0$, $X_2$ is at least {show(min(ends, default=0))}, and above $(1 - "
            f"gamma) Lambda = {show(bound)}$ with probability {chance}"
        ),
        claimed=f"a probability below {delta}",
        violated=chance >= rational(delta),
    )


def freedman() -> dict[str, bool]:
    share = needed_share(cap=real(2), ell=real(2).log())
    step = f"the deviation needs at most {show(share, 3)} of Delta's first term"
    return {step: share < 1}


def _at_the_edge(settings: Settings) -> list[Experiment]:
    return [] if settings.scale == "quick" else EDGE.experiments(settings)


SATISFIABLE = Exact(
    "hypotheses-can-be-met",
    f"The hypotheses hold with {ORDINARY.describe()}.",
    lambda: ORDINARY.hypotheses(cap=1),
    shows="part",
)
DERIVED = Exact(
    "freedman",
    "For every $delta' <= 1/2$ and $Lambda <= 2$: Freedman's inequality, with a moment profile "
    "derived for that range in place of Lemma D.9, which stops at $Lambda = 0.01$.",
    freedman,
    shows="part",
    assumes=[Fact.CAUCHY_SCHWARZ, Fact.FREEDMAN],
)
SIMULATED = sampled(
    "ordinary-delta", THRESHOLD, Study(experiments=ORDINARY.experiments, sure=START)
)
_CONCLUSION = (
    f"given $X_{{T_0}} <= A_0$, $$Pr[exists T_0 < t <= T_1: X_t > {THRESHOLD.formula}] < delta'$$"
)

CLAIMS = [
    Claim(
        id="lemma-d.11",
        place="Lemma D.11, section D.3.1",
        title="One interval of improvement for Oja's algorithm",
        printed=Reading(
            "For $delta' > 0$ and $Lambda <= 1$: if $A_0 + Delta < Lambda$ and $(1 - gamma)^(T_1 - "
            f"T_0) Lambda < A_1 < A_0$, then {_CONCLUSION}.",
            [
                SATISFIABLE,
                Witness(
                    "two-steps",
                    "$x = ({v}, +-{z})$, $W_0 = (1, {y})$ and $eta = {eta}$, so that one of the "
                    "two samples makes $X_1$ zero. $T_0 = 1$, $T_1 = 2$, $Lambda = {threshold}$, "
                    "$A_0 = {a0}$, $A_1 = {a1}$ and $delta' = {delta}$.",
                    two_steps,
                    {"v": "4/5", "z": "3/5", "y": "-12/259", "eta": "0.1", "threshold": "0.002"}
                    | {"a0": "0.00195", "a1": "0.0019", "delta": "0.999999999"},
                ),
                DERIVED,
                SIMULATED,
            ],
        ),
        repaired=Reading(
            f"The same for $delta' <= 1/2$: {_CONCLUSION}. It then also holds for $Lambda <= 2$, "
            "for $T_0 = 0$ and with $(1 - gamma)^(T_1 - T_0) Lambda = A_1$, as the proof of "
            "Theorem D.2 needs.",
            [
                DERIVED,
                SATISFIABLE,
                SIMULATED,
                Exact(
                    "edge-hypotheses",
                    f"The hypotheses hold with {EDGE.describe()}.",
                    lambda: EDGE.hypotheses(cap=2),
                    shows="part",
                ),
                sampled(
                    "edge-of-the-range", THRESHOLD, Study(experiments=_at_the_edge, sure=START)
                ),
            ],
        ),
        impact="corner",
        failure=(
            "$Delta$ folds the drift into a multiple of $log(1/delta')$, so it is too small when "
            "$delta'$ is near 1. The paper uses only $delta' < 1/2$."
        ),
        rests_on=["lemma-d.3", *LEMMA_D9, "lemma-2.1", "proposition-c.3"],
        notes=[
            "The lemma does not define $gamma$. As in Lemma D.9, $eta_t = gamma / (2 gap)$.",
            "The proof applies Lemma D.9 with $Lambda$ up to 1, though that is stated up to 0.01, "
            "and its mean bound can fail by a factor near 2 at $Lambda = 1$. $Delta$ absorbs that.",
        ],
    )
]
