"""Small dynamics whose laws are known, and a short way to judge one bound on them."""

from dataclasses import dataclass

import numpy as np
from judging import results_of

from tailaudit import CompiledDynamic, SteppedDynamic, Study


@dataclass
class Walk(SteppedDynamic):
    """Up with chance p, and else down. It is done at a distance of `edge`."""

    p: float = 0.5
    edge: float = np.inf

    def init(self, runs):
        return {"S": np.zeros(runs), "steps": np.zeros(runs)}

    def step(self, state, streams, t):
        state["S"] += 2.0 * (streams.uniform() < self.p) - 1
        state["steps"] += 1

    def observe(self, state):
        S = state["S"]
        return {"X": S, "wrong": S < 0, "done": abs(S) >= self.edge, "steps": state["steps"]}


@dataclass
class CompiledWalk(CompiledDynamic):
    p: float = 0.5
    edge: float = np.inf
    observed = ("X", "wrong", "done", "steps")

    def start(self):
        return dict.fromkeys(self.observed, 0)

    def step(self, state, draw, t):
        state.X += 2.0 * (draw.uniform() < self.p) - 1
        state.wrong, state.done, state.steps = state.X < 0, abs(state.X) >= self.edge, t


@dataclass
class Fresh(SteppedDynamic):
    """A new uniform number at each step, times `scale`, plus `shift`."""

    scale: float = 1
    shift: float = 0

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = self.scale * streams.uniform() + self.shift

    def observe(self, state):
        return state


def judged(bound, dynamic, horizon, config=None, **fields):
    """The result of a study with this one claim, at delta = 0.1 and with no deep deltas."""
    fields = {"deltas": [0.1], "deep_deltas": []} | fields
    study = Study(dynamic=dynamic, horizon=horizon, claims={"a": bound}, **fields)
    return results_of(study, **{"delta": 0.5} | (config or {}))["a"]


def sampled(result):
    """Its sampled tests, without the controls."""
    evidence = result.printed.evidence
    return [item for item in evidence if item.kind in ("tail", "mean") and not item.is_control]
