"""Search a family for the instances that need the largest constant, and measure them afresh.

A survey is stored under the bound's shape, so claims that differ in their constant share one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.family import Member, Value
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_table, write_table
from tailaudit.checks.bounds.measure import Measured, at_checkpoints, at_every_step
from tailaudit.checks.bounds.members import some_member
from tailaudit.checks.bounds.search import Searcher
from tailaudit.checks.bounds.space import Space
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.limits import COMMAND, WORKFLOW, Request, TooLargeError, duration
from tailaudit.simulation.streams import seed_sequence
from tailaudit.tails.sides import HUGE
from tailaudit.tails.tally import Needs

CONTROL_RUNS = 512
MOST_SEARCHED = 12
# The level of the lower limit by which candidates are ranked. No verdict rests on it.
_RANKING_ALPHA = 1e-4
# Short runs cost little, so an instance gets this many steps, which ranks close ones better.
_FEWEST_SEARCH_STEPS = 8192
# In nanoseconds: a step in plain NumPy however few the runs are, and judging one value.
_NUMPY_STEP, _JUDGING = 40_000, 20


@dataclass(frozen=True)
class Tried:
    """What one search tried, hardest first, and the constant that each seemed to need."""

    members: list[Member]
    hardness: list[float]


@dataclass
class Findings:
    measured: list[Measured] = field(default_factory=list)
    tried: list[Tried] = field(default_factory=list)


@dataclass(frozen=True)
class Effort:
    """Each instance that the `searcher` tries gets `runs`, and each finalist `fresh_runs`."""

    searcher: Searcher
    runs: int
    fresh_runs: int

    @classmethod
    def of(cls, bound: StudyBound, settings: Settings, is_control: bool = False) -> "Effort":
        space, runs = Space(bound.study.family(is_control).ranges), bound.study.runs
        ranges = len(space.ranges)
        further = settings.pick(quick=8, default=16, full=100) * max(0, ranges - 1)
        fresh = bound.study.runs_at(settings) * settings.runs_factor
        beyond = 256 if bound.event == "mean" else max(256, 10 / bound.deltas(settings)[0])
        beyond = max(beyond, _FEWEST_SEARCH_STEPS / bound.horizons[-1])
        searcher = Searcher(
            landmarks=space.landmark_count + further,
            population=min(18, 2 + 4 * ranges) * settings.pick(quick=1, default=1, full=3),
            generations=settings.pick(quick=1 + ranges, default=2 + 2 * ranges, full=30),
            climbs=not is_control,
        )
        return cls(
            searcher,
            runs=min(runs, round(beyond)) * settings.pick(quick=1, default=1, full=4),
            fresh_runs=CONTROL_RUNS * settings.runs_factor if is_control else fresh,
        )


@dataclass(frozen=True)
class Survey:
    """Of one `cell`, a combination of the listed values, at every horizon and sampled delta."""

    bound: StudyBound
    settings: Settings
    index: int
    cell: Mapping[str, Value]
    is_control: bool = False

    @property
    def path(self) -> Path:
        name = f"{self.bound.shape_fingerprint}-{'control-' * self.is_control}{self.index}"
        return self.settings.results / "surveys" / self.bound.file.name / f"{name}.parquet"

    @property
    def effort(self) -> Effort:
        return Effort.of(self.bound, self.settings, self.is_control)

    def analysis(self) -> Analysis:
        return Analysis(self.path, self._store, seconds=1 + self.seconds())

    def seconds(self) -> float:
        """Roughly, on one core."""
        bound, effort = self.bound, self.effort
        dynamic = bound.guarded(some_member(bound.file, self.is_control), self.is_control)
        each = dynamic.step_overhead + dynamic.size()[0]
        tries, finalists = 0, 1
        if ranges := bound.study.family(self.is_control).ranges:
            tries, finalists = effort.searcher.tries(len(ranges), len(bound.study.deltas)), 2
        search = tries * (effort.runs * each + _NUMPY_STEP * dynamic.is_numpy)
        fresh = finalists * (effort.fresh_runs * (each + _JUDGING) + _NUMPY_STEP)
        return 1e-9 * sum(T * (search + len(deltas) * fresh) for T, deltas in self._groups())

    def read(self) -> Findings:
        columns, about = read_table(self.path, "survey")
        numbers = columns["numbers"]

        def arrays(layout: dict[str, Any]) -> dict[str, Any]:
            return {
                name: numbers[start : start + np.prod(shape)].reshape(shape)
                for name, (start, shape) in layout.items()
            }

        return Findings(
            [
                Measured(
                    Member(**entry["member"]),
                    holds_only_for=entry["scalars"].pop("holds_only_for"),
                    is_count=entry["scalars"].pop("is_count", False),
                    needs=Needs(**entry["scalars"], **arrays(entry["needs"])),
                    **arrays(entry["arrays"]),
                )
                for entry in about["measured"]
            ],
            [Tried([Member(**m) for m in t["members"]], t["hardness"]) for t in about["tried"]],
        )

    def afresh(
        self, member: Member, deltas: list[float], constant: float = 1, threads: int = 1
    ) -> list[Measured]:
        """On streams that no search has seen."""
        name, runs = self.bound.streams(member.T, self.is_control), self.effort.fresh_runs
        given = self.bound, member, deltas, runs, self.settings.seed, name, constant
        if self.is_control:
            return list(at_checkpoints(*given, is_control=True, threads=threads))
        return at_every_step(*given)

    def as_searched(self, member: Member, constant: float) -> Measured:
        """On the search's own streams. Choosing among them flatters all but a single crossing."""
        name, runs = f"{self.bound.streams(member.T)} search", self.effort.runs
        given = self.bound, member, [member.delta], runs, self.settings.seed, name, constant
        return at_every_step(*given)[0]

    def deltas_of(self, member: Member) -> list[float]:
        """The deltas that share this instance's runs."""
        return next(deltas for _, deltas in self._groups() if member.delta in deltas)

    def _groups(self) -> Iterator[tuple[int, list[float]]]:
        """Each horizon, with the deltas that can share their runs."""
        bound, family = self.bound, self.bound.study.family(self.is_control)
        horizons, deltas = bound.horizons, bound.deltas(self.settings)
        if self.is_control:
            horizons = horizons if bound.constant is None else horizons[-1:]
            deltas = [bound.control_delta(self.settings)]
        is_apart = family.differs_by_delta or bound.family.differs_by_delta
        for horizon in horizons:
            for group in [[delta] for delta in deltas] if is_apart else [deltas]:
                yield horizon, group

    def _store(self, path: Path, threads: int) -> None:
        found = Findings()
        for horizon, deltas in self._groups():
            tried, finalists = self._search(horizon, deltas, threads)
            found.tried += [tried] * bool(tried.members)
            for index, own in finalists.items():
                found.measured += self.afresh(tried.members[index], sorted(own), threads=threads)
        _write(path, found)

    def _search(
        self, horizon: int, deltas: list[float], threads: int
    ) -> tuple[Tried, dict[int, set[float]]]:
        """What was tried, and the deltas at which to measure each of its hardest.

        At each delta these are the instances with the largest estimate and the largest lower limit.
        The first is the closest call, but may owe its place to a few runs. Where runs stop, the
        instance that is slowest to do so is measured too, since runs that never stop hide anything.
        """
        bound, effort, seed = self.bound, self.effort, self.settings.seed
        family = bound.study.family(self.is_control)
        name = f"{bound.streams(horizon, self.is_control)} search"
        slowness: dict[str, tuple[int, float]] = {}

        def score(member: Member) -> np.ndarray:
            if not family.ranges:  # The only instance needs no ranking.
                return np.zeros((len(deltas), 2))
            given = bound, member, deltas, effort.runs, seed, name, 1.0
            found = list(
                at_checkpoints(
                    *given, alpha=_RANKING_ALPHA, is_control=self.is_control, threads=threads
                )
            )
            slowness[repr(member)] = found[0].unstopped, found[0].ends[1].sum()
            return np.array([_score(bound, each.needs) for each in found])

        rng, path = np.random.default_rng(seed_sequence(seed, name)), bound.file.path
        tried = effort.searcher.search(family, self.cell, horizon, deltas, score, rng, path)
        if not tried:
            return Tried([], []), {}
        table, finalists = np.array([scores for _, scores in tried]), defaultdict(set)
        for delta, indices in zip(deltas, table.argmax(axis=0).tolist(), strict=True):
            for index in indices[:1] if self.is_control else indices:
                finalists[index].add(delta)
        if bound.stop and slowness and not self.is_control:
            slowest = max(range(len(tried)), key=lambda index: slowness[repr(tried[index][0])])
            finalists[slowest].update(deltas)
        estimates = table[:, :, 1].max(axis=1).tolist()
        return Tried([member for member, _ in tried], estimates), finalists


