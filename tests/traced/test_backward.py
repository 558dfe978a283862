"""Backward induction against exact laws, and against changes to its own checker."""

import importlib
import inspect
import math
import sys
from types import ModuleType

import numpy as np
import pytest
from scipy import optimize, stats
from stepping import centred_laws, giving, scalar, worst_chance

from tailaudit.framework import ConditionError, certify_step
from tailaudit.proofs.traced import backward
from tailaudit.proofs.traced.backward import Backward, Mesh
from tailaudit.proofs.traced.coins import with_coins
from tailaudit.proofs.traced.majorants import Majorant, worst_laws
from tailaudit.proofs.traced.prover import least_bound, nearest_to
from tailaudit.proofs.traced.step import Drawn, walk
from tailaudit.proofs.traced.tracer import trace

pytestmark = pytest.mark.filterwarnings("error")


def by_signs(move):
    return lambda x, t: [[(0.5, move(x, giving(sign=z), t)) for z in (1, -1)]]


def by_coin(move, chance):
    return lambda x, t: [
        [(p, move(x, giving(uniform=u), t)) for p, u in ((chance(x), 0.0), (1 - chance(x), 1.0))]
    ]


def by_laws(move, variance=1.0, atoms=(-1, -0.25, 0.25, 1)):
    laws = centred_laws(atoms, variance)
    return lambda x, t: [[(p, move(x, giving(bounded=z), t)) for p, z in law] for law in laws]


def mean(x, draw, t):
    return x + (draw.sign() - x) / (t + 1)


def kinked(x, draw, t):
    return x - ((4 * x if x > 0 else x) + math.tanh(x + draw.sign())) / (t + 4)


def urn(x, draw, t):
    return x + ((draw.uniform() < x) - x) / (t + 2)


def skewed(x, draw, t):
    return x + min(draw.bounded(1, variance=0.25), 0.25) / t


EXACT = [
    (mean, 0.0, by_signs(mean), 10),
    (kinked, 0.3, by_signs(kinked), 10),
    (urn, 0.4, by_coin(urn, lambda x: x), 10),
    (skewed, 0.0, by_laws(skewed, 0.25), 4),
]


@pytest.mark.parametrize("event", ["last", "uniform"])
@pytest.mark.parametrize(("move", "first", "outcomes", "T"), EXACT)
def test_a_bound_is_above_the_exact_one_and_near_it(move, first, outcomes, T, event):
    delta = 0.05
    ceilings = certify_step(scalar(move, first, abs), T, delta, event).bound_at(range(1, T + 1))
    assert worst_chance(outcomes, first, ceilings, abs) < delta
    assert worst_chance(outcomes, first, ceilings / 1.35, abs) > delta


def test_the_mean_of_signs_far_in_the_tail():
    T, delta = 200, 1e-12
    bound = certify_step(scalar(lambda x, d, t: x + d.sign()), T, delta).bound
    assert (
        stats.binom.sf((T + bound) / 2, T, 0.5)
        < delta
        < stats.binom.sf((T + bound / 1.1) / 2, T, 0.5)
    )


SUMS = [
    (lambda x, d, t: x + d.normal(), stats.norm(0, 20**0.5)),
    (lambda x, d, t: x + d.uniform(), stats.irwinhall(20)),
    (lambda x, d, t: x - math.log(1 - d.uniform()), stats.gamma(20)),
    (lambda x, d, t: x + d.integers(2), stats.binom(20, 0.5)),
    (lambda x, d, t: x + (1 - 2 * d.normal() > 2), stats.binom(20, stats.norm.cdf(-0.5))),
    (lambda x, d, t: x + (-math.log(d.uniform()) / t > 1 / t), stats.binom(20, 1 / math.e)),
    (lambda x, d, t: x + (0.2 < d.uniform() < 0.5), stats.binom(20, 0.3)),
    (lambda x, d, t: x + (d.uniform() < d.uniform() / 2), stats.binom(20, 0.25)),
    # Ties that have a positive chance.
    (lambda x, d, t: x + (not 1 - max(d.normal(), 0.0) < 1), stats.binom(20, 0.5)),
    (lambda x, d, t: x + d.integers(2) * (1 + 0 * t * d.normal() >= 1), stats.binom(20, 0.5)),
]


