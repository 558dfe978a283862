"""A user's profile, tested against the user's own dynamic."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tailaudit import Experiment, Settings, SteppedDynamic
from tailaudit.audit.claim import Context
from tailaudit.audit.verdict import decide
from tailaudit.checks.certified.sampled_profile import SampledProfile
from tailaudit.framework import Budgets, Process, Profile
from tailaudit.pipeline.catalogue import find_claim

PAGE = (Path(__file__).parents[2] / "docs/certify.md").read_text()
LMS = next(part for part in PAGE.split("```") if "class Lms" in part).removeprefix("python\n")
UNDERSTATED = re.sub(r'(mean|variance|difference)="(.*)"', r'\1="(\2)/10"', LMS)

GAUSSIAN = '''
"""SGD on w^2 / 2 with standard normal noise, and steps of 1 / sqrt(T)."""
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study
from tailaudit.framework import Process, Profile

class Noisy(SteppedDynamic):
    def __init__(self, sign=1):
        self.sign = sign
    def init(self, runs):
        return {"w": np.zeros(runs)}
    def step(self, state, streams, t):
        state["w"] += (NOISE * streams.normal() - self.sign * state["w"]) / np.sqrt(400)
    def observe(self, state):
        return {"X": state["w"] ** 2}

PROFILE = Profile(
    mean="eta^2", proxy_constant="2*eta^4/0.9", proxy_slope="4*eta^2*(1 - eta)^2/0.9",
    proxy_scale="20*eta^2",
)
STUDY = Study(
    dynamic=Noisy(), control=Noisy(-1), horizon=400, runs=512, deltas=[0.05], deep_deltas=[],
    claims={"last": Bound("8*log(1/delta)/sqrt(T)", event="last")},
    process=Process(
        name="any", definitions=[("eta", "1/sqrt(T)")], initial="0", contraction="(1 - eta)^2",
        profile=PROFILE,
    ),
)
'''


@dataclass
class Climb(SteppedDynamic):
    """X gains `drift` and a fair sign, and gains `late` more once it is above 60."""

    drift: float = 1.0
    late: float = 0.0

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] += self.drift + streams.signs(1)[0] + self.late * (state["X"] > 60)

    def observe(self, state):
        return {"X": state["X"].copy()}


def judged(profile, dynamic=None, seed=0, **fields):
    process = Process(
        **{"name": "climb", "initial": "0", "contraction": "1"} | fields, profile=profile
    )
    runs = Experiment("climb", lambda: dynamic or Climb(), 40, 1)
    return SampledProfile(lambda _: [(process, runs, None)]).run(Context(Settings(seed=seed), {}))


def interval(radius, **more):
    return Profile(mean="1", variance="1", difference="1", radius_constant=radius, **more)


@pytest.mark.parametrize(
    "profile",
    [
        interval("1", proxy_constant="1", proxy_slope="0"),
        interval("1", centre_slope="0", proxy_constant="1", proxy_scale="2"),
    ],
)
def test_a_profile_that_is_exactly_true_is_never_refuted(profile):
    assert {decide(judged(profile, seed=seed)) for seed in range(5)} == {"supported"}


@pytest.mark.parametrize(
    ("profile", "fields", "part"),
    [
        (Profile(mean="0.7", variance="9", difference="2"), {}, "mean"),
        (Profile(mean="1", variance="0.4", difference="9"), {}, "variance"),
        (Profile(mean="1", variance="1", difference="0.99"), {}, "difference"),
        (
            Profile(mean="1", variance="9", difference="9", proxy_constant="0.3", proxy_slope="0"),
            {},
            "proxy",
        ),
        (interval("0.7"), {}, "radius"),
        (interval("0.49"), {}, "reaches 2, above the 1.98 that mean and radius"),
        (interval("0.99", centre_slope="0"), {}, "reaches 2, above the 1.99 that mean and radius"),
        (interval("1", centre_slope="0.05"), {}, "radius"),
        (Profile(mean="1", proxy_constant="0.3"), {}, "proxy"),
        (Profile(mean="1", difference="9", proxy_constant="0.3", proxy_scale="1"), {}, "proxy"),
        (Profile(mean="1", variance="1", difference="1"), {"sure": "30"}, "`sure`"),
        (Profile(mean="1", variance="1", difference="1"), {"contraction": "0.99"}, "difference"),
        (Budgets(mean="t/2 + 1", variance="t", difference="1"), {}, "stopped above"),
        # The step that leaves the threshold counts.
        (Budgets(mean="min(t, floor(Lambda))", variance="t", difference="1"), {}, "step 1 "),
    ],
)
def test_each_part_of_a_profile_can_be_refuted(profile, fields, part):
    (test,) = judged(profile, **fields)
    assert decide([test]) == "refuted" and part in test.violation


def test_true_budgets_are_supported_and_a_very_loose_profile_is_not():
    assert decide(judged(Budgets(mean="t", variance="t", difference="1"))) == "supported"
    assert decide(judged(Profile(mean="100", variance="100", difference="100"))) == "inconclusive"


def test_a_fault_that_only_deep_paths_meet_is_found():
    # X is 2 B_t for a binomial B_t, so passing 60 within 39 steps has a chance of 1.5e-4.
    (test,) = judged(Profile(mean="1", variance="1", difference="1"), Climb(late=1))
    assert float(test.violation.split("from X = ")[1].split()[0]) > 60


@pytest.mark.parametrize("name", ["sgd", "oja", "bandit", "kernel-pca"])
def test_the_shipped_profiles_go_through_the_same_check(name):
    settings = Settings(scale="quick")
    (check,) = [c for c in find_claim(f"profile-{name}").checks if isinstance(c, SampledProfile)]
    assert all(decide([test]) == "supported" for test in check.run(Context(settings, {})))


def test_a_refuted_profile_voids_the_certificate(tmp_path, monkeypatch, snakemake, tailaudit):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    Path("studies/right.py").write_text(LMS)
    Path("studies/wrong.py").write_text(UNDERSTATED)
    snakemake(tmp_path, "results/quick/figures/wrong.certified.png")
    shown = json.loads(tailaudit("show", "wrong-profile", "--json").out)
    assert shown["printed"]["verdict"] == "refuted" and "void" in shown["summary"]
    assert tailaudit("verify", "results/quick/claims/wrong-profile.json").status == 0
    void = tailaudit("verify", "results/quick/certificates/wrong-last.json")
    assert void.status == 1 and "[FAILS] profile: The certificate is void" in void.out

    arguments = ["--horizon", 200, "--delta", 0.05, "--route", "recipe", "--json"]
    assert tailaudit("certify", "wrong", *arguments).status == 1
    assert json.loads(tailaudit("certify", "right", *arguments).out)["standing"] == "supported"


def test_gaussian_noise_and_a_step_that_names_T(tmp_path, monkeypatch, tailaudit):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    for name, noise in (("gaussian", "1"), ("louder", "1.3")):
        Path(f"studies/{name}.py").write_text(GAUSSIAN.replace("NOISE", noise))
    arguments = ["--horizon", 400, "--delta", 0.05, "--json"]
    found = json.loads(tailaudit("certify", "gaussian", *arguments).out)
    # w_T is normal, with a variance that has all but reached eta / (2 - eta).
    quantile = stats.chi2.isf(0.05, 1) * 0.05 / 1.95
    assert found["standing"] == "supported" and quantile < found["bound"] < 15 * quantile
    void = tailaudit("certify", "louder", *arguments)
    assert void.status == 1 and "mean and proxy does not allow" in void.err


def test_T_is_the_horizon_of_the_runs_unless_it_is_a_parameter():
    profile = Profile(mean="40/T", variance="1", difference="1")
    assert decide(judged(profile, contraction="T/40")) == "supported"
    assert decide(judged(profile, parameters={"T": 80})) == "refuted"
