"""Display (5), in the proof of Lemma 1: the update minimises a strongly convex function."""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, sympy, vanishes

from . import thresholding


def derivation(curvature: str = "1/2") -> dict[str, bool]:
    (Z, g, K_hat, U), inner = thresholding.any_matrices(4)
    eta, lam, nuclear_K_hat = sympy.symbols("eta lambda nuclear_K_hat")
    Z_next = Z - eta * g - eta * lam * U

    def objective(W: sympy.Matrix, nuclear: sympy.Expr) -> sympy.Expr:
        return inner(W - Z, W - Z) / 2 + eta * inner(W - Z, g) + eta * lam * nuclear

    distance = sympy.Rational(curvature) * inner(K_hat - Z_next, K_hat - Z_next)
    room = objective(K_hat, nuclear_K_hat) - distance - objective(Z_next, inner(U, Z_next))
    return thresholding.subgradient_step() | {
        "with $U$ from $Z_{t+1}$, the right side minus the left is $eta lambda (|K_hat|_* - <U, "
        "K_hat>)$": vanishes(room - eta * lam * (nuclear_K_hat - inner(U, K_hat)))
    }


CLAIMS = [
    Claim(
        id="kpca-equation-5",
        place="Display (5), kernel PCA supplement",
        title="The update minimises a strongly convex function",
        printed=Reading(
            "With $f(Z) = |Z - Z_t|_F^2 / 2 + eta_t <Z - Z_t, Z_t - xi_t> + eta_t lambda |Z|_*$: "
            "$$f(Z_{t+1}) <= f(K_hat) - |K_hat - Z_{t+1}|_F^2 / 2$$.",
            [
                Exact(
                    "identity",
                    "the room cannot be negative, in any dimension and for any step size",
                    derivation,
                    assumes=thresholding.FACTS,
                )
            ],
        ),
    )
]
