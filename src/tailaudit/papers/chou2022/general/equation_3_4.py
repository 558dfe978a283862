"""Equation (3.4): the stopped minor term rarely exceeds the deviation of its moment profile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from flint import arb, fmpq

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Inequality, Replay, Sides, Witness, rational, real, show

from .concentration import WORST_CASES, deviation, smallest_delta
from .processes import entangled_processes, moments, step_moments

_LONGEST_WALK = 500


def walk_crossing(law: Sequence[tuple[fmpq, fmpq]], T: int, threshold: arb) -> fmpq:
    """The chance that a sum of independent steps surely exceeds `threshold` by time T."""
    below = {fmpq(0): fmpq(1)}
    for _ in range(T):
        moved: dict[fmpq, fmpq] = defaultdict(fmpq)
        for position, chance in below.items():
            for p, step in law:
                moved[position + step] += chance * p
        below = {x: chance for x, chance in moved.items() if not real(x) > threshold}
    return 1 - sum(below.values(), fmpq(0))


def walk(up: str, down: str, T: int, B: str, sigma: str, mu: str, delta: str) -> Replay:
    """M steps by `up` or `down` on a fair coin, under thresholds too high to stop it."""
    if T > _LONGEST_WALK:
        raise ValueError(f"a witness has at most {_LONGEST_WALK} steps")
    law = [(fmpq(1, 2), rational(up)), (fmpq(1, 2), rational(down))]
    size, spread, mean, level = map(rational, (B, sigma, mu, delta))
    b, m, v = step_moments(law)
    threshold = deviation(size, T * spread, T * mean, level)
    chance = walk_crossing(law, T, threshold)
    return Replay(
        hypotheses={
            "$T >= 1$ and $0 < delta < 1$": T >= 1 and 0 < level < 1,
            "$(B, mu, sigma^2)$ is a moment profile": (
                b <= size and m <= mean and v <= spread**2 and spread >= 0
            ),
        },
        observed=f"$M$ exceeds $Delta = {show(threshold, 3)}$ with probability {show(chance, 3)}",
        claimed=f"a probability below {delta}",
        violated=chance >= level,
    )


def _stopped_processes(context: Context) -> Iterator[Sides]:
    """Each process under its own exact profile, with Delta just below each maximum it attains."""
    T = context.settings.pick(quick=4, default=6, full=9)
    for label, _, Lambda, process in entangled_processes(T):
        # Definition 3.3 stops at X_t >= Lambda, where the rest of the paper has ">".
        process = [
            replace(o, tau=next((t for t, x in enumerate(o.X) if x >= Lambda), T + 1))
            for o in process
        ]
        B, mu, variance = np.array([moments(process, t) for t in range(1, T + 1)], float).T
        drift = np.maximum(mu, 0).sum()
        peaks = np.array([max(o.stopped[1:]) for o in process], float)
        levels = np.unique(peaks[peaks > drift])
        chances = (peaks >= levels[:, None]) @ np.array([o.probability for o in process], float)
        yield Sides(label, chances, smallest_delta(levels, B.max(), variance.sum(), drift))


def _statement(variance: str) -> str:
    return (
        "Given a moment profile $(B, mu, sigma^2)$ with $mu >= 0$, with probability below $delta$ "
        f"the stopped $M$ exceeds $$Delta = 2 max{{sqrt(sum {variance} log(1/delta)), max 2 B(t) "
        "log(1/delta)} + sum mu(t)$$ at some $t <= T$."
    )


CLAIMS = [
    Claim(
        id="equation-3.4",
        place="Equation (3.4), section 3.2",
        title="The deviation of a stopped minor term",
        printed=Reading(
            _statement("sigma(t)"),
            [
                Witness(
                    "sigma-for-variance",
                    "$M$ is a fair walk $S$ with steps of {up}, never stopped, with $B = {B}$, "
                    "$sigma = {sigma}$, $mu = {mu}$, $T = {T}$ and $delta = {delta}$; by "
                    "reflection the probability is $Pr[S_T >= 100] + Pr[S_T > 100]$",
                    walk,
                    {"up": "10", "down": "-10", "T": 100, "B": "10"}
                    | {"sigma": "10", "mu": "0", "delta": "0.1"},
                ),
            ],
        ),
        repaired=Reading(
            _statement("sigma^2(t)"),
            [
                WORST_CASES,
                Inequality(
                    "stopped-processes",
                    "Every path of small stopped recursions whose noise grows with the state, "
                    "each under its own exact moment profile",
                    _stopped_processes,
                ),
            ],
        ),
        impact="misprint",
        failure="The formula for $Delta$, as extracted, has $sigma$ for the $sigma^2$ of Lemma "
        "2.1.",
        rests_on=["lemma-2.1"],
        notes=[
            "A superscript can be lost in extraction from PDF, so the slip may be the copy's.",
            "The formula does not repeat $mu >= 0$, which Lemma 2.1 states and which it needs.",
            "In the extracted text the root also covers the second entry of the maximum. That is "
            "taken to be an artefact, and read as in Lemma 2.1.",
            "The paper's applications use $sigma^2$ and $mu >= 0$.",
        ],
    )
]
