"""Certified bounds, beside those that a paper or a study claims and what the runs do."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from tailaudit.audit.claim import Claim
from tailaudit.audit.evidence import Measurement
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.stored import Tested
from tailaudit.checks.certified.record import DELTA, Certified, Target
from tailaudit.proofs.certificate import Certificate
from tailaudit.report.drawing import Drawing
from tailaudit.report.panels import Panel, Series, draw_panels, runs_panel
from tailaudit.report.style import CERTIFIED, GREY, PAPER, PURPLE, verbatim

_FIRST, _CHARACTERS_PER_INCH = 100, 11


def certified_figure(
    every: Sequence[Certified], claims: Sequence[Claim], settings: Settings, prefix: str
) -> Drawing:
    """A panel for each that the targets of these algorithms name."""
    named: dict[str, tuple[Certified, list[Target]]] = {}
    for certified in every:
        for target in certified.targets_at(settings):
            if target.panel:
                named.setdefault(target.panel, (certified, []))[1].append(target)
    drawn = [target for _, targets in named.values() for target in targets]
    audits = [claim_path(settings, f"bounds-{certified.process.name}") for certified in every]
    return Drawing(
        f"{prefix}certified-bounds",
        f"Paper against certified against observed, at δ = {DELTA}. A last-iterate panel has "
        "a separate certificate at each marker, by the convex route up to 2,000 steps where that "
        "applies. Observed is the 95% quantile at each step, which a "
        f"uniform bound has to clear with room to spare. {' '.join(c.caveat for c in every)}",
        [*(target.path(settings) for target in drawn), *audits],
        lambda figure: draw_panels(
            figure, [_papers(title, *named[title], settings) for title in named], one_legend=True
        ),
        claims=[claim.id for claim in claims if claim.kind == "theorem"],
        experiments=[target.runs(settings)[0] for target in drawn],
    )


def proof_figure(
    name: str, profile: str, claimed: Mapping[Target, Mapping[str, Tested]], settings: Settings
) -> Drawing:
    """`profile` is the id of the profile's claim. `claimed` has each certificate's rivals by id."""
    width = 4 + 3 * len(claimed)
    return Drawing(
        name,
        "The bound that is proved from the study's recursion and profile, beside the bounds that "
        "it claims and the matching quantile of its runs. The certified line holds at all steps at "
        "once, and the marker at the horizon. Neither holds unless the profile does, and the "
        "title says how far the runs have tested that.",
        [claim_path(settings, profile), *(target.path(settings) for target in claimed)],
        lambda figure: draw_panels(
            figure, [_studys(*each, settings, width / len(claimed)) for each in claimed.items()]
        ),
        size=(width, 4.6),
        claims=[profile],
        experiments=[case.experiment for cases in claimed.values() for case in cases.values()],
    )


def _studys(
    target: Target, cases: Mapping[str, Tested], settings: Settings, inches: float
) -> Panel:
    certificate, runs = (
        target.read(settings),
        next(iter(cases.values())).experiment.read_runs(settings),
    )
    t, delta, is_void = runs.t.astype(float), certificate.delta, certificate.standing == "refuted"
    proved, colour = certificate.bound_at(t), GREY if is_void else CERTIFIED
    label = f"{'void' if is_void else 'certified'}: {certificate.bound:.3g} at the horizon"
    standing = f"Standing: {'VOID' if is_void else certificate.standing}. {certificate.reason}"
    standing = verbatim(textwrap.fill(standing, int(_CHARACTERS_PER_INCH * inches)))
    return runs_panel(
        [
            *(
                Series(f"claimed: {claim}", t, cases[claim].curve(t), PAPER, dashes)
                for claim, dashes in zip(cases, cycle(["-", "--", "-.", ":"]))
            ),
            Series(label, t, proved, colour),
            Series("", t[-1], proved[-1], colour, "o"),
            Series(f"runs: {1 - delta:g} quantile", t, np.quantile(runs.values["X"], 1 - delta, 0)),
        ],
        title=f"{certificate.event} event, δ = {delta:g}\n{standing}",
        ylabel="$X_t$",
    )


def _papers(title: str, certified: Certified, targets: list[Target], settings: Settings) -> Panel:
    stored, falls = [target.read(settings) for target in targets], certified.falls
    first, runs = stored[0], targets[0].runs(settings)[0].read_runs(settings)
    t = np.geomspace(min(_FIRST, first.horizon), first.horizon, 2000).round()
    late = runs.t >= t[0]
    quantile = np.quantile(runs.values["X"], 1 - first.delta, axis=0) * runs.t**falls
    gain = float(certified.printed(first, first.horizon)) / first.bound
    times = f"{gain:,.0f}" if gain >= 10 else f"{gain:.2g}"
    lines = [title, *[f"the paper's ends {times} times higher"] * (gain > 0)]
    lines += dict.fromkeys(_standing(each) for each in stored if each.standing != "confirmed")
    return runs_panel(
        [
            Series("paper", t, certified.printed(first, t) * t**falls, PAPER),
            *(_certified(certified, target, settings, t) for target in targets),
            Series("observed 95% quantile", runs.t[late], quantile[late]),
        ],
        title="\n".join(lines),
        ylabel=r"$t\,X_t$" if falls else "$X_t$",
    )


def _standing(certificate: Certificate) -> str:
    words, tested = certificate.standing.replace("refuted", "VOID"), certificate.tested
    return words + (f"; tested to t = {tested.horizon:,}, δ = {tested.delta:g}" if tested else "")


def _certified(certified: Certified, target: Target, settings: Settings, t: np.ndarray) -> Series:
    route, colour, line, marker = "the best route", CERTIFIED, "-", "o"
    if target.route == "recipe":
        route, colour, line, marker = "the stopping-time recipe", PURPLE, "--", "s"
    if target.event == "last":
        result = ClaimResult.read(claim_path(settings, f"bounds-{certified.process.name}"))
        measured = next(e for e in result.printed.evidence if isinstance(e, Measurement))
        table = measured.values[target.name]
        assert isinstance(table, dict)
        t, bound, line = np.array(list(table), float), np.array(list(table.values()), float), marker
    else:
        bound = target.read(settings).bound_at(t)
    return Series(f"certified, by {route}", t, bound * t**certified.falls, colour, line)
