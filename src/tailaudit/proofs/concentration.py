"""Step 2: the deviation that a martingale inequality gives for the summed moments.

B bounds the distance from the conditional mean, for which Lemma 2.1's form follows from Freedman's.
"""

import math
from typing import NamedTuple, get_args

from tailaudit.base.errors import InputError
from tailaudit.proofs.process import Inequality

INEQUALITIES: tuple[Inequality, ...] = get_args(Inequality)


class Moments(NamedTuple):
    """Sums over the steps of M, except `difference`: the largest distance from the mean."""

    mean: float
    variance: float
    proxy: float
    difference: float


def deviation(moments: Moments, delta: float, inequality: Inequality = "freedman") -> float:
    """Delta such that M exceeds Delta at some step with probability at most delta."""
    mean, variance, proxy, B = moments
    ell = -math.log(delta)
    match inequality:
        case "lemma-2.1":
            return mean + 2 * max(math.sqrt(variance * ell), 2 * B * ell)
        case "azuma":
            return mean + math.sqrt(2 * proxy * ell)
        case "freedman":
            return mean + B * ell / 3 + math.hypot(B * ell / 3, math.sqrt(2 * variance * ell))
    raise InputError(f"unknown inequality {inequality!r}; choose from {', '.join(INEQUALITIES)}")
