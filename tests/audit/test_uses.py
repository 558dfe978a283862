"""A derivation that names the claims that it uses, apart from the printed proof's."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest

from tailaudit import Proof
from tailaudit.audit.claim import Check, Claim, Context, Reading
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.judge import judge
from tailaudit.audit.paper import Paper
from tailaudit.audit.result import claim_path
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Exact
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import all_claims
from tailaudit.pipeline.offers import PaperPart
from tailaudit.pipeline.plan import chain_jobs
from tailaudit.proofs.facts import Fact


@dataclass(frozen=True)
class Sampled(Check):
    """1,000 runs that all cross or all pass, beside a control that crosses."""

    name: str = "sampled"
    delta: float = 0.1
    crosses: bool = False

    def run(self, context):
        return [self._test(self.crosses, False), self._test(True, True)]

    def _test(self, crosses, is_control):
        counts = dict.fromkeys(("violations", "possible_violations"), 1000 * crosses)
        limits = {"lower": 0.98, "upper": 1} if crosses else {"lower": 0, "upper": 0.02}
        names = dict.fromkeys(("check", "description", "experiment"), self.name)
        steps = {"first_step": 1, "horizon": 10, "informative": True, "informative_from": 1}
        return TailTest(
            **(counts | limits | names | steps),
            is_control=is_control,
            event="last",
            delta=self.delta,
            alpha=1e-6,
            runs=1000,
            broken_runs=0,
            constant=500,
            smallest_constant=None if crosses else 1.995,
        )


def proof(*uses, holds=True, **options):
    return Exact("proof", "it follows", lambda: {"step": holds}, uses=uses, **options)


def claim(name, *checks, **options):
    return Claim(name, "test", "test", "test", Reading("test", checks), **options)


def judged(*claims):
    """The last claim's result, after those before it."""
    results = {}
    for each in claims:
        results[each.id] = judge(each, Context(Settings(), {}, dict(results)))
    return results[claims[-1].id]


GAP = claim("gap", Sampled(crosses=True))
PROFILE = claim("profile", proof(assumes=[Fact.JENSEN]))
THEOREM = claim("theorem", proof("profile", assumes=[Fact.VILLE]), Sampled(), rests_on=["gap"])


def test_a_proof_of_our_own_confirms_and_the_printed_gap_is_still_reported():
    assert judged(GAP, PROFILE, THEOREM).summary == (
        "Confirmed: it follows. Python code of the claim's own vouches for this; no rule checks "
        "its logic. It assumes Ville's inequality and Jensen's inequality. In the "
        "sampled tests the constant 2 would pass in place of 500 at delta = 0.1. Its printed "
        "proof has a gap, in gap (no repair is known to stand)."
    )


@pytest.mark.parametrize(
    "below",
    [
        [],
        [claim("profile", Sampled())],
        [claim("profile", proof(holds=False))],
        [claim("profile", proof(), Sampled(crosses=True))],
        [claim("lemma", Sampled()), claim("profile", proof(), rests_on=["lemma"])],
        [claim("lemma", Sampled()), claim("profile", proof("lemma"))],
    ],
)
def test_a_proof_does_not_count_unless_all_that_it_uses_is_proved(below):
    result = judged(GAP, *below, THEOREM)
    assert result.printed.verdict == decide(result.printed.evidence) == "supported"
    assert "would count once profile is proved" in result.summary


def test_sampling_overrules_a_proof():
    wrong = claim("theorem", proof("profile"), Sampled(crosses=True))
    assert judged(PROFILE, wrong).printed.verdict == "refuted"


def test_a_theorem_with_its_own_proof_is_firm_ground_despite_its_printed_gap():
    corollary = judged(GAP, PROFILE, THEOREM, claim("corollary", proof("theorem")))
    assert corollary.printed.verdict == "confirmed"
    assert corollary.printed.evidence[0].assumes == [Fact.VILLE, Fact.JENSEN]
    assert "gap" not in corollary.summary
    step = judged(GAP, PROFILE, THEOREM, claim("step", proof(), rests_on=["theorem"]))
    assert step.summary.startswith("Confirmed:")


def test_a_proof_for_ordinary_deltas_confirms_only_those():
    ordinary = proof("profile", shows="ordinary")
    printed = judged(PROFILE, claim("theorem", ordinary, Sampled())).printed
    assert (printed.verdict, printed.at_ordinary_delta) == ("supported", "confirmed")
    corner = claim("theorem", ordinary, Sampled(), Sampled("edge", 0.9, crosses=True))
    assert judged(PROFILE, corner).summary.startswith("Confirmed for every delta <= 0.1: it")
    repair = Reading("test", [replace(proof("profile"), name="repair")])
    summary = judged(PROFILE, replace(corner, repaired=repair)).summary
    assert summary.startswith("Once repaired, confirmed: it follows.")
    assert "It needs no repair for delta <= 0.1." in summary


def test_the_workflow_judges_the_used_claims_first():
    claims = [GAP, PROFILE, THEOREM, claim("corollary", proof("theorem"))]
    settings = Settings()
    part = PaperPart(
        "tailaudit.proofs.facts", settings, Paper(title="A"), SimpleNamespace(CLAIMS=claims)
    )
    jobs = chain_jobs([part], settings)
    (corollary,) = (job for job in jobs if job.name == "corollary")
    assert corollary.inputs == [str(claim_path(settings, c)) for c in ("gap", "profile", "theorem")]


def test_a_stored_proof_cannot_hide_what_it_uses():
    corollary = claim("corollary", proof("profile"))
    assert all(finding.passed for finding in verify_result(judged(PROFILE, corollary), corollary))
    forged = judged(claim("corollary", proof()))
    assert not all(finding.passed for finding in verify_result(forged, corollary))


def test_a_step_of_the_printed_proof_lists_the_facts_of_what_it_rests_on():
    step = claim("step", proof(assumes=[Fact.MARKOV]), rests_on=["theorem"])
    (derivation,) = judged(GAP, PROFILE, THEOREM, step).printed.evidence
    assert derivation.assumes == [Fact.MARKOV, Fact.VILLE, Fact.JENSEN]


SHIPPED = {each.id: each for each in all_claims(Settings(scale="quick"))}


@pytest.mark.parametrize("name", [n for n, each in SHIPPED.items() if each.kind == "theorem"])
def test_a_shipped_theorem_rests_on_one_sharper_bound_in_both_readings(name):
    proofs = [check for check in SHIPPED[name].checks if isinstance(check, Proof)]
    ((used,),) = {tuple(proof.uses) for proof in proofs}
    assert used.startswith("sharper-") and SHIPPED[used].proof.model.step == proofs[0].model.step


def test_a_stored_proof_is_withdrawn_once_it_needs_another_claim():
    replayed, verdict = verify_result(judged(claim("theorem", proof())), THEOREM)
    assert replayed.withdrawn and not replayed.passed and verdict.passed


def test_a_proof_by_the_rules_bears_out_one_that_other_code_made():
    stored = judged(
        claim("theorem-4.1-last", replace(proof(), name="proof, ordinary delta", shows="ordinary"))
    )
    assert verify_result(stored, SHIPPED["theorem-4.1-last"])[0].passed
