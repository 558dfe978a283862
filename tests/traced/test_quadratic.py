"""The quadratic route, against exact laws and simulations, and against changes to its checker."""

import inspect
import itertools
import math
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
from flint import ctx, fmpq, fmpq_mat
from scipy import stats

from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced import quadratic
from tailaudit.proofs.traced.linear import has_constant, is_dimension_free, is_semidefinite
from tailaudit.proofs.traced.quadratic import Quadratic, chance
from tailaudit.proofs.traced.quadratic_search import QuadraticRoute
from tailaudit.proofs.traced.step import TracedStep, UnprovableError
from tailaudit.proofs.traced.tracer import trace
from tailaudit.simulation.one_run import CompiledDynamic

pytestmark = pytest.mark.filterwarnings("error")


class Descent(CompiledDynamic):
    def __init__(self, w=1.0, sigma=1.0, mu=1.0, L=4.0):
        self.w, self.sigma, self.mu, self.L = w, sigma, mu, L

    def start(self):
        return {"w": self.w, "m": 0.0, "count": 0.0, "X": 0.0}

    def step(self, state, draw, t):
        state.w -= (draw.gradient(state.w, self.mu, self.L) + draw.bounded(self.sigma)) / (t + 4)
        state.X = state.w**2


class Nesterov(Descent):
    def step(self, state, draw, t):
        gradient = draw.gradient(state.w + state.m / 2, self.mu, self.L)
        state.m = state.m / 2 - (gradient + draw.bounded(self.sigma)) / (t + 8)
        state.w += state.m
        state.X = state.w**2 + state.m * state.m


class Extragradient(Descent):
    def step(self, state, draw, t):
        half = state.w - (draw.gradient(state.w, self.mu, self.L) + draw.bounded(self.sigma)) / 8
        state.w -= (draw.gradient(half, self.mu, self.L) + draw.bounded(self.sigma)) / 8
        state.X = 3 * abs(state.w)


class Shifted(Descent):
    """With a constant, a counter, steps without a gradient, and the old state in the quantity."""

    def step(self, state, draw, t):
        state.X = t * (state.w - 1) * (state.w - 1) / 2
        state.count += 1
        if state.count % 3 > 0:
            state.w -= draw.gradient(state.w - 1, self.mu, self.L) * (t - 1) / (t * t + 9)
        state.w += self.sigma * draw.sign() / (t + 4)


class Minibatch(Descent):
    def step(self, state, draw, t):
        state.m = sum([draw.gradient(state.w, 1, 4) + draw.bounded(1) for _ in range(4)])
        state.w -= state.m / 32
        state.X = math.sqrt(state.w**2 + (state.m / 32) ** 2)


def dynamic(change, w=0.0):
    """One whose step is `w, X = change(w, draw, t)`."""

    class Changed(Descent):
        def step(self, state, draw, t):
            state.w, state.X = change(state.w, draw, t)

    return Changed(w)


def summed(noise, w=0.0):
    def change(w, draw, t):
        w += noise(draw)
        return w, w**2

    return dynamic(change, w)


def proved(dynamic, T, delta, event="last"):
    """The step, its ceilings and their proofs."""
    step = trace(dynamic)
    route = QuadraticRoute(step, T)
    rest, shape = route.guess(delta)
    assert not rest.any() and np.all((shape > 0) & (shape < np.inf))
    if event == "last":
        shape[:-1] = np.inf
    factor, proofs = route.fit(rest, shape, delta)
    covered = {t for proof in proofs for t in range(proof.first, proof.last + 1)}
    assert covered >= set(np.flatnonzero(shape < np.inf) + 1)
    assert sum(chance(step, factor * shape, proof) for proof in proofs) < delta
    return step, factor * shape, proofs


def on_every_path(dynamic, T, signs, gradient):
    """The quantity at each step, on each sequence of this many signs."""
    columns = iter(np.array(list(itertools.product([-1.0, 1.0], repeat=signs))).T)
    draw = SimpleNamespace(gradient=gradient, sign=lambda: next(columns))
    draw.bounded = lambda size: size * draw.sign()
    state, rows = SimpleNamespace(**dynamic.start()), []
    for t in range(1, T + 1):
        dynamic.step(state, draw, t)
        rows.append(np.broadcast_to(state.X, 2**signs))
    assert next(columns, None) is None
    return np.array(rows).T


