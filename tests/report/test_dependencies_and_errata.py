"""The dependency graph and the errata, on the real catalogue and on a made-up paper."""

import re
from dataclasses import replace
from graphlib import CycleError
from itertools import combinations

import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from matplotlib.figure import Figure

from tailaudit import Paper
from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.evidence import Replay, TailTest
from tailaudit.audit.foundations import beneath, gaps_beneath, is_gap
from tailaudit.audit.judge import judge
from tailaudit.audit.result import claim_path
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.checks.exact import Exact, Witness
from tailaudit.pipeline.catalogue import all_claims
from tailaudit.pipeline.plan import make_plan
from tailaudit.pipeline.steps import errata
from tailaudit.report.blocks import Paragraph
from tailaudit.report.dependencies import draw
from tailaudit.report.errata import letter
from tailaudit.report.graph import groups
from tailaudit.report.layers import lay_out
from tailaudit.report.markdown import markdown
from tailaudit.report.refutation import witnesses

SETTINGS = Settings(scale="quick")
GRAPH = {claim.id: claim.rests_on for claim in all_claims() if claim.kind != "certificate"}


def witness(name, met):
    outcome = Replay(hypotheses={"met": met}, observed="X = 2", claimed="X < 1", violated=True)
    return Witness(name, f"the {name} case", lambda: outcome, {})


TRUE = Reading("a true thing", [Exact("proof", "proved", lambda: {"step": True})])
FALSE = Reading("a false thing", [witness("fair", True), witness("unfair", False)])
EMPTY = Reading("no case", [Exact("none", "A < A", lambda: {"step": True}, "unsatisfiable")])
OPEN = Reading("an open thing", [])


def judged(name, group, printed, repaired=None, impact="substantive", rests_on=()):
    claim = Claim(name, group, name.title(), "Title", printed, repaired, impact, "Why.", rests_on)
    kind = {"theorem": "theorem", "puzzle": "statement"}.get(name.split("-")[0], "lemma")
    paper = (
        Paper(title="Second", authors="B")
        if name == "other-paper"
        else Paper(title="First", authors="A", version="29 September 2022")
    )
    return judge(replace(claim, kind=kind, paper=paper), Context(SETTINGS, {}))


RESULTS = [
    judged("theorem-a", "Headline", TRUE, rests_on=["proof", "slip"]),
    judged("theorem-b", "Headline", TRUE, rests_on=["sound"]),
    judged("puzzle", "Headline", OPEN),
    judged("slip", "Framework", FALSE, TRUE, "misprint"),
    judged("unmended", "SGD", EMPTY, None, "corner"),
    judged("serious", "SGD", FALSE, TRUE, rests_on=["slip"]),
    judged("proof", "SGD", TRUE, rests_on=["serious", "unmended"]),
    judged("sound", "Bandit", TRUE, rests_on=["slip"]),
    judged("other-paper", "Kernel PCA", TRUE),
]


def test_every_claim_rests_on_claims_that_exist():
    assert {source for sources in GRAPH.values() for source in sources} <= set(GRAPH)


def test_no_claim_rests_on_itself():
    assert all(claim not in below for claim, below in beneath(GRAPH).items())
    with pytest.raises(CycleError):
        beneath({"a": ["b"], "b": ["a"]})


def test_a_gap_is_seen_through_a_sound_step_and_a_mended_slip_is_none():
    gaps = gaps_beneath(RESULTS)
    assert gaps["theorem-a"] == ["unmended", "serious"]
    assert gaps["theorem-b"] == gaps["serious"] == []
    assert not is_gap(judged("undecided-repair", "SGD", FALSE, OPEN, "corner"))
    assert is_gap(judged("failed-repair", "SGD", FALSE, FALSE, "corner"))


def test_a_theorem_joins_its_proof_and_implied_arrows_are_dropped():
    found = groups(RESULTS)
    assert found["SGD"] == {
        "theorem-a": ["proof"],
        "proof": ["serious", "unmended"],
        "serious": ["slip"],
        "unmended": [],
        "slip": [],
    }
    assert found["Headline"] == {"puzzle": []}


