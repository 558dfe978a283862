"""The doubling intervals of the uniform proof (section 4.2), with lambda = G = 1."""

from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from tailaudit.checks import real

from .lemma_4_4 import deviation
from .theorem_uniform import UNIFORM_4_1


@dataclass(frozen=True)
class Induction:
    """t_i, log(1/delta_i) and a_i for i >= 1, as intervals. `constant` is the theorem's."""

    delta: str
    constant: float = UNIFORM_4_1.constant

    def t(self, i: int) -> arb:
        return 100 * arb(2) ** real(fmpq(i - 1))

    def ell(self, i: int) -> arb:
        return (2 * i**2 / real(self.delta)).log()

    def a(self, i: int) -> arb:
        return self.constant * self.ell(i) / self.t(i)

    def pull_out(self, i: int) -> arb:
        """Delta_i / a_{i-1} by Lemma 4.4's formula. The proof needs it below 1."""
        start = self.a(i - 1)
        return deviation(self.t(i - 1), self.t(i), 2 * start, self.ell(i)) / start

    def growth(self, i: int) -> arb:
        return self.ell(i) / self.ell(i - 1)

    def bound(self, t: arb, loglogs: int) -> arb:
        """What the plan gives. The printed proof's last display has one log log (t + 1)."""
        return self.constant * (loglogs * (t + 1).log().log() - real(self.delta).log()) / t


def pull_out(growth: Any, constant: Any, sqrt: Any = arb.sqrt) -> Any:
    """`pull_out` depends on i and delta only through `growth`, and rises with it."""
    return 2 * sqrt(280 * growth / constant) + 100 * growth / constant


def least_constant(growth: arb) -> arb:
    """The constant at which `pull_out` is 1."""
    return growth * (real(280).sqrt() + real(380).sqrt()) ** 2
