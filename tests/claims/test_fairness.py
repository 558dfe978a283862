"""The rules that hold for every claim alike: charity, what a proof is given, and impact."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

from tailaudit import Proof
from tailaudit.audit.claim import Context, lemmas_of
from tailaudit.audit.evidence import Measurement
from tailaudit.audit.foundations import beneath
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Exact, Witness
from tailaudit.checks.lemmas.check import Decided
from tailaudit.papers.chou2022.oja.claims import schedule_d32
from tailaudit.papers.chou2022.oja.schedule_d32 import D32_PRINTED
from tailaudit.pipeline.catalogue import all_claims, find_claim
from tailaudit.proofs.facts import Fact

QUICK = Context(Settings(scale="quick"), {})
CLAIMS = {claim.id: claim for claim in all_claims()}
FINDINGS = json.loads((Path(__file__).parents[2] / "docs/findings.json").read_text())["claims"]
UNPROVED = {row["claim"] for row in FINDINGS if (row["repaired"] or row["printed"]) != "confirmed"}


def witness(claim, name):
    return next(c for c in CLAIMS[claim].checks if isinstance(c, Witness) and c.name == name)


@pytest.mark.parametrize(
    ("claim", "name"),
    [
        ("lemma-2.1", "jump-before-T_0"),
        ("lemma-4.4", "inside-the-interval"),
        ("lemma-4.4", "at-its-end"),
        ("lemma-d.11", "two-steps"),
    ],
)
def test_a_witness_whose_only_logarithm_is_of_delta_stands_to_base_two(claim, name):
    found = witness(claim, name)
    # The natural logarithm of this is the binary one of delta.
    delta = float(found.parameters["delta"]) ** (1 / math.log(2))
    assert found.evaluate(**found.parameters | {"delta": repr(delta)}).refutes


@pytest.mark.parametrize("log", [math.log, math.log2])
@pytest.mark.parametrize(
    ("L_star", "delta", "limit"), [(1, 0.6, 17 / 288 + math.sqrt(1 / 2)), (0.1, 0.99, 1)]
)
def test_the_bandit_proofs_steps_fail_in_both_bases(log, L_star, delta, limit):
    assert f"$delta = {delta}$" in CLAIMS["proof-e.3"].notes[-1]
    start, ell, D = L_star**2, -log(delta), log(1 + 100)
    Lambda = 288 * max(start, D * ell)
    assert start + math.sqrt(144 * D * Lambda * ell) + 16 * D * math.sqrt(ell) > limit * Lambda


def test_theorem_e_2_fails_to_base_two_as_well():
    # With delta near enough to 1, beta = 288 L*^2 in any base, so the same rounds are lost.
    T, L_star, delta = 100_000, 5e-7, "0." + "9" * 16
    stuck = witness("theorem-e.2", "stuck on one arm")
    replay = stuck.evaluate(arm="0.99", theta=repr(L_star), T=T, delta=delta)
    growth = math.log2(1 + T / 2)
    assert 2 * growth * 1e-16 / math.log(2) < L_star**2
    assert replay.refutes
    assert float(replay.observed.split()[2].rstrip("$")) > 34 * L_star * math.sqrt(4 * T * growth)
    assert "O(" not in CLAIMS["theorem-e.2"].title


def is_derived(claim):
    reading = claim.repaired or claim.printed
    if lemmas_of(reading.says):  # To prove them all again here would be slow.
        return claim.id not in UNPROVED
    return any(isinstance(c, Exact | Proof) and c.shows == "statement" for c in reading.checks)


def ground(claim):
    """A proof of our own names what it uses; any other follows the printed proof."""
    checks = (claim.repaired or claim.printed).checks
    return [used for c in checks for used in c.uses] or claim.rests_on


def test_a_derivation_on_an_unproved_claim_says_that_it_is_given():
    below = beneath({name: ground(claim) for name, claim in CLAIMS.items()})
    conditional = {
        name: [source for source in ground(claim) if not is_derived(CLAIMS[source])]
        for name, claim in CLAIMS.items()
        if is_derived(claim) and not all(is_derived(CLAIMS[source]) for source in below[name])
    }
    assert conditional == {
        "proof-4.1-last": ["lemma-2.1"],
        "proof-4.1-uniform": ["lemma-4.4"],
        "proof-e.3": ["lemma-e.7"],
    }
    for name, (source,) in conditional.items():
        repair, cited = CLAIMS[name].repaired, CLAIMS[source].place.split(",")[0]
        assert f"Given the repaired {cited}" in repair.statement
        if not repair.says:  # A Lemma's derivation has no description of the claim's own.
            assert f"{cited} as repaired" in repair.checks[0].description


def test_the_list_of_facts_is_exactly_what_derivations_assume():
    checks = [check for claim in CLAIMS.values() for check in claim.checks]
    derivations = [check for check in checks if isinstance(check, Exact | Decided)]
    derivations += [check.model for check in checks if isinstance(check, Proof)]
    assumed = {fact for derivation in derivations for fact in derivation.assumes}
    # The shipped proofs take Ville's inequality where a user's may take Markov's.
    assert assumed == set(Fact) - {Fact.MARKOV}


def test_a_result_names_the_facts_that_it_assumes():
    (derivation,) = find_claim("footnote-a").checks[0].run(QUICK)
    assert derivation.assumes[0] == "Jensen's inequality"


def test_a_corner_that_is_not_about_delta_stays_one_at_ordinary_delta():
    result = judge(CLAIMS["proposition-c.3"], QUICK)
    assert result.printed.evidence[0].delta == 0.1
    assert (result.printed.at_ordinary_delta, result.impact) == (None, "corner")


def test_a_failure_may_quote_its_evidence():
    claim = replace(CLAIMS["equation-3.1"], failure=lambda found: found[0].replay.observed)
    assert judge(claim, QUICK).failure.endswith("the left side is 1")


def test_the_schedule_misses_its_bound_at_the_end_of_its_first_phase():
    # t_1 = 2 / gamma_1, where X is e^-2 and the bound is 2000 / (2 * 100000).
    ((t_1, ratio),) = schedule_d32.ratios_at_phase_ends(D32_PRINTED[0], QUICK.settings).items()
    assert int(t_1) == pytest.approx(2e5 * 0.9 * math.log(10) / 0.8**2, abs=2)
    assert ratio == pytest.approx(100 / math.e**2, rel=0.02)


def test_the_schedule_quotes_its_first_phase_under_the_kindest_reading():
    readings = {"a": {"700": 17.3, "1400": 9.0}, "b": {"1000": 13.53, "2000": 9.9}}
    values = {name: {"ratio at the ends of phases": ends} for name, ends in readings.items()}
    excess = Measurement(check="excess", description="", values=values)
    assert "$t_1 = 1,000$ the best of 64 runs is 13.5 times" in schedule_d32.failure([excess])
