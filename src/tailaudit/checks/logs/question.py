"""What `tailaudit check` is asked: a typed bound, and how to judge it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tailaudit.audit.bound import Bound, whole_count
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.tails.limits import ALPHA

VARIABLES = ("t", "T", "delta")


@dataclass(frozen=True)
class Question:
    """The options of the command. A log may have a step 0, which is judged only `from_zero`."""

    bound: Bound
    delta: float | None
    alpha: float = ALPHA
    parameters: Mapping[str, float] = field(default_factory=dict)
    horizon: int | None = None
    from_zero: bool = False
    sure: Formula | None = None
    least: Formula | None = None
    logged_only: bool = False
    allow_copies: bool = False

    def __post_init__(self) -> None:
        # From 1/2 on, the lower limit could exceed the upper one.
        if not 0 < self.alpha < 0.5:
            raise InputError(f"--alpha must lie strictly between 0 and 0.5, not {self.alpha:g}")

    @property
    def first_step(self) -> int:
        return 0 if self.from_zero else int(self.bound.first_step)

    @property
    def is_lower(self) -> bool:
        """Whether the quantity is claimed to be at least the bound."""
        return self.bound.side == "lower"

    @property
    def edge(self) -> Formula | None:
        """What holds surely on the bound's own side."""
        return self.least if self.is_lower else self.sure

    @property
    def formula(self) -> Formula:
        return Formula(str(self.bound.formula), None)

    def value(self, formula: Formula, t: np.ndarray, T: int | None = None) -> np.ndarray:
        """`formula` at these steps. Without a horizon, T is read as t."""
        given = {"t": t, "T": t if T is None else T, "delta": self.delta or 1.0}
        return np.broadcast_to(formula(**given, **self.parameters), t.shape)

    def finite(self, formula: Formula, t: np.ndarray, T: int) -> np.ndarray:
        """`formula` at steps that are judged, where it must be a finite number."""
        values = self.value(formula, t, None if self.bound.event == "each" else T)
        if not (finite := np.isfinite(values)).all():
            at = int(finite.argmin())
            later = f"; start later with --from {int(t[at]) + 1}" if finite[at:].any() else ""
            raise InputError(f"{formula.text!r} is {values[at]} at t = {int(t[at])}{later}")
        return values


def step_from(option: str, given: int | str, values: Mapping[str, float]) -> int:
    """A step, or a formula in these values that is rounded up to one."""
    if isinstance(given, int):
        return given
    step = float(Formula(f"ceil({Formula(given, values).text})", values)(**values))
    return whole_count(option, max(step, 1) if math.isfinite(step) else step)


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
