"""Equation (D.1): the error in the sines of the principal angles, and in their tangents."""

from collections.abc import Iterator

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Fact,
    Inequality,
    Replay,
    Sides,
    Witness,
    rational,
    show,
    sympy,
)


def one_column(top: str, bottom: str) -> Replay:
    v, z = rational(top), rational(bottom)
    sine, tangent = z**2 / (v**2 + z**2), (z / v) ** 2
    return Replay(
        hypotheses={"$V^T W$ is invertible": v != 0},
        observed=f"$|Z^T QR(W)|^2 = {show(sine)}$",
        claimed=f"$|Z^T W (V^T W)^-1|^2 = {show(tangent)}$",
        violated=sine != tangent,
    )


def derivation() -> dict[str, bool]:
    k, m = sympy.symbols("k m", positive=True, integer=True)
    g, y = sympy.MatrixSymbol("G", k, k), sympy.MatrixSymbol("Y", m, k)
    inner = sympy.MatrixSymbol("K", k, k)
    gram = g.T * inner * g
    blocks = g.T * g + (y * g).T * (y * g)
    block = y * g * gram.inv() * (y * g).T
    s = sympy.Symbol("s", nonnegative=True)
    return {
        "with $G = V^T W$ and $Z^T W = Y G$, $W^T W = G^T K G$ for $K = I + Y^T Y$": (
            blocks - gram.subs(inner, sympy.Identity(k) + y.T * y)
        )
        .expand()
        .doit()
        .is_ZeroMatrix,
        "the projector on $W$ has the block $Y K^-1 Y^T$, whose trace is the left side": (
            block.doit() == y * inner.inv() * y.T
        ),
        "each eigenvalue $s$ of $Y^T Y$ adds $s / (1 + s)$ on the left, and no less on the right": (
            sympy.factor(s - s / (1 + s)).is_nonnegative
        ),
    }


def random_matrices(context: Context) -> Iterator[Sides]:
    rng = context.rng("equation-d.1")
    for n, k in ((2, 1), (3, 2), (16, 2), (40, 30)):
        w = rng.normal(size=(50, n, k))
        w[:, k:] *= np.geomspace(1e-3, 10, 50)[:, None, None]
        sines = np.sum(np.linalg.qr(w).Q[:, k:] ** 2, axis=(1, 2))
        tangents = np.sum((w[:, k:] @ np.linalg.inv(w[:, :k])) ** 2, axis=(1, 2))
        yield Sides(f"n = {n}, k = {k}", sines, tangents)


CLAIMS = [
    Claim(
        id="equation-d.1",
        place="Equation (D.1), appendix D",
        title="The two forms of the k-PCA error",
        printed=Reading(
            "$$X_t = |Z^T QR(W_t)|_F^2 = |Z^T W_t (V^T W_t)^-1|_F^2$$.",
            [
                Witness(
                    "one-column",
                    "$n = 2$ and $k = 1$, with $V = (1, 0)$, $Z = (0, 1)$ and $W = ({top}, "
                    "{bottom})$.",
                    one_column,
                    {"top": "1", "bottom": "1"},
                )
            ],
        ),
        repaired=Reading(
            "$$|Z^T QR(W_t)|_F^2 <= |Z^T W_t (V^T W_t)^-1|_F^2 = X_t$$.",
            [
                Exact(
                    "principal-angles",
                    "Matrix identities in symbolic dimensions reduce it to $s / (1 + s) <= s$.",
                    derivation,
                    assumes=[Fact.SPECTRAL],
                ),
                Inequality("random-matrices", "Both sides computed as written.", random_matrices),
            ],
        ),
        impact="misprint",
        failure=(
            "The first form sums squared sines and the second squared tangents. The analysis uses "
            "only the second, which is the larger, so its bounds hold for both."
        ),
    )
]
