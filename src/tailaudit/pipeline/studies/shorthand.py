"""A study as the one-file paper that it stands for."""

from dataclasses import fields, replace
from types import SimpleNamespace

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Claim
from tailaudit.audit.paper import Paper
from tailaudit.audit.study import Bound, StudyFile
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.algorithm import Algorithm, Instance
from tailaudit.checks.bounds.claims import PlainBound, study_claim
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.guard import Guarded, try_out
from tailaudit.checks.bounds.study_bound import StudyBound, some_member, some_members
from tailaudit.checks.bounds.survey import require_affordable, surveys
from tailaudit.checks.deep.check import DeepTails
from tailaudit.pipeline.studies.proof import Proof
from tailaudit.pipeline.studies.uses import digest
from tailaudit.report.deep_figure import deep_figure
from tailaudit.report.drawing import Drawing
from tailaudit.report.family_figure import family_figure
from tailaudit.report.theorem_figure import theorem_figure


def as_module(file: StudyFile) -> SimpleNamespace:
    """What the modules of a paper's folder would offer."""
    study, bounds = file.study, [StudyBound(file, name) for name in file.study.claims]
    claims = [study_claim(bound) for bound in bounds]
    surveyed = [bound for bound in bounds if not bound.is_plain]
    if study.process and len(surveyed) == len(bounds):
        raise InputError(
            f"{file.path}: process= needs a tail bound on the X of a single dynamic, at one horizon"
        )
    proof = Proof(file, study.process, claims) if study.process else None

    def analyses(settings: Settings) -> list[Analysis]:
        checks = [check for claim in claims for check in claim.checks]
        wanted = [s for bound in surveyed for s in surveys(bound, settings)]
        wanted += [s for k in checks if isinstance(k, PlainBound) for s in k.surveys(settings)]
        own = [survey.analysis() for survey in {s.path: s for s in wanted}.values()]
        deep = [check for check in checks if isinstance(check, DeepTails)]
        own += {k.path(settings): k.analysis(settings) for k in deep}.values()
        return own + (proof.analyses(settings) if proof else [])

    def figures(settings: Settings) -> list[Drawing]:
        own = [drawing for claim in claims for drawing in figures_of(claim, settings)]
        return own + (proof.figures(settings) if proof else [])

    def first_steps(settings: Settings) -> None:
        for bound in surveyed:
            require_affordable(bound, settings)
        for bound in {(b.bound.quantity, *b.path): b for b in bounds}.values():
            for is_control in (False, True)[: 2 if study.control else 1]:
                member = some_member(file, is_control)
                try_out(bound.dynamic(member, is_control), member.T)
        for bound in bounds:
            member = some_member(file)
            steps = np.unique(np.geomspace(1, member.T, 200).round())
            for delta in () if bound.path else (*study.deltas, *bound.deep_deltas):
                if bound.family.admits(own := replace(member, delta=delta)):
                    bound.parts(own, steps)

    def rests_on(step: str, name: str) -> tuple[str, str]:
        """What a job needs of the study, so that an edit to one bound leaves the rest alone.

        The second is the user's own part of the first.
        """
        if step in ("simulate", "estimate") or name.startswith("surveys/"):
            return file.dynamics, file.own_dynamics
        if bound := next((b for b in bounds if b.id == name.removesuffix(".deep")), None):
            own = digest(file.own_dynamics, _as_given(bound.bound)) if bound.terms else file.own
            return bound.fingerprint, own
        return file.fingerprint, file.own

    return SimpleNamespace(
        PAPER=Paper(title=f"Study {file.name}"),
        ALGORITHM=Algorithm(
            name=file.name,
            instances={file.name: lambda horizon, delta: _instance(file, horizon, delta)},
            horizon=study.horizons[-1],
            tuned_to_horizon="T" in study.family().tuned_to,
            certified=proof.certified if proof else None,
        ),
        CLAIMS=[*claims, proof.claim] if proof else claims,
        analyses=analyses,
        figures=figures,
        USES=[__name__],
        rests_on=rests_on,
        first_steps=first_steps,
    )


def figures_of(claim: Claim, settings: Settings) -> list[Drawing]:
    if isinstance(check := claim.checks[0], FamilyBound):
        deep = claim.checks[1:]
        return [family_figure(check, settings), *[deep_figure(settings, claim.id)] * bool(deep)]
    return [theorem_figure(settings, claim, title=claim.id), deep_figure(settings, claim.id)]


def _as_given(bound: Bound) -> dict[str, str]:
    """Its fields that were set, so that a field added by a later release changes nothing."""
    values = {field: getattr(bound, field.name) for field in fields(bound)}
    return {f.name: repr(value) for f, value in values.items() if value and value != f.default}


def _instance(file: StudyFile, horizon: int, delta: float) -> Instance:
    """For the commands that take one dynamic."""
    study, family = file.study, file.study.family()
    if family.ranges or family.listed:
        raise InputError(
            f"{file.path} has a family of instances, and this command takes one; fix its "
            "parameters, or audit it with `tailaudit run studies`"
        )
    quantity = "X" if "X" in study.quantities else study.quantities[0]
    horizon = horizon if family.tuned_to else study.horizons[-1]
    members = some_members(file, horizon, delta)
    if not members:
        raise InputError(f"{file.path}: T = {horizon}, delta = {delta:g} fails the assumption")
    controls = some_members(file, horizon, delta, is_control=True) if study.control else []
    return Instance(
        Guarded(file, False, members[0], quantity),
        Guarded(file, True, controls[0], quantity) if controls else None,
        study.sure_curve(quantity, members[0]),
        {name: float(members[0].parameters[name]) for name in family.numbers},
    )
