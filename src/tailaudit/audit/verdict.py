"""The one function that turns evidence into a verdict. docs/verdicts.md states its rules."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from tailaudit.audit.evidence import (
    Counterexample,
    DeepTailTest,
    Derivation,
    Evidence,
    ForcedConstant,
    GrowthTest,
    InequalityTest,
    MeanTest,
    Measurement,
    MomentTest,
    PathSearch,
    TailTest,
    Trend,
)
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.sides import HUGE

Verdict = Literal["refuted", "vacuous", "confirmed", "supported", "inconclusive"]
Sampled = TypeVar("Sampled", bound=TailTest | MeanTest)

#: Deltas up to this one are ordinary; a failure only above it lies in a corner.
ORDINARY_DELTA = 0.1
#: A needed constant is level if it surely grows more slowly than this power of T.
LEVEL_EXPONENT = 0.1
#: Without a control, runs must refute this share of the constant, or a rate this much faster in T.
FALSE_SHARE, FALSE_POWER = 0.5, 0.5


def decide(evidence: Sequence[Evidence]) -> Verdict:
    if any(refutes(item) for item in evidence):
        return "refuted"
    shown = {item.shows for item in evidence if isinstance(item, Derivation) and item.is_proof}
    if "unsatisfiable" in shown or _nowhere_informative(evidence):
        return "vacuous"
    is_checked = any(
        isinstance(e, Derivation) and e.setting and e.is_proof and e.shows == "statement"
        for e in evidence
    )
    if any(casts_doubt(item) and not (is_checked and _fits(item)) for item in evidence):
        return "inconclusive"
    if "statement" in shown:
        return "confirmed"
    if any(supports(item, evidence) for item in evidence):
        return "supported"
    return "inconclusive"


def decide_at_ordinary_delta(evidence: Sequence[Evidence]) -> Verdict | None:
    """The verdict without the evidence at larger deltas; None unless others were sampled."""
    if not any(isinstance(e, TailTest) and 0 < e.delta <= ORDINARY_DELTA for e in evidence):
        return None
    if decide(evidence) == "refuted":  # A proof of the whole statement is then wrong somewhere.
        evidence = [e for e in evidence if e.kind != "derivation" or e.shows != "statement"]
    return decide(
        [
            e.model_copy(update={"shows": "statement"})
            if isinstance(e, Derivation) and e.shows == "ordinary"
            else e
            for e in evidence
            if (getattr(e, "delta", None) or 0) <= ORDINARY_DELTA
        ]
    )


def refutes(item: Evidence) -> bool:
    if isinstance(item, Counterexample):
        return item.replay.refutes
    if isinstance(item, TailTest):
        return item.can_refute and not item.is_control and breaks(item)
    if isinstance(item, MomentTest):
        return bool(item.violation)
    if isinstance(item, PathSearch):
        return item.can_refute and bool(item.crossing) and not item.may_be_rounding
    if isinstance(item, MeanTest):
        return not item.is_control and breaks(item)
    if isinstance(item, ForcedConstant):
        return item.can_refute and item.forced >= item.constant
    return isinstance(item, DeepTailTest) and item.can_refute and item.lower > item.delta


def supports(item: Evidence, evidence: Sequence[Evidence]) -> bool:
    """Whether this test could have failed, did not, and has a control that did."""
    if isinstance(item, InequalityTest):
        return item.violations == 0 and item.control_refuted
    if isinstance(item, MomentTest):
        return bool(item.control) and not item.violation
    if isinstance(item, GrowthTest):
        spans = [trend for trend in item.trends if trend.must_be_level]
        caught = item.control is not None and grows(item.control)
        return bool(spans) and all(map(is_level, spans)) and caught
    if not isinstance(item, TailTest | MeanTest) or item.is_control:
        return False
    controls = controls_of(item, evidence)
    is_caught = all(map(breaks, controls)) if controls else bool(catching_half(item, evidence))
    return item.informative and passes(item) and is_caught


def catching_half(test: Sampled, evidence: Sequence[Evidence]) -> list[TailTest | MeanTest]:
    """The tests of its check whose runs vary, and refute the bound with half its constant."""
    own = [other for other in without_controls(evidence) if other.check == test.check]
    return [t for t in own if t.informative and t.varies and forced(t) > FALSE_SHARE * t.constant]


def forced(test: TailTest | MeanTest) -> float:
    """With a smaller constant than this, its runs would refute the bound."""
    return test.lower if isinstance(test, MeanTest) else test.forced or 0


def breaks(test: TailTest | MeanTest) -> bool:
    """Whether its runs contradict the bound."""
    return test.lower > (test.chance if test.kind == "tail" else test.constant * (1 + ROUNDING))


def passes(test: TailTest | MeanTest) -> bool:
    if test.kind == "tail":
        return test.upper < test.delta if test.chance else test.possible_violations == 0
    return test.upper is not None and test.upper <= test.constant * (1 + ROUNDING)


def is_open(test: TailTest | MeanTest) -> bool:
    """Whether narrower limits would matter to it. A mean that nothing could refute is open too."""
    if test.is_control or test.is_exact or breaks(test):
        return False
    if test.kind == "mean":
        return not passes(test) or (
            test.side == "lower" and test.lower <= -HUGE and not test.has_sure
        )
    return bool(test.chance) and not passes(test) and (test.informative or casts_doubt(test))


def grows(trend: Trend) -> bool:
    return trend.is_steady or (trend.lower is not None and trend.lower > trend.tolerance)


def seems_to_grow(trend: Trend) -> bool:
    """Surely, or by its estimate."""
    return grows(trend) or (trend.exponent or 0) > max(trend.tolerance, LEVEL_EXPONENT)


def is_level(trend: Trend) -> bool:
    return trend.upper is not None and trend.upper < LEVEL_EXPONENT and not grows(trend)


def without_controls(evidence: Sequence[Evidence]) -> list[TailTest | MeanTest]:
    """The sampled tests, of a tail or of a mean."""
    return [e for e in evidence if isinstance(e, TailTest | MeanTest) and not e.is_control]


def controls_of(test: Sampled, evidence: Sequence[Evidence]) -> list[Sampled]:
    alike = [item for item in evidence if isinstance(item, type(test))]
    return [other for other in alike if other.is_control and other.check == test.check]


def casts_doubt(item: Evidence) -> bool:
    """Whether this neither refutes nor lets the claim pass."""
    match item:
        case Derivation():
            return not item.holds
        case InequalityTest():
            return item.violations > 0 or not item.control_refuted
        case TailTest():
            return not item.is_control and item.possible_violations > 0 and not passes(item)
        case MeanTest():
            return not item.is_control and not passes(item)
        case GrowthTest():
            return any(map(seems_to_grow, item.trends))
        case DeepTailTest():
            is_lost = item.method == "extrapolation" and item.informative and bool(item.failure)
            return is_lost or max(item.estimate or 0, item.lower) > item.delta
        case PathSearch():
            return bool(item.crossing)
        case ForcedConstant():
            return item.highest >= item.constant
        case Measurement():
            return not item.consistent
    return False


def _fits(item: Evidence) -> bool:
    """Runs that cross no more often than claimed are no reason to doubt a proof by the rules."""
    if not isinstance(item, TailTest) or breaks(item):
        return False
    return item.possible_violations <= item.chance * item.runs


def _nowhere_informative(evidence: Sequence[Evidence]) -> bool:
    tests = without_controls(evidence)
    proved = any(isinstance(e, Derivation) and e.shows == "statement" for e in evidence)
    # Where one path refutes, a bound that follows the path may say something on those not drawn.
    if any(e.kind == "tail" and e.event == "always" and e.worst_run for e in tests):
        return False
    return bool(tests) and not proved and not any(test.informative for test in tests)
