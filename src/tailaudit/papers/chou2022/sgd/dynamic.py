"""Algorithm 1 on a ball, with eta_t = 1 / (lambda t) and X_t = |w_t - w*|^2."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailaudit import Dynamic, Observed, State, Streams
from tailaudit.numerics import require, sum_per_run

from .oracles import Oracle

_ROUNDING = 1e-9
# Below these, leaving out the projection saves less than checking and compiling for it cost.
_MANY_COORDINATES, _MANY_STEPS = 5, 64


@dataclass(frozen=True)
class SgdInstance:
    oracle: Oracle
    radius: float
    start: np.ndarray

    @property
    def lam(self) -> float:
        return self.oracle.strong_convexity

    @cached_property
    def G(self) -> float:
        return self.oracle.gradient_bound(self.radius)

    @cached_property
    def optimum(self) -> np.ndarray:
        return self.oracle.optimum(self.radius, len(self.start))

    def assumptions(self) -> dict[str, bool]:
        """Section 1.2's setting, tried at w_0, at w* and at points in the ball and on its edge."""
        directions = np.random.default_rng(0).normal(size=(48, len(self.start)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        lengths = self.radius * np.minimum(1, np.linspace(0, 1.5, len(directions)))
        points = np.vstack([self.optimum, self.start, lengths[:, None] * directions])
        laws = [self.oracle.outcomes(w) for w in points]
        F = np.array([self.oracle.objective(w) for w in points])
        means = np.array([p @ g for p, g in laws])
        moves = points[None] - points[:, None]
        below = F[:, None] + np.sum(means[:, None] * moves + self.lam / 2 * moves**2, axis=2)
        growth = self.lam / 2 * np.sum(moves[0] ** 2, axis=1)
        ends = np.linalg.norm(points[:2], axis=1)
        return {
            "$w_0$ and $w*$ lie in the ball": _at_most(ends, self.radius),
            "the oracle's outcomes form a law": all(
                _at_most(-p, 0) and _at_most(abs(p.sum() - 1), 0) for p, _ in laws
            ),
            "$|g| <= G$": all(_at_most(np.linalg.norm(g, axis=1), self.G) for _, g in laws),
            "$E g$ is a subgradient of a $lambda$-strongly convex $F$": _at_most(below, F[None]),
            "$w*$ minimises $F$": _at_most(F[0] + growth, F),
        }


@dataclass(frozen=True)
class Sgd(Dynamic):
    """`ascend` flips the sign of the step: a control that no bound should survive."""

    instance: SgdInstance
    ascend: bool = False
    batch_size = 2048

    def __post_init__(self) -> None:
        require(self.instance.assumptions())

    def init(self, runs: int) -> State:
        w = np.repeat(self.instance.start[:, None], runs, axis=1)
        return {"S": np.zeros_like(w), "w": w}  # S_t = t w_t

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        from . import compiled as kernels

        instance, oracle, w = self.instance, self.instance.oracle, state["w"]
        gain = (-1 if self.ascend else 1) * oracle.strong_convexity / instance.lam
        is_large = len(w) >= _MANY_COORDINATES and t1 - t0 >= _MANY_STEPS
        steps = kernels.sgd_steps(
            getattr(kernels, oracle.kernel),
            len(w),
            oracle.steps_per_word,
            plain=gain == 1,
            project=not (is_large and self._stays_inside(w, t0, t1)),
            optimum_is_zero=not instance.optimum.any(),
        )
        peaks = np.full(w.shape[1], -np.inf)
        steps(
            w,
            state["S"],
            streams.state,
            peaks,
            t0,
            1 / np.arange(t0 + 1.0, t1 + 1),
            gain,
            instance.radius,
            instance.optimum,
            oracle.kernel_arguments(),
        )
        return {"X": peaks}

    def size(self) -> tuple[int, int]:
        """S is w over again, and adds nothing to the cost of a step."""
        return len(self.instance.start), 1

    def _stays_inside(self, w: np.ndarray, t0: int, t1: int) -> bool:
        """Whether steps t0 + 1 to t1 are too short to take any run out of the ball."""
        instance = self.instance
        reach = (t1 - t0) * instance.G / (instance.lam * (t0 + 1))
        farthest = np.sqrt(np.einsum("jr,jr->r", w, w).max())
        return bool(farthest + reach < instance.radius - _ROUNDING)

    def exact_law(self) -> object:
        from .exact import law

        return None if self.ascend else law(self.instance)

    def observe(self, state: State) -> Observed:
        return {"X": sum_per_run((state["w"] - self.instance.optimum[:, None]) ** 2)}


def _at_most(left: np.ndarray | float, right: np.ndarray | float) -> bool:
    return bool(np.all(left <= right + _ROUNDING))