def _score(bound: StudyBound, needs: Needs) -> np.ndarray:
    """A lower limit and an estimate. Early steps must not hide how a rate ends."""
    lower, estimate, _ = needs.overall
    if bound.constant is None:
        lower = needs.final[0]
    if abs(estimate) >= HUGE and len(needs.ordered):
        # No constant matters, as for the bound 0, so the share of runs that cross must rank them.
        return np.full(2, estimate + HUGE * np.mean(needs.ordered >= HUGE) / 2)
    return np.array([lower if lower > -HUGE else estimate, estimate])


def surveys(bound: StudyBound, settings: Settings) -> list[Survey]:
    return [
        Survey(bound, settings, index, cell, is_control)
        for is_control in (False, True)[: 2 if bound.study.control else 1]
        for index, cell in enumerate(bound.study.family(is_control).cells())
    ]


def require_affordable(bound: StudyBound, settings: Settings) -> None:
    """Refuse a search past the limits, with its cost."""
    what, effort = f"{bound.file.path}: the claim '{bound.name}'", Effort.of(bound, settings)
    if len(bound.family.ranges) > MOST_SEARCHED:
        raise InputError(
            f"{what} searches {len(bound.family.ranges)} ranges; the limit is {MOST_SEARCHED}"
        )
    budget = settings.pick(quick=COMMAND, default=COMMAND, full=WORKFLOW)
    dynamic, horizon = bound.dynamic(some_member(bound.file)), bound.horizons[-1]
    # All runs are held at once, to be looked at after each step.
    each = Request.of(what, dynamic, effort.fresh_runs, horizon, windows=1)
    replace(each, batch_size=each.runs).check("lower `runs` or `horizon`", budget)
    every = surveys(bound, settings)
    if (seconds := sum(survey.seconds() for survey in every)) > 3600 * budget.core_hours:
        raise TooLargeError(
            f"{what} would take about {duration(seconds)} to search and measure, with "
            f"{effort.fresh_runs:,} runs of up to {horizon:,} steps; the limit is "
            f"{duration(3600 * budget.core_hours)}, so shorten the horizon or fix some parameters"
        )


def _write(path: Path, found: Findings) -> None:
    """All arrays go into one column, and the table's metadata says where each lies."""
    numbers: list[np.ndarray] = [np.zeros(1)]

    def layout(owner: Any) -> dict[str, Any]:
        places = {}
        for each in fields(owner):
            if isinstance(array := getattr(owner, each.name), np.ndarray):
                places[each.name] = sum(map(len, numbers)), array.shape
                numbers.append(array.ravel())
        return places

    measured = [
        {
            "member": vars(each.member),
            "scalars": {
                "runs": each.needs.runs,
                "steps": each.needs.steps,
                "varies": each.needs.varies,
                "holds_only_for": each.holds_only_for,
                "is_count": each.is_count,
            },
            "needs": layout(each.needs),
            "arrays": layout(each),
        }
        for each in found.measured
    ]
    tried = [{"members": list(map(vars, t.members)), "hardness": t.hardness} for t in found.tried]
    write_table(
        path, "survey", {"numbers": np.concatenate(numbers)}, measured=measured, tried=tried
    )
