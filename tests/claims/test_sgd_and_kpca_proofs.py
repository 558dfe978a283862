"""Our own proofs: each fails when broken, and its conclusion holds for laws known exactly."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from proving import (
    CLAIMS,
    derivation,
    edited,
    follows,
    formula_with,
    judged,
    require_confirmed,
    sampled_runs,
    shipped,
    unproved_line,
    with_proof,
)
from scipy import stats

from tailaudit import Bound
from tailaudit.audit.claim import Context
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.papers.chou2022.sgd import model as sgd_model
from tailaudit.papers.chou2022.sgd import proofs as sgd_proofs
from tailaudit.papers.chou2022.sgd.claims import sharper as sgd_claims
from tailaudit.papers.chou2022.sgd.claims.witnesses import first_step, perpendicular
from tailaudit.papers.zhang2016.kernel_pca import proofs as kpca_proofs
from tailaudit.papers.zhang2016.kernel_pca.claims.sharper import SHARPER

FORMULAS = ["initial", "sure", "contraction", "mean", "variance", "difference", "proxy_slope"]


@pytest.mark.parametrize(
    ("dynamic", "field"),
    [
        *(("sgd", field) for field in [*FORMULAS, "radius_root", "centre_slope"]),
        *(("kernel-pca", field) for field in ["proxy_constant", "radius_constant"]),
    ],
)
def test_a_profile_is_not_proved_with_any_formula_one_percent_smaller(dynamic, field):
    assert "0.99*" in unproved_line(dynamic, field, "0.99*({})")


def test_an_interval_in_another_place_is_not_proved():
    assert unproved_line("kernel-pca", "centre_slope", "0").startswith("abs(N - ")


def where_it_stops(claim, same_step=True):
    require_confirmed(claim.id)
    found = derivation(judged(claim, same_step=same_step))
    assert not found.holds
    return found.description.removeprefix("the proof stops: ")


def test_sgds_proof_fails_for_a_weaker_model():
    model = edited(sgd_model, '"lambda*X[t-1]/2 <=', '"0.99*lambda*X[t-1]/2 <=').SGD_STEP
    claim = with_proof("sharper-sgd-last", model=model)
    assert where_it_stops(claim, same_step=False).startswith("E(pull) >= X[t-1]")


def test_the_supermartingale_fails_with_a_larger_exponent():
    argument = edited(sgd_proofs, "k[t] = t^2/(2*", "k[t] = t^2/(1.98*").last_iterate
    claim = with_proof("sharper-sgd-last", argument=argument)
    assert where_it_stops(claim).startswith("k[t]*(1 - 2/t) + ")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("v[t] = 2*(2*t - 1)/(3*t*(t - 1))", "v[t] = 4/(3*t)", "s[t] > eta^2"),
        ('+ eta^2*(C^2 - k^2)")', '+ eta^2*(C^2 - k^2)/2")', "norm(Z[t] - K_hat + "),
    ],
)
def test_kernel_pcas_proof_fails_with_a_smaller_variance_or_a_term_dropped(old, new, line):
    claim = with_proof("sharper-kernel-pca", argument=edited(kpca_proofs, old, new).sharper)
    assert where_it_stops(claim).startswith(line)


def scaled(level, event, **more):
    return Bound(f"G^2*({level})/(lambda^2*t)", event=event, **more)


@pytest.mark.parametrize(
    "level",
    [
        "2*l + log(1 + 2*sqrt(l) + 2*l)",
        "1 + 1.98*l + log(1 + 2*sqrt(0.99*l) + 1.98*l)",
    ],
)
def test_a_lower_level_is_not_proved(level):
    assert not follows("sharper-sgd-last", formula=scaled(level, "last").formula)


@pytest.mark.parametrize("change", [{"event": "uniform"}, {"strict": True}])
def test_the_last_iterate_proof_gives_no_other_event(change):
    assert follows("sharper-sgd-last") and not follows("sharper-sgd-last", **change)


@pytest.mark.parametrize(
    ("level", "L", "is_proved"),
    [
        ("2 + 2*L + log(1 + 4*L)", "l + 2*log(log2(4*t))", True),
        ("1 + 2*L + log(1 + 4*L)", "l + 2*log(log2(4*t))", False),
        ("2 + 2*L + log(1 + 4*L)", "l + log(log2(4*t))", False),
    ],
)
def test_the_uniform_proof_fails_without_any_of_its_terms(level, L, is_proved):
    formula = scaled(level.replace("L", f"({L})"), "uniform").formula
    assert follows("sharper-sgd-uniform", formula=formula) == is_proved


@pytest.mark.parametrize(
    ("name", "old", "new", "is_proved"),
    [
        ("theorem-4.1-last", "500", "1.5", False),  # An instance forces a constant above 1.6.
        ("theorem-4.1-last", "G^2", "G", False),
        # X_t is about 4 / (3 t) times a chi-square variable, so 2 tau / t is too little.
        ("kpca-theorem-1", "8 + 6*tau", "8 + tau/4", False),
        ("kpca-theorem-1", "8 + 6*tau", "1/2 + 3*tau/4", True),
        ("sharper-kernel-pca", "*v*", "*0.99*v*", False),
    ],
)
def test_a_theorem_follows_only_with_a_formula_that_its_proof_gives(name, old, new, is_proved):
    assert follows(name, formula=formula_with(name, old, new)) == is_proved


def test_the_last_iterate_theorem_does_not_cover_all_steps_at_once():
    assert not follows("theorem-4.1-last", event="uniform")


@pytest.mark.parametrize(
    ("name", "given", "is_proved"),
    [
        # A witness refutes each of those that are not proved.
        ("theorem-4.1-last", "delta <= 0.9995", False),
        ("theorem-4.1-uniform", "delta <= 0.5", False),
        ("theorem-4.1-uniform", "delta <= 0.1", True),
    ],
)
def test_from_the_first_step_a_theorem_follows_only_where_it_is_true(name, given, is_proved):
    require_confirmed(name)
    claim = replace(CLAIMS[name], says=replace(CLAIMS[name].says, given=given, first_step=1))
    assert derivation(judged(claim, same_step=True)).is_proof == is_proved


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


@pytest.mark.parametrize("delta", [0.99, 0.5, 0.1, 1e-3, 1e-12, 1e-100])
def test_the_level_lies_just_above_the_chi_squares_quantile(delta):
    bound = sgd_claims.SHARPER.written_out(sgd_claims.SHARPER_LAST)
    level, quantile = bound.at(t=1, delta=delta, G=1, **{"lambda": 1}), stats.chi2.isf(delta, 1)
    assert quantile < level < quantile + 3 + 2 * math.log(1 - 2 * math.log(delta))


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
            variance = SHARPER.at(t=t, delta=1, C=1)  # The level is 1 at delta = 1.
            moments = np.exp(q * X / (2 * variance)) @ chance
            assert (moments <= (1 - q[:, 0]) ** -0.5).all()
            if p == 0.5:
                assert X @ chance == pytest.approx(variance)


@pytest.mark.parametrize(
    ("name", "experiment"),
    [("sharper-sgd-last", "sgd-sign"), ("sharper-kernel-pca", "kernel-pca-scalar")],
)
def test_sampled_runs_refute_a_formula_that_a_wrong_proof_accepts(name, experiment):
    """An eighth of the level at delta = 0.1 is 0.97, which a chi-square exceeds 32% of the time."""
    proof, runs = derivation(shipped(name)), sampled_runs(name, 1 / 8, experiment)
    assert (decide([proof]), decide([proof, runs])) == ("confirmed", "refuted")
