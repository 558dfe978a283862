from itertools import product

import numpy as np
import pytest
import sympy

from tailaudit.base.errors import InputError
from tailaudit.papers.chou2022.walk import crossing_probability, peak_quantile
from tailaudit.proofs.polynomials import (
    at_least,
    never_negative,
    rises_from_zero,
    unit_interval,
    vanishes,
)

WEIGHTS = 1 / np.arange(1.0, 11)


def every_peak(start):
    walks = start + np.cumsum(list(product((-1, 1), repeat=len(WEIGHTS))), axis=1)
    return np.max(WEIGHTS * walks**2, axis=1)


@pytest.mark.parametrize("start", [0, 3, -2])
@pytest.mark.parametrize("level", [0.01, 1.01, 2.7, 6.1, 99])
def test_crossing_probability_against_every_path(start, level):
    expected = np.mean(every_peak(start) > level)
    assert crossing_probability(start, WEIGHTS, level) == pytest.approx(expected)


@pytest.mark.parametrize("delta", [0.9, 0.3, 0.001])
def test_the_quantile_is_rounded_up(delta):
    peaks, level = every_peak(1), peak_quantile(1, WEIGHTS, delta)
    assert np.mean(peaks > level) < delta <= np.mean(peaks > level / 1.011)


def test_a_sign_is_decided_up_to_the_edge_of_the_range():
    n, s = at_least(99, "n"), unit_interval("s")
    assert never_negative(sympy.Rational(99, 98) - n / (n - 1))
    assert not never_negative(sympy.Rational(100, 99) - n / (n - 1))
    assert never_negative(1 - s**2)
    assert not never_negative(sympy.Rational(999, 1000) - s)


def test_an_unknown_sign_is_not_a_proof():
    x = sympy.Symbol("x")
    assert not never_negative(x)
    assert not never_negative(1 / (at_least(0, "n") - 1))
    assert vanishes(1 / x + 1 - (x + 1) / x)
    assert not vanishes(x)


X, REAL = sympy.Symbol("x", nonnegative=True), sympy.Symbol("x", real=True)
WHOLE, POSITIVE = (
    sympy.Symbol("k", integer=True, nonnegative=True),
    sympy.Symbol("p", positive=True),
)


def test_floats_prove_nothing():
    assert not never_negative(0.1 * X + 0.2 * X - 0.3 * X - X / 10**17)  # It is -x / 10^17.
    assert not rises_from_zero(0.1 * X + 0.2 * X - 0.3 * X - X / 10**17, X)
    assert not vanishes((X + 1.0) * (X + 1e-30) - X * (X + 1) - 1e-30)  # It is x / 10^30.
    with pytest.raises(InputError, match="exact"):
        at_least(0.1, "n")  # That is above 1/10.
    assert at_least(1e6, "x") == 10**6 + X


@pytest.mark.parametrize(
    ("expression", "x", "over"),
    [
        (X - 3 * sympy.log(1 + X), X, at_least(2, "n")),  # At 2 it is -1.3.
        (X**2 - 4 * X, X, 2 + unit_interval("s")),
        (REAL**2 + 4 * REAL, REAL, -at_least(2, "n")),
        (X**2 - 4 * X, X, 2 * WHOLE),  # The slope is negative only between 0 and 2.
        (WHOLE**2 - 2 * WHOLE, WHOLE, None),  # At 1 it is -1.
        (X**2 - 2 * POSITIVE * X, X, POSITIVE + at_least(0, "n")),
        (X - 2 * sympy.floor(X), X, None),
        (sympy.tan(X), X, None),
        (X / (2 - X), X, 3 * unit_interval("s")),
        (-sympy.log(1 - X), X, None),
        (sympy.sqrt(X**2) * X, X, REAL),  # SymPy has made it x^2, and at -1 it is -1.
    ],
)
def test_a_false_inequality_is_not_proved_by_its_slope(expression, x, over):
    assert not rises_from_zero(expression, x, over)


def test_a_true_one_is_on_any_range_that_holds_0():
    assert rises_from_zero(X - sympy.log(1 + X), X, POSITIVE * unit_interval("s"))
    assert rises_from_zero(POSITIVE - sympy.log(1 + POSITIVE), POSITIVE)
    assert rises_from_zero(REAL**2, REAL, 2 * unit_interval("s") - 1)
    assert rises_from_zero(X / (2 - X), X, unit_interval("s"))


def test_what_is_undefined_somewhere_is_not_proved():
    assert not never_negative(1 / (1 + 1 / X))
    assert not never_negative(X / (X - 1) - 1 / (X - 1))
    assert not never_negative(-sympy.floor(unit_interval("s")))  # It is -1 at the right end.
    assert not vanishes((X / (X + 1) + 1 / (X + 1) - 1) / ((X + 1) ** 2 - X**2 - 2 * X - 1))
    assert never_negative(1 / (1 + 1 / POSITIVE))