@pytest.mark.parametrize(("move", "law"), SUMS)
def test_sums_with_known_laws(move, law):
    step = trace(scalar(move))
    assert law.sf(bound := least_bound(step, 20, 1e-3, route="backward").bound) < 1e-3
    assert bound - law.mean() < 2.1 * (law.isf(1e-3) - law.mean())


def test_a_gradient_may_depend_on_the_noise_in_its_argument():
    """With slope 1 to the right and 0 to the left, each term is uniform on [0, 1] or else 0."""
    bound = certify_step(
        scalar(lambda x, d, t: x + d.gradient(2 * d.uniform() - 1, 0, 1)), 40, 1e-3
    ).bound
    terms = range(1, 41)
    assert sum(stats.binom.pmf(k, 40, 0.5) * stats.irwinhall.sf(bound, k) for k in terms) < 1e-3


def test_an_adversary_sees_the_earlier_draws_of_its_step():
    def move(x, draw, t):
        is_up = draw.uniform() < 0.5
        size = abs(draw.bounded(1))
        return x + (size if is_up else -size)

    def late(x, draw, t):
        u, size = draw.uniform(), abs(draw.bounded(1))
        return x + (size if u < 0.5 else -size)

    # It keeps still whenever the step would be down.
    for each in (move, late):
        assert stats.binom.sf(certify_step(scalar(each), 30, 0.01).bound, 30, 0.5) < 0.01


def test_a_state_that_is_projected_onto_a_boundary():
    def move(x, draw, t):
        return max(0.0, x - (x + 0.5 + draw.sign()) / (t + 1))

    ceilings = certify_step(scalar(move), 12, 0.05).bound_at(range(1, 13))
    assert (
        worst_chance(by_signs(move), 0.0, ceilings)
        < 0.05
        < worst_chance(by_signs(move), 0.0, ceilings / 1.6)
    )


@pytest.mark.parametrize(("T", "delta"), [(17, 1e-6), (100, 0.05)])
def test_a_uniform_bound_is_found_where_the_early_laws_end_abruptly(T, delta):
    tracker = scalar(
        lambda x, d, t: x + (0.9 - (d.uniform() <= x)) / (t + 10), 0.5, lambda x: abs(x - 0.9)
    )
    last, uniform = (certify_step(tracker, T, delta, event).bound for event in ("last", "uniform"))
    assert uniform < 1.5 * last


@pytest.mark.parametrize("noise", [lambda u: -math.log(u), lambda u: -math.log1p(-u)])
def test_a_room_stays_below_23_degrees(noise):
    """PRoTECT's benchmark, whose chance importance sampling puts at 1.35e-12."""

    def move(x, draw, t):
        valve = 0.8 - 0.0120155 * x
        return (0.94 - 0.145 * valve) * x + 6.525 * valve - 0.9 + 0.1 * noise(draw.uniform())

    step = trace(scalar(move, 20.0, lambda x: abs(x - 20))).starting({"x": (19.5, 20.0)})
    assert nearest_to(step, np.full(5, 3.0), 1e-11, "uniform").ceilings == [3] * 5
    assert nearest_to(step, np.full(5, 3.0), 1.3e-12, "uniform").bound > 3


def test_a_range_of_starts_is_covered_at_both_ends():
    step = trace(scalar(mean, error=abs)).starting({"x": (-6.0, 1.0)})
    ceilings = least_bound(step, 8, 0.05).bound_at(range(1, 9))
    assert max(worst_chance(by_signs(mean), x, ceilings, abs) for x in (-6, 0, 1)) < 0.05


