import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats

from tailaudit.papers.chou2022.dice.geometric import mean_limits
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.runner import simulate
from tailaudit.tails import limits, quantiles
from tailaudit.tails.event import TailEvent
from tailaudit.tails.sample import sample_tail


@pytest.mark.parametrize("runs", [1, 132, 10**9])
def test_none_and_all_match_their_closed_forms(runs):
    assert limits.lower_limit(0, runs) == 0
    assert limits.upper_limit(0, runs) == pytest.approx(-np.expm1(np.log(1e-6) / runs))
    assert limits.lower_limit(runs, runs) == pytest.approx(1e-6 ** (1 / runs))
    assert limits.upper_limit(runs, runs) == 1


@pytest.mark.parametrize(("hits", "runs"), [(1, 10), (7, 200), (9990, 10_000)])
def test_each_limit_leaves_exactly_its_level(hits, runs):
    assert stats.binom.cdf(hits, runs, limits.upper_limit(hits, runs)) == pytest.approx(1e-6)
    assert stats.binom.sf(hits - 1, runs, limits.lower_limit(hits, runs)) == pytest.approx(1e-6)


def chance_of_at_least(hits, runs, p, q):
    """Sum the binomial's terms from `hits` up, for a mean below `hits`. q = 1 - p, as intervals."""
    ways = arb(runs + 1).lgamma() - arb(hits + 1).lgamma() - arb(runs - hits + 1).lgamma()
    first = (ways + hits * p.log() + (runs - hits) * q.log()).exp()
    k = np.arange(hits, min(runs, hits + 10 * math.isqrt(min(hits, runs - hits)) + 100), 1.0)
    return float(first) * (1 + np.cumprod((runs - k) / (k + 1) * float(p / q)).sum())


@pytest.mark.parametrize("alpha", [0.05, 1e-6, 1e-30])
@pytest.mark.parametrize("runs", [10**4, 10**7, 150_000_001, 10**9, 10**10, 10**11, 10**12])
def test_limits_leave_their_level_at_any_count(runs, alpha):
    few = [1, 2, 39, 998, 999, 1000, 1001, runs // 1000]
    for hits in [*few, *(runs - count for count in few), min(runs // 2, 10**9)]:
        lower, upper = limits.lower_limit(hits, runs, alpha), limits.upper_limit(hits, runs, alpha)
        assert lower < hits / runs < upper
        with ctx.workprec(256):
            # Near 1, neighbouring floats leave levels that are far apart.
            p, inner = arb(lower), arb(np.nextafter(lower, 1))
            assert chance_of_at_least(hits, runs, p, 1 - p) < alpha * (1 + 1e-6)
            assert chance_of_at_least(hits, runs, inner, 1 - inner) > alpha * (1 - 1e-6)
            p, inner = arb(upper), arb(np.nextafter(upper, 0))
            misses = runs - hits
            assert upper == 1 or chance_of_at_least(misses, runs, 1 - p, p) < alpha * (1 + 1e-6)
            assert chance_of_at_least(misses, runs, 1 - inner, inner) > alpha * (1 - 1e-6)


def test_a_thousand_hits_in_a_billion_runs_have_poissons_limits():
    lower, upper = stats.gamma.ppf(1e-6, 1000), stats.gamma.isf(1e-6, 1001)
    assert 1e9 * limits.lower_limit(1000, 10**9) == pytest.approx(lower, rel=1e-6)
    assert 1e9 * limits.upper_limit(1000, 10**9) == pytest.approx(upper, rel=1e-6)


@pytest.mark.parametrize(("delta", "runs"), [(0.1, 132), (0.01, 1375)])
def test_runs_needed_without_violations(delta, runs):
    assert limits.runs_needed(0, delta) == runs
    assert limits.allowed_violations(runs, delta) == 0
    assert limits.allowed_violations(runs - 1, delta) == -1


def test_limits_cover_the_exact_tail_of_coin():
    # X_100 = (B/100 - 1/2)^2 exceeds 0.009 when |B - 50| >= 10.
    truth, runs, repeats, alpha = 2 * stats.binom.cdf(40, 100, 0.5), 256, 400, 0.1
    coin = build_dynamic("sgd", "coin", 100, 0.1)
    found = [
        sample_tail(coin, TailEvent.last(100, 0.009), runs, seed=seed, name="coverage", alpha=alpha)
        for seed in range(repeats)
    ]
    for misses in (sum(f.lower > truth for f in found), sum(f.upper < truth for f in found)):
        # Limits that never missed would be too wide to be the exact ones.
        assert 0 < misses / repeats < alpha + 3 * np.sqrt(alpha * (1 - alpha) / repeats)
    error = np.sqrt(truth * (1 - truth) / (runs * repeats))
    assert np.mean([f.estimate for f in found]) == pytest.approx(truth, abs=4 * error)


def test_a_tie_with_the_threshold_counts_towards_the_upper_limit_only():
    runs = 50_000
    found = sample_tail(
        build_dynamic("sgd", "coin", 10, 0.1), TailEvent.last(10, 0.04), runs, seed=0, name="tie"
    )
    above, tied = 2 * stats.binom.cdf(2, 10, 0.5), 2 * stats.binom.pmf(3, 10, 0.5)
    assert found.estimate == pytest.approx(above, abs=4 * np.sqrt(above / runs))
    assert found.doubtful / runs == pytest.approx(tied, abs=4 * np.sqrt(tied / runs))
    assert found.lower < above < above + tied < found.upper


def test_quantile_limits_bracket_the_chi_square_of_sign():
    sign = build_dynamic("sgd", "sign", 2000, 0.1)
    last = simulate(sign, np.array([2000]), range(8192), seed=0, name="chi").values["X"]
    lower, upper = quantiles.quantile_limits(np.sort(2000 * last, axis=0), 0.9)
    assert lower[0] < stats.chi2.ppf(0.9, 1) < upper[0] < 1.25 * lower[0]


def test_fitted_rates_recover_known_exponents():
    t = np.geomspace(1, 1e6, 50)
    assert quantiles.rate_in_t(t, 7 / np.sqrt(t)) == pytest.approx(-0.5)
    exponential = -np.log1p(-np.arange(1, 10**5) / 10**5)
    assert quantiles.rate_in_log_delta(exponential**2) == pytest.approx(2, abs=1e-3)


def test_geometric_limits_for_one_observation():
    # Pr[N <= 3] = 1 - (1 - p)^3 and Pr[N >= 3] = (1 - p)^2, each set to the level.
    expected = (1 / (1 - 0.05**0.5), 1 / (1 - 0.95 ** (1 / 3)))
    assert mean_limits(np.array([3]), alpha=0.05) == pytest.approx(expected)
