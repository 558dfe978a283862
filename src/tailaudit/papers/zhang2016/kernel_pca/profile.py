"""Kernel PCA's profile is proved, and tested on laws of three matrices of order 1 or 2."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tailaudit.certified import Laws, ProfileProof, Step, moment_checks
from tailaudit.checks import Check, Context, Inequality, Sides, climb
from tailaudit.framework import Formulas, Process

from .claims.thresholding import threshold
from .model import PCA_STEP
from .proofs import NUMBERS, profile

_ATOMS = 3


def checks(process: Process) -> list[Check]:
    searched = [Laws(f"n = {n}", _coordinates(n), partial(_step, n, None)) for n in (1, 2)]
    return [
        *moment_checks(process, searched, lambda context: []),
        Inequality(
            "start",
            "$X_1$ is within the initial bound, and $X_t$ within the sure one from $t = 2$",
            partial(_start, Formulas(process)),
        ),
        ProfileProof(PCA_STEP, profile, process, keeping=NUMBERS),
    ]


def _start(formulas: Formulas, context: Context) -> Iterator[Sides]:
    def sides(t: int | None, points: np.ndarray) -> Sides:
        step = _step(2, t, points)
        (claimed,) = formulas.floats(["initial" if t == 1 else "sure"], **step.at)
        return Sides(f"t = {t or '3 and later'}", step.after, claimed)

    for t in (1, 2, None):
        yield from climb(partial(sides, t), _coordinates(2), context, f"kernel-pca start {t}")


def _coordinates(n: int) -> int:
    return 4 + (_ATOMS + 1) * (n * n + 2)


def _step(n: int, fixed_t: int | None, points: np.ndarray) -> Step:
    t = np.round(3 * 1e4 ** points[0]) if fixed_t is None else np.full(points.shape[1], fixed_t)
    C = 10 ** (2 * points[1] - 1)
    lam, distance = C * points[2] ** 3, 2 * C * 1e-4 ** points[3]
    parts = points[4:].reshape(_ATOMS + 1, n * n + 2, -1).transpose(0, 2, 1)
    units = parts[..., 2:].reshape(_ATOMS + 1, -1, n, n) - 0.4999
    units /= np.linalg.norm(units, axis=(2, 3), keepdims=True)
    p = parts[1:, :, 0] + 1e-6
    p /= p.sum(axis=0)
    xi = units[1:] * (C * parts[1:, :, 1])[..., None, None]
    K = np.einsum("ac,acij->cij", p, xi)
    K_hat, eta = threshold(K, lam), (2 / t)[:, None, None]
    U = -K_hat if fixed_t == 1 else distance[:, None, None] * units[0]  # Z_1 = 0.
    moved = threshold((1 - eta) * (K_hat + U) + eta * xi, 2 / t * lam)
    pull = np.sum(((1 - eta) * U - eta * K) * (xi - K), axis=(2, 3))
    return Step(
        f"searched law, n = {n}",
        at={"t": t, "Lambda": np.sum(U**2, axis=(1, 2)), "C": C},
        p=p,
        after=np.sum((moved - K_hat) ** 2, axis=(2, 3)),
        noise=4 / t * pull + (2 / t) ** 2 * (C**2 - np.sum(K**2, axis=(1, 2))),
        size=2 / t * C * (2 / t * C + distance),
    )
