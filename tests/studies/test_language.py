"""Events, definitions, and claims with repairs, on the mean of fair signs."""

import copy
import json
import math
import re
import runpy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from judging import results_of
from scipy.stats import binom

from tailaudit import Bound, Claim, Family, InputError, Repair, SteppedDynamic, Study, judge, sample
from tailaudit.audit.study import StudyFile
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.checks import Exact, Inequality, Replay, Sides, Witness
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.in_process import judge_claims
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import all_claims, find_claim
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.studies.planning import with_studies


@dataclass
class Signs(SteppedDynamic):
    """X is the squared mean of signs of size `scale`, and S the size of their sum."""

    scale: float = 1
    drift: float = 0

    def init(self, runs):
        return {"sum": np.zeros(runs), "t": np.ones(runs)}

    def step(self, state, streams, t):
        state["sum"] += self.scale * streams.signs(1)[0] + self.drift
        state["t"][:] = t

    def observe(self, state):
        return {"X": (state["sum"] / state["t"]) ** 2, "S": abs(state["sum"])}


SIZE = {"horizon": 100, "runs": 2048, "deltas": [0.1], "deep_deltas": []}
SOURCE = Path(__file__).read_text().partition("\nSIZE =")[0]
SOURCE = re.sub(r"(?m)^(from (judging|scipy|tailaudit\.)|import pytest|@pytest).*", "", SOURCE)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result_of(claim, **fields):
    fields = {"dynamic": Signs(), "control": Signs(drift=3)} | SIZE | fields
    return results_of(Study(claims={"a": claim}, **fields))["a"]


@pytest.mark.parametrize(
    ("formula", "event", "meaning", "verdict", "steps"),
    [
        # At T = 100 this is 8 log(1/delta) / T. With T read as t it is 0.002 at t = 1, where X = 1.
        ("8*log(1/delta)*T/100^2", "last", "last", "supported", "t = T = 100"),
        ("8*log(1/delta)*T/100^2", "each", "each", "refuted", "each t from 1 to T = 100"),
        ("8*log(1/delta)*t/100^2", "last", "each", "refuted", "each t from 1 to T = 100"),
        ("8*log(1/delta)/T", "each", "each", "supported", "each t from 1 to T = 100"),
    ],
)
def test_last_is_each_or_the_horizon_alone_and_says_which(formula, event, meaning, verdict, steps):
    printed = result_of(Bound(formula, event=event)).printed
    assert (printed.event, printed.verdict) == (meaning, verdict)
    assert steps in printed.statement


@pytest.mark.parametrize("dynamic", [Signs(), Family(Signs, scale=1)])
def test_one_run_refutes_a_bound_that_holds_always(dynamic):
    # Only a run that starts with nine equal signs passes 8.5, at t = 9: a chance of 1 in 256.
    given = {"dynamic": dynamic, "horizon": 9}
    rare = result_of(Bound("8.5", event="always", quantity="S"), **given)
    test = rare.printed.evidence[0]
    assert (rare.printed.verdict, rare.counterexample.step) == ("refuted", 9)
    assert test.lower < 1 / 256 < test.upper < 0.1
    true = result_of(Bound("t", event="always", quantity="S"), **given)
    assert (true.printed.verdict, true.printed.at_ordinary_delta) == ("supported", None)
    assert "delta" not in true.printed.statement + true.summary + rare.summary
    unguarded = result_of(Bound("2*t", event="always", quantity="S"), control=None, **given)
    assert unguarded.printed.verdict == "inconclusive"
    idle = result_of(Bound("t", event="always", quantity="S"), sure="t", **given)
    assert idle.printed.verdict == "vacuous"


