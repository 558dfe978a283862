"""Search for a proof by backward induction. Each candidate is judged by the checker itself."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import maximum_filter1d

from tailaudit.proofs.traced import backward
from tailaudit.proofs.traced.backward import Backward, Mesh, boxes_a_cell, depth
from tailaudit.proofs.traced.noise_cells import Cells, first_cells, refined
from tailaudit.proofs.traced.pilot import Pilot, Transitions, rare
from tailaudit.proofs.traced.step import TracedStep, UnprovableError
from tailaudit.simulation.progress import Progress

_MOST_DRAWS = 3
# A proof of 1,000 steps gets about so many boxes, unless that leaves the state too few cells.
_BOXES = 1.2e7
# The state's cells, over the square root of the number of steps.
_FEWEST_CELLS, _MOST_CELLS = 14, 32
_PADDINGS = 0.12, 0.35, 0.8, 2
_TRIES = 10
_EARLY = 4, 24, 128, 512


@dataclass(frozen=True)
class _Candidate:
    factor: float
    proof: Backward
    chance: float


class BackwardRoute:
    """Proofs about one step, up to a horizon. Ceilings are `rest` + factor * `shape`, by step."""

    def __init__(self, step: TracedStep, horizon: int) -> None:
        self._step, self._transitions = step, Transitions(step, horizon)
        if depth(self._transitions.tree) > _MOST_DRAWS:
            raise UnprovableError(f"it makes more than {_MOST_DRAWS} draws that need cells")
        self._explored = cache(self._explore)
        self._progress = Progress(f"{step.name}: searching for a proof")

    def guess(self, delta: float, event: str) -> tuple[np.ndarray, np.ndarray]:
        """A rest and a shape, with which every step is about as likely to cross as any other."""
        pilot, start = self._explored(delta)[0], 0
        mean, low, high = (pilot.mean_beyond(chance) for chance in (1, delta, delta / 1000))
        # Where a law ends abruptly, the mesh's own error needs room beyond it.
        room = maximum_filter1d(high - mean, 9, origin=-4) / 6 + 1e-6 * np.abs(high).max() + 1e-60
        rest, shape = low, np.maximum(high - low, room)
        # The pilot misjudges the early steps most, so they get factors of their own.
        ends = [end for end in _EARLY if event == "uniform" and 1.5 * end <= len(rest)]
        for end in ends:
            own = np.r_[np.full(start, np.inf), shape[start:end]]
            if found := self.fit(rest[:end], own, delta, share=1 / (len(ends) + 1)):
                # With room to spare and to move, since the whole proof has other meshes.
                rest[start:end] += (found[0] + 0.05) * shape[start:end]
                shape[start:end] /= 8
            start = end
        return rest, shape

    def fit(
        self,
        rest: np.ndarray,
        shape: np.ndarray,
        delta: float,
        enough: float = -math.inf,
        share: float = 1,
    ) -> tuple[float, list[Backward]] | None:
        """Nearly the least factor for this share of delta, or `enough` if that will do. Steps with
        an infinite shape are not judged.
        """
        (pilot, noise), allowed = self._explored(delta), share * delta
        cells, paddings = self._cells(noise, len(shape)), list(_PADDINGS)
        judged, moved = (
            np.flatnonzero(shape < np.inf),
            np.flatnonzero((shape > 0) & (shape < np.inf)),
        )

        def trial(factor: float, cells: int = cells) -> _Candidate:
            ceilings = np.full(len(shape), np.inf)
            if factor < math.inf:
                ceilings[judged] = rest[judged] + factor * shape[judged]
            proof = self.proof(ceilings, delta, cells, paddings[0])
            return _Candidate(
                factor, proof, backward.chance(self._step, ceilings, proof, self._progress)
            )

        if not len(moved):
            return (enough, [found.proof]) if (found := trial(0)).chance < allowed else None
        needed = (pilot.mean_beyond(allowed)[moved] - rest[moved]) / shape[moved]
        hardest = moved[needed >= needed.max() - 1e-9][-1]

        def unit(factor: float) -> float:
            """The rise in the factor that should lower the chance by e."""
            ramp = pilot.ramp(hardest, rest[hardest] + factor * shape[hardest])
            return max(ramp / shape[hardest], 1e-3 * abs(factor), 1e-4)

        factor = float(needed.max())
        factor += unit(factor) * math.log(len(judged)) / 3
        if (
            factor + 4 * unit(factor) < enough
            and (found := trial(enough, cells // 3)).chance < allowed
        ):
            return enough, [found.proof]
        found = trial(factor := enough if factor < enough + 2 * unit(factor) else factor)
        if allowed <= found.chance < 2 * allowed:
            found = trial(
                factor := factor + unit(factor) * math.log(found.chance / (0.8 * allowed))
            )
        if found.chance >= allowed:  # Perhaps the state leaves the meshes too often.
            leaving = [trial(math.inf).chance]
            while leaving[-1] > allowed / 10 and paddings[1:]:
                del paddings[0]
                leaving.append(trial(math.inf).chance)
            if min(leaving) >= allowed:
                return None
            paddings = [_PADDINGS[int(np.argmin(leaving))]]
            found = trial(factor) if leaving[1:] else found
        best = _least(found, trial, unit, allowed, enough)
        return (float(best.factor), [best.proof]) if best else None

    def proof(self, ceilings: np.ndarray, delta: float, cells: int, padding: float) -> Backward:
        """A candidate for these ceilings, with about so many cells across the state's range."""
        pilot, noise = self._explored(delta)
        first = int(np.argmax(ceilings < np.inf))
        ramps = [
            pilot.ramp(index, ceilings[index]) if ceilings[index] < np.inf else 1.0
            for index in range(first, len(ceilings))
        ]
        return Backward(
            first=first + 1,
            last=len(ceilings),
            meshes=list(_meshes(pilot.ranges[: len(ceilings)], cells, padding)),
            noise={name: z.tolist() for name, z in noise.items()},
            ramps=ramps,
        )

    def _explore(self, delta: float) -> tuple[Pilot, Cells]:
        transitions, T = self._transitions, self._transitions.horizon
        noise = first_cells(transitions, rare(delta, T))
        self._cells(noise, T)
        pilot = Pilot.of(transitions, noise, delta, self._progress)
        most = np.clip(_BOXES / (T * 256), 48, 512) ** (1 / max(1, depth(transitions.tree) * 0.65))
        return pilot, refined(transitions, noise, pilot.ranges, int(most))

    def _cells(self, noise: Cells, steps: int) -> int:
        each, root = boxes_a_cell(self._transitions.tree, noise), math.sqrt(steps)
        fewest = _FEWEST_CELLS if each < 200 else _FEWEST_CELLS * 0.6
        wanted = np.clip(_BOXES / (each * 1000**1.5), fewest, _MOST_CELLS) * root
        wanted = max(wanted, min(512, _BOXES / (10 * each * steps)), 96)
        allowed = min(backward.MOST_BOXES / steps, backward.MOST_BOXES_A_STEP) / (3 * each)
        if allowed < wanted / 2:
            raise UnprovableError(f"its draws and paths are too many to follow for {steps:,} steps")
        return int(min(wanted, allowed))


