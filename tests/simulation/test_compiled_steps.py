"""A step written for one run, against the same process in NumPy."""

import math
import os
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

from tailaudit import CompiledDynamic, InputError, SteppedDynamic, sample
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.simulation import one_run_loop
from tailaudit.simulation.runner import simulate
from tailaudit.tails.event import TailEvent
from tailaudit.tails.split import split_tail


def shrunk(value, by):
    return value / (1 + by)


@dataclass
class Mixed(CompiledDynamic):
    """Every kind of draw, of state and of parameter, a method and a function."""

    rate: float
    weights: np.ndarray
    observed = ("X", "corner")

    def start(self):
        size = len(self.weights)
        return {"X": 0, "w": np.zeros(size), "V": np.eye(2), "corner": 1}

    def noise(self, draw):
        return draw.normal() + draw.sign()

    def step(self, state, draw, t):
        j = draw.integers(len(state.w))
        state.w[j] += self.weights[j] * self.noise(draw) / t
        state.V[1, 0] += draw.uniform() - 0.5
        state.corner = state.V[1, 0] + state.V[1, 1] + draw.signs(70)[-1]
        state.X = shrunk(state.w[0] - state.w[-1], self.rate)


@dataclass
class MixedInNumpy(SteppedDynamic):
    rate: float
    weights: np.ndarray

    def init(self, runs):
        return {"w": np.zeros((len(self.weights), runs)), "v": np.ones(runs), "s": np.zeros(runs)}

    def step(self, state, streams, t):
        j = streams.integers(len(self.weights))
        noise = streams.normal() + streams.signs(1)[0]
        state["w"][j, np.arange(len(j))] += self.weights[j] * noise / t
        state["v"] += streams.uniform() - 0.5
        state["s"] = streams.signs(70)[-1]

    def observe(self, state):
        gap = state["w"][0] - state["w"][-1]
        return {"X": gap / (1 + self.rate), "corner": state["v"] + state["s"]}


@dataclass
class Walk(CompiledDynamic):
    stride: float = 1.0

    def start(self):
        return {"X": 0}

    def step(self, state, draw, t):
        state.X += self.stride * draw.sign()


@pytest.mark.parametrize("size", [3, 70], ids=["runs together", "a run at a time"])
def test_values_and_peaks_are_those_of_the_numpy_form(size):
    arguments = 0.5, np.linspace(1, 2, size)
    compiled, plain = (
        simulate(form(*arguments), np.array([1, 7, 200]), range(5, 140), seed=3, name="both")
        for form in (Mixed, MixedInNumpy)
    )
    for name in ("X", "corner"):
        assert np.std(plain.values[name][:, -1]) > 0.01
        np.testing.assert_allclose(compiled.values[name], plain.values[name], atol=1e-12)
        np.testing.assert_allclose(compiled.peaks[name], plain.peaks[name], atol=1e-12)


def test_other_parameters_give_other_runs_and_fingerprints_without_compiling():
    unit = sample(Walk(1.0), [50], 9)["X"]
    compiled = len(one_run_loop._loops)
    assert np.array_equal(sample(Walk(2.5), [50], 9)["X"], 2.5 * unit)
    assert len(one_run_loop._loops) == compiled
    assert (
        object_fingerprint(Walk(1.0)) == object_fingerprint(Walk()) != object_fingerprint(Walk(2))
    )


def test_splitting_a_compiled_walk_finds_the_reflection_principles_tail():
    # The walk passes 39, that is reaches 40, with chance Pr[S >= 40] + Pr[S > 40].
    exact = binom.sf(69, 100, 0.5) + binom.sf(70, 100, 0.5)
    found = split_tail(Walk(), TailEvent.uniform(100, 39.5), 8192, seed=0, name="walk")
    assert found.lower <= exact <= found.upper < 3 * found.lower


class Faulty(CompiledDynamic):
    kind, rate = "plain", 1.0

    def start(self):
        return {"X": 0, "w": np.ones(2)}


def foreign_call(self, state, draw, t):
    state.X = float(Fraction(1, 3))


def text_parameter(self, state, draw, t):
    state.X = len(self.kind)


def changed_parameter(self, state, draw, t):
    self.rate = t


def unknown_entry(self, state, draw, t):
    state.y = t


def subscript(self, state, draw, t):
    state["X"] = t


def other_shape(self, state, draw, t):
    state.w = np.ones(3)


def own_noise(self, state, draw, t):
    state.X = np.random.random()  # noqa: NPY002


def kept_array(self, state, draw, t):
    before = state.w
    state.w = state.w + 1
    state.X = before[0]


def late_index(self, state, draw, t):
    state.X = state.w[int(t / 20)]


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (foreign_call, r"line \d+ of test_compiled_steps.py cannot be .* not support Fraction"),
        (text_parameter, "self.kind is not a number"),
        (changed_parameter, "self.rate cannot change"),
        (unknown_entry, "`start` must give 'y' too"),
        (subscript, "write state.X for"),
        (other_shape, r"state.w the shape \(3,\)"),
        (own_noise, "state.X differs between the compiled step and Python"),
        (kept_array, "state.X differs between the compiled step and Python"),
        (late_index, "an index that is out of range, by step 50"),
    ],
)
def test_a_mistake_gets_one_line(step, complaint):
    with pytest.raises(InputError, match=complaint) as raised:
        sample(type("Mistaken", (Faulty,), {"step": step})(), [50], 4)
    assert "\n" not in str(raised.value)


def test_observed_must_name_single_numbers():
    with pytest.raises(InputError, match="`observed` names 'w'"):
        sample(type("Mistaken", (Faulty,), {"step": own_noise, "observed": ["w"]})(), [1], 1)


def test_a_name_that_the_engine_uses_is_refused():
    with pytest.raises(InputError, match="cannot define `size`"):
        type("Mistaken", (Faulty,), {"size": 2.0})


def test_a_peak_keeps_a_passing_nan():
    class Passing(Walk):
        def step(self, state, draw, t):
            state.X = math.nan if t == 2 else t

    found = simulate(Passing(), np.array([5]), range(2), seed=0, name="nan")
    assert np.isnan(found.peaks["X"]).all() and (found.values["X"] == 5).all()


def test_the_manuals_example_has_the_variance_of_a_mean(capsys):
    page = (Path(__file__).parents[2] / "docs/studies.md").read_text()
    program = next(part for part in page.split("```") if "class Descent" in part)
    exec(program.removeprefix("python"), {"__name__": __name__})
    assert float(capsys.readouterr().out) == pytest.approx(0.01, rel=4 * math.sqrt(2 / 1000))


SCRIPT = """
import helper
from tailaudit import CompiledDynamic, sample

class Sum(CompiledDynamic):
    def start(self):
        return {{"X": 0}}

    def step(self, state, draw, t):
        state.X += helper.term(t)

print(sample(Sum(), [4], 1)["X"][0, 0], {unrelated})
"""


def test_the_cache_follows_a_helpers_constant_and_no_other_edit(tmp_path):
    def run(factor, unrelated):
        (tmp_path / "helper.py").write_text(f"C = {factor}\ndef term(t):\n    return C * t\n")
        (tmp_path / "main.py").write_text(SCRIPT.format(unrelated=unrelated))
        cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        out = subprocess.check_output(command, env=os.environ | cache, text=True)
        return float(out.split()[-2]), "data loaded" in out

    assert [run(1, 0), run(1, 7), run(3, 7)] == [(10, False), (10, True), (30, False)]
