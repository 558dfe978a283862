"""Which instance refutes a claim or comes closest, and what runs say of a bound on the mean."""

from collections.abc import Iterator, Sequence
from typing import Any

from tailaudit.audit.advice import IN_CODE, false_variant, urgency, why_undecided
from tailaudit.audit.constant import rounded_down, rounded_up, typed_passing
from tailaudit.audit.evidence import (
    Counterexample,
    DeepTailTest,
    Evidence,
    MeanTest,
    PathSearch,
    Search,
    TailTest,
)
from tailaudit.audit.result import FailingInstance, Judgement
from tailaudit.audit.scope import at_deltas, scope
from tailaudit.audit.verdict import (
    catching_half,
    controls_of,
    forced,
    passes,
    refutes,
    without_controls,
)


def refutation(evidence: Sequence[Evidence]) -> Evidence | None:
    """The refutation to quote: sampled before split, at the least delta, and then the clearest."""

    def rank(item: Evidence) -> tuple[bool, float, float]:
        is_found = isinstance(item, TailTest | MeanTest) and item.parameters is not None
        clarity = getattr(item, "lower", 0) if is_found else 0
        return (
            isinstance(item, DeepTailTest | PathSearch),
            getattr(item, "delta", None) or 1,
            -clarity,
        )

    return min(filter(refutes, evidence), key=rank, default=None)


def finding(test: TailTest | MeanTest | DeepTailTest | PathSearch) -> str:
    """A sampled test's instance, and what its runs did."""
    if isinstance(test, MeanTest):
        how = "by its exact law" if test.is_exact else f"over {test.runs:,} runs"
        return f"{test.description} {scope([test])}: {how}, {test.worst_step}"
    if isinstance(test, DeepTailTest):
        chance = rounded_down(test.lower, 2)
        return f"{test.description}: the chance of crossing the bound is at least {chance:g}"
    where = test.description + at_deltas([test.delta])
    if isinstance(test, PathSearch):
        return f"{where}: on a rare path that a search found, {test.crossing}"
    step = test.horizon if test.first_step == test.horizon else test.step
    when = f" at t = {step:,}" if step else f" by t = {test.exact_to or test.horizon:,}"
    if test.stop:
        when = " where they stop"
        if test.is_count and test.unstopped:
            when += ", or are past it at the horizon, with a count that is taken never to fall"
    when *= not test.is_one_shot
    if test.is_exact:
        return f"{where}: by its exact law, the bound is crossed{when} with chance {test.lower:.6g}"
    at_least = "at least " * (test.possible_violations > test.violations)
    return f"{where}: {at_least}{test.violations:,} of {test.runs:,} runs cross the bound{when}"


def how_it_was_tested(evidence: Sequence[Evidence]) -> Iterator[str]:
    """For a supported claim: what stood in for a control, and what settled its doubts."""
    tests = without_controls(evidence)
    for test in (t for t in tests if not controls_of(t, evidence) and catching_half(t, evidence)):
        yield f"The same runs refute {false_variant(test)}, so the test could have failed."
        break
    if climbed := [test.runs for test in tests if test.rung and passes(test)]:
        yield f"It took up to {max(climbed):,} runs to decide."
    if exact := [test.exact_to for test in tests if test.exact_to and passes(test)]:
        steps = f" up to t = {max(exact):,}" * (not tests[0].is_one_shot)
        yield f"Where the runs left doubt, the exact law{steps} settled it."
    if tests and tests[0].is_count and any(test.unstopped for test in tests):
        yield "The quantity is taken to be a count, which cannot fall before its run stops."


def would_pass(constant: float, test: TailTest | MeanTest) -> str:
    """A clause on a constant other than the one that was tested."""
    constant = typed_passing(test, constant)
    if test.constant == 1 and not test.constant_name:
        return f"the bound times {constant:g} would pass"
    lead = f"{test.constant_name} =" if test.constant_name else "the constant"
    return f"{lead} {constant:g} would pass in place of {test.as_typed(test.constant):g}"


def counterexample(evidence: Sequence[Evidence]) -> FailingInstance | None:
    item = refutation(evidence)
    if not isinstance(item, Counterexample | TailTest | MeanTest | DeepTailTest | PathSearch):
        return None
    fields: dict[str, Any] = item.model_dump()
    horizon = fields.get("horizon")
    if isinstance(item, DeepTailTest) and horizon is None:
        horizon = max((e.horizon for e in evidence if isinstance(e, TailTest)), default=None)
    step = item.step if isinstance(item, DeepTailTest | PathSearch) else fields.get("first_failure")
    return FailingInstance(
        parameters=fields["parameters"] or {},
        T=horizon,
        delta=item.delta or None,
        step=None if fields.get("stop") else step or horizon,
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
        if item.first_step < item.horizon and not item.is_exact:
            yield f"The runs first refute it at t = {item.first_failure:,} of T = {item.horizon:,}."
        if item.worst_run:
            yield f"In the worst run, {item.worst_run}."
    tests = without_controls(evidence)
    if item is None and tests and forced(hardest := max(tests, key=forced)) > 0:
        lead = f"The hardest instance is {hardest.description}, which" * bool(search.description)
        limit, more, above = rounded_down(forced(hardest)), "more", "above"
        if hardest.is_inverted:
            limit, more, above = rounded_up(hardest.as_typed(forced(hardest))), "less", "below"
        change = f"forces {hardest.constant_name or 'the constant'} {above} {limit:g}"
        if hardest.constant == 1 and not hardest.constant_name:
            change = f"needs {more} than {limit:g} times the bound"
        yield f"{lead or 'The sample'} {change} {scope([hardest])}."
    if search.is_searched:
        yield (
            f"A search over {search.description} tried {search.tried:,} instances, and its "
            "hardest were tested on fresh runs."
        )
    elif search.description and item is None:
        yield f"The instances tested have {search.description}."


def account_of_means(evidence: Sequence[Evidence], verdict: str, way: str = IN_CODE) -> str:
    tests = [test for test in without_controls(evidence) if isinstance(test, MeanTest)]
    passing = _passing(tests)
    if isinstance(item := refutation(evidence), MeanTest):
        passing *= not is_searched(evidence)
        first = f" The runs first refute it at t = {item.first_failure:,}."
        first *= item.first_step < item.horizon and not item.is_exact
        return f"Refuted on {finding(item)}{passing}.{first}"
    if verdict == "vacuous":
        return f"Vacuous {scope(tests)}: the bound says no more than what holds surely."
    if verdict == "supported":
        each = " of each instance" * (len({test.description for test in tests}) > 1)
        lead = f"Supported {scope(tests)}, by {min(t.runs for t in tests):,} runs{each}{passing}."
        return " ".join([lead, *how_it_was_tested(evidence)])
    test = min(tests, key=lambda test: (passes(test), urgency(test), -test.estimate))
    why = why_undecided(test, evidence, way)
    return f"Inconclusive: {test.description} {scope([test])}, {why}."


def _passing(tests: Sequence[MeanTest]) -> str:
    if any(test.upper is None for test in tests):
        return ""
    constant, claimed = rounded_up(max(test.upper or 0 for test in tests)), tests[0].constant
    if constant <= 0 or (all(map(passes, tests)) and constant >= claimed):
        return ""
    return f"; {would_pass(constant, tests[0])}"
