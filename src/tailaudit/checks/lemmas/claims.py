"""From the lemmas that a claim says to its readings."""

from collections.abc import Sequence
from dataclasses import replace

from tailaudit.audit.claim import Check, Claim, Reading, each, lemmas_of
from tailaudit.audit.scope import joined
from tailaudit.checks.lemmas.check import Decided
from tailaudit.checks.lemmas.suggested import Suggested
from tailaudit.checks.lemmas.wording import marked, sentence
from tailaudit.lemmas.lemma import Lemma


def with_lemmas(claim: Claim) -> Claim:
    """A claim that says lemmas, ready to be judged."""
    lemmas, repair, (proofs, of_repair) = lemmas_of(claim.says), claim.repair, claim.proofs
    others = [*each(claim.witness), *each(claim.also), *proofs]
    claim = replace(
        claim,
        title=claim.title or joined([marked(lemma.statement) for lemma in lemmas]),
        printed=_reading(claim, lemmas, others, claim.hypotheses),
    )
    if repair is None:
        check = Suggested(lemmas, claim.assumes, claim.hypotheses)
        return replace(claim, repaired=Reading("", [check], worded=check.worded, says=lemmas))
    mended = [
        replace(lemma, given=[*lemma.given, repair.given])
        for lemma in lemmas_of(repair.says) or lemmas
    ]
    # The claim's further checks may hold the printed statement.
    others = [*each(None if repair.says else claim.also), *each(repair.also), *of_repair]
    return replace(
        claim,
        repaired=_reading(claim, mended, others, repair.hypotheses or claim.hypotheses),
        impact=claim.impact if repair.impact == "substantive" else repair.impact,
        failure=repair.why or claim.failure,
    )


def _reading(
    claim: Claim, lemmas: Sequence[Lemma], others: list[Check], hypotheses: str
) -> Reading:
    """A repair's lemma may have the name of a printed one."""
    taken, checks = {check.name for check in claim.printed.checks}, []
    for number, lemma in enumerate(lemmas, 1):
        name = lemma.name or (f"part {number}" if len(lemmas) > 1 else "lemma")
        checks.append(Decided(name + ", repaired" * (name in taken), lemma, lemmas, claim.assumes))
    statement, latex = sentence(lemmas, hypotheses)
    return Reading(statement, [*checks, *others], latex, says=lemmas)
