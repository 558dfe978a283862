"""The report, the README's findings and the notebooks."""

import csv
import json
import re
import shlex
from html import unescape
from pathlib import Path

import nbformat
import pytest
import readme
from readme import findings

import tailaudit as api
from tailaudit import framework
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.scope import honest_tests
from tailaudit.base.errors import InputError
from tailaudit.base.prose import displayed
from tailaudit.base.settings import Settings
from tailaudit.checks import Exact
from tailaudit.pipeline.catalogue import all_claims
from tailaudit.pipeline.files import notebooks
from tailaudit.report.findings import account
from tailaudit.report.markdown import markdown
from tailaudit.report.page.html import Html
from tailaudit.report.page.mathml import mathml
from tailaudit.report.page.render import render
from tailaudit.report.standing import Brief, briefs_of

ROOT = Path(__file__).parents[2]
SIDE = {"confirmed": 1, "supported": 1, "refuted": -1}


@pytest.fixture(scope="module")
def results(quick_run):
    return quick_run / "results/quick"


@pytest.fixture(scope="module")
def html(results):
    return (results / "report.html").read_text("utf-8")


def outcome(claim, printed, **fields):
    empty = dict.fromkeys(name for name, field in Brief.model_fields.items() if field.is_required())
    kind = "theorem" if claim.startswith("theorem") else "lemma"
    empty |= {
        "kind": kind,
        "cited": "A paper (Its authors)",
        "group": "",
        "title": "",
        "failure": "",
    }
    name = claim.capitalize().replace("-", " ", 1)
    word = "proved" if printed == "confirmed" else printed
    return Brief(
        **empty | {"claim": claim, "name": name, "printed": printed, "headline": word} | fields
    )


def entry(html, claim):
    return html.split(f'<article id="claim-{claim}"')[1].split("</article>")[0]


def test_the_page_gives_each_claim_its_stored_verdicts(results, html):
    with (results / "audit.csv").open() as file:
        for row in csv.DictReader(file):
            heading, body = entry(html, row["claim"]).split("</summary>", 1)
            shown = re.findall(r'class="verdict (\w+)', body)
            assert shown == [row["printed"], row["repaired"]] * bool(row["repaired"])
            in_a_corner = row["impact"] == "corner" and SIDE.get(row["at_ordinary_delta"]) == 1
            leading = row["at_ordinary_delta" if in_a_corner else "printed"]
            assert re.findall(r'class="verdict (\w+)', heading) == [
                leading.replace("confirmed", "proved")
            ]
    # The page draws the dependency graph itself.
    assert html.count("<img ") == len(list(results.glob("figures/*.png"))) - 1


def test_the_page_gives_forced_and_certified_constants_as_text(results, html):
    table = json.loads((results / "tightness/theorem-4.1.json").read_text())["tables"][0]
    (row,) = [row for row in table["rows"] if row["delta"] == 0.1]
    section = html.split('id="verdicts"')[1].split("</section>")[0]
    cells = "".join(row for row in section.split("<tr>") if f"#claim-{table['claim']}" in row)
    shown = {name: float(n) for name, n in re.findall(r'data-name="(\w+)[^>]*>([^<]+)', cells)}
    forced = max(forced["lower"] for forced in row["forced"])
    assert (shown["Printed"], shown["Proved"]) == (500, 3.38)
    assert "T = 100, any instance" in cells and "needs an oracle that sees t" in cells
    assert 0.99 * forced < shown["Forced"] <= forced
    assert row["certified"] <= shown["Certified"] < 1.01 * row["certified"]


def test_each_theorem_can_be_read_without_its_paper(results):
    for claim in all_claims():
        if claim.kind == "theorem":
            result = ClaimResult.read(results / f"claims/{claim.id}.json")
            assert {"Assumptions", "Step size"} <= set(result.background) and result.symbols
            for test in honest_tests(result.printed.evidence):
                words = test.description.replace(",", " ").split()
                assert set(words) & set(result.instances), (claim.id, test.description)


def test_no_two_claims_of_a_paper_have_one_name(results):
    stored = [ClaimResult.read(path) for path in results.glob("claims/*.json")]
    assert len({(result.paper.title, result.label) for result in stored}) == len(stored)


def test_all_marked_mathematics_is_typeset(results, html):
    text = re.sub(r"(?s)<(script|style)>.*?</\1>", "", html)
    assert not re.findall(r".{0,40}[$\\].{0,40}", text)
    # Outside formulas and code, what is left of a power is one that nobody marked.
    findings = re.sub(r"(?s)<math.*?</math>|<[^>]*>", "", text.split('id="claims"')[0])
    assert not re.findall(r".{0,20}[_^].{0,20}", findings)


def test_the_page_gives_each_certified_bound(results, html):
    bound = framework.Certificate.read(results / "certificates/sgd-last.json").bound
    row = html.split("<td><code>sgd-last</code></td>")[1].split("</tr>")[0]
    assert bound <= float(re.sub("<.*?>", "", re.findall("<td>(.*?)</td>", row)[3])) < 1.01 * bound


