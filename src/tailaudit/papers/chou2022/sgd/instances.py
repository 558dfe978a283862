"""The named SGD instances. docs/chou2022.md says what each is for."""

from collections.abc import Callable
from functools import cache

import numpy as np

from tailaudit.numerics import unit_digits

from .dynamic import SgdInstance
from .oracles import Additive, Gate, Logistic, Perpendicular, Sign


@cache
def _digits() -> SgdInstance:
    """Odd against even digits."""
    images, digits = unit_digits()
    rows = np.where(digits % 2, 1.0, -1.0)[:, None] * images
    return SgdInstance(Logistic(rows, ridge=0.1), radius=1.5, start=np.zeros(rows.shape[1]))


INSTANCES: dict[str, Callable[[], SgdInstance]] = {
    "coin": lambda: SgdInstance(Additive(np.zeros(1), noise=0.5), 0.5, np.zeros(1)),
    "sign": lambda: SgdInstance(Sign(), 1.0, np.zeros(1)),
    # Harder than `sign` for the uniform bound, and no harder for the last iterate.
    "sign-shifted": lambda: SgdInstance(Sign(), 1.0, np.array([0.72])),
    "gate": lambda: SgdInstance(Gate(k=10), 1.0, np.zeros(1)),
    # `gate` cannot pass |w| = 0.1 + 1/t, so at T = 1,000 its tail ends near 1e-3. This one goes on.
    "gate-2": lambda: SgdInstance(Gate(k=2), 1.0, np.zeros(1)),
    "perpendicular": lambda: SgdInstance(Perpendicular(), 1.0, np.zeros(2)),
    "cube": lambda: SgdInstance(Additive(np.zeros(8), noise=0.2), 0.4, np.zeros(8)),
    # The optimum (0.15, 0) sits on a kink of F.
    "nonsmooth": lambda: SgdInstance(
        Additive(np.array([0.4, 0.0]), noise=1.0, l1=0.25), 0.5, np.zeros(2)
    ),
    "boundary": lambda: SgdInstance(Additive(np.array([0.6, 0.0]), noise=1.2), 0.5, np.zeros(2)),
    "digits": _digits,
}


def sure_bound(instance: SgdInstance, t: np.ndarray) -> np.ndarray:
    """The least bound on X_t that we know to hold on every path of this instance."""
    farthest = np.full_like(t, (instance.radius + np.linalg.norm(instance.optimum)) ** 2)
    if isinstance(instance.oracle, Gate) and not instance.start.any():
        # Noise acts only inside the gate, and moves w by 1/t.
        return np.minimum(farthest, (1 / instance.oracle.k + 1 / t) ** 2)
    if isinstance(instance.oracle, Perpendicular):
        # X_t = (1 - 2/t) X_{t-1} + 1/t^2 is not random.
        return np.minimum(farthest, 1 / t)
    return farthest
