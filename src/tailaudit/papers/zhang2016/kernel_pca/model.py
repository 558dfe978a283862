"""One step of stochastic kernel PCA, as the proofs take it and as the simulation must."""

import numpy as np

from tailaudit import Model, State, Streams

from .claims import thresholding
from .instances import Instance
from .scalar import Scalar

# Comparing dense matrices of a larger order would take longer than the runs do.
_LARGEST_ORDER = 32


def _taken_off(matrices: np.ndarray, s: float) -> np.ndarray:
    """The U for which D_s[A] = A - s U, as a vector for each matrix."""
    left, singular, right = np.linalg.svd(matrices)
    U = (left * np.minimum(singular / s if s else singular > 0, 1)[..., None, :]) @ right
    return U.reshape(*U.shape[:-2], -1).T


def _iterates(pca: Instance, state: State) -> np.ndarray:
    if isinstance(pca, Scalar):
        return state["Z"][:, None, None]
    return np.einsum("kr,kir,kjr->rij", state["values"], state["vectors"], state["vectors"])


def _reads(pca: Instance, state: State) -> State | None:
    if pca.n > _LARGEST_ORDER:
        return None
    K = np.array([[pca.K]]) if isinstance(pca, Scalar) else pca.sampler.matrix()
    Z = _iterates(pca, state).reshape(-1, K.size).T
    return {"Z": Z, "K": K.ravel(), "V": _taken_off(K, pca.lam)}


def _draws(pca: Instance, state: State, streams: Streams, t: int) -> State:
    if isinstance(pca, Scalar):
        xi = np.where(streams.uniform() < pca.p, pca.high, pca.low)[:, None, None]
    else:
        xi = np.array([pca.draw(word).dense() for word in streams.words().tolist()])
    moved = (1 - 2 / t) * _iterates(pca, state) + 2 / t * xi
    return {"xi": xi.reshape(len(xi), -1).T, "U": _taken_off(moved, 2 / t * pca.lam)}


PCA_STEP = Model(
    parameters="C > 0; lambda >= 0; K, V vector; K_hat = K - lambda*V",
    start="Z[0] = 0",
    step=[
        "Z vector; xi, U random vector; norm(xi) <= C; E(xi) == K; r[t] >= 0",
        "eta = 2/t; Z[t] = (1 - eta)*Z[t-1] + eta*xi - eta*lambda*U; X[t] = norm(Z[t] - K_hat)^2",
        "dot(U, Z[t]) >= abs(dot(V, Z[t])); dot(V, K_hat) >= abs(dot(U, K_hat))",
    ],
    meaning="Matrices are vectors under the Frobenius inner product. $Z_t$ is the iterate after "
    "$t$ steps, and $r_t$ the greatest rank before it. Thresholding takes off a multiple of $U$, "
    "or of $V$ for $K_hat$. Each has spectral norm at most 1, and attains its result's nuclear "
    "norm.",
    assumes=thresholding.FACTS,
    lemmas=[thresholding.SUBGRADIENT],
    reads=_reads,
    draws=_draws,
)
