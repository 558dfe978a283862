"""tailaudit verify"""

from contextlib import chdir
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tailaudit.cli.options import AsJson, emit
from tailaudit.storage import DamagedFileError, is_json_of_kind

if TYPE_CHECKING:
    from tailaudit.audit.result import ClaimResult
    from tailaudit.audit.verify import Finding
    from tailaudit.pipeline.results import Outdated


def verify(
    file: Annotated[Path, typer.Argument(help="A certificate, or a file from results/claims/.")],
    as_json: AsJson = False,
) -> None:
    """Replay a result's witnesses, or re-check a certificate.

    Exits with 1 if that fails, and with 3 if your study or data has changed since.
    """
    from tailaudit.pipeline.results import Reader

    if is_json_of_kind(file, "certificate"):
        outdated = Reader().outdated_certificate(file)
        findings, about, lines = _verify_certificate(file, outdated)
    else:
        findings, outdated = _verify_claim(file)
        about, lines = {"outdated": outdated and outdated.reason}, []
    is_sound = all(finding.passed for finding in findings)
    verified = is_sound and not (outdated and outdated.is_own)
    lines += [f"[{'ok' if f.passed else 'FAILS'}] {f.subject}: {f.detail}" for f in findings]
    passed = "verified"
    if about.get("standing") == "conditional":
        passed = "the proof holds if the profile does, which was not checked"
    if outdated and is_sound and not verified:
        lines.append(f"{file}: cannot be verified, as it is OUTDATED: {outdated.reason}")
    else:
        lines.append(f"{file}: {passed if verified else 'NOT verified'}")
        if outdated:
            lines[-1] += f" as stored, {'but' if verified else 'and'} OUTDATED: {outdated.reason}"
    content = {"verified": verified, "findings": [asdict(finding) for finding in findings]}
    emit(as_json, content | about, "\n".join(lines))
    raise typer.Exit(0 if verified else 3 if is_sound else 1)


def _verify_certificate(
    file: Path, outdated: "Outdated | None"
) -> tuple[list["Finding"], dict[str, Any], list[str]]:
    from tailaudit.catalogue import find_certified
    from tailaudit.certified.verify import verify_certificate
    from tailaudit.cli.certify import describe, statement

    if outdated:  # Its proof can be checked, but not against the study's profile.
        findings = verify_certificate(file, lambda name: None)[1]
        return findings, {"shipped": False, "standing": "none", "outdated": outdated.reason}, []
    certificate, findings, trust = verify_certificate(file, find_certified)
    shipped, standing = trust.shipped, trust.verdict
    if standing == "none":  # Do not repeat a claim that has failed.
        return findings, {"shipped": shipped, "standing": standing}, []
    about = describe(certificate) | {"shipped": shipped, "standing": standing}
    why = "" if shipped else f" {trust.sentence}"
    return findings, about, [*statement(about), f"Standing: {standing}.{why}"]


def _verify_claim(file: Path) -> tuple[list["Finding"], "Outdated | None"]:
    from tailaudit.audit.result import ClaimResult
    from tailaudit.audit.verify import Finding, verify_result
    from tailaudit.catalogue import find_claim
    from tailaudit.pipeline.results import Reader, working_folder
    from tailaudit.studies import FOLDER

    # The mathematics is replayed whatever the checksum says, so that a reader learns what broke.
    result, home = ClaimResult.read(file, check=False), working_folder(file)
    outdated = Reader().outdated(file, result)
    findings = []
    if not (outdated and outdated.is_own):
        with chdir(home if (home / FOLDER).is_dir() else "."):
            findings = verify_result(result, find_claim(result.claim, result.settings))
    if outdated and outdated.may_be_own and not all(finding.passed for finding in findings):
        outdated = replace(outdated, is_own=True)
    if outdated and outdated.is_own:  # Other code or data can neither bear it out nor refute it.
        findings = _consistency(result)
    try:
        ClaimResult.read(file)
    except DamagedFileError:
        findings.append(Finding("checksum", False, "the file was altered after it was written"))
    return findings, outdated


def _consistency(result: "ClaimResult") -> list["Finding"]:
    """What can be found false without the claim's code."""
    from tailaudit.audit.verdict import decide
    from tailaudit.audit.verify import Finding

    return [
        Finding(f"{name}: verdict", False, f"the evidence does not give '{judgement.verdict}'")
        for name, judgement in result.readings.items()
        if decide(judgement.evidence) != judgement.verdict
    ]
