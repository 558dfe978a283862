"""`verify` tells a changed study from an upgrade and from false evidence; all results are read."""

import json
import shutil
from pathlib import Path

import pytest

from tailaudit import read_results
from tailaudit.base import storage
from tailaudit.pipeline import plan

RESULT = Path("results/quick/claims/mine-last.json")
OTHER = ', "other": Bound("{}/T", event="last")'
FIELDS = {"early": 4, "late": "np.loadtxt(f'{self.name}.txt') * float(os.getenv('NOISE', 1))"}


@pytest.fixture
def refuted(project):
    project.study(**FIELDS, claims=OTHER.format(500))
    project.write("a.txt", 1)
    project.run()
    assert json.loads(RESULT.read_text())["printed"]["verdict"] == "refuted"
    return project


def upgrade(monkeypatch):
    monkeypatch.setattr(plan, "code_fingerprint", lambda *modules: "of a later release")


def restamp(mark, **changes):
    content = storage.read_json(RESULT, "claim")
    content["printed"] |= changes
    with pytest.MonkeyPatch.context() as job:
        job.setitem(storage.origins, RESULT, mark)
        storage.write_json(RESULT, "claim", content)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_only_a_change_of_the_users_own_gives_3(refuted, tailaudit, monkeypatch, is_upgraded):
    def status():
        done = tailaudit("verify", RESULT, "--json")
        assert json.loads(done.out)["verified"] == (done.status == 0)
        return done.status

    if is_upgraded:
        upgrade(monkeypatch)
    assert ("OUTDATED" in tailaudit("verify", RESULT).out) == is_upgraded
    refuted.study(**FIELDS, setup="# A remark.", claims=OTHER.format(400))
    assert status() == 0
    with monkeypatch.context() as shell:
        shell.setenv("NOISE", "2")
        assert status() == 3
    refuted.write("a.txt", 2)
    assert status() == 3
    refuted.write("a.txt", 1)
    refuted.study(**FIELDS | {"early": 1})  # Replayed on this, the evidence would seem false.
    assert status() == 3
    refuted.study(**FIELDS, setup="def")
    assert status() == 3
    refuted.study(**FIELDS)
    assert status() == 0


def test_false_evidence_gives_1_though_the_study_has_changed(refuted, tailaudit):
    refuted.study(early=1)
    intact = RESULT.read_text()
    RESULT.write_text(intact.replace('"runs": 512', '"runs": 513'))
    assert tailaudit("verify", RESULT).status == 1
    RESULT.write_text(intact)
    restamp(storage.made_by(RESULT), verdict="supported")
    assert tailaudit("verify", RESULT).status == 1


def test_a_change_nearby_gives_3_only_if_the_replay_fails(project, tailaudit):
    size = "pa.memory_map(chr(97)).size()"  # Nothing shows which file it reads.
    project.study(setup="import pyarrow as pa", early=4, late=size)
    project.write("a", "1234")
    project.run()
    for ending in ("aux", "toc", "synctex.gz"):
        project.write(f"note/mine.{ending}", 1)
    assert not project.due()
    project.write("unread.csv", 1)
    assert project.due()
    assert tailaudit("verify", RESULT).status == 0
    project.write("a", "1")
    assert tailaudit("verify", RESULT).status == 3


def test_an_earlier_copy_is_not_vouched_for_by_a_later_run(refuted, tailaudit):
    shutil.copy(RESULT, "earlier.json")
    assert tailaudit("verify", "earlier.json").status == 0
    refuted.write("a.txt", 9)
    refuted.run()
    assert [tailaudit("verify", file).status for file in (RESULT, "earlier.json")] == [0, 3]
    shutil.copy("earlier.json", RESULT)
    assert [job.name for job in refuted.due()] == ["mine-last"]


def test_an_older_releases_result_gives_3_only_if_it_no_longer_replays(refuted, tailaudit):
    restamp("verdict mine-last 0123456789abcdef")
    shutil.rmtree("results/quick/records")
    assert tailaudit("verify", RESULT).status == 0
    refuted.study(early=1)
    assert tailaudit("verify", RESULT).status == 3


@pytest.mark.filterwarnings("error:.*outdated")
def test_a_claim_that_no_table_lists_is_read_too(refuted):
    refuted.write("results/quick/studies/mine.csv", "claim\nmine-other\n")
    assert list(read_results()) == ["mine-other", "mine-last"]


def test_a_certificate_follows_its_paper_too(project, tailaudit):
    tailaudit("new", "third", "--paper")
    job = (planned := project.plan()).jobs["analyse certificates/third-last.json"]
    with project.doing(planned, job):
        pass
    assert tailaudit("verify", job.outputs[0]).status == 0
    dynamic = Path("studies/third/dynamic.py")
    dynamic.write_text(dynamic.read_text().replace("scale: float = 1.0", "scale: float = 0.5"))
    assert tailaudit("verify", job.outputs[0]).status == 3


def test_a_change_to_a_lemma_is_a_change_of_the_theorem_that_rests_on_it(project, tailaudit):
    def own_parts():
        return {job.name: job.own for job in project.plan().of("verdict")}

    tailaudit("new", "third", "--paper")
    before, lemma = own_parts(), Path("studies/third/lemma.py")
    lemma.write_text(lemma.read_text() + "MORE = 1\n")
    changed = {claim for claim, own in own_parts().items() if own != before[claim]}
    assert changed == {"third-lemma-2", "third-theorem-1"}


def test_only_a_result_of_other_code_can_have_a_withdrawn_check(project, tailaudit, monkeypatch):
    project.study(early=4)
    project.run()
    evidence = storage.read_json(RESULT, "claim")["printed"]["evidence"]
    restamp(storage.made_by(RESULT), evidence=[item | {"check": "other"} for item in evidence])
    assert tailaudit("verify", RESULT).status == 1
    upgrade(monkeypatch)
    done = tailaudit("verify", RESULT)
    assert (done.status, "withdrawn (printed: other)" in done.out) == (3, True)
