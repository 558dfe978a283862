"""Replay a stored result's witnesses and derivations against the claim's own code."""

import math
import re
from dataclasses import dataclass

from tailaudit.audit.claim import Check, Claim
from tailaudit.audit.evidence import (
    Counterexample,
    DeepTailTest,
    Derivation,
    Evidence,
    MeanTest,
    MomentTest,
    TailTest,
)
from tailaudit.audit.instances import counterexample, refutation
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.scope import joined
from tailaudit.audit.verdict import decide, refutes
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.simulation.limits import TooLargeError

# A replayed sample must agree in these. On another processor its runs may round another way.
_SAMPLE_FIELDS = {"experiment", "is_control", "event", "delta", "horizon", "runs"}
# A number in a sentence, but not the index in X_1.
_FIGURE = re.compile(r"(?<![\w.])-?\d+(?:[./]\d+)?(?:e[+-]?\d+)?")


@dataclass(frozen=True)
class Finding:
    subject: str
    passed: bool
    detail: str


def verify_result(result: ClaimResult, claim: Claim) -> list[Finding]:
    findings = []
    for name, judgement in result.readings.items():
        reading = claim.printed if name == "printed" else claim.repaired
        retired = {check.name: check for check in claim.retired.get(name, ())}
        checks = {check.name: check for check in (reading.checks if reading else ())}
        replayed: list[Evidence] = [
            e for e in judgement.evidence if isinstance(e, Counterexample | Derivation)
        ]
        if not any(refutes(item) for item in replayed):
            # Simulating is slow, and one refutation is enough.
            replayed += filter(None, [refutation(judgement.evidence)])
        for item in replayed:
            passed, detail = _replay(checks.get(item.check), item, result.settings)
            if not passed and item.check in retired:
                passed, detail = _replay(retired[item.check], item, result.settings)
                detail += "; this check is retired, so judge the claim again for today's verdict"
            findings.append(Finding(f"{name}: {item.check}", passed, plain(detail)))
        verdict = decide(judgement.evidence)
        detail = f"the evidence gives '{verdict}' and the file says '{judgement.verdict}'"
        findings.append(Finding(f"{name}: verdict", verdict == judgement.verdict, detail))
    if result.counterexample and result.counterexample != counterexample(result.printed.evidence):
        findings.append(Finding("counterexample", False, "it is not the one in the evidence"))
    return findings


def _replay(check: Check | None, stored: Evidence, settings: Settings) -> tuple[bool, str]:
    try:
        fresh = check.replay(stored, settings) if check else None
    except TooLargeError:
        raise
    except Exception as error:  # Altered parameters can break a witness's arithmetic in any way.
        return False, f"its parameters cannot be evaluated ({type(error).__name__}: {error})"
    if fresh is None:
        return False, "the claim has no such check"
    if isinstance(fresh, Counterexample):
        unmet = [text for text, holds in fresh.replay.hypotheses.items() if not holds]
        outcome = f"{fresh.replay.observed}, against {fresh.replay.claimed}"
        if unmet or not fresh.replay.violated:
            return False, f"a hypothesis fails: {unmet[0]}" if unmet else f"no violation: {outcome}"
    elif isinstance(fresh, TailTest):
        outcome = f"{fresh.violations} of {fresh.runs} runs cross the bound when simulated again"
        same = fresh.model_dump(include=_SAMPLE_FIELDS) == stored.model_dump(include=_SAMPLE_FIELDS)
        violations = stored.model_dump()["violations"]
        if violations != fresh.violations:
            outcome += f", and the file says {violations}"
        is_near = fresh.lower <= violations / fresh.runs <= fresh.upper
        return same and is_near and refutes(fresh), outcome
    elif isinstance(fresh, MomentTest):
        return refutes(fresh), fresh.violation or "the next steps fit the profile when drawn again"
    elif isinstance(fresh, MeanTest):
        outcome = f"when simulated again, {fresh.worst_step}"
        is_near = fresh.lower <= stored.model_dump()["estimate"] <= (fresh.upper or math.inf)
        return is_near and fresh.runs == stored.model_dump()["runs"] and refutes(fresh), outcome
    elif isinstance(fresh, DeepTailTest):
        outcome = f"{fresh.method} again puts the chance of crossing above {fresh.lower:.2g}"
        return refutes(fresh) and stored.model_dump()["lower"] <= fresh.upper, outcome
    else:
        outcome = "every step was derived again"
        if isinstance(fresh, Derivation) and fresh.uses:
            outcome += f"; it uses {joined(list(fresh.uses))}, to be verified apart"
    if _substance(fresh) != _substance(stored):
        return False, f"the stored record differs from its replay ({outcome})"
    return True, outcome


def _substance(item: Evidence) -> object:
    """What a replay must reproduce. Wording is left out, since it may change between versions."""
    if isinstance(item, Counterexample):
        sides = item.replay.observed, item.replay.claimed
        return item.delta, item.replay.refutes, [_FIGURE.findall(plain(side)) for side in sides]
    if isinstance(item, Derivation):
        return item.shows, item.holds, sorted(item.uses)
    return item
