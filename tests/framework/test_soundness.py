"""Processes whose truth is known, on which a careless proof gives a false or a useless bound."""

import json

import numpy as np
import pytest

from tailaudit.base.errors import InputError
from tailaudit.framework import (
    Budgets,
    Certificate,
    ConditionError,
    Process,
    Profile,
    certify,
    certify_dynamic,
    check,
    improve,
)
from tailaudit.proofs.certificate import Interval, Recipe

NOISELESS = {"mean": "0", "variance": "0", "difference": "0"}
JUMP = "100*max(0, 1 - abs(t - 5003))"


def summing(kind=Profile, start=0, initial="0", **moments):
    profile = kind(**NOISELESS | moments)
    return Process(name="sum", start=start, initial=initial, contraction="1", profile=profile)


def least_mean_squares(**more):
    """e <- (1 - eta x^2) e + eta x s with x^2 = 0 or 2, s = +-1 and e_0 = 1/2. X = e^2."""
    return Process(
        name="lms",
        definitions=[("eta", "1/(t + 10)")],
        initial="1/4",
        contraction="1/2 + (1 - 2*eta)^2/2",
        profile=Profile(
            mean="eta^2",
            variance="(2*eta*Lambda + eta^2)^2 + 4*eta^2*Lambda",
            difference="2*eta*Lambda + eta^2 + 2*sqrt(2)*eta*sqrt(Lambda)",
        ),
        **more,
    )


def without_threshold(process, bound):
    interval = Interval(end=100, level=bound, delta=0.05, inequality="azuma")
    claim = {"horizon": 100, "delta": 0.05, "event": "last", "bound": bound, "initial": 0}
    proof = Recipe(intervals=[interval])
    return Certificate(process=process, steps=[0, 100], ceilings=[None], proof=proof, **claim)


def test_budgets_that_count_the_step_that_leaves_bound_a_counter():
    # X_t = t. With X_{s-1} <= Lambda, the sum up to s is at most floor(Lambda) + 1.
    counter = summing(Budgets, mean="min(t, floor(Lambda) + 1)")
    assert 100 <= certify(counter, 100, 0.05).bound < 101


@pytest.mark.parametrize("kind", [Profile, Budgets])
@pytest.mark.parametrize("moment", NOISELESS)
def test_a_moment_is_never_read_at_an_infinite_threshold(kind, moment):
    # This is 1 at every threshold, and 0 at infinity.
    process = summing(kind, **{moment: "ceil(1/(1 + Lambda))"})
    with pytest.raises(ConditionError, match="depends on Lambda needs a finite threshold"):
        check(without_threshold(process, 0))
    with pytest.raises(ConditionError, match="depends on Lambda needs a finite threshold"):
        improve(process, 0, 100, level=0, threshold=lambda t: np.inf, delta=0.05)


def test_moments_that_ignore_the_threshold_need_none():
    check(without_threshold(summing(mean="1"), 100))
    with pytest.raises(ConditionError, match="improvement condition"):
        check(without_threshold(summing(mean="1"), 99.9))


def test_the_search_avoids_thresholds_that_overflow():
    # X_t = X/2 + 1 tends to 2. Over one interval, the thresholds would reach 2^5000.
    profile = Profile(**NOISELESS | {"mean": "min(1, 1 + Lambda)"})
    halving = Process(name="halving", initial="0", contraction="1/2", profile=profile)
    assert 2 <= certify(halving, 5000, 0.05).bound < 2.1


def test_improve_sees_a_jump_at_one_step():
    found = improve(summing(mean=JUMP), 0, 10_000, level=0, threshold=lambda t: 1, delta=0.05)
    assert found.level >= 100
    assert not found.pulls_out


def test_improve_sees_a_recursion_that_expands_at_one_step():
    process = Process(
        name="leap", initial="1", contraction=f"1 + {JUMP}", profile=Profile(**NOISELESS)
    )
    found = improve(process, 0, 10_000, level=1, threshold=lambda t: 2, delta=0.05)
    assert found.level >= 101
    assert not found.pulls_out


@pytest.mark.parametrize(("height", "pulls_out"), [(0.5, False), (1.5, True)])
def test_improve_sees_a_threshold_that_dips_at_one_step(height, pulls_out):
    def threshold(t):
        return np.where(t == 5003, height, 2)

    found = improve(summing(), 0, 10_000, level=1, threshold=threshold, delta=0.05)
    assert found.pulls_out == pulls_out
    assert pulls_out or 4950 < found.fails_at <= 5003


def test_improve_takes_the_moments_at_a_threshold_that_peaks_at_one_step():
    def threshold(t):
        return np.where(t == 5003, 101, 1)

    process = summing(mean="max(0, Lambda - 1)")
    assert improve(process, 0, 10_000, level=1, threshold=threshold, delta=0.05).level >= 101


@pytest.mark.parametrize(("start", "first", "initial"), [(0, 50, "0"), (50, 50, "9")])
def test_improve_refuses_budgets_whose_earlier_steps_may_be_outside(start, first, initial):
    process = summing(Budgets, start, initial, mean="Lambda/2")
    with pytest.raises(ConditionError, match="under it from step 0"):
        improve(process, first, 100, level=1, threshold=lambda t: 4, delta=0.05)


@pytest.mark.parametrize(("level", "height"), [(-1, 1), (np.nan, 1), (0, np.nan), (0, -1)])
def test_improve_refuses_what_cannot_bound_a_square(level, height):
    with pytest.raises(InputError, match=r"level >= 0|negative or undefined at step 0"):
        improve(summing(), 0, 9, level=level, threshold=lambda t: height, delta=0.05)


@pytest.mark.parametrize(("horizon", "event"), [(2000, "last"), (10**8, "uniform")])
def test_a_bound_that_is_large_for_want_of_a_sure_one_gets_a_warning(horizon, event):
    with pytest.warns(UserWarning, match="`sure`"):
        certify(least_mean_squares(), horizon, 0.05, event)


@pytest.mark.filterwarnings("error")
def test_a_good_bound_gets_no_warning():
    assert certify(least_mean_squares(sure="1/2"), 2000, 0.05).bound < 0.0134
    assert certify_dynamic("oja", 10_000, 0.05).bound < 0.01


def test_a_failure_to_pull_out_names_the_sure_bound():
    with pytest.raises(ConditionError, match=r"pull-out.*`sure`"):
        certify(summing(initial="1", mean="2*Lambda"), 100, 0.05)


def test_verify_does_not_pass_a_profile_that_it_never_checked(tailaudit, tmp_path):
    file = tmp_path / "c.json"
    certify(summing(mean="1"), 100, 0.05).write(file)
    outcome = tailaudit("verify", file)
    assert outcome.status == 0
    assert "[ok] proof" in outcome.out
    assert "[ok] profile" not in outcome.out
    assert outcome.out.endswith("the proof holds if the profile does, which was not checked\n")
    content = json.loads(tailaudit("verify", file, "--json").out)
    assert [finding["subject"] for finding in content["findings"]] == ["proof"]
    assert content["standing"] == "conditional"
