"""A study's certificate stands only as far as its runs have tested it."""

import json
import math
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from scipy import stats

from tailaudit import Settings
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.checks.certified import sampled_profile
from tailaudit.framework import Certificate
from tailaudit.pipeline.catalogue import find_claim, own_folders
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints

STUDY = """
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study
from tailaudit.framework import Budgets, Process, Profile

class Moving(SteppedDynamic):
    def init(self, runs):
        return {{"S": np.full(runs, {first}, float)}}
    def step(self, state, streams, t):
        sign, u = streams.signs(1)[0], streams.uniform()
        state["S"] += {move}
    def observe(self, state):
        return {{"X": state["S"] ** {power}}}

STUDY = Study(
    dynamic=Moving(), horizon=60, runs=2048, deltas=[0.05], deep_deltas=[],
    claims={{"last": Bound("t^2*log(2/delta)", event="last")}},
    process=Process(name="any", initial="{first}", contraction="1", {process}),
)
"""
# X gains 0 or 2 at each step, so X_t is twice a binomial.
CLIMB = 'profile=Profile(mean="1", variance="1", difference="1")'
SQUARE = 'profile=Budgets(mean="{}", variance="4*t*Lambda", difference="2*sqrt(Lambda)", {})'
WALK = {"move": "sign", "power": 2}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()


def write(process=CLIMB, move="1 + sign", first=0, power=1):
    text = STUDY.format(process=process, move=move, first=first, power=power)
    Path("studies/mine.py").write_text(text)


@pytest.fixture
def certify(tailaudit):
    def run(horizon=60, delta=0.05, *more):
        return tailaudit("certify", "mine", "--horizon", horizon, "--delta", delta, *more)

    return run


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        # E exp(p S_t^2) grows without bound for any p, far faster than exp(p t).
        ({"process": SQUARE.format("t", 'exponent="1/2"')} | WALK, "exponent"),
        ({"process": SQUARE.format("t", 'exponent="1/70"')} | WALK, "exponent"),
        # Its mean is t, which this budget reaches only at the study's horizon.
        ({"process": SQUARE.format("min(t, 1) + t^2/60", "")} | WALK, "summed from the start"),
        # The first step's difference is 3, and the budget at the horizon must cover it.
        (
            {
                "process": 'profile=Budgets(mean="0", variance="9*t", difference="3/t")',
                "move": "sign*3/t",
                "first": 20,
            },
            "step 1 from X = 20",
        ),
        ({"move": "1 + sign + 9*(t == 37)"}, "step 37 "),
        ({"move": "1 + sign + 0.5*sign*(t == 37)*(u < 0.01)"}, "step 37 "),
        ({"move": "1 + sign + 99*(u < 0.002)*(t > 51)*(t < 60)"}, "difference"),
        ({"process": CLIMB.replace('"1")', '"1", proxy_slope="0")')}, "proxy"),
        ({"process": 'profile=Profile(mean="0.96", proxy_constant="2")'}, "proxy"),
        ({"process": f'sure="1000*t", {CLIMB}', "first": 5}, "step 0 of the runs X reaches 5"),
    ],
)
def test_a_false_formula_voids_the_certificate(certify, study, cause):
    write(**study)
    outcome = certify()
    assert outcome.status == 1 and "void" in outcome.err and cause in outcome.err


def test_true_budgets_keep_their_exponent(certify):
    # log E exp(p N) / p = 1 + log(cosh(p)) / p, which is below 1 + p / 2.
    write('profile=Budgets(mean="1.1*t", variance="t", difference="1", exponent="0.2")')
    found = json.loads(certify(60, 0.05, "--route", "exponential", "--json").out)
    assert found["standing"] == "supported"
    assert stats.binom.sf(found["bound"] / 2, 60, 0.5) < 0.05


