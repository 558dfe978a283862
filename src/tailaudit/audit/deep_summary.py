"""What the tests at deep deltas found, and what they left untested."""

from collections.abc import Iterator, Sequence

from tailaudit.audit.advice import CANNOT_REFUTE
from tailaudit.audit.evidence import DeepTailTest, Evidence
from tailaudit.audit.scope import deltas_in_words, honest_tests, joined
from tailaudit.audit.verdict import casts_doubt
from tailaudit.tails.tally import AT_ONCE

_METHODS = {
    "splitting": "Splitting",
    "forcing": "Forcing one draw to an extreme",
    "extrapolation": "Extrapolating the power-law tail of the steps",
}


def deep_tests_in_words(evidence: Sequence[Evidence]) -> Iterator[str]:
    """A sentence for each method that found no failure, and for each that could not tell."""
    deep = [e for e in evidence if isinstance(e, DeepTailTest) and e.informative]
    doubted = {(e.method, e.delta) for e in deep if casts_doubt(e)}
    for method, how in _METHODS.items():
        own = [e for e in deep if e.method == method and (method, e.delta) not in doubted]
        if clear := [e for e in own if not e.failure]:
            deltas = deltas_in_words([e.delta for e in clear])
            yield f"{how} found no failure at {deltas}{_where(clear, evidence)}."
    if failed := [e.delta for e in deep if e.failure and e.method == "splitting"]:
        yield (
            f"At {deltas_in_words(failed)} splitting collapsed or never reached the bound, which "
            "leaves deeper deltas untested."
        )
    if unsettled := [e for e in deep if e.failure and e.method == "forcing"]:
        deltas = deltas_in_words([e.delta for e in unsettled])
        yield f"At {deltas} heavy tails are untested: {unsettled[0].failure}."


def deep_doubt(test: DeepTailTest) -> str:
    """A clause about an estimate that is above delta, and refutes nothing."""
    if test.estimate is None:
        return f"{test.description} gives no estimate, since {test.failure}"
    found = f"{test.description} gives about {test.estimate:.2g}"
    if test.method == "extrapolation":
        return f"{found}, so the bound fails unless that tail ends beyond the steps that were seen"
    if not test.can_refute:
        return f"{found}, but {CANNOT_REFUTE}"
    return f"{found}; more runs would decide"


def _where(tests: Sequence[DeepTailTest], evidence: Sequence[Evidence]) -> str:
    sampled, where = honest_tests(evidence)[0], ""
    if sampled.event not in AT_ONCE and not sampled.is_one_shot:
        steps = sorted({test.horizon or sampled.horizon for test in tests})
        where = f", at t = {joined([f'{step:,}' for step in steps])}"
        if early := set.intersection(*(set(test.earlier_steps) for test in tests)):
            more = f"{len(early)} earlier steps from " * (len(early) > 1)
            where += f" and at {more}t = {min(early):,}"
    return where + ", on one instance for each" * any(test.parameters for test in tests)
