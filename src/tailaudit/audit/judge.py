"""Run a claim's checks and record what follows from them."""

from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.evidence import Derivation, Evidence
from tailaudit.audit.foundations import facts_beneath
from tailaudit.audit.headline import headline
from tailaudit.audit.instances import counterexample, sampled_scope
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.summary import summarise
from tailaudit.audit.verdict import decide, decide_at_ordinary_delta
from tailaudit.base.prose import displayed


def judge(claim: Claim, context: Context) -> ClaimResult:
    found = {check.name: check.run(context) for check in claim.checks}

    def with_facts(item: Evidence) -> Evidence:
        """A step of the printed proof also assumes what the claims beneath it do."""
        if not isinstance(item, Derivation) or item.uses or item.shows != "statement":
            return item
        facts = [*item.assumes, *facts_beneath(claim.rests_on, context.beneath)]
        return item.model_copy(update={"assumes": list(dict.fromkeys(facts))})

    def judge_reading(reading: Reading) -> Judgement:
        evidence = [with_facts(item) for check in reading.checks for item in found[check.name]]
        statement, latex = reading.statement, reading.latex
        if reading.worded:
            statement, latex = reading.worded(evidence)
        return Judgement(
            statement=statement,
            latex=latex or displayed(statement),
            event=reading.event,
            tested=sampled_scope(evidence),
            verdict=decide(evidence),
            at_ordinary_delta=decide_at_ordinary_delta(evidence),
            evidence=evidence,
        )

    printed = judge_reading(claim.printed)
    # A repair is reported only when there is something to repair.
    fails = printed.verdict == "refuted" or (
        printed.verdict == "vacuous" and printed.at_ordinary_delta is None
    )
    repaired = judge_reading(claim.repaired) if fails and claim.repaired else None
    if repaired and not (repaired.statement or repaired.evidence):  # None could be suggested.
        repaired = None
    impact = claim.impact
    if impact == "corner" and printed.at_ordinary_delta == "refuted":
        impact = "substantive"
    failure = claim.failure if fails else ""
    if callable(failure):
        failure = failure(printed.evidence)
    labels = (item.description for evidence in found.values() for item in evidence)
    tried = {word for label in labels for word in label.replace(",", " ").split()}
    result = ClaimResult(
        claim=claim.id,
        group=claim.group,
        kind=claim.kind or "lemma",
        paper=claim.paper,
        place=claim.place,
        title=claim.title,
        summary="",
        impact=impact if fails else None,
        failure=failure,
        rests_on=list(claim.rests_on),
        notes=list(claim.notes),
        settings=context.settings,
        printed=printed,
        repaired=repaired,
        counterexample=counterexample(printed.evidence),
        name=claim.name,
        topic=claim.topic or claim.group,
        background=dict(claim.background),
        symbols=dict(claim.symbols),
        instances={name: text for name, text in claim.instances.items() if name in tried},
    )
    result = result.model_copy(update={"summary": summarise(result, context.beneath)})
    said = headline(claim, result, context.beneath)
    return result.model_copy(update={"headline": said}).unmarked()
