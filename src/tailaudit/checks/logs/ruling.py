"""What `tailaudit check` found, and its account in JSON."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tailaudit.audit.advice import runs_to_decide
from tailaudit.audit.constant import rounded_up
from tailaudit.audit.evidence import Evidence, ForcedConstant, TailTest
from tailaudit.audit.verdict import Verdict, decide
from tailaudit.checks.logs.statement import Statement
from tailaudit.data.log import Log
from tailaudit.tails.crossings import Crossings
from tailaudit.tails.limits import lower_limit, runs_needed, runs_to_refute


@dataclass(frozen=True)
class JudgedRuns:
    """One set of runs under the bound. `bound` is given at `log.steps`, NaN where not judged."""

    test: TailTest
    control: TailTest
    crossings: Crossings
    log: Log
    bound: np.ndarray
    without_copies: "JudgedRuns | None" = None

    def whether_or_not_copied(self, distinct: "JudgedRuns") -> "JudgedRuns":
        """With limits that hold if equal runs are copies, and also if they are equal by chance."""

        def wider(test: TailTest, other: TailTest) -> TailTest:
            limits = {"lower": min(test.lower, other.lower), "upper": max(test.upper, other.upper)}
            ours, theirs = test.smallest_constant, other.smallest_constant
            constant = None if ours is None or theirs is None else max(ours, theirs)
            return test.model_copy(update={**limits, "smallest_constant": constant})

        test, control = wider(self.test, distinct.test), wider(self.control, distinct.control)
        return replace(self, test=test, control=control, without_copies=distinct)

    @property
    def violating_runs(self) -> list[int | str]:
        worst_event = self.crossings.surely.sum(axis=0).argmax()
        return [
            self.log.labels[run] for run in np.flatnonzero(self.crossings.surely[:, worst_event])
        ]

    @property
    def smallest_factor(self) -> float | None:
        """Rounded up to six digits, so that the bound passes with exactly this factor."""
        factor = self.test.smallest_constant
        if factor is None or (self.bound <= 0).any():
            return None
        return rounded_up(factor, digits=6)

    @property
    def runs_needed(self) -> int | None:
        """For a decision, if violations keep their rate; None if no number would do."""
        test = (self.without_copies or self).test
        if test.violations > test.delta * test.runs:
            return runs_to_decide(test)
        if self.crossings.broken.mean() >= test.delta:  # Copies of a broken run are broken too.
            return None
        needed = runs_to_decide(test) if test.informative else None
        # Support also takes enough runs for the control to be refuted.
        return needed and max(needed, runs_to_refute(test.delta, test.alpha / test.events))

    @property
    def reach(self) -> dict[str, Any]:
        """What this many runs could decide at best, and the fewest runs that could decide."""
        test = (self.without_copies or self).test
        runs, delta, alpha = test.runs, test.delta, test.alpha / test.events
        refuting = bisect_left(
            range(runs + 1), True, key=lambda n: lower_limit(n, runs, alpha) > delta
        )
        to_refute, to_pass = runs_to_refute(delta, alpha), runs_needed(0, delta, test.alpha)
        return {
            "violations_to_refute": refuting if refuting <= runs else None,
            "runs_to_refute": to_refute,
            "runs_to_support": to_pass and max(to_pass, to_refute),
        }


@dataclass(frozen=True)
class Ruling:
    """`doubts` lists, for each kind of fault, the runs that have it.

    `forced` is the factor on the bound that an exactly computed instance forces, if one was tried.
    """

    statement: Statement
    sources: Sequence[JudgedRuns]
    control: str
    doubts: dict[str, list[int | str]]
    notes: list[str]
    not_checked: list[str]
    logged_only: bool = False
    forced: ForcedConstant | None = None
    distinct_runs: int | None = None  # of a log

    @property
    def verdict(self) -> Verdict:
        tests: list[Evidence] = [
            t for judged in self.sources for t in (judged.test, judged.control)
        ]
        return decide([*tests, self.forced] if self.forced else tests)

    @property
    def hardest(self) -> JudgedRuns:
        """The runs that the verdict turns on."""

        def hardness(judged: JudgedRuns) -> tuple[float, ...]:
            test = judged.test
            refutes, undecided = test.lower > test.delta, test.upper >= test.delta
            soonest = -(test.informative_from or math.inf)
            factor = judged.smallest_factor or 0
            return refutes, undecided, test.informative, soonest, factor, test.lower, test.upper

        return max(self.sources, key=hardness)

    def as_json(self) -> dict[str, Any]:
        statement, judged = self.statement, self.hardest
        factors = [other.smallest_factor for other in self.sources]
        forced = self.forced and {"factor": self.forced.forced, "horizon": self.forced.horizon}
        if self.forced:
            factors.append(rounded_up(self.forced.forced, digits=6))
        return {
            "verdict": self.verdict,
            "read": judged.log.in_words or None,
            **_figures(judged),
            "distinct_runs": self.distinct_runs,
            **judged.reach,
            "smallest_factor": None if None in factors else max(f or 0.0 for f in factors),
            "forced": forced,
            "violating_runs": judged.violating_runs,
            "doubts": self.doubts,
            "bound": statement.bound.text,
            "delta": statement.delta,
            "event": statement.event,
            "alpha": statement.alpha,
            "from": statement.first_step,
            "horizon": judged.test.horizon,
            "logged_only": self.logged_only,
            "control": self.control,
            "trials": [_figures(other) for other in self.sources],
            "notes": self.notes,
            "not_checked": self.not_checked,
        }


def _figures(judged: JudgedRuns) -> dict[str, Any]:
    test = judged.test
    return {
        "source": test.experiment,
        "runs": test.runs,
        "violations": test.violations,
        "possible_violations": test.possible_violations,
        "step": test.step,
        "lower": test.lower,
        "upper": test.upper,
        "informative": test.informative,
        "informative_from": test.informative_from,
        "smallest_factor": judged.smallest_factor,
        "runs_needed": judged.runs_needed,
        "control_refuted": judged.control.lower > test.delta,
    }
