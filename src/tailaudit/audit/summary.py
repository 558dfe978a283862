"""A result in a few sentences, which lead with what stands and say just what was tested."""

from collections.abc import Iterator, Mapping

from tailaudit.audit.advice import CANNOT_REFUTE, urgency, why_undecided
from tailaudit.audit.constant import passing_constant, rounded_down
from tailaudit.audit.deep_summary import deep_doubt, deep_tests_in_words
from tailaudit.audit.evidence import (
    STEPS,
    Counterexample,
    Coverage,
    DeepTailTest,
    Derivation,
    ForcedConstant,
    GrowthTest,
    InequalityTest,
    MeanTest,
    Measurement,
    MomentTest,
    PathSearch,
    TailTest,
)
from tailaudit.audit.foundations import beneath, is_gap, proof_of, stands, unconfirmed
from tailaudit.audit.growth_summary import growth_summary
from tailaudit.audit.instances import (
    about_instances,
    account_of_means,
    finding,
    how_it_was_tested,
    is_searched,
    refutation,
    would_pass,
)
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.scope import (
    at_deltas,
    deltas_in_words,
    honest_tests,
    joined,
    scope,
    steps_in_words,
)
from tailaudit.audit.verdict import ORDINARY_DELTA, casts_doubt, passes, supports


def summarise(result: ClaimResult, others: Mapping[str, ClaimResult]) -> str:
    """`others` holds the results of all the claims that this one needs, directly or not."""
    printed, repaired, failure = result.printed, result.repaired, result.failure
    given = unconfirmed(result.rests_on, others)
    ordinary = printed.at_ordinary_delta if printed.verdict == "refuted" else None
    repair_is_proved = repaired is not None and repaired.verdict == "confirmed"
    ordinary_range = f"for every $delta <= {ORDINARY_DELTA}$"
    parts = []
    if ordinary == "confirmed" and not repair_is_proved:
        parts.append(_proof(printed, given, ordinary_only=True, where=f" {ordinary_range}"))
    elif ordinary == "supported" and not repair_is_proved:
        parts.append(_support(printed, ordinary_only=True))
    elif repaired and stands(repaired):
        account = _account(repaired, given, has_repair=True)
        parts.append(f"Once repaired, {account[0].lower()}{account[1:]}")
        if ordinary == "confirmed":
            parts.append(f"It needs no repair {ordinary_range.replace('every ', '')}.")
        elif ordinary == "supported":
            where = scope(_supporting(printed, ORDINARY_DELTA))
            parts.append(f"Without the repair it is supported {where}.")
    if failure:
        parts.append(f"{result.wording}: {failure}")
    if not failure or printed.at_ordinary_delta == "refuted":
        parts.append(_account(printed, given, has_repair=repaired is not None))
    if repaired and not stands(repaired):
        parts.append(f"The repair: {_account(repaired, given, has_repair=True)}")
    parts += dict.fromkeys(step for each in result.readings.values() for step in _idle_steps(each))
    return " ".join([*parts, *_unproved(repaired or printed), *_gaps(result, others)])


def _supporting(judgement: Judgement, largest: float = 1) -> list[TailTest]:
    tests = honest_tests(judgement.evidence)
    return [test for test in tests if test.delta <= largest and supports(test, judgement.evidence)]


def _unproved(judgement: Judgement) -> Iterator[str]:
    for item in judgement.evidence:
        if isinstance(item, Derivation) and item.holds and not item.is_proof:
            lacking = joined(item.lacking)
            yield f"The proof is conditional: '{item.check}' would count once {lacking} is proved."


def _idle_steps(judgement: Judgement) -> Iterator[str]:
    for item in judgement.evidence:
        if isinstance(item, Measurement) and item.description == STEPS:
            idle = {step: state for step, state in item.values.items() if state != "proved"}
            yield from (f"The step {step} is {state}." for step, state in idle.items())


def _gaps(result: ClaimResult, others: Mapping[str, ClaimResult]) -> Iterator[str]:
    below = beneath({r.claim: r.rests_on for r in (result, *others.values())})[result.claim]
    gaps = [
        f"{claim} ({'repaired' if stands(other.repaired) else 'no repair is known to stand'})"
        for claim, other in sorted(others.items())
        if claim in below and is_gap(other)
    ]
    if gaps:
        yield f"Its printed proof has a gap, in {joined(gaps)}."


