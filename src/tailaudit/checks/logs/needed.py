"""A bound on the mean, or one for some constant, judged on logged runs as a study's would be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tailaudit.audit.evidence import Evidence, GrowthTest, MeanTest, Needed, Trend
from tailaudit.audit.growth import SPAN, trends_in_horizon
from tailaudit.audit.growth_summary import account_of_growth
from tailaudit.audit.instances import account_of_means
from tailaudit.audit.verdict import Verdict, decide
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.base.prose import plain
from tailaudit.checks.logs.judging import last_step, require_below
from tailaudit.checks.logs.statement import Statement
from tailaudit.data.log import Log
from tailaudit.data.table import WARNING
from tailaudit.report.needed_tables import needed_tables
from tailaudit.report.terminal import columns
from tailaudit.tails.tally import HUGE, Claimed, Needs, Tally
from tailaudit.tails.terms import Terms

_NAME = "logged runs"
_VALUES_AT_ONCE = 2**21
# Nobody can sabotage the algorithm behind a log, so a control is a false bound on the same runs:
# this share of their mean, or a rate that is faster than theirs by this power of T.
_CONTROL_SHARE, _CONTROL_POWER = 0.1, 0.5


@dataclass(frozen=True)
class NeededRuling:
    """`needs` is for the longest horizon."""

    log: Log
    evidence: Sequence[Evidence]
    needs: Needs
    distinct_runs: int
    notes: list[str]
    not_checked: list[str]

    @property
    def verdict(self) -> Verdict:
        return decide(self.evidence)

    @property
    def summary(self) -> str:
        if isinstance(test := self.evidence[0], GrowthTest):
            return plain(" ".join(account_of_growth(test, self.verdict)))
        return account_of_means(self.evidence, self.verdict)

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "read": self.log.in_words or None,
            "summary": self.summary,
            "runs": len(self.log.labels),
            "distinct_runs": self.distinct_runs,
            "evidence": [item.model_dump(mode="json") for item in self.evidence],
            "notes": self.notes,
            "not_checked": self.not_checked,
        }

    def lines(self) -> list[str]:
        lines = [f"read {self.log.in_words}"] * bool(self.log.in_words)
        lines += [*(note for note in self.notes if note.startswith(WARNING)), self.summary]
        for table in needed_tables(self.evidence):
            lines += [
                "",
                table.title,
                *(f"  {row}" for row in columns([table.header, *table.rows])),
            ]
        notes = [f"note: {note}" for note in self.notes if not note.startswith(WARNING)]
        return [*lines, "", *(f"not checked: {text}" for text in self.not_checked), *notes]


def check_needs(
    log: Log,
    statement: Statement,
    event: Claimed,
    constant: str | None,
    *,
    sure: Formula | None = None,
    horizon: int | None = None,
    logged_only: bool = False,
    allow_copies: bool = False,
) -> NeededRuling:
    """`constant` names the one that may take any value. `statement.event` is not used."""
    T, distinct = last_step(log, statement.first_step, horizon), log.distinct_runs()
    every = np.arange(len(log.labels))
    has_copies = len(distinct) < len(every) and not allow_copies
    terms = Terms.of(statement.bound, {constant: None} if constant else {})
    judge = _Judge(
        log, statement, event, terms, sure, [every, distinct][: 1 + has_copies], logged_only
    )
    evidence: list[Evidence]
    if constant:
        earlier = log.steps[log.steps >= max(1, statement.first_step)]
        ends = [earlier[earlier * times <= T][-1:] for times in (SPAN, math.isqrt(SPAN))]
        horizons = sorted({*np.concatenate(ends).tolist(), T})
        found = {end: judge.needs(end) for end in horizons}
        needs, evidence = found[T], [judge.growth(found)]
    else:
        needs = judge.needs(T)
        evidence = judge.means(needs, T)

    notes = [*log.notes, *dict.fromkeys(judge.notes)]
    if has_copies:
        notes.append(
            f"the {len(every):,} runs are copies of {len(distinct):,}, so the limits hold both "
            "with the copies and without them; if runs are equal by chance, give --allow-copies"
        )
    not_checked = [
        "that the runs are independent, and come from the algorithm and setting claimed; no "
        "sabotaged algorithm was run, so the control is a false bound on the same runs"
    ]
    if constant:
        not_checked.append("an algorithm that is tuned to T: shorter horizons are parts of one run")
    if judge.has_gaps:
        not_checked.append("steps that were not logged")
    return NeededRuling(log, evidence, needs, len(distinct), notes, not_checked)


@dataclass
class _Judge:
    """Limits hold for each of `selections` of runs, and whatever a missing value may have been."""

    log: Log
    statement: Statement
    event: Claimed
    terms: Terms
    sure: Formula | None
    selections: list[np.ndarray]
    logged_only: bool

    def __post_init__(self) -> None:
        self.notes: list[str] = []
        self.has_gaps = False

    def first_step(self, T: int) -> int:
        is_at_horizon = self.event == "mean" and "T" in self.statement.bound.names
        return T if is_at_horizon or self.event == "last" else self.statement.first_step

    def needs(self, T: int) -> Needs:
        """The lower limits of one selection and the upper limits of any, whichever are weakest."""
        log, first = self.log, self.first_step(T)
        judged = (log.steps >= first) & (log.steps <= T)
        if T not in (steps := log.steps[judged]):
            raise InputError(f"t = {T} is not logged; choose another --horizon")
        self.has_gaps |= len(steps) <= T - first
        sure = np.full(len(log.steps), np.inf)
        if self.sure:
            sure[judged] = self.statement.evaluate(self.sure, steps, T)
            require_below(log, judged, sure, self.sure)
        shown = steps[np.unique(np.geomspace(1, len(steps), 200).astype(int) - 1)]
        shown, each = np.r_[shown, T], []
        for runs in self.selections:
            given = self.statement.delta, len(runs), len(steps), shown, self.terms.constant or 1
            least, most = (Tally(self.event, *given, self.statement.alpha) for _ in range(2))
            width = max(1, _VALUES_AT_ONCE // len(runs))
            for t in np.split(steps, range(width, len(steps), width)):
                self._add(least, most, t, T, runs, sure[log.steps.searchsorted(t)])
            each.append((least.needs(), most.needs()))
        return _weakest(each, is_open=self._lacks_steps(len(steps), T - first + 1))

    def means(self, needs: Needs, T: int) -> list[Evidence]:
        statement, constant = self.statement, self.terms.constant or 1
        lower, estimate, upper = needs.overall.tolist()
        step = needs.t[needs.limits[:, 1].argmax()][None]
        claimed = statement.evaluate(statement.bound, step, T)[0]
        mean = np.nanmean(self.log.values_at(step.astype(int)))
        steps = self.log.steps[(self.log.steps >= self.first_step(T)) & (self.log.steps <= T)]
        sure = statement.evaluate(self.sure, steps, T) if self.sure else np.inf
        test = MeanTest(
            check=_NAME,
            description=_NAME,
            parameters={},
            is_control=False,
            delta=None,
            alpha=statement.alpha,
            first_step=self.first_step(T),
            horizon=T,
            runs=len(self.log.labels),
            constant=constant,
            constant_name="",
            lower=lower,
            estimate=estimate,
            upper=upper if upper < HUGE else None,
            informative=bool((statement.evaluate(statement.bound, steps, T) < sure).any()),
            first_failure=needs.first_failure(constant),
            worst_step=f"the mean of X is {mean:.4g} at t = {step[0]:,.0f}, where the bound is "
            f"{claimed:.4g}",
        )
        control = {
            "is_control": True,
            "description": "the same runs against a tenth of their mean",
            "constant": _CONTROL_SHARE * max(0, estimate),
            "worst_step": "the runs are too few to refute a tenth of their own mean",
        }
        return [test, test.model_copy(update=control)]

    def growth(self, found: dict[int, Needs]) -> GrowthTest:
        needed = [self._row(T, needs.overall) for T, needs in found.items()]
        final = [self._row(T, needs.final) for T, needs in found.items()]
        trends = list(trends_in_horizon(needed))
        if self.first_step(T := max(found)) < T:
            trends += trends_in_horizon(final, "t")
        return GrowthTest(
            check=_NAME,
            description=_NAME,
            constant_name=self.terms.name,
            alpha=4 * len(found) * self.statement.alpha,
            needed=needed,
            trends=trends,
            control=_against_faster_rate(trends[0]) if trends else None,
        )

    def _row(self, T: int, limits: np.ndarray) -> Needed:
        lower, estimate, upper = limits.tolist()
        return Needed(
            listed={},
            parameters={},
            horizon=T,
            delta=None if self.event == "mean" else self.statement.delta,
            lower=lower,
            estimate=estimate,
            upper=upper if upper < HUGE else None,
        )

    def _add(
        self, least: Tally, most: Tally, t: np.ndarray, T: int, runs: np.ndarray, sure: np.ndarray
    ) -> None:
        log, (smaller, larger) = self.log, self.log.extremes()
        values = log.values_at(t)
        low, high = (values if end is log else end.values_at(t) for end in (smaller, larger))
        low, high = low[runs], high[runs]
        run, step = np.divmod(log.conflicts, len(log.steps))
        is_here = np.isin(log.steps[step], t)
        values[run[is_here], t.searchsorted(log.steps[step[is_here]])] = np.nan
        values = values[runs]
        is_known = np.isfinite(values)
        if self.event == "mean" and (is_negative := is_known & (values < 0)).any():
            row, column = np.argwhere(is_negative)[0]
            raise InputError(
                f"run {log.labels[runs[row]]!r} has {values[row, column]:g} at t = {t[column]}, "
                "and --event mean needs a quantity that is never negative"
            )
        if not is_known.all():
            self.notes.append(
                f"{WARNING}some values are missing, not finite or logged twice; each counts as "
                "small for the lower limits and the estimate, and as large for the upper limits"
            )
        shape = self.statement.evaluate(self.terms.shape, t, T)
        rest = self.statement.evaluate(self.terms.rest, t, T)
        smallest, largest = 0 if self.event == "mean" else -HUGE, np.minimum(sure, HUGE**2)
        low, high = np.maximum(low, smallest), np.minimum(high, largest)
        for tally, own, stand_in in ((least, low, smallest), (most, high, largest)):
            tally.add(t.astype(float), np.where(is_known, own, stand_in), shape, rest, sure)

    def _lacks_steps(self, logged: int, due: int) -> bool:
        if lacks := self.event == "uniform" and logged < due and not self.logged_only:
            self.notes.append("some steps were not logged; --logged-only judges just the others")
        return lacks


def _weakest(each: Sequence[tuple[Needs, Needs]], is_open: bool) -> Needs:
    """At each step that a tally kept, the largest limits so far. `is_open` leaves no upper one."""
    t = np.unique(np.concatenate([needs.t for pair in each for needs in pair]))

    def so_far(needs: Needs) -> np.ndarray:
        records = np.maximum.accumulate(needs.limits)[needs.t.searchsorted(t, "right") - 1]
        return np.vstack([records, needs.final])

    lower = np.min([so_far(least)[:, 0] for least, _ in each], axis=0)
    upper = np.max([so_far(most)[:, 2] for _, most in each], axis=0)
    limits = np.column_stack([lower, so_far(each[0][0])[:, 1], np.where(is_open, HUGE, upper)])
    return replace(each[0][0], t=t, limits=limits[:-1], final=limits[-1])


def _against_faster_rate(trend: Trend) -> Trend:
    if trend.exponent is None:
        return trend
    shift = _CONTROL_POWER - trend.exponent
    moved = {name: getattr(trend, name) for name in ("exponent", "lower", "upper")}
    return trend.model_copy(update={n: x if x is None else x + shift for n, x in moved.items()})
