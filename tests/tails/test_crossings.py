"""Every way of counting crossings, against a plain count on whole paths of random processes."""

import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest

from tailaudit.audit.evidence import TailTest
from tailaudit.audit.verdict import breaks, passes
from tailaudit.simulation.dynamic import SteppedDynamic
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.simulation.streams import Streams
from tailaudit.tails.crossings import Grade, grade
from tailaudit.tails.event import TailEvent
from tailaudit.tails.ladder import Ratio
from tailaudit.tails.limits import allowed_violations, lower_limit, upper_limit
from tailaudit.tails.sample import sample_tail
from tailaudit.tails.windows import Windows

RUNS, ALPHA = 150, 0.01


@dataclass
class Process(SteppedDynamic):
    """An autoregression with a drift, and a jump at one step."""

    memory: float
    drift: float
    spike: int
    batch_size = 64

    def init(self, runs):
        return {"x": np.zeros(runs), "jump": np.zeros(runs)}

    def step(self, state, streams, t):
        state["x"] = self.memory * state["x"] + self.drift + streams.normal()
        state["jump"][:] = 3.0 * (t == self.spike)

    def observe(self, state):
        return {"X": state["x"] + state["jump"]}


def draw(seed):
    """A process, its whole paths, and a bound that some of them cross."""
    rng = np.random.default_rng(seed)
    horizon = int(rng.integers(1, 160))
    first, spike = (int(step) for step in rng.integers(1, horizon + 1, 2))
    process = Process(rng.choice([0, 0.9, 1]), rng.choice([-0.2, 0, 0.5]), spike)
    state, streams, paths = process.init(RUNS), Streams.for_runs(0, "paths", 0, RUNS), []
    for t in range(1, horizon + 1):
        process.step(state, streams, t)
        paths.append(process.observe(state)["X"])
    paths = np.transpose(paths)
    wobble = rng.choice([0, 0.5]) * rng.normal(size=horizon)
    levels = paths.mean(axis=0) + paths.std(axis=0) * (rng.uniform(0.5, 3.5) + wobble)
    levels[spike - 1] -= rng.choice([0, 3])
    return process, paths, levels, first, rng.choice([0.05, 0.1, 0.3])


def counted(process, levels, event, first, delta, **options):
    windows = Windows(lambda t: levels[t.astype(int) - 1], event, delta, first, alpha=ALPHA)
    ends = checkpoints(len(levels))
    runs = simulate(process, ends, range(RUNS), seed=0, name="paths")
    rerun = Rerun(lambda: process, 0, "paths", 1)
    needs = windows.needs(runs, windows.tabulate(ends), rerun, **options)
    about = {"check": "", "description": "", "experiment": "", "is_control": False}
    about |= {"first_step": first, "horizon": 1, "informative": True, "informative_from": 1}
    return TailTest.counted(needs, event, delta, 1, alpha=ALPHA, **about)


def counts(test):
    return test.violations, test.possible_violations


@pytest.mark.parametrize("event", ["last", "uniform"])
def test_counts_and_decisions_are_those_of_the_whole_paths(event):
    decisions = set()
    for seed in range(60):
        process, paths, levels, first, delta = draw(seed)
        above = (paths > levels)[:, first - 1 :]
        per_event = above.sum(axis=0) if event == "last" else above.any(axis=1).sum(keepdims=True)
        count = per_event.max()
        decision = (
            lower_limit(count, RUNS, ALPHA / len(per_event)) > delta,
            upper_limit(count, RUNS, ALPHA) < delta,
        )
        decisions.add(decision)

        cheap = counted(process, levels, event, first, delta)
        lower, upper = cheap.lower, cheap.upper
        assert counts(cheap)[0] <= count <= counts(cheap)[1], seed
        assert (lower > delta, upper < delta) == decision, seed
        assert any(decision) or counts(cheap) == (count, count), seed

        exact = counted(process, levels, event, first, delta, spare_seconds=60)
        assert counts(exact) == (count, count), seed
        if event == "last" and count:
            assert per_event[exact.step - first] == count, seed
    assert len(decisions) == 3


