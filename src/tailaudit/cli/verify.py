"""tailaudit verify"""

from contextlib import chdir
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tailaudit.base.storage import DamagedFileError, is_json_of_kind, made_by
from tailaudit.cli.options import AsJson, emit

if TYPE_CHECKING:
    from tailaudit.audit.result import ClaimResult
    from tailaudit.checks.verify import Finding
    from tailaudit.pipeline.results import Outdated


def verify(
    file: Annotated[Path, typer.Argument(help="A certificate, or a file from results/claims/.")],
    as_json: AsJson = False,
) -> None:
    """Replay a result's witnesses, or re-check a certificate.

    Exits with 1 if that fails, and with 3 if it cannot be done: your study or data has changed
    since, or one of its checks was withdrawn.
    """
    if is_json_of_kind(file, "certificate"):
        findings, about, lines, outdated = _verify_certificate(file)
    else:
        findings, outdated = _verify_claim(file)
        about, lines = {"outdated": outdated and outdated.reason}, []
    withdrawn = [finding.subject for finding in findings if finding.withdrawn]
    is_sound = all(finding.passed or finding.withdrawn for finding in findings)
    verified = is_sound and not withdrawn and not (outdated and outdated.is_own)
    for finding in findings:
        status = "ok" if finding.passed else "WITHDRAWN" if finding.withdrawn else "FAILS"
        lines.append(f"[{status}] {finding.subject}: {finding.detail}")
    passed = "verified"
    if about.get("standing") == "conditional":
        passed = "the proof holds if the profile does, which was not checked"
        passed += " that far" * bool(about.get("tested"))
    if withdrawn and is_sound:
        lines.append(
            f"{file}: cannot be verified, as checks were withdrawn ({'; '.join(withdrawn)}); "
            "judge the claim again for today's verdict"
        )
    elif outdated and is_sound and not verified:
        lines.append(f"{file}: cannot be verified, as it is OUTDATED: {outdated.reason}")
    else:
        lines.append(f"{file}: {passed if verified else 'NOT verified'}")
        if outdated:
            lines[-1] += f" as stored, {'but' if verified else 'and'} OUTDATED: {outdated.reason}"
    content = {"verified": verified, "findings": [asdict(finding) for finding in findings]}
    emit(as_json, content | about, "\n".join(lines))
    raise typer.Exit(0 if verified else 3 if is_sound else 1)


def _verify_certificate(
    file: Path,
) -> tuple[list["Finding"], dict[str, Any], list[str], "Outdated | None"]:
    from tailaudit.checks.certified.verify import verify_certificate
    from tailaudit.cli.certify import describe, statement
    from tailaudit.pipeline.catalogue import algorithm_called, find_certified
    from tailaudit.pipeline.results import Outdated, Reader

    # The proof of an outdated one can be checked, but not against the study's profile.
    outdated = Reader().outdated_certificate(file)
    finders = [lambda name: None] * 2 if outdated else [find_certified, algorithm_called]
    certificate, findings, trust = verify_certificate(file, *finders)
    outdated = Outdated(trust.sentence, is_own=True) if trust.outdated else outdated
    about = {"shipped": trust.shipped, "standing": trust.verdict}
    if outdated:
        return findings, about | {"outdated": outdated.reason}, [], outdated
    if trust.verdict == "none":  # Do not repeat a claim that has failed.
        return findings, about, [], None
    if (described := describe(certificate))["route"] is None:
        return findings, about | {"standing": "none"}, ["It holds no proof, and no bound."], None
    content, why = described | about, "" if trust.shipped else f" {trust.sentence}"
    lines = [*statement(content), f"Standing: {trust.verdict}.{why}"]
    if not trust.shipped:  # The reader has nothing else to tell what was proved.
        lines += [f"  {line}" for line in described.get("step", ())]
    return findings, content, lines, None


def _verify_claim(file: Path) -> tuple[list["Finding"], "Outdated | None"]:
    from tailaudit.audit.result import ClaimResult
    from tailaudit.checks.verify import Finding, verify_result
    from tailaudit.pipeline.catalogue import find_claim
    from tailaudit.pipeline.results import Reader, working_folder
    from tailaudit.pipeline.studies.finding import FOLDER

    # The mathematics is replayed whatever the checksum says, so that a reader learns what broke.
    result, home = ClaimResult.read(file, check=False), working_folder(file)
    outdated = Reader().outdated(file, result)
    findings = []
    if not (outdated and outdated.is_own):
        with chdir(home if (home / FOLDER).is_dir() else "."):
            findings = verify_result(result, find_claim(result.claim, result.settings))
    if made_by(file) and not outdated:  # Today's code made it, so no check was withdrawn since.
        findings = [replace(finding, withdrawn=False) for finding in findings]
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
    from tailaudit.checks.verify import Finding

    return [
        Finding(f"{name}: verdict", False, f"the evidence does not give '{judgement.verdict}'")
        for name, judgement in result.readings.items()
        if decide(judgement.evidence) != judgement.verdict
    ]
