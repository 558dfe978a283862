"""Ranges of whole numbers, from the search to the verdict and its replay."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from judging import results_of

from tailaudit import Bound, Family, InputError, SteppedDynamic, Study, Whole
from tailaudit.audit.study import StudyFile
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.verify import verify_result

ONE = Bound("1", event="last")


@dataclass
class Uniform(SteppedDynamic):
    """X is uniform up to `top` t^`power`, afresh at each step."""

    top: float
    power: int = 0

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = self.top * t**self.power * streams.uniform()

    def observe(self, state):
        return state


def study(top, d, bound=ONE, seen=None, assume=None, **fields):
    def make(d):
        assert type(d) is int
        (set() if seen is None else seen).add(d)
        return Uniform(top(d))

    fields = {"horizon": 2, "runs": 1024, "deltas": [0.1], "deep_deltas": []} | fields
    family, control = Family(make, assume, d=d), Family(lambda d: Uniform(9, power=1), d=1)
    return Study(dynamic=family, control=control, claims={"a": bound}, **fields)


def judged(*given, **fields):
    return results_of(study(*given, **fields), scale="quick")["a"]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-7, 9), (3, 1000), (1, 10**12)])
def test_only_whole_numbers_are_tried_and_both_ends_are(low, high):
    seen = set()
    result = judged(lambda d: 0.5, Whole(low, high), seen=seen, deep_deltas=[1e-3])
    assert result.printed.verdict == "supported" and "whole d in" in result.printed.statement
    assert (min(seen), max(seen)) == (low, high)


def test_every_number_of_a_short_range_is_tried_unless_it_is_assumed_away():
    seen = set()
    judged(lambda d: 0.5, Whole(1, 30), seen=seen, assume="d != 7")
    assert seen == set(range(1, 31)) - {7}


@pytest.mark.parametrize(
    ("fails", "high"),
    [(lambda d: d == 8, 12), (lambda d: d == 23, 30), (lambda d: d > 9000, 10**4)],
)
def test_a_failure_at_one_number_or_only_at_large_ones_is_refuted(fails, high):
    result = judged(lambda d: 2 if fails(d) else 0.5, Whole(1, high))
    assert result.printed.verdict == "refuted" and fails(result.counterexample.parameters["d"])


@pytest.mark.parametrize("high", [8, 1000])
@pytest.mark.parametrize(("formula", "verdict"), [("C", "inconclusive"), ("C*d", "supported")])
def test_a_constant_that_grows_with_a_whole_parameter_is_not_supported(high, formula, verdict):
    bound = Bound(formula, event="last", constants={"C": None})
    result = judged(float, Whole(1, high), bound, horizon=100)
    assert result.printed.verdict == verdict
    assert ("grows like d^1" in result.summary) == (verdict == "inconclusive")


@pytest.mark.parametrize(("d", "passes"), [(12, True), (12.0, True), (11.5, False), (13, False)])
def test_verify_takes_only_a_whole_number_of_the_range(d, passes):
    given = study(lambda d: 2 if d > 11 else 0.5, Whole(1, 12))
    result = results_of(given, scale="quick")["a"]
    edited = result.model_validate_json(result.model_dump_json().replace('"d":12', f'"d":{d}'))
    (claim,) = study_claims(StudyFile(Path("study"), "study", given))
    finding = verify_result(edited, claim)[0]
    assert finding.passed == passes and ("outside the family" in finding.detail) != passes


@pytest.mark.parametrize(
    ("ends", "cause"),
    [
        ((1, 2.5), "whole numbers"),
        ((3, 1), "empty"),
        ((1, np.inf), "no range"),
        (("1", 2), "no range"),
    ],
)
def test_a_range_that_is_not_one_of_whole_numbers_is_refused(ends, cause):
    with pytest.raises(InputError, match=cause):
        Family(Uniform, top=Whole(*ends))
