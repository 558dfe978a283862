"""What a hand-written `process` adds to a claim: a comparison, which rests on its profile."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Coverage, Evidence
from tailaudit.audit.family import Member
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.traced.coverage import claimed_ceilings, covered, in_words
from tailaudit.proofs.optimiser import certify
from tailaudit.proofs.process import ConditionError, Process

#: Each step is compared on its own, so there is a limit.
MOST_COMPARED = 1_000_000


@dataclass(frozen=True)
class FromProcess(Check):
    """It decides nothing, since runs can only support a profile."""

    bound: StudyBound
    process: Process
    name: str = "certificates of the process"

    def seconds(self, settings: Settings) -> float:
        return 5

    def run(self, context: Context) -> list[Evidence]:
        bound, T, rows = self.bound, self.bound.horizons[0], []
        for delta in bound.deltas(context.settings):
            member, proved = Member({}, T, delta), np.full(T, np.inf)
            with suppress(ConditionError):
                certificate = certify(
                    self.process, T, delta, "uniform" if bound.is_at_once else "last"
                )
                proved = certificate.bound_at(np.arange(1, T + 1))
            rows.append(covered(member, proved, claimed_ceilings(bound, member)))
        words = f"if the profile holds ({bound.file.name}-profile), {in_words(rows, bound)}"
        return [Coverage(check=self.name, description=words, rows=rows, is_conditional=True)]
