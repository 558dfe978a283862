"""A study's bounds as claims of the audit."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.claim import Check, Claim, Reading
from tailaudit.audit.family import Member
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.bounds.sentence import Sentence
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import CONTROL_RUNS, Survey, surveys
from tailaudit.checks.bounds.tail import Case, TailBound
from tailaudit.checks.deep.check import DeepTails
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.rerun import Rerun

_NANOSECONDS_A_STEP = 50
# A study of ordinary size is replayed whole, which makes its counts and its constant exact.
_SPARE_SECONDS = 5


def study_claim(bound: StudyBound) -> Claim:
    file, sentence = bound.file, Sentence(bound)
    statement, typeset = sentence.at(bound.study.deltas, bound.horizons)
    checks: list[Check] = [_plain_check(bound) if bound.is_plain else FamilyBound(bound)]
    if bound.constant and bound.deep_deltas:
        checks.append(DeepTails(bound))
    return Claim(
        id=bound.id,
        group=f"Study {file.name}",
        kind="theorem",
        place=file.path.as_posix(),
        title=str(bound.bound.title) or sentence.title,
        printed=Reading(statement, checks, typeset, sentence.as_decided),
        notes=[file.description] if file.description else [],
    )


@dataclass(frozen=True)
class PlainBound(TailBound):
    """A tail bound on one dynamic's stored runs. One job replays them, for any constant."""

    bound: StudyBound = field(kw_only=True)

    def surveys(self, settings: Settings) -> list[Survey]:
        """Empty if the runs' windows must do."""
        experiment = self.cases(settings)[0].experiment
        rerun = Rerun(experiment.build, settings.seed, experiment.name, experiment.step_cost)
        steps = range(self.bound.first_step(experiment.horizon), experiment.horizon + 1)
        seconds = rerun.seconds(experiment.runs * settings.runs_factor, [steps])
        is_replayed = len(steps) > 1 and seconds <= _SPARE_SECONDS
        return surveys(self.bound, settings)[:1] if is_replayed else []

    def inputs(self, settings: Settings) -> list[Path]:
        return [survey.path for survey in self.surveys(settings)]

    def _known_counts(self, case: Case, delta: float, settings: Settings) -> dict[str, Any] | None:
        for survey in () if case.is_control else self.surveys(settings):
            for found in survey.read().measured:
                if found.member.delta == delta and found.holds_only_for is None:
                    return found.counts(self.event, self.constant)
        return None


def _plain_check(bound: StudyBound) -> TailBound:
    assert bound.event != "mean"
    return PlainBound(
        "sampled",
        bound.event,
        bound.constant or 1.0,
        partial(_cases, bound),
        first_step=bound.bound.first_step,
        only_at_horizon=bound.only_at_horizon,
        spare_seconds=_SPARE_SECONDS,
        constant_name=bound.constant_name,
        bound=bound,
    )


def _cases(bound: StudyBound, settings: Settings) -> list[Case]:
    file, study, (horizon,) = bound.file, bound.study, bound.horizons
    member, constant = Member({}, horizon, 1), bound.constant or 1.0
    runs = settings.pick(quick=study.runs, default=study.runs, full=16 * study.runs)

    def threshold(t: np.ndarray, ell: float) -> np.ndarray:
        return bound.curve(replace(member, delta=math.exp(-ell)), constant)(t)

    def at_horizon(t: np.ndarray, ell: float) -> np.ndarray:
        if bound.terms is None:
            return threshold(t, ell)
        return constant * bound.terms.shape(t=t, T=t, delta=math.exp(-ell))

    def case(label: str, suffix: str, runs: int, tried: list[float], is_control: bool) -> Case:
        build = partial(Guarded, file, is_control)
        cost = _NANOSECONDS_A_STEP + build().size()[0]
        experiment = Experiment(f"study.{file.name}{suffix}", build, horizon, runs, cost)
        curves = threshold, study.sure_at
        return Case(label, experiment, *curves, tried, is_control, at_horizon=at_horizon)

    cases = [case(file.name, "", runs, bound.deltas(settings), is_control=False)]
    if study.control:
        tried = [bound.control_delta(settings)]
        cases.append(case(f"{file.name}, sabotaged", ".control", CONTROL_RUNS, tried, True))
    return cases
