"""What a profile states for the convex route, as inequalities on the law of X_t itself.

The route needs some Y >= X_t that lies in the stated interval and has a mean of at most
H_t X_{t-1} + mean. The least such Y is X_t raised to the interval's lower end.
"""

from dataclasses import replace

import numpy as np

from tailaudit.checks.inequality import Sides
from tailaudit.proofs.process import Formulas


def interval_sides(
    formulas: Formulas, label: str, at: dict[str, np.ndarray], p: np.ndarray, after: np.ndarray
) -> Sides:
    """For X_t = `after` with chances `p`, as `[outcome, case]`. The control halves the radius."""
    names = ["contraction", "mean", "radius_constant", "radius_root"]
    H, drift, constant, root = formulas.floats(names, **at)
    X, highest = at["Lambda"], np.max(after, axis=0, where=p > 0, initial=0)
    mean, stated = H * X + drift, constant + root * np.sqrt(X)

    def sides(label: str, radius: np.ndarray) -> Sides:
        # An interval that may lie anywhere does best as low as it can.
        centre = highest - radius
        if "centre_slope" in formulas:
            centre = mean + formulas.floats(["centre_slope"], **at)[0] * X
        raised = np.sum(p * np.maximum(after, centre - radius), axis=0)
        excess = raised - mean
        if "centre_slope" in formulas:
            excess = np.maximum(excess, highest - centre - radius)
        # X_{t-1} cancels in the excess, and leaves its rounding error behind.
        return Sides(label, radius + excess, radius, radius + 1e-4 * X)

    return replace(sides(label, stated), variant=sides("half of the radius", stated / 2))
