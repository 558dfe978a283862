"""Formulas for `horizon` and `first_step`, trigonometry, and a control for each claim."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from judging import results_of
from walks import CompiledWalk, Fresh, Walk, judged, sampled

from tailaudit import Bound, Claim, Family, Lemma, Model, Proof, SteppedDynamic, Study
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.base.typeset import latex

DRIFTS = Family(Walk, p=[0.6, 0.75])
SAMPLES = "log(1/delta)/(2*(p - 1/2)^2)"  # By Hoeffding's inequality, S is then positive.


def samples(p, delta):
    return math.ceil(math.log(1 / delta) / (2 * (p - 0.5) ** 2))


def test_each_instance_and_delta_has_its_own_horizon():
    bound = Bound("0", event="last", quantity="wrong", first_step="T")
    result = judged(bound, DRIFTS, SAMPLES, deltas=[0.01, 0.1], control=Family(Walk, p=0.3))
    assert result.printed.verdict == "supported"
    assert f"t = T = ceil({SAMPLES})" in result.printed.statement
    found = {(test.parameters["p"], test.delta): test.horizon for test in sampled(result)}
    assert found == {(p, d): samples(p, d) for p in (0.6, 0.75) for d in (0.01, 0.1)}


def test_too_short_a_horizon_is_refuted_at_a_deep_delta():
    bound = Bound("0*T", event="last", side="lower")
    result = judged(bound, Family(Walk, p=0.75), f"0.6*{SAMPLES}", deep_deltas=[1e-10], runs=2048)
    assert result.printed.verdict == "refuted"
    assert (result.counterexample.delta, result.counterexample.T) == (1e-10, 111)


@pytest.mark.parametrize(("share", "verdict"), [(1, "supported"), (0.1, "refuted")])
def test_each_instance_has_its_own_first_step(share, verdict):
    bound = Bound("0", event="each", quantity="wrong", first_step=f"{share}*{SAMPLES}")
    result = judged(bound, DRIFTS, 150, control=Family(Walk, p=0.3))
    assert result.printed.verdict == verdict
    if share == 1:
        assert {test.first_step for test in sampled(result)} == {116, 19}


def test_an_instance_whose_claim_starts_past_the_horizon_is_left_out_and_that_is_said():
    bound = Bound("0", event="each", quantity="wrong", first_step=SAMPLES)
    result = judged(bound, DRIFTS, 50, control=Family(Walk, p=0.1))
    assert [test.parameters for test in sampled(result)] == [{"p": 0.75}]
    assert f"(given {SAMPLES} <= T)" in result.summary
    with pytest.raises(InputError, match="first_step comes after the horizon"):
        judged(bound, DRIFTS, 10)


def test_one_dynamic_may_have_formulas_in_delta_and_definitions():
    bound, named = Bound("0.95", event="each", first_step="L"), {"L": "log(1/delta)"}
    (test,) = sampled(judged(bound, Fresh(), "10*L", definitions=named))
    assert (test.first_step, test.horizon) == (3, 24)


def test_rounding_does_not_move_a_whole_number_of_steps():
    assert Bound("1", event="each", first_step="log(125)/log(5)").first_step == 3


def test_a_proof_from_the_step_reaches_each_horizon():
    bound = Bound("1.5*sqrt(T*log(1/delta))", event="last")
    result = judged(bound, CompiledWalk(), "1/delta", deltas=[0.05, 0.1], prove=True, runs=256)
    (coverage,) = (item for item in result.printed.evidence if item.kind == "coverage")
    assert result.printed.verdict == "confirmed"
    assert {(row.delta, row.horizon) for row in coverage.rows} == {(0.05, 20), (0.1, 10)}


@pytest.mark.parametrize(
    ("horizon", "fields", "cause"),
    [
        ("1/(p - 0.6)", {}, "at p = 0.6, delta = 0.1 the horizon is no number"),
        ("2*t", {}, "cannot name t"),
        ("1/q", {}, "'q' is not a variable"),
        ("9/p", {"control": Walk()}, "for the control, .*'p' is not a variable"),
    ],
)
def test_a_horizon_that_cannot_be_worked_out_is_refused(horizon, fields, cause):
    with pytest.raises(InputError, match=cause):
        judged(Bound("t", event="each"), DRIFTS, horizon, **fields)


@pytest.mark.parametrize(
    "name", ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
)
def test_trigonometric_functions(name):
    formula, value = Formula(f"{name}(x/2)", ["x"]), getattr(math, name)(0.5)
    found = formula(x=1), formula.enclose(x=1).mid(), formula.symbolic(x=1)
    assert list(map(float, found)) == pytest.approx([value] * 3)
    assert latex(formula).startswith("\\" + name.replace("a", "arc", name[0] == "a"))


def test_a_lemma_says_that_it_has_no_sine():
    with pytest.raises(InputError, match="'sin' is not a function of a lemma"):
        Lemma("sin(x) <= 1")


@pytest.mark.parametrize("dynamic", [Fresh(), Family(Fresh, scale=[1])])
def test_each_claim_has_its_own_control(dynamic):
    claims = {name: Bound("3", event="last") for name in ("caught", "missed", "without")}
    control = {"caught": Fresh(9), "missed": Fresh(2)}
    results = results_of(Study(dynamic=dynamic, control=control, horizon=2, claims=claims))
    assert results["caught"].printed.verdict == "supported"
    assert "the control did not fail" in results["missed"].summary
    assert "no sabotaged control" in results["without"].summary
    with pytest.raises(InputError, match="control names 'other'"):
        Study(dynamic=dynamic, control={"other": Fresh()}, horizon=2, claims=claims)


@dataclass
class Forgetful(SteppedDynamic):
    """A running mean of signs until t = 20, and then one that forgets."""

    def init(self, runs):
        return {"X": np.zeros(runs), "z": np.zeros(runs)}

    def step(self, state, streams, t):
        state["z"] = streams.signs(1)[0]
        state["X"] += (state["z"] - state["X"]) * max(1 / t, 0.05)

    def observe(self, state):
        return state


def test_a_proofs_model_is_compared_up_to_the_horizon_that_the_formula_gives():
    def by_hoeffding(p):
        p.let("s = sqrt(2*log(1/delta)/T); Z[t] = s*t*X[t] - s^2*t/2")
        step = p.hoeffding("Z[t]", "Z[t-1]", p.step(), noise="s*z", radius="s")
        return p.ville(p.drift("exp(Z[t])", step), level="1/delta")

    step = "z random; abs(z) <= 1; E(z) == 0; X[t] = X[t-1] + (z - X[t-1])/t"
    claim = Claim(
        says=Bound("sqrt(2*log(1/delta)/t)", event="last", strict=False),
        proof=Proof(Model(start="X[0] = 0", step=step), by_hoeffding),
    )
    for horizon, verdict in (("4*log(1/delta)", "confirmed"), ("6*log(1/delta)", "inconclusive")):
        assert judged(claim, Forgetful(), horizon, deltas=[0.01, 0.1]).printed.verdict == verdict
