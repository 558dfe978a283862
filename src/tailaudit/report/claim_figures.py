"""The figures that follow from what a claim says."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tailaudit.audit.claim import Claim
from tailaudit.audit.evidence import DeepTailTest, TailTest
from tailaudit.audit.result import ClaimResult, Judgement, claim_path
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check
from tailaudit.checks.deep.check import DeepTails
from tailaudit.report.drawing import Drawing
from tailaudit.report.panels import Panel, Series, draw_panels, tail_panel
from tailaudit.report.style import BLUE, GREEN, GREY, ORANGE, PAPER, PURPLE
from tailaudit.report.theorem_figure import readings_shown, theorem_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHODS = {
    "splitting": ("splitting (estimate)", GREEN, "o"),
    "forcing": ("one forced draw (estimate)", ORANGE, "D"),
    "extrapolation": ("power law (extrapolated)", PURPLE, "s"),
}


def figures_of(claim: Claim, settings: Settings) -> list[Drawing]:
    """None for a paper's claim about experiments, since the paper chooses which of them to show."""
    check = sampled_check(claim)
    if check is None or (check.bound.study.experiments and not check.bound.study.claims):
        return []
    goes_deep = any(isinstance(each, DeepTails) for each in claim.printed.checks)
    standard = replace(theorem_figure(settings, claim), is_default=True)
    return [standard, *[deep_figure(settings, claim.id)] * goes_deep]


def deep_figure(settings: Settings, claim_id: str) -> Drawing:
    """The chance of crossing a bound, from ordinary delta down to where sampling cannot reach."""
    path = claim_path(settings, claim_id)

    def draw(figure: "Figure") -> None:
        result = ClaimResult.read(path)
        panels = [_deep_panel(*each) for each in readings_shown(result, result.printed.verdict)]
        draw_panels(figure, [*filter(None, panels)], f"{claim_id}: deep tails", one_legend=True)

    caption = (
        "The chance of crossing the bound against $delta$; the claim is that it stays below the "
        "line. Limits from plain runs are exact. Of a deep tail's limits, only the lower one is."
    )
    return Drawing(f"{claim_id}.deep", caption, [path], draw, (10.5, 3.8), [claim_id])


def has_deep_tails(result: ClaimResult) -> bool:
    """Whether its figure of deep tails shows an estimate."""
    readings = readings_shown(result, result.printed.verdict)
    evidence = [item for _, judgement in readings for item in judgement.evidence]
    return any(isinstance(e, DeepTailTest) and e.informative and e.estimate for e in evidence)


def _deep_panel(lead: str, judgement: Judgement) -> Panel | None:
    sampled = [e for e in judgement.evidence if isinstance(e, TailTest) and not e.is_control]
    deep = [e for e in judgement.evidence if isinstance(e, DeepTailTest) and e.informative]
    if not (deltas := [e.delta for e in sampled if e.delta] + [e.delta for e in deep]):
        return None
    ends = min(deltas) / 5, 1
    parts = [Series("claimed: below δ", ends, ends, PAPER)]
    for e in sampled:
        limits = e.lower, e.upper
        parts.append(Series("sampled (upper limit)", e.delta, e.upper, BLUE, "v", limits=limits))
    for test in deep:
        label, *look = _METHODS[test.method]
        if test.estimate:
            bar = None if test.method == "extrapolation" else (test.lower, test.upper)
            parts.append(Series(label, test.delta, test.estimate, *look, limits=bar))
        elif test.failure and test.method == "splitting":
            lower = test.lower or ends[0] ** 1.1
            parts.append(Series("splitting found no estimate", test.delta, lower, GREY, "x"))
    labels = {"title": lead.strip(), "xlabel": "δ", "ylabel": "Pr[bound is crossed]"}
    return tail_panel(parts, xscale="log", xlim=ends, **labels)
