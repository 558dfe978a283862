"""Which instance refutes a claim or comes closest, and what runs say of a bound on the mean."""

from collections.abc import Iterator, Sequence
from typing import Any

from tailaudit.audit.advice import why_undecided
from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import (
    Counterexample,
    DeepTailTest,
    Evidence,
    MeanTest,
    Search,
    TailTest,
)
from tailaudit.audit.result import FailingInstance, Judgement
from tailaudit.audit.scope import at_deltas, scope
from tailaudit.audit.verdict import passes, refutes, without_controls


def refutation(evidence: Sequence[Evidence]) -> Evidence | None:
    """The refutation to quote: sampled before split, at the least delta, and then the clearest."""

    def rank(item: Evidence) -> tuple[bool, float, float]:
        is_found = isinstance(item, TailTest | MeanTest) and item.parameters is not None
        clarity = getattr(item, "lower", 0) if is_found else 0
        return isinstance(item, DeepTailTest), getattr(item, "delta", None) or 1, -clarity

    return min(filter(refutes, evidence), key=rank, default=None)


def finding(test: TailTest | MeanTest | DeepTailTest) -> str:
    """A sampled test's instance, and what its runs did."""
    if isinstance(test, MeanTest):
        return f"{test.description} {scope([test])}: over {test.runs:,} runs, {test.worst_step}"
    if isinstance(test, DeepTailTest):
        chance = rounded_down(test.lower, 2)
        return f"{test.description}: the chance of crossing the bound is at least {chance:g}"
    at_least = "at least " * (test.possible_violations > test.violations)
    step = test.horizon if test.first_step == test.horizon else test.step
    when = f"at t = {step:,}" if step else f"by t = {test.horizon:,}"
    return (
        f"{test.description}{at_deltas([test.delta])}: {at_least}{test.violations:,} of "
        f"{test.runs:,} runs cross the bound {when}"
    )


def would_pass(constant: float, test: TailTest | MeanTest) -> str:
    """A clause on a constant other than the one that was tested."""
    if test.constant == 1 and not test.constant_name:
        return f"the bound times {constant:g} would pass"
    lead = f"{test.constant_name} =" if test.constant_name else "the constant"
    return f"{lead} {constant:g} would pass in place of {test.constant:g}"


def counterexample(evidence: Sequence[Evidence]) -> FailingInstance | None:
    item = refutation(evidence)
    if not isinstance(item, Counterexample | TailTest | MeanTest | DeepTailTest):
        return None
    fields: dict[str, Any] = item.model_dump()
    horizon = fields.get("horizon")
    if isinstance(item, DeepTailTest) and horizon is None:
        horizon = max((e.horizon for e in evidence if isinstance(e, TailTest)), default=None)
    step = item.step if isinstance(item, DeepTailTest) else fields.get("first_failure")
    return FailingInstance(
        parameters=fields["parameters"] or {},
        T=horizon,
        delta=item.delta or None,
        step=step or horizon,
    )


def is_searched(evidence: Sequence[Evidence]) -> bool:
    return any(isinstance(item, Search) and item.is_searched for item in evidence)


def sampled_scope(evidence: Sequence[Evidence]) -> str:
    tests = without_controls(evidence)
    return f"Sampled {scope(tests)}." if tests else ""


def about_instances(judgement: Judgement) -> Iterator[str]:
    """Sentences on a study's counterexample or hardest instance, and on what was searched."""
    evidence = judgement.evidence
    if (search := next((e for e in evidence if isinstance(e, Search)), None)) is None:
        return
    item = refutation(evidence)
    if isinstance(item, TailTest):
        if item.first_step < item.horizon:
            yield f"The runs first refute it at t = {item.first_failure:,} of T = {item.horizon:,}."
        if item.worst_run:
            yield f"In the worst run, {item.worst_run}."
    tests = without_controls(evidence)
    if item is None and tests and _forced(hardest := max(tests, key=_forced)) > 0:
        lead = f"The hardest instance is {hardest.description}, which" * bool(search.description)
        forced = f"{rounded_down(_forced(hardest)):g}"
        name = hardest.constant_name or "the constant"
        change = f"forces {name} above {forced}"
        if hardest.constant == 1 and not hardest.constant_name:
            change = f"needs more than {forced} times the bound"
        yield f"{lead or 'The sample'} {change} {scope([hardest])}."
    if search.is_searched:
        yield (
            f"A search over {search.description} tried {search.tried:,} instances, and its "
            "hardest were tested on fresh runs."
        )
    elif search.description and item is None:
        yield f"The instances tested have {search.description}."


def account_of_means(evidence: Sequence[Evidence], verdict: str) -> str:
    tests = [test for test in without_controls(evidence) if isinstance(test, MeanTest)]
    passing = _passing(tests)
    if isinstance(item := refutation(evidence), MeanTest):
        passing *= not is_searched(evidence)
        first = f" The runs first refute it at t = {item.first_failure:,}."
        first *= item.first_step < item.horizon
        return f"Refuted on {finding(item)}{passing}.{first}"
    if verdict == "vacuous":
        return f"Vacuous {scope(tests)}: the bound is nowhere below what holds surely."
    if verdict == "supported":
        each = " of each instance" * (len({test.description for test in tests}) > 1)
        return f"Supported {scope(tests)}, by {tests[0].runs:,} runs{each}{passing}."
    test = max(tests, key=lambda test: (not passes(test), test.estimate))
    return f"Inconclusive: {test.description} {scope([test])}, {why_undecided(test, evidence)}."


def _passing(tests: Sequence[MeanTest]) -> str:
    if any(test.upper is None for test in tests):
        return ""
    constant, claimed = rounded_up(max(test.upper or 0 for test in tests)), tests[0].constant
    if constant <= 0 or (all(map(passes, tests)) and constant >= claimed):
        return ""
    return f"; {would_pass(constant, tests[0])}"


def _forced(test: TailTest | MeanTest) -> float:
    return test.lower if isinstance(test, MeanTest) else test.forced or 0
