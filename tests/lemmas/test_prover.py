"""The prover by itself, since a search would hide a false proof behind its witness.

Each true lemma has a false twin, whose counterexample is replayed, so the label needs no trust.
"""

import pytest

from tailaudit import Lemma
from tailaudit.lemmas.exact import replay
from tailaudit.lemmas.prover import prove as proving
from tailaudit.lemmas.prover import smt

T = "T integer; T >= 1; "
EMA = T + "g sequence; 0 < b < 1; m[0] = 0; m[t] = b*m[t-1] + (1 - b)*g[t]; "


def proof(statement, given="", *used):
    return proving.prove(Lemma(statement, given).problem, [lemma.problem for lemma in used])


@pytest.fixture
def brief(monkeypatch):
    """Enough for each true twin below, so a false one is tried as hard as that."""
    monkeypatch.setattr(proving, "BUDGET", 1_500_000)


# A statement with a place for a true and a false piece, what is given, and where the false fails.
TWINS = [
    ("a*b <= a^2/(2*c) + c*b^2/{}", "2", "3", "c > 0", {"a": "1", "b": "1", "c": "1"}),
    ("x^2 {} 0", ">=", ">", "", {"x": "0"}),
    ("n^2 >= {}", "n", "2*n", "n integer", {"n": "1"}),
    ("sqrt(a + b) <= sqrt(a) + {}", "sqrt(b)", "b", "a, b >= 0", {"a": "0", "b": "1/4"}),
    ("ceil(x) {} x + 1", "<", "==", "", {"x": "0"}),
    ("x <= {}*log(1 + x)", "2", "1.99", "0 <= x <= 5/2", {"x": "5/2"}),
    ("x*log(1/x) <= {}", "1/e", "0.3678", "x > 0", {"x": "0.368"}),
    ("log(a*b) == log(a) + {}", "log(b)", "b - 1", "a, b > 0", {"a": "1", "b": "2"}),
    ("(1 + x)^r >= 1 + r*x{}", "", " + r*x^2", "x > -1; r >= 1", {"x": "1", "r": "1"}),
    ("cosh(x) <= exp(x^2/{})", "2", "2.1", "", {"x": "0.1"}),
    ("log(1 - p + p*exp(u)) <= p*u + u^2/{}", "8", "9", "0 <= p <= 1", {"p": "1/2", "u": "0.1"}),
    ("log(exp(a) + exp(b)) <= max(a, b) + {}", "log(2)", "0.69", "", {"a": "0", "b": "0"}),
    ("sum(1/s, s, 1, T) <= {} + log(T)", "1", "0.99", T, {"T": "1"}),
    ("sum(1/s^2, s, 1, T) <= {}", "2", "1.6", T, {"T": "30"}),
    ("sum(q^s, s, 1, T) <= {}/(1 - q)", "q", "q^2", T + "0 < q < 1", {"T": "2", "q": "1/2"}),
    ("prod(1 - 2/s, s, 3, T + 1) == {}/(T*(T + 1))", "2", "1", T, {"T": "1"}),
    ("sum(1, s, 1, n) == {}", "max(n, 0)", "n", "n integer", {"n": "-1"}),
    (
        "sum(a[t]/sqrt(sum(a[s], s, 1, t)), t, 1, T) <= {}*sqrt(sum(a[t], t, 1, T))",
        *("2", "1.2", T + "a sequence; a[t] > 0", {"T": "2", "a": ["1", "1"]}),
    ),
    (
        "sum(a[t] - a[t+1], t, 1, T) <= a[{}]",
        *("1", "2", T + "a sequence; a[t] >= 0", {"T": "1", "a": ["1", "0"]}),
    ),
    (
        "sum((a[t] - a[t+1])/h[t], t, 1, T) <= 1/h[{}]",
        *("T", "1", T + "a, h sequence; 0 <= a[t] <= 1; 0 < h[t+1] <= h[t]"),
        {"T": "2", "a": ["1", "1", "0", "0", "0"], "h": ["2", "1", "1", "1", "1"]},
    ),
    (
        "abs(m[T]) <= 1 - b^{}",
        "T",
        "(T - 1)",
        EMA + "abs(g[t]) <= 1",
        {"T": "1", "b": "1/2", "g": ["1"]},
    ),
    (
        "m[T] == (1 - b)*sum(b^(T - s{})*g[s], s, 1, T)",
        *("", " + 1", EMA, {"T": "1", "b": "1/2", "g": ["1"]}),
    ),
    ("F[T] <= {}^T", "2", "1.2", T + "F[1] = 1; F[2] = 1; F[t] = F[t-1] + F[t-2]", {"T": "3"}),
    # The rule names T, so T must stay as it is while the induction runs.
    ("x[T] {} T*(T + 1)/2", ">=", "<=", T + "x[0] = 0; x[t] = x[t-1] + T", {"T": "2"}),
    ("norm(x + y) <= norm(x) + {}*norm(y)", "1", "0.9", "x, y vector", {"x": ["1"], "y": ["1"]}),
    # The false one holds in dimension 1, and the next in dimension 2.
    (
        "dot(x, y)^2 {} norm(x)^2*norm(y)^2",
        *("<=", "==", "x, y vector", {"x": ["1", "0"], "y": ["0", "1"]}),
    ),
    (
        "norm(x)*norm(y)*norm(z) {} 0",
        *(">=", "<=", "x, y, z vector; dot(x, y) == 0; dot(x, z) == 0; dot(y, z) == 0"),
        {"x": ["1", "0", "0"], "y": ["0", "1", "0"], "z": ["0", "0", "1"]},
    ),
    (
        "norm(sum(g[t], t, 1, T)) <= {}",
        *(
            "T",
            "sqrt(T)",
            T + "g sequence of vectors; norm(g[t]) <= 1",
            {"T": "2", "g": [["1"], ["1"]]},
        ),
    ),
    (
        "trace(A*{}) >= 0",
        *("transpose(A)", "A", "A matrix", {"A": [["0", "1"], ["-1", "0"]]}),
    ),
    ("dot(x, {}*x) >= 0", "A", "(A - I)", "A psd; x vector", {"A": [["0"]], "x": ["1"]}),
    (
        "Pr(X >= a) <= E(X)/{}",
        *("a", "(2*a)", "X random; X >= 0; a > 0", {"X": ["1"], "Pr": ["1"], "a": "1"}),
    ),
    (
        "E(X*Y)^2 <= {}",
        *("E(X^2)*E(Y^2)", "E(X)^2*E(Y^2)", "X, Y random"),
        {"X": ["1", "-1"], "Y": ["1", "-1"], "Pr": ["1/2", "1/2"]},
    ),
    (
        "{} <= 1",
        "E(X)",
        "X - E(X)",
        "X random; abs(X) <= 1",
        {"X": ["1", "-1"], "Pr": ["1/4", "3/4"]},
    ),
]


