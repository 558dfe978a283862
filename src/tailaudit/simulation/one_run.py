"""A dynamic whose step is written for one run, in plain Python, and compiled."""

import inspect
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.simulation.streams import Streams

# What each class's step reaches. New runs look again, since a helper or a global may have changed.
_reached: dict[type, Any] = {}


class CompiledDynamic(Dynamic):
    """A dynamic that Numba compiles. Write `start` and `step` for one run, and name in `observed`
    the numbers that claims may use.

    The numbers and arrays on `self` are parameters: other values need no new compilation.
    """

    observed: Sequence[str] = ("X",)
    batch_size = 4096
    step_overhead = 4

    def __init_subclass__(cls) -> None:
        own = {*vars(cls), *inspect.get_annotations(cls)}
        if taken := sorted(own & {"init", "advance", "observe", "size"}):
            raise InputError(
                f"a CompiledDynamic cannot define `{taken[0]}`, which the engine uses; it needs "
                "only `start`, `step` and `observed`"
            )

    @abstractmethod
    def start(self) -> Mapping[str, Any]:
        """One run's numbers and arrays at t = 0, by name. All of them are kept as floats."""

    @abstractmethod
    def step(self, state: Any, draw: Any, t: float) -> None:
        """Take step t in place, as in `state.w += draw.normal() / t`.

        `draw` has `uniform()`, `normal()`, `integers(n)`, `sign()` and `signs(k)`, which give this
        run's share of what `Streams` gives.
        """

    def init(self, runs: int) -> State:
        _reached.pop(type(self), None)
        numbers = np.concatenate([value.ravel() for value in starting_values(self).values()])
        return {"numbers": np.repeat(numbers[:, None], runs, axis=1)}

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        # Numba is slow to import.
        from tailaudit.simulation.one_run_code import StepCode
        from tailaudit.simulation.one_run_loop import take_steps

        code = _reached[type(self)] = _reached.get(type(self)) or StepCode(type(self))
        start = starting_values(self)
        rows = self._rows(start)
        places = tuple(rows.values())
        peaks = take_steps(self, code, start, places, state["numbers"], streams, t0, t1)
        return dict(zip(rows, peaks, strict=True))

    def observe(self, state: State) -> Observed:
        rows = self._rows(starting_values(self))
        return {name: state["numbers"][row].copy() for name, row in rows.items()}

    def _rows(self, start: dict[str, np.ndarray]) -> dict[str, int]:
        """Where each observed number lies among a run's numbers."""
        firsts = dict(zip(start, np.cumsum([0, *(v.size for v in start.values())]), strict=False))
        names = [self.observed] if isinstance(self.observed, str) else self.observed
        if not names:
            raise InputError('`observed` must name a number of the state, as in ("X",)')
        for name in names:
            if name not in start or start[name].ndim:
                raise InputError(
                    f"`observed` names {name!r}, so `start` must give a single number of that name"
                )
        return {name: int(firsts[name]) for name in names}


def starting_values(dynamic: CompiledDynamic) -> dict[str, np.ndarray]:
    given = dynamic.start()
    if not isinstance(given, Mapping) or not given:
        raise InputError('start must return a dict of numbers and arrays, such as {"X": 0.0}')
    values = {name: np.asarray(value) for name, value in given.items()}
    for name, value in values.items():
        if not str(name).isidentifier() or value.dtype.kind not in "biuf":
            raise InputError(
                f"start gives {name!r}: {given[name]!r}; each entry needs a name such as w, and a "
                "real number or an array of them"
            )
    return {name: value.astype(float) for name, value in values.items()}
