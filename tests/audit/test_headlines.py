"""The one phrase for a claim's verdicts, on a constant that is known without running anything."""

from dataclasses import dataclass

import numpy as np
import pytest

from tailaudit import Bound, Claim, Lemma, Reading, Repair, SteppedDynamic, Study, judge
from tailaudit.base.errors import InputError
from tailaudit.checks import Exact
from tailaudit.report.blocks import first_word, opening


@dataclass
class Uniform(SteppedDynamic):
    """X is uniform on [1, 2], times `size`."""

    size: float = 1

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = self.size * (1 + streams.uniform())

    def observe(self, state):
        return state


SIZES = {"horizon": 3, "runs": 512, "deltas": [0.1, 0.4, 0.9], "deep_deltas": [], "sure": 100}
# It is 2.75 at delta = 0.4 and 0.32 at 0.9.
BOUND = Bound("3*log(1/delta)", event="each")
CAP = {"given": "delta <= 0.4", "impact": "corner"}
OTHER = Study(dynamic=Uniform(0.5), control=Uniform(20), **SIZES)
ORDINARY = "supported at the tested delta <= 0.1"


@pytest.mark.parametrize(
    ("repair", "expected"),
    [
        (None, f"refuted; {ORDINARY}"),
        (Repair(**CAP), "supported at the tested delta <= 0.4; fails above"),
        (Repair(given="delta <= 0.4"), f"refuted; {ORDINARY}; repair supported"),
        # None of these shows the claim itself up to 0.4.
        (Repair(says=Bound("6*log(1/delta)", event="each"), **CAP), f"{ORDINARY}; fails above"),
        (Repair(about=OTHER, **CAP), f"{ORDINARY}; fails above"),
        (Repair(hypotheses="The noise is small.", **CAP), f"{ORDINARY}; fails above"),
        (
            Repair(given="delta <= 0.95", impact="corner"),
            f"{ORDINARY}; fails above; repair refuted",
        ),
    ],
)
def test_a_headline_takes_a_repairs_range_only_if_nothing_else_changed(repair, expected):
    claims = {"it": Claim(says=BOUND, repair=repair)}
    study = Study(dynamic=Uniform(), control=Uniform(20), claims=claims, **SIZES)
    assert judge(study)["it"]["headline"] == expected


def test_a_floor_with_its_number_first_is_no_cap():
    study = Study(
        dynamic=Uniform(),
        control=Uniform(20),
        definitions={"R": "1/delta"},
        claims={"it": Claim(says=BOUND, repair=Repair(given="2 <= R", impact="corner"))},
        **SIZES,
    )
    assert judge(study)["it"]["headline"] == "supported at the tested 2 <= R; fails outside"


def test_a_proof_from_an_unproved_lemma_is_conditional():
    vouched = Reading("It follows.", [Exact("sum", "the sum is right", lambda: {"it is": True})])
    claims = {
        "open": Lemma("det(I + A) >= 1 + trace(A)", given="A psd"),
        "above": Claim(printed=vouched, rests_on=["study-open"]),
        "whole": Claim(says=Lemma("x^2 >= 0"), rests_on=["study-open"]),
    }
    found = [result["headline"] for result in judge(Study(claims=claims)).values()]
    assert found == ["supported", "conditional on its lemmas", "proved"]


@pytest.mark.parametrize(
    ("headline", "badge", "word"),
    [
        ("proved", "proved", "proved"),
        ("proved for $t >= 2$; fails before", "proved", "proved"),
        ("refuted; repair proved", "refuted", "refuted"),
        ("refuted (misprint); repair proved", "refuted (misprint)", "refuted"),
        (
            "inconclusive (tight and consistent)",
            "inconclusive (tight and consistent)",
            "inconclusive",
        ),
    ],
)
def test_a_headline_opens_with_its_verdict(headline, badge, word):
    assert (opening(headline), first_word(headline)) == (badge, word)


@pytest.mark.parametrize("symbols", ["X is the error", {"X": 3}, ["X"]])
def test_symbols_must_be_names_with_meanings(symbols):
    with pytest.raises(InputError, match="symbols must map"):
        Study(claims={"it": Lemma("x^2 >= 0")}, symbols=symbols)
