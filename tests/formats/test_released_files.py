"""Files that a released version wrote must keep opening. Never regenerate them: add a migration."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from tailaudit.audit.result import ClaimResult
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import read_settings
from tailaudit.base.storage import read_json, write_json
from tailaudit.checks.tightness.results import read_tables
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import build_dynamic, find_claim
from tailaudit.report.brief import brief
from tailaudit.report.text import describe
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import Runs

VERSION_1 = Path(__file__).parent / "version-1"
TABLE_1 = VERSION_1 / "table-1.json"  # Refuted under a reading that is no longer judged.


@pytest.mark.parametrize(
    "file", sorted(VERSION_1.parent.glob("version-*/*.json")), ids=lambda path: path.name
)
def test_results_and_certificates_still_verify(tailaudit, file):
    outcome = tailaudit("verify", file)
    assert outcome.status == (3 if file == TABLE_1 else 0), outcome.out + outcome.err


def test_withdrawn_checks_are_named(tailaudit):
    last = tailaudit("verify", TABLE_1).out.splitlines()[-1]
    assert "withdrawn (printed: natural-logarithm; printed: polynomial; repaired: both-" in last


def test_a_withdrawn_check_excuses_nothing_else(tailaudit, tmp_path):
    edited = tmp_path / "edited.json"
    edited.write_text(TABLE_1.read_text().replace("7.8125", "7.9"))
    assert tailaudit("verify", edited).status == 1
    content = read_json(TABLE_1, "claim")
    content["printed"]["verdict"] = "confirmed"
    write_json(edited, "claim", content)
    assert tailaudit("verify", edited).status == 1


def test_renaming_a_check_does_not_pass_a_forged_witness(tailaudit, tmp_path):
    content, forged = read_json(VERSION_1 / "theorem-e.3.json", "claim"), tmp_path / "forged.json"
    witness = content["printed"]["evidence"][0]
    witness["parameters"]["delta"] = "0.1"
    write_json(forged, "claim", content)
    assert tailaudit("verify", forged).status == 1
    witness["check"] = "another"
    write_json(forged, "claim", content)
    assert tailaudit("verify", forged).status == 3


@pytest.mark.parametrize("change", [{"shows": "part"}, {"steps": {"a step": False}}, {"steps": {}}])
def test_a_derivation_may_be_reworded_but_not_changed(change):
    result = ClaimResult.read(VERSION_1 / "equation-1.2.json")

    def replays(update):
        evidence = [result.printed.evidence[0].model_copy(update=update)]
        printed = result.printed.model_copy(update={"evidence": evidence})
        altered = result.model_copy(update={"printed": printed})
        return verify_result(altered, find_claim("equation-1.2"))[0].passed

    assert replays({"description": "in other words", "steps": {"a step": True}})
    assert not replays(change)


def test_a_repairs_derivation_does_not_verify_as_the_printed_statements():
    result = ClaimResult.read(VERSION_1 / "lemma-4.2-variance.json")
    swapped = result.model_copy(update={"printed": result.repaired, "repaired": None})
    finding = verify_result(swapped, find_claim("lemma-4.2-variance"))[0]
    assert not finding.passed and not finding.withdrawn


def test_a_result_opens_whole():
    result = ClaimResult.read(VERSION_1 / "theorem-e.3.json")
    assert (result.printed.verdict, result.repaired.verdict) == ("refuted", "supported")
    assert result.printed.evidence[0].parameters["delta"] == "0.991"


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (2, "sharper-sgd-last"),
        (2, "lemma-2.2"),
        (2, "schedule-d.3.2"),
        (4, "theorem-e.3"),
        (5, "sharper-sgd-last"),
        (8, "theorem-e.3"),
    ],
)
def test_a_result_loses_no_field(version, name):
    file = VERSION_1.with_name(f"version-{version}") / f"{name}.json"
    stored = json.loads(file.read_text())
    assert (stored.pop("format"), stored.pop("version")) == ("tailaudit/claim", version)
    del stored["sha256"], stored["made_by"]  # Of the file, not of the result.
    assert ClaimResult.read(file).model_dump(mode="json", exclude_unset=True) == stored


def test_a_config_opens():
    settings = read_settings(yaml.safe_load((VERSION_1 / "config.yaml").read_text()))
    assert (settings.scale, settings.delta) == ("default", 0.1)


def test_stored_runs_open_and_their_seed_still_gives_them():
    stored = Runs.read(VERSION_1 / "runs.parquet", "coin", 0, range(8))
    fresh = simulate(build_dynamic("sgd", "coin", 4, 0.1), stored.t, range(8), seed=0, name="coin")
    np.testing.assert_allclose(stored.values["X"], fresh.values["X"], atol=1e-15)


@pytest.mark.parametrize(
    "file", sorted(VERSION_1.parent.glob("version-*/study/*.json")), ids=lambda path: path.name
)
def test_a_studys_result_loses_no_field_and_its_evidence_gives_its_verdict(file):
    stored, result = json.loads(file.read_text()), ClaimResult.read(file)
    content = {
        k: v for k, v in stored.items() if k not in ("format", "version", "sha256", "made_by")
    }
    assert result.model_dump(mode="json", exclude_unset=True) == content
    assert decide(result.printed.evidence) == stored["printed"]["verdict"]


def test_a_tightness_table_opens_whole():
    file = VERSION_1 / "tightness/theorem-e.3.json"
    tables = [table.model_dump(exclude_unset=True) for table in read_tables(file)]
    assert tables == json.loads(file.read_text())["tables"]


def test_a_result_that_certificates_confirm_opens_whole():
    found = ClaimResult.read(VERSION_1.parent / "version-6/study/quantile-uniform.json").printed
    (row,) = next(item.rows for item in found.evidence if item.kind == "coverage")
    assert (row.horizon, row.delta, row.short) == (20, 0.1, [])
    assert decide(found.evidence) == found.verdict == "confirmed"


def test_results_with_a_ladder_a_stop_and_a_rare_path_open_whole():
    def evidence(name):
        return ClaimResult.read(VERSION_1.parent / f"version-7/study/{name}.json").printed.evidence

    assert (3, 524_288) in [(e.rung, e.runs) for e in evidence("dkw-massart") if e.kind == "tail"]
    assert {e.stop for e in evidence("elimination-correct") if e.kind == "tail"} == {"done"}
    assert [e.step for e in evidence("climb-floor") if e.kind == "path" and e.crossing] >= [96]


@pytest.mark.parametrize(
    ("version", "opening"), [(1, "refuted."), (8, "proved for delta <= 0.9; fails above.")]
)
def test_a_result_is_shown_with_or_without_a_headline(version, opening):
    result = ClaimResult.read(VERSION_1.with_name(f"version-{version}") / "theorem-e.3.json")
    assert brief(result).startswith(f"theorem-e.3: {opening}")
    assert "X_1 = 2 surely" in " ".join(describe(result).split())
