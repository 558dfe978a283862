import numpy as np
import pytest

from tailaudit.audit.claim import Context
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json
from tailaudit.checks.certified.profiles import profile_claim, standing
from tailaudit.checks.certified.tables import reported_standing
from tailaudit.framework import Process, certify_dynamic, shipped_process
from tailaudit.papers.chou2022.oja.certified_runs import HARMONIC
from tailaudit.papers.chou2022.oja.instances import INSTANCES
from tailaudit.papers.chou2022.sgd import exact_checks as exact
from tailaudit.papers.chou2022.sgd.process import PROCESS as SGD
from tailaudit.pipeline.catalogue import find_certified

QUICK = Context(Settings(scale="quick"), {})


def weakened(process, key, factor):
    content = process.model_dump()
    holder = content if key in content else content["profile"]
    holder[key] = f"{factor}*({holder[key]})"
    return Process(**content)


@pytest.mark.parametrize(
    ("dynamic", "key", "factor", "check"),
    [
        *((d, "contraction", 0.999, "recursion") for d in ("sgd", "oja", "kernel-pca")),
        *(
            (d, key, 0.98, key)
            for d in ("sgd", "oja", "kernel-pca")
            for key in ("mean", "variance")
        ),
        *((d, "difference", 0.9, "difference") for d in ("sgd", "oja", "kernel-pca")),
        *((d, "proxy_slope", 0.9, "proxy") for d in ("sgd", "kernel-pca")),
        *((d, "radius_root", 0.98, "interval") for d in ("sgd", "kernel-pca")),
        *(("sgd", "centre_slope", factor, "interval") for factor in (0.98, 1.02)),
        ("kernel-pca", "radius_constant", 0.0, "interval"),
        ("kernel-pca", "sure", 0.98, "start"),
        *(("bandit", key, 0.8, key) for key in ("mean", "variance", "proxy")),
        ("bandit", "difference", 0.5, "difference"),
        ("bandit", "exponent", 1.2, "exponent"),
    ],
)
def test_the_moment_check_notices_a_profile_that_is_slightly_false(dynamic, key, factor, check):
    claim = profile_claim(find_certified(dynamic), weakened(shipped_process(dynamic), key, factor))
    (evidence,) = next(c for c in claim.checks if c.name == check).run(QUICK)
    assert evidence.violations > 0


def test_standing_falls_with_the_profiles_verdict(monkeypatch):
    build = SGD.build
    monkeypatch.setitem(vars(SGD), "build", lambda given: weakened(build(given), "variance", 0.5))
    found = standing(shipped_process("sgd"), find_certified("sgd"))
    assert (found.shipped, found.verdict) == (True, "inconclusive")


def test_the_exact_laws_notice_a_false_bound(monkeypatch):
    checks = exact.EXACT_CHECKS
    passed = [check.run(QUICK)[0] for check in checks]
    assert decide(passed) == "supported"
    assert reported_standing("inconclusive", passed) == "inconclusive"
    build = SGD.build
    monkeypatch.setitem(vars(SGD), "build", lambda given: build(given | {"G": 0.2}))
    failed = [check.run(QUICK)[0] for check in checks]
    assert all(item.violations > 0 for item in failed)
    assert reported_standing("supported", failed) == "inconclusive"


def test_the_simulated_schedule_is_the_certified_one():
    offset = shipped_process("oja", delta=0.01).parameters["offset"]
    rates = HARMONIC.make(INSTANCES["plane"](), 0.01).rates(0, 3)
    np.testing.assert_allclose(rates, 1 / (0.8 * (offset + np.array([1, 2, 3]))))


def test_the_workflow_stores_audited_certificates(quick_run, tailaudit):
    folder = quick_run / "results" / "quick" / "certificates"
    summary = read_json(folder / "tables" / "summary.json", "certificate-summary")
    assert {row["dynamic"] for row in summary["certificates"]} == {
        "sgd",
        "oja",
        "bandit",
        "kernel-pca",
    }
    for row in summary["certificates"]:
        assert row["profile"] == "confirmed"
        assert row["standing"] == "confirmed"
        assert row["bounds"] == "supported" or row["name"] == "sgd-uniform"  # Nearly tight.
        assert row["times_smaller"] > 10
    assert 10 * summary["regret"]["certified"]["mean"] < summary["regret"]["paper"]["mean"]
    for name in ("bandit", "audits/profile-sgd", "audits/bounds-bandit"):
        assert tailaudit("verify", folder / f"{name}.json").status == 0


def test_verify_fails_a_shipped_profile_that_its_check_doubts(monkeypatch, tailaudit, tmp_path):
    build = SGD.build
    monkeypatch.setitem(vars(SGD), "build", lambda given: weakened(build(given), "variance", 0.5))
    certify_dynamic("sgd", 100, 0.05).write(tmp_path / "c.json")
    outcome = tailaudit("verify", tmp_path / "c.json")
    assert outcome.status == 1
    assert "[FAILS] profile" in outcome.out
