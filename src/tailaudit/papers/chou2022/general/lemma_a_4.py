"""Lemma A.4: standard inequalities between matrix norms and traces.

The cases include the families that attain equality, so that no constant has room to be wrong.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Inequality, Sides

Pair = tuple[np.ndarray, np.ndarray]
_SHAPES = ((1, 1), (1, 5), (5, 1), (2, 2), (3, 7), (7, 3), (12, 12))


def schatten(A: np.ndarray, p: float) -> np.ndarray:
    return np.linalg.norm(np.linalg.svd(A, compute_uv=False), ord=p, axis=-1)


def _frobenius(A: np.ndarray) -> np.ndarray:
    return np.linalg.norm(A, axis=(-2, -1))


def _trace(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.abs(np.einsum("...ij,...ji", A, B))


def _holder(p: float, q: float, A: np.ndarray, B: np.ndarray) -> Pair:
    return _trace(A, B), schatten(A, p) * schatten(B, q)


INEQUALITIES: dict[str, Callable[[np.ndarray, np.ndarray], Pair]] = {
    "product": lambda A, B: (_frobenius(A @ B), schatten(A, np.inf) * _frobenius(B)),
    "operator-below-frobenius": lambda A, _: (schatten(A, np.inf), _frobenius(A)),
    "frobenius-below-operator": lambda A, _: (
        _frobenius(A),
        np.sqrt(A.shape[-1]) * schatten(A, np.inf),
    ),
    "cauchy-schwarz": lambda A, B: (_trace(A, B), _frobenius(A) * _frobenius(B)),
    "holder-1": partial(_holder, 1, np.inf),
    "holder-3/2": partial(_holder, 1.5, 3),
    "holder-5": partial(_holder, 5, 1.25),
    "am-gm": lambda A, B: (2 * _trace(A, B), _frobenius(A) ** 2 + _frobenius(B) ** 2),
}


def _pairs(context: Context) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    rng, count = context.rng("lemma-a.4"), context.settings.pick(quick=20, default=100, full=2000)
    for n, m in _SHAPES:
        A, B = rng.normal(size=(count, n, m)), rng.normal(size=(count, m, n))
        U, _, Vt = np.linalg.svd(A, full_matrices=False)
        families = {
            "Gaussian": A,
            "rank one": A[:, :, :1] * A[:, :1, :],
            "equal singular values": U @ Vt,
            "badly scaled": A * 10 ** rng.uniform(-6, 6, size=(count, 1, m)),
        }
        for name, matrices in families.items():
            yield f"{name}, {n} by {m}", matrices, B
            yield f"{name}, {n} by {m}, B its transpose", matrices, matrices.mT


def _cases(name: str, context: Context) -> Iterator[Sides]:
    return (Sides(label, *INEQUALITIES[name](A, B)) for label, A, B in _pairs(context))


CLAIMS = [
    Claim(
        id="lemma-a.4",
        place="Lemma A.4, section A.2",
        title="Matrix inequalities",
        printed=Reading(
            "For an $n$ by $m$ matrix $A$: $$|AB|_F <= |A| |B|_F$$, "
            "$$|A| <= |A|_F <= sqrt(m) |A|$$, and the Cauchy-Schwarz, Hölder and AM-GM "
            "inequalities hold for $tr(AB)$.",
            [
                Inequality(
                    name, f"'{name}' on random and extremal matrices", partial(_cases, name), 1e-12
                )
                for name in INEQUALITIES
            ],
        ),
        notes=[
            "The traces need $AB$ to be square, so $B$ is taken to be $m$ by $n$.",
            "Definition A.3 takes the operator norm over $R^n$; it is read as $R^m$.",
        ],
    )
]
