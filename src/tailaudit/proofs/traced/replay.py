"""Hold a traced step against the user's own function, on the same draws."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from tailaudit.proofs.traced.step import Branch, Drawn, End, Fork, Pick, TracedStep
from tailaudit.proofs.traced.tape import TIME
from tailaudit.proofs.traced.tracer import entries
from tailaudit.simulation.one_run import CompiledDynamic, starting_values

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
        return size * self._keep("bounded", self._rng.uniform(-1, 1))

    def gradient(self, x: Any, mu: float, L: float) -> Any:
        return self._keep("slope", self._rng.uniform(mu, L)) * x

    def _keep(self, noise: str, value: float) -> float:
        self.drawn[f"@{noise}{len(self.drawn)}"] = value
        return np.float64(value)


def mismatch(step: TracedStep, dynamic: CompiledDynamic, horizon: int) -> str:
    """Where the two first differ, on runs that take every step up to the horizon; or else ""."""
    rng, start = np.random.default_rng(0), starting_values(dynamic)
    for _ in range(-(-_LEAST_STEPS // horizon)):
        state = SimpleNamespace(**{name: value.copy()[()] for name, value in start.items()})
        for t in range(1, horizon + 1):
            before, draw = entries(vars(state)), _Logged(rng)
            with np.errstate(all="ignore"):
                dynamic.step(state, draw, np.float64(t))
                after = entries(vars(state))
                if not np.isfinite([after[name] for name in (*step.start, step.quantity)]).all():
                    break
                known = before | draw.drawn | {TIME: float(t)}
                ends = _ends(step, step.tree, known, draw.picks)
                if not any(_agrees(step, end, known, after) for end in ends):
                    return f"at step {t}, the traced step differs from the dynamic's own"
    return ""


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
