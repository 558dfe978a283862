"""Paths of the algorithm, reduced to the terms that Lemmas 1, 2 and 4 are about."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from tailaudit import Settings, Streams
from tailaudit.checks import Context
from tailaudit.papers.zhang2016.kernel_pca import instances
from tailaudit.papers.zhang2016.kernel_pca.claims.thresholding import threshold
from tailaudit.papers.zhang2016.kernel_pca.factored import KernelPCA
from tailaudit.papers.zhang2016.kernel_pca.kernels import Gaussian, Laplacian
from tailaudit.papers.zhang2016.kernel_pca.samplers import FourierFeatures
from tailaudit.papers.zhang2016.kernel_pca.scalar import Scalar


@dataclass(frozen=True)
class Paths:
    """Arrays are `[path, t - 1]`. Those about Z_t alone go on to t = T + 1."""

    label: str
    C: float
    lam: float
    K: np.ndarray
    xi: np.ndarray
    Z: np.ndarray
    error: np.ndarray  # |Z_t - K_hat|_F^2
    nuclear: np.ndarray  # |Z_t|_*
    rank: np.ndarray
    delta: np.ndarray  # <xi_t - K, Z_t - K_hat>
    noise: np.ndarray  # |xi_t - K|_F
    S2: np.ndarray  # S^2 for the horizon t, the shortest that includes step t

    @property
    def t(self) -> np.ndarray:
        return np.arange(1.0, self.delta.shape[1] + 1)

    @property
    def gamma(self) -> np.ndarray:
        return np.maximum.accumulate(self.nuclear[:, :-1], axis=1)


@cache
def all_paths() -> list[Paths]:
    return list(_paths(Context(Settings(scale="quick"), {})))


def _paths(context: Context) -> Iterator[Paths]:
    for name in ("scalar", "edge", "skewed"):
        if isinstance(instance := instances.INSTANCES[name](), Scalar):
            yield _every_path(name, instance)
    rows = instances.digit_rows()[:60]
    for label, dynamic in {
        "60 digits, Gaussian kernel": KernelPCA(FourierFeatures(rows, Gaussian(3.0)), 1.2),
        "60 digits, Laplacian kernel": KernelPCA(FourierFeatures(rows, Laplacian(32.0), 3), 0.3),
        "20 digits, columns": instances.digits_columns(),
    }.items():
        streams = Streams.for_runs(context.settings.seed, f"kernel-pca paths: {label}", 0, 1)
        yield _sampled(label, dynamic, streams)
    for lam in (0.01, 0.5, 2.0):
        yield _unsymmetric(lam, context.rng(f"kernel-pca paths: {lam}"), 20)


def _every_path(name: str, instance: Scalar, steps: int = 10) -> Paths:
    xi = np.array(list(product((instance.low, instance.high), repeat=steps)), float)
    state, Z = instance.init(len(xi)), np.zeros((len(xi), steps + 1))
    for t in range(1, steps + 1):
        instance.update(state, xi[:, t - 1], t)
        Z[:, t] = state["Z"]
    K = np.array([[instance.K]])
    return _terms(name, instance.C, instance.lam, K, xi[..., None, None], Z[..., None, None])


def _sampled(label: str, dynamic: KernelPCA, streams: Streams, steps: int = 80) -> Paths:
    runs, n = streams.state.shape[1], dynamic.n
    state = dynamic.init(runs)
    xi, Z = np.zeros((runs, steps, n, n)), np.zeros((runs, steps + 1, n, n))
    for t in range(1, steps + 1):
        words = Streams(streams.state.copy()).words()
        dynamic.advance(state, streams, t - 1, t)
        for run, word in enumerate(words.tolist()):
            xi[run, t - 1], Z[run, t] = (
                dynamic.draw(word).dense(),
                dynamic.iterate(state, run).dense(),
            )
    return _terms(label, dynamic.C, dynamic.lam, dynamic.sampler.matrix(), xi, Z)


def _unsymmetric(lam: float, rng: np.random.Generator, runs: int, steps: int = 30) -> Paths:
    """xi is K plus or minus one of four fixed matrices. The lemmas do not ask for symmetry."""
    root, noise = rng.standard_normal((3, 3)), rng.standard_normal((4, 3, 3))
    K = root @ root.T / 3
    support = K + np.concatenate([noise, -noise])
    xi = support[rng.integers(len(support), size=(runs, steps))]
    Z = np.zeros((runs, steps + 1, 3, 3))
    for t in range(1, steps + 1):
        Z[:, t] = threshold((1 - 2 / t) * Z[:, t - 1] + 2 / t * xi[:, t - 1], 2 / t * lam)
    C = float(np.sqrt(_inner(support, support).max()))
    return _terms(f"3 x 3, lambda = {lam}", C, lam, K, xi, Z)


def _terms(label: str, C: float, lam: float, K: np.ndarray, xi: np.ndarray, Z: np.ndarray) -> Paths:
    miss, gradient = Z - threshold(K, lam), Z[:, :-1] - xi
    singular = np.linalg.svd(Z, compute_uv=False)
    return Paths(
        label,
        C,
        lam,
        K,
        xi,
        Z,
        error=_inner(miss, miss),
        nuclear=singular.sum(axis=-1),
        rank=np.sum(singular > 1e-12 * C, axis=-1),
        delta=_inner(xi - K, miss[:, :-1]),
        noise=np.sqrt(_inner(xi - K, xi - K)),
        S2=np.maximum.accumulate(_inner(gradient, gradient), axis=1),
    )


def _inner(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...ij->...", A, B)