def test_the_command_on_the_page_makes_its_claim(html):
    command = shlex.split(unescape(re.search(r"To make it: <code>(.*?)</code>", html)[1]))
    target = "results/quick/claims/dice.json"
    assert command == ["tailaudit", "run", target, "--config", "scale=quick"]


def test_every_formula_is_typeset():
    readings = [r for c in all_claims() for r in (c.printed, c.repaired) if r]
    formulas = [reading.latex or displayed(reading.statement) for reading in readings]
    # The converter passes a command that it does not know through as text.
    assert not [formula for formula in formulas if formula and "\\" in mathml(formula)]


def test_a_users_text_stays_text(results):
    text = (
        '<script>alert("x")</script> `<img src=x>` X_{<b>} {{ 6 * 7 }} "><i> $5 and $6 '
        r"$\text{<i>}$ $\href{x}{y}$"
    )
    fields = dict.fromkeys(("title", "group", "place", "summary", "failure", "name", "topic"), text)
    fields |= {"notes": [text], "symbols": {text: text}, "rests_on": []}
    result = ClaimResult.read(results / "claims/equation-3.1.json")
    latex = r"\text{<i>} \href{javascript:x}{y} \style{color:red}{z}"
    printed = result.printed.model_copy(update={"statement": text, "latex": latex})
    result = result.model_copy(update=fields | {"printed": printed}).unmarked()
    for settings in (Settings(), Settings(data=text)):
        page = render([result], [], [], settings)
        assert "{{ 6 * 7 }}" in page and "$5 and $6" in page
        assert page.count("<script") == 1
        assert not re.search(r"<(img|i)\b|_{<b>|javascript:|color:red", page)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("$e^{H(t)}$", "<msup>e<mrow>H(t)</mrow></msup>"),
        ("$M_{t'}$", "<msub>M<mrow><msup>t\N{PRIME}</msup></mrow></msub>"),
        ("$2^-i$", "<msup>2<mrow>\N{MINUS SIGN}i</mrow></msup>"),
        ("$a_(i-1)$", "<msub>a<mrow>i\N{MINUS SIGN}1</mrow></msub>"),
        ("$K_hat$", "<mover><mrow>K</mrow>^</mover>"),
        ("my_data, 2^10 and beta.csv", "my_data, 2^10 and beta.csv"),
    ],
)
def test_only_marked_mathematics_is_typeset(text, shape):
    without_leaves = re.sub(r"</?m(?:[ion]|ath)\b[^>]*>", "", Html().line(text))
    assert re.sub(r"(<\w+) [^>]*", r"\1", without_leaves) == shape


def test_a_formula_that_cannot_be_typeset_is_shown_as_typed():
    assert Html().line("$a^b^c < 1$") == "<code>a^b^c &lt; 1</code>"


def test_the_findings_lead_with_what_is_proved_and_follow_the_verdicts():
    corner = {"impact": "corner", "constant": 500, "repaired": "confirmed"}
    gap = {"impact": "substantive", "is_gap": True, "failure": "It slips."}
    outcomes = [
        outcome("theorem-a", "supported", constant=500, smallest_constant=5),
        outcome(
            "theorem-b",
            "refuted",
            at_ordinary_delta="confirmed",
            smallest_constant=250,
            gaps=["lemma-d"],
            headline="proved for delta <= 0.5; fails above",
            **corner,
        ),
        outcome("lemma-c", "confirmed"),
        outcome("lemma-d", "refuted", **gap),
        outcome("lemma-e", "refuted", **gap, repaired="confirmed", repair="With 9 for 1."),
    ]
    text = markdown(account(outcomes, 4))
    assert [line[2:].strip() for line in text.splitlines() if line.startswith("- ")] == [
        "**Theorem b**: proved for delta <= 0.5; fails above.",
        "**Theorem a**: supported.",
        "On the instances, horizons and deltas tested, the runs would also pass a bound 2 to 100 "
        "times smaller. Others may not.",
        "1 of the 3 lemmas and proof steps stands as printed.",
        "**Lemma d**: refuted. It slips. **No repair is known to stand.** "
        "The theorem is proved another way.",
        "**Lemma e**: refuted. It slips. Repair: With 9 for 1.",
        "Read literally, 1 of the theorems' bounds fails at an edge of the stated range, such as δ "
        "near 1. A small repair stands for each.",
    ]
    short = findings(outcomes)
    assert "| **Theorem b** | proved for delta <= 0.5; fails above | 500 | 250 |" in short
    assert "A change is needed in **Lemma d** and **Lemma e**." in short

    broken = outcome("theorem-f", "refuted", at_ordinary_delta="refuted", **gap)
    text = markdown(account([*outcomes, broken, outcome("theorem-g", "vacuous")], 4))
    assert "# What needs a change\n\n- **Theorem f**: refuted. It slips." in text
    assert "**Theorem g**: vacuous" in text


