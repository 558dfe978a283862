"""Lemma 4.2: the difference, mean and variance of a step of SGD's stopped minor term."""

from fractions import Fraction
from typing import Any

from flint import fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Exact,
    Fact,
    Replay,
    Witness,
    at_least,
    never_negative,
    rational,
    show,
    sympy,
    unit_interval,
    vanishes,
)

from .recursion import coin_path, noise, scaling_step, weight
from .search import searched


def _any_step() -> tuple[Any, Any]:
    """Any T0 and t with 100 <= T0 + 1 <= t."""
    T0 = at_least(99, "n")
    return T0, T0 + at_least(1, "k")


def difference_bound(t: Any, T0: Any, lam: Any = 1, G: Any = 1) -> Any:
    return 15 * G**2 * t / (lam * T0) ** 2


def difference_steps(claimed: Any = difference_bound) -> dict[str, bool]:
    T0, t = _any_step()
    # X <= 1 by footnote a in its sharp form, so |g.u| <= 1 by the Cauchy-Schwarz inequality.
    X, gu, gg = unit_interval("X"), 2 * unit_interval("gu") - 1, unit_interval("gg")
    increment = weight(t, T0) * noise(X, gu, gg, t)
    return scaling_step() | {
        "with $X$, $|g.u|$ and $|g|^2$ at most 1, $M_t$ rises by at most the bound": never_negative(
            claimed(t, T0) - increment
        ),
        "and falls by at most the bound": never_negative(claimed(t, T0) + increment),
    }


def mean_bound(T0: Any, lam: Any = 1, G: Any = 1) -> Any:
    return 2 * G**2 / (lam * T0) ** 2


def mean_steps(claimed: Any = mean_bound) -> dict[str, bool]:
    T0, t = _any_step()
    X = at_least(0, "X")
    # N_t is linear in g.u and |g|^2, so its mean is its value at their means.
    mean = weight(t, T0) * noise(X, X + at_least(0, "excess"), unit_interval("gg"), t)
    return scaling_step() | {
        "$E g.u >= X$ and $E |g|^2 <= 1$ keep the mean within the bound": never_negative(
            claimed(T0) - mean
        ),
        "so does a process that has stopped": never_negative(claimed(T0)),
    }


def variance_bound(t: Any, T0: Any, threshold: Any, lam: Any = 1, G: Any = 1) -> Any:
    return (G * t / lam) ** 2 / T0**4 * (50 * threshold + 5 * (G / (lam * t)) ** 2)


def on_coin(pushes: int, T0: int, t: int, before: str, now: str) -> Replay:
    path, _ = coin_path(pushes, t - 1)
    w, step, start = path[-1], fmpq(t), fmpq(T0)
    answers = [w - fmpq(1, 2), w + fmpq(1, 2)]
    low, high = (weight(step, start) * noise(w**2, g * w, g**2, step) for g in answers)
    variance, claimed = ((high - low) / 2) ** 2, variance_bound(step, start, rational(now))
    return Replay(
        hypotheses={
            "$100 <= T_0 + 1 <= t$": 100 <= T0 + 1 <= t,
            "the thresholds are positive": rational(before) > 0 and rational(now) > 0,
            "the process has not stopped before $t$": all(v**2 < rational(before) for v in path),
            "both answers of the oracle have $|g| <= 1$": all(abs(g) <= 1 for g in answers),
        },
        observed=f"a conditional variance of {show(variance)} at $w_{t - 1} = {w}$",
        claimed=f"a bound of {show(claimed)}",
        violated=variance > claimed,
    )


def variance_steps(claimed: Any = variance_bound) -> dict[str, bool]:
    T0, t = _any_step()
    X, gu, gg = sympy.symbols("X gu gg")
    threshold = at_least(0, "Lambda")
    # A variance is at most the mean square about any constant; here that is 2 X / t.
    square = 8 * gu**2 / t**2 + 2 * gg**2 / t**4
    largest = weight(t, T0) ** 2 * square.subs({gu**2: threshold, gg: 1})
    return scaling_step() | {
        "$(N_t - 2 X / t)^2$ falls short of "
        "$8 (g.u)^2 / t^2 + 2 |g|^4 / t^4$ by a square": vanishes(
            square - (noise(X, gu, gg, t) - 2 * X / t) ** 2 - (2 * gu / t + gg / t**2) ** 2
        ),
        "$(g.u)^2 <= X_{t-1} <= Lambda_{t-1}$ and $|g| <= 1$ keep that within the bound": (
            never_negative(claimed(t, T0, threshold) - largest)
        ),
        "and even within the bound at $Lambda_t = Lambda_{t-1} / 6$": never_negative(
            claimed(t, T0, threshold / 6) - largest
        ),
    }


_PLACE = "Lemma 4.2, section 4.1"
_EVERY_STATE = "the bound holds for every state, $T_0$ and $t$"
_OVER = "over searched states, oracles, step sizes and dimensions"
_LATEX = (
    r"\mathrm{Var}[M_{t\wedge\tau}-M_{(t-1)\wedge\tau}\mid\mathcal{F}_{t-1}] \le"
    r" \frac{G^2t^2}{\lambda^2T_0^4}\left(50\Lambda_{INDEX}+\frac{5G^2}{\lambda^2t^2}\right)"
)

