"""Lemmas as the claims of studies and papers: their verdicts, repairs and replays."""

import json
from dataclasses import replace

import pytest

from tailaudit import Bound, Claim, InputError, Lemma, Reading, Repair, Study, judge
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge as judge_claim
from tailaudit.base.imports import modules_behind
from tailaudit.base.settings import Settings
from tailaudit.checks import Exact, Fact, Replay, Witness
from tailaudit.checks.lemmas import check
from tailaudit.checks.lemmas.claims import with_lemmas
from tailaudit.checks.verify import verify_result
from tailaudit.lemmas import lemma
from tailaudit.lemmas.prover.prove import Attempt
from tailaudit.lemmas.search import hunt

TRUE, FALSE = Lemma("2*a*b <= a^2 + b^2"), Lemma("x^2 >= x", "x > 0")
EMPTY = Lemma("x <= 0", "1 < x < 0")
UNPROVED = Lemma("y <= y + 1")
PASSED = hunt.Searched(None, True, 900, "one size", 0.25, "y = 1", "half the bound", "", "")


def judged(**fields):
    claim = with_lemmas(Claim("c", **fields))
    return judge_claim(claim, Context(Settings(), {})), claim


def verified(result, claim):
    findings = verify_result(result, claim)
    return {"ok" if f.passed else "withdrawn" if f.withdrawn else "fails" for f in findings}


def altered(result, reading="printed", **changes):
    judgement = getattr(result, reading)
    evidence = [judgement.evidence[0].model_copy(update=changes)]
    update = {reading: judgement.model_copy(update={"evidence": evidence}), "counterexample": None}
    return result.model_copy(update=update)


@pytest.fixture
def left_open(monkeypatch):
    """Have UNPROVED end with this search and proof, however strong the prover becomes."""

    def patch(is_proved=False, unsure="", **changes):
        found = lemma.Inquiry(replace(PASSED, **changes), Attempt(is_proved, [], unsure, []))
        monkeypatch.setattr(
            check, "inquiry", lambda asked: found if asked == UNPROVED else lemma.inquiry(asked)
        )

    return patch


def test_a_study_of_lemmas_needs_no_dynamic():
    claims = {"true": TRUE, "false": FALSE, "empty": EMPTY, "list": [TRUE, FALSE]}
    results = judge(Study(claims=claims))
    verdicts = [result["printed"]["verdict"] for result in results.values()]
    assert verdicts == ["confirmed", "refuted", "vacuous", "refuted"]
    assert {result["kind"] for result in results.values()} == {"lemma"}
    assert results["false"]["printed"]["evidence"][0]["replay"]["hypotheses"] == {"x > 0": True}


def test_an_unproved_lemma_says_what_was_searched_and_what_is_open(left_open):
    left_open(unsure="1/y")
    result, _ = judged(says=UNPROVED)
    assert result.printed.verdict == "supported" and "fail" not in result.summary
    for words in ("not proved", "900 cases", "0.25", "one size", "half the bound", "1/y"):
        assert words in result.summary


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"control": ""}, "broke no false variant"),
        ({"doubt": "rounding hides the sign"}, "rounding hides the sign"),
        ({"is_feasible": False}, "no values were found"),
        ({"is_feasible": False, "is_proved": True}, "follows from its conditions, but no values"),
    ],
)
def test_a_search_that_could_not_fail_supports_nothing(left_open, changes, why):
    left_open(**changes)
    for says in (UNPROVED, [TRUE, UNPROVED]):
        result, _ = judged(says=says)
        assert result.printed.verdict == "inconclusive" and why in result.summary


def test_a_list_is_as_strong_as_its_weakest_part(left_open):
    left_open()
    assert judged(says=[TRUE, UNPROVED])[0].printed.verdict == "supported"
    result, claim = judged(says=[TRUE, Lemma("x^2 >= 0", name="square")], assumes=[Fact.JENSEN])
    assert [item.check for item in result.printed.evidence] == ["part 1", "square"]
    assert result.printed.verdict == "confirmed" and "Jensen" in result.summary
    assert verified(result, claim) == {"ok"}


def test_the_proof_of_a_part_does_not_verify_as_that_of_the_whole():
    result, claim = judged(says=[TRUE, FALSE])
    forged = altered(result, shows="statement")
    assert not verify_result(forged, claim)[0].passed


def test_only_the_prover_makes_a_lemma_proved():
    assert (TRUE.is_proved, FALSE.is_proved, EMPTY.is_proved) == (True, False, False)
    assert not Lemma("x^2 + 1 >= 3*x", uses=["x^2 >= 3*x", EMPTY]).is_proved


def test_a_confirmed_lemma_is_not_searched_thoroughly(monkeypatch):
    asked, search = [], hunt.search
    monkeypatch.setattr(hunt, "search", lambda p, **how: asked.append(how) or search(p, **how))
    assert judged(says=Lemma("once^2 >= 0"))[0].printed.verdict == "confirmed"
    assert asked == [{"thorough": False}]


def test_a_repair_adds_conditions():
    result, claim = judged(says=FALSE, repair=Repair(given="x >= 1", impact="corner", why="Small."))
    assert (result.repaired.verdict, result.impact, result.failure) == (
        "confirmed",
        "corner",
        "Small.",
    )
    assert result.repaired.statement == "Given x > 0; x >= 1: x^2 >= x."
    assert verified(result, claim) == {"ok"}
    assert judged(says=FALSE, repair=Repair(given="x >= 1/2"))[0].repaired.verdict == "refuted"


