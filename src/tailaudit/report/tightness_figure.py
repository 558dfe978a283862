"""Each theorem's forced, certified and printed constants."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.checks.tightness.results import Tightness, read_tables, tightness_path
from tailaudit.report.drawing import Drawing
from tailaudit.report.style import CERTIFIED, GREY, OBSERVED, PAPER, PURPLE
from tailaudit.report.tail_panels import label_ends

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import Locator


def _draw_constants(axes: "Axes", table: Tightness) -> None:
    ell = [-np.log(row.delta) for row in table.rows]
    certified = [row.certified for row in table.rows]
    forced = [row.hardest.lower or np.nan for row in table.rows]
    outside = [
        max((f.lower for f in row.forced if not f.is_certified), default=0) or np.nan
        for row in table.rows
    ]
    axes.axhline(table.paper, color=PAPER, linewidth=2)
    axes.fill_between(ell, forced, certified, color=GREY, alpha=0.25, linewidth=0)
    labels = [(table.paper, "printed", PAPER)]
    for name, values, colour in (
        ("certified", certified, CERTIFIED),
        ("forced", forced, OBSERVED),
        ("forced elsewhere", outside, PURPLE),
    ):
        if known := [value for value in values if np.isfinite(value)]:
            axes.plot(ell, values, "o-", color=colour)
            labels.append((known[-1], name, colour))
    axes.set(xscale="log", yscale="log", xlabel="δ", ylabel="constant c")
    axes.set_xticks(ell, [_power(row.delta) for row in table.rows], fontsize=7.5, rotation=45)
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_locator(_ticks(*axes.get_ylim()))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    axes.set_title(f"{table.title}\n{table.bound}")
    label_ends(axes, labels)


def _ticks(low: float, high: float) -> "Locator":
    from matplotlib.ticker import LogLocator

    return LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1, 3))


def _power(delta: float) -> str:
    return f"{delta:g}" if delta >= 0.01 else f"$10^{{{np.log10(delta):.0f}}}$"


def _draw_theorem(path: Path, figure: "Figure") -> None:
    tables = read_tables(path)
    for table, axes in zip(tables, figure.subplots(1, len(tables), squeeze=False)[0], strict=True):
        _draw_constants(axes, table)
    heading = "For this horizon and setting alone, the best constant lies in the band"
    figure.suptitle(heading, x=0.01, ha="left")


def tightness_figure(settings: Settings, name: str, claims: Sequence[str]) -> Drawing:
    """The figure of tightness/NAME.json, which has a table for each of these claims."""
    return Drawing(
        name=f"tightness-{name}",
        caption="The printed constant, the one that a certificate proves at one horizon, and the "
        "largest that an instance forces there. Forced constants are lower bounds, exact or at "
        "level 1e-6. What is forced elsewhere is for another schedule or another horizon.",
        inputs=[tightness_path(settings, name)],
        draw=partial(_draw_theorem, tightness_path(settings, name)),
        size=(10.5 if len(claims) > 1 else 6.5, 4.0),
        claims=claims,
    )
