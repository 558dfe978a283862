"""The constant that a family needs in a bound "for some constant", as evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tailaudit.audit.evidence import GrowthTest, Needed, Trend
from tailaudit.audit.family import Member
from tailaudit.audit.growth import (
    trends_in_delta,
    trends_in_horizon,
    trends_in_lists,
    trends_towards,
)
from tailaudit.audit.scope import parameters_in_words
from tailaudit.audit.verdict import FALSE_POWER, grows
from tailaudit.base.blame import blaming
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.measure import Measured, at_checkpoints
from tailaudit.checks.bounds.range_ends import ways_out
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.bounds.survey import Effort
from tailaudit.checks.deep.places import Ladder, Ladders
from tailaudit.tails.ladder import needed_constant
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.sides import HUGE, Side


def growth_test(
    check: str,
    bound: StudyBound,
    honest: Sequence[Measured],
    controls: Sequence[Measured],
    settings: Settings,
) -> GrowthTest:
    """Early steps may need more than late ones, and hide growth. So t = T alone is judged too."""
    needed, final = (_rows(bound, honest, is_final) for is_final in (False, True))
    ladders, scale = _ladders(bound, honest, settings)
    deep = list(_deep_rows(bound, ladders, scale))
    in_delta = list(trends_in_delta([*needed, *deep]))
    in_lists = list(trends_in_lists(needed))
    if not bound.only_at_horizon:
        in_lists += _at_last_step(trends_in_lists(final))
    if bound.meaning == "each":
        late = [(place, ladder) for place, ladder in ladders if not place.is_early]
        in_delta += _at_last_step(trends_in_delta([*final, *_deep_rows(bound, late, scale)]))
    in_ranges = list(_trends_in_ranges(bound, needed, settings))
    trends = [
        *trends_in_horizon(needed),
        *(() if bound.only_at_horizon else trends_in_horizon(final, "t")),
        *in_delta,
        *in_lists,
        *in_ranges,
    ]
    name = "1/" * (bound.side is Side.OVER) + bound.constant_name
    control = _control(bound, controls) if controls else None
    if not controls and any(each.needs.varies for each in honest):
        faster = [trend.steeper(FALSE_POWER) for trend in trends if trend.must_be_level]
        control = max(faster, key=grows, default=None)
    return GrowthTest(
        check=check,
        description=f"the constant {name} that the runs need",
        constant_name=name,
        alpha=ALPHA * (4 * len(honest) + len(ladders) + 2 * len(in_ranges) + len(controls)),
        needed=[*needed, *deep],
        trends=trends,
        control=control,
        is_sabotaged=bool(controls),
    )


def _at_last_step(trends: Iterator[Trend]) -> list[Trend]:
    return [trend.model_copy(update={"where": f"{trend.where}, t = T"}) for trend in trends]


def _trends_in_ranges(
    bound: StudyBound, needed: Sequence[Needed], settings: Settings
) -> Iterator[Trend]:
    """From each of the hardest instances at the longest horizon, towards each end of each range."""
    longest, deltas = max(row.horizon for row in needed), bound.deltas(settings)
    runs, name = Effort.of(bound, settings).fresh_runs, f"study.{bound.file.name} ends"
    # The largest delta has the narrowest limits.
    at_longest = [row for row in needed if row.horizon == longest]
    for row in at_longest:
        if (row.delta or 0) < max(r.delta or 0 for r in at_longest if r.listed == row.listed):
            continue
        member = Member(row.parameters, longest, row.delta or deltas[-1])
        with blaming(bound.file.path):
            ways = list(ways_out(bound.family, member))
        for way, line in ways:
            given = [member.delta], runs, settings.seed, name, 1.0
            found = [each for other in line for each in at_checkpoints(bound, other, *given)]
            fixed = {key: value for key, value in row.parameters.items() if key != way.name}
            where = parameters_in_words(
                {**fixed, "T": longest} | ({"delta": row.delta} if row.delta else {})
            )
            for is_final in (False, True)[: 1 if bound.only_at_horizon else 2]:
                rows = [own for each in found for own in _rows(bound, [each], is_final)]
                trends = trends_towards(way, where, rows)
                yield from _at_last_step(trends) if is_final else trends


def _control(bound: StudyBound, controls: Sequence[Measured]) -> Trend | None:
    rows = _rows(bound, controls, is_final=True, is_control=True)
    # A control that has overflowed by the shortest horizon has grown as much as any can.
    first = min((row.horizon for row in rows), default=0)
    rows = [
        row.model_copy(update={"upper": 1.0}) if row.horizon == first and row.lower > 1e50 else row
        for row in rows
    ]
    steepest = {
        trend.where: trend
        for trend in sorted(trends_in_horizon(rows), key=lambda trend: trend.lower or 0)
    }
    return min(steepest.values(), key=grows, default=None)


def _rows(
    bound: StudyBound, found: Sequence[Measured], is_final: bool, is_control: bool = False
) -> list[Needed]:
    """The largest limits among the instances with the same listed values, horizon and delta."""
    listed, groups = bound.study.family(is_control).listed, defaultdict(list)
    for each in found:
        member, limits = each.member, each.needs.final if is_final else each.needs.overall
        key = (*(member.parameters[name] for name in listed), member.T, member.delta)
        groups[key].append((member, limits))
    rows = []
    for group in groups.values():
        member, _ = max(group, key=lambda pair: pair[1][1])
        rows.append(_row(bound, member, np.max([own for _, own in group], axis=0), is_control))
    return rows


def _ladders(
    bound: StudyBound, found: Sequence[Measured], settings: Settings
) -> tuple[list[Ladder], float]:
    """At the longest horizon and each deep delta, and the constant that is their unit."""
    scale = max(each.needs.final[1] for each in found)
    ladders = Ladders(bound, found, scale, settings)
    deltas = bound.deep_deltas if 0 < scale < HUGE else []
    return [each for delta in deltas for each in ladders.at(bound.horizons[-1], delta)], scale


def _deep_rows(bound: StudyBound, ladders: Sequence[Ladder], scale: float) -> Iterator[Needed]:
    """For each delta, the place with the highest lower limit, unless a power law needs more."""
    drawn, extrapolated = defaultdict(list), defaultdict(list)
    for place, ladder in ladders:
        member = place.member
        lower, estimate = (0, None) if ladder is None else needed_constant(ladder, member.delta)
        if estimate and place.method == "extrapolation":
            extrapolated[member.delta].append(_row(bound, member, (0, scale * estimate, HUGE)))
        elif estimate and (lower or place.method == "splitting"):
            drawn[member.delta].append(_row(bound, member, (scale * lower, scale * estimate, HUGE)))
    for delta in dict.fromkeys([*drawn, *extrapolated]):
        surest = sorted(drawn[delta], key=lambda row: row.lower)[-1:]
        yield max([*surest, *extrapolated[delta]], key=lambda row: row.estimate)


def _row(
    bound: StudyBound, member: Member, limits: Iterable[float], is_control: bool = False
) -> Needed:
    return Needed.within(
        limits,
        listed={name: member.parameters[name] for name in bound.study.family(is_control).listed},
        parameters=dict(member.parameters),
        horizon=member.T,
        delta=None if bound.ignores_delta else member.delta,
    )
