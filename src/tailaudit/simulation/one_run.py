"""A dynamic whose step is written for one run, in plain Python, and compiled."""

import inspect
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import accumulate
from typing import Any, Self

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.simulation.functions import FUNCTIONS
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
    __shares = FUNCTIONS["flat"]  # Python mangles the name, which keeps it from a user's own.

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

        `draw` has `uniform()`, `normal()`, `integers(n)`, `sign()`, `signs(k)` and
        `bounded(size, variance=None)`, which give this run's share of what `Streams` gives.
        `draw.gradient(x, mu, L)` is the gradient at x, entry by entry, of any mu-strongly convex,
        L-smooth function that is least at 0. A study tries several, and each run keeps one.
        """

    def on_function(self, name: str) -> Self:
        """A shallow copy in which `draw.gradient` is that of this function, in place of "flat"."""
        if name not in FUNCTIONS:
            raise InputError(f"there is no function {name!r}; choose from {', '.join(FUNCTIONS)}")
        other = copy(self)
        vars(other)["_CompiledDynamic__shares"] = FUNCTIONS[name]  # It may be frozen.
        return other

    def init(self, runs: int) -> State:
        _reached.pop(type(self), None)
        numbers = np.concatenate([value.ravel() for value in starting_values(self).values()])
        return {"numbers": np.repeat(numbers[:, None], runs, axis=1)}

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        """An adversary may set `state["noise"]`, a number in [-1, 1] or NaN for each run.

        Each step's first `draw.bounded` then gives that multiple of its size, whatever its
        variance, and still uses up its word. Later calls, and runs with NaN, take the widest law.
        """
        names = [self.observed] if isinstance(self.observed, str) else list(self.observed)
        return dict(zip(names, self.__steps(state, streams, t0, t1, names), strict=True))

    def advance_until(
        self, state: State, streams: Streams, t0: int, t1: int, quantity: str, stop: str
    ) -> np.ndarray:
        """As `advance`, but a run stays where the observed `stop` is first positive.

        Returns two rows: 1 if the quantity rose to a whole number at every step but the first, and
        did not fall at the stop; and the step of the stop, or 0.
        """
        return self.__steps(state, streams, t0, t1, [quantity, stop], stops=True)

    def __steps(
        self,
        state: State,
        streams: Streams,
        t0: int,
        t1: int,
        names: Sequence[str],
        stops: bool = False,
    ) -> np.ndarray:
        # Numba is slow to import.
        from tailaudit.simulation.one_run_code import StepCode
        from tailaudit.simulation.one_run_loop import take_steps

        code = _reached[type(self)] = _reached.get(type(self)) or StepCode(type(self))
        start = starting_values(self)
        places = tuple(map(self._rows(start).__getitem__, names))
        numbers, noise = state["numbers"], state.get("noise")
        if noise is not None and (noise.shape != numbers.shape[1:] or (abs(noise) > 1).any()):
            raise InputError('state["noise"] must hold one number in [-1, 1] for each run')
        given = self, code, start, places, numbers, streams, t0, t1
        return take_steps(*given, self.__shares, noise, stops)

    def observe(self, state: State) -> Observed:
        rows = self._rows(starting_values(self))
        return {name: state["numbers"][row].copy() for name, row in rows.items()}

    def _rows(self, start: dict[str, np.ndarray]) -> dict[str, int]:
        """Where each observed number lies among a run's numbers."""
        firsts = dict(zip(start, accumulate([0, *(v.size for v in start.values())]), strict=False))
        names = [self.observed] if isinstance(self.observed, str) else self.observed
        if not names:
            raise InputError('`observed` must name a number of the state, as in ("X",)')
        for name in names:
            if name not in start or start[name].ndim:
                raise InputError(
                    f"`observed` names {name!r}, so `start` must give a single number of that name"
                )
        return {name: firsts[name] for name in names}


def draws_used(dynamic: Dynamic | type) -> set[str]:
    """Which of "bounded" and "gradient" a compiled step calls on its `draw`, in any branch.

    Its class will do. Where `draw` cannot be followed, as into a tuple, any mention counts.
    """
    owner = dynamic if isinstance(dynamic, type) else type(dynamic)
    if not issubclass(owner, CompiledDynamic):
        return set()
    from tailaudit.simulation.one_run_calls import called_on_draw  # Numba is slow to import.

    return called_on_draw(owner, {"bounded", "gradient"})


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
