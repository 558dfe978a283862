"""Statements on which a careless reading of subscripts, signs or names gives a wrong verdict."""

import re

import pytest

from tailaudit import InputError, Lemma
from tailaudit.checks.lemmas.suggested import suggestion
from tailaudit.checks.lemmas.wording import sentence
from tailaudit.lemmas.lemma import first_inquiry, inquiry
from tailaudit.lemmas.search.dead_end import is_dead_end

A = "a sequence"
EMA = f"{A}; 0 < b < 1; m[0] = 0; m[t] = b*m[t-1] + (1 - b)*a[t]"
CONVEX = f"T integer; T >= 1; {A}; a[t] <= M; a[t+2] - a[t+1] >= a[t+1] - a[t]"


def outcome(statement, given, **more):
    found = first_inquiry(Lemma(statement, given, **more))
    if found.searched.witness is not None:
        return "refuted"
    return "vacuous" if found.is_vacuous else "confirmed" if found.is_settled else "open"


@pytest.mark.parametrize(
    ("statement", "given", "expected"),
    [
        # A condition says nothing at a subscript at which it has no value.
        ("a[1] <= C", f"{A}; a[0] = 1; a[t] <= C/t", "confirmed"),
        ("a[0] <= 0", f"{A}; mu > 0; a[t] <= C/(mu*t)", "refuted"),
        ("a[0] <= 0", f"{A}; p > 0; a[t] <= C*t^(-p)", "refuted"),
        ("a[0] <= 0", f"{A}; p > 0; a[t] <= C*t^p", "confirmed"),
        ("a[2] <= 2", f"{A}; w[t] = 1/log(t); a[t] <= w[t]", "confirmed"),
        ("a[1] <= 2", f"{A}; w[t] = 1/log(t); a[t] <= w[t]", "refuted"),
        ("m[1] <= 0", f"{EMA}; m[t]/(1 - b^t) <= 1", "refuted"),
        ("m[1] <= 1 - b", f"{EMA}; m[t]/(1 - b^t) <= 1", "confirmed"),
        ("a[1] <= 0", f"{A}; S[0] = 0; S[t] = S[t-1] + x^2; a[t] <= 1/sqrt(S[t])", "refuted"),
        ("a[0] <= 0", f"{A}; c > 0; a[t] <= 1/(t^2 + c*t)", "refuted"),
        ("a[k] <= 0", f"{A}; k integer; k >= 1; a[t] <= 1/(t - k)^2", "open"),
        ("b > 0", f"{A}; a[0] <= 1; b >= 0; a[t] <= 1/(t + b)", "open"),
        ("a[2] <= a[1]", f"{A}; a[t] > 0; a[t+1]/a[t] <= 1", "confirmed"),
        ("a[2] <= 1", f"{A}; a[t] <= 1 for t > 2", "refuted"),
        ("a[2] <= 1", f"{A}; a[t] <= 1 for t >= 3", "refuted"),
        ("a[3] <= 1", f"{A}; 0 <= a[t] <= 1, for all t ≥ 3", "confirmed"),
        # Each is true, and only of sequences that go on for ever.
        ("a[1] >= 1", f"{A}; a[t] >= 0; a[t+3] <= a[t] - 1", "confirmed"),
        ("a[T+1] <= a[T]", CONVEX, "open"),
        ("c <= 0", f"{A}; c <= a[t] <= 1/t", "open"),
        ("c <= 1", "c > 0; x[0] = 1; x[t] = c*x[t-1]; x[t] <= 100", "open"),
        ("c <= 0", f"{A}; c <= a[t]; a[t]^2 <= 1/t", "open"),
        ("a[1] <= 1", f"{A}; a[t+1] >= a[t]^2; a[t] <= 10", "open"),
        ("a[1] <= 1/2", f"{A}; a[t] > 0; a[t+1] <= a[t] - a[t]^2", "refuted"),
        # Floats, or the first terms, seem to meet these conditions.
        ("a[1] >= 0", f"{A}; t <= a[t] <= 2", "vacuous"),
        ("x >= 7", "x^2 == 2; x^2 + 1e-20 <= 2", "vacuous"),
        ("x >= 0", "x, y integer; x >= 1; x^2 == 2*y^2", "open"),
        ("factorial(n) >= 1", "n integer; n <= -1", "open"),
        ("factorial(n) >= 2^(n-1)", "n integer; n >= 1", "confirmed"),
        ("x <= 1e400", "", "refuted"),
        ("a[T] <= 1", f"{A}; T integer; T >= 1; a[t] <= 1", "confirmed"),
        ("sum(sum(sum(i*j*k*x^2, k, 1, 60), j, 1, 60), i, 1, 60) >= 0", "", "confirmed"),
    ],
)
def test_the_outcome(statement, given, expected):
    assert outcome(statement, given) == expected


