"""Tables of the constant that runs need: for a bound on the mean, and for one in O(.) form."""

from collections.abc import Iterator, Sequence

from tailaudit.audit.advice import undecided
from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import Evidence, GrowthTest, MeanTest, Trend
from tailaudit.audit.growth_summary import course, exponent_limits, power, span_in_words
from tailaudit.audit.scope import parameters_in_words
from tailaudit.audit.verdict import breaks, grows, is_level, passes, seems_to_grow, supports
from tailaudit.report.blocks import Grid
from tailaudit.tails.sides import HUGE


def needed_tables(evidence: Sequence[Evidence]) -> Iterator[Grid]:
    if means := [item for item in evidence if isinstance(item, MeanTest)]:
        claimed = (
            f"{means[0].constant_name} = {means[0].as_typed(means[0].constant):g}".removeprefix(
                " = "
            )
        )
        hardest = " at its hardest step" * (means[0].first_step < means[0].horizon)
        yield Grid(
            ("instance", "T", "delta", "runs", "needed", "limits", "outcome"),
            [
                [
                    test.description,
                    *_place(None if test.is_one_shot else test.horizon, test.delta),
                    "exact" if test.is_exact else f"{test.runs:,}",
                    *_of_mean(test),
                    _mean_outcome(test, evidence),
                ]
                for test in means
            ],
            f"The constant that the mean needs{hardest}; the claim has {claimed}.",
        )
    for test in (item for item in evidence if isinstance(item, GrowthTest)):
        yield Grid(
            ("instance", "T", "delta", "needed", "limits"),
            [
                [
                    parameters_in_words(row.parameters) or "the only one",
                    *_place(row.horizon, row.delta),
                    *_needed(row.lower, row.estimate, row.upper),
                ]
                for row in test.needed
            ],
            f"The constant {test.constant_name} that the hardest instances need.",
        )
        control = [_trend_row(test.control, "control: ")] if test.control else []
        yield Grid(
            ("goes like", "limits", "range", "at", "outcome"),
            [*map(_trend_row, test.trends), *control],
            "How it changes. The variable t stands for the constant needed at t = T alone.",
        )


def _of_mean(test: MeanTest) -> list[str]:
    if not test.is_inverted or test.lower >= HUGE:
        return _needed(test.lower, test.estimate, test.upper)
    least, most = (test.as_typed(HUGE if end is None else end) for end in (test.upper, test.lower))
    return _needed(least, test.as_typed(test.estimate), most if most < HUGE / 2 else None)


def _place(horizon: int | None, delta: float | None) -> list[str]:
    return [f"{horizon:,}" if horizon else "", f"{delta:.3g}" if delta else ""]


def _needed(lower: float, estimate: float, upper: float | None) -> list[str]:
    if lower >= HUGE:
        return ["no constant suffices", ""]
    least = f"{rounded_down(max(0.0, lower)):g}"
    limits = f"at least {least}" if upper is None else f"{least} to {rounded_up(max(0, upper)):g}"
    return [f"{max(0, estimate):.3g}", limits]


def _mean_outcome(test: MeanTest, evidence: Sequence[Evidence]) -> str:
    if test.is_control:
        return "control: " + ("refuted" if breaks(test) else "NOT refuted")
    if breaks(test):
        has_time = not (test.is_one_shot or test.stop)
        return "refutes" + f" from t = {test.first_failure:,}" * has_time
    if supports(test, evidence):
        return "supports"
    if not passes(test):
        return undecided(test)
    return "passes" if test.informative else "tightness only"


def _trend_row(trend: Trend, lead: str = "") -> list[str]:
    is_open = not is_level(trend) if trend.must_be_level else seems_to_grow(trend)
    outcome = "grows" if grows(trend) else "undecided" if is_open else course(trend)
    if outcome == "does not grow" and not trend.must_be_level:
        outcome = "no growth found"
    like = "unknown" if trend.exponent is None and trend.lower is None else power(trend)
    return [like, exponent_limits(trend), span_in_words(trend), trend.where, lead + outcome]
