"""The three panels of which every figure of runs is made, over plain arrays.

A panel holds `Series`, `Band` and `Gain` parts, and chooses its scales from them. Its further
keywords, such as `title` or `ylim`, go to Matplotlib's `Axes.set`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tailaudit.report import style
from tailaudit.tails.sides import HUGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_IN_A_ROW, _MOST_POINTS = 3, 10**5
_LABEL_HEIGHT = 0.07  # of the panel's
_LEGEND_CHARACTERS_PER_INCH = 16


@dataclass(frozen=True)
class Series:
    """Values `y`, or a row of them for each run, in Matplotlib's `form`, such as ":" or "o-".

    With None for `x` or `y` it is a line across the panel. `limits` are the ends of a bar at each
    point. The label goes in the legend, unless it is written `at_end` of the line. A series with a
    `width` below 1 is background, and may run off the panel.
    """

    label: str
    x: Any
    y: Any
    colour: str = style.OBSERVED
    form: str = "-"
    _: KW_ONLY
    width: float = 1.4
    limits: Any = None
    at_end: bool = False

    def paint(self, axes: "Axes") -> None:
        look: Any = {"color": self.colour, "linewidth": self.width}
        if self.limits is not None:
            axes.vlines(self.x, *self.limits, **look)
        if self.x is None:
            lines = [axes.axhline(self.y, linestyle=self.form, **look)]
        elif self.y is None:
            lines = [axes.axvline(self.x, linestyle=self.form, **look)]
        else:
            lines = axes.plot(self.x, np.transpose(self.y), self.form, ms=3 * self.width, **look)
        lines[0].set(label="" if self.at_end else self.label, alpha=0.5 if self.form == "." else 1)
        # A lone marker is often on the panel's edge.
        lines[0].set(clip_on=np.size(self.y) > 1 or self.form in ("-", "--", ":"), in_layout=False)


@dataclass(frozen=True)
class Band:
    """The area from `low` to `high`. An infinite end reaches the panel's edge."""

    label: str
    x: Any
    low: Any = -np.inf
    high: Any = np.inf
    colour: str = style.GREY
    opacity: float = 0.17

    def paint(self, axes: "Axes") -> None:
        edges: Any = dict(zip(("neginf", "posinf"), axes.get_ylim(), strict=True), nan=np.nan)
        low, high = np.nan_to_num(self.low, **edges), np.nan_to_num(self.high, **edges)
        look: Any = {"color": self.colour, "alpha": self.opacity, "linewidth": 0}
        axes.fill_between(self.x, low, high, label=self.label, **look)


@dataclass(frozen=True)
class Gain:
    """An arrow from one bound down to a sharper one."""

    label: str
    x: float
    high: float
    low: float

    def paint(self, axes: "Axes") -> None:
        axes.annotate("", (self.x, self.low), (self.x, self.high), arrowprops={"arrowstyle": "->"})
        axes.text(self.x, self.high**0.3 * self.low**0.7, f" {self.label}", va="center")


Parts = Sequence[Series | Band | Gain]


@dataclass(frozen=True)
class Panel:
    """What `draw_panels` draws.

    `settings` may also hold `ticks`, the labels of the x axis by place, and their `slant`.
    """

    parts: Parts
    settings: Mapping[str, Any]


def runs_panel(parts: Parts, **settings: Any) -> Panel:
    """Runs against bounds, over the steps. A series of runs has the colour `style.OBSERVED`."""
    leading = [s for s in _series(parts) if s.width >= 1]
    runs = _finite(*(s.y for s in leading if s.colour == style.OBSERVED))
    bounds = [_finite(s.y) for s in leading if s.colour != style.OBSERVED]
    shown = (every := _finite(runs, *bounds))[every > 0]
    own: dict[str, Any] = {"xscale": "log", "xlabel": "step $t$"}
    is_negative = any(np.any(values < 0) for values in (runs, *(each[-1:] for each in bounds)))
    if len(shown) and not is_negative and shown.max() > 10 * shown.min():
        # Neither a few values near 0 nor runs that diverge may squeeze the rest.
        low = max(shown.min(), np.quantile(shown, 0.02, method="higher") / 100)
        high = min(shown.max(), 1000 * _finite(*bounds).max(initial=0) or np.inf)
        room = 3 if len(leading) == len(_series(parts)) else 15
        own |= {"yscale": "log", "ylim": (low / room, 3 * max(low, high))}
    return Panel(parts, own | settings)


def needed_panel(
    parts: Parts, claimed: float | None = None, *, is_log: bool = False, **settings: Any
) -> Panel:
    """The constant that a bound needs, beside the `claimed` one."""
    found = _finite(*(s.y for s in _series(parts)), *(s.limits for s in _series(parts)))
    top = found.max(initial=0) or claimed or 1
    low, high = sorted([top, claimed or top])
    own: dict[str, Any] = {"ylabel": "needed constant", "ylim": (0, 1.3 * high)}
    if is_log or high > 10 * low:
        low = found[found > 0].min(initial=low) if is_log else low / 20
        room = max(1.4, np.sqrt(10 * low / high))  # At least a decade, so that level looks level.
        own |= {"yscale": "log", "ylim": (low / room, high * room)}
    if claimed:  # It starts no legend of its own, which would cover unlabelled dots.
        label = f"claimed: {claimed:g}" * any(part.label for part in parts)
        parts = [*parts, Series(label, None, claimed, style.PAPER)]
    return Panel(parts, own | settings)


