"""The laws of a bounded noise that make a crossing most likely, as a dynamic that can be run."""

import math
from dataclasses import dataclass

import numpy as np

from tailaudit.proofs.traced.noise_cells import Cells
from tailaudit.proofs.traced.pilot import Transitions, at_atoms, weights_of
from tailaudit.simulation.dynamic import Dynamic, Observed, State
from tailaudit.simulation.streams import Streams

_ATOMS = 33


@dataclass(frozen=True)
class Strategy:
    """By the step's index: the ends of a grid of states, some atoms, and for each node a law on
    them, as `worst_laws` gives it. `chance` forecasts how often they lead to a crossing.
    """

    ranges: np.ndarray
    atoms: list[np.ndarray]
    laws: list[np.ndarray]
    chance: float

    @classmethod
    def against(
        cls, transitions: Transitions, cells: Cells, ranges: np.ndarray, ceilings: np.ndarray
    ) -> "Strategy":
        """By backward induction on the chance itself, which need not be convex. So an adversary
        may fall still once it is ahead. `ranges` are those in which the state is expected.
        """
        room = 0.3 * (ranges[:, 1] - ranges[:, 0]) + 1e-9 * np.abs(ranges).max(axis=1) + 1e-60
        ranges, T = ranges + np.c_[-room, room], len(ceilings)
        count = int(max(20 * math.sqrt(T), min(2000, 2e5 / T)))
        law, later, value, atoms, laws = transitions.law(cells), np.zeros(1), np.zeros(1), [], []
        with np.errstate(all="ignore"):
            for index in reversed(range(T)):
                low, high = ranges[index]
                x, z = np.linspace(low, high, count), transitions.atoms(index, _ATOMS)
                values = np.zeros((len(z), count))
                for w, y, X in transitions.outcomes(index, x, law, "bounded", z):
                    is_crossed = ceilings[index] + 1e-8 * abs(ceilings[index]) < X
                    after = np.where(is_crossed, 1, np.nan_to_num(np.interp(y, later, value)))
                    values += at_atoms(w, after)
                laws.append(transitions.worst_laws(index, values, z))
                atoms.append(z)
                later, value = x, (weights_of(laws[-1], z) * values).sum(axis=0)
        chance = float(np.interp(transitions.start[0], later, value))
        return cls(ranges, atoms[::-1], laws[::-1], chance)

    def noise(self, index: int, x: np.ndarray, streams: Streams) -> np.ndarray:
        """Each run takes the law of one of the two nodes around it. Every law has mean 0."""
        if index >= len(self.laws):
            return np.full(len(x), np.nan)
        z, laws, (low, high) = self.atoms[index], self.laws[index], self.ranges[index]
        place = np.nan_to_num(x - low) * ((len(laws) - 1) / (high - low)) + streams.uniform()
        node = np.clip(place, 0, len(laws) - 1).astype(int)
        pair = 5 * node + 2 * (streams.uniform() >= laws[node, 4])
        left, right = (z[laws.take(pair + side).astype(int)] for side in (0, 1))
        return np.where(streams.uniform() * (right - left) < right, left, right)


class Opposed(Dynamic):
    """A compiled `dynamic` whose bounded noise follows a strategy. Its state is in this `row`."""

    step_overhead = 40

    def __init__(self, dynamic: Dynamic, row: int, strategy: Strategy) -> None:
        self._dynamic, self._row, self._strategy = dynamic, row, strategy
        self.batch_size = 2 * dynamic.batch_size

    def init(self, runs: int) -> State:
        return self._dynamic.init(runs)

    def observe(self, state: State) -> Observed:
        return self._dynamic.observe(state)

    def advance(self, state: State, streams: Streams, t0: int, t1: int) -> Observed:
        peaks: Observed = {}
        for index in range(t0, t1):
            noise = self._strategy.noise(index, state["numbers"][self._row], streams)
            found = self._dynamic.advance(state | {"noise": noise}, streams, index, index + 1)
            peaks = {name: np.maximum(peaks.get(name, now), now) for name, now in found.items()}
        return peaks
