"""Proposition C.3: concentration of the stopped M and two conditions bound X on an interval."""

from collections import Counter
from itertools import product

from flint import fmpq

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Exact, Replay, Witness, rational, real

from .concentration import deviation
from .processes import (
    Process,
    crossing,
    entangled_processes,
    is_process,
    moments,
    probability,
    read_process,
)
from .pull_out import crossings_agree


def escape(process: Process, H: fmpq, height: fmpq) -> fmpq:
    """Pr[X_t > H^t height for some t >= 1]."""
    return probability(process, lambda o: any(x > H**t * height for t, x in enumerate(o.X) if t))


def recursion(
    probabilities: list[str],
    paths: list[list[str]],
    H: str,
    Lambda: str,
    A_0: str,
    A_1: str,
    Delta: str,
    delta: str,
) -> Replay:
    """The proposition for X_t = H X_{t-1} + N_t, with N_t whatever makes that an equality."""
    process, T = read_process(probabilities, paths, H, Lambda), len(paths[0]) - 1
    factor, threshold, start, end, height, level = map(
        rational, (H, Lambda, A_0, A_1, Delta, delta)
    )
    B, mu, variance = zip(*(moments(process, t) for t in range(1, T + 1)), strict=True)
    enough = deviation(max(B), sum(variance), sum(max(m, fmpq(0)) for m in mu), level)
    chance = escape([o for o in process if o.X[0] <= start], factor, start + height)
    return Replay(
        hypotheses={
            "the paths form a process, and $0 < delta' < 1$": is_process(process) and 0 < level < 1,
            "$H > 0$ and $Lambda > 0$": factor > 0 and threshold > 0,
            "$Delta$ is at least the deviation of Lemma 2.1": real(height) >= enough,
            "the stopped $M$ exceeds $Delta$ with probability below $delta'$": (
                crossing(process, height, stopped=True) < level
            ),
            "the improvement condition": factor**T * (start + height) <= end,
            "the pull-out condition": all(
                factor**t * (start + height) <= threshold for t in range(1, T + 1)
            ),
        },
        observed=f"some $X_t$ exceeds $D_t (A_0 + Delta)$ with probability {chance}",
        claimed=f"a probability below {delta}",
        violated=chance >= level,
    )


def census(T: int = 3) -> Counter[tuple[str, bool]]:
    """Small cases, by the condition they miss and by whether some delta' breaks the conclusion."""
    count = Counter[tuple[str, bool]]()
    for (_, H, Lambda, whole), A_0 in product(entangled_processes(T), (0, 1, 3)):
        process = [outcome for outcome in whole if outcome.X[0] <= A_0]
        for Delta in {max(outcome.M) for outcome in process}:
            pulls_out = all(H**t * (A_0 + Delta) <= Lambda for t in range(1, T + 1))
            missed = "pull-out" if not pulls_out else "start" if Lambda < A_0 else "none"
            fails = escape(process, H, A_0 + Delta) > crossing(process, Delta, stopped=True)
            count[missed, fails] += 1
    return count


def _repair() -> dict[str, bool]:
    given = "D > 0; X_0 <= A_0 <= Lambda; M <= Delta; X <= D*(X_0 + M); top = D*(A_0 + Delta)"
    count = census()
    return {
        "$X_0 <= A_0 <= Lambda$ gives $tau >= 1$": Lemma("X_0 <= Lambda", given).is_proved,
        "$M_t <= Delta$ gives $X_t <= D_t (A_0 + Delta)$": Lemma("X <= top", given).is_proved,
        "and so $X_t <= Lambda$, and $X_{T_1} <= A_1$": (
            Lemma("X <= limit", [given, "top <= limit"]).is_proved
        ),
        "so $tau$ waits for a crossing, and $M$ crosses "
        "only if the stopped $M$ does": crossings_agree(),
        f"none of the {count['none', False] + count['none', True]} small cases fails": (
            count["none", False] > 0 and count["none", True] == 0
        ),
        "control: some fail without $A_0 <= Lambda$": count["start", True] > 0,
        "control: some fail without the pull-out condition": count["pull-out", True] > 0,
    }


def _statement(given: str, start: str) -> str:
    return (
        "Let $X_t <= D_t (X_0 + M_t)$ with $D_t > 0$, let $tau$ be the first time that $X > "
        "Lambda$, and let the stopped $M$ exceed $Delta$ by time $T_1$ with probability below "
        f"$delta'${given}. If {start}$D_t (A_0 + Delta) <= Lambda$ for $1 <= t <= T_1$ and "
        "$D_{T_1} (A_0 + Delta) <= A_1$, then given $X_0 <= A_0$, with probability below $delta'$ "
        "some $X_t$ exceeds $D_t (A_0 + Delta)$."
    )


CLAIMS = [
    Claim(
        id="proposition-c.3",
        place="Proposition C.3, section C.4",
        title="Improvement analysis",
        printed=Reading(
            _statement("", ""),
            [
                Witness(
                    "starts-above-threshold",
                    "$X_0 = A_0 = {A_0}$ and $X_1 = X_0 / 4 + N_1$ with $N_1 = 0$ or 1 on a fair "
                    "coin; $Lambda = A_1 = {Lambda}$, $T_1 = 1$, $Delta = {Delta}$ and $delta' = "
                    "{delta}$. Then $tau = 0$, so the stopped $M$ is 0, and $D_1 (A_0 + Delta) = "
                    "5/4$",
                    recursion,
                    {"probabilities": ["1/2", "1/2"], "paths": [["4", "1"], ["4", "2"]], "H": "1/4"}
                    | {"Lambda": "3/2", "A_0": "4", "A_1": "3/2", "Delta": "1", "delta": "0.1"},
                )
            ],
            r"D_t (A_0 + \Delta) \leq \Lambda \ (1 \leq t \leq T_1) \Rightarrow "
            r"\Pr[\exists t,\ X_t > D_t (A_0 + \Delta) \mid X_0 \leq A_0] < \delta'",
        ),
        repaired=Reading(
            _statement(" given $X_0 <= A_0$", "$A_0 <= Lambda$, "),
            [Exact("all-paths", "the conclusion follows on every path", _repair)],
            r"A_0 \leq \Lambda,\ D_t (A_0 + \Delta) \leq \Lambda \Rightarrow "
            r"\Pr[\exists t,\ X_t > D_t (A_0 + \Delta) \mid X_0 \leq A_0] < \delta'",
        ),
        impact="corner",
        failure="The pull-out condition omits $t = 0$, so $X$ may start above $Lambda$, where the "
        "stopped process says nothing about it.",
        rests_on=["lemma-2.2", "equation-3.1"],
        notes=[
            "The recursion is read as in the proposition's proof, $X_t <= D_t (X_0 + M_t)$. The "
            "witness also obeys (3.1) as printed.",
            "Its later uses, in section C.5 and Lemma 4.4, have $A_0 + Delta <= Lambda$, which "
            "excludes the witness. The proposition lists its own conditions, and that is not one.",
            "A deviation from a moment profile holds conditionally on $X_0$, so the repair's "
            '"given $X_0 <= A_0$" asks nothing new.',
        ],
    )
]
