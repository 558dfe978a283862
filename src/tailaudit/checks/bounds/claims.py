"""From what a claim says, and the study that it is about, to the checks that judge it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Check, Claim, Repair, each, lemmas_of
from tailaudit.audit.study import Study, StudyFile
from tailaudit.base.conditions import Conditions
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.members import draws_in
from tailaudit.checks.bounds.sampled import SampledBound
from tailaudit.checks.bounds.sentence import Sentence
from tailaudit.checks.bounds.stored import StoredBound
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.deep.check import DeepTails
from tailaudit.checks.deep.paths import RarePaths
from tailaudit.checks.exact import Witness
from tailaudit.checks.lemmas.claims import with_lemmas
from tailaudit.checks.traced.coverage import why_not_covered


def study_claims(file: StudyFile) -> list[Claim]:
    """The claims of a study's own file, ready to be judged."""
    if not file.study.claims:
        raise InputError(f'{file.path}: a Study needs claims={{"NAME": Bound(...)}}')
    found = []
    for name, given in file.study.claims.items():
        claim = given if isinstance(given, Claim) else Claim(says=given)
        claim = replace(
            claim,
            id=f"{file.name}-{name}",
            group=claim.group or f"Study {file.name}",
            name=claim.name or name * bool(lemmas_of(claim.says) and not claim.place),
            place=claim.place or file.path.as_posix(),
            notes=[*claim.notes, *[file.description] * bool(file.description)],
            symbols={**file.study.symbols, **claim.symbols},
        )
        found.append(_with_readings(claim, file, name) if claim.says else claim)
    return found


def with_readings(claim: Claim, folder: Path | None = None) -> Claim:
    """A claim of the paper in this folder, ready to be judged."""
    if claim.says is None or claim.printed.checks:
        return claim
    if lemmas_of(claim.says):
        return with_lemmas(claim)
    if not isinstance(claim.about, Study):
        raise InputError(f"the claim '{claim.id}' needs about=, the Study of which it speaks")
    file = StudyFile(folder or Path(claim.id), claim.id, replace(claim.about, claims={}))
    claim = replace(claim, symbols={**claim.about.symbols, **claim.symbols})
    return _with_readings(claim, file, claim.id)


def sampled(name: str, bound: Bound, about: Study, reads: Sequence[Path] = ()) -> Check:
    """A further check of a bound on a study's experiments, for a `Reading` or a claim's `also`.

    `reads` holds other jobs' outputs, if the bound is a function that needs them.
    """
    if not about.experiments:
        raise InputError(f"the check '{name}' needs a Study of experiments")
    return StoredBound(StudyBound(StudyFile(Path(name), name, about), name, bound), name, reads)


def sampled_check(claim: Claim) -> SampledBound | None:
    """The check that holds the printed bound against runs, if the claim has one."""
    return next((check for check in claim.printed.checks if isinstance(check, SampledBound)), None)


def _with_readings(claim: Claim, file: StudyFile, name: str) -> Claim:
    if not isinstance(claim.says, Bound):
        return with_lemmas(claim)
    bound = StudyBound(file, name, claim.says)
    proofs, of_repair = claim.proofs
    checks = [*each(claim.witness), *_tests(bound), *each(claim.also)]
    checks += [proof.about(bound) for proof in proofs]
    claim = replace(
        claim,
        title=claim.title or str(claim.says.title) or Sentence(bound).title,
        printed=Sentence(bound, claim.hypotheses).reading(checks),
    )
    if (repair := claim.repair) is None:
        return claim
    if repair.about:
        file = replace(file, name=f"{file.name}.{name}.repaired", study=repair.about)
    mended = StudyBound(file, name, repair.applied_to(bound.bound), is_repair=True)
    # The claim's further checks may hold the printed formula, or its constant.
    also = [*each(None if repair.says else claim.also), *each(repair.also)]
    checks = [*_remaining(claim, repair), *_tests(mended, ", repaired"), *also]
    checks += [proof.about(mended) for proof in of_repair]
    repaired = Sentence(mended, repair.hypotheses or claim.hypotheses).reading(checks)
    return replace(claim, repaired=repaired, impact=repair.impact, failure=repair.why)


def _remaining(claim: Claim, repair: Repair) -> Iterator[Check]:
    """The witnesses that a repair which only adds conditions is seen not to exclude."""
    if repair.says or repair.first_step or repair.about or repair.hypotheses:
        return
    conditions = Conditions(repair.given, None)
    for witness in each(claim.witness):
        if isinstance(witness, Witness) and not callable(given := witness.parameters):
            with suppress(KeyError, TypeError, ValueError):  # It gives no number for some name.
                if conditions.hold({n: float(Fraction(given[n])) for n in conditions.names}):
                    yield witness


def _tests(bound: StudyBound, suffix: str = "") -> list[Check]:
    kind = StoredBound if bound.is_plain or bound.study.experiments else FamilyBound
    checks: list[Check] = [kind(bound, f"sampled{suffix}")]
    if bound.constant and bound.deep_deltas:
        checks.append(DeepTails(bound, DeepTails.name + suffix))
    if bound.event == "always" and not (bound.study.experiments or bound.stop):
        checks.append(RarePaths(bound, RarePaths.name + suffix))
    if not bound.study.experiments:
        checks += [replace(check, name=check.name + suffix) for check in _from_its_step(bound)]
    return checks


def _from_its_step(bound: StudyBound) -> Iterator[Any]:
    """These are imported only when needed, since some need Numba."""
    if "bounded" in draws_in(bound.file):
        from tailaudit.checks.traced.opposition import Opposition

        yield Opposition(bound)
    if bound.study.prove:
        from tailaudit.checks.traced.from_step import FromStep

        yield FromStep(bound)
    if bound.study.process and bound.is_plain and not why_not_covered(bound):
        from tailaudit.checks.traced.from_process import MOST_COMPARED, FromProcess

        yield from [FromProcess(bound, bound.study.process)] * (bound.horizons[0] <= MOST_COMPARED)
