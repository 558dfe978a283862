"""Lemma 1: what one step does to the error |Z_t - K_hat|_F^2."""

from collections.abc import Iterator
from typing import Any

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Inequality, Sides, sympy

from . import paths, thresholding


def right_side(eta: Any, lam: Any, S2: Any, delta: Any, nuclear_drop: Any, error: Any) -> Any:
    return eta**2 * S2 + 2 * eta * delta + 2 * eta * lam * nuclear_drop + (1 - 2 * eta) * error


def _along_paths(context: Context) -> Iterator[Sides]:
    for p in paths.all_paths(context.settings):
        drop = p.nuclear[:, :-1] - p.nuclear[:, 1:]
        claimed, halved = (
            right_side(2 / p.t, p.lam, S2, p.delta, drop, p.error[:, :-1])
            for S2 in (p.S2, p.S2 / 2)
        )
        yield Sides(p.label, p.error[:, 1:], claimed, p.C**2).with_variant("half of $S^2$", halved)


def steps() -> dict[str, bool]:
    (Z, xi, K, U, V), inner = thresholding.any_matrices(5)
    eta, lam, S2, nuclear_Z = sympy.symbols("eta lambda S2 nuclear_Z")
    Z_next, K_hat = (1 - eta) * Z + eta * xi - eta * lam * U, K - lam * V
    nuclear_next, nuclear_K_hat = inner(U, Z_next), inner(V, K_hat)
    delta, error = inner(xi - K, Z - K_hat), inner(Z - K_hat, Z - K_hat)
    claimed = right_side(eta, lam, S2, delta, nuclear_Z - nuclear_next, error)
    room = (
        eta**2 * (S2 - inner(Z - xi, Z - xi))
        + (eta * lam) ** 2 * inner(U, U)
        + 2 * eta * lam * (nuclear_K_hat - inner(U, K_hat))
        + 2 * eta * lam * (nuclear_Z - inner(V, Z))
    )
    return thresholding.subgradient_step() | {
        "with $U$ from $Z_{t+1}$ and $V$ from $K_hat$, the right side minus the left is $eta^2 "
        "(S^2 - |Z_t - xi_t|^2) + (eta lambda |U|)^2 + 2 eta lambda (|K_hat|_* - <U, K_hat> + "
        "|Z_t|_* - <V, Z_t>)$": sympy.expand(claimed - inner(Z_next - K_hat, Z_next - K_hat) - room)
        == 0,
    }


CLAIMS = [
    Claim(
        id="kpca-lemma-1",
        place="Lemma 1, kernel PCA supplement",
        title="One step of stochastic kernel PCA",
        printed=Reading(
            "With $delta_t = <xi_t - K, Z_t - K_hat>$ and $S^2 = max_t |Z_t - xi_t|_F^2$: "
            "$$|Z_{t+1} - K_hat|_F^2 <= eta_t^2 S^2 + 2 eta_t delta_t + 2 eta_t lambda (|Z_t|_* - "
            "|Z_{t+1}|_*) + (1 - 2 eta_t) |Z_t - K_hat|_F^2$$.",
            [
                Exact(
                    "identity",
                    "the right side minus the left is a sum of terms that cannot be negative, in "
                    "any dimension and for any step size",
                    steps,
                    assumes=thresholding.FACTS,
                ),
                Inequality("paths", paths.DESCRIPTION, _along_paths),
            ],
        ),
        rests_on=("kpca-equation-5",),
        notes=(
            "The lemma also holds at $t = 1$, where $eta = 2$ makes its last coefficient $-3$.",
        ),
    )
]
