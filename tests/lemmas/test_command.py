"""tailaudit lemma"""

import json
import subprocess
import sys
from fractions import Fraction

import pytest


@pytest.fixture
def answer(tailaudit):
    def run(*arguments):
        outcome = tailaudit("lemma", *arguments, "--json")
        return json.loads(outcome.out) | {"status": outcome.status}

    return run


def test_a_false_lemma_gets_exact_values_and_both_sides(answer, tailaudit):
    found = answer("x^2 >= x", "--given", "x > 0")
    x = Fraction(found["witness"]["x"])
    assert (found["verdict"], found["status"]) == ("refuted", 1) and 0 < x < 1
    assert (Fraction(found["left"]), Fraction(found["right"])) == (x * x, x)
    text = " ".join(tailaudit("lemma", "x^2 >= x", "--given", "x > 0").out.split())
    assert text.startswith(
        f"Refuted: at x = {found['witness']['x']} the left side is {found['left']}"
    )


def test_a_false_lemma_with_no_unknown_is_refuted(answer):
    found = answer("pi == 22/7")
    assert (found["verdict"], found["witness"], found["right"]) == ("refuted", {}, "22/7")
    assert found["left"].startswith("about 3.14159")


def test_a_true_lemma_gets_its_proof(answer, tailaudit):
    found = answer("2*a*b <= a^2 + b^2")
    assert (found["verdict"], found["status"], found["witness"]) == ("confirmed", 0, None)
    assert found["steps"][0] in " ".join(tailaudit("lemma", "2*a*b <= a^2 + b^2").out.split())


def test_conditions_that_nothing_meets_are_vacuous(answer):
    found = answer("x <= 0", "--given", "x > 1", "--given", "x < 1")
    assert (found["verdict"], found["status"]) == ("vacuous", 3)


def test_a_statement_and_a_condition_may_start_with_a_minus_sign(answer):
    assert answer("-x <= 1", "--given", "-1 <= x")["verdict"] == "confirmed"


def test_a_false_step_is_named_and_refutes_nothing(answer):
    found = answer("x^2 >= 0", "--using", "x^2 >= x", "--using", "x^4 >= 0")
    assert found["verdict"] == "confirmed" and found["using"]["x^4 >= 0"] == "proved"
    assert "The step x^2 >= x is false at x = " in found["summary"]


def test_a_proof_lists_the_steps_that_were_proved(tailaudit):
    text = tailaudit("lemma", "x^2 >= 0", "--using", "x^2 >= x", "--using", "x^4 >= 0").out
    assert "x^4 >= 0, as a step" in text and "x^2 >= x, as a step" not in text


def test_a_false_step_proves_nothing(answer):
    assert answer("x^2 + 1 >= 3*x", "--using", "x^2 >= 3*x")["verdict"] == "refuted"


def test_a_suggested_repair_stands_by_itself(answer):
    repair = answer("(a + b)^2 <= 1.5*(a^2 + b^2)")["repair"]
    assert repair["verdict"] == "confirmed" and repair["change"]
    again = answer(repair["statement"], "--given", "; ".join(repair["given"]))
    assert again["verdict"] == "confirmed"


def test_a_mistake_gets_one_line(tailaudit):
    outcome = tailaudit("lemma", "2x <= 1")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)


def test_it_imports_no_library_that_is_slow_to_load():
    code = (
        "import sys; from tailaudit.cli.main import main; main(['lemma', 'x^2 >= x']); "
        "print({'snakemake', 'pandas', 'numba', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")
