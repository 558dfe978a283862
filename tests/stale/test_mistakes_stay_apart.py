"""One study's mistake blocks only what needs that study, and no Study is ignored."""

import json
import shutil
from pathlib import Path

import pytest

from tailaudit import InputError
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.studies.finding import study_paths
from tailaudit.pipeline.studies.planning import with_sound_studies

RESULT = "results/quick/claims/mine-last.json"


def planned(project, *targets):
    plan, mistakes = with_sound_studies(Plan(settings=project.settings, jobs={}), targets)
    return {job.name for step in ("verdict", "table") for job in plan.of(step)}, mistakes


@pytest.mark.parametrize("mistake", [{"setup": "import helper\ndef"}, {"early": "1 / 0"}])
def test_a_sound_study_is_planned_shown_and_verified(project, tailaudit, mistake):
    project.study(early=4)
    project.run()
    project.write("studies/helper.py", "")
    for name in ("dice", "m"):
        project.study(name, **{"setup": "import helper"} | mistake)
    project.write("studies/a/__init__.py", "PAPER = 1 / 0")
    names, mistakes = planned(project)
    assert (names, set(mistakes)) == ({"mine-last", "studies/mine"}, {"a", "dice", "m"})
    assert json.loads(tailaudit("show", "mine-last", "--json").out)["outdated"] is None
    assert tailaudit("verify", RESULT).status == 0
    assert tailaudit("tail", "mine", "--horizon", 5, "--threshold", 1).status == 0


def test_neither_of_two_studies_gets_an_id_that_both_give(project):
    project.study("a", claims=', "b-last": Bound("9/T", event="last")')
    project.study("a-b")
    project.study("mine")
    names, mistakes = planned(project)
    assert "'a-b-last' is taken" in "".join(mistakes.values())
    assert {"mine-last", "studies/mine"} <= names
    assert not {"a-b-last", "audit", "studies/a", "studies/a-b"} & names


def test_only_the_studies_that_a_target_may_need_are_loaded(project):
    project.study("a", claims=', "b-last": Bound("9/T", event="last")')
    project.study("a-b")
    project.study("mine")
    project.study("bad", setup="open('loaded', 'w').close()")
    assert planned(project, RESULT) == ({"mine-last", "studies/mine"}, {})
    for target in ("claims/a-b-last.json", "studies/a.html"):
        assert not {"a-b-last", "studies/a"} & planned(project, f"results/quick/{target}")[0]
    assert not Path("loaded").exists()
    for target in ("all", "results/quick/audit.csv"):
        assert "bad-last" in planned(project, RESULT, target)[0]


@pytest.mark.parametrize("file", ["third/walk", "third/deep/walk", "loose/walk", "loose/__init__"])
@pytest.mark.parametrize("name", ["STUDY", "walk"])
def test_a_study_in_a_folder_gets_one_line(project, tailaudit, file, name):
    if file.startswith("third"):
        tailaudit("new", "third", "--paper")
    project.study(file)
    path = Path(f"studies/{file}.py")
    path.write_text(path.read_text().replace("STUDY =", f"{name} ="))
    with pytest.raises(InputError, match=f"^{path}: a Study is audited only in a file of its own"):
        project.plan()


def test_a_study_that_is_set_aside_or_taken_from_a_folder_is_no_mistake(project):
    for file in ("lib/walk", "lib/_old", "_old/walk"):
        project.study(file)
    project.write("studies/mine.py", "from lib.walk import STUDY")
    assert study_paths() == [Path("studies/mine.py")]


def test_the_workflow_builds_sound_targets_and_misses_no_edit_in_a_copy(project, snakemake):
    def run(*targets):
        done = snakemake(Path(), *targets, check=False)
        lines = [line for line in done.stderr.splitlines() if line.startswith("tailaudit:")]
        return done.returncode, lines

    project.study()
    project.study("other")
    project.run()
    project.study("other", setup="def")
    for shard in Path("results/quick/runs").rglob("*.parquet"):
        shard.touch()  # As a copy may.
    assert "Nothing to be done" in snakemake(Path(), RESULT).stderr
    project.study(early=4)
    shutil.rmtree(".snakemake")
    assert run(RESULT) == (0, [])
    assert json.loads(Path(RESULT).read_text())["printed"]["verdict"] == "refuted"
    line = "tailaudit: studies/other.py, line 6: SyntaxError: invalid syntax"
    for target in ("results/quick/claims/other-last.json", "all"):
        assert run(target) == (2, [line])


def test_a_study_that_cites_a_paper_gets_errata_and_another_does_not(project):
    cites = "from tailaudit import Paper\nPAPER = Paper(title='On means', authors='Doe')"
    project.study(setup=cites, early=4)
    project.study("own")
    wanted = {job.name for job in project.plan().of("errata") if job.in_all}
    assert wanted == {"errata", "studies/mine.errata"}
    project.run()
    project.run(["errata"])
    assert "On means" in Path("results/quick/studies/mine.errata.md").read_text()
