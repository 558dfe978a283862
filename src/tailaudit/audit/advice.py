"""Why a sampled test decided nothing, and what would decide it."""

import math
from collections.abc import Sequence
from typing import Literal

from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import Evidence, MeanTest, TailTest
from tailaudit.audit.verdict import (
    FALSE_SHARE,
    breaks,
    controls_of,
    is_open,
    passes,
    without_controls,
)
from tailaudit.tails.limits import (
    LEAST_STEPS,
    RUNG_FACTOR,
    lower_limit,
    rung_share,
    runs_needed,
    upper_limit,
)
from tailaudit.tails.sides import HUGE

NO_CONTROL = "has no sabotaged control to show that it could have failed"
CANNOT_REFUTE = "runs cannot refute a statement of this form"
NO_SURE = "runs can show that a mean is small only if `sure` bounds the quantity"
#: How to ask for more runs, other than on the command line.
IN_CODE = "runs={runs:_}"

Leaning = Literal["suspicious", "tight and consistent", "too few runs"]
_IN_WORDS = {"suspicious": "is suspicious", "tight and consistent": "is nearly tight"}

# The levels of the limits that forecast runs, and that raise suspicion. No verdict rests on them.
_FORECAST, _SUSPICION = 0.025, 0.001
# A mean's limits lie about six standard errors out, so these shares of them match those levels.
_FORECAST_SHARE, _SUSPICION_SHARE = 1 / 3, 1 / 2
# A test is tight if its limits are within this factor of the claim: for a chance, and a constant.
_TIGHT_CHANCE, _TIGHT_CONSTANT = 2, 1.1
_MOST_STORED = 10**6


def is_blocked(test: TailTest | MeanTest) -> bool:
    """Whether doubtful runs keep it from any verdict, however many more runs it takes."""
    if isinstance(test, MeanTest):
        if test.has_sure:
            return False
        if test.lower <= -HUGE:  # Nothing could refute it.
            return test.upper is None or test.estimate > test.constant or passes(test)
        return test.upper is None and test.estimate <= test.constant
    may_pass = lower_limit(test.possible_violations, test.runs, _SUSPICION) < test.chance
    return not may_pass and upper_limit(test.violations, test.runs, _SUSPICION) < test.chance


def leaning(test: TailTest | MeanTest) -> Leaning | None:
    """Which way an undecided test points. None if its doubt is not one of sampling."""
    if test.is_control or passes(test) or breaks(test) or is_blocked(test):
        return None
    if isinstance(test, MeanTest):
        if _is_flat(test):
            return "too few runs"
        error = test.estimate - test.lower
        if test.estimate - _SUSPICION_SHARE * error > test.constant:
            return "suspicious"
        is_tight = (test.upper or math.inf) < _TIGHT_CONSTANT * test.constant
    elif not test.chance or _is_held_back(test) or (test.is_exact and test.lower < test.upper):
        return None
    elif lower_limit(test.violations, test.runs, _SUSPICION / test.events) > test.delta:
        return None if test.is_exact else "suspicious"
    else:
        is_tight = test.upper < _TIGHT_CHANCE * test.delta < _TIGHT_CHANCE**2 * test.lower
    return "tight and consistent" if is_tight or test.is_exact else "too few runs"


def urgency(item: Evidence) -> int:
    """A summary quotes the doubt with the least: suspicion first, and tightness only if alone."""
    lean = leaning(item) if isinstance(item, TailTest | MeanTest) else None
    return {"suspicious": 0, "tight and consistent": 2}.get(lean or "", 1)


def doubt_in(summary: str) -> str:
    """Which way an inconclusive claim leans, if its summary says. audit.csv holds no more."""
    said = (lean for lean, words in _IN_WORDS.items() if f", {words}: " in summary)
    return next(said, "") if summary.startswith("Inconclusive") else ""


