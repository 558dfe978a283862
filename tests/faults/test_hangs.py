"""Ctrl-C ends a study that hangs in its step, and a second run leaves the first alone."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
STUDY = """
import itertools, os, subprocess, sys, time
import numpy as np
from tailaudit import Bound, CompiledDynamic, SteppedDynamic, Study

KIND, AT = os.environ["KIND"], int(os.environ["AT"])

class Walk(SteppedDynamic):
    def init(self, runs):
        return {"X": np.zeros(runs)}

    def observe(self, state):
        return {"X": state["X"]}

    def step(self, state, streams, t):
        state["X"] += streams.signs()[0]
        if t == AT and KIND == "stubborn":
            subprocess.Popen(["sleep", "1000"], start_new_session=True)
            while True:
                try:
                    print("hanging")
                    time.sleep(1000)
                except BaseException:
                    pass
        if t == AT:
            # This loop lets no other thread of Python run, and no signal be handled.
            all(itertools.chain(map(os.write, [1], [b"hanging\\n"]), itertools.repeat(1)))

class Compiled(CompiledDynamic):
    def start(self):
        return {"X": 0}

    def step(self, state, draw, t):
        state.X += draw.sign()
        if t == AT:
            print("hanging")
            while t > 0:
                state.X += draw.sign()

STUDY = Study(
    dynamic=Compiled() if KIND == "compiled" else Walk(), horizon=100, runs=256, deltas=[0.1],
    deep_deltas=[], claims={"last": Bound("sqrt(2*T*log(1/delta))", event="last")},
)
"""
VERDICT = "results/quick/claims/walk-last.json"
COMMANDS = {
    "run": ["tailaudit", "run", VERDICT, "--config", "scale=quick"],
    "snakemake": ["snakemake", VERDICT, "-s", ROOT / "Snakefile", "--config", "scale=quick"],
    "tail": ["tailaudit", "tail", "walk", "--horizon=100", "--threshold=1"],
    "check": ["tailaudit", "check", "--dynamic=walk", "--bound=t", "--event=last", "--delta=0.1"],
}
# Planning tries a study's first 50 steps, and a compiled step's first 20 in Python.
PLANNING, LATER, NEVER = 30, 90, 0


@pytest.fixture
def folder(unbuilt):
    (unbuilt.folder / "studies").mkdir()
    (unbuilt.folder / "studies/walk.py").write_text(STUDY)
    return unbuilt.folder


@contextmanager
def started(folder, command, kind, at):
    program, *arguments = COMMANDS[command]
    changed = {"KIND": kind, "AT": str(at), "PYTHONUNBUFFERED": "1", "PYTHONPATH": ROOT / "src"}
    process = psutil.Popen(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | changed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        yield process
    finally:
        with suppress(psutil.Error):
            for left in (*process.children(recursive=True), process):
                left.kill()


def wait_until_it_hangs(process):
    assert any("hanging" in line for line in process.stdout)


def is_sleep(process):
    with suppress(psutil.Error):  # Other jobs come and go.
        return process.name() == "sleep"
    return False


def interrupt(process, send):
    send(process.pid, signal.SIGINT)
    # Every process of the run holds this pipe, so it closes only once they are all gone.
    printed = process.communicate(timeout=120)[0]
    assert process.returncode == 130, printed
    assert "Traceback" not in printed


@pytest.mark.parametrize(
    ("command", "kind", "at", "send"),
    [
        ("snakemake", "compiled", PLANNING, os.killpg),
        ("snakemake", "machine code", LATER, os.killpg),
        ("tail", "machine code", LATER, os.kill),
        ("check", "stubborn", LATER, os.killpg),
    ],
)
def test_ctrl_c_ends_a_hang(folder, command, kind, at, send):
    with started(folder, command, kind, at) as process:
        wait_until_it_hangs(process)
        interrupt(process, send)


def test_a_second_run_gets_one_line_and_a_third_after_ctrl_c_works(folder):
    with started(folder, "run", "stubborn", LATER) as first:
        wait_until_it_hangs(first)
        job = next(p.parent() for p in first.children(recursive=True) if is_sleep(p))
        with started(folder, "run", "stubborn", NEVER) as second:
            (line,) = second.communicate()[0].splitlines()
        assert (second.returncode, "another run is at work" in line) == (2, True)
        assert job.is_running()
        assert any(folder.glob(".snakemake/locks/*"))
        interrupt(first, os.kill)
    assert not any(folder.glob(".snakemake/locks/*"))
    with started(folder, "run", "stubborn", NEVER) as third:
        printed = third.communicate()[0]
    assert third.returncode == 0, printed
    assert (folder / VERDICT).exists()


def test_for_a_cluster_ctrl_c_unwinds_and_still_gives_130():
    code = """
import signal, sys
from tailaudit.pipeline import interrupts
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupts.end_on_ctrl_c()
interrupts.unwind_on_ctrl_c()
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    sys.exit("jobs cancelled")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "jobs cancelled\n")
