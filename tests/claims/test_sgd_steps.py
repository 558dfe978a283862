"""The SGD group. Expected values are worked out by hand in the comments."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from replaying import changed, is_refuted
from transcriptions import algorithm_1, one_stream

from tailaudit import Lemma
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.verify import verify_result
from tailaudit.lemmas.exact import replay
from tailaudit.papers.chou2022.sgd.claims import (
    equation_1_2,
    equation_1_3,
    equation_1_4,
    footnote_a,
    lemma_4_2,
    lemma_4_4,
    proof_4_1_last,
    proof_4_1_uniform,
)
from tailaudit.papers.chou2022.sgd.instances import INSTANCES
from tailaudit.papers.chou2022.sgd.search import COORDINATES, Space, random_frame
from tailaudit.pipeline.catalogue import find_claim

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
    found = equation_1_4.on_coin(pushes=2, t=3)
    assert found.observed == "$X_3 = 1/36$"
    assert "bound of -1/36" in found.claimed
    # If the noise keeps its sign, M_3 = 1 is positive and doubling it does no harm.
    assert not equation_1_4.on_coin(pushes=3, t=3).violated


def fails(lemma, **values):
    outcome = replay(lemma.problem, {name: as_text(value) for name, value in values.items()})
    assert all(outcome.hypotheses.values())
    return outcome.violated


def as_text(value):
    return [*map(as_text, value)] if isinstance(value, list) else str(Fraction(value))


LATE = {"T0": 99, "t": 10**6, "G": 1, "lambda": 1}
SIGNS = {"g": [[1], [-1]], "u": ["1/100"], "Pr": ["101/200", "99/200"]}


@pytest.mark.parametrize(
    ("lemma", "constant", "least", "values"),
    [
        # At T0 = 99 and large t the weight is (99/98) t^2 / T0^2. Then: g = -1 at u = 2;
        (lemma_4_2.DIFFERENCE, "15*", 12 * 99 / 98, {"u": [2], "g": [-1]}),
        # |g| = 1 with no excess convexity;
        (lemma_4_2.MEAN, "<= 2*", 99 / 98, SIGNS),
        # and g = +-1 at 1/t^2 << X << 1, where Var(2 g.u) = 4 X.
        (
            lemma_4_2.SLOWLY_FALLING,
            "50*",
            6 * 4 * (99 / 98) ** 2,
            SIGNS | {"Lambda_old": "1/10000", "Lambda": "1/60000"},
        ),
    ],
)
def test_lemma_4_2_has_its_known_least_constant(lemma, constant, least, values):
    start = constant.rstrip("0123456789*")
    low, high = (changed(lemma, constant, f"{start}{least * k:.5f}*") for k in (0.998, 1.002))
    assert fails(low, **LATE, **values)
    assert not fails(high, **LATE, **values)


def test_the_search_finds_a_narrow_failure_that_no_structured_case_has():
    dent = "(abs(log(t - T0)/log(10) - 3) + abs(log(lambda)/log(10) - 1))/3"
    assert is_refuted(Lemma(f"1.01 <= 1 + {dent}", lemma_4_2.MEAN.given))


@pytest.mark.parametrize(
    ("lemma", "old", "new"),
    [
        (equation_1_2.ONE_STEP, "+ norm(g)^2/", "+ norm(g)^2/2/"),
        (equation_1_3.UNROLLED, "2*x[2]", "x[2]"),
        (equation_1_3.UNROLLED, "5/T", "4/T"),
        (equation_1_4.UNROLLED, "+ sum(", "+ 2*sum("),  # the printed weights
        (lemma_4_2.DIFFERENCE, "15*", "12*"),
        (lemma_4_2.MEAN, "<= 2*", "<= "),
        (lemma_4_2.SLOWLY_FALLING, "50*", "18*"),
    ],
)
def test_the_search_refutes_a_false_version(lemma, old, new):
    assert is_refuted(changed(lemma, old, new))


@pytest.mark.parametrize("d", [1, 2, 256])
def test_every_searched_law_meets_the_setting(d):
    rng = np.random.default_rng(d)
    space = Space(random_frame(d, rng), 99)
    for s in [
        space.at(np.clip(rng.uniform(-0.3, 1.3, (COORDINATES, 300)), 0, 1)),
        *space.structured(),
    ]:
        assert np.all(s.p >= 0)
        np.testing.assert_allclose(s.p.sum(axis=0), 1)
        assert np.all(np.linalg.norm(s.g, axis=2) <= s.G * (1 + 1e-12))
        mean = np.einsum("ac,acd,cd->c", s.p, s.g, s.u)
        assert np.all(mean >= s.lam * np.sum(s.u**2, axis=1) * (1 - 1e-9))
        assert np.all(s.t > 99)


def path(name, steps):
    return algorithm_1(INSTANCES[name](), steps, one_stream())


@pytest.mark.parametrize("name", ["coin", "perpendicular", "cube", "nonsmooth", "boundary"])
def test_the_lemmas_noise_is_that_of_the_algorithms_step(name):
    # Equality holds unless the step is projected, up to the rounding of the path.
    lam, lemma = INSTANCES[name]().lam, equation_1_2.ONE_STEP
    room = replace(lemma, given=lemma.given[:-1], uses=()).problem
    for t, u, g, p in list(path(name, 12))[2:]:
        values = {"t": t, "lambda": lam, "u": list(u), "g": list(g), "p": list(p)}
        outcome = replay(room, {key: as_text(value) for key, value in values.items()})
        assert float(outcome.right) == pytest.approx(np.sum((u - g / (lam * t)) ** 2))
        assert float(outcome.left) <= float(outcome.right) + 1e-12


def test_the_perpendicular_path_has_its_closed_form():
    for t, _, _, w in list(path("perpendicular", 100))[1:]:
        assert w @ w == pytest.approx((t - sum(1 / k for k in range(1, t + 1))) / (t * (t - 1)))


def test_the_variance_witness_by_hand():
    # With g = w +- 1/2, t N_t differs from its mean by -+ w (1 - 1/t).
    variance = (Fraction(100, 9900) * Fraction(1, 10) * Fraction(100, 101)) ** 2
    chosen = {"pushes": 60, "T0": 100, "t": 101, "before": "1", "now": "0.0001"}
    found = lemma_4_2.on_coin(**chosen)
    assert found.refutes
    assert f"{float(variance):.6g}" in found.observed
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
    values = {"T0": "100", "T1": "200", "l": "2", "Lambda": str(Lambda)}
    assert float(replay(lemma_4_4.COVERED.problem, values).right) == pytest.approx(Lambda - 0.01)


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
    assert not fails(proof_4_1_last.FOUR_HUNDRED, T1=10**9, delta="0.9764")
    assert fails(proof_4_1_last.FOUR_HUNDRED, T1=10**9, delta="0.9765")
    room = evidence("proof-4.1-last", "room").values
    assert room["largest delta for which 400 holds"] == pytest.approx(0.97641, abs=1e-5)


def test_the_witness_against_four_hundred_stands_for_any_large_enough_horizon():
    delta = evidence("proof-4.1-last", "four-hundred").parameters["delta"]
    assert fails(proof_4_1_last.FOUR_HUNDRED, T1=10**30, delta=delta)


def test_four_hundred_fails_to_base_two_as_well():
    assert fails(changed(proof_4_1_last.FOUR_HUNDRED, "log(", "log2("), T1=10**6, delta="0.99")


@pytest.mark.parametrize(
    ("part", "values"),
    [
        (0, {"i": 2, "delta": "0.1"}),
        (1, {"i": 14, "delta": "0.1"}),
        (2, {"i": 2, "delta": "0.6"}),
        (3, {"t": 1, "delta": "0.999"}),
    ],
)
def test_the_uniform_proofs_steps_fail_in_both_bases(part, values):
    lemma = proof_4_1_uniform.PRINTED[part]
    assert fails(lemma, **values)
    assert fails(changed(lemma, "log(", "log2("), **values)


def test_the_uniform_pull_out_by_hand():
    a_1, ell_2 = 10 * math.log(20), math.log(80)
    Delta = 200 * ell_2 / 100**2 * (math.sqrt(70 * 200 * 2 * a_1 / ell_2) + 50)
    outcome = replay(proof_4_1_uniform.PRINTED[0].problem, {"i": "2", "delta": "0.1"})
    assert float(outcome.left) == pytest.approx(a_1 + Delta)
    measured = evidence("proof-4.1-uniform", "shortfall").values["delta = 0.1"]
    assert measured["Delta_2 / a_1"] == pytest.approx(Delta / a_1)


@pytest.mark.parametrize("delta", ["1e-300", "0.1", "0.999999"])
def test_the_uniform_plan_fails_with_1000_and_holds_with_4000(delta):
    for i in (2, 3, 10, 60, 1000):
        at = {"i": i, "delta": delta}
        assert fails(changed(proof_4_1_uniform.PRINTED[0], "< Lambda", "< 2.158*A0"), **at)
        assert not fails(proof_4_1_uniform.PULL_OUT, T0=100, **at)
        assert not fails(proof_4_1_uniform.ENVELOPE, T0=25 * 2**i, t=25 * 2**i + 1, **at)


def test_the_least_constant_is_the_edge():
    # The growth of the logarithm is largest, and 3, at i = 2 as delta tends to 1.
    least, at = proof_4_1_uniform.least_constant(3), {"i": 2, "delta": "0.999999", "T0": 100}
    assert fails(changed(proof_4_1_uniform.PULL_OUT, "4000", f"{least - 1:.1f}"), **at)
    assert not fails(changed(proof_4_1_uniform.PULL_OUT, "4000", f"{least + 1:.1f}"), **at)


def test_a_i_passes_the_theorems_bound_from_the_sixth_interval():
    # sqrt(2) i against log(t_i + 1): 7.07 < 7.38 at i = 5, and 8.49 > 8.07 at i = 6.
    assert [fails(proof_4_1_uniform.PRINTED[1], i=i, delta="0.1") for i in (5, 6)] == [False, True]
    assert 6 in evidence("proof-4.1-uniform", "shortfall").values.values()


@pytest.mark.parametrize(
    ("lemma", "old", "new", "values"),
    [
        (
            footnote_a.DISTANCE,
            "<= G^2/",
            "<= 0.99*G^2/",
            {"u": [1], "g": [1], "G": 1, "lambda": 1, "gap": "1/2"},
        ),
        (
            equation_1_3.MEAN_STEP,
            "<= G^2/",
            "<= 0.99*G^2/",
            SIGNS | {"t": 3, "G": 1, "lambda": 1},
        ),
        (
            lemma_4_4.COVERED,
            "0.95",
            "0.999",
            {"T0": 100, "T1": 101, "l": "0.0011", "Lambda": "0.002"},
        ),
        (proof_4_1_last.REPAIRED, "0.975", "0.98", {"T1": 21_000, "delta": "0.98"}),
        (
            proof_4_1_uniform.ENVELOPE,
            "10000",
            "8000",
            {"i": 30, "delta": "0.5", "T0": 25 * 2**30, "t": 25 * 2**30 + 1},
        ),
    ],
)
def test_a_false_version_fails(lemma, old, new, values):
    assert fails(changed(lemma, old, new), **values)
