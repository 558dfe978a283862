"""Lemma 2.2 (pull-out): a tail bound for the stopped M carries over to M itself.

The repair is decided for all horizons by a finite automaton, and tried on every small tree.
"""

from collections import Counter
from functools import cache

from flint import fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Measure, Replay, Witness, rational

from .processes import crossing, is_process, read_process
from .pull_out import TREES, crossings_agree, pull_out_condition, tree_processes


def first_passage(
    probabilities: list[str], paths: list[list[str]], Lambda: str, Delta: str, delta: str
) -> Replay:
    """The lemma for M_t = X_t - X_0, with tau the first time that X exceeds Lambda."""
    process = read_process(probabilities, paths, Lambda=Lambda)
    height, level = rational(Delta), rational(delta)
    chance = crossing(process, height, stopped=False)
    return Replay(
        hypotheses={
            "the paths form a process, and $0 < delta < 1$": is_process(process) and 0 < level < 1,
            "the stopped $M$ exceeds $Delta$ with probability below $delta$": (
                crossing(process, height, stopped=True) < level
            ),
            "$tau >= t + 1$ whenever some $M_{t'} <= Delta$ with $1 <= t' <= t$": (
                pull_out_condition(process, height, any)
            ),
            "that condition is on events of positive probability": (
                any(outcome.M[1] <= height for outcome in process)
            ),
        },
        observed=f"$M$ exceeds $Delta$ with probability {chance}",
        claimed=f"a probability below {delta}",
        violated=chance >= level,
    )


@cache
def census() -> Counter[str]:
    """A process fails if some delta separates its two crossing probabilities."""
    Delta, count = fmpq(1, 2), Counter[str]()
    for process in (process for tree in TREES for process in tree_processes(tree)):
        count["processes"] += 1
        if not pull_out_condition(process, Delta, all):
            continue
        fails = crossing(process, Delta, stopped=False) > crossing(process, Delta, stopped=True)
        starts = all(outcome.tau >= 1 for outcome in process)
        count["meet the repaired hypotheses"] += starts
        count["meet them and fail"] += starts and fails
        count["meet them and not the printed ones"] += starts and not pull_out_condition(
            process, Delta, any
        )
        defined = any(outcome.M[1] <= Delta for outcome in process)
        if defined and pull_out_condition(process, Delta, any):
            count["meet the printed hypotheses"] += 1
            count["meet the printed hypotheses and fail"] += fails
            count["of which $tau = 0$ has positive probability"] += fails and not starts
    return count


def _repair() -> dict[str, bool]:
    tried = census()["meet the repaired hypotheses"]
    return {
        "on every path of every length, $M$ crosses "
        "just when the stopped $M$ does": crossings_agree(),
        "control: that is false if $tau$ may be 0": not crossings_agree(stop_at_zero=True),
        "control: and if $tau$ may precede a crossing": not crossings_agree(stop_early=True),
        f"none of the {tried} processes on small trees that meet the hypotheses fails": (
            tried > 0 and census()["meet them and fail"] == 0
        ),
    }


_START = (
    "Suppose that $M$ stopped at $tau$ exceeds $Delta$ by time $T$ with probability below $delta$"
)
_END = "Then $M$ itself exceeds $Delta$ by time $T$ with probability below $delta$."

CLAIMS = [
    Claim(
        id="lemma-2.2",
        place="Lemma 2.2, section 2.2",
        title="The pull-out lemma",
        printed=Reading(
            f"{_START}, and that for each $t in 1..T$, $tau >= t + 1$ almost surely given that "
            f"$M_{{t'}} <= Delta$ for some $t' in 1..t$. {_END}",
            [
                Witness(
                    "stopped-at-zero",
                    "$(X_0, X_1)$ is (0, 0) or (2, 3) on a fair coin, $M_t = X_t - X_0$, $tau$ is "
                    "the first time that $X > {Lambda}$, $T = 1$, $Delta = {Delta}$ and $delta = "
                    "{delta}$; the second path has $tau = 0$, so the stopped $M$ is always 0",
                    first_passage,
                    {"probabilities": ["1/2", "1/2"], "paths": [["0", "0"], ["2", "3"]]}
                    | {"Lambda": "1", "Delta": "1/2", "delta": "0.1"},
                ),
                Measure(
                    "small-trees",
                    "Every adapted process with values 0 or 1 under every stopping time, on "
                    "trees of four leaves and up to three steps",
                    lambda _: dict(census()),
                ),
            ],
            r"\Pr[\tau \geq t+1 \mid \exists t' \in [t],\ M_{t'} \leq \Delta] = 1",
        ),
        repaired=Reading(
            f"{_START}, that $tau >= 1$ almost surely, and that for each $t in 1..T$, $tau >= t + "
            f"1$ almost surely given that $M_{{t'}} <= Delta$ for all $t' in 1..t$. {_END}",
            [Exact("all-paths", "the two events are the same on every path", _repair)],
            r"\tau \geq 1,\ \Pr[\tau \geq t+1 \mid \forall t' \in [t],\ M_{t'} \leq \Delta] = 1",
        ),
        impact="corner",
        failure='Condition 2 has "exists $t\'$" where the paper\'s applications verify "for all '
        "$t'$\". That forbids any stop once $M_1 <= Delta$, so the lemma does not cover them. It "
        "is false only for $tau = 0$, a process that is stopped before its first step.",
        notes=[
            "Section 2.1 says that a stopping time may be 0, and the proof uses $M_0$. With $tau "
            ">= 1$ the lemma is true as printed, and still too weak for its applications."
        ],
    )
]
