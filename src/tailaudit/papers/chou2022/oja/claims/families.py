"""Laws on the sphere and states that strain a moment bound, each for its own reason."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from .noise import Law

_SHAPES = ((2, 1), (4, 2), (16, 2), (16, 15), (128, 1), (128, 64), (256, 2), (256, 200))


def laws(rng: np.random.Generator) -> Iterator[tuple[str, Law]]:
    from scipy.linalg import hadamard

    for (n, k), ratio in product(_SHAPES, (0.999, 0.1)):
        spectrum = np.where(np.arange(n) < k, 1.0, ratio)
        spectrum /= spectrum.sum()
        # The columns of a Hadamard matrix are orthogonal, so n sign patterns are enough.
        yield "signs", Law(hadamard(n) * np.sqrt(spectrum), np.full(n, 1 / n), k)
        if n <= 16:
            yield "axes", Law(np.eye(n), spectrum, k)
    for length, angle in product((1, 0.5, 0.1, 0.03), (0.05, 0.4, 0.7, 0.785)):
        # A short pair in the top plane: lambda is small, and n is large.
        pair = length * np.array([[np.cos(angle), np.sin(angle)], [np.cos(angle), -np.sin(angle)]])
        yield "pair", Law(pair, np.array([0.5, 0.5]), 1)
    for chance, angle, ratio in product((0.3, 0.01), (0.3, 0.785, 1.3), (0.99, 0.1)):
        # Rare tilted samples, against a steady background that keeps the first axis on top.
        c, s = np.cos(angle), np.sin(angle)
        steady = min(1.0, np.sqrt(chance * s**2 / (ratio * (1 - chance))))
        atoms = np.array([[c, s], [c, -s], [steady, 0]])
        yield "bursts", Law(atoms, np.array([chance / 2, chance / 2, 1 - chance]), 1)
    for n, k in ((2, 1), (3, 1), (3, 2), (8, 3), (40, 10)):
        atoms = rng.normal(size=(2 * n, n)) + rng.normal(size=n)
        atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
        yield "skewed", Law.in_eigenbasis(atoms, rng.exponential(size=2 * n), k)


def directions(law: Law, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Directions of Y, not normalised."""
    shape = law.state_shape
    corner = np.zeros(shape)
    corner[0, -1] = 1
    yield "across the gap", corner
    yield "across the gap, reversed", -corner
    aligned = np.outer(law.atoms[0, law.k :], law.atoms[0, : law.k])
    if aligned.size > 1:
        yield "diagonal", np.eye(*shape)
        yield "dense", rng.normal(size=shape)
        if aligned.any():
            yield "along a sample", aligned
            yield "against a sample", -aligned
