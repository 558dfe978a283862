"""`tailaudit export` on a user's refuted study."""

import json
import shutil
from pathlib import Path

import pytest

# X_t = (S_t / t)^2 for a sum of signs, so t X_t exceeds 0.46 half the time.
STUDY = '''"""A mean of signs: 100% of my_data."""
import numpy as np
from tailaudit import Bound, SteppedDynamic, Study

class Mean(SteppedDynamic):
    def __init__(self, drift=0):
        self.drift = drift

    def init(self, runs):
        return {"w": np.zeros(runs)}

    def step(self, state, streams, t):
        state["w"] += (streams.signs(1)[0] + self.drift - state["w"]) / t

    def observe(self, state):
        return {"X": state["w"] ** 2}

STUDY = Study(
    dynamic=Mean(), control=Mean(3), horizon=50, runs=1024, deep_deltas=[],
    claims={"last": Bound("0.1*log(1/delta)/t", event="last")},
)
'''


@pytest.fixture(scope="module")
def audited(tmp_path_factory, snakemake):
    folder = tmp_path_factory.mktemp("exported")
    (folder / "studies").mkdir()
    (folder / "studies/mine.py").write_text(STUDY)
    snakemake(folder, "results/quick/studies/mine.errata.tex")
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(audited, tmp_path, monkeypatch):
    shutil.copytree(audited, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_studys_errata_need_none_of_the_papers_jobs(typeset):
    assert [path.name for path in Path("results/quick/claims").iterdir()] == ["mine-last.json"]
    shown = typeset(Path("results/quick/studies/mine.errata.tex").absolute())
    assert "runs cross the bound" in shown
    assert "extracted from PDF" not in shown


def test_the_note_compiles_and_nothing_of_the_users_is_lost(tailaudit, typeset):
    done = json.loads(tailaudit("export", "mine-last", "--to", "out", "--json").out)
    assert done["remarks"] == []
    assert sorted(done["files"]) == sorted(map(str, Path("out").iterdir()))
    assert "out/mine-last.py" in done["files"]
    tex = Path("out/mine-last.tex").absolute()
    written, shown = tex.read_text(), typeset(tex)
    for part in ("Verdict: refuted", "100% of my_data", "Figure 1.", "python mine-last.py"):
        assert part in shown

    tex.write_text("my own edit")
    Path("out/mine-last-figure-1.pdf").unlink()
    refused = tailaudit("export", "mine-last", "--to", "out")
    assert (refused.status, tex.read_text()) == (2, "my own edit")
    assert "out/mine-last.tex exists and differs" in refused.err
    assert not Path("out/mine-last-figure-1.pdf").exists()
    assert tailaudit("export", "mine-last", "--to", "out", "--overwrite").status == 0
    assert tex.read_text() == written


def test_an_outdated_result_is_not_exported(tailaudit):
    Path("studies/mine.py").write_text(STUDY.replace("0.1*log", "9*log"))
    refused = tailaudit("export", "mine-last", "--to", "out")
    assert refused.status == 2
    assert "is outdated" in refused.err
    assert "tailaudit run results/quick/claims/mine-last.json" in refused.err
    assert not Path("out").exists()


def test_a_figure_without_its_runs_is_remarks_and_named(tailaudit):
    shutil.rmtree("results/quick/tails")
    done = tailaudit("export", "mine-last", "--to", "out")
    assert done.status == 0
    assert "The figure mine-last is left out: it needs results/quick/tails/" in done.out