GRADIENTS = [
    lambda y, mu, L: mu * y,
    lambda y, mu, L: L * y,
    lambda y, mu, L: np.maximum(mu * y, L * y),
    lambda y, mu, L: y * np.where(np.sin(20 * y) > 0, mu, L),
]


@pytest.mark.parametrize("event", ["last", "uniform"])
@pytest.mark.parametrize(
    ("method", "T", "signs"),
    [(Descent(), 14, 14), (Nesterov(), 14, 14), (Extragradient(), 7, 14), (Shifted(), 14, 14)],
)
def test_bounds_hold_on_every_path_and_are_not_far_off(method, T, signs, event):
    _, ceilings, _ = proved(method, T, 0.05, event)
    worst = [(on_every_path(method, T, signs, g) / ceilings).max(axis=1) for g in GRADIENTS]
    assert max(np.mean(shares > 1) for shares in worst) <= 0.05
    assert max(np.mean(shares > 0.1) for shares in worst) > 0.05


def test_a_bound_holds_for_a_rotated_quadratic_in_three_dimensions():
    T, delta, runs, rng = 40, 0.05, 4000, np.random.default_rng(0)
    step, ceilings, _ = proved(Nesterov(), T, delta, "uniform")
    assert is_dimension_free(step) and not has_constant(step)
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    hessian = rotation @ np.diag([1.0, 1.5, 4.0]) @ rotation.T

    def bounded(size):
        direction = rng.normal(size=(runs, 3)) * [3, 1, 1] @ rotation.T
        return size * direction / np.linalg.norm(direction, axis=1, keepdims=True)

    draw = SimpleNamespace(gradient=lambda y, mu, L: y @ hessian, bounded=bounded)
    state, worst = SimpleNamespace(w=np.tile(rotation @ [0.8, 0.6, 0], (runs, 1)), m=0.0), 0.0
    for t in range(1, T + 1):
        Nesterov().step(state, draw, t)
        worst = np.maximum(worst, state.X.sum(axis=1) / ceilings[t - 1])
    assert np.mean(worst > 1) <= delta < np.mean(worst > 0.2)


@pytest.mark.parametrize("delta", [0.5, 1e-3, 1e-100])
@pytest.mark.parametrize("start", [0.0, 30.0])
def test_normal_noise_gets_chernoffs_bound_on_the_exact_tail(delta, start):
    step, ceilings, _ = proved(summed(lambda draw: draw.normal(), start), 25, delta)
    distance, law = math.sqrt(ceilings[-1]), stats.norm(start, 5)
    assert law.sf(distance) + law.cdf(-distance) <= delta
    assert distance <= start + 5 * (math.sqrt(-2 * math.log(delta)) + 1)
    assert not is_dimension_free(step)


def test_uniform_noise_is_centred():
    _, ceilings, _ = proved(summed(lambda draw: draw.uniform()), 12, 0.01)
    tail = stats.irwinhall(12).sf(math.sqrt(ceilings[-1]))
    assert 1e-4 < tail <= 0.01


@pytest.mark.parametrize("event", ["last", "uniform"])
@pytest.mark.parametrize(
    ("method", "T", "delta"),
    [
        (Descent(), 1, 0.9),
        (Descent(w=0.0, sigma=0.0), 5, 0.1),
        (Nesterov(w=1e6), 12, 1e-100),
        (Nesterov(sigma=0.0), 12, 0.1),
        (Nesterov(mu=2.0, L=2.0), 12, 0.1),
        (Minibatch(), 3, 0.1),
    ],
)
def test_extreme_settings_get_a_proof(method, T, delta, event):
    proved(method, T, delta, event)


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_the_bound_follows_the_scale(scale):
    usual, scaled = (proved(Nesterov(size, size), 12, 0.01)[1][-1] for size in (1.0, scale))
    assert scaled / scale**2 == pytest.approx(usual, rel=0.01)


def test_fit_gives_none_where_it_has_no_proof():
    route = QuadraticRoute(trace(Descent(L=1e12)), 30)
    assert route.fit(np.zeros(30), np.ones(30), 0.1) is None
    assert route.fit(np.ones(2), np.ones(2), 0.1) is None
    assert np.isfinite(route.guess(0.1)[1]).all()