def tail_panel(parts: Parts, **settings: Any) -> Panel:
    """The chance of crossing a bound, against delta or against the bound's constant."""
    chances = _finite(*(s.y for s in _series(parts)))
    floor = chances[chances > 0].min(initial=0.5) ** 1.1 / 2
    own = {"yscale": "log", "ylim": (max(floor, 1e-300), 2), "ylabel": "share of runs that cross"}
    return Panel(parts, own | settings)


def spread(t: np.ndarray, quantiles: Any, paths: Any) -> Parts:
    """Bands of the 1%, 10%, 50%, 90% and 99% `quantiles` of some runs, and a few of their paths."""
    low, lower, median, upper, high = quantiles
    return [
        Band("1% to 99% of runs", t, low, high, style.OBSERVED, 0.15),
        Band("10% to 90%", t, lower, upper, style.OBSERVED, 0.3),
        Series("single runs", t, paths, style.GREY, width=0.4),
        Series("median", t, median),
    ]


def shares(levels: np.ndarray, unit: float = 1) -> Series:
    """The share of runs that cross at each multiple of `unit`, from the constants they need."""
    ranks = np.unique(np.geomspace(1, len(levels), _MOST_POINTS).round().astype(int))[::-1]
    needed = np.sort(levels)[-ranks]
    kept = np.abs(needed) < HUGE
    x, y = needed[kept] / unit, ranks[kept] / len(levels)
    return Series("", x.repeat(2)[:-1], y.repeat(2)[1:])


def draw_panels(
    figure: "Figure", panels: Sequence[Panel], heading: str = "", *, one_legend: bool = False
) -> None:
    """Fill a `Drawing`'s figure. More than three panels take further rows, and make it taller."""
    across = 2 if len(panels) == 4 else min(len(panels), _IN_A_ROW) or 1
    if (down := -(-len(panels) // across)) > 1:
        figure.set_figheight(0.4 + 3.1 * down)
    entries: dict[str, Any] = {}
    for index, panel in enumerate(panels, 1):
        _paint(axes := figure.add_subplot(down, across, index), panel)
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if handles and not one_legend:
            axes.legend()
    if entries and one_legend:
        characters = sum(len(label) + 8 for label in entries)
        rows = np.ceil(characters / (_LEGEND_CHARACTERS_PER_INCH * figure.get_figwidth()))
        columns = int(np.ceil(len(entries) / rows))
        figure.legend(entries.values(), [*entries], loc="outside lower center", ncols=columns)
    if heading:
        figure.suptitle(heading, x=0.01, ha="left", wrap=True)


def _series(parts: Parts) -> list[Series]:
    return [part for part in parts if isinstance(part, Series) and part.y is not None]


def _finite(*arrays: Any) -> np.ndarray:
    values = np.concatenate([[], *(np.ravel(each) for each in arrays if each is not None)])
    return values[np.isfinite(values)]


def _paint(axes: "Axes", panel: Panel) -> None:
    settings = dict(panel.settings)
    ticks, slant = settings.pop("ticks", None), settings.pop("slant", 0)
    axes.set(xscale=settings.pop("xscale", "linear"), yscale=settings.pop("yscale", "linear"))
    for part in panel.parts:
        if not isinstance(part, Band):
            part.paint(axes)
    if edges := [y for b in panel.parts if isinstance(b, Band) for y in _finite(b.low, b.high)]:
        axes.update_datalim([(1, min(edges)), (1, max(edges))], updatex=False)
    axes.set(**settings)
    axes.set_ylim(axes.get_ylim())  # A band that reaches an edge must not move it.
    for part in panel.parts:
        if isinstance(part, Band):
            part.paint(axes)
    style.tick_plainly(axes)
    if ticks:
        axes.set_xticks(list(ticks), list(ticks.values()), rotation=slant)
    _label_ends(axes, [series for series in _series(panel.parts) if series.at_end])


def _label_ends(axes: "Axes", named: Sequence[Series]) -> None:
    """Write each label at the right edge, pushed apart where they would touch."""
    to_axes, edge = axes.transScale + axes.transLimits, axes.get_xlim()[1]
    ends = [(to_axes.transform((edge, y))[1], s) for s in named for y in _finite(s.y)[-1:]]
    floor = 0.04
    for index, (height, series) in enumerate(sorted(ends, key=lambda end: end[0]), 1):
        height = np.clip(height, floor, 0.96 - _LABEL_HEIGHT * (len(ends) - index))
        look: Any = {"color": series.colour, "va": "center", "fontweight": "bold"}
        axes.text(1.015, height, series.label, transform=axes.transAxes, **look)
        floor = height + _LABEL_HEIGHT
