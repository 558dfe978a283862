"""A probability bound, judged on sampled runs and on a sabotaged control."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.bounds import bound_key
from tailaudit.audit.claim import Arrays, Check, Context
from tailaudit.audit.evidence import Evidence, TailTest
from tailaudit.base.settings import Settings
from tailaudit.simulation.dynamic import Observed
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.limits import Request
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import available_threads, simulate
from tailaudit.simulation.runs import Runs, checkpoints
from tailaudit.tails.counting import Counter
from tailaudit.tails.crossings import Event
from tailaudit.tails.curves import Curve, informative_past, informative_steps
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.quantiles import read_tails
from tailaudit.tails.room import shrinking

#: A bound as a function of the steps and delta.
BoundFunction = Callable[[np.ndarray, float], np.ndarray]


@dataclass(frozen=True)
class Case:
    """One experiment under a bound.

    `bound(t, ell)` takes an array of steps and ell = log(1/delta). `sure(t)` is what holds surely
    on this instance: the bound is informative below it. A control is a sabotaged dynamic that
    must break the bound.

    `share(t, ell, observed)` is for a bound that depends on the path: see `Counter`. Where a claim
    goes on past the horizon, `at_horizon(t, ell)` is its bound at t if t were the horizon, and
    the test warns of runs that gain on it.
    """

    label: str
    experiment: Experiment
    bound: BoundFunction
    sure: Callable[[np.ndarray], np.ndarray | float]
    deltas: Sequence[float]
    is_control: bool = False
    share: Callable[[np.ndarray, float, Observed], np.ndarray] | None = None
    at_horizon: BoundFunction | None = None

    def bound_at(self, delta: float) -> Curve:
        return partial(_on_steps, lambda t: self.bound(t, -math.log(delta)))

    def sure_at(self, t: np.ndarray) -> np.ndarray:
        return _on_steps(self.sure, t)


@dataclass(frozen=True)
class TailBound(Check):
    """Pr[quantity > bound] < delta, for the bound's leading `constant`.

    A `last` event is judged at each step from `first_step` on, or only at the horizon;
    a `uniform` event takes in every step from `first_step` on. Runs cannot refute a statement
    that says "there is a schedule" or "for large enough T": clear `can_refute` for those.
    `spare_seconds` may be spent on making counts and constants exact where the verdict is clear.
    A bound that `reads` other jobs' outputs is tabulated as it is judged, and not stored.
    """

    name: str
    event: Event
    constant: float
    cases: Callable[[Settings], Sequence[Case]]
    quantity: str = "X"
    first_step: int = 1
    only_at_horizon: bool = False
    can_refute: bool = True
    spare_seconds: float = 0
    reads: Sequence[Path] = ()
    constant_name: str = ""

    @property
    def has_bounds(self) -> bool:
        return not self.reads

    def inputs(self, settings: Settings) -> Sequence[Path]:
        return self.reads

    def experiments(self, settings: Settings) -> list[Experiment]:
        return [case.experiment for case in self.cases(settings)]

    def bounds(self, settings: Settings) -> dict[str, Arrays]:
        return {
            bound_key(self.name, case.experiment.name, delta): self._tabulate(case, delta)
            for case in self.cases(settings)
            for delta in case.deltas
        }

    def run(self, context: Context) -> list[Evidence]:
        evidence: list[Evidence] = []
        for case in self.cases(context.settings):
            runs = case.experiment.read_runs(context.settings)
            _, about = read_tails(case.experiment.tails_path(context.settings))
            rates = about["rates"][self.quantity]
            fitted = {"rate_in_t": rates["t"], "rate_in_log_delta": rates["log_delta"]}
            for delta in case.deltas:
                key = bound_key(self.name, case.experiment.name, delta)
                table = self._tabulate(case, delta) if self.reads else context.bounds[key]
                known = self._known_counts(case, delta, context.settings)
                test = self._test(case, delta, runs, table, context.settings, known)
                evidence.append(test.model_copy(update=fitted))
        return evidence

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        """Simulate the stored test's experiment afresh, from the seed."""
        if not isinstance(stored, TailTest):
            return None
        for case in self.cases(settings):
            experiment = case.experiment
            if experiment.name == stored.experiment and stored.delta in case.deltas:
                dynamic, count = experiment.build(), experiment.runs * settings.runs_factor
                Request.of(
                    experiment.name,
                    dynamic,
                    count,
                    experiment.horizon,
                    step_cost=experiment.step_cost,
                ).check("rebuild the result with snakemake instead")
                runs = simulate(
                    dynamic,
                    checkpoints(experiment.horizon),
                    range(count),
                    seed=settings.seed,
                    name=experiment.name,
                    threads=available_threads(),
                )
                table = self._tabulate(case, stored.delta)
                return self._test(case, stored.delta, runs, table, settings)
        return None

    def counter(self, case: Case, delta: float) -> Counter:
        first = case.experiment.horizon if self.only_at_horizon else self.first_step
        own, ell = case.share, -math.log(delta)
        share = (lambda t, observed: own(t, ell, observed)) if own else None
        bound = case.bound_at(delta)
        return Counter(bound, self.event, first, self.quantity, share, may_diverge=case.is_control)

    def _tabulate(self, case: Case, delta: float) -> Arrays:
        table = self.counter(case, delta).tabulate(checkpoints(case.experiment.horizon))
        return table | {"sure": case.sure_at(table["t"])}

    def _known_counts(self, case: Case, delta: float, settings: Settings) -> dict[str, Any] | None:
        """The fields that counting would give, where another job has stored them."""
        return None

    def _test(
        self,
        case: Case,
        delta: float,
        runs: Runs,
        table: Arrays,
        settings: Settings,
        known: dict[str, Any] | None = None,
    ) -> TailTest:
        experiment, counter = case.experiment, self.counter(case, delta)
        rerun = Rerun(cache(experiment.build), settings.seed, experiment.name, experiment.step_cost)
        spare = 0 if case.is_control else self.spare_seconds
        make: Callable[..., TailTest] = partial(TailTest, **known or {})
        if not known:
            make = partial(TailTest.of, counter.count(runs, table, rerun, delta, ALPHA, spare))
        test = make(
            delta=delta,
            alpha=ALPHA,
            constant=self.constant,
            check=self.name,
            description=case.label,
            experiment=experiment.name,
            is_control=case.is_control,
            can_refute=self.can_refute,
            constant_name=self.constant_name,
            event=self.event,
            first_step=counter.first_step,
            horizon=experiment.horizon,
            **self._informative(case, counter, table),
            **self._room(case, delta, runs),
        )
        # Multiplying lowers a bound wherever it is negative.
        if (test.smallest_constant or 0) > self.constant and (table["low"] < 0).any():
            return test.model_copy(update={"smallest_constant": None})
        return test

    def _informative(self, case: Case, counter: Counter, table: Arrays) -> dict[str, Any]:
        """Where the bound is below what holds surely, looking past the horizon if need be."""
        curves, horizon = (counter.bound, case.sure_at), case.experiment.horizon
        below = table["bound"] < table["sure"]
        if below[-1]:  # The stretch that reaches the horizon begins after the last silent step.
            start = int(table["t"][~below].max(initial=0)) + 1
            steps = informative_steps(*curves, start, int(table["t"][table["t"] >= start][0]))
            first = max(self.first_step, steps[0] if steps else start)
            return {"informative": True, "informative_from": first}
        if steps := informative_steps(*curves, counter.first_step, horizon):
            return {"informative": True, "informative_from": steps[0], "informative_to": steps[1]}
        return {"informative": False, "informative_from": informative_past(*curves, horizon)}

    def _room(self, case: Case, delta: float, runs: Runs) -> dict[str, Any]:
        if case.is_control or case.at_horizon is None:
            return {}
        kept = runs.t >= self.first_step
        t = runs.t[kept].astype(float)
        bound = case.at_horizon(t, -math.log(delta))
        with np.errstate(all="ignore"):
            ratios = np.where(bound > 0, runs.values[self.quantity][:, kept] / bound, np.nan)
        found = shrinking(t, ratios, delta)
        return {"room_shrinks_like": found[0], "room_ends_at": found[1]} if found else {}


def _on_steps(function: Callable[[np.ndarray], Any], t: np.ndarray) -> np.ndarray:
    return np.broadcast_to(function(t), t.shape).astype(float)
