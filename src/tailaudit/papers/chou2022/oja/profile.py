"""Oja's profile: its proof, and a check on Lemma D.9's families and by a search."""

from fractions import Fraction
from functools import partial

import numpy as np

from tailaudit.certified import Laws, ProfileProof, Step, moment_checks
from tailaudit.checks import Check, Context
from tailaudit.framework import Process

from .claims.families import directions, laws
from .claims.noise import terms
from .model import OJA_STEP
from .proofs.one_step import profile

_ATOMS = 4


def checks(process: Process) -> list[Check]:
    searched = [
        Laws(f"k = {k}", 2 + _ATOMS * (n + 2) + (n - k) * k, partial(_searched, n, k))
        for n, k in ((2, 1), (4, 2))
    ]
    proof = ProfileProof(
        OJA_STEP.where("offset = t_0"), profile, process, keeping="X[t], X[t-1], N"
    )
    # The proxy is the difference squared, which is 4 times what an even two-point law needs.
    return [*moment_checks(process, searched, _structured, false_proxy=Fraction(1, 5)), proof]


def _state(position: np.ndarray, gap: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """X and eta, out to the edges of the profile: eta X = 1, and H_t = 0."""
    X = 10 ** (10 * position[0] - 8)
    return X, np.minimum(1 / X, 1 / (2 * gap)).clip(max=100) * 1e-5 ** position[1]


def _structured(context: Context) -> list[Step]:
    rng, found = context.rng("profile oja families"), []
    grid = np.reshape(np.meshgrid(np.linspace(0, 1, 11), np.linspace(0, 1, 4)), (2, -1))
    for family, law in laws(rng):
        X, eta = _state(grid, law.gap)
        for state, direction in directions(law, rng):
            parts = terms(law, direction, X[:, None], eta[:, None])
            label = f"{family}, Y {state}, n = {law.n}, k = {law.k}"
            outcomes = (X + parts.change.T, parts.a.T, parts.pull.T, parts.move.T)
            found.append(_step(label, X, eta, law.lam, law.gap, law.weights[:, None], *outcomes))
    return found


def _searched(n: int, k: int, points: np.ndarray) -> Step:
    """An atom shorter than 1 is completed along one of many further axes, where Y is zero."""
    atoms = points[2 : 2 + _ATOMS * (n + 2)].reshape(_ATOMS, n + 2, -1).transpose(0, 2, 1)
    p = atoms[..., 0] ** 2 + 1e-4
    p /= p.sum(axis=0)
    x = atoms[..., 2:] - 0.4999
    x *= (0.03 ** atoms[..., 1] / np.linalg.norm(x, axis=-1))[..., None]
    spectrum, basis = np.linalg.eigh(np.einsum("ac,aci,acj->cij", p, x, x))
    spectrum, x = spectrum[:, ::-1], np.einsum("aci,cij->acj", x, basis[..., ::-1])
    x = np.concatenate([x, np.sqrt(np.maximum(1 - np.sum(x**2, -1, keepdims=True), 0))], axis=-1)
    lam, gap = spectrum[:, :k].sum(axis=1), np.maximum(spectrum[:, k - 1] - spectrum[:, k], 1e-15)

    X, eta = _state(points, gap)
    Y = points[-(n - k) * k :].T.reshape(-1, n - k, k) - 0.4999
    Y *= (np.sqrt(X) / np.linalg.norm(Y, axis=(1, 2)))[:, None, None]
    Y = np.pad(Y, ((0, 0), (0, 1), (0, 0)))
    # Algorithm 2 itself, from W = (I, Y).
    W = np.concatenate([np.broadcast_to(np.eye(k), (len(Y), k, k)), Y], axis=1)
    A = np.einsum("aci,cik->ack", x, W)
    moved = W + eta[:, None, None] * x[..., None] * A[..., None, :]
    after = np.sum((moved[..., k:, :] @ np.linalg.inv(moved[..., :k, :])) ** 2, axis=(2, 3))
    r = x[..., k:] - np.einsum("cik,ack->aci", Y, x[..., :k])
    a, q = np.sum(A * x[..., :k], axis=-1), np.einsum("aci,cik,ack->ac", r, Y, A)
    w = np.sum(r**2, axis=-1) * np.sum(A**2, axis=-1)
    return _step(f"searched law, k = {k}", X, eta, lam, gap, p, after, a, q, w)


def _step(label: str, *arrays: np.ndarray | float) -> Step:
    X, eta, lam, gap, p, after, a, q, w = map(np.asarray, arrays)
    rest = eta**2 * (2 * np.abs(a * q) / (1 + eta * a) + w / (1 + eta * a) ** 2)
    # Any step size is the schedule's for some t + offset.
    at = {"t": 1 / (gap * eta), "offset": 0 * X, "Lambda": X, "lambda": lam, "gap": gap}
    noise = 2 * eta * (q - np.sum(p * q, axis=0)) + rest
    return Step(label, at, p, after, noise, size=2 * eta * np.abs(q).max(axis=0))
