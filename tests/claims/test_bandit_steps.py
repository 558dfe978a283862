"""The Bandit group. Expected values are worked out by hand in the comments."""

import importlib
import math
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from replaying import changed, is_refuted
from transcriptions import algorithm_3, one_stream

from tailaudit import Lemma
from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import with_readings
from tailaudit.checks.verify import verify_result
from tailaudit.lemmas.exact import replay
from tailaudit.papers.chou2022.bandit.beta import paper_beta
from tailaudit.papers.chou2022.bandit.claims import (
    equation_e_1,
    lemma_e_4,
    lemma_e_5,
    lemma_e_6,
    lemma_e_7,
    proof_e_2,
    proof_e_3,
)
from tailaudit.papers.chou2022.bandit.dynamic import BanditInstance
from tailaudit.papers.chou2022.bandit.instances import INSTANCES

QUICK = Context(Settings(scale="quick"), {})
EXPECTED = {
    "equation_e_1": ("confirmed", None, None),
    "lemma_e_4": ("confirmed", None, None),
    "lemma_e_5": ("confirmed", None, None),
    "lemma_e_6": ("confirmed", None, None),
    "lemma_e_7": ("vacuous", "supported", "misprint"),
    "proof_e_3": ("refuted", "confirmed", "corner"),
    "proof_e_2": ("refuted", "confirmed", "misprint"),
}


@cache
def judged(module):
    (claim,) = importlib.import_module(f"tailaudit.papers.chou2022.bandit.claims.{module}").CLAIMS
    claim = with_readings(claim)
    return claim, judge(claim, QUICK)


@pytest.mark.parametrize("module", EXPECTED)
def test_verdicts_and_their_replay(module):
    claim, result = judged(module)
    repaired = result.repaired and result.repaired.verdict
    assert (result.printed.verdict, repaired, result.impact) == EXPECTED[module]
    assert all(finding.passed for finding in verify_result(result, claim))


@pytest.mark.parametrize(
    ("lemma", "old", "new"),
    [
        (equation_e_1.UPDATE, "+ eps*A*x", "+ eps*x"),
        (lemma_e_4.RECURSION, "2*eps^2", "eps^2"),
        (lemma_e_4.RECURSION, " - 2*eta^3*eps*z*q^2", ""),
        # Round 1 has N = 2 eta, which is all of the mean's bound, and all of the range's as X falls
        # to 0. The variance tends to 4 eta^2 q X, of the 18 allowed.
        (lemma_e_5.DIFFERENCE, "+ 2*eta^2*q", "+ 1.99*eta^2*q"),
        (lemma_e_5.DIFFERENCE, "3*eta*sqrt", "eta*sqrt"),
        (lemma_e_5.MEAN, "<= 2*", "<= 1.99*"),
        (lemma_e_5.VARIANCE, "18*", "3*"),
        (lemma_e_6.SHORT, "eta <= lambda", "eta <= 1.1*lambda"),
        (lemma_e_6.TANGENTS, "/m - d", "/m - 1.1*d"),
        (lemma_e_6.LOGARITHM, "2*log", "1.4*log"),
        (lemma_e_6.TRACE, "eta*t*", "eta*(t - 1)*"),
        (lemma_e_7.ONE_ROUND, "4*Lambda", "3*Lambda"),
        (lemma_e_7.ALL_ROUNDS, "delta <= 0.9", "delta <= 0.9999"),
        (proof_e_2.START, "beta >= 288*", "beta >= 0.9*"),
        (proof_e_2.ONE_ROUND, "2*sqrt", "1.9*sqrt"),
        # 16 / sqrt(log(1/delta)) passes 50 at delta = 0.9027.
        (proof_e_3.REPAIRED, "delta <= 0.9", "delta <= 0.91"),
    ],
)
def test_a_false_version_is_refuted(lemma, old, new):
    assert is_refuted(changed(lemma, old, new))


@cache
def played(name):
    """The named instances all have lambda = L = 1, where a misplaced eta would not show."""
    rng = np.random.default_rng(0)
    scaled = BanditInstance(rng.normal(size=(24, 4)), rng.normal(size=4) / 8, lam=3.0)
    instance = INSTANCES[name]() if name in INSTANCES else scaled
    beta = paper_beta(instance, 100, 0.1)
    return instance, beta, algorithm_3(instance, beta, 100, one_stream())


def sides(lemma, values):
    as_text = {name: np.asarray(value).astype(str).tolist() for name, value in values.items()}
    outcome = replay(lemma.problem, as_text)
    return float(outcome.left), float(outcome.right)


def test_equation_e_1_is_about_the_round_that_is_played():
    instance, _, path = played("scaled")
    values = {"theta": path.u[50] + instance.theta, "theta_star": instance.theta, "x": path.x[50]}
    values |= {"A": instance.eta * np.linalg.inv(path.V[50]), "eps": path.eps[50], "u": path.u[51]}
    gap = Lemma("norm(theta_new - theta_star - u) <= 0", [*equation_e_1.UPDATE.given, "u vector"])
    assert sides(gap, values)[0] < 1e-12


