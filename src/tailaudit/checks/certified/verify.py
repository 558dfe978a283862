"""Re-check a stored certificate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tailaudit.base.storage import DamagedFileError, read_json
from tailaudit.checks.certified.profiles import Standing, standing
from tailaudit.checks.certified.record import Certified
from tailaudit.checks.verify import Finding
from tailaudit.proofs.certificate import Certificate
from tailaudit.proofs.checker import check
from tailaudit.proofs.process import ConditionError


def verify_certificate(
    file: Path, find: Callable[[str], Certified | None], find_algorithm: Callable[[str], Any]
) -> tuple[Any, list[Finding], Standing]:
    """The certificate, the findings, and its standing, whose verdict is "none" if one fails."""
    # The proof is checked whatever the checksum says, so that a reader learns what broke. The
    # standing that the file records is never taken on trust.
    certificate: Any
    if is_of_step := "step" in read_json(file, "certificate", check=False):
        from tailaudit.checks.traced.standing import step_standing  # Numba is slow to import.
        from tailaudit.proofs.traced.certificate import StepCertificate

        certificate = StepCertificate.read(file, check=False)
        findings = [_proof(certificate.check, "with outward rounding, and no search")]
        trust = step_standing(certificate, find_algorithm(certificate.step.name))
    else:
        certificate = Certificate.read(file, check=False)
        findings = [_proof(partial(check, certificate), "in interval arithmetic")]
        proved = certificate if findings[0].passed else None
        trust = standing(certificate.process, find(certificate.process.name), proved)
    # A conditional profile gets no finding, because no check of it reaches as far as the bound.
    if trust.shipped or trust.misnamed:
        passed = trust.verdict in ("supported", "confirmed")
        findings.append(Finding("step" if is_of_step else "profile", passed, trust.sentence))
    try:
        read_json(file, "certificate")
    except DamagedFileError:
        findings.append(Finding("checksum", False, "the file was altered after it was written"))
    verified = all(finding.passed for finding in findings)
    trust = trust if verified else replace(trust, verdict="none")
    return trust.on(certificate), findings, trust


def _proof(check: Callable[[], None], how: str) -> Finding:
    try:
        check()
    except ConditionError as error:
        return Finding("proof", False, str(error))
    return Finding("proof", True, f"every condition holds {how}")