@pytest.mark.parametrize(("statement", "true", "false", "given", "witness"), TWINS)
def test_a_lemma_is_proved_and_its_false_twin_is_not(brief, statement, true, false, given, witness):
    assert replay(Lemma(statement.format(false), given).problem, witness).refutes
    assert proof(statement.format(true), given).is_proved
    assert not proof(statement.format(false), given).is_proved


@pytest.mark.parametrize(
    ("statement", "given", "term", "mend"),
    [
        ("x/x <= 1", "", "x/x", "x != 0"),
        ("log(x) <= x", "x >= 0", "log(x)", "x > 0"),
        ("sqrt(x)^2 >= 0", "", "sqrt(x)", "x >= 0"),
        ("0*x^y == 0", "x >= 0", "x^y", "y > 0"),
        ("sum(1/(s - k), s, 1, T)^2 >= 0", T + "k integer", "1/(s - k)", "k <= 0"),
        ("a[n]^2 >= 0", "a sequence; n integer; n >= 0", "a[n]", "n >= 1"),
        ("x[T]^2 >= 0", T + "x[0] = c; x[t] = 1/x[t-1]", "1/x[t-1]", "c > 0"),
        ("E(1/X)^2 >= 0", "X random; X >= 0", "1/X", "X > 0"),
    ],
)
def test_every_term_must_be_shown_to_be_defined(brief, statement, given, term, mend):
    found = proof(statement, given)
    assert (found.is_proved, found.unsure) == (False, term)
    assert proof(statement, f"{given}; {mend}").is_proved


