"""The planar adversary, against Algorithm 1 in the plane and against exact arithmetic."""

import math
from fractions import Fraction as Q
from functools import cache

import numpy as np
import pytest
from scipy import stats

from tailaudit.base.errors import InputError
from tailaudit.papers.chou2022.sgd import bellman
from tailaudit.papers.chou2022.sgd.adversary import Adversary
from tailaudit.papers.chou2022.sgd.bellman import (
    LATTICE,
    crossing_probability,
    forced_constant,
    lattice_law,
    winning_sizes,
)
from tailaudit.tails.event import TailEvent
from tailaudit.tails.sample import sample_tail


def along_w(size, after, t):
    """The part along w of the unit g that takes |S| from `size` to `after`, in lattice units."""
    A = Q(size * t, (t - 1) * LATTICE)
    return (A**2 + 1 - Q(after, LATTICE) ** 2) / (2 * A)


@pytest.mark.parametrize(("t", "target"), [(2, 129), (2, 100), (3, 150), (7, 449), (7, 300)])
def test_each_lattice_law_is_that_of_an_unbiased_unit_gradient(t, target):
    sizes = np.arange(1, min((t - 1) * LATTICE + 1, target))
    for size, *law in np.column_stack([sizes, *lattice_law(sizes, t, target)]).tolist():
        outwards, inwards, weight_out, weight_in = law
        w = Q(size, (t - 1) * LATTICE)
        if weight_in <= 0:  # Noise across w alone gets that far.
            assert size**2 + LATTICE**2 * (1 - w**2) >= outwards**2
            continue
        out, back = along_w(size, outwards, t), along_w(size, inwards, t)
        assert -1 <= out <= back <= 1 and weight_out >= 0 and outwards <= t * LATTICE
        assert weight_out * out + weight_in * back == w * (weight_out + weight_in)


def test_the_value_is_how_often_algorithm_1_crosses_in_the_plane():
    T, runs, rng = 30, 40_000, np.random.default_rng(0)
    level = 3.7 / T
    targets = winning_sizes(np.full(T, T**2 * level))
    w, won = np.ones(runs, complex), np.zeros(runs, bool)
    for t in range(2, T + 1):
        size = np.rint(np.abs(w) * (t - 1) * LATTICE).astype(int)
        won |= size >= targets[t - 2]
        outwards, inwards, weight_out, weight_in = lattice_law(size, t, targets[t - 1])
        after = np.where(
            rng.random(runs) * (weight_out + weight_in) < weight_out, outwards, inwards
        )
        r = np.maximum(np.abs(w), 1e-30)
        s = np.clip(((t * r) ** 2 + 1 - (after / LATTICE) ** 2) / (2 * t * r), -1, 1)
        won |= weight_in <= 0
        s = np.where(won, r, s)
        g = (s + 1j * rng.choice([-1, 1], runs) * np.sqrt(np.maximum(1 - s**2, 0))) * np.exp(
            1j * np.angle(w)
        )
        w = w - g / t
        assert np.all(np.abs(w) <= 1 + 1e-9)
    p = crossing_probability(targets)
    # The recursion may also choose a shorter first step, which gains very little.
    assert np.mean(np.abs(w) ** 2 > level) == pytest.approx(p, abs=4 * math.sqrt(p / runs))


def best_over_all_lattice_laws(targets, lattice):
    @cache
    def value(t, size):
        if size >= targets[t - 1] or t == len(targets):
            return int(size >= targets[t - 1])
        A, w = Q(size * (t + 1), t), Q(size, t * lattice)
        mean = size**2 + lattice**2 * (1 - w**2)
        reach = [s for s in range((t + 1) * lattice + 1) if abs(A - lattice) <= s <= A + lattice]
        mixed = [
            ((b**2 - mean) * value(t + 1, a) + (mean - a**2) * value(t + 1, b)) / (b**2 - a**2)
            for a in reach
            for b in reach
            if a**2 <= mean < b**2
        ]
        return max([value(t + 1, size), *mixed])

    return float(max(value(1, size) for size in range(lattice + 1)))


@pytest.mark.parametrize("targets", [[16] * 8, [20] * 7, [13, 13, 14, 15, 16, 17, 18]])
def test_bellman_is_at_most_the_best_of_all_lattice_laws(targets, monkeypatch):
    monkeypatch.setattr(bellman, "LATTICE", 4)
    best = best_over_all_lattice_laws(targets, 4)
    assert best / 2 < crossing_probability(np.array(targets)) <= best + 1e-12


@pytest.mark.parametrize("T", [1, 2, 3, 50])
def test_noise_across_w_forces_its_level_at_any_delta(T):
    # From |w_1| = 1 it gives T X_T = (T - H_T) / (T - 1), and two steps can stay on the edge.
    level = (T - sum(1 / k for k in range(1, T + 1))) / (T - 1) if T > 1 else 1
    assert 0.998 * level < forced_constant(lambda t: 1 / t, T, T, 1 - 1e-6) < 1.001 * level


def test_nothing_is_forced_beyond_the_disc():
    assert 0.95 < forced_constant(np.ones_like, 3, 3, 1e-9) < 1


def test_the_plane_beats_the_reflection_principle_on_the_line():
    brownian = stats.norm.isf(0.5 / 4) ** 2
    assert forced_constant(lambda t: 1 / t, 100, 100, 0.5) > 1.2 * brownian


def test_the_simulated_adversary_does_what_bellman_computes():
    T, runs = 60, 20_000
    dynamic = Adversary.aimed_at(T, 0.1)
    p = crossing_probability(winning_sizes(np.full(T, dynamic.goal)))
    event = TailEvent.last(T, 0.999 * dynamic.goal / T**2)
    found = sample_tail(dynamic, event, runs, seed=0, name="adversary")
    assert found.estimate == pytest.approx(p, abs=4 * math.sqrt(p / runs))


def test_an_adversary_that_exceeds_G_is_refused(monkeypatch):
    honest = Adversary.law
    monkeypatch.setattr(Adversary, "law", lambda *a: (*honest(*a)[:2], 0.99 * honest(*a)[2]))
    with pytest.raises(InputError, match="<= G"):
        Adversary(100, 400)
