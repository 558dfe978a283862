"""A path of Algorithm 1 on each named instance, with the oracle's whole law at every step.

The compiled dynamic keeps neither g_t nor its law, so these short paths are stepped here.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tailaudit.checks import Context

from ..dynamic import SgdInstance
from ..instances import INSTANCES
from .recursion import Steps


@dataclass(frozen=True)
class Path:
    """The steps after T0: the atom that each drew, and the X_t that it led to."""

    steps: Steps
    drawn: np.ndarray
    X: np.ndarray

    @property
    def noise(self) -> np.ndarray:
        return self.steps.noise[self.drawn, np.arange(len(self.drawn))]


def paths(context: Context, T0: int) -> Iterator[Path]:
    length = context.settings.pick(quick=100, default=400, full=2000)
    for name, build in INSTANCES.items():
        # The law on digits has an atom per image, which makes it too large for a long path.
        if name != "digits":
            yield _path(name, build(), T0, length, context.rng(f"path of sgd {name}"))
        elif context.settings.scale == "full":
            yield _path(name, build(), T0, 50, context.rng(f"path of sgd {name}"))


def _path(name: str, instance: SgdInstance, T0: int, length: int, rng: np.random.Generator) -> Path:
    w, records = instance.start, []
    for t in range(1, T0 + length + 1):
        p, g = instance.oracle.outcomes(w)
        drawn = int(np.searchsorted(np.cumsum(p)[:-1], rng.random(), side="right"))
        moved = w - g[drawn] / (instance.lam * t)
        after = moved * instance.radius / max(instance.radius, float(np.linalg.norm(moved)))
        if t > T0:
            records.append((w, g, p, t, drawn, after))
        w = after
    before, g, p, times, atoms, after = (np.array(column) for column in zip(*records, strict=True))
    ones = np.ones(length)
    steps = Steps(
        label=f"a path of {name}",
        u=before - instance.optimum,
        g=g.swapaxes(0, 1),
        p=p.T,
        t=times * ones,
        T0=T0 * ones,
        lam=instance.lam * ones,
        G=instance.G * ones,
        threshold_ratio=ones,
    )
    return Path(steps, atoms, np.sum((after - instance.optimum) ** 2, axis=1))
