"""The table of certificates: the standing of each, and its gain over the paper's bound."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.evidence import Evidence, TailTest
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.verdict import casts_doubt, decide, refutes
from tailaudit.base.settings import Settings
from tailaudit.base.storage import write_json
from tailaudit.checks.certified.record import Certified, Target, table_path
from tailaudit.checks.certified.stored import certificate_claims
from tailaudit.proofs.certificate import Certificate

_WEAKEST_FIRST = ("refuted", "vacuous", "inconclusive", "conditional", "supported", "confirmed")
_FIRST_COMPARED = 100


def summary_table(every: Sequence[Certified], settings: Settings, prefix: str) -> Analysis:
    targets = [(c, target) for c in every for target in c.targets_at(settings)]
    audits = [claim_path(settings, a.id) for c in every for a in certificate_claims(c, settings)]

    def write(path: Path, threads: int) -> None:
        table = {"certificates": [_row(c, target, settings) for c, target in targets]}
        for certified in every:
            table |= certified.summary(settings)
        write_json(path, "certificate-summary", table | {"caveats": [c.caveat for c in every]})

    return Analysis(
        table_path(settings, f"{prefix}summary"),
        write,
        experiments=[e for certified in every for e in certified.summary_runs(settings)],
        inputs=[*(target.path(settings) for _, target in targets), *audits],
    )


def _row(certified: Certified, target: Target, settings: Settings) -> dict[str, Any]:
    certificate, name = target.read(settings), certified.process.name
    bounds = ClaimResult.read(claim_path(settings, f"bounds-{name}")).printed
    profile = ClaimResult.read(claim_path(settings, f"profile-{name}")).printed.verdict
    paper = float(certified.printed(certificate, certificate.horizon))
    own = [
        item
        for item in bounds.evidence
        if not isinstance(item, TailTest) or item.check.partition(",")[0] == target.name
    ]
    return {
        "name": target.name,
        "dynamic": name,
        "parameters": certificate.process.parameters,
        "event": target.event,
        "route": certificate.proof.route,
        "horizon": certificate.horizon,
        "delta": certificate.delta,
        "bound": certificate.bound,
        "paper": paper if np.isfinite(paper) else None,
        "times_smaller": times_smaller(certified, certificate) if np.isfinite(paper) else None,
        "profile": profile,
        "bounds": decide(own),
        "standing": reported_standing(profile, own, certificate.standing),
        "tested": certificate.tested and certificate.tested.model_dump(),
    }


def reported_standing(profile: str, evidence: Sequence[Evidence], own: str = "confirmed") -> str:
    """The profile's verdict, lowered by the certificate's `own` standing and by `evidence`.

    The bound is proved from the profile, so runs that are too few to decide do not count against
    it. That happens where it is nearly tight.
    """
    against = [e for e in evidence if refutes(e) or (casts_doubt(e) and e.kind != "tail")]
    return min(profile, own, decide(against) if against else own, key=_WEAKEST_FIRST.index)


def times_smaller(certified: Certified, certificate: Certificate) -> float:
    """The paper's bound over ours: at the horizon or, if uniform, its least from t = 100 on."""
    t = np.array([certificate.horizon])
    if certificate.event == "uniform":
        # Ours is constant between two steps and the paper's falls, so the worst is at an end.
        steps = np.array(certificate.steps)
        t = np.unique(np.clip([steps - 1, steps], _FIRST_COMPARED, certificate.horizon))
    return float(np.min(certified.printed(certificate, t) / certificate.bound_at(t)))
