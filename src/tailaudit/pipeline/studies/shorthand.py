"""A study as the one-file paper that it stands for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import lemmas_of
from tailaudit.audit.paper import Paper
from tailaudit.audit.study import Study, StudyFile
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.base.settings import Settings
from tailaudit.checks.algorithm import Algorithm, Instance
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.bounds.members import opposed, some_member, some_members
from tailaudit.lemmas.lemma import Lemma
from tailaudit.pipeline.offers import PaperPart
from tailaudit.pipeline.studies.proof import StudyCertificates
from tailaudit.pipeline.studies.uses import digest
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.functions import FUNCTIONS


@dataclass(frozen=True, kw_only=True)
class _StudyAlgorithm(Algorithm):
    file: StudyFile

    def member(
        self, given: Mapping[str, Any], horizon: int, delta: float
    ) -> tuple[Dynamic, Mapping[str, Any]]:
        family = self.file.study.with_fields(horizon=horizon).family().without_functions()
        if unknown := set(given) - set(family.names):
            known = ", ".join(family.names) or "none"
            raise InputError(
                f"{self.name} has no parameter {min(unknown)!r}; its Family has {known}"
            )
        if lacking := {*family.listed, *family.ranges} - set(given):
            raise InputError(
                f"{self.name} has a family of instances; give --set {min(lacking)}=VALUE"
            )
        # A typed 3.0 stands for a listed 3.
        usual = family.listed | {name: [value] for name, value in family.fixed.items()}
        chosen = {n: next((v for v in usual.get(n, ()) if v == x), x) for n, x in given.items()}
        with blaming(self.file.path):
            if not family.admits(member := family.member(chosen, horizon, delta)):
                raise InputError("this instance fails the family's assumption")
            return family.build(member), member.parameters


class StudyPart(PaperPart):
    """The only part of its paper."""

    def __init__(self, key: str, settings: Settings, file: StudyFile) -> None:
        super().__init__(key, settings, file.paper or Paper(title=f"Study {file.name}"))
        study, self._file = file.study, file
        # A step needs no claim to be certified.
        self._claims = study_claims(file) if study.claims or not study.prove else []
        self._proof = (
            StudyCertificates(file, study.process, self._claims) if study.process else None
        )

    def listed(self, what: str) -> list[Any]:
        if what == "claims" and not self._claims:
            return study_claims(self._file)  # It says what is missing.
        if what == "claims":
            return [*self._claims, self._proof.claim] if self._proof else self._claims
        return getattr(self._proof, what)(self.settings) if self._proof else []

    @property
    def algorithm(self) -> Algorithm | None:
        if (file := self._file).study.dynamic is None:
            return None
        file = opposed(file)
        names = list(FUNCTIONS) if file.study.family().function_parameter else [file.name]
        has_formula = isinstance(file.study.horizon, str)
        return _StudyAlgorithm(
            file=file,
            name=file.name,
            quantity=_quantity(file.study),
            instances={name: partial(_instance, file, name) for name in names},
            horizon=some_member(file).T if has_formula else file.study.horizons[-1],
            tuned_to_horizon="T" in file.study.family().tuned_to,
            certified=self._proof.certified if self._proof else None,
        )

    def rests_on(self, step: str, name: str) -> tuple[str, str]:
        """What a job needs of the study, so that an edit to one bound leaves the rest alone.

        The second is the user's own part of the first.
        """
        file = self._file
        if step in ("simulate", "estimate") or name.startswith("surveys/"):
            return file.dynamics, file.own_dynamics
        if from_step := re.fullmatch(r"certificates/([\w-]+)\..*T\d+-.*", name):
            name = from_step[1]
        bound = file.study.claims.get(name.removeprefix(f"{file.name}-").removesuffix(".deep"))
        # A claim with more than a formula rests on the whole file.
        if isinstance(bound, Bound) and not callable(bound.formula):
            own = digest(file.own_dynamics, _as_given(bound))
            return object_fingerprint([file.dynamics, repr(bound)]), own
        if lemmas := lemmas_of(bound):
            texts = [_texts(lemma) for lemma in lemmas]
            return object_fingerprint([file.dynamics, texts]), digest(file.own_dynamics, texts)
        return file.fingerprint, file.own

    def _source(self) -> list[str]:
        return [__name__]


def _quantity(study: Study) -> str:
    """The one that the commands take."""
    return "X" if "X" in study.quantities else next(iter(study.quantities), "X")


def _as_given(bound: Bound) -> dict[str, str]:
    """Its fields that were set, so that a field added by a later release changes nothing."""
    values = {field: getattr(bound, field.name) for field in fields(bound)}
    return {f.name: repr(value) for f, value in values.items() if value and value != f.default}


def _texts(lemma: Lemma) -> list[Any]:
    steps = [step if isinstance(step, str) else _texts(step) for step in lemma.uses]
    return [lemma.statement, lemma.given, lemma.name, steps]


def _instance(file: StudyFile, function: str, horizon: int, delta: float) -> Instance:
    """For the commands that take one dynamic. The `function` matters only to `draw.gradient`."""
    file = replace(file, study=file.study.for_claim(next(iter(file.study.bounds), "")))
    if isinstance(file.study.horizon, str):  # The command says how many steps to take.
        file = replace(file, study=file.study.with_fields(horizon=horizon))
    study, family = file.study, file.study.family()
    if family.ranges or family.without_functions().listed:
        raise InputError(
            f"{file.path} has a family of instances, and this command takes one; fix its "
            "parameters, or audit it with `tailaudit run studies`"
        )
    quantity = _quantity(study)
    horizon = horizon if family.tuned_to else study.horizons[-1]
    members = some_members(file, horizon, delta)
    if chooser := family.function_parameter:
        members = [member for member in members if member.parameters[chooser] == function]
    if not members:
        raise InputError(f"{file.path}: T = {horizon}, delta = {delta:g} fails the assumption")
    controls = some_members(file, horizon, delta, is_control=True) if study.control else []
    return Instance(
        Guarded(file, False, members[0], quantity),
        Guarded(file, True, controls[0], quantity) if controls else None,
        study.sure_curve(quantity, members[0]),
        {name: float(members[0].parameters[name]) for name in family.numbers},
    )
