"""What `Study(prove=True)` adds to a claim: certificates from its step, and what they imply."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Coverage, Derivation, Evidence
from tailaudit.audit.family import Member
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.traced.coverage import claimed_ceilings, covered, in_words, why_not_covered
from tailaudit.proofs.facts import Fact
from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced.certificate import StepCertificate
from tailaudit.proofs.traced.prover import nearest_to, require_horizon
from tailaudit.proofs.traced.replay import require_same
from tailaudit.proofs.traced.step import TracedStep
from tailaudit.proofs.traced.tracer import trace

MOST_CERTIFICATES = 200
_ROUTES = {
    "backward": "Backward induction: Convex functions bound the chance of a later crossing from "
    "every state, on boxes that are enclosed with outward rounding.",
    "quadratic": "Quadratic potentials: Their exponentials are supermartingales, by matrix "
    "inequalities that are checked in rationals.",
}


@dataclass(frozen=True)
class _Case:
    member: Member
    step: TracedStep
    path: Path


@dataclass(frozen=True)
class FromStep(Check):
    """A certificate for each instance, horizon and delta. The deep deltas need not be reached."""

    bound: StudyBound
    name: str = "proof from the step"
    _replayed: dict[str, list[Evidence]] = field(default_factory=dict, init=False, compare=False)

    def inputs(self, settings: Settings) -> list[Path]:
        return [analysis.output for analysis in self.analyses(settings)]

    def analyses(self, settings: Settings) -> list[Analysis]:
        def store(case: _Case, path: Path, threads: int) -> None:
            self._prove(case).write(path)

        with suppress(ConditionError):  # `run` says why.
            return [
                Analysis(case.path, partial(store, case), seconds=2 + case.member.T**1.5 / 2000)
                for case in self._cases(settings)
            ]
        return []

    def run(self, context: Context) -> list[Evidence]:
        try:
            cases = self._cases(context.settings)
        except ConditionError as error:
            return [self._refusal(str(error))]
        return self._evidence(
            cases, [StepCertificate.read(c.path) for c in cases], context.settings
        )

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        """The stored certificates are checked again, and only those that are gone searched for."""

        def checked(case: _Case) -> StepCertificate:
            with suppress(InputError):
                found, member = StepCertificate.read(case.path), case.member
                asked = case.step, member.T, member.delta, self.bound.meaning
                if (found.step, found.horizon, found.delta, found.event) == asked:
                    found.check()
                    return found
            return self._prove(case)

        if (key := settings.model_dump_json()) not in self._replayed:
            cases = self._cases(settings)
            self._replayed[key] = self._evidence(cases, list(map(checked, cases)), settings)
        return self._replayed[key][0 if isinstance(stored, Coverage) else -1]

    def _cases(self, settings: Settings) -> list[_Case]:
        bound, family = self.bound, self.bound.unopposed_family
        if cause := why_not_covered(bound):
            raise ConditionError(cause)
        deltas, found = sorted({*bound.deltas(settings), *bound.deep_deltas}), []
        places = [
            (i, c, T, d)
            for i, c in enumerate(family.cells())
            for T in bound.horizons
            for d in deltas
        ]
        if len(places) > MOST_CERTIFICATES:
            raise ConditionError(
                f"it needs {len(places):,} certificates, and the limit is {MOST_CERTIFICATES}"
            )
        for index, cell, T, delta in places:
            with blaming(bound.file.path):
                if not family.admits(member := family.member(cell, T, delta)):
                    continue
                dynamic = family.build(member)
            require_horizon(T := member.T)
            step = trace(dynamic, bound.bound.quantity, bound.file.name, member.parameters)
            name = [bound.id, *["repaired"] * bound.is_repair, *[str(index + 1)] * bool(cell)]
            path = settings.results / "certificates" / ".".join([*name, f"T{T}-{delta}.json"])
            found.append(_Case(member, step, path))
        return found

    def _prove(self, case: _Case) -> StepCertificate:
        """If there is no proof, the certificate claims nothing and says why."""
        bound, member, event = self.bound, case.member, self.bound.meaning
        claimed = claimed_ceilings(bound, member)
        try:
            require_same(case.step, bound.unopposed_family.build(member), member.T)
            return nearest_to(case.step, claimed, member.delta, event)  # type: ignore[arg-type]
        except ConditionError as error:
            return StepCertificate(
                step=case.step,
                horizon=member.T,
                delta=member.delta,
                event=event,  # type: ignore[arg-type]
                bound=None,
                ceilings=[None] * member.T,
                proofs=[],
                standing="none",
                reason=str(error),
            )

    def _evidence(
        self, cases: list[_Case], certificates: list[StepCertificate], settings: Settings
    ) -> list[Evidence]:
        bound = self.bound
        if not any(each.proofs for each in certificates):
            return [self._refusal(certificates[0].reason if cases else "it has no instance")]
        rows = [
            covered(
                member, each.bound_at(np.arange(1, member.T + 1)), claimed_ceilings(bound, member)
            )
            for member, each in zip((case.member for case in cases), certificates, strict=True)
        ]
        coverage = Coverage(check=self.name, description=in_words(rows, bound), rows=rows)
        if {row.delta for row in rows if row.short} & set(bound.deltas(settings)):
            return [coverage]
        used = [each for each in certificates if each.delta in coverage.deltas]
        routes = sorted({proof.route for each in used for proof in each.proofs})
        scopes = {each.scope for each in used}
        scope = literal(max(scopes, key=lambda text: ("in one" in text, len(text))))
        traced = (
            "Trace: The dynamic's own step was traced, and agrees with it on runs of every step."
        )
        proof = Derivation(
            check=self.name,
            description=f"from the step alone, {scope}",
            shows="statement",
            steps=dict.fromkeys([traced, *(_ROUTES[route] for route in routes)], True),
            assumes=[
                str(Fact.JENSEN),
                *[str(Fact.HOEFFDING), str(Fact.VILLE)] * ("quadratic" in routes),
            ],
            setting=[
                "The step is the dynamic's own, in exact arithmetic. The certificates are "
                f"`{cases[0].path.with_name(bound.id).as_posix()}.*.json`."
            ],
        )
        return [coverage, proof]

    def _refusal(self, cause: str) -> Coverage:
        return Coverage(check=self.name, description=f"it is not proved, since {literal(cause)}")