@pytest.mark.parametrize("kind", [dict, list])
def test_definitions_serve_the_bound_what_holds_surely_and_the_assumption(kind):
    def tests(formula, assume, sure, **fields):
        family = Family(Signs, assume, scale=[1, 2, 3])
        control = Family(Signs, scale=1, drift=3)
        bound = Bound(formula, event="each")
        printed = result_of(bound, dynamic=family, control=control, sure=sure, **fields).printed
        return printed, [test for test in printed.evidence if test.kind == "tail"]

    pairs = [("v", "scale^2"), ("L", "log(2) + ell"), ("ell", "log(1/delta)"), ("unused", "1")]
    short, found = tests("2*v*L/t", "v < 5", "v", definitions=kind(pairs))
    _, expected = tests("2*scale^2*(log(2) + log(1/delta))/t", "scale^2 < 5", "scale^2")
    assert found == expected and len(found) == 3 and short.verdict == "supported"
    assert "2*v*L/t" in short.statement and "ell = log(1/delta)" in short.statement
    assert "unused" not in short.statement and "L = " in short.latex


@pytest.mark.parametrize(
    ("claim", "fields", "message"),
    [
        ("H/t", {"definitions": {"H": "1 + K", "K": "H"}}, "uses itself"),
        ("H/t", {"definitions": {"t": "1"}}, "cannot name a definition"),
        ("H/t", {"definitions": [("H", "1"), ("H", "2")]}, "defined twice"),
        ("H/t", {"definitions": "H = 1"}, "must map names to formulas"),
        ("H/t", {"definitions": {"H": "q"}}, "'q' is not a variable"),
        ("S/t", {"definitions": {"S": "1"}}, "observed too"),
        ("a0", {"definitions": {f"a{i}": f"a{i + 1}*a{i + 1}" for i in range(60)}}, "longer than"),
        ("1/t", {"definitions": {"scale": "1"}, "dynamic": Family(Signs, scale=2)}, "rename"),
        ("1/T", {"dynamic": Family(lambda T: Signs())}, "built for one T"),
        ("1/T", {"dynamic": Family(lambda k: Signs(), "k <= T", k=4)}, "built for one T"),
        (Bound("1", event="each", given="delta < 0.001"), {}, "no delta meets"),
        (Claim(id="b", says=Bound("1", event="each")), {}, "gets its id"),
    ],
)
def test_a_mistake_in_the_language_gets_one_line(claim, fields, message):
    with pytest.raises(InputError, match=message) as caught:
        result_of(Bound(claim, event="each") if isinstance(claim, str) else claim, **fields)
    assert "\n" not in str(caught.value)


def test_a_repair_is_tested_up_to_its_edge_and_no_further():
    # X_1 = 1, which is above 8 log(1/delta) from delta = 0.883 on.
    def repaired(edge):
        repair = Repair(given=f"delta <= {edge}", impact="corner", why="It tends to 0.")
        claim = Claim(says=Bound("8*log(1/delta)/t", event="each"), repair=repair)
        return result_of(claim, deltas=[0.1, 0.95])

    result = repaired(0.8)
    assert (result.printed.verdict, result.impact) == ("refuted", "corner")
    assert result.repaired.verdict == "supported"
    assert {test.delta for test in result.repaired.evidence} == {0.1, 0.8}
    assert repaired(0.9).repaired.verdict == "refuted"


def test_further_checks_reach_a_repair_only_if_it_keeps_the_formula():
    doubt = Exact("doubt", "speaks against the printed constant", lambda: {"step": False})

    def repaired(**change):
        says = Bound("8*log(1/delta)/t", event="each")
        claim = Claim(says=says, also=[doubt], repair=Repair(**change))
        result = result_of(claim, deltas=[0.1, 0.95])
        assert "doubt" in {item.check for item in result.printed.evidence}
        return result.repaired.verdict

    assert repaired(given="delta <= 0.8") == "inconclusive"
    # By Hoeffding's inequality this one is true.
    assert repaired(says=Bound("2*log(2/delta)/t", event="each")) == "supported"


@pytest.mark.parametrize(
    ("formula", "event"),
    [("2*log(2/delta)/(scale*T)", "last"), ("2*log(2/delta)/(t - 1)", "each")],
)
def test_deep_tails_allow_a_bound_that_is_infinite_on_an_instance_or_at_a_step(formula, event):
    # For scale <= 1 both are at least Hoeffding's bound.
    family, control = Family(Signs, scale=[0, 1]), Family(Signs, scale=1, drift=3)
    size = {"horizon": 10, "runs": 512, "deep_deltas": [1e-4]}
    found = result_of(Bound(formula, event=event), dynamic=family, control=control, **size).printed
    assert found.verdict == "supported"
    assert any(item.kind == "deep tail" for item in found.evidence)
    false = result_of(Bound(f"{formula}/10", event=event), dynamic=family, control=control, **size)
    assert false.printed.verdict == "refuted"


