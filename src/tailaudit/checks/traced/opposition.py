"""A bound for every bounded noise, against runs in which an adversary chooses that noise."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import ADVERSARY, DeepTailTest, Evidence, Measurement, TailTest
from tailaudit.audit.family import Member
from tailaudit.audit.verdict import refutes
from tailaudit.base.blame import blaming
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.measure import at_every_step
from tailaudit.checks.bounds.members import some_members
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced.adversary import Opposed, Strategy
from tailaudit.proofs.traced.noise_cells import Cells, first_cells
from tailaudit.proofs.traced.pilot import Pilot, Transitions, rare
from tailaudit.proofs.traced.prover import require_horizon
from tailaudit.proofs.traced.tracer import entries, trace
from tailaudit.simulation.functions import FUNCTIONS
from tailaudit.simulation.one_run import starting_values
from tailaudit.simulation.progress import Progress
from tailaudit.tails.event import TailEvent
from tailaudit.tails.limits import ALPHA, runs_needed
from tailaudit.tails.split import split_tail

_MOST_INSTANCES, _MOST_TRIED = 16, 3
_MOST_RUNS, _MOST_STEPS = 2**20, 2e8
# A place is worth an adversary if simple laws cross there with this share of delta.
_PROMISING = 1 / 100


@dataclass(frozen=True)
class _Place:
    """An instance at a delta, the steps to aim at, and the log of a rough chance over delta."""

    member: Member
    steps: range
    promise: float
    ground: "_Ground"


@dataclass(frozen=True)
class _Ground:
    transitions: Transitions
    cells: Cells
    pilot: Pilot
    row: int


@dataclass(frozen=True)
class Opposition(Check):
    """It aims where the bound is tightest, and is run only if it expects to cross too often."""

    bound: StudyBound
    name: str = ADVERSARY

    def seconds(self, settings: Settings) -> float:
        return 2 + min(self.bound.horizons[-1], 10_000) ** 1.5 / 3000

    def run(self, context: Context) -> list[Evidence]:
        bound, settings, evidence = self.bound, context.settings, list[Evidence]()
        try:
            places = sorted(self._places(settings), key=lambda place: -place.promise)
        except ConditionError as error:
            return [self._note(f"no adversary was tried, since {literal(str(error))}")]
        places = [place for place in places if place.promise > math.log(_PROMISING)]
        sampled = [place for place in places if place.member.delta in bound.deltas(settings)]
        deep = [place for place in places if place.member.delta not in bound.deltas(settings)]
        for place in (*sampled[:_MOST_TRIED], *deep[:1]):
            evidence += filter(None, [self._test(place, settings)])
            if any(map(refutes, evidence)):
                break
        return evidence or [self._note("by a forecast, no adversary crosses the bound too often")]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        if not isinstance(stored, TailTest | DeepTailTest):
            return None
        delta = stored.delta or self.bound.deltas(settings)[-1]  # It is 0 if the bound names none.
        member = Member(stored.parameters or {}, stored.horizon or 0, delta)
        place = next((place for place in self._places(settings) if place.member == member), None)
        return self._test(place, settings) if place else None

    def _note(self, words: str) -> Measurement:
        return Measurement(check=self.name, description=words, values={})

    def _places(self, settings: Settings) -> Iterator[_Place]:
        bound = self.bound
        if bound.event == "mean" or bound.constant is None or bound.path:
            raise ConditionError("one aims at a curve that is the same for every run")
        if bound.is_lower or bound.stop:
            raise ConditionError("one aims at an upper bound on fixed steps")
        require_horizon(T := bound.horizons[-1])
        deltas, grounds = sorted({*bound.deltas(settings), *bound.deep_deltas}), {}
        is_tuned = "delta" in bound.family.tuned_to
        for delta in deltas:
            for member in some_members(bound.file, T, delta, most=3)[:_MOST_INSTANCES]:
                require_horizon(member.T)
                if (
                    key := (*member.parameters.values(), member.T, delta * is_tuned)
                ) not in grounds:
                    grounds[key] = self._ground(member)
                yield self._place(member, grounds[key])

    def _ground(self, member: Member) -> _Ground:
        """The first delta is the least, and so serves the others."""
        bound, family = self.bound, self.bound.family
        with blaming(bound.file.path):
            dynamic = family.build(member)
        function = FUNCTIONS[family.function_of(member)]
        step = trace(dynamic, bound.bound.quantity, keeping="bounded").on_function(*function)
        transitions = Transitions(step, member.T)
        if not transitions.can_be_opposed:
            raise ConditionError(
                "the first bounded draw has no effect, or a variance that depends on the state"
            )
        cells = first_cells(transitions, rare(member.delta, member.T))
        rows = list(entries(starting_values(dynamic)))  # type: ignore[arg-type]
        row = rows.index(transitions.state) if transitions.state else 0
        pilot = Pilot.of(transitions, cells, member.delta, Progress(f"{bound.id}: its adversary"))
        return _Ground(transitions, cells, pilot, row)

    def _place(self, member: Member, ground: _Ground) -> _Place:
        bound, pilot = self.bound, ground.pilot
        t = np.arange(first := bound.first_step(member), member.T + 1)
        levels, ceilings = np.log(pilot.chances), bound.curve(member)(t.astype(float))
        rows = zip(ceilings, pilot.quantiles[first - 1 :], strict=True)
        rough = np.array([np.interp(b, row, levels, right=-700) for b, row in rows])
        # An adversary needs some steps to get ahead, so a late one is the better aim.
        aim = int(t[np.argmax(rough + np.minimum(np.log(t) / 6, 0.7) + t * 1e-9)])
        steps = range(first, member.T + 1) if bound.is_at_once else range(aim, aim + 1)
        chance = np.logaddexp.reduce(rough) if bound.is_at_once else rough[aim - first]
        promise = chance - math.log(member.delta) if bound.event != "always" else chance + 20
        return _Place(member, steps, float(promise), ground)

    def _test(self, place: _Place, settings: Settings) -> TailTest | DeepTailTest | None:
        bound, member, ground, steps = self.bound, place.member, place.ground, place.steps
        ceilings = np.full(steps[-1], np.inf)
        ceilings[steps[0] - 1 :] = bound.curve(member)(np.array(steps, float))
        strategy = Strategy.against(ground.transitions, ground.cells, ground.pilot.ranges, ceilings)
        allowed = 1e-6 if bound.event == "always" else member.delta
        if strategy.chance <= allowed:
            return None
        dynamic = Opposed(bound.guarded(member), ground.row, strategy)
        name, label = f"{bound.streams(member.T)} {ADVERSARY}", bound.label(member.parameters)
        label, least = f"{label}, against an adversary", bound.study.runs_at(settings)
        most = max(least, int(min(_MOST_RUNS, _MOST_STEPS / steps[-1])))
        if strategy.chance * most < 30 and bound.event != "always":
            event = TailEvent(bound.curve(member), steps[0], steps[-1])
            found = split_tail(dynamic, event, seed=settings.seed, name=name)
            return DeepTailTest(
                check=self.name,
                description=f"{label} by splitting, at delta = {member.delta:g}",
                delta=member.delta,
                alpha=ALPHA,
                can_refute=bound.bound.can_refute,
                parameters=dict(member.parameters),
                horizon=member.T,
                step=steps[-1] if steps[-1] < member.T else None,
                **{key: getattr(found, key) for key in ("estimate", "lower", "upper", "failure")},
            )
        # The forecast errs on the high side, so the runs must be able to show half of its excess.
        wanted = runs_needed(math.sqrt(strategy.chance * allowed), allowed) or most
        runs = min(max(least, 2 * wanted), most)
        given = bound, member, [member.delta], runs, settings.seed, name, bound.constant or 1
        (measured,) = at_every_step(*given, dynamic=dynamic, span=steps)
        test = FamilyBound(bound, self.name).tail_test(
            member,
            measured.needs,
            is_pinned=False,
            experiment=name,
            description=label,
            parameters=dict(member.parameters),
            is_control=False,
            informative=True,
            informative_from=steps[0],
        )
        # The adversary is aimed at this constant, and says nothing of a larger one.
        return test.model_copy(update={"smallest_constant": None})
