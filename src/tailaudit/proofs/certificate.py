"""A bound, with every choice that its proof needs. docs/certify.md describes the format."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, ValidationError

from tailaudit.base.errors import InputError
from tailaudit.base.storage import read_json, write_json
from tailaudit.proofs.process import Frozen, Inequality, Process, Step

MAX_BLOCKS = 10_000

Event = Literal["last", "uniform"]
Probability = Annotated[float, Field(gt=0, lt=1)]


class Interval(Frozen):
    """One use of Proposition C.3: X_end <= level, at the price `delta`."""

    end: Step
    level: float
    delta: Probability
    inequality: Inequality


class Recipe(Frozen):
    """The paper's route. The certificate's ceilings are its thresholds."""

    route: Literal["recipe"] = "recipe"
    intervals: list[Interval] = Field(max_length=MAX_BLOCKS)


class Exponential(Frozen):
    """Ville's inequality for exp(X_t / y_t), where y starts at exp(log_scale)."""

    route: Literal["exponential"] = "exponential"
    log_scale: float


class Convex(Frozen):
    """Convex test functions, which the checker rebuilds from the ceilings.

    Near a ceiling their nodes lie `cells_per_radius` to the radius of the noise. Where one must be
    raised to reach 1 at the ceiling, it is raised from `ramp` radii below.
    """

    route: Literal["convex"] = "convex"
    cells_per_radius: float = Field(ge=1, le=1000)
    ramp: float = Field(ge=0.01, le=1000)


class Reach(Frozen):
    """Runs have tested a profile up to this step, and can tell this chance from 0."""

    horizon: Step
    delta: Probability


class StoredProof(Frozen):
    """What every certificate can do."""

    def write(self, path: Path | str) -> None:
        """Store it as JSON, with a version and a checksum."""
        write_json(Path(path), "certificate", self.model_dump(mode="json"))

    @classmethod
    def read(cls, path: Path | str, *, check: bool = True) -> Self:
        """Read without judging the proof. `check=False` skips the file's checksum."""
        try:
            return cls.model_validate(read_json(Path(path), "certificate", check=check))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ascii(".".join(map(str, problem["loc"]))[:80])
            message = f"{path} is not a valid certificate: {place}: {problem['msg']}"
            raise InputError(" ".join(message.split())) from None


class Certificate(StoredProof):
    """With probability at least 1 - delta, X_horizon <= bound and X stays under every ceiling.

    `ceilings[j]` covers the steps from `steps[j]` to `steps[j + 1]`, both included; None claims
    nothing. `event` says whether the search made `bound` or the ceilings small.

    All of that holds only if the profile does. `standing` and `reason` record how far it was known
    to when the file was written, and `tested` the reach of its test. No proof depends on them.
    """

    process: Process
    horizon: Annotated[Step, Field(ge=1)]
    delta: Probability
    event: Event
    bound: float
    proof: Annotated[Recipe | Exponential | Convex, Field(discriminator="route")]
    initial: float
    steps: list[Step] = Field(min_length=1, max_length=MAX_BLOCKS + 1)
    ceilings: list[float | None] = Field(max_length=MAX_BLOCKS)
    standing: str = "conditional"
    tested: Reach | None = None
    reason: str = "The bound is conditional on the profile, which was not checked."

    def bound_at(self, t: ArrayLike) -> np.ndarray:
        """The bound on X_t for all these steps at once. It is infinite past the horizon."""
        ceilings = [self.initial, *(np.inf if c is None else c for c in self.ceilings), np.inf]
        before, after = (np.searchsorted(self.steps, t, side) for side in ("left", "right"))
        bound = np.minimum(np.take(ceilings, before), np.take(ceilings, after))
        bound = np.where(np.equal(t, self.horizon), np.minimum(bound, self.bound), bound)
        return np.where(np.greater(t, self.horizon), np.inf, bound)


def shortfall(proved: np.ndarray, claimed: np.ndarray) -> np.ndarray:
    """By step, 1 where the claim is implied; or else the factor by which its size falls short."""
    with np.errstate(all="ignore"):
        factors = np.maximum(1 + (proved - claimed) / np.abs(claimed), 1 + 1e-9)
    return np.where(proved <= claimed, 1, np.nan_to_num(factors, nan=np.inf, posinf=np.inf))
