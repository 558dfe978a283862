"""A user's dynamic, held to the engine's contract."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.family import Member
from tailaudit.audit.study import StudyFile
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import (
    MIXED,
    Dynamic,
    Observed,
    State,
    SteppedDynamic,
    agree,
    checked,
    checked_step,
)
from tailaudit.simulation.one_run import CompiledDynamic
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.streams import Streams
from tailaudit.tails.limits import ROUNDING

_NANOSECONDS_A_STEP = 50
_TRIAL_STEPS = 50
_TRIAL_RUNS = 11
# So many steps in a row are checked for mixing the runs, which takes about two seconds.
_CLOSE_CHECKS = 20_000


@dataclass
class Guarded(Dynamic):
    """Its fields alone go into an experiment's fingerprint; the user's objects may hold anything.

    It is the study's dynamic, or the `member` of its family. The bounded `quantity` is observed as
    "X", and each of `others` as "path NAME". A control `may_diverge` and exceed what holds
    surely, and so may runs that are made up. Only runs that decide a verdict need close checks.
    """

    path: Path
    fingerprint: str
    is_control: bool

    def __init__(
        self,
        file: StudyFile,
        is_control: bool = False,
        member: Member | None = None,
        quantity: str = "X",
        others: Sequence[str] = (),
        *,
        may_diverge: bool = False,
        is_checked: bool = True,
    ) -> None:
        self.path, self.fingerprint, self.is_control = file.path, file.dynamics, is_control
        study, family = file.study, file.study.family(is_control)
        member = member or Member({}, study.horizons[-1], max(study.deltas))
        self._quantity, self._others = quantity, others
        self._may_diverge = may_diverge or is_control
        self._blaming = partial(blaming, file.path, family.name_of(member))
        self._sure_at = study.sure_curve("" if is_control else quantity, member)
        with self._blaming():
            self._dynamic = family.build(member)
        self.batch_size = self._dynamic.batch_size
        self.step_overhead = self._dynamic.step_overhead
        self.is_numpy = isinstance(self._dynamic, SteppedDynamic)
        # A compiled step is written for one run, and so cannot mix them.
        self._close_checks = _CLOSE_CHECKS * (
            is_checked and not isinstance(self._dynamic, CompiledDynamic)
        )

    @property
    def step_cost(self) -> float:
        """Rough nanoseconds for a step of one run."""
        return _NANOSECONDS_A_STEP + self.size()[0]

    def init(self, runs: int) -> State:
        with self._blaming():
            state = self._dynamic.init(runs)
            if not isinstance(state, dict) or not state:
                raise InputError('init must return a dict of arrays, such as {"w": np.zeros(runs)}')
            _require_runs_last(state, runs, "init")
            return state

    def exact_law(self) -> Any:
        with self._blaming():
            return self._dynamic.exact_law() if self._quantity == "X" else None

    def observe(self, state: State) -> Observed:
        with self._blaming():
            observed = self._dynamic.observe(state)
            path = {
                f"path {name}": _value(observed, name, state, "observe") for name in self._others
            }
            return {"X": _value(observed, self._quantity, state, "observe"), **path}

    def observed_names(self) -> list[str]:
        """All that the user's dynamic observes."""
        state = self.init(1)
        with self._blaming():
            observed = self._dynamic.observe(state)
            _value(observed, self._quantity, state, "observe")
            return [name for name in observed if isinstance(name, str)]

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        with self._blaming():
            if not isinstance(self._dynamic, SteppedDynamic):
                peak = self._own_loop(state, streams, t0, t1)
                sure = self._sure_at(np.arange(t0 + 1.0, t1 + 1)).max()
                self._require_possible(peak, sure, f"by step {t1}")
                return {"X": peak}
            runs = streams.state.shape[-1]
            peak = np.full(runs, -np.inf)
            for t, sure in enumerate(self._sure_at(np.arange(t0 + 1.0, t1 + 1)), t0 + 1):
                self._close_checks -= 1
                returned = checked_step(self._dynamic, state, streams, t, self._close_checks > 0)
                if returned is not None and returned is not state:
                    raise InputError("step must change `state` in place and return nothing")
                _require_runs_last(state, runs, f"step {t}")
                value = _value(self._dynamic.observe(state), self._quantity, state, "observe")
                self._require_possible(value, sure, f"at step {t}")
                np.maximum(peak, value, out=peak)
            return {"X": peak}

    def advance_until(
        self, state: State, streams: Streams, t0: int, t1: int, stop: str
    ) -> np.ndarray | None:
        """As a `CompiledDynamic`'s. For any other it takes no step, and gives None."""
        if not isinstance(self._dynamic, CompiledDynamic):
            return None
        with self._blaming():
            return self._dynamic.advance_until(state, streams, t0, t1, self._quantity, stop)

    def _own_loop(self, state: State, streams: Streams, t0: int, t1: int) -> np.ndarray:
        """Its first steps are checked apart, since rounding might grow over many."""

        def peak(t0: int, t1: int, state: State, streams: Streams) -> np.ndarray:
            peaks = self._dynamic.advance(state, streams, t0, t1)
            return _value(peaks, self._quantity, state, "advance")

        if self._close_checks <= 0:
            return peak(t0, t1, state, streams)
        self._close_checks -= 1
        end = min(t1, t0 + _TRIAL_STEPS)
        first = checked(self._dynamic, partial(peak, t0, end), state, streams, end)
        return first if end == t1 else np.maximum(first, peak(end, t1, state, streams))

    def _require_possible(self, value: np.ndarray, sure: float, when: str) -> None:
        if self._may_diverge:
            return
        if not np.isfinite(value).all():
            kind = "NaN" if np.isnan(value).any() else "infinite"
            raise InputError(
                f"{self._quantity} is {kind} {when}; look for a division by zero or an overflow"
            )
        if not value.max() <= sure + ROUNDING * abs(sure):
            raise InputError(
                f"{self._quantity} reaches {value.max():.6g} {when}, but `sure` says that it "
                f"never exceeds {sure:.6g}; correct `sure` or leave it out"
            )


def try_out(dynamic: Dynamic, horizon: int, path: Path) -> None:
    """A few steps, which find most mistakes before any job starts."""
    steps = np.arange(1, min(horizon, _TRIAL_STEPS) + 1)

    def paths(runs: range) -> np.ndarray:
        return simulate(dynamic, steps, runs, seed=0, name="trial").values["X"]

    together = paths(range(_TRIAL_RUNS))
    apart = np.concatenate([paths(range(1)), paths(range(1, _TRIAL_RUNS))])
    if not agree([(together, apart)]):
        raise InputError(f"{path}: {MIXED}")


def _require_runs_last(state: State, runs: int, after: str) -> None:
    for name, array in state.items():
        if not isinstance(array, np.ndarray) or array.shape[-1:] != (runs,):
            raise InputError(
                f"after {after}, state[{name!r}] {_described(array)}; it must be an array whose "
                f"last axis is the run, which has length {runs} here"
            )


def _value(observed: object, name: str, state: State, method: str) -> np.ndarray:
    if not isinstance(observed, Mapping) or name not in observed:
        raise InputError(f'{method} must return {{"{name}": values}}')
    value, shape = observed[name], next(iter(state.values())).shape[-1:]
    if not isinstance(value, np.ndarray) or value.shape != shape:
        raise InputError(
            f"{name} from {method} {_described(value)}; it must have shape {shape}, one number "
            "per run"
        )
    return value.astype(float, casting="same_kind")


def _described(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}"
    return f"is a {type(value).__name__}"
