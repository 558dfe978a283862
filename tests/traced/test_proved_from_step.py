"""Claims and commands that start from a dynamic's step, as users meet them."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from judging import results_of
from scipy import stats
from stepping import scalar

from tailaudit import Bound, CompiledDynamic, Family, InputError, Streams, Study
from tailaudit.audit.study import StudyFile
from tailaudit.audit.verdict import refutes
from tailaudit.base.storage import read_json, write_json
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.verify import verify_result
from tailaudit.framework import Process, Profile, StepCertificate
from tailaudit.proofs.traced.adversary import Strategy
from tailaudit.proofs.traced.noise_cells import first_cells
from tailaudit.proofs.traced.pilot import Transitions
from tailaudit.proofs.traced.tracer import trace
from tailaudit.report.text import describe


@dataclass
class Walk(CompiledDynamic):
    reach: float = 1.0

    def start(self):
        return {"X": 0}

    def step(self, s, draw, t):
        s.X += draw.bounded(self.reach)


def judged(claims, dynamic=None, **given):
    options = {"horizon": 40, "deltas": [0.05], "deep_deltas": [], "runs": 2048, "prove": True}
    return results_of(Study(dynamic=dynamic or Walk(), claims=claims, **options | given))


def coverage(result):
    return next(item for item in result.printed.evidence if item.kind == "coverage")


def test_a_claim_is_confirmed_for_just_what_was_proved():
    """By Azuma's inequality both are true for every horizon, which no certificate shows."""
    claims = {
        "each": Bound("sqrt(2*t*log(1/delta))", event="last"),
        "uniform": Bound("reach*sqrt(2*T*log(1/delta))", event="uniform"),
    }
    found = judged({"each": claims["each"]}, deep_deltas=[1e-6])["each"].printed
    assert found.verdict == "confirmed"
    assert found.statement.startswith("For delta = 1e-06 and 0.05 and each t from 1 to T = 40, ")
    assert "for every noise that draw.bounded allows" in found.statement
    found = judged({"uniform": claims["uniform"]}, Family(Walk, reach=[1.0, 3.0]))["uniform"]
    assert found.printed.verdict == "confirmed"
    assert "reach in {1, 3}" in found.printed.statement and len(coverage(found).rows) == 2
    assert "every delta" not in found.printed.statement
    assert "imply the claim at delta = 0.05." in found.summary


def test_one_instance_or_delta_that_falls_short_keeps_it_from_being_confirmed():
    bound = Bound("sqrt(2*T*log(1/delta))", event="last")
    found = judged({"c": bound}, Family(Walk, reach=[1.0, 1.25]))["c"]
    assert found.printed.verdict != "confirmed"
    assert [bool(row.short) for row in coverage(found).rows] == [False, True]
    found = judged({"c": Bound("16 + 0*T", event="last")}, deep_deltas=[1e-9])["c"]
    assert "at delta = 1e-09, they do not imply it" in found.summary
    assert found.printed.verdict != "confirmed"


def test_a_shortfall_names_its_steps_and_a_factor_that_mends_it():
    formula = "min(1.95*sqrt(t) + 100/t^2, 1.95*sqrt(t) + 9*(t - 1))*1 + max(0, t - 20)"
    found = judged({"c": Bound(formula, event="last", first_step=2)})["c"]
    (row,) = coverage(found).rows
    assert found.printed.verdict != "confirmed" and 1 < row.factor < 1.3
    assert row.short[0][0] > 5 and row.short[-1][1] < 31
    assert row.steps in found.summary and "by a factor of up to 1." in found.summary
    mended = Bound(f"{1.03 * row.factor}*({formula})", event="last", first_step=2)
    assert judged({"c": mended})["c"].printed.verdict == "confirmed"


def test_an_adversary_refutes_what_holds_for_fair_signs():
    """Signs end above 11 with chance 0.04. One who stops on getting there has about twice that."""
    assert (
        stats.binom.sf(25.5, 40, 0.5)
        < 0.05
        < 2 * stats.binom.sf(26.5, 40, 0.5) + stats.binom.pmf(26, 40, 0.5)
    )
    found = judged({"c": Bound("11 + 0*T", event="last")}, prove=False)["c"]
    assert [item.check for item in found.printed.evidence if refutes(item)] == ["adversary"]
    assert found.summary.startswith("Refuted on study, against an adversary")


def test_an_adversary_keeps_the_mean_and_the_variance():
    step = trace(scalar(lambda x, d, t: x + d.bounded(2, variance=0.4)))
    transitions, T, runs = Transitions(step, 10), 10, 200_000
    ranges, ceilings = np.tile([-4.0, 6.0], (T, 1)), np.r_[np.full(T - 1, np.inf), 3.0]
    strategy = Strategy.against(transitions, first_cells(transitions, 1e-6), ranges, ceilings)
    streams = Streams.for_runs(0, "adversary", 0, runs)
    for x in (-1.0, 1.234, 2.9):
        z = strategy.noise(7, np.full(runs, x), streams)
        assert np.abs(z).max() <= 1 and abs(z.mean()) < 4 * z.std() / runs**0.5
        assert 0.01 < (z**2).mean() < 0.1 + 4 * (z**2).std() / runs**0.5


