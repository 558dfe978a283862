"""Equation (1.4): the recursion (1.2), unrolled. Its weights are printed twice too large.

Only a path of SGD can refute it, and sequences that merely obey (1.2) need not be one.
"""

from flint import fmpq

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Exact, Replay, Witness

from .recursion import coin_path, noise

#: Any T0 >= 2 takes in the form that section 4.1 uses.
UNROLLED = Lemma(
    "X[t] <= T0*(T0 - 1)/(t*(t - 1))*(X[T0] + sum(s*(s - 1)/(T0*(T0 - 1))*N[s], s, T0 + 1, t))",
    "X, N sequence; t, T0 integer; t >= T0 >= 2; X[k] <= (1 - 2/k)*X[k-1] + N[k] for k >= 3",
)


def on_coin(pushes: int, t: int) -> Replay:
    w, g = coin_path(pushes, t)
    M = sum(
        s * (s - 1) * noise(w[s - 1] ** 2, g[s] * w[s - 1], g[s] ** 2, s) for s in range(3, t + 1)
    )
    bound = fmpq(2, t * (t - 1)) * (w[2] ** 2 + M)
    return Replay(
        hypotheses={"$t >= 3$": t >= 3, "every $|g| <= 1$": all(abs(answer) <= 1 for answer in g)},
        observed=f"$X_{t} = {w[t] ** 2}$",
        claimed=f"a bound of {bound}, from $X_2 = {w[2] ** 2}$ and $M_{t} = {M}$",
        violated=w[t] ** 2 > bound,
    )


CLAIMS = [
    Claim(
        id="equation-1.4",
        place="Equation (1.4), section 1.3",
        title="The unrolled recursion of SGD",
        printed=Reading(
            "For $t >= 3$, $$X_t <= 2 (X_2 + M_t) / (t (t - 1))$$, where $$M_t = sum_{s=3}^t s (s "
            "- 1) N_s$$ and $N_s$ is the last two terms of (1.2).",
            [
                Witness(
                    "coin",
                    "$F(w) = w^2 / 2$ on $[-1/2, 1/2]$ from $w_0 = 0$, with $g = w +- 1/2$. The "
                    "noise is $-1/2$ for {pushes} steps and then +1/2, up to $t = {t}$.",
                    on_coin,
                    {"pushes": 2, "t": 3},
                )
            ],
        ),
        repaired=Reading(
            "The same with $$M_t = sum_{s=3}^t (s (s - 1) / 2) N_s$$, as section 4.1 has it for "
            "$T_0 = 2$.",
            [
                Exact(
                    "induction",
                    "the bound follows from (1.2) by induction",
                    lambda: {"(1.2) unrolls to it from any $T_0 >= 2$": UNROLLED.is_proved},
                )
            ],
        ),
        impact="misprint",
        failure="$M_t$ lacks a factor 1/2, so the bound is too small whenever $M_t$ is negative; "
        "section 4.1, on which the proofs rely, has the right weights.",
        rests_on=["equation-1.2"],
        notes=["The text was extracted from PDF, which may have lost a denominator here."],
    )
]
