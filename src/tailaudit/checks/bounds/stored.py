"""A tail bound on the stored runs of experiments, which any number of bounds can share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.bounds import bound_key
from tailaudit.audit.claim import Arrays, Context
from tailaudit.audit.evidence import Evidence, TailTest
from tailaudit.audit.family import Member
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.bounds.sampled import SampledBound
from tailaudit.checks.bounds.settling import Placed, as_far_as, settled
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import CONTROL_RUNS, Survey, surveys
from tailaudit.simulation.dynamic import Observed
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.limits import Request
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import available_threads
from tailaudit.simulation.runs import Runs, checkpoints
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.quantiles import read_tails
from tailaudit.tails.room import shrinking
from tailaudit.tails.tally import Needs, differ
from tailaudit.tails.windows import Windows

# A study of ordinary size is replayed whole, which makes its counts and its constant exact.
_SPARE_SECONDS = 5


@dataclass(frozen=True)
class Tested:
    """One experiment under a bound, at one delta."""

    bound: StudyBound
    experiment: Experiment
    delta: float

    @cached_property
    def member(self) -> Member:
        """The instance, as a formula sees it."""
        return Member(self.experiment.constants(), self.experiment.horizon, self.delta)

    @property
    def is_covered(self) -> bool:
        """Whether the bound says anything of this experiment at this delta."""
        return self.bound.covers(self.delta, lambda: self.member)

    def curve(self, t: np.ndarray) -> np.ndarray:
        """The bound, at its highest if it depends on the path."""
        return self.bound.curve(self.member)(t)

    def sure(self, t: np.ndarray) -> np.ndarray:
        """What holds surely at these steps."""
        own = self.experiment.sure or self.bound.sure_curve(self.member)
        return np.broadcast_to(own(t), t.shape).astype(float)

    def windows(self, alpha: float = ALPHA) -> Windows:
        """What feeds the tally."""
        bound, experiment = self.bound, self.experiment
        assert bound.event != "mean"
        return Windows(
            self.curve,
            bound.event,
            self.delta,
            bound.first_step(self.member),
            bound.constant or 1,
            bound.bound.quantity,
            self._share if self._rising else None,
            experiment.is_control,
            alpha,
        )

    def table(self) -> Arrays:
        """The bound over each window, and what holds surely."""
        table = self.windows().tabulate(checkpoints(self.experiment.horizon))
        return table | {"sure": self.sure(table["t"])}

    def room(self, runs: Runs) -> dict[str, Any]:
        """How fast the runs gain on a bound that goes on past the horizon, if they do."""
        bound = self.bound
        is_watched = bound.terms and bound.can_go_on and not self._rising
        if self.experiment.is_control or bound.ignores_delta or not (is_watched or bound.is_plain):
            return {}
        kept = runs.t >= bound.starts_at(self.member)
        curve = bound.at_own_horizon(self.member, t := runs.t[kept].astype(float))
        with np.errstate(all="ignore"):
            ratios = np.where(curve > 0, runs.values[bound.bound.quantity][:, kept] / curve, np.nan)
        found = shrinking(t, ratios, self.delta)
        return {"room_shrinks_like": found[0], "room_ends_at": found[1]} if found else {}

    @property
    def _rising(self) -> dict[str, str]:
        return {n: seen for n, seen in self.experiment.rising.items() if n in self.bound.names}

    def _share(self, t: np.ndarray, observed: Observed) -> np.ndarray:
        t = np.maximum(t, self.bound.starts_at(self.member)).astype(float)
        path = {name: observed[seen] for name, seen in self._rising.items()}
        own = replace(self.member, parameters={**self.member.parameters, **path})  # type: ignore[dict-item]
        share = self.bound.curve(own)(t) / self.curve(t)
        if not np.all((share > 0) & (share <= 1)) or np.any(np.diff(share) < -1e-12):
            raise InputError(
                f"the bound '{self.bound.name}' must be positive and rise with {', '.join(path)} "
                f"on the experiment {self.experiment.name}, up to the value in its parameters"
            )
        return share


@dataclass(frozen=True)
class StoredBound(SampledBound):
    """A bound that `reads` other jobs' outputs is tabulated as it is judged, and not stored.

    `spare_seconds` may be spent on making counts and constants exact where the verdict is clear.
    """

    reads: Sequence[Path] = ()
    alpha: float = ALPHA
    spare_seconds: float = 0

    @property
    def has_bounds(self) -> bool:
        return not self.reads

    def tested(self, settings: Settings) -> list[Tested]:
        """Each experiment at each of its deltas."""
        bound, every = self.bound, []
        for experiment in self._listed(settings):
            deltas = experiment.deltas
            if deltas is None:
                deltas = bound.deltas(settings)
                deltas = [bound.control_delta(settings)] if experiment.is_control else deltas
            every += [Tested(bound, experiment, delta) for delta in deltas]
        return [each for each in every if each.is_covered]

    def experiments(self, settings: Settings) -> list[Experiment]:
        # Two that share a name both stay, so that planning can refuse them.
        return list({id(e.experiment): e.experiment for e in self.tested(settings)}.values())

    def surveys(self, settings: Settings) -> list[Survey]:
        """A study's one dynamic is replayed by a job, for any constant, unless windows must do."""
        if not self.bound.is_plain:
            return []
        experiment = self._listed(settings)[0]
        member = Member({}, experiment.horizon, 0)
        steps = range(self.bound.first_step(member), member.T + 1)
        seconds = Rerun.of(experiment, settings).seconds(experiment.count(settings), [steps])
        is_replayed = len(steps) > 1 and seconds <= _SPARE_SECONDS
        return surveys(self.bound, settings)[:1] if is_replayed else []

    def inputs(self, settings: Settings) -> list[Path]:
        return [*self.reads, *super().inputs(settings)]

    def bounds(self, settings: Settings) -> dict[str, Arrays]:
        return {self._key(each): each.table() for each in self.tested(settings)}

    def run(self, context: Context) -> list[Evidence]:
        settings, tests = context.settings, list[Placed]()
        replayed = {
            found.member.delta: found.needs
            for survey in self.surveys(settings)
            for found in survey.read().measured
            if found.holds_only_for is None
        }
        for _, alike in groupby(self.tested(settings), lambda each: each.experiment.name):
            experiment = (tested := list(alike))[0].experiment
            runs = experiment.read_runs(settings)
            rates = read_tails(experiment.tails_path(settings))[1]["rates"]
            if (quantity := self.bound.bound.quantity) not in rates:
                raise InputError(f"the experiment {experiment.name} observes no {quantity!r}")
            fitted = {f"rate_in_{name}": rate for name, rate in rates[quantity].items()}
            for each in tested:
                table = each.table() if self.reads else context.bounds[self._key(each)]
                known = None if experiment.is_control else replayed.get(each.delta)
                test = self._test(each, runs, table, settings, known, **fitted)[0]
                tests.append(Placed(test, each.member))
        return [*settled(self.bound, tests, settings)]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        """Simulate the stored test's experiment afresh, from the seed."""
        if not isinstance(stored, TailTest):
            return None
        for each in self.tested(settings):
            experiment, count = each.experiment, each.experiment.count(settings)
            if experiment.name == stored.experiment and stored.delta in (0, each.delta):
                size = experiment.name, experiment.build(), count, experiment.horizon
                request = Request.of(*size, step_cost=experiment.step_cost)
                request.check("rebuild the result with snakemake instead")
                first = Placed(self.afresh(each, settings)[0], each.member)
                return as_far_as(stored, self.bound, first, settings)
        return None

    def afresh(self, tested: Tested, settings: Settings) -> tuple[TailTest, Needs, Runs]:
        """The test on runs that are simulated here and now, with its tally and those runs."""
        count = tested.experiment.count(settings)
        runs = tested.experiment.simulate(range(count), settings, available_threads())
        return *self._test(tested, runs, tested.table(), settings), runs

    def _listed(self, settings: Settings) -> Sequence[Experiment]:
        bound, study = self.bound, self.bound.study
        if study.experiments:
            return study.experiments(settings)

        def experiment(runs: int, is_control: bool) -> Experiment:
            build, horizon = partial(Guarded, bound.file, is_control), study.horizons[0]
            name, label = bound.streams(horizon, is_control), bound.label({}, is_control)
            size = horizon, runs, build().step_cost
            return Experiment(name, build, *size, label=label, is_control=is_control)

        controls = [experiment(CONTROL_RUNS, is_control=True)] if study.control else []
        return [experiment(study.runs_at(settings), is_control=False), *controls]

    def _key(self, tested: Tested) -> str:
        delta = 0.0 if self.bound.ignores_delta else tested.delta
        return bound_key(self.name, tested.experiment.name, delta)

    def _test(
        self,
        tested: Tested,
        runs: Runs,
        table: Arrays,
        settings: Settings,
        needs: Needs | None = None,
        **fitted: float | None,
    ) -> tuple[TailTest, Needs]:
        experiment = tested.experiment
        spare = _SPARE_SECONDS if self.bound.is_plain else self.spare_seconds
        spare *= not experiment.is_control
        rerun = Rerun.of(experiment, settings)
        level = self.alpha * (self.bound.alpha / ALPHA)
        needs = needs or tested.windows(level).needs(runs, table, rerun, spare)
        values = runs.values[self.bound.bound.quantity][
            :, runs.t >= self.bound.first_step(tested.member)
        ]
        needs = replace(needs, varies=differ(values, values))
        test = self.tail_test(
            tested.member,
            needs,
            is_pinned=bool((table["low"] < 0).any()),
            alpha=self.alpha,
            description=experiment.label or experiment.name,
            experiment=experiment.name,
            is_control=experiment.is_control,
            **self.informative(tested.member, tested.curve, tested.sure),
            **tested.room(runs),
            **fitted,
        )
        return test, needs
