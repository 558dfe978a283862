"""The chance that one large step crosses a bound, if the steps' power-law tail goes on.

Large steps that were seen are made larger, as rarer ones would be, and their runs are continued.
No such run was ever drawn, so the estimate can cast doubt on a claim and never refute it.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tailaudit.simulation.dynamic import State
from tailaudit.simulation.streams import Streams, seed_sequence
from tailaudit.tails.forced import reaching
from tailaudit.tails.power_law import Jump
from tailaudit.tails.watch import Watch

_SIZES = 16
# Commoner jumps are left out, or a run that crossed by ordinary luck would weigh too much.
_COMMONEST = 0.01
_RAREST_SHARE_OF_DELTA = 0.1


def extrapolated(
    watch: Watch,
    top_grade: int,
    jumps: Sequence[Jump],
    horizon: int,
    delta: float,
    *,
    seed: int,
    name: str,
) -> np.ndarray:
    """`[repetition, grade]` estimates of Pr[the grade reaches this], where that is near delta."""
    random = np.random.default_rng(seed_sequence(seed, f"{name} sizes"))
    seeds = Streams.for_runs(seed, name, 0, _SIZES * len(jumps)).state
    parts: list[State] = []
    weights: list[np.ndarray] = []

    def go_on(t0: int, t1: int) -> None:
        """Join all the runs begun so far, and advance them."""
        parts[:] = [{key: np.concatenate([p[key] for p in parts], axis=-1) for key in parts[0]}]
        streams = Streams(seeds[:, : _SIZES * len(weights)].copy())
        watch.advance(parts[0], streams, t0, t1)
        seeds[:, : _SIZES * len(weights)] = streams.state

    groups = [list(group) for _, group in groupby(jumps, key=lambda jump: jump.step)]
    ends = [*(group[0].step for group in groups[1:]), horizon]
    for group, end in zip(groups, ends, strict=True):
        for jump in group:
            edges = _shares_beyond(len(jumps) * jump.chance, delta)
            state = jump.states(1 / random.uniform(edges[1:], edges[:-1]))
            parts.append(watch.begun(state, jump.step))
            weights.append(-jump.chance * np.diff(edges))
        go_on(group[0].step, end)
    weight, grade = np.concatenate(weights), watch.observe(parts[0])["grade"]
    order = random.permutation(len(weight))
    return reaching(len(weight) * weight[order], grade[order], top_grade)


def _shares_beyond(chance: float, delta: float) -> np.ndarray:
    """Falling shares of jumps that have this chance in all. A jump's rarity is 1 / its share."""
    first = min(1, max(_COMMONEST, 100 * delta) / chance)
    last = min(first / 2, _RAREST_SHARE_OF_DELTA * delta / chance)
    return np.r_[np.geomspace(first, last, _SIZES), 0]
