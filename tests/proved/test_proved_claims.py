"""A user's proof confirms just its own claim, about just the dynamic that is simulated."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from tailaudit import (
    Bound,
    Claim,
    CompiledDynamic,
    Family,
    InputError,
    Lemma,
    Model,
    Proof,
    Settings,
    SteppedDynamic,
    Study,
    judge,
)
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.judge import judge as judge_claim
from tailaudit.audit.study import StudyFile
from tailaudit.audit.verdict import decide
from tailaudit.checks import BY_HAND, Context, Exact, lower_limit, upper_limit
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.report.text import describe

MANUAL = (Path(__file__).parents[2] / "docs/proofs.md").read_text()
STEP = "z random; abs(z) <= 1; E(z) == 0; X[t] = X[t-1] + z"
WALK = Model(start="X[0] = 0", step=STEP)
# Hoeffding's bound. The walk's own tail at t = 1 is 1/2 just below 1, so no lower one holds.
BOUND = Bound("sqrt(2*t*log(1/delta))", event="last", strict=False)


def signs(streams, t):
    return streams.signs(1)[0]


@dataclass(frozen=True)
class Walk(SteppedDynamic):
    c: float = 1
    draw: object = signs
    gain: object = lambda t: 1

    def init(self, runs):
        return {"S": np.zeros(runs), "z": np.zeros(runs), "a": np.zeros(runs)}

    def step(self, state, streams, t):
        state["z"] = state["a"] = self.c * self.draw(streams, t)
        state["S"] += self.gain(t) * state["z"]

    def observe(self, state):
        return {"X": state["S"].copy(), "V": 1 / (1 + state["S"] ** 2)}


def hoeffding(p):
    p.let("s = sqrt(2*log(1/delta)/T); Z[t] = s*X[t] - s^2*t/2")
    moment = p.hoeffding("Z[t]", "Z[t-1]", p.step(), noise="s*z", radius="s")
    return p.ville(p.drift("exp(Z[t])", moment), level="1/delta")


def surely(p):
    return p.induction("X[t] <= t", p.step())


def proved(dynamic=None, says=BOUND, model=WALK, argument=hoeffding, horizon=40, proof=None):
    """The result of the proof alone, with no sampled test to help it."""
    claims = {"it": Claim(says=says, proof=proof or Proof(model, argument))}
    study = Study(dynamic=dynamic or Walk(), horizon=horizon, claims=claims)
    (claim,) = study_claims(StudyFile(Path("walk.py"), "walk", study))
    alone = replace(claim.printed, checks=claim.printed.checks[-1:])
    return judge_claim(replace(claim, printed=alone), Context(Settings(), {}))


def test_the_manuals_example_is_short_and_confirmed():
    example = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    exec(example, names := {"__name__": "example"})
    (result,) = judge(names["STUDY"]).values()
    assert len(example.splitlines()) < 30 and result["printed"]["verdict"] == "confirmed"
    assert "For every delta in (0, 1) and every t >= 1" in result["printed"]["statement"]
    steps = next(e["steps"] for e in result["printed"]["evidence"] if e["kind"] == "derivation")
    quoted = re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert " ".join(quoted.split()) == " ".join(list(steps)[:3])


def test_the_printed_proof_defines_each_name_before_its_use_and_marks_each_step():
    def with_a_detour(p):
        p.let("idle = 7; l = log(1/delta)")
        p.show("idle > 0")
        return p.show("Z[t] < l", hoeffding(p), keeping="Z")

    result = proved(argument=with_a_detour)
    (proof,) = result.printed.evidence
    marks = [step.partition(":")[0] for step in proof.steps]
    kinds = ["checked", "textbook fact", "checked", "textbook fact", "checked", "checked"]
    assert marks == [f"Step {number}, {kind}" for number, kind in enumerate(kinds, 1)]
    text = " ".join(describe(result).split())
    assert " Proof " in text and "idle" not in text
    assert re.search(r"Let s = .*? and Z\[t\] = ", text).start() < text.index("Z[t]")
    assert "Step 5, checked. Let l = log(1/delta)." in text
    assert proof.assumes == ["Ville's inequality", "Hoeffding's lemma"]


@pytest.mark.parametrize(
    "change",
    [
        {"formula": "0.99*sqrt(2*t*log(1/delta))"},
        {"formula": "sqrt(2*t*log(1/delta))*min(1, 1e30/t)"},
        {"formula": "C*sqrt(t*log(1/delta))", "constants": {"C": 1.41}},
        {"event": "uniform"},
        {"event": "always"},
        {"strict": True},
        # At the horizon this is the true bound, but each earlier step is claimed too.
        {"formula": "sqrt(2*t*log(1/delta))*min(1, t/30)", "event": "each", "given": "T >= 30"},
    ],
)
def test_a_proof_confirms_no_other_statement(change):
    family = Family(lambda T: Walk())
    assert proved(family).printed.verdict == "confirmed"
    result = proved(family, replace(BOUND, **change))
    assert result.printed.verdict == "inconclusive" and "the proof stops" in result.summary


def test_a_claims_constants_conditions_and_first_step_are_the_proofs():
    bound = Bound("C*sqrt(t)", event="last", constants={"C": 2.2}, strict=False)
    assert proved(says=replace(bound, given="delta >= 0.1")).printed.verdict == "confirmed"
    assert proved(says=replace(bound, given="delta >= 0.08")).printed.verdict == "inconclusive"
    for first, verdict in ((2, "confirmed"), (1, "inconclusive")):
        says = Bound("2*t - 2", event="always", first_step=first)
        assert proved(says=says, argument=surely).printed.verdict == verdict


def rare_drift(streams, t):
    return (streams.uniform() < 0.1) * 1.0


@pytest.mark.parametrize(
    ("dynamic", "message"),
    [
        (Walk(gain=lambda t: 1.000001), r"X\[t\] == X\[t-1\] \+ z fails at step 1"),
        (Walk(gain=lambda t: 1 + (t == 17)), "fails at step 17"),
        (Walk(gain=lambda t: 1 + (t > 2500)), r"fails at step 2,[5-9]"),
        (Walk(c=1.001), r"abs\(z\) <= 1 fails"),
        (Walk(draw=lambda streams, t: 0.98 * signs(streams, t) + 0.02), r"E\(z\) == 0 fails"),
        (Walk(draw=lambda streams, t: np.nan * signs(streams, t)), "fails at step 1"),
        (Family(Walk, c=[0.5, 1.001, 1]), "on c = 1.001"),
        (Family(Walk, c=(0, 2), assume="c <= 1.01"), "on c = 1.01"),
        (Family(lambda c: Walk(1 + c * (1 - c)), c=(0, 1)), "on c = 0.57"),
    ],
)
def test_a_dynamic_that_takes_another_step_is_not_confirmed(dynamic, message):
    result = proved(dynamic, horizon=3000 if "2," in message else 40)
    assert result.printed.verdict == "inconclusive" and re.search(message, result.summary)


@pytest.mark.parametrize(
    "draw",
    [
        lambda streams, t: 2 * streams.uniform() - 1,
        lambda streams, t: np.where(streams.uniform() < 1e-3, 1, -1 / 999),
        lambda streams, t: signs(streams, t).astype(np.float32) / 3,
    ],
)
def test_other_noise_of_the_class_is_confirmed(draw):
    assert proved(Walk(draw=draw)).printed.verdict == "confirmed"


class CompiledWalk(CompiledDynamic):
    def start(self):
        return {"u": np.zeros(2), "z": 0.0, "X": 0.0}

    def step(self, state, draw, t):
        state.z = draw.sign()
        state.u[1] += state.z
        state.X += state.z


def test_a_compiled_dynamic_shows_its_whole_state():
    model = replace(WALK, step=f"{STEP}; u vector; norm(u[t]) == abs(X[t])")
    assert proved(CompiledWalk(), model=model).printed.verdict == "confirmed"


def test_a_draw_that_is_called_known_is_found_out():
    """Nine draws in ten have a = z = 0, and among those z has mean 0."""
    model = Model(start="X[0] = 0", step=f"a real; {STEP}")
    result = proved(Walk(draw=rare_drift), model=model)
    assert result.printed.verdict == "inconclusive" and "a differs between" in result.summary


def test_draws_come_from_the_same_streams():
    shared = replace(WALK, draws=lambda walk, state, streams, t: {"z": signs(streams, t)})
    assert proved(model=shared).printed.verdict == "confirmed"
    flipped = Walk(gain=lambda t: -1)
    assert proved(flipped, model=shared).printed.verdict == "inconclusive"


def test_a_formula_of_the_state_needs_no_value_at_the_start():
    model = Model(start="S[0] = 0", step="z random; z <= 1; S[t] = S[t-1] + z; X[t] = S[t]*t/t")
    says, argument = Bound("t", event="always"), lambda p: p.induction("S[t] <= t", p.step())
    assert proved(says=says, model=model, argument=argument).printed.verdict == "confirmed"


@pytest.mark.parametrize(("largest", "verdict"), [(1, "confirmed"), (1.5, "inconclusive")])
def test_the_whole_family_must_meet_the_models_parameters(largest, verdict):
    model = Model(
        parameters="0 <= c <= 1", start="X[0] = 0", step="z random; z <= c; X[t] = X[t-1] + z"
    )
    says = Bound("t", event="always", given=f"c <= {largest}")
    assert proved(Family(Walk, c=(0, 2)), says, model, surely).printed.verdict == verdict


def test_every_horizon_and_instance_is_compared():
    tuned = replace(WALK, step=STEP.replace("+ z", "+ z*T/40"))
    assert "another step" in proved(model=tuned, horizon=[30, 40]).summary
    partial = replace(WALK, reads=lambda walk, state: {} if walk.c == 1 else None)
    assert "returns None" in proved(Family(Walk, c=[1, 1.1]), model=partial).summary


def test_what_changes_during_a_run_is_no_parameter():
    model, says = replace(WALK, parameters="V >= 1"), Bound("V*t", event="always")
    assert "V changes during a run" in proved(says=says, model=model, argument=surely).summary


@pytest.mark.parametrize(
    ("lemma", "verdict", "words"),
    [
        (Lemma("x^2 >= 0", name="key"), "confirmed", "It rests on the lemma key."),
        (
            Lemma("det(I + outer(u, u)) >= 1 + x - x", "u vector", name="key"),
            "inconclusive",
            "conditional",
        ),
        (Lemma("x^2 >= x", name="key"), "inconclusive", "is false"),
    ],
)
def test_a_lemma_that_is_not_proved_makes_the_proof_conditional(lemma, verdict, words):
    def argument(p):
        p.let("u vector")
        return [
            hoeffding(p),
            p.lemma(lemma, where="x = t"),
            p.lemma(Lemma("t > t - 1", name="key")),
        ]

    result = proved(argument=argument)
    assert result.printed.verdict == verdict and words in result.summary


def test_a_users_lemma_cannot_pass_as_one_of_the_manuals():
    own = replace(BY_HAND["eigenvalue-bounds"], statement="det(W) > 0")
    result = proved(model=replace(WALK, lemmas=[own]))
    assert result.printed.verdict != "confirmed" and "eigenvalue-bounds is proved" in result.summary
    assert all(f"`{name}`" in MANUAL for name in BY_HAND)


@pytest.mark.parametrize(
    ("crossings", "verdict"), [(8, "confirmed"), (12, "inconclusive"), (60, "refuted")]
)
def test_too_few_runs_do_not_take_a_proof_away(crossings, verdict):
    """Of 100 runs at delta = 0.1. No count but 0 could pass, and 60 is far too many."""
    runs = TailTest.model_construct(
        event="each", delta=0.1, runs=100, possible_violations=crossings, is_control=False
    ).model_copy(
        update={"lower": lower_limit(crossings, 100), "upper": upper_limit(crossings, 100)}
    )
    (proof,) = proved().printed.evidence
    assert decide([proof, runs]) == verdict
    assert decide([proof.model_copy(update={"setting": []}), runs]) != "confirmed"


def test_python_that_confirms_is_said_to_vouch():
    result = proved(proof=Exact("mine", "it is plain", lambda: {"trust me": True}))
    assert result.printed.verdict == "confirmed" and "vouches for this" in result.summary
    assert "vouch" not in proved().summary


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"says": replace(BOUND, event="mean")}, "no event 'mean'"),
        ({"says": replace(BOUND, quantity="V")}, r"the model needs V\[t\]"),
        ({"dynamic": Family(Walk, c=1), "says": Bound("c*t", event="always")}, "the bound names c"),
        ({"dynamic": Family(lambda pi: Walk(), pi=0.9)}, "rename that parameter"),
        ({"model": replace(WALK, step=f"y random; {STEP}")}, "y, which the simulation does not"),
        ({"argument": lambda p: None}, "must return its last theorem"),
        ({"argument": lambda p: p.show("X[t] <= Y[t]")}, r"Y\[t\] is not defined"),
        ({"proof": Proof(WALK, hoeffding, on=Study(experiments=list))}, "on= is for"),
    ],
)
def test_a_mistake_gets_one_line(given, message):
    with pytest.raises(InputError, match=message):
        proved(**given)
