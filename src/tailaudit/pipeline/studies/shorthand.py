"""A study as the one-file paper that it stands for."""

from dataclasses import fields
from types import SimpleNamespace

from tailaudit.audit.bound import Bound
from tailaudit.audit.paper import Paper
from tailaudit.audit.study import StudyFile
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.checks.algorithm import Algorithm, Instance
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.bounds.study_bound import some_members
from tailaudit.pipeline.studies.proof import Proof
from tailaudit.pipeline.studies.uses import digest


def as_module(file: StudyFile) -> SimpleNamespace:
    """What the modules of a paper's folder would offer."""
    study, claims = file.study, study_claims(file)
    if study.experiments:
        raise InputError(f"{file.path}: a Study of experiments belongs in a paper's folder")
    proof = Proof(file, study.process, claims) if study.process else None
    # A claim with more than a bound rests on the whole file.
    bare = {f"{file.name}-{n}": c for n, c in study.claims.items() if isinstance(c, Bound)}

    def rests_on(step: str, name: str) -> tuple[str, str]:
        """What a job needs of the study, so that an edit to one bound leaves the rest alone.

        The second is the user's own part of the first.
        """
        if step in ("simulate", "estimate") or name.startswith("surveys/"):
            return file.dynamics, file.own_dynamics
        if (bound := bare.get(name.removesuffix(".deep"))) and not callable(bound.formula):
            own = digest(file.own_dynamics, _as_given(bound))
            return object_fingerprint([file.dynamics, repr(bound)]), own
        return file.fingerprint, file.own

    return SimpleNamespace(
        PAPER=file.paper or Paper(title=f"Study {file.name}"),
        ALGORITHM=Algorithm(
            name=file.name,
            instances={file.name: lambda horizon, delta: _instance(file, horizon, delta)},
            horizon=study.horizons[-1],
            tuned_to_horizon="T" in study.family().tuned_to,
            certified=proof.certified if proof else None,
        ),
        CLAIMS=[*claims, proof.claim] if proof else claims,
        analyses=proof and proof.analyses,
        figures=proof and proof.figures,
        USES=[__name__],
        rests_on=rests_on,
    )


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
    quantity = "X" if "X" in study.quantities else next(iter(study.quantities), "X")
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
