"""Step 3 on one interval: Proposition C.3, for given thresholds and for the best ones.

Take an interval from T_0 to T_1 with X_{T_0} <= A_0, and thresholds Lambda_t. If H_t > 0, then
X_t <= D_t (A_0 + M_t), where D_t is the product of the H and M_t the sum of N / D. Stop M when X
first passes its threshold. Step t of the stopped process has the profile's largest moments up to
Lambda_{t-1}, divided by D_t, and concentration.py gives the Delta that it is unlikely to pass.

The pull-out condition is D_t (A_0 + Delta) <= Lambda_t for T_0 <= t <= T_1. It includes t = T_0,
which the printed Proposition C.3 omits. A threshold at or above the sure bound meets it too. The
improvement condition is D_{T_1} (A_0 + Delta) <= A_1, and the next interval starts from A_1.

The best thresholds are the bound itself, so on each interval Delta is a least fixed point.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from flint import arb, ctx
from numpy.typing import ArrayLike

from tailaudit.base.errors import InputError
from tailaudit.proofs.blocks import Blocks
from tailaudit.proofs.certificate import Interval
from tailaudit.proofs.checker import (
    PRECISION,
    Block,
    enclose_block,
    stopped_deviation,
    sure_bound,
)
from tailaudit.proofs.concentration import INEQUALITIES, deviation
from tailaudit.proofs.process import MAX_HORIZON, ConditionError, Formulas, Inequality, Process

_TINY = 1e-300
# A user's threshold is read at every step of a block, or at this many of a longer one.
_MOST_READINGS = 2**16
#: Constant bounds are raised by this much, so that a path which attains one is plainly below it.
ROOM = 1e-8


@dataclass(frozen=True)
class Improvement:
    """What `improve` found. `level` = D_end (A_0 + `deviation`) bounds the stopped process at the
    interval's end.

    It bounds X itself if the pull-out condition holds. Otherwise `fails_at` is the first step of
    the first block on which it fails.
    """

    deviation: float
    level: float
    fails_at: int | None

    @property
    def pulls_out(self) -> bool:
        return self.fails_at is None


def improve(
    process: Process,
    first: int,
    last: int,
    *,
    level: float,
    threshold: Callable[[np.ndarray], ArrayLike],
    delta: float,
    inequality: Inequality = "freedman",
) -> Improvement:
    """Try `threshold(t)` on one interval, from X_first <= level.

    The profile is bounded at every step, by the checker's interval arithmetic. On each block of
    steps, the process is stopped at the threshold's largest value there.
    """
    if not (process.start <= first < last <= MAX_HORIZON and 0 < delta < 1 and level >= 0):
        raise InputError(
            f"an interval needs {process.start} <= first < last <= {MAX_HORIZON:.0e}, "
            "0 < delta < 1 and level >= 0"
        )
    if inequality not in INEQUALITIES:
        raise InputError(
            f"unknown inequality {inequality!r}; choose from {', '.join(INEQUALITIES)}"
        )
    summed = process.profile.kind == "budget"
    with ctx.workprec(PRECISION), np.errstate(all="ignore"):
        f = Formulas(process)
        start = arb(level).min(sure_bound(f, first, first))
        at_first = _read(threshold, np.array([float(first)]))[0]
        if not start <= at_first:
            raise ConditionError(f"the start {level:g} lies outside its threshold at step {first}")
        if summed and f.needs_threshold and first > 0:
            (initial,) = f.intervals(["initial"])
            if first > process.start or not initial <= at_first:
                raise ConditionError(
                    "budgets that depend on Lambda need X to be under it from step 0, "
                    f"and nothing says that it is before step {first}"
                )
        blocks, rooms = [], []
        for before, after in pairwise(Blocks(process, first, last, "uniform").steps.tolist()):
            count = min(after - before, _MOST_READINGS)
            t = np.append(np.linspace(before, after - 1, count).round(), after)
            values = _read(threshold, t)
            # Step t may use only the threshold of step t - 1.
            blocks.append(block := enclose_block(f, before, after, values[:-1].max(), summed))
            rooms.append(_room(block, t, values))
        Delta, D = stopped_deviation(f, blocks, float(delta), inequality)
        outside = (
            block.first
            for block, room, factor in zip(blocks, rooms, D[:-1], strict=True)
            if not (room == math.inf or factor * (start + Delta) <= room)
        )
        end = D[-1] * (level + Delta)
        return Improvement(float(Delta.upper()), float(end.upper()), next(outside, None))


def _read(threshold: Callable[[np.ndarray], ArrayLike], t: np.ndarray) -> np.ndarray:
    values = np.broadcast_to(np.asarray(threshold(t), float), t.shape)
    if not np.all(valid := values >= 0):
        raise ConditionError(f"the threshold is negative or undefined at step {t[~valid][0]:.0f}")
    return values


def _room(block: Block, t: np.ndarray, thresholds: np.ndarray) -> float:
    """The largest bound at the block's first step that H keeps under the thresholds at `t`."""
    growth = np.exp((t - block.first) * float(block.H.log()))
    binding = thresholds < float(block.sure)
    return float(np.min(thresholds / growth, where=binding, initial=np.inf))


@dataclass(frozen=True)
class Stage:
    """A solved interval, which ends at `steps[j]`, and its blocks' thresholds."""

    j: int
    interval: Interval
    ceilings: np.ndarray


@dataclass(frozen=True)
class Solver:
    """The best thresholds on an interval are the bound itself, D_t (A_0 + Delta).

    Delta grows with them, so the best Delta is the least fixed point of that circle. `margin`
    leaves room for the checker's wider intervals.
    """

    blocks: Blocks
    inequalities: Sequence[Inequality]
    margin: float

    def solve(self, i: int, j: int, start: float, delta: float) -> Stage | None:
        """From X <= start at `steps[i]`, the least level at `steps[j]`, if any pulls out."""
        blocks = self.blocks
        growth = np.exp(blocks.log_D[i : j + 1] - blocks.log_D[j])
        shape = np.maximum(growth[:-1], growth[1:])
        carried = start / growth[0] + _TINY

        def needed(log_level: float) -> tuple[float, Inequality]:
            moments = blocks.moments(i, j, np.exp(log_level) * shape)
            least, name = min((deviation(moments, delta, name), name) for name in self.inequalities)
            return math.log((1 + self.margin) * (carried + least)), name

        x, slope, previous = math.log(carried), 0.0, None
        for _ in range(50):
            y, inequality = needed(x)
            if not math.isfinite(y):
                return None
            if abs(y - x) < self.margin / 10:
                break
            if previous and x != previous[0]:
                slope = (y - previous[1]) / (x - previous[0])
            previous = x, y
            x += (y - x) / (1 - min(max(slope, 0), 0.9) if slope < 1 else 1)  # The secant method.
        else:
            return None
        ceilings = np.minimum(np.exp(x) * shape, just_above(blocks.sure[i:j], blocks, self.margin))
        if not np.all(np.minimum(ceilings, blocks.sure[i:j]) <= blocks.limit[i:j]):
            return None
        level = min(math.exp(x), float(just_above(blocks.sure_at[j], blocks, self.margin)))
        end = int(blocks.steps[j])
        return Stage(
            j, Interval(end=end, level=level, delta=delta, inequality=inequality), ceilings
        )


def just_above(sure: np.ndarray, blocks: Blocks, margin: float) -> np.ndarray:
    """A sure bound, raised past what the checker will enclose it in."""
    return sure * (1 + (margin if blocks.formulas.depends.get("sure") else ROOM))
