"""Display (7), in the proof of Lemma 2: Lemma 1, unwound from t = T to t = 2."""

from typing import Any

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, at_least, never_negative, sympy, vanishes

from . import lemma_1


def term(t: Any, lam: Any, S2: Any, delta: Any, nuclear_drop: Any, error: Any) -> Any:
    """What step t adds to the three sums, before its weight."""
    return 4 * S2 / t**2 + 4 * lam * nuclear_drop / t + 2 * (2 * delta - error) / t


def derivation(claimed: Any = term) -> dict[str, bool]:
    t = at_least(2, "k")
    T, given = t + at_least(1, "later"), sympy.symbols("lambda S2 delta drop error")
    factor = (t - 2) / t

    def weight(T: sympy.Expr) -> sympy.Expr:
        return t * (t - 1) / (T * (T - 1))

    return {
        "Lemma 1 bounds the next error by $(t - 2) / t$ "
        "of this one, plus step $t$'s term": vanishes(
            lemma_1.right_side(2 / t, *given) - factor * given[-1] - claimed(t, *given)
        ),
        "that factor is 0 at $t = 2$ and never negative, so the bounds unwind": (
            factor.subs(t - 2, 0) == 0 and never_negative(factor)
        ),
        "by induction on $T$, the factors after $t$ multiply to $t (t - 1) / (T (T - 1))$": (
            weight(t) == 1 and vanishes(weight(T) - weight(T - 1) * (T - 2) / T)
        ),
    }


CLAIMS = [
    Claim(
        id="kpca-equation-7",
        place="Display (7), kernel PCA supplement",
        title="Lemma 1, unwound term by term",
        printed=Reading(
            "With $eta_t = 2/t$ and $T >= 2$, $|Z_{T+1} - K_hat|_F^2$ is at most the sum over $2 "
            "<= t <= T$ of $w_t [4 S^2 / t^2 + 4 lambda (|Z_t|_* - |Z_{t+1}|_*) / t + 2 (2 delta_t "
            "- |Z_t - K_hat|_F^2) / t]$, where $$w_t = prod_{i=t+1}^T (i - 2) / i = t (t - 1) / (T "
            "(T - 1))$$.",
            [Exact("induction", "an induction from Lemma 1 covers every $T >= 2$", derivation)],
        ),
        rests_on=("kpca-lemma-1",),
    )
]
