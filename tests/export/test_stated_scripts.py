"""Refutations of lower bounds, at stops and on rare paths: verified, exported and drawn."""

from pathlib import Path

import pytest
from judging import results_of

from tailaudit.checks.verify import verify_result
from tailaudit.export.script import script_for
from tailaudit.export.trial_run import reproduces
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.pipeline.studies.load import forget, load_study

SOURCE = """
import numpy as np
from tailaudit import *

class Walk(SteppedDynamic):
    def __init__(self, edge=4): self.edge = edge
    def init(self, runs): return {"X": np.zeros(runs)}
    def step(self, state, streams, t): state["X"] += streams.signs(60)[55] + 0 * streams.normal()
    def observe(self, state): return {"X": state["X"], "done": abs(state["X"]) >= self.edge}

class Rising(Walk):
    def __init__(self, p): self.p, self.edge = p, 9
    def step(self, state, streams, t): state["X"] = 1.0 * (streams.integers(1000) < self.p + t // 2)

class Compiled(CompiledDynamic):
    observed = ("X", "done", "steps")
    def start(self): return {"X": 0, "done": 0, "steps": 0}
    def step(self, state, draw, t):
        state.X += draw.signs(3)[2] * draw.sign()
        state.done, state.steps = abs(state.X) >= 4, t
"""
CASES = {
    "lower tail": ("Walk()", 30, '"-sqrt(T)/2", event="last", side="lower"'),
    "lower mean": ("Walk()", 30, '"sin(1)*t/3", event="mean", side="lower"'),
    "at the stop": ("Walk()", 60, '"t/9", stop="done"'),
    "still going": ("Walk()", 20, '"20", stop="done", quantity="t"'),
    "a count": ("Compiled()", 22, '"20", stop="done", quantity="steps"'),
    "a mean time": ("Compiled()", 40, '"9", stop="done", quantity="t", event="mean"'),
    "a horizon": (
        "Family(Walk, edge=[9])",
        '"edge/delta"',
        '"4", event="uniform", first_step="edge"',
    ),
    "a further rung": ("Walk()", 9, '"4 + 0*T", event="last", given="delta < 0.083"'),
    "a sampled path": ("Walk()", 30, '"12", event="always"'),
    "a path at a stop": ("Compiled()", 30, '"3", event="always", stop="done"'),
    "a rare path": ("Walk()", 50, '"45", event="always"'),
    "a path past a ceil": ("Walk()", 40, '"34 + ceil(log(125)/log(5))", event="always"'),
    "a rare compiled path": ("Compiled()", 50, '"-45", event="always", side="lower"'),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    forget()


def refuted(case):
    dynamic, horizon, bound = CASES.get(case, case)
    edges = 'sure="t", least="-t", ' * (case == "lower mean")
    Path("studies/mine.py").write_text(
        f"{SOURCE}\nSTUDY = Study(dynamic={dynamic}, horizon={horizon}, runs=2048, {edges}"
        f'deltas=[0.08], deep_deltas=[], claims={{"a": Bound({bound})}})'
    )
    result = results_of("studies/mine.py", delta=0.5)["a"]
    assert result.printed.verdict == "refuted"
    return result


def failed_checks(result):
    return [found for found in verify_result(result, find_claim("mine-a")) if not found.passed]


def with_first(result, kind, **changed):
    evidence = list(result.printed.evidence)
    index = next(i for i, item in enumerate(evidence) if item.kind == kind)
    evidence[index] = evidence[index].model_copy(update=changed)
    return result.model_copy(
        update={"printed": result.printed.model_copy(update={"evidence": evidence})}
    )


@pytest.mark.parametrize("case", CASES)
def test_a_refutation_is_verified_and_its_script_refutes_again(case):
    result = refuted(case)
    assert not failed_checks(result)
    script = script_for(result, load_study(Path("studies/mine.py")))
    assert ("judge_path" in script.text) == ("path" in case)
    assert reproduces(script.text, script.own_modules)


def test_a_law_that_was_followed_part_of_the_way_is_verified():
    result = refuted(("Family(Rising, p=[74, 75, 76])", 30, '"0.5", event="each"'))
    assert any(0 < (getattr(e, "exact_to", 0) or 0) < 30 for e in result.printed.evidence)
    assert not failed_checks(result)


def test_a_forged_path_fails():
    assert failed_checks(with_first(refuted("a rare path"), "path", seeds={0: "12" * 32}))


def test_a_forged_rung_or_law_fails():
    result = refuted("a further rung")
    assert result.printed.evidence[0].rung
    assert failed_checks(with_first(result, "tail", rung=0))
    assert failed_checks(with_first(result, "tail", is_exact=True, exact_to=9))
