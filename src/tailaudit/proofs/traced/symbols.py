"""What a step gets in place of numbers, of its draws and of `math`, so that it records itself."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from tailaudit.proofs.traced.step import MOST_LINES, MOST_PATHS, Noise
from tailaudit.proofs.traced.tape import BINARY, IN_FLOATS, Tape, Term

_MOST_EVENTS = 64
_NUMBERS = int, float, np.integer, np.floating, np.bool_


class Stopped(BaseException):
    """Why a trace cannot go on. It is no `Exception`, so that the step cannot catch it."""


class Recording:
    """One path through the step. It takes the `script`'s options, and after those the first.

    An event is its number of options, and the fields of its node in the tree.
    """

    def __init__(self, tape: Tape, script: Sequence[int]) -> None:
        self.tape, self._script = tape, script
        self.events: list[tuple[int, dict[str, Any]]] = []
        self._compared: dict[tuple[Term, Term], bool] = {}

    def meet(self, count: int, **fields: Any) -> int:
        """The option that this path takes."""
        if len(self.events) == _MOST_EVENTS:
            raise Stopped(f"makes one path draw or compare more than {_MOST_EVENTS} times")
        self.events.append((count, fields))
        return self._script[len(self.events) - 1] if len(self.events) <= len(self._script) else 0

    def is_above(self, left: Term, right: Term) -> bool:
        if right == math.inf or left == -math.inf or self._compared.get((right, left)):
            return False
        if left == math.inf or right == -math.inf:
            return True
        if (left, right) not in self._compared:
            self._compared[left, right] = self.meet(2, node="if", left=left, right=right) == 0
        return self._compared[left, right]


def term_of(value: Any) -> Term:
    """A traced or a plain number, as the tape knows it."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if isinstance(value, Symbol):
        return value.term
    if not isinstance(value, _NUMBERS):
        raise TypeError
    return float(value)


def _applied(operation: str, *values: Any) -> Any:
    if any(isinstance(value, np.ndarray | list | tuple) for value in values):
        return np.frompyfunc(partial(_applied, operation), len(values), 1)(*values)
    recording = next((value.recording for value in values if isinstance(value, Symbol)), None)
    operands = list(map(term_of, values))
    if recording is None:
        return IN_FLOATS[operation](*operands)
    if (neutral := {"min": math.inf, "max": -math.inf}.get(operation)) in operands:
        return values[1 - operands.index(neutral)]
    if operation == "div" and (signed := _over_its_size(recording, *operands)) is not None:
        return signed
    if len(recording.tape.lines) >= MOST_LINES:
        raise Stopped(f"takes the step past {MOST_LINES:,} operations")
    return Symbol(recording, recording.tape.apply(operation, *operands))


def _over_its_size(recording: Recording, above: Term, below: Term) -> Any:
    """c g / |g| as c or -c, since the quotient would be undefined on a whole cell; or else None."""
    operation, g, *_ = recording.tape.lines.get(str(below), ("", 0.0))
    product, *factors = (
        ("mul", 1.0, g) if above == g else recording.tape.lines.get(str(above), [""])
    )
    if (operation, product) != ("abs", "mul") or g not in factors:
        return None
    c = factors[1] if factors[0] == g else factors[0]
    size = Symbol(recording, c) if isinstance(c, str) else c
    if recording.is_above(g, 0.0):
        return size
    undefined = Symbol(recording, recording.tape.apply("div", 0.0, 0.0))
    return -size if recording.is_above(0.0, g) else undefined


def _operator(operation: str, is_reflected: bool = False) -> Callable[..., Any]:
    return lambda *values: _applied(operation, *(values[::-1] if is_reflected else values))


def _comparison(holds: Callable[[Callable[..., bool], Term, Term], bool]) -> Callable[..., Any]:
    def compare(self: "Symbol", other: Any) -> Any:
        if isinstance(other, np.ndarray) and other.ndim:
            return NotImplemented
        return holds(self.recording.is_above, self.term, term_of(other))

    return compare


