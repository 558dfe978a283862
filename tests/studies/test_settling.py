"""Undecided tests: the ladder of runs, exact laws, what is said, and the false variant."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import beta, binom
from walks import CompiledWalk, Fresh, Walk, judged, sampled

from tailaudit import Bound, CompiledDynamic, Family, SteppedDynamic, Streams
from tailaudit.audit.result import claim_path
from tailaudit.base.settings import Settings
from tailaudit.report.brief import brief
from tailaudit.report.overview import verdict_table
from tailaudit.report.standing import Brief
from tailaudit.report.table import write_audit_table
from tailaudit.report.terminal import words
from tailaudit.report.text import describe
from tailaudit.simulation.branching import NoLawError, Paths
from tailaudit.tails.limits import rung_share


def last(formula, **fields):
    return Bound(str(formula), event="last", **fields)


@dataclass
class Counted(Fresh):
    """It notes the first word of each run that takes a step in a large batch."""

    seen: list = None

    def step(self, state, streams, t):
        self.seen += streams.state[0].tolist() * (streams.state.shape[1] > 100)
        super().step(state, streams, t)


def test_the_rungs_share_the_level():
    assert sum(map(rung_share, range(200))) == pytest.approx(1) and rung_share(9) > 0


@pytest.mark.parametrize(("bound", "verdict"), [(0.905, "supported"), (0.895, "refuted")])
@pytest.mark.parametrize("dynamic", [Fresh(), Family(Fresh, scale=1)])
def test_a_close_bound_gets_more_runs(dynamic, bound, verdict):
    result = judged(last(bound), dynamic, 1, runs=1000)
    (test,) = sampled(result)
    assert result.printed.verdict == verdict and test.runs == 1000 * 4**test.rung > 1000
    name = "study.study" + ".T1" * isinstance(dynamic, Family)
    assert test.violations == np.sum(Streams.for_runs(0, name, 0, test.runs).uniform() > bound)
    level = 1e-6 * 0.01 / 2**test.rung
    assert test.upper == pytest.approx(
        beta.isf(level, test.violations + 1, test.runs - test.violations)
    )


def test_no_run_is_simulated_twice():
    seen = []
    (test,) = sampled(judged(last(0.905), Family(lambda: Counted(seen=seen)), 1, runs=1000))
    assert len(seen) == len(set(seen)) == test.runs > 1000


@pytest.mark.parametrize("event", ["each", "uniform"])
def test_the_counts_of_many_steps_are_those_of_all_the_runs(event):
    bound = {"each": 0.91, "uniform": 0.9815}[event]
    (test,) = sampled(judged(Bound(str(bound), event=event), Fresh(), 5, runs=500))
    streams = Streams.for_runs(0, "study.study", 0, test.runs)
    crossed = np.array([streams.uniform() > bound for _ in range(5)])
    expected = crossed.sum(axis=1).max() if event == "each" else crossed.any(axis=0).sum()
    assert test.rung > 1 and test.violations == test.possible_violations == expected


@pytest.mark.parametrize("side", ["upper", "lower"])
@pytest.mark.parametrize(("room", "verdict"), [(0.006, "supported"), (-0.006, "refuted")])
def test_a_close_mean_gets_more_runs(side, room, verdict):
    bound = Bound(str(0.5 + room * (1 if side == "upper" else -1)), event="mean", side=side)
    result = judged(bound, Fresh(), 3, sure=1)
    (test,) = sampled(result)
    assert result.printed.verdict == verdict and test.rung
    assert test.lower < (0.5 if side == "upper" else 2) < test.upper


def test_the_budget_ends_the_ladder_and_the_cores_have_no_say(monkeypatch):
    budget = {"runs": 1000, "budget": 15_000 * 100}
    result = judged(last(0.9), Fresh(), 1, **budget)
    assert sampled(result)[0].runs == 16_000
    monkeypatch.setattr("tailaudit.checks.in_process.available_threads", lambda: 3)
    assert judged(last(0.9), Fresh(), 1, **budget) == result
    assert (
        sampled(judged(last(0.9), Fresh(), 1, runs=1000, budget=15_000 * 100 - 1))[0].runs == 4000
    )


def test_an_equality_is_called_tight_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = judged(last(0.9), Fresh(), 1, budget=2e7)
    found = re.search(
        r"nearly tight: the chance is between (\S+) and (\S+), against 0.1", result.summary
    )
    assert result.printed.verdict == "inconclusive" and float(found[1]) < 0.1 < float(found[2])
    write_audit_table(tmp_path / "audit.csv", [result])
    settings = Settings()
    result.write(claim_path(settings, result.claim))
    table = verdict_table(tmp_path / "audit.csv", settings)
    for text in (brief(result), describe(result), words(Brief.of(result).verdict), table):
        assert "tight and consistent" in " ".join(text.split()) and "suspicious" not in text


def test_a_bound_that_the_runs_lean_against_is_suspicious():
    # With 8,192 runs, a chance of 0.113 is four standard errors above 0.1.
    results = [judged(last(0.887), Fresh(), 1, {"seed": seed}, budget=0) for seed in range(12)]
    leaning = [result for result in results if "is suspicious" in result.summary]
    assert len(leaning) >= 3 and "suspicious" in words(Brief.of(leaning[0]).verdict)


def test_the_advice_is_a_range_and_can_be_followed():
    summary = judged(last(0.95), Fresh(), 1, runs=300, budget=0).summary
    least, most = re.search(r"should take ([\d,]+) to ([\d,]+) runs", summary).groups()
    assert 300 < int(least.replace(",", "")) < int(most.replace(",", ""))
    runs, budget = re.search(r"write runs=(\S+) or budget=(\S+) in the Study", summary).groups()
    for fields in ({"runs": int(runs), "budget": 0}, {"runs": 300, "budget": float(budget)}):
        assert judged(last(0.95), Fresh(), 1, **fields).printed.verdict == "supported"


def test_a_mean_whose_sure_is_far_off_says_so():
    result = judged(Bound("0.6", event="mean"), Fresh(), 1, sure=1e6, budget=0)
    assert "needs a smaller `sure`" in result.summary


@pytest.mark.parametrize("kind", [Walk, CompiledWalk])
@pytest.mark.parametrize(("p", "verdict"), [(0.09999, "supported"), (0.10001, "refuted")])
def test_one_step_is_computed(kind, p, verdict):
    result = judged(last(0), kind(p), 1, control=kind(0.9))
    (test,) = sampled(result)
    assert result.printed.verdict == verdict and test.is_exact and test.rung == 0
    assert (test.lower, test.upper) == pytest.approx((p, p))


def test_a_short_walk_is_computed_at_its_horizon_and_at_all_steps():
    chance = binom.sf(12, 20, 0.5)  # S_20 > 4
    (test,) = sampled(judged(last("4 + 0*T"), Walk(), 20, deltas=[1.001 * chance]))
    assert test.is_exact and test.upper == pytest.approx(chance)
    chance = 2 * binom.sf(12, 20, 0.5)  # By reflection, S reaches 5 twice as often.
    result = judged(Bound("4", event="uniform"), Walk(), 20, deltas=[0.999 * chance])
    assert result.printed.verdict == "refuted" and sampled(result)[0].lower == pytest.approx(chance)


def test_the_first_step_of_a_long_run_can_refute_or_be_settled():
    bound = Bound("2*(t - 1)", event="each")
    result = judged(bound, Walk(0.10001), 500, runs=512, budget=0)
    assert result.printed.verdict == "refuted" and result.counterexample.step == 1
    result = judged(bound, Walk(0.09999), 100, runs=512, control=Walk(0.9))
    assert result.printed.verdict == "supported" and sampled(result)[0].rung == 1


@pytest.mark.parametrize(("strict", "verdict"), [(True, "inconclusive"), (False, "supported")])
def test_a_chance_that_equals_delta(strict, verdict):
    result = judged(last(0, strict=strict), Walk(0.1), 1, control=Walk(0.9))
    assert result.printed.verdict == verdict and ("strict=False" in result.summary) == strict


def test_a_mean_may_equal_its_bound():
    bound = Bound("0.2*t", event="mean")
    result = judged(bound, Walk(0.6), 10, sure="t", least="-t")
    assert result.printed.verdict == "supported" and "exact law up to t = 10" in result.summary


@dataclass
class Mixed(SteppedDynamic):
    def init(self, runs):
        return {"X": np.zeros(runs), "w": np.zeros((2, runs), int)}

    def step(self, state, streams, t):
        u, chance = streams.uniform(), (1 + (state["X"] > 0)) / 4
        state["w"] += streams.signs(2).astype(int)
        state["X"] = (
            (chance > u) + 2.0 * (u >= 7 / 8) + streams.integers(3) + streams.bounded(1, 0.5)
        )

    def observe(self, state):
        return {"X": state["X"] + state["w"][0]}


def test_the_listed_law_is_that_of_a_sum_by_hand():
    law = {(0, 0): Fraction(1)}
    for _ in range(3):
        after = {}
        for (x, w), p in law.items():
            for eighth, sign, k, noise in product(range(8), (-1, 1), range(3), (-1, 0, 0, 1)):
                key = (eighth < 2 + 2 * (x > 0)) + 2 * (eighth == 7) + k + noise, w + sign
                after[key] = after.get(key, 0) + p / 192
        law = after
    paths = Paths(Mixed(), (0, 0), 10_000)
    for t in (1, 2, 3):
        paths.step(t)
    for value in range(-4, 9):
        expected = sum(p for (x, w), p in law.items() if x + w == value)
        found = paths.chance[Mixed().observe(paths.state)["X"] == value].sum()
        assert math.isclose(found, expected, abs_tol=1e-14)


@pytest.mark.parametrize(("dynamic", "calls"), [(Fresh(), 100), (Mixed(), 20)])
def test_no_law_is_listed_for_a_continuous_draw_or_past_the_limit(dynamic, calls):
    with pytest.raises(NoLawError):
        Paths(dynamic, (0, 0), calls).step(1)


@pytest.mark.parametrize("dynamic", [Fresh(), Family(Fresh, scale=(0.5, 1))])
@pytest.mark.parametrize("event", ["last", "uniform", "always", "mean"])
def test_a_tight_bound_needs_no_control_and_a_loose_one_does(dynamic, event):
    unit, size = 0.5 if event == "mean" else 1, {"sure": 9, "runs": 2048}
    tight = judged(Bound(str(1.5 * unit), event=event), dynamic, 2, **size)
    assert tight.printed.verdict == "supported" and "could have failed" in tight.summary
    assert f"same runs refute the bound with the constant {0.75 * unit}" in tight.summary
    loose = judged(Bound(str(2.5 * unit), event=event), dynamic, 2, **size)
    assert loose.printed.verdict == "inconclusive" and "give the Study a `control`" in loose.summary


@pytest.mark.parametrize("dynamic", [Fresh(0, 0.7), Family(Fresh, scale=0, shift=[0.6, 0.7])])
def test_a_quantity_that_never_varies_gets_no_false_variant(dynamic):
    result = judged(last(1), dynamic, 3)
    assert result.printed.verdict == "inconclusive" and "runs are alike" in result.summary


def test_a_control_that_did_not_fail_is_not_overruled():
    assert judged(last(1.5), Fresh(), 2, control=Fresh()).printed.verdict == "inconclusive"


@dataclass
class TwoCoins(CompiledDynamic):
    """Compiled, each sum of two comparisons counts to 2. NumPy's own would stop at 1."""

    by_sign: bool

    def start(self):
        return {"X": 0}

    def step(self, s, draw, t):
        if self.by_sign:
            s.X = (draw.integers(20) < 1) + (draw.integers(20) < 1)
        else:
            s.X = (draw.uniform() < 0.05) + (draw.uniform() < 0.05)