CLAIMS = [
    Claim(
        id="lemma-4.2-difference",
        name="Lemma 4.2 (difference)",
        place=_PLACE,
        title="The bounded difference of SGD's minor term",
        printed=Reading(
            "For $100 <= T_0 + 1 <= t$, the stopped minor term moves by at most $15 G^2 t / "
            "(lambda^2 T_0^2)$ in step $t$, almost surely.",
            [
                Exact("algebra", _EVERY_STATE, difference_steps, assumes=[Fact.CAUCHY_SCHWARZ]),
                searched(
                    "oracles",
                    f"The largest move, {_OVER}",
                    lambda s: s.difference,
                    lambda s: difference_bound(s.t, s.T0, s.lam, s.G),
                    false_share=Fraction(3, 15),  # g = -1 at X near 1 needs 4 for the 15.
                ),
            ],
            latex=r"|M_{t\wedge\tau}-M_{(t-1)\wedge\tau}| \le \frac{15G^2t}{\lambda^2T_0^2}",
        ),
        rests_on=["footnote-a"],
    ),
    Claim(
        id="lemma-4.2-mean",
        name="Lemma 4.2 (mean)",
        place=_PLACE,
        title="The conditional mean of SGD's minor term",
        printed=Reading(
            "For $100 <= T_0 + 1 <= t$, step $t$ of the stopped minor term has conditional mean at "
            "most $2 G^2 / (lambda^2 T_0^2)$.",
            [
                Exact("algebra", _EVERY_STATE, mean_steps),
                searched(
                    "oracles",
                    f"The exact mean, {_OVER}",
                    lambda s: s.mean,
                    lambda s: mean_bound(s.T0, s.lam, s.G),
                ),
            ],
            latex=r"E[M_{t\wedge\tau}-M_{(t-1)\wedge\tau}\mid\mathcal{F}_{t-1}]"
            r" \le \frac{2G^2}{\lambda^2T_0^2}",
        ),
        rests_on=["footnote-a"],
    ),
    Claim(
        id="lemma-4.2-variance",
        name="Lemma 4.2 (variance)",
        place=_PLACE,
        title="The conditional variance of SGD's minor term",
        printed=Reading(
            "For any positive thresholds $Lambda_t$ and $100 <= T_0 + 1 <= t$, step $t$ of the "
            "stopped minor term has conditional variance at most $G^2 t^2 (50 Lambda_t + 5 G^2 / "
            "(lambda^2 t^2)) / (lambda^2 T_0^4)$.",
            [
                Witness(
                    "falling-threshold",
                    "$F(w) = w^2 / 2$ on $[-1/2, 1/2]$ from $w_0 = 0$, with $g = w +- 1/2$ and "
                    "$T_0 = {T0}$. The noise is $-1/2$ for {pushes} steps and then +1/2. The "
                    "threshold is {before} until it falls to {now} at $t = {t}$.",
                    on_coin,
                    {"pushes": 60, "T0": 100, "t": 101, "before": "1", "now": "0.0001"},
                ),
                searched(
                    "any-thresholds",
                    "The exact variance, where a threshold may rise or fall 1000-fold in a step",
                    lambda s: s.variance,
                    lambda s: variance_bound(s.t, s.T0, s.X * s.threshold_ratio, s.lam, s.G),
                    threshold_ratios=(1e-3, 1e3),
                ),
            ],
            latex=_LATEX.replace("INDEX", "t"),
        ),
        repaired=Reading(
            "The same with $Lambda_{t-1}$ for $Lambda_t$. The printed form also holds whenever "
            "$Lambda_t >= Lambda_{t-1} / 6$.",
            [
                Exact("algebra", _EVERY_STATE, variance_steps, assumes=[Fact.CAUCHY_SCHWARZ]),
                searched(
                    "previous-threshold",
                    f"The exact variance, {_OVER}",
                    lambda s: s.variance,
                    lambda s: variance_bound(s.t, s.T0, s.X, s.lam, s.G),
                    false_share=Fraction(3, 50),  # g = +-1 needs 4 for the 50.
                ),
                searched(
                    "slow-thresholds",
                    "The printed form, where a threshold falls at most 6-fold in a step",
                    lambda s: s.variance,
                    lambda s: variance_bound(s.t, s.T0, s.X * s.threshold_ratio, s.lam, s.G),
                    threshold_ratios=(1 / 6, 6),
                    false_share=Fraction(6 * 3, 50),
                ),
            ],
            latex=_LATEX.replace("INDEX", "t-1"),
        ),
        impact="misprint",
        failure="The stopping time bounds $X_{t-1}$ by $Lambda_{t-1}$, not by $Lambda_t$, so the "
        "bound fails for thresholds that fall steeply; it holds for both sequences that the paper "
        "uses.",
        rests_on=["footnote-a"],
        notes=["The stopping time is taken to look at $X_{T_0}$ too, as section 2.1 defines it."],
    ),
]
#: For the claims that rest on all three items.
LEMMA_4_2 = [claim.id for claim in CLAIMS]