def test_terms_that_differ_from_a_number_may_have_it_as_their_mean():
    found = inquiry(Lemma("E(X^3) != pi", "X random; X > 0"))
    assert not found.is_proved and "may be equal" in found.searched.doubt


def test_a_used_lemmas_number_is_not_taken_for_a_random_name():
    step = Lemma("n^2 >= n", "n integer")
    assert first_inquiry(step).is_proved
    lemma = Lemma("E(n^2) >= E(n) - a[k]^2", f"n random; {A}; k integer; k >= 1", uses=[step])
    assert not lemma.is_proved


@pytest.mark.parametrize(
    ("given", "witness", "is_stuck"),
    [
        (f"{A}; a[t] >= 0; a[t+1] <= a[t] - 1/100", {"a": ["1", "0.9", "0.8"]}, True),
        (f"{A}; a[t] >= 0; a[t+1] <= a[t]/2", {"a": ["1", "0", "0"]}, False),
        (f"{A}; a[t+1] >= a[t]^2 + exp(t)", {"a": ["1", "9", "99"]}, False),
        (f"{A}; a[1] <= a[t] <= 1 + 1/sqrt(t)", {"a": ["1.001", "1.1", "1.1"]}, True),
        (f"{A}; a[1] <= a[t] <= 1 + 1/sqrt(t)", {"a": ["1", "1.1", "1.1"]}, False),
        (f"{A}; x[0] = 0; x[t] = x[t-1] + a[t]; abs(x[t]) <= 9; a[t] >= 1", {"a": ["1"] * 3}, True),
        (f"{A}; x[0] = 0; x[t] = x[t-1] + a[t]; abs(x[t]) <= 9", {"a": ["1"] * 3}, False),
    ],
)
def test_a_dead_end_is_told_from_terms_that_can_go_on(given, witness, is_stuck):
    assert is_dead_end(Lemma("a[1] <= 0", given).problem, witness) == is_stuck


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (f"{A}; (a[i] - a[j])/(i - j) >= 1", "no value at the subscript 1 and 1"),
        (f"{A}; a[t] <= 1 and t >= 3", "end it with 'for t >= 3'"),
        (f"{A}; a[t] <= 1 for s >= 3", "s is none"),
        (f"{A}; a[t] <= 1 for t <= 3", "as 'for t >= 3'"),
        ("a[t] = 1/t for t >= 3", "a rule takes no 'for'"),
        ("a[t] = a[1]*r^(t-1)", "a[1] is defined by itself"),
        ("a[1] = b[1]; b[t] = a[1] + t", "a[1] is defined by itself"),
        ("g sequence; a[0] = 1; a[t] = a[t-1] + g[t-2]", "give a[1] a line"),
        (f"{A}; M matrix; 0 <= M <= I", "declare M symmetric or psd"),
    ],
)
def test_what_could_mean_two_things_is_refused(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Lemma("a[2] <= 1", given)


def test_a_matrix_that_is_not_symmetric_may_be_ordered_through_its_parts():
    assert Lemma("trace(M) >= 0", "M matrix; M + transpose(M) >= 0; transpose(M)*M <= I").problem


def test_the_sentence_says_where_each_index_starts():
    text, _ = sentence([Lemma("a[s] >= 0 and a[s-1] >= 0", f"{A}; a[t+1] >= t")])
    assert "for all $t >= 0$" in text and "s >= 2" in text


def test_a_refutation_says_how_far_it_met_conditions_that_change_along_the_sequence(tailaudit):
    def text(condition):
        return tailaudit("lemma", "a[2] <= 0", "--given", f"{A}; {condition}").out

    assert "checked up to term 4" in text("a[t+1] >= a[t]")
    assert "checked up to" not in text("a[t] <= 1")


def test_a_repair_leaves_an_event_as_it_is():
    lemma = Lemma("Pr(X > a) < E(X)/a", "X random; X >= 0; a > 0")
    assert suggestion(lemma)[0].statement == "Pr(X > a) <= E(X)/a"


def test_a_trace_is_searched_in_more_dimensions():
    assert len(inquiry(Lemma("trace(A) <= 10*norm(A)", "A psd")).searched.witness["A"]) == 11


def test_a_number_that_is_only_a_bound_is_plain():
    lemma = Lemma("sum(a[t], t, 1, T) <= 1", f"T integer; T >= 1; {A}; abs(a[t]) <= G")
    assert first_inquiry(lemma).searched.witness == {"T": "1", "a": ["2"], "G": "2"}
