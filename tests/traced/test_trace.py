"""A trace against the function that it was made from, and what cannot be traced."""

import math
import random
from dataclasses import dataclass

import numba
import numpy as np
import pytest
from stepping import giving, scalar

from tailaudit import CompiledDynamic, SteppedDynamic, Streams
from tailaudit.framework import certify_step
from tailaudit.proofs.traced.prover import nearest_to
from tailaudit.proofs.traced.replay import require_same
from tailaudit.proofs.traced.step import Drawn, End, Fork, UnprovableError
from tailaudit.proofs.traced.tracer import trace

LIMIT = 0.7
RNG = np.random.default_rng(0)


@numba.njit
def clipped(x):
    return max(-LIMIT, min(LIMIT, x))


def shrunk(x, by):
    if abs(x) <= by:
        return 0.0
    return x - math.copysign(by, x)


def traced_value(step, x, t, draws):
    known, branch = {"x": x, "@t": float(t)}, step.tree
    while not isinstance(branch, End):
        if isinstance(branch, Drawn):
            known[branch.name], branch = draws[branch.noise], branch.then
        elif isinstance(branch, Fork):
            left, right = (step.tape.value(term, known) for term in (branch.left, branch.right))
            branch = branch.yes if left > right else branch.no
    return step.tape.value(branch.quantity, known)


MOVES = [
    lambda x, d, t: x - clipped(x + d.normal()) / math.sqrt(t),
    lambda x, d, t: shrunk(x + d.uniform(), 0.5),
    lambda x, d, t: (x > 0) - (x < 0) + 2 * (x >= 1) + 4 * (x <= -1) + 8 * (x == 0) + 16 * (x != 1),
    lambda x, d, t: np.clip(x, -1, 0.5) + np.sign(x) + np.maximum(x, 0) + np.where(x > 0, 1, t),
    lambda x, d, t: math.tanh(x) + math.atan(x) * math.erf(x) - math.sin(x) * np.cos(t * x),
    lambda x, d, t: math.log(1 + x * x, 3) + math.log1p(math.exp(x)) + math.hypot(x, t),
    lambda x, d, t: 2**x + abs(x) ** 1.5 + t**-0.75 + x**3 + 1 / (2 + math.cosh(x)) + math.erfc(x),
    lambda x, d, t: math.floor(x) + math.ceil(x) + int(x) + x % 0.75 + 3 // (1 + abs(x)) + -x,
    lambda x, d, t: (x if t % 2 == 0 else -x) + (1 if x else 2) + float(t > 2 and not x > 0),
    lambda x, d, t: min(x, 1, d.normal(), math.inf) + max([x, 0]) + np.float64(2) * x,
    lambda x, d, t: sum(x * k for k in range(3)) + 0.1 * (x + 7) / abs(x + 7),
]


@pytest.mark.parametrize("move", MOVES)
def test_a_trace_computes_what_the_function_does(move):
    step, rng = trace(scalar(move)), np.random.default_rng(0)
    # The round numbers meet every comparison with equality.
    for x in [-1.0, -0.5, 0.0, 0.5, 1.0, *rng.normal(size=40).tolist()]:
        for t in (1.0, 2.0, 3.0):
            draws = {"normal": float(rng.normal()), "uniform": rng.choice([0.0, rng.random()])}
            expected = move(x, giving(**draws), t)
            assert traced_value(step, x, t, draws) == pytest.approx(expected, rel=1e-12, abs=1e-14)


@dataclass(frozen=True)
class Tabular(CompiledDynamic):
    rewards: tuple = (1.0, -1.0, 0.25)
    rate: float = 2.0

    def start(self):
        return {"v": np.zeros(1), "visits": 0, "best": 0, "X": 0}

    def size_at(self, visits):
        return self.rate / (visits + 1)

    def step(self, s, draw, t):
        s.visits += 1
        s.v += self.size_at(s.visits) * (self.rewards[draw.integers(3)] - s.v)
        s.X = np.linalg.norm(s.v)
        if s.X + draw.normal() > s.best:
            s.best = s.X


def test_counters_are_clocks_and_what_the_quantity_ignores_is_left_out():
    step = trace(Tabular())
    assert (step.states, sorted(step.start)) == (["v[0]"], ["v[0]", "visits"])
    assert step.schedule(3)["visits"].tolist() == [0, 1, 2]
    assert not step.draws("normal")
    require_same(step, Tabular(), 50)


