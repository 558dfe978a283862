"""`bounded` and `gradient`: their laws, an adversary's noise, and which steps call them."""

from dataclasses import dataclass

import numba
import numpy as np
import pytest

from tailaudit import CompiledDynamic, InputError, Streams
from tailaudit.export.stand_ins import PlainDraw, PlainStreams
from tailaudit.simulation import one_run_loop
from tailaudit.simulation.functions import FUNCTIONS
from tailaudit.simulation.one_run import draws_used

RUNS = 70  # More than take a step together.
# The gradients at -2 and 5, for mu = 1 and L = 3.
GRADIENTS = {"flat": [-2, 5], "steep": [-6, 15], "steep-left": [-6, 5], "steep-right": [-2, 15]}


def streams(runs=RUNS):
    return Streams.for_runs(0, "draws", 0, runs)


@dataclass(frozen=True)
class Probe(CompiledDynamic):
    reach: float = 2.0
    variance: float = 1.0
    mu: float = 1.0
    length: int = 2
    function: str = "the user's own"
    observed = ("first", "second", "g")

    def start(self):
        return {"first": 0, "second": 0, "g": 0, "v": np.resize([-2, 5], self.length)}

    def step(self, state, draw, t):
        state.first += draw.bounded(self.reach, variance=self.variance)
        state.second += draw.bounded(3)
        state.g = draw.gradient(state.v[0], self.mu, 3)
        state.v = draw.gradient(state.v, self.mu, 3)


def advanced(dynamic, steps=1, **more):
    state, noise = dynamic.init(RUNS) | more, streams()
    dynamic.advance(state, noise, 0, steps)
    return state["numbers"], noise.state


@pytest.mark.parametrize("is_exported", [False, True])
@pytest.mark.parametrize(
    ("size", "variance", "chance"), [(2, None, 0.5), (2, 1, 0.125), (2, 9, 0.5), (2, 0, 0)]
)
def test_the_law_is_the_widest(size, variance, chance, is_exported):
    runs = 40_000
    source = PlainStreams(np.random.default_rng(0), runs) if is_exported else streams(runs)
    noise = source.bounded(size, variance=variance)
    assert set(noise) <= {-size, 0, size}
    for end in (size, -size):
        assert abs(np.mean(noise == end) - chance) <= 4 * np.sqrt(chance * (1 - chance) / runs)


def test_sizes_and_variances_may_differ_by_run():
    size, variance = np.resize([0.0, 0.0, 1.0, 2.0], 400), np.resize([0.0, 1.0, 1.0, 2.0], 400)
    noise, u = streams(400).bounded(size, variance), streams(400).uniform()
    assert not noise[size == 0].any()
    assert np.array_equal(noise[2::4], np.where(u[2::4] < 0.5, 1, -1))
    assert np.array_equal(noise[3::4], np.select([u[3::4] < 0.25, u[3::4] >= 0.75], [2, -2]))


@pytest.mark.parametrize(("size", "variance"), [(2.0, 1.0), (1.0, 5.0), (0.0, 0.0), (0.0, 1.0)])
def test_compiled_noise_is_that_of_streams_and_a_gradient_draws_none(size, variance):
    numbers, after = advanced(Probe(size, variance), steps=5)
    own = streams()
    sums = np.sum([[own.bounded(size, variance), own.bounded(3)] for _ in range(5)], axis=0)
    assert np.array_equal(numbers[:2], sums)
    assert np.array_equal(after, own.state)


def test_each_function_has_its_gradient_without_compiling_again():
    dynamic = Probe()
    advanced(dynamic)
    compiled = len(one_run_loop._loops)
    assert list(FUNCTIONS) == list(GRADIENTS)
    for name, (left, right) in GRADIENTS.items():
        assert list(advanced(dynamic.on_function(name))[0][2:, -1]) == [left, left, right]
        assert list(PlainDraw(None, name).gradient(np.array([-2, 5]), 1, 3)) == [left, right]
    assert list(advanced(dynamic)[0][3:, 0]) == GRADIENTS["flat"]
    assert dynamic.on_function("steep").function == "the user's own"
    assert len(one_run_loop._loops) == compiled


@pytest.mark.parametrize("length", [2, 70], ids=["runs together", "a run at a time"])
def test_an_adversary_sets_the_first_noise_of_each_step(length):
    dynamic, noise = Probe(length=length).on_function("steep-left"), np.linspace(-1, 1, RUNS)
    noise[3] = np.nan
    (plain, words), (opposed, after) = advanced(dynamic, 3), advanced(dynamic, 3, noise=noise)
    np.testing.assert_allclose(opposed[0], np.where(np.isnan(noise), plain[0], 3 * 2 * noise))
    assert np.array_equal(opposed[1:], plain[1:])
    assert np.array_equal(after, words)
    assert list(opposed[3:5, -1]) == [-2 * 3**3, 5]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: streams().bounded(-1), "no negative size or variance"),
        (lambda: streams().bounded(1, np.linspace(-1, 1, RUNS)), "no negative size or variance"),
        (lambda: advanced(Probe(reach=-1.0)), "no negative size or variance"),
        (lambda: advanced(Probe(variance=-1.0)), "no negative size or variance"),
        (lambda: advanced(Probe(reach=np.ones(2))), "takes numbers"),
        (lambda: advanced(Probe(mu=4.0)), "needs 0 <= mu <= L"),
        (lambda: advanced(Probe(mu=-1.0)), "needs 0 <= mu <= L"),
        (lambda: advanced(Probe(), noise=np.full(RUNS, 1.5)), r"in \[-1, 1\] for each run"),
        (lambda: advanced(Probe(), noise=np.zeros(3)), r"in \[-1, 1\] for each run"),
        (lambda: Probe().on_function("round"), "choose from flat, steep"),
    ],
)
def test_mistakes_are_refused(mistake, words):
    advanced(Probe())  # So that the compiled step refuses them, and not its trial in Python.
    with pytest.raises(InputError, match=words):
        mistake()


def gradient(x, source):
    return x + source.sign()


def of_model(draw, x):
    return draw.gradient(x)


@numba.njit
def of_source(x, source):
    return source.gradient(x, 1, 2)


class Own(CompiledDynamic):
    def start(self):
        return {"X": 0, "bounded": 0}

    def gradient(self, x):
        return x

    def noise(self, source):
        return source.bounded(1)


def own_names(self, state, draw, t):
    state.bounded = self.gradient(1) + gradient(1, draw) + of_model(self, 1) + np.gradient(t)


def rare_branch(self, state, rng, t):
    if t == 10**9:
        other = rng
        state.bounded = other.gradient(t, 1, 2)


def helper(self, state, draw, t):
    state.bounded = of_source(1.0, source=draw)


def method(self, state, draw, t):
    state.X = self.gradient(self.noise(draw))


def inner_code(self, state, draw, t):
    state.X = self.gradient(sum([draw.bounded(j) for j in range(3)]))


def out_of_sight(self, state, draw, t):
    pair = draw, t
    state.X = pair[0].gradient(t, 1, 2)


@pytest.mark.parametrize(
    ("step", "used"),
    [
        (own_names, set()),
        (rare_branch, {"gradient"}),
        (helper, {"gradient"}),
        (method, {"bounded"}),
        (inner_code, {"bounded"}),
        (out_of_sight, {"gradient"}),
    ],
)
def test_only_calls_on_draw_count(step, used):
    compiled = len(one_run_loop._loops)
    assert draws_used(type("Stepping", (Own,), {"step": step})()) == used
    assert len(one_run_loop._loops) == compiled
