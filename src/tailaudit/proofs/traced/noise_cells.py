"""Cut the range of each draw into cells, finely where the step bends or jumps."""

import math

import numpy as np
from scipy.special import ndtri

from tailaudit.proofs.traced.pilot import Transitions, at_atoms, masses
from tailaudit.proofs.traced.step import Drawn

Cells = dict[str, np.ndarray]
# Cells are halved until they seem to cost less than this share of the bound.
_TOLERANCE = 0.02


def first_cells(transitions: Transitions, rare: float) -> Cells:
    """Before the states are known. What is left out, or undefined, has a chance of about `rare`."""
    cells: Cells = {}
    for drawn in transitions.draws:
        if drawn.noise == "normal":
            edge = -ndtri(rare / 2)
            z = np.linspace(-edge, edge, 2 * math.ceil(min(1.5 * edge, 16)) + 1)
        elif drawn.noise == "bounded":
            least = max(transitions.variances[id(drawn)].min(), 1e-3)
            z = np.linspace(
                -1, 1, 5 if least == 1 else 1 + 2 ** math.ceil(math.log2(6 / least**0.5))
            )
        else:
            z = np.linspace(0, 1, 3 if drawn.noise == "slope" else 9)
        cells[drawn.name] = np.union1d(z, cells.get(drawn.name, []))
    near = 0.25 ** np.arange(2, 1 + min(math.ceil(-math.log(rare, 4)), 100))
    for name in {drawn.name for drawn in transitions.draws if drawn.noise == "uniform"}:
        inside, at_0, at_1 = (_is_defined(transitions, cells, name, z) for z in (0.4, 0.0, 1.0))
        added = [near] * (inside and not at_0) + [1 - near[:25]] * (inside and not at_1)
        cells[name] = np.unique(np.concatenate([cells[name], *added]))
    return cells


def refined(transitions: Transitions, cells: Cells, ranges: np.ndarray, most: int) -> Cells:
    """With up to about `most` for each draw. `ranges` are those of the state, by step."""
    cells, T = dict(cells), len(ranges)
    shares = np.linspace(0.1, 0.9, 33)
    places = {i: np.interp(shares, [0, 1], ranges[i]) for i in {0, T // 8, T // 2, T - 1}}
    for drawn in {drawn.name: drawn for drawn in transitions.draws}.values():
        z = cells[drawn.name]
        # The cells that close in on an undefined end leave the others no finer.
        closing = int((masses(drawn, z) < 0.01).sum()) if drawn.noise == "uniform" else 0
        limit = 9 if drawn.noise == "slope" else most + 2 * closing
        while len(z) < limit:
            costs = [_costs(transitions, cells, drawn, z, *place) for place in places.items()]
            # A rare cell counts for more than its mass, since a crossing goes through such cells,
            # and all the more in few steps.
            cost, weight = np.mean(costs, axis=0), np.sqrt(masses(drawn, z)) + 0.3 / T
            if cost @ weight <= _TOLERANCE * weight.sum():
                break
            worst = np.argsort(-cost * weight)[: max(2, len(z) // 8)]
            if len(finer := np.union1d(z, (z[worst] + z[worst + 1]) / 2)) == len(z):
                break
            z = finer
        cells[drawn.name] = z
    return cells


def _is_defined(transitions: Transitions, cells: Cells, name: str, z: float) -> bool:
    """Whether the first and the last step get by without an infinity, if the draw gives z."""
    law, x = transitions.law(cells), transitions.start + 1e-9
    try:
        with np.errstate(all="raise", under="ignore"):
            for index in (0, transitions.horizon - 1):
                list(transitions.outcomes(index, x, law, name, np.array([z])))
    except FloatingPointError:
        return False
    return True


def _costs(
    transitions: Transitions, cells: Cells, drawn: Drawn, z: np.ndarray, index: int, x: np.ndarray
) -> np.ndarray:
    """For each cell, how far the next state's moments are from their chords, in units of noise."""
    ends, middles = (
        _profile(transitions, cells, drawn, atoms, index, x) for atoms in (z, (z[1:] + z[:-1]) / 2)
    )
    mass = masses(drawn, z)[:, None]
    with np.errstate(all="ignore"):
        moments = np.nansum(middles * mass, axis=1)
        variance = np.maximum(moments[1::2] - moments[::2] ** 2, 0).mean(axis=1, keepdims=True)
        bends = np.abs(middles - (ends[:, 1:] + ends[:, :-1]) / 2)
        bends = np.nan_to_num(bends, posinf=0).mean(axis=2)
        # A bias in the mean adds up over the steps, faster than the noise does.
        cost = bends[::2] / np.sqrt(variance) * [[math.sqrt(index + 1)], [1]]
        if drawn.noise in ("uniform", "normal"):
            cost[0] += bends[1] / variance[0]
    return np.nan_to_num(cost, posinf=0).sum(axis=0)


def _profile(
    transitions: Transitions, cells: Cells, drawn: Drawn, z: np.ndarray, index: int, x: np.ndarray
) -> np.ndarray:
    """`[moment, z, x]`: given the draw, the first two of the state's move, and of the quantity."""
    atoms = np.interp(z, [0, 1], drawn.between) if drawn.noise == "slope" else z
    found, law = np.zeros((4, len(z), len(x))), transitions.law(cells)
    with np.errstate(all="ignore"):
        for w, y, X in transitions.outcomes(index, x, law, drawn.name, atoms):
            for moment, values in enumerate([y - x, (y - x) ** 2, X, X**2]):
                found[moment] += at_atoms(w, values)
    return found