def test_altered_proofs_and_lowered_ceilings_are_rejected():
    step, ceilings, (proof,) = proved(Nesterov(), 6, 0.01)
    assert Quadratic.model_validate_json(proof.model_dump_json()) == proof
    assert chance(step, 1.1 * ceilings, proof) < 0.01 < chance(step, 0.99 * ceilings, proof)
    for low in (0.0, -1.0, -np.inf):
        assert chance(step, np.full(6, low), proof) == 1
    assert chance(step, np.full(6, np.inf), proof) == 0
    lowered = [[0.99 * x for x in W] if t == 3 else W for t, W in enumerate(proof.potentials, 1)]
    for change, message in [
        ({"potentials": lowered}, "at step 3, the potential is too low"),
        ({"potentials": [W[1:] for W in proof.potentials]}, "at step 6, .* wrong size"),
        ({"thetas": [1.01 * proof.thetas[0]]}, "at step 6, .* too low for the quantity"),
        ({"thetas": [-1.0]}, "negative"),
        ({"multipliers": [[0.0]] * 6}, "at step 6, .* too small"),
        ({"multipliers": [[]] * 6}, "one multiplier"),
        ({"first": 5}, "does not fit"),
        ({"first": 10**12, "last": 10**12}, "does not fit"),
    ]:
        with pytest.raises(ConditionError, match=message):
            chance(step, ceilings, proof.model_copy(update=change))
    with pytest.raises(ConditionError, match="not a number"):
        chance(step, np.full(6, np.nan), proof)
    with pytest.raises(ConditionError, match="too low"):
        chance(trace(Nesterov(mu=0.5)), ceilings, proof)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda w, draw, t: (w * draw.sign(), w**2), "goes on from a product"),
        (lambda w, draw, t: (abs(w) + draw.sign(), w**2), "goes on from a product"),
        (lambda w, draw, t: (math.sin(w) + draw.sign(), w**2), "`sin`"),
        (lambda w, draw, t: (1 / (w + draw.sign()), w**2), "`div`"),
        (lambda w, draw, t: (w + draw.sign() if w > 0 else w, w**2), "compares"),
        (lambda w, draw, t: (w + draw.integers(3), w**2), "integer"),
        (lambda w, draw, t: (w + draw.sign() / (t - 2), w**2), "step 2 divides by 0"),
        (lambda w, draw, t: (w + draw.sign() * math.log(2 - t), w**2), "infinite"),
        (lambda w, draw, t: (w + draw.sign(), w), "sum of squares"),
        (lambda w, draw, t: (w + draw.sign(), w**2 - 1), "sum of squares"),
        (lambda w, draw, t: (w, w * draw.sign()), "sum of squares"),
        (lambda w, draw, t: (w + draw.sign(), (2 - t) * abs(w)), "negative of a root"),
    ],
)
def test_other_steps_are_refused(change, cause):
    step = trace(dynamic(change))
    with pytest.raises(UnprovableError, match=cause):
        QuadraticRoute(step, 3)


@pytest.mark.parametrize(
    "lines",
    [
        [("mul", "@g0", "w"), ("mul", "@g0", "#0")],
        [("mul", "@g0", "@later0"), ("add", "w", "#0")],
        [("add", "@g0", "w"), ("neg", "#0")],
    ],
)
def test_a_slope_must_multiply_one_earlier_form(lines):
    end = {"node": "end", "state": {"w": "#1"}, "quantity": "#2"}
    later = {"node": "draw", "noise": "sign", "name": "@later0", "then": end}
    step = TracedStep(
        name="written",
        quantity="X",
        start={"w": 1.0},
        lines={f"#{i}": line for i, line in enumerate([*lines, ("abs", "#1")])},
        tree={"node": "draw", "noise": "slope", "name": "@g0", "then": later},
    )
    with pytest.raises(UnprovableError, match="outside a gradient"):
        QuadraticRoute(step, 1)


def test_a_range_of_starts_is_refused():
    with pytest.raises(UnprovableError, match="range"):
        QuadraticRoute(trace(Descent()).model_copy(update={"start_to": {"w": 2.0}}), 1)


def test_semidefinite_matrices_are_told_exactly():
    assert is_semidefinite(fmpq_mat([[1, 1], [1, 1]]))
    assert not is_semidefinite(fmpq_mat([[1, 1], [1, 1 - fmpq(1, 10**40)]]))
    assert not is_semidefinite(fmpq_mat([[0, 0, 0], [0, -1, 0], [0, 0, -1]]))


def test_shortened_digits_only_raise_a_form():
    row = fmpq_mat([[fmpq(1, 3), fmpq(-(10**90), 7), 0, fmpq(5, 11)]])
    Q = row.transpose() * row
    with ctx.workprec(quadratic._BITS):
        assert is_semidefinite(quadratic._rounded_up(Q) - Q)


