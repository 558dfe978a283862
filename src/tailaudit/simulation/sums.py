"""A sum whose rounding does not depend on how many runs are summed side by side."""

import numpy as np


def sum_per_run(terms: np.ndarray) -> np.ndarray:
    """Each run's sum. Over every axis but the last, by halving. NumPy's own order depends on the
    array's shape.
    """
    rows = terms.reshape(-1, terms.shape[-1])
    while half := len(rows) // 2:
        folded = rows[:half] + rows[half : 2 * half]
        if len(rows) % 2:
            folded[0] += rows[-1]
        rows = folded
    return rows[0]
