"""The strongly convex, smooth functions on which plain runs try a step that calls `gradient`."""

import math
from typing import Any

from tailaudit.base.errors import InputError

#: The share of the way from mu to L that the curvature has, left of 0 and right of 0.
FUNCTIONS: dict[str, tuple[float, float]] = {
    "flat": (0.0, 0.0),
    "steep": (1.0, 1.0),
    "steep-left": (1.0, 0.0),
    "steep-right": (0.0, 1.0),
}


def gradient(x: Any, mu: float, L: float, left: float, right: float) -> Any:
    """At a number, or at each entry of an array, for the function with these shares."""
    if not 0 <= mu <= L < math.inf:
        raise InputError("draw.gradient(x, mu, L) needs 0 <= mu <= L, and a finite L")
    return x * (mu + (left * (x < 0) + right * (x >= 0)) * (L - mu))
