"""One instance held against a bound c shape(t), and the constant that it forces."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.base.errors import InputError
from tailaudit.checks.tightness.results import Forced
from tailaudit.proofs.certificate import Certificate
from tailaudit.tails.ladder import Ratio, needed_constant
from tailaudit.tails.quantiles import quantile_limits, quantile_of
from tailaudit.tails.split import REPETITIONS

_FEWEST_BEYOND = 100


@dataclass(frozen=True)
class Contender:
    """An instance, held against a bound up to the step `T` and at one `delta`.

    The formula takes its names from `parameters`, and from what the `dynamic` `supplies`.
    """

    label: str
    dynamic: Any
    T: int
    delta: float
    parameters: Mapping[str, Any]
    supplies: Callable[[Any], Mapping[str, float]]
    bound: Bound
    given: str = ""

    def rival(
        self, label: str, dynamic: Any, T: int | None = None, **parameters: float
    ) -> "Contender":
        """Another instance against the same bound, by default at the same horizon."""
        return replace(self, label=label, dynamic=dynamic, T=T or self.T, parameters=parameters)

    def outside(self, label: str, given: str) -> "Contender":
        """As one that the certificate does not cover, since it takes what `given` names."""
        return replace(self, label=label, given=given)

    @cached_property
    def values(self) -> dict[str, Any]:
        """Of every name in the formula but t."""
        return {**self.parameters, **self.supplies(self.dynamic), "T": self.T, "delta": self.delta}

    @property
    def first_step(self) -> int:
        """Any event but a uniform one is judged at T alone."""
        first = self.bound.plain_first_step("a tightness table")
        return first if self.bound.event == "uniform" else self.T

    def shape(self, t: np.ndarray) -> np.ndarray:
        """The bound at these steps, with the constant 1."""
        return np.broadcast_to(self.bound.at(**self.values, t=t) / self.bound.constant, np.shape(t))

    def certified_by(self, certificate: Certificate) -> float:
        """The least c for which the certificate gives X_t <= c shape(t) at every judged step."""
        t = np.arange(self.first_step, self.T + 1)
        return float(np.max(certificate.bound_at(t) / self.shape(t.astype(float))))

    def hardness(self, runs: int, *, seed: int, name: str, threads: int = 1) -> float:
        """Roughly the constant that it needs. Windows alone rank instances well enough."""
        ratio = replace(self._ratio, precision=np.inf)
        ratios = ratio.ratios(runs, seed=seed, name=name, threads=threads)
        return float(quantile_of(ratios, 1 - self.delta))

    def forced(self, runs: int, *, seed: int, name: str, threads: int = 1) -> Forced:
        """By plain sampling where enough runs pass the quantile, and by splitting beyond."""
        estimate: float | None
        if is_sampled := runs * self.delta >= _FEWEST_BEYOND:
            ratios = self._ratio.ratios(runs, seed=seed, name=name, threads=threads)
            lower = max(0.0, float(quantile_limits(ratios, 1 - self.delta)[0]))
            estimate = float(quantile_of(ratios, 1 - self.delta))
        else:
            tails = self._ratio.tails(self.delta, runs, seed=seed, name=name, threads=threads)
            lower, estimate = needed_constant(tails, self.delta)
        return Forced(
            instance=self.label,
            method="sample" if is_sampled else "split",
            horizon=self.T,
            runs=runs if is_sampled else runs - runs % REPETITIONS,
            lower=lower,
            estimate=estimate,
            is_certified=not self.given,
            given=self.given,
        )

    @property
    def _ratio(self) -> Ratio:
        """It asks for the bound in every window, and a table is quicker than the formula."""
        first, quantity = self.first_step, self.bound.quantity
        shape = self.shape(np.arange(first, self.T + 1.0))
        if not np.all(shape > 0):
            step = first + np.argmin(shape > 0)
            raise InputError(
                f"the bound is not positive at t = {step} and delta = {self.delta:g}, so no "
                "constant is forced there; start it later with first_step"
            )
        return Ratio(self.dynamic, lambda t: shape[t.astype(int) - first], first, self.T, quantity)
