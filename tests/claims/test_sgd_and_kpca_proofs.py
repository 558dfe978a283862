"""Our own proofs: each fails when broken, and its conclusion holds for laws known exactly."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy import stats

from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.framework import shipped_process
from tailaudit.papers.chou2022.sgd.claims import sharper as sgd_claims
from tailaudit.papers.chou2022.sgd.proofs import mixture, theorems
from tailaudit.papers.chou2022.sgd.proofs import one_step as sgd_step
from tailaudit.papers.zhang2016.kernel_pca.claims import sharper as kpca_claims
from tailaudit.papers.zhang2016.kernel_pca.proofs import one_step as kpca_step
from tailaudit.papers.zhang2016.kernel_pca.proofs import tail
from tailaudit.proofs.polynomials import rises_from_zero
from tailaudit.proofs.process import Formulas
from tailaudit.proofs.symbolic import symbolic_formulas
from tailaudit.proofs.tails_from_moments import chi_square_level, chi_square_tail

SGD, KPCA = shipped_process("sgd"), shipped_process("kernel-pca")
LESS = sympy.Rational(99, 100)


def holds(steps):
    return all(steps.values())


def changed(process, name, text):
    """`text` replaces a formula, and {} in it stands for the shipped one."""
    if name in type(process).model_fields:
        return process.model_copy(update={name: text.format(getattr(process, name))})
    update = {name: text.format(getattr(process.profile, name))}
    return process.model_copy(update={"profile": process.profile.model_copy(update=update)})


def test_a_rise_from_zero_needs_its_start_its_slope_and_defined_logarithms():
    y, log = sympy.Symbol("y", nonnegative=True), sympy.log
    assert rises_from_zero(y - log(1 + y), y)
    assert not rises_from_zero(y - log(2 + y), y)
    assert not rises_from_zero(LESS * y - log(1 + y), y)
    assert not rises_from_zero(log(1 - y) - log(1 - y**2) + 2 * y, y)
    assert not rises_from_zero(y / (1 - y), y)
    x = sympy.Symbol("x", real=True)
    assert rises_from_zero(x**2, x) and not rises_from_zero(x**3, x)
    assert not rises_from_zero(x - log(1 + x), x)


@pytest.mark.parametrize("process", [SGD, KPCA])
def test_the_proofs_read_the_formulas_as_certificates_do(process):
    at = {"t": 7, "Lambda": 3} | dict(zip(process.parameters, (2, 5), strict=False))
    exact = symbolic_formulas(process, {name: sympy.Integer(at[name]) for name in at})
    exact = {name: value for name, value in exact.items() if name in Formulas(process)}
    floats = Formulas(process).floats(exact, **at)
    assert [float(value) for value in exact.values()] == pytest.approx(np.array(floats))


FORMULAS = ["initial", "sure", "contraction", "mean", "variance", "difference", "proxy_slope"]


@pytest.mark.parametrize(
    ("proof", "process", "names"),
    [
        (sgd_step.profile_proof, SGD, [*FORMULAS, "radius_root", "centre_slope"]),
        (
            kpca_step.profile_proof,
            KPCA,
            [*FORMULAS, "proxy_constant", "radius_constant", "radius_root"],
        ),
    ],
)
def test_a_profile_is_not_proved_with_any_formula_one_percent_smaller(proof, process, names):
    assert holds(proof(process).steps())
    for name in names:
        assert not holds(proof(changed(process, name, "0.99*({})")).steps()), name


def test_an_interval_in_another_place_is_not_proved():
    assert not holds(sgd_step.profile_proof(changed(SGD, "centre_slope", "2.01/t")).steps())
    assert not holds(kpca_step.profile_proof(changed(KPCA, "centre_slope", "0")).steps())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("initial", "1.01*({})"),
        ("contraction", "1 - 1.99/t"),
        ("mean", "1.01*({})"),
        ("proxy_slope", "1.01*({})"),
        ("proxy_constant", "R2^2/t^5"),
    ],
)
def test_the_supermartingale_fails_for_a_weaker_profile(name, text):
    assert holds(mixture.supermartingale(SGD))
    assert not holds(mixture.supermartingale(changed(SGD, name, text)))


def test_the_supermartingale_fails_with_a_larger_exponent():
    assert not holds(mixture.supermartingale(SGD, lambda t, a: mixture.exponent(t, a) / LESS))


@pytest.mark.parametrize(
    "level",
    [
        lambda ell, library: 1 + 2 * ell,
        lambda ell, library: 1 + 2 * ell + library.log(1 + 2 * ell),
        lambda ell, library: chi_square_level(ell, library) - 1,
        lambda ell, library: chi_square_level(LESS * ell, library),
    ],
)
def test_a_lower_level_is_not_proved(level):
    assert holds(chi_square_tail()) and not holds(chi_square_tail(level))
    assert not holds(mixture.last_iterate(SGD, lambda t, ell, library: level(ell, library) / t))


@pytest.mark.parametrize(
    "broken",
    [
        {"level": lambda L, library: 2 + 2 * L},
        {"level": lambda L, library: mixture.uniform_level(L, library) - 1},
        {"shared": lambda t, ell, library: ell},
        {"shared": lambda t, ell, library: (ell + mixture.shared_ell(t, ell, library)) / 2},
        {"shared": lambda t, ell, library: mixture.shared_ell(t / 2, ell, library)},
    ],
)
def test_the_uniform_proof_fails_without_any_of_its_terms(broken):
    assert not holds(mixture.uniform(SGD, **broken))


def test_the_last_iterate_theorem_follows_only_in_a_range_where_it_is_true():
    assert holds(theorems.last_iterate(lambda t, ell: 500 * ell / t, "0.99"))
    # A witness refutes the first, and an instance forces a constant above 1.6 in the second.
    assert not holds(theorems.last_iterate(lambda t, ell: 500 * ell / t, "0.9995"))
    assert not holds(theorems.last_iterate(lambda t, ell: 3 * ell / (2 * t), "0.1"))
    assert not holds(theorems.last_iterate(lambda t, ell: 500 * ell / t**2, "0.1"))


@pytest.mark.parametrize(
    ("constant", "log_logs", "largest_delta", "first_step", "follows"),
    [
        (1000, 1, "1", 2, True),
        (1000, 2, "0.1", 1, True),
        (1000, 1, "0.75", 1, False),  # A witness refutes this,
        (1000, 2, "0.5", 1, False),  # and this,
        (1000, 0, "0.1", 2, False),  # and the law of the iterated logarithm this.
        (1, 2, "0.1", 2, False),
    ],
)
def test_the_uniform_theorems_follow_only_where_they_are_true(
    constant, log_logs, largest_delta, first_step, follows
):
    def bound(t, ell, library):
        return constant * (ell + log_logs * library.log(library.log(t + 1))) / t

    assert holds(theorems.uniform(bound, largest_delta, first_step)) == follows


@pytest.mark.parametrize(
    "variance", [lambda T: LESS * tail.variance(T), lambda T: 4 / (3 * T), lambda T: 4 / T**2]
)
def test_the_kernel_pca_induction_fails_with_a_smaller_variance(variance):
    assert not holds(tail.sharper(variance))


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("half_width", lambda eta, C, k, r: 2 * eta * C * (1 - eta) * r),
        ("noise_mean", lambda eta, C, k: eta**2 * (C**2 - k**2) / 2),
    ],
)
def test_the_kernel_pca_step_fails_with_a_term_dropped(monkeypatch, name, broken):
    monkeypatch.setattr(kpca_step, name, broken)
    assert not holds(kpca_step.recursion())


def test_kernel_pcas_theorem_does_not_follow_with_a_constant_below_the_limit_laws():
    assert holds(tail.theorem_1(lambda C, lam, T, tau, rank: C**2 * (4 + 6 * tau) / T))
    assert not holds(tail.theorem_1(lambda C, lam, T, tau, rank: C**2 * (64 + 2 * tau) / T))


@pytest.mark.parametrize("delta", [0.99, 0.5, 0.1, 1e-3, 1e-12, 1e-100])
def test_the_level_lies_just_above_the_chi_squares_quantile(delta):
    ell, quantile = -math.log(delta), stats.chi2.isf(delta, 1)
    assert quantile < chi_square_level(ell) < quantile + 3 + 2 * math.log(1 + 2 * ell)


def signs(steps):
    return np.array(list(itertools.product((-1.0, 1.0), repeat=steps))).T


@pytest.mark.parametrize("start", [0, 0.5, 1])
def test_the_mixtures_mean_falls_on_every_path_of_a_sign_oracle(start):
    """F = w^2 / 2 on [-1, 1], with g = +-1 of mean w. The mean must stay well above 0, too."""
    w, chance, a = np.full(2**14, float(start)), np.ones(2**14), np.array([[0.1], [2], [50]])
    means = [np.ones(3)]
    for t, g in enumerate(signs(14), 1):
        chance, w = chance * (1 + g * w), np.clip(w - g / t, -1, 1)
        M = np.sqrt(a / (t + a)) * np.exp(t**2 * w**2 / (2 * (t + a)))
        means.append(np.mean(chance * M, axis=1))
    assert (np.diff(means, axis=0) <= 0).all() and means[-1][2] > 0.95


@pytest.mark.parametrize(("p", "lam"), [(0.5, 0), (0.75, 0), (0.95, 0.01), (0.7, 0.4), (0.2, 0.1)])
def test_scalar_kernel_pca_has_at_most_a_chi_squares_moments(p, lam):
    def shrink(x, by):
        return np.sign(x) * np.maximum(np.abs(x) - by, 0)

    draws, q = signs(14), np.array([[0.01], [0.5], [0.9]])
    chance, Z = np.where(draws > 0, p, 1 - p).prod(axis=0), 0
    for t, xi in enumerate(draws, 1):
        Z = shrink((1 - 2 / t) * Z + 2 / t * xi, 2 / t * lam)
        if t >= 2:
            X = (Z - shrink(2 * p - 1, lam)) ** 2
            moments = np.exp(q * X / (2 * tail.variance(t))) @ chance
            assert (moments <= (1 - q[:, 0]) ** -0.5).all()
            if p == 0.5:
                assert X @ chance == pytest.approx(tail.variance(t))


@pytest.mark.parametrize(
    ("claim", "experiment"),
    [(sgd_claims.CLAIMS[0], "sgd-sign"), (kpca_claims.CLAIMS[0], "kernel-pca-scalar")],
)
def test_sampled_runs_refute_a_bound_that_a_wrong_proof_accepts(claim, experiment):
    """An eighth of the level at delta = 0.1 is 0.97, which a chi-square exceeds 32% of the time."""
    settings, (proof, sampled) = Settings(scale="quick"), claim.printed.checks

    def lowered(case):
        return replace(case, bound=lambda t, ell: case.bound(t, ell) / 8)

    wrong = replace(sampled, cases=lambda given: [lowered(case) for case in sampled.cases(given)])
    accepted = replace(proof, steps=lambda: {"a step that code accepts": True}, uses=())
    evidence = accepted.run(Context(settings, {}))
    runs = wrong.replay(TailTest.model_construct(experiment=experiment, delta=0.1), settings)
    assert (decide(evidence), decide([*evidence, runs])) == ("confirmed", "refuted")