@pytest.mark.parametrize(
    ("horizon", "delta", "more", "standing"),
    [
        (60, 0.01, [], "supported"),
        (20, 0.5, ["--set", "m=1"], "supported"),
        (61, 0.05, [], "conditional"),
        (60, 0.006, [], "conditional"),
        (60, 0.05, ["--set", "m=1.5"], "conditional"),
    ],
)
def test_the_standing_names_its_reach_and_is_conditional_beyond(
    certify, tailaudit, horizon, delta, more, standing
):
    write('parameters={"m": 1}, ' + CLIMB.replace('mean="1"', 'mean="m"'))
    made = certify(horizon, delta, *more, "--output", "c.json")
    assert made.status == 0 and f"Standing: {standing}." in made.out
    assert "up to t = 60 and down to delta = 0.0068" in made.out
    # 2,048 runs all miss an event of this chance once in a million times.
    tested = {"horizon": 60, "delta": math.ceil(1e4 * (1 - 1e-6 ** (1 / 2048))) / 1e4}
    verified = tailaudit("verify", "c.json", "--json")
    assert verified.status == 0
    for content in map(json.loads, (Path("c.json").read_text(), verified.out)):
        assert (content["standing"], content["tested"]) == (standing, tested)


def test_T_is_tested_at_the_horizon_that_is_certified(certify):
    write(CLIMB.replace('mean="1"', 'mean="60/T"'))
    assert "Standing: supported" in certify(30).out
    assert "void" in certify(600).err


def test_verify_takes_no_standing_from_the_file(certify, tailaudit):
    write()
    certify(1000, 0.05, "--output", "c.json")
    Certificate.read("c.json").model_copy(update={"standing": "confirmed"}).write("c.json")
    assert json.loads(tailaudit("verify", "c.json", "--json").out)["standing"] == "conditional"


def test_a_certificate_from_an_earlier_profile_is_conditional(certify, tailaudit):
    write()
    certify(60, 0.05, "--output", "c.json")
    write(CLIMB.replace('mean="1"', 'mean="1 + 1"'), move="2 + sign")
    outcome = tailaudit("verify", "c.json", "--json")
    found = json.loads(outcome.out)
    assert (outcome.status, found["standing"]) == (3, "conditional")
    assert "differs in: mean" in found["outdated"]


def test_the_runs_void_a_certificate_whose_profile_passed(certify, tailaudit, monkeypatch):
    monkeypatch.setattr(sampled_profile, "_LONGEST", 20)
    write(move="1 + sign + 2*(t > 20)")  # X_60 is about 140, and the bound about 80.
    assert "2,048 of 2,048 runs cross the certified bound" in certify().err
    assert "Standing: supported" in certify(20).out

    settings, (study,) = Settings(), own_folders()
    result = judge(find_claim("mine-profile"), Context(settings, {}))
    assert result.printed.verdict == "refuted" and "runs cross" in result.summary
    (stored,) = [a for a, _ in study.offers("analyses", settings) if "certif" in str(a.output)]
    stored.compute(stored.output, 1)
    assert Certificate.read(stored.output).standing == "refuted"
    assert tailaudit("verify", stored.output).status == 1

    (drawing,) = [d for d, _ in study.offers("figures", settings) if "certified" in d.name]
    runs, shard = drawing.experiments[0], range(2048)
    drawn = simulate(runs.build(), checkpoints(60), shard, seed=0, name=runs.name)
    drawn.write(runs.shard_path(settings, shard), runs.name, 0, 0)
    drawing.draw(figure := Figure())
    assert "VOID" in figure.axes[0].get_title()


def test_a_papers_own_proof_is_held_against_its_runs(tailaudit):
    tailaudit("new", "third", "--paper")
    file = Path("studies/third/algorithm.py")
    proof = 'profile_checks=lambda _: [Exact("proof", "it holds", lambda: {"a step": True})],'
    proved = "from tailaudit.checks import Exact\n" + file.read_text().replace(
        "targets=", f"{proof} targets="
    )
    arguments = ("certify", "third", "--horizon", 10**6, "--delta", 1e-9)
    file.write_text(proved)
    assert "Standing: confirmed" in tailaudit(*arguments).out
    file.write_text(proved.replace('mean="1/t^2"', 'mean="0"'))
    assert "void" in tailaudit(*arguments).err
