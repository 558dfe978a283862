"""The claim that a user types: Pr[X > bound] < delta."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tailaudit.audit.evidence import TailTest
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.tails.crossings import Crossings, Event
from tailaudit.tails.curves import Curve, informative_past
from tailaudit.tails.limits import ALPHA

VARIABLES = ("t", "T", "delta")


@dataclass(frozen=True)
class Statement:
    bound: Formula
    delta: float
    event: Event
    alpha: float = ALPHA
    first_step: int = 1
    parameters: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # From 1/2 on, the lower limit could exceed the upper one.
        if not 0 < self.alpha < 0.5:
            raise InputError(f"--alpha must lie strictly between 0 and 0.5, not {self.alpha:g}")

    def evaluate(self, formula: Formula, t: np.ndarray, T: np.ndarray | int) -> np.ndarray:
        """`formula` at these steps, at each of which it must be a finite number."""
        values = self._evaluate(formula, t, T)
        if not (finite := np.isfinite(values)).all():
            at = int(finite.argmin())
            later = f"; start later with --from {int(t[at]) + 1}" if finite[at:].any() else ""
            raise InputError(f"{formula.text!r} is {values[at]} at t = {int(t[at])}{later}")
        return values

    def informative_past(self, horizon: int, sure: Curve) -> int | None:
        """The horizon past this one at which the bound comes below `sure`, if there is one."""
        return informative_past(lambda t: self._evaluate(self.bound, t, t), sure, horizon)

    def test(
        self,
        name: str,
        crossings: Crossings,
        horizon: int,
        *,
        informative: bool = True,
        informative_from: int | None = None,
        is_control: bool = False,
    ) -> TailTest:
        """These crossings as evidence. A test and its control share their `name`."""
        return TailTest.of(
            crossings,
            self.delta,
            self.alpha,
            constant=1.0,
            check=name,
            description=name,
            experiment=name,
            is_control=is_control,
            event=self.event,
            first_step=self.first_step,
            horizon=horizon,
            informative=informative,
            informative_from=informative_from,
        )

    def _evaluate(self, formula: Formula, t: np.ndarray, T: np.ndarray | int) -> np.ndarray:
        return np.broadcast_to(formula(t=t, T=T, delta=self.delta, **self.parameters), t.shape)


def read_parameters(assignments: Sequence[str]) -> dict[str, float]:
    """Each `NAME=VALUE`."""
    parameters: dict[str, float] = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.partition("="))
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or not math.isfinite(value):
            raise InputError(f"--param {assignment!r} is not NAME=NUMBER, as in --param G=2")
        if name in VARIABLES or name in parameters:
            raise InputError(f"--param {assignment!r}: {name} already has a value")
        parameters[name] = value
    return parameters
