"""The event that a bound is crossed, at a delta that sampling cannot reach.

Splitting sees a tail that many steps build up, forcing one that a single draw decides, and
extrapolation one that a single step of many draws does. Each can estimate a ladder, the chances of
crossing all multiples of the bound, or aim at the bound.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from tailaudit.audit.evidence import DeepTailTest
from tailaudit.audit.family import Member
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.deep.instances import judged
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.tails.crossings import Grade
from tailaudit.tails.curves import every_step, informative_steps
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.extrapolation import extrapolated
from tailaudit.tails.forced import broad_forcing, forced_tail, observe_forced, reaching
from tailaudit.tails.ladder import TOP_GRADE, Ratio, is_sound, passing_constant, rung_below
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.power_law import Jump, power_law_jumps
from tailaudit.tails.split import (
    FEWEST_EFFECTIVE,
    FEWEST_PARTICLES,
    REPETITIONS,
    approximate_upper_limit,
    effective_count,
    mean_lower_limit,
    split_tail,
)
from tailaudit.tails.watch import Watch

if TYPE_CHECKING:
    from tailaudit.simulation.forcing import ForcedRuns, Forcing

Method = Literal["splitting", "forcing", "extrapolation"]
CHECK = "deep tails"

_VACUOUS = "the bound is nowhere below what holds surely, so nothing can cross it"
# An early step is cheap, so aiming at it takes up to this many times the runs.
_MOST_RUNS_FACTOR = 32


class DeepTail:
    """The bound with this constant is crossed at `last`, or by then if its event says so."""

    def __init__(
        self,
        bound: StudyBound,
        member: Member,
        constant: float,
        last: int,
        settings: Settings,
        may_diverge: bool,
    ) -> None:
        self.delta, self.seed = member.delta, settings.seed
        self._has_time = not bound.is_one_shot
        self.label, self.streams = bound.label(member.parameters), bound.streams(member.T)
        self.dynamic, curve, sure = judged(bound, member, constant, may_diverge)
        runs = bound.study.runs_at(settings) * settings.runs_factor
        self.runs = max(runs, REPETITIONS * FEWEST_PARTICLES)
        self.aimed_runs = self.runs * min(_MOST_RUNS_FACTOR, member.T // last)
        early = f" and t = {last}" * (last < member.T)
        self.name = f"{self.streams} at delta = {self.delta:g}{early}"
        first = bound.starts_at(member) if bound.is_at_once else last
        self.event = TailEvent(curve, first, last)
        self.is_informative = bool(informative_steps(curve, sure, first, last))
        self.ratio = None
        if all(np.all(curve(t) > 0) for t in every_step(first, last)):
            self.ratio = Ratio(self.dynamic, curve, first, last)

    @cached_property
    def jumps(self) -> list[Jump]:
        """Those that extrapolation starts from."""
        return self.large_steps(self.dynamic)

    def large_steps(self, dynamic: Dynamic) -> list[Jump]:
        """The largest up to the event's last step, if their sizes have a power-law tail."""
        from tailaudit.simulation.forcing import words_drawn  # Numba is slow to import.

        last, name = self.event.horizon, f"{self.streams} steps"
        draws = words_drawn(dynamic, 1)
        return power_law_jumps(dynamic, last, draws, seed=self.seed, name=name)

    def ladder(self, method: Method) -> np.ndarray | None:
        """As `Ratio.tails`; None if the bound is not positive, or if forcing cannot be done."""
        if self.ratio is None:
            return None
        if method == "splitting":
            name = f"{self.name}, constant"
            return self.ratio.tails(self.delta, self.runs, seed=self.seed, name=name)
        try:
            if method == "extrapolation":
                return self._extrapolated(self.ratio, TOP_GRADE)
            if (pilot := self._pilot()) is None:
                return None
            seen = observe_forced(self.ratio, pilot[1], self.event.horizon)
        except InputError:  # Aiming meets it too, and reports it.
            return None
        return reaching(pilot[1].weight, seen["grade"], TOP_GRADE)

    def cleared(self, method: Method, ladder: np.ndarray, multiple: float) -> DeepTailTest | None:
        """The test, if the bound is this `multiple` of the ladder's and that needs no aiming."""
        if not self.is_informative:
            return self._record(method, upper=0, failure=_VACUOUS)
        rung = rung_below(multiple)
        if method == "extrapolation":
            return self._record(method, float(ladder[:, rung].mean()))
        if method == "forcing" and not ladder[:, rung].any():
            return self._record(method)
        passing = passing_constant(ladder, self.delta)
        # Runs that stay below the lowest rung may have collapsed without a trace.
        is_resolved = ladder[:, 1].mean() >= self.delta
        is_resolved &= is_sound(ladder, self.delta, FEWEST_EFFECTIVE)
        if passing is None or passing > multiple or not is_resolved:
            return None
        if effective_count(chances := ladder[:, rung]) < FEWEST_EFFECTIVE:
            return self._record(method, upper=self.delta)
        lower = mean_lower_limit(ladder[:, rung + 3])
        return self._record(method, float(chances.mean()), lower, approximate_upper_limit(chances))

    def aimed(self, method: Method) -> DeepTailTest | None:
        """None if there is no draw to force."""
        if not self.is_informative:
            return self._record(method, upper=0, failure=_VACUOUS)
        if method == "splitting":
            given = self.dynamic, self.event, self.aimed_runs
            found = split_tail(*given, seed=self.seed, name=self.name)
            return self._record(method, found.estimate, found.lower, found.upper, found.failure)
        try:
            if method == "forcing":
                return self._forced()
            chances = self._extrapolated(Watched(self.dynamic, self.event), Grade.ABOVE)
            return self._record(method, float(chances[:, Grade.ABOVE].mean()))
        except InputError as error:
            # So extreme a draw may overflow where no ordinary run does.
            return self._record(method, failure=f"a forced run broke ({error})")

    def _extrapolated(self, watch: Watch, top_grade: int) -> np.ndarray:
        given = watch, top_grade, self.jumps, self.event.horizon, self.delta
        return extrapolated(*given, seed=self.seed, name=f"{self.name}, extrapolated")

    def _pilot(self) -> "tuple[Forcing, ForcedRuns] | None":
        """It has streams of its own, so where it aims the rest cannot bias them."""
        if not (forcing := broad_forcing(self.dynamic, self.event.horizon, self.delta)):
            return None
        return forcing, forcing.runs(self.runs, seed=self.seed, name=f"{self.name}, forced pilot")

    def _forced(self) -> DeepTailTest | None:
        if (begun := self._pilot()) is None:
            return None
        (forcing, pilot), event, seed = begun, self.event, self.seed
        seen = observe_forced(Watched(self.dynamic, event), pilot, event.horizon)
        if not (hit := seen["grade"] == Grade.ABOVE).any():
            return self._record("forcing")
        aimed, name = forcing.aimed(pilot, hit), f"{self.name}, forced"
        found = forced_tail(self.dynamic, event, aimed, self.aimed_runs, seed=seed, name=name)
        # However few runs carry it, a mean above delta is a doubt.
        estimate = found.mean if found.mean > self.delta else found.estimate
        return self._record("forcing", estimate, found.lower, found.upper)

    def _record(
        self,
        method: Method,
        estimate: float | None = None,
        lower: float = 0,
        upper: float = 1,
        failure: str | None = None,
    ) -> DeepTailTest:
        how = "splitting" if method == "splitting" else "forcing one draw"
        if method == "extrapolation":
            how = "extrapolating the power-law tail of its steps"
        when = f", {'at' if self.event.is_last else 'up to'} t = {self.event.horizon:,}"
        return DeepTailTest(
            check=CHECK,
            description=f"{self.label} by {how}, at delta = {self.delta:g}{when * self._has_time}",
            method=method,
            delta=self.delta,
            alpha=ALPHA,
            estimate=estimate,
            lower=lower,
            upper=upper,
            failure=failure,
            informative=self.is_informative,
        )
