"""Every command of the README does what its comment says, in a fresh clone.

A run of the workflow is a dry run here. Commands that read its results get the session's quick run.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

ROOT = Path(__file__).parents[2]
TESTED = set()


def covers(*commands):
    TESTED.update(commands)
    return pytest.mark.parametrize("command", commands)


def test_every_command_has_a_test():
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"))
    lines = {line.partition(" #")[0].strip() for line in "".join(blocks).splitlines()}
    assert lines - {""} == TESTED


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The files that git would hand out, as they are in the working tree."""
    folder = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def shell(clone):
    """Run a command in the clone. The tests' own environment stands in for that of ./run."""
    assert os.access(clone / "run", os.X_OK)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command):
        done = subprocess.run(
            ["bash", "-c", command.removeprefix("./run ")],
            cwd=clone,
            env=os.environ | {"PATH": path, "PYTHONPATH": str(clone / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pytest.fixture
def planned(shell):
    """The files that a command would make."""

    def of(command):
        outputs = re.findall(r"(?m)^ +output: (.*)", shell(f"{command} --dry-run --quiet host"))
        return {file.split()[0] for output in outputs for file in output.split(", ")}

    return of


@pytest.fixture
def on_quick_run(quick_run, tailaudit, monkeypatch):
    """Run a command that reads the results of `snakemake all`."""
    monkeypatch.chdir(quick_run)

    def run(command):
        done = tailaudit(*shlex.split(command.replace("results/", "results/quick/"))[1:])
        assert done.status == 0, done.err
        return done.out

    return run


@covers("./run snakemake all")
def test_the_whole_audit_remakes_every_committed_figure(command, planned, clone):
    figures = {f"figures/{path.name}" for path in clone.glob("figures/*.png")}
    assert {"results/report.html", "figures/dice.png", *figures} <= planned(command)


@covers("./run pytest")
def test_the_tests(command, shell):
    assert " passed" in shell(f"{command} -n 0 tests/simulation/test_streams.py")


@covers("snakemake results/claims/theorem-4.1-last.json")
def test_one_claim(command, planned):
    made = planned(command)
    assert "results/claims/theorem-4.1-last.json" in made
    assert not any("bandit" in file or "oja" in file for file in made)


@covers("snakemake -f figures/dice.png")
def test_one_figure(command, planned):
    figures = {file for file in planned(command) if file.startswith("figures/")}
    assert figures == {"figures/dice.png", "figures/dice.pdf"}


@covers("snakemake examples")
def test_eleven_examples_get_pages(command, planned):
    assert sum(bool(re.fullmatch(r"results/examples/\w+\.html", f)) for f in planned(command)) == 11


def test_a_committed_picture_hides_no_missing_result(planned):
    made = planned("snakemake figures/gallery/adam.png figures/dice.png")
    assert {"results/examples/adam.html", "figures/dice.pdf"} <= made


@covers("snakemake all --config data=mine.csv")
def test_both_audits_on_a_file(command, planned, clone):
    np.savetxt(clone / "mine.csv", np.random.default_rng(0).normal(size=(40, 3)), delimiter=",")
    wanted = "claims/data-oja-last.json", "claims/data-kernel-pca.json", "report.html"
    assert {f"results/data/mine/{name}" for name in wanted} <= planned(command)


@covers("tailaudit claims")
def test_every_id_and_statement(command, shell):
    printed = shell(command)
    assert re.search(r"theorem-4\.1-last +SGD's last iterate is within", printed)
    assert "kpca-theorem-1" in printed


@covers("tailaudit tail sgd --instance coin --horizon 1000 --threshold 0.02 --method split")
def test_a_deep_tail(command, shell):
    printed = shell(f"{command} --runs 64000")
    lower, upper = re.search(r"(\S+) \(rigorous\) to (\S+)", printed).groups()
    # X is (B/1000 - 1/2)^2 for a binomial B, and passes 0.02 when B is 142 or more from 500.
    assert 0 < float(lower) <= 2 * binom.sf(641, 1000, 0.5) <= float(upper) < 1e-17


@covers("tailaudit certify sgd --horizon 1e6 --delta 0.05")
def test_a_proved_bound(command, shell):
    printed = shell(command)
    assert re.search(r"Pr\[X_1000000 > \S+\] <= 0\.05", printed)
    assert "Standing: confirmed" in printed


@covers('tailaudit check runs.csv --bound "500*log(1/delta)/t" --delta 0.05 --event uniform')
def test_logged_runs(command, shell, clone):
    steps = np.arange(1, 11)
    squares = (np.random.default_rng(0).normal(size=(400, 10)).cumsum(axis=1) / steps) ** 2
    rows = [f"{run},{t},{squares[run, t - 1]}" for run in range(400) for t in steps]
    (clone / "runs.csv").write_text("\n".join(["run,t,value", *rows]))
    assert "supported" in shell(command).lower()


@covers("jupyter lab notebooks/")
def test_four_lessons(command, shell, clone):
    assert f"root_dir = '{clone / 'notebooks'}'" in shell(f"{command} --show-config")
    lessons = sorted(path.name for path in clone.glob("notebooks/*.ipynb"))
    assert (len(lessons), lessons[0]) == (4, "1-dice.ipynb")


@pytest.fixture
def studies(clone):
    yield clone / "studies"
    shutil.rmtree(clone / "studies")


@covers("./run tailaudit new mine && ./run tailaudit run studies")
def test_your_own_claim(command, planned, studies):
    command = command.replace("./run ", "")
    assert {"results/claims/mine-last.json", "results/studies/mine.html"} <= planned(command)
    assert (studies / "mine.py").is_file()


@covers("tailaudit new third --paper")
def test_a_whole_paper(command, shell, studies):
    assert "third-theorem-1" in shell(f"{command} >/dev/null && tailaudit claims")
    assert (studies / "third").is_dir()


@covers("tailaudit show schedule-d.3.2")
def test_verdict_evidence_and_repair(command, on_quick_run):
    printed = on_quick_run(command)
    assert "schedule-d.3.2: refuted (substantive)" in printed
    assert re.search(r"(?ms)^Witness .*^Repaired ", printed)


@covers("tailaudit verify results/claims/theorem-e.3.json")
def test_a_witness_is_replayed(command, on_quick_run):
    printed = on_quick_run(command)
    assert "[ok] printed: one round" in printed
    assert printed.endswith(": verified\n")


@covers("tailaudit export theorem-4.1-last --to letter")
def test_latex_to_attach(command, on_quick_run, tmp_path):
    on_quick_run(command.replace("letter", shlex.quote(str(tmp_path))))
    assert r"\begin{document}" in (tmp_path / "theorem-4.1-last.tex").read_text("utf-8")


@covers(
    './run tailaudit lemma "sum(1/s, s, 1, T) <= 1 + log(T)" --given "T integer; T >= 1"',
    './run tailaudit lemma "sum(1/s, s, 1, T) <= 2*log(T)" --given "T integer; T >= 2"',
)
def test_a_lemma(command, tailaudit):
    # 1 + 1/2 is above 2 log(2) = 1.386, and 1 + 1/2 + 1/3 is below 2 log(3).
    expected = "Refuted: at T = 2 " if "2*log" in command else "Confirmed"
    assert tailaudit(*shlex.split(command)[2:]).out.startswith(expected)
