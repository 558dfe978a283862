"""Each operation's enclosures, against values and derivatives in high precision."""

import mpmath
import numpy as np
import pytest

from tailaudit.proofs.traced.intervals import Ends, Jet, on_jets
from tailaudit.proofs.traced.tape import BINARY, IN_FLOATS

EXACT = {
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x / y,
    "mod": lambda x, y: x - y * mpmath.floor(x / y),
    "floordiv": lambda x, y: mpmath.floor(x / y),
    "pow": lambda x, y: x**y,
    "min": min,
    "max": max,
    "neg": lambda x: -x,
    "abs": abs,
    "log2": lambda x: mpmath.log(x, 2),
    "ndtr": mpmath.ncdf,
}
CASES = [(name, None) for name in IN_FLOATS] + [("pow", n) for n in (-3, -0.5, 0, 1, 2, 3, 2.5)]


def holds(ends, index, value):
    low, high = (float(np.broadcast_to(end, 60)[index]) for end in (ends.low, ends.high))
    return not (value < low or value > high)


@pytest.mark.parametrize(("operation", "exponent"), CASES)
def test_values_slopes_and_bends_are_enclosed(operation, exponent):
    rng, exact = np.random.default_rng(0), EXACT.get(operation) or getattr(mpmath, operation)
    low = rng.uniform(-2, 3, 60)
    high = low + rng.choice([0, 1e-6, 0.1, 1], 60)
    x = Jet(Ends(low, high), {-1: Ends.of(1)})

    def inner(z):  # Both operands bend, so that the chain rule is needed whole.
        return z * z / 4 + z, (1 - z * z / 2) if exponent is None else exponent

    first = on_jets("add", on_jets("div", on_jets("mul", x, x), 4.0), x)
    second = on_jets("sub", 1.0, on_jets("div", on_jets("pow", x, 2.0), 2.0))
    operands = [first, second if exponent is None else float(exponent)][: 1 + (operation in BINARY)]
    with np.errstate(all="ignore"), mpmath.workdps(60):
        jet, zero = on_jets(operation, *operands), Ends.of(0)
        defined = np.flatnonzero(np.isfinite(width := jet.value.width + 0 * low))
        assert len(defined) > 15
        for index in defined:
            for share in (0, 0.37, 1):
                z = low[index] + share * (mpmath.mpf(high[index]) - low[index])
                found = mpmath.diffs(lambda z: exact(*inner(z)[: len(operands)]), z, 2)
                own = jet.value, jet.slopes.get(-1, zero), jet.bends.get(-1, zero)
                for order, (ends, value) in enumerate(zip(own, found, strict=True)):
                    assert holds(ends, index, mpmath.chop(value, 1e-40)), (order, z)
        points = defined[low[defined] == high[defined]]
        assert width[points].max() < 1e-6


@pytest.mark.parametrize(
    ("operation", "other"), [("sqrt", ()), ("log", ()), ("pow", (0.5,)), ("pow", (-1.0,))]
)
def test_a_box_on_part_of_which_it_is_undefined_is_unknown(operation, other):
    with np.errstate(all="ignore"):
        found = on_jets(operation, Jet(Ends(np.array([-1.0]), np.array([1.0]))), *other)
        capped = on_jets("min", on_jets("abs", found), 1.0).value
    assert np.isnan(capped.low) and np.isnan(capped.high)