def test_a_slope_proves_nothing_across_a_pole(brief):
    # Both are 0 at x = 0 and rise wherever they are defined, but are negative past x = 1.
    assert not proof("x/(1 - x) + 0.001*(exp(x) - 1) >= 0", "0 <= x <= 2; x != 1").is_proved
    assert proof("x/(1 - x) + 0.001*(exp(x) - 1) >= 0", "0 <= x < 1").is_proved


def test_a_lemma_that_is_used_holds_for_other_values_of_its_numbers(brief):
    # The ratio of the sides peaks at log(x) = 30, with 27000 / e^3 = 1344.3 for the 1400.
    used = Lemma("log(x)^3 <= 1400*x^0.1", "x >= 1")
    shifted = "log(a + b)^3 <= 1400*(a + b)^0.1", "a, b >= 1"
    assert proof(*shifted, used).is_proved and not proof(*shifted).is_proved
    assert proof("sum(log(s)^3, s, 1, T) <= 1400*sum(s^0.1, s, 1, T)", T, used).is_proved


def test_a_lemma_that_is_used_keeps_its_conditions(brief):
    assert not proof("log(x) >= 0", "x > 0", Lemma("log(x) >= 0", "x >= 1")).is_proved
    assert not proof("x^2 >= x", "", Lemma("x^2 >= x", "x integer")).is_proved


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("x[0] = 0; x[t] = x[t-1]/2", "x[0] = 0; x[t] = x[t-1]/2 + 1"),
        ("x sequence; x[t] <= 0", "x sequence; x[t] <= 1"),
        ("c <= 0; x[0] = 0; x[t] = x[t-1] + c", "x[0] = 0; x[t] = x[t-1] + c"),
    ],
)
def test_a_lemma_about_another_sequence_of_the_same_name_gives_nothing(brief, theirs, ours):
    used = Lemma("x[T] <= 0", T + theirs)
    assert used.is_proved
    assert not proof("x[T] <= 0", T + ours, used).is_proved


@pytest.mark.parametrize(
    ("given", "is_contradictory"),
    [
        ("x > 1; x^2 < 1", True),
        ("x integer; 0 < x < 1", True),
        ("exp(x) < x", True),
        ("u vector; norm(u) < x; x <= 0", True),
        ("a sequence; a[t] > x; a[t] < x", True),
        ("X random; X >= x; E(X) < x", True),
        ("x^2 == 2", False),
        ("a sequence; a[t+1] < a[t]; a[t] > x", False),
    ],
)
def test_conditions_that_nothing_meets(given, is_contradictory):
    assert proving.is_contradictory(Lemma("x <= 0", given).problem) == is_contradictory


def test_the_count_of_steps_limits_a_proof(monkeypatch):
    monkeypatch.setattr(proving, "BUDGET", 1000)
    found = proof("x <= 2*log(1 + x)", "0 <= x <= 5/2")
    assert not found.is_proved and not found.was_timed_out


def test_a_proof_that_the_watch_stops_says_so(monkeypatch):
    monkeypatch.setattr(proving, "Allowance", lambda steps: smt.Allowance(steps, seconds=-1))
    found = proof("x <= 2*log(1 + x)", "0 <= x <= 5/2")
    assert not found.is_proved and found.was_timed_out


def test_a_discounted_return_is_bounded_by_its_geometric_series():
    """The false twin fails at T = 2, q = 1/2 and a = -1, where 3/4 exceeds 1/2."""
    given = T + "a sequence; 0 < q < 1; abs(a[t]) <= 1"
    assert proof("abs(sum(q^t*a[t], t, 1, T)) <= q/(1 - q)", given).is_proved
    assert not proof("abs(sum(q^t*a[t], t, 1, T)) <= q^2/(1 - q)", given).is_proved
