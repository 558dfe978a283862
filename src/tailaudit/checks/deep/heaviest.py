"""Choose the instance of a family on which to force a draw.

The hardest instance at sampled deltas may have the lightest tail, so it cannot stand for the rest.
"""

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.members import some_members
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.forced import broad_forcing

# For each combination of listed values. The corners of the ranges come first.
_CANDIDATES = 8
_RUNS = 512


def candidates(bound: StudyBound, hardest: Member, most: int = _CANDIDATES) -> list[Member]:
    """`hardest`, and a few others with its steps and its delta."""
    others = some_members(bound.file, hardest.T, hardest.delta, most=min(most, _CANDIDATES))
    steps = bound.first_step(hardest), hardest.T
    others = [member for member in others if (bound.first_step(member), member.T) == steps]
    return [hardest, *(member for member in others if member.parameters != hardest.parameters)]


def heaviest(bound: StudyBound, hardest: Member, step: int, seed: int) -> Member:
    """Of the `candidates`, the one that seems to need the most in the event that ends at `step`."""
    if len(members := candidates(bound, hardest)) == 1:
        return hardest
    return max(members, key=lambda member: _needed(bound, member, step, seed))


def _needed(bound: StudyBound, member: Member, step: int, seed: int) -> float:
    """Roughly the constant that is crossed with chance delta. No verdict rests on it."""
    dynamic, first = bound.dynamic(member), bound.first_step(member)
    first = first if bound.is_at_once else step
    needed, t = np.full(_RUNS, -np.inf), 0
    try:
        if not (forcing := broad_forcing(dynamic, step, member.delta)):
            return -np.inf
        runs = forcing.runs(_RUNS, seed=seed, name=f"study.{bound.file.name} heaviest")
        state = dynamic.init(_RUNS)
        for end in (end for end in checkpoints(step).tolist() if end >= first):
            dynamic.advance(state, runs.streams, t, end)
            t = end
            now = bound.needed_at(member, t, dynamic.observe(state), bound.constant or 1)
            needed = np.fmax(needed, now)
    except InputError:
        return np.inf  # So that the test proper meets the error too, and reports it.
    order = np.argsort(-needed)
    beyond = np.cumsum(runs.weight[order]) / _RUNS
    return float(needed[order[min(int(np.searchsorted(beyond, member.delta)), _RUNS - 1)]])