def _account(judgement: Judgement, given: list[str], *, has_repair: bool) -> str:
    if any(isinstance(item, MeanTest) for item in judgement.evidence):
        outcome = account_of_means(judgement.evidence, judgement.verdict)
    elif any(isinstance(item, GrowthTest) for item in judgement.evidence):
        outcome = growth_summary(judgement)
    else:
        outcome = _outcome(judgement, given, has_repair=has_repair)
    return " ".join([outcome, *about_instances(judgement), *_coverage(judgement)])


def _coverage(judgement: Judgement) -> Iterator[str]:
    """Where certificates imply the claim. Beside a refutation, it is idle that none was made."""
    for item in (item for item in judgement.evidence if isinstance(item, Coverage)):
        if judgement.verdict != "refuted" or any(row.short for row in item.rows):
            yield f"{item.description[0].upper()}{item.description[1:]}."
        elif item.rows and not item.is_conditional:
            yield f"Yet {item.description}, so the traced step may not be the simulated one."


def _outcome(judgement: Judgement, given: list[str], *, has_repair: bool) -> str:
    evidence, tails = judgement.evidence, honest_tests(judgement.evidence)
    shown = {e.shows: e for e in evidence if isinstance(e, Derivation) and e.is_proof}
    match judgement.verdict:
        case "refuted":
            return _refutation(judgement, has_repair)
        case "vacuous" if "unsatisfiable" in shown:
            return f"Vacuous: {shown['unsatisfiable'].description.rstrip('.')}."
        case "vacuous":
            steps = [test.informative_from for test in tails if test.informative_from]
            later = f"; it is informative from t = {min(steps):,}" if steps else ""
            return f"Vacuous {scope(tails)}{later}."
        case "confirmed":
            return _proof(judgement, given, ordinary_only=has_repair)
        case "supported" if _supporting(judgement):
            return _support(judgement, ordinary_only=has_repair)
        case "supported" if not any(isinstance(item, InequalityTest) for item in evidence):
            drawn = [item for item in evidence if isinstance(item, MomentTest)]
            return (
                f"Supported by {drawn[0].draws:,} next steps from each of "
                f"{sum(test.states for test in drawn):,} states on ordinary and deep paths, up to "
                f"t = {max(test.horizon for test in drawn):,}."
            )
        case "supported":
            tests = [item for item in evidence if isinstance(item, InequalityTest)]
            slack = max(0.0, min(test.least_slack or 0.0 for test in tests))
            cases = sum(test.cases for test in tests)
            lead = f"Supported on {cases:,} cases; the least relative slack is {slack:.2g}."
            searches = [test.description for test in tests if test.is_search]
            return " ".join([lead, *(f"{text[0].upper()}{text[1:]}." for text in searches)])
    return " ".join(
        [
            f"Inconclusive: {_what_it_would_take(judgement)}.",
            *deep_tests_in_words(judgement.evidence),
        ]
    )


def _proof(judgement: Judgement, given: list[str], *, ordinary_only: bool, where: str = "") -> str:
    """`given` is what the printed proof leaves open, which a proof with its own ground avoids."""
    proof = proof_of(judgement) or proof_of(judgement, "ordinary")
    assert proof is not None
    lead = f"Confirmed{where}"
    if given and not proof.uses:
        lead = f"The arithmetic holds{where}, given {joined(given)}"
    sentences = [f"{lead}: {proof.description.rstrip('.')}."]
    if proof.is_vouched:
        sentences.append(
            "Python code of the claim's own vouches for this; no rule checks its logic."
        )
    if proof.lemmas:
        lemmas = [
            name + f" ({state})" * (state != "proved") for name, state in proof.lemmas.items()
        ]
        sentences.append(f"It rests on the lemma{'s' * (len(lemmas) > 1)} {joined(lemmas)}.")
    if proof.assumes:
        sentences.append(f"It assumes {joined(proof.assumes)}.")
    if constant := _constant(judgement, ordinary_only, lead=""):
        sentences.append(f"In the sampled tests {constant}.")
    return " ".join(sentences)