def test_verify_fails_a_tail_test_whose_claim_has_become_one_on_the_mean():
    def study(event):
        claims = {"a": Bound("0.1/t", event=event)}
        return Study(dynamic=Family(Signs, scale=[1]), claims=claims, **SIZE)

    result = results_of(study("each"))["a"]
    for event, passes in (("each", True), ("mean", False)):
        (claim,) = study_claims(StudyFile(Path("study"), "study", study(event)))
        assert verify_result(result, claim)[0].passed == passes


@pytest.mark.parametrize(
    ("formula", "event"),
    [("2*log(2/delta)*T/20^2", "each"), ("2*log(2/delta)/20", "last"), ("1/10", "mean")],
)
def test_a_condition_on_the_horizon_never_lets_an_earlier_step_refute(formula, event):
    # Each is true from step 20 on, by Hoeffding's inequality or the variance, and false at step 1.
    with pytest.raises(InputError, match="given cannot name T"):
        result_of(Bound(formula, event=event, given="T >= 20"))
    assert result_of(Bound(formula, event=event, first_step=20)).printed.verdict != "refuted"


def test_a_condition_on_the_horizon_chooses_among_the_horizons():
    bound = Bound("2*log(2/delta)*T/20^2", event="last", given="T >= 20")
    found = result_of(bound, horizon=[2, 40]).printed
    assert found.verdict == "supported" and "t = T = 40" in found.statement


def test_a_further_check_may_stand_alone_and_needs_a_name_of_its_own():
    near = Inequality("near", "nearly tight", lambda context: [Sides("one case", 0.9, 1)])
    says = Bound("9*log(2/delta)/t", event="each")
    # Without a control the runs support nothing, so the statement names none of their steps.
    found = result_of(Claim(says=says, also=near), control=None).printed
    assert found.statement.startswith("For every delta in (0, 1) and every t >= 1, Pr[")
    with pytest.raises(InputError, match="same name"):
        result_of(Claim(says=says, also=[near, replace(near)]))


def test_a_repair_may_narrow_the_family():
    family, control = Family(Signs, scale=[1, 3]), Family(Signs, scale=1, drift=3)
    claim = Claim(says=Bound("2*log(2/delta)/t", event="each"), repair=Repair(given="scale <= 1"))
    result = result_of(claim, dynamic=family, control=control)
    assert result.counterexample.parameters == {"scale": 3}
    assert result.repaired.verdict == "supported" and "scale <= 1" in result.repaired.statement


@pytest.mark.parametrize("form", [{"eventually": True}, {"for_some": "step size"}])
def test_runs_cannot_refute_what_holds_eventually_or_for_some_choice(form):
    bound = Bound("0.5*sqrt(log(1/delta))/t", event="each", **form)
    result = result_of(bound, deep_deltas=[1e-4], horizon=20)
    assert result.printed.verdict == "inconclusive"


def test_a_proof_confirms_the_general_statement_unless_runs_refute_it():
    def proved(formula):
        proof = Exact("proof", "taken as proved", lambda: {"step": True})
        return result_of(Claim(says=Bound(formula, event="each"), proof=proof)).printed

    true = proved("2*log(2/delta)/t")
    assert true.verdict == "confirmed" and "every delta in (0, 1)" in true.statement
    assert proved("0.2*log(2/delta)/t").verdict == "refuted"


