"""Plain NumPy for the names that a study takes from tailaudit. A script gets those that it uses."""

import copy
import math
import os
import sys
import tempfile
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np


def widest_noise(u: Any, size: Any, variance: Any) -> Any:
    """From a uniform u: size and -size as often as the variance allows, and else 0."""
    half = 0.5 if variance is None else np.fmin(1.0, np.divide(variance, size * size)) / 2
    return size * ((u < half) * 1.0 - (u >= 1 - half))


class PlainStreams:
    """Noise from NumPy's own generator. `uniform()` draws for all runs, `of_run[i]()` for one."""

    def __init__(self, rng: np.random.Generator, runs: int) -> None:
        self.runs, self.uniform = runs, lambda: rng.random(runs)
        self.of_run: list = [rng.random] * runs

    def normal(self) -> np.ndarray:
        return np.sqrt(-2 * np.log1p(-self.uniform())) * np.cos(2 * np.pi * self.uniform())

    def integers(self, count: Any) -> np.ndarray:
        return (self.uniform() * count).astype(np.int64)

    def signs(self, count: int = 1) -> np.ndarray:
        """From the leading 48 bits of each draw."""
        shifts = np.arange(47, -1, -1)[:, None]
        bits = [self.integers(2**48) >> shifts[: count - j] & 1 for j in range(0, count, 48)]
        return 1.0 - 2.0 * np.concatenate(bits)

    def bounded(self, size: Any, variance: Any = None) -> np.ndarray:
        return widest_noise(self.uniform(), np.asarray(size, float), variance)

    def words(self) -> np.ndarray:
        high, low = (self.integers(2**32).astype(np.uint64) for _ in range(2))
        return high << np.uint64(32) | low


class SeededStreams(PlainStreams):
    """One run's noise as tailaudit draws it, from a xoshiro256++ generator in this state."""

    def __init__(self, hexadecimal: str) -> None:
        self.state = [int(hexadecimal[i : i + 16], 16) for i in range(0, 64, 16)]
        self.runs, self.of_run = 1, [lambda: (self.word() >> 12) / 2**52]
        self.uniform = lambda: np.array([self.of_run[0]()])

    def word(self) -> int:
        def rotated(x: int, bits: int) -> int:
            return (x << bits | x >> 64 - bits) % 2**64

        a, b, c, d = self.state
        self.state = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17) % 2**64, rotated(b ^ d, 45)]
        return (rotated((a + d) % 2**64, 23) + a) % 2**64

    def words(self) -> np.ndarray:
        return np.array([self.word()], np.uint64)

    def signs(self, count: int = 1) -> np.ndarray:
        bits = "".join(f"{self.word():064b}" for _ in range(0, count, 64))
        return np.array([[1.0 - 2 * int(bit)] for bit in bits[:count]])


class Declaration:
    """Only keeps its arguments. The first is a family's function, or a bound's formula."""

    def __init__(self, /, *arguments: Any, **named: Any) -> None:
        self.named = named
        self.first = arguments[0] if arguments else named.get("make") or named.get("formula")


class PlainStepped:
    """A process whose `step` moves all runs at once. The last axis of each array is the run."""

    def advance(self: Any, state: dict, streams: PlainStreams, t0: int, t1: int) -> None:
        for t in range(t0 + 1, t1 + 1):
            self.step(state, streams, t)


class PlainDraw:
    """One run's noise, and its function."""

    def __init__(self, uniform: Any, function: str = "flat") -> None:
        self.uniform, self.function = uniform, function

    def normal(self) -> float:
        return math.sqrt(-2 * math.log1p(-self.uniform())) * math.cos(2 * math.pi * self.uniform())

    def integers(self, count: int) -> int:
        return int(self.uniform() * count)

    def sign(self) -> float:
        return 1.0 if self.uniform() < 0.5 else -1.0

    def signs(self, count: int = 1) -> np.ndarray:
        return np.array([self.sign() for _ in range(count)])

    def bounded(self, size: float, variance: Any = None) -> float:
        return widest_noise(self.uniform(), size, variance)

    def gradient(self, x: Any, mu: float, L: float) -> Any:
        """The curvature is L where the function is steep, and mu elsewhere."""
        left, right = (self.function in ("steep", f"steep-{side}") for side in ("left", "right"))
        return x * (mu + (left * (x < 0) + right * (x >= 0)) * (L - mu))


class PlainCompiled:
    """A process whose `step` moves one run. Here nothing is compiled."""

    observed: Any = ("X",)
    __function = "flat"

    def on_function(self, name: str) -> Any:
        other = copy.copy(self)
        vars(other)["_PlainCompiled__function"] = name
        return other

    def init(self: Any, runs: int) -> dict:
        start = {name: np.array(value, float) for name, value in self.start().items()}
        run = SimpleNamespace(**{name: x if x.ndim else float(x) for name, x in start.items()})
        return {"runs": np.array([copy.deepcopy(run) for _ in range(runs)])}

    def advance(self: Any, state: dict, streams: PlainStreams, t0: int, t1: int) -> None:
        for run, uniform in zip(state["runs"], streams.of_run, strict=True):
            draw: Any = PlainDraw(uniform, self.__function)
            if hasattr(streams, "word"):  # A witness takes its signs from the bits of a word.
                draw.signs = lambda count=1: streams.signs(count)[:, 0]
            for t in range(t0 + 1, t1 + 1):
                self.step(run, draw, float(t))

    def observe(self, state: dict) -> dict:
        names = [self.observed] if isinstance(self.observed, str) else self.observed
        return {name: np.array([vars(run)[name] for run in state["runs"]], float) for name in names}


def uncompiled(function: Any = None, *_: Any, **__: Any) -> Any:
    """In place of a decorator that compiles a function, with or without options."""
    return function if callable(function) else lambda function: function


def unpack(files: dict) -> Any:
    """Works in a temporary folder that holds the study's other files. Bytes are in base 64."""
    folder = tempfile.TemporaryDirectory()
    for name, content in files.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else b64decode(content))
    os.chdir(folder.name)
    sys.path += [str(Path(folder.name, "studies")), folder.name]
    return folder
