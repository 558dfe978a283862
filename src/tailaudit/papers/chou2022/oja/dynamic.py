"""Algorithm 2 in the coordinates Y = Z'W (V'W)^-1 of equation (D.5), with X_t = |Y_t|_F^2.

Y needs no re-orthonormalisation, whereas W is corrupt after some thousands of steps without it.
Samples are written in the eigenbasis of their covariance, so V is the first k axes.
"""

from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Protocol

import numpy as np

from tailaudit import Dynamic, Observed, State, Streams
from tailaudit.numerics import require, sum_per_run


class Schedule(Protocol):
    def rates(self, t0: int, t1: int) -> np.ndarray:
        """eta_t for t0 < t <= t1."""


@dataclass(frozen=True)
class Phases:
    """eta_t = `etas[i]` for `ends[i - 1] < t <= ends[i]`."""

    ends: np.ndarray
    etas: np.ndarray

    def rates(self, t0: int, t1: int) -> np.ndarray:
        steps = np.diff(np.clip(self.ends, t0, t1), prepend=t0).astype(np.int64)
        if steps.sum() != t1 - t0:
            raise ValueError(f"the schedule ends before step {t1}")
        return np.repeat(self.etas, steps)


@dataclass(frozen=True)
class Harmonic:
    """eta_t = 1 / (gap (t + offset))."""

    gap: float
    offset: float

    def rates(self, t0: int, t1: int) -> np.ndarray:
        return 1 / (self.gap * (np.arange(t0 + 1.0, t1 + 1.0) + self.offset))


@dataclass(frozen=True)
class OjaInstance:
    """x is a uniformly chosen one of `rows` or, without rows, x_j = +-sqrt(eigenvalue_j).

    `start` is Y_0, of shape (n - k, k).
    """

    eigenvalues: np.ndarray
    start: np.ndarray
    rows: np.ndarray | None = None

    @classmethod
    def from_spectrum(
        cls, eigenvalues: np.ndarray, k: int, rows: np.ndarray | None = None
    ) -> "OjaInstance":
        """Start from equal entries with X_0 = 1."""
        require({"1 <= k < n": 1 <= k < len(eigenvalues)})
        shape = (len(eigenvalues) - k, k)
        return cls(eigenvalues, np.full(shape, 1 / np.sqrt(shape[0] * k)), rows)

    @classmethod
    def from_rows(
        cls, unit_rows: np.ndarray, k: int, algebra: ModuleType = np.linalg
    ) -> "OjaInstance":
        """Sample these rows, turned into the eigenbasis of their (uncentred) covariance.

        `algebra` supplies `eigh` and `matmul`. NumPy's are fast, and depend on the processor.
        """
        eigenvalues, basis = algebra.eigh(algebra.matmul(unit_rows.T, unit_rows) / len(unit_rows))
        basis = basis[:, ::-1]
        # LAPACK may return either sign; the start must not depend on which.
        basis = basis * np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(len(basis))])
        rows = algebra.matmul(unit_rows, basis)
        return cls.from_spectrum(np.maximum(eigenvalues[::-1], 0), k, rows)

    @property
    def k(self) -> int:
        return self.start.shape[1]

    @property
    def lam(self) -> float:
        return float(self.eigenvalues[: self.k].sum())

    @property
    def gap(self) -> float:
        return float(self.eigenvalues[self.k - 1] - self.eigenvalues[self.k])

    @property
    def parameters(self) -> dict[str, float]:
        """What the bounds depend on, under the names that formulas use."""
        return {"lambda": self.lam, "gap": self.gap}

    def assumptions(self) -> dict[str, bool]:
        """The setting of Theorem D.2: local convergence, with a gap."""
        spectrum, rows = self.eigenvalues, self.rows
        squares = spectrum.sum() if rows is None else np.sum(rows**2, axis=1)
        covariance = np.diag(spectrum) if rows is None else rows.T @ rows / len(rows)
        return {
            "x lies on the unit sphere": bool(np.all(np.abs(squares - 1) < 1e-9)),
            "the axes are the eigenvectors": bool(np.allclose(covariance, np.diag(spectrum))),
            "the eigenvalues descend": bool(np.all(np.diff(spectrum, append=0) <= 0)),
            "gap > 0": self.gap > 1e-12,
            "X_0 <= 1": bool(np.sum(self.start**2) <= 1 + 1e-9),
        }


@dataclass(frozen=True)
class Oja(Dynamic):
    """W_t = (I + sign eta_t x x') W_{t-1}. The paper prints sign = -1 and analyses sign = +1."""

    instance: OjaInstance
    schedule: Schedule
    sign: int = 1
    batch_size = 512

    def __post_init__(self) -> None:
        require(self.instance.assumptions())

    def init(self, runs: int) -> State:
        return {"Y": np.repeat(self.instance.start[:, :, None], runs, axis=2)}

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        from tailaudit.compiled import draw_row, draw_signs

        from .compiled import oja_steps

        instance, Y = self.instance, state["Y"]
        if instance.rows is None:
            draw, law = draw_signs, np.sqrt(instance.eigenvalues)
        else:
            draw, law = draw_row, np.ascontiguousarray(instance.rows, float)
        etas, peaks = self.sign * self.schedule.rates(t0, t1), np.full(Y.shape[-1], -np.inf)
        oja_steps(draw, len(instance.eigenvalues), instance.k)(Y, streams.state, peaks, etas, law)
        return {"X": peaks}

    def exact_law(self) -> object:
        """In the plane, where x = (sqrt(p), +-sqrt(q)), in floating point."""
        from tailaudit.laws import Tree

        if self.instance.rows is not None or len(self.instance.eigenvalues) != 2:
            return None
        p, q = self.instance.eigenvalues.tolist()
        rate = cache(lambda t: self.sign * float(self.schedule.rates(t - 1, t)[0]))
        crosses = (p * q) ** 0.5, -((p * q) ** 0.5)

        def branches(y: float, t: int) -> list[tuple[float, float]]:
            eta = rate(t)
            return [(0.5, (y + eta * (c + q * y)) / (1 + eta * (p + c * y))) for c in crosses]

        return Tree(float(self.instance.start[0, 0]), branches, lambda y: y * y)

    def observe(self, state: State) -> Observed:
        with np.errstate(over="ignore"):
            return {"X": sum_per_run(state["Y"] ** 2)}
