"""Lemma D.9: the difference, mean and variance of Oja's noise N_t, until the process stops."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Fact, Measure, Replay, Witness, rational, real, show

from .pair import SIGNS, Pair
from .profile import DerivedProfile
from .search import MomentSearch

_PLACE = "Lemma D.9, section D.2"
_RANGE = "For $0 < eta_t <= 1/10$ and thresholds $0 < Lambda_t <= 0.01$"
_MEAN = "|E[1{tau >= t} N_t | F_{t-1}]|"
_REPAIRED_CONSTANT = "2.03"
_SEARCHED = (
    "Exact sums over each law's outcomes, maximised over states, step sizes, thresholds and laws: "
    "structured families with $n$ and $k$ up to the hundreds, and local search from random ones."
)
_DERIVED = (
    "Cauchy-Schwarz bounds each term of $N_t$ in every dimension; the resulting constants are "
    "evaluated in interval arithmetic at $eta = 1/10$ and $Lambda = 0.01$, where they are largest."
)
_INDICATOR = (
    "The extracted text has the indicator of $tau > t$ here. It is read as $tau >= t$, as in the "
    "proof and in Definition 3.3, since the extraction confuses the two signs elsewhere."
)


def derived() -> DerivedProfile:
    return DerivedProfile(cap=real("0.01"), largest_step=real("0.1"))


def derivation(constants: Callable[[], dict[str, bool]]) -> Exact:
    return Exact("derived-constants", _DERIVED, constants, "part", [Fact.CAUCHY_SCHWARZ])


def hypotheses(law: Pair, y: fmpq, eta: fmpq, before: fmpq, now: fmpq) -> dict[str, bool]:
    """For the first step from W_0 = (1, y, 0, ...), under thresholds `before` and `now`."""
    cap = rational("0.01")
    return law.hypotheses | {
        "$0 < eta <= 1/10$": 0 < eta <= rational("0.1"),
        "$0 < Lambda_0, Lambda_1 <= 0.01$": 0 < before <= cap and 0 < now <= cap,
        "$X_0 <= Lambda_0$, so that $tau >= 1$": y**2 <= before,
    }


def falling_threshold(v: str, z: str, y: str, eta: str, before: str, now: str) -> Replay:
    law = Pair.read(v, z)
    state, step, threshold = rational(y), rational(eta), rational(now)
    largest = max(abs(law.noise(state, step, sign)) for sign in SIGNS)
    claimed = step * (5 * real(threshold).sqrt() + step)
    return Replay(
        hypotheses=hypotheses(law, state, step, rational(before), threshold),
        observed=f"$|N_1| = {show(largest)}$ with probability at least 1/2",
        claimed=f"$eta (5 sqrt(Lambda_1) + eta) = {show(claimed)}$",
        violated=bool(real(largest) > claimed),
    )


def difference_constants() -> dict[str, bool]:
    profile = derived()
    return {
        f"$eta sqrt(Lambda)$ has the factor ${show(profile.range_root, 4)} <= 5$": (
            profile.range_root <= 5
        ),
        f"$eta^2$ has the factor ${show(profile.range_square, 4)} <= 1$": profile.range_square <= 1,
    }


def safe_fall(_: Context) -> dict[str, Any]:
    return {"$Lambda_t / Lambda_{t-1}$": float((derived().range_root / 5) ** 2)}


PRINTED_DIFFERENCE = MomentSearch("range", lambda s: s.eta * (5 * np.sqrt(s.now) + s.eta))
# From X = 0, x = (1, +-1) / sqrt(2) gives N near eta^2 / 2, so a third of the bound is false.
REPAIRED_DIFFERENCE = MomentSearch(
    "range", lambda s: s.eta * (5 * np.sqrt(s.before) + s.eta), false_share=Fraction(1, 3)
)


def flat_spectrum(n: int, v: str, z: str, y: str, eta: str, threshold: str) -> Replay:
    """When lambda is small, nearly all of x lies outside the top space, which raises the mean."""
    law = Pair.read(v, z, n)
    state, step, cap = rational(y), rational(eta), rational(threshold)
    mean = sum(law.noise(state, step, sign) for sign in SIGNS) / 2
    stays = all(law.next_x(state, step, sign) <= cap for sign in SIGNS)
    return Replay(
        hypotheses=hypotheses(law, state, step, cap, cap)
        | {"$X_1 <= Lambda_1$ surely, so that $tau > 1$ as well": stays},
        observed=f"$E N_1 = {show(mean)} = {show(mean / (step**2 * law.lam))} eta^2 lambda$",
        claimed=f"$2 eta^2 lambda = {show(2 * step**2 * law.lam)}$",
        violated=abs(mean) > 2 * step**2 * law.lam,
    )


def mean_constants() -> dict[str, bool]:
    mean = derived().mean
    step = f"$eta^2 lambda$ has the factor ${show(mean, 5)} <= {_REPAIRED_CONSTANT}$"
    return {step: mean <= real(_REPAIRED_CONSTANT)}


PRINTED_MEAN = MomentSearch("mean", lambda s: 2 * s.eta**2 * s.lam)
REPAIRED_MEAN = MomentSearch("mean", lambda s: float(_REPAIRED_CONSTANT) * s.eta**2 * s.lam)


def variance_constants() -> dict[str, bool]:
    profile = derived()
    first = 2 * profile.spread**2
    second = first * profile.remainder**2
    return {
        f"$eta^2 lambda Lambda$ has the factor ${show(first, 4)} <= 45$": first <= 45,
        f"$eta^4 lambda$ has the factor ${show(second, 4)} <= 30$": second <= 30,
        "with $eta = gamma / (2 gap)$, 45 and 30 round up to the 12 and 2 of $sigma^2$": (
            rational(45) / 2**2 <= 12 and rational(30) / 2**4 <= 2
        ),
    }


def with_current_threshold(_: Context) -> dict[str, Any]:
    law, y, eta, now = Pair.read("4/5", "3/5"), *map(rational, ("0.1", "0.01", "0.0001"))
    up, down = (law.noise(y, eta, sign) for sign in SIGNS)
    claimed = eta**2 * law.lam * (45 * now + 30 * eta**2)
    return {"observed / claimed": float(((up - down) / 2) ** 2 / claimed)}


# x = (1, +-1) / sqrt(2) gives a variance near 2 eta^2 lambda X, so 1 for the 45 is false.
PRINTED_VARIANCE = MomentSearch(
    "variance",
    lambda s: s.eta**2 * s.lam * (45 * s.before + 30 * s.eta**2),
    false_share=Fraction(1, 45),
)

CLAIMS = [
    Claim(
        id="lemma-d.9-difference",
        name="Lemma D.9 (difference)",
        place=_PLACE,
        title="The range of Oja's noise",
        printed=Reading(
            f"{_RANGE}, $$|1{{tau >= t}} N_t| <= eta_t (5 sqrt(Lambda_t) + eta_t)$$.",
            [
                Witness(
                    "falling-threshold",
                    "$x = ({v}, +-{z})$, $W_0 = (1, {y})$ and $eta = {eta}$; the threshold falls "
                    "from $Lambda_0 = {before}$ to $Lambda_1 = {now}$.",
                    falling_threshold,
                    {"v": "4/5", "z": "3/5", "y": "0.1", "eta": "0.01"}
                    | {"before": "0.01", "now": "0.0001"},
                ),
                PRINTED_DIFFERENCE.check("searched-as-printed", _SEARCHED),
                Measure(
                    "safe-fall",
                    "The printed bound holds whenever the ratio of successive thresholds is at "
                    "least this. Section D.3.2 uses 1/4.",
                    safe_fall,
                ),
            ],
        ),
        repaired=Reading(
            "The same with $Lambda_{t-1}$ for $Lambda_t$: $$|1{tau >= t} N_t| <= eta_t (5 "
            "sqrt(Lambda_{t-1}) + eta_t)$$.",
            [
                derivation(difference_constants),
                REPAIRED_DIFFERENCE.check("searched-repaired", _SEARCHED),
            ],
        ),
        impact="misprint",
        failure=(
            "The index is off by one: $tau >= t$ bounds $X_{t-1}$ by $Lambda_{t-1}$, so the bound "
            "fails where the threshold falls steeply. Constant thresholds are not affected."
        ),
        rests_on=["lemma-a.4"],
    ),
    Claim(
        id="lemma-d.9-mean",
        name="Lemma D.9 (mean)",
        place=_PLACE,
        title="The conditional mean of Oja's noise",
        printed=Reading(
            f"{_RANGE}, $${_MEAN} <= 2 eta_t^2 lambda$$.",
            [
                Witness(
                    "flat-spectrum",
                    "$k = 1$ and $n = {n}$. $x$ starts $({v}, +-{z})$, and the rest of its unit "
                    "length lies along another axis, with axis and sign uniform. $W_0 = (1, {y}, "
                    "0, ...)$, $eta = {eta}$, and the threshold is {threshold} throughout.",
                    flat_spectrum,
                    {"n": 441, "v": "1/20", "z": "1/21", "y": "0.09"}
                    | {"eta": "0.01", "threshold": "0.01"},
                ),
                PRINTED_MEAN.check("searched-as-printed", _SEARCHED),
            ],
        ),
        repaired=Reading(
            f"The same with a larger constant: $${_MEAN} <= {_REPAIRED_CONSTANT} eta_t^2 lambda$$.",
            [derivation(mean_constants), REPAIRED_MEAN.check("searched-repaired", _SEARCHED)],
        ),
        impact="corner",
        failure=(
            "With a nearly flat spectrum in high dimension the mean approaches $2 eta^2 (lambda + "
            "lambda_{k+1} X_{t-1})$, which can exceed the bound by about 1%."
        ),
        rests_on=["lemma-a.4"],
        notes=[
            _INDICATOR,
            "The witness refutes both readings. The repair needs $tau >= t$: the indicator of $tau "
            "> t$ depends on $x_t$, and would leave a term of order $eta sqrt(Lambda)$.",
            "The proof multiplies $E|C_t|^2$ by $Lambda$, though $C_t$ does not vanish with $Y$, "
            "and takes $|a_t| = |B_t|$, where only $<=$ holds.",
        ],
    ),
    Claim(
        id="lemma-d.9-variance",
        name="Lemma D.9 (variance)",
        place=_PLACE,
        title="The conditional variance of Oja's noise",
        printed=Reading(
            f"{_RANGE}, $$Var[1{{tau >= t}} N_t | F_{{t-1}}] <= 45 eta_t^2 lambda Lambda + "
            "30 eta_t^4 lambda$$, where $Lambda$ bounds the thresholds.",
            [
                derivation(variance_constants),
                PRINTED_VARIANCE.check("searched", _SEARCHED),
                Measure(
                    "with-current-threshold",
                    "If $Lambda$ meant $Lambda_t$: $x = (4/5, +-3/5)$, $W_0 = (1, 0.1)$ and $eta = "
                    "0.01$, with the threshold falling from 0.01 to 0.0001.",
                    with_current_threshold,
                ),
            ],
        ),
        rests_on=["lemma-a.4"],
        notes=[
            "$Lambda$ is printed without an index. The bound holds for a constant threshold, and "
            "for any $Lambda >= Lambda_{t-1}$. With $Lambda_t$ it would fail where the threshold "
            "falls steeply, as the bounded difference does.",
            _INDICATOR,
        ],
    ),
]
#: For the claims that rest on all three items.
LEMMA_D9 = [claim.id for claim in CLAIMS]
