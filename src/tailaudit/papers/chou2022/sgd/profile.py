"""SGD's profile is proved, and tested on the laws that Lemma 4.2 is audited on."""

import numpy as np

from tailaudit.certified import Laws, Step, moment_checks
from tailaudit.checks import Check
from tailaudit.framework import Process

from .claims.recursion import Steps
from .claims.search import COORDINATES, Space, random_frame
from .proofs.one_step import profile_proof


def checks(process: Process) -> list[Check]:
    rng = np.random.default_rng(0)  # The frame only turns the problem in space.
    spaces = {d: Space(random_frame(d, rng), process.start, (1, 1)) for d in (1, 3)}
    searched = [
        Laws(f"d = {d}", COORDINATES, lambda points, space=space: _step(space.at(points)))  # type: ignore[misc]
        for d, space in spaces.items()
    ]
    structured = [_step(steps) for space in spaces.values() for steps in space.structured()]
    return [*moment_checks(process, searched, lambda context: structured), profile_proof(process)]


def _step(steps: Steps) -> Step:
    eta = 1 / (steps.lam * steps.t)
    return Step(
        steps.label,
        at={"t": steps.t, "Lambda": steps.X, "G": steps.G, "lambda": steps.lam},
        p=steps.p,
        after=np.sum(steps.moved**2, axis=-1),  # Projecting can only lower it.
        noise=2 * eta * (steps.expect(steps.gu) - steps.gu) + (eta * steps.G) ** 2,
        size=2 * eta * steps.G * np.sqrt(steps.X),
    )
