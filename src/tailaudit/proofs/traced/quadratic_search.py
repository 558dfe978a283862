"""Search for proofs of the quadratic route. Nothing here is trusted: `chance` checks each result.

A backward pass finds the least potentials for many values of theta at once. A forward pass then
follows the second moments S of the worst path, and those steer the next pass's multipliers.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import fmpq_mat

from tailaudit.proofs.process import ConditionError
from tailaudit.proofs.traced.linear import (
    SUB_GAUSSIAN,
    LinearStep,
    first_state,
    has_constant,
    linear_steps,
)
from tailaudit.proofs.traced.quadratic import Quadratic, chance
from tailaudit.proofs.traced.step import TracedStep
from tailaudit.simulation.progress import Progress

#: Room for rounding errors, relative and absolute, so that the exact check passes.
_ROOM, _TINY = 1e-12, 1e-250
#: What each pass multiplies the best theta so far by. The wide grids are for when the first misses.
_GRIDS = [np.logspace(-4, 4, 25), *(np.logspace(-d, d, 13) for d in (0.4, 0.15, 0.1, 0.1))]
_WIDE_GRIDS = [np.logspace(-250, 250, 51), np.logspace(-10, 10, 41), *_GRIDS[1:]]
#: Each window of a union ends this many times later than the one before.
_WINDOW_RATIO, _MOST_WINDOWS = 4, 6


class _FloatStep:
    """A `LinearStep` in floats. Each draw comes with its place among the coordinates."""

    def __init__(self, step: LinearStep) -> None:
        self.update, self.squares = _floats(step.update), _floats(step.squares)
        draws = [draw if isinstance(draw, str) else _floats(draw)[0] for draw in step.draws]
        self.draws = list(enumerate(draws, len(self.update)))


@dataclass
class _Attempt:
    """The lists of a proof. At step t, the log of its chance is at most need - theta * squares."""

    potentials: list[np.ndarray]
    multipliers: list[list[np.ndarray]]
    #: For each draw, its mean on the worst path, as a row over the coordinates before it.
    leanings: list[list[np.ndarray]]
    thetas: np.ndarray
    needs: np.ndarray

    def candidate(self, index: int) -> "_Attempt":
        """One of a batch."""
        return _Attempt(
            [W[index].copy() for W in self.potentials],
            [[lam[index] for lam in lams] for lams in self.multipliers],
            [[row[index].copy() for row in rows] for rows in self.leanings],
            self.thetas[index],
            self.needs[index],
        )

    def proof(self) -> Quadratic:
        first = int(np.flatnonzero(self.thetas)[0]) + 1
        lower = {n: np.tril_indices(n) for n in set(map(len, self.potentials))}
        return Quadratic(
            first=first,
            last=len(self.thetas),
            potentials=[W[lower[len(W)]].tolist() for W in self.potentials],
            multipliers=[list(map(float, lams)) for lams in self.multipliers],
            thetas=self.thetas[first - 1 :].tolist(),
        )


class QuadraticRoute:
    """Finds proofs for a linear step. Any other step raises `UnprovableError`."""

    def __init__(self, step: TracedStep, horizon: int) -> None:
        exact = linear_steps(step, horizon)
        self._step, self._steps = step, [_FloatStep(each) for each in exact]
        self._start, self._is_affine = np.array(first_state(step)), has_constant(step)
        self._progress = Progress(f"{step.name}: searching for a proof")
        # The ceiling on the sum of squares is the quantity's ceiling to this power.
        self._powers = np.array([2.0 if each.is_root else 1.0 for each in exact])

    @np.errstate(all="ignore")
    def guess(self, delta: float, event: str = "uniform") -> tuple[np.ndarray, np.ndarray]:
        """Zeros, and a rough ceiling for each step, from the worst gradients for the last one."""
        horizon = len(self._steps)
        if event == "last":  # One ceiling needs no shape.
            return np.zeros(horizon), np.ones(horizon)
        worst = self._search(np.append(np.full(horizon - 1, np.inf), 1.0), delta, 0.0)

        def sizes(start: np.ndarray, noise: float) -> np.ndarray:
            moments = self._moments(horizon, start, worst, noise, tilt=0.0)
            pairs = zip(self._steps, moments, strict=True)
            return np.sqrt(np.abs([np.vdot(now.squares, S) for now, S in pairs]))

        drift, spread = sizes(self._start, 0.0), sizes(0 * self._start, 1.0)
        # With momentum the drift passes through 0, where no quadratic potential can follow it.
        envelope = np.array([drift[i : i + i // 2 + 3].max() for i in range(horizon)])
        squares = (envelope + math.sqrt(2 * math.log(2 / delta)) * spread) ** 2
        squares = np.clip(np.nan_to_num(squares, nan=np.inf), 1e20 * _TINY, 1 / _TINY)
        squares = np.maximum(squares, 1e-30 * np.maximum.accumulate(squares))
        return np.zeros(horizon), squares ** (1 / self._powers)

    @np.errstate(all="ignore")
    def fit(
        self, rest: np.ndarray, shape: np.ndarray, delta: float, enough: float = 0.0
    ) -> tuple[float, list[Quadratic]] | None:
        """Nearly the least factor, and checked proofs, for the ceilings rest + factor * shape.

        Steps where shape is infinite are not judged. Any factor up to `enough` ends the search.
        """
        judged = np.flatnonzero(shape != np.inf)
        if not judged.size:
            return 0.0, []
        if np.any(rest[judged] != 0) or not np.all(shape[judged] > 0):
            return None
        shape = shape[: judged[-1] + 1]
        options, least = [], math.inf
        for windows in ([shape], _geometric_windows(shape)):
            attempts = []
            for window in windows if least > enough else []:
                attempt = self._search(window, delta / len(windows), enough)
                if attempt is None or self._factor(attempt, shape, delta) >= least:
                    break
                attempts.append(attempt)
            if windows and len(attempts) == len(windows):
                least = self._shared_factor(attempts, shape, delta)
                options.append((least, attempts))
        for factor, attempts in sorted(options, key=lambda option: option[0]):
            with suppress(ConditionError):
                proofs = [attempt.proof() for attempt in attempts]
                if sum(chance(self._step, factor * shape, proof) for proof in proofs) < delta:
                    return factor, proofs
        return None

    def _factor(self, attempt: _Attempt, shape: np.ndarray, delta: float) -> np.ndarray:
        """The least that gives this chance, for each candidate."""
        last = attempt.thetas.shape[-1]
        squares = (attempt.needs - math.log(delta) + 1e-6) / attempt.thetas
        factors = squares ** (1 / self._powers[:last]) / shape[:last]
        factor = np.where(attempt.thetas == 0, 0, factors).max(axis=-1) * (1 + 1e-9)
        return np.where(factor < np.inf, np.maximum(factor, 1e-300), np.inf)

    def _shared_factor(self, attempts: list[_Attempt], shape: np.ndarray, delta: float) -> float:
        """The least for a union, in which each window takes the share of delta that it needs."""
        low = max(float(self._factor(each, shape, delta)) for each in attempts)
        high = max(float(self._factor(each, shape, delta / len(attempts))) for each in attempts)
        while high > 1.001 * low and high < math.inf:
            middle, total = math.sqrt(low) * math.sqrt(high), 0.0
            squares = (middle / (1 + 1e-9) * shape) ** self._powers[: len(shape)]
            for each in attempts:
                logs = each.needs - each.thetas * squares[: len(each.thetas)]
                total += np.exp(logs[each.thetas > 0].max())
            low, high = (low, middle) if total < delta * (1 - 1e-6) else (middle, high)
        return high

    def _search(self, shape: np.ndarray, delta: float, enough: float) -> _Attempt | None:
        """The best single potential for a window that ends with a judged step."""
        moments = self._moments(len(shape), self._start, None)
        usual = np.vdot(self._steps[len(shape) - 1].squares, moments[-1])
        attempt = self._refined(shape, delta, enough, moments, 1 / usual, _GRIDS)
        return attempt or self._refined(shape, delta, enough, moments, 1.0, _WIDE_GRIDS)

    def _refined(
        self,
        shape: np.ndarray,
        delta: float,
        enough: float,
        moments: list[np.ndarray],
        theta: float,
        grids: list[np.ndarray],
    ) -> _Attempt | None:
        """The best of one pass for each grid, starting around this theta for the last step."""
        powers = self._powers[: len(shape)]
        profile = (shape[-1] / shape) ** powers
        # The full tilt holds a path at the ceiling all along a window, and then passes oscillate.
        tilt = 0.5 if np.any(shape[:-1] < np.inf) else 1.0
        best, least, thetas = None, math.inf, theta * profile
        for number, grid in enumerate(grids, 1):
            # A judged step keeps a positive theta, however high its ceiling.
            candidates = np.where(shape < np.inf, np.maximum(np.outer(grid, thetas), 1e-300), 0)
            batch = self._backward(candidates, moments)
            factors = self._factor(batch, shape, delta)
            # Without noise every large theta is as good, and the least is furthest from overflow.
            index = int(np.argmax(factors <= 1.001 * factors.min()))
            is_missed = grid is _GRIDS[0] and index in (0, len(grid) - 1)
            if is_missed or factors[index] == math.inf:
                break
            attempt, factor, before = batch.candidate(index), factors[index], least
            if factor < least:
                best, least = attempt, factor
            is_settled = grid[-1] < 2 and abs(factor / before - 1) < 0.01
            if least <= enough or is_settled or number == len(grids):
                break
            # Ville's inequality needs theta times the ceiling to grow as the costs add up.
            levels = attempt.needs - math.log(delta)
            thetas = attempt.thetas[-1] * profile * (levels / levels[-1])
            caps = (factor * shape) ** powers
            new = self._moments(len(shape), self._start, attempt, tilt=tilt, caps=caps)
            moments = [(S + T) / 2 for S, T in zip(moments, new, strict=True)]
        return best

    def _backward(self, thetas: np.ndarray, moments: list[np.ndarray]) -> _Attempt:
        """The least potentials for each row of thetas. A row that fails gets NaNs."""
        count, last = thetas.shape
        Q = np.zeros((count, len(self._start), len(self._start)))
        costs, potentials, multipliers, leanings = np.zeros((count, last)), [], [], []
        for i in reversed(range(last)):
            now, S = self._steps[i], moments[i]
            W = now.update.T @ Q @ now.update
            scale = (np.sqrt(_diagonal(Q)) @ np.abs(now.update)) ** 2
            if thetas[0, i]:
                needed = thetas[:, i, None, None] * now.squares
                scale += _diagonal(needed)
                W = needed if i == last - 1 else _above_both(W, needed, S, scale)
            _diagonal(W)[:] += _ROOM * scale + _TINY
            Q, costs[:, i], lams, rows = _without_draws(W, now, S)
            potentials.append(W)
            multipliers.append(lams)
            leanings.append(rows)
            self._progress(1)
        initial = Q @ self._start @ self._start + _ROOM * (_diagonal(Q) @ self._start**2)
        needs = initial[:, None] + costs.cumsum(axis=1)
        return _Attempt(potentials[::-1], multipliers[::-1], leanings[::-1], thetas, needs)

    def _moments(
        self,
        last: int,
        start: np.ndarray,
        worst: _Attempt | None,
        noise: float = 1.0,
        tilt: float = 1.0,
        caps: np.ndarray | None = None,
    ) -> list[np.ndarray]:
        """Second moments of each step's coordinates, with the draws leaning as `worst` says.

        `noise` scales each noise's variance, and `tilt` its mean. `caps` limit the quantity.
        """
        state, moments = np.outer(start, start), []
        for i, now in enumerate(self._steps[:last]):
            S = np.zeros_like(now.squares)
            S[: len(state), : len(state)] = state
            for index, (v, draw) in enumerate(now.draws):
                row, before = worst.leanings[i][index] if worst else np.zeros(v), S[:v, :v]
                mixed = before @ row
                own = abs(row @ mixed)
                if isinstance(draw, str):
                    weight, S[v, v] = tilt, tilt**2 * own + noise * _variance(draw)
                else:
                    S[v, v] = abs(draw @ before @ draw) + _ROOM * (draw**2 @ before.diagonal())
                    weight = np.sqrt(S[v, v]) / np.sqrt(own + _TINY)
                S[v, :v] = S[:v, v] = weight * mixed
            # A path ends at its first crossing.
            if caps is not None and (size := np.vdot(now.squares, S)) > caps[i]:
                S *= caps[i] / size
                S[0, 0] = 1.0 if self._is_affine else S[0, 0]
            _diagonal(S)[:] += _ROOM * np.abs(S.diagonal()) + _TINY
            moments.append(S)
            state = now.update @ S @ now.update.T
        return moments


def _without_draws(
    W: np.ndarray, now: _FloatStep, S: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], list[np.ndarray]]:
    """The form that is left in the state, the cost, the multipliers and the leanings."""
    Q, cost, lams, rows = W, np.zeros(len(W)), [], []
    for v, draw in reversed(now.draws):
        Q, q, Q_vv = Q[:, :v, :v], Q[:, v, :v], Q[:, v, v] * (1 + _ROOM)
        if not isinstance(draw, str):
            # The gap that makes lam y^2 + q^2 / gap least on average.
            pull = np.sqrt(np.abs((q @ S[:v, :v] * q).sum(axis=1)))
            gap = np.maximum(pull / np.sqrt(S[v, v]), 1e-4 * Q_vv)
            lams.append((Q_vv + gap) * (1 + _ROOM))
            Q = Q + lams[-1][:, None, None] * (draw[:, None] * draw)
            row = q / gap[:, None]
        elif draw in SUB_GAUSSIAN:
            steepness = 2 * _variance(draw) * Q_vv
            cost -= np.log1p(-steepness) / 2
            row = q * (2 * _variance(draw) / (1 - steepness))[:, None]
        else:
            cost += Q_vv
            row = 2 * q
        Q = Q + row[:, :, None] * q[:, None, :]
        rows.append(row)
    return Q, cost, lams[::-1], rows[::-1]


def _above_both(A: np.ndarray, B: np.ndarray, S: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The form above A and B with the least mean under S. `scale` bounds their diagonals."""
    spread = np.sqrt(S.diagonal())
    units = spread[:, None] * spread
    correlations = S / units + 0.01 * np.eye(len(S))
    try:
        C = np.linalg.cholesky(correlations)
        difference = C.T @ ((B - A) * units) @ C
        is_finite = np.isfinite(difference).all(axis=(1, 2), keepdims=True)
        values, vectors = np.linalg.eigh(np.where(is_finite, difference, 0))
        vectors = np.linalg.inv(C).T @ vectors
    except np.linalg.LinAlgError:
        return A + B
    excess = (vectors * np.maximum(values, 0)[:, None, :]) @ vectors.mT
    _diagonal(excess)[:] += _ROOM * (scale @ spread**2)[:, None]
    return A + np.where(is_finite, excess / units, B)


def _geometric_windows(shape: np.ndarray) -> list[np.ndarray]:
    """The shape in parts, the latest first; or none, if one part would hold every judged step."""
    windows, judged = list[np.ndarray](), np.flatnonzero(shape < np.inf)
    while judged.size:
        end = judged[-1] + 1
        begin = end // _WINDOW_RATIO if len(windows) < _MOST_WINDOWS - 1 else 0
        windows.append(np.where(np.arange(end) >= begin, shape[:end], np.inf))
        judged = judged[judged < begin]
    return windows if len(windows) > 1 else []


def _diagonal(matrices: np.ndarray) -> np.ndarray:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def _variance(noise: str) -> float:
    return float(SUB_GAUSSIAN.get(noise, 1))


def _floats(matrix: fmpq_mat) -> np.ndarray:
    try:
        return np.array(matrix.tolist(), float)
    except OverflowError:
        return np.full((matrix.nrows(), matrix.ncols()), np.inf)
