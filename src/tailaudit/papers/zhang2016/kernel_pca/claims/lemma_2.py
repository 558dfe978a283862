"""Lemma 2: Lemma 1, unwound. W is its sum of (t - 1) (2 delta_t - |Z_t - K_hat|_F^2)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Inequality, Sides, sympy

from . import lemma_1, paths, thresholding


def right_side(T: Any, lam: Any, S2: Any, gamma: Any, W: Any) -> Any:
    return 4 * (S2 + lam * gamma) / T + 2 * W / (T * (T - 1))


def _along_paths(context: Context) -> Iterator[Sides]:
    for p in paths.all_paths(context.settings):
        W = np.cumsum((p.t - 1) * (2 * p.delta - p.error[:, :-1]), axis=1)
        # With xi = 1, -1 and lambda = 0, the error 1 meets the bound at half of S^2 = 9.
        claimed, cut = (
            right_side(p.t[1:], p.lam, S2[:, 1:], p.gamma[:, 1:], W[:, 1:])
            for S2 in (p.S2, p.S2 / 3)
        )
        sides = Sides(p.label, p.error[:, 2:], claimed, scale=p.C**2 / p.t[1:])
        yield sides.with_variant("a third of $S^2$", cut)


def _steps() -> dict[str, bool]:
    """The induction carries the last iterate's nuclear norm, which the lemma then drops."""
    lam, S2, k, nuclear, nuclear_next, below_gamma, slack = sympy.symbols(
        "lambda S2 k nuclear nuclear_next below_gamma slack", nonnegative=True
    )
    T, delta, error, W = sympy.symbols("T delta error W")
    t, gamma = k + 2, nuclear + below_gamma
    scaled = sympy.cancel(T * (T - 1) * right_side(T, lam, S2, gamma, W))

    def room(step: Any, total: Any, error: Any, nuclear: Any) -> Any:
        left = step * (step - 1) * error + 4 * lam * (step - 1) * nuclear
        return scaled.subs({T: step, W: total}, simultaneous=True) - left

    error_next = lemma_1.right_side(2 / t, lam, S2, delta, nuclear - nuclear_next, error) - slack
    after = room(t, W + (t - 1) * (2 * delta - error), error_next, nuclear_next)
    growth = sympy.cancel(after - room(t - 1, W, error, nuclear))
    return {
        "let $R_T$ be $T (T - 1)$ times the right side minus the left, less $4 lambda (T - 1) "
        "|Z_{T+1}|_*$; then $R_1 = 0$": sympy.expand(room(1, 0, error, nuclear)) == 0,
        "by Lemma 1, $R_t >= R_{t-1}$ for every $t >= 2$": growth.is_nonnegative,
        **{f"Lemma 1: {step}": holds for step, holds in lemma_1.steps().items()},
    }


CLAIMS = [
    Claim(
        id="kpca-lemma-2",
        place="Lemma 2, kernel PCA supplement",
        title="The steps of stochastic kernel PCA, unwound",
        printed=Reading(
            "With $gamma = max_t |Z_t|_*$ and $eta_t = 2/t$: $$|Z_{T+1} - K_hat|_F^2 <= 4 (S^2 + "
            "lambda gamma) / T + (2 / (T (T - 1))) sum_{t=2}^T (t - 1) (2 delta_t - |Z_t - "
            "K_hat|_F^2)$$.",
            [
                Exact(
                    "induction",
                    "an induction from Lemma 1 covers every $T >= 2$",
                    _steps,
                    assumes=thresholding.FACTS,
                ),
                Inequality("paths", paths.DESCRIPTION, _along_paths),
            ],
        ),
        rests_on=("kpca-lemma-1", "kpca-equation-7"),
        notes=("At $T = 1$ the formula is 0/0 and says nothing, so it is read for $T >= 2$.",),
    )
]
