"""The algorithm on 1 x 1 matrices, where thousands of runs take a step together."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from tailaudit import Observed, State, SteppedDynamic, Streams

from .low_rank import shrink


@dataclass(frozen=True)
class Scalar(SteppedDynamic):
    """xi is `high` with probability `p`, else `low`. It shows what `KernelPCA` does.

    `sabotaged` draws `high` every time, as a control.
    """

    low: float
    high: float
    p: float
    lam: float
    sabotaged: bool = False

    n = 1

    @property
    def K(self) -> float:
        return self.low + self.p * (self.high - self.low)

    @property
    def K_hat(self) -> float:
        return float(shrink(np.array(self.K), self.lam))

    @property
    def C(self) -> float:
        return max(abs(self.low), abs(self.high))

    @property
    def G(self) -> float:
        return max(abs(self.low - self.K), abs(self.high - self.K))

    def init(self, runs: int) -> State:
        return {name: np.zeros(runs) for name in ("Z", "max rank", "M")}

    def step(self, state: State, streams: Streams, t: int) -> None:
        is_high = (streams.uniform() < self.p) | self.sabotaged
        self.update(state, self.low + (self.high - self.low) * is_high, t)

    def update(self, state: State, xi: np.ndarray, t: int) -> None:
        """Take step t with these draws."""
        Z, eta = state["Z"], 2 / t
        error = Z - self.K_hat
        state["M"] += (t - 1) * (xi - self.K - error / 2) * error
        np.maximum(state["max rank"], Z != 0, out=state["max rank"])
        Z[:] = shrink((1 - eta) * Z + eta * xi, eta * self.lam)

    def exact_law(self) -> object:
        """In rationals, with the parameters read as decimals."""
        from tailaudit.laws import Tree

        if self.sabotaged:
            return None
        low, high, p, lam = (
            fmpq(*Fraction(str(number)).as_integer_ratio())
            for number in (self.low, self.high, self.p, self.lam)
        )

        def shrunk(z: fmpq, by: fmpq) -> fmpq:
            return z - max(-by, min(by, z))

        def branches(Z: fmpq, t: int) -> list[tuple[fmpq, fmpq]]:
            eta = fmpq(2, t)
            draws = ((p, high), (1 - p, low))
            return [(q, shrunk((1 - eta) * Z + eta * xi, eta * lam)) for q, xi in draws if q]

        K_hat = shrunk(low + p * (high - low), lam)
        return Tree(fmpq(0), branches, lambda Z: (Z - K_hat) ** 2)

    def observe(self, state: State) -> Observed:
        return {
            "X": (state["Z"] - self.K_hat) ** 2,
            "rank": (state["Z"] != 0).astype(float),
            "max rank": state["max rank"].copy(),
            "M": state["M"].copy(),
        }