class Restless(Walk):
    def step(self, s, draw, t):
        s.X += draw.bounded(1, 0.001 if t < 2 else 0.2) + draw.bounded(0.01, 1e-7)


def test_an_adversary_uses_all_the_variance_of_its_own_draw():
    """It reaches 1.1 in two jumps with a chance above 0.1, and the widest law with 0.03."""
    found = judged({"c": Bound("1.1 + 0*T", event="last")}, Restless(), horizon=4, deltas=[0.1])[
        "c"
    ]
    assert [item.check for item in found.printed.evidence if refutes(item)] == ["adversary"]


def test_an_adversary_refutes_a_deep_delta_by_splitting():
    """Of 29 steps, 19 or more jumps of 1, each of chance 1/6 against -0.2, end above 16.5."""
    assert stats.binom.sf(18, 29, 1 / 6) > 1e-9
    bound = Bound("16.5 + 0*T*delta", event="last")
    found = judged({"c": bound}, Restless(), horizon=30, deep_deltas=[1e-11], prove=False)["c"]
    assert "against an adversary by splitting, at delta = 1e-11" in found.summary
    assert found.printed.verdict == "refuted"
    assert "would pass" not in found.summary


def test_an_adversarys_crossing_of_a_sure_bound_is_replayed():
    """The widest law leaves x at 0, and a noise of 0 moves it by 1."""
    dynamic = scalar(lambda x, d, t: x + 1 - d.bounded(1) ** 2)
    study = Study(dynamic=dynamic, horizon=5, runs=64, claims={"c": Bound("3", event="always")})
    (claim,) = study_claims(StudyFile(Path("study"), "study", study))
    result = results_of(study)["c"]
    assert result.printed.verdict == "refuted"
    assert [finding.passed for finding in verify_result(result, claim)] == [True, True]


def test_no_adversary_is_claimed_where_it_would_steer_another_draw():
    step = trace(scalar(lambda x, d, t: (d.bounded(1), x + d.bounded(1))[1]), keeping="bounded")
    assert not Transitions(step, 3).can_be_opposed


def test_a_bound_that_overflows_on_the_way_is_not_taken_for_infinite():
    bound = Bound("sqrt(2*T*log(9^reach/delta))", event="last")
    with pytest.raises(InputError, match="overflows on the way"):
        judged({"c": bound}, Family(Walk, reach=[1.0, 400.0]))


class Special(Walk):
    def step(self, s, draw, t):
        s.X += draw.sign() / math.gamma(1 + 1 / t)


def test_a_claim_that_cannot_be_proved_is_still_tested():
    claims = {"true": Bound("9*sqrt(t)", event="last"), "false": Bound("1", event="last")}
    found = judged(claims, Special())
    assert found["false"].printed.verdict == "refuted"
    assert (
        "test_proved_from_step.py cannot be traced: `math.gamma(1 + 1 / t)`"
        in found["true"].summary
    )


@pytest.mark.parametrize(
    ("bound", "given", "words"),
    [
        (Bound("9*sqrt(t)", event="last", eventually=True), {}, "no horizon reaches"),
        (Bound(lambda t, delta: 9 * t**0.5, event="last"), {}, "is a function"),
        (Bound("t", event="always"), {}, "leaves none"),
        (
            Bound("9*sqrt(t)", event="last"),
            {"dynamic": Family(Walk, reach=(0.5, 1))},
            "list values",
        ),
        (Bound("9*sqrt(T)", event="last"), {"horizon": 10_001, "runs": 64}, "reaches T = 10,000"),
    ],
)
def test_what_no_certificate_implies_is_not_confirmed(bound, given, words):
    found = judged({"c": bound}, **given)["c"]
    assert found.printed.verdict != "confirmed" and words in found.summary


def test_a_process_gets_the_same_comparison_and_confirms_nothing():
    profile = Profile(mean="1", variance="4*Lambda", difference="2*sqrt(Lambda)", proxy_slope="4")
    process = Process(name="walk", initial="0", contraction="1", profile=profile)
    squared = scalar(lambda x, d, t: x + d.sign(), error=lambda x: x * x)
    claims = {"wide": Bound("99*T", event="last"), "each": Bound("5*t", event="last")}
    found = judged(claims, squared, prove=False, process=process, horizon=20)
    assert "If the profile holds (study-profile), the certificates imply" in found["wide"].summary
    assert coverage(found["each"]).rows[0].short[-1][1] == 20
    assert " to 20; short by a factor of" in describe(found["each"])
    assert "confirmed" not in {result.printed.verdict for result in found.values()}