def test_lemma_e_4_is_about_the_round_that_is_played():
    instance, _, path = played("scaled")
    eta, eps, z, s = instance.eta, path.eps[50], path.z[50], instance.eta * path.q[50]
    values = {"lambda": 3.0, "L": instance.L, "eta": eta, "u": path.u[50]}
    values |= {"P": path.V[50] - 3 * np.eye(4), "w": path.w[50], "eps": eps}
    room = eta * ((1 + s - s**2) * z**2 + s * (1 - s) * eps**2)
    assert sides(lemma_e_4.RECURSION, values) == pytest.approx((path.X[51], path.X[51] + room))


@pytest.mark.parametrize("name", [*INSTANCES, "scaled"])
def test_what_the_lemmas_take_and_give_holds_along_a_path(name):
    instance, beta, path = played(name)
    eta, d, X, rounding = instance.eta, instance.d, path.X[:-1], 1 + 1e-12
    step = eta * path.w * (path.eps - path.z)[:, None]
    np.testing.assert_allclose(np.diff(path.u, axis=0), step, atol=1e-12)
    assert np.all(eta * path.q <= rounding)
    assert np.all(path.z**2 <= path.q * X * rounding)

    log_ratio, total = np.linalg.slogdet(path.V[1:] / instance.lam)[1], np.cumsum(eta * path.q)
    np.testing.assert_allclose(log_ratio, np.cumsum(np.log1p(eta * path.q)))
    chain = [log_ratio, total, 2 * log_ratio, 2 * d * np.log1p(np.arange(1, 101) / d)]
    assert np.all(np.diff(chain, axis=0) >= -1e-12)

    per_round = 2 * np.sqrt(beta * path.q)
    assert np.all((beta >= X) & (path.regret <= per_round))
    assert per_round.sum() <= proof_e_2.REGRET.at(T=100, delta=0.1, **instance.parameters)


def test_the_line_is_a_random_walk():
    path = algorithm_3(INSTANCES["line"](), 100.0, 50, one_stream())
    t, S = np.arange(1, 51), np.cumsum(path.eps * path.x[:, 0])
    np.testing.assert_allclose(path.X[1:], (t + 1) * S**2 / t**2, atol=1e-12)
    np.testing.assert_array_equal(path.regret, 1 - path.x[:, 0])


def test_lemma_e_6_needs_its_step_size():
    # One action with eta q = 3: 3 > 2 log 4.
    widths = "sum(eta*dot(x[i], inv(V[i-1])*x[i]), i, 1, t)"
    middle = Lemma(f"{widths} <= 2*log(det(V[t])/det(V[0]))", lemma_e_6.ROUNDS)
    assert is_refuted(changed(middle, "eta <= lambda", "eta <= 3*lambda"))


def test_the_repaired_lemma_e_7_is_tested_at_the_edge_of_its_hypotheses():
    Lambda = lemma_e_7.least_threshold(A0=1, D=2, delta=math.exp(-4))
    assert 1 + math.sqrt(144 * 2 * Lambda * 4) + 16 * 2 * 2 == pytest.approx(Lambda)
    assert lemma_e_7.near_one(QUICK)["$Pr[X_1 > Lambda]$"] == 1


def test_the_exact_quantiles_catch_a_deviation_that_is_too_small(monkeypatch):
    monkeypatch.setattr(lemma_e_7, "DEVIATION", f"({lemma_e_7.DEVIATION})/100")
    assert any(s.observed > s.claimed for s in lemma_e_7.exact_quantiles(QUICK))


def test_the_pull_out_condition_by_hand():
    def at(lemma, L_star, delta):
        return replay(lemma.problem, {"T": "100", "d": "1", "L_star": L_star, "delta": delta})

    (displayed_sum, pull_out), ell = proof_e_3.PRINTED, math.log(2)
    Lambda = 288 * math.log(101) * ell
    share = 1 / Lambda + math.sqrt(1 / 2) + 16 / (288 * math.sqrt(ell))
    assert float(at(displayed_sum, "1", "0.5").left) == pytest.approx(share * Lambda)
    assert not at(displayed_sum, "1", "0.36").violated
    # 1/sqrt(2) + 16 / (288 sqrt(ell)) = 1 at delta = 0.96466, for L* near 0.
    assert [at(pull_out, "1e-6", delta).violated for delta in ("0.9646", "0.9647")] == [0, 1]


def test_the_path_that_leaves_the_ball_by_hand():
    # theta stays 1, so X_t = t + 1; it passes 288 log(10) log(t + 2) between t = 5700 and 5800.
    def replay(noisy, T=10_000):
        return proof_e_2.leaves_the_ball(noisy, T, L_star="1", delta="0.1")

    assert replay(5800).observed == "$X_5800 = 5801$"
    assert replay(5800).refutes
    assert not replay(5700).violated
    assert not replay(9000).refutes  # It leaves Theorem E.3's event too.


def test_a_smaller_regret_bound_is_not_derived(monkeypatch):
    # 2 sqrt(288) = 33.94. The search refutes in a moment what the prover takes long to give up.
    def searched(*parts):
        return SimpleNamespace(is_proved=not is_refuted(Lemma(*parts)))

    monkeypatch.setattr(proof_e_2, "Lemma", searched)
    smaller = Bound(f"33.9/34*{proof_e_2.REGRET.formula}", event="last")
    assert all(proof_e_2.derivation().values())
    assert not all(proof_e_2.derivation(smaller).values())
