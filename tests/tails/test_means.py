"""Limits for a mean, and the constant that runs need, against laws whose answers are known."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from tailaudit.base.formula import Formula
from tailaudit.tails.limits import lower_limit, upper_limit
from tailaudit.tails.means import mean_lower_limit, mean_upper_limit
from tailaudit.tails.tally import Held, Tally
from tailaudit.tails.terms import Terms

SAMPLES, ALPHA = 4000, 0.4
# How to draw, the mean, and what is never exceeded.
LAWS = {
    "coin": (lambda rng, size: 1.0 * (rng.random(size) < 0.5), 0.5, 1),
    "rare": (lambda rng, size: 1.0 * (rng.random(size) < 0.002), 0.002, 1),
    "nearly sure": (lambda rng, size: 1.0 * (rng.random(size) < 0.998), 0.998, 1),
    "skewed": (lambda rng, size: rng.beta(0.1, 2, size), 0.1 / 2.1, 1),
    "infinite variance": (lambda rng, size: rng.pareto(1.5, size), 2, np.inf),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("runs", [3, 200])
def test_each_limit_misses_the_mean_no_more_often_than_its_level(law, runs):
    draw, mean, sure = LAWS[law]
    values = draw(np.random.default_rng(0), (runs, SAMPLES))
    allowed = binom.isf(1e-6, SAMPLES, ALPHA)
    assert (mean_lower_limit(values, ALPHA) > mean).sum() <= allowed
    assert (mean_upper_limit(values, np.full(SAMPLES, sure), ALPHA) < mean).sum() <= allowed


def test_the_limits_are_close_enough_to_miss_now_and_then():
    values = LAWS["coin"][0](np.random.default_rng(0), (400, SAMPLES))
    assert (mean_lower_limit(values, ALPHA) > 0.5).any()
    assert (mean_upper_limit(values, np.ones(SAMPLES), ALPHA) < 0.5).any()


@pytest.mark.parametrize("alpha", [0.05, 1e-6])
def test_for_a_coin_the_exact_chance_of_a_miss_is_below_the_level(alpha):
    # The limits depend only on the heads among the first 10 tosses and among the other 150.
    early, late = (count.ravel() for count in np.mgrid[:11, :151])
    values = 1.0 * np.r_[np.arange(10)[:, None] < early, np.arange(150)[:, None] < late]
    lower, upper = mean_lower_limit(values, alpha), mean_upper_limit(values, 0 * late + 1, alpha)
    for p in np.linspace(0.001, 0.999, 200):
        chances = binom.pmf(early, 10, p) * binom.pmf(late, 150, p)
        assert max(chances[lower > p].sum(), chances[upper < p].sum()) <= alpha


def test_a_small_variance_gives_far_narrower_limits_than_hoeffding():
    values = 0.5 + 0.001 * np.random.default_rng(0).uniform(-1, 1, (8192, 1))
    width = mean_upper_limit(values, np.ones(1)) - mean_lower_limit(values)
    assert 0 < width < 2 * math.sqrt(math.log(1e6) / (2 * 8192)) / 15


def test_one_huge_value_does_not_hide_a_large_mean():
    values = np.r_[np.ones(999), 1e30][:, None]
    assert mean_lower_limit(values) > 0.9


@pytest.mark.parametrize("event", ["last", "uniform"])
@pytest.mark.parametrize("constant", [0.5, 1.3, 2.5])
def test_a_tally_counts_as_the_crossing_rule_does_for_any_constant(event, constant):
    rng, t = np.random.default_rng(0), np.arange(1.0, 41)
    values, shape = rng.normal(size=(500, 40)).cumsum(axis=1), np.sqrt(t)
    rest = rng.uniform(-1, 1, values.shape)
    tally = Tally(event, 0.1, 500, 40, shown=t[-1:], constant=1)
    for part in (slice(0, 7), slice(7, 40)):
        tally.add(Held(t[part], values[:, part], values[:, part], shape[part], rest[:, part]))
    crossed = values > constant * shape + rest
    by_step = np.logical_or.accumulate(crossed, 1) if event == "uniform" else crossed
    level = 1e-6 / (40 if event == "last" else 1)
    failing = [
        s for s, k in zip(t, by_step.sum(0), strict=True) if lower_limit(k, 500, level) > 0.1
    ]
    count = by_step.sum(0).max()
    assert tally.needs().counts(constant) == (count, count)
    assert tally.needs().first_failure(constant) == min(failing, default=None)
    assert (tally.needs().overall[2] < constant) == (upper_limit(count, 500) < 0.1)


@pytest.mark.parametrize(
    ("text", "constants", "name", "constant"),
    [
        ("c*log(t)/t", {"c": 624}, "c", 624),
        ("(1 + c*t)/t - 3*(c - t)", {"c": 2}, "c", 2),
        ("k*t + c*sqrt(k*t)", {"k": 3, "c": None}, "c", None),
        ("4*sqrt(c*t)", {"c": 2}, "", 4),
        ("c*c*t", {"c": 3}, "", 3),
        ("2*t + 1", {}, "", 1),
    ],
)
def test_the_terms_of_a_formula_add_up_to_it(text, constants, name, constant):
    formula, t = Formula(text, None), np.array([2.0, 7.0])
    terms = Terms.of(formula, constants)
    assert (terms.name, terms.constant) == (name, constant)
    whole = formula(t=t, **{key: value or 5 for key, value in constants.items()})
    assert (constant or 5) * terms.shape(t=t) + terms.rest(t=t) == pytest.approx(whole)
