"""The standard figure of a claim with a bound."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.audit.bounds import bound_key, bounds_path, read_bounds
from tailaudit.audit.claim import Claim
from tailaudit.audit.constant import rounded_down
from tailaudit.audit.evidence import ADVERSARY, TailTest
from tailaudit.audit.foundations import stands_at_ordinary_delta
from tailaudit.audit.instances import refutation
from tailaudit.audit.result import ClaimResult, Judgement, claim_path
from tailaudit.audit.verdict import ORDINARY_DELTA, refutes
from tailaudit.base.errors import InputError
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import with_readings
from tailaudit.checks.bounds.family_check import FamilyBound
from tailaudit.checks.bounds.stored import StoredBound
from tailaudit.report.drawing import Drawing
from tailaudit.report.family_panels import family_caption, family_panels
from tailaudit.report.once_panels import ONCE_CAPTION, tail_curve
from tailaudit.report.panels import (
    Band,
    Gain,
    Panel,
    Parts,
    Series,
    draw_panels,
    runs_panel,
    spread,
)
from tailaudit.report.standing import Brief
from tailaudit.report.style import BLACK, CERTIFIED, PAPER, PURPLE, verbatim
from tailaudit.tails.quantiles import LEVELS, read_tails

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPTION = (
    "One instance's paths and quantile bands against the bound; narrow bands hide behind the "
    "median. In the shaded range the bound says no more than the trivial one, which holds surely."
)


def theorem_figure(
    settings: Settings,
    claim: Claim,
    symbol: str = "",
    prefer: Sequence[str] = (),
    title: str = "",
    proved: str = "",
) -> Drawing:
    """The bound against the runs of the first test whose label starts with one of `prefer`.

    `proved` is the id of a claim with a sharper bound. That is drawn too, if it is confirmed and
    was tried on the same runs. A claim about a family shows its hardest instance instead.
    """
    claim = with_readings(claim)
    path, experiments = claim_path(settings, claim.id), claim.experiments(settings).values()
    searched = [check for check in claim.checks if isinstance(check, FamilyBound)]
    stored = [check for check in claim.checks if isinstance(check, StoredBound)]
    if not searched and not stored:
        raise InputError(f"the claim '{claim.id}' holds no bound against runs, so it has no figure")

    def draw(figure: "Figure") -> None:
        result, panels, instance = ClaimResult.read(path), list[Panel](), ""
        verdict = result.printed.at_ordinary_delta or result.printed.verdict
        for lead, judgement in readings_shown(result, verdict):
            ran = {item.check for item in judgement.evidence}
            if family := next((check for check in searched if check.name in ran), None):
                own, words = family_panels(family, result, judgement, settings, lead)
                panels, instance = panels + own, instance + words
            elif tests := [
                (t, c) for c in stored for t in _tail_tests(judgement) if t.check == c.name
            ]:
                test, check = min(tests, key=lambda pair: _rank(pair[0], judgement, prefer))
                if check.bound.is_one_shot:
                    panels.append(_one_shot(check, test, lead, settings))
                    continue
                name = "printed bound" if result.cited else "bound"
                name = "repaired bound" if judgement is result.repaired else name
                parts = _stored_parts(check, test, name, proved, settings)
                at = f", δ = {test.delta:.3g}" * bool(test.delta)
                quantity = check.bound.bound.quantity
                ylabel = symbol or ("$X_t$" if quantity == "X" else verbatim(quantity))
                about, steps = lead + verbatim(test.description) + at, (1, max(2, test.horizon))
                panels.append(runs_panel(parts, title=about, ylabel=ylabel, xlim=steps))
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
            *(experiment.tails_path(settings) for experiment in experiments),
            *(file for check in (*searched, *stored) for file in check.inputs(settings)),
            *([claim_path(settings, proved), bounds_path(settings, proved)] if proved else ()),
        ],
        draw=draw,
        size=(10.5, 3.7) if searched else (7.8, 4.2),
        claims=[claim.id],
        experiments=[*experiments] if reads_runs else (),
    )


def readings_shown(result: ClaimResult, verdict: str) -> list[tuple[str, Judgement]]:
    """Each with the start of its panels' titles. A failure is shown beside its repair."""
    if verdict == "refuted" and result.repaired:
        return [("As printed\n", result.printed), ("Repaired\n", result.repaired)]
    return [("", result.printed)]


