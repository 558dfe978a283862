"""The standard figure of a claim with a bound."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tailaudit.audit.claim import Claim
from tailaudit.audit.evidence import ADVERSARY
from tailaudit.audit.instances import refutation
from tailaudit.audit.result import ClaimResult, Judgement, claim_path
from tailaudit.base.errors import InputError
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import with_readings
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.stored import StoredBound
from tailaudit.report.drawing import Drawing
from tailaudit.report.family_panels import family_caption, family_panels
from tailaudit.report.once_panels import ONCE_CAPTION
from tailaudit.report.panels import (
    Panel,
    draw_panels,
)
from tailaudit.report.stored_panels import proved_tests, shown_tests, stored_panels
from tailaudit.report.style import in_signs, verbatim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPTION = (
    "One instance's paths and quantile bands against the bound; narrow bands hide behind the "
    "median."
)


def theorem_figure(
    settings: Settings,
    claim: Claim,
    symbol: str = "",
    prefer: Sequence[str] = (),
    title: str = "",
    proved: Claim | None = None,
) -> Drawing:
    """The bound against the runs of the first test whose label starts with one of `prefer`.

    `proved` is a claim with a sharper bound, which is drawn too if it is confirmed. Where it was
    tried on other runs, those get a panel of their own. They replace the first if the claim is
    only `for_some` choice, since the proof makes that choice. A claim about a family shows its
    hardest instance instead.
    """
    claim = with_readings(claim)
    path, experiments = claim_path(settings, claim.id), claim.experiments(settings).values()
    searched = [check for check in claim.checks if isinstance(check, FamilyBound)]
    stored = [check for check in claim.checks if isinstance(check, StoredBound)]
    if not searched and not stored:
        raise InputError(f"the claim '{claim.id}' holds no bound against runs, so it has no figure")

    sharper = with_readings(proved) if proved else None
    further = sharper.experiments(settings).values() if sharper else ()

    def draw(figure: "Figure") -> None:
        result, panels, instance = ClaimResult.read(path), list[Panel](), ""
        verdict = result.printed.at_ordinary_delta or result.printed.verdict
        for lead, judgement in readings_shown(result, verdict):
            ran = {item.check for item in judgement.evidence}
            if family := next((check for check in searched if check.name in ran), None):
                own, words = family_panels(family, result, judgement, settings, lead)
                panels, instance = panels + own, instance + words
            elif tests := shown_tests(stored, judgement, prefer, settings):
                name = "printed bound" if result.cited else "bound"
                name = "repaired bound" if judgement is result.repaired else name
                better = proved_tests(sharper, prefer, settings) if sharper else []
                panels += stored_panels(tests[0], name, better, lead, symbol, settings)
        if len(panels) > 1 and not searched:
            figure.set_figwidth(1.4 * figure.get_figwidth())
        heading = f"{title or plain(result.label)}: {_outcome(result)}{instance}"
        draw_panels(figure, panels, verbatim(heading), one_legend=not searched)

    caption = ONCE_CAPTION if stored and stored[0].bound.is_one_shot else _CAPTION
    reads_runs = any(c.bound.event == "always" or c.bound.is_one_shot for c in stored)
    return Drawing(
        name=claim.id,
        caption=family_caption(searched[0].bound) if searched else f"{claim.title}. {caption}",
        inputs=[
            path,
            *dict.fromkeys(e.tails_path(settings) for e in (*experiments, *further)),
            *(file for check in (*searched, *stored) for file in check.inputs(settings)),
            *([claim_path(settings, sharper.id)] if sharper else ()),
        ],
        draw=draw,
        size=(10.5, 3.7) if searched else (7.8, 4.2),
        claims=[claim.id],
        experiments=[*experiments] if reads_runs else (),
    )


def readings_shown(result: ClaimResult, verdict: str) -> list[tuple[str, Judgement]]:
    """Each with the start of its panels' titles. A failure is shown beside its repair."""
    if verdict == "refuted" and result.repaired:
        return [(f"{result.wording}\n", result.printed), ("Repaired\n", result.repaired)]
    return [("", result.printed)]


def _outcome(result: ClaimResult) -> str:
    is_opposed = getattr(refutation(result.printed.evidence), "check", "") == ADVERSARY
    aside = ". An adversary breaks it, and these runs have the widest law" * is_opposed
    return in_signs(result.headline) + aside
