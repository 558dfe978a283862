"""A data file's rows on the unit sphere, and their spectrum."""

from pathlib import Path

import numpy as np

from tailaudit.base.errors import InputError

#: The eigenvalues sum to 1, so a smaller gap may be rounding alone.
SMALLEST_GAP = 1e-11


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """The rows, each scaled to unit length."""
    rows = matrix / np.abs(matrix).max(axis=1, keepdims=True)  # or the squares could overflow
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def spectrum(matrix: np.ndarray) -> np.ndarray:
    """The eigenvalues of E x x' over the unit rows, largest first."""
    rows = unit_rows(matrix)
    return np.maximum(np.linalg.eigvalsh(rows.T @ rows / len(rows))[::-1], 0)


def gaps(eigenvalues: np.ndarray) -> np.ndarray:
    """lambda_k - lambda_{k+1} for k = 1, 2, ..."""
    differences = eigenvalues[:-1] - eigenvalues[1:]
    return np.where(differences < SMALLEST_GAP, 0.0, differences)


def require_gap(path: Path, eigenvalues: np.ndarray, k: int) -> None:
    found = gaps(eigenvalues)
    if k > len(found):
        raise InputError(
            f"{path} gives {len(eigenvalues)} columns, too few for k = {k}; "
            f"give --k {len(found)} or less"
        )
    if found[k - 1] == 0:
        way_out = f"give --k {found.argmax() + 1} for the widest" if found.any() else "no k has one"
        raise InputError(
            f"{path} has a zero gap at k = {k}: eigenvalues {k} and {k + 1} are both "
            f"{eigenvalues[k]:.6g}, and the audit needs a gap; {way_out}"
        )
