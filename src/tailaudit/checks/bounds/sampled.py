"""What every sampled check of a bound shares: its first steps, and the evidence of a tally."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Check
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.family import Member
from tailaudit.base.blame import blaming
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.guard import try_out
from tailaudit.checks.bounds.members import some_member
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import Survey
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.curves import Curve, informative_past, informative_steps
from tailaudit.tails.sides import Side
from tailaudit.tails.tally import Needs


@dataclass(frozen=True)
class SampledBound(Check):
    """A bound against runs of its study."""

    bound: StudyBound
    name: str = "sampled"

    @abstractmethod
    def surveys(self, settings: Settings) -> list[Survey]:
        """Those that `run` reads."""

    def inputs(self, settings: Settings) -> list[Path]:
        return [survey.path for survey in self.surveys(settings)]

    def analyses(self, settings: Settings) -> list[Analysis]:
        return [survey.analysis() for survey in self.surveys(settings)]

    def try_out(self, settings: Settings) -> None:
        bound, study = self.bound, self.bound.study
        if study.experiments:
            return
        for is_control in (False, True)[: 2 if study.control else 1]:
            member = some_member(bound.file, is_control)
            try_out(bound.dynamic(member, is_control), member.T, bound.file.path)
        member = some_member(bound.file)
        for delta in () if bound.path else (*bound.deltas(settings), *bound.deep_deltas):
            with blaming(bound.file.path):
                is_admitted = bound.family.admits(own := bound.at_delta(member, delta))
            if is_admitted:  # A run may be sure to take many steps before it stops.
                first = own.T if bound.stop else 1
                bound.parts(own, np.unique(np.geomspace(first, own.T, 200).round()))

    def tail_test(self, member: Member, needs: Needs, is_pinned: bool, **about: Any) -> TailTest:
        """The tally of one instance as evidence. `about` says which runs it is of."""
        bound = self.bound
        assert bound.event != "mean"
        return TailTest.counted(
            needs,
            bound.event,
            0 if bound.ignores_delta else member.delta,
            bound.constant or 1.0,
            is_pinned=is_pinned,
            can_refute=bound.bound.can_refute,
            **self.recorded(member),
            **about,
        )

    def recorded(self, member: Member) -> dict[str, Any]:
        """What the evidence records of the bound, for a tail and for a mean."""
        bound = self.bound
        return {
            "check": self.name,
            "constant_name": bound.constant_name,
            "first_step": bound.first_step(member),
            "horizon": member.T,
            "side": bound.bound.side,
            "is_inverted": bound.side is Side.OVER,
            "is_one_shot": bound.is_one_shot,
            "stop": bound.stop,
            "budget": None if bound.study.experiments else bound.study.budget,
        }

    def informative(self, member: Member, curve: Curve, sure: Curve) -> dict[str, Any]:
        """Where the bound is below what holds surely, looking past the horizon if need be."""
        bound, t = self.bound, checkpoints(member.T).astype(float)
        below = curve(t) < sure(t)
        if below[-1]:  # The stretch that reaches the horizon begins after the last silent step.
            start = int(t[~below].max(initial=0)) + 1
            steps = informative_steps(curve, sure, start, int(t[t >= start][0]))
            first = max(bound.starts_at(member), steps[0] if steps else start)
            return {"informative": True, "informative_from": first}
        if steps := informative_steps(curve, sure, bound.first_step(member), member.T):
            return {"informative": True, "informative_from": steps[0], "informative_to": steps[1]}
        looks_on = bound.can_go_on or bound.reads_T_as_t
        later = informative_past(curve, sure, member.T) if looks_on else None
        return {"informative": False, "informative_from": later}
