"""A bound over a family, judged on the hardest instances that its surveys found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import Evidence, MeanTest, Search, TailTest
from tailaudit.audit.family import Member
from tailaudit.audit.verdict import refutes
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.family_growth import growth_test
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.sampled import SampledBound
from tailaudit.checks.bounds.sentence import family_in_words
from tailaudit.checks.bounds.settling import Placed, as_far_as, settled
from tailaudit.checks.bounds.survey import Effort, Findings, Survey, require_affordable, surveys
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.curves import informative_steps
from tailaudit.tails.limits import ALPHA

IN_SEARCH = ", in the search"


@dataclass(frozen=True)
class FamilyBound(SampledBound):
    """For all that stored runs cannot judge: families, means, rates and bounds on the path."""

    def surveys(self, settings: Settings) -> list[Survey]:
        return surveys(self.bound, settings)

    def try_out(self, settings: Settings) -> None:
        require_affordable(self.bound, settings)
        super().try_out(settings)

    def seconds(self, settings: Settings) -> float:
        """For the splitting of a bound in O(.) form, at each deep delta."""
        bound, runs = self.bound, Effort.of(self.bound, settings).fresh_runs
        return 1e-7 * runs * bound.horizons[-1] * len(bound.deep_deltas) * (not bound.constant)

    def run(self, context: Context) -> list[Evidence]:
        bound, settings = self.bound, context.settings
        found = [(survey, self._current(survey)) for survey in surveys(bound, settings)]
        honest = [each for s, own in found if not s.is_control for each in own.measured]
        if not honest:
            raise InputError(
                f"{bound.file.path}: no instance of the family meets the assumption at the "
                f"horizons and deltas of the claim '{bound.name}'"
            )
        search = self._search([own for s, own in found if not s.is_control], settings)
        if bound.constant is None:
            controls = [each for s, own in found if s.is_control for each in own.measured]
            return [growth_test(self.name, bound, honest, controls, settings), search]
        placed = [self._placed(survey, each) for survey, own in found for each in own.measured]
        if not any(test.informative for test, _ in placed if not test.is_control):
            placed += self._on_an_informative_instance(found)
        tests = settled(bound, placed, settings)
        if bound.event == "always" and not any(map(refutes, tests)):
            tests += islice(filter(refutes, self._crossed_in_search(found, bound.constant)), 1)
        return [*tests, search]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        """Simulate the stored instance afresh, once it is known to belong to the family."""
        bound, deltas = self.bound, self.bound.deltas(settings)
        if not isinstance(stored, TailTest | MeanTest) or bound.constant is None:
            return None
        member = Member(stored.parameters or {}, stored.horizon, stored.delta or deltas[-1])
        bound.require_tested(member, deltas)
        survey = surveys(bound, settings)[0]
        if bound.event == "always" and getattr(stored, "experiment", "").endswith(IN_SEARCH):
            return self._as_searched(survey, member, bound.constant)
        first = self._placed(survey, *survey.afresh(member, [member.delta], bound.constant))
        return as_far_as(stored, bound, first, settings)

    def _current(self, survey: Survey) -> Findings:
        """A survey is made with the constant 1. Where that matters, measure with the claim's."""
        found, constant = survey.read(), self.bound.constant or 1
        for index, each in enumerate(found.measured):
            if each.holds_only_for not in (None, constant):
                (found.measured[index],) = survey.afresh(each.member, [each.member.delta], constant)
        return found

    def _search(self, found: Sequence[Findings], settings: Settings) -> Search:
        bound = self.bound
        members = [member for own in found for tried in own.tried for member in tried.members]
        family, given = family_in_words(bound.family), bound.bound.given
        if "first_step" in bound.family.steps:
            given = " and ".join(filter(None, [given, f"{bound.bound.first_step} <= T"]))
        return Search(
            check=self.name,
            description=family + f" (given {given})" * bool(family and given),
            is_searched=bool(bound.family.ranges),
            tried=len({tuple(member.parameters.values()) for member in members}),
            runs=Effort.of(bound, settings).runs,
        )

    def _on_an_informative_instance(
        self, found: Sequence[tuple[Survey, Findings]]
    ) -> Iterator[Placed]:
        """The bound may say nothing where it is tightest, and yet say something elsewhere."""
        if self.bound.path or self.bound.stop:
            return
        for survey, own in found:
            if not survey.is_control and own.tried:
                deltas, members = survey.deltas_of(own.tried[-1].members[0]), own.tried[-1].members
                largest = (replace(member, delta=deltas[-1]) for member in members)
                if member := next(filter(self._informative_steps, largest), None):
                    again = survey.afresh(member, deltas, self.bound.constant or 1)
                    yield from (self._placed(survey, each) for each in again)
                    return

    def _crossed_in_search(
        self, found: Sequence[tuple[Survey, Findings]], constant: float
    ) -> Iterator[TailTest]:
        """One crossing refutes a bound that holds always, even if fresh runs do not repeat it."""
        for survey, own in found:
            for tried in own.tried if self.bound.family.ranges and not survey.is_control else ():
                for member, needed in zip(tried.members, tried.hardness, strict=True):
                    for delta in survey.deltas_of(member) if needed > constant else ():
                        yield self._as_searched(survey, replace(member, delta=delta), constant)

    def _as_searched(self, survey: Survey, member: Member, constant: float) -> TailTest:
        test = self._test(survey, survey.as_searched(member, constant))
        assert isinstance(test, TailTest)
        return test.model_copy(update={"experiment": test.experiment + IN_SEARCH})

    def _placed(self, survey: Survey, found: Measured) -> Placed:
        return Placed(self._test(survey, found), found.member)

    def _test(self, survey: Survey, found: Measured) -> TailTest | MeanTest:
        bound, member, needs = self.bound, found.member, found.needs
        constant = bound.constant or 1.0
        description = bound.label(member.parameters, survey.is_control)
        informative = self._informative(found, survey.is_control)
        about: dict[str, Any] = {
            "description": description,
            "parameters": member.parameters,
            "is_control": survey.is_control,
            "unstopped": found.unstopped,
            "is_count": found.is_count,
        }
        worst = bound.in_figures(*found.worst)
        if bound.event != "mean":
            return self.tail_test(
                member,
                needs,
                is_pinned=found.holds_only_for is not None,
                experiment=f"{bound.streams(member.T, survey.is_control)} on {description}",
                worst_run=worst if bound.path else "",
                **informative,
                **about,
            )
        return MeanTest.counted(
            needs,
            constant,
            delta=None if bound.ignores_delta else member.delta,
            alpha=ALPHA,
            informative=informative["informative"],
            worst_step=f"the mean of {worst}",
            has_sure=bound.study.sure_formula(bound.bound.quantity, "sure") is not None,
            **self.recorded(member),
            **about,
        )

    def _informative(self, found: Measured, is_control: bool) -> dict[str, Any]:
        """Where the bound is below what holds surely. A path bound is placed by windows."""
        member, bound = found.member, self.bound
        if not (bound.path or bound.stop or is_control):
            where = self.informative(member, *bound.against_sure(member))
            is_at_horizon = bound.only_at_horizon and where["informative"]
            return where | {"informative_from": member.T} if is_at_horizon else where
        ends, below = checkpoints(member.T), np.flatnonzero(found.room > (bound.constant or 1))
        if not len(below):
            return {"informative": False, "informative_from": None}
        first = int(max(np.r_[0, ends][below[0]] + 1, bound.first_step(member)))
        last = int(ends[below[-1]]) if ends[below[-1]] < member.T else None
        return {"informative": True, "informative_from": first, "informative_to": last}

    def _informative_steps(self, member: Member) -> tuple[int, int] | None:
        bound, first = self.bound, self.bound.first_step(member)
        return informative_steps(*bound.against_sure(member), first, member.T)
