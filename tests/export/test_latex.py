"""LaTeX compiles, says what the result says, and shows a user's text as text."""

import unicodedata

import pytest

from tailaudit import Paper
from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.evidence import MeanTest
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.base.typeset import rewritten
from tailaudit.checks.exact import Exact
from tailaudit.export.note import note
from tailaudit.report.blocks import Paragraph
from tailaudit.report.latex import latex_document

TYPED = r'[50%] my_data & #1 {a} <b> | "q" $5 \input{secret} \end{document} --flag'
BROKEN = [
    r"x_a_b",
    r"x^2'",
    r"\frac{1}",
    r"\left( x",
    r"x \right)",
    r"x^",
    r"a & b",
    r"x } {",
    r"\input{secret}",
    r"\begin{document}\end{document}",
    r"50% of x",
    r"\text{a_b}",
]


def document_of(*results):
    notes = (note(result, beneath={}, figures={}, script=None) for result in results)
    return latex_document(block for blocks in notes for block in blocks)


def test_a_users_text_stays_text(tmp_path, typeset):
    (tmp_path / "secret.tex").write_text("LEAKED")
    proof = Exact("proof", f"by {TYPED}", lambda: {TYPED: True})
    claim = Claim(
        "my_claim",
        "group",
        f"place {TYPED}",
        f"title {TYPED}",
        Reading("Erdős, δ ≤ 1 and 中, for $delta <= 0.1$.", [proof], r"\input{secret}"),
        notes=[f"${formula}$" for formula in BROKEN],
        symbols={TYPED: TYPED},
        paper=Paper(title=TYPED, authors=TYPED),
    )
    result = judge(claim, Context(Settings(), {}))
    tex = tmp_path / "note.tex"
    tex.write_text(document_of(result), "ascii")
    shown = unicodedata.normalize("NFC", typeset(tex))
    assert "LEAKED" not in shown
    for lead in ("title ", "place ", "by ", "By "):
        assert (lead + TYPED).replace(" ", "") in shown.replace(" ", "")
    assert "δ ≤ 1 and [U+4E2D], for δ ≤ 0.1." in shown
    assert r"Erd\H{o}s" in tex.read_text()


@pytest.mark.parametrize("formula", BROKEN)
def test_a_formula_that_would_stop_tex_is_noticed(formula):
    assert rewritten(formula) is None


def test_marked_mathematics_is_typeset_and_the_rest_is_not():
    document = latex_document([Paragraph("a_b, $X_{t-1}^2$ and `a_b`")])
    assert "\n" + r"a\_b, \(X_{t-1}^{2}\) and \texttt{a\_b}" + "\n" in document


def test_a_means_table_is_printed_once():
    proof = Exact("proof", "by hand", lambda: {"a step": True})
    result = judge(Claim("c", "g", "p", "t", Reading("s", [proof])), Context(Settings(), {}))
    mean = MeanTest(
        **{"check": "mean", "description": "the coin", "parameters": {}, "is_control": False},
        **{"delta": None, "alpha": 1e-6, "first_step": 1, "horizon": 9, "runs": 64},
        **{"constant": 8, "constant_name": "c", "lower": 1, "estimate": 2, "upper": 3},
        **{"informative": True, "first_failure": None, "worst_step": ""},
    )
    printed = result.printed.model_copy(update={"evidence": [mean]})
    result = result.model_copy(update={"printed": printed})
    document = document_of(result)
    assert document.count("The constant that the mean needs") == document.count("the coin") == 1


def test_every_shipped_claim_compiles_with_its_formulas(quick_run, tmp_path, typeset):
    results = [ClaimResult.read(path) for path in sorted(quick_run.glob("results/*/claims/*"))]
    assert len(results) > 50
    formulas = [" ".join(r.latex.split()) for result in results for r in result.readings.values()]
    assert [formula for formula in formulas if rewritten(formula) is None] == []
    (tmp_path / "all.tex").write_text(document_of(*results))
    assert typeset(tmp_path / "all.tex").count("About this note") == len(results)


def test_the_errata_compile_and_name_what_the_markdown_names(quick_run, tmp_path, typeset):
    folder = quick_run / "results/quick"
    (tmp_path / "errata.tex").write_bytes((folder / "errata.tex").read_bytes())
    shown = typeset(tmp_path / "errata.tex")
    assert shown.count("Verdict:") == (folder / "errata.md").read_text().count("**Verdict:**") > 10


def test_a_proved_theorem_comes_with_its_ground(quick_run, tmp_path, tailaudit, typeset):
    path = quick_run / "results/quick/claims/theorem-4.1-last.json"
    assert tailaudit("export", path, "--to", tmp_path).status == 0
    shown = typeset(tmp_path / "theorem-4.1-last.tex")
    parts = ["Theorem 4.1", "As printed: refuted", "Witness:", "Sampled runs", "Figure 1."]
    for part in (*parts, "sharper-sgd-last:", "Step 1, checked", "Hoeffding"):
        assert part in shown


def test_show_leads_with_the_answer_and_keeps_the_tables_for_a_flag(quick_run, tailaudit):
    path = quick_run / "results/quick/claims/theorem-4.1-last.json"
    short, whole = tailaudit("show", path).out, tailaudit("show", path, "--evidence").out
    assert len(short.splitlines()) <= 30
    assert "theorem-4.1-last: proved for delta <= 0.99; fails above." in short[:300]
    tests = [e for e in ClaimResult.read(path).printed.evidence if e.kind == "tail"]
    ordinary = [test for test in tests if test.delta <= 0.1 and not test.is_control]
    hardest = max(ordinary, key=lambda test: test.smallest_constant)
    assert f"Hardest    {hardest.description} at delta = {hardest.delta}" in short
    assert "Pr within" in whole
    assert "Pr within" not in short