def test_the_worst_law_is_that_of_a_linear_program():
    rng, z = np.random.default_rng(0), np.array([-1, -0.7, -0.2, 0, 0.1, 0.5, 1])
    for variance in (0, 0.03, 0.3, 1):
        values = rng.random((len(z), 40)) ** 3
        for column, bound in zip(values.T, worst_laws(values, z, z**2, variance)[0], strict=True):
            best = optimize.linprog(-column, [z**2], [variance], [z, z**0], [0, 1])
            assert -best.fun - 1e-12 <= bound <= -best.fun + 1e-6


def test_a_majorant_is_convex_and_above_the_capped_values():
    rng, x = np.random.default_rng(0), np.linspace(0, 11, 221)
    for values in rng.random((50, 12)) ** 2 * 3:
        found, U = np.zeros(len(x)), Majorant.above(values, 0.0, 1.0)
        U.raise_to(found, x, x)
        assert np.all(np.diff(U.slopes) >= 0)
        assert np.all(found >= np.minimum(1, np.interp(x, range(12), values)))


# Each case is one or two steps on cells so coarse that what happens between the nodes decides it:
# the step, its start, the ceilings, the ramp, and the exact chance.
def peak(x):
    return 1 - 4 * (x - 0.5) ** 2


COARSE = {
    "a peak between two nodes": (lambda x, d, t: peak(x), 0.5, [0.9], 0.5, 1),
    "a kink between two nodes": (lambda x, d, t: 1 - 2 * abs(x - 0.5), 0.5, [0.9], 0.5, 1),
    "a peak in the next state": (lambda x, d, t: peak(x) if t < 2 else x, 0.5, [9, 0.9], 0.5, 1),
    "a jump inside a cell": (lambda x, d, t: 1.0 * (0.4 < x < 0.6), 0.5, [0.9], 0.5, 1),
    "a chance that peaks": (
        lambda x, d, t: 1.0 * (d.uniform() < 0.9 * peak(x)),
        0.5,
        [0.99],
        0.5,
        0.9,
    ),
    "a chance against a value": (
        lambda x, d, t: 2 * (1 - x) * (d.uniform() < x),
        0.5,
        [0.99],
        0.99,
        0.5,
    ),
    "a draw beyond its cells": (lambda x, d, t: d.normal(), 0.5, [2.0], 0.5, stats.norm.sf(2)),
    "a state beyond the mesh": (lambda x, d, t: x + 9 if t < 2 else x, 0.5, [99, 9], 0.5, 1),
    "a state below the mesh": (lambda x, d, t: x - 9 if t < 2 else -x, 0.5, [99, 8], 0.5, 1),
    "an undefined end": (lambda x, d, t: -math.log(d.uniform()), 0.5, [3.0], 0.5, math.exp(-3)),
    "a law between the nodes": (lambda x, d, t: d.bounded(1, 0.01), 0.5, [0.5], 0.5, 0.01 / 0.261),
    "either end of a slope": (lambda x, d, t: d.gradient(1.0, 0, 1), 0.5, [0.9], 0.5, 1),
}
NODES = {"normal": [-1, 0, 1], "bounded": [-1, 0, 1], "uniform": [0, 0.5, 1], "slope": [0, 0.5, 1]}


def coarse_chance(checker, case):
    move, first, ceilings, ramp, _ = COARSE[case]
    # The sign keeps the state from counting as a clock, which would need no cells.
    step, T = trace(scalar(lambda x, d, t: move(x, d, t) + 0 * d.sign(), first)), len(ceilings)
    proof = Backward(
        first=1,
        last=T,
        meshes=[Mesh(until=T, exponent=0, first=-1, cells=3)],
        noise={b.name: NODES[b.noise] for b in walk(with_coins(step)[0]) if isinstance(b, Drawn)},
        ramps=[ramp] * T,
    )
    return checker.chance(step, np.array(ceilings, float), proof)


