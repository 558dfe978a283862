"""The k-PCA verdicts, their witnesses and the proofs' arithmetic, against values found by hand."""

import math
from dataclasses import replace

import pytest

from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Witness
from tailaudit.checks.verify import verify_result
from tailaudit.papers.chou2022.oja.claims import (
    lemma_d11,
    proof_d2_last,
    uniform_phases,
)
from tailaudit.papers.chou2022.oja.claims.improvement import Interval, needed_share
from tailaudit.papers.chou2022.oja.claims.phases import Instance
from tailaudit.papers.chou2022.oja.claims.profile import DerivedProfile
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.proofs.exact import real
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints

QUICK = Context(Settings(scale="quick"), {})
LEMMA_WITNESSES = {
    "equation-d.1": {"top": "1", "bottom": "1"},
    "lemma-d.9-difference": {"v": "4/5", "z": "3/5", "y": "0.1", "eta": "0.01"}
    | {"before": "0.01", "now": "0.0001"},
    "lemma-d.9-mean": {"v": "1/20", "z": "1/21", "y": "0.09", "eta": "0.01", "threshold": "0.01"},
}


def replay(claim_id, **changes):
    claim = find_claim(claim_id, QUICK.settings)
    if claim.says:
        return claim.printed.checks[0].counterexample(LEMMA_WITNESSES[claim_id] | changes).replay
    witness = next(c for c in claim.printed.checks if isinstance(c, Witness))
    return witness.evaluate(**witness.parameters | changes)


@pytest.mark.parametrize(
    ("claim_id", "printed", "repaired"),
    [
        ("equation-d.1", "refuted", "confirmed"),
        ("lemma-d.3", "confirmed", None),
        ("lemma-d.9-difference", "refuted", "confirmed"),
        ("lemma-d.9-mean", "refuted", "confirmed"),
        ("lemma-d.9-variance", "confirmed", None),
        ("proof-d.2-uniform", "refuted", "supported"),
        ("proof-d.2-last", "refuted", None),
    ],
)
def test_verdicts_and_their_replay(claim_id, printed, repaired):
    claim = find_claim(claim_id, QUICK.settings)
    result = judge(claim, QUICK)
    assert result.printed.verdict == printed
    assert (result.repaired and result.repaired.verdict) == repaired
    assert all(finding.passed for finding in verify_result(result, claim))


@pytest.mark.parametrize(
    ("claim_id", "changes"),
    [
        ("equation-d.1", {"bottom": "0"}),
        ("lemma-d.9-difference", {"now": "0.01"}),
        ("lemma-d.9-difference", {"y": "0.2"}),
        ("lemma-d.9-mean", {"y": "0"}),
        ("lemma-d.9-mean", {"z": "1/19"}),
        ("lemma-d.9-mean", {"threshold": "0.02"}),
        ("lemma-d.11", {"delta": "0.5"}),
        ("lemma-d.11", {"y": "0"}),
        ("lemma-d.11", {"a1": "0.001"}),
        ("proof-d.2-uniform", {"top": "0.4"}),
        ("proof-d.2-last", {"top": "1.5"}),
    ],
)
def test_a_changed_witness_does_not_refute(claim_id, changes):
    assert replay(claim_id).refutes
    assert not replay(claim_id, **changes).refutes


def test_the_interval_witness_by_hand():
    # From Y = 0 the step is eta v z / (1 + eta v^2) = 6/133.
    assert f"{(6 / 133) ** 2:.6g}" in replay("lemma-d.11").observed
    assert replay("lemma-d.11").observed.endswith("probability 1")


def test_the_deviation_by_hand():
    # gamma lambda ell / gap^2 = 1, so Delta = (sqrt(48 * 3/4) + sqrt(8) + 12) / (1/2)^2.
    interval = Interval(*map(real, ("1/2", "1/2", "1/2")), 2, real(1), real("3/4"))
    assert float(interval.deviation) == pytest.approx(4 * (18 + math.sqrt(8)))


