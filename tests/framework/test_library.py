import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import binom, chi2

from tailaudit.base.errors import InputError
from tailaudit.framework import (
    Budgets,
    ConditionError,
    Moments,
    Process,
    Profile,
    certify,
    deviation,
    improve,
    shipped_process,
    stop,
    unroll,
)

SGD = shipped_process("sgd")
ELL = math.log(20)


def process(contraction="1 - 1/(t + 10)", initial="1", **profile):
    profile = {"mean": "0", "variance": "Lambda/(t + 10)^2", "difference": "1/(t + 10)"} | profile
    return Process(
        name="mine", initial=initial, contraction=contraction, profile=Profile(**profile)
    )


def test_unrolling_solves_the_recursion():
    H, N = np.random.default_rng(0).uniform(0.5, 1.5, (2, 3, 20))
    D, M = unroll(H, N)
    X = np.full(3, 2.0)
    for t in range(20):
        X = H[:, t] * X + N[:, t]
        np.testing.assert_allclose(D[:, t] * (2 + M[:, t]), X)
    with pytest.raises(ConditionError, match="H_t > 0 fails at step 2"):
        unroll([0.5, 0, 1], [1, 1, 1])


def test_a_stopped_path_keeps_the_step_that_crossed():
    stopped = stop([10, 20, 30, 40], [[0, 2, 0, 0], [1, 1, 1, 1]], threshold=1)
    assert stopped.tolist() == [[10, 20, 20, 20], [10, 20, 30, 40]]


@pytest.mark.parametrize("inequality", ["lemma-2.1", "azuma", "freedman"])
@pytest.mark.parametrize("p", [0.5, 0.01])
def test_each_inequality_covers_a_binomial_tail(inequality, p):
    n = 1000
    moments = Moments(mean=n * p, variance=n * p * (1 - p), proxy=n / 4, difference=1 - p)
    for delta in (0.3, 1e-3, 1e-12):
        assert binom.sf(deviation(moments, delta, inequality), n, p) < delta


def test_freedmans_deviation_inverts_his_bound():
    x = deviation(Moments(mean=1, variance=3, proxy=99, difference=2), 0.05) - 1
    assert math.exp(-(x**2) / (2 * (3 + 2 * x / 3))) == pytest.approx(0.05)


@pytest.mark.parametrize("inequality", ["lemma-2.1", "azuma", "freedman"])
def test_the_recipe_is_just_above_a_step_by_step_computation(inequality):
    T = 20_000
    t = np.arange(3.0, T + 1)

    def excess(K):
        """With X_t <= K / (t (t - 1)), the steps of t (t - 1) X_t have these moments."""
        swing = 2 * (t - 1) * np.sqrt(np.minimum(1, K / ((t - 1) * (t - 2))))
        V, B = np.sum(swing**2), 2 * swing.max()
        spread = {
            "lemma-2.1": 2 * max(math.sqrt(V * ELL), 2 * B * ELL),
            "azuma": math.sqrt(2 * V * ELL),
            "freedman": brentq(lambda x: x**2 - 2 * ELL * (V + B * x / 3), 1, 1e12),
        }
        return 2 + np.sum((t - 1) / t) + spread[inequality] - K

    exact = brentq(excess, 1, 1e9) / (T * (T - 1))
    assert exact < certify(SGD, T, 0.05, inequality=inequality).bound < 1.02 * exact


@pytest.mark.parametrize("delta", [0.5, 1e-12])
def test_the_exponential_route_is_chernoffs_bound_for_a_chi_square(delta):
    x = brentq(lambda x: math.log(x) / 2 + (1 - x) / 2 - math.log(delta), 1, 1000)
    assert certify(SGD, 10**5, delta).bound * 10**5 == pytest.approx(x * 1.01, rel=0.011)


def test_a_constant_step_lies_above_its_gaussian_law():
    # m_t = 0.99 m_{t-1} + 0.01 z_t and X = m^2, with the term 1e-4 z^2 of N replaced by its mean.
    steady = process(
        "0.9801", mean="1e-4", variance="4e-4*Lambda", difference="1", proxy_slope="3.9204e-4"
    )
    variance = 1e-4 / (1 - 0.9801)
    chernoff = minimize_scalar(
        lambda p: (ELL - math.log(1 - 2 * p) / 2) / p, bounds=(0.01, 0.499), method="bounded"
    )
    bound = certify(steady, 10**6, 0.05, route="exponential").bound
    assert chi2.isf(0.05, 1) * variance < bound < 1.1 * chernoff.fun * variance


