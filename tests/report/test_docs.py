"""The manual's links lead somewhere, and its verdicts and numbers are those of the audit."""

import json
import re
import shlex
from dataclasses import replace
from math import log, log2, sqrt
from pathlib import Path

import numpy as np
import pytest
import readme
import reference
from scipy.spatial.distance import cdist

from tailaudit import judge
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.tightness.results import (
    Forced,
    Row,
    Tightness,
    Winner,
    tightness_path,
    write_tables,
)

ROOT = Path(__file__).parents[2]
PAGES = sorted((ROOT / "docs").glob("*.md"))
QUICK = Settings(scale="quick")


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def programs_of(name):
    return re.findall(r"```python\n(.*?)```", page(name), re.S)


def table_rows(text):
    """Each row of each table, as its cells by their headings."""
    for table in re.findall(r"(?:^\|[ -].*\n)+", text, re.M):
        header, _, *rows = (re.split(r" ?(?<!\\)\| ?", line)[1:-1] for line in table.splitlines())
        yield from (dict(zip(header, row, strict=True)) for row in rows)


def prose(path):
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        text = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_linked():
    broken, reached = [], set()
    for source in (*ROOT.glob("*.md"), *PAGES, *(ROOT / "notebooks").glob("[0-9]-*.ipynb")):
        text = re.sub(r"`[^`]*`|^    .*", "", prose(source), flags=re.M)
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
            name, _, anchor = link.partition("#")
            target = (source.parent / name).resolve() if name else source
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{source.name}: {link}")
            if name:
                reached.add(target)
    assert not broken
    assert {path.resolve() for path in PAGES} <= reached


def test_the_tables_of_claims_give_the_committed_verdicts():
    """If this fails after a change to a claim, run `snakemake readme` and mend the page."""
    summary = {brief.claim: brief for brief in readme.read_summary(ROOT / readme.SUMMARY)}
    listed = set()
    for row in table_rows(readme.BLOCK.sub("", page("chou2022") + page("zhang2016"))):
        for claim in re.findall(r"`(.*?)`", row.get("Claims", "")):
            brief = summary[claim]
            shown = row["As printed"], row.get("Repaired") or None, row.get("Impact") or None
            assert shown == (brief.printed, brief.repaired, brief.impact), claim
            listed.add(claim)
        for claim in re.findall(r"`(.*?)`", row.get("Theorem", "")):
            assert (summary[claim].printed, summary[claim].repaired) == ("refuted", "confirmed")
            listed.add(claim)
    assert {brief.claim for brief in summary.values() if brief.kind != "certificate"} <= listed


def test_the_tightness_tables_give_the_committed_constants():
    summary = readme.read_summary(ROOT / readme.SUMMARY)
    shown = {}
    for block in readme.BLOCK.finditer(page("chou2022") + page("zhang2016")):
        if claim := re.search(r'tightness\("(.*)"\)', block["template"]):
            at = {row["delta"]: row["0.1"].replace(",", "") for row in table_rows(block["text"])}
            shown[claim[1]] = {name: float(value) for name, value in at.items()}
    tabled = [brief for brief in summary if brief.claim in shown]
    assert len(tabled) == len(shown) > 0
    for brief in tabled:
        assert shown[brief.claim]["certified"] == brief.certified
        assert brief.forced in shown[brief.claim].values()


def test_every_block_can_be_written_and_the_certificates_are_current(quick_run, monkeypatch):
    monkeypatch.chdir(quick_run)
    files = sorted(tightness_path(QUICK, "any").parent.glob("*.json"))
    for path in PAGES:
        text = path.read_text("utf-8")
        fresh = readme.filled(path, text, files, QUICK)
        assert readme.BLOCK.sub("", fresh) == readme.BLOCK.sub("", text)
        assert all(block["text"].strip() for block in readme.BLOCK.finditer(text + fresh))
        if path.stem == "certify":
            shown, found = (
                {r["Certificate"]: r for r in table_rows(t) if "Profile" in r}
                for t in (text, fresh)
            )
    # A certificate does not depend on the scale, but its search may differ in the last digits.
    assert found
    for name, row in found.items():
        for column in ("Route", "T", "Profile"):
            assert shown[name][column] == row[column]
        for column in ("Bound on X_T", "The paper's", "Times smaller"):
            old, new = (float(r[column].replace(",", "")) for r in (shown[name], row))
            assert old == pytest.approx(new, rel=0.01), (name, column)


