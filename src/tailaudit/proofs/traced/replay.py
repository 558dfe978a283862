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
        return float(value)


def require_same(step: TracedStep, dynamic: Any, horizon: int) -> None:
    """Refuses a trace that differs from the dynamic, on runs that take each step to the horizon."""
    rng, start = np.random.default_rng(0), starting_values(dynamic)

    if any(entries(start)[n] != x for n, x in step.start.items() if n not in step.start_to):
        raise UnprovableError("`start` gives other values each time")

    def fresh() -> SimpleNamespace:
        """With Python's own floats, whose comparisons add up as they do when compiled."""
        return SimpleNamespace(**{n: x.copy() if x.ndim else float(x) for n, x in start.items()})

    state, count, undefined = fresh(), max(horizon, _LEAST_STEPS), 0
    for t in (index % horizon + 1 for index in range(count)):
        state, draw = state if t > 1 else fresh(), _Logged(rng)
        known = entries(vars(state)) | {TIME: float(t)}
        try:
            with np.errstate(all="raise", under="ignore"):
                dynamic.step(state, draw, float(t))
            after = {name: float(value) for name, value in entries(vars(state)).items()}
        except Exception as error:  # A proof counts a step that is undefined as a crossing.
            state, undefined = fresh(), undefined + 1
            if undefined > count / 4:
                cause = " ".join(str(error).split())[:100]
                raise UnprovableError(f"the step fails in plain Python: {cause}") from None
            continue
        known |= draw.drawn
        with np.errstate(all="ignore"):
            ends = _ends(step, step.tree, known, draw.picks)
            if not any(_agrees(step, end, known, after) for end in ends):
                raise UnprovableError(f"at step {t:,}, the trace differs from the dynamic's step")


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
        not math.isfinite(after[name])
        or abs(step.tape.value(term, known) - after[name])
        <= 1e-9 * (abs(after[name]) + scale + 1e-6)
        for name, term in (*end.state.items(), (step.quantity, end.quantity))
    )