@pytest.mark.parametrize("by_sign", [False, True])
def test_the_law_is_that_of_the_step_that_is_simulated(by_sign):
    result = judged(Bound("0.098", event="mean"), TwoCoins(by_sign), 1, sure=2)  # The mean is 0.1.
    assert result.printed.verdict == "refuted" and sampled(result)[0].is_exact != by_sign


@dataclass
class Coins(Fresh):
    """Heads have the chance 0.1, and from t = 70 on 0.104."""

    def step(self, state, streams, t):
        state["X"] = self.scale * (streams.uniform() < (0.1 if t < 70 else 0.104))


def test_a_tie_in_the_first_steps_does_not_end_the_ladder():
    assert judged(Bound("0.5", event="each"), Coins(), 70).printed.verdict == "refuted"


def test_values_that_tie_are_not_taken_for_a_chance_that_does():
    result = judged(last(0.3), Coins(0.3), 1, deltas=[0.05])
    assert "meet the bound to within rounding" in result.summary


@pytest.mark.parametrize("shift", [-2, -0.5])
@pytest.mark.parametrize("side", ["upper", "lower"])
@pytest.mark.parametrize(("room", "verdict"), [(0.006, "supported"), (-0.006, "refuted")])
def test_a_mean_bound_that_is_zero_or_negative_gets_more_runs(shift, side, room, verdict):
    sign = 1 if side == "upper" else -1
    fields = {"sure": shift + 1, "least": shift, "control": Fresh(0.1, shift + 0.45 + 0.4 * sign)}
    bound = Bound(str(shift + 0.5), event="mean", side=side)
    dynamic = Fresh(1 - 2 * abs(room), shift + abs(room) - sign * room)
    assert judged(bound, dynamic, 1, **fields).printed.verdict == verdict


def test_no_more_runs_are_advised_than_can_be_stored():
    summary = judged(last(0.9), Fresh(), 1).summary
    assert "write budget=" in summary and "runs=" not in summary
