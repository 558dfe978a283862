"""The bandit's budgets: their proof, and a check along hard sequences of arms.

At each step an adversary also picks the error and the noise's law, afresh for each budget.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product

import numpy as np

from tailaudit import Settings
from tailaudit.certified import ProfileProof, Step
from tailaudit.checks import Check, Context, Inequality, Sides
from tailaudit.framework import Formulas, Process

from .model import ROUND
from .proofs.one_round import NUMBERS, profile

_PROPERTIES = {
    "recursion": "$X_t <= X_{t-1} + N_t$, for every outcome",
    "mean": "the means of $N$ add up to at most their budget",
    "variance": "the variances of $N$ add up to at most their budget",
    "difference": "$|N_t - E N_t|$ is at most the profile's difference",
    "proxy": "the sub-Gaussian proxies of $N$ add up to at most their budget",
    "exponent": "$log E exp(s N) / s$ adds up to at most the means' budget, at $s = exponent$",
}
# Noise is `low` or `high` with mean zero. The error is this fraction of its threshold, along x.
_NOISES = ((-1.0, 1.0), (-1.0, 0.1), (-0.2, 1.0))
_FRACTIONS = (-1.0, -0.1, 0.0, 0.03, 0.3, 1.0)
# d, lambda, L and the threshold.
_SETTINGS = ((1, 1.0, 1.0, 100.0), (2, 1.0, 1.0, 2000.0), (5, 0.3, 2.0, 1.0), (2, 5.0, 0.5, 1e4))


def checks(process: Process) -> list[Check]:
    formulas = Formulas(process)
    steps = cache(lambda settings: list(_steps(settings)))

    def cases(name: str, context: Context) -> Iterator[Sides]:
        return (_sides(formulas, name, step) for step in steps(context.settings))

    proof = ProfileProof(ROUND, profile, process, keeping=f"{NUMBERS}, swing")
    sampled = [Inequality(name, text, partial(cases, name)) for name, text in _PROPERTIES.items()]
    return [*sampled, proof]


def _sides(formulas: Formulas, name: str, step: Step) -> Sides:
    """A case is a round and one of the adversary's choices."""
    at = step.at
    if name == "recursion":
        return step.recursion(at["X"], at["X"] + np.abs(step.noise))
    if name == "exponent":
        (s,) = formulas.floats(["exponent"], **at)
        tilted = np.logaddexp.reduce(np.log(step.p) + s * step.noise, axis=0)
        name, observed = "mean", tilted / s
    else:
        observed = getattr(step, name)
    worst = np.maximum(observed.reshape(len(at["t"]), -1).max(axis=1), 0)
    (claimed,) = formulas.floats([name], **at)
    return Sides(step.label, worst if name == "difference" else np.cumsum(worst), claimed)


def _steps(settings: Settings) -> Iterator[Step]:
    rounds = settings.pick(quick=200, default=2000, full=20_000)
    rng = Context(settings, {}).rng("profile bandit arms")
    for d, lam, L, threshold in _SETTINGS:
        t, eta = np.arange(1.0, rounds + 1), lam / L**2
        random = rng.normal(size=(rounds, d))
        axes = np.eye(d)[np.arange(rounds) % d]
        sequences = {
            "the axes in turn": axes,
            "one axis after another": np.eye(d)[np.arange(rounds) * d // rounds],
            "growing arms": axes * np.minimum(1, 0.2 * 1.1 ** np.minimum(t, 99))[:, None],
            "random unit arms": random / np.linalg.norm(random, axis=1, keepdims=True),
        }
        for name, arms in sequences.items():
            at = {"t": t, "d": d, "lambda": lam, "L": L, "Lambda": threshold}
            yield _step(f"{name}, d = {d}", L * arms, lam, eta, at)


def _step(label: str, x: np.ndarray, lam: float, eta: float, at: dict) -> Step:
    gains = eta * x[:, :, None] * x[:, None, :]
    V = lam * np.eye(x.shape[1]) + np.cumsum(gains, axis=0)
    towards = np.linalg.solve(V - gains, x[..., None])[..., 0]
    width = np.sum(towards * x, axis=1)
    fraction, low, high = np.array([(f, *law) for f, law in product(_FRACTIONS, _NOISES)]).T
    # Axes: outcome, round, the adversary's choice, coordinate.
    error = (towards * np.sqrt(at["Lambda"] / width)[:, None])[:, None] * fraction[:, None]
    u, epsilon = np.einsum("tcd,td->tc", error, x), np.array([low, high])[:, None]
    moved = error + eta * (epsilon - u)[..., None] * towards[:, None]
    s = eta * width[:, None]
    noise = eta * (u**2 * (s**2 - s - 1) + 2 * epsilon * u * (1 - s**2) + s * (1 + s))
    p = np.broadcast_to((np.array([high, -low]) / (high - low))[:, None], noise.shape)
    after = np.einsum("atci,tij,atcj->atc", moved, V, moved)
    X = np.tile(at["Lambda"] * fraction**2, len(x))
    return Step(label, at | {"X": X}, *(array.reshape(2, -1) for array in (p, after, noise)))
