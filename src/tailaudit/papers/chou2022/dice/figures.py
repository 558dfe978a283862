"""The dice puzzle: the law of the number of rolls under each reading, exact and played."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit import Settings
from tailaudit.checks import Measurement
from tailaudit.figures import Drawing, Panel, Series, draw_panels, needed_panel, style
from tailaudit.results import ClaimResult, claim_path

_HEADING = "Roll until a 1 shows, given that only odd faces were seen"


def figures(settings: Settings) -> list[Drawing]:
    path = claim_path(settings, "dice")
    dice = Drawing(
        "dice",
        "The dice puzzle. A die that cannot show an even face needs 3 rolls on average; discarding "
        "the attempts that show one favours short attempts and leaves 3/2.",
        [path],
        lambda figure: draw_panels(figure, _panels(path), _HEADING),
        size=(9, 3.4),
        claims=["dice"],
    )
    return [dice]


def _panels(path: Path) -> list[Panel]:
    played = [e for e in ClaimResult.read(path).printed.evidence if isinstance(e, Measurement)]
    laws, means, ticks = list[Series](), list[Series](), {}
    for index, item in enumerate(played):
        values: dict[str, Any] = item.values
        colour, marker = style.SERIES[index], style.MARKERS[index]
        rolls, stay = np.arange(1, len(values["shares"]) + 1), values["chance of another roll"]
        laws.append(Series("", rolls, (1 - stay) * stay ** (rolls - 1), colour, width=1))
        laws.append(Series(item.description, rolls, values["shares"], colour, marker))
        exact, limits = float(Fraction(values["exact"])), (values["lower"], values["upper"])
        means.append(Series("", [index - 0.3, index + 0.3], [exact, exact], colour, width=1))
        means.append(Series("", index, values["mean"], colour, marker, limits=limits))
        ticks[index] = f"exactly {values['exact']}\nplayed {values['mean']:.3f}"
    title = f"Exact laws (lines) and {values['runs']:,} games (markers)"
    xlabel = "rolls until the first 1"
    return [
        needed_panel(laws, title=title, xlabel=xlabel, xticks=rolls, ylabel="probability"),
        needed_panel(means, title="Means, with confidence limits", ylabel="rolls", ticks=ticks),
    ]
