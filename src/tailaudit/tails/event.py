"""The event whose probability is wanted, and a dynamic that keeps watch for it."""

from dataclasses import dataclass

import numpy as np
from flint import ctx, fmpq

from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.tails.crossings import grade
from tailaudit.tails.curves import Curve
from tailaudit.tails.watch import Watch


@dataclass(frozen=True)
class TailEvent:
    """`quantity` exceeds `threshold`, strictly, at some step from `first_step` to `horizon`.

    A threshold that is a function of an array of steps may be infinite, and is then never crossed.
    """

    threshold: Formula | Curve
    first_step: int
    horizon: int
    quantity: str = "X"

    def __post_init__(self) -> None:
        if not 1 <= self.first_step <= self.horizon:
            raise InputError(
                f"the first step must lie from 1 to the horizon {self.horizon}, "
                f"not at {self.first_step}"
            )
        self.bound(np.array([self.first_step, self.horizon], float))

    @classmethod
    def last(cls, horizon: int, threshold: str | float, quantity: str = "X") -> "TailEvent":
        """X_T > threshold."""
        return cls.uniform(horizon, threshold, horizon, quantity)

    @classmethod
    def uniform(
        cls, horizon: int, threshold: str | float, first_step: int = 1, quantity: str = "X"
    ) -> "TailEvent":
        """X_t > threshold for some t. The threshold is a number or a formula in t, as "20/t"."""
        return cls(Formula(str(threshold), ["t"]), first_step, horizon, quantity)

    @property
    def is_last(self) -> bool:
        return self.first_step == self.horizon

    def bound(self, t: np.ndarray) -> np.ndarray:
        if not isinstance(self.threshold, Formula):
            return self.threshold(t)
        values = np.broadcast_to(self.threshold(t=t), t.shape)
        if not np.all(finite := np.isfinite(values)):
            raise self._undefined(int(t[~finite][0]))
        return values

    def exact_bound(self, t: int) -> fmpq:
        """The threshold as written, rounded up so far beyond its last digit that ties stay ties."""
        if not isinstance(self.threshold, Formula):
            return fmpq(*float(self.threshold(np.array([t]))[0]).as_integer_ratio())
        with ctx.workprec(512 + 4 * len(self.threshold.text)):
            interval = self.threshold.enclose(t=t)
            if not interval.is_finite():
                raise self._undefined(t)
            if interval.rad() > 1e-100 * (1 + abs(interval.mid())):
                raise InputError(f"the threshold jumps at t = {t}, so ties cannot be decided")
            # A fixed denominator keeps the rational small even for exp(-1e9).
            scale = 2**4096
            mantissa, exponent = (interval.upper() * scale).floor().upper().man_exp()
        return fmpq(mantissa * 2**exponent, scale)

    @property
    def _text(self) -> str:
        return self.threshold.text if isinstance(self.threshold, Formula) else "bound(t)"

    def _undefined(self, t: int) -> InputError:
        return InputError(f"the threshold {self._text} is not a finite number at t = {t}")

    def __str__(self) -> str:
        if self.is_last:
            return f"{self.quantity}_{self.horizon} > {self._text}"
        steps = f"from {self.first_step} to {self.horizon}"
        return f"{self.quantity}_t > {self._text} for some t {steps}"


@dataclass(frozen=True)
class Watched(Watch):
    """`dynamic`, observed as the event's quantity and its highest "grade" so far."""

    dynamic: Dynamic
    event: TailEvent

    def __post_init__(self) -> None:
        object.__setattr__(self, "batch_size", self.dynamic.batch_size)
        object.__setattr__(self, "first_step", self.event.first_step)
        object.__setattr__(self, "quantity", self.event.quantity)
        known = self.dynamic.observe(self.dynamic.init(1))
        if self.quantity not in known:
            raise InputError(
                f"there is no quantity '{self.quantity}'; choose from {', '.join(known)}"
            )

    def bound(self, t: np.ndarray) -> np.ndarray:
        return self.event.bound(t)

    def level(self, values: np.ndarray, bound: float) -> np.ndarray:
        return grade(values, bound)

    def observe(self, state: State) -> Observed:
        now = super().observe(state)
        return {"height": now["height"], "grade": now["level"].astype(np.int64)}
