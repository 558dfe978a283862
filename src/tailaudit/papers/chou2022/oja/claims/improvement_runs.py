"""Simulated intervals that only just meet Lemma D.11's hypotheses. The clock starts at T_0."""

from dataclasses import dataclass

import numpy as np

from tailaudit import Experiment, Settings
from tailaudit.checks import real

from ..dynamic import Oja, OjaInstance, Phases
from .improvement import Interval

# Nearly equal eigenvalues give the most noise for a given lambda / gap^2.
_EIGENVALUES = "0.55", "0.45"


@dataclass(frozen=True)
class Improvement:
    """X starts at A_0, the most that the lemma allows."""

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
