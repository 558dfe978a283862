"""Reading a lemma, its refusals, and the exact replay. Expected values are worked out by hand."""

import re
import subprocess
import sys
from fractions import Fraction

import pytest

from tailaudit import InputError, Lemma
from tailaudit.lemmas.exact import replay
from tailaudit.lemmas.numbers import UndecidedError

SUMS = "T integer; T >= 1; g sequence"
MOMENTUM = f"{SUMS}; m[0] = 0; m[t] = b*m[t-1] + g[t]"
DIAGONAL, SHEAR = [["3", "0"], ["0", "-4"]], [["1", "2"], ["0", "1"]]
COIN = {"X": ["0", "4"], "Pr": ["3/4", "1/4"]}


def outcome(statement, given, witness):
    return replay(Lemma(statement, given).problem, witness)


@pytest.mark.parametrize(
    ("term", "given", "witness", "value"),
    [
        ("0.1 + 0.2", "", {}, "3/10"),
        ("-x^2 + 2^-1", "", {"x": "3"}, "-17/2"),
        ("λ² + sqrt(x)", "", {"lambda": "2", "x": "9/4"}, "11/2"),
        ("log2(x) + ceil(y) + max(x, y, 9)", "", {"x": "8", "y": "-1.5"}, "11"),
        ("gamma", "gamma = b^2/c; c = 2*b", {"b": "3"}, "3/2"),
        ("sum(g[t]/t, t, 1, T)", SUMS, {"T": "2", "g": ["1", "3"]}, "5/2"),
        ("sum(t, t, 3, T) + prod(t, t, 3, T)", "T integer", {"T": "1"}, "1"),
        ("sum(sum(s, s, 1, t), t, 1, 3) + factorial(4)", "", {}, "34"),
        ("m[T]", MOMENTUM, {"T": "3", "b": "1/2", "g": ["4", "2", "1"]}, "3"),
        ("f[10]", "f[0] = 0; f[1] = 1; f[n+2] = f[n+1] + f[n]", {}, "55"),
        ("dot(x, y) + norm(x)", "x, y vector", {"x": ["3", "4"], "y": ["1", "-1"]}, "4"),
        ("norm(A) + trace(A + I) + det(A)", "A matrix", {"A": DIAGONAL}, "-7"),
        ("dot(x, inv(A)*x)", "A matrix; x vector", {"A": SHEAR, "x": ["1", "3"]}, "4"),
        (
            "trace(outer(x, x)*transpose(A))",
            "A matrix; x vector",
            {"A": SHEAR, "x": ["1", "3"]},
            "16",
        ),
        ("E(X^2) + Var(X) + Pr(X >= 1)", "X random", COIN, "29/4"),
    ],
)
def test_a_term_has_its_exact_value(term, given, witness, value):
    assert Fraction(str(outcome(f"{term} <= 100", given, witness).left)) == Fraction(value)


@pytest.mark.parametrize(
    ("statement", "given", "witness", "refutes"),
    [
        ("x^2 >= x", "", {"x": "1/2"}, True),
        ("x^2 >= x", "x >= 1", {"x": "1/2"}, False),
        ("x^2 >= x", "x integer", {"x": "1/2"}, False),
        ("x^2 > x", "", {"x": "1"}, True),
        ("0 <= x <= 1", "", {"x": "2"}, True),
        ("a*b <= 0", "a, b > 0", {"a": "-1", "b": "-1"}, False),
        ("1/x <= 0", "", {"x": "0"}, False),
        ("x <= 0", "log(x - 2) < 5", {"x": "1"}, False),
        ("exp(x) <= 1 + x", "", {"x": "1e-100"}, True),
        ("g[1] + g[2] <= 2", "g sequence; g[t] <= 1", {"g": ["1", "2"]}, False),
        ("g[1] + g[2] <= 2", "g sequence; g[t] <= t", {"g": ["1", "2"]}, True),
        # These conditions force a[1] <= 1, which a witness of one term would hide.
        ("a[1] <= 1", "a sequence; a[t] >= 0; a[t+1] <= a[t] - a[t]^2", {"a": ["2"]}, False),
        ("trace(A) >= 0", "A symmetric", {"A": DIAGONAL}, True),
        ("trace(A) >= 0", "A psd", {"A": DIAGONAL}, False),
        ("trace(A) <= 0", "A symmetric", {"A": SHEAR}, False),
        ("A <= 2*I", "A symmetric", {"A": DIAGONAL}, True),
        ("A <= 3*I", "A symmetric", {"A": DIAGONAL}, False),
        ("E(X^2) <= E(X)", "X random", COIN, True),
        ("E(X^2) <= E(X)", "X random; 0 <= X <= 1", COIN, False),
        ("E(X^2) <= E(X)", "X random", COIN | {"Pr": ["1", "1"]}, False),
    ],
)
def test_a_witness_refutes_only_if_it_meets_every_hypothesis(statement, given, witness, refutes):
    assert outcome(statement, given, witness).refutes == refutes


