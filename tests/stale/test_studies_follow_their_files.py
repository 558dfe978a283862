"""A study reruns after an edit to anything that it uses, and its old result says so."""

import json
import os
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from tailaudit import InputError, read_results
from tailaudit.base import storage
from tailaudit.base.settings import Settings
from tailaudit.framework import Profile
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.studies.finding import study_paths
from tailaudit.pipeline.studies.load import load_study
from tailaudit.pipeline.studies.planning import with_studies

STUDY = """
import json
from pathlib import Path
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study
{setup}

class Mean(SteppedDynamic):
    def __init__(self, bias):
        self.bias = bias

    def init(self, runs):
        return {{"w": np.zeros(runs)}}

    def step(self, state, streams, t):
        state["w"] += (self.bias + streams.signs(1)[0] - state["w"]) / t

    def observe(self, state):
        return {{"X": state["w"] ** 2}}

def bound(t, delta):
    return {constant} * np.log(2 / delta) / t

STUDY = Study(
    dynamic=Mean(0), control=Mean(3), horizon=20, runs=512, deltas=[0.1], deep_deltas=[],
    claims={{"last": Bound(bound, event="last")}},
)
"""
# How a study gets its constant, and the file that holds it.
USES = [
    ("C = json.loads(Path('c' + '.json').read_text())", "C['c']", "c.json"),
    ("", "json.loads(Path('c' + '.json').read_text())['c']", "c.json"),
    ("import pandas as pd\nC = pd.read_csv('c' + '.csv')", "C.c[0]", "c.csv"),
    (
        "import pyarrow.parquet as pq\nC = pq.read_table(Path(__file__).parent / 'c.parquet')",
        "C['c'][0].as_py()",
        "studies/c.parquet",
    ),
    ("from helper import c", "c()", "studies/helper.py"),
    ("from .helper import c", "c()", "studies/helper.py"),
    ("from lib.inner import c", "c()", "studies/lib/inner.py"),
    ("import shared", "shared.c()", "shared.py"),
    ("def c():\n    import helper\n    return helper.c()", "c()", "studies/helper.py"),
    ("import importlib\nh = importlib.import_module('helper')", "h.c()", "studies/helper.py"),
    ("from _reader import C", "C['c']", "c.json"),
]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def write_constant(name, c):
    if name.endswith(".parquet"):
        pd.DataFrame({"c": [c]}).to_parquet(name)
    else:
        texts = {".json": f'{{"c": {c}}}', ".csv": f"c\n{c}\n", ".py": f"def c(): return {c}"}
        write(name, texts[Path(name).suffix])


def verdict_marks():
    plan = with_studies(Plan(settings=Settings(), jobs={}))
    return {job.name: plan.marks[job.key] for job in plan.of("verdict")}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("setup", "constant", "file"), USES)
def test_an_edit_reruns_the_studies_that_use_the_file(setup, constant, file):
    write("studies/_reader.py", "import json\nC = json.load(open('c' + '.json'))")
    for name in ("first", "second"):
        write(f"studies/{name}.py", STUDY.format(setup=setup, constant=constant))
    write("studies/other.py", STUDY.format(setup="", constant=2))
    write_constant(file, 2)
    before = verdict_marks()
    write_constant(file, 2)
    assert verdict_marks() == before
    write_constant(file, 1)
    changed = {name for name, mark in verdict_marks().items() if mark != before[name]}
    assert changed == {"first-last", "second-last"}


def test_what_a_study_writes_is_not_its_input():
    write("studies/a.py", STUDY.format(setup="print(1, file=open('a.log', 'a'))", constant=2))
    assert verdict_marks() == verdict_marks()


def test_a_study_that_another_imports_is_still_a_study():
    write("studies/a.py", STUDY.format(setup="", constant=2))
    write("studies/b.py", "from a import STUDY\nimport helper")
    write("studies/helper.py", "")
    write("studies/forgot.py", "")
    assert [path.stem for path in study_paths()] == ["a", "b", "forgot"]


