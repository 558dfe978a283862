"""The named k-PCA instances. docs/chou2022.md says what each is for."""

from collections.abc import Callable
from functools import cache

import numpy as np

from tailaudit.numerics import portable, unit_digits

from .dynamic import OjaInstance


def _proportional(spectrum: list[float], start: list[list[float]]) -> OjaInstance:
    """Scaled so that the eigenvalues add up to 1 and X_0 = 1."""
    return OjaInstance(
        np.divide(spectrum, np.sum(spectrum)), np.divide(start, portable.norm(start))
    )


INSTANCES: dict[str, Callable[[], OjaInstance]] = {
    "plane": lambda: OjaInstance.from_spectrum(np.array([0.9, 0.1]), k=1),
    "narrow": lambda: OjaInstance.from_spectrum(np.array([0.55, 0.45]), k=1),
    "spiked": lambda: OjaInstance.from_spectrum(np.array([1 / 4] * 2 + [1 / 28] * 14), k=2),
    # The search's winners for the last-iterate and the uniform bound.
    "twin": lambda: _proportional([1, 1, 0.04, 0.04], [[0.86, 1], [0.86, 0.86]]),
    "steep": lambda: _proportional([1, 0.019, 0.0052, 0.0014], [[1], [0.055], [0.055]]),
    "digits": cache(lambda: OjaInstance.from_rows(unit_digits()[0], k=1, algebra=portable)),
}