STUDY = """
from dataclasses import dataclass

from tailaudit import Bound, CompiledDynamic, Family, Study


@dataclass
class Momentum(CompiledDynamic):
    noise: float

    def start(self):
        return {"w": 1, "m": 0, "X": 1}

    def step(self, s, draw, t):
        s.m = s.m / 2 + draw.gradient(s.w, 1, 4) + draw.bounded(self.noise)
        s.w -= s.m / (t + 10)
        s.X = s.w**2


STUDY = Study(
    dynamic=Family(Momentum, noise=[1, 2]),
    horizon=30,
    runs=512,
    deltas=[0.05],
    deep_deltas=[],
    prove=True,
    claims={"last": Bound("9*noise^2*log(1/delta)/T", event="last")},
)
"""
CERTIFY = "certify", "momentum", "--horizon", 30, "--delta", 0.01, "--set", "noise=2"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()
    (path := Path("studies/momentum.py")).write_text(STUDY)
    return path


def test_certify_and_verify(tailaudit, study):
    found = json.loads(tailaudit(*CERTIFY, "--output", "c.json", "--json").out)
    assert (found["standing"], found["route"]) == ("confirmed", "quadratic")
    assert found["bound"] == StepCertificate.read("c.json").bound_at(30)
    assert "in every dimension" in found["scope"] and tailaudit("verify", "c.json").status == 0
    study.write_text(STUDY.replace("t + 10", "t + 11"))
    changed = tailaudit("verify", "c.json")
    assert changed.status == 3 and "not the one that momentum takes today" in changed.out
    study.unlink()
    alone = tailaudit("verify", "c.json")
    assert alone.status == 0 and "compared with no dynamic" in alone.out and "(t + 10)" in alone.out


def test_the_manuals_study_gets_the_bound_that_it_prints(tailaudit, study):
    page = (Path(__file__).parents[2] / "docs/certify.md").read_text()
    study.write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    command, printed = re.search(r"tailaudit (certify momentum.*)# X_1000 <= (\S+)", page).groups()
    bound = json.loads(tailaudit(*command.split(), "--json").out)["bound"]
    assert bound == pytest.approx(float(printed), rel=0.01)


def lower(content):
    content["bound"] = content["ceilings"][-1] = 0.8 * content["bound"]


EDITS = [
    (lower, 1),
    (lambda content: content.update(bound=content["bound"] / 2), 1),
    (lambda content: content.update(delta=1e-3), 1),
    (lambda content: content.update(proofs=[]), 1),
    (lambda content: content["ceilings"].__setitem__(0, 0.0), 1),
    (lambda content: content["step"]["start"].update(w=5), 1),
    (lambda content: content["step"].update(name="sgd"), 1),
    (lambda content: content["step"]["lines"].update({"#0": ["neg", "#3"]}), 2),
    (lambda content: content["step"]["lines"].update({"#0": ["eval", "w"]}), 2),
    (lambda content: content["step"]["tree"]["then"].update(name="@slope0'"), 2),
    (lambda content: content.update(horizon=10**9), 2),
]


def test_an_edited_certificate_is_not_verified(tailaudit, study):
    assert tailaudit(*CERTIFY, "--output", "c.json").status == 0
    study.unlink()
    for edit, status in EDITS:
        edit(content := read_json(Path("c.json"), "certificate"))
        write_json(Path("edited.json"), "certificate", content)
        outcome = tailaudit("verify", "edited.json")
        assert (outcome.status, "Pr[" in outcome.out) == (status, False), outcome


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--horizon", "1e6"], "reaches T = 10,000"),
        (["--set", "rate=1"], "its Family has noise"),
        (["--route", "backward"], "more than one state feeds back (w, m)"),
        (["--route", "convex"], "is for a process="),
        (["--start", "w=1"], "NAME=LOW:HIGH"),
        (["--start", "x=0:1"], "'x' is no state"),
    ],
)
def test_certify_refuses_in_one_line(tailaudit, study, more, words):
    outcome = tailaudit(*CERTIFY, *more)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1) and words in outcome.err


def test_the_workflow_stores_certificates_that_verify(tailaudit, snakemake, study):
    snakemake(".", "results/quick/claims/momentum-last.json")
    result = Path("results/quick/claims/momentum-last.json")
    assert read_json(result, "claim")["printed"]["verdict"] == "confirmed"
    stored = sorted(Path("results/quick/certificates").iterdir())
    assert [path.name for path in stored] == [f"momentum-last.{n}.T30-0.05.json" for n in (1, 2)]
    assert [tailaudit("verify", path).status for path in (result, *stored)] == [0, 0, 0]
    content = read_json(result, "claim")
    content["printed"]["statement"] = content["printed"]["statement"].replace("0.05", "1e-09")
    write_json(edited := result.with_name("edited.json"), "claim", content)
    assert "[FAILS] printed: statement" in tailaudit("verify", edited).out
    for row in next(e for e in content["printed"]["evidence"] if e["kind"] == "coverage")["rows"]:
        row["delta"] = 1e-9
    write_json(edited, "claim", content)
    assert "reach less far than it says" in tailaudit("verify", edited).out
