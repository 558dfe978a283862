"""The simulated instances of a bound, and their steps under the names of a model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, product
from typing import Any

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.members import some_members
from tailaudit.checks.bounds.range_ends import stretches
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.proved.model import Model, Values
from tailaudit.checks.proved.vocabulary import BEFORE, NOW, START, Vocabulary, stem, typed
from tailaudit.simulation.dynamic import Dynamic, State
from tailaudit.simulation.one_run import CompiledDynamic, starting_values
from tailaudit.simulation.streams import Streams

#: By a model's names, arrays with the axes (run, row, column).
Step = dict[str, np.ndarray]
_RANKS = {"number": 0, "vector": 1, "row": 1, "matrix": 2}
_MOST_CORNERS = 16
# For one run of an experiment, whose own runs may take hours.
_MOST_STEPS, _MOST_NANOSECONDS = 4096, 2e7


@dataclass(frozen=True)
class Subject:
    """One instance. `constants` are the values with which its bound is evaluated."""

    model: Model
    label: str
    build: Callable[[], Dynamic]
    constants: Callable[[], Values]
    horizon: int
    rising: Mapping[str, str] = field(default_factory=dict)
    experiment: tuple[str, int, float] | None = None

    @cached_property
    def dynamic(self) -> Dynamic:
        return self.build()

    @cached_property
    def names(self) -> Vocabulary:
        return self.model.vocabulary()

    @cached_property
    def start(self) -> Step | None:
        """The fixed names, or None if the model leaves this instance out."""
        if (shown := self._shown(self.dynamic.init(1))) is None:
            return None
        found = {**shown, **{name + START: value for name, value in shown.items()}}
        return self._arrays(found | self._constants, self.names.is_fixed)

    def take_step(self, state: State, streams: Streams, t: int) -> Step:
        """Take step t in place. The model's draws come from a copy of the same streams."""
        assert self.start is not None
        before = {name: array.copy() for name, array in state.items()}
        found = {name + BEFORE: value for name, value in (self._shown(before) or {}).items()}
        draws, copy = self.model.draws, Streams(streams.state.copy())
        drawn = draws(self.dynamic, before, copy, t) if draws else {}
        self.dynamic.advance(state, streams, t - 1, t)
        after = self._shown(state) or {}
        found |= {**after, **{name + NOW: value for name, value in after.items()}, **drawn}
        values = self.start | self._arrays(found | self._constants | {"t": t})
        if lacking := sorted(self.names.kinds.keys() - {*self.names.definitions, *values}):
            raise InputError(
                f"the model names {typed(lacking[0])}, which the simulation does not show; keep "
                f"{stem(lacking[0])} in the state, or give the model draws= or reads="
            )
        return values

    @cached_property
    def _constants(self) -> dict[str, Any]:
        return {name: x for name, x in self.constants().items() if name not in self.rising}

    def _shown(self, state: State) -> dict[str, Any] | None:
        """What is observed comes last, since a bound is about that."""
        if (own := self.model.reads(self.dynamic, state) if self.model.reads else {}) is None:
            return None
        observed = self.dynamic.observe(state)
        rising = {name: observed[quantity] for name, quantity in self.rising.items()}
        return {**_by_name(self.dynamic, state), **own, **observed, **rising}

    def _arrays(self, found: Values, is_wanted: Callable[[str], bool] = bool) -> Step:
        arrays = {}
        # A formula of the state was compared after the last step, and may have no value at t = 0.
        formulas = [stem(name) for name in self.names.definitions if name.endswith(BEFORE)]
        wanted = self.names.kinds.keys() - {name + s for name in formulas for s in (BEFORE, START)}
        for name in filter(is_wanted, sorted(found.keys() & wanted)):
            array, shape = np.array(found[name]), self.names.kinds[name].shape
            if array.dtype.kind not in "biuf" or not 0 <= array.ndim - _RANKS[shape] <= 1:
                raise InputError(f"{stem(name)} is a {shape} in the model, and not in the runs")
            array = np.moveaxis(array, -1, 0) if array.ndim > _RANKS[shape] else array[None]
            arrays[name] = array.reshape(*array.shape, *[1] * (2 - _RANKS[shape]))
        return arrays


def _by_name(dynamic: Dynamic, state: State) -> State:
    """A compiled dynamic keeps all the entries of its `start` in one array."""
    if not isinstance(dynamic, CompiledDynamic):
        return state
    start = starting_values(dynamic)
    parts = np.split(state["numbers"], np.cumsum([value.size for value in start.values()]))
    return {name: x.reshape(*start[name].shape, -1) for name, x in zip(start, parts, strict=False)}


def subjects(model: Model, bound: StudyBound, settings: Settings) -> Iterator[Subject]:
    """Each experiment, or each listed instance with the ends of the ranges and a point between."""
    study, is_tuned = bound.study, model.mentions("delta")
    for runs in study.experiments(settings) if study.experiments else ():
        deltas = list(runs.deltas or study.deltas)[: None if is_tuned else 1]
        for delta in deltas * (not runs.is_control):
            given = {"T": runs.horizon, "delta": delta}
            constants = partial(lambda own, more: {**own(), **more}, runs.constants, given)
            steps = min(runs.horizon, _MOST_STEPS, 1 + int(_MOST_NANOSECONDS / runs.step_cost))
            yield Subject(
                model,
                runs.label or runs.name,
                runs.build,
                constants,
                steps,
                runs.rising,
                (runs.name, runs.horizon, delta * is_tuned),
            )
    if study.experiments:
        return
    family = bound.family
    has_horizon = "T" in family.tuned_to | family.assumed_names or model.mentions("T")
    horizons = study.horizons[::-1][: None if has_horizon else 1]
    is_tuned |= "delta" in family.tuned_to | family.assumed_names or isinstance(study.horizon, str)
    for T, delta in product(horizons, bound.deltas(settings)[: None if is_tuned else 1]):
        for inner in some_members(bound.file, T, delta):
            corners = islice(product(*family.ranges.values()), _MOST_CORNERS)
            ends = [dict(zip(family.ranges, corner, strict=True)) for corner in corners]
            ends += [{name: end} for name, *both in stretches(family, inner) for end in both]
            middle = {name: (3 * low + 4 * high) / 7 for name, (low, high) in family.ranges.items()}
            ends.append(middle | {name: round(middle[name]) for name in family.whole})
            members = (family.member({**inner.parameters, **own}, T, delta) for own in [{}, *ends])
            distinct = {family.name_of(member): member for member in filter(family.admits, members)}
            for label, member in distinct.items():
                build = partial(family.build, member)
                yield Subject(model, label or "the dynamic", build, member.values.copy, member.T)
