"""Theorem D.2: for every delta, some learning rate gives Oja's algorithm each of two bounds.

The update is taken with the plus sign that the analysis uses (see `algorithm-2`), from X_0 <= 1.
The proof takes the schedule of docs/chou2022.md, and the samples that of section D.3.1. Each
witness covers every schedule.
"""

import math
from dataclasses import replace
from functools import partial

from flint import arb, fmpq, fmpq_poly

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Replay, TailBound, Witness, rational, real, show
from tailaudit.tightness import Forces

from .. import background
from ..proofs.theorems import theorem_last_steps, theorem_uniform_steps
from ..schedule_d31 import D31
from . import cases as paper

LARGEST_DELTA = 1 / math.e


def _setting(p: fmpq, delta: str) -> dict[str, bool]:
    return {
        "$0 < delta < 1$": 0 < rational(delta) < 1,
        "$x$ is on the unit sphere and $gap > 0$": fmpq(1, 2) < p <= 1,
    }


def negative_bound(top_eigenvalue: str, delta: str) -> Replay:
    p = rational(top_eigenvalue)
    logs = -real(delta).log() + 2 * arb(2).log().log()
    claimed = paper.UNIFORM_CONSTANT * real(p / (2 * p - 1) ** 2) * logs
    return Replay(
        hypotheses=_setting(p, delta),
        observed="$X_1 >= 0$ surely, whatever the learning rate",
        claimed=f"$X_1 <= {show(claimed)}$ with positive probability",
        violated=claimed < 0,
    )


def one_step_is_too_few(top_eigenvalue: str, start: str, floor: str, delta: str) -> Replay:
    p, y, c = rational(top_eigenvalue), rational(start), rational(floor)
    eta = fmpq_poly([0, 1])
    # W_1 = (1 + p eta, +-sqrt(p (1 - p)) eta, y), so X_1 >= c wherever this is not negative.
    excess = p * (1 - p) * eta**2 + y**2 - c * (1 + p * eta) ** 2
    for_every_eta = excess[2] > 0 and excess[1] ** 2 <= 4 * excess[2] * excess[0]
    claimed = -paper.LAST_CONSTANT * real(p / (2 * p - 1) ** 2) * real(delta).log()
    return Replay(
        hypotheses=_setting(p, delta) | {"$X_0 <= 1$": y**2 <= 1},
        observed=f"$X_1 >= {floor}$ surely, whatever the learning rate",
        claimed=f"$X_1 <= {show(claimed)}$ with positive probability",
        violated=for_every_eta and real(c) > claimed,
    )


def _claim(event: str, title: str, witness: Witness, failure: str) -> Claim:
    uniform = event == "uniform"
    text = paper.UNIFORM_EVENT if uniform else paper.LAST_EVENT
    latex = paper.UNIFORM_LATEX if uniform else paper.LAST_LATEX

    constant = paper.UNIFORM_CONSTANT if uniform else paper.LAST_CONSTANT

    def sampled(name: str, largest_delta: float) -> TailBound:
        bound = paper.uniform_bound if uniform else paper.last_bound
        return TailBound(
            name,
            "uniform" if uniform else "last",
            constant,
            partial(paper.schedule_cases, bound, D31, largest_delta=largest_delta),
            can_refute=False,
        )

    forced = Forces("theorem-d.2", f"theorem-d.2-{event}")
    proof = Exact(
        "proof",
        "for $delta <= 1/e$ and all $t$, $n$, $k$ and laws, from $X_0 <= 1$ and with a plus sign "
        f"in the update, the bound lies above that of sharper-oja-{event}. Its learning rate, $1 / "
        "(gap (t + t_0))$, is not the paper's; the sampled tests take that of section D.3.1",
        partial(theorem_uniform_steps if uniform else theorem_last_steps, constant),
        uses=[f"sharper-oja-{event}"],
    )
    ordinary = replace(proof, name="proof, ordinary delta", shows="ordinary")
    return Claim(
        id=f"theorem-d.2-{event}",
        name=f"Theorem D.2 ({'last iterate' if event == 'last' else event})",
        group="Headline",
        kind="theorem",
        place="Theorem D.2, appendix D",
        title=title,
        printed=Reading(
            f"For every $delta in (0, 1)$ there is a learning rate with {text}.",
            [witness, sampled("sampled", 1), forced, ordinary],
            latex,
        ),
        repaired=Reading(
            "The same for $delta <= 1/e$.",
            [sampled("sampled, repaired", LARGEST_DELTA), forced, proof],
            latex + r",\quad \delta \le 1/e",
        ),
        impact="corner",
        failure=failure,
        rests_on=[f"proof-d.2-{event}", "algorithm-2", "equation-d.1"],
        notes=[
            "Judged with the plus sign in the update and from $X_0 <= 1$, as in the analysis.",
            "The learning rate that proves it is $1 / (gap (t + t_0))$, as in docs/chou2022.md. "
            "The sampled runs take that of section D.3.1.",
            "With logarithms in base 2 the verdict is the same: at $t = 1$ the bound then tends to "
            "0 as $delta$ tends to 1, and one step cannot bring $X$ from 1 to 0.",
        ],
        **background.about(background.SOME_SCHEDULE),
    )


CLAIMS = [
    _claim(
        "last",
        "Some schedule puts Oja's last iterate within $2000 lambda log(1/delta) / (gap^2 t)$",
        Witness(
            "one step",
            "In three dimensions take $k = 1$, $x = (sqrt(p), +-sqrt(1 - p), 0)$ with $p = "
            "{top_eigenvalue}$, and $W_0 = (1, 0, {start})$. Then $X_1 = (p (1 - p) eta^2 + "
            "{start}^2) / (1 + p eta)^2$, which is at least {floor} for every $eta$. Take $delta = "
            "{delta}$.",
            one_step_is_too_few,
            {"top_eigenvalue": "3/4", "start": "1", "floor": "1/4", "delta": "0.99999"},
        ),
        "The bound tends to 0 as $delta$ tends to 1, and no learning rate takes $X$ there in one "
        "step.",
    ),
    _claim(
        "uniform",
        "Some schedule keeps Oja within $1500 lambda (log(1/delta) + 2 log log(t+1)) / (gap^2 t)$",
        Witness(
            "first step",
            "Take $k = 1$ and $x = (sqrt(p), +-sqrt(1 - p))$ with $p = {top_eigenvalue}$. Since $2 "
            "log log 2 = -0.733$, the bound at $t = 1$ is negative for $delta = {delta}$.",
            negative_bound,
            {"top_eigenvalue": "3/4", "delta": "1/2"},
        ),
        "For large $delta$ the bound at $t = 1$ is negative, because $log log 2$ is.",
    ),
]