def test_a_repair_is_suggested_and_verifies_with_no_search(monkeypatch):
    says = [TRUE, Lemma("(a + b)^2 <= 1.5*(a^2 + b^2)")]
    result, claim = judged(says=says, impact="misprint", failure="It lacks a factor.")
    assert (result.impact, result.failure) == ("misprint", "It lacks a factor.")
    assert result.repaired.verdict == "confirmed" and "Suggested" in result.repaired.statement
    for cached in (lemma.inquiry, lemma.first_inquiry):
        cached.cache_clear()
    monkeypatch.setattr(hunt, "search", None)
    assert verified(result, claim) == {"ok"}
    forged = altered(result, "repaired", steps={"the repair reads `a >= 0`": True})
    assert "fails" in verified(forged, claim)


def test_a_lemma_that_no_suggestion_mends_has_no_repair():
    result, _ = judged(says=Lemma("x^2 + 1 < 0"))
    assert (result.printed.verdict, result.repaired) == ("refuted", None)


def test_other_checks_count_beside_a_lemma(left_open):
    left_open()
    proof = Exact("by hand", "it is plain", lambda: {"a step": True})
    assert judged(says=UNPROVED, proof=proof)[0].printed.verdict == "confirmed"


@pytest.mark.parametrize("x", ["2", "-1", "1/7", "one", 0.5])
def test_an_altered_witness_does_not_verify(x):
    result, claim = judged(says=FALSE, repair=Repair(given="x >= 1"))
    assert "fails" in verified(altered(result, parameters={"x": x}), claim)


def test_altered_sides_do_not_verify():
    result, claim = judged(says=FALSE, repair=Repair(given="x >= 1"))
    replay = result.printed.evidence[0].replay.model_copy(update={"claimed": "at least 7"})
    assert "fails" in verified(altered(result, replay=replay), claim)


@pytest.mark.parametrize("name", ["", "pull-out"])
@pytest.mark.parametrize(
    ("parameters", "standing"),
    [
        ({"i": 2, "delta": "0.1"}, "ok"),
        ({"i": 20, "delta": "0.1"}, "withdrawn"),
        ({"j": 2, "delta": "0.1"}, "withdrawn"),
    ],
)
def test_a_witness_from_before_the_claim_said_a_lemma(name, parameters, standing):
    replay = Replay(hypotheses={"all": True}, observed="0.2", claimed="1.0", violated=True)
    witness = Witness("pull-out", "In other words", lambda **_: replay, parameters)
    old = judge_claim(Claim("c", printed=Reading("", [witness])), Context(Settings(), {}))
    today = with_lemmas(Claim("c", says=Lemma("i*delta >= 1", "i integer; delta > 0", name=name)))
    assert verified(old, today) == {"ok", standing}


@pytest.mark.parametrize(("says", "standing"), [(TRUE, "ok"), ([TRUE, FALSE], "withdrawn")])
def test_a_derivation_from_before_the_claim_said_a_lemma(says, standing):
    proof = Exact("algebra", "it is plain", lambda: {"a step": True})
    old = judge_claim(Claim("c", printed=Reading("", [proof])), Context(Settings(), {}))
    assert verified(old, with_lemmas(Claim("c", says=says))) == {"ok", standing}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Study(claims={"a": []}), "must be a Bound"),
        (lambda: Study(claims={"a": None}), "must be a Bound"),
        (lambda: Study(claims={"a": TRUE, "b": Bound("1/t", event="last")}), "needs dynamic="),
        (lambda: Claim(says=[TRUE, "x <= 1"]), "a list of Lemmas"),
        (lambda: Claim(says=TRUE, repair=Repair(first_step=2)), "no about= or first_step="),
        (lambda: Claim(says=TRUE, repair=Repair(says=Bound("1", event="last"))), "by a Lemma"),
        (lambda: Claim(says=TRUE, assumes=["Jensen"]), "a list of facts"),
        (lambda: Claim(says=TRUE, impact="grave"), "impact must be"),
    ],
)
def test_a_mistake_in_a_claim_gets_one_line(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_the_search_and_the_prover_count_in_a_verdicts_fingerprint():
    modules = {"search.hunt", "prover.prove", "repair", "exact"}
    behind = modules_behind(["tailaudit.checks.bounds.claims"])
    assert {f"tailaudit.lemmas.{name}" for name in modules} <= behind.keys()


STUDY = """from tailaudit import Lemma, Study
STUDY = Study(claims={"one": Lemma("x^2 >= x", "x > 0"), "other": Lemma("y^2 >= 0")})
"""


def test_the_workflow_judges_just_an_edited_lemma_again(
    snakemake, tailaudit, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "studies" / "my.py").parent.mkdir()
    file.write_text(STUDY)
    snakemake(tmp_path, "studies")
    one, other = (tmp_path / f"results/quick/claims/my-{name}.json" for name in ("one", "other"))
    assert "<math" in (tmp_path / "results/quick/studies/my.html").read_text()
    assert tailaudit("verify", one).status == 0
    assert "my-one.py" in tailaudit("export", "my-one", "--to", "letter").out
    assert "x^2 >= x" in tailaudit("claims").out
    written = other.stat().st_mtime_ns
    file.write_text(STUDY.replace("x > 0", "x > 1"))
    assert "OUTDATED" in tailaudit("show", "my-one").out
    snakemake(tmp_path, "results/quick/claims/my-one.json", "results/quick/claims/my-other.json")
    assert json.loads(one.read_text())["printed"]["verdict"] == "confirmed"
    assert other.stat().st_mtime_ns == written


def test_a_studys_lemma_is_called_by_its_key():
    results = judge(Study(claims={"square": Lemma("x^2 >= 0"), "fourth": Lemma("x^4 >= 0")}))
    assert [result["name"] for result in results.values()] == ["square", "fourth"]
