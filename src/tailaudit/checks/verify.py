"""Replay a stored result's witnesses and derivations against the claim's own code."""

import math
import re
from dataclasses import dataclass

from tailaudit.audit.claim import Check, Claim
from tailaudit.audit.evidence import (
    Counterexample,
    Coverage,
    DeepTailTest,
    Derivation,
    Evidence,
    MeanTest,
    MomentTest,
    PathSearch,
    TailTest,
)
from tailaudit.audit.instances import counterexample, finding, refutation
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.scope import joined
from tailaudit.audit.verdict import decide, refutes
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.checks.lemmas.check import Decided, borne_out, is_from_other_code
from tailaudit.simulation.limits import TooLargeError
from tailaudit.tails.limits import ROUNDING

# A replayed sample must agree in these. On another processor its runs may round another way.
_SAMPLE_FIELDS = {"experiment", "is_control", "event", "delta", "horizon", "runs"}
# A number in a sentence, but not the index in X_1.
_FIGURE = re.compile(r"(?<![\w.])-?\d+(?:[./]\d+)?(?:e[+-]?\d+)?")


@dataclass(frozen=True)
class Finding:
    """A `withdrawn` check cannot be replayed, so it has neither passed nor been found false."""

    subject: str
    passed: bool
    detail: str
    withdrawn: bool = False


def verify_result(result: ClaimResult, claim: Claim) -> list[Finding]:
    findings = []
    for name, judgement in result.readings.items():
        reading = claim.printed if name == "printed" else claim.repaired
        checks = {check.name: check for check in (reading.checks if reading else ())}
        replayed: list[Evidence] = [
            e for e in judgement.evidence if isinstance(e, Counterexample | Derivation)
        ]
        # What certificates confirm reaches just as far as they do.
        proofs = {item.check for item in replayed if isinstance(item, Derivation)}
        reaches = [e for e in judgement.evidence if isinstance(e, Coverage) and e.check in proofs]
        if reaches and reading and reading.worded:
            texts = judgement.statement, plain(reading.worded(judgement.evidence)[0])
            is_same = set(_FIGURE.findall(texts[0])) <= set(_FIGURE.findall(texts[1]))
            detail = f"it names {'only what' if is_same else 'more than'} the evidence covers"
            findings.append(Finding(f"{name}: statement", is_same, detail))
        replayed += reaches
        if not any(refutes(item) and item.check in checks for item in replayed):
            # Simulating is slow, and one refutation is enough.
            sampled = [item for item in judgement.evidence if item not in replayed]
            replayed += filter(None, [refutation(sampled)])
        for item in replayed:
            subject = f"{name}: {item.check}"
            check = checks.get(item.check)
            if check and not (isinstance(check, Decided) and is_from_other_code(item)):
                findings.append(_finding(subject, check, item, result.settings))
            elif not check and name == "printed" and item.check in {k.name for k in claim.checks}:
                findings.append(Finding(subject, False, "this check is about the repair"))
            elif outcome := borne_out(item, checks.values()):
                findings.append(Finding(subject, True, plain(outcome)))
            else:
                findings.append(
                    Finding(subject, False, "the claim no longer has it", withdrawn=True)
                )
        verdict = decide(judgement.evidence)
        detail = f"the evidence gives '{verdict}' and the file says '{judgement.verdict}'"
        findings.append(Finding(f"{name}: verdict", verdict == judgement.verdict, detail))
    if result.counterexample and result.counterexample != counterexample(result.printed.evidence):
        findings.append(Finding("counterexample", False, "it is not the one in the evidence"))
    return findings


def _finding(subject: str, check: Check, stored: Evidence, settings: Settings) -> Finding:
    try:
        fresh = check.replay(stored, settings)
    except TooLargeError:
        raise
    except Exception as error:  # Altered parameters can break a witness's arithmetic in any way.
        cause = plain(f"{type(error).__name__}: {error}")
        return Finding(subject, False, f"its parameters cannot be evaluated ({cause})")
    if fresh is None:
        return Finding(subject, False, "the claim has no such check")
    match fresh, stored:
        case Derivation(setting=[_, *_], uses=uses), Derivation(setting=[]):
            # A proof by the rules bears out one that other code made, whatever that one used.
            stored = stored.model_copy(update={"uses": uses})
    if isinstance(fresh, Derivation) and fresh.uses:
        without_uses = fresh.model_copy(update={"uses": {}})
        if _substance(stored) == _substance(without_uses):
            detail = f"the proof no longer counts without {joined(list(fresh.uses))}"
            return Finding(subject, False, detail, withdrawn=True)
    passed, detail = _compare(fresh, stored)
    return Finding(subject, passed, plain(detail))


def _compare(fresh: Evidence, stored: Evidence) -> tuple[bool, str]:
    """Whether a replay bears out the stored evidence, and what it found."""
    match fresh, stored:
        case Counterexample(replay=replay), Counterexample():
            outcome = f"{replay.observed}, against {replay.claimed}"
            if unmet := [text for text, holds in replay.hypotheses.items() if not holds]:
                return False, f"a hypothesis fails: {unmet[0]}"
            if not replay.violated:
                return False, f"no violation: {outcome}"
        case Derivation(uses=uses), Derivation():
            outcome = "every step was derived again"
            outcome += f"; it uses {joined(list(uses))}, to be verified apart" * bool(uses)
        case Coverage(rows=rows), Coverage(rows=listed):
            is_reached = all(row in rows for row in listed if not row.short)
            return (
                is_reached,
                f"the certificates reach {'as far as' if is_reached else 'less far than'} it says",
            )
        case PathSearch() as path, PathSearch(step=step):
            outcome = f"on the path taken again, {path.crossing or 'the bound holds'}"
            return refutes(path) and path.step == step, outcome
        case (TailTest() | MeanTest()) as law, TailTest(is_exact=True) | MeanTest(is_exact=True):
            is_same = law.is_exact and math.isclose(law.lower, stored.lower, rel_tol=ROUNDING)
            return is_same and refutes(law), f"computed again for {finding(law)}"
        case TailTest() as again, TailTest() as test:
            outcome = (
                f"{again.violations} of {again.runs} runs cross the bound when simulated again"
            )
            if test.violations != again.violations:
                outcome += f", and the file says {test.violations}"
            is_same = all(getattr(again, name) == getattr(test, name) for name in _SAMPLE_FIELDS)
            is_near = again.lower <= test.violations / again.runs <= again.upper
            return is_same and is_near and refutes(again), outcome
        case MeanTest() as mean, MeanTest(estimate=estimate, runs=runs):
            is_near = mean.runs == runs and mean.lower <= estimate <= (mean.upper or math.inf)
            return is_near and refutes(mean), f"when simulated again, {mean.worst_step}"
        case DeepTailTest() as deep, DeepTailTest(lower=lower):
            outcome = f"{deep.method} again puts the chance of crossing above {deep.lower:.2g}"
            return refutes(deep) and lower <= deep.upper, outcome
        case MomentTest(violation=violation), MomentTest():
            return refutes(fresh), violation or "the next steps fit the profile when drawn again"
        case _:
            outcome = f"the check gives evidence of the kind '{fresh.kind}'"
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
