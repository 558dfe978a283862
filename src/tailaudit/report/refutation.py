"""What refutes a claim, and how sure that is."""

from collections.abc import Iterator, Sequence

from tailaudit.audit.constant import rounded_down
from tailaudit.audit.evidence import (
    Counterexample,
    DeepTailTest,
    Derivation,
    Evidence,
    ForcedConstant,
    MeanTest,
    MomentTest,
    PathSearch,
    TailTest,
)
from tailaudit.audit.instances import finding, refutation
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.scope import parameters_in_words
from tailaudit.audit.verdict import refutes, without_controls
from tailaudit.base.prose import literal
from tailaudit.checks.lemmas.check import FOUND
from tailaudit.report.blocks import Line
from tailaudit.tails.limits import ALPHA


def counterexample(result: ClaimResult) -> str:
    """The instance, horizon, delta and step at which a refuted claim fails."""
    item, failing = refutation(result.printed.evidence), result.counterexample
    if item is None:
        return ""
    if isinstance(item, Counterexample) and item.description.startswith(FOUND):
        return f"{item.replay.observed}, against {item.replay.claimed}."
    if isinstance(item, Counterexample):
        return _witness(item)
    if isinstance(item, MomentTest):
        return f"Among the {item.description}, {item.violation}."
    if failing is None:
        return f"{item.description}."
    where = {"T": failing.T, "$delta$": None if "delta" in failing.parameters else failing.delta}
    if any(test.is_one_shot for test in without_controls(result.printed.evidence)):
        where["T"] = None
    else:
        where["first failing step"] = failing.step
    instance = literal(parameters_in_words(failing.parameters))
    if isinstance(item, TailTest) and item.parameters is None and result.cited:
        instance = item.description
    place = parameters_in_words({name: value for name, value in where.items() if value})
    return f"{', '.join(filter(None, [instance, place])) or item.description}."


def case_against(result: ClaimResult) -> Iterator[tuple[Line, Line]]:
    """The terms of a glossary: the counterexample, what happens there, and how sure that is."""
    if (item := refutation(result.printed.evidence)) is None:
        return
    yield "Counterexample", counterexample(result)
    if not isinstance(item, Counterexample | MomentTest):
        yield "What happens", _witness(item)
    yield "How sure", _certainty(item, result.printed.sum_of_levels or ALPHA)


def _certainty(item: Evidence, level: float) -> str:
    match item:
        case Counterexample():
            return (
                "Certain. Nothing was sampled: the hypotheses were checked, and both sides were "
                "evaluated in exact or interval arithmetic."
            )
        case TailTest(is_exact=True) | MeanTest(is_exact=True):
            return (
                "Certain, up to rounding. Nothing was sampled: every outcome of the draws was "
                "followed, in floating point."
            )
        case TailTest(event="always") | PathSearch():
            return (
                "Certain, up to rounding. The claim is about every path, and this one was "
                "simulated, in floating point."
            )
    return (
        "This rests on random runs. If the claim were true, the chance that any of its tests would "
        f"refute it is at most 1 in {rounded_down(round(1 / level, 3), 2):,.0f}."
    )


def witnesses(evidence: Sequence[Evidence]) -> list[str]:
    """One sentence per check that shows the failure; of sampled ones, that of the test to quote."""
    found: dict[str, str] = {}
    for item in evidence:
        if isinstance(item, PathSearch) and item != refutation(evidence):
            continue  # Plain runs cross too.
        if not isinstance(item, Counterexample | Derivation):
            item = refutation([other for other in evidence if other.check == item.check]) or item
        if sentence := _witness(item):
            found.setdefault(item.check, sentence)
    return list(found.values())


def _witness(item: Evidence) -> str:
    about = item.description.rstrip(".")
    match item:
        case Counterexample() if refutes(item):
            return f"{about}. Found: {item.replay.observed}. Claimed: {item.replay.claimed}."
        case TailTest(is_exact=True) | MeanTest(is_exact=True) if refutes(item):
            return f"Computation for {finding(item)}."
        case TailTest(event="always") | PathSearch() if refutes(item):
            return f"Simulation of {finding(item)}, and no path may."
        case TailTest() if refutes(item):
            limit = f"at level {item.alpha:g}, is {rounded_down(item.lower):g}"
            return f"Simulation of {finding(item)}. The lower confidence limit, {limit}."
        case MeanTest() | DeepTailTest() if refutes(item):
            return f"Simulation of {finding(item)}. The test has level {item.alpha:g}."
        case MomentTest() if refutes(item):
            return f"Simulation of single steps: {item.violation}."
        case ForcedConstant() if refutes(item):
            return f"{about} forces the constant {rounded_down(item.forced):g}."
        case Derivation() if item.is_proof and item.shows == "unsatisfiable":
            return f"Nothing meets the hypotheses: {about}."
    return ""
