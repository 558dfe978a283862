"""Beta and the bounds in interval arithmetic, and the range of delta that the repairs allow."""

from flint import arb, fmpq

from tailaudit import Bound
from tailaudit.checks import real

from ..beta import CONSTANT

LARGEST_DELTA = "0.9"


def log_volume(T: int, d: int) -> arb:
    """d log(1 + T/d)."""
    return d * real(fmpq(d + T, d)).log()


def radius(T: int, d: int, L_star: str, delta: str) -> arb:
    """Algorithm 3's beta, for lambda = L = 1."""
    return CONSTANT * (real(L_star) * real(L_star)).max(-log_volume(T, d) * real(delta).log())


def level(bound: Bound, T: int, d: int, L_star: str, delta: str) -> arb:
    """A bound at the horizon, for lambda = L = 1."""
    given = {"lambda": 1, "L": 1, "L_star": real(L_star), "d": d, "delta": real(delta)}
    return bound.enclose(t=T, T=T, **given)
