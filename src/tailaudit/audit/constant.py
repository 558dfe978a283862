"""The leading constant that would pass: the least that no evidence speaks against."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from tailaudit.audit.evidence import (
    ADVERSARY,
    Counterexample,
    DeepTailTest,
    ForcedConstant,
    MeanTest,
    TailTest,
)
from tailaudit.audit.result import Judgement
from tailaudit.audit.scope import honest_tests
from tailaudit.audit.verdict import ORDINARY_DELTA, casts_doubt, refutes
from tailaudit.tails.limits import ROUNDING


@dataclass(frozen=True)
class Passing:
    """Every sampled test at `deltas` passes with `constant`, and `hardest` needs the most.

    `forced` is the instance that raised the constant above what the samples need, if one did.
    """

    constant: float
    deltas: list[float]
    hardest: TailTest
    forced: ForcedConstant | None


def passing_constant(judgement: Judgement, *, ordinary_only: bool) -> Passing | None:
    """None unless some constant passes a test that could have failed.

    Runs on which the claimed bound is vacuous count too: a smaller bound would have to pass them.
    """
    largest = ORDINARY_DELTA if ordinary_only else 1
    evidence = [e for e in judgement.evidence if (getattr(e, "delta", None) or 0) <= largest]
    if any(refutes(e) for e in evidence if e.check.startswith(ADVERSARY) or e.kind == "path"):
        return None  # Another constant would meet another adversary, or another path.
    tails = honest_tests(evidence)
    unpassed = {test.delta for test in tails if test.smallest_constant is None}
    tests = [test for test in tails if test.delta not in unpassed]
    if not any(test.informative for test in tests):
        return None
    hardest = max(tests, key=lambda test: test.smallest_constant or 0)
    deep = [e.smallest_constant or 0 for e in evidence if isinstance(e, DeepTailTest)]
    needed = max([hardest.smallest_constant or 0, *deep])
    harder = [e for e in evidence if isinstance(e, ForcedConstant) and e.highest > needed]
    forced = max(harder, key=lambda item: item.highest, default=None)
    constant = rounded_up(forced.highest if forced else needed)

    if any(refutes(e) or casts_doubt(e) for e in evidence if not isinstance(e, Counterexample)):
        if constant <= hardest.constant:
            return None
    elif (hardest.smallest_constant or 0) <= hardest.constant:
        constant = min(constant, hardest.constant)  # The claimed constant did pass.
    return Passing(constant, sorted({test.delta for test in tests}), hardest, forced)


def typed_passing(test: TailTest | MeanTest, constant: float) -> float:
    """A rounded constant that passes, as the formula has it."""
    if not test.is_inverted or constant == test.constant:
        return test.as_typed(constant)
    return rounded_down(test.as_typed(constant))


def rounded_up(factor: float, digits: int = 3) -> float:
    """So far up that a run which needs exactly `factor` is below the bound beyond doubt."""
    upwards = Context(prec=digits, rounding=ROUND_CEILING)
    return float(upwards.create_decimal_from_float(factor * (1 + 2 * ROUNDING)))


def rounded_down(value: float, digits: int = 3) -> float:
    """For a figure that must not be overstated, such as a forced constant."""
    return float(Context(prec=digits, rounding=ROUND_FLOOR).create_decimal(repr(value)))