class Symbol:
    """A number that depends on t, the state or a draw. Comparing it forks the trace."""

    def __init__(self, recording: Recording, term: str) -> None:
        self.recording, self.term = recording, term

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", True)
    __floordiv__, __rfloordiv__ = _operator("floordiv"), _operator("floordiv", True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __neg__, __abs__, sqrt = _operator("neg"), _operator("abs"), _operator("sqrt")
    __gt__ = _comparison(lambda above, a, b: above(a, b))
    __lt__ = _comparison(lambda above, a, b: above(b, a))
    __ge__ = _comparison(lambda above, a, b: not above(b, a))
    __le__ = _comparison(lambda above, a, b: not above(a, b))
    __eq__ = _comparison(lambda above, a, b: not (above(a, b) or above(b, a)))
    __ne__ = _comparison(lambda above, a, b: above(a, b) or above(b, a))

    def __pos__(self) -> "Symbol":
        return self

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> NoReturn:
        raise Stopped("needs a plain number, and gets one that changes from step to step")


class AsCompiled(np.ndarray):
    """An array whose entries are Python's own, so that two comparisons add up to 2."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found.item() if isinstance(found, np.generic) else found

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array_wrap__(self, array: Any, *_: Any, **__: Any) -> Any:
        return array.view(AsCompiled) if array.ndim else array.item()


class StoredState(SimpleNamespace):
    """As when compiled, assigning to an array fills the one that is there."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(held := vars(self).get(name), np.ndarray) and np.shape(value) == held.shape:
            held[...] = value
        else:
            super().__setattr__(name, value)


class TracedDraw:
    """The `draw` of a step that is being traced."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    def sign(self) -> Symbol:
        return self._drawn("sign")

    def signs(self, count: int = 1) -> np.ndarray:
        return np.array([self.sign() for _ in range(count)], object).view(AsCompiled)

    def uniform(self) -> Symbol:
        return self._drawn("uniform")

    def normal(self) -> Symbol:
        return self._drawn("normal")

    def integers(self, count: Any) -> int:
        if isinstance(count, Symbol) or count not in range(1, MOST_PATHS + 1):
            raise Stopped(f"needs a fixed whole number from 1 to {MOST_PATHS:,}")
        return self._recording.meet(int(count), node="integers")

    def bounded(self, size: Any, variance: Any = None) -> Any:
        if any(not isinstance(x, Symbol | None) and not x >= 0 for x in (size, variance)):
            raise Stopped("needs a size and a variance that are not negative")
        if variance is None or (not isinstance(size, Symbol) and size == 0):
            return size * self._drawn("bounded")
        # On the tape, so that it is not rounded down.
        tape = self._recording.tape
        share = tape.apply("div", term_of(variance), tape.apply("pow", term_of(size), 2.0))
        return size * self._drawn("bounded", variance=share)

    def gradient(self, x: Any, mu: Any, L: Any) -> Any:
        if np.size(x) != 1:
            raise Stopped("gets an array; write the vector as one number, and the proof covers it")
        if isinstance(mu, Symbol) or isinstance(L, Symbol) or not 0 <= mu <= L < math.inf:
            raise Stopped("needs fixed numbers with 0 <= mu <= L")
        return self._drawn("slope", between=(float(mu), float(L))) * x

    def _drawn(self, noise: Noise, **fields: Any) -> Symbol:
        name = f"@{noise}{sum(event['node'] == 'draw' for _, event in self._recording.events)}"
        self._recording.meet(1, node="draw", noise=noise, name=name, **fields)
        return Symbol(self._recording, name)


def _extreme(operation: str, *values: Any) -> Any:
    return reduce(partial(_applied, operation), values[0] if len(values) == 1 else values)


def _log(x: Any, base: Any = None) -> Any:
    return _applied("log", x) if base is None else _applied("log", x) / _applied("log", base)


def _truncated(x: Any) -> Any:
    return _applied("floor" if x >= 0 else "ceil", x)


def _only_on_symbols(original: Callable[..., Any], traced: Callable[..., Any]) -> Any:
    """Plain numbers keep their own type and their own rounding."""

    def call(*values: Any, **named: Any) -> Any:
        every = (each for value in values for each in np.ravel(np.asarray(value, object)))
        is_traced = any(isinstance(each, Symbol) for each in every)
        return (traced if is_traced else original)(*values, **named)

    return call


def _other_noise(*_: Any, **__: Any) -> NoReturn:
    raise Stopped("is noise that does not come from `draw`")


def _replacements() -> dict[Any, Any]:
    traced: dict[Any, Callable[..., Any]] = {
        min: partial(_extreme, "min"),
        max: partial(_extreme, "max"),
        float: lambda x: x,
        int: _truncated,
        math.trunc: _truncated,
        math.log: _log,
        math.fabs: abs,
        math.hypot: lambda a, b: _applied("sqrt", a**2 + b**2),
        math.copysign: lambda size, x: abs(size) if x >= 0 else -abs(size),
        math.erfc: lambda x: 1 - _applied("erf", x),
        math.cosh: lambda x: (_applied("exp", x) + _applied("exp", -x)) / 2,
        math.sinh: lambda x: (_applied("exp", x) - _applied("exp", -x)) / 2,
        np.clip: lambda x, low, high: _applied("min", _applied("max", x, low), high),
    }
    for operation, function in IN_FLOATS.items():
        traced[function] = partial(_applied, operation)
        if operation == "pow" or operation not in BINARY:
            traced.setdefault(getattr(math, operation, function), traced[function])
    found = {function: _only_on_symbols(function, own) for function, own in traced.items()}
    for module in (random, np.random):
        found[module] = SimpleNamespace(**dict.fromkeys(module.__all__, _other_noise))
        found |= {getattr(module, name): _other_noise for name in module.__all__}
    return found


#: For each function of Python, `math` and NumPy that can be traced, one that takes symbols too.
REPLACEMENTS = _replacements()
