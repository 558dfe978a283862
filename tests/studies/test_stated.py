"""Published theorems, each in a study of at most 30 lines, beside a false form of it."""

from dataclasses import replace
from pathlib import Path

import pytest
from judging import results_of
from scipy.stats import kstwo

from tailaudit import Bound, Family
from tailaudit.pipeline.studies.load import load_study

STATED, EXAMPLES = Path(__file__).with_name("stated"), Path(__file__).parents[2] / "examples"
DKW, ELIMINATION = EXAMPLES / "dkw.py", EXAMPLES / "elimination.py"


def verdicts(results):
    return {name: result.printed.verdict for name, result in results.items()}


@pytest.mark.parametrize("path", [*sorted(STATED.glob("*.py")), DKW, ELIMINATION], ids=str)
def test_each_is_short(path):
    assert len(path.read_text().splitlines()) <= 30


@pytest.mark.parametrize("name", ["khintchine", "online_descent", "nonconvex"])
def test_the_true_form_is_supported_and_the_false_one_refuted(name):
    assert verdicts(results_of(STATED / f"{name}.py")) == {"true": "supported", "false": "refuted"}


def test_massarts_constant_is_decided_without_being_asked():
    results = results_of(replace(load_study(DKW).study, deep_deltas=[]))
    assert verdicts(results) == {"massart": "supported", "one-sided": "refuted"}
    massart = results["massart"]
    test = next(
        e for e in massart.printed.evidence if e.kind == "tail" and e.parameters["n"] == 100
    )
    assert test.lower < kstwo.sf(0.16276, 100) < test.upper < 0.01  # sqrt(log(200)/200)
    assert test.runs == 8192 * 4**test.rung > 8192
    for text in (massart.title, massart.summary, massart.printed.statement, massart.printed.latex):
        assert not any(time in text for time in ("t = ", "T = ", "_t", "step"))


def test_successive_elimination_is_correct_and_stops_in_time():
    study = replace(load_study(ELIMINATION).study, runs=2048)
    assert verdicts(results_of(study)) == {"correct": "supported", "rounds": "supported"}


def test_elimination_needs_its_width_and_its_squared_gap():
    study = replace(load_study(ELIMINATION).study, runs=2048, control=None)
    linear = Bound(study.horizon.replace("32/gap^2*", "8/gap*"), quantity="t", stop="done")
    hasty = Family(study.dynamic.make, gap=(0.15, 0.5), width=0.25)
    assert verdicts(results_of(replace(study, claims={"a": linear}))) == {"a": "refuted"}
    correct = {"a": study.claims["correct"]}
    assert verdicts(results_of(replace(study, dynamic=hasty, claims=correct))) == {"a": "refuted"}
