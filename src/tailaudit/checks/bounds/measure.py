"""Run one instance of a family, and find which constant it needs in a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.checks.bounds.holding import hold, is_count
from tailaudit.checks.bounds.stopped import STOPPED_AT
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.crossings import Grade
from tailaudit.tails.curves import bracket
from tailaudit.tails.sides import HUGE, Side
from tailaudit.tails.tally import Held, Needs, Tally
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

    Where each run is judged once, `ends` has every run's quantity, or NaN if it never stopped, and
    the step at which it stopped. `is_count` is as in the evidence.
    """

    member: Member
    needs: Needs
    room: np.ndarray
    shown: np.ndarray
    worst: np.ndarray
    holds_only_for: float | None
    ends: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))
    is_count: bool = False

    @property
    def unstopped(self) -> int:
        """How many runs were still going at the horizon."""
        return int(np.count_nonzero(self.ends[1] == 0))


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
    span = span or range(bound.first_step(member), member.T + 1)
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
    alpha: float | None = None,
    is_control: bool = False,
    threads: int = 1,
) -> Iterator[Measured]:
    """Quicker, and may miss a crossing. That is enough to rank instances, and for a control."""
    first, ends = bound.first_step(member), checkpoints(member.T)
    ends = ends if (is_control and not bound.stop) or not bound.only_at_horizon else ends[-1:]
    dynamic = bound.dynamic(member, is_control, is_checked=False)
    found = simulate(dynamic, ends, range(runs), seed=seed, name=name, threads=threads)
    observed, judged = dict(found.values), ends >= first
    if is_control:  # It may diverge, and an overflow is huge.
        known = np.nan_to_num(last_known(observed["X"]), nan=HUGE * bound.is_lower)
        observed["X"] = np.clip(known, -HUGE, HUGE)
    for delta in deltas:
        own, between = replace(member, delta=delta), None
        meter = _Meter(bound, own, runs, int(judged.sum()), constant, alpha, is_control)
        if bound.is_at_once and not (bound.path or bound.stop or bound.is_lower):
            between = _peak_levels(bound, own, found.peaks["X"], ends, is_control)[:, judged]
        at_judged = {key: values[:, judged] for key, values in observed.items()}
        meter.add(ends[judged].astype(float), at_judged, between)
        yield meter.measured()


def _peak_levels(
    bound: StudyBound, member: Member, peaks: np.ndarray, ends: np.ndarray, is_control: bool
) -> np.ndarray:
    """What each window's peak surely needs, against the bound at its highest in that window."""

    def highest(part: int) -> np.ndarray:
        first = bound.first_step(member)
        return bracket(lambda t: bound.parts(member, t, {}, is_control)[part], ends, first)[1]

    shape, rest = highest(0), highest(1)
    is_usable = np.isfinite(shape) & (shape > 0) & ~np.isnan(peaks)
    return np.where(is_usable, Side.UPPER.levels(peaks, shape, rest, 1), -HUGE)


class _Meter:
    def __init__(
        self,
        bound: StudyBound,
        member: Member,
        runs: int,
        steps: int,
        constant: float,
        alpha: float | None = None,
        is_control: bool = False,
    ) -> None:
        self._bound, self._member, self._is_control = bound, member, is_control
        self._runs, self._constant = runs, constant
        self._ends = checkpoints(member.T)
        size = runs, steps, self._ends
        self._tally = Tally(bound.event, member.delta, *size, constant, alpha or bound.alpha)
        self._room = np.full(len(self._ends), -HUGE)
        self._shown: list[np.ndarray] = []
        self._worst, self._highest, self._is_pinned = np.zeros(4), -np.inf, False
        self._once: dict[str, Any] = {}

    def add(self, t: np.ndarray, observed: Observed, between: np.ndarray | None = None) -> None:
        bound, values = self._bound, observed["X"]
        held = hold(bound, self._member, t, observed, self._is_control)
        side, shape, rest = held.side, held.shape, held.rest
        if between is None:
            self._tally.add(held)
        else:  # Each window's peak counts for the step at its end.
            found = np.maximum(side.levels(values, shape, rest, self._constant), between)
            self._tally.add_levels(t, found, found)
        if (is_flat := shape == 0).any():
            grades = side.grade(values, self._constant, shape, rest)
            self._is_pinned |= bool((is_flat & (grades == Grade.TIED)).any())
        self._is_pinned |= bool(side.is_pinned(shape).any())
        np.maximum.at(self._room, np.searchsorted(self._ends, t), _room(held))

        steps = observed.get(STOPPED_AT, t)
        if bound.stop or bound.is_one_shot:
            ends = np.broadcast_arrays(np.where(steps > 0, values, np.nan), steps)
            counts = bool(bound.stop) and is_count(bound, self._member, observed)
            self._once = {"ends": np.array(ends)[:, :, -1], "is_count": counts}
        parts = np.broadcast_arrays(values, shape, rest)
        if is_mean := bound.event == "mean":
            mean = held.least.mean(axis=0)[None]
            self._keep_worst(t, [mean, *(part[:1] for part in parts[1:])])
        elif bound.path:
            self._keep_worst(steps, parts)
        if (kept := np.isin(t, self._ends)).any():
            there = side.sign * values[:, kept]
            quantile = 1 if bound.event == "always" else 1 - self._member.delta
            centre = there.mean(0) if is_mean else np.quantile(there, quantile, 0, method="higher")
            single = [part[run % self._runs, kept] for run in range(_SHOWN_RUNS) for part in parts]
            self._shown.append(np.array([t[kept], side.sign * centre, *single]))

    def measured(self) -> Measured:
        return Measured(
            self._member,
            self._tally.needs(),
            self._room,
            np.hstack(self._shown or [np.zeros((0, 0))]),
            self._worst,
            self._constant if self._is_pinned else None,
            **self._once,
        )

    def _keep_worst(self, t: np.ndarray, parts: Sequence[np.ndarray]) -> None:
        found = self._bound.side.levels(parts[0], parts[1], parts[2], self._constant)
        found[np.isnan(parts[1])] = -np.inf  # The run has not stopped.
        if (by_step := found.max(axis=0)).max() > self._highest:
            step = by_step.argmax()
            run, self._highest = found[:, step].argmax(), by_step[step]
            steps = np.broadcast_to(t, found.shape)
            self._worst = np.array([part[run, step] for part in (steps, *parts)])


def _room(held: Held) -> np.ndarray:
    """By step, the constant below which the bound is informative for some run."""
    sign, shape = held.side.sign, held.shape
    with np.errstate(all="ignore"):
        gap = sign * ((held.sure if sign > 0 else held.floor) - held.rest)
        if held.side is Side.OVER:
            room = np.where(gap >= 0, HUGE, shape / -gap)
        else:
            room = gap / (sign * shape)
        is_flat = (shape == 0) | held.side.is_pinned(shape)
        room = np.where(is_flat, np.where(gap > 0, HUGE, -HUGE), room)
    # A run that has not stopped has no bound yet, which may come to say something.
    room = np.where(np.isnan(shape), HUGE, np.nan_to_num(room, nan=-HUGE))
    return np.atleast_2d(room).max(axis=0)
