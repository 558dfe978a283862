"""SGD's profile is proved, and tested on searched laws of the oracle."""

import numpy as np

from tailaudit.certified import Laws, ProfileProof, Step, moment_checks
from tailaudit.checks import Check
from tailaudit.framework import Process

from . import proofs
from .model import SGD_STEP
from .search import COORDINATES, Space, Steps, random_frame


def checks(process: Process) -> list[Check]:
    rng = np.random.default_rng(0)  # The frame only turns the problem in space.
    spaces = {d: Space(random_frame(d, rng), process.start) for d in (1, 3)}
    searched = [
        Laws(f"d = {d}", COORDINATES, lambda points, space=space: _step(space.at(points)))  # type: ignore[misc]
        for d, space in spaces.items()
    ]
    structured = [_step(steps) for space in spaces.values() for steps in space.structured()]
    proof = ProfileProof(SGD_STEP, proofs.profile, process, keeping="pull, X")
    return [*moment_checks(process, searched, lambda context: structured), proof]


def _step(steps: Steps) -> Step:
    eta = 1 / (steps.lam * steps.t)
    X, gu = np.sum(steps.u**2, axis=-1), np.sum(steps.g * steps.u, axis=-1)
    moved = steps.u - eta[:, None] * steps.g
    return Step(
        steps.label,
        at={"t": steps.t, "Lambda": X, "G": steps.G, "lambda": steps.lam},
        p=steps.p,
        after=np.sum(moved**2, axis=-1),  # Projecting can only lower it.
        noise=2 * eta * (np.sum(steps.p * gu, axis=0) - gu) + (eta * steps.G) ** 2,
        size=2 * eta * steps.G * np.sqrt(X),
    )
