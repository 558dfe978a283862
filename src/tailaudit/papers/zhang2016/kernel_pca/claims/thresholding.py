"""Singular value thresholding D_s: on arrays, and in derivations for matrices of every size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.checks import Fact, sympy

#: D_s acts on singular values, and <U, A> <= |A|_* when U has spectral norm at most 1.
FACTS = (Fact.SPECTRAL, Fact.NORM_DUALITY)


def threshold(matrices: np.ndarray, s: np.ndarray | float) -> np.ndarray:
    """D_s of each matrix, for one s or for an s of its own."""
    left, singular, right = np.linalg.svd(matrices)
    return (left * np.maximum(singular - np.expand_dims(s, -1), 0)[..., None, :]) @ right


def subgradient_step() -> dict[str, bool]:
    """D_s[A] = A - s U, where U has A's singular vectors and the values min(sigma / s, 1)."""
    s, x = sympy.symbols("s x", positive=True)
    shrinks = []
    for sigma in (0, s * x / (1 + x), s, s + x):  # Every sigma >= 0 is one of these.
        shrunk = sympy.Max(sympy.factor(sigma - s), 0)
        u = sympy.cancel((sigma - shrunk) / s)
        within = u.is_nonnegative and sympy.factor(1 - u).is_nonnegative
        shrinks.append(bool(within) and sympy.cancel(u * shrunk - shrunk) == 0)
    step = (
        "$D_s[A] = A - s U$, where $U$ has spectral norm at most 1 and $<U, D_s[A]> = |D_s[A]|_*$"
    )
    return {step: all(shrinks)}


def any_matrices(count: int) -> tuple[list[Any], Callable[[Any, Any], Any]]:
    """Matrices with any inner products whatever, as coordinate vectors, and that inner product."""
    gram = sympy.Matrix(count, count, lambda i, j: sympy.Symbol(f"g{min(i, j)}{max(i, j)}"))
    return [sympy.eye(count).col(i) for i in range(count)], lambda a, b: (a.T * gram * b)[0]