def test_the_trace_is_the_compiled_step():
    dynamic, runs = Tabular(), 64
    step, state = trace(dynamic), dynamic.init(runs)
    streams = Streams.for_runs(0, "trace", 0, runs)
    for t in range(1, 30):
        before, pick = state["numbers"].copy(), Streams(streams.state.copy()).integers(3)
        dynamic.advance(state, streams, t - 1, t)
        for run in range(runs):
            known = {"v[0]": before[0, run], "visits": before[1, run], "@t": t}
            traced = step.tape.value(step.tree.options[pick[run]].quantity, known)
            assert traced == pytest.approx(dynamic.observe(state)["X"][run], abs=1e-14)


class Rare(CompiledDynamic):
    """Compiled, `old` is the state's own array, and two comparisons add up to 2."""

    limits = np.array([5.0, 6.0])

    def start(self):
        return {"w": np.zeros(1), "X": 0}

    def step(self, s, draw, t):
        old = s.w
        s.w = s.w + 1
        both = draw.signs(2) > -2
        s.X = 10 * (s.w[0] - old[0]) + (both[0] + both[1])
        s.X += 100 * ((self.limits[0] > -t) + (self.limits[1] > -t))
        s.X += 1000 * ((np.sqrt(2.0) > -t) + (np.sqrt(3.0) > -t))


def test_where_python_and_the_compiled_step_differ_the_trace_is_the_compiled_one():
    step, known = trace(Rare()), {"w[0]": 0.0, "@t": 1.0, "@sign0": 1.0, "@sign1": 1.0}
    branch = step.tree
    while not isinstance(branch, End):  # Every comparison here holds.
        branch = branch.then if isinstance(branch, Drawn) else branch.yes
    assert step.tape.value(branch.quantity, known) == 2202


def test_a_quotient_by_its_own_size_is_undefined_at_zero():
    def move(x, draw, t):
        g = draw.bounded(1, 0.1)
        return 0 if abs(g / abs(g)) <= 1 else 5

    step = trace(scalar(move))
    assert nearest_to(step, np.ones(3), 0.01, "uniform").bound >= 5


def test_a_step_that_knows_it_is_traced_is_refused():
    dynamic = scalar(lambda x, d, t: x + d.sign() + (type(t).__name__ == "float" and t == 40))
    with pytest.raises(UnprovableError, match="at step 40, the trace differs"):
        certify_step(dynamic, 50, 0.1)


def for_ever(x, draw, t):
    while draw.uniform() < 0.5:
        x += 1
    return x


def catching(x, draw, t):
    try:
        return math.gamma(x)
    except Exception:
        return 0.0


@pytest.mark.parametrize(
    ("move", "words"),
    [
        (lambda x, d, t: 1 + math.gamma(x), r"line \d+ of test_trace.py .*`math.gamma\(x\)`"),
        (lambda x, d, t: (1, 2)[int(t)], r"`\(1, 2\)\[int\(t\)\]` needs a plain number"),
        (lambda x, d, t: d.integers(t), r"`d.integers\(t\)` needs a fixed whole number"),
        (lambda x, d, t: round(x), r"`round\(x\)` is not supported"),
        (lambda x, d, t: x + 9 * (np.random.random() < 1e-6), "not come from `draw`"),  # noqa: NPY002
        (lambda x, d, t: x + 9 * (random.random() < 1e-6), "not come from `draw`"),
        (lambda x, d, t: x + 9 * (RNG.random() < 1e-6), "a global that is no number"),
        (lambda x, d, t: x + ~(x > 5), "write `not` in place of `~`"),
        (lambda x, d, t: d.bounded(-1), "not negative"),
        (lambda x, d, t: d.gradient(x, 2, 1), "0 <= mu <= L"),
        (lambda x, d, t: d.integers(100) + d.integers(100), "more than 1,024 ways"),
        (for_ever, "more than 64 times"),
        (catching, r"`math.gamma\(x\)`"),
    ],
)
def test_what_cannot_be_traced_gets_one_line(move, words):
    with pytest.raises(UnprovableError, match=words) as caught:
        trace(scalar(move))
    assert "\n" not in str(caught.value)


def test_only_a_compiled_step_is_traced():
    class Plain(SteppedDynamic):
        init = step = observe = print

    with pytest.raises(UnprovableError, match="Plain is not one"):
        trace(Plain())


def test_two_states_need_a_linear_step():
    class Clipped(CompiledDynamic):
        def start(self):
            return {"w": 1, "m": 0, "X": 1}

        def step(self, s, draw, t):
            s.m = s.m / 2 + clipped(s.w + draw.sign())
            s.w -= s.m / t
            s.X = s.w**2

    with pytest.raises(UnprovableError, match=r"feeds back \(w, m\); and it is not linear"):
        certify_step(Clipped(), 10, 0.1)


def test_a_long_horizon_is_refused_before_any_work():
    with pytest.raises(UnprovableError, match="reaches T = 10,000"):
        certify_step(scalar(for_ever), 10**12, 0.1)
