"""However a run is stopped, the same command finishes it and keeps what was done."""

import os
import signal
import threading
import time

import numpy as np
import pytest

from tailaudit import InputError
from tailaudit.base.settings import Settings
from tailaudit.papers.chou2022.dice.claim import dice_experiment
from tailaudit.pipeline.locks import alone, join_folder
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints

SHARDS = "shard_runs=1500"
# A file whose appearance sets off the signal, the signal, and who gets it.
INTERRUPTIONS = [
    (".snakemake/tailaudit/jobs/plan.lock", signal.SIGKILL, os.killpg),
    ("results/quick/runs/dice/*.parquet", signal.SIGKILL, os.killpg),
    ("results/quick/logs/estimate/dice.log", signal.SIGINT, os.killpg),
    ("results/quick/logs/verdict/dice.log", signal.SIGKILL, os.kill),  # Its job lives on.
]


def wait_for(pattern, chain, process):
    while not any(chain.folder.glob(pattern)):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)


def test_kill_and_ctrl_c_change_nothing_nor_do_shards_and_cores(dice, unbuilt, monkeypatch):
    monkeypatch.chdir(unbuilt.folder)
    (unbuilt.folder / INTERRUPTIONS[0][0]).unlink()
    finished = {}
    for pattern, how, send in INTERRUPTIONS:
        process = unbuilt.start(SHARDS, cores=2)
        wait_for(pattern, unbuilt, process)
        if "runs" in pattern:
            with pytest.raises(InputError, match="another run"):  # It must leave a live run's lock.
                join_folder()
            assert any(unbuilt.folder.glob(".snakemake/locks/*"))
        send(process.pid, how)
        assert process.wait() != 0
        if "estimate" in pattern:
            finished = unbuilt.written("runs/*/*")
    assert any(unbuilt.folder.glob(".snakemake/locks/*"))
    unbuilt.run(SHARDS, cores=2)

    assert len(finished) == 3
    assert unbuilt.written("runs/*/*") == finished
    assert unbuilt.stored("claims/*") == dice.stored("claims/*") != {}
    assert unbuilt.stored("tails/*") == dice.stored("tails/*") != {}


def test_a_lock_is_removed_only_if_its_run_is_known_to_be_dead(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lock = tmp_path / ".snakemake/locks/0.output.lock"
    with join_folder():
        lock.parent.mkdir()
        lock.touch()
        with pytest.raises(InputError, match="another run"):
            join_folder()
        assert lock.exists()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "another machine")
        join_folder().close()
    assert lock.exists()
    join_folder().close()
    assert not lock.exists()


def test_a_job_waits_for_its_survivor(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    order = []

    def later():
        with alone("simulate/dice/0-64"):
            order.append("later")

    thread = threading.Thread(target=later)
    with alone("simulate/dice/0-64"):
        thread.start()
        while thread.is_alive() and "waiting" not in caplog.text:
            time.sleep(0.01)
        order.append("earlier")
    thread.join()
    assert order == ["earlier", "later"]


def test_more_runs_reuse_the_shards(dice, tmp_path, monkeypatch):
    chain = dice.copy(tmp_path)
    before = chain.written("runs/*/*")
    chain.run("runs_factor=2")
    assert before.items() < chain.written("runs/*/*").items()
    assert '"runs": 8192' in chain.verdict.read_text()

    monkeypatch.chdir(chain.folder)
    settings = Settings(scale="quick", runs_factor=2)
    experiment = dice_experiment(settings)
    at_once = simulate(
        experiment.build(), checkpoints(experiment.horizon), range(8192), seed=0, name="dice"
    )
    np.testing.assert_equal(experiment.read_runs(settings).values, at_once.values)
