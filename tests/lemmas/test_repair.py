"""A suggested repair is the least one, and none is better than a false one."""

from tailaudit.lemmas.repair import suggestions


def test_a_strict_sign_is_weakened_if_only_equality_fails():
    found = list(suggestions("2*a*b < a^2 + b^2", (), {"a": "1", "b": "1"}))
    assert found == [("2*a*b <= a^2 + b^2", (), "equality is allowed")]


def test_a_printed_constant_is_replaced_by_the_least():
    found = next(suggestions("(a + b)^2 <= 1.5*(a^2 + b^2)", (), {"a": "1", "b": "1"}))
    assert found == ("(a + b)^2 <= 2*(a^2 + b^2)", (), "the constant is 2 in place of 1.5")


def test_a_constant_is_put_in_front_and_rounded_the_safe_way():
    """The least ratio of the sides is 1/sqrt(2) = 0.7071..."""
    given, witness = ("a, b >= 0",), {"a": "1", "b": "1"}
    statement, *_ = next(suggestions("sqrt(a + b) >= sqrt(a) + sqrt(b)", given, witness))
    assert statement == "sqrt(a + b) >= 0.7*(sqrt(a) + sqrt(b))"


def test_a_range_ends_just_inside_the_last_value_that_holds():
    """The sides cross at x = 1.7933, and no constant helps."""
    found = list(suggestions("exp(x) <= 1 + x + x^2", (), {"x": "2"}))
    assert [given for _, given, _ in found] == [("x <= 1.79",)]


def test_an_integer_starts_after_its_last_failure():
    found = suggestions("n^2 <= 2^n", ("n integer", "n >= 1"), {"n": "3"})
    assert "n >= 4" in [given[-1] for _, given, _ in found]


def test_a_constant_that_grows_with_the_length_or_the_scale_is_not_suggested():
    for statement, given, witness in [
        ("sum(1/s, s, 1, T) <= 2", ("T integer", "T >= 1"), {"T": "4"}),
        ("eps^0.99 <= eps", ("0 < eps < 1",), {"eps": "0.5"}),
    ]:
        assert all(new == statement for new, _, _ in suggestions(statement, given, witness))


def test_a_range_of_one_value_is_no_repair():
    assert list(suggestions("x <= x^2", ("0 <= x <= 1",), {"x": "0.5"})) == []


def test_a_witness_beyond_floats_gets_no_constant():
    found = suggestions("log(log(t)) <= 7", ("t >= 3",), {"t": "1e9000"})
    assert list(found) == []