def test_one_crossing_between_checkpoints_is_found_where_a_bound_holds_always():
    seen = set()
    for seed in range(40):
        process, paths, levels, first, delta = draw(seed)
        levels = paths.max(axis=0) + 0.01
        if has_crossed := seed % 2:
            levels[(first + len(levels)) // 2 - 1] -= 0.02
        test = counted(process, levels, "always", first, delta)
        assert (test.violations > 0, test.possible_violations > 0) == (has_crossed,) * 2, seed
        seen.add((breaks(test), passes(test)))
    assert seen == {(True, False), (False, True)}


@pytest.mark.parametrize("event", ["last", "uniform"])
def test_the_smallest_factor_is_exact_if_affordable_and_never_too_small(event):
    for seed in range(30):
        process, paths, levels, first, delta = draw(seed)
        levels = 1 + np.abs(levels)
        ratios = (paths / levels)[:, first - 1 :]
        ratios = ratios if event == "last" else ratios.max(axis=1)
        ordered = np.sort(ratios, axis=0)
        factor = max(0, np.max(ordered[-1 - allowed_violations(RUNS, delta, ALPHA)]))
        exact = counted(process, levels, event, first, delta, spare_seconds=60)
        assert exact.smallest_constant == pytest.approx(factor), seed
        cheap = counted(process, levels, event, first, delta)
        assert cheap.smallest_constant >= factor - 1e-12, seed


def test_sampling_and_the_search_see_the_same_paths():
    for seed in range(30):
        process, paths, levels, first, _ = draw(seed)
        horizon, scale = len(levels), float(np.abs(levels).mean()) + 0.1
        t = np.arange(1, horizon + 1)
        bound = scale * (1.2 + (-1.0) ** t / 4 + 1 / t)
        event = TailEvent.uniform(horizon, f"{scale!r} * (1.2 + (-1)^t / 4 + 1/t)", first)
        found = sample_tail(process, event, RUNS, seed=0, name="paths")
        assert found.exceeded == (paths > bound)[:, first - 1 :].any(axis=1).sum(), seed

        ratios = np.sort((paths / bound)[:, first - 1 :].max(axis=1).clip(0))
        ratio = Ratio(process, lambda t, b=bound: b[t.astype(int) - 1], first, horizon)
        seen = ratio.ratios(RUNS, seed=0, name="paths")
        assert np.all(seen <= ratios) and np.all(ratios <= seen * (1.0001 + ratio.precision)), seed


@pytest.mark.parametrize(
    ("value", "bound", "expected"),
    [
        (1e-32, 0, Grade.TIED),  # What rounding leaves of a square that is truly 0.
        (0, 0, Grade.BELOW),
        (1e-40, 1e-35, Grade.BELOW),
        (1 + 1e-12, 1, Grade.TIED),
        (-1 - 1e-12, -1, Grade.TIED),
        (-0.999, -1, Grade.ABOVE),
        (1e300, np.inf, Grade.BELOW),
        (0, np.nan, Grade.TIED),
        (np.inf, 1, Grade.BROKEN),
    ],
)
def test_the_rule_for_one_value(value, bound, expected):
    assert grade(np.array([float(value)]), bound) == expected


def test_a_replay_does_not_hold_runs_by_steps():
    def peak_bytes(steps):
        rerun = Rerun(lambda: Process(0, 0, 0), 0, "memory", 1)
        tracemalloc.start()
        seen = sum(len(t) for _, t, _ in rerun.blocks(np.arange(64), [range(1, steps + 1)]))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert seen == steps
        return peak

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tailaudit.simulation.rerun._VALUES_PER_BLOCK", 64 * 50)
        assert peak_bytes(1500) < 1.5 * peak_bytes(150)


@pytest.mark.parametrize(
    ("value", "bound", "expected"),
    [
        (3, 3, Grade.BELOW),
        (-3, -3, Grade.BELOW),
        (29, 0.29 * 100, Grade.BELOW),
        (3, 3 - 1e-10, Grade.TIED),
        (2e9 + 1, 2e9, Grade.TIED),
        (0.3, 0.3, Grade.TIED),
        (1e20, 1e20, Grade.TIED),
    ],
)
def test_a_count_that_equals_its_bound_has_not_crossed(value, bound, expected):
    assert grade(np.array([float(value)]), bound) == expected
