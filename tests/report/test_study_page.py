"""A study's page in Chromium, as someone reads it who has nothing else."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import (
    A4,
    PHONE,
    broken_numbers,
    chromium,
    each,
    entry,
    needs_chromium,
    visiting,
)

pytestmark = needs_chromium

COIN = '''"""The overshoot of a coin's share of heads. Each step is one toss."""

import numpy as np

from tailaudit import Bound, Family, SteppedDynamic, Study

from ._coins import CHANCES  # </pre><b>a comment


class Tosses(SteppedDynamic):
    def __init__(self, p):
        self.p = p

    def init(self, runs):
        return {"share": np.zeros(runs)}

    def step(self, state, streams, t):
        state["share"] += ((streams.uniform() < self.p) - state["share"]) / t

    def observe(self, state):
        return {"X": state["share"] - self.p}


STUDY = Study(
    dynamic=Family(Tosses, p=CHANCES),
    horizon=30,
    runs=4096,
    sure=1,
    deltas=[0.1],
    deep_deltas=[1e-4],
    symbols={"X": "the share of heads, less $p$"},
    claims={
        "normal": Bound("sqrt(p*log(1/delta)/t)/2", event="each"),
        "true": Bound("sqrt(log(1/delta)/(2*T))", event="last"),
        "loose": Bound("sqrt(4*log(1/delta)/T)", event="last"),
    },
)
'''
PARTS = """from tailaudit import Claim, Lemma, Paper, Study

PAPER = Paper(title="On squares", authors="The authors")
SAID = {"a": "x^2 >= 0", "b": "x^2 >= x", "c": "x^2 + 1 > x", "d": "x^2 + 2 > x"}
PLACES = {"a": "part (a)", "b": "part (b)", "c": "section 2", "d": "section 2"}
STUDY = Study(
    claims={
        name: Claim(says=Lemma(SAID[name]), place=f"Theorem 1, {PLACES[name]}", kind="theorem")
        for name in SAID
    }
)
"""
DRIFT = '''"""A walk of J. Doe et al. (2020), Thm. 2, up to t. It gains 0 or 2 at each step."""

import numpy as np

from tailaudit import Bound, Claim, Repair, SteppedDynamic, Study
from tailaudit.framework import Process, Profile


class Walk(SteppedDynamic):
    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] += 1 + streams.signs(1)[0]

    def observe(self, state):
        return state


