"""Kernel PCA's error against CPU time: python benchmarks/kernel_pca_time.py FILE.png [SCALE SEED]

The matrix is the centred Gaussian kernel of the 1,797 digits, with lambda = n/50. Every method's
eigenvalues are lowered by lambda and compared with K_hat. scikit-learn's KernelPCA is exact but
holds all n x n entries; the other two hold O(n) numbers for each component or landmark.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.base.settings import Settings
from tailaudit.papers.zhang2016.kernel_pca import instances
from tailaudit.papers.zhang2016.kernel_pca.factored import KernelPCA
from tailaudit.papers.zhang2016.kernel_pca.kernels import Gaussian
from tailaudit.papers.zhang2016.kernel_pca.low_rank import LowRank, squared_distance
from tailaudit.papers.zhang2016.kernel_pca.samplers import Centred, FourierFeatures
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.simulation.streams import Streams

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Seconds of CPU, and the estimate of K_hat after them.
Timed = tuple[float, LowRank]

_BANDWIDTH = 3.0
_GAMMA = 1 / (2 * _BANDWIDTH**2)
_LANDMARKS = (16, 32, 64, 128, 256, 512)
_COMPONENTS = 20


def stochastic(rows: np.ndarray, lam: float, count: int, steps: int, seed: int) -> list[Timed]:
    """One run with `count` frequencies a step, after 4, 8, 16, ... steps."""
    dynamic = KernelPCA(_sampler(rows, count), lam, measures_error=False)
    state, streams = dynamic.init(1), Streams.for_runs(seed, "kernel-pca-time", 0, 1)
    points, start, t = [], process_time(), 0
    while (end := max(4, 2 * t)) <= steps:
        dynamic.advance(state, streams, t, end)
        points.append((process_time() - start, dynamic.iterate(state)))
        t = end
    return points


def nystroem(rows: np.ndarray, lam: float, landmarks: int, seed: int) -> LowRank:
    from sklearn.kernel_approximation import Nystroem

    method = Nystroem(gamma=_GAMMA, n_components=landmarks, random_state=seed % 2**32)
    features = method.fit_transform(rows)
    features -= features.mean(axis=0)
    values, rotation = np.linalg.eigh(features.T @ features)
    kept = values > lam
    return LowRank(values[kept] - lam, (features @ rotation[:, kept] / np.sqrt(values[kept])).T)


def exact(rows: np.ndarray, lam: float) -> LowRank:
    from sklearn import decomposition

    method = decomposition.KernelPCA(_COMPONENTS, kernel="rbf", gamma=_GAMMA, eigen_solver="arpack")
    method.fit(rows)
    kept = method.eigenvalues_ > lam
    return LowRank(method.eigenvalues_[kept] - lam, method.eigenvectors_.T[kept])


def _sampler(rows: np.ndarray, count: int) -> Centred:
    return Centred(FourierFeatures(rows, Gaussian(_BANDWIDTH), count))


def _timed(method: Callable[..., LowRank], *arguments: object) -> Timed:
    start = process_time()
    estimate = method(*arguments)
    return process_time() - start, estimate


def _draw(figure: "Figure", settings: Settings) -> None:
    from threadpoolctl import threadpool_limits

    rows = instances.digit_rows()
    lam = len(rows) / instances.LAMBDA_DIVISOR
    target = KernelPCA(_sampler(rows, 1), lam).target
    steps = settings.pick(quick=256, default=2_048, full=16_384)
    # Once untimed, so that no method pays for its imports.
    nystroem(rows[:50], lam, 8, 0), exact(rows[:50], lam)
    with threadpool_limits(1):
        curves = {
            "stochastic, 1 frequency a step": stochastic(rows, lam, 1, steps, settings.seed),
            "stochastic, 8 frequencies a step": stochastic(rows, lam, 8, steps // 2, settings.seed),
            f"Nystroem, {_LANDMARKS[0]} to {_LANDMARKS[-1]} landmarks": [
                _timed(nystroem, rows, lam, landmarks, settings.seed) for landmarks in _LANDMARKS
            ],
        }
        exact_seconds, exact_estimate = _timed(exact, rows, lam)

    def error(estimate: LowRank) -> float:
        return squared_distance(estimate, target) / float(target.values @ target.values)

    ax = figure.subplots()
    colours = (style.BLUE, style.SKY, style.ORANGE)
    for (label, points), colour, marker in zip(
        curves.items(), colours, style.MARKERS, strict=False
    ):
        seconds, errors = zip(*((s, error(estimate)) for s, estimate in points), strict=True)
        ax.loglog(seconds, errors, color=colour, marker=marker, label=label)
    label = f"KernelPCA (ARPACK), error below {max(error(exact_estimate), 1e-12):.0e}"
    ax.axvline(exact_seconds, color=style.BLACK, linestyle="--", label=label)
    ax.set(xlabel="CPU seconds", ylabel=r"$\|Z - \hat K\|_F^2 \;/\; \|\hat K\|_F^2$")
    ax.set_title(f"Kernel PCA of the digits (n = {len(rows):,}), timed on this machine")
    figure.legend(loc="outside right center")


if __name__ == "__main__":
    png, *given = sys.argv[1:]
    settings = Settings.model_validate(dict(zip(("scale", "seed"), given, strict=False)))
    drawing = Drawing("", "", [], lambda figure: _draw(figure, settings), size=(8.0, 3.8))
    style.save(drawing, Path(png), Path(png).with_suffix(".pdf"))
