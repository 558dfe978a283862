"""Exact tails against whole-number counts, and against Algorithm 1 followed path by path."""

import json
import math
from dataclasses import replace
from fractions import Fraction as Q

import numpy as np
import pytest

from tailaudit.base.errors import InputError
from tailaudit.cli.main import main
from tailaudit.papers.chou2022.oja.dynamic import Phases
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.tails.event import TailEvent
from tailaudit.tails.exact import exact_log_tail, exact_quantile
from tailaudit.tails.sample import sample_tail

HALF = Q(1, 2)
ORACLES = {
    "coin": lambda w: [(HALF, w + HALF), (HALF, w - HALF)],
    "sign": lambda w: [((1 + w) / 2, 1), ((1 - w) / 2, -1)],
    "gate-2": lambda w: [(HALF, w + 1), (HALF, w - 1)] if abs(w) <= HALF else [(1, w)],
    "gate": lambda w: [(HALF, w + 1), (HALF, w - 1)] if abs(w) <= Q(1, 10) else [(1, w)],
}


def by_paths(oracle, crossed, T, w=Q(0), t=0):
    if t and crossed(t, w * w):
        return 1
    if t == T:
        return 0
    return sum(
        p * by_paths(oracle, crossed, T, max(Q(-1), min(Q(1), w - Q(g) / (t + 1))), t + 1)
        for p, g in oracle(w)
    )


def sgd(name):
    return build_dynamic("sgd", name, 1, 0.1)


def exact(dynamic, event):
    return math.exp(exact_log_tail(dynamic, event))


def tail(capsys, *arguments):
    status = main(["tail", *" ".join(arguments).split(), "--json"])
    out, err = capsys.readouterr()
    return status, json.loads(out) if out else err


@pytest.mark.parametrize(
    "threshold", ["0.04", "0.09", "0.01", "0.0399999999999999999999", "0", "-1"]
)
@pytest.mark.parametrize("name", ["coin", "sign", "gate-2"])
def test_last_iterate_with_ties(name, threshold):
    expected = by_paths(ORACLES[name], lambda t, X: t == 10 and Q(threshold) < X, 10)
    assert exact(sgd(name), TailEvent.last(10, threshold)) == pytest.approx(float(expected), 1e-12)


@pytest.mark.parametrize(
    ("name", "T", "first", "level"),
    [
        ("coin", 11, 5, "0.45"),
        ("sign", 9, 4, "3"),
        ("gate-2", 12, 3, "1.8"),
        ("gate", 27, 12, "0.2"),
    ],
)
def test_uniform_under_a_falling_threshold(name, T, first, level):
    expected = by_paths(ORACLES[name], lambda t, X: t >= first and Q(level) / t < X, T)
    assert 0 < expected < 1
    found = exact(sgd(name), TailEvent.uniform(T, f"{level}/t", first))
    assert found == pytest.approx(float(expected), 1e-12)


@pytest.mark.parametrize("threshold", ["0.0001", "0.01", "0.2"])
def test_binomial_against_whole_numbers_far_below_the_smallest_float(threshold):
    T = 3001
    count = sum(math.comb(T, b) for b in range(T + 1) if (Q(b, T) - HALF) ** 2 > Q(threshold))
    expected = math.log(count) - T * math.log(2)
    assert exact_log_tail(sgd("coin"), TailEvent.last(T, threshold)) == pytest.approx(
        expected, 1e-10
    )


def test_the_recursion_does_not_underflow():
    # Only the two straight paths keep X_t = 1/4.
    found = exact_log_tail(sgd("coin"), TailEvent.uniform(2000, "0.2499", 1999))
    assert found == pytest.approx(-1998 * math.log(2))


def test_a_huge_horizon_meets_the_normal_law():
    found = exact(sgd("coin"), TailEvent.last(10**10, "1/t"))
    assert found == pytest.approx(math.erfc(2 / math.sqrt(2)), rel=1e-4)


