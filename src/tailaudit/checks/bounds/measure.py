"""Run one instance of a family, and find which constant it needs in a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.crossings import Grade, grade
from tailaudit.tails.curves import bracket
from tailaudit.tails.limits import ALPHA
from tailaudit.tails.tally import HUGE, Needs, Tally, levels
from tailaudit.tails.windows import last_known

_SHOWN_RUNS = 3


@dataclass(frozen=True)
class Measured:
    """What the runs of `member` need. The constant has no part in it, unless it
    `holds_only_for` one: where the shape is negative, a larger constant tightens the bound.

    `room[j]` is the constant below which the bound is informative for some run in window j. `shown`
    is `[row, checkpoint]`: the step; the mean, or the (1 - delta)-quantile; and for each of a few
    runs the quantity, the shape and the rest. `worst` has the step and those three where a run, or
    the mean, needs the largest constant.
    """

    member: Member
    needs: Needs
    room: np.ndarray
    shown: np.ndarray
    worst: np.ndarray
    holds_only_for: float | None


def at_every_step(
    bound: StudyBound,
    member: Member,
    deltas: Sequence[float],
    runs: int,
    seed: int,
    name: str,
    constant: float,
    dynamic: Dynamic | None = None,
    span: range | None = None,
) -> list[Measured]:
    """For each delta, on the same runs: by default the member's own, at all the judged steps."""
    dynamic = dynamic or bound.dynamic(member)
    span = span or range(bound.first_step(member.T), member.T + 1)
    meters = [
        _Meter(bound, replace(member, delta=delta), runs, len(span), constant) for delta in deltas
    ]
    for _, t, observed in Rerun(lambda: dynamic, seed, name, 0).blocks(np.arange(runs), [span]):
        for meter in meters:
            meter.add(t, observed)
    return [meter.measured() for meter in meters]


def at_checkpoints(
    bound: StudyBound,
    member: Member,
    deltas: Sequence[float],
    runs: int,
    seed: int,
    name: str,
    constant: float,
    *,
    alpha: float = ALPHA,
    is_control: bool = False,
    threads: int = 1,
) -> Iterator[Measured]:
    """Quicker, and may miss a crossing. That is enough to rank instances, and for a control."""
    first, ends = bound.first_step(member.T), checkpoints(member.T)
    ends = ends if is_control or not bound.only_at_horizon else ends[-1:]
    dynamic = bound.dynamic(member, is_control, is_checked=False)
    found = simulate(dynamic, ends, range(runs), seed=seed, name=name, threads=threads)
    observed, judged = dict(found.values), ends >= first
    if is_control:  # It may diverge, and an overflow is huge.
        observed["X"] = np.clip(np.nan_to_num(last_known(observed["X"])), -HUGE, HUGE)
    for delta in deltas:
        own, between = replace(member, delta=delta), None
        meter = _Meter(bound, own, runs, int(judged.sum()), constant, alpha, is_control)
        if bound.is_at_once and not bound.path:
            between = _peak_levels(bound, own, found.peaks["X"], ends, is_control)[:, judged]
        at_judged = {key: values[:, judged] for key, values in observed.items()}
        meter.add(ends[judged].astype(float), at_judged, between)
        yield meter.measured()


def _peak_levels(
    bound: StudyBound, member: Member, peaks: np.ndarray, ends: np.ndarray, is_control: bool
) -> np.ndarray:
    """What each window's peak surely needs, against the bound at its highest in that window."""

    def highest(part: int) -> np.ndarray:
        first = bound.first_step(member.T)
        return bracket(lambda t: bound.parts(member, t, {}, is_control)[part], ends, first)[1]

    shape, rest = highest(0), highest(1)
    is_usable = np.isfinite(shape) & (shape > 0) & ~np.isnan(peaks)
    return np.where(is_usable, levels(peaks, shape, rest, 1), -HUGE)


class _Meter:
    def __init__(
        self,
        bound: StudyBound,
        member: Member,
        runs: int,
        steps: int,
        constant: float,
        alpha: float = ALPHA,
        is_control: bool = False,
    ) -> None:
        self._bound, self._member, self._is_control = bound, member, is_control
        self._runs, self._constant = runs, constant
        self._ends = checkpoints(member.T)
        self._tally = Tally(bound.event, member.delta, runs, steps, self._ends, constant, alpha)
        self._sure_at = (
            bound.study.sure_curve("", member) if is_control else bound.sure_curve(member)
        )
        self._room = np.full(len(self._ends), -HUGE)
        self._shown: list[np.ndarray] = []
        self._worst, self._highest, self._is_pinned = np.zeros(4), -np.inf, False

    def add(self, t: np.ndarray, observed: Observed, between: np.ndarray | None = None) -> None:
        values, sure, is_mean = observed["X"], self._sure_at(t), self._bound.event == "mean"
        if is_mean and values.min() < 0:
            self._refuse_negative(t, values)
        shape, rest = self._bound.parts(self._member, t, observed, self._is_control)
        if between is None:
            self._tally.add(t, values, shape, rest, sure)
        else:  # Each window's peak counts for the step at its end.
            found = np.maximum(levels(values, shape, rest, self._constant), between)
            self._tally.add_levels(t, found, found)
        if shape.min() <= 0:
            is_tied = (shape == 0) & (grade(values, rest) == Grade.TIED)
            self._is_pinned |= bool(shape.min() < 0 or is_tied.any())

        with np.errstate(all="ignore"):
            room = np.where(shape > 0, (sure - rest) / shape, np.where(rest < sure, HUGE, -HUGE))
        room = np.atleast_2d(np.nan_to_num(room, nan=-HUGE)).max(axis=0)
        np.maximum.at(self._room, np.searchsorted(self._ends, t), room)

        parts = np.broadcast_arrays(values, shape, rest)
        if is_mean or self._bound.path:
            rows = [values.mean(axis=0)[None], *(p[:1] for p in parts[1:])] if is_mean else parts
            self._keep_worst(t, rows)
        if (kept := np.isin(t, self._ends)).any():
            there = values[:, kept]
            quantile = 1 if self._bound.event == "always" else 1 - self._member.delta
            centre = there.mean(0) if is_mean else np.quantile(there, quantile, 0, method="higher")
            single = [part[run % self._runs, kept] for run in range(_SHOWN_RUNS) for part in parts]
            self._shown.append(np.array([t[kept], centre, *single]))

    def measured(self) -> Measured:
        return Measured(
            self._member,
            self._tally.needs(),
            self._room,
            np.hstack(self._shown or [np.zeros((0, 0))]),
            self._worst,
            self._constant if self._is_pinned else None,
        )

    def _keep_worst(self, t: np.ndarray, parts: Sequence[np.ndarray]) -> None:
        found = levels(parts[0], parts[1], parts[2], self._constant)
        if (by_step := found.max(axis=0)).max() > self._highest:
            step = by_step.argmax()
            run, self._highest = found[:, step].argmax(), by_step[step]
            self._worst = np.array([t[step], *(part[run, step] for part in parts)])

    def _refuse_negative(self, t: np.ndarray, values: np.ndarray) -> None:
        bound, step = self._bound, (values.min(axis=0) < 0).argmax()
        family = bound.study.family(self._is_control)
        with blaming(bound.file.path, family.name_of(self._member)):
            raise InputError(
                f"{bound.bound.quantity} is {values[:, step].min():.3g} at step {t[step]:.0f}, and "
                "a bound on a mean needs a quantity that is never negative; shift it, or observe "
                "its positive part"
            )
