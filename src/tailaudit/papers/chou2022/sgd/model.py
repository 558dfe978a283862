"""One step of Algorithm 1, as the proofs take it and as the simulation must."""

import numpy as np

from tailaudit import Dynamic, Model, State, Streams
from tailaudit.checks import Fact

from .dynamic import Sgd


def _reads(sgd: Dynamic, state: State) -> State | None:
    """The adversary keeps only |w|, and tests its own assumptions."""
    return {"u": state["w"] - sgd.instance.optimum[:, None]} if isinstance(sgd, Sgd) else None


def _draws(sgd: Sgd, state: State, streams: Streams, t: int) -> State:
    """The step's random bits, read as a number in [0, 1), pick one of the oracle's outcomes."""
    oracle, w = sgd.instance.oracle, state["w"].T
    used = (t - 1) % oracle.steps_per_word * (64 // oracle.steps_per_word)
    picks = (streams.words() << np.uint64(used) >> np.uint64(12)) / 2.0**52
    points = w[:1] if (w == w[0]).all() else w
    laws = zip(map(oracle.outcomes, points), picks.reshape(len(points), -1), strict=True)
    g = np.vstack([g[np.cumsum(p)[:-1].searchsorted(own, "right")] for (p, g), own in laws])
    F = np.array([oracle.objective(point) for point in (sgd.instance.optimum, *points)])
    return {"g": g.T, "excess": F[1:] - F[0]}


SGD_STEP = Model(
    parameters="G, lambda > 0",
    step=[
        "u vector; excess real; g random vector; norm(g) <= G; X[t] = norm(u[t])^2",
        "lambda*X[t-1]/2 <= excess <= E(dot(g, u[t-1])) - lambda*X[t-1]/2",
        "y = u[t-1] - g/(lambda*t); dot(y - u[t], u[t]) >= 0",
    ],
    meaning="Here $u_t = w_t - w*$, and $g$ is the oracle's answer. The $excess$ is $F(w_{t-1}) - "
    "F(w*)$, bounded by strong convexity at these two points. The last line says that $u_t$ is "
    "the projection of $y$.",
    assumes=[Fact.OPTIMALITY],
    reads=_reads,
    draws=_draws,
)
