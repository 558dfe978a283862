"""Interval analysis: Table 1's three plans, and a search over section C.5's whole problem.

Table 1's plans use delta_i = delta / (2 i^2). The search is local, over the number of intervals and
two geometric trends, of their lengths and of their delta_i. For a uniform bound it lowers the
geometric mean of the bound over log t.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal

import numpy as np

from tailaudit.proofs.certificate import Event
from tailaudit.proofs.improvement import Solver, Stage
from tailaudit.proofs.process import ConditionError

Spacing = Literal["optimised", "greedy", "multiplicative", "polynomial"]

# With more intervals than this, refining their shape takes long and gains little.
_MOST_REFINED = 50


def score(steps: np.ndarray, ceilings: np.ndarray, bound: float, event: Event) -> float:
    """What the search lowers: the bound, or the ceilings' geometric mean over log t."""
    if event == "last":
        return float(np.log(bound))
    return float(np.average(np.log(ceilings), weights=np.diff(np.log1p(steps))))


@dataclass(frozen=True)
class Planner:
    solver: Solver
    start: float
    delta: float
    event: Event

    def plan(self, name: Spacing) -> list[Stage]:
        stages = {
            "optimised": self._optimised,
            "greedy": lambda: self._follow(lambda level: 0),
            "multiplicative": lambda: self._follow(lambda level: level / 2),
            "polynomial": self._polynomial,
        }[name]()
        if not self._complete(stages):
            raise ConditionError(self._obstacle(stages))
        return stages

    def _optimised(self) -> list[Stage]:
        """Search the number of intervals, and how fast their lengths and deltas grow."""
        solve = cache(self._spread)

        def cost(point: tuple[int, float, float]) -> float:
            return self._score(solve(*point))

        # Intervals usually do best if each contracts about fourfold. The last iterate may need
        # far fewer, and wants most of delta in the final one.
        blocks = self.solver.blocks
        usual = min(np.abs(np.diff(blocks.log_D)).sum() / math.log(4), len(blocks) / 4)
        starts = [(max(1, round(usual * factor)), 0.0, 0.0) for factor in (0, 0.4, 0.6, 1, 1.5)]
        if self.event == "last":
            few = [(count, tilt, 3.0) for count in (2, 3, 5) for tilt in (-2.0, 0.0, 2.0)]
            starts = [starts[0], *few, starts[3]]
        best = min(starts, key=cost)
        for size in (2.0, 1.0, 0.5) if best[0] <= _MOST_REFINED else ():
            for _ in range(4):
                count, lengths, deltas = best
                moves = [(count, lengths + step, deltas) for step in (-size, size)]
                moves += [(count, lengths, deltas + step) for step in (-size, size)]
                moves += [(count + step, lengths, deltas) for step in (-1, 1) if count + step]
                found = min(moves, key=cost)
                if not cost(found) < cost(best) - 1e-3:
                    break
                best = found
        return solve(*best) if cost(best) < math.inf else self._follow(lambda level: 0)

    def _spread(self, count: int, length_tilt: float, delta_tilt: float) -> list[Stage]:
        """The last interval is exp(tilt) times the first, in contraction and in delta."""
        blocks, rank = self.solver.blocks, np.linspace(0, 1, count)
        ticks = np.abs(np.diff(blocks.log_D)) + 0.05 * np.diff(np.log1p(blocks.steps))
        position = np.concatenate([[0], np.cumsum(ticks)])
        lengths = np.cumsum(np.exp(length_tilt * rank))
        inner = np.searchsorted(position, position[-1] * lengths[:-1] / lengths[-1])
        ends = np.unique([0, *inner, len(blocks)]).tolist()
        shares = np.exp(delta_tilt * np.linspace(0, 1, len(ends) - 1))
        deltas = self.delta * (1 - 1e-9) * shares / shares.sum()
        stages: list[Stage] = []
        for (i, j), delta in zip(pairwise(ends), deltas.tolist(), strict=True):
            if not (stage := self.solver.solve(i, j, self._level(stages), delta)):
                break
            stages.append(stage)
        return stages

    def _follow(self, target: Callable[[float], float]) -> list[Stage]:
        """Each interval ends once it meets `target(level)`, or else where the level is least.

        The i-th has delta / (2 i^2), as in section C.5.
        """
        steps = self.solver.blocks.steps
        marks = np.searchsorted(steps + 1, np.geomspace(steps[0] + 1, steps[-1] + 1, 60))
        marks = np.union1d(marks[:-1], np.linspace(0, len(steps) - 1, 40).astype(int)).tolist()
        stages: list[Stage] = []
        while not self._complete(stages):
            i, level = stages[-1].j if stages else 0, self._level(stages)
            delta, options = self.delta / (2 * (len(stages) + 1) ** 2), []
            for j in (mark for mark in marks if mark > i):
                if not (stage := self.solver.solve(i, j, level, delta)):
                    break
                options.append(stage)
                if stage.interval.level <= target(level):
                    break
            if not options:
                break
            stages.append(min(reversed(options), key=lambda stage: stage.interval.level))
        return self._with_merged_end(stages)

    def _with_merged_end(self, stages: list[Stage]) -> list[Stage]:
        """The horizon may cut the last interval too short to improve anything."""
        if len(stages) < 2 or not self._complete(stages):
            return stages
        head, delta = stages[:-2], stages[-2].interval.delta
        merged = self.solver.solve(
            head[-1].j if head else 0, stages[-1].j, self._level(head), delta
        )
        return min(stages, [*head, merged], key=self._score) if merged else stages

    def _polynomial(self) -> list[Stage]:
        """The plan needs its goal epsilon: try some around what halving reaches."""

        def aimed_at(epsilon: float) -> list[Stage]:
            return self._follow(lambda a: epsilon / 4 * (4 * a / epsilon) ** 0.75)

        halved = self._level(self._follow(lambda level: level / 2))
        return min((aimed_at(halved * factor) for factor in (0.25, 0.5, 1)), key=self._score)

    def _level(self, stages: list[Stage]) -> float:
        return stages[-1].interval.level if stages else self.start

    def _complete(self, stages: list[Stage]) -> bool:
        return bool(stages) and stages[-1].j == len(self.solver.blocks)

    def _score(self, stages: list[Stage]) -> float:
        if not self._complete(stages):
            return math.inf
        ceilings = np.concatenate([stage.ceilings for stage in stages])
        return score(self.solver.blocks.steps, ceilings, self._level(stages), self.event)

    def _obstacle(self, stages: list[Stage]) -> str:
        blocks, level = self.solver.blocks, self._level(stages)
        i = stages[-1].j if stages else 0
        step, limit = blocks.steps[i], blocks.limit[i]
        if level > limit:
            return f"X <= {level:.4g} at step {step} is past the profile's limit {limit:.4g}"
        if not np.all(np.isfinite(blocks.moments(i, i + 1, np.array([level])))):
            return f"the profile is not finite just after step {step}, at Lambda = {level:.4g}"
        advice = "; if X has a bound that holds on every path, give it as `sure`"
        return (
            f"the pull-out condition fails after step {step}: from X <= {level:.4g}, the deviation "
            "outgrows every threshold at which the profile holds"
        ) + (advice if blocks.lacks_sure and "limit" not in blocks.formulas else "")
