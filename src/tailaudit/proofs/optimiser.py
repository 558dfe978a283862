"""Search in floating point for the best bound, and return it only once the checker accepts it."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.base.errors import InputError
from tailaudit.proofs import convex, exponential
from tailaudit.proofs.blocks import Blocks
from tailaudit.proofs.certificate import (
    MAX_BLOCKS,
    Certificate,
    Convex,
    Event,
    Exponential,
    Recipe,
)
from tailaudit.proofs.checker import check
from tailaudit.proofs.concentration import deviation
from tailaudit.proofs.improvement import ROOM, Solver
from tailaudit.proofs.plans import Planner, Spacing, score
from tailaudit.proofs.process import MAX_HORIZON, ConditionError, Formulas, Inequality, Process

Route = Literal["best", "recipe", "exponential", "convex"]

SMALLEST_DELTA = 1e-250
# Room for the checker's intervals, which are wider than the search assumes.
_MARGINS = (0.001, 0.004, 0.016, 0.064, 0.25)
_CONVEX_MARGINS = (0.002, 0.007, 0.013, 0.02, 0.03, 0.05, 0.08, 0.13, 0.25, 0.5)
# The convex route visits every step, at a cost that grows like T^1.5.
_CONVEX_BY_DEFAULT = 2000
# A bound is worth a warning if thresholds above the initial bound make it this many times larger.
_INFLATED = 10


class _Found(NamedTuple):
    proof: Recipe | Exponential | Convex
    ceilings: np.ndarray
    bound: float


def certify(
    process: Process,
    horizon: int,
    delta: float,
    event: Event = "last",
    *,
    route: Route = "best",
    inequality: Inequality | None = None,
    plan: Spacing = "optimised",
    shape: Callable[[np.ndarray], ArrayLike] | None = None,
) -> Certificate:
    """The best checked bound, or a ConditionError that says which condition fails and where.

    `inequality` (by default the best on each interval) and `plan` are choices within the paper's
    recipe, so either one selects that route. `shape(t)` asks for a uniform bound that is the least
    multiple of it, and selects the convex route. It warns if the bound is large for want of `sure`.
    """
    _validate(horizon, delta, event=event, route=route, inequality=inequality, plan=plan)
    if inequality or plan != "optimised":
        if route not in ("best", "recipe"):
            raise InputError("an inequality or a plan belongs to the recipe route")
        route = "recipe"
    if shape:
        if route not in ("best", "convex") or event != "uniform":
            raise InputError("a shape belongs to the convex route and the uniform event")
        route = "convex"
    task = _Task(process, int(horizon), delta, event)
    _require_route(task, route)
    if horizon <= process.start:
        return task.checked([process.start], _Found(Recipe(intervals=[]), np.array([]), task.start))
    attempts: list[Callable[[], Certificate]] = []
    if route != "convex":
        attempts.append(partial(_by_blocks, task, route, inequality, plan))
    is_short = horizon - process.start <= _CONVEX_BY_DEFAULT
    if route == "convex" or (route == "best" and is_short and convex.applies(task.formulas)):
        attempts.append(partial(_by_test_functions, task, shape))
    found, obstacles = [], []
    for attempt in attempts:
        try:
            with np.errstate(all="ignore"):
                found.append(attempt())
        except ConditionError as error:
            obstacles.append(error)
    if not found:
        raise obstacles[0]
    best = min(found, key=_score)
    if _is_inflated(task, best):
        warnings.warn(
            f"the thresholds for {process.name} rise to {_ceilings(best).max():.4g} from "
            f"X <= {task.start:.4g}, and the moments grow with them. If X has a bound that "
            "holds on every path, give it as `sure`: the result may be far smaller",
            stacklevel=2,
        )
    return best


class _Task:
    """What is to be certified. X is at most `initial` up to the start, and `start` at it."""

    def __init__(self, process: Process, horizon: int, delta: float, event: Event) -> None:
        self.process, self.horizon, self.delta, self.event = process, horizon, delta, event
        self.formulas = formulas = Formulas(process.at_horizon(horizon))
        self.initial = self.start = float(formulas.floats(["initial"])[0]) * (1 + ROOM)
        if not 0 <= self.initial < math.inf:
            message = f"the initial bound must be finite and at least 0, not {self.initial:g}"
            raise ConditionError(message)
        if "sure" in formulas and horizon >= process.start:
            sure = float(formulas.floats(["sure"], t=process.start)[0])
            self.start = min(self.start, sure * (1 + ROOM))

    @cached_property
    def blocks(self) -> Blocks:
        process = self.process.at_horizon(self.horizon)
        return Blocks(process, process.start, self.horizon, self.event)

    def checked(self, steps: Sequence[int], found: _Found) -> Certificate:
        certificate = Certificate(
            process=self.process,
            horizon=self.horizon,
            delta=self.delta,
            event=self.event,
            bound=found.bound,
            proof=found.proof,
            initial=self.initial,
            steps=list(steps),
            ceilings=[c if math.isfinite(c) else None for c in found.ceilings.tolist()],
        )
        check(certificate)
        return certificate

    def first_accepted(self, steps: np.ndarray, tries: Iterable[_Found]) -> Certificate:
        for found in tries:
            try:
                return self.checked(steps.tolist(), found)
            except ConditionError as error:
                rejection = error
        raise rejection


def _require_route(task: _Task, route: Route) -> None:
    refusal = f"the {route} route does not apply to {task.process.name}: it needs "
    if route == "exponential" and not exponential.applies(task.formulas):
        raise ConditionError(
            refusal + "exponential moments, and a profile whose mean and range do not depend on "
            "a threshold"
        )
    if route == "convex" and not convex.applies(task.formulas):
        raise ConditionError(
            refusal + "the radius of the noise, and a mean that does not depend on a threshold"
        )
    if route == "convex" and task.horizon - task.process.start > MAX_BLOCKS:
        raise ConditionError(f"the convex route takes at most {MAX_BLOCKS:,} steps")


def _by_blocks(
    task: _Task, route: Route, inequality: Inequality | None, plan: Spacing
) -> Certificate:
    """The better of the recipe and the exponential route, which both work on blocks of steps."""
    allowed = [name for name in task.formulas.inequalities if inequality in (None, name)]
    if not allowed and (route == "recipe" or not exponential.applies(task.formulas)):
        raise ConditionError(f"the profile lacks a moment that {inequality or 'the recipe'} needs")
    planners = (
        Planner(Solver(task.blocks, allowed, margin), task.start, task.delta, task.event)
        for margin in _MARGINS
    )
    route = route if allowed else "exponential"
    return task.first_accepted(task.blocks.steps, (_search(p, route, plan) for p in planners))


def _by_test_functions(task: _Task, shape: Callable[[np.ndarray], ArrayLike] | None) -> Certificate:
    forecast = convex.Forecast(
        task.formulas, task.process.start, task.horizon, task.start, task.delta, task.event
    )
    ceilings = forecast.towards_the_end() if task.event == "last" else forecast.along(shape)
    factor = forecast.lowest(ceilings)

    def found(margin: float) -> _Found:
        tops = forecast.capped(ceilings(factor * (1 + margin)))
        return _Found(forecast.proof, np.maximum(tops[:-1], tops[1:]), tops[-1])

    return task.first_accepted(forecast.steps, map(found, _CONVEX_MARGINS))


def _ceilings(certificate: Certificate) -> np.ndarray:
    return np.array([math.inf if c is None else c for c in certificate.ceilings])


def _score(certificate: Certificate) -> float:
    with np.errstate(all="ignore"):
        steps = np.array(certificate.steps)
        return score(steps, _ceilings(certificate), certificate.bound, certificate.event)


@np.errstate(all="ignore")
def _is_inflated(task: _Task, found: Certificate) -> bool:
    """Whether a contracting process would reach far lower levels if X never passed its start."""
    if not isinstance(found.proof, Recipe):
        return False
    blocks, start = task.blocks, task.start
    if not (start > 0 and blocks.log_D[-1] < 0 and blocks.lacks_sure):
        return False
    capped = np.minimum(_ceilings(found), start)
    for interval in found.proof.intervals:
        j = int(np.searchsorted(blocks.steps, interval.end))
        spread = deviation(blocks.moments(0, j, capped[:j]), interval.delta, interval.inequality)
        if interval.level > _INFLATED * (start * np.exp(blocks.log_D[j]) + spread):
            return True
    return False


def _search(planner: Planner, route: Route, plan: Spacing) -> _Found:
    blocks, margin, event = planner.solver.blocks, planner.solver.margin, planner.event
    candidates, obstacle = [], ConditionError("the profile is not finite at some step")
    if route != "recipe" and exponential.applies(blocks.formulas):
        log_scale, ceilings, bound = exponential.search(
            blocks, planner.start, planner.delta, event, margin
        )
        if math.isfinite(log_scale) and math.isfinite(bound):
            candidates.append(_Found(Exponential(log_scale=log_scale), ceilings, bound))
    if route != "exponential":
        try:
            stages = planner.plan(plan)
            proof = Recipe(intervals=[stage.interval for stage in stages])
            ceilings = np.concatenate([stage.ceilings for stage in stages])
            candidates.append(_Found(proof, ceilings, stages[-1].interval.level))
        except ConditionError as error:
            obstacle = error
    if not candidates:
        raise obstacle
    return min(
        candidates, key=lambda found: score(blocks.steps, found.ceilings, found.bound, event)
    )


def _validate(horizon: int, delta: float, **choices: Any) -> None:
    if not (isinstance(horizon, Integral) and 1 <= horizon <= MAX_HORIZON):
        raise InputError(f"the horizon must be a whole number from 1 to {MAX_HORIZON:.0e}")
    if not SMALLEST_DELTA <= delta < 1:
        raise InputError(f"delta must be at least {SMALLEST_DELTA:g} and below 1, not {delta}")
    kinds = {"event": Event, "route": Route, "inequality": Inequality, "plan": Spacing}
    for name, choice in choices.items():
        if choice is not None and choice not in (known := get_args(kinds[name])):
            raise InputError(f"unknown {name} {choice!r}; choose from {', '.join(known)}")