def test_edges_run_left_to_right_and_boxes_do_not_overlap():
    sources = {"a": [], "b": ["a"], "c": ["b"], "d": ["a", "c"], "e": ["a"], "alone": []}
    layout = lay_out(sources)
    assert [layout.column[node] for node in "abcde"] == [0, 1, 2, 3, 1]
    assert {(("a", 1), ("a", 2)), (("a", 2), ("d", 3))} <= set(layout.links)
    for one, other in combinations(layout.y, 2):
        boxes = sum(slot in layout.column.items() for slot in (one, other))
        if one[1] == other[1]:
            assert abs(layout.y[one] - layout.y[other]) > 0.49 * boxes


def test_the_figure_says_both_verdicts_in_words():
    figure = Figure()
    draw(figure, RESULTS)
    texts = [text.get_text() for axes in figure.axes for text in axes.texts]
    assert {result.claim for result in RESULTS} <= set(texts)
    assert texts[texts.index("serious") + 1 :][0].startswith("refuted (substantive);\nrepair")
    assert [text for text in texts if "beneath" in text] == ["2 gaps beneath"]


def test_errata_sort_claims_by_paper_and_impact():
    _, first, second = markdown(letter(RESULTS, SETTINGS)).split("\n## ")

    def listed(text, heading):
        return re.findall(r"(?m)^- .*?`(.*?)`", text.split(heading)[1].split("###")[0])

    assert listed(first, "What stands as printed") == ["theorem-a", "theorem-b", "proof", "sound"]
    assert re.findall(r"Where:.*`(.*)`", first) == ["serious", "unmended", "slip"]
    assert listed(first, "Undecided") == ["puzzle"]
    assert re.findall("(?m)^- (.* rests on .*)", first) == [
        "`theorem-a` rests on `unmended`, `serious`."
    ]
    assert listed(second, "What stands as printed") == ["other-paper"]


def test_errata_quote_only_witnesses_that_meet_the_hypotheses():
    found = {result.claim: witnesses(result.printed.evidence) for result in RESULTS}
    assert found["serious"] == ["the fair case. Found: X = 2. Claimed: X < 1."]
    assert found["unmended"] == ["Nothing meets the hypotheses: A < A."]


def test_errata_quote_a_sampled_refutation_and_not_its_control():
    def sample(check, delta, is_control):
        counts = {"runs": 1000, "violations": 900, "possible_violations": 900, "broken_runs": 0}
        return TailTest(
            **counts | {"check": check, "description": check, "experiment": check},
            **{"is_control": is_control, "event": "last", "delta": delta, "alpha": 1e-6},
            **{"first_step": 1, "horizon": 50, "lower": 0.8, "upper": 0.95, "constant": 1},
            **{"informative": True, "informative_from": 1},
        )

    evidence = [sample("real", 0.5, False), sample("real", 0.1, False), sample("fake", 0.1, True)]
    (sentence,) = witnesses(evidence)
    assert "real at $delta$ = 0.1: 900 of 1,000 runs" in sentence


def test_the_page_leads_with_what_stands_and_names_its_source():
    page = markdown(letter(RESULTS, SETTINGS))
    for row in ("as printed | 4 | 1 |", "substantive | 1 | 0 |", "shown to stand | 1 | 0 |"):
        assert row in page
    order = ["extracted from PDF", "29 September 2022", "What stands", "### Subst", "### Misprint"]
    assert [page.index(part) for part in order] == sorted(page.index(part) for part in order)
    entry = page.split("#### Serious")[1].split("###")[0]
    for part in ("a false thing", "the fair case", "a true thing", "**Used by:** `proof`"):
        assert part in entry


@pytest.mark.parametrize(
    "text",
    ["|A|_F <= |B|_F X_{T_0}", "w* and L* <b> a[1](x) \\{ `x $y$ &amp; ~~y~~", "- _a_ __b__"],
)
def test_formulas_stay_text(text):
    html = (
        MarkdownIt("commonmark")
        .enable("strikethrough")
        .render(markdown([Paragraph(literal(text))]))
    )
    assert html == f"<p>{escapeHtml(text)}</p>\n"


def test_the_analysis_writes_the_page_from_stored_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for claim in GRAPH:
        judged(claim, "SGD", TRUE).write(claim_path(SETTINGS, claim))
    (job,) = make_plan(SETTINGS).of("errata")
    errata.run(job, SETTINGS, 1)
    page = (tmp_path / "results/quick/errata.md").read_text("utf-8")
    assert all(f"`{claim}`" in page for claim in GRAPH)
