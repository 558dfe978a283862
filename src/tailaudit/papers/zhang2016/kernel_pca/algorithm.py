"""Stochastic kernel PCA, as the commands know it."""

from dataclasses import replace
from functools import partial

import numpy as np

from tailaudit import Algorithm, Instance

from . import instances
from .certificate import CERTIFIED
from .setting import sure_bound


def _of(own: instances.Instance) -> Instance:
    def sure(t: np.ndarray) -> np.ndarray:
        return np.where(t >= 2, sure_bound(own), np.inf)

    return Instance(own, replace(own, sabotaged=True), sure, {"C": own.C})


def _named(name: str, horizon: int, delta: float) -> Instance:
    return _of(instances.INSTANCES[name]())


ALGORITHM = Algorithm(
    name="kernel-pca",
    instances={name: partial(_named, name) for name in instances.INSTANCES},
    on_rows=lambda rows, horizon, delta: _of(instances.on_rows(rows)),
    hardest=("scalar", "edge", "skewed"),
    certified=CERTIFIED,
)
