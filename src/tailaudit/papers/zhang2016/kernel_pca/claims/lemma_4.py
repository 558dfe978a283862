"""Lemma 4: four constants in terms of C, tried with each instance's true C and each path's ranks.

The first step (eta = 2) on a skewed scalar comes close to all four.
"""

from collections.abc import Callable, Iterator

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Inequality, Sides

from . import paths
from .paths import Paths


def _part(
    name: str, inequality: str, sides: Callable[[Paths], tuple[np.ndarray, np.ndarray | float]]
) -> Inequality:
    def cases(context: Context) -> Iterator[Sides]:
        return (Sides(p.label, *sides(p)) for p in paths.all_paths(context.settings))

    return Inequality(name, f"${inequality}$, on {paths.DESCRIPTION}", cases)


def _gamma(p: Paths) -> tuple[np.ndarray, np.ndarray]:
    return p.gamma, 2 * p.C * np.sqrt(np.maximum.accumulate(p.rank[:, :-1], axis=1))


CLAIMS = [
    Claim(
        id="kpca-lemma-4",
        place="Lemma 4, kernel PCA supplement",
        title="The constants of stochastic kernel PCA",
        printed=Reading(
            "If $|xi|_F <= C$ and $eta_t = 2/t$, then $$S^2 <= 10 C^2$$, $$gamma <= 2 C max_t "
            "sqrt(r_t)$$, $$|xi_t - K|_F <= 2 C$$ and $$|Z_t - K_hat|_F <= 3 C$$, where $r_t$ is "
            "the rank of $Z_t$.",
            [
                _part("S", "S^2 <= 10 C^2", lambda p: (p.S2, 10 * p.C**2)),
                _part("gamma", "gamma <= 2 C max sqrt(r_t)", _gamma),
                _part("G", "|xi_t - K| <= 2 C", lambda p: (p.noise, 2 * p.C)),
                _part("D", "|Z_t - K_hat| <= 3 C", lambda p: (np.sqrt(p.error), 3 * p.C)),
            ],
        ),
        notes=(
            '"$G = 2C$ and $D = 3C$" is read as the proof ends: these values meet Lemma 3\'s '
            "needs.",
        ),
    )
]