def _support(judgement: Judgement, *, ordinary_only: bool) -> str:
    """A reading that fails at a large delta is described at ordinary ones."""
    largest = ORDINARY_DELTA if judgement.verdict == "refuted" else 1
    tails = [test for test in honest_tests(judgement.evidence) if test.delta <= largest]
    passed = _supporting(judgement, largest)
    count = len({test.experiment for test in passed})
    experiments = f"{count} experiment{'s' * (count > 1)} that could have failed"
    sentences = [
        f"Supported {scope(passed)}, by {experiments}{_constant(judgement, ordinary_only)}."
    ]
    sentences += how_it_was_tested(judgement.evidence)
    if passed[0].event == "always":
        searched = any(isinstance(item, PathSearch) for item in judgement.evidence)
        sentences.append(
            f"No run crossed the bound{', and no search for a rare path found one' * searched}, "
            f"but {min(test.runs for test in passed):,} runs{' and a search' * searched} can miss "
            "a rare path."
        )
    left = {t.delta: t for t in tails if all(t.delta != other.delta for other in passed)}
    if idle := [delta for delta, test in left.items() if not test.informative]:
        sentences.append(f"At {deltas_in_words(idle)} the bound is vacuous in this range.")
    sentences += [
        f"At $delta$ = {delta:.10g} the test {why_undecided(test, judgement.evidence)}."
        for delta, test in left.items()
        if test.informative
    ]
    if shrinking := [test for test in tails if test.room_ends_at]:
        test = min(shrinking, key=lambda test: test.room_ends_at or 0)
        sentences.append(
            f"The room is shrinking: on {test.description}{at_deltas([test.delta])} the "
            f"runs gain on the bound like $t^{test.room_shrinks_like:g}$, and at that rate it "
            f"would fail by about t = {test.room_ends_at:,}."
        )
    return " ".join([*sentences, *deep_tests_in_words(judgement.evidence)])


def _constant(judgement: Judgement, ordinary_only: bool, lead: str = "; ") -> str:
    found = passing_constant(judgement, ordinary_only=ordinary_only)
    if found is None or found.constant in (0, found.hardest.constant):
        return ""
    change = would_pass(found.constant, found.hardest)
    reason = ""
    if forced := found.forced:
        reason = f" ({forced.description} needs about that much at $delta$ = {forced.delta:g})"
    return f"{lead}{change}{at_deltas(found.deltas)}{reason}"


def _refutation(judgement: Judgement, has_repair: bool) -> str:
    item = refutation(judgement.evidence)
    if isinstance(item, Counterexample):
        return f"Refuted: {item.replay.observed}, against {item.replay.claimed}."
    if isinstance(item, DeepTailTest | PathSearch):
        return f"Refuted on {finding(item)}."
    if isinstance(item, MomentTest):
        return f"Refuted: {item.violation}. Any certificate from this profile is void."
    if isinstance(item, ForcedConstant):
        return f"Refuted: {item.description} forces the constant {rounded_down(item.forced):g}."
    assert isinstance(item, TailTest)
    # Runs that diverge need more at every horizon, so the constant comes with its horizon.
    constant = _constant(
        judgement, has_repair, f"; {steps_in_words([item])}, ".replace("; , ", "; ")
    )
    # Where a search has refuted one constant, the hardest instance may have escaped it.
    constant *= not is_searched(judgement.evidence)
    return f"Refuted on {finding(item)}{constant}."


def _what_it_would_take(judgement: Judgement) -> str:
    evidence = judgement.evidence
    doubts = sorted(filter(casts_doubt, evidence), key=lambda e: not getattr(e, "setting", None))
    doubts.sort(key=urgency)
    tails = [test for test in honest_tests(evidence) if test.informative]
    for item in [*doubts, *sorted(tails, key=lambda test: (not passes(test), -test.delta))]:
        match item:
            case TailTest():
                return f"{item.description} {scope([item])}, {why_undecided(item, evidence)}"
            case Derivation() if item.setting:
                return item.description
            case DeepTailTest():
                return deep_doubt(item)
            case PathSearch(may_be_rounding=True):
                return (
                    f"it fails on {finding(item)}, but that may be rounding in the step, which an "
                    "extreme draw magnifies; write the step so that nothing cancels"
                )
            case PathSearch():
                return f"it fails on {finding(item)}, but {CANNOT_REFUTE}"
            case ForcedConstant():
                return f"{item.description} forces the constant {rounded_down(item.forced):g}"
            case InequalityTest(is_search=True):
                return item.description
            case InequalityTest(violations=0):
                return f"the cases of '{item.check}' would also pass a false variant of the claim"
        return f"the check '{item.check}' did not pass, and no exact witness is known"
    if any(isinstance(item, MomentTest) for item in evidence):
        return "the next steps would also pass a tenth of each moment, so sharpen the profile"
    if honest_tests(evidence):
        return "on the paths that were drawn, the bound is nowhere below what holds surely"
    return "no check covers the statement"
