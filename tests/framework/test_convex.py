"""The route by convex test functions, against exact laws and the planar adversary."""

import json
import math
from fractions import Fraction as Q
from itertools import product

import numpy as np
import pytest
from scipy import stats

from tailaudit.base.errors import InputError
from tailaudit.framework import (
    Certificate,
    ConditionError,
    Process,
    Profile,
    certify,
    check,
    shipped_process,
)
from tailaudit.papers.chou2022.sgd.bellman import (
    crossing_probability,
    forced_constant,
    winning_sizes,
)
from tailaudit.proofs import convex_checker
from tailaudit.proofs.certificate import Convex
from tailaudit.proofs.convex_checker import Move, Range, crossing_bound

SGD = shipped_process("sgd")


def walk(**more):
    """The square of a simple random walk."""
    moments = {"mean": "1", "variance": "4*Lambda", "difference": "2*sqrt(Lambda)"}
    profile = Profile(**moments | {"radius_root": "2", "centre_slope": "0"} | more)
    return Process(name="walk", initial="0", contraction="1", profile=profile)


@pytest.mark.parametrize("has_centre", [True, False])
def test_the_chords_lie_above_every_law_between_the_nodes(has_centre):
    rng = np.random.default_rng(0)
    for _ in range(150):
        kinks = np.sort(np.r_[0, rng.uniform(0, 3, 4)])
        U = convex_checker._convex_above(kinks, 1e-3 * np.exp(2 * kinks))
        H, mean, constant, root, slope = rng.uniform([0.3, 0, 0, 0, -1], [1.2, 0.3, 0.2, 1.5, 1])
        move = Move(H, mean, constant, root, (slope, slope) if has_centre else None)
        nodes = np.sort(np.r_[0, rng.uniform(0, 2, 3)])
        x = np.linspace(0, nodes[-1], 200)
        radius = constant + root * np.sqrt(x)
        offset = slope * x[None] if has_centre else np.linspace(-1, 1, 101)[:, None] * radius
        low, high = H * x + mean + offset - radius, H * x + mean + offset + radius
        p = np.minimum((H * x + mean - low) / (high - low), 1)
        worst = np.max(np.where(p >= 0, p * U(high) + (1 - p) * U(low), 0), axis=0)
        assert np.all(worst <= np.interp(x, nodes, convex_checker._expected(U, move, nodes)))


@pytest.mark.parametrize("has_centre", [True, False])
def test_rounding_never_takes_a_chord_below_the_exact_expectation(has_centre):
    """In rationals, with noise from far below X to far above it, where U's two values cancel."""
    rng = np.random.default_rng(1)
    for _ in range(60):
        scale, noise = 10 ** rng.uniform(-100, 100), 10 ** rng.uniform(-14, 14)
        kinks = np.linspace(0, 1, 9)
        U = convex_checker._convex_above(scale * kinks, 1e-9 * kinks ** rng.choice([1, 5]))
        xs, slopes = ([Q(value) for value in array] for array in (U.nodes, U.slopes))
        H, mean, radius = (rng.uniform(0, 1, 3) * [1, scale, scale * noise]).tolist()
        slope = rng.uniform(-0.3, 0.3) * radius / scale
        move = Move(H, mean, radius, 0, (slope, slope) if has_centre else None)

        def exact(y, U=U, xs=xs, slopes=slopes):
            bends = zip(xs[1:], slopes, slopes[1:], strict=False)
            return (
                Q(U.heights[0]) + slopes[0] * y + sum((b - a) * max(y - x, 0) for x, a, b in bends)
            )

        for x, found in zip(xs, convex_checker._expected(U, move, U.nodes), strict=True):
            low = Q(H) * x + Q(mean) + Q(slope) * x - Q(radius)
            p = (Q(radius) - Q(slope) * x) / (2 * Q(radius))
            assert p * exact(low + 2 * Q(radius)) + (1 - p) * exact(low) <= Q(found)


def test_an_overflow_below_zero_is_not_taken_for_a_small_value():
    nodes = np.array([0, 1e-200])
    U = convex_checker._convex_above(nodes, np.array([0.0, 1.0]))
    move = Move(1, 0, 1e109, 0, (-1e9, -1e9))
    with np.errstate(all="ignore"):
        found = convex_checker._expected(U, move, np.array([0.999e100, 1e100]))
    assert not np.any(found < 1)


@pytest.mark.parametrize("fewest_cells", [1, 5, 64])
def test_no_grid_and_no_ceilings_get_below_the_adversary(fewest_cells, monkeypatch):
    monkeypatch.setattr(convex_checker, "_FEWEST_CELLS", fewest_cells)
    rng, ratios = np.random.default_rng(fewest_cells), []
    for _ in range(30):
        t = np.arange(1, rng.integers(4, 25))
        levels = np.where(t < 3, 2, rng.uniform(3, 12) * rng.uniform(1, 1.3, len(t)) / t)
        if rng.random() < 0.5:  # Nearly the last iterate alone, where the route is tightest.
            levels[2:-1] *= t[-1] / t[2:-1]
        moves = [Move(1 - 2 / s, 1 / s**2, 0, 2 / s, (2 / s, 2 / s)) for s in t[2:]]
        ranges = [Range(min(level, 1), level < 1) for level in levels[1:]]
        proof = Convex(cells_per_radius=rng.choice([1, 30]), ramp=4 ** rng.uniform(-1, 1))
        reached = crossing_probability(winning_sizes(t**2 * levels))
        ratios.append(reached / crossing_bound(moves, ranges, proof))
    assert 0.3 < max(ratios) <= 1


