"""Exact laws of the instances whose X_t is a multiple of S_t^2, for a walk S on the integers.

Probabilities are natural logarithms throughout, so that none underflows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import arb, ctx, fmpq

from tailaudit.base.errors import InputError
from tailaudit.tails.event import TailEvent

LONGEST_BINOMIAL = 10**12
#: The longest horizon of a law that is found step by step.
LONGEST_RECURSION = 100_000
_LOG_2 = math.log(2)


@dataclass(frozen=True)
class Walk:
    """X_t = unit(t) S_t^2. S starts at 0 and moves by +-1: always, or while k |S_t| <= t."""

    unit: Callable[[int], fmpq]
    k: int | None = None

    def log_tail(self, event: TailEvent) -> float:
        if event.is_last and self.k is None:
            return _log_binomial_tail(event.horizon, self._least_above(event, event.horizon))
        return self._recursion(event.horizon, event)[1]

    def law(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """The values that X_T takes, ascending, and the log-probability of each."""
        log_p, _ = self._recursion(horizon, None)
        taken = np.flatnonzero(log_p > -np.inf)
        return float(self.unit(horizon)) * taken.astype(float) ** 2, log_p[taken]

    def quantile(self, horizon: int, delta: float) -> float:
        """The least x with Pr[X_T > x] <= delta."""
        values, log_p = self.law(horizon)
        at_least = np.logaddexp.accumulate(log_p[::-1])[::-1]
        return float(values[np.sum(at_least[1:] > math.log(delta) + 1e-12)])

    def _least_above(self, event: TailEvent, t: int) -> int:
        """The least |S_t| that puts X_t above the threshold."""
        square = event.exact_bound(t) / self.unit(t)
        return 0 if square < 0 else math.isqrt(int(square.floor())) + 1

    def _recursion(self, horizon: int, event: TailEvent | None) -> tuple[np.ndarray, float]:
        """log Pr[|S_T| = s and no crossing] for each s, and log Pr[a crossing]."""
        if horizon > LONGEST_RECURSION:
            raise InputError(
                f"this exact law reaches a horizon of {LONGEST_RECURSION:,}; "
                "use --method sample or --method split"
            )
        log_p, crossed = np.zeros(1), -np.inf
        for t in range(1, horizon + 1):
            moving = len(log_p) if self.k is None else min(len(log_p), (t - 1) // self.k + 1)
            half = log_p[:moving] - _LOG_2
            half[0] = log_p[0]  # From 0, both moves lead to |S| = 1.
            after = np.full(max(len(log_p), moving + 1), -np.inf)
            after[moving : len(log_p)] = log_p[moving:]
            after[: moving - 1] = half[1:]
            np.logaddexp(after[1 : moving + 1], half, out=after[1 : moving + 1])
            log_p = after
            if event and t >= event.first_step:
                least = min(self._least_above(event, t), len(log_p))
                crossed = np.logaddexp.reduce(log_p[least:], initial=crossed)
                log_p = log_p[:least]
                if not least:
                    return log_p, 0.0
        return log_p, min(0.0, float(crossed))


def _log_binomial_tail(T: int, least: int) -> float:
    """log Pr[|2 B - T| >= least] for B binomial(T, 1/2)."""
    if T > LONGEST_BINOMIAL:
        raise InputError(f"the exact binomial law reaches a horizon of {LONGEST_BINOMIAL:.0e}")
    if least <= T % 2:
        return 0.0
    if least > T:
        return -math.inf
    first = (T + least + 1) // 2
    with ctx.workprec(128):
        factorials = arb(T + 1).lgamma() - arb(first + 1).lgamma() - arb(T - first + 1).lgamma()
        log_first = float(factorials - (T - 1) * arb(2).log())
    # Ten standard deviations further out, the terms have fallen by e^-50 at least.
    b = np.arange(first, min(T, first + 5 * math.isqrt(T) + 50), dtype=float)
    ratios = np.cumsum(np.log1p((T - 2 * b - 1) / (b + 1)))
    return min(0.0, log_first + math.log1p(np.exp(ratios).sum()))
