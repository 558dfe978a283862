"""Splitting against laws known in closed form."""

import json
import math
from dataclasses import dataclass

import numpy as np
import pytest

from tailaudit.cli.main import main
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.dynamic import SteppedDynamic
from tailaudit.simulation.splitting import Ensemble, split
from tailaudit.simulation.streams import Streams
from tailaudit.tails.crossings import Grade
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.sample import sample_tail
from tailaudit.tails.split import mean_lower_limit, split_tail

COIN = build_dynamic("sgd", "coin", 1, 0.1)


@dataclass(frozen=True)
class Autoregression(SteppedDynamic):
    """A user's dynamic: signed, not on a lattice, and rebinding its state."""

    memory: float
    breaks_above: float = np.inf

    def init(self, runs):
        return {"x": np.zeros(runs)}

    def step(self, state, streams, t):
        x = self.memory * state["x"] + streams.normal()
        state["x"] = np.where(x > self.breaks_above, np.nan, x)

    def observe(self, state):
        return {"X": state["x"] - 100}


class Walk(SteppedDynamic):
    def init(self, runs):
        return {"S": np.zeros(runs)}

    def step(self, state, streams, t):
        state["S"] += streams.signs()[0]

    def observe(self, state):
        return {"X": state["S"]}


def at_least(T, heads):
    return sum(math.comb(T, b) for b in range(heads, T + 1)) / 2**T


def assert_finds(found, p, precision):
    assert found.failure is None and found.relative_error < precision
    assert found.estimate == pytest.approx(p, rel=4.5 * found.relative_error, abs=0)
    assert p / 10 < found.lower < p < found.upper


def test_coin_at_1e_minus_18():
    found = split_tail(COIN, TailEvent.last(200, "0.0901"), 32_768, seed=0, name="coin")
    assert_finds(found, 2 * at_least(200, 161), 0.2)


def test_a_users_dynamic_that_forgets_quickly():
    deviation = math.sqrt((1 - 0.95**600) / (1 - 0.95**2))
    event = TailEvent.last(300, 5 * deviation - 100)
    found = split_tail(Autoregression(0.95), event, 32_768, seed=0, name="user")
    assert_finds(found, math.erfc(5 / math.sqrt(2)) / 2, 0.2)


def test_a_uniform_event_against_the_reflection_principle():
    found = split_tail(Walk(), TailEvent.uniform(100, "59.5"), 16_384, seed=0, name="reflect")
    assert_finds(found, at_least(100, 80) + at_least(100, 81), 0.2)


def test_unbiased_even_with_four_particles():
    ensemble, count = Ensemble(4, 8.0, np.arange(1, 13)), 20_000
    watched = Watched(Walk(), TailEvent.last(12, "7"))
    estimates = split(watched, Grade.ABOVE, ensemble, count, seed=0, name="few")[:, Grade.ABOVE]
    error = estimates.std() / math.sqrt(count)
    assert error < 0.03 * at_least(12, 10)
    assert estimates.mean() == pytest.approx(at_least(12, 10), abs=4 * error)


def test_threads_change_nothing():
    one, two = (
        split_tail(COIN, TailEvent.last(30, "0.1"), 20_000, seed=3, name="t", threads=threads)
        for threads in (1, 2)
    )
    assert one == two


def test_ties_and_broken_runs_raise_only_the_upper_limit():
    tied = split_tail(Walk(), TailEvent.last(20, "16 - 1e-11"), 8192, seed=0, name="tie")
    assert_finds(tied, at_least(20, 19), 0.1)
    assert tied.upper > at_least(20, 18)
    assert split_tail(Walk(), TailEvent.last(20, "16"), 8192, seed=0, name="tie").doubtful == 0
    broken = split_tail(Autoregression(1, 3), TailEvent.last(9, "-98"), 8192, seed=0, name="nan")
    assert broken.estimate < 0.1 and broken.upper > broken.doubtful > 0.2


def test_a_collapse_is_a_failure():
    # With no memory nothing can be steered, and only the last step's luck reaches 4 deviations.
    found = split_tail(Autoregression(0), TailEvent.last(5, "-96.5"), 16_384, seed=0, name="luck")
    assert found.failure and found.estimate is None and found.upper == 1


def test_an_impossible_event_is_a_failure_and_not_a_zero(capsys):
    command = (
        "tail sgd --instance coin --horizon 20 --threshold 0.3 --method split --runs 512 --json"
    )
    assert main(command.split()) == 3
    found = json.loads(capsys.readouterr().out)
    assert (found["estimate"], found["lower"], found["upper"]) == (None, 0, 1)
    assert "no particle" in found["failure"]


def test_a_moving_threshold_is_watched_at_every_step():
    event, runs = TailEvent.uniform(300, "sqrt(t) + 3 + (-1)^t / 3", 7), 500
    streams, t = Streams.for_runs(0, "steps", 0, runs), np.arange(1, 301)[:, None]
    paths = np.cumsum([streams.signs()[0] for _ in t], axis=0)
    expected = np.any((paths > np.sqrt(t) + 3 + (-1.0) ** t / 3)[6:], axis=0).sum()
    assert sample_tail(Walk(), event, runs, seed=0, name="steps").exceeded == expected


def test_the_lower_limit_holds_under_heavy_tails_and_is_not_trivial():
    rng = np.random.default_rng(0)
    limits = np.array([mean_lower_limit(rng.lognormal(-2, 2, 32), 0.2) for _ in range(400)])
    assert np.mean(limits > 1) <= 0.2 and np.median(limits) > 0.1
    # For equal values, the whole stake alone gives (alpha / 4)^(1/32), and nothing beats alpha's.
    assert 2.5e-7 ** (1 / 32) < mean_lower_limit(np.ones(32)) < 1e-6 ** (1 / 32)
