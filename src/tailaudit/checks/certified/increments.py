"""Steps on which to test a profile: many from each of a few states, and every step of the runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tailaudit.proofs.process import Budgets, Process
from tailaudit.simulation.dynamic import Dynamic, take_runs
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.streams import Streams

DRAWS = 2048
_PATHS, _TIMES = 256, 24
# Between two times, the deep paths go on from this many of their highest.
_SURVIVORS = 16


@dataclass(frozen=True)
class Increments:
    """Moves of X from `before` to `after`, as `[draw, column]`, with the profile's t and Lambda.

    The draws of a column are independent. Its `kind` says what it is: next steps from one state;
    one step of the runs, the columns being in order; or the sum of a budget's steps up to t, on
    runs that are stopped once they pass Lambda.
    """

    kind: Literal["state", "step", "sum"]
    t: np.ndarray
    Lambda: np.ndarray
    before: np.ndarray
    after: np.ndarray

    def where(self, column: int, draw: int | None = None) -> str:
        """The place in words."""
        t = int(self.t[column])
        if self.kind == "sum":
            return f"step {t:,}, summed from the start and stopped above {self.Lambda[0, 0]:.3g},"
        if self.kind == "step" and (draw is None or not t):
            return f"step {t:,} of the runs"
        return f"step {t:,} from X = {self.before[draw if self.kind == 'step' else 0, column]:.3g}"


def from_states(
    dynamic: Dynamic, process: Process, horizon: int, seed: int, name: str
) -> Iterator[Increments]:
    """From the lowest, a middle and the highest of ordinary paths, and from the deepest path."""
    early = np.arange(1, min(horizon, process.start + 3) + 1)
    times = np.union1d(early, np.geomspace(1, horizon, _TIMES).round().astype(int)).tolist()
    # The first half are ordinary paths, and the second deep ones.
    state, streams = dynamic.init(2 * _PATHS), Streams.for_runs(seed, name, 0, 2 * _PATHS)
    peak, reached = np.array(dynamic.observe(state)["X"], float), 0
    for t in times:
        if reached < t - 1:
            peak = np.maximum(peak, dynamic.advance(state, streams, reached, t - 1)["X"])
        X, reached = np.array(dynamic.observe(state)["X"], float), t - 1
        ordinary, deep = np.argsort(X[:_PATHS]), _PATHS + np.argsort(X[_PATHS:])
        chosen = [*ordinary[[0, _PATHS // 2, -1]], deep[-1]]
        copies = take_runs(state, np.repeat(chosen, DRAWS))
        fresh = Streams.for_runs(seed, f"{name} step {t}", 0, len(chosen) * DRAWS)
        dynamic.advance(copies, fresh, t - 1, t)
        after = np.array(dynamic.observe(copies)["X"], float).reshape(-1, DRAWS).T
        Lambda = (peak if isinstance(process.profile, Budgets) else X)[None, chosen]
        yield Increments("state", np.full(len(chosen), float(t)), Lambda, X[None, chosen], after)
        kept = np.r_[np.arange(_PATHS), np.resize(deep[-_SURVIVORS:], _PATHS)]
        state, peak = take_runs(state, kept), peak[kept]


def along_runs(
    rerun: Rerun, runs: int, process: Process, horizon: int, thresholds: np.ndarray
) -> Iterator[Increments]:
    """The start and every step of the first `runs`; for budgets also the sums, at `thresholds`."""
    dynamic, is_summed = rerun.build(), isinstance(process.profile, Budgets)
    last = peak = np.full((runs, 1), float(dynamic.observe(dynamic.init(1))["X"][0]))
    yield Increments("step", np.zeros(1), last, last, last)
    sums = {Lambda: np.zeros((runs, 1)) for Lambda in thresholds.tolist() if is_summed}
    for _, t, observed in rerun.blocks(np.arange(runs), [range(1, horizon + 1)]):
        after = np.asarray(observed["X"], float)
        before, last = np.hstack([last, after[:, :-1]]), after[:, -1:]
        if is_summed:
            peak = np.maximum(peak[:, -1:], np.maximum.accumulate(before, axis=1))
        yield Increments("step", t, peak if is_summed else before, before, after)
        for Lambda, so_far in sums.items():
            moves = np.where((peak <= Lambda) & (t > process.start), after - before, 0)
            sums[Lambda] = so_far[:, -1:] + np.cumsum(moves, axis=1)
            yield Increments("sum", t, np.full((1, 1), Lambda), np.zeros((1, 1)), sums[Lambda])
