"""A damaged file never turns into a verdict, and the message names it and the way out."""

import json
import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tailaudit.base.storage import VERSION, read_json, version_of
from tailaudit.pipeline.workflow import Audit

EXPERIMENT, OTHER = "oja-plane-d.3.1-0.1", "oja-plane-d.3.1-minus-0.1"
SHARD = f"results/quick/runs/{EXPERIMENT}/0-192.parquet"
TAILS = f"results/quick/tails/{EXPERIMENT}.parquet"
BOUNDS = "results/quick/bounds/algorithm-2.parquet"
WAY_OUT = "delete it and run snakemake again"


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def raise_the_bound(path):
    table = pq.read_table(path)
    raised = pa.array(1e6 * table["bound"].to_numpy())
    pq.write_table(table.set_column(table.column_names.index("bound"), "bound", raised), path)


def swap_in_another_experiment(path):
    shutil.copy(str(path).replace(EXPERIMENT, OTHER), path)


def with_header(**changes):
    def harm(path):
        table = pq.read_table(path)
        header = json.loads(table.schema.metadata[b"tailaudit"]) | changes
        pq.write_table(table.replace_schema_metadata({"tailaudit": json.dumps(header)}), path)

    return harm


def complaints(printed):
    return [line for line in printed.splitlines() if line.startswith("tailaudit:")]


@pytest.mark.parametrize(
    ("file", "harm", "words"),
    [
        (SHARD, flip_a_bit, WAY_OUT),
        (SHARD, swap_in_another_experiment, WAY_OUT),
        (TAILS, swap_in_another_experiment, WAY_OUT),
        (BOUNDS, raise_the_bound, WAY_OUT),
        (BOUNDS, with_header(made_by="bound algorithm-2 0123456789abcdef"), "other code"),
        (SHARD, with_header(version=VERSION + 1), f"format version {VERSION + 1}"),
    ],
)
def test_the_verdict_job_refuses(theorem, tmp_path, file, harm, words):
    chain = theorem.copy(tmp_path)
    chain.verdict.unlink()
    harm(chain.folder / file)
    (plan,) = chain.folder.glob(".snakemake/tailaudit/*.json")
    job = [sys.executable, "-m", "tailaudit.pipeline", plan, "verdict", chain.claim, "job.log"]
    done = subprocess.run(job, cwd=chain.folder, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert file in line
    assert words in line
    assert not chain.verdict.exists()


def test_damage_beneath_a_verdict_is_named_and_the_way_out_works(theorem, tmp_path):
    chain = theorem.copy(tmp_path)
    truncate(chain.folder / SHARD)
    (line,) = complaints(chain.run(succeeds=False))
    assert SHARD in line
    assert WAY_OUT in line
    assert not chain.verdict.exists()

    (chain.folder / SHARD).unlink()
    chain.run()
    assert chain.stored() == theorem.stored()
    assert chain.written(f"runs/{OTHER}/*") == theorem.written(f"runs/{OTHER}/*") != {}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"refuted"', '"supported"', "was altered"),
        ("}\n", "", "not complete JSON"),
        (f'"version": {version_of("claim")}', '"version": 99', "format version 99"),
    ],
)
def test_a_harmed_verdict_is_not_shown(theorem, tmp_path, tailaudit, old, new, words):
    path = tmp_path / "result.json"
    path.write_text(theorem.verdict.read_text().replace(old, new))
    outcome = tailaudit("show", path)
    assert (outcome.status, outcome.out) == (2, "")
    assert str(path) in outcome.err
    assert words in outcome.err


def test_a_disk_that_fills_leaves_no_result(unbuilt):
    (unbuilt.folder / "results").mkdir()
    mount = "mount -t tmpfs -o size=16k tmpfs results"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    may_mount = shutil.which("unshare") and not subprocess.call(
        [*private, mount], cwd=unbuilt.folder
    )
    shell, cramp = (private, mount) if may_mount else (["sh", "-c"], "ulimit -f 16")
    then = '"$@"; status=$?; find results -type f ! -name "*.log" | sed "s/^/left: /"; exit $status'
    printed = unbuilt.run(before=[*shell, f"{cramp}; {then}", "sh"], succeeds=False)
    (line,) = complaints(printed)
    assert "cannot write results/quick/runs/dice/0-4096.parquet" in line
    assert "make room" in line
    assert "left: " not in printed


def test_a_disk_that_is_full_at_the_start(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    full = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(SystemExit, match="2"):
        Audit({"scale": "quick"})
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{tmp_path} is full; make room" in line


def test_a_damaged_plan_is_made_again(unbuilt, monkeypatch):
    monkeypatch.chdir(unbuilt.folder)
    intact = Audit({"scale": "quick"})
    truncate(intact.plan_path)
    monkeypatch.setattr("tailaudit.pipeline.plan.make_plan", lambda settings: intact.plan)
    assert Audit({"scale": "quick"}).plan == intact.plan
    assert read_json(intact.plan_path, "plan") == intact.plan.model_dump(mode="json")