def _least(
    now: _Candidate,
    trial: Callable[[float], _Candidate],
    unit: Callable[[float], float],
    delta: float,
    enough: float,
) -> _Candidate | None:
    """By secants on the logarithm of the chance, kept inside the bracket that the trials give."""
    failed = passed = last = None
    for turn in range(_TRIES):
        passed, failed = (now, failed) if now.chance < delta else (passed, now)
        if passed and (passed.chance > 0.7 * delta or passed.factor == enough):
            break
        scale = unit(now.factor)
        if passed and failed and passed.factor - failed.factor < scale / 3:
            break
        if last and max(last.chance, now.chance) < 1 and last.chance != now.chance:
            secant = (now.factor - last.factor) / math.log(last.chance / now.chance)
            scale = min(max(secant, scale / 4), scale * 4**turn)
        elif last:  # Nothing tells how far to go, so go ever further.
            scale *= 2**turn
        factor = now.factor + scale * max(math.log(now.chance / (0.85 * delta)), -6)
        if passed and failed:
            gap = passed.factor - failed.factor
            factor = min(max(factor, failed.factor + gap / 8), passed.factor - gap / 8)
        last, now = now, trial(max(float(factor), enough))
    return now if now.chance < delta and not (passed and passed.factor < now.factor) else passed


def _meshes(ranges: np.ndarray, cells: int, padding: float) -> Iterator[Mesh]:
    """Steps share one while their ranges are alike."""
    widths = ranges[:, 1] - ranges[:, 0]
    # Beyond a narrow mesh its function is steep, and then even a path of chance 0 costs much.
    widths = np.maximum(widths, maximum_filter1d(widths, 9, origin=-4) / 4)
    widths = np.maximum(widths, 1e-7 * np.abs(ranges).max(axis=1) + 1e-9 * widths.max() + 1e-60)
    start = 0
    while start < len(ranges):
        lows, highs = (
            way.accumulate(ranges[start : start + 256, side])
            for side, way in enumerate((np.minimum, np.maximum))
        )
        is_alike = highs - lows <= 1.15 * np.minimum.accumulate(widths[start : start + 256])
        count = int(is_alike.sum())
        low, high, width = lows[count - 1], highs[count - 1], widths[start : start + count].max()
        # Early laws end abruptly, and their steps are large enough to enclose badly.
        room = padding * (1 + 40 / (start + 4)) * width + max(0, width - (high - low)) / 2
        low, high = low - room, high + room
        exponent = round(math.log2((high - low) / cells))
        first = math.floor(low / 2.0**exponent) - 2
        start += count
        size = math.ceil(high / 2.0**exponent) + 2 - first
        yield Mesh(until=start, exponent=exponent, first=first, cells=size)
