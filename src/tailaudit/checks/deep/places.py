"""Where a study's bound is tried at a deep delta: by which method, on which instance and step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.measure import Measured
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.deep.event import DeepTail, Method
from tailaudit.checks.deep.heaviest import candidates, heaviest
from tailaudit.checks.deep.instances import hardest_admitted, judged
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.ladder import is_sound, rung_reached
from tailaudit.tails.power_law import Jump

# Forcing has seen a power-law tail if it finds this share of the chance that extrapolation gives.
_SEEN_SHARE = 0.1
_SCREENED_STEPS, _SCREENING_RUNS, _EXPOSED_STEPS = 1000, 2048, 2
# A uniform event is tried up to early steps only while splitting has too few of them to work with.
_SHORT_EVENT = 16


@dataclass(frozen=True)
class Place:
    """`step` is the instance's horizon, or an earlier step at which the event then ends."""

    method: Method
    member: Member
    step: int

    @property
    def is_early(self) -> bool:
        return self.step < self.member.T

    def tail(self, bound: StudyBound, constant: float, settings: Settings) -> DeepTail:
        """The event here, for the bound with this constant."""
        is_made_up = self.method == "extrapolation"
        return DeepTail(bound, self.member, constant, self.step, settings, may_diverge=is_made_up)


Ladder = tuple[Place, np.ndarray | None]


@dataclass
class Ladders:
    """The chances of crossing each multiple of the bound with this `constant`, at every place."""

    bound: StudyBound
    sampled: Sequence[Measured]
    constant: float
    settings: Settings
    _jumps: dict[str, list[Jump]] = field(default_factory=dict)

    def at(self, horizon: int, delta: float) -> Iterator[Ladder]:
        """None at all if no instance meets the assumption at this horizon and delta."""
        bound = self.bound
        if (hardest := hardest_admitted(bound, self.sampled, horizon, delta)) is None:
            return
        horizon = hardest.T
        steps = [horizon, *sorted({*early_steps(bound, hardest), *self._exposed_steps(hardest)})]
        places = [Place("splitting", hardest, step) for step in steps]
        # One large draw weighs the most at one of the two ends.
        ends = {end: heaviest(bound, hardest, end, self.settings.seed) for end in steps[:2]}
        for step in steps:
            nearer = min(ends, key=lambda end: abs(math.log(end / step)))
            places.append(Place("forcing", ends[nearer], step))
        yield from map(self._ladder, places)
        corners = candidates(bound, hardest, 2 ** len(bound.family.ranges))
        members = [member for member in corners if self._large_steps(member, horizon)]
        for step in ends:
            if (found := self._power_law(members, step)) and found[0] not in places:
                yield found

    def _exposed_steps(self, member: Member) -> list[int]:
        """The earlier steps at which the highest plain runs come nearest to the bound.

        They find a heavy step that `early_steps` passes over, such as the first after a burn-in.
        """
        first, horizon = self.bound.first_step(member), member.T
        t = np.union1d(checkpoints(horizon), np.arange(first, first + _SCREENED_STEPS))
        if not len(t := t[(first <= t) & (t < horizon)]):
            return []
        dynamic, curve, _ = judged(self.bound, member, self.constant)
        runs = range(min(_SCREENING_RUNS, self.bound.study.runs_at(self.settings)))
        name = f"{self.bound.streams(horizon)} steps"
        found = simulate(dynamic, t, runs, seed=self.settings.seed, name=name)
        highest = np.sort(found.values["X"], axis=0)[-4:].mean(axis=0)
        bound = curve(t.astype(float))
        ratios = np.where(bound > 0, highest / np.where(bound > 0, bound, 1), -np.inf)
        return t[np.argsort(-ratios, kind="stable")[:_EXPOSED_STEPS]].tolist()

    def _power_law(self, members: Sequence[Member], step: int) -> Ladder | None:
        """For the instance whose tail needs the most. Forcing can refute, so it goes first."""
        places = [Place("extrapolation", member, step) for member in members]
        ladders = [self._ladder(p) for p in places if self._large_steps(p.member, step)]
        if not ladders:
            return None
        place, ladder = max(ladders, key=_needed_rung)
        forced, own = self._ladder(replace(place, method="forcing"))
        if ladder is None or own is None or not is_sound(own, delta := place.member.delta):
            return place, ladder
        is_seen = rung_reached(own, _SEEN_SHARE * delta) >= rung_reached(ladder, delta)
        return (forced, own) if is_seen else (place, ladder)

    def _ladder(self, place: Place) -> Ladder:
        tail = place.tail(self.bound, self.constant, self.settings)
        if place.method == "extrapolation":
            tail.jumps = self._large_steps(place.member, place.step)
        return place, tail.ladder(place.method)

    def _large_steps(self, member: Member, step: int) -> list[Jump]:
        """Those of the instance itself are found once for all the deltas that share it."""
        is_tuned = "delta" in self.bound.family.tuned_to
        key = repr((member.parameters, member.T, step, is_tuned and member.delta))
        tail = Place("extrapolation", member, step).tail(self.bound, self.constant, self.settings)
        if key not in self._jumps:
            dynamic = self.bound.dynamic(member, may_diverge=True, is_checked=False)
            self._jumps[key] = tail.large_steps(dynamic)
        # Any other bound is judged on a dynamic that also holds the constant that a run needs.
        return self._jumps[key] if self.bound.is_product or not self._jumps[key] else tail.jumps


def early_steps(bound: StudyBound, member: Member) -> list[int]:
    """A claim's first three steps, and their doublings up to half the horizon."""
    first, horizon = bound.first_step(member), member.T
    last = min(horizon // 2, _SHORT_EVENT if bound.is_at_once else horizon)
    doublings = (first << k for k in range((last // first).bit_length()))
    return sorted({*range(first, min(first + 3, horizon)), *doublings})


def _needed_rung(found: Ladder) -> int:
    place, ladder = found
    return 0 if ladder is None else rung_reached(ladder, place.member.delta)
