"""Check a proof of the quadratic route, in exact arithmetic. Nothing here searches.

Step t has a potential W_t, a quadratic form in its coordinates. Averaging over its draws gives
E exp(W_t) <= exp(Q_t + c_t - c_{t-1}), where Q_t is a form in the state that the step begins with.
If each W_t is at least Q_{t+1} of the next state, exp(W_t - c_t) is a supermartingale. If it is
also at least theta_t times the quantity, Ville's inequality bounds the chance of a crossing.
"""

import math
from typing import Literal

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat
from pydantic import Field

from tailaudit.proofs.process import ConditionError, Frozen
from tailaudit.proofs.traced.linear import (
    SUB_GAUSSIAN,
    LinearStep,
    as_rational,
    first_state,
    is_semidefinite,
    linear_steps,
)
from tailaudit.proofs.traced.step import TracedStep

_BITS = 256


class Quadratic(Frozen):
    """A proof for the steps `first` to `last`.

    Each step from 1 has a potential, as the rows of its lower triangle in one list, and a
    multiplier for each of its gradients. Each step from `first` has a theta.
    """

    route: Literal["quadratic"] = "quadratic"
    first: int = Field(ge=1)
    last: int = Field(ge=1)
    potentials: list[list[float]]
    multipliers: list[list[float]]
    thetas: list[float]


def chance(step: TracedStep, ceilings: np.ndarray, proof: Quadratic) -> float:
    """At least the chance that the quantity exceeds ceilings[t - 1] at some t of the window."""
    first, last = proof.first, proof.last
    lengths = len(proof.potentials), len(proof.multipliers), len(proof.thetas)
    if not 1 <= first <= last <= len(ceilings) or lengths != (last, last, last - first + 1):
        raise ConditionError(f"the proof does not fit steps {first} to {last}")
    steps, start = linear_steps(step, last), fmpq_mat([list(map(as_rational, first_state(step)))])
    # Q starts at 0, so every W and Q below is semidefinite. The formulas for the draws need that.
    Q, later_cost, levels = fmpq_mat(start.ncols(), start.ncols()), arb(0), []
    with ctx.workprec(_BITS):
        for t in range(last, 0, -1):
            now = steps[t - 1]
            W = _symmetric(proof.potentials[t - 1], now.update.ncols(), t)
            is_above = is_semidefinite(W - now.update.transpose() * Q * now.update)
            _require(is_above, t, "the potential is too low for the steps that follow")
            if t >= first and ceilings[t - 1] != math.inf:
                level = _level(W, now, proof.thetas[t - first], ceilings[t - 1], t)
                levels.append(level + later_cost)
            Q, cost = _averaged(W, now, proof.multipliers[t - 1], t)
            later_cost += cost
        if not levels:
            return 0.0
        initial = (start * Q * start.transpose())[0, 0]
        exponent = (initial + later_cost - min(level.lower() for level in levels)).upper()
        if not exponent < 0:
            return 1.0
        bound = max(exponent, arb(-1000)).exp().upper()
        return min(1.0, math.nextafter(float(bound), math.inf))


def _level(W: fmpq_mat, now: LinearStep, theta: float, ceiling: float, t: int) -> fmpq:
    """A number that the potential reaches whenever the quantity exceeds the ceiling."""
    _require(not math.isnan(ceiling), t, "the ceiling is not a number")
    _require(theta >= 0, t, "theta is negative")
    covers = is_semidefinite(W - now.squares * as_rational(theta))
    _require(covers, t, "the potential is too low for the quantity")
    height = as_rational(max(ceiling, 0.0))
    return as_rational(theta) * (height**2 if now.is_root else height)


def _averaged(W: fmpq_mat, now: LinearStep, lams: list[float], t: int) -> tuple[fmpq_mat, arb]:
    """Q and c with E exp(W) <= exp(Q + c), given the state. The last draw goes first."""
    gradients = sum(not isinstance(draw, str) for draw in now.draws)
    _require(len(lams) == gradients, t, "each gradient needs one multiplier")
    Q, cost, unused = W, arb(0), list(lams)
    for done, draw in enumerate(reversed(now.draws)):
        if done and done % 3 == 0:  # Each draw doubles the digits.
            Q = _rounded_up(Q)
        # In terms of the draw v, the form is Q + 2 q v + Q_vv v^2.
        *rows, (*mixed, Q_vv) = Q.tolist()
        Q, q = fmpq_mat([row[:-1] for row in rows]), fmpq_mat([mixed])
        if not isinstance(draw, str):
            # Add lam (y^2 - v^2) >= 0, and take the worst v.
            lam = as_rational(unused.pop())
            _require(lam > Q_vv, t, "a gradient's multiplier is too small")
            Q += draw.transpose() * draw * lam
            kappa = 1 / (lam - Q_vv)
        elif draw in SUB_GAUSSIAN:
            room = 1 - 2 * SUB_GAUSSIAN[draw] * Q_vv
            _require(room > 0, t, "the potential is too steep for the noise")
            kappa = 2 * SUB_GAUSSIAN[draw] / room
            cost -= arb(room).log() / 2
        else:
            # Hoeffding's lemma, and v^2 <= 1.
            kappa = fmpq(2)
            cost += Q_vv
        Q += q.transpose() * q * kappa
    return Q, cost


def _rounded_up(Q: fmpq_mat) -> fmpq_mat:
    """A form with fewer digits that is at least this semidefinite one.

    Since Q_ij^2 <= Q_ii Q_jj, relative errors of eps change it by at most eps n diag(Q).
    """
    n = Q.nrows()
    rounded = fmpq_mat(n, n, [arb(entry).mid().fmpq() for entry in Q.entries()])
    for i in range(n):
        rounded[i, i] *= 1 + fmpq(n, 2 ** (_BITS - 8))
    return rounded


def _symmetric(triangle: list[float], n: int, t: int) -> fmpq_mat:
    _require(len(triangle) == n * (n + 1) // 2, t, "the potential has the wrong size")
    matrix, entries = fmpq_mat(n, n), map(as_rational, triangle)
    for i in range(n):
        for j in range(i + 1):
            matrix[i, j] = matrix[j, i] = next(entries)
    return matrix


def _require(holds: bool, t: int, otherwise: str) -> None:
    if not holds:
        raise ConditionError(f"at step {t}, {otherwise}")