def test_intervals_never_refute_an_identity():
    with pytest.raises(UndecidedError):
        outcome("exp(log(x)) < x", "", {"x": "3"})


@pytest.mark.parametrize("witness", [{}, {"x": "1", "y": "1"}, {"x": 0.5}, {"x": "1/0"}, {"x": []}])
def test_a_malformed_witness_is_refused(witness):
    with pytest.raises(ValueError):
        outcome("x^2 >= x", "", witness)


@pytest.mark.parametrize(
    ("statement", "given", "message"),
    [
        ("x + 1", "", "compares nothing"),
        ("2x <= 1", "", "at '2x <= 1', write each product with *"),
        ("(x <= 1", "", "check the brackets"),
        ("|x| <= 1", "", "write abs(x)"),
        ("f(x) <= 1", "", "'f' is not a function"),
        ("__import__('os') <= 1", "", "this sign has no meaning"),
        ("x.real <= 1", "", "is not allowed"),
        ("x <= 1 or x >= 1", "", "state each case as a lemma"),
        ("sum(t, 1, T) <= 1", "", "sum(term, s, 1, T)"),
        ("sum(t, t, 1, T) <= 1", "", "add 'T integer'"),
        ("g[1] <= 1", "", "'g sequence'"),
        ("g <= 1", "g sequence", "needs a subscript"),
        ("g[T] <= 1", f"{SUMS}; g[T] <= 2", "rename the subscript"),
        ("x <= y", "x, y vector", "compares vectors"),
        ("x + 1 == x", "x vector", "mixes a vector and a number"),
        ("norm(x) <= 1", "", "'x, y vector'"),
        ("E(X) <= 1", "", "'X random'"),
        ("x <= 1", "x natural", "is no declaration"),
        ("x <= 1", "x integer; x vector", "declared twice"),
        ("x <= 1", "x = y; y = x + 1", "uses itself"),
        ("e <= 1", "e > 0", "is the constant"),
        ("m[1] <= 1", "m[t] = m[t+1]", "earlier terms only"),
        ("x <= " + "1 + " * 600 + "1", "", "longer than"),
        ("-" * 150 + "x <= 1", "", "nested more than"),
        ("a30 <= 1", [f"a{i + 1} = a{i}*a{i}" for i in range(30)], "once written out"),
        ("x <= 1", ["x > 0"] * 61, "at most 60 lines"),
        ("x <= 1", [1], "given must be a text"),
        (None, "", "one text in quotes"),
    ],
)
def test_a_mistake_gets_one_line_at_once(statement, given, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        Lemma(statement, given)
    assert "\n" not in str(error.value)


def test_a_step_is_read_with_its_lemma():
    with pytest.raises(InputError, match="'y <'"):
        Lemma("x <= 1", uses=["y <"])
    with pytest.raises(InputError, match="uses must list"):
        Lemma("x <= 1", uses=[1])
    first, second = Lemma("x <= 3", "x <= 0", uses=["x <= 1", "x <= 2"]).steps
    assert (second.given, second.steps) == (("x <= 0",), (first,))


def test_lemmas_that_read_alike_are_equal():
    assert len({Lemma("x  <= y", "x < 0; y > 0"), Lemma("x <= y", ["x < 0", "y > 0"])}) == 1


def test_stating_a_lemma_imports_neither_the_prover_nor_the_search():
    code = "import sys, tailaudit as t; t.Lemma('x <= 1'); print({'z3', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
