"""A claim's verdicts in one phrase, which every table, figure and page repeats."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tailaudit.audit.advice import doubt_in
from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Claim, lemmas_of
from tailaudit.audit.evidence import Coverage
from tailaudit.audit.foundations import (
    ground,
    proof_of,
    stands,
    stands_at_ordinary_delta,
    unconfirmed,
)
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.scope import honest_tests, joined
from tailaudit.audit.verdict import ORDINARY_DELTA

_ORDINARY = f"$delta <= {ORDINARY_DELTA}$"
_CERTIFIED = " at the stated deltas and horizons"


def headline(claim: Claim, result: ClaimResult, others: Mapping[str, ClaimResult]) -> str:
    """Such as "proved for delta <= 0.99; fails above", or "refuted (misprint); repair proved"."""
    printed, repaired = result.printed, result.repaired
    # A lemma with no words beside it is proved whole, whatever its printed proof rests on.
    prose = claim.hypotheses or (claim.repair and claim.repair.hypotheses)
    is_bare = bool(lemmas_of(claim.says)) and not prose

    def worded(verdict: str | None, judgement: Judgement, where: str = "") -> str:
        if verdict != "confirmed":
            return f"{verdict}" + f" at the tested {where}" * bool(where)
        proof = proof_of(judgement) or proof_of(judgement, "ordinary")
        is_conditional = proof and not is_bare and unconfirmed(ground(proof, result), others)
        word = "conditional on its lemmas" if is_conditional else "proved"
        # Certificates reach only as far as the deltas and horizons that they were made for.
        covers = (item.check for item in judgement.evidence if isinstance(item, Coverage))
        is_partial = proof and proof.check in covers
        return word + f" for {where}" * bool(where) + _CERTIFIED * bool(is_partial)

    ordinary = printed.at_ordinary_delta if stands_at_ordinary_delta(printed) else None
    if result.impact == "corner" and ordinary:
        if repaired and repaired.verdict == ordinary and (narrower := _narrower(claim, result)):
            return f"{worded(ordinary, repaired, narrower[0])}; fails {narrower[1]}"
        lost = f"; repair {repaired.verdict}" if repaired and not stands(repaired) else ""
        return f"{worded(ordinary, printed, _ORDINARY)}; fails above{lost}"
    # A claim's impact is substantive by default, which says nothing of a user's own.
    impact = result.impact if result.cited or result.impact != "substantive" else None
    aside = impact or doubt_in(result.summary)
    parts = [worded(printed.verdict, printed) + f" ({aside})" * bool(aside)]
    if ordinary == "confirmed" != printed.verdict or (ordinary and not stands(printed)):
        parts.append(worded(ordinary, printed, _ORDINARY))
    if repaired:
        parts.append(f"repair {worded(repaired.verdict, repaired)}")
    return "; ".join(parts)


def _narrower(claim: Claim, result: ClaimResult) -> tuple[str, str] | None:
    """Where the repair holds and where the claim fails, if the repair changes nothing else."""
    bound, repair = claim.says, claim.repair
    if not isinstance(bound, Bound) or not repair or repair.hypotheses or not result.repaired:
        return None
    if isinstance(repair.says, Bound) and replace(repair.says, stronger=bound.stronger) != bound:
        return None
    # Another study may be another algorithm, unless it has all the claim's own experiments.
    before, after = (
        {test.experiment for test in honest_tests(judgement.evidence)}
        for judgement in (result.printed, result.repaired)
    )
    if repair.about and not (before and before <= after):
        return None
    ranges = [*filter(None, [repair.given, repair.first_step and f"t >= {repair.first_step}"])]
    if not ranges:
        return None
    is_capped = len(ranges) == 1 and re.fullmatch(r"[A-Za-z]\w* *<[^<>,;a-df-z]+", repair.given)
    beyond = "above" if is_capped else "outside" if repair.given else "before"
    return joined([f"${str(text).replace('$', '')}$" for text in ranges]), beyond
