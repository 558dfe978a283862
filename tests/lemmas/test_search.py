"""The search finds small exact counterexamples, and says truly what else it saw."""

from fractions import Fraction
from itertools import accumulate, count

import numpy as np
import pytest

from tailaudit.lemmas.exact import replay
from tailaudit.lemmas.given import split
from tailaudit.lemmas.reading import read
from tailaudit.lemmas.search.building import Blueprint
from tailaudit.lemmas.search.hunt import search
from tailaudit.lemmas.search.moves import starts
from tailaudit.lemmas.search.space import UNSURE, Landscape, Size
from tailaudit.lemmas.search.witness import text_of, witness_at

SEQUENCE = "T integer; T >= 1; a sequence; "
STANDARD = "X random; E(X) == 0; E(X^2) == 1"


def searched(statement, given="", *, thorough=False, **options):
    return search(read(statement, split(given)), thorough=thorough, **options)


def witness_of(statement, given="", **options):
    witness = searched(statement, given, **options).witness
    assert witness is not None
    assert replay(read(statement, split(given)), witness).refutes
    return witness


def first_harmonic_number_above(level):
    sums = accumulate(Fraction(1, n) for n in count(1))
    return next(n for n, total in enumerate(sums, 1) if total > level)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("exp(x) <= 1 + x + x^2", "x <= 1.8"),
        ("exp(x) >= 1 + x + x^2/2", "x >= -0.000001"),
        ("log(t)^3 <= 1000*t^0.1", "t >= 1"),
        ("log(log(t)) <= 7", "t >= 3"),
        ("x <= 1.9*a + b^2", "a >= 0; b >= 0; x >= 0; x <= a + b*sqrt(x)"),
        ("1.01*a*b <= a^p/p + b^q/q", "a, b > 0; p, q > 1; 1/p + 1/q == 1"),
        ("(a + b)^2 == a^2 + b^2", ""),
        ("x/(1 + x) <= log(1 + x) <= x - x^2/2", "x > -1"),
        ("sum(a[t+1] - a[t], t, 1, T) <= 3", SEQUENCE + "abs(a[t+1] - a[t]) <= 1"),
        ("a[T] <= 1.9", SEQUENCE + "a[1] == 1; a[t+1] == a[t]/2 + 1"),
        ("sum(a[i]^2, i, 1, T) >= 0.3", SEQUENCE + "a[i] > 0; sum(a[i], i, 1, T) == 1"),
        ("dot(x, y)*(1 - dot(x, y)) <= 0.2", "x, y vector; norm(x) == 1; norm(y) == 1"),
        ("norm(x + y) >= 0.8*(norm(x) + norm(y))", "x, y vector; dot(x, y) == 0"),
        ("A*A <= B*B", "A, B psd; A <= B"),
        ("E(X^4) <= 100", STANDARD),
    ],
)
def test_a_false_lemma_is_refuted(statement, given):
    witness_of(statement, given)


@pytest.mark.parametrize(
    ("statement", "given", "witness"),
    [
        ("x^2 > 0", "", {"x": "0"}),
        ("2*a*b < a^2 + b^2", "a, b > 0", {"a": "1", "b": "1"}),
        ("9*x^2 + 49 > 42*x", "", {"x": "7/3"}),
        ("n^2 <= 2^n", "n integer; n >= 1", {"n": "3"}),
        ("pi <= 3.14", "", {}),
    ],
)
def test_the_only_or_the_plainest_witness_is_found(statement, given, witness):
    assert witness_of(statement, given) == witness


def test_a_witness_has_the_least_size():
    sum_of = witness_of("sum(1/s, s, 1, T) <= 7", "T integer; T >= 1")
    assert sum_of == {"T": str(first_harmonic_number_above(7))}
    assert len(witness_of("trace(A) <= 2*norm(A)", "A psd")["A"]) == 3
    assert len(witness_of("E(X^3) <= 2", STANDARD)["X"]) == 2
    bounded = witness_of(
        "sum(abs(a[t])/sqrt(t), t, 1, T) <= 2*G*sqrt(sum(a[t]^2, t, 1, T))",
        SEQUENCE + "abs(a[t]) <= G",
    )
    assert (bounded["T"], len(bounded["a"])) == ("1", 1)
    assert len(bounded["G"]) <= 3


def test_a_lemma_about_adam_fails_only_at_length():
    """Without momentum, Cauchy and Schwarz make it fail once 1 + 1/2 + ... + 1/T exceeds 4."""
    witness = witness_of(
        "sum(mh[t]^2/sqrt(t*vh[t]), t, 1, T)"
        " <= 2/((1 - gamma)*sqrt(1 - b2))*sqrt(sum(g[t]^2, t, 1, T))",
        "T integer; T >= 1; g sequence; 0 <= b1 < 1; 0 <= b2 < 1; gamma = b1^2/sqrt(b2);"
        "gamma < 1; m[0] = 0; v[0] = 0; m[t] = b1*m[t-1] + (1 - b1)*g[t];"
        "v[t] = b2*v[t-1] + (1 - b2)*g[t]^2; mh[t] = m[t]/(1 - b1^t); vh[t] = v[t]/(1 - b2^t)",
    )
    assert int(witness["T"]) <= first_harmonic_number_above(4) + 3


