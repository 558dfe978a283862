import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb

from tailaudit import Bound
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula

VALUES = {"t": 7.0, "delta": 0.05, "lambda": 0.5}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("500*log(1/delta)/t", 500 * math.log(20) / 7),
        ("2*t^2 + 1", 99),
        ("-t^2", -49),
        ("2^3^2", 512),
        ("t**-0.5", 7**-0.5),
        (" 1/(lambda^2 * t)\n", 4 / 7),
        ("ln(1/δ) / (λ² \u00d7 t) \u2212 1", math.log(20) * 4 / 7 - 1),
        ("max(1, t, 3) + min(t, 2) + abs(-t)", 16),
        ("ceil(2*log2(t)) + floor(log10(150))", 8),
        (
            "1.5e-3*exp(1)/e + .5*sqrt(pi) + log1p(t) + 2E2",
            200.0015 + math.pi**0.5 / 2 + math.log(8),
        ),
    ],
)
def test_floats_intervals_and_symbols_give_the_value(text, expected):
    formula = Formula(text, VALUES)
    assert formula(**VALUES) == pytest.approx(expected, rel=1e-14)
    assert float(formula.enclose(**VALUES)) == pytest.approx(expected, rel=1e-14)
    exact = formula.symbolic(**{name: Fraction(str(value)) for name, value in VALUES.items()})
    assert not exact.has(sympy.Float) and float(exact) == pytest.approx(expected, rel=1e-14)


def test_a_bound_is_evaluated_exactly_with_its_constants():
    bound = Bound("c*log(1/delta)/t", event="last", constants={"c": 1.1})
    ell = sympy.Symbol("ell", positive=True)
    assert bound.symbolic(t=2, delta=sympy.exp(-ell)) == 11 * ell / 20
    assert bound.enclose(t=11, delta=arb(-10).exp()).contains(1)
    assert (bound.constant, Bound("8*log(1/delta)/t", event="last").constant) == (1.1, 8)


def test_integer_arrays_do_not_overflow():
    assert Formula("t^5", ["t"])(t=np.array([10**6])) == pytest.approx([1e30])


def test_a_decimal_is_enclosed_exactly():
    assert Formula("0.1*10", []).enclose().contains(1)


def test_an_interval_holds_every_value():
    formula = Formula("(t - 1)*(3 - t) + max(t, 2)/sqrt(t) + (t - 2)^2", ["t"])
    enclosure = formula.enclose(t=arb(2, 0.5))
    assert enclosure.is_finite()
    assert all(enclosure.contains(float(x)) for x in formula(t=np.linspace(1.5, 2.5, 50)))


@pytest.mark.parametrize("text", ["log(-t)", "max(1, sqrt(-t))", "min(1, log(-t))", "1/(t - 7)"])
def test_an_undefined_value_is_never_finite(text):
    formula = Formula(text, ["t"])
    assert not np.isfinite(formula(t=7))
    assert not formula.enclose(t=7).is_finite()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "numbers, names"),
        ("__import__('os')", "numbers, names"),
        ("t # note", "numbers, names"),
        ("t.real", "not allowed"),
        ("t // 2", "not allowed"),
        ("1,000*t", "not allowed"),
        ("open(t)", "'open' is not a function"),
        ("log(t, 2)", "one argument"),
        ("max(t)", "two or more"),
        ("n + 1", "'n' is not a variable; the variables are t"),
        ("2t", "product"),
        ("2(t + 1)", "product"),
        ("500 log(t)", "product"),
        ("(t", "brackets"),
        ("9**9**9", "too large"),
        ("1e999*t", "too large"),
        ("1e999999999", "not allowed"),
        ("t/(1/0)", "1/0 is undefined"),
        ("-" * 1500 + "t", "nested|not arithmetic"),
        ("(" * 900 + "t" + ")" * 900, "not arithmetic"),
        ("t+" * 5000 + "t", "longer"),
    ],
)
def test_anything_else_gets_one_line(text, cause):
    with pytest.raises(InputError, match=cause) as error:
        Formula(text, ["t"])
    assert "\n" not in str(error.value)
    assert len(str(error.value)) < 250


@pytest.mark.parametrize("base", [3, 5, 7, 10])
def test_floor_and_ceil_of_a_logarithm_step_exactly_at_the_powers(base):
    powers = [k for k in range(1, 30) if base**k < 10**13]
    for offset, floor, ceil in [(-1, -1, 0), (0, 0, 0), (1, 0, 1)]:
        t = [base**k + offset for k in powers]
        for name, shift in [("floor", floor), ("ceil", ceil)]:
            found = Formula(f"{name}(log(t)/log({base}))", ["t"])(t=t)
            assert found.tolist() == [k + shift for k in powers]


@pytest.mark.parametrize(
    ("text", "t", "expected"),
    [
        ("ceil(0.07*t)", 100, 7),
        ("floor(0.29*t)", 100, 29),
        ("floor(t^(1/3))", 1000, 10),
        ("floor(1/(1 - t))", 0.999999, 10**6),
        ("ceil(1/(1 - t))", 0.9, 10),
        ("floor(0.3 - 0.1*t)", 3, 0),
        ("ceil(0.07*floor(0.29*t)*100)", 100, 203),
        ("floor(3 - 1e-11*t)", 1, 2),
        ("floor(t)", 2.999999999999, 2),
        ("ceil(exp(-t))", 50, 1),
    ],
)
def test_floor_and_ceil_tell_rounding_from_a_near_miss(text, t, expected):
    assert Formula(text, ["t"])(t=t) == expected
