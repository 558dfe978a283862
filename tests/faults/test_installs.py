"""Compiled code is never stale, and nothing needs to write beside the package or at home."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# X_100 = (B/100 - 1/2)^2 passes 0.2 with probability below 1e-20.
TAIL = ["tail", "sgd", "--instance=coin", "--horizon=100", "--threshold=0.2", "--runs=64", "--json"]
# Root ignores permissions unless it gives up this capability.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def install(tmp_path):
    """A copy of the project, and an environment that uses it and has an empty home."""
    folder = tmp_path / "install"
    for name in ("src", "workflow", "config", "profiles", "envs", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    (folder / "home").mkdir()
    env = {
        "PYTHONPATH": str(folder / "src"),
        "HOME": str(folder / "home"),
        "XDG_CACHE_HOME": "",
        "NUMBA_CACHE_DIR": "",
    }
    return folder, env


def start_tail(env, before=()):
    command = [*before, Path(sys.executable).with_name("tailaudit"), *TAIL]
    return subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, text=True)


def estimate(process):
    printed, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(printed)["estimate"]


def test_cold_starts_share_a_cache_that_an_edited_callee_bypasses(install):
    folder, env = install
    assert [estimate(process) for process in [start_tail(env), start_tail(env)]] == [0, 0]
    assert any(folder.glob("home/.cache/tailaudit/**/*.nbc"))

    damaged = shutil.copytree(folder / "home/.cache/tailaudit", folder / "damaged")
    for path in damaged.rglob("*.nbc"):
        os.truncate(path, 100)
    assert estimate(start_tail(env | {"NUMBA_CACHE_DIR": str(damaged)})) == 0

    # The kernel is in another file. Without noise, every run stays at the edge: X = 1/4.
    callee = folder / "src/tailaudit/simulation/draws.py"
    source, word = callee.read_text(), "return ((total << 23) | (total >> 41)) + stream[0]"
    assert word in source
    callee.write_text(source.replace(word, "return total ^ total"))
    assert estimate(start_tail(env)) == 1


def test_a_read_only_install_and_home(install, dice, unbuilt):
    if UNPRIVILEGED and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    folder, env = install
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        attempt = subprocess.run([*UNPRIVILEGED, "touch", folder / "home/a"], capture_output=True)
        assert attempt.returncode != 0
        assert estimate(start_tail(env, UNPRIVILEGED)) == 0
        unbuilt.run(before=UNPRIVILEGED, env=env)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    assert unbuilt.stored() == dice.stored()
