"""Lemma C.1: unfolding a recursion. A negative H_t would turn the inequality round."""

from dataclasses import dataclass
from itertools import accumulate
from operator import mul

from flint import fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, rational, sympy


@dataclass(frozen=True)
class Unfolded:
    """A sure path from T_0 to t, with D_t and M_t as the paper defines them."""

    start: fmpq
    end: fmpq
    H: list[fmpq]
    D: fmpq
    M: fmpq
    obeys_recursion: bool


def unfold_path(X: list[str], H: list[str], N: list[str]) -> Unfolded:
    x, h, n = ([rational(value) for value in values] for values in (X, H, N))
    D = list(accumulate(h, mul))
    M = sum(noise / d for noise, d in zip(n, D, strict=True))
    obeys = all(x[t + 1] <= h[t] * x[t] + n[t] for t in range(len(x) - 1))
    return Unfolded(x[0], x[-1], h, D[-1], M, obeys and len(x) == len(h) + 1)


def induction() -> dict[str, bool]:
    X_0, M, N, any_sign = sympy.symbols("X_0 M N h", real=True)
    D, positive = sympy.symbols("D H", positive=True)
    slack, step_slack = sympy.symbols("s r", nonnegative=True)

    def carries_over(before: sympy.Expr, D: sympy.Expr, M: sympy.Expr, H: sympy.Expr) -> bool:
        after = H * before + N - step_slack
        return bool(sympy.expand(D * H * (X_0 + M + N / (D * H)) - after).is_nonnegative)

    within_bound = D * (X_0 + M) - slack
    return {
        "the bound holds at $T_0 + 1$": carries_over(X_0, 1, 0, positive),
        "if it holds at $t - 1$ it holds at $t$": carries_over(within_bound, D, M, positive),
        "control: that step needs $H_t > 0$": not carries_over(within_bound, D, M, any_sign),
    }


UNFOLDED = Reading(
    "If $X_t <= H_t X_{t-1} + N_t$ with $H_t > 0$, then $$X_t <= D_t (X_{T_0} + M_t)$$, where "
    "$D_t$ is the product of $H_s$ and $M_t$ the sum of $N_s / D_s$ over $T_0 < s <= t$.",
    [Exact("induction", "by induction on $t$, symbolically", induction)],
)

CLAIMS = [
    Claim(
        id="lemma-c.1",
        place="Lemma C.1, section C.3",
        title="Unfolding the recursion (the ODE trick)",
        printed=UNFOLDED,
        notes=[
            "The lemma does not repeat $H_t > 0$, which section 3.1 states for this recursion and "
            "which it needs.",
            "Its proof writes an equality where dividing by $D_t > 0$ gives an inequality.",
        ],
    )
]
