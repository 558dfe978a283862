"""A figure as the workflow sees it. Importing this does not import Matplotlib."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tailaudit.simulation.experiment import Experiment


@dataclass(frozen=True)
class Drawing:
    """A figure. `draw(figure)` fills an empty, styled figure of `size` inches from the files in
    `inputs`.

    `claims` are the ids of the claims that it illustrates.
    """

    name: str
    caption: str
    inputs: Sequence[Path]
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (10.0, 3.6)
    claims: Sequence[str] = ()
    experiments: Sequence["Experiment"] = ()  # those that no claim or analysis asks for
    is_default: bool = False  # it gives way to a figure of the same name that a paper lists
