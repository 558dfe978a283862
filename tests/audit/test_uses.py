"""A derivation that names the claims that it uses, apart from the printed proof's."""

import re
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest

from tailaudit.audit.claim import Check, Claim, Context, Reading
from tailaudit.audit.evidence import MomentTest, TailTest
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
        "Confirmed: it follows. It assumes Ville's inequality and Jensen's inequality. In the "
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
PROFILES = {
    "profile-sgd": r"theorem-[14]\.1|sharper-sgd",
    "profile-oja": r"theorem-d|sharper-oja",
    "profile-bandit": r"theorem-e|sharper-bandit",
    "profile-kernel-pca": r"kpca-theorem|sharper-kernel",
}


@dataclass(frozen=True)
class Broken(Check):
    name: str = "next steps"

    def run(self, context):
        sizes = {"horizon": 1, "states": 1, "draws": 1, "alpha": 1e-6}
        return [MomentTest(check=self.name, description="", violation="no", control="", **sizes)]


def with_proofs_granted(name, refuted, results):
    """A shipped claim with every step of its proofs taken as true, and nothing sampled."""
    if name not in results:
        shipped = SHIPPED[name]
        proofs = [
            replace(check, steps=lambda: {"step": True})
            for check in shipped.checks
            if isinstance(check, Exact) and check.shows == "statement"
        ]
        for used in (used for check in proofs for used in check.uses):
            with_proofs_granted(used, refuted, results)
        granted = claim(name, *proofs, *[Broken()] * (name == refuted))
        results[name] = judge(granted, Context(Settings(), {}, results))
    return results[name].printed.verdict


@pytest.mark.parametrize(
    "name", [n for n, each in SHIPPED.items() if each.kind == "theorem" or "sharper" in n]
)
def test_a_shipped_theorem_falls_with_its_own_profile_and_no_other(name):
    (own,) = [profile for profile, pattern in PROFILES.items() if re.match(pattern, name)]
    for profile in PROFILES:
        assert (with_proofs_granted(name, profile, {}) == "confirmed") == (profile != own)
    proofs = [k for k in SHIPPED[name].checks if isinstance(k, Exact) and k.shows != "part"]
    assert len({tuple(check.uses) for check in proofs}) == 1  # Also for ordinary deltas.


@pytest.mark.parametrize("name", ["sharper-oja-last", "sharper-kernel-pca"])
def test_a_stored_proof_that_names_no_profile_was_withdrawn(name):
    (check,) = [replace(k, uses=()) for k in SHIPPED[name].checks if isinstance(k, Exact)]
    replayed, verdict = verify_result(judged(claim(name, check)), SHIPPED[name])
    assert replayed.withdrawn and not replayed.passed and verdict.passed