def test_a_study_that_hangs_is_named(monkeypatch):
    class Terminal(list):
        write, flush = list.append, (named := threading.Event()).set

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr("tailaudit.pipeline.studies.watch.PATIENCE_SECONDS", 0)
    hang = "import sys\nassert sys.stderr.named.wait(60)"
    write("studies/slow.py", STUDY.format(setup=hang, constant=2))
    load_study(Path("studies/slow.py"))
    assert "studies/slow.py has been loading" in "".join(terminal)


def test_a_missing_field_is_explained():
    write("studies/a.py", STUDY.format(setup="", constant=2).replace("horizon=20,", ""))
    with pytest.raises(InputError, match=r"studies/a.py, line \d+: a Study needs horizon="):
        load_study(Path("studies/a.py"))
    with pytest.raises(InputError, match="Profile lacks `difference`"):
        Profile(mean="0", variance="1")


@pytest.fixture(scope="module")
def audited(tmp_path_factory, snakemake):
    folder = tmp_path_factory.mktemp("audited")
    write(folder / "studies/mine.py", STUDY.format(setup="from helper import c", constant="c()"))
    write_constant(str(folder / "studies/helper.py"), 2)
    snakemake(folder, "studies")
    return folder


@pytest.fixture
def result(audited, tmp_path):
    shutil.copytree(audited, tmp_path, dirs_exist_ok=True)
    return Path("results/quick/claims/mine-last.json")


@pytest.mark.filterwarnings("error:.*outdated")
def test_a_fresh_result_is_current_from_any_folder(result, tailaudit, monkeypatch):
    shown = json.loads(tailaudit("show", "mine-last", "--json").out)
    assert (shown["printed"]["verdict"], shown["outdated"]) == ("supported", None)
    assert tailaudit("verify", result).out.endswith(": verified\n")
    monkeypatch.chdir("studies")
    assert read_results() == {"mine-last": shown}


def test_an_outdated_result_says_so_everywhere(result, tailaudit):
    write_constant("studies/helper.py", 0.01)
    first_line = tailaudit("show", "mine-last").out.partition("\n")[0]
    assert first_line.startswith("OUTDATED")
    assert first_line.endswith(f"tailaudit run {result} --config scale=quick")
    assert "OUTDATED" in tailaudit("verify", result).out.splitlines()[-1]
    with pytest.warns(UserWarning, match="mine-last is outdated"):
        assert "has changed" in read_results()["mine-last"]["outdated"]

    write("studies/helper.py", "1 / 0")
    assert "ZeroDivisionError" in tailaudit("show", "mine-last").out.partition("\n")[0]


def test_a_current_result_is_preferred_to_an_outdated_one_of_a_larger_scale(result, tailaudit):
    old = Path("results/claims/mine-last.json")
    with pytest.MonkeyPatch.context() as job:
        job.setitem(storage.origins, old, "verdict mine-last 0123456789abcdef")
        storage.write_json(old, "claim", storage.read_json(result, "claim") | {"title": "Old"})
    assert "Old" not in tailaudit("show", "mine-last").out
    assert read_results()["mine-last"]["outdated"] is None
    assert "OUTDATED" in tailaudit("show", "mine-last", "--scale", "default").out


def test_a_damaged_shard_takes_the_page_with_it_and_deleting_it_rebuilds_all(result, snakemake):
    page, shard = Path("results/quick/studies/mine.html"), "runs/study.mine/0-512.parquet"
    verdict = result.read_bytes()
    os.truncate(f"results/quick/{shard}", 100)
    done = snakemake(Path(), "studies", check=False)
    assert done.returncode == 2
    assert f"{shard} is cut short or damaged; delete it" in done.stderr
    assert not page.exists()
    Path("results/quick", shard).unlink()
    snakemake(Path(), "studies")
    assert page.exists()
    assert result.read_bytes() == verdict
