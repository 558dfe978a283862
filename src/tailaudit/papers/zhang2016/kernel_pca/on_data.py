"""Theorem 1, tried on the file that the config names."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, cast

import numpy as np

from tailaudit import Claim, Experiment, Settings
from tailaudit.checks import Measure
from tailaudit.figures import Drawing
from tailaudit.numerics import dataset

from .claims.theorem_1 import THEOREM
from .experiments import data_experiments
from .figures import data_drawings
from .instances import LAMBDA_DIVISOR, MOST_ROWS, on_rows
from .kernels import Gaussian
from .setting import control, study, tested

_ID = "data-kernel-pca"


def claims(settings: Settings) -> list[Claim]:
    return [data_claim(_ID, lambda: dataset(settings).matrix)]


def figures(settings: Settings) -> list[Drawing]:
    return data_drawings(_ID, lambda: dataset(settings).matrix, settings)


def describe(matrix: np.ndarray, k: int, delta: float) -> tuple[dict[str, Any], list[str]]:
    used = min(len(matrix), MOST_ROWS)
    rows = "every row" if used == len(matrix) else f"a fixed uniform subsample of {used:,} rows"
    return {"kernel_pca_rows": used}, [f"Kernel PCA takes {rows}, unscaled."]


def data_claim(name: str, rows: Callable[[], np.ndarray], horizon: int | None = None) -> Claim:
    """Theorem 1 on a user's n x d `rows`, under the id `name`. See `data_experiments`."""
    rows = cache(rows)

    def listed(settings: Settings) -> list[Experiment]:
        planned = data_experiments(name, rows, settings, horizon)
        return [
            tested("the data", planned.error, settings.delta),
            control("the data, with the sign of xi flipped", planned.control),
        ]

    def what_was_run(_: object) -> dict[str, Any]:
        instance = on_rows(rows())
        return {
            "rows": len(rows()),
            "rows used": instance.n,
            "bandwidth": cast(Gaussian, instance.sampler.kernel).bandwidth,
            "lambda": instance.lam,
            "C": instance.C,
            "rank of K_hat": len(instance.target.values),
        }

    setup = (
        "The kernel is Gaussian at the median distance between rows, each step draws one Fourier "
        f"frequency, and $lambda$ is $n/{LAMBDA_DIVISOR}$. Past {MOST_ROWS:,} rows, the runs and "
        f"their exact target use one fixed uniform subsample of {MOST_ROWS:,}."
    )
    return replace(
        THEOREM,
        id=name,
        group="Your data",
        about=study(listed),
        proof=None,
        also=[Measure("instance", "what was run", what_was_run)],
        rests_on=(),
        notes=(setup, *THEOREM.notes),
    )
