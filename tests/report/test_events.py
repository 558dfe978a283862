"""Each event is worded for what it is, wherever a result is shown."""

import re

import numpy as np
import pytest

from tailaudit import Bound, Paper, SteppedDynamic, Study, judge
from tailaudit.audit.result import ClaimResult
from tailaudit.report.brief import brief
from tailaudit.report.errata import letter
from tailaudit.report.markdown import markdown
from tailaudit.report.refutation import witnesses
from tailaudit.report.table import audit_row
from tailaudit.report.text import describe


class Walk(SteppedDynamic):
    def __init__(self, drift=0):
        self.drift = drift

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] += streams.signs()[0] + self.drift

    def observe(self, state):
        return state


@pytest.fixture(scope="module")
def results():
    claims = {
        "true": Bound("2*t", event="always"),  # The walk reaches t, and no more.
        "false": Bound("0.9*t", event="always"),
        "each": Bound("sqrt(2*T*log(1/delta))", event="each"),
        "last": Bound("0.1*sqrt(T*log(1/delta))", event="last"),
    }
    study = Study(dynamic=Walk(), control=Walk(3), claims=claims, horizon=20, deltas=[0.1])
    found = judge(study, scale="quick")
    return {
        name: ClaimResult.model_validate({k: v for k, v in result.items() if k != "outdated"})
        for name, result in found.items()
    }


@pytest.mark.parametrize(("name", "verdict"), [("true", "supported"), ("false", "refuted")])
def test_a_bound_on_every_path_is_given_no_delta(results, name, verdict):
    result = results[name]
    assert result.printed.verdict == verdict
    cited = result.marked().model_copy(update={"paper": Paper(title="P")})
    errata = markdown(letter([cited], result.settings))
    for text in (brief(result), describe(result), errata):
        assert not re.search(r"delta\s+=", text)
    assert audit_row(result)["delta"] is None
    assert "control: refuted" in describe(result)


def test_one_crossing_is_a_witness_and_none_is_no_proof(results):
    (witness,) = witnesses(results["false"].printed.evidence)
    assert witness.endswith("and no path may.")
    assert "can miss a rare path" in results["true"].summary
    assert "the constant 1.01 would pass in place of 2." in results["true"].summary


def test_a_result_says_which_steps_were_judged(results):
    assert "each step on its own" in brief(results["each"])
    assert "the horizon alone" in brief(results["last"])
    assert "cross the bound at t = 20" in results["last"].summary
