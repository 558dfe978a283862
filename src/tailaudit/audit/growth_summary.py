"""What runs say of a bound that holds "for some constant", and what they could not have seen."""

import math
from collections.abc import Iterator

from tailaudit.audit.advice import NO_CONTROL, NO_SURE
from tailaudit.audit.constant import rounded_up
from tailaudit.audit.evidence import GrowthTest, Trend
from tailaudit.audit.growth import IN_DELTA, NO_GROWTH, SPAN
from tailaudit.audit.result import Judgement
from tailaudit.audit.scope import deltas_in_words, horizons_in_words, joined, parameters_in_words
from tailaudit.audit.verdict import FALSE_POWER, grows, is_level, seems_to_grow
from tailaudit.tails.sides import HUGE

_FASTER = f"a rate that is faster by T^{FALSE_POWER:g}"
_SLOW_GROWTH = {
    "log T": math.log,
    "sqrt(log T)": lambda horizon: math.sqrt(math.log(horizon)),
    "log log T": lambda horizon: math.log(math.log(horizon)),
}


def growth_summary(judgement: Judgement) -> str:
    test = next(item for item in judgement.evidence if isinstance(item, GrowthTest))
    return " ".join(account_of_growth(test, judgement.verdict))


def account_of_growth(test: GrowthTest, verdict: str) -> Iterator[str]:
    name = test.constant_name
    spans = [trend for trend in test.trends if trend.must_be_level]
    if growing := _steepest([trend for trend in test.trends if grows(trend)]):
        like = "; and ".join(f"{_growth(trend)} ({_details(trend)})" for trend in growing)
        yield f"Inconclusive: the needed constant {name} grows {like}."
        yield "Runs cannot refute a claim for some constant, since the growth might stop."
    elif unsure := _steepest(list(filter(seems_to_grow, test.trends))):
        yield (
            f"Inconclusive: the needed constant {name} seems to grow like {power(unsure[0])} "
            f"({_details(unsure[0])}); more runs would tell."
        )
    elif spans and all(map(is_level, spans)):
        yield from _level(test, spans, name, verdict)
    else:
        yield f"Inconclusive: {_lacking(test, spans, name)}."


def course(trend: Trend) -> str:
    """What a constant does that has not been found to grow."""
    if trend.lower is not None and trend.lower > NO_GROWTH:
        return (
            "rises within the allowance" if trend.variable == IN_DELTA else "rises and levels off"
        )
    return "falls" if trend.upper is not None and trend.upper < -NO_GROWTH else "does not grow"


def _growth(trend: Trend) -> str:
    if trend.lower is None:
        return f"from 0 with {trend.variable}"
    slowly = "without levelling off, " * (trend.lower <= trend.tolerance)
    return f"{slowly}like {power(trend)}"


def power(trend: Trend) -> str:
    exponent = trend.lower if trend.exponent is None else trend.exponent
    return f"{trend.variable}^{round(exponent or 0, 2) + 0.0:g}"


def exponent_limits(trend: Trend) -> str:
    """Rounded outwards."""
    lower = None if trend.lower is None else f"{math.floor(100 * trend.lower) / 100 + 0.0:g}"
    upper = None if trend.upper is None else f"{math.ceil(100 * trend.upper) / 100 + 0.0:g}"
    if lower and upper:
        return f"{lower} to {upper}"
    return f"above about {lower}" if lower else f"at most {upper}" if upper else "unknown"


def span_in_words(trend: Trend) -> str:
    if trend.variable == IN_DELTA:
        return f"from delta = {math.exp(-trend.start):.3g} to {math.exp(-trend.end):.3g}"
    variable = trend.variable[1:-1] if trend.variable.startswith("(") else trend.variable
    return f"from {variable} = {trend.start:,.7g} to {trend.end:,.7g}"


def _details(trend: Trend) -> str:
    at = f", at {trend.where}" * bool(trend.where)
    return f"exponent {exponent_limits(trend)}, {span_in_words(trend)}{at}"


def _steepest(trends: list[Trend]) -> list[Trend]:
    """One for each variable. The constant at t = T alone speaks only where the whole does not."""
    ordered = sorted(trends, key=lambda trend: (trend.must_be_level, trend.lower or 0))
    found = {trend.variable: trend for trend in ordered}
    return [trend for variable, trend in found.items() if variable != "t" or "T" not in found]


def _level(test: GrowthTest, spans: list[Trend], name: str, verdict: str) -> Iterator[str]:
    limited = [row for row in test.needed if row.upper is not None]
    hardest = max(limited, key=lambda row: row.upper or 0)
    deltas = [row.delta for row in limited if row.delta]
    where = f"{deltas_in_words(deltas)} and " * bool(deltas)
    where += horizons_in_words(row.horizon for row in limited)
    worst = max(spans, key=lambda trend: ((trend.lower or 0) > NO_GROWTH, trend.upper or 0))
    found = (
        f"the needed constant {course(worst)} {span_in_words(worst)} (exponent "
        f"{exponent_limits(worst)}), and {name} = {rounded_up(max(0, hardest.upper or 0)):g} "
        f"passes at {where}"
    )
    if verdict == "supported":
        yield f"Supported: {found}."
        if not test.is_sabotaged:
            yield f"It could have failed: against {_FASTER}, the same runs need a growing constant."
    elif test.control is None or not test.is_sabotaged:
        yield f"Inconclusive: {found}, but the test {NO_CONTROL}."
    else:
        yield f"Inconclusive: {found}, but the control's does not surely grow either."
    if hardest.parameters:
        yield f"The hardest instance is {parameters_in_words(hardest.parameters)}."
    limit = math.ceil(100 * max(worst.tolerance, *(trend.upper or 0 for trend in spans))) / 100
    start = max(worst.start, 3)  # Where log log T turns positive.
    slow = [
        text
        for text, function in _SLOW_GROWTH.items()
        if function(worst.end) / function(start) <= (worst.end / start) ** limit
    ]
    such = f", such as {joined(slow)}," * bool(slow)
    yield (
        f"Growth slower than T^{limit:g}{such} could not have been seen, nor any that starts after "
        f"T = {worst.end:,.0f}."
    )
    others = {t.variable: t for t in test.trends if t.variable not in ("T", "t")}
    if others:
        allowed = [f"{t.variable}^{t.tolerance:.2g} {span_in_words(t)}" for t in others.values()]
        yield f"No growth beyond {joined(allowed)} was found."


def _lacking(test: GrowthTest, spans: list[Trend], name: str) -> str:
    if any(row.lower >= HUGE for row in test.needed):
        return (
            f"no {name} will do at some step, as happens where the formula is 0; start the claim "
            "later with first_step"
        )
    if not spans:
        return f"no growth was found, but support needs horizons that span a factor of {SPAN}"
    worst = max(spans, key=lambda trend: math.inf if trend.upper is None else trend.upper)
    if all(row.upper is None and row.delta is None for row in test.needed):
        return f"no growth was found {span_in_words(worst)}, but {NO_SURE}"
    return f"the runs are too few to tell whether the needed constant grows ({_details(worst)})"
