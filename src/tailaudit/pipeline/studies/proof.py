"""What `Study(process=...)` adds: a claim about the profile, certificates, and their figure."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Claim
from tailaudit.audit.study import StudyFile
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check
from tailaudit.checks.bounds.stored import StoredBound
from tailaudit.checks.certified.profiles import profile_claim, standing
from tailaudit.checks.certified.record import Certified, Target
from tailaudit.proofs.certificate import Certificate, Event
from tailaudit.proofs.named import NamedProcess
from tailaudit.proofs.process import ConditionError, Process
from tailaudit.report.certified_figure import proof_figure
from tailaudit.report.drawing import Drawing


class StudyCertificates:
    """A certificate for each event among the study's tail bounds, at its largest delta."""

    def __init__(self, file: StudyFile, process: Process, claims: Sequence[Claim]) -> None:
        self._file = file
        found = ((claim, sampled_check(claim)) for claim in claims)
        self._bounds = [
            (claim, check)
            for claim, check in found
            if isinstance(check, StoredBound) and check.bound.event != "always"
        ]
        if not self._bounds:
            raise InputError(
                f"{file.path}: process= needs a tail bound on the X of a single dynamic, at one "
                "horizon"
            )
        self._delta = float(max(file.study.deltas))

        def build(parameters: dict[str, float]) -> Process:
            return process.model_copy(update={"name": file.name, "parameters": parameters})

        runs = self._bounds[0][1].experiments
        events = dict.fromkeys(_event(check) for _, check in self._bounds)
        self.certified = Certified(
            process=NamedProcess(
                file.name, f"what {file.name} observes", build, process.parameters
            ),
            targets=[Target(f"{file.name}-{event}", event, runs) for event in events],
        )
        claim = profile_claim(self.certified, self.certified.process.at(), self._certificates)
        self.claim = replace(
            claim,
            id=f"{file.name}-profile",
            group=claims[0].group,
            place=claims[0].place,
            kind="statement",
            notes=[file.description] * bool(file.description),
            symbols=file.study.symbols,
        )

    def analyses(self, settings: Settings) -> list[Analysis]:
        def store(target: Target, path: Path, threads: int) -> None:
            with blaming(self._file.path):
                try:
                    found = self._certify(target, settings)
                except ConditionError as error:
                    raise ConditionError(f"no bound can be certified: {error}") from None
            standing(found.process, self.certified, found, settings).on(found).write(path)

        targets = self.certified.targets
        return [Analysis(t.path(settings), partial(store, t), seconds=10) for t in targets]

    def figures(self, settings: Settings) -> list[Drawing]:
        claimed = {
            target: {
                c.id: replace(k.tested(settings)[0], delta=self._delta)
                for c, k in self._bounds
                if _event(k) == target.event
            }
            for target in self.certified.targets
        }
        return [proof_figure(f"{self._file.name}.certified", self.claim.id, claimed, settings)]

    def _certify(self, target: Target, settings: Settings) -> Certificate:
        horizon = self._file.study.horizons[0]
        return self.certified.process.certify(horizon, self._delta, target.event)

    def _certificates(self, settings: Settings) -> list[Certificate]:
        """Made afresh, so that a profile which gives none still gets its verdict."""
        found = []
        for target in self.certified.targets:
            with suppress(ConditionError):
                found.append(self._certify(target, settings))
        return found


def _event(check: StoredBound) -> Event:
    return "uniform" if check.bound.is_at_once else "last"
