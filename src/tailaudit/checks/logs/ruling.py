"""What `tailaudit check` found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tailaudit.audit.advice import runs_to_decide
from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import Evidence, ForcedConstant, TailTest
from tailaudit.audit.verdict import Verdict, breaks, decide, passes
from tailaudit.checks.logs.question import Question
from tailaudit.data.log import Log
from tailaudit.tails.limits import ROUNDING, refuting_violations, runs_needed, runs_to_refute
from tailaudit.tails.tally import Needs


@dataclass(frozen=True)
class Trial:
    """One set of runs under a tail bound, which is given at `log.steps`, NaN where not judged."""

    test: TailTest
    control: TailTest | None
    needs: Needs
    log: Log
    bound: np.ndarray
    without_copies: TailTest | None = None

    @property
    def smallest_factor(self) -> float | None:
        """Rounded up to six digits, so that the bound passes with exactly this factor."""
        test = self.test
        return None if test.is_inverted else self._passing

    @property
    def largest_factor(self) -> float | None:
        """As `smallest_factor`, for a positive lower bound, which a larger factor tightens."""
        is_known = self.test.is_inverted and self._passing
        return rounded_down(1 / (self._passing or 1), digits=6) if is_known else None

    @property
    def _passing(self) -> float | None:
        test = self.test
        sign = -1 if test.side == "lower" and not test.is_inverted else 1
        if test.smallest_constant is None or (sign * self.bound <= 0).any():
            return None
        # The tally has left half of the margin already, except for a count, which needs none.
        return rounded_up(test.smallest_constant / test.constant / (1 + ROUNDING), digits=6)

    @property
    def runs_needed(self) -> tuple[int, int | None] | None:
        """The fewest and the most for a decision, as `runs_to_decide` gives them."""
        test = self.without_copies or self.test
        if test.violations > test.delta * test.runs:
            return runs_to_decide(test)
        # Copies of a broken run are broken too.
        if self.test.broken_runs >= test.delta * self.test.runs or not test.informative:
            return None
        if not (needed := runs_to_decide(test)):
            return None
        # Support also takes enough runs for the control to be refuted.
        fewest = runs_to_refute(test.delta, test.alpha / test.events)
        return max(needed[0], fewest), needed[1] and max(needed[1], fewest)

    @property
    def reach(self) -> dict[str, int | None]:
        """What this many runs could decide at best, and the fewest runs that could decide."""
        test = self.without_copies or self.test
        runs, delta, alpha = test.runs, test.delta, test.alpha / test.events
        if test.event == "always":
            return {"violations_to_refute": 1, "runs_to_refute": 1, "runs_to_support": 1}
        refuting = refuting_violations(runs, delta, alpha)
        to_refute, to_pass = runs_to_refute(delta, alpha), runs_needed(0, delta, test.alpha)
        return {
            "violations_to_refute": refuting if refuting <= runs else None,
            "runs_to_refute": to_refute,
            "runs_to_support": to_pass and max(to_pass, to_refute),
        }


@dataclass(frozen=True)
class Ruling:
    """A tail bound has `trials`. One on the mean, or for some constant, has only its `evidence`.

    `doubts` lists, for each kind of fault, the runs that have it.
    """

    question: Question
    evidence: Sequence[Evidence]
    trials: Sequence[Trial]
    notes: list[str]
    not_checked: list[str]
    # Of a log:
    log: Log | None = None
    needs: Needs | None = None
    distinct_runs: int | None = None
    doubts: dict[str, list[int | str]] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return decide(self.evidence)

    @property
    def event(self) -> str:
        """The one that was judged, which for a typed `last` may be `each`."""
        return self.trials[0].test.event if self.trials else self.question.bound.event

    @property
    def forced(self) -> ForcedConstant | None:
        """The factor on the bound that an exactly computed instance forces, if one was tried."""
        return next((item for item in self.evidence if isinstance(item, ForcedConstant)), None)

    @property
    def hardest(self) -> Trial:
        """The runs that the verdict turns on."""

        def hardness(trial: Trial) -> tuple[float, ...]:
            test = trial.test
            refutes, undecided = breaks(test), not passes(test)
            soonest = 0 if test.informative else -(test.informative_from or math.inf)
            factor = trial.smallest_factor or 0
            return refutes, undecided, test.informative, soonest, factor, test.lower, test.upper

        return max(self.trials, key=hardness)
