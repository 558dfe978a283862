"""Theorem 2, Bernstein's inequality for martingales, as quoted from Cesa-Bianchi and Lugosi.

Dynamic programming finds the worst martingale whose steps take two integer values, chosen in the
light of the past.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Context, Exact, Inequality, Measure, Sides
from tailaudit.laws import Formula

_STEP_SIZES = (1, 2, 4, 8)
_LARGEST_NU = 400
_SMALL = 1e-3
FIRST_EXPONENT = Formula("x^2/(2*(nu + K*x/3))", None)


@cache
def worst_crossing(K: int, largest_nu: int) -> np.ndarray:
    """`[nu - 1, x - 1]`: the greatest probability of gaining x with total variance at most nu.

    A step of +a or -b with mean zero has variance a b, so x > nu is out of reach.
    """
    size = largest_nu + 1
    best = np.zeros((size, K + size + K))  # Column K + x, for x from -K on.
    best[:, : K + 1] = 1
    x = K + np.arange(1, size)
    for nu, a, b in product(range(1, size), range(1, K + 1), range(1, K + 1)):
        if a * b <= nu:
            rest = best[nu - a * b]
            best[nu, x] = np.maximum(best[nu, x], (b * rest[x - a] + a * rest[x + b]) / (a + b))
    return best[1:, x]


def second_exponent(x: Any, nu: Any, K: Any) -> Any:
    """The t at which sqrt(2 nu t) + (2/3) K t = x."""
    return (2 * x / (np.sqrt(2 * nu) + np.sqrt(2 * nu + 8 * K * x / 3))) ** 2


def _sides(exponent: Callable[..., np.ndarray]) -> Iterator[Sides]:
    """Reaching x is exceeding any threshold just below x, and the bounds are continuous."""
    nu, x = np.tril_indices(_LARGEST_NU)
    for K in _STEP_SIZES:
        claimed = np.exp(-exponent(x=x + 1.0, nu=nu + 1.0, K=K))
        sides = Sides(f"K = {K}", worst_crossing(K, _LARGEST_NU)[nu, x], claimed)
        # The exponent is sharp in the Gaussian limit.
        yield sides.with_variant("twice the exponent", claimed**2)


def _room_in_the_exponent(_: Context) -> dict[str, float]:
    ratios = {}
    for sides in _sides(FIRST_EXPONENT):
        small = np.asarray(sides.claimed) <= _SMALL
        ratios[sides.label] = float(np.min((np.log(sides.observed) / np.log(sides.claimed))[small]))
    return ratios


def _therefore() -> dict[str, bool]:
    enough = Lemma(f"{FIRST_EXPONENT.text} >= t", "nu, t, K > 0; x = sqrt(2*nu*t) + 2*K*t/3")
    return {"at $sqrt(2 nu t) + (2/3) K t$ the first exponent is at least $t$": enough.is_proved}


_WORST = (
    f"the worst martingale with two-valued integer steps, for $K$ up to {max(_STEP_SIZES)} and "
    f"every whole $nu$ and threshold up to {_LARGEST_NU}"
)

CLAIMS = [
    Claim(
        id="kpca-theorem-2",
        place="Theorem 2, kernel PCA supplement",
        title="Bernstein's inequality for martingales",
        printed=Reading(
            "For a martingale $S$ with differences $|X_i| <= K$ and total conditional variance "
            "$Sigma_n^2$, and all $t, nu > 0$: $$Pr[max_i S_i > t and Sigma_n^2 <= nu] <= exp(-t^2 "
            "/ (2 (nu + K t / 3)))$$, and therefore $Pr[max_i S_i > sqrt(2 nu t) + (2/3) K t and "
            "Sigma_n^2 <= nu] <= exp(-t)$.",
            [
                Inequality("first form", _WORST, lambda _: _sides(FIRST_EXPONENT)),
                Inequality("second form", _WORST, lambda _: _sides(second_exponent)),
                Exact("therefore", "the second form follows from the first", _therefore, "part"),
                Measure(
                    "room",
                    f"the least ratio of the true exponent to the first bound's, below {_SMALL}",
                    _room_in_the_exponent,
                ),
            ],
        ),
        notes=(
            "This is a classical result, which the supplement quotes without proof. What is tested "
            "is that it is quoted with constants that hold.",
        ),
    )
]
