"""The paper's Figures 1 and 2, drawn from certificates."""

from itertools import pairwise

import numpy as np

from tailaudit import Settings
from tailaudit.certified import Target, table_path
from tailaudit.figures import Band, Drawing, Panel, Series, draw_panels, runs_panel, style
from tailaudit.results import read_json, read_tails

from . import certificate as certified

_RECIPES = [target for target in certified.CERTIFIED.targets if target.route == "recipe"]


def figures(settings: Settings) -> list[Drawing]:
    return [
        Drawing(
            "framework-intervals",
            "The paper's Figure 2 from real numbers: SGD by the paper's recipe at δ = 0.05. "
            "The best threshold is the bound itself, so the pull-out condition holds with no room "
            "to spare. The bound falls like 1/t^2 within an interval: one interval is best for the "
            "last iterate, and following 1/t takes many. Paths are from the instance sign.",
            [target.path(settings) for target in _RECIPES],
            lambda figure: draw_panels(
                figure, [_intervals(t, settings) for t in _RECIPES], one_legend=True
            ),
            size=(10, 4.2),
            claims=("proposition-c.3", "proof-4.1-last", "proof-4.1-uniform"),
            experiments=[certified.sign_experiment(settings)],
        ),
        Drawing(
            "framework-stopping",
            "The chicken-and-egg problem of the paper's Figure 1, for SGD under Freedman's "
            "inequality at δ = 0.05. Left: the bound that comes out depends on the threshold "
            "that goes in, and the stopping time makes any threshold legitimate that is at least "
            "its own conclusion. Right: without it only X <= 1 can be used, which gives the rate "
            "1/sqrt(T) in place of 1/T.",
            [table_path(settings, "stopping")],
            lambda figure: draw_panels(figure, _stopping(settings)),
            size=(10, 3.8),
            claims=("lemma-2.2",),
        ),
    ]


def _intervals(target: Target, settings: Settings) -> Panel:
    certificate = target.read(settings)
    assert certificate.proof.route == "recipe"
    tails, _ = read_tails(certified.sign_experiment(settings).tails_path(settings))
    steps, intervals = np.array(certificate.steps, float), certificate.proof.intervals
    ends, pieces = [(steps[0], certificate.initial), *((i.end, i.level) for i in intervals)], []
    for (first, start), (last, level) in pairwise(ends):
        t = steps[(first <= steps) & (steps <= last)]
        D = first * (first - 1) / (t * (t - 1))
        pieces.append([t, level * D / D[-1], (level / D[-1] - start) * D])
    t, bound, deviation = np.hstack(pieces)
    T, count = certificate.horizon, len(intervals)
    final = certificate.bound * T
    kind = "Last iterate" if certificate.event == "last" else "Uniform"
    return runs_panel(
        [
            Band(r"$X_t \leq \Lambda_t$", t, high=bound),
            Series(r"$X_t \leq 1$ holds surely", None, certificate.initial, style.GREY, width=0.8),
            Series(r"bound $D_t\,(A_0 + \Delta)$", t, bound, style.CERTIFIED, width=2),
            Series(r"deviation $D_t\,\Delta$", t, deviation, style.PURPLE, "--", width=1),
            Series("rate $1/t$", steps, final / steps, style.BLACK, ":", width=1),
            Series(
                "paths of $X_t$", tails["t"], [tails[f"X run {r}"] for r in range(3)], width=0.6
            ),
        ],
        title=f"{kind}: {count} interval{'s' * (count > 1)}, ending at {final:.0f} / T",
        xlim=(2, T),
        ylim=(1e-8, 100),
        ylabel="$X_t$",
    )


def _stopping(settings: Settings) -> list[Panel]:
    table = read_json(table_path(settings, "stopping"), "stopping")
    assumed, concluded, T = table["assumed"], table["concluded"], table["horizons"]
    best, unstopped = table["stopped"][T.index(table["fixed_horizon"])], concluded[-1]
    circle = runs_panel(
        [
            Band("the pull-out condition fails", [assumed[0], best]),
            Series("concluded = assumed", assumed, assumed, style.GREY, ":"),
            Series("what concentration concludes", assumed, concluded, style.BLACK),
            Series(f"best with stopping: {best:.2g}", best, best, style.CERTIFIED, "o", width=2.5),
            Series(
                f"without stopping: {unstopped:.2g}", 1, unstopped, style.ORANGE, "s", width=2.5
            ),
        ],
        title=f"The circle at T = {table['fixed_horizon']:,}",
        xlim=(assumed[0], 1),
        xlabel=r"assumed: the threshold $\Lambda_T$, with $\Lambda_t \propto D_t$",
        ylabel="concluded: the bound on $X_T$",
    )
    rates = []
    for key, label, *look in (
        ("unstopped", "without stopping", style.ORANGE, "s-"),
        ("stopped", "with stopping and pull-out", style.CERTIFIED, "o-"),
    ):
        slope = np.polyfit(np.log(T[-3:]), np.log(table[key][-3:]), 1)[0]
        rates.append(Series(f"{label}: $T^{{{slope:.2f}}}$", T, table[key], *look))
    labels = {"xlabel": "horizon $T$", "ylabel": "bound on $X_T$"}
    return [circle, runs_panel(rates, title="What the stopping time buys", **labels)]
