"""Which judged claim rests on which, and where a gap lies beneath one."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

from tailaudit.audit.evidence import Derivation, Shows
from tailaudit.audit.result import ClaimResult, Judgement


def stands(judgement: Judgement | None) -> bool:
    return judgement is not None and judgement.verdict in ("confirmed", "supported")


def stands_at_ordinary_delta(judgement: Judgement) -> bool:
    return judgement.at_ordinary_delta in ("confirmed", "supported")


def is_gap(result: ClaimResult) -> bool:
    """A failure that is substantive or not repaired. An undecided repair accuses nobody."""
    unrepaired = result.repaired is None or result.repaired.verdict in ("refuted", "vacuous")
    return result.impact == "substantive" or (result.impact is not None and unrepaired)


def beneath(rests_on: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """All that each claim rests on, directly or not. A cycle raises `graphlib.CycleError`."""
    below: dict[str, set[str]] = {}
    for claim in TopologicalSorter(rests_on).static_order():
        direct = rests_on.get(claim, ())
        below[claim] = set(direct).union(*(below[other] for other in direct))
    return below


def gaps_beneath(results: Sequence[ClaimResult]) -> dict[str, list[str]]:
    below = beneath({result.claim: result.rests_on for result in results})
    gaps = [result.claim for result in results if is_gap(result)]
    return {r.claim: [gap for gap in gaps if gap in below[r.claim]] for r in results}


def proof_of(judgement: Judgement, shows: Shows = "statement") -> Derivation | None:
    proofs = (e for e in judgement.evidence if isinstance(e, Derivation) and e.is_proof)
    return next((proof for proof in proofs if proof.shows == shows), None)


def unconfirmed(claims: Sequence[str], results: Mapping[str, ClaimResult]) -> list[str]:
    """The nearest claims among these, or beneath them, that are not confirmed even if repaired."""
    found: list[str] = []
    for claim in claims:
        proof = _confirming(results.get(claim))
        found += unconfirmed(ground(proof, results[claim]), results) if proof else [claim]
    return list(dict.fromkeys(found))


def proofs_beneath(
    claims: Sequence[str], results: Mapping[str, ClaimResult]
) -> list[tuple[str, Derivation]]:
    """The proofs that confirm these claims and those that they rest on, each after its claim."""
    found = []
    for claim in claims:
        if proof := _confirming(results.get(claim)):
            found += [(claim, proof), *proofs_beneath(ground(proof, results[claim]), results)]
    return found


def facts_beneath(claims: Sequence[str], results: Mapping[str, ClaimResult]) -> list[str]:
    """The textbook facts that the proofs of these claims assume, directly or not."""
    proofs = proofs_beneath(claims, results)
    return list(dict.fromkeys(fact for _, proof in proofs for fact in proof.assumes))


def ground(proof: Derivation, result: ClaimResult) -> list[str]:
    """The claims that a proof takes as given. One that names none follows the printed proof."""
    return list(proof.uses) or result.rests_on


def _confirming(result: ClaimResult | None) -> Derivation | None:
    reading = result and (result.repaired or result.printed)
    return proof_of(reading) if reading and reading.verdict == "confirmed" else None