def test_quantiles():
    # |S_10| >= 4, 6, 8 has probability 352, 112, 22 in 1024.
    found = [exact_quantile(sgd("coin"), 10, delta) for delta in (0.3, 112 / 1024, 0.1, 1e-9)]
    assert found == pytest.approx([0.04, 0.04, 0.09, 0.25])


def test_perpendicular_is_not_random():
    # X_2 = 1/4, X_3 = 1/12 + 1/9, and t X_t = 0.99991 at t = 140,000.
    cases = [(3, "7/36", 0), (3, "0.1944", 1), (140_000, "0.9999/t", 1), (140_000, "0.99995/t", 0)]
    for T, threshold, expected in cases:
        assert exact(sgd("perpendicular"), TailEvent.last(T, threshold)) == expected


@pytest.mark.parametrize(
    ("dynamic", "name", "event"),
    [
        ("sgd", "gate", TailEvent.uniform(400, "4/t", 10)),
        ("sgd", "nonsmooth", TailEvent.last(6, "0.1")),
        ("bandit", "line", TailEvent.uniform(200, "6")),
        ("kernel-pca", "skewed", TailEvent.last(8, "0.05")),
        ("oja", "plane", TailEvent.last(8, "0.01")),
    ],
)
def test_sampling_agrees(dynamic, name, event):
    process, runs = build_dynamic(dynamic, name, event.horizon, 0.1), 8192
    if dynamic == "oja":
        process = replace(process, schedule=Phases(np.array([8]), np.array([0.5])))
    p = exact(process, event)
    assert 0.02 < p < 0.98
    found = sample_tail(process, event, runs, seed=0, name="agree").estimate
    assert found == pytest.approx(p, abs=4.5 * math.sqrt(p * (1 - p) / runs))


def test_an_inexact_tie_is_refused():
    with pytest.raises(InputError, match="ties with the threshold"):
        exact(sgd("cube"), TailEvent.last(1, "0.16"))


def test_json_below_the_smallest_float(capsys):
    status, found = tail(
        capsys, "sgd --instance coin --horizon 2000 --threshold 0.2499", "--method exact"
    )
    assert status == 0
    assert found["log10_estimate"] == pytest.approx(-1999 * math.log10(2))
    assert found["lower"] == 0 < found["upper"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("oja --instance spiked --horizon 9 --threshold 1 --method exact", "--method split"),
        ("sgd --instance gate --horizon 1e6 --threshold 1 --method exact", "--method split"),
        ("sgd --instance cube --horizon 9 --threshold 1 --method exact", "horizon of 2"),
        ("sgd --instance coin --horizon 9 --threshold nan", "nan"),
        ("sgd --instance coin --horizon 9 --threshold 1/(t-5) --event uniform", "t = 5"),
        ("sgd --instance coin --horizon 9 --threshold 1 --first-step 2", "--event uniform"),
        ("sgd --instance coin --horizon 9 --threshold 1 --event uniform --first-step 10", "first"),
        ("sgd --instance coin --horizon 9 --threshold 1 --quantity regret", "choose from X"),
        ("sgd --instance coin --horizon 9 --threshold 1 --method split --runs 9", "at least 512"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    status, message = tail(capsys, arguments)
    assert status == 2 and cause in message and message.count("\n") == 1


@pytest.mark.parametrize(
    ("threshold", "least"),
    # X_100 = (B - 50)^2 / 10,000. The last two are 1/100, which ties with |B - 50| = 10.
    [("e/t", 17), ("pi/t", 18), ("e^pi/t^2", 5), ("log(e)/t", 11), ("pi/(pi*t)", 11)],
)
def test_a_threshold_may_name_a_constant(threshold, least):
    ways = sum(math.comb(100, heads) for heads in range(101) if abs(heads - 50) >= least)
    found = exact_log_tail(build_dynamic("sgd", "coin", 100, 0.1), TailEvent.last(100, threshold))
    assert math.exp(found) == pytest.approx(ways / 2**100)
