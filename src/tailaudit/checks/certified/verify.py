"""Re-check a stored certificate."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tailaudit.base.storage import DamagedFileError
from tailaudit.checks.certified.profiles import Standing, standing
from tailaudit.checks.certified.record import Certified
from tailaudit.checks.verify import Finding
from tailaudit.proofs.certificate import Certificate
from tailaudit.proofs.checker import check
from tailaudit.proofs.process import ConditionError


def verify_certificate(
    file: Path, find: Callable[[str], Certified | None]
) -> tuple[Certificate, list[Finding], Standing]:
    """The certificate, the findings, and its standing, whose verdict is "none" if one fails."""
    # The proof is checked whatever the checksum says, so that a reader learns what broke.
    certificate = Certificate.read(file, check=False)
    proved: Certificate | None = certificate
    try:
        check(certificate)
        findings = [Finding("proof", True, "every condition holds in interval arithmetic")]
    except ConditionError as error:
        findings, proved = [Finding("proof", False, str(error))], None
    # The standing that the file records is never taken on trust.
    trust = standing(certificate.process, find(certificate.process.name), proved)
    # A conditional profile gets no finding, because no check of it reaches as far as the bound.
    if trust.shipped or trust.misnamed:
        passed = trust.verdict in ("supported", "confirmed")
        findings.append(Finding("profile", passed, trust.sentence))
    try:
        Certificate.read(file)
    except DamagedFileError:
        findings.append(Finding("checksum", False, "the file was altered after it was written"))
    verified = all(finding.passed for finding in findings)
    trust = trust if verified else replace(trust, verdict="none")
    return trust.on(certificate), findings, trust
