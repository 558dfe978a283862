"""Hold what some runs of an instance observe against a study's bound."""

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.audit.study import Edge
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.stopped import COUNTS, STOPPED_AT
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.simulation.dynamic import Observed
from tailaudit.tails.crossings import FEWEST_COUNTED
from tailaudit.tails.limits import ROUNDING
from tailaudit.tails.tally import Held

_WITHOUT_EDGES: dict[Edge, float] = {"sure": np.inf, "least": 0}


def hold(
    bound: StudyBound, member: Member, t: np.ndarray, observed: Observed, is_control: bool = False
) -> Held:
    """`observed` is `[run, step]`. A stopped dynamic is observed at its horizon alone."""
    if bound.stop:
        return _at_stops(bound, member, t, observed, is_control)
    sure, floor = _edges(bound, member, t, is_control)
    values = observed["X"]
    if not is_control:
        _require_within(bound, member, t, values, floor, "least")
    elif bound.event == "mean":  # Cut to the edges, it is another sabotaged dynamic.
        values = np.clip(values, floor, sure)
    parts = bound.parts(member, t, observed, is_control)
    return Held(t, values, values, *parts, sure, floor, bound.side)


def _at_stops(
    bound: StudyBound, member: Member, t: np.ndarray, observed: Observed, is_control: bool
) -> Held:
    """A run that is still going may stop with any value, unless that is a count."""
    values, has_stopped = observed["X"], observed[STOPPED_AT] > 0
    steps = np.where(has_stopped, observed[STOPPED_AT], member.T)
    least, most = (np.where(has_stopped, values, end) for end in (-np.inf, np.inf))
    if is_count(bound, member, observed):
        least = np.where(has_stopped, values, values + (bound.bound.quantity == "t"))
    sure, floor = _edges(bound, member, t if bound.event == "mean" else steps, is_control)
    if not is_control:
        _require_within(bound, member, steps, least, sure, "sure")
        _require_within(bound, member, steps, most, floor, "least")
    if bound.event == "mean":
        least, most = np.clip(least, floor, sure), np.clip(most, floor, sure)
    elif bound.has_moving_edge:  # It says nothing of a run that stops after the horizon.
        sure, floor = np.where(has_stopped, sure, np.inf), np.where(has_stopped, floor, -np.inf)
    if bound.is_fixed:
        shape, rest = bound.parts(member, t, {}, is_control)
    else:
        shape, rest = np.full((2, *values.shape), np.nan)
        own = {name: each[has_stopped] for name, each in observed.items()}
        if has_stopped.any():
            parts = bound.parts(member, steps[has_stopped], own, is_control)
            shape[has_stopped], rest[has_stopped] = parts
    return Held(t, least, most, shape, rest, sure, floor, bound.side)


def is_count(bound: StudyBound, member: Member, observed: Observed) -> bool:
    """Whether a stopped dynamic's quantity counts its steps or samples, against a fixed number."""
    is_seen = member.T >= FEWEST_COUNTED and bool(observed[COUNTS].all())
    return bound.is_fixed and (bound.bound.quantity == "t" or is_seen)


def _edges(bound: StudyBound, member: Member, t: np.ndarray, is_control: bool) -> list[np.ndarray]:
    """`sure` and `least`. A control may lack the parameters that they name."""
    found = []
    for edge, otherwise in _WITHOUT_EDGES.items():
        formula = bound.study.sure_formula(bound.bound.quantity, edge)
        is_known = not is_control or formula is None or formula.names <= {"t", *member.values}
        if is_control and edge == "sure" and not (bound.event == "mean" and bound.is_lower):
            is_known = False  # It may exceed that, as one that diverges does.
        found.append(bound.sure_curve(member, edge)(t) if is_known else np.full(t.shape, otherwise))
    return found


def _require_within(
    bound: StudyBound,
    member: Member,
    t: np.ndarray,
    values: np.ndarray,
    limit: np.ndarray,
    edge: Edge,
) -> None:
    """`Guarded` checks the rest at every step, but not in runs that may stop."""
    sign, quantity = 1 if edge == "sure" else -1, bound.bound.quantity
    if not bound.stop and limit.max() == -np.inf:
        return
    with np.errstate(invalid="ignore"):
        is_past = sign * (values - limit) > ROUNDING * np.abs(limit)
    if not (is_wrong := is_past | (np.isnan(values) & bool(bound.stop))).any():
        return
    at = np.unravel_index(is_wrong.T.argmax(), is_wrong.T.shape)[::-1]
    value, step, end = (np.broadcast_to(x, values.shape)[at] for x in (values, t, limit))
    cause = f"but `{edge}` says that it is never {'above' if sign > 0 else 'below'} {end:.6g}"
    if np.isnan(value):
        cause = "where its run stops; look for a division by zero or an overflow"
    elif bound.study.sure_formula(quantity, edge) is None:
        cause = (
            "and a bound on a mean needs a quantity that is never negative, or least= for what it "
            "never falls below"
        )
    with blaming(bound.file.path, bound.family.name_of(member)):
        raise InputError(f"{quantity} is {value:.3g} at step {step:.0f}, {cause}")
