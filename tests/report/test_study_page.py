"""A study's page in Chromium, as someone reads it who has nothing else."""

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory, snakemake):
    folder = tmp_path_factory.mktemp("mailed")
    (folder / "studies").mkdir()
    files = {"coin": COIN, "parts": PARTS, "_coins": "CHANCES = [0.05, 0.5]\n", "_aside": "KEY = 1"}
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
    assert "1 in 1,000,000" in case["How sure"]
    printed = {}
    for purpose in ("To make it", "To replay it", "To export it"):
        program, *arguments = shlex.split(case[purpose])
        command = [Path(sys.executable).with_name(program), *arguments]
        printed[purpose] = subprocess.check_output(command, cwd=folder, text=True)
    assert printed["To replay it"].endswith("verified\n")
    assert (folder / "coin-normal/coin-normal.tex").is_file()
    assert "Certain" in entry(visit("parts"), "parts-b").locator(".refutation").inner_text()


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
