"""The engine, for scripts and notebooks."""

from collections.abc import Sequence

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.limits import Request
from tailaudit.simulation.runner import simulate
from tailaudit.tails.limits import ALPHA, lower_limit, upper_limit


def sample(
    dynamic: Dynamic,
    steps: Sequence[int] | np.ndarray,
    runs: int,
    *,
    seed: int = 0,
    name: str = "sample",
) -> dict[str, np.ndarray]:
    """Each observed quantity at these steps, as `[run, step]`. Each `name` has its own draws."""
    ends = np.asarray(steps)
    if ends.ndim != 1 or not ends.size or np.any(ends % 1) or np.any(np.diff(ends, prepend=-1) < 1):
        raise InputError("steps must be whole numbers that increase, such as range(1, 101)")
    if runs < 1:
        raise InputError(f"runs must be 1 or more, not {runs}")
    request = Request.of(name, dynamic, runs, int(ends[-1]), windows=len(ends))
    request.check("ask for fewer runs or steps")
    return simulate(dynamic, ends.astype(int), range(runs), seed=seed, name=name).values


def confidence_limits(hits: int, runs: int, *, alpha: float = ALPHA) -> tuple[float, float]:
    """Exact limits for a probability. Each errs with probability at most `alpha`."""
    if not 0 <= hits <= runs or not 0 < alpha < 0.5:
        raise InputError("confidence limits need 0 <= hits <= runs and 0 < alpha < 0.5")
    return lower_limit(hits, runs, alpha), upper_limit(hits, runs, alpha)