def case(dynamic, ceilings, truth, thetas, potentials, lams=()):
    """A proof written by hand, and the true chance for some member of the class."""
    T = len(ceilings)
    lists = {"potentials": potentials, "multipliers": [list(lams)] * T, "thetas": thetas}
    proof = Quadratic(first=T + 1 - len(thetas), last=T, **lists)
    return SimpleNamespace(dynamic=dynamic, ceilings=np.array(ceilings), truth=truth, proof=proof)


def signs(start):
    return summed(lambda draw: draw.sign(), start)


def normals(start):
    return summed(lambda draw: draw.normal(), start)


# The gradient is 1 + v with |v| <= 1, so X may be 4.
SLOPED = summed(lambda draw: draw.gradient(1.0, 0, 2))
ROOTED = dynamic(lambda w, draw, t: (w, abs(draw.sign() / 2)))
CHI_SQUARE = dynamic(lambda w, draw, t: (w, sum([draw.normal() ** 2 for _ in range(3)])))
DRAWS_ALONE = np.diag([0.0, 1, 1, 1])[np.tril_indices(4)]
NINES, SLOPED_FORM = [9.0] * 3, [9.0] * 6
MUTANTS = {
    "Hoeffding's term": ("kappa = fmpq(2)", "kappa = 0", case(signs(1), [3], 0.5, [9], [NINES])),
    "the noise's square": ("cost += Q_vv", "pass", case(signs(0), [0.9], 1, [9], [NINES])),
    "the start": ("(initial + later", "(0 + later", case(signs(3), [3], 1, [9], [NINES])),
    "the gradient's point": (
        "draw.transpose() * draw * lam",
        "draw.transpose() * draw * 0",
        case(SLOPED, [3], 1, [9], [SLOPED_FORM], [18]),
    ),
    "the worst gradient": (
        "kappa = 1 / (lam - Q_vv)",
        "kappa = 0",
        case(SLOPED, [3], 1, [9], [SLOPED_FORM], [10]),
    ),
    "a large multiplier": ("lam > Q_vv", "True", case(SLOPED, [3], 1, [9], [SLOPED_FORM], [0])),
    "the Gaussian correction": (
        "[draw] / room",
        "[draw]",
        case(normals(10), [400], stats.norm.sf(10), [0.45], [[0.45] * 3]),
    ),
    "the Gaussian cost": (
        "cost -= arb(room).log() / 2",
        "pass",
        case(CHI_SQUARE, [2], stats.chi2(3).sf(2), [0.49], [0.49 * DRAWS_ALONE]),
    ),
    "the link between steps": (
        "_require(is_above",
        "_require(True",
        case(signs(0), [np.inf, 3], 0.5, [9], [[0.0] * 3, NINES]),
    ),
    "the link to the quantity": (
        "_require(covers",
        "_require(True",
        case(signs(0), [0.5], 1, [9], [[0.0] * 3]),
    ),
    "the lowest level": (
        "min(level.lower()",
        "max(level.lower()",
        case(ROOTED, [0.4, 9], 1, [4, 4], [[0.0, 0.0, 1.0]] * 2),
    ),
    "the square of a root": (
        "height**2 if",
        "height if",
        case(ROOTED, [0.4], 1, [4], [[0.0, 0.0, 1.0]]),
    ),
    "a negative ceiling": (
        "max(ceiling, 0.0)",
        "ceiling",
        case(ROOTED, [-9], 1, [4], [[0.0, 0.0, 1.0]]),
    ),
}


def test_a_potential_without_a_gaussian_mean_is_rejected():
    example = case(normals(0), [99], 0, [0.5], [[0.5] * 3])
    with pytest.raises(ConditionError, match=r"at step 1, .* too steep"):
        chance(trace(example.dynamic), example.ceilings, example.proof)


def accepted(checker, example):
    """The chance that a checker grants."""
    try:
        return checker(trace(example.dynamic), example.ceilings, example.proof)
    except ConditionError as error:
        assert "wrong size" not in str(error)
        return 1.0


@pytest.mark.parametrize("part", MUTANTS)
def test_without_any_one_part_the_checker_grants_a_false_bound(part, monkeypatch):
    old, new, example = MUTANTS[part]
    source, mutant = inspect.getsource(quadratic), ModuleType("mutant")
    assert source.count(old) == 1
    monkeypatch.setitem(sys.modules, "mutant", mutant)
    exec(source.replace(old, new), vars(mutant))
    assert accepted(mutant.chance, example) < example.truth <= accepted(chance, example)
