"""A study's hardest instance, built anew for a delta that only splitting reaches."""

from collections.abc import Sequence

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.blame import blaming
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.dynamic import Dynamic, Observed, State, SteppedDynamic
from tailaudit.simulation.streams import Streams
from tailaudit.tails.curves import Curve


def hardest_admitted(
    bound: StudyBound, found: Sequence[Measured], horizon: int, delta: float
) -> Member | None:
    """The hardest at the least sampled delta, of those that meet the assumption at this one."""
    if bound.is_plain:  # Its one instance has no survey.
        return Member({}, horizon, delta)
    ranked = sorted(found, key=lambda each: (each.member.delta, -each.needs.overall[1]))
    has_formula = isinstance(bound.study.horizon, str)
    members = [
        bound.at_delta(m.member, delta) for m in ranked if has_formula or horizon == m.member.T
    ]
    with blaming(bound.file.path):
        return next(filter(bound.family.admits, members), None)


def judged(
    bound: StudyBound, member: Member, constant: float, may_diverge: bool = False
) -> tuple[Dynamic, Curve, Curve]:
    """The dynamic, the curve that it must not cross, and what holds surely.

    A bound that is no multiple of a fixed curve becomes one on the constant that a run needs.
    """
    dynamic = bound.dynamic(member, may_diverge=may_diverge, is_checked=False)
    if bound.is_product:
        return dynamic, bound.curve(member, constant), bound.sure_curve(member)
    needed = _NeededConstant(dynamic, bound, member, constant)
    return needed, lambda t: constant * np.ones(t.shape), lambda t: np.full(t.shape, np.inf)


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
        observed = self._dynamic.observe(state)
        state["_needed"] = self._bound.needed_at(self._member, t, observed, self._constant)

    def observe(self, state: State) -> Observed:
        return {"X": state["_needed"]}
