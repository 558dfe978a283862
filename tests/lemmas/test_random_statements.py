"""Seeded random statements, each also evaluated by Python itself in fractions or to 200 digits.

A witness must fail there. What is proved must hold, and be defined, at every point of a grid.
"""

import random
import re
from fractions import Fraction
from itertools import product

import mpmath
import pytest

from tailaudit import Lemma
from tailaudit.lemmas.prover import prove as proving
from tailaudit.lemmas.search.hunt import search

GRID = [Fraction(text) for text in ("-3", "-1", "-1/2", "0", "1/10", "1/2", "1", "2", "7")]
FORMS = [
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})", "({})^2", "abs({})", "min({}, {})"),
    *("max({}, {})", "sqrt({})", "log({})", "exp({})", "floor({})"),
]
CONDITIONS = ["x > 0", "x >= 1", "0 <= y <= 1", "y > 0", "x <= y", "x*y >= 1", "x + y < 1"]


def term(rng, depth, leaves):
    if not depth or rng.random() < 0.15:
        return rng.choice(leaves)
    return rng.choice(FORMS).format(*(term(rng, depth - 1, leaves) for _ in range(2)))


def statement(rng):
    """Two sides that share a part, so that many statements are true or nearly so."""
    if has_sum := rng.random() < 0.3:
        summand = term(rng, 1, ["k", "k", "x", "1"])
        shared, leaves = f"sum({summand}, k, 1, n)", ["n", "n", "x", "1"]
    else:
        shared, leaves = term(rng, 1, ["x", "y"]), ["x", "y", "1", "2"]
    sides = [term(rng, rng.choice([1, 2]), [shared, shared, *leaves]) for _ in range(2)]
    given = rng.sample(CONDITIONS, rng.choice([1, 2, 3])) + ["n >= 1"] * has_sum
    return f" {rng.choice(['<=', '<=', '<=', '<', '=='])} ".join(sides), given, has_sum


def real(function, is_allowed):
    def evaluate(x):
        if not is_allowed(x):
            raise ZeroDivisionError
        found = function(mpmath.mpf(x.numerator) / x.denominator)
        return Fraction(*mpmath.libmp.to_rational(found._mpf_))

    return evaluate


def bounded(x):
    if abs(x) > 2000:
        raise OverflowError
    return True


NAMES = {
    "Fraction": Fraction,
    "floor": lambda x: Fraction(x.__floor__()),
    "sqrt": real(mpmath.sqrt, lambda x: x >= 0),
    "log": real(mpmath.log, lambda x: x > 0),
    "exp": real(mpmath.exp, bounded),
    "total": lambda f, n: sum((f(Fraction(k)) for k in range(1, int(n) + 1)), Fraction(0)),
}


def value(text, point):
    text = re.sub(r"sum\((.*?), k, 1, n\)", r"total(lambda k: \1, n)", text)
    code = re.sub(r"(?<!\^)\b\d+\b", r"Fraction(\g<0>)", text).replace("^", "**")
    with mpmath.workdps(200):
        return eval(code, NAMES | point)


def holds(text, point):
    """None where rounding could decide it."""
    left, sign, right = re.split(" (<=|<|==) ", text)
    try:
        a, b = value(left, point), value(right, point)
    except OverflowError:
        return None
    if re.search("sqrt|log|exp", text) and abs(a - b) <= Fraction(1, 10**150) * (1 + abs(a)):
        return None
    return {"<=": a <= b, "<": a < b, "==": a == b}[sign]


def outcome(seed):
    text, given, has_sum = statement(random.Random(seed))
    problem = Lemma(text, given + ["n integer"] * has_sum).problem
    witness = search(problem, thorough=False).witness
    if witness is not None:
        point = {name: Fraction(number) for name, number in witness.items()}
        assert all(value(line, point) for line in given), (text, given, witness)
        assert not holds(text, point), (text, given, witness)
    if not proving.prove(problem).is_proved:
        return "open" if witness is None else "refuted"
    assert witness is None, (text, given, witness)
    for x, y, n in product(GRID, GRID, (1, 2, 5) if has_sum else (1,)):
        point = {"x": x, "y": y, "n": Fraction(n)}
        if all(value(line, point) for line in given):
            assert holds(text, point) is not False, (text, given, point)
    return "proved"


@pytest.mark.parametrize("batch", range(2))
def test_no_random_statement_gets_a_wrong_verdict(monkeypatch, batch):
    monkeypatch.setattr(proving, "BUDGET", 200_000)
    outcomes = [outcome(seed) for seed in range(40 * batch, 40 * (batch + 1))]
    assert outcomes.count("proved") >= 3 and outcomes.count("refuted") >= 10
