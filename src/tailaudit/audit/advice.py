"""Why a sampled test decided nothing, and what would decide it."""

from collections.abc import Sequence

from tailaudit.audit.evidence import Evidence, MeanTest, TailTest
from tailaudit.audit.verdict import breaks, controls_of, passes
from tailaudit.tails.limits import runs_needed

NO_CONTROL = "has no sabotaged control to show that it could have failed"
CANNOT_REFUTE = "runs cannot refute a statement of this form"
NO_SURE = "runs can show that a mean is small only if `sure` bounds the quantity"


def runs_to_decide(test: TailTest) -> int | None:
    """About how many runs decide it if violations keep their rate; None if no number would."""
    if not test.chance:  # One crossing refutes, and none is support.
        return None
    surely, possibly = test.violations / test.runs, test.possible_violations / test.runs
    if surely > test.delta:
        needed = runs_needed(surely, test.delta, test.alpha / test.events)
    elif possibly < test.delta:
        needed = runs_needed(possibly, test.delta, test.alpha)
    else:
        return None
    is_decided = breaks(test) or passes(test)
    return needed if needed is None or is_decided else max(needed, test.runs + 1)


def why_undecided(test: TailTest | MeanTest, evidence: Sequence[Evidence]) -> str:
    """A clause about a test that neither supports nor refutes."""
    if passes(test):
        return _about_control(controls_of(test, evidence))
    if isinstance(test, MeanTest):
        if test.upper is None and test.estimate <= test.constant:
            return f"is not refuted, but {NO_SURE}"
        return f"needs more than {test.runs:,} runs or a smaller `sure`: {test.worst_step}"
    if breaks(test):
        return f"fails here, but {CANNOT_REFUTE}"
    if needed := runs_to_decide(test):
        return f"needs about {needed:,} runs, and had {test.runs:,}"
    if test.broken_runs:
        return f"has {test.broken_runs:,} of {test.runs:,} runs that are not finite"
    doubtful = test.possible_violations - test.violations
    if test.unsettled:
        return f"has {doubtful:,} runs that may cross between checkpoints, too costly to replay"
    if doubtful:
        return f"has {doubtful:,} of {test.runs:,} runs that meet the bound to within rounding"
    return "is so close to delta, or delta so small, that even 1e12 runs would not decide"


def _about_control(controls: Sequence[TailTest | MeanTest]) -> str:
    if (weak := next((control for control in controls if not breaks(control)), None)) is None:
        return f"passes, but {NO_CONTROL}"
    if isinstance(weak, MeanTest):
        found = f"in the control, {weak.worst_step}"
    else:
        found = f"of the control's {weak.runs:,} runs only {weak.violations:,} cross the bound"
        found += f" and {weak.broken_runs:,} are not finite" * bool(weak.broken_runs)
    return f"passes, but so might anything: {found}, so it needs a stronger sabotage"
