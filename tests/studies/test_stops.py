"""Bounds with `stop=`, against the gambler's ruin and other stopping times of known law."""

from dataclasses import dataclass

import numpy as np
import pytest
from walks import CompiledWalk, Fresh, Walk, judged, sampled

from tailaudit import Bound, Family, SteppedDynamic
from tailaudit.base.errors import InputError

CORRECT = Bound("0", quantity="wrong", stop="done")


@dataclass
class Naive(SteppedDynamic):
    """It answers after log(1/delta) / (20 gap^2) samples, and errs about 40% of the time."""

    gap: float
    delta: float

    def init(self, runs):
        return {"S": np.zeros(runs), "done": np.zeros(runs)}

    def step(self, state, streams, t):
        state["S"] += self.gap + np.sqrt(2) * streams.normal()
        state["done"][:] = t >= np.log(1 / self.delta) / (20 * self.gap**2)

    def observe(self, state):
        return {"X": state["done"] * (state["S"] < 0), "done": state["done"]}


@dataclass
class Trials(SteppedDynamic):
    """It stops with chance p at each step. X counts two a step, less `refund` at the stop."""

    p: float
    refund: float = 0

    def init(self, runs):
        return {"X": np.zeros(runs), "done": np.zeros(runs, bool)}

    def step(self, state, streams, t):
        assert not state["done"].any(), "a run that has stopped takes no step"
        state["done"] = streams.uniform() < self.p
        state["X"] += 2 - self.refund * state["done"]

    def observe(self, state):
        return state | {"answer": np.where(state["done"], 1.0, np.nan)}


@pytest.mark.parametrize("kind", [Walk, CompiledWalk])
@pytest.mark.parametrize(("edge", "verdict"), [(2, "refuted"), (8, "supported")])
def test_a_run_is_judged_where_it_stops(kind, edge, verdict):
    result = judged(CORRECT, kind(0.6, edge), 1000, control=kind(0.4, edge))
    (test,) = sampled(result)
    assert result.printed.verdict == verdict
    assert test.lower < 1 / (1 + 1.5**edge) < test.upper and test.unstopped == 0


def test_both_kinds_of_step_stop_alike():
    bound = Bound("30", quantity="steps", stop="done")
    plain, compiled = (sampled(judged(bound, kind(0.6, 8), 40)) for kind in (Walk, CompiledWalk))
    assert plain == compiled and plain[0].is_count and plain[0].unstopped > 0


@pytest.mark.parametrize("event", ["last", "each", "uniform"])
@pytest.mark.parametrize(("horizon", "verdict"), [(200, "inconclusive"), (300, "refuted")])
def test_runs_that_decided_nothing_support_nothing(event, horizon, verdict):
    family, bound = Family(Naive, gap=0.02), Bound("0", event=event, stop="done")  # 288 samples
    result = judged(bound, family, horizon, control=Family(Naive, gap=-0.5), runs=512, sure=1)
    assert result.printed.verdict == verdict
    assert ("512 of 512 runs that had not stopped" in result.summary) == (horizon == 200)


def test_a_search_does_not_pass_over_the_instances_that_never_stop():
    result = judged(
        CORRECT, Family(Walk, p=0.9, edge=(3, 300)), 100, control=Walk(0.1, 3), runs=512
    )
    assert result.printed.verdict == "inconclusive" and "longer `horizon`" in result.summary


@pytest.mark.parametrize(("quantity", "unit"), [("t", 1), ("X", 2)])
@pytest.mark.parametrize(("steps", "verdict"), [(15, "refuted"), (30, "supported")])
def test_a_run_still_going_past_a_bound_on_its_time_has_crossed(quantity, unit, steps, verdict):
    result = judged(
        Bound(str(unit * steps), quantity=quantity, stop="done"), Trials(0.1), steps + 1
    )
    (test,) = sampled(result)
    assert result.printed.verdict == verdict
    assert test.lower < 0.9**steps < test.upper and test.violations == test.possible_violations


def test_a_run_still_going_short_of_the_bound_is_doubtful():
    result = judged(Bound("15", quantity="t", stop="done"), Trials(0.1), 10)
    assert result.printed.verdict == "inconclusive" and sampled(result)[0].violations == 0


def test_a_quantity_that_falls_at_the_stop_is_no_count():
    result = judged(Bound("5", stop="done"), Trials(0.01, refund=1e6), 50)
    assert result.printed.verdict == "inconclusive" and sampled(result)[0].violations == 0


def test_the_quantity_may_be_undefined_until_the_stop():
    result = judged(Bound("0.5", quantity="answer", stop="done"), Trials(0.5), 40)
    assert result.printed.verdict == "refuted"


@pytest.mark.parametrize(("formula", "verdict"), [("2*t", "supported"), ("2*t - 1", "refuted")])
def test_t_in_the_formula_is_each_runs_own_stop(formula, verdict):
    result = judged(Bound(formula, event="always", stop="done"), Trials(0.5), 60)
    assert result.printed.verdict == verdict and "t = tau" in result.printed.statement


@pytest.mark.parametrize(("formula", "verdict"), [("2", "supported"), ("10", "refuted")])
def test_a_lower_bound_on_the_time_is_met_by_runs_still_going(formula, verdict):
    bound = Bound(formula, quantity="t", stop="done", side="lower")
    result = judged(bound, Trials(0.05), 20)
    (test,) = sampled(result)
    assert result.printed.verdict == verdict
    assert test.lower < 1 - 0.95 ** (int(formula) - 1) < test.upper


def test_a_mean_at_the_stop():
    time = Bound("20", quantity="t", stop="done", event="mean")  # By Wald's identity it is 25.
    assert judged(time, Walk(edge=5), 60).printed.verdict == "refuted"
    place = Bound("0.5", stop="done", event="mean")  # It is 0.
    edges = {"sure": 5, "least": -5, "control": Walk(0.9, 5)}
    assert judged(place, Walk(edge=5), 400, **edges).printed.verdict == "supported"
    assert judged(place, Walk(edge=5), 20, **edges, budget=0).printed.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        (lambda: Bound("1", stop="done", first_step=3), "has no first_step"),
        (lambda: Bound("1", stop="finished"), 'must return {"finished"'),
        (lambda: Bound("C", stop="X", constants={"C": None}), "give its constant a value"),
        (lambda: Bound("t", stop="X", event="mean"), "without t"),
        (lambda: Bound("1", stop=True), "stop must be one text"),
    ],
)
def test_what_cannot_be_judged_at_a_stop_is_refused(bound, cause):
    with pytest.raises(InputError, match=cause):
        judged(bound(), Fresh(), 10)


def test_what_holds_surely_up_to_the_horizon_says_nothing_of_a_later_stop():
    result = judged(Bound("300", stop="done"), Trials(0.001), 100, sure="2*t")
    assert result.printed.verdict == "inconclusive" and "longer `horizon`" in result.summary
