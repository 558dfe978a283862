"""No command replaces a file that it did not write."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure

CERTIFY = ("certify", "sgd", "--horizon", 5, "--route", "exponential")
CHECK = ("check", "runs.npy", "--bound", 2, "--delta", 0.1, "--event", "last")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("runs.npy", np.random.default_rng(0).random((200, 3)))


@pytest.mark.parametrize(
    "content",
    [
        "run,t,value\n0,1,0.5\n",
        '{"format": "tailaudit/claim", "version": 2}',
        '{"note": "mine", "copy": {"format": "tailaudit/certificate"}}',
    ],
)
def test_certify_keeps_another_file(tailaudit, tmp_path, content):
    (tmp_path / "mine").write_text(content)
    done = tailaudit(*CERTIFY, "--delta", 0.1, "--output", "mine")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert "mine exists" in done.err
    assert (tmp_path / "mine").read_text() == content


def test_certify_fills_an_empty_file_and_replaces_its_own(tailaudit, tmp_path):
    (tmp_path / "c.json").touch()
    for delta in (0.1, 0.2):
        assert tailaudit(*CERTIFY, "--delta", delta, "--output", "c.json").status == 0
        assert json.loads((tmp_path / "c.json").read_text())["delta"] == delta


@pytest.mark.parametrize("name", ["plot.png", "plot.pdf"])
def test_check_replaces_its_own_figure_and_no_other(tailaudit, tmp_path, name):
    assert [tailaudit(*CHECK, "--figure", name).status for _ in range(2)] == [0, 0]
    Figure().savefig(name)
    mine = (tmp_path / name).read_bytes()
    done = tailaudit(*CHECK, "--figure", name)
    assert (done.status, done.out) == (2, "")
    assert (tmp_path / name).read_bytes() == mine


def test_the_workflow_keeps_a_users_figure_that_has_the_name_of_its_own(snakemake, tmp_path):
    (tmp_path / "results/quick/figures").mkdir(parents=True)
    Figure().savefig(mine := tmp_path / "results/quick/figures/dice.pdf")
    content = mine.read_bytes()
    done = snakemake(tmp_path, "results/quick/figures/dice.png", check=False)
    assert done.returncode == 2
    assert "tailaudit: results/quick/figures/dice.pdf exists and was not written by" in done.stderr
    assert mine.read_bytes() == content
