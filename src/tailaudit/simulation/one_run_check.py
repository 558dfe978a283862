"""Try a newly compiled step against plain Python, and say in one line why one does not compile."""

import copy
import re
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.one_run_code import is_users_code
from tailaudit.simulation.one_run_draws import Draw
from tailaudit.simulation.streams import Streams

_CHECKED_STEPS = 20
# What Numba says about a failure, and the same in a user's terms. The first that matches is used.
_CAUSES = {
    r"Unknown attribute '(\w+)' of type self": r"self.\1 is not a number or an array of numbers",
    r"setattr: \(self .*\)\.(\w+) =": r"self.\1 cannot change; keep what changes in the state",
    r"(self\.\w+ cannot change.*)": r"\1",
    r"setattr: \(state.*\)\.(\w+) =": r"`start` gives no \1",
    r"Unknown attribute '(\w+)' of type (state|draw)": r"\2 has no \1",
    r"Unknown attribute '(\w+)'|global name '(\w+)'": r"Numba does not support \1\2",
    r"Cannot unify .* for '([A-Za-z_]\w*)": r"\1 holds values of different kinds",
    r"(?s).*>>> (?!step\()([^\n]*)": r"Numba does not support \1",
    r"(?s).*Error: (?:Failed in[^\n]*\s*)*([^\n]*)": r"\1",
    r"(?:Failed in[^\n]*\s*)*(.*?)(?:\. Raised from|\n|$)": r"\1",
}


class _State(SimpleNamespace):
    def __getitem__(self, name: str, value: Any = None) -> NoReturn:
        raise InputError(f"in a compiled step, write state.{name} for state[{name!r}]")

    __setitem__ = __getitem__


def in_python(
    dynamic: Any, start: dict[str, np.ndarray], numbers: np.ndarray, draw: Draw, t: int
) -> Any:
    """One run's state by name after step t, from its `numbers` before it, with nothing compiled."""
    state = _State(**_named(start, numbers))
    with np.errstate(all="ignore"):
        if dynamic.step(state, draw, np.float64(t)) is not None:
            raise InputError("step must change `state` in place and return nothing")
    return state


def _named(start: dict[str, np.ndarray], numbers: np.ndarray) -> dict[str, Any]:
    ends = np.cumsum([value.size for value in start.values()])
    parts = zip(start.items(), np.split(numbers.copy(), ends[:-1]), strict=True)
    return {name: part.reshape(value.shape)[()] for (name, value), part in parts}


def check_against_python(
    dynamic: Any,
    start: dict[str, np.ndarray],
    shares: tuple[float, float],
    advance: Callable[..., Any],
) -> None:
    """Take some steps both ways. Python explains a mistake best, and defines what is meant."""
    numbers, streams = dynamic.init(1)["numbers"], Streams.for_runs(0, "check", 0, 1)
    for t in range(1, _CHECKED_STEPS + 1):
        draw = Draw(Streams(streams.state.copy()), shares)
        state = in_python(copy.deepcopy(dynamic), start, numbers[:, 0], draw, t)
        for name, value in vars(state).items():
            if name not in start or np.shape(value) != start[name].shape:
                raise InputError(
                    f"step {t} gives state.{name} the shape {np.shape(value)}; `start` must give "
                    f"{name!r} too, with the same shape"
                )
        try:
            advance(numbers, streams, t - 1, t)
        except InputError:
            raise
        except Exception as error:  # Numba raises errors of many kinds.
            raise InputError(_complaint(error)) from None
        for name, value in _named(start, numbers[:, 0]).items():
            if not np.allclose(value, getattr(state, name), rtol=1e-6, atol=1e-9, equal_nan=True):
                raise InputError(
                    f"at step {t}, state.{name} differs between the compiled step and Python; "
                    "take all noise from `draw`, copy an array of the state that you keep while "
                    "assigning to it, and give helpers no signature and no cache"
                )


def _complaint(error: Exception) -> str:
    """The innermost place and cause in Numba's account, which runs to pages."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    found = (re.search(pattern, text) for pattern in _CAUSES)
    cause = next(m.expand(words) for m, words in zip(found, _CAUSES.values(), strict=True) if m)
    places = re.findall(r'(?:File "|Raised from )(.+?)(?:", line | \()(\d+)', text)
    own = [f"line {line} of {Path(file).name}" for file, line in places if is_users_code(file)]
    return (
        f"{own[0] if own else 'the step'} cannot be compiled: {cause or type(error).__name__}; "
        "use numbers, arrays, `math` and simple NumPy, or write a SteppedDynamic"
    )
