"""An edit redoes what depends on it and nothing else."""

import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from tailaudit.base.settings import Settings
from tailaudit.pipeline.cache import plan_path, stored_plan
from tailaudit.pipeline.records import Records

ROOT = Path(__file__).parents[2]
TARGETS = [
    "results/quick/figures/schedule-d.3.2.png",
    "results/quick/claims/schedule-d.3.1.json",
    "results/quick/claims/theorem-4.1-last.json",
]


@pytest.fixture(scope="module")
def built(tmp_path_factory, snakemake):
    """A copy of the project in which three chains count as built. Only planning reads them."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("src", "workflow", "config", "profiles", "envs", "notebooks"):
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    snakemake(folder, *TARGETS, "--dry-run", root=folder)
    with chdir(folder):
        plan = stored_plan(plan_path(Settings(scale="quick")))
        for job in plan.jobs.values():
            for output in map(Path, job.outputs):
                output.parent.mkdir(parents=True, exist_ok=True)
                output.touch()
            Records(plan).write(job, {})
    snakemake(folder, *TARGETS, "--touch", "--forceall", root=folder)
    return folder


@pytest.fixture
def redone(built, snakemake):
    """The outputs that Snakemake would redo after an edit, which is then undone."""

    def after(file, old, new):
        path = built / "src/tailaudit" / file
        source = path.read_text()
        assert old in source
        path.write_text(source.replace(old, new))
        try:
            plan = snakemake(built, *TARGETS, "--dry-run", "--quiet", "host", root=built)
        finally:
            path.write_text(source)
        return set(
            re.findall(
                r"output: results/quick/(\S+?)\.(?:parquet|json|png)", plan.stdout + plan.stderr
            )
        )

    return after


def simulated(outputs):
    return {output.split("/")[1] for output in outputs if output.startswith("runs/")}


def test_a_comment_redoes_nothing(redone):
    assert (
        redone("papers/chou2022/sgd/dynamic.py", "_ROUNDING = ", "# Remark.\n_ROUNDING = ") == set()
    )


def test_a_bound_simulates_nothing(redone):
    outputs = redone("papers/chou2022/sgd/claims/theorem_last.py", "500*G", "400*G")
    # The tightness table quotes the paper's constant, and the paper's proof takes its thresholds
    # from the bound.
    assert outputs == {
        "bounds/theorem-4.1-last",
        "claims/proof-4.1-last",
        "claims/theorem-4.1-last",
        "tightness/theorem-4.1",
    }


def test_a_style_redraws_only(redone):
    assert redone("report/style.py", "#0072B2", "#0072B3") == {"figures/schedule-d.3.2"}


def test_a_schedule_redoes_its_own_experiments(redone):
    outputs = redone("papers/chou2022/oja/schedule_d32.py", "100_000", "90_000")
    assert simulated(outputs) == {"oja-plane-d.3.2-0.1"}
    assert all("d.3.2" in output for output in outputs)


def test_a_dynamic_redoes_its_own_experiments(redone):
    outputs = redone("papers/chou2022/sgd/compiled.py", "S[j] += move[j]", "S[j] -= move[j]")
    assert {"sgd-sign", "sgd-coin", "sgd-coin-ascent"} <= simulated(outputs)
    assert not [output for output in outputs if "oja" in output or "-d." in output]


def test_an_edit_to_one_algorithms_compiled_step_reruns_nothing_of_another(redone):
    outputs = redone("papers/chou2022/oja/compiled.py", "\ndef oja_steps(", "\ndef oja_steps(*_, ")
    assert "oja-plane-d.3.1-0.1" in simulated(outputs)
    assert not [output for output in outputs if "sgd" in output or "-4." in output]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("delta=1", "strictly between 0 and 1"),
        ("delta=nan", "strictly between 0 and 1"),
        ("detla=0.1", "unknown key 'detla'"),
        ("seed=-1", "seed"),
    ],
)
def test_a_bad_config_gets_one_line(tmp_path, snakemake, setting, cause):
    done = snakemake(tmp_path, "all", config=[setting], check=False)
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("tailaudit:")]
    assert done.returncode == 2
    assert cause in line
    assert "Traceback" not in done.stderr
