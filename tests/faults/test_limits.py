"""What is past a limit is refused in one line, with its cost; the full scale is within them."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json
from tailaudit.papers.chou2022.dice.claim import dice_experiment
from tailaudit.papers.chou2022.dice.dynamic import Dice
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.pipeline.jobs import Plan
from tailaudit.simulation.limits import WORKFLOW, Request, TooLargeError
from tailaudit.tails.scripting import sample

TAIL = ["tail", "sgd", "--instance", "coin", "--threshold", "1"]
CHECK = ["check", "--dynamic", "sgd", "--bound", "1/t", "--delta", "0.1", "--event", "last"]
WIDE_STUDY = """
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study

class Still(SteppedDynamic):
    def init(self, runs):
        return {{"w": np.zeros(({dimension}, runs))}}

    def step(self, state, streams, t):
        raise AssertionError("it should have been refused before any step")

    def observe(self, state):
        return {{"X": state["w"][0]}}

STUDY = Study(
    dynamic=Still(), control=Still(), horizon={horizon}, claims={{"a": Bound("1", event="last")}}
)
"""


def refusal(outcome):
    (line,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (2, "")
    assert re.search(r"would take about [\d.,e+]+ core-", line), line
    return line


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ([*TAIL, "--horizon", "10", "--runs", "1e12"], "1e+09 runs"),
        ([*TAIL, "--horizon", "1e15", "--runs", "1"], "1e+10 steps"),
        ([*TAIL, "--horizon", "1e9", "--runs", "1e8"], "24 core-hours"),
        ([*TAIL, "--horizon", "1e30", "--method", "split", "--event", "uniform"], "1e+10 steps"),
        (["dice", "--runs", "1e9"], "16 GB"),
        ([*CHECK, "--horizon", "1e15"], "1e+10 steps"),
        ([*CHECK, "--runs", "1e7"], "16 GB"),
        ([*CHECK, "--runs", "1e8"], "24 core-hours"),
        (["cost", "runs_factor=1e9"], "1e+09 runs"),
        (["cost", "scale=full", "shard_runs=1"], "20,000 jobs"),
        (["cost", "data=rows.csv", "data_steps=1e13"], "1e+10 steps"),
    ],
)
def test_a_request_past_a_limit(tailaudit, tmp_path, monkeypatch, arguments, limit):
    monkeypatch.chdir(tmp_path)
    np.savetxt("rows.csv", np.random.default_rng(0).normal(size=(30, 2)) * [3, 1], delimiter=",")
    assert f"the limit is {limit}" in refusal(tailaudit(*arguments))


@pytest.mark.parametrize(
    ("dimension", "horizon", "limit"), [(10**8, 10, "dimension 1e+07"), (1, 10**12, "1e+10 steps")]
)
def test_a_study_past_a_limit(tailaudit, tmp_path, monkeypatch, dimension, horizon, limit):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "studies").mkdir()
    study = WIDE_STUDY.format(dimension=dimension, horizon=horizon)
    (tmp_path / "studies/still.py").write_text(study)
    assert f"the limit is {limit}" in refusal(tailaudit("cost", "scale=quick"))


def test_a_replay_does_not_simulate_whatever_a_file_asks(theorem):
    result = ClaimResult.read(theorem.verdict)
    test = next(e for e in result.printed.evidence if hasattr(e, "experiment"))
    check = next(c for c in find_claim(result.claim).checks if c.name == test.check)
    with pytest.raises(TooLargeError, match="core-hours"):
        check.replay(test, Settings(scale="quick", runs_factor=10**9))


def test_the_library_is_limited_too():
    with pytest.raises(TooLargeError, match="core-hours"):
        sample(Dice(), [10**12], 1)


def test_the_cost_is_runs_times_steps_times_rate():
    request = Request("walk", runs=10**6, horizon=10**7, step_cost=36)
    with pytest.raises(TooLargeError, match="about 100 core-hours; the limit is 24 core-hours"):
        request.check("ask for less")
    request.check("ask for less", WORKFLOW)
    replace(request, runs=239_000).check("ask for less")


@pytest.mark.parametrize("size", [None, 1, 1000, 4096, 10**6])
def test_shards_cover_the_runs_and_survive_a_larger_count(size):
    experiment, fewer = dice_experiment(Settings(scale="quick")), []
    for factor in (1, 2, 3):
        settings = Settings(scale="quick", shard_runs=size, runs_factor=factor)
        shards = experiment.shards(settings)
        assert [run for shard in shards for run in shard] == list(range(4096 * factor))
        assert len(shards) == experiment.shard_count(settings)
        assert shards[: len(fewer)] == fewer
        fewer = shards


def test_the_full_scale_is_sized_for_a_cluster(snakemake, tailaudit, tmp_path, monkeypatch):
    done = snakemake(tmp_path, "all", "--dry-run", "--quiet", "host", config=["scale=full"])
    (path,) = tmp_path.glob(".snakemake/tailaudit/*.json")
    plan = Plan.model_validate(read_json(path, "plan"))
    jobs = [job for job in plan.jobs.values() if job.in_all]

    listed = re.findall(r"^rule (\w+):\n((?:    .*\n)+)", done.stdout + done.stderr, re.MULTILINE)
    declared = [
        (int(re.search(r"mem_mb=(\d+)", text)[1]), int(re.search(r"runtime=(\d+)", text)[1]))
        for rule, text in listed
        if rule != "all"
    ]
    assert sorted(declared) == sorted((job.megabytes, job.minutes) for job in jobs)
    assert max(job.megabytes for job in jobs) <= 16_000
    assert max(job.minutes for job in jobs) <= 12 * 60
    assert max(job.minutes for job in plan.of("simulate")) <= 2 * 60
    assert max(job.threads for job in plan.of("simulate")) > 1
    # Its 262,144 runs have a value and a peak in over 150 windows, held twice while merging.
    for key in ("estimate sgd-sign", "verdict theorem-4.1-uniform"):
        assert plan.jobs[key].megabytes > 262_144 * 150 * 2 * 2 * 8 / 1e6

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tailaudit.pipeline.plan.make_plan", {plan.settings: plan}.get)
    stated = json.loads(tailaudit("cost", "scale=full", "--json").out)
    assert stated["jobs"] == len(declared)
    assert stated["core_hours"] == pytest.approx(sum(job.seconds for job in jobs) / 3600)
    assert 10 < stated["core_hours"] < WORKFLOW.core_hours / 10

    manual = " ".join((Path(__file__).parents[2] / "docs/running.md").read_text().split())
    assert f"more than {math.ceil(stated['most_megabytes'] / 1000)} GB" in manual
    assert f"longest time limit, {round(stated['most_minutes'] / 60)} hours" in manual
    assert f"about {round(stated['core_hours'], -2):.0f} core-hours" in manual


@pytest.mark.parametrize(("instance", "d"), [("coin", 1), ("cube", 8)])
def test_sgd_is_priced_by_its_own_dimension(tailaudit, instance, d):
    request = ["--instance", instance, "--horizon", "1e9", "--runs", "1e9", "--threshold", "1"]
    outcome = tailaudit("tail", "sgd", *request)
    assert outcome.status == 2
    assert f"in dimension {d} would take" in outcome.err