def test_judge_writes_nothing_and_gives_what_the_workflow_shows(snakemake, tailaudit):
    Path("studies").mkdir()
    Path("studies/mine.py").write_text(f"""{SOURCE}
from tailaudit import Paper
PAPER = Paper(title="Signs", authors="the authors")
STUDY = Study(dynamic=Signs(), control=Signs(drift=3), horizon=30, deep_deltas=[1e-4],
    claims=dict(a=Claim(place="Theorem 1", says=Bound("log(1/delta)/t", event="each"),
    repair=Repair(says=Bound("2*log(2/delta)/t", event="each"), why="A factor is missing."))))
""")
    (result,) = judge(runpy.run_path("studies/mine.py")["STUDY"], scale="quick").values()
    assert sorted(path.name for path in Path().rglob("*")) == ["mine.py", "studies"]
    snakemake(Path(), "results/quick/claims/mine-a.json")
    shown = json.loads(tailaudit("show", "mine-a", "--json").out)
    assert shown["paper"]["authors"] == "the authors"
    assert result == shown
    assert (shown["printed"]["verdict"], shown["repaired"]["verdict"]) == ("refuted", "supported")
    assert tailaudit("verify", "results/quick/claims/mine-a.json").status == 0
    snakemake(Path(), "studies")
    assert tailaudit("export", "mine-a", "--to", "sent").status == 0
    assert Path("sent/mine-a.py").is_file()


def write_paper(claims, scale=1):
    Path("studies/mine").mkdir(parents=True, exist_ok=True)
    Path("studies/mine/__init__.py").write_text(
        'from tailaudit import Paper\nPAPER = Paper(title="Signs")'
    )
    Path("studies/mine/theorem.py").write_text(f"""{SOURCE}
ONE = Study(dynamic=Signs({scale}), control=Signs(drift=3), horizon=30, deltas=[0.1], runs=2048)
MANY = Study(dynamic=Family(Signs, scale=(0.5, 1)), control=Signs(drift=3), horizon=[1, 10, 100],
    sure=1, deltas=[0.1], deep_deltas=[], runs=2048)
CLAIMS = [{claims}]
""")


def test_a_papers_folder_gets_families_means_rates_and_deep_tails(tailaudit):
    write_paper("""
        Claim(id="deep", says=Bound("4*sqrt(log(1/delta))/T", event="last"), about=ONE),
        Claim(id="mean", says=Bound("0.5/t", event="mean"), about=MANY),
        Claim(id="rate", says=Bound("C/T^2", event="last", constants={"C": None}), about=MANY),
    """)
    claims = [find_claim(name) for name in ("deep", "mean", "rate")]
    deep, mean, rate = results = judge_claims(claims, Settings())
    reach = math.sqrt(4 * 30 * math.log(1 / deep.counterexample.delta) ** 0.5)
    assert 2 * binom.sf(15 + reach / 2, 30, 0.5) > deep.counterexample.delta < 0.1
    assert mean.counterexample.parameters["scale"] ** 2 > 0.5  # E X_t = scale^2 / t.
    assert rate.printed.verdict == "inconclusive" and "grows like T^" in rate.summary
    for result, claim in zip(results, claims, strict=True):
        assert all(finding.passed for finding in verify_result(result, claim))
    rows = {row["id"]: row["formula"] for row in json.loads(tailaudit("claims", "--json").out)}
    assert (rows["mean"], rows["lemma-2.1"]) == ("0.5/t", None)
    figures = {job.name for job in with_studies(Plan(settings=Settings(), jobs={})).of("figure")}
    assert {"deep", "deep.deep", "mean", "rate"} <= figures


def test_a_papers_study_is_simulated_again_when_it_is_edited():
    def simulations(scale):
        write_paper('Claim(id="a", says=Bound("9/t", event="each"), about=ONE)', scale)
        return with_studies(Plan(settings=Settings(), jobs={})).of("simulate")

    assert simulations(1) == simulations(1) != simulations(2.5)


def test_each_shipped_formula_stands_once_in_the_source():
    papers = Path(__file__).parents[2] / "src/tailaudit/papers"
    source = "".join(path.read_text() for path in papers.rglob("*.py"))
    theorems = [claim for claim in all_claims() if claim.kind == "theorem"]
    assert theorems and all(claim.says for claim in theorems)
    for claim in filter(lambda claim: isinstance(claim.says, Bound), all_claims()):
        assert source.count(f'"{claim.says.formula}"') == 1, claim.id


def test_a_huge_number_in_front_is_no_constant_for_the_tally():
    test = result_of(Bound("1e200/t", event="each")).printed.evidence[0]
    assert test.constant == 1 and test.smallest_constant < 1e-198


