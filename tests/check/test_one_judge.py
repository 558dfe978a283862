"""One set of runs gets one verdict and one count, by whichever route it reaches the tally."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

from tailaudit import Bound, Family, Study, judge
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.verdict import decide
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.runs import checkpoints
from tailaudit.simulation.streams import Streams

RUNS, T, DELTA, ALPHA = 600, 120, 0.1, 1e-6
STEPS = np.arange(1, T + 1)
STUDY = f"""
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study

class Walk(SteppedDynamic):
    def __init__(self, drift=0):
        self.drift = drift

    def init(self, runs):
        return {{"sum": np.zeros(runs)}}

    def step(self, state, streams, t):
        state["sum"] += 2 * streams.uniform() - 1 + self.drift

    def observe(self, state):
        return {{"X": np.abs(state["sum"])}}

claims = {{"a": Bound("t", event="each")}}
STUDY = Study(dynamic=Walk(), control=Walk(1), horizon={T}, claims=claims)
"""
# Each bound dips at a step that ends no window, so the windows alone cannot count its crossings.
DIP = max(set(STEPS) - set(checkpoints(T)))
SHAPE = np.sqrt(STEPS) * np.where(STEPS == DIP, 0.8, 1)
FORMULA = f"sqrt(T)*min(1, 0.8 + abs(T - {DIP}))"


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """Every route draws from the same streams, whatever it calls them."""
    for_runs = Streams.for_runs
    monkeypatch.setattr(Streams, "for_runs", lambda _seed, _name, *runs: for_runs(0, "one", *runs))
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    Path("studies/walk.py").write_text(STUDY)
    streams = for_runs(0, "one", 0, RUNS)
    paths = np.abs(np.cumsum([2 * streams.uniform() - 1 for _ in STEPS], axis=0)).T
    np.save("runs.npy", paths)
    return paths


def crossing(paths, event, constant):
    """`[run, event]`, by brute force."""
    above = paths > constant * SHAPE
    return {"last": above[:, -1:], "each": above}.get(event, above.any(axis=1, keepdims=True))


def expected(paths, event, constant):
    """The verdict and the count, from the binomial law itself."""
    above = crossing(paths, event, constant)
    count = above.sum(axis=0).max()
    if event == "always":
        return "refuted" if count else "supported", count
    if binom.sf(count - 1, RUNS, DELTA) < ALPHA / above.shape[1]:
        return "refuted", count
    return "supported" if binom.cdf(count, RUNS, DELTA) < ALPHA else "inconclusive", count


def constant_for(paths, event, crossings):
    """One with which exactly so many runs cross, at the worst step."""
    levels = paths / SHAPE
    levels = {"last": levels[:, -1:], "each": levels}.get(event, levels.max(axis=1, keepdims=True))
    ordered = np.sort(levels, axis=0).max(axis=1)
    above = ordered[-crossings] if crossings else 1.001 * ordered[-1]
    return round(float(above + ordered[-crossings - 1]) / 2, 8)


def of_study(bound, **about):
    study = Study(claims={"a": bound}, deltas=[DELTA], deep_deltas=[], budget=0, **about)
    result = judge(study)["a"]["printed"]
    test = next(e for e in result["evidence"] if not e["is_control"])
    # A study may go on to a path that is rarer than any among these runs.
    sampled = [TailTest(**e) for e in result["evidence"] if e["kind"] == "tail"]
    return decide(sampled), test["violations"], test["possible_violations"], test["event"]


# The near calls are the most crossings that still support a bound, and one more.
PASSING = int(np.flatnonzero(binom.cdf(np.arange(RUNS), RUNS, DELTA) < ALPHA)[-1])
CHANCES = {2: "supported", PASSING: "supported", PASSING + 1: "inconclusive", 300: "refuted"}
CASES = [(event, *case) for event in ("last", "each", "uniform") for case in CHANCES.items()]
CASES += [("always", 0, "supported"), ("always", 1, "refuted"), ("always", 300, "refuted")]


@pytest.mark.parametrize(("event", "count", "verdict"), CASES)
def test_every_route_gives_one_verdict_and_one_count(paths, tailaudit, event, count, verdict):
    constant = constant_for(paths, event, count)
    assert expected(paths, event, constant) == (verdict, count)
    formula = f"{constant}*{FORMULA if event in ('last', 'each') else FORMULA.replace('T', 't')}"
    bound, exact = Bound(formula, event=event), (verdict, count, count, event)
    exec(STUDY, study := {})
    walk, size = study["Walk"], {"horizon": T, "runs": RUNS}

    assert of_study(bound, dynamic=walk(), control=walk(1), **size) == exact
    assert of_study(bound, dynamic=Family(walk), control=Family(walk, drift=1), **size) == exact

    # Stored windows are replayed only where that could change the verdict.
    control = Experiment("control", lambda: walk(1), T, RUNS, is_control=True)
    stored = of_study(bound, experiments=lambda _: [Experiment("walk", walk, T, RUNS), control])
    assert stored[0] == verdict and stored[1] <= count <= stored[2]
    assert verdict != "inconclusive" or stored == exact

    claim = ["--bound", formula, "--event", event, *["--delta", DELTA] * (event != "always")]
    at_horizon = ["--from", T] * (event == "last")
    for source in (["runs.npy"], ["--dynamic", "walk", "--runs", RUNS, *at_horizon]):
        found = json.loads(tailaudit("check", *source, *claim, "--json").out)
        keys = "verdict", "violations", "possible_violations", "judged_as"
        assert tuple(map(found.get, keys)) == exact
        column = found["step"] - 1 if event == "each" else 0
        violating = np.flatnonzero(crossing(paths, event, constant)[:, column])
        assert found["violating_runs"] == violating.tolist()


def test_each_result_says_what_last_meant(paths, tailaudit):
    # It holds at T with room to spare, and is far too small at earlier steps.
    formula = f"30*(T/{T})^2"
    claim = ["--bound", formula, "--event", "last", "--delta", DELTA]
    for source, verdict, meaning, words in (
        (["runs.npy"], "supported", "last", f"X_T > bound at T = {T} alone"),
        (["--dynamic", "walk"], "refuted", "each", f"X_t > bound for each t up to t = {T}"),
    ):
        found = json.loads(tailaudit("check", *source, *claim, "--json").out)
        assert (found["verdict"], found["event"], found["judged_as"]) == (verdict, "last", meaning)
        assert words in tailaudit("check", *source, *claim).out