def undecided(test: TailTest | MeanTest) -> str:
    """For a table."""
    lean = leaning(test)
    return f"undecided, {lean}" if lean and lean != "too few runs" else "undecided"


def runs_to_decide(test: TailTest | MeanTest) -> tuple[int, int | None] | None:
    """The fewest and the most runs that would, by where its 95% limits allow the truth to lie.

    There is no most if that may be at the claim itself, and nothing if no number would do.
    """
    if is_blocked(test) or test.is_exact or _is_flat(test):
        return None
    if isinstance(test, MeanTest):
        gap = abs(test.constant - test.estimate)
        end = test.lower if test.estimate > test.constant else test.upper or 0
        width = abs(end - test.estimate)  # It shrinks like the root of the runs.
        gaps = gap + _FORECAST_SHARE * width, gap - _FORECAST_SHARE * width
        ends = [math.ceil(test.runs * (width / g) ** 2) if g > 0 else None for g in gaps]
    elif not test.chance:  # One crossing refutes, and none is support.
        return None
    else:
        ends = _runs_at_limits(test)
    if not (known := sorted(filter(None, ends))):
        return None
    least = 0 if breaks(test) or passes(test) else test.runs + 1
    return max(known[0], least), None if None in ends else max(known[-1], least)


def runs_in_words(runs: tuple[int, int | None]) -> str:
    """As in "132 to 400 runs"."""
    least, most = runs
    if most is None:
        return f"{least:,} runs or many more"
    return f"{least:,} to {most:,} runs" if least < most else f"{least:,} runs"


def false_variant(test: TailTest | MeanTest) -> str:
    """What stands in for a control."""
    if test.constant == 1 and not test.constant_name:
        return f"{'twice' if test.is_inverted else 'half'} the bound"
    lead = f"{test.constant_name} =" if test.constant_name else "the constant"
    return f"the bound with {lead} {test.as_typed(FALSE_SHARE * test.constant):.4g}"


def why_undecided(
    test: TailTest | MeanTest, evidence: Sequence[Evidence], way: str = IN_CODE
) -> str:
    """A clause about a test that neither supports nor refutes. `way` says how to ask for runs."""
    if passes(test):
        return _about_control(test, evidence)
    if breaks(test):
        return f"fails here, but {CANNOT_REFUTE}"
    if test.unstopped and (isinstance(test, MeanTest) or not leaning(test)):
        hint = '; if it bounds the stopping time itself, write quantity="t"' * (not test.is_count)
        return (
            f"has {test.unstopped:,} of {test.runs:,} runs that had not stopped by "
            f"t = {test.horizon:,}, so it needs a longer `horizon`{hint}"
        )
    if lean := leaning(test):
        return _in_limits(test, lean) + _more_runs(test, evidence, way)
    if isinstance(test, MeanTest):
        if test.side == "lower":
            return f"is not supported, and {NO_SURE}: {test.worst_step}"
        return f"is not refuted, but {NO_SURE}"
    if test.broken_runs:
        return f"has {test.broken_runs:,} of {test.runs:,} runs that are not finite"
    doubtful = test.possible_violations - test.violations
    if test.unsettled:
        return f"has {doubtful:,} runs that may cross between checkpoints, too costly to replay"
    return f"has {doubtful:,} of {test.runs:,} runs that meet the bound to within rounding"


def _is_flat(test: TailTest | MeanTest) -> bool:
    """Whether its limits tell only the side of the bound, as they do where that is 0."""
    return isinstance(test, MeanTest) and test.has_sure and test.upper is None


def _is_held_back(test: TailTest) -> bool:
    """Whether it is doubtful runs that put it above delta, while the sure ones lie below."""
    is_above = test.possible_violations >= test.delta * test.runs
    return is_above and upper_limit(test.violations, test.runs, _FORECAST) < test.delta


