"""The whole workflow at the quick scale: its verdicts, its numbers and its files."""

import csv
import json
import math
import re
import shutil

import pytest

from tailaudit.audit.evidence import TailTest
from tailaudit.audit.result import ClaimResult

CORNER = ("refuted", "confirmed", "confirmed", "corner")
HEADLINE = {
    "dice": ("confirmed", "", "", ""),
    "theorem-1.1-last": CORNER,
    "theorem-1.1-uniform": CORNER,
    "theorem-4.1-last": CORNER,
    "theorem-4.1-uniform": CORNER,
    "algorithm-2": ("refuted", "refuted", "supported", "misprint"),
    "theorem-d.2-last": CORNER,
    "theorem-d.2-uniform": CORNER,
    "schedule-d.3.1": ("supported", "supported", "", ""),
    "schedule-d.3.2": ("refuted", "refuted", "supported", "substantive"),
    "theorem-e.2": CORNER,
    "theorem-e.3": CORNER,
}


def printed_evidence(folder, claim):
    return ClaimResult.read(folder / f"results/quick/claims/{claim}.json").printed.evidence


def tail_test(folder, claim, label):
    tests = [item for item in printed_evidence(folder, claim) if isinstance(item, TailTest)]
    return next(t for t in tests if t.description.startswith(label) and t.delta == 0.1)


def test_headline_verdicts(quick_run):
    with (quick_run / "results/quick/audit.csv").open() as file:
        found = {
            row["claim"]: (row["printed"], row["at_ordinary_delta"], row["repaired"], row["impact"])
            for row in csv.DictReader(file)
            if row["group"] == "Headline"
        }
    assert found == HEADLINE


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("theorem-1.1-last", ["delta <= 0.99", "Hoeffding's lemma", "Ville's inequality"]),
        ("theorem-4.1-uniform", ["t >= 2", "Ville's inequality", "printed proof has a gap"]),
        ("theorem-d.2-last", ["delta <= 1/e", "minus sign", "is not the paper's", "has a gap"]),
        ("theorem-e.2", ["delta <= 0.9", "own beta", "Ville's inequality"]),
        ("kpca-theorem-1", ["Confirmed", "reconstructed", "Hoeffding's lemma"]),
    ],
)
def test_a_proved_theorems_summary_names_its_range_and_what_it_assumes(quick_run, claim, words):
    summary = ClaimResult.read(quick_run / f"results/quick/claims/{claim}.json").summary
    assert [word for word in words if word not in summary] == []


@pytest.mark.parametrize(
    ("claim", "label", "step"),
    [
        ("theorem-4.1-last", "sgd coin", math.ceil(500 * math.log(10) * 4)),
        ("theorem-d.2-last", "oja plane", math.ceil(2000 * 0.9 * math.log(10) / 0.64)),
        ("theorem-d.2-uniform", "oja plane", 14_387),
        ("theorem-e.2", "bandit line", 197_954),
    ],
)
def test_where_the_bounds_become_informative(quick_run, claim, label, step):
    assert tail_test(quick_run, claim, label).informative_from == pytest.approx(step, abs=1)


def test_sgd_has_the_rate_and_constant_of_its_chi_square_limit(quick_run):
    test = tail_test(quick_run, "theorem-4.1-last", "sgd sign")
    # A 90% quantile of 1536 runs has a relative standard error of 5%, over 3.4 e-folds of t.
    assert test.rate_in_t == pytest.approx(-1, abs=4 * 0.05 * 2**0.5 / 3.4)
    # Passing takes a quantile between the 90% (2.71) and the 97% (4.71) of chi-square(1).
    assert 2.71 < test.smallest_constant * math.log(10) < 4.71


def test_schedule_d32_fails_by_the_factor_its_mean_flow_predicts(quick_run):
    # X_t = exp(-gamma t), so t X_t peaks at 1 / (e gamma) = 100000 / e in the bound's units.
    test = tail_test(quick_run, "schedule-d.3.2", "oja plane")
    assert test.violations == test.runs
    # The constant covers whole windows, over each of which the bound falls by 2^(1/8).
    assert test.smallest_constant == pytest.approx(2 ** (1 / 8) * 100_000 / math.e, rel=0.01)


