"""The Framework claims. Expected values are worked by hand, by formula or by brute force."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, log, sqrt

import numpy as np
import pytest
from flint import fmpq
from replaying import is_refuted, replayed, unmet

from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Witness
from tailaudit.papers.chou2022.general import (
    concentration,
    equation_3_4,
    footnote_10,
    lemma_2_2,
    lemma_a_4,
    lemma_c_1,
    section_c_2_adapted,
    table_1,
)
from tailaudit.papers.chou2022.general.processes import crossing, moments, read_process
from tailaudit.papers.chou2022.general.pull_out import pull_out_condition, tree_processes
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.proofs.exact import real

QUICK = Context(Settings(scale="quick"), {})
HALF = fmpq(1, 2)


@pytest.mark.parametrize(
    ("claim", "printed", "repaired", "impact"),
    [
        ("lemma-2.1", "refuted", "supported", "misprint"),
        ("lemma-2.2", "refuted", "confirmed", "corner"),
        ("equation-3.1", "refuted", "confirmed", "misprint"),
        ("equation-3.4", "refuted", "supported", "misprint"),
        ("lemma-a.4", "confirmed", None, None),
        ("section-c.1", "refuted", "confirmed", "misprint"),
        ("section-c.2", "refuted", "confirmed", "misprint"),
        ("lemma-c.1", "confirmed", None, None),
        ("proposition-c.3", "refuted", "confirmed", "corner"),
        ("table-1", "confirmed", None, None),
        ("lemma-1.5", "confirmed", None, None),
        ("footnote-10", "supported", None, None),
        ("section-c.2-adapted", "refuted", "confirmed", "misprint"),
    ],
)
def test_verdicts(claim, printed, repaired, impact):
    result = judge(find_claim(claim), QUICK)
    assert result.printed.verdict == printed
    assert (result.repaired and result.repaired.verdict) == repaired
    assert result.impact == impact


def replay(claim, name, **changes):
    checks = find_claim(claim).checks
    (witness,) = (c for c in checks if isinstance(c, Witness) and c.name == name)
    return witness.evaluate(**witness.parameters | changes)


@pytest.mark.parametrize(
    ("claim", "name", "changes"),
    [
        ("lemma-2.1", "jump-before-T_0", {"X": ["0", "9", "9"]}),  # 9 < 4 log 10
        ("lemma-2.1", "constant-process", {"B": "1e-9"}),
        ("equation-3.4", "sigma-for-variance", {"up": "1", "down": "-1", "B": "1", "sigma": "1"}),
        ("section-c.2", "discrete", {"X": ["1", "3", "9"], "H": ["3", "3"]}),
        ("section-c.2", "continuous", {"t": "1"}),
        ("proposition-c.3", "starts-above-threshold", {"paths": [["4", "1"], ["4", "5/4"]]}),
    ],
)
def test_a_case_where_the_statement_holds_is_no_witness(claim, name, changes):
    outcome = replay(claim, name, **changes)
    assert all(outcome.hypotheses.values())
    assert not outcome.violated


@pytest.mark.parametrize(
    ("claim", "name", "changes"),
    [
        ("lemma-2.1", "jump-before-T_0", {"T_0": 0}),  # the jump now exceeds B
        ("lemma-2.2", "stopped-at-zero", {"Lambda": "5/2"}),  # the stopped M crosses too
        ("lemma-2.2", "stopped-at-zero", {"Lambda": "-1"}),  # stopped though M_1 <= Delta
        ("lemma-2.2", "stopped-at-zero", {"probabilities": ["1/2", "3/4"]}),
        ("equation-3.4", "sigma-for-variance", {"sigma": "9"}),
        ("section-c.2", "discrete", {"X": ["1", "2", "7"]}),
        ("proposition-c.3", "starts-above-threshold", {"Lambda": "1"}),  # 5/4 > 1
        ("proposition-c.3", "starts-above-threshold", {"Lambda": "4"}),  # not stopped at once
    ],
)
def test_a_violation_outside_the_hypotheses_refutes_nothing(claim, name, changes):
    outcome = replay(claim, name, **changes)
    assert outcome.violated
    assert not outcome.refutes


@pytest.mark.parametrize(
    ("end", "is_a_path", "exceeds"), [(0, True, False), (1, True, True), (2, False, True)]
)
def test_a_witness_against_equation_3_1_obeys_the_recursion(end, is_a_path, exceeds):
    outcome = replayed(find_claim("equation-3.1").says, X=[4, end], H=[0.5], N=[-1])
    assert (outcome.is_feasible, outcome.left > outcome.right) == (is_a_path, exceeds)
    assert outcome.refutes == (is_a_path and exceeds)


@pytest.mark.parametrize(
    ("lemma", "old", "new"),
    [
        (lemma_c_1.UNFOLDED, "(X[0] + M[T])", "X[0] + M[T]"),
        (lemma_a_4.HOLDER, "/q", "/(2*q)"),
        (table_1.PLANS[0], "log2", "log"),
        (table_1.PLANS[2], "4/3", "3/2"),
    ],
)
def test_a_false_version_is_refuted(lemma, old, new):
    assert is_refuted(lemma, old, new)


def test_deviation_in_both_regimes_and_its_inverse():
    for B, variance, expected in [(1, 100, 20 * sqrt(log(10)) + 3), (5, 100, 20 * log(10) + 3)]:
        found = concentration.deviation(fmpq(B), fmpq(variance), fmpq(3), fmpq(1, 10))
        assert float(found) == pytest.approx(expected)
        assert concentration.smallest_delta(expected, B, variance, 3) == pytest.approx(0.1)


def reflection(T, level):
    """Pr[a fair walk reaches `level` by T] = Pr[S_T >= level] + Pr[S_T > level]."""
    ends = {2 * k - T: comb(T, k) for k in range(T + 1)}
    return Fraction(sum(n * ((s >= level) + (s > level)) for s, n in ends.items()), 2**T)


def test_walk_crossing_is_the_reflection_principle():
    chance = equation_3_4.walk_crossing([(HALF, fmpq(10)), (HALF, fmpq(-10))], 100, real(96))
    assert Fraction(str(chance)) == reflection(100, 10)


def test_the_witness_for_sigma_also_stands_to_base_two():
    threshold = 2 * max(sqrt(1000 * log(10, 2)), 20 * log(10, 2))
    assert reflection(100, int(threshold // 10) + 1) > 0.1


def test_the_worst_unit_step_martingale_is_the_fair_walk():
    expected = [[float(reflection(t, k)) for k in range(1, 13)] for t in range(1, 13)]
    assert concentration.worst_crossings(1, 1, 0, 12).tolist() == expected


def test_worst_crossings_against_a_game_tree_in_fractions():
    steps = range(-2, 3)
    laws = []
    for counts in product(range(9), repeat=5):
        if sum(counts) == 8:
            law = [(Fraction(n, 8), x) for n, x in zip(counts, steps, strict=True) if n]
            mean = sum(p * x for p, x in law)
            if mean <= Fraction(1, 4) and sum(p * x * x for p, x in law) - mean**2 <= 1:
                laws.append(law)

    @cache
    def best(t, gap):
        if gap <= 0 or t == 0:
            return int(gap <= 0)
        return max(sum(p * best(t - 1, gap - x) for p, x in law) for law in laws)

    expected = [[float(best(t, k)) for k in range(1, 7)] for t in (1, 2, 3)]
    assert concentration.worst_crossings(2, 1, 0.25, 3).tolist() == expected


def test_halving_the_deviation_of_lemma_2_1_is_caught(monkeypatch):
    true = concentration.smallest_delta

    def halved(level, B, variance, drift):
        return true(2 * level - drift, B, variance, drift)

    monkeypatch.setattr(concentration, "smallest_delta", halved)
    assert judge(find_claim("lemma-2.1"), QUICK).repaired.verdict == "inconclusive"


def test_moments_are_conditional_and_of_the_stopped_process():
    paths = [["0", "1", "2"], ["0", "1", "-2"], ["0", "5", "50"]]
    process = read_process(["1/8", "3/8", "1/2"], paths, Lambda="4")
    assert [outcome.tau for outcome in process] == [3, 3, 1]
    assert moments(process, 1) == (5, 3, 4)
    # After X_1 = 1 the step is 1 or -3, with mean -2 and variance 3; after X_1 = 5 it is 0.
    assert moments(process, 2) == (3, 0, 3)
    assert crossing(process, fmpq(10), stopped=False) == HALF
    assert crossing(process, fmpq(10), stopped=True) == 0


def test_every_stopping_time_of_a_tree_is_enumerated():
    leaves = list(product([0], range(2), range(2)))
    expected = {
        tau
        for tau in product(range(4), repeat=4)
        if all(
            (tau[i] == t) == (tau[j] == t)
            for t, i, j in product(range(3), range(4), range(4))
            if leaves[i][: t + 1] == leaves[j][: t + 1]
        )
    }
    found = [tuple(outcome.tau for outcome in process) for process in tree_processes((1, 2, 2))]
    assert set(found) == expected
    assert len(found) == 2**6 * len(expected) == 2**6 * 26


def test_the_pull_out_lemma_fails_only_through_tau_zero():
    count = lemma_2_2.census()
    assert count["meet the printed hypotheses and fail"] > 0
    assert (
        count["meet the printed hypotheses and fail"]
        == count["of which $tau = 0$ has positive probability"]
    )


def test_the_printed_pull_out_condition_excludes_a_stop_at_the_first_crossing():
    # M is 0 and then 1, and tau = 2 waits for that crossing, as in every application.
    process = read_process(["1"], [["0", "0", "1"]], Lambda="1/2")
    assert pull_out_condition(process, HALF, all)
    assert not pull_out_condition(process, HALF, any)
    assert lemma_2_2.census()["meet them and not the printed ones"] > 0
    assert judge(find_claim("lemma-2.2"), QUICK).failure.startswith("Condition 2 has \"exists t'")


def test_azumas_deviation_is_tested_at_its_own_threshold(monkeypatch):
    assert footnote_10.EXPONENT(rise=sqrt(2 * 7 * 3), squares=7) == pytest.approx(3)
    # A fair walk reaches 4 within 8 steps with probability 46/256, which is above exp(-2).
    assert reflection(8, 4) == Fraction(46, 256) > np.exp(-2)
    monkeypatch.setattr(footnote_10, "EXPONENT", Formula("rise^2/squares", None))
    test, derivation = judge(find_claim("footnote-10"), QUICK).printed.evidence
    assert test.violations > 0
    assert not derivation.holds


def test_the_multiplied_out_noise_sum_by_hand():
    draws = [(fmpq(2), fmpq(1)), (fmpq(3), fmpq(-1)), (fmpq(5), fmpq(7))]
    assert section_c_2_adapted.noise_sum(draws) == 3 * 5 - 5 + 7
    assert "0 of 20 histories" in replay("section-c.2-adapted", "random-factors").observed
    # From X_0 = 1, (H, N) = (1, 1) and (3, -1) both give X_1 = 2, so X hides the noise too.
    hidden = replay("section-c.2-adapted", "random-factors", H=["1", "3"])
    assert not hidden.violated
    assert not hidden.hypotheses["$H_t$ and $N_t$ are adapted"]


def schatten(A, p):
    return np.linalg.norm(np.linalg.svd(A, compute_uv=False), ord=p)


def test_schatten_norms_of_singular_values_three_and_four():
    A = np.array([[0.0, 3.0], [-4.0, 0.0], [0.0, 0.0]])
    assert [schatten(A, p) for p in (1, 2, np.inf)] == pytest.approx([7, 5, 4])


@pytest.mark.parametrize(("n", "m"), [(1, 5), (2, 2), (3, 7), (7, 3)])
@pytest.mark.parametrize(
    ("lemma", "p", "q"), [(lemma_a_4.HOLDER, 1.5, 3), (lemma_a_4.HOLDER_AT_ONE, 1, np.inf)]
)
def test_holders_inequality_for_matrices_is_the_one_on_singular_values(n, m, lemma, p, q):
    rng = np.random.default_rng(n)
    A, B = rng.normal(size=(n, m)), rng.normal(size=(m, n))
    A, B = A / schatten(A, p), B / schatten(B, q) * (1 - 1e-12)
    (U, a, Vt), (X, b, Yt) = (np.linalg.svd(each, full_matrices=False) for each in (A, B))
    w = np.abs((Vt @ X) * (Yt @ U).T).ravel()
    pairs = {"n": len(w), "w": w, "a": np.repeat(a, len(b)), "b": np.tile(b, len(a))}
    outcome = replayed(lemma, p=p, q=q, **pairs)
    assert not unmet(outcome)
    assert abs(np.trace(A @ B)) - 1e-12 <= float(outcome.left) <= float(outcome.right) <= 1 + 1e-12


def test_every_matrix_inequality_is_attained():
    one = {"A": [[1.0]], "B": [[1.0]], "n": 1, "w": [1.0], "a": [1.0], "b": [1.0], "p": 2, "q": 2}
    for lemma in find_claim("lemma-a.4").says:
        outcome = replayed(lemma, **one)
        assert not unmet(outcome)
        assert float(outcome.left) == float(outcome.right)


@pytest.mark.parametrize("ratio", [1.01, 2, 3, 1e3, 1e9, 1e100])
def test_the_plans_of_table_1_step_by_step(ratio):
    for logarithm in (np.log, np.log2):
        a = ratio
        for _ in range(int(np.ceil(logarithm(logarithm(4 * ratio)) / logarithm(4 / 3)))):
            a = (4 * a) ** 0.75 / 4
        assert a <= 1
    assert ratio / 2 ** np.ceil(np.log2(ratio)) <= 1
