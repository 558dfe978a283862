"""The figures that follow from what a claim says."""

from tailaudit.audit.claim import Claim
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.report.deep_figure import deep_figure
from tailaudit.report.drawing import Drawing
from tailaudit.report.family_figure import family_figure
from tailaudit.report.theorem_figure import theorem_figure


def figures_of(claim: Claim, settings: Settings) -> list[Drawing]:
    """None for a study of experiments, since its paper chooses which of them to show."""
    if (check := sampled_check(claim)) is None or (bound := check.bound).study.experiments:
        return []
    if isinstance(check, FamilyBound):
        deep = [deep_figure(settings, claim.id)] if bound.constant and bound.deep_deltas else []
        return [family_figure(check, settings), *deep]
    return [theorem_figure(settings, claim, title=claim.id), deep_figure(settings, claim.id)]