def test_a_block_is_written_from_the_results_and_rounded_to_the_safe_side(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    covered = Forced(instance="a|b", method="sample", horizon=9, lower=1.239, estimate=9)
    other = covered.model_copy(update={"instance": "c", "lower": 1109.9, "is_certified": False})
    rows = [Row(delta=1e-6, forced=[covered, other], certified=2.471)]
    winner = Winner(parameters={}, in_search=1, delta=0.1, evaluations=1, runs=1)
    table = Tightness(claim="x", title="X", bound="c/t", paper=8, note="", winner=winner, rows=rows)
    write_tables(file := tightness_path(Settings(), "x"), [table])
    start = '<!-- generated: {{ tightness("x") }} -->'
    readme.PAGES.mkdir()
    (path := readme.PAGES / "a.md").write_text(f"before\n{start}\nstale\n{readme.END}\nafter\n")
    readme.refresh_manual([file], Settings())
    written = path.read_text()
    assert written.startswith(f"before\n{start}\n\nX.") and written.endswith("-->\nafter\n")
    assert {row["delta"]: row["1e-6"] for row in table_rows(written)} == {
        r"forced: a\|b": "1.23",
        "forced: c (outside the certificate)": "1,100",
        "certified": "2.48",
        "certified / forced": "2",
    }
    for text, message in [
        (f"{start}\nkeep this\n{start}\n{readme.END}", "without its"),
        (f"\n{start.replace('x', 'y')}{readme.END}", "line 2: there is no tightness table for y"),
        ("<!-- generated: {{ typo }} -->" + readme.END, "'typo' is undefined"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            readme.refresh_manual([file], Settings())
        assert path.read_text() == text


def test_the_prose_quotes_the_audits_own_figure(quick_run):
    result = ClaimResult.read(quick_run / claim_path(QUICK, "schedule-d.3.2"))
    excess = next(item for item in result.printed.evidence if item.check == "excess")
    assert f"= {excess.values['d.3.2']['largest ratio']:.1f}, whatever" in page("chou2022")


def _sgd(delta, t=1000):
    ell = log(1 / delta)
    L = ell + 2 * log(log2(4 * t))
    last = 1 + 2 * ell + log(1 + 2 * sqrt(ell) + 2 * ell)
    return last, 500 * ell, 2 + 2 * L + log(1 + 4 * L), 1000 * (ell + 2 * log(log(t + 1)))


def _oja(delta, t=1e6):
    ell = log(1 / delta)
    h = ell + 1
    t_0 = 36 * h
    uniform = 2 * t_0 * (1 + log(1 + log(1 + t / t_0)) / h) * t / (t + t_0)
    return 72 * h, 2000 * ell, uniform, 1500 * (ell + 2 * log(log(t + 1)))


def _bandit(d, delta, T=1e6):
    ell, D = log(1 / delta), d * log(1 + T / d)
    b = 1 + D + min(3 * d, 2 * D) + 2 * ell
    return b, 288 * D * ell, 2 * sqrt(b * T * (D + min(d, D))), 34 * sqrt(2 * T * D * D * ell)


@pytest.mark.parametrize(
    ("name", "bounds"), [("SGD", _sgd), ("Oja's rule", _oja), ("the bandit", _bandit)]
)
def test_the_tables_of_the_proofs_follow_from_their_formulas(name, bounds):
    proofs = page("chou2022").split(f"\n## Proofs for {name}\n")[1].partition("\n## ")[0]
    rows = [list(row.values()) for row in table_rows(proofs) if "delta" in row]
    assert len(rows) == 4
    for row in rows:
        for shown, value in zip(row[-4:], bounds(*map(float, row[:-4])), strict=True):
            assert shown in (f"{value:.1f}", f"{value:,.0f}", f"{value:.1e}".replace("+0", ""))


def test_commands_print_what_the_pages_show(tailaudit):
    command, shown = re.search(r"tailaudit (.*exact) +# (\S+)", page("tails")).groups()
    estimate = json.loads(tailaudit(*shlex.split(command), "--json").out)["estimate"]
    assert f"{estimate:.2e}" == shown
    command, shown = re.search(r"\$ tailaudit (.*)\n(.*)", page("running")).groups()
    assert tailaudit(*shlex.split(command)).err.strip() == shown


def test_the_reference_is_current_and_every_public_name_has_a_docstring():
    """If this fails, run `python scripts/reference.py`."""
    assert reference.page() == page("reference")


def test_the_reference_names_what_lacks_a_docstring(tmp_path, monkeypatch):
    (tmp_path / "shapes.py").write_text("#: Of a square.\nSIDES = 4\ndef area(): ...\n")
    monkeypatch.setattr(reference, "SOURCE", tmp_path)
    assert reference.summary("shapes", "SIDES") == "Of a square."
    with pytest.raises(LookupError, match=r"shapes\.area has no docstring"):
        reference.summary("shapes", "area")


def test_the_bounds_tried_on_a_shipped_lemma_get_the_verdicts_in_their_comments(capsys):
    program = programs_of("chou2022")[0]
    exec(program, {"__name__": __name__})
    assert capsys.readouterr().out.split() == re.findall(r"  # (\w+)", program) != []


def test_judge_gives_the_verdicts_in_its_examples_comments(capsys):
    programs = programs_of("studies")
    program = next(program for program in programs if "judge(" in program)
    exec(programs[0] + program, {"__name__": __name__})
    assert capsys.readouterr().out.split() == re.findall(r"  # (\w+)", program) != []


def test_the_kernel_pca_example_finds_the_top_eigenvalue():
    names = {}
    on_fewer_rows = programs_of("zhang2016")[0].replace("rows()", "rows()[:30]")
    exec(on_fewer_rows.replace("36.0", "0.6"), names)
    rows = names["digit_rows"]()[:30]
    kernel = np.exp(-cdist(rows, rows, "sqeuclidean") / (2 * 3.0**2))
    centred = kernel - kernel.mean(0) - kernel.mean(1)[:, None] + kernel.mean()
    # Each entry is a mean of 1,600 cosines, so the error's norm is about 30 / sqrt(1600).
    assert names["Z"].values[-1] + 0.6 == pytest.approx(np.linalg.eigvalsh(centred)[-1], abs=0.75)


@pytest.mark.parametrize(("delta", "printed"), [(0.1, "supported"), (0.99, "refuted")])
def test_the_theorem_of_another_paper_fails_only_near_one(delta, printed):
    names = {"__package__": "tailaudit.templates.paper"}
    exec(programs_of("another-paper")[0], names)
    (claim,) = names["CLAIMS"]
    smaller = {"horizon": 20, "runs": 2048, "deltas": [0.1, delta], "deep_deltas": []}
    study = replace(claim.about, claims={"it": replace(claim, id="", about=None)}, **smaller)
    result = judge(study)["it"]
    assert result["printed"]["verdict"] == printed
    assert printed == "supported" or result["repaired"]["verdict"] == "supported"