@pytest.mark.parametrize("lam", [1, 0.55, 0.01])
@pytest.mark.parametrize("threshold", [2, 0.5, 1e-4])
@pytest.mark.parametrize("ell", [math.log(2), 30])
def test_freedmans_deviation_stays_within_the_derived_share(lam, threshold, ell):
    # One step at the largest gamma that sqrt(48 q Lambda) < Lambda allows, with gap = lambda.
    gamma = threshold / 48 * lam / ell
    eta = gamma / (2 * lam)
    profile = DerivedProfile(real(threshold), real(eta))
    spread = float(profile.spread * eta * (math.sqrt(threshold) + profile.remainder * eta))
    jump = 2 * eta * float(profile.range_root * math.sqrt(threshold) + profile.range_square * eta)
    # The geometric sums, taken to infinity.
    deviation = (
        math.sqrt(2 * ell * lam * spread**2 / (1 - (1 - gamma) ** 2))
        + 2 * jump * ell / 3
        + float(profile.mean) * eta**2 * lam / gamma
    )
    assert deviation / threshold <= float(needed_share(real(2), real(2).log())) + 1e-12 < 1


def test_the_derivation_does_not_reach_delta_near_one():
    # The mean's constant is at least 8 at Lambda = 1, so the drift alone takes 8 / (4 * 48 ell).
    assert needed_share(real(1), real(1) / 25) > 1


@pytest.mark.parametrize(("plan", "cap"), [(lemma_d11.ORDINARY, 1), (lemma_d11.EDGE, 2)])
def test_the_simulated_intervals_only_just_meet_the_hypotheses(plan, cap):
    assert all(plan.hypotheses(cap).values())
    faster = replace(plan, gamma=str(1.05 * float(plan.gamma)), steps=round(plan.steps / 1.05))
    assert not faster.hypotheses(cap)["$A_0 + Delta < Lambda$"]


def test_the_interval_holds_at_its_edge_and_the_flipped_sign_breaks_it():
    for experiment in lemma_d11.EDGE.experiments(QUICK.settings):
        ends = checkpoints(experiment.horizon)
        runs = simulate(experiment.build(), ends, range(64), seed=0, name="edge")
        crossed = runs.values["X"] > lemma_d11.THRESHOLD.at(t=ends, **experiment.constants())
        assert crossed.any(axis=1).tolist() == [experiment.is_control] * 64


@pytest.mark.parametrize(("base", "growth"), [("2", 4), ("e", math.e**2)])
def test_the_pull_out_ratio_and_the_constant_that_mends_it(base, growth):
    least, most = uniform_phases.pull_out_limits(1500, base)
    assert float(least) == pytest.approx(growth * (math.sqrt(96 * 1500) + 12) / 1500)
    for i in (1, 2, 30):
        interval = uniform_phases.phase(Instance("1", "0.999"), i, 1500, base)
        assert least < uniform_phases.pull_out_ratio(interval) < most
    # sqrt(C) solves C = growth (sqrt(96 C) + 12).
    root = (growth * math.sqrt(96) + math.sqrt(96 * growth**2 + 48 * growth)) / 2
    assert 0 < uniform_phases.smallest_constant(base) - root**2 < 6


@pytest.mark.parametrize(("constant", "bound"), [(1500, 5500), (1700, 5000), (1700, 1500)])
def test_smaller_constants_do_not_mend_the_uniform_proof(constant, bound):
    assert not all(uniform_phases.repaired_steps(constant, bound).values())


@pytest.mark.parametrize(("base", "per_phase"), [("2", 1 / 2), ("e", 1 / math.e)])
def test_a_last_iterate_phase_contracts_half_as_far_as_claimed(base, per_phase):
    sides = proof_d2_last.displays(Instance("0.9", "0.1"), 3, base)
    assert float(sides[proof_d2_last.CONTRACTION][0]) == pytest.approx(per_phase**3, rel=1e-4)


def test_the_last_iterate_deviation_for_many_phases():
    # t_0 = 200 Lambda, so in units of T_1 Lambda / t_0^2 the terms are 0.03, sqrt(0.4) and 0.4.
    left, right = proof_d2_last.displays(Instance("0.9", "0.1"), 40, "e")[proof_d2_last.DEVIATION]
    assert float(left / right) == pytest.approx(10 * (0.43 + math.sqrt(0.4)), rel=1e-4)
