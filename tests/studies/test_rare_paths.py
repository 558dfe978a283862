"""A bound that holds always, against paths that plain runs would never show."""

from dataclasses import dataclass

import numpy as np
import pytest
from walks import CompiledWalk, Walk, judged, sampled

from tailaudit import Bound, Family, SteppedDynamic


@dataclass
class Glitch(SteppedDynamic):
    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = (u := streams.uniform()) + 5 * (u < 1e-10)

    def observe(self, state):
        return state


@pytest.mark.parametrize("dynamic", [Walk(), CompiledWalk(), Family(Walk, p=(0.3, 0.5))])
@pytest.mark.parametrize("side", ["upper", "lower"])
def test_splitting_finds_a_path_of_chance_below_1e_20(dynamic, side):
    bound = Bound("95" if side == "upper" else "-95", event="always", side=side)
    result = judged(bound, dynamic, 100, runs=256)
    (path,) = (item for item in result.printed.evidence if item.kind == "path")
    assert result.printed.verdict == "refuted" and not any(t.violations for t in sampled(result))
    assert result.counterexample.step == path.step >= 96 and "would pass" not in result.summary


def test_forcing_finds_a_path_that_one_draw_decides():
    result = judged(Bound("1.5", event="always"), Glitch(), 20)
    assert result.printed.verdict == "refuted" and "X is 5 at" in result.summary


def test_a_path_that_only_meets_the_bound_does_not_refute():
    result = judged(Bound("t", event="always"), Walk(), 60)
    assert result.printed.verdict == "supported" and "no search for a rare path" in result.summary


@dataclass
class Cancelling(Glitch):
    """Each ratio is below 1 for every u, and not in floating point."""

    order: int

    def step(self, state, streams, t):
        u = 0.7 * streams.uniform() + 1e-100
        state["X"] = np.log(1 + u) / u if self.order == 1 else 1.9 * (1 - np.cos(u)) / u**2


@pytest.mark.parametrize("order", [1, 2])
def test_rounding_that_an_extreme_draw_magnifies_does_not_refute(order):
    result = judged(Bound("1", event="always"), Cancelling(order), 1)
    assert result.printed.verdict == "inconclusive" and "may be rounding" in result.summary
