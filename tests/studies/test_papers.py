"""A user's paper is a folder, and gets all that the shipped papers get."""

import json
import re
import shutil
from pathlib import Path

import pytest
from scipy.stats import binom

from tailaudit import InputError, Settings
from tailaudit.pipeline.files import PACKAGE
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.studies.planning import with_studies

PAPER = Path("studies/third")
SHIPPED = [
    Job(step="verdict", name="lemma-2.1", module="shipped", outputs=["a"], fingerprint=""),
    Job(step="estimate", name="sgd-sign", module="shipped", outputs=["b"], fingerprint=""),
]


@pytest.fixture
def third(tmp_path, monkeypatch, tailaudit):
    monkeypatch.chdir(tmp_path)
    assert tailaudit("new", "third", "--paper").status == 0


def edit(file, old, new):
    source = (PAPER / file).read_text()
    assert old in source
    (PAPER / file).write_text(source.replace(old, new))


def plan():
    return with_studies(Plan(settings=Settings(), jobs={job.key: job for job in SHIPPED}))


def test_the_template_gets_its_own_verdicts_errata_graph_and_report(third, snakemake, tailaudit):
    shutil.copytree(Path(__file__).with_name("further"), PAPER, dirs_exist_ok=True)
    snakemake(Path.cwd(), "studies")
    results = Path("results/quick")
    shown = {
        claim: json.loads(tailaudit("show", claim, "--json").out)
        for claim in ("third-theorem-1", "third-lemma-2", "bounds-third")
    }
    assert [result["printed"]["verdict"] for result in shown.values()] == [
        "confirmed",
        "refuted",
        "supported",
    ]
    assert shown["third-lemma-2"]["repaired"]["verdict"] == "confirmed"
    assert not any(result["outdated"] for result in shown.values())
    for file in ("studies/third.errata.md", "studies/third.html"):
        text = (results / file).read_text()
        assert "the authors of third" in text and "Chou" not in text
    assert (results / "figures/third.dependencies.png").is_file()
    for file in ("claims/third-lemma-2.json", "certificates/third-last.json"):
        assert tailaudit("verify", results / file).status == 0
    (table,) = json.loads((results / "tightness/third.json").read_text())["tables"]
    assert table["winner"]["parameters"]["scale"] > 0.95
    # The reader is shown the proof that was checked.
    assert tailaudit("export", "third-theorem-1", "--to", "note").status == 0
    told = tailaudit("show", "third-theorem-1", "--evidence").out
    page = (results / "studies/third.html").read_text()
    note = Path("note/third-theorem-1.tex").read_text()
    assert "\nProof\n" in told and re.search(r">Proof</h\d>", page) and "Proof}" in note
    assert all("Step 2, textbook fact" in text for text in (told, page, note))


@pytest.mark.parametrize("option", [["--paper"], []])
def test_the_commands_take_a_paper_or_a_study(tmp_path, monkeypatch, tailaudit, option):
    monkeypatch.chdir(tmp_path)
    tailaudit("new", "mine", *option)
    found = json.loads(
        tailaudit("tail", "mine", "--horizon", 50, "--threshold", 0.05, "--json").out
    )
    assert found["lower"] < 2 * binom.sf(30, 50, 0.5) < found["upper"]
    claim = ["--dynamic", "mine", "--delta", 0.1, "--event", "last", "--horizon", 50]
    assert tailaudit("check", *claim, "--bound", "6/t").status == 0
    assert tailaudit("check", *claim, "--bound", "1/t").status == 1


def test_a_paper_and_a_study_with_a_process_are_certified(third, tailaudit):
    tailaudit("new", "mine")
    arguments = ["--horizon", 100, "--delta", 0.1, "--json"]
    assert "give its Study a process=" in tailaudit("certify", "mine", *arguments).err
    study = Path("studies/mine.py")
    given = "from studies.third.algorithm import PROCESS\nSTUDY = Study(process=PROCESS,"
    study.write_text(study.read_text().replace("STUDY = Study(", given))
    for name in ("third", "mine"):
        found = json.loads(tailaudit("certify", name, *arguments).out)
        # The 90% quantile of a squared mean of 100 signs is 0.0256.
        assert 0.0256 < found["bound"] < 0.2 and found["standing"] == "supported"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("theorem.py", "third-theorem-1", "lemma-2.1", "the id 'lemma-2.1' is taken by shipped"),
        ("theorem.py", "third-theorem-1", "third-lemma-2", "the id 'third-lemma-2' is taken"),
        ("algorithm.py", "third-mean", "sgd-sign", "the experiment 'sgd-sign' is taken"),
        ("algorithm.py", "third-control", "third-mean", "the experiment 'third-mean' is taken"),
        ("algorithm.py", 'name="third", inst', 'name="sgd", inst', "the algorithm 'sgd' is taken"),
        ("theorem.py", '["third-lemma-2"]', '["lemma-9"]', "rests on 'lemma-9'"),
        ("theorem.py", "third-theorem-1", "../up", "cannot name a claim"),
        ("lemma.py", "CLAIMS = [", "1/0\nCLAIMS = [", r"third/lemma.py, line \d+: ZeroDivision"),
        ("lemma.py", "CLAIMS = [", "CLAIMS = [[", r"third/lemma.py, line \d+: SyntaxError"),
        ("__init__.py", "PAPER = Paper(", "PAPER = dict(", "must set PAPER"),
    ],
)
def test_a_clash_or_a_mistake_gets_one_line(third, file, old, new, message):
    edit(file, old, new)
    with pytest.raises(InputError, match=message) as caught:
        plan()
    assert str(caught.value).startswith("studies/third") and "\n" not in str(caught.value)


def test_an_edit_reruns_what_rests_on_it(third):
    def changed(before):
        return {key for key, mark in plan().marks.items() if mark != before.marks[key]}

    before = plan()
    edit("theorem.py", "8*log", "7*log")
    keys = changed(before)
    assert "verdict third-theorem-1" in keys and "verdict third-lemma-2" not in keys
    assert not [key for key in keys if key.startswith("simulate")]

    Path("step.txt").write_text("1")
    edit("dynamic.py", "@dataclass(", 'STEP = open("step.txt").read()\n@dataclass(')
    before = plan()
    Path("step.txt").write_text("2")
    assert "simulate third-mean/0-4096" in changed(before)


def test_every_claim_is_listed_with_its_paper_and_kind(third, tailaudit):
    rows = {row["id"]: row for row in json.loads(tailaudit("claims", "--json").out)}
    assert (rows["third-lemma-2"]["paper"], rows["third-lemma-2"]["kind"]) == (
        "The paper third",
        "lemma",
    )
    assert (rows["kpca-theorem-2"]["kind"], rows["profile-oja"]["kind"]) == ("lemma", "certificate")


def test_the_core_names_no_paper():
    named = re.compile(r"\b(oja|bandit|sgd|kernel.pca|kpca|chou|zhang)", re.IGNORECASE)
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html")]
    core = [p for p in files if "papers" not in p.relative_to(PACKAGE).parts]
    assert not [path for path in core if named.search(path.read_text())]
