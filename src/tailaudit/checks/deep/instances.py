"""A study's hardest instance, built anew for a delta that only splitting reaches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.blame import blaming
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.tail import Case
from tailaudit.simulation.dynamic import Dynamic, Observed, State, SteppedDynamic
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.streams import Streams
from tailaudit.tails.tally import levels

_NANOSECONDS_A_STEP = 50


def hardest_admitted(
    bound: StudyBound, found: Sequence[Measured], horizon: int, delta: float
) -> Member | None:
    """The hardest at the least sampled delta, of those that meet the assumption at this one."""
    ranked = sorted(found, key=lambda each: (each.member.delta, -each.needs.overall[1]))
    members = [replace(each.member, delta=delta) for each in ranked if horizon == each.member.T]
    with blaming(bound.file.path):
        return next(filter(bound.family.admits, members), None)


def deep_case(
    bound: StudyBound, member: Member, constant: float, settings: Settings, may_diverge: bool
) -> Case:
    """A bound that is no multiple of a fixed curve becomes one on the constant that a run needs.

    Runs that are made up, and not drawn, `may_diverge` without that being the study's mistake.
    """

    def build() -> Dynamic:
        dynamic = bound.dynamic(member)
        dynamic.may_diverge, dynamic.close_checks = may_diverge, 0
        return dynamic if bound.is_product else _NeededConstant(dynamic, bound, member, constant)

    runs = settings.pick(quick=1, default=1, full=16) * bound.study.runs
    name = f"study.{bound.file.name}" + f".T{member.T}" * (not bound.is_plain)
    label, cost = bound.label(member), _NANOSECONDS_A_STEP + build().size()[0]
    experiment = Experiment(name, build, member.T, runs, cost)
    if not bound.is_product:
        return Case(label, experiment, lambda t, ell: constant + 0 * t, lambda t: np.inf, [])
    curve, sure = (
        bound.curve(member, constant),
        bound.study.sure_curve(bound.bound.quantity, member),
    )
    return Case(label, experiment, lambda t, ell: curve(t), sure, [])


class _NeededConstant(SteppedDynamic):
    """An instance, observed as the constant at which the bound meets the run."""

    def __init__(
        self, dynamic: Dynamic, bound: StudyBound, member: Member, constant: float
    ) -> None:
        self._dynamic, self._bound, self._member, self._constant = dynamic, bound, member, constant

    def init(self, runs: int) -> State:
        return self._dynamic.init(runs) | {"_needed": np.zeros(runs)}

    def step(self, state: State, streams: Streams, t: int) -> None:
        del state["_needed"]
        self._dynamic.advance(state, streams, t - 1, t)
        observed = {name: now[:, None] for name, now in self._dynamic.observe(state).items()}
        parts = self._bound.parts(self._member, np.array([float(t)]), observed)
        state["_needed"] = levels(observed["X"], *parts, self._constant)[:, 0]

    def observe(self, state: State) -> Observed:
        return {"X": state["_needed"]}
