"""A study's bound at its deep deltas: on stored ladders, and aimed at where they leave it open."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import DeepTailTest, Evidence
from tailaudit.audit.family import Member
from tailaudit.audit.verdict import casts_doubt, refutes
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_table, write_table
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.members import some_member
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import Effort, Survey, surveys
from tailaudit.checks.deep.event import CHECK
from tailaudit.checks.deep.places import Ladders, Place, early_steps
from tailaudit.tails.ladder import TOP_GRADE, is_sound, passing_constant
from tailaudit.tails.split import REPETITIONS

_SECONDS_A_STEP = 1e-7


@dataclass(frozen=True)
class _Stored:
    """What is stored of one place. `passing` is the least constant that its ladder clears."""

    place: Place
    passing: float | None
    is_sound: bool
    ladder: np.ndarray | None

    @property
    def trusted_passing(self) -> float | None:
        """One lucky forced run can weigh enough to raise it far."""
        return self.passing if self.is_sound or self.place.method != "forcing" else None


@dataclass(frozen=True)
class DeepTails(Check):
    """A test at the horizon speaks for the earlier steps too, unless one of them casts doubt.

    The ladders are stored under the bound's shape. A constant that they clear, or that sampling
    has refuted, needs no further runs.
    """

    bound: StudyBound
    name: str = CHECK

    def paths(self, settings: Settings) -> dict[float, Path]:
        """Each delta's ladders have a file, and so a job, of their own."""
        folder = settings.results / "surveys" / self.bound.file.name
        stem = f"{self.bound.shape_fingerprint}-deep-{self._unit:g}"
        return {delta: folder / f"{stem}-{delta!r}.parquet" for delta in self.bound.deep_deltas}

    def inputs(self, settings: Settings) -> list[Path]:
        return [*self.paths(settings).values(), *(s.path for s in self._surveys(settings))]

    def seconds(self, settings: Settings) -> float:
        """For one pass of each method."""
        bound, runs = self.bound, Effort.of(self.bound, settings).fresh_runs
        member = some_member(bound.file)
        steps = sum(T + sum(early_steps(bound, replace(member, T=T))) for T in bound.horizons)
        return _SECONDS_A_STEP * runs * steps * len(bound.deep_deltas)

    def analyses(self, settings: Settings) -> list[Analysis]:
        inputs = [survey.path for survey in self._surveys(settings)]
        seconds = self.seconds(settings) / len(self.bound.deep_deltas)
        return [
            Analysis(path, partial(self._store, settings, delta), inputs=inputs, seconds=seconds)
            for delta, path in self.paths(settings).items()
        ]

    def run(self, context: Context) -> list[Evidence]:
        settings, constant = context.settings, self.bound.constant or 1.0
        sampled = self._sampled(settings)
        is_refuted = any(
            each.holds_only_for is None and each.needs.first_failure(constant) for each in sampled
        )
        # A bound that is negative somewhere is no multiple of the ladder's.
        is_scalable = all(each.holds_only_for is None for each in sampled)
        tests: list[DeepTailTest] = []
        early: list[_Stored] = []
        for stored in self._read(settings):
            place = stored.place
            if not is_scalable:
                stored = _Stored(place, None, False, None)
            test = None
            if not place.is_early or (stored.passing or math.inf) > constant:
                tail = place.tail(self.bound, constant, settings)
                if stored.ladder is not None:
                    test = tail.cleared(place.method, stored.ladder, constant / self._unit)
                test = test or (None if is_refuted else tail.aimed(place.method))
            if test and (not place.is_early or casts_doubt(test) or refutes(test)):
                tests.append(self._placed(test, stored))
                is_refuted |= place.is_early and refutes(test)
            elif place.is_early:
                early.append(stored)
        return [_with_early_steps(test, early) for test in tests]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        if not isinstance(stored, DeepTailTest):
            return None
        horizon = stored.horizon or self.bound.horizons[-1]
        member = Member(stored.parameters or {}, horizon, stored.delta)
        self.bound.require_tested(member, self.bound.deep_deltas)
        if not self.bound.first_step(member) <= (stored.step or horizon) <= horizon:
            raise InputError("the study does not test this step")
        place = Place(stored.method, member, stored.step or horizon)
        return place.tail(self.bound, self.bound.constant or 1.0, settings).aimed(stored.method)

    @property
    def _unit(self) -> float:
        """A ladder spans 1e-3 to 1e4 of these, so one serves every constant from 0.01 to 1,000."""
        return 1e5 ** round((math.log10(self.bound.constant or 1) - 0.5) / 5)

    def _surveys(self, settings: Settings) -> list[Survey]:
        every = [] if self.bound.is_plain else surveys(self.bound, settings)
        return [survey for survey in every if not survey.is_control]

    def _sampled(self, settings: Settings) -> list[Measured]:
        return [each for survey in self._surveys(settings) for each in survey.read().measured]

    def _store(self, settings: Settings, delta: float, path: Path, threads: int) -> None:
        """Of an early step's ladder, only the constant that passes is kept."""
        bound, entries = self.bound, []
        kept: list[np.ndarray] = []
        ladders = Ladders(bound, self._sampled(settings), self._unit, settings)
        for horizon in bound.horizons:
            for place, ladder in ladders.at(horizon, delta):
                entry = asdict(place) | {"passing": None, "is_sound": False, "ladder": None}
                if ladder is not None:
                    passing = passing_constant(ladder, delta)
                    entry["passing"] = passing and passing * self._unit
                    entry["is_sound"] = is_sound(ladder, delta)
                    if not place.is_early or place.method == "extrapolation":
                        entry["ladder"] = len(kept)
                        kept.append(ladder)
                entries.append(entry)
        write_table(path, "ladders", {"chances": np.ravel(kept)}, tails=entries)

    def _read(self, settings: Settings) -> list[_Stored]:
        """Those at a horizon come first."""
        found = []
        for path in self.paths(settings).values():
            columns, about = read_table(path, "ladders")
            ladders = columns["chances"].reshape(-1, REPETITIONS, TOP_GRADE + 1)
            for entry in about["tails"]:
                place = Place(entry["method"], Member(**entry["member"]), entry["step"])
                ladder = None if entry["ladder"] is None else ladders[entry["ladder"]]
                found.append(_Stored(place, entry["passing"], entry["is_sound"], ladder))
        return sorted(found, key=lambda stored: (stored.place.is_early, stored.place.member.T))

    def _placed(self, test: DeepTailTest, stored: _Stored) -> DeepTailTest:
        place = stored.place
        return test.model_copy(
            update={
                "check": self.name,
                "can_refute": self.bound.bound.can_refute,
                "parameters": None if self.bound.is_plain else dict(place.member.parameters),
                "horizon": place.member.T,
                "step": place.step if place.is_early else None,
                "smallest_constant": stored.trusted_passing,
            }
        )


def _with_early_steps(test: DeepTailTest, early: Sequence[_Stored]) -> DeepTailTest:
    """A test at the horizon, with the earlier steps at which its method found no failure."""
    own = [
        stored
        for stored in early
        if (stored.place.method, stored.place.member.T, stored.place.member.delta)
        == (test.method, test.step or test.horizon, test.delta)
    ]
    needs = [test.smallest_constant, *(stored.trusted_passing for stored in own)]
    # Splitting has too few steps to work with at first, and then sees nothing deep.
    steps = {each.place.step for each in own if each.is_sound or test.method != "splitting"}
    smallest = max(filter(None, needs), default=None)
    return test.model_copy(update={"earlier_steps": sorted(steps), "smallest_constant": smallest})