BOUND = Bound("15*log(1/delta)", event="last")
STUDY = Study(
    dynamic=Walk(),
    horizon=16,
    runs=512,
    sure=40,
    deltas=[0.1, 0.7],
    deep_deltas=[],
    symbols={"X": "the distance walked"},
    claims={"far": Claim(says=BOUND, repair=Repair(given="delta <= 0.1", impact="corner"))},
    process=Process(
        name="any",
        initial="0",
        contraction="1",
        profile=Profile(mean="0.1", variance="1", difference="2"),
    ),
)
'''
FOLDER = """from tailaudit import Claim, Lemma

CLAIMS = [Claim(id="square", place="Lemma 2", title="Squares", says=Lemma("x^2 >= x"))]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, snakemake):
    folder = tmp_path_factory.mktemp("mailed")
    (folder / "studies/another").mkdir(parents=True)
    files = {"coin": COIN, "parts": PARTS, "_coins": "CHANCES = [0.05, 0.5]\n", "_aside": "KEY = 1"}
    paper = 'from tailaudit import Paper\nPAPER = Paper(title="Another", authors="Its authors")'
    files |= {"drift": DRIFT, "another/__init__": paper, "another/lemmas": FOLDER}
    for name, text in files.items():
        (folder / f"studies/{name}.py").write_text(text)
    snakemake(folder, "studies")
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, folder):
    with visiting(browser) as open_page:
        yield lambda name, **how: open_page(folder / f"results/quick/studies/{name}.html", **how)


def test_it_says_what_it_is_and_holds_its_code(visit):
    page = visit("coin")
    assert page.title() == "coin: The overshoot of a coin's share of heads · tailaudit"
    assert page.inner_text("h1") == "The overshoot of a coin's share of heads"
    assert "Python program" in page.inner_text(".lead")
    text = page.inner_text("#settings")
    assert "Each step is one toss" in text and "the share of heads, less" in text
    assert page.inner_text("#claims").count("Each step is one toss") == 0
    page.click(".lead a")
    assert 0 < page.locator("#code").bounding_box()["y"] < 100
    assert each(page, "#code pre", "e => e.textContent") == [COIN, "CHANCES = [0.05, 0.5]\n"]
    assert visit("parts").title() == "parts: An audit of “On squares” · tailaudit"


def test_a_refutation_opens_with_its_case_and_its_commands_work(visit, folder):
    page = visit("coin", viewport=A4)
    page.emulate_media(media="print")
    opening = entry(page, "coin-normal").locator(".body > .aside + .refutation")
    case = dict(zip(*(opening.locator(tag).all_inner_texts() for tag in ("dt", "dd")), strict=True))
    assert next(iter(case)) == "Counterexample" and case["Counterexample"].startswith("p = 0.")
    # Any of its sampled tests could have refuted it, and each has level 1e-6.
    stored = json.loads((folder / "results/quick/claims/coin-normal.json").read_text())
    tests = sum("alpha" in item for item in stored["printed"]["evidence"])
    odds = int(re.search(r"1 in ([\d,]+)", case["How sure"])[1].replace(",", ""))
    assert tests > 1 and 0.9e6 <= odds * tests <= 1e6
    printed = {}
    for purpose in ("To make it", "To replay it", "To export it"):
        program, *arguments = shlex.split(case[purpose])
        command = [Path(sys.executable).with_name(program), *arguments]
        printed[purpose] = subprocess.check_output(command, cwd=folder, text=True)
    assert printed["To replay it"].endswith("verified\n")
    assert (folder / "coin-normal/coin-normal.tex").is_file()
    assert "Certain" in entry(visit("parts"), "parts-b").locator(".refutation").inner_text()


def test_a_study_with_a_profile_keeps_its_description_and_shows_what_breaks_it(visit):
    page = visit("drift", viewport=A4)
    page.emulate_media(media="print")
    assert page.inner_text("h1") == "A walk of J. Doe et al. (2020), Thm. 2, up to t"
    assert page.inner_text("main").partition("The code\n")[0].count("the distance walked") == 1
    found = entry(page, "drift-profile").locator(".refutation dd").first.inner_text()
    assert "the noise has" in found and "the profile's mean" in found


def test_a_claim_that_fails_in_a_corner_prints_its_counterexample_too(visit):
    page = visit("drift", viewport=A4)
    page.emulate_media(media="print")
    claim = entry(page, "drift-far")
    assert "fails above" in claim.locator("summary").first.inner_text()
    case = claim.locator(".refutation").inner_text()
    assert all(part in case for part in ("0.7", "How sure", "tailaudit verify", "tailaudit export"))


def test_an_erratum_says_its_place_once(visit):
    where = visit("another").locator("#erratum-square dd").first
    assert where.text_content() == "Lemma 2 (square): Squares."


def test_it_defines_the_words_that_it_uses_and_says_nothing_idle(visit):
    page = visit("coin")
    terms = set(each(page, "#glossary dt", "e => e.textContent"))
    assert {"splitting", "forcing", "level", "sure", "δ"} <= terms
    assert not {"profile", "repair", "certificate", "adversary"} & terms
    text = page.inner_text("main").partition("The code\n")[0].lower()
    for idle in ("repair", "shaded range", "printed", "vacuous", "misprint"):
        assert idle not in text
    # Nothing is split for a bound that plain runs refute, or that is above 1 at the deep delta.
    assert each(page, "figure[id$='.deep']", "e => e.id") == ["figure-coin-true.deep"]
    assert "splitting" not in visit("parts").inner_text("#glossary")


def test_claims_at_like_places_have_distinct_names(visit):
    page = visit("parts")
    assert each(page, "article summary b", "e => e.textContent") == [
        "Theorem 1, part (a)",
        "Theorem 1, part (b)",
        "Theorem 1 (parts-c)",
        "Theorem 1 (parts-d)",
    ]
    standing, failing = page.inner_text("#findings").split("What needs a change")
    assert "part (a)" in standing and "part (b)" not in standing
    assert failing.count("Theorem 1") == failing.count("Theorem 1, part (b)") == 1


def test_a_phone_shows_an_instance_with_its_outcome(visit):
    page = visit("coin", viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    cells = "e => [e.firstChild, e.lastChild].map(cell => cell.getBoundingClientRect().toJSON())"
    rows = each(page, ".tests tbody tr", cells)
    assert len(rows) >= 4
    for instance, outcome in rows:
        assert max(instance["right"], outcome["right"]) <= PHONE["width"]
        assert 0 <= outcome["top"] - instance["bottom"] < 20
    for width in range(320, 360, 3):
        page.set_viewport_size({"width": width, "height": 640})
        assert not broken_numbers(page)
