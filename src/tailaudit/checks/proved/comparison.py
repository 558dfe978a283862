"""Hold simulated steps against each line of the model from which a proof starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from tailaudit.audit.claim import Context
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.subjects import Step, Subject, subjects
from tailaudit.checks.proved.vocabulary import NOW, Vocabulary, kind_conditions, read
from tailaudit.lemmas.problem import CHANCES
from tailaudit.lemmas.search.floats import OPERATIONS, Batch, node
from tailaudit.simulation.dynamic import State, take_runs
from tailaudit.simulation.streams import Streams

_RUNS = 8
# The instances share so many first steps, which are all compared. Later ones are thinned out.
_FIRST_STEPS, _LEAST_FIRST_STEPS = 1024, 32
_MOST_ENTRIES = 2**16
# Means are tested from the states before these steps and the last. One that is off by more than
# the first number of standard errors is tested again, on more draws, against the second.
_MEANS_AT, _BATCHES, _SUSPECT, _SURE, _MORE_DRAWS = (1, 2, 16), 64, 4, 7, 16


class _MismatchError(Exception):
    """The simulation breaks a line."""


@dataclass
class Agreement:
    """How many `instances` and `steps` agree with the model, or else the first `mismatch`."""

    instances: int = 0
    steps: int = 0
    last_step: int = 0
    mismatch: str = ""


def compare(model: Model, bound: StudyBound, context: Context) -> Agreement:
    """This is a test. It ties the proof to the code, and proves nothing about the code."""
    found = Agreement()
    listed = list(subjects(model, bound, context.settings))
    compared = [each for each in listed if each.start is not None]
    # A paper's experiments are examples of its setting, but a family is what its claim is about.
    if not compared or (len(compared) < len(listed) and not bound.study.experiments):
        return Agreement(mismatch="the model's reads= returns None for an instance of the claim")
    for subject in compared:
        share = 0 if bound.study.experiments else _FIRST_STEPS // len(compared)
        first = max(_LEAST_FIRST_STEPS, share)
        try:
            _require_observed(subject, bound)
            # A claim and its repair mostly share their experiments.
            key = (id(model), subject.experiment) if subject.experiment else object()
            if key not in context.memo:
                context.memo[key] = _walk(subject, first, context.settings.seed)
            found.steps += context.memo[key]
        except _MismatchError as error:
            return Agreement(mismatch=f"on {subject.label}, {error}")
        found.instances += 1
        found.last_step = max(found.last_step, subject.horizon)
    return found


def _require_observed(subject: Subject, bound: StudyBound) -> None:
    """A name must mean in the model what it means in the bound."""
    observed = {*subject.dynamic.observe(subject.dynamic.init(1)), *subject.rising}
    for name in sorted({bound.bound.quantity, *bound.names} - observed):
        if name + NOW in subject.names.kinds:
            raise _MismatchError(f"`{name}` is part of the model's state, and is not observed")


def _walk(subject: Subject, first: int, seed: int) -> int:
    """Follow a few runs to the horizon, and return how many of their steps were compared."""
    dynamic, T = subject.dynamic, subject.horizon
    later = np.geomspace(min(first, T), T, 4 * int(T / first).bit_length() + 1).round()
    times = sorted({*range(1, min(first, T) + 1), *map(int, later)})
    state, streams = dynamic.init(_RUNS), Streams.for_runs(seed, "comparison", 0, _RUNS)
    steps: list[Step] = []
    for done, t in zip([0, *times], times, strict=False):
        if t - 1 > done:
            dynamic.advance(state, streams, done, t - 1)
        before = take_runs(state, np.array([t % _RUNS]))
        steps.append(subject.take_step(state, streams, t))
        has_means = t in (*_MEANS_AT, T)
        if has_means or len(steps) * max(x.size for x in steps[0].values()) > _MOST_ENTRIES:
            _require_each(subject, steps)
            size, steps = max(x[0].size for x in steps[0].values()), []
        if has_means:
            _require_means(subject, before, t, size, seed)
    return _RUNS * len(times)


def _lines(names: Vocabulary, step: Step, has_mean: bool) -> Iterator[str]:
    """The hypotheses, and that each value which the simulation shows is the one defined."""
    lines = [f"{name} == {own}" for name, own in names.definitions.items() if name in step]
    for name in sorted(step):
        lines += kind_conditions(name, names.kinds[name])
    lines += [x for part in names.hypotheses.values() for x in part if not names.is_about_range(x)]
    return (line for line in lines if names.has_mean(line, step) == has_mean)


def _require_each(subject: Subject, steps: Sequence[Step]) -> None:
    """The lines that hold at every outcome."""
    values = {name: np.stack([step[name] for step in steps], axis=1) for name in steps[0]}
    for name, fixed in (subject.start or {}).items():
        if (values[name] != fixed).any():
            raise _MismatchError(f"`{name}` changes during a run, so it is no parameter")
    for line in _lines(subject.names, steps[0], has_mean=False):
        for _, is_broken in _sides(subject.names, line, values):
            if is_broken.any():
                t = values["t"][0, is_broken.any(axis=(0, 2, 3)).argmax()].item()
                raise _MismatchError(f"`{line}` fails at step {t:,}")


def _require_means(subject: Subject, state: State, t: int, size: int, seed: int) -> None:
    """The lines about means, on many next steps from this state."""
    affordable = 2e7 / max(subject.dynamic.step_overhead, 1)
    draws = int(max(4 * _BATCHES, min(_MOST_ENTRIES / size, affordable)))
    names = subject.names
    doubt = next(_lines(names, subject.start or {}, has_mean=True), "")
    for count, limit in ((draws, _SUSPECT), (_MORE_DRAWS * draws, _SURE)):
        if doubt:
            streams = Streams.for_runs(seed, f"comparison {count}", 0, count)
            step = subject.take_step(take_runs(state, np.zeros(count, int)), streams, t)
            doubt = next(_doubts(names, step, limit), "")
    if doubt:
        raise _MismatchError(f"in {count:,} draws of step {t:,} from one state, {doubt}")


def _doubts(names: Vocabulary, step: Step, limit: float) -> Iterator[str]:
    """A mean is given all that is known beforehand, such as a chosen arm, so draws are grouped."""
    known = [n for n in sorted(step.keys() - names.definitions.keys()) if not names.is_random(n)]
    known = [name for name in known if np.ptp(step[name].astype(float), axis=0).any()]
    groups = np.zeros(max(map(len, step.values())), int)
    if known:
        rows = np.hstack([step[name].reshape(len(groups), -1) for name in known])
        groups = np.unique(rows, axis=0, return_inverse=True)[1].ravel()
    advice = f"; `{known[0]}` differs between the draws, so it may be random" if known else ""
    if np.bincount(groups).min() < _BATCHES:
        yield f"too few draws are alike to test a mean{advice}"
    for group in range(groups.max() + 1):
        chosen = np.flatnonzero(groups == group)
        chosen = chosen[len(chosen) % _BATCHES :]
        alike = {name: x[chosen] if len(x) > 1 else x for name, x in step.items()}
        for line in _lines(names, step, has_mean=True):
            if _is_off(names, line, alike, limit):
                yield f"`{line}` fails{advice}"


def _is_off(names: Vocabulary, line: str, step: Step, limit: float) -> bool:
    """Whether the draws break the line by so many standard errors, which batches estimate."""
    whole = {name: x[:, None] for name, x in step.items()}
    parts = {n: x.reshape(-1, min(len(x), _BATCHES), *x.shape[1:]) for n, x in step.items()}
    pairs = zip(_sides(names, line, whole), _sides(names, line, parts), strict=True)
    for (gap, is_broken), (gaps, _) in pairs:
        if len(gap) > 1:  # It also names the outcome, so each draw's own is held against all.
            gaps = gaps.reshape(-1, 1, *gap.shape[2:])
        error = np.sqrt(np.nan_to_num((gaps - gap) ** 2).mean(axis=(0, 1)) / _BATCHES)
        if (is_broken & ~(abs(gap) <= limit * error)).any():
            return True
    return False


def _sides(names: Vocabulary, line: str, values: Step) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each comparison, its left side less its right, and where rounding cannot excuse that.

    The axes are (outcome, point, row, column). A second copy of the values is changed in a late
    digit, and how far that moves a side tells how far rounding may.
    """
    outcomes = max(map(len, values.values()))
    is_coarse = any(x.dtype.kind == "f" and x.itemsize < 8 for x in values.values())

    def named(name: str, _: int) -> np.ndarray:
        if name == CHANCES:
            return np.full((outcomes, 1, 1, 1, 1), 1 / outcomes)
        change = (1e-6 if is_coarse else 1e-10) * (1 + crc32(name.encode()) / 2**30)
        return np.stack([values[name], values[name] * (1 + change * (name != "t"))], axis=1)

    scope, parsed = names.scope(line, values), read(line)
    batch = Batch(named, 0, max(x.shape[2] for x in values.values()))
    for sign, *sides in parsed.comparisons(parsed.tree):
        (left, one), (right, other) = map(scope.shaped, sides)
        gap = batch.value(node(left), {}) - batch.value(node(right), {})
        gap = -gap if ">" in sign else gap
        if "matrix" in (one, other) and sign not in ("==", "!="):
            gap = OPERATIONS["top"](gap)
        gap = np.broadcast_to(gap, (len(gap), 2, *gap.shape[2:]))
        moved = np.nan_to_num(abs(gap[:, 1] - gap[:, 0])).max(axis=(0, 2, 3), keepdims=True)
        gap, rounding = gap[:, 0], 100 * moved + 1e-12 * abs(batch.value(node(left), {})[:, 0])
        holds = {"==": abs(gap) <= rounding, "!=": gap != 0, "<": gap < 0, ">": gap < 0}
        yield gap, ~holds.get(sign, gap <= rounding.max(axis=(2, 3), keepdims=True))