def test_a_theorem_is_not_called_proved_while_its_lemma_is_only_supported(results):
    def findings_with(lemma):
        theorem = judge(claim, Context(Settings(), {}, {"dice": lemma}))
        return markdown(account(briefs_of([lemma, theorem]), 4))

    lemma = ClaimResult.read(results / "claims/dice.json")
    follows = api.Reading("It follows.", [Exact("sum", "it adds up", lambda: {"it does": True})])
    about = {"kind": "theorem", "rests_on": ["dice"], "paper": lemma.paper}
    claim = api.Claim("t", place="Theorem", printed=follows, **about)
    assert "**Theorem**: proved." in findings_with(lemma)
    tested = lemma.printed.model_copy(update={"verdict": "supported"})
    text = findings_with(lemma.model_copy(update={"printed": tested}))
    assert "proved" not in text and "**Theorem**: conditional on its lemmas." in text
    assert "There is no proof here of **Dice puzzle**" in text


def test_refreshing_the_readme_touches_only_its_block(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcomes = [outcome("dice", "confirmed")]
    readme.README.write_text(f"before\n{readme.FINDINGS[0]}\nstale\n")
    with pytest.raises(InputError, match="has no block"):
        readme.refresh_findings(outcomes)
    readme.README.write_text(f"before\n{readme.FINDINGS[0]}\nstale\n{readme.FINDINGS[1]}\nafter\n")
    readme.refresh_findings(outcomes)
    block = findings(outcomes)
    expected = f"before\n{readme.FINDINGS[0]}\n\n{block}\n\n{readme.FINDINGS[1]}\nafter\n"
    assert readme.README.read_text("utf-8") == expected
    assert readme.read_summary(readme.SUMMARY) == outcomes


def test_the_readme_shows_the_committed_summary():
    text = (ROOT / readme.README).read_text("utf-8")
    assert readme.with_findings(text, readme.read_summary(ROOT / readme.SUMMARY)) == text


def test_the_readmes_findings_fit_a_screen_and_the_errata_have_every_failure():
    text = (ROOT / readme.README).read_text("utf-8")
    section = text.partition("## Findings")[2].partition("\n## ")[0]
    assert f"({readme.ERRATA})" in section
    assert sum(1 + len(line) // 120 for line in section.splitlines() if line) <= 30
    errata = (ROOT / readme.ERRATA).read_text("utf-8")
    for brief in readme.read_summary(ROOT / readme.SUMMARY):
        if brief.impact:
            erratum = errata.split(f"#### {brief.label}\n")[1].partition("\n#")[0]
            assert f"**Verdict:** {brief.headline}." in erratum


def test_the_committed_summary_agrees_with_the_quick_run(quick_run):
    """If this fails after a change to a claim, run `snakemake readme`."""
    summary = readme.read_summary(ROOT / readme.SUMMARY)
    assert [row.claim for row in summary] == [claim.id for claim in all_claims()]
    for row in summary:
        path = quick_run / claim_path(Settings(scale="quick"), row.claim)
        quick = Brief.of(ClaimResult.read(path))
        assert quick.title == row.title
        for reading in ("printed", "at_ordinary_delta", "repaired"):
            side = SIDE.get(getattr(quick, reading))
            assert side in (None, SIDE.get(getattr(row, reading))), (row.claim, reading)
        if quick.impact:
            assert (quick.impact, quick.failure) == (row.impact, row.failure)


def test_snakemakes_own_report_has_the_captions(quick_run, snakemake, tmp_path):
    figure = "results/quick/figures/theorem-4.1-last.png"
    snakemake(quick_run, figure, "--report", tmp_path / "report.html")
    assert "paths and quantile bands" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)
def test_a_notebook_is_stored_with_its_plots_and_uses_the_public_api(path, results):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    executed = nbformat.read(results / "notebooks" / path.name, 4)
    stored, fresh = (
        [sum("image/png" in o.get("data", {}) for o in c.get("outputs", [])) for c in each.cells]
        for each in (notebook, executed)
    )
    assert stored == fresh and any(stored), "run `snakemake readme`"
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    public = {"tailaudit": api.__all__, "tailaudit.framework": framework.__all__}
    source = "\n".join(cell.source for cell in code)
    assert "import tailaudit" not in source
    for module, names in re.findall(r"^from (tailaudit\S*) import (.*)", source, re.M):
        assert set(names.split(", ")) <= set(public[module])


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("1-dice", r"no even face: 1\.(4[6-9]|5[0-3]) rolls"),  # 3/2, to four standard errors
        ("2-pull-out", r"condition met +real: ([1-9]\d+), stopped: \1, differ: 0"),
        ("3-tour", r"0 of  132 runs: the probability is below 0\.099"),
        ("4-certify", r"last bound: 0\.\d+%(?s:.*)rejected(?s:.*)Confirmed(?s:.*)an adversary"),
    ],
)
def test_the_workflow_executes_each_notebook(results, name, printed):
    cells = nbformat.read(results / f"notebooks/{name}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert re.search(printed, "".join(output.get("text", "") for output in outputs))
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_results_are_found_from_a_folder_below(quick_run, tmp_path, monkeypatch):
    monkeypatch.chdir(quick_run / "results")
    assert api.read_results()["dice"]["printed"]["verdict"] == "confirmed"
    with pytest.raises(InputError, match="there are no results in"):
        api.read_results(tmp_path)
