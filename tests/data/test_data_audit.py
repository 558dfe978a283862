"""`tailaudit data`, and the workflow on a data file."""

import csv
import json
import re
from importlib import import_module

import numpy as np
import pytest

from tailaudit.base.errors import InputError
from tailaudit.base.settings import read_settings
from tailaudit.papers.chou2022.oja import on_data as user_data
from tailaudit.pipeline.plan import make_plan

# Scaled to unit length, the rows are (sqrt(0.9), +-sqrt(0.1)): the instance `oja plane`.
PLANE = "x,y,label\n3,1,a\n6,-2,b\n9,3,a\n3,-1,b\n"


@pytest.fixture
def plane(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user_data.dataset.cache_clear()
    user_data.oja_instance.cache_clear()
    (path := tmp_path / "my rows.csv").write_text(PLANE)
    return path


def test_the_spectrum_and_horizons_of_a_known_instance(tailaudit, plane):
    found = json.loads(tailaudit("data", plane, "--drop", "label", "--json").out)
    assert (found["rows"], found["columns"]) == (4, ["x", "y"])
    assert found["eigenvalues"] == pytest.approx([0.9, 0.1])
    t = np.arange(2, 10**5)
    silent = 1500 * 0.9 * (np.log(10) + 2 * np.log(np.log(t + 1))) / (0.64 * t) >= 1
    last = int(2000 * 0.9 * np.log(10) / 0.64) + 1
    assert found["informative_from"] == {"last": [last], "uniform": [t[silent][-1] + 1]}
    assert f"{last:,}" in tailaudit("data", plane, "--drop", "label").out


def test_huge_rows_are_scaled_without_overflow(tailaudit, plane):
    plane.write_text("3e300,1e300\n3e-300,-1e-300\n")
    found = json.loads(tailaudit("data", plane, "--json").out)
    assert found["eigenvalues"] == pytest.approx([0.9, 0.1])


def test_a_zero_gap_names_a_k_that_has_one(tailaudit, plane):
    plane.write_text("1,0,0\n0,2,0\n")
    done = tailaudit("data", plane)
    assert done.status == 2
    assert "zero gap at k = 1" in done.err
    assert "--k 2" in done.err
    assert tailaudit("data", plane, "--k", 2).status == 0
    assert tailaudit("data", plane, "--k", 3).status == 2


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (PLANE + "1,,a\n", "data_drop_missing=true"),
        (PLANE + "1,oops,a\n", "data_drop=2 or data_categorical=2"),
        ("1,0,0\n0,2,0\n", "data_k=2"),
    ],
)
def test_the_workflow_names_config_keys(plane, content, key):
    plane.write_text(content)
    with pytest.raises(InputError, match=key):
        make_plan(read_settings({"data": str(plane)}))


def test_an_option_without_a_file_is_refused():
    with pytest.raises(InputError, match="add data=FILE"):
        read_settings({"data_drop": "label"})


def test_a_short_budget_is_vacuous_and_the_figures_are_still_drawn(tailaudit, plane):
    config = {"scale": "quick", "data": str(plane), "data_drop": 3, "data_steps": 1000}
    plan = make_plan(read_settings(config))
    steps = ("simulate", "estimate", "bound", "verdict", "analyse", "figure", "table")
    drawn_alike = "figure data-oja-last"  # by the same code as data-oja-uniform
    for job in (job for step in steps for job in plan.of(step) if job.key != drawn_alike):
        import_module(f"tailaudit.pipeline.steps.{job.step}").run(job, plan.settings, 1)

    results = plane.parent / "results/quick/data/my-rows"
    written = {path for path in plane.parent.rglob("*") if path.is_file()} - {plane}
    assert all(path.is_relative_to(results) for path in written)
    assert len(list(results.glob("figures/*.png"))) == 3
    rows = {
        row["claim"]: row
        for row in csv.DictReader((results / "audit.csv").read_text().splitlines())
    }
    assert rows["data-oja-last"]["printed"] == rows["data-oja-uniform"]["printed"] == "vacuous"
    assert "informative from t = 6,477" in rows["data-oja-last"]["summary"]
    assert rows["data-kernel-pca"]["printed"] in ("supported", "inconclusive")
    assert tailaudit("verify", results / "claims/data-oja-last.json").status == 0


def test_the_plan_follows_the_files_content_and_not_its_date(plane):
    def plan(content):
        plane.write_text(content)
        user_data.dataset.cache_clear()
        user_data.oja_instance.cache_clear()
        return make_plan(read_settings({"scale": "quick", "data": str(plane)}))

    first, same, edited = plan(PLANE), plan(PLANE), plan(PLANE.replace("9,3", "9,4"))
    assert first == same
    for step in ("simulate", "bound", "verdict", "analyse"):
        assert all(job.fingerprint != edited.jobs[job.key].fingerprint for job in first.of(step))


def test_snakemake_audits_a_file_and_redoes_it_after_an_edit(snakemake, plane):
    target = "results/quick/data/my-rows/claims/data-oja-uniform.json"
    config = [f"data={plane.name}", "data_drop=label"]
    snakemake(plane.parent, target, config=config)
    assert json.loads((plane.parent / target).read_text())["printed"]["verdict"] == "supported"
    plane.write_text(PLANE.replace("9,3", "9,4"))
    again = snakemake(plane.parent, target, "-n", config=config).stdout
    assert re.search(r"^simulate +2$", again, re.MULTILINE)
    assert re.search(r"^verdict +1$", again, re.MULTILINE)