@pytest.mark.parametrize(("T", "delta"), [*product([3, 4, 9], [0.9, 0.3, 1e-3]), (40, 1e-30)])
@pytest.mark.parametrize("event", ["last", "uniform"])
def test_the_adversary_crosses_no_certificate_too_often(T, delta, event):
    t = np.arange(1, T + 1)
    ceilings = certify(SGD, T, delta, event, route="convex").bound_at(t)
    assert crossing_probability(winning_sizes(t**2 * ceilings)) <= delta


@pytest.mark.parametrize("delta", [0.1, 1e-12])
def test_sgds_last_iterate_is_certified_within_a_tenth_of_what_is_forced(delta):
    forced = forced_constant(lambda t: -math.log(delta) / t, 200, 200, delta)
    assert forced < certify(SGD, 200, delta).bound * 200 / -math.log(delta) < 1.1 * forced


def test_a_uniform_bound_takes_the_shape_that_is_asked_for():
    def shape(t):
        return (math.log(1000) + 2 * np.log(np.log(t + 1))) / t

    t = np.arange(2.0, 101)
    ratios = certify(SGD, 100, 1e-3, "uniform", shape=shape).bound_at(t) / shape(t)
    forced = forced_constant(shape, 2, 100, 1e-3)
    assert forced < ratios.max() < 1.25 * forced
    assert ratios[20:] == pytest.approx(ratios.max())


@pytest.mark.parametrize("delta", [0.2, 1e-6])
def test_a_random_walk_against_its_binomial_law(delta):
    quantile = (2 * stats.binom.isf(delta / 2, 100, 0.5) - 100) ** 2
    squares, chances = (2 * np.arange(101) - 100) ** 2, stats.binom.pmf(np.arange(101), 100, 0.5)
    # The least bound that one convex function of X_T gives by Markov's inequality.
    markov = min(a + chances @ np.maximum(squares - a, 0) / delta for a in squares)
    certificate = certify(walk(), 100, delta)
    assert certificate.proof.route == "convex"
    assert quantile <= certificate.bound < 1.03 * markov


@pytest.mark.parametrize("p", [0.02, 0.1, 0.3, 0.5])
def test_an_interval_that_may_lie_anywhere_covers_skewed_noise(p):
    # X moves by B - p for a Bernoulli B, and starts too high to reach 0.
    profile = Profile(mean="0", variance="1/4", difference="1", radius_constant="1/2")
    process = Process(name="skewed", initial="20", contraction="1", profile=profile)
    bound = certify(process, 20, 1e-6, route="convex").bound
    assert stats.binom.sf(bound - 20 + 20 * p, 20, p) <= 1e-6
    assert bound < 20 + math.sqrt(20 * math.log(1e6) / 2)  # Hoeffding's inequality.


def test_kernel_pca_against_every_path():
    T, delta = 14, 0.01
    bound = certify(shipped_process("kernel-pca"), T, delta, route="convex").bound
    draws = np.array(list(product([0, 1], repeat=T - 1)))
    # With lambda = 0, Z is the mean of the xi_t = +-1 with weights t - 1.
    p = np.linspace(0.05, 0.5, 10)[:, None, None]
    errors = (2 * (draws - p) @ np.arange(1, T) / math.comb(T, 2)) ** 2
    chances = np.prod(np.where(draws, p, 1 - p), axis=2)
    crossed, nearly = (np.sum(chances, 1, where=errors > x).max() for x in (bound, bound / 3))
    assert crossed <= delta < nearly


def test_the_ceilings_keep_to_the_profiles_limit():
    assert max(certify(walk(limit="400"), 50, 0.05, route="convex").ceilings) <= 400
    with pytest.raises(ConditionError, match="limit"):
        certify(walk(limit="9"), 50, 0.05, route="convex")


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ({"radius_root": "sqrt(9 - t)"}, "radius_root is not finite at step 10"),
        ({"radius_root": "-2"}, "radius_root is negative at step 1"),
        ({"radius_root": "1e300"}, "range of floating point"),
        ({"centre_slope": "1/(t - 9)"}, "centre_slope is not finite at step 9"),
    ],
)
def test_an_unusable_interval_is_refused_and_leaves_the_other_routes(formula, cause):
    with pytest.raises(ConditionError, match=cause):
        certify(walk(**formula), 12, 0.1, route="convex")
    assert certify(walk(**formula), 12, 0.1).proof.route == "recipe"


def test_a_step_without_any_bound_is_refused():
    content = certify(walk(), 10, 0.05, route="convex").model_dump()
    content["ceilings"][3:5] = None, None
    with pytest.raises(ConditionError, match="a ceiling or a sure bound at step 4"):
        check(Certificate(**content))


def test_the_command_takes_the_route_by_default(tailaudit):
    arguments = "certify", "sgd", "--horizon=50", "--delta=0.1"
    assert "by convex test functions" in tailaudit(*arguments).out
    assert json.loads(tailaudit(*arguments, "--json").out)["route"] == "convex"


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"shape": np.sqrt}, "uniform event"),
        ({"shape": np.sqrt, "event": "uniform", "route": "recipe"}, "convex route"),
        ({"shape": lambda t: 7 - t, "event": "uniform"}, "finite at step 7"),
    ],
)
def test_a_shape_that_cannot_serve_is_refused(choices, cause):
    with pytest.raises(InputError, match=cause):
        certify(SGD, 10, 0.1, **choices)
