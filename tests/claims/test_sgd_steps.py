"""The SGD group. Expected values are worked out by hand in the comments."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.verify import verify_result
from tailaudit.papers.chou2022.sgd.claims import (
    equation_1_4,
    footnote_a,
    lemma_4_2,
    lemma_4_4,
    proof_4_1_last,
    proof_4_1_uniform,
)
from tailaudit.papers.chou2022.sgd.claims.paths import paths
from tailaudit.papers.chou2022.sgd.claims.proof_4_1_uniform import (
    Induction,
    least_constant,
    pull_out,
)
from tailaudit.papers.chou2022.sgd.claims.search import Space, random_frame, searched
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.proofs.exact import real

QUICK = Context(Settings(scale="quick"), {})
EXPECTED = {
    "equation-1.2": ("confirmed", None, None),
    "equation-1.3": ("confirmed", None, None),
    "equation-1.4": ("refuted", "confirmed", "misprint"),
    "footnote-a": ("confirmed", None, None),
    "lemma-4.2-difference": ("confirmed", None, None),
    "lemma-4.2-mean": ("confirmed", None, None),
    "lemma-4.2-variance": ("refuted", "confirmed", "misprint"),
    "lemma-4.4": ("refuted", "supported", "corner"),
    "proof-4.1-last": ("refuted", "confirmed", "corner"),
    "proof-4.1-uniform": ("refuted", "confirmed", "substantive"),
}


@cache
def judged(claim_id):
    claim = find_claim(claim_id, QUICK.settings)
    return claim, judge(claim, QUICK)


def evidence(claim_id, check):
    readings = judged(claim_id)[1].readings.values()
    return next(e for reading in readings for e in reading.evidence if e.check == check)


@pytest.mark.parametrize("claim_id", EXPECTED)
def test_verdicts_and_their_replay(claim_id):
    claim, result = judged(claim_id)
    repaired = result.repaired and result.repaired.verdict
    assert (result.printed.verdict, repaired, result.impact) == EXPECTED[claim_id]
    assert all(finding.passed for finding in verify_result(result, claim))


def test_equation_1_4_by_hand():
    # w_2 = 1/2 and g_3 = 1, so N_3 = 2 (1/4 - 1/2) / 3 + 1/9 = -1/18 and w_3 = 1/6.
    replay = equation_1_4.on_coin(pushes=2, t=3)
    assert replay.observed == "$X_3 = 1/36$"
    assert "bound of -1/36" in replay.claimed
    # If the noise keeps its sign, M_3 = 1 is positive and doubling it does no harm.
    assert not equation_1_4.on_coin(pushes=3, t=3).violated


@pytest.mark.parametrize(
    ("claim_id", "check", "share"),
    [
        # At T0 = 99 and large t the weight is (99/98) t^2 / T0^2. Then: g = -1 at X near 1;
        ("lemma-4.2-difference", "oracles", 4 * 99 / 98 / 15),
        # |g| = 1 with no excess convexity;
        ("lemma-4.2-mean", "oracles", 99 / 98 / 2),
        # and g = +-1 at 1/t^2 << X << 1, where Var(2 g.u) = 4 X.
        ("lemma-4.2-variance", "previous-threshold", 4 * (99 / 98) ** 2 / 50),
    ],
)
def test_the_search_reaches_the_known_supremum(claim_id, check, share):
    assert 1 - evidence(claim_id, check).least_slack == pytest.approx(share, rel=2e-3)


def test_the_search_finds_a_narrow_failure_that_no_structured_case_has():
    def dented(s):
        dent = (np.abs(np.log10(s.t - s.T0) - 3) + np.abs(np.log10(s.lam) - 1)) / 3
        return 1 + dent

    (test,) = searched("dent", "", lambda s: 0 * s.t + 1.01, dented).run(QUICK)
    assert test.violations > 0


@pytest.mark.parametrize("d", [1, 2, 256])
def test_every_searched_law_meets_the_setting(d):
    rng = np.random.default_rng(d)
    space = Space(random_frame(d, rng), 99, (1, 1))
    for s in [space.at(np.clip(rng.uniform(-0.3, 1.3, (15, 300)), 0, 1)), *space.structured()]:
        assert np.all(s.p >= 0)
        np.testing.assert_allclose(s.p.sum(axis=0), 1)
        assert np.all(np.linalg.norm(s.g, axis=2) <= s.G * (1 + 1e-12))
        assert np.all(s.expect(s.gu) >= s.lam * s.X * (1 - 1e-9))
        assert np.all((s.T0 >= 99) & (s.t > s.T0))


def test_the_perpendicular_path_has_its_closed_form():
    path = next(p for p in paths(QUICK, T0=2) if "perpendicular" in p.steps.label)
    expected = [(t - sum(1 / k for k in range(1, t + 1))) / (t * (t - 1)) for t in range(3, 103)]
    np.testing.assert_allclose(path.X, expected)


def test_the_variance_witness_by_hand():
    # With g = w +- 1/2, t N_t differs from its mean by -+ w (1 - 1/t).
    variance = (Fraction(100, 9900) * Fraction(1, 10) * Fraction(100, 101)) ** 2
    chosen = {"pushes": 60, "T0": 100, "t": 101, "before": "1", "now": "0.0001"}
    replay = lemma_4_2.on_coin(**chosen)
    assert replay.refutes
    assert f"{float(variance):.6g}" in replay.observed
    for change in ({"now": "0.01"}, {"before": "0.0001"}, {"T0": 50}):
        assert not lemma_4_2.on_coin(**chosen | change).refutes


def test_the_lemma_4_4_witness_by_hand():
    chosen = evidence("lemma-4.4", "inside-the-interval").parameters
    X = (101 - sum(1 / k for k in range(1, 102))) / (101 * 100)
    assert f"{X:.6g}" in lemma_4_4.on_perpendicular(**chosen).observed
    for change in ({"delta": "0.1"}, {"A0": "0.0095"}, {"A1": "0.007"}, {"t": 200}):
        assert not lemma_4_4.on_perpendicular(**chosen | change).refutes


def test_a_witness_of_absurd_length_is_refused():
    with pytest.raises(ValueError, match="10,000 steps"):
        equation_1_4.on_coin(pushes=1, t=10**12)


def test_the_repaired_lemma_4_4_is_tested_at_the_edge_of_its_hypotheses():
    Lambda = lemma_4_4.least_threshold(100, 200, 0.01, 2)
    assert 0.01 + 0.04 * (math.sqrt(7000 * Lambda) + 50) == pytest.approx(Lambda)


def test_the_exact_quantiles_catch_a_deviation_that_is_too_small(monkeypatch):
    deviation = lemma_4_4.deviation
    monkeypatch.setattr(lemma_4_4, "deviation", lambda *given: deviation(*given) / 100)
    assert any(s.observed > s.claimed for s in lemma_4_4.exact_quantiles(QUICK))


@pytest.mark.parametrize(("T0", "T1"), [(100, 101), (100, 200), (100, 10**5), (10**5, 10**5 + 9)])
@pytest.mark.parametrize("delta", [0.95, 0.1, 1e-100])
def test_the_repaired_delta_covers_lemma_2_1_summed_term_by_term(T0, T1, delta):
    ell, t = -math.log(delta), np.arange(T0 + 1.0, T1 + 1)
    Lambda = lemma_4_4.least_threshold(T0, T1, 0, ell)
    V = np.sum(50 * Lambda * t**2 + 5) / T0**4
    needed = 2 * max(math.sqrt(V * ell), 2 * 15 * T1 / T0**2 * ell) + 2 * len(t) / T0**2
    assert needed <= Lambda


def test_four_hundred_holds_up_to_the_delta_reported():
    # 2 sqrt(25000) + 2 / ell = 400 at ell = 0.023874, or delta = 0.97641.
    assert not proof_4_1_last.four_hundred(10**9, "0.9764").violated
    assert proof_4_1_last.four_hundred(10**9, "0.9765").violated
    room = evidence("proof-4.1-last", "room").values
    assert room["largest delta for which 400 holds"] == pytest.approx(0.97641, abs=1e-5)


def test_the_uniform_pull_out_by_hand():
    a_1, ell_2 = 10 * math.log(20), math.log(80)
    Delta = 200 * ell_2 / 100**2 * (math.sqrt(70 * 200 * 2 * a_1 / ell_2) + 50)
    assert float(Induction("0.1").pull_out(2)) == pytest.approx(Delta / a_1)


@pytest.mark.parametrize("delta", ["1e-300", "0.1", "0.999999"])
def test_the_uniform_plan_fails_with_1000_and_holds_with_4000(delta):
    printed, repaired = Induction(delta), Induction(delta, 4000)
    for i in (2, 3, 10, 60, 1000):
        assert printed.pull_out(i) > real("1.158")
        assert repaired.pull_out(i) < 1
        first = repaired.t(i - 1) + 1
        assert 2 * repaired.a(i - 1) < Induction(delta, 10_000).bound(first, loglogs=2)


def test_the_least_constant_is_the_edge():
    assert float(pull_out(real(3), least_constant(real(3)))) == pytest.approx(1)


def test_a_i_passes_the_theorems_bound_from_the_sixth_interval():
    # sqrt(2) i against log(t_i + 1): 7.07 < 7.38 at i = 5, and 8.49 > 8.07 at i = 6.
    assert [proof_4_1_uniform.envelope_step(i, "0.1").violated for i in (5, 6)] == [False, True]


@pytest.mark.parametrize(
    "false_version",
    [
        lambda: footnote_a.derivation(constant=0),
        lambda: lemma_4_2.difference_steps(lambda t, T0: 4 * t / T0**2),
        lambda: lemma_4_2.mean_steps(lambda T0: 1 / T0**2),
        lambda: lemma_4_2.variance_steps(lambda t, T0, L: (4 * L * t**2 + 5) / T0**4),
        lambda: lemma_4_4.derivation(least_ell="1/1000"),
        lambda: proof_4_1_last.derivation(least_ell="1/50"),
        lambda: proof_4_1_uniform.derivation(constant=3900),
        lambda: proof_4_1_uniform.derivation(final=8000),
    ],
)
def test_a_false_version_is_not_derived(false_version):
    assert not all(false_version().values())
