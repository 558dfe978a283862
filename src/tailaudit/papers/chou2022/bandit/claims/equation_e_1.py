"""Equation (E.1): what one round does to the error theta_t - theta*."""

from collections.abc import Iterator

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Inequality, Sides, sympy

from .paths import paths


def derivation() -> dict[str, bool]:
    d = sympy.Symbol("d", integer=True, positive=True)
    x, theta, truth = (sympy.MatrixSymbol(name, d, 1) for name in ("x", "theta", "truth"))
    A, eps = sympy.MatrixSymbol("A", d, d), sympy.MatrixSymbol("eps", 1, 1)
    updated = theta + A * x * (x.T * truth + eps - x.T * theta)
    printed = (sympy.Identity(d) - A * x * x.T) * (theta - truth) + A * x * eps
    return {
        "Algorithm 3's update, less $theta_*$, expands to the right-hand side": bool(
            (updated - truth - printed).expand().doit().is_ZeroMatrix
        )
    }


def along_paths(context: Context) -> Iterator[Sides]:
    for path in paths(context):
        u, step = path.error[:-1], path.instance.eta * path.direction
        contraction = np.eye(path.instance.d) - step[:, :, None] * path.x[:, None]
        printed = np.einsum("tij,tj->ti", contraction, u) + path.eps[:, None] * step
        size = np.linalg.norm(u, axis=1) + np.linalg.norm(step, axis=1)
        yield Sides(path.label, path.error[1:], printed, scale=size[:, None])


CLAIMS = [
    Claim(
        id="equation-e.1",
        place="Equation (E.1), appendix E",
        title="The error of the bandit's estimate",
        printed=Reading(
            "$$theta_t - theta_* = (I - A_t x_t x_t') (theta_{t-1} - theta_*) + eps_t A_t x_t$$.",
            [
                Exact("expansion", "it is an identity in every dimension", derivation),
                Inequality("paths", "Every round of simulated paths", along_paths, identity=True),
            ],
        ),
    )
]
