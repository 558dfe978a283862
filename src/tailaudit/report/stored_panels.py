"""The panels of a claim about experiments: their stored runs, against one bound or two."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tailaudit.audit.claim import Claim
from tailaudit.audit.constant import rounded_down
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.foundations import stands_at_ordinary_delta
from tailaudit.audit.result import ClaimResult, Judgement, claim_path
from tailaudit.audit.verdict import ORDINARY_DELTA, refutes
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.stored import StoredBound, Tested
from tailaudit.report.once_panels import tail_curve
from tailaudit.report.panels import Band, Gain, Panel, Series, runs_panel, spread
from tailaudit.report.style import BLACK, CERTIFIED, PAPER, PURPLE, verbatim
from tailaudit.tails.quantiles import LEVELS, read_tails

_PROVED = "proved bound"
# Steps at which no bound says anything take at most this share of the axis.
_MOST_VACUOUS = 0.3


@dataclass(frozen=True)
class ShownTest:
    """A test, and the experiment and bound that it was made of."""

    test: TailTest
    tested: Tested


def shown_tests(
    checks: Sequence[StoredBound], judgement: Judgement, prefer: Sequence[str], settings: Settings
) -> list[ShownTest]:
    """The one to show comes first. That is one that refutes, unless ordinary deltas pass."""

    def rank(shown: ShownTest) -> tuple[float, ...]:
        test = shown.test
        matches = [i for i, label in enumerate(prefer) if test.description.startswith(label)]
        tells = refutes(test) and not stands_at_ordinary_delta(judgement)
        distance = abs(test.delta - ORDINARY_DELTA)
        wanted = min(matches, default=len(prefer))
        return test.is_control, not tells, not test.informative, wanted, distance

    found = [
        ShownTest(test, tested)
        for check in checks
        for tested in check.tested(settings)
        for test in judgement.evidence
        if isinstance(test, TailTest)
        and (test.check, test.experiment) == (check.name, tested.experiment.name)
        and test.delta in (0, tested.delta)
    ]
    return sorted(found, key=rank)


def proved_tests(claim: Claim, prefer: Sequence[str], settings: Settings) -> list[ShownTest]:
    judgement = ClaimResult.read(claim_path(settings, claim.id)).printed
    checks = [check for check in claim.checks if isinstance(check, StoredBound)]
    return (
        shown_tests(checks, judgement, prefer, settings) if judgement.verdict == "confirmed" else []
    )


def stored_panels(
    shown: ShownTest,
    name: str,
    proved: Sequence[ShownTest],
    lead: str,
    symbol: str,
    settings: Settings,
) -> list[Panel]:
    """The bound with this `name`, and the proved one, each over runs for which it is claimed."""
    test, bound = shown.test, shown.tested.bound
    if bound.is_one_shot:
        values = shown.tested.experiment.read_runs(settings).values["X"][:, -1]
        return [tail_curve(bound, shown.tested.member, values, lead)]
    quantity = bound.bound.quantity
    ylabel = symbol or ("$X_t$" if quantity == "X" else verbatim(quantity))
    panel = partial(_panel, lead=lead, ylabel=ylabel, settings=settings)
    runs = test.experiment, test.delta
    if same := [t.tested for t in proved if (t.test.experiment, t.test.delta) == runs]:
        return [panel(test, {name: shown.tested, _PROVED: same[0]})]
    if not proved:
        return [panel(test, {name: shown.tested})]
    other = proved[0]
    if bound.bound.for_some:
        return [
            panel(other.test, {name: replace(other.tested, bound=bound), _PROVED: other.tested})
        ]
    return [
        panel(test, {name: shown.tested}, lead=lead or "As the claim has it\n"),
        panel(other.test, {_PROVED: other.tested}, lead="As our proof allows\n"),
    ]


def _panel(
    test: TailTest, bounds: Mapping[str, Tested], lead: str, ylabel: str, settings: Settings
) -> Panel:
    """The runs of a test, and each bound by its name, where it is judged and where not."""
    tested = next(iter(bounds.values()))
    tails, _ = read_tails(tested.experiment.tails_path(settings))
    silent_until = _vacuous_until(test, [*bounds.values()], tails["t"].astype(float))
    first = 1.0
    # Runs that refute a bound may do so where it is vacuous.
    if silent_until < test.horizon and not refutes(test):
        first = max(1, test.horizon * (silent_until / test.horizon) ** (1 / (1 - _MOST_VACUOUS)))
    kept = slice(max(0, tails["t"].searchsorted(first, "right") - 1), None)
    t, quantity = tails["t"][kept].astype(float), tested.bound.bound.quantity
    quantiles = [tails[f"{quantity} q{level}"][kept] for level in LEVELS]
    paths = [tails[f"{quantity} run {run}"][kept] for run in range(min(2, test.runs))]
    curves = {name: each.curve(t) for name, each in bounds.items()}
    parts: list[Series | Band | Gain] = [
        *spread(t, quantiles, paths),
        Series(f"{test.runs:,} runs", t, quantiles[2], at_end=True),
    ]
    for name, curve in curves.items():
        start = t.searchsorted(bounds[name].bound.first_step(bounds[name].member))
        colour, form = CERTIFIED if name == _PROVED else PAPER, "o" if start == len(t) - 1 else "-"
        parts.append(Series(name, t[start:], curve[start:], colour, form, width=2, at_end=True))
        if np.isfinite(curve[:start]).any():
            parts.append(
                Series("not judged here", t[: start + 1], curve[: start + 1], colour, "--")
            )
    if len(curves) > 1:
        parts += _gain(t, *curves.values())
    if np.isfinite(sure := tested.sure(t)).any():
        parts.append(Series("trivial bound", t, sure, BLACK, ":"))
    if silent_until > 1:
        parts.append(Band("no better than trivial", [t[0], silent_until]))
    if test.event == "always":  # One run decides, so no quantile will do.
        highest = np.fmax.reduce(tested.experiment.read_runs(settings).values[quantity])
        parts.append(Series("highest run", t, highest[kept], PURPLE))
        if test.first_failure:
            parts.append(Series("first crossing", test.first_failure, None, PURPLE, ":"))
    title = lead + verbatim(test.description) + f", δ = {test.delta:.3g}" * bool(test.delta)
    return runs_panel(parts, title=title, ylabel=ylabel, xlim=(first, max(2, test.horizon)))


def _vacuous_until(test: TailTest, bounds: Sequence[Tested], t: np.ndarray) -> float:
    """The first step at which one of the bounds says more than what holds surely."""
    says_more = np.any([each.curve(t) < each.sure(t) for each in bounds], axis=0)
    if len(bounds) > 1 or test.first_step == test.horizon:
        return float(min(t[says_more], default=t[-1]))
    until = min(test.informative_from or math.inf, t[-1])
    return until if until > test.first_step else 1


def _gain(t: np.ndarray, printed: np.ndarray, proved: np.ndarray) -> list[Gain]:
    at = t.searchsorted(t[0] ** 0.27 * t[-1] ** 0.73)
    if not printed[at] > 2 * proved[at]:
        return []
    gain = f"{rounded_down(float(printed[at] / proved[at]), 2):,.10g} times smaller"
    return [Gain(gain, t[at], printed[at], proved[at])]
