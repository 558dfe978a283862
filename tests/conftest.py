"""Fixtures that run the product as a user would."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tailaudit.cli.main import main

ROOT = Path(__file__).parent.parent
# Session fixtures that are slow to build, and whose folders some tests run Snakemake in.
BUILT_ONCE = ("quick_run", "dice")
# These files share the papers' proofs, each of which a process checks once.
PROVING = (
    "test_changed_proofs",
    "test_edited_formulas",
    "test_oja_and_bandit_proofs",
    "test_sgd_and_kpca_proofs",
)
# With this set, every process that a test starts would compile our source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(tryfirst=True)  # pytest-xdist reads the marks in the same hook.
def pytest_collection_modifyitems(items):
    """Give one worker all the users of such a fixture, and keep each file's other tests together.

    A worker runs its tests one at a time, so they build their fixtures once and cannot race.
    """
    for item in items:
        shared = [name for name in BUILT_ONCE if name in item.fixturenames]
        shared += ["proofs"] * (item.path.stem in PROVING)
        group = shared[0] if shared else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def snakemake(tmp_path_factory):
    """Run the workflow in a folder, at the quick scale. `root` holds the Snakefile and src/.

    A new folder is given the papers' plan that the first one stored. It is named by a hash of the
    source and the config, and making it takes longer than most tests' jobs.
    """
    kept = tmp_path_factory.mktemp("planned") / "store"

    def run(folder, *arguments, config=(), root=ROOT, check=True):
        store = Path(folder, ".snakemake", "tailaudit")
        is_shared = not config and not store.exists()
        if is_shared and kept.exists():
            shutil.copytree(kept, store)
        command = [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile"]
        done = subprocess.run(
            [*command, *arguments, "--config", "scale=quick", *config],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(root / "src")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        if is_shared and not kept.exists() and any(store.glob("*.json")):
            shutil.copytree(store, kept, ignore=shutil.ignore_patterns("jobs", "running"))
        return done

    return run


@pytest.fixture(scope="session")
def quick_run(snakemake, tmp_path_factory):
    """A folder where `snakemake all --config scale=quick` has run; its output is in stdout.txt.

    Set TAILAUDIT_QUICK_RUN to a folder to keep the run between test sessions.
    """
    kept = os.environ.get("TAILAUDIT_QUICK_RUN")
    folder = Path(kept) if kept else tmp_path_factory.mktemp("quick")
    if printed := snakemake(folder, "all").stdout:
        (folder / "stdout.txt").write_text(printed)
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def tailaudit(capsys):
    """Call the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
