"""Choose a route for a traced step, and search it for the least bound or for a claimed one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any, Literal

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.proofs.certificate import shortfall
from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced.backward_search import BackwardRoute
from tailaudit.proofs.traced.certificate import MOST_STEPS, StepCertificate, StepEvent
from tailaudit.proofs.traced.quadratic_search import QuadraticRoute
from tailaudit.proofs.traced.replay import require_same
from tailaudit.proofs.traced.step import TracedStep, UnprovableError
from tailaudit.proofs.traced.tracer import trace
from tailaudit.simulation.dynamic import Dynamic

StepRoute = Literal["best", "quadratic", "backward"]
_Route = BackwardRoute | QuadraticRoute
NO_PROOF = "the search finds no proof; the state may spread too far for this delta"
# Of delta, which leaves room for the rounding of a sum of chances.
_SHARE = 1 - 1e-9
# A claim about each step is proved on windows, each of which ends this much later than it starts.
_WINDOW_RATIO = 1.3
# Windows are halved until their proofs have so many steps in all.
_MOST_HALVING_STEPS = 40_000


def require_horizon(horizon: int) -> None:
    """Refuses one that is too long for a proof from the step."""
    if not (isinstance(horizon, Real) and float(horizon) >= 1 and horizon % 1 == 0):
        raise InputError(f"the horizon must be a whole number of steps, not {horizon!r}")
    if horizon > MOST_STEPS:
        raise UnprovableError(
            f"a proof from the step reaches T = {MOST_STEPS:,}, and not {horizon:,}; for more, "
            "state a process"
        )


def certify_step(
    dynamic: Dynamic, horizon: int, delta: float, event: str = "last", *, quantity: str = "X"
) -> StepCertificate:
    """A checked bound on a `CompiledDynamic`'s quantity, from its step alone.

    The `event` "last" makes it low at the horizon, and "uniform" at every step at once.
    """
    require_horizon(horizon)
    require_same(step := trace(dynamic, quantity), dynamic, int(horizon))
    return least_bound(step, int(horizon), delta, event)


def least_bound(
    step: TracedStep, horizon: int, delta: float, event: str = "last", route: StepRoute = "best"
) -> StepCertificate:
    """A checked certificate, with a low ceiling at the horizon or, if `uniform`, at every step."""
    if event not in ("last", "uniform") or not (isinstance(delta, Real) and 1e-250 <= delta < 1):
        raise InputError('the event must be "last" or "uniform", and delta from 1e-250 to below 1')
    for each in _routes(step, horizon, route):
        if found := _lowest(each, delta, event):
            return _certificate(step, horizon, delta, event, [found])
    raise ConditionError(NO_PROOF)


def nearest_to(
    step: TracedStep, claimed: np.ndarray, delta: float, event: StepEvent
) -> StepCertificate:
    """A checked certificate with these ceilings, by step, or with higher ones where it must be."""
    for route in _routes(step, len(claimed), "best"):
        parts = [whole := _scaled(route, claimed, range(len(claimed)), delta)]
        if whole.factor > 1 and event == "each":
            parts = _by_windows(route, claimed, delta)
        elif whole.factor > 1 and event == "uniform" and (own := _lowest(route, delta, event)):
            # One multiple of the claim implies it nowhere. A shape of the route's own may in part.
            factors = shortfall(own.ceilings, claimed)
            parts = [own] if factors.min() <= 1 and factors.max() <= 1.5 * whole.factor else parts
        if any(part.proofs for part in parts):
            return _certificate(step, len(claimed), delta, event, parts)
    raise ConditionError(NO_PROOF)


@dataclass(frozen=True)
class _Part:
    """Proofs for the steps with these indices, and their ceilings."""

    steps: range
    factor: float
    ceilings: np.ndarray
    proofs: Sequence[Any] = ()


def _routes(step: TracedStep, horizon: int, name: StepRoute) -> Iterator[_Route]:
    """Only the quadratic one covers a gradient in every dimension. The other is the sharper."""
    require_horizon(horizon)
    kinds: dict[str, type[_Route]] = {"quadratic": QuadraticRoute, "backward": BackwardRoute}
    order = list(kinds) if step.draws("slope") else list(reversed(kinds))
    causes = {}
    for each in (wanted := [each for each in order if name in ("best", each)]):
        try:
            route = kinds[each](step, horizon)
        except UnprovableError as error:
            causes[each] = "it is not linear: " * (each == "quadratic") + str(error)
        else:
            yield route
    if len(causes) == len(wanted):
        raise UnprovableError(
            f"no route takes the step: {'; and '.join(sorted(causes.values())[::-1])}"
        )


def _lowest(route: _Route, delta: float, event: str) -> _Part | None:
    rest, shape = route.guess(delta * _SHARE, event)
    if event == "last":
        shape[:-1] = np.inf
    found = route.fit(rest, shape, delta * _SHARE)
    return found and _Part(range(len(shape)), found[0], _ceilings(rest, found[0], shape), found[1])


def _scaled(route: _Route, claimed: np.ndarray, steps: range, delta: float) -> _Part:
    """The claim on these steps, raised by the least multiple of its size that can be proved."""
    shape, own = np.full(steps.stop, np.inf), claimed[steps.start : steps.stop]
    shape[steps.start :] = np.where(own > -np.inf, np.abs(own), np.inf)
    rest = np.where(shape < np.inf, 2 * np.minimum(claimed[: steps.stop], 0), 0)
    if (shape == np.inf).all():
        return _Part(steps, 1, shape[steps.start :])
    if not (found := route.fit(rest, shape, delta * _SHARE, enough=1)):
        return _Part(steps, math.inf, np.full(len(steps), np.inf))
    factor = max(1.0, found[0])
    return _Part(steps, factor, _ceilings(rest, factor, shape)[steps.start :], found[1])


def _by_windows(route: _Route, claimed: np.ndarray, delta: float) -> list[_Part]:
    """A bound on all the steps of a window at once bounds each of them."""
    ends = [len(claimed)]
    while ends[0]:
        ends.insert(0, int(ends[0] / _WINDOW_RATIO))
    parts = [_scaled(route, claimed, range(*pair), delta) for pair in pairwise(ends)]
    spent = 0
    while (worst := max(parts, key=lambda part: part.factor)).factor > 1:
        first, last = worst.steps.start, worst.steps.stop
        if len(worst.steps) == 1 or (spent := spent + 3 * last) > _MOST_HALVING_STEPS:
            break
        if _scaled(route, claimed, range(last - 1, last), delta).factor > 1:
            break  # No window is short enough.
        parts.remove(worst)
        middle = (first + last) // 2
        parts += [
            _scaled(route, claimed, range(*p), delta) for p in pairwise((first, middle, last))
        ]
    return sorted(parts, key=lambda part: part.steps.start)


def _ceilings(rest: np.ndarray, factor: float, shape: np.ndarray) -> np.ndarray:
    return np.where(shape < np.inf, rest + factor * np.where(shape < np.inf, shape, 0), np.inf)


def _certificate(
    step: TracedStep, horizon: int, delta: float, event: Any, parts: Sequence[_Part]
) -> StepCertificate:
    ceilings = [c if c < math.inf else None for part in parts for c in part.ceilings.tolist()]
    certificate = StepCertificate(
        step=step,
        horizon=horizon,
        delta=delta,
        event=event,
        bound=ceilings[-1],
        ceilings=ceilings,
        proofs=[proof for part in parts for proof in part.proofs],
    )
    certificate.check()
    return certificate
