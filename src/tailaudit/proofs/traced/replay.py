"""Hold a traced step against the user's own function, on the same draws."""

import math
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from tailaudit.proofs.traced.step import Branch, Drawn, End, Fork, Pick, TracedStep, UnprovableError
from tailaudit.proofs.traced.tape import TIME
from tailaudit.proofs.traced.tracer import entries
from tailaudit.simulation.one_run import starting_values

_LEAST_STEPS = 2000


class _Logged:
    """A `draw` that keeps what it gave, by the names that a trace gives its draws."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self.drawn, self.picks = rng, dict[str, float](), list[int]()

    def sign(self) -> float:
        return self._keep("sign", 1.0 if self._rng.random() < 0.5 else -1.0)

    def signs(self, count: int = 1) -> np.ndarray:
        return np.array([self.sign() for _ in range(count)])

    def uniform(self) -> float:
        return self._keep("uniform", self._rng.random())

    def normal(self) -> float:
        return self._keep("normal", self._rng.normal())

    def integers(self, count: int) -> int:
        self.picks.append(int(self._rng.random() * count))
        return self.picks[-1]

    def bounded(self, size: float, variance: float | None = None) -> float:
        reach = 1 if variance is None or variance >= size**2 else math.sqrt(variance) / size
        return size * self._keep("bounded", reach * self._rng.uniform(-1, 1))

    def gradient(self, x: Any, mu: float, L: float) -> Any:
        return self._keep("slope", self._rng.uniform(mu, L)) * x

    def _keep(self, noise: str, value: float) -> float:
        self.drawn[f"@{noise}{len(self.drawn)}"] = value
        return np.float64(value)


def require_same(step: TracedStep, dynamic: Any, horizon: int) -> None:
    """Refuses a trace that differs from the dynamic, on runs that take each step to the horizon."""
    rng, start = np.random.default_rng(0), starting_values(dynamic)

    def fresh() -> SimpleNamespace:
        return SimpleNamespace(**{name: value.copy()[()] for name, value in start.items()})

    state = fresh()
    for count in range(max(horizon, _LEAST_STEPS)):
        t, draw = count % horizon + 1, _Logged(rng)
        before = entries(vars(state := state if t > 1 else fresh()))
        try:
            with np.errstate(all="raise", under="ignore"):
                dynamic.step(state, draw, np.float64(t))
        except (ArithmeticError, ValueError):  # A proof counts an undefined step as a crossing.
            state = fresh()
            continue
        known, after = before | draw.drawn | {TIME: float(t)}, entries(vars(state))
        with np.errstate(all="ignore"):
            if not any(
                _agrees(step, e, known, after) for e in _ends(step, step.tree, known, draw.picks)
            ):
                raise UnprovableError(
                    f"at step {t:,}, the trace differs from the dynamic's own step"
                )


def _ends(
    step: TracedStep, branch: Branch, known: dict[str, Any], picks: list[int]
) -> Iterator[End]:
    """The trace leaves out a pick that changes nothing, so any later one may be meant."""
    match branch:
        case End():
            yield branch
        case Fork():
            is_above = step.tape.value(branch.left, known) > step.tape.value(branch.right, known)
            yield from _ends(step, branch.yes if is_above else branch.no, known, picks)
        case Pick():
            for index, pick in enumerate(picks):
                if pick < len(branch.options):
                    yield from _ends(step, branch.options[pick], known, picks[index + 1 :])
        case Drawn() if branch.name in known:
            yield from _ends(step, branch.then, known, picks)


def _agrees(step: TracedStep, end: End, known: dict[str, Any], after: dict[str, Any]) -> bool:
    scale = max((abs(known[name]) for name in step.start), default=0)
    return all(
        abs(step.tape.value(term, known) - after[name]) <= 1e-9 * (abs(after[name]) + scale) + 1e-15
        for name, term in (*end.state.items(), (step.quantity, end.quantity))
    )
