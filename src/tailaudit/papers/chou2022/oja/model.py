"""One step of Algorithm 2, with its sign as printed, as the proofs take it."""

import numpy as np

from tailaudit import Model, State, Streams
from tailaudit.checks import Fact

from .claims.lemma_d3 import D5
from .dynamic import Oja

SCALE = 36


def offset_for(lam: float, gap: float, ell: float) -> float:
    """The t_0 of the theorems, for ell = log(1/delta)."""
    return SCALE * lam * (ell + 1) / gap**2


def _padded(array: np.ndarray, oja: Oja) -> np.ndarray:
    """With zeros, so that all vectors and matrices have one size."""
    size = max(oja.instance.start.shape)
    return np.pad(array, [*((0, size - length) for length in array.shape[:-1]), (0, 0)])


def _reads(oja: Oja, state: State) -> dict[str, object]:
    return {"Y": _padded(state["Y"], oja), "low": oja.instance.eigenvalues[oja.instance.k]}


def _draws(oja: Oja, state: State, streams: Streams, t: int) -> State:
    spectrum, rows, k = oja.instance.eigenvalues, oja.instance.rows, oja.instance.k
    if rows is None:
        x = np.sqrt(spectrum)[:, None] * streams.signs(len(spectrum))
    else:
        x = rows[streams.integers(len(rows))].T
    return {"v": _padded(x[:k], oja), "z": _padded(x[k:], oja)}


MEANS = (
    "E(cross) == 0; E(twisted) == 0; E(v2) == lambda; E(down2) <= low*X[t-1]; "
    "E(up2) >= (low + gap)*X[t-1]"
)
OJA_STEP = Model(
    parameters="0 < gap <= lambda <= 1; 0 <= low <= lambda; t_0 > 0",
    start="X[0] <= 1",
    step=[
        "Y matrix; v, z random vector; v2 + norm(z)^2 == 1; X[t] = dot(Y[t], Y[t])",
        "up = Y[t-1]*v; down = transpose(Y[t-1])*z; A = v + down; r = z - up; a = dot(A, v)",
        "eta = -1/(gap*(t + t_0)); g = 1/(1 - eta*a); Y[t] = Y[t-1] - eta*g*outer(r, A)",
        "v2 = norm(v)^2; up2 = norm(up)^2; down2 = norm(down)^2",
        "cross = dot(v, down); twisted = dot(up, Y[t-1]*down)",
        MEANS,
    ],
    meaning=r"Algorithm 2 is $W_t = (I - eta x x^\top) W_{t-1}$, and its learning rate $eta$ may "
    "be negative. In the eigenbasis $x = (v, z)$, where $v$ has the top $k$ coordinates, and "
    r"$Y_t = Z^\top W_t (V^\top W_t)^-1$ moves by (D.5). All are padded with zeros to one size. "
    "The means follow from the second moment of $x$ being diagonal, with $low = lambda_{k+1}$.",
    assumes=[Fact.SPECTRAL],
    lemmas=[D5],
    reads=_reads,
    draws=_draws,
)
#: The offset for which the theorems are proved.
TUNED = OJA_STEP.where(f"t_0 = {SCALE}*lambda*(log(1/delta) + 1)/gap^2")
