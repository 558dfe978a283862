"""Lemma 2.1: a process with bounded steps, variances and drift rarely rises by the deviation."""

from tailaudit import Claim, Reading
from tailaudit.checks import Replay, Witness, rational, real, show

from .concentration import CHERNOFF, FACTOR_NEEDED, WORST_CASES, deviation
from .processes import moments, probability, read_process


def sure_path(X: list[str], T_0: int, B: str, sigma: str, mu: str, delta: str) -> Replay:
    """The lemma on a process that follows the path X_0, ..., X_T surely."""
    process, T = read_process(["1"], [X]), len(X) - 1
    size, spread, mean, level = map(rational, (B, sigma, mu, delta))
    steps = [moments(process, t) for t in range(T_0 + 1, T + 1)]
    threshold = deviation(size, (T - T_0) * spread**2, (T - T_0) * mean, level)
    chance = probability(process, lambda o: real(max(o.M[T_0 + 1 :])) >= threshold)
    return Replay(
        hypotheses={
            "$0 <= T_0 < T$ and $0 < delta < 1$": 0 <= T_0 < T and 0 < level < 1,
            "$B$, $sigma$ and $mu$ are not negative": min(size, spread, mean) >= 0,
            "each step after $T_0$ is within $B$, $mu$ and $sigma^2$": all(
                b <= size and m <= mean and v <= spread**2 for b, m, v in steps
            ),
        },
        observed=f"$X_t - X_0$ reaches the deviation {show(threshold, 3)} with probability "
        f"{chance}",
        claimed=f"a probability below {delta}",
        violated=chance >= level,
    )


_HYPOTHESES = (
    "If for $T_0 < t <= T$ the steps of $X$ are at most $B$ in size, with conditional variance at "
    "most $sigma_t^2$ and conditional mean at most $mu_t >= 0$"
)
_DEVIATION = "2 max{sqrt(sum sigma_t^2 log(1/delta)), 2 B log(1/delta)} + sum mu_t"

CLAIMS = [
    Claim(
        id="lemma-2.1",
        place="Lemma 2.1, section 2.1",
        title="A variant of Freedman's inequality",
        printed=Reading(
            f"{_HYPOTHESES}, and $B >= 0$, then over those $t$, "
            f"$$Pr[exists t: X_t - X_0 >= {_DEVIATION}] < delta$$.",
            [
                Witness(
                    "jump-before-T_0",
                    "$X_0 = 0$ and $X_1 = X_2 = 20$ surely, with $T_0 = {T_0}$, $T = 2$, $B = "
                    "{B}$, $sigma = mu = 0$ and $delta = {delta}$: the jump comes before $T_0$",
                    sure_path,
                    {"X": ["0", "20", "20"], "T_0": 1, "B": "1"}
                    | {"sigma": "0", "mu": "0", "delta": "0.1"},
                ),
                Witness(
                    "constant-process",
                    "$X_0 = X_1 = 0$ surely, with $T_0 = {T_0}$, $T = 1$, $B = sigma = mu = 0$ and "
                    "$delta = {delta}$: the event is $0 >= 0$",
                    sure_path,
                    {"X": ["0", "0"], "T_0": 0, "B": "0", "sigma": "0", "mu": "0", "delta": "0.1"},
                ),
            ],
        ),
        repaired=Reading(
            f"{_HYPOTHESES}, and $B > 0$, then over those $t$, "
            f"$$Pr[exists t: X_t - X_{{T_0}} >= {_DEVIATION}] < delta$$.",
            [WORST_CASES, FACTOR_NEEDED, CHERNOFF],
        ),
        impact="misprint",
        failure="$X_0$ stands where $X_{T_0}$ is meant, and the degenerate case $B = 0$ needs "
        "excluding.",
        notes=[
            "The sums are printed up to $T_1$, which is read as $T$.",
            "The paper applies the lemma to processes that are 0 at $T_0$, with $B > 0$, so "
            "neither point affects its theorems.",
        ],
    )
]
