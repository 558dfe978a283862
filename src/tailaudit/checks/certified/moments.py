"""The moment check: a profile's formulas against exact moments of one step, on hard laws."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from tailaudit.audit.claim import Context
from tailaudit.checks.certified.interval import interval_sides
from tailaudit.checks.hill_climb import climb
from tailaudit.checks.inequality import HALF, Inequality, Sides
from tailaudit.proofs.process import Formulas, Process


@dataclass(frozen=True)
class Step:
    """One step from many states. Arrays are `[case]` or `[outcome, case]`.

    `after` is X_t as the algorithm itself computes it, and `noise` is the N_t of its recursion.
    `at` holds t, the parameters, and Lambda = X_{t-1}, which is the hardest threshold. `size` is
    that of the terms which cancel in N_t, and so sets the scale of rounding errors.
    """

    label: str
    at: dict[str, np.ndarray]
    p: np.ndarray
    after: np.ndarray
    noise: np.ndarray
    size: np.ndarray | float = 0.0

    @cached_property
    def mean(self) -> np.ndarray:
        return np.sum(self.p * self.noise, axis=0)

    @cached_property
    def centred(self) -> np.ndarray:
        return np.where(self.p > 0, self.noise - self.mean, 0)

    @property
    def variance(self) -> np.ndarray:
        return np.sum(self.p * self.centred**2, axis=0)

    @property
    def difference(self) -> np.ndarray:
        return np.abs(self.centred).max(axis=0)

    @property
    def proxy(self) -> np.ndarray:
        """The largest 2 log E exp(s (N - E N)) / s^2 over a wide range of s."""
        spread = np.where(self.difference > 0, self.difference, 1)
        s = np.geomspace(0.01, 30, 12)[:, None, None] / spread
        excess = np.sum(self.p * (np.expm1(s * self.centred) - s * self.centred), axis=1)
        return np.max(2 * np.log1p(excess) / s[:, 0] ** 2, axis=0)

    def recursion(self, carried: np.ndarray, size: np.ndarray) -> Sides:
        """X_t against `carried` + N_t. The control drops the drift that every step has."""
        sides = Sides(self.label, self.after, carried + self.noise, size)
        return sides.with_variant("$N_t$ less its mean", carried + self.noise - self.mean)


@dataclass(frozen=True)
class Laws:
    """`at(points)` maps a unit cube, as `[coordinate, case]`, onto states and finite laws."""

    name: str
    coordinates: int
    at: Callable[[np.ndarray], Step]


_PROPERTIES = {
    "recursion": "$X_t <= H_t X_{t-1} + N_t$, for every outcome",
    "mean": "$E N_t$ is at most the profile's mean",
    "variance": "$Var N_t$ is at most the profile's variance",
    "difference": "$|N_t - E N_t|$ is at most the profile's difference",
    "proxy": "$N_t$ is sub-Gaussian with the profile's variance proxy",
    "interval": "the noise lies in the profile's interval",
}


def moment_checks(
    process: Process,
    spaces: list[Laws],
    structured: Callable[[Context], list[Step]],
    false_proxy: Fraction = HALF,
) -> list[Inequality]:
    """Each property on the `structured` steps, and then on the worst that a search finds.

    `false_proxy` is the share of the variance proxy that serves as its control.
    """
    formulas = Formulas(process)

    def sides(name: str, step: Step) -> Sides:
        if name == "recursion":
            carried = formulas.floats(["contraction"], **step.at)[0] * step.at["Lambda"]
            size = step.at["Lambda"] + np.abs(step.noise) + step.size
            return step.recursion(carried, size)
        if name == "interval":
            return interval_sides(formulas, step.label, step.at, step.p, step.after)
        (claimed,) = formulas.floats([name], **step.at)
        scale = claimed + 1e-4 * step.size if name == "mean" else None
        return Sides(step.label, getattr(step, name), claimed, scale)

    def cases(name: str, context: Context) -> Iterator[Sides]:
        yield from (sides(name, step) for step in structured(context))
        for laws in spaces:
            yield from climb(
                lambda points, laws=laws: sides(name, laws.at(points)),  # type: ignore[misc]
                laws.coordinates,
                context,
                f"profile {process.name} {name} {laws.name}",
            )

    return [
        Inequality(
            name, text, partial(cases, name), false_share=false_proxy if name == "proxy" else HALF
        )
        for name, text in _PROPERTIES.items()
        if name != "interval" or "radius_root" in formulas
    ]