def test_a_recursion_is_followed_with_every_step_tight():
    """The largest a[T] is then 2 - 2^(2 - T), which passes 1.999 at T = 12."""
    assert witness_of("a[T] <= 1.999", SEQUENCE + "a[1] <= 0; a[t+1] <= a[t]/2 + 1")["T"] == "12"


def test_hints_are_used_and_bad_ones_do_no_harm():
    needle = "abs(x - 0.7310585) >= 1e-9*exp(-(1000000*(y - 4321.1234))^2)"
    hints = [{"x": "no number", "other": "1"}, {"x": "0.7310585", "y": "4321.1234"}]
    assert "x" in witness_of(needle, hints=hints)


def test_a_true_lemma_gets_its_slack_its_sizes_and_a_control():
    found = searched("sum(a[t], t, 1, T) <= 1.25*T*G", SEQUENCE + "G > 0; abs(a[t]) <= G")
    assert (found.witness, found.is_feasible, found.doubt, found.undefined) == (None, True, "", "")
    assert found.least_slack == pytest.approx(0.2)
    assert found.sizes == "lengths up to 55"
    assert found.control == "the larger side lowered by a factor of 2"
    assert found == searched("sum(a[t], t, 1, T) <= 1.25*T*G", SEQUENCE + "G > 0; abs(a[t]) <= G")


@pytest.mark.parametrize(
    ("statement", "given", "control"),
    [
        ("x <= 50", "0 <= x <= 1", "the larger side lowered by a factor of 100"),
        ("x <= -1", "x <= -3", "the larger side lowered by a factor of 10"),
        ("x - 1 >= 0", "x >= 1", "the larger side lowered by 1/2 of the size of all terms"),
        ("x <= 5000", "0 <= x <= 1", ""),
    ],
)
def test_the_control_is_the_mildest_variant_that_is_false(statement, given, control):
    assert searched(statement, given).control == control


def test_many_names_that_confine_each_other_get_cases_and_a_control():
    found = searched(
        "norm(x - eta*(g + n))^2 <= (1 + c)*(1 - eta*mu)*R^2 + (1 + 1/c)*eta^2*s^2 + eps*K",
        "x, g, n vector; 0 < mu <= L; 0 < eta <= mu/L^2; dot(g, x) >= mu*norm(x)^2; K >= 1;"
        "norm(g) <= L*norm(x); norm(n) <= s; norm(x) <= R; 0 < c < 1; 0 < eps < c*eta",
    )
    assert found.witness is None and found.cases > 1000 and found.control


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("1 - exp(-x) >= x/2", "0 <= x <= 1.5"),
        ("(1 + x)^r >= 1 + r*x", "x > -1; r >= 1"),
        ("(x + y)^2 - (x - y)^2 == 4*x*y", ""),
    ],
)
def test_rounding_raises_no_doubt(statement, given):
    found = searched(statement, given)
    assert (found.witness, found.doubt) == (None, "") and found.control


def test_what_exact_arithmetic_cannot_settle_is_said():
    irrational = searched("x <= 1.4", "x^2 == 2")
    assert irrational.witness is None and irrational.is_feasible and "1.414" in irrational.doubt
    assert searched("log(x) <= x - 1", "x >= 0").undefined == "log(x) is undefined at x = 0"


def test_conditions_that_only_rounding_meets_are_not_met():
    assert not searched("x <= 1", "(x + y)^2 > x^2 + 2*x*y + y^2").is_feasible


@pytest.mark.parametrize(
    ("term", "given"),
    [
        ("sum(prod(1 + a[r], r, s + 1, T)*sum(a[r], r, 1, s), s, 1, T)", SEQUENCE),
        ("m[T] + (-1)^T*floor(T/2)", SEQUENCE + "m[0] = x; m[t] = m[t-1]/t + max(a[t], x)"),
        ("det(B) + norm(B) + dot(u, inv(I + A)*u) + trace(A*B)", "u vector; A psd; B matrix"),
        ("Var(X) + Pr(X > c) + norm(E(X*Z))", "X random; Z random vector"),
    ],
)
def test_floats_agree_with_exact_arithmetic(term, given):
    problem = read(f"{term} <= 10", split(given))
    space = Landscape(Blueprint.of(problem), Size(5, 2, 3))
    with np.errstate(all="ignore"):
        tried = space.tried(starts(space, np.random.default_rng(0), 120)[:, :40])
    tried = tried[tried.slack < UNSURE]
    assert len(tried) > 10
    for values, slack in zip(tried.points[0], tried.slack, strict=True):
        left = float(replay(problem, witness_at(space, values)).left)
        assert slack == pytest.approx((10 - left) / max(10, abs(left)), abs=1e-6)


def test_a_float_is_written_as_the_plain_number_that_it_stands_for():
    floats = [0.1 + 0.2, -1 / 3, 1e-30, 2500.0, 3e20, -0.0, 121 / 122]
    assert [*map(text_of, floats)] == ["0.3", "-1/3", "1e-30", "2500", "3e20", "0", "121/122"]
