"""Equation (1.4): the recursion (1.2), unrolled. Its weights are printed twice too large."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Inequality,
    Replay,
    Sides,
    Witness,
    at_least,
    never_negative,
    sympy,
    vanishes,
)

from .paths import paths
from .recursion import coin_path, noise, weight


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


def derivation() -> dict[str, bool]:
    """For any T0 >= 2, which takes in the form that section 4.1 uses."""
    T0 = at_least(2, "n")
    t = T0 + at_least(1, "k")
    start, M, N = sympy.symbols("start M N")
    return {
        "the bound starts at $X_{T0}$": vanishes(start / weight(T0, T0) - start),
        "the factor $1 - 2/t$ is not negative, so bounds carry forward": never_negative(1 - 2 / t),
        "the bound obeys (1.2) with equality": vanishes(
            (1 - 2 / t) * (start + M) / weight(t - 1, T0)
            + N
            - (start + M + weight(t, T0) * N) / weight(t, T0)
        ),
    }


def along_paths(context: Context) -> Iterator[Sides]:
    for path in paths(context, T0=2):
        s = path.steps
        weights = weight(s.t, s.T0)
        M = np.cumsum(weights * path.noise)
        size = path.X + (s.G / s.lam) ** 2 / s.t
        sides = Sides(s.label, path.X, (s.X[0] + M) / weights, size)
        yield sides.with_variant("the printed weights", (s.X[0] + 2 * M) / weights)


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
                Exact("induction", "the bound follows from (1.2) by induction", derivation),
                Inequality("paths", "Every step of a path on each named instance", along_paths),
            ],
        ),
        impact="misprint",
        failure="$M_t$ lacks a factor 1/2, so the bound is too small whenever $M_t$ is negative; "
        "section 4.1, on which the proofs rely, has the right weights.",
        rests_on=["equation-1.2"],
        notes=["The text was extracted from PDF, which may have lost a denominator here."],
    )
]
