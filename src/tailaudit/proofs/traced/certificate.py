"""A bound on a traced step, with its proofs. Checking it involves no search."""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from tailaudit.proofs.certificate import Probability, StoredProof
from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced import backward, quadratic
from tailaudit.proofs.traced.linear import is_dimension_free
from tailaudit.proofs.traced.step import TracedStep
from tailaudit.simulation.progress import Progress

#: The longest horizon of a proof from a step.
MOST_STEPS = 10_000

StepEvent = Literal["last", "uniform", "each"]
StepProof = Annotated[backward.Backward | quadratic.Quadratic, Field(discriminator="route")]


class StepCertificate(StoredProof):
    """With a chance below delta, the step's quantity exceeds `ceilings[t - 1]` at some step t.

    If the `event` is "each", that holds of each step apart. None claims nothing, and `bound` is the
    last ceiling. Each of the `proofs` covers some of the steps. `standing` and `reason` record
    whether the step was a dynamic's own when the file was written, and no proof depends on them.
    """

    step: TracedStep
    horizon: int = Field(ge=1, le=MOST_STEPS)
    delta: Probability
    event: StepEvent
    bound: float | None
    ceilings: list[float | None] = Field(max_length=MOST_STEPS)
    proofs: list[StepProof] = Field(max_length=MOST_STEPS)
    standing: str = "confirmed"
    tested: None = None
    reason: str = "The bound holds for the step that the certificate stores."

    def bound_at(self, t: ArrayLike) -> np.ndarray:
        """The ceilings of these steps. Where there is none, it is infinite."""
        ceilings = [math.inf, *(math.inf if c is None else c for c in self.ceilings), math.inf]
        return np.take(ceilings, np.asarray(t, int), mode="clip")

    @property
    def scope(self) -> str:
        """What it holds for, in words."""
        step, routes = self.step, {proof.route for proof in self.proofs}
        is_free = routes == {"quadratic"} and is_dimension_free(step)
        parts = ["in every dimension" if is_free else "in one dimension"]
        parts += ["for every function that draw.gradient allows"] * bool(step.draws("slope"))
        parts += ["for every noise that draw.bounded allows"] * bool(step.draws("bounded"))
        parts += [
            f"from every {name} in [{step.start[name]:.10g}, {high:.10g}]"
            for name, high in step.start_to.items()
        ]
        return ", ".join(parts)

    def check(self) -> None:
        """Raise ConditionError, naming what fails, unless the proofs are right."""
        if len(self.ceilings) != self.horizon or self.ceilings[-1] != self.bound:
            raise ConditionError("it needs a ceiling for each step, of which the last is the bound")
        ceilings, chances = self.bound_at(np.arange(1, self.horizon + 1)), [0.0]
        is_open, progress = ceilings < np.inf, Progress(f"{self.step.name}: checking the proof")
        for proof in self.proofs:
            if not proof.first <= proof.last <= self.horizon:
                raise ConditionError("a proof covers steps outside the horizon")
            own = self.step, ceilings[: proof.last]
            if isinstance(proof, backward.Backward):
                chances.append(backward.chance(*own, proof, progress))
            else:
                chances.append(quadratic.chance(*own, proof))
            is_open[proof.first - 1 : proof.last] = False
        if is_open.any():
            raise ConditionError(f"no proof covers the ceiling of step {is_open.argmax() + 1:,}")
        chance = max(chances) if self.event == "each" else math.fsum(chances)
        if not chance * (1 + 2.0**-50) < self.delta:
            raise ConditionError(f"the proof gives a chance of {chance:.4g}, and not below delta")
