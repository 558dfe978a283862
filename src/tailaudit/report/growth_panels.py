"""The constant that a bound needs, against the horizon, delta or a listed parameter."""

import re
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.audit.evidence import GrowthTest
from tailaudit.audit.growth import coordinates, series
from tailaudit.audit.growth_summary import exponent_limits, power
from tailaudit.report import style
from tailaudit.tails.tally import HUGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_LABELS = 6


def growth_axes(test: GrowthTest) -> list[str]:
    """The horizon, and whatever else takes several values."""
    places = [coordinates(row) for row in test.needed]
    return ["T", *(n for n in places[0] if n != "T" and len({place[n] for place in places}) > 1)]


def draw_growth(axes: "Axes", test: GrowthTest, name: str) -> None:
    longest = max(row.horizon for row in test.needed)
    rows = [row for row in test.needed if name == "T" or row.horizon == longest]
    lines = series([row for row in rows if 0 < row.estimate < HUGE], name)
    lines = {where: own for where, own in lines.items() if len(own) > 1} or lines
    values = [coordinates(row)[name] for own in lines.values() for row in own]
    is_numeric = not any(isinstance(value, str | bool) for value in values)
    for index, (where, own) in enumerate(lines.items()):
        x = [coordinates(row)[name] if is_numeric else str(coordinates(row)[name]) for row in own]
        colour = style.SERIES[index % len(style.SERIES)]
        label = ", ".join(p for p in where.split(", ") if not p.startswith("T = "))
        marker = style.MARKERS[index % len(style.MARKERS)]
        axes.plot(x, [row.estimate for row in own], color=colour, marker=marker, label=label)
        lower = [max(row.lower, row.estimate / 10) for row in own]
        axes.vlines(x, lower, [row.upper or row.estimate for row in own], color=colour)
    if values:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        widen = max(1, np.sqrt(10 * low / high))  # At least a decade, so that level looks level.
        axes.set_ylim(low / widen, high * widen)
        plain_log_axis(axes.yaxis)
    if values and is_numeric and min(values) > 0:
        axes.set_xscale("log")
        axes.set_xticks(ticks := sorted(set(values)), [f"{value:,.7g}" for value in ticks])
        axes.set_xticks([], minor=True)
    axes.set_xlabel(name + f", at T = {longest:,}" * (name != "T"), parse_math=False)
    axes.set_ylabel(f"needed {test.constant_name}", parse_math=False)
    in_name = [trend for trend in test.trends if name in re.findall(r"\w+", trend.variable)]
    trends = [trend for trend in in_name if trend.exponent is not None]
    if trends:
        steepest = max(trends, key=lambda trend: (trend.must_be_level, trend.exponent))
        title = f"Steepest: {power(steepest)}\nexponent {exponent_limits(steepest)}"
        axes.set_title(title, parse_math=False)
    if 0 < len(axes.get_legend_handles_labels()[1]) <= _MOST_LABELS:
        for text in axes.legend().get_texts():
            text.set_parse_math(False)


def plain_log_axis(axis: "Axis") -> None:
    from matplotlib.ticker import LogLocator

    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
    low, high = axis.get_view_interval()
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