def test_what_holds_surely_reads_the_horizon_as_each_step_too():
    result = result_of(Bound("T", event="each", quantity="S"), sure="T")
    assert result.printed.verdict == "vacuous"


def test_a_crossing_that_only_the_search_saw_refutes_a_bound_that_holds_always():
    # Eight equal signs have chance 1/128, which 64 runs show for about 2 seeds in 5.
    family = Family(lambda idle: Signs(), idle=(0, 1))
    claims = {"a": Bound("7.5", event="always", quantity="S")}
    study = Study(dynamic=family, control=Signs(drift=3), horizon=8, runs=64, claims=claims)
    (claim,) = study_claims(StudyFile(Path("study"), "study", study))
    only_in_search = 0
    for seed in range(12):
        found = [
            sample(Signs(), [8], 64, seed=seed, name=name)["S"].max() == 8
            for name in ("study.study.T8", "study.study.T8 search")
        ]
        (result,) = judge_claims([claim], Settings(scale="quick", seed=seed))
        sampled = [item for item in result.printed.evidence if item.kind == "tail"]
        assert decide(sampled) == ("refuted" if any(found) else "supported")
        assert (
            result.printed.verdict == "refuted"
        )  # The search for rare paths finds it in any case.
        assert all(finding.passed for finding in verify_result(result, claim))
        only_in_search += found == [False, True]
    assert only_in_search


def test_a_bound_on_the_path_is_not_vacuous_for_the_paths_that_were_not_drawn():
    # It is below what holds surely, and false, only after 30 equal signs.
    bound = Bound("t - 0.5 + 99*(1 - X)", event="always", quantity="S", first_step=30)
    assert result_of(bound, sure="t", horizon=30).printed.verdict == "refuted"
    true = result_of(replace(bound, formula="t + 99*(1 - X)"), sure="t", horizon=30)
    assert true.printed.verdict == "inconclusive" and "paths that were drawn" in true.summary


def corner(delta):
    """A claim that a witness refutes at this delta, with a repair up to 0.5 and a proof."""
    replay = Replay(hypotheses={"met": True}, observed="1", claimed="0", violated=True)
    return Claim(
        says=Bound("2*log(2/delta)/t", event="each"),
        witness=Witness("witness", "taken as found", lambda delta: replay, {"delta": delta}),
        repair=Repair(given="delta <= 0.5"),
        proof=Exact("proof", "taken as proved", lambda: {"step": True}),
    )


def test_a_proof_beside_a_witness_is_of_the_repair_which_must_exclude_the_witness():
    result = result_of(corner("0.9"))
    assert (result.printed.at_ordinary_delta, result.repaired.verdict) == ("supported", "confirmed")
    assert result_of(corner("0.0001")).repaired.verdict == "refuted"


def test_a_proof_of_a_refuted_statement_confirms_no_part_of_it():
    printed = result_of(replace(corner("0.9"), repair=None)).printed
    assert (printed.verdict, printed.at_ordinary_delta) == ("refuted", "supported")


@pytest.mark.parametrize("wrong", [{"witness": print}, {"proof": "by hand"}, {"hypotheses": ["a"]}])
def test_a_claims_part_of_the_wrong_kind_is_named(wrong):
    with pytest.raises(InputError, match=f"{next(iter(wrong))} must be"):
        Claim(says=Bound("1", event="each"), **wrong)


def test_a_constant_may_stand_in_a_definition_and_a_study_can_be_copied():
    claims = {"a": Bound("L/t", event="each", constants={"c": 2})}
    study = Study(dynamic=Signs(), claims=claims, definitions={"L": "c*log(2/delta)"}, **SIZE)
    test = results_of(copy.deepcopy(study))["a"].printed.evidence[0]
    assert (test.constant_name, test.constant) == ("c", 2)


def test_a_function_of_the_horizon_is_not_said_to_run_out_of_room():
    bound = Bound(lambda t, delta, T: 4 * T**0.5 + 0 * t, event="last")
    walk = type("Walk", (Signs,), {"observe": lambda self, state: {"X": abs(state["sum"])}})
    result = result_of(bound, dynamic=walk(), control=walk(drift=3))
    assert result.printed.verdict == "supported" and "shrinking" not in result.summary
