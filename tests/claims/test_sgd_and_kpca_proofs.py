"""Our own proofs: each fails when broken, and its conclusion holds for laws known exactly."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy import stats

from tailaudit import Bound
from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.verdict import decide
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check, with_readings
from tailaudit.framework import shipped_process
from tailaudit.papers.chou2022.sgd.claims import sharper as sgd_claims
from tailaudit.papers.chou2022.sgd.claims.witnesses import first_step, perpendicular
from tailaudit.papers.chou2022.sgd.proofs import mixture, theorems
from tailaudit.papers.chou2022.sgd.proofs import one_step as sgd_step
from tailaudit.papers.zhang2016.kernel_pca.claims import sharper as kpca_claims
from tailaudit.papers.zhang2016.kernel_pca.proofs import one_step as kpca_step
from tailaudit.papers.zhang2016.kernel_pca.proofs import tail
from tailaudit.papers.zhang2016.kernel_pca.setting import KERNEL_PCA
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


def scaled(level, event, **more):
    return Bound(f"G^2*({level})/(lambda^2*t)", event=event, **more)


@pytest.mark.parametrize(
    "level",
    [
        "1 + 2*l",
        "1 + 2*l + log(1 + 2*l)",
        "2*l + log(1 + 2*sqrt(l) + 2*l)",
        "1 + 1.98*l + log(1 + 2*sqrt(0.99*l) + 1.98*l)",
    ],
)
def test_a_lower_level_is_not_proved(level):
    lower = Formula(level, ["l"])
    assert holds(chi_square_tail())
    assert not holds(chi_square_tail(lambda ell, library: lower.symbolic(l=ell)))
    bound = sgd_claims.SHARPER.written_out(scaled(level, "last", strict=False))
    assert not holds(mixture.last_iterate(SGD, bound))


@pytest.mark.parametrize("change", [{"event": "uniform"}, {"strict": True}])
def test_the_last_iterate_proof_gives_no_other_event(change):
    bound = sgd_claims.SHARPER.written_out(sgd_claims.SHARPER_LAST)
    assert holds(mixture.last_iterate(SGD, bound))
    assert not holds(mixture.last_iterate(SGD, replace(bound, **change)))


@pytest.mark.parametrize(
    ("level", "L", "is_proved"),
    [
        ("2 + 2*L + log(1 + 4*L)", "log(1/delta) + 2*log(log2(4*t))", True),
        ("2 + 2*L", "log(1/delta) + 2*log(log2(4*t))", False),
        ("1 + 2*L + log(1 + 4*L)", "log(1/delta) + 2*log(log2(4*t))", False),
        ("(2 + 2*L + log(1 + 4*L))/t", "log(1/delta) + 2*log(log2(4*t))", False),
        ("2 + 2*L + log(1 + 4*L)", "log(1/delta)", False),
        ("2 + 2*L + log(1 + 4*L)", "log(1/delta) + log(log2(4*t))", False),
        ("2 + 2*L + log(1 + 4*L)", "log(1/delta) + 2*log(log2(2*t))", False),
    ],
)
def test_the_uniform_proof_fails_without_any_of_its_terms(level, L, is_proved):
    assert holds(mixture.uniform(SGD, scaled(level, "uniform", strict=False), L)) == is_proved


def test_the_last_iterate_theorem_follows_only_in_a_range_where_it_is_true():
    def follows(formula, largest_delta, event="last"):
        return holds(theorems.last_iterate(Bound(formula, event=event), largest_delta))

    printed = "500*G^2*log(1/delta)/(lambda^2*t)"
    assert follows(printed, "0.99")
    # A witness refutes the first, and an instance forces a constant above 1.6 in the second.
    assert not follows(printed, "0.9995")
    assert not follows(printed.replace("500", "1.5"), "0.1")
    assert not follows(printed + "/t", "0.1")
    assert not follows(printed.replace("G^2", "G"), "0.1")
    assert not follows(printed, "0.1", event="uniform")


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
    level = f"{constant}*(log(1/delta) + {log_logs}*log(log(t + 1)))"
    bound = scaled(level, "uniform", first_step=first_step)
    assert holds(theorems.uniform(bound, largest_delta)) == follows


@pytest.mark.parametrize(
    ("witness", "delta", "bound", "refutes"),
    [
        # t X_t is at least 1/2, and log(1/0.9995) is just above 1/2000.
        (perpendicular, "0.9995", scaled("999*log(1/delta)", "last"), True),
        (perpendicular, "0.9995", scaled("1000*log(1/delta)", "last"), False),
        (perpendicular, "0.9995", scaled("500*log(1/delta)*sqrt(t)", "last"), False),
        (perpendicular, "0.9995", scaled("500*log(1/delta)", "last", given="delta < 0.5"), False),
        # X_1 is 1/4.
        (first_step, "1/2", scaled("0.49*delta", "uniform"), True),
        (first_step, "1/2", scaled("0.51*delta", "uniform"), False),
        (first_step, "1/2", scaled("0.49*delta", "uniform", first_step=2), False),
    ],
)
def test_a_witness_is_held_against_the_formula(witness, delta, bound, refutes):
    (found,) = witness(bound, delta).run(Context(Settings(), {}))
    assert found.replay.refutes == refutes


@pytest.mark.parametrize(
    "variance", [lambda T: LESS * tail.variance(T), lambda T: 4 / (3 * T), lambda T: 4 / T**2]
)
def test_the_kernel_pca_induction_fails_with_a_smaller_variance(variance):
    assert not holds(tail.sharper(kpca_claims.SHARPER, variance))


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
    def steps(formula):
        return tail.theorem_1(
            KERNEL_PCA.written_out(Bound(formula, event="last")), kpca_claims.SHARPER
        )

    assert holds(steps("C^2*(4 + 6*tau)/t"))
    assert not holds(steps("C^2*(64 + 2*tau)/t"))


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
            moments = np.exp(q * X / (2 * float(tail.variance(t)))) @ chance
            assert (moments <= (1 - q[:, 0]) ** -0.5).all()
            if p == 0.5:
                assert X @ chance == pytest.approx(float(tail.variance(t)))


@pytest.mark.parametrize(
    ("claim", "experiment"),
    [(sgd_claims.CLAIMS[0], "sgd-sign"), (kpca_claims.CLAIMS[0], "kernel-pca-scalar")],
)
def test_sampled_runs_refute_a_formula_that_a_wrong_proof_accepts(claim, experiment):
    """An eighth of the level at delta = 0.1 is 0.97, which a chi-square exceeds 32% of the time."""
    settings, lowered = Settings(scale="quick"), f"{claim.says.formula}/8"
    accepted = replace(claim.proof, steps=lambda: {"a step that code accepts": True}, uses=())
    wrong = sampled_check(with_readings(replace(claim, says=replace(claim.says, formula=lowered))))
    evidence = accepted.run(Context(settings, {}))
    runs = wrong.replay(TailTest.model_construct(experiment=experiment, delta=0.1), settings)
    assert (decide(evidence), decide([*evidence, runs])) == ("confirmed", "refuted")