@pytest.mark.parametrize("case", COARSE)
def test_the_checker_is_sound_on_coarse_cells(case):
    assert coarse_chance(backward, case) >= COARSE[case][-1]


MUTANTS = [
    ("boxes", "abs(bend).high * h / 8", "abs(bend).high * h / 16", "a peak between two nodes"),
    ("boxes", ".width / 4", ".width / 8", "a kink between two nodes"),
    ("boxes", "~(left.high <= right.low)", "left.low > right.high", "a jump inside a cell"),
    ("backward", "Ends(-remainder, remainder)", "0 * remainder", "a peak in the next state"),
    ("backward", "e * np.maximum(most, -least)", "0", "a chance that peaks"),
    ("backward", "s * (most - least) / 4", "0", "a chance against a value"),
    ("backward", " + beyond)", ")", "a draw beyond its cells"),
    ("backward", "np.maximum(floor, is_lost)", "floor", "an undefined end"),
    ("backward", "np.maximum(gaps[:-1], gaps[1:]) ** 2 / 4", "0", "a law between the nodes"),
    ("backward", "values.max(axis, keep", "values.mean(axis, keep", "either end of a slope"),
    (
        "backward",
        "if not high * scale <=",
        "if 0 and not high * scale <=",
        "a state beyond the mesh",
    ),
    ("backward", "if not low * scale >=", "if 0 and not low * scale >=", "a state below the mesh"),
]


@pytest.mark.parametrize(("name", "old", "new", "case"), MUTANTS)
def test_each_part_of_the_checker_is_needed(name, old, new, case, monkeypatch):
    for each in dict.fromkeys([name, "backward"]):
        original = importlib.import_module(f"tailaudit.proofs.traced.{each}")
        source, mutant = inspect.getsource(original), ModuleType(original.__name__)
        assert each != name or source.count(old) == 1
        monkeypatch.setitem(sys.modules, original.__name__, mutant)
        exec(source.replace(old, new) if each == name else source, vars(mutant))
    assert coarse_chance(mutant, case) < COARSE[case][-1]


def test_random_steps_on_random_cells_are_never_below_the_exact_chance():
    """The ceiling lies just below the highest end of any path, so just one path crosses it."""
    rng, informative = np.random.default_rng(0), 0
    for _ in range(160):
        a, b, c, first = rng.uniform(-1, 1, 4).tolist()

        def move(x, draw, t, a=a, b=b, c=c):
            y = a * x + b * math.sin(5 * x) + (draw.integers(4) - 1.5) / (t + 1)
            return abs(y) - c * x * x if x > c else y

        T, exponent, ends = int(rng.integers(1, 4)), int(rng.integers(-8, -2)), [first]
        for t in range(1, T + 1):
            ends = [move(x, giving(integers=k), t) for x in ends for k in range(4)]
        ceilings = np.r_[np.full(T - 1, np.inf), max(ends) - 1e-9]
        mesh = Mesh(until=T, exponent=exponent, first=-4 * 2**-exponent, cells=8 * 2**-exponent)
        proof = Backward(first=1, last=T, meshes=[mesh], noise={}, ramps=[rng.uniform(0.1, 1)] * T)
        found = backward.chance(trace(scalar(move, first)), ceilings, proof)
        assert found >= 4.0**-T
        informative += found < 1
    assert informative > 25


@pytest.mark.parametrize(
    "change",
    [
        {"noise": {}},
        {"noise": {"@bounded0": [-0.5, 0, 0.5]}},
        {"noise": {"@bounded0": [-1, 0, 0, 1]}},
        {"ramps": []},
        {"first": 2, "last": 2},
    ],
)
def test_a_malformed_proof_is_rejected(change):
    certificate = certify_step(scalar(skewed), 3, 0.1)
    altered = certificate.model_copy(
        update={"proofs": [certificate.proofs[0].model_copy(update=change)]}
    )
    with pytest.raises(ConditionError, match="malformed"):
        altered.check()
