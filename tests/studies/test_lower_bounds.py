"""`side="lower"`, on uniform numbers and on a walk."""

import re

import pytest
from scipy.stats import binom
from walks import CompiledWalk, Fresh, Walk, judged, sampled

from tailaudit import Bound, Family
from tailaudit.base.errors import InputError
from tailaudit.report.table import audit_row


def lower(formula, event="last", **fields):
    return Bound(formula, event=event, side="lower", **fields)


@pytest.mark.parametrize(("c", "verdict"), [(0.7, "supported"), (1.3, "refuted")])
def test_a_positive_bound_reports_the_largest_constant_that_passes(c, verdict):
    result = judged(lower("c*delta", constants={"c": c}), Fresh(), 1)
    (test,) = sampled(result)
    assert result.printed.verdict == verdict and test.lower < c / 10 < test.upper
    assert "Pr[X < c*delta] < delta" in result.printed.statement
    passing = float(re.search(rf"c = (\S+) would pass in place of {c}", result.summary)[1])
    assert 0.75 < passing < 1  # The truth is 1, and 8,192 runs give it to a sixth.
    assert (audit_row(result)["constant"], audit_row(result)["smallest_constant"]) == (
        pytest.approx((c, passing))
    )
    assert judged(
        lower("c*delta", constants={"c": passing}), Fresh(), 1, budget=0
    ).printed.verdict == ("supported")


@pytest.mark.parametrize(("c", "verdict"), [(1.41, "supported"), (0.5, "refuted")])
def test_a_margin_below_the_mean_is_loosened_by_a_larger_constant(c, verdict):
    result = judged(lower("0.2*T - c*sqrt(T*log(1/delta))", constants={"c": c}), Walk(0.6), 100)
    (test,) = sampled(result)
    chance = binom.cdf((120 - c * 15.174) // 2, 100, 0.6)  # S = 2 heads - 100
    assert result.printed.verdict == verdict and test.lower < chance < test.upper
    assert 0.7 < float(re.search(r"c = (\S+) would pass", result.summary)[1]) < 1.1


def test_every_step_of_a_uniform_event_counts():
    (test,) = sampled(judged(lower("0.01", "uniform"), Fresh(), 300))
    assert test.lower < 1 - 0.99**300 < test.upper


@pytest.mark.parametrize(("formula", "verdict"), [("t", "supported"), ("t + 1e-6", "refuted")])
def test_a_count_may_equal_its_bound(formula, verdict):
    bound = lower(formula, "always")
    assert judged(bound, Walk(1), 20, control=Walk(0.5)).printed.verdict == verdict


def test_a_bound_that_changes_sign_is_judged_on_both_parts():
    early = judged(lower("(t - 3)/100", "each"), Fresh(1, -0.5), 4)
    assert early.printed.verdict == "refuted" and early.counterexample.step == 1
    assert judged(lower("(t - 3)/100", "each"), Fresh(), 10).printed.verdict == "supported"


@pytest.mark.parametrize(
    ("bound", "edges"), [(lower("-1"), {"least": 0}), (lower("0", "mean"), {})]
)
def test_a_bound_below_what_holds_surely_is_vacuous(bound, edges):
    assert judged(bound, Fresh(), 3, sure=1, **edges).printed.verdict == "vacuous"


@pytest.mark.parametrize(("formula", "verdict"), [("-1.55", "supported"), ("-1.45", "refuted")])
def test_a_mean_of_negative_rewards(formula, verdict):
    result = judged(lower(formula, "mean"), Fresh(1, -2), 5, least=-2, sure=-1)
    assert result.printed.verdict == verdict and f"E X_t >= {formula}" in result.printed.statement


@pytest.mark.parametrize("formula", ["0.4", "0.6"])
def test_without_sure_nothing_could_refute_a_mean(formula):
    result = judged(lower(formula, "mean"), Fresh(), 2, control=Fresh(0.1))
    assert result.printed.verdict == "inconclusive" and "`sure`" in result.summary


def test_a_control_breaks_a_lower_bound_on_the_mean():
    bound, edges = lower("0.1", "mean"), {"sure": 1}
    assert judged(bound, Fresh(), 2, control=Fresh(0.1), **edges).printed.verdict == "supported"
    assert "control did not fail" in judged(bound, Fresh(), 2, control=Fresh(), **edges).summary


def test_the_search_heads_for_the_lowest_instance():
    result = judged(lower("0.2", "mean"), Family(Fresh, scale=(0.3, 1)), 1, sure=1)
    assert result.printed.verdict == "refuted" and result.counterexample.parameters["scale"] < 0.4


def test_a_deep_lower_tail_refutes():
    bound = lower("-1.2*sqrt(T*log(1/delta))")  # Hoeffding's constant is 1.41.
    result = judged(bound, Walk(), 200, deep_deltas=[1e-10], runs=2048)
    assert result.printed.verdict == "refuted" and result.counterexample.delta == 1e-10


@pytest.mark.parametrize(
    ("formula", "verdict"), [("C", "supported"), ("C*sqrt(T)", "inconclusive")]
)
def test_a_lower_rate(formula, verdict):
    bound = lower(formula, constants={"C": None})
    assert judged(bound, Fresh(1, 1), 400, runs=2048).printed.verdict == verdict


def test_an_upper_certificate_confirms_no_lower_bound():
    result = judged(lower("3*sqrt(t)", "each"), CompiledWalk(), 10, prove=True, runs=256)
    assert result.printed.verdict == "refuted"
    assert not any(item.kind == "derivation" for item in result.printed.evidence)


def test_a_wrong_least_is_refused():
    with pytest.raises(InputError, match=r"`least` says that it is never below 0\.5"):
        judged(lower("0.6"), Fresh(), 2, least=0.5)
