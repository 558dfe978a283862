"""A profile and its certificates, tested against a dynamic's own runs.

The runs are drawn again from their seed, so they are the stored ones and are never outdated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Evidence, MomentTest
from tailaudit.base.settings import Settings
from tailaudit.checks.certified.increments import DRAWS, Increments, along_runs, from_states
from tailaudit.checks.certified.record import NO_BOUND
from tailaudit.checks.certified.violations import violation
from tailaudit.proofs.certificate import Certificate
from tailaudit.proofs.process import Process
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.rerun import Rerun
from tailaudit.tails.limits import ALPHA, lower_limit, upper_limit
from tailaudit.tails.windows import Windows

_LONGEST = 10_000
_FALSE_SHARE = 0.1
_FEWEST_RUNS = 512
# The runs that are drawn again take about this long at most, by the experiment's own estimate.
_NANOSECONDS = 60e9
# What the bets add to one step of one run.
_BETTING_NS = 300
# A shipped profile is proved for every step, so its runs have only to tie it to the dynamic.
_LONGEST_IF_AUDITED = 1000


@dataclass(frozen=True)
class ProfileTrial:
    """A process, an experiment that it describes, and a control."""

    process: Process
    runs: Experiment
    control: Experiment | None
    settings: Settings
    is_audited: bool = False

    @property
    def depth(self) -> float:
        """The least chance that these runs can tell from 0."""
        return upper_limit(0, self._count(min(self.runs.horizon, _LONGEST), _BETTING_NS))

    def test(self, horizon: int | None = None) -> MomentTest:
        """The profile as a certificate for this horizon uses it, by default that of the runs."""
        process, runs, T = self.process, self.runs, horizon or self.runs.horizon
        # Formulas that name the horizon say nothing of later steps.
        steps = min(runs.horizon, _LONGEST, T if process.names_horizon else _LONGEST)
        seen = self._states(runs, steps)
        caught = ""
        if violation(process, T, seen, _FALSE_SHARE):
            caught = "the profile with a tenth of each moment"
        elif self.control and violation(process, T, self._states(self.control, steps)):
            caught = "the sabotaged dynamic"
        followed = min(steps, _LONGEST_IF_AUDITED) if self.is_audited else steps
        count = _FEWEST_RUNS if self.is_audited else self._count(steps, _BETTING_NS)
        rerun = Rerun.of(runs, self.settings)
        along = along_runs(rerun, count, process, followed, seen[-1].Lambda[0])
        return MomentTest(
            check=SampledProfile.name,
            description=f"next steps of {runs.name}",
            horizon=steps,
            states=sum(len(block.t) for block in seen),
            draws=DRAWS,
            alpha=ALPHA,
            violation=violation(process, T, chain(seen, along)),
            control=caught,
        )

    def compare(self, certificate: Certificate) -> tuple[str, bool]:
        """How often the runs cross it, if that is more than its delta; and whether surely so."""
        runs, delta = self.runs, certificate.delta
        affordable = max(_LONGEST, int(_NANOSECONDS / (_FEWEST_RUNS * runs.step_cost)))
        steps = min(certificate.horizon, runs.horizon, affordable)
        count = self._count(steps)
        drawn = replace(runs, horizon=steps).simulate(range(count), self.settings, threads=1)
        windows = Windows(lambda t: np.minimum(certificate.bound_at(t), NO_BOUND), "uniform", delta)
        needs = windows.needs(drawn, windows.tabulate(drawn.t), Rerun.of(runs, self.settings))
        surely, possibly = needs.counts(1)
        is_refuted = lower_limit(surely, count) > delta
        if not is_refuted and possibly <= delta * count:
            return "", False
        return (
            f"{surely if is_refuted else possibly:,} of {count:,} runs cross the certified bound "
            f"by t = {steps:,}, against delta = {delta:g}"
        ), is_refuted

    def _count(self, steps: int, added_cost: float = 0) -> int:
        affordable = int(_NANOSECONDS / (steps * (self.runs.step_cost + added_cost)))
        return max(_FEWEST_RUNS, min(self.runs.runs * self.settings.runs_factor, affordable))

    @np.errstate(all="ignore")
    def _states(self, experiment: Experiment, steps: int) -> list[Increments]:
        name, steps = f"profile on {experiment.name}", min(steps, experiment.horizon)
        return list(from_states(experiment.build(), self.process, steps, self.settings.seed, name))


@dataclass(frozen=True)
class SampledProfile(Check):
    """`cases(settings)` gives each process, an experiment that it describes, and a control.

    Runs that refute one of `certificates(settings)` refute the profile that it is proved from.
    """

    cases: Callable[[Settings], Sequence[tuple[Process, Experiment, Experiment | None]]]
    name: str = "next steps"
    is_audited: bool = False
    certificates: Callable[[Settings], Sequence[Certificate]] = lambda settings: ()

    def run(self, context: Context) -> list[Evidence]:
        settings = context.settings
        return [
            self._test(ProfileTrial(*case, settings, self.is_audited))
            for case in self.cases(settings)
        ]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        found = self.run(Context(settings, {}))
        return next((item for item in found if item.description == stored.description), None)

    def _test(self, trial: ProfileTrial) -> MomentTest:
        test = trial.test().model_copy(update={"check": self.name})
        for certificate in () if test.violation else self.certificates(trial.settings):
            crossed, is_refuted = trial.compare(certificate)
            if is_refuted:
                return test.model_copy(update={"violation": crossed})
        return test