@pytest.mark.parametrize(
    ("claim", "claimed"),
    [
        ("theorem-4.1-last", -500 * math.log(0.9995)),
        ("theorem-4.1-uniform", 1000 * (math.log(2) + 2 * math.log(math.log(2)))),
        ("theorem-d.2-last", -6000 * math.log(0.99999)),
        ("theorem-e.3", -288 * math.log(2) * math.log(0.991)),
        ("theorem-e.2", 34e-6 * math.sqrt(200_000 * math.log(25_001))),
    ],
)
def test_witnesses_state_the_right_bound(quick_run, claim, claimed):
    assert f"<= {claimed:.6g} " in printed_evidence(quick_run, claim)[0].replay.claimed


def test_the_run_ends_with_a_table_that_keeps_corners_apart(quick_run):
    table = (quick_run / "stdout.txt").read_text()
    assert re.search(r"theorem-4.1-last +proved for delta <= 0.99; fails above", table)
    assert re.search(r"schedule-d.3.2 +refuted \(substantive\)", table)


def test_other_scales_write_under_their_own_folder_only(quick_run):
    assert not (quick_run / "figures").exists()
    assert [path.name for path in (quick_run / "results").iterdir()] == ["quick"]


def test_a_second_run_does_nothing(quick_run, snakemake):
    assert "Nothing to be done" in snakemake(quick_run, "all").stderr


def test_a_figure_is_redrawn_with_the_same_bytes(quick_run, snakemake, tmp_path):
    for kept in ("claims", "bounds", "tails"):
        shutil.copytree(quick_run / "results/quick" / kept, tmp_path / "results/quick" / kept)
    figure = "results/quick/figures/theorem-4.1-last"
    snakemake(tmp_path, f"{figure}.png", "--allowed-rules", "figure")
    for file in (f"{figure}.png", f"{figure}.pdf"):
        assert (tmp_path / file).read_bytes() == (quick_run / file).read_bytes()


def test_show_gives_the_evidence(quick_run, tailaudit, monkeypatch):
    monkeypatch.chdir(quick_run)
    text = tailaudit("show", "theorem-e.3", "--evidence").out
    for part in ("As printed: refuted (corner)", "X_1 = 2 surely", "control: refuted", "Repaired"):
        assert part in text
    shown = json.loads(tailaudit("show", "dice", "--json").out)
    assert shown["printed"]["verdict"] == "confirmed"


@pytest.mark.parametrize("claim", HEADLINE)
def test_every_headline_result_verifies(quick_run, tailaudit, claim):
    assert tailaudit("verify", quick_run / f"results/quick/claims/{claim}.json").status == 0


@pytest.mark.parametrize(
    ("claim", "old", "new", "reason"),
    [
        ("theorem-e.3", '"delta": "0.991"', '"delta": "0.5"', "no violation"),
        ("theorem-e.3", '"noise": "1"', '"noise": "2"', "a hypothesis fails: |noise| <= 1"),
        ("theorem-e.3", '"noise": "1"', '"noise": "one"', "cannot be evaluated"),
        ("theorem-e.3", "X_1 = 2 surely", "X_1 = 3 surely", "differs from its replay"),
        ("theorem-e.3", '"verdict": "refuted"', '"verdict": "confirmed"', "evidence gives"),
        # Another processor may count a few runs otherwise, so this is outside the limits.
        ("schedule-d.3.2", '"violations": 192', '"violations": 150', "[FAILS] printed: sampled"),
    ],
)
def test_a_tampered_result_fails_on_its_mathematics(
    quick_run, tailaudit, tmp_path, claim, old, new, reason
):
    text = (quick_run / f"results/quick/claims/{claim}.json").read_text()
    (tmp_path / "tampered.json").write_text(text.replace(old, new, 1))
    outcome = tailaudit("verify", tmp_path / "tampered.json")
    assert outcome.status == 1
    assert reason in outcome.out