def _tail_tests(judgement: Judgement) -> list[TailTest]:
    return [item for item in judgement.evidence if isinstance(item, TailTest)]


def _rank(test: TailTest, judgement: Judgement, prefer: Sequence[str]) -> tuple[float, ...]:
    """Unless the claim stands at ordinary deltas, a test that refutes it comes first."""
    matches = [i for i, label in enumerate(prefer) if test.description.startswith(label)]
    tells = refutes(test) and not stands_at_ordinary_delta(judgement)
    distance = abs(test.delta - ORDINARY_DELTA)
    return test.is_control, not tells, min(matches, default=len(prefer)), distance


def _stored_parts(
    check: StoredBound, test: TailTest, name: str, proved: str, settings: Settings
) -> Parts:
    """The runs of a test, and the bound with this `name` where it is judged and where not."""
    alike = [each for each in check.tested(settings) if each.experiment.name == test.experiment]
    tested = next(each for each in alike if test.delta in (0, each.delta))
    tails, _ = read_tails(tested.experiment.tails_path(settings))
    t, quantity = tails["t"].astype(float), check.bound.bound.quantity
    bound, sure, start = tested.curve(t), tested.sure(t), t.searchsorted(test.first_step)
    quantiles = [tails[f"{quantity} q{level}"] for level in LEVELS]
    form = "o" if start == len(t) - 1 else "-"
    parts = [
        Series(name, t[start:], bound[start:], PAPER, form, width=2, at_end=True),
        *spread(t, quantiles, [tails[f"{quantity} run {run}"] for run in range(min(2, test.runs))]),
        Series(f"{test.runs:,} runs", t, quantiles[2], at_end=True),
        *(_proved_parts(settings, proved, test, t, bound) if proved else ()),
    ]
    if np.isfinite(bound[:start]).any():
        parts.append(Series("not judged here", t[: start + 1], bound[: start + 1], PAPER, "--"))
    if np.isfinite(sure).any():
        parts.append(Series("trivial bound", t, sure, BLACK, ":"))
    if (silent_until := min(test.informative_from or math.inf, t[-1])) > test.first_step or (
        test.first_step == test.horizon and np.any(bound >= sure)
    ):
        parts.append(Band("bound is vacuous", [1, silent_until]))
    if test.event == "always":  # One run decides, so no quantile will do.
        highest = np.fmax.reduce(tested.experiment.read_runs(settings).values[quantity])
        parts.append(Series("highest run", t, highest, PURPLE))
        if test.first_failure:
            parts.append(Series("first crossing", test.first_failure, None, PURPLE, ":"))
    return parts


def _one_shot(check: StoredBound, test: TailTest, lead: str, settings: Settings) -> Panel:
    tested = next(each for each in check.tested(settings) if test.delta in (0, each.delta))
    values = tested.experiment.read_runs(settings).values["X"][:, -1]
    return tail_curve(check.bound, tested.member, values, lead)


def _proved_parts(
    settings: Settings, claim_id: str, shown: TailTest, t: np.ndarray, printed: np.ndarray
) -> Parts:
    judgement, runs = ClaimResult.read(claim_path(settings, claim_id)).printed, shown.experiment
    alike = [e for e in _tail_tests(judgement) if (e.experiment, e.delta) == (runs, shown.delta)]
    if judgement.verdict != "confirmed" or not alike:
        return []
    key = bound_key(alike[0].check, runs, shown.delta)
    proved = read_bounds(bounds_path(settings, claim_id))[key]["bound"]
    line = Series("proved bound", t, proved, CERTIFIED, width=2, at_end=True)
    at = t.searchsorted(t[-1] ** 0.78)
    if not printed[at] > 2 * proved[at]:
        return [line]
    gain = f"{rounded_down(float(printed[at] / proved[at]), 2):,.10g} times smaller"
    return [line, Gain(gain, t[at], printed[at], proved[at])]


def _outcome(result: ClaimResult) -> str:
    printed = result.printed
    if printed.verdict == "refuted" and stands_at_ordinary_delta(printed):
        return " ".join(Brief.of(result).standing)
    if getattr(refutation(printed.evidence), "check", "") == ADVERSARY:
        return "refuted by an adversary; these runs have the widest law"
    repair = f"; {result.repaired.verdict} once repaired" if result.repaired else ""
    return printed.verdict + " as printed" * bool(result.cited or repair) + repair
