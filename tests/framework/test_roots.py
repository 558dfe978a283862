"""A root counts at its largest value if it is defined for every Lambda, and else is refused."""

import math

import pytest

from tailaudit.framework import Process, Profile
from tailaudit.proofs.process import Formulas


def process(variance):
    profile = Profile(mean="0", variance=variance, difference="0.01")
    return Process(name="urn", initial="1/5", sure="1", contraction="1", profile=profile)


@pytest.mark.parametrize(
    "root",
    ["sqrt(Lambda - Lambda^2)", "(Lambda - Lambda^2)^0.5", "sqrt(max(0, Lambda - Lambda^2))"],
)
def test_a_root_that_touches_zero_is_enclosed_with_its_peak(root):
    f = Formulas(process(root))
    (humps,) = f.humps("variance", [(1, 10, 1.0)])
    assert 0.5 <= max((high - high**2) ** 0.5 + fall for _, high, fall in humps) < 0.51


@pytest.mark.parametrize(
    "inner", ["Lambda - 1e-30", "Lambda^2 - Lambda/1e6", "(Lambda-0.1)^2-1e-12"]
)
def test_a_root_that_is_undefined_somewhere_gets_no_bound(inner):
    (humps,) = Formulas(process(f"sqrt({inner})")).humps("variance", [(1, 10, 1.0)])
    assert any(hump.fall == math.inf for hump in humps)