def test_budgets_give_azumas_bound_for_a_walk():
    walk = Budgets(mean="0", variance="t", difference="1")
    free = Process(name="walk", initial="0", contraction="1", profile=walk)
    assert certify(free, 10**4, 0.05).bound == pytest.approx(math.sqrt(2e4 * ELL), rel=0.002)


def test_a_negative_proxy_slope_gives_no_false_bound():
    # X_t = X/2 + 1/4 +- (1 - X)/4 from X_0 = 0. With chance 2^-10 every sign is +.
    moments = {"mean": "1/4", "variance": "1/16", "difference": "1/4"}
    profile = Profile(**moments, proxy_constant="1/16", proxy_slope="-1/16")
    halving = Process(name="halving", initial="0", sure="1", contraction="1/2", profile=profile)
    assert certify(halving, 10, 1e-9).bound > 2 / 3 * (1 - 4.0**-10)


def test_the_search_beats_table_1():
    best = certify(SGD, 3000, 0.05, route="recipe")
    plans = {
        p: certify(SGD, 3000, 0.05, plan=p) for p in ("greedy", "multiplicative", "polynomial")
    }
    for certificate in plans.values():
        assert best.bound < certificate.bound < 0.1
        assert certificate.proof.intervals[0].delta == 0.025
    levels = np.array([1, *(i.level for i in plans["multiplicative"].proof.intervals[:-1])])
    assert len(levels) > 2
    assert levels[1:] / levels[:-1] == pytest.approx(0.475, abs=0.025)


def test_pull_out_holds_above_the_fixed_point_only():
    best = certify(SGD, 1000, 0.05, inequality="freedman").bound
    for factor in (0.9, 1.1):

        def threshold(t, level=factor * best):
            return level * 1000 * 999 / (t * (t - 1))

        found = improve(SGD, 2, 1000, level=1, threshold=threshold, delta=0.05)
        assert found.pulls_out == (factor > 1)
        assert found.level == pytest.approx(2 * (1 + found.deviation) / (1000 * 999), rel=0.02)


def test_improve_enforces_its_side_conditions():
    with pytest.raises(ConditionError, match="outside its threshold at step 0"):
        improve(process(), 0, 9, level=1, threshold=lambda t: 0.9, delta=0.1)
    with pytest.raises(ConditionError, match="limit between steps 5 and 6"):
        improve(process(limit="5.5"), 0, 9, level=1, threshold=lambda t: 1 + t, delta=0.1)


@pytest.mark.parametrize(
    ("hopeless", "cause"),
    [
        (process("1 - 2/t"), "H_t > 0 fails at step 1"),
        (process("1 - t/500"), "H_t > 0 fails at step 50"),
        (process(limit="1/2"), "X <= 1 at step 0 is past the profile's limit 0.5"),
        (process(mean="2*Lambda"), "pull-out condition fails after step 0"),
        (process(variance="-1"), "variance is negative between steps 0"),
        (process(variance="log(t - 5)"), "not finite just after step 0"),
    ],
)
def test_a_failure_names_the_condition_and_the_step(hopeless, cause):
    with pytest.raises(ConditionError, match=cause):
        certify(hopeless, 1000, 0.05)


def test_a_formula_may_not_use_what_it_cannot_know():
    with pytest.raises(InputError, match="contraction cannot depend on Lambda"):
        process("1 - Lambda")
    with pytest.raises(ConditionError, match="exponential route does not apply"):
        certify(process(mean="Lambda/t^2", proxy_slope="1"), 10, 0.1, route="exponential")


def test_bound_at_claims_nothing_past_the_horizon():
    certificate = certify(SGD, 50, 0.05, "uniform")
    assert certificate.bound_at([1, 50, 51]) == pytest.approx([1, certificate.bound, np.inf])


def test_the_tutorial_runs_and_its_bound_holds(capsys):
    page = (Path(__file__).parents[2] / "docs" / "certify.md").read_text()
    names = {}
    exec(re.search(r"## State a process.*?```python\n(.*?)```", page, re.S)[1], names)
    assert re.findall("pulls out: (.*)", capsys.readouterr().out) == ["False", "True"]
    quantile = np.quantile(names["m"] ** 2, 0.95)
    assert quantile < names["certificate"].bound < 15 * quantile
    exec(re.search(r"```python\n(gaussian = .*?)```", page, re.S)[1], names)
    # The Gaussian example ends with the variance eta / (2 - eta), and 3.29 is its quantile.
    assert float(capsys.readouterr().out.split()[-1]) > 3.29**2 * 0.05 / 1.95
