"""A stored result that is not a verdict, such as a certificate or a tightness table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tailaudit.simulation.experiment import Experiment


@dataclass(frozen=True)
class Analysis:
    """A stored result that is no verdict. `compute(path, threads)` writes `output`, a path below
    the results folder.

    It runs after `experiments` are simulated and estimated and `inputs` (other jobs' outputs)
    exist. `seconds` is its rough time on one core. A file that `is_tightness` joins tightness.csv.
    """

    output: Path
    compute: Callable[[Path, int], None]
    experiments: Sequence[Experiment] = ()
    inputs: Sequence[Path] = ()
    seconds: float = 1.0
    is_tightness: bool = False
