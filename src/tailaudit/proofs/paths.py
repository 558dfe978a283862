"""The framework's objects on sample paths. The last axis of every array is time."""

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.proofs.process import ConditionError


def unroll(contraction: ArrayLike, noise: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """D and M such that X_t <= D_t (X_0 + M_t), from H_t and N_t for t = 1, 2, ..."""
    H = np.asarray(contraction, float)
    if not np.all(H > 0):
        raise ConditionError(f"H_t > 0 fails at step {np.nonzero(~(H > 0))[-1].min() + 1}")
    D = np.cumprod(H, axis=-1)
    return D, np.cumsum(np.asarray(noise, float) / D, axis=-1)


def stop(path: ArrayLike, watched: ArrayLike, threshold: ArrayLike) -> np.ndarray:
    """`path`, held at its value from the first step at which `watched` exceeds `threshold`."""
    values, outside = np.broadcast_arrays(path, ~np.less_equal(watched, threshold))
    t = np.arange(values.shape[-1])
    tau = np.where(outside, t, t[-1]).min(axis=-1, keepdims=True)
    return np.take_along_axis(values, np.minimum(t, tau), axis=-1)
