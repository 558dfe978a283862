"""Singular value thresholding D_s: on arrays, and in derivations for matrices of every size."""

import numpy as np

from tailaudit import Lemma
from tailaudit.checks import Fact

#: D_s acts on singular values, and <U, A> <= |A|_* when U has spectral norm at most 1.
FACTS = (Fact.SPECTRAL, Fact.NORM_DUALITY)
#: D_s[A] = A - s U, where U has A's singular vectors and the values u.
SUBGRADIENT = Lemma(
    "shrunk == sigma - s*u and 0 <= u <= 1 and u*shrunk == shrunk",
    "sigma >= 0; s > 0; shrunk = max(sigma - s, 0); u = min(sigma/s, 1)",
    name="thresholding",
)
#: What that says of a step of the algorithm.
STEP = (
    "eta, lambda >= 0; Z_next = (1 - eta)*Z + eta*xi - eta*lambda*U",
    "nuclear_next = dot(U, Z_next); dot(U, K_hat) <= nuclear_hat",
)
MEANING = (
    "Matrices are vectors under the Frobenius inner product, $Z$ is $Z_t$, and each $nuclear$ is a "
    "nuclear norm. By the last part, on each singular value $sigma$, thresholding by $s$ takes off "
    "$s U$, where $U$ has spectral norm at most 1 and attains the result's nuclear norm."
)


def threshold(matrices: np.ndarray, s: np.ndarray | float) -> np.ndarray:
    """D_s of each matrix, for one s or for an s of its own."""
    left, singular, right = np.linalg.svd(matrices)
    return (left * np.maximum(singular - np.expand_dims(s, -1), 0)[..., None, :]) @ right
