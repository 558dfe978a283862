"""`tailaudit run` in an empty folder, and the environment that its jobs may get."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml

from tailaudit.pipeline.files import ROOT, lone_package


def run(*arguments):
    code = "import sys; from tailaudit.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-P", "-c", code, "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_new_study_gets_the_whole_chain(tmp_path, monkeypatch, tailaudit):
    monkeypatch.chdir(tmp_path)
    Path("numpy.py").write_text("raise SystemExit('a file of the user shadowed a library')")
    tailaudit("new", "mine")
    study = Path("studies/mine.py")
    source = study.read_text().replace("horizon=1000", "horizon=50")
    # Too small a constant, and a title that Matplotlib and HTML could take for markup.
    study.write_text(source.replace('"2*log', '"0.2*log').replace('t")', 't", title="<b>$^")'))
    done = run("--config", "seed=3", "--", "studies")
    assert done.returncode == 0, done.stderr
    assert re.search(r"mine-last +refuted", done.stdout)
    page = Path("results/studies/mine.html").read_text("utf-8")
    assert page.count("<img ") == 2
    assert all(part in page for part in ("&lt;b&gt;$^", "seed=3", "Deep tail", "<mfrac>"))
    assert "mine-last: refuted" in tailaudit("show", "mine-last").out
    assert tailaudit("verify", "results/claims/mine-last.json").status == 0

    study.write_text(source + "def")
    done = run("--config", "seed=3", "--", "studies")
    assert done.returncode == 2
    line = source.count("\n") + 1
    assert f"tailaudit: studies/mine.py, line {line}: SyntaxError" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_conda_job_is_lent_the_package_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "import importlib.util as u, tailaudit.pipeline.files as f; print(f.ROOT)\n"
    code += "assert u.find_spec('numpy') is None"
    environment = os.environ | {"PYTHONPATH": str(lone_package())}
    printed = subprocess.check_output([sys.executable, "-S", "-c", code], env=environment)
    assert printed.decode().strip() == str(ROOT)


def test_the_conda_environment_has_what_the_jobs_need():
    def normal(requirement):
        return re.sub(r" |-base", "", requirement).replace("_", "-")

    listed = yaml.safe_load((ROOT / "envs/tailaudit.yaml").read_text())["dependencies"]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    missing = {normal(name) for name in needed} - {normal(name) for name in listed}
    assert {name.split(">")[0] for name in missing} <= {"pyyaml", "snakemake", "typer"}
