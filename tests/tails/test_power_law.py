"""Which steps have a power-law tail, and the chance that extrapolating it gives."""

from dataclasses import dataclass

import numpy as np
import pytest

from tailaudit import SteppedDynamic
from tailaudit.tails.crossings import Grade
from tailaudit.tails.event import TailEvent, Watched
from tailaudit.tails.extrapolation import extrapolated
from tailaudit.tails.power_law import power_law_jumps


@dataclass
class Filter(SteppedDynamic):
    noise: object
    memory: float = 0

    def init(self, runs):
        return {"x": np.zeros(runs), "steps": np.zeros(runs, int)}

    def step(self, state, streams, t):
        state["x"] = self.memory * state["x"] + self.noise(streams, state["x"])
        state["steps"] += 1

    def observe(self, state):
        return {"X": state["x"]}


def middle_pole(streams, x):
    """It exceeds y with chance y^-3."""
    return abs(2 * streams.uniform() - 1) ** (-1 / 3)


def jumps_of(dynamic, horizon=30):
    return power_law_jumps(dynamic, horizon, 1, seed=0, name="steps")


@pytest.mark.parametrize(
    ("noise", "index"),
    [
        (middle_pole, 3),
        (lambda s, x: s.normal() / s.normal(), 1),
        (lambda s, x: (s.uniform() < 0.005) * middle_pole(s, x), 3),
    ],
)
def test_a_power_law_is_found_with_its_index(noise, index):
    exponents = np.max([jump.exponents for jump in jumps_of(Filter(noise))], axis=0)
    # The 400 largest steps give a standard error of about 7%.
    assert exponents.tolist() == [0, pytest.approx(1 / index, rel=4 * 0.07)]


@pytest.mark.parametrize(
    "noise",
    [
        lambda s, x: s.normal(),
        lambda s, x: np.log1p(-s.uniform()) ** 2,
        lambda s, x: np.floor(-np.log1p(-s.uniform())),
        lambda s, x: np.minimum(middle_pole(s, x), 15),
        lambda s, x: s.uniform() + 50 * (s.uniform() < 5e-5),
        lambda s, x: (1 + x) * 2 * s.uniform(),  # X has a power-law tail, but no step does.
    ],
    ids=["normal", "stretched", "geometric", "clipped", "rare", "multiplied"],
)
def test_lighter_steps_are_no_power_law(noise):
    assert not jumps_of(Filter(noise))


@pytest.mark.parametrize(
    ("memory", "first_step", "steps_that_count"),
    [(0, 30, 1), (0, 1, 30), (1, 30, 30), (0.5, 30, 1 / (1 - 0.5**3))],
)
def test_the_extrapolated_chance_is_that_of_one_large_step(memory, first_step, steps_that_count):
    dynamic = Filter(middle_pole, memory)
    watched = Watched(dynamic, TailEvent.uniform(30, 1000, first_step))
    found = extrapolated(watched, Grade.ABOVE, jumps_of(dynamic), 30, 1e-9, seed=0, name="on")
    # Over the 11.5 e-folds from the steps seen, an error of 7% in the index is one of e^0.8.
    error = np.log(found[:, Grade.ABOVE].mean() / (steps_that_count * 1000.0**-3))
    assert abs(error) < 3 * 0.8


def test_a_power_law_is_found_beneath_lighter_noise():
    # By itself it passes 4, as the normal noise hardly does, in 1 step of 19,000.
    assert jumps_of(Filter(lambda s, x: s.normal() + 0.15 * middle_pole(s, x)))


def test_a_power_law_of_every_tenth_step_is_found_there():
    class Tenth(Filter):
        def step(self, state, streams, t):
            state["x"] = self.noise(streams, None) if t % 10 == 0 else streams.uniform()

    steps = {jump.step for jump in jumps_of(Tenth(middle_pole), horizon=128)}
    assert len(steps) > 3 and all(step % 10 == 0 for step in steps)
