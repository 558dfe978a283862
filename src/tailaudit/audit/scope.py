"""Which deltas and steps a set of sampled tests covers, in words."""

from collections.abc import Iterable, Mapping, Sequence

from tailaudit.audit.evidence import Evidence, MeanTest, TailTest

_MOST_LISTED = 6


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def deltas_in_words(deltas: Iterable[float]) -> str:
    return "$delta$ = " + joined([f"{delta:.10g}" for delta in sorted(set(deltas))])


def at_deltas(deltas: Iterable[float | None]) -> str:
    """As in " at delta = 0.1". A test of a claim that names no delta has 0 or None for it."""
    named = [delta for delta in deltas if delta]
    return f" at {deltas_in_words(named)}" * bool(named)


def horizons_in_words(horizons: Iterable[int]) -> str:
    return "T = " + joined([f"{horizon:,}" for horizon in sorted(set(horizons))])


def parameters_in_words(parameters: Mapping[str, object]) -> str:
    """As in "G = 2, d = 8"."""
    return ", ".join(f"{name} = {value_in_words(value)}" for name, value in parameters.items())


def value_in_words(value: object) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(value_in_words, value))})"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def steps_in_words(tests: Sequence[TailTest | MeanTest]) -> str:
    """Nothing for a one-shot claim."""
    if all(test.is_one_shot for test in tests):
        return ""
    shortest, longest = (end(test.horizon for test in tests) for end in (min, max))
    horizon = f"t = {longest:,}"
    if shortest < longest:
        horizon = f"horizons of {shortest:,} to {longest:,}"
        is_few = len({test.horizon for test in tests}) <= _MOST_LISTED
        if is_few and all(test.parameters is not None for test in tests):
            horizon = horizons_in_words(test.horizon for test in tests)
    if tests[0].stop:
        return f"where each run stops, up to {horizon}"
    if all(test.first_step == test.horizon for test in tests):
        return f"at {horizon}"
    first = min(test.first_step for test in tests)
    return f"from t = {first:,} " * (first > 1) + f"up to {horizon}"


def scope(tests: Sequence[TailTest | MeanTest]) -> str:
    deltas = [test.delta for test in tests if test.delta]
    parts = filter(None, [at_deltas(deltas).strip(), steps_in_words(tests)])
    return ", ".join(parts) or ("in the mean" if tests[0].kind == "mean" else "on the runs drawn")


def honest_tests(evidence: Sequence[Evidence]) -> list[TailTest]:
    """The sampled tests, without their controls."""
    return [item for item in evidence if isinstance(item, TailTest) and not item.is_control]
