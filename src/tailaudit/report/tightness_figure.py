"""Each theorem's forced, certified and printed constants."""

from collections.abc import Sequence

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.checks.tightness.results import Tightness, read_tables, tightness_path
from tailaudit.report.drawing import Drawing
from tailaudit.report.panels import Band, Panel, Series, draw_panels, needed_panel
from tailaudit.report.style import CERTIFIED, OBSERVED, PAPER, power_of_ten

_HEADING = "For this horizon and setting alone, the best constant lies in the band"


def tightness_figure(settings: Settings, name: str, claims: Sequence[str]) -> Drawing:
    """The figure of tightness/NAME.json, which has a table for each of these claims."""
    path = tightness_path(settings, name)
    return Drawing(
        name=f"tightness-{name}",
        caption="The printed constant, the one that a certificate proves at one horizon, and the "
        "largest that an instance forces there. Forced constants are lower bounds, exact or at "
        "level 1e-6. Another schedule or horizon may force more, as the claim's table shows.",
        inputs=[path],
        draw=lambda figure: draw_panels(figure, [*map(_panel, read_tables(path))], _HEADING),
        size=(10.5 if len(claims) > 1 else 6.5, 4.0),
        claims=claims,
    )


def _panel(table: Tightness) -> Panel:
    deltas = [row.delta for row in table.rows]
    ell, certified = -np.log(deltas), [row.certified for row in table.rows]
    forced = [row.hardest.lower or np.nan for row in table.rows]
    labels = [f"{delta:g}" if delta >= 0.01 else power_of_ten(delta) for delta in deltas]
    return needed_panel(
        [
            Series("printed", None, table.paper, PAPER, width=2, at_end=True),
            Band("", ell, forced, certified, opacity=0.25),
            Series("certified", ell, certified, CERTIFIED, "o-", at_end=True),
            Series("forced", ell, forced, OBSERVED, "o-", at_end=True),
        ],
        is_log=True,
        xscale="log",
        ticks=dict(zip(ell, labels, strict=True)),
        slant=45,
        title=f"{table.title}\n{table.bound}",
        xlabel="δ",
        ylabel="constant c",
    )