def _runs_at_limits(test: TailTest) -> list[int | None]:
    level = test.alpha if test.budget is None else test.alpha * rung_share(test.rung + 1)

    def needed(rate: float) -> int | None:
        return runs_needed(rate, test.delta, level / (test.events if rate > test.delta else 1))

    # Doubtful runs count against either verdict.
    is_above = test.violations > test.delta * test.runs
    hits = test.violations if is_above else test.possible_violations
    if not is_above and _is_held_back(test):
        return []
    low, high = (limit(hits, test.runs, _FORECAST) for limit in (lower_limit, upper_limit))
    ends = [needed(high), needed(low)] if is_above else [needed(low), needed(high)]
    return [ends[0], None] if low <= test.delta <= high else ends


def _in_limits(test: TailTest | MeanTest, lean: Leaning) -> str:
    if isinstance(test, TailTest):
        if test.is_exact:
            return (
                f"{_IN_WORDS[lean]}: the chance is exactly {test.lower:.9g}, against less than "
                f"{test.delta:.9g}; write strict=False if the claim lets them be equal"
            )
        limits = rounded_down(test.lower), rounded_up(test.upper)
        found = f"the chance is between {limits[0]:g} and {limits[1]:g}, against {test.delta:.10g}"
    else:
        found = test.worst_step
    if lean in _IN_WORDS:
        how = "lean against" if lean == "suspicious" else "are consistent with"
        return f"{_IN_WORDS[lean]}: {found}, and {test.runs:,} runs {how} the claim"
    # The side of a mean's limits that rests on what holds surely is over twice as wide.
    if (
        isinstance(test, MeanTest)
        and test.upper
        and test.upper + 2 * test.lower > 3 * test.estimate
    ):
        edge = "a smaller `sure`" if test.side == "upper" else "a larger `least`"
        return f"needs {edge}, or more than its {test.runs:,} runs: {found}"
    return f"has too few runs, {test.runs:,}: {found}"


def _more_runs(test: TailTest | MeanTest, evidence: Sequence[Evidence], way: str) -> str:
    if _is_flat(test):
        return "; a larger `budget` may decide it" * (test.budget is not None)
    if not (runs := runs_to_decide(test)):
        return "" if test.is_exact else "; even 1e12 runs would not decide it"
    wanted = int(rounded_up(runs[1] or RUNG_FACTOR * runs[0], 2))
    line = way.format(runs=wanted)
    if test.budget is not None:
        top = test.runs * RUNG_FACTOR ** math.ceil(math.log(wanted / test.runs, RUNG_FACTOR))
        tests = max(1, sum(map(is_open, without_controls(evidence))))
        steps = rounded_up(top * max(LEAST_STEPS, test.horizon) * tests, 1)
        budget = f"{steps:.0e}".replace("e+0", "e").replace("e+", "e")
        # The first runs are stored, and further ones are not.
        line = f"write {f'{line} or ' * (wanted <= _MOST_STORED)}budget={budget} in the Study"
    elif way == IN_CODE:
        line = f"write {line} in its Experiment"
    return f"; deciding it should take {runs_in_words(runs)}, so {line}"


def _about_control(test: TailTest | MeanTest, evidence: Sequence[Evidence]) -> str:
    if is_open(test):
        return f"passes, but could not have failed, since {NO_SURE}"
    controls = controls_of(test, evidence)
    if (weak := next((control for control in controls if not breaks(control)), None)) is None:
        why = (
            f"its runs do not refute {false_variant(test)}" if test.varies else "its runs are alike"
        )
        return f"passes, but {NO_CONTROL}, and {why}; give the Study a `control`"
    if isinstance(weak, MeanTest):
        found = f"in it, {weak.worst_step}"
    else:
        found = f"of its {weak.runs:,} runs only {weak.violations:,} cross the bound"
        found += f" and {weak.broken_runs:,} are not finite" * bool(weak.broken_runs)
        found += f" and {weak.unstopped:,} never stop" * bool(weak.unstopped)
    return f"passes, but the control did not fail: {found}, so it needs a stronger sabotage"
