"""The claims and the stored files that an algorithm's certificates bring."""

from functools import partial
from pathlib import Path

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.claim import Claim
from tailaudit.audit.result import claim_path
from tailaudit.base.settings import Settings
from tailaudit.base.storage import replacing
from tailaudit.checks.certified.bounds import bounds_claim
from tailaudit.checks.certified.profiles import profile_claim, standing
from tailaudit.checks.certified.record import Certified, Target


def certificate_claims(certified: Certified, settings: Settings) -> list[Claim]:
    """The claims about a profile and its bounds: profile-NAME and bounds-NAME."""
    return [profile_claim(certified, certified.process.at()), bounds_claim(certified, settings)]


def certificate_files(certified: Certified, settings: Settings) -> list[Analysis]:
    """Each certificate, and beside them a copy of each result that audits them."""

    def store(target: Target, path: Path, threads: int) -> None:
        found = certified.certify(target)
        standing(found.process, certified, found, settings).on(found).write(path)

    def copy(source: Path, path: Path, threads: int) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(source.read_bytes())

    found = [Analysis(t.path(settings), partial(store, t)) for t in certified.targets_at(settings)]
    for claim in certificate_claims(certified, settings):
        source = claim_path(settings, claim.id)
        beside = settings.results / "certificates" / "audits" / source.name
        found.append(Analysis(beside, partial(copy, source), inputs=[source]))
    return found
