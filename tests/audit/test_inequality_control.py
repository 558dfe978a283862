"""An inequality is supported only if its cases break a false variant that was fixed beforehand."""

from fractions import Fraction

import numpy as np
import pytest

from tailaudit.audit.claim import Context
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.checks.hill_climb import climb
from tailaudit.checks.inequality import Inequality, Sides

QUICK = Context(Settings(scale="quick"), {})


def run(*cases, **options):
    (test,) = Inequality("check", "", lambda _: cases, **options).run(QUICK)
    return test


@pytest.mark.parametrize(
    "sides",
    [
        Sides("x^2 <= 1e6 at x = 0.001", 0.001**2, 1e6),
        Sides("exactly half way", 1, 2),
        Sides("only zeros", [0, 0], [1, 0]),
        Sides("far below a negative bound", -10, -1),
        Sides("far below a bound of zero", -1, 0),
        Sides("a scale that hides any error", 1, 1, scale=1e12),
        Sides("no cases", [], []),
    ],
    ids=lambda sides: sides.label,
)
def test_cases_that_never_come_near_support_nothing(sides):
    test = run(sides)
    assert (test.violations, test.control_refuted) == (0, False)
    assert decide([test]) == "inconclusive"


@pytest.mark.parametrize(("observed", "claimed"), [(1.01, 2), (2, 2), (-1.4, -1), (6e-301, 1e-300)])
def test_a_case_within_half_of_the_bound_supports_it(observed, claimed):
    test = run(Sides("far", 0, 1), Sides("near", observed, claimed), Sides("far", 0, 1))
    assert decide([test]) == "supported"
    assert test.control == "the right side lowered by 1/2 of its size"


@pytest.mark.parametrize(("reach", "verdict"), [(1, "inconclusive"), (1000, "supported")])
def test_a_search_must_reach_the_claim(reach, verdict):
    def cases(context):
        return climb(lambda x: Sides("x", (reach * x[0]) ** 2, 1e6), 1, context, "square")

    assert decide(Inequality("square", "", cases).run(QUICK)) == verdict


@pytest.mark.parametrize(("observed", "caught"), [(0.99, False), (1.01, True)])
def test_a_loose_claim_must_break_its_own_share(observed, caught):
    assert run(Sides("", observed, 10), false_share=Fraction(1, 10)).control_refuted == caught


def test_every_planted_variant_must_break_and_a_missed_one_is_named():
    tight = Sides("tight", 1, 1).with_variant("0.9 for 1", 0.9)
    loose = Sides("loose", 1, 100)
    missed = run(tight, loose.with_variant("2 for 100", 2))
    assert (missed.control_refuted, missed.control) == (False, "2 for 100")
    caught = run(tight, loose.with_variant("0.5 for 100", 0.5))
    assert (caught.control_refuted, caught.control) == (True, "0.9 for 1; 0.5 for 100")


def test_a_variant_that_is_not_a_number_is_not_caught():
    assert not run(Sides("", 1, 1).with_variant("broken", np.nan)).control_refuted


def test_an_identity_must_tell_its_variant_apart():
    def square_is_cube(x):
        return run(Sides("", x * x, x**2).with_variant("x^3", x**3), identity=True)

    assert not square_is_cube(np.array([0.0, 1.0])).control_refuted
    assert square_is_cube(np.array([0.0, 2.0])).control_refuted
    assert not run(Sides("zeros", 0, 0), identity=True).control_refuted
