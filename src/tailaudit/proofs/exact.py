"""Exact and interval numbers for witnesses and proofs.

A comparison of intervals is true only when it is certain, so `not a < b` does not mean `a >= b`.
"""

from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

ctx.prec = 256


def rational(value: str | int | Fraction) -> fmpq:
    """The exact value of a number written as "3/4", "0.9995" or "4e-14"."""
    if len(str(value).lower().partition("e")[2]) > 5:
        raise ValueError(f"the exponent of {value} is too large")
    fraction = Fraction(value)
    return fmpq(fraction.numerator, fraction.denominator)


def real(value: Any) -> arb:
    """An interval around a written number, a rational or an integer."""
    return arb(rational(value) if isinstance(value, str | Fraction) else value)


def show(value: Any, digits: int = 6) -> str:
    """A rational or an interval, rounded for readers."""
    return f"{float(real(value)):.{digits}g}"
