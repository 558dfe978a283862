"""A study whose step calls `draw.gradient` is judged on each function, and the hardest decides."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tailaudit import Bound, CompiledDynamic, Family, InputError, Study, judge
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.study import StudyFile
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.export.script import script_for
from tailaudit.pipeline.studies.load import load_study
from tailaudit.pipeline.studies.shorthand import StudyPart
from tailaudit.simulation.runner import simulate

# A step multiplies w by 1 - rate * curvature, and adds at most 0.01.
# At rate 0.8 that is 0.2 where the function is flat and -1.4 where it is steep: any flat side
# contracts two steps by 0.28, so only "steep" diverges.
# At rate 0.25 it is 0.75 or 0.25.
SOURCE = """
from tailaudit import Bound, CompiledDynamic, Study

class Descent(CompiledDynamic):
    def __init__(self, rate, mirror=1.0): self.rate, self.mirror = rate, mirror
    def start(self): return {"w": 1, "X": 1}
    def step(self, state, draw, t):
        state.w -= self.rate * draw.gradient(state.w, 1, 3)
        state.w = self.mirror * state.w + draw.bounded(0.01, variance=5e-5)
        state.X = abs(state.w)

STUDY = Study(
    dynamic=Descent(0.8), control=Descent(-1.0), horizon=10, runs=256, deltas=[0.1], deep_deltas=[],
    claims={"a": Bound("2", event="uniform"), "mean": Bound("2", event="mean")},
)
"""
SIZES = {"horizon": 10, "runs": 256, "deltas": [0.1], "deep_deltas": []}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    Path("studies/mine.py").write_text(SOURCE)
    return load_study(Path("studies/mine.py"))


@pytest.fixture
def descent(file):
    return type(file.study.dynamic)


def failing(result):
    tests = (test for test in result["printed"]["evidence"] if test.get("is_control") is False)
    return {test["parameters"]["function"] for test in tests if test["lower"] > test["delta"]}


def test_an_unstable_step_is_refuted_on_the_steep_function_and_by_its_script(file):
    results = judge(file.study)
    assert failing(results["a"]) == {"steep"}
    for result in results.values():
        assert result["printed"]["verdict"] == "refuted"
        assert result["counterexample"]["parameters"] == {"function": "steep"}
    del results["a"]["outdated"]
    Path("a.py").write_text(script_for(ClaimResult.model_validate(results["a"]), file).text)
    done = subprocess.run([sys.executable, "-I", "a.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")


def test_slow_progress_is_refuted_on_the_flat_function_and_a_true_bound_names_all(descent):
    # The mirror makes w visit both sides. The noise adds at most 0.01/(1 - 0.75) in all, and after
    # four steps w is 0.75^4 = 0.316 if flat, and at most (0.75 * 0.25)^2 = 0.035 otherwise.
    claims = {
        "fast": Bound("0.2", event="last", first_step=4),
        "true": Bound("0.75^t + 0.05", event="uniform"),
    }
    study = Study(dynamic=descent(0.25, -1.0), control=descent(-1.0), claims=claims, **SIZES)
    fast, true = judge(study).values()
    assert (fast["printed"]["verdict"], failing(fast)) == ("refuted", {"flat"})
    assert fast["counterexample"]["parameters"] == {"function": "flat"}
    assert true["printed"]["verdict"] == "supported"
    assert "function in {flat, steep, steep-left, steep-right}" in true["printed"]["statement"]


def bound_on(dynamic, given=""):
    study = Study(dynamic=dynamic, claims={"a": Bound("2", event="uniform", given=given)}, **SIZES)
    return StudyBound(StudyFile(Path("mine"), "mine", study), "a")


class OwnGradient(CompiledDynamic):
    def start(self):
        return {"X": 1}

    def gradient(self, x):
        return 2 * x

    def step(self, state, draw, t):
        state.X -= self.gradient(state.X) / t + draw.sign()


def test_a_users_own_gradient_changes_nothing():
    bound = bound_on(dynamic := OwnGradient())
    assert bound.is_plain
    assert bound.study.dynamic is dynamic
    assert bound.family.function_parameter is None


def test_a_family_keeps_its_own_parameter_called_function(descent):
    def make(function, rate):
        return descent(rate) if function == "any" else OwnGradient()

    bound = bound_on(Family(make, function=["own", "any"], rate=(0, 1)), given="rate < 0.5")
    assert bound.family.function_parameter == "gradient_function"
    assert len(list(bound.family.cells())) == 8
    assert StudyBound(bound.file, "a").family.names == bound.family.names
    own = bound.unopposed_family
    assert (own.names, own.function_parameter) == (["function", "rate"], None)
    assert isinstance(own.build(own.member({"function": "any", "rate": 0.1}, 10, 0.1)), descent)
    assert not own.admits(own.member({"function": "any", "rate": 0.9}, 10, 0.1))


def test_commands_that_take_one_dynamic_get_the_functions_as_instances(file):
    algorithm = StudyPart("mine", Settings(), file).algorithm
    with pytest.raises(InputError, match="--instance: mine has flat, steep, steep-left, steep-r"):
        algorithm.instance(None, 10, 0.1)
    for name, expected in {"flat": 0.2, "steep": 1.4}.items():
        dynamic = algorithm.instance(name, 10, 0.1).dynamic
        runs = simulate(dynamic, np.array([1]), range(4), seed=0, name="one")
        assert runs.values["X"] == pytest.approx(expected, abs=0.011)


def test_an_overflow_on_a_steep_function_refutes_and_is_no_mistake(file):
    """Where it is steep, a step multiplies w by -2.9, which overflows before step 700."""
    unstable, claims = type(file.study.dynamic)(1.3), {"a": Bound("2", event="uniform")}
    result = judge(Study(dynamic=unstable, claims=claims, **SIZES | {"horizon": 800}))["a"]
    assert result["counterexample"]["parameters"]["function"].startswith("steep")


def test_a_dataclass_on_another_function_has_another_fingerprint():
    @dataclass
    class Own(CompiledDynamic):
        start = step = print

    assert object_fingerprint(Own().on_function("steep")) != object_fingerprint(Own())
