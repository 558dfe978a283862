"""A typed bound, judged on logged runs. It works on a block of rows at a time."""

from dataclasses import dataclass, replace

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.checks.logs.ruling import JudgedRuns, Ruling
from tailaudit.checks.logs.statement import Statement
from tailaudit.data.log import Log
from tailaudit.tails.crossings import Crossings
from tailaudit.tails.limits import ROUNDING

_NAME = "logged runs"
_CONTROL = "the same runs against a bound known to be false, a constant just below every run's peak"


def check_log(
    log: Log,
    statement: Statement,
    *,
    sure: Formula | None = None,
    horizon: int | None = None,
    logged_only: bool = False,
    allow_copies: bool = False,
) -> Ruling:
    """Judge steps `statement.first_step` to `horizon`, by default the last one logged."""
    first, T = statement.first_step, last_step(log, statement.first_step, horizon)
    in_range = (log.steps >= first) & (log.steps <= T)
    judged_steps = in_range if statement.event == "uniform" else log.steps == T
    if not judged_steps.any():
        raise InputError(f"no step of the event is logged up to t = {T}; choose another --horizon")

    def on_steps(formula: Formula) -> np.ndarray:
        values = np.full(len(log.steps), np.nan)
        values[judged_steps] = statement.evaluate(formula, log.steps[judged_steps], T)
        return values

    bound = on_steps(statement.bound)
    informative, informative_from = True, None
    if sure is not None:
        require_below(log, judged_steps, on_steps(sure), sure)
        informative = bool((bound < on_steps(sure)).any())
        if not informative:
            informative_from = statement.informative_past(
                T, lambda t: statement.evaluate(sure, t, t)
            )

    least, most = log.extremes()
    seen = _survey(least, in_range, judged_steps)
    repeats = log.conflicts[in_range[log.conflicts % len(log.steps)]]
    # A run is judged on what it logged only if it logged something.
    steps_due = T - first + 1 if statement.event == "uniform" and not logged_only else 1
    cut_short = seen.last_step < T
    faults = {
        "not_finite": seen.not_finite | (cut_short & log.ends_blank),
        "cut_short": cut_short & np.logical_not(log.ends_blank),
        "repeated": np.bincount(repeats // len(log.steps), minlength=len(log.labels)) > 0,
        "steps_not_logged": ~cut_short & (seen.rows_judged < steps_due),
    }
    faulty = np.logical_or.reduce(list(faults.values()))

    false_bound = np.broadcast_to(_just_below(seen.peak_judged), len(log.steps))
    crossings = _cross(most, judged_steps, bound, repeats, faulty)
    if least is not most:
        surely = _cross(least, judged_steps, bound, repeats, faulty).surely
        crossings = replace(crossings, surely=surely)
    control = _cross(least, judged_steps, false_bound, repeats, faulty)

    def on_runs(runs: np.ndarray | slice) -> JudgedRuns:
        own = _of_runs(crossings, runs)
        test = statement.test(
            _NAME, own, T, informative=informative, informative_from=informative_from
        )
        caught = statement.test(_NAME, _of_runs(control, runs), T, is_control=True)
        return JudgedRuns(test, caught, own, log, bound)

    judged, distinct = on_runs(slice(None)), log.distinct_runs()
    if len(distinct) < len(log.labels) and not allow_copies:
        judged = judged.whether_or_not_copied(on_runs(distinct))
    undecided = "too_close_to_call" if log.ranges is None else "range_crosses"
    faults[undecided] = (crossings.possibly & ~crossings.surely)[:, 0] & ~faulty
    doubts: dict[str, list[int | str]] = {
        fault: [log.labels[run] for run in np.flatnonzero(runs)]
        for fault, runs in faults.items()
        if runs.any()
    }

    notes = list(log.notes)
    if outside := seen.rows_outside:
        notes.append(f"rows outside t = {first:,} to {T:,}, not judged: {outside:,}")
    if (cut_short & log.ends_blank).all():
        notes.append(
            "every run ends in empty cells; if those are not NaN, but steps that were not logged, "
            f"give --horizon {seen.last_step.min()}"
        )
    not_checked = [
        "that the runs are independent, and come from the algorithm and setting claimed; no "
        "sabotaged algorithm was run, so the control shows only that these runs can refute"
    ]
    if sure is None:
        not_checked.append("that the bound says more than what holds surely; give that with --sure")
        if -np.inf < seen.peak_in_range < np.nanmin(bound) and undecided not in doubts:
            notes.append("the bound never falls to the largest value logged, so it may be vacuous")
    if logged_only:
        not_checked.append("steps that were not logged: only the logged steps were judged")
    return Ruling(
        statement,
        [judged],
        _CONTROL,
        doubts,
        notes,
        not_checked,
        logged_only,
        distinct_runs=len(distinct),
    )


def last_step(log: Log, first: int, horizon: int | None) -> int:
    T = int(log.steps[-1]) if horizon is None else horizon
    if log.steps[-1] < T or first > T:
        option = f"--horizon {T}" if log.steps[-1] < T else f"--from {first}"
        raise InputError(f"{option} is past the last step, t = {min(T, log.steps[-1])}")
    return T


@dataclass
class _Survey:
    """What needs no bound. The arrays have an entry for each run; peaks ignore NaN."""

    last_step: np.ndarray
    not_finite: np.ndarray  # in the range
    rows_judged: np.ndarray
    peak_judged: np.ndarray
    peak_in_range: float = -np.inf
    rows_outside: int = 0


def _survey(log: Log, in_range: np.ndarray, judged_steps: np.ndarray) -> _Survey:
    runs = len(log.labels)
    seen = _Survey(
        last_step=np.full(runs, -1),
        not_finite=np.zeros(runs, bool),
        rows_judged=np.zeros(runs, int),
        peak_judged=np.full(runs, -np.inf),
    )
    for rows in log.blocks(np.ones(len(log.steps), bool)):
        ranged, judged = in_range[rows.step], judged_steps[rows.step]
        np.maximum.at(seen.last_step, rows.run, log.steps[rows.step])
        seen.not_finite[rows.run[ranged & ~np.isfinite(rows.values)]] = True
        np.add.at(seen.rows_judged, rows.run[judged], 1)
        _raise_to(seen.peak_judged, rows.run[judged], rows.values[judged])
        seen.peak_in_range = np.fmax.reduce(rows.values[ranged], initial=seen.peak_in_range)
        seen.rows_outside += int((~ranged).sum())
    return seen


def _cross(
    log: Log, steps: np.ndarray, bound: np.ndarray, repeats: np.ndarray, faulty: np.ndarray
) -> Crossings:
    """Gather the rows' crossings by run. A faulty run may have crossed, wherever its rows lie."""
    surely, possibly = np.zeros(len(faulty), bool), faulty.copy()
    factor = np.where(faulty, np.inf, -np.inf)
    # Nobody knows which of a repeated pair's values is right, so it crosses only if all of them do.
    all_cross = steps[repeats % len(log.steps)]
    for rows in log.blocks(steps):
        crossed = Crossings.at_checkpoints(rows.values[:, None], bound[rows.step][:, None])
        certain = crossed.surely[:, 0]
        if len(repeats):
            repeated, place = rows.among(repeats)
            all_cross[place[repeated & ~certain]] = False
            certain = certain & ~repeated
        surely[rows.run[certain]] = True
        possibly[rows.run[crossed.possibly[:, 0]]] = True
        _raise_to(factor, rows.run, crossed.factor[:, 0])
    surely[repeats[all_cross] // len(log.steps)] = True
    return Crossings(surely[:, None], possibly[:, None], factor[:, None], faulty)


def _raise_to(peaks: np.ndarray, run: np.ndarray, values: np.ndarray) -> None:
    np.maximum.at(peaks, run, np.where(np.isnan(values), -np.inf, values))


def _just_below(peaks: np.ndarray) -> float:
    finite = peaks[np.isfinite(peaks)]
    lowest = float(finite.min()) if len(finite) else 0.0
    return lowest - (1e-3 * abs(lowest) or 1)


def _of_runs(crossings: Crossings, runs: np.ndarray | slice) -> Crossings:
    arrays = (crossings.surely, crossings.possibly, crossings.factor, crossings.broken)
    surely, possibly, factor, broken = (array[runs] for array in arrays)
    return Crossings(surely, possibly, factor, broken)


def require_below(log: Log, steps: np.ndarray, limit: np.ndarray, sure: Formula) -> None:
    """Refuses a value that is above what holds surely, by more than rounding explains."""
    limit = limit + ROUNDING * np.abs(limit)
    for rows in replace(log.extremes()[1], lean=-1).blocks(steps):
        above = np.isfinite(rows.values) & (rows.values > limit[rows.step])
        if above.any():
            row = int(above.argmax())
            raise InputError(
                f"--sure {sure.text!r} does not hold: run {log.labels[rows.run[row]]!r} has "
                f"{rows.values[row]:g} at t = {log.steps[rows.step[row]]}"
            )
