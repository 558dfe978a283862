"""Look for one path that crosses a bound which holds always, however rare it is.

Splitting finds a path that many steps build up, and forcing one that a single draw decides.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Evidence, PathSearch
from tailaudit.audit.family import Member
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.holding import hold
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import Survey, surveys
from tailaudit.checks.deep.instances import judged
from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.simulation.splitting import Ensemble, split, stage_ends
from tailaudit.simulation.streams import Streams
from tailaudit.tails.crossings import Grade
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.forced import broad_forcing, observe_forced
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.split import most_particles, stages_for

if TYPE_CHECKING:
    from tailaudit.simulation.forcing import ForcedRuns, Forcing

#: The state of a path's generator in hexadecimal, after each step from which it does not go on.
Seeds = dict[int, str]

_PARTICLES, _DEPTHS, _FORCED_CHANCE = 1024, (20, 400), 1e-12
_MOST_INSTANCES, _SECONDS_A_STEP = 3, 4e-4
_MOST_LEADS, _SAFE_BITS = 4, 48


@dataclass(frozen=True)
class RarePaths(Check):
    """On the instances whose plain runs come nearest to the bound."""

    bound: StudyBound
    name: str = "rare paths"

    def inputs(self, settings: Settings) -> list[Path]:
        return [survey.path for survey in self._surveys(settings)]

    def seconds(self, settings: Settings) -> float:
        return _SECONDS_A_STEP * self.bound.horizons[-1]

    def run(self, context: Context) -> list[Evidence]:
        bound, settings, found = self.bound, context.settings, list[Evidence]()
        measured = [each for survey in self._surveys(settings) for each in survey.read().measured]
        measured.sort(key=lambda each: -each.needs.overall[1])
        members = [each.member for each in measured[:_MOST_INSTANCES]]
        if bound.is_plain:
            members = [Member({}, bound.horizons[-1], delta) for delta in bound.deltas(settings)]
        for member in members:
            tried = (self._followed(member, *lead) for lead in self._leads(member, settings))
            if crossing := next((each for each in tried if each.crossing), None):
                return [crossing]
            found.append(self._followed(member, {}))
        return found

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        if not isinstance(stored, PathSearch):
            return None
        deltas = self.bound.deltas(settings)
        member = Member(stored.parameters, stored.horizon, stored.delta or deltas[-1])
        self.bound.require_tested(member, deltas)
        return self._followed(member, stored.seeds, stored.may_be_rounding)

    def _surveys(self, settings: Settings) -> list[Survey]:
        every = [] if self.bound.is_plain else surveys(self.bound, settings)
        return [survey for survey in every if not survey.is_control]

    def _leads(self, member: Member, settings: Settings) -> Iterator[tuple[Seeds, bool]]:
        """Paths that seem to cross, each with whether rounding may explain it."""
        bound, seed, name = self.bound, settings.seed, f"{self.bound.streams(member.T)} paths"
        dynamic, curve, _ = judged(bound, member, bound.constant or 1, may_diverge=True)
        watched = Watched(dynamic, TailEvent(curve, first := bound.first_step(member), member.T))
        if not (forcing := broad_forcing(dynamic, member.T, _FORCED_CHANCE)):
            return
        for depth in _DEPTHS:
            ends = stage_ends(first, member.T, stages_for(depth))
            ensemble = Ensemble(min(_PARTICLES, most_particles(dynamic)), depth, ends)
            try:
                split(_Lineage(watched), Grade.ABOVE, ensemble, 1, seed=seed, name=name)
            except _CrossedError as crossed:
                yield crossed.seeds, False
        yield from self._forced(member, watched, forcing, seed, f"{name}, forced")

    def _forced(
        self, member: Member, watched: Watched, forcing: "Forcing", seed: int, name: str
    ) -> Iterator[tuple[Seeds, bool]]:
        """A draw within 2^-m of an end can magnify rounding by 2^m, as in log(1 + u) / u, or wipe
        out a difference, as in (1 - cos(u)) / u^2. So a crossing must be clear by that much, and
        must still be found when the draw is as extreme as can be.
        """

        def crossing(forcing: "Forcing") -> Iterator[tuple[Seeds, "ForcedRuns", int]]:
            runs = forcing.runs(_PARTICLES, seed=seed, name=name)
            found = np.flatnonzero(observe_forced(watched, runs, member.T)["grade"] == Grade.ABOVE)
            for run in sorted(found, key=lambda run: (runs.word[run] >= 0) * runs.level[run]):
                yield {0: in_hexadecimal(runs.streams.state[:, run])}, runs, int(run)

        leads = list(islice(crossing(forcing), _MOST_LEADS))
        for seeds, runs, run in leads:
            margin = 2.0 ** (runs.level[run] - _SAFE_BITS)
            if runs.word[run] < 0 or (
                follow(self.bound, member, seeds, margin)[0]
                and any(crossing(forcing.furthest(runs.word[run], runs.end[run])))
            ):
                yield seeds, False
        yield from ((seeds, True) for seeds, _, _ in leads)

    def _followed(self, member: Member, seeds: Seeds, may_be_rounding: bool = False) -> PathSearch:
        """The path is taken again on its own, and only that counts."""
        bound = self.bound
        step, crossing = follow(bound, member, seeds) if seeds else (None, "")
        return PathSearch(
            check=self.name,
            description=bound.label(member.parameters),
            parameters=dict(member.parameters),
            horizon=member.T,
            delta=None if bound.ignores_delta else member.delta,
            can_refute=bound.bound.can_refute,
            step=step,
            crossing=crossing,
            may_be_rounding=may_be_rounding,
            seeds={t: state for t, state in seeds.items() if step and t < step},
        )


def follow(
    bound: StudyBound, member: Member, seeds: Mapping[int, str], margin: float = 0
) -> tuple[int | None, str]:
    """The first step at which this path crosses the bound, and its figures there, if it does."""
    dynamic, constant = bound.dynamic(member, may_diverge=True), bound.constant or 1
    state, streams = dynamic.init(1), Streams(np.zeros((4, 1), np.uint64))
    for t in range(1, member.T + 1):
        if t == 1 or t - 1 in seeds:
            streams.state[:, 0] = np.frombuffer(bytes.fromhex(seeds[t - 1]), ">u8")
        dynamic.advance(state, streams, t - 1, t)
        if t >= bound.first_step(member):
            observed = {name: now[:, None] for name, now in dynamic.observe(state).items()}
            held = hold(bound, member, np.array([float(t)]), observed)
            if held.levels(constant)[0].item() > constant * (1 + ROUNDING + margin):
                return t, bound.in_figures(
                    t, *(x.item() for x in (held.least, held.shape, held.rest))
                )
    return None, ""


def in_hexadecimal(stream: np.ndarray) -> str:
    """One run's four words."""
    return stream.astype(">u8").tobytes().hex()


class _CrossedError(Exception):
    def __init__(self, seeds: Seeds) -> None:
        self.seeds = seeds


class _Lineage(Dynamic):
    """It notes which run each run was copied from, and raises `_CrossedError` once one crosses."""

    def __init__(self, watched: Watched) -> None:
        self._watched = watched
        self._stages: list[tuple[int, np.ndarray, np.ndarray]] = []

    def init(self, runs: int) -> State:
        return self._watched.init(runs) | {"_slot": np.arange(runs)}

    def observe(self, state: State) -> Observed:
        return self._watched.observe({name: x for name, x in state.items() if name != "_slot"})

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        self._stages.append((t0, state.pop("_slot"), streams.state.copy()))
        self._watched.advance(state, streams, t0, t1)
        state["_slot"] = np.arange(streams.state.shape[1])
        for run in np.flatnonzero(self.observe(state)["grade"] == Grade.ABOVE):
            seeds = {}
            for t, parents, words in reversed(self._stages):
                if t == 0 or parents[run] != run:
                    seeds[t] = in_hexadecimal(words[:, run])
                run = parents[run]
            raise _CrossedError(dict(sorted(seeds.items())))
        return {}
