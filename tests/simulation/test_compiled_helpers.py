"""Old machine code is never run once anything that a step reaches has changed."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tailaudit import CompiledDynamic, InputError, sample
from tailaudit.simulation import one_run_loop
from tailaudit.simulation.one_run_code import StepCode

# Each helper gives C from step 30 on, which is after the trial in Python. C is in no source file.
HELPERS = """
import enum, os, numba, numpy as np

C = float(os.environ["C"])
TABLE = np.array([C])

def late(t):
    return C if t >= 30 else 0.0

def early(t):
    return C

class Level(enum.Enum):
    HIGH = C

def closing(helper):
    return lambda t: helper(t)

vectorized, jitted = numba.vectorize(late), numba.njit(late)
cached, callback = numba.njit(cache=True)(early), numba.cfunc("f8(f8)")(late)
RULES, closed = (jitted, 1), closing(vectorized)
"""
SCRIPT = """
import helpers, math, numba
from tailaudit import CompiledDynamic, sample

class Base(CompiledDynamic):
    def start(self):
        return {"X": 0}

class Understood(Base):
    def step(self, state, draw, t):
        state.X = helpers.vectorized(t) + 10 * helpers.RULES[0](t) + 100 * helpers.closed(t)
        state.X += 1e3 * helpers.callback(t) + 1e4 * helpers.cached(t) + 1e5 * helpers.TABLE[0]

class Enumerated(Base):
    def step(self, state, draw, t):
        state.X = helpers.Level.HIGH.value if t >= 30 else 0.0

class Unnamed(Base):
    def step(self, state, draw, t):
        state.X = t.hex() if t >= 30 else 0.0

class Overloaded(Base):
    def step(self, state, draw, t):
        state.X = math.ulp(t) if t >= 30 else 0.0

def show(dynamic):
    print(sample(dynamic, [30], 1)["X"][0, 0])

show(Understood())
show(Enumerated())
numba.extending.overload_method(numba.types.Float, "hex")(lambda t: lambda t: helpers.C)
show(Unnamed())
numba.extending.overload(math.ulp)(lambda t: lambda t: helpers.jitted(t))
show(Overloaded())
"""


def test_another_process_runs_no_helpers_old_code(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "main.py").write_text(SCRIPT)
    for value in (1, 2):
        changed = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "C": str(value)}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        printed = subprocess.check_output(command, env=os.environ | changed, text=True)
        assert list(map(float, printed.split())) == [111111 * value, value, value, value]


TABLE = np.ones(2)


class Looking(CompiledDynamic):
    rate = 1.0

    def start(self):
        return {"X": 0}

    def step(self, state, draw, t):
        state.X = self.rate * TABLE[1]


def test_one_process_follows_a_global_and_ignores_a_namesake_of_a_parameter(monkeypatch):
    assert sample(Looking(), [30], 1)["X"] == 1
    monkeypatch.setitem(globals(), "TABLE", np.array([1.0, 7.0]))
    assert sample(Looking(), [30], 1)["X"] == 7
    compiled = len(one_run_loop._loops)
    monkeypatch.setitem(globals(), "rate", object())
    assert sample(Looking(), [30], 1)["X"] == 7
    assert len(one_run_loop._loops) == compiled


def test_a_step_of_plain_parts_is_kept_on_disk_and_no_other(monkeypatch):
    assert StepCode(Looking).lasting
    for unknown in (np.array([1, None]), (1.0, object()), os.environ, [1.0, 2.0]):
        monkeypatch.setitem(globals(), "TABLE", unknown)
        assert not StepCode(Looking).lasting


def test_a_method_that_an_instance_replaces_is_refused():
    dynamic = Looking()
    dynamic.step = lambda state, draw, t: None
    with pytest.raises(InputError, match=r"self\.step replaces a method"):
        sample(dynamic, [1], 1)
