"""Display (9), in the proof of Lemma 3: a tail bound on B_T when the errors are large.

The exact law is that of the largest delta_t that the proof allows, +-G e for a fixed error e.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Context, Exact, Fact, Inequality, Sides
from tailaudit.laws import Formula

from ..setting import DEFINITIONS

_DELTAS = np.array([0.9999, 0.5, 0.1, 1e-3, 1e-6, 1e-12])
_HORIZONS, _ERRORS = (3, 10, 50, 200), (1.0, 0.1)
RIGHT_SIDE = Formula("2*sqrt((T - 1)*G^2*A*tau) + 2*G*D*(T - 1)*tau/3", None)


def signed_sum_quantiles(T: int, deltas: np.ndarray) -> np.ndarray:
    """The least levels that the sum of +-1, ..., +-(T - 1) passes with probability <= delta."""
    law = np.ones(1)  # of the sum of the terms with a minus sign
    for size in range(1, T):
        law = (np.pad(law, (0, size)) + np.pad(law, (size, 0))) / 2
    return T * (T - 1) // 2 - 2 * np.searchsorted(np.cumsum(law), deltas, side="right")


def _fair_signs(_: Context) -> Iterator[Sides]:
    """G = D = 1."""
    for T, error in product(_HORIZONS, _ERRORS):
        if (A := error**2 * T * (T - 1) / 2) > 1:
            tau = Formula(DEFINITIONS["tau"], None)(t=T, delta=_DELTAS)
            quantiles = error * signed_sum_quantiles(T, _DELTAS)
            right_side = partial(RIGHT_SIDE, T=T, A=A, tau=tau, G=1)
            sides = Sides(f"T = {T}, e = {error}", quantiles, right_side(D=1))
            # B_T has 2/3 of the variance allowed, so a Gaussian limit needs sqrt(4/3) for the 2.
            variant = right_side(D=0) / 4
            yield sides.with_variant("1/2 for the leading 2, and no term in $D$", variant)


def _peeling() -> dict[str, bool]:
    covered = Lemma("A <= T^2*D^2", "T >= 2; A <= D^2*T*(T - 1)/2")
    above = Lemma(
        f"{RIGHT_SIDE.text} >= sqrt(2*nu*tau) + 2*K*tau/3",
        "T >= 2; G, D, tau, level > 0; A >= level/2; nu = (T - 1)*G^2*level; K = G*D*(T - 1)",
    )
    summed = Lemma("m*exp(-tau) == delta", "m, delta > 0; tau = log(m/delta)")
    return {
        "$A_T <= T^2 D^2$, so $m = ceil(2 log2 T)$ doublings of $D^2$ cover it": covered.is_proved,
        "where $A_T$ is above half of a level, the bound is above Theorem 2's for that level": (
            above.is_proved
        ),
        "$m$ events of probability $exp(-tau)$ sum to $delta$": summed.is_proved,
    }


CLAIMS = [
    Claim(
        id="kpca-equation-9",
        place="Display (9), kernel PCA supplement",
        title="The martingale term when the errors are large",
        printed=Reading(
            "Let the $delta_t$ be martingale differences with $|delta_t| <= G e_t$, where $e_t <= "
            "D$ is known beforehand, as $|Z_t - K_hat|_F$ is. With $A_T = sum_{t=2}^T (t - 1) "
            "e_t^2$ and $tau = log(ceil(2 log2 T) / delta)$, $$Pr[A_T > D^2 and sum_{t=2}^T (t - "
            "1) delta_t > 2 sqrt((T - 1) G^2 A_T tau) + (2/3) G D (T - 1) tau] <= delta$$.",
            [
                Inequality(
                    "fair signs",
                    "exact quantiles for $delta_t = +-G e$ on fair coins, with $T$ up to "
                    f"{max(_HORIZONS)} and $delta$ from {_DELTAS.max():g} to {_DELTAS.min():g}",
                    _fair_signs,
                ),
                Exact(
                    "peeling",
                    "the arithmetic of the step from Theorem 2",
                    _peeling,
                    shows="part",
                    assumes=[Fact.UNION_BOUND],
                ),
            ],
        ),
        rests_on=("kpca-theorem-2",),
        notes=("$D$ is read as a bound at $t = 2$ as well, as in this proof and in Lemma 4.",),
    )
]
