"""The Bandit group. Expected values are worked out by hand in the comments."""

import importlib
import math
from functools import cache

import numpy as np
import pytest

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.verify import verify_result
from tailaudit.papers.chou2022.bandit.claims import (
    lemma_e_4,
    lemma_e_5,
    lemma_e_6,
    lemma_e_7,
    proof_e_2,
    proof_e_3,
)
from tailaudit.papers.chou2022.bandit.claims.paths import play
from tailaudit.papers.chou2022.bandit.claims.search import rounds_at, searched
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
    return claim, judge(claim, QUICK)


@pytest.mark.parametrize("module", EXPECTED)
def test_verdicts_and_their_replay(module):
    claim, result = judged(module)
    repaired = result.repaired and result.repaired.verdict
    assert (result.printed.verdict, repaired, result.impact) == EXPECTED[module]
    assert all(finding.passed for finding in verify_result(result, claim))


def test_the_search_reaches_the_known_suprema():
    # Round 1 has N = 2 eta, which is all of the mean's bound, and all of the range's as X falls
    # to 0. The variance tends to 4 eta^2 q X, of the 18 allowed.
    found = {e.check: e for e in judged("lemma_e_5")[1].printed.evidence}
    shares = [1 - found[check].least_slack for check in ("difference", "mean", "variance")]
    assert shares == pytest.approx([1, 1, 4 / 18], rel=1e-3)


def test_the_search_catches_a_recursion_that_is_too_short():
    def shortened(r):
        return r.X + 2 * r.eta * r.eps * r.z + r.eps**2 * r.eta**2 * r.q

    (test,) = searched("short", "", lambda r: r.after, shortened).run(QUICK)
    assert test.least_slack < -0.1


@pytest.mark.parametrize("d", [1, 2, 256])
def test_every_searched_round_meets_the_setting(d):
    rng = np.random.default_rng(d)
    r = rounds_at(rng.normal(size=(2, d)), np.clip(rng.uniform(-0.3, 1.3, (14, 500)), 0, 1))
    assert np.all((r.p >= 0) & (np.abs(r.eps) <= 1))
    np.testing.assert_allclose(r.p.sum(axis=0), 1)
    np.testing.assert_allclose(r.expect(r.eps), 0, atol=1e-15)
    assert np.max(r.eta * r.q) <= 1 + 1e-12
    assert np.all(r.z**2 <= r.q * r.X * (1 + 1e-12))


def test_the_line_is_a_random_walk():
    path = play("line", INSTANCES["line"](), 100.0, 50, np.random.default_rng(0))
    t, S = np.arange(1, 51), np.cumsum(path.eps * path.x[:, 0])
    np.testing.assert_allclose(path.rounds.after[0], (t + 1) * S**2 / t**2, atol=1e-12)
    np.testing.assert_array_equal(path.regret, 1 - path.x[:, 0])


def test_lemma_e_6_needs_its_step_size():
    # One action with eta q = 3: 3 > 2 log 4.
    _, second, _ = lemma_e_6.chain("", np.ones((1, 1)), lam=1, L=1, step=3)
    assert (second.observed[0], second.claimed[0]) == pytest.approx((3, 2 * math.log(4)))


def test_the_repaired_lemma_e_7_is_tested_at_the_edge_of_its_hypotheses():
    Lambda = lemma_e_7.least_threshold(A0=1, D=2, delta=math.exp(-4))
    assert 1 + math.sqrt(144 * 2 * Lambda * 4) + 16 * 2 * 2 == pytest.approx(Lambda)
    assert lemma_e_7.near_one(QUICK)["$Pr[X_1 > Lambda]$"] == 1


def test_the_exact_quantiles_catch_a_deviation_that_is_too_small(monkeypatch):
    deviation = lemma_e_7.deviation
    monkeypatch.setattr(lemma_e_7, "deviation", lambda *given: deviation(*given) / 100)
    assert any(s.observed > s.claimed for s in lemma_e_7.exact_quantiles(QUICK))


def test_the_pull_out_condition_by_hand():
    ell = math.log(2)
    share = 1 / (288 * math.log(101) * ell) + math.sqrt(1 / 2) + 16 / (288 * math.sqrt(ell))
    chosen = {"T": 100, "d": 1, "L_star": "1"}
    assert f"{share:.6g}" in proof_e_3.displayed_sum(**chosen, delta="0.5").observed
    assert not proof_e_3.displayed_sum(**chosen, delta="0.36").violated
    # 1/sqrt(2) + 16 / (288 sqrt(ell)) = 1 at delta = 0.96466, for L* near 0.
    chosen["L_star"] = "1e-6"
    assert [proof_e_3.pull_out(**chosen, delta=d).violated for d in ("0.9646", "0.9647")] == [0, 1]


def test_the_path_that_leaves_the_ball_by_hand():
    # theta stays 1, so X_t = t + 1; it passes 288 log(10) log(t + 2) between t = 5700 and 5800.
    def replay(noisy, T=10_000):
        return proof_e_2.leaves_the_ball(noisy, T, L_star="1", delta="0.1")

    assert replay(5800).observed == "$X_5800 = 5801$"
    assert replay(5800).refutes
    assert not replay(5700).violated
    assert not replay(9000).refutes  # It leaves Theorem E.3's event too.


@pytest.mark.parametrize(
    "false_version",
    [
        lambda: lemma_e_4.derivation(lambda e, z, q, eta: 2 * eta * e * z + 2 * e**2 * eta**2 * q),
        lambda: lemma_e_5.derivation(difference=lambda eta, q, r: eta * r + 2 * eta**2 * q),
        lambda: lemma_e_5.derivation(mean=lambda eta, q: eta**2 * q),
        lambda: lemma_e_5.derivation(variance=lambda eta, q, r: 3 * (eta * r) ** 2 + eta**4 * q**2),
        lambda: lemma_e_6.derivation(factor="1.4"),
        lambda: lemma_e_7.derivation(least_root_ell="1/100"),
        lambda: proof_e_3.derivation(least_root_ell="1/10"),
        lambda: proof_e_2.derivation(Bound(f"33.9/34*{proof_e_2.REGRET.formula}", event="last")),
    ],
)
def test_a_false_version_is_not_derived(false_version):
    assert not all(false_version().values())
