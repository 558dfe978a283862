"""Two chains, each built once without disturbance and copied for every test that harms it."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Chain:
    """One claim's files in a working folder."""

    folder: Path
    claim: str

    @property
    def results(self):
        return self.folder / "results/quick"

    @property
    def verdict(self):
        return self.results / f"claims/{self.claim}.json"

    def copy(self, folder):
        return Chain(shutil.copytree(self.folder, folder / "copy"), self.claim)

    def start(self, *config, cores=2, before=(), env=None):
        """Begin the documented command, in a process group of its own as a shell would."""
        target = self.verdict.relative_to(self.folder)
        command = [Path(sys.executable).with_name("tailaudit"), "run", target, f"--cores={cores}"]
        return subprocess.Popen(
            [*before, *command, "--config", "scale=quick", *config],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(ROOT / "src")} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A test run in the background would pass on that Ctrl-C is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *config, succeeds=True, **how):
        process = self.start(*config, **how)
        printed, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, printed
        assert "Traceback" not in printed, printed
        return printed

    def stored(self, pattern="*/**/*"):
        """The bytes of each result."""
        return {path: (self.results / path).read_bytes() for path in self.written(pattern)}

    def written(self, pattern="*/**/*"):
        """When each result was written."""
        paths = [p for p in self.results.glob(pattern) if p.suffix in (".parquet", ".json")]
        return {path.relative_to(self.results): path.stat().st_mtime_ns for path in paths}


@pytest.fixture(scope="session")
def dice(tmp_path_factory):
    """The cheapest chain, in one shard on one core."""
    chain = Chain(tmp_path_factory.mktemp("dice"), "dice")
    chain.run(cores=1)
    return chain


@pytest.fixture(scope="session")
def theorem(dice, tmp_path_factory):
    """A chain with bounds, two experiments and a compiled kernel."""
    chain = Chain(dice.copy(tmp_path_factory.mktemp("theorem")).folder, "algorithm-2")
    chain.run()
    return chain


@pytest.fixture
def unbuilt(dice, tmp_path):
    """The dice's folder with its plan and no results."""
    chain = dice.copy(tmp_path)
    shutil.rmtree(chain.folder / "results")
    return chain
