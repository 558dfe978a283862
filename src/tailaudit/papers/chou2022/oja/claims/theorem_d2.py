"""Theorem D.2: some learning rate meets each of two bounds. So each witness covers every one."""

import math
from dataclasses import replace
from functools import partial

from flint import arb, fmpq, fmpq_poly

from tailaudit import Bound, Claim, Proof, Repair, Rules, Theorem
from tailaudit.checks import ORDINARY_DELTA, Replay, Witness, rational, real, show
from tailaudit.tightness import Forces

from .. import background
from ..model import TUNED
from ..schedule_d31 import D31
from ..setting import under
from .sharper import HARMONIC, LARGEST_DELTA, PROVED_LAST, PROVED_UNIFORM

LAST = Bound("2000*lambda*log(1/delta)/(gap^2*t)", event="last", for_some="learning rate")
UNIFORM = Bound(
    "1500*lambda*(log(1/delta) + 2*log(log(t + 1)))/(gap^2*t)",
    event="uniform",
    for_some="learning rate",
)


def for_one_schedule(bound: Bound) -> Bound:
    """What a section claims of its own learning rate, at ordinary delta. Runs can refute that."""
    return replace(bound, for_some="", given=f"delta <= {ORDINARY_DELTA}")


def _at_first_step(bound: Bound, p: fmpq, delta: str) -> arb:
    """For k = 1 and the eigenvalues p and 1 - p."""
    return bound.enclose(t=1, delta=real(delta), gap=real(2 * p - 1), **{"lambda": real(p)})


def _setting(p: fmpq, delta: str) -> dict[str, bool]:
    return {
        "$0 < delta < 1$": 0 < rational(delta) < 1,
        "$x$ is on the unit sphere and $gap > 0$": fmpq(1, 2) < p <= 1,
    }


def negative_bound(top_eigenvalue: str, delta: str) -> Replay:
    p = rational(top_eigenvalue)
    claimed = _at_first_step(UNIFORM, p, delta)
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
    claimed = _at_first_step(LAST, p, delta)
    return Replay(
        hypotheses=_setting(p, delta) | {"$X_0 <= 1$": y**2 <= 1},
        observed=f"$X_1 >= {floor}$ surely, whatever the learning rate",
        claimed=f"$X_1 <= {show(claimed)}$ with positive probability",
        violated=for_every_eta and real(c) > claimed,
    )


def _last_from_the_sharper(p: Rules) -> Theorem:
    p.let("l = log(1/delta)")
    size = p.show("l >= 1; 0 < t_0 <= 72*lambda*l/gap^2")
    lines = "X[t] <= 144*lambda*l/(gap^2*t)"
    return p.show(lines, p.theorem(PROVED_LAST), size, keeping="X, t_0, l")


def _uniform_from_the_sharper(p: Rules) -> Theorem:
    p.let("l = log(1/delta); m = log(log(t + 1)); K = log(1 + log(1 + t/t_0))")
    offset = p.show("l >= 1; t_0 >= 1; t_0 == 36*lambda*(l + 1)/gap^2")
    lines = "log(1 + t/t_0) <= log(t + 1); 1 + log(t + 1) <= 2.5*log(t + 1)"
    size = p.show(
        "0 <= K <= m + 1", p.show(lines, p.show("t_0 >= 1", offset), keeping="t_0"), keeping="t_0"
    )
    level = p.show(
        "X[t] <= 2*t_0*(1 + K/(l + 1))/(t + t_0)", p.theorem(PROVED_UNIFORM), keeping="X, t_0"
    )
    lines = "X[t] <= 72*lambda*(l + 2 + m)/(gap^2*t)"
    return p.show(lines, level, size, offset, keeping="X, t_0, l, m, K")


def _claim(bound: Bound, title: str, witness: Witness, why: str) -> Claim:
    event = bound.event
    argument = _last_from_the_sharper if event == "last" else _uniform_from_the_sharper
    note = "Its learning rate is negative, for the printed minus sign, and is not the paper's."
    proof = partial(Proof, TUNED, argument, uses=[f"sharper-oja-{event}"], on=HARMONIC, note=note)
    return Claim(
        id=f"theorem-d.2-{event}",
        name=f"Theorem D.2 ({'last iterate' if event == 'last' else event})",
        group="Headline",
        place="Theorem D.2, appendix D",
        title=title,
        says=bound,
        about=under(D31),
        witness=witness,
        proof=proof(shows="ordinary"),
        repair=Repair(
            given=f"delta <= {LARGEST_DELTA}",
            about=under(D31, edge=1 / math.e),
            impact="corner",
            why=why,
            proof=proof(),
        ),
        also=[Forces("theorem-d.2", f"theorem-d.2-{event}")],
        rests_on=[f"proof-d.2-{event}", "algorithm-2", "equation-d.1"],
        notes=[
            "It is judged from $X_0 <= 1$, as in the analysis. The proof keeps Algorithm 2's minus "
            "sign, and takes the learning rate $-1 / (gap (t + t_0))$, since nothing says that it "
            "must be positive. The sampled runs take the plus sign and the rate of section D.3.1.",
            "With logarithms in base 2 the verdict is the same: at $t = 1$ the bound then tends to "
            "0 as $delta$ tends to 1, and one step cannot bring $X$ from 1 to 0.",
        ],
        **background.about(background.SOME_SCHEDULE),
    )


CLAIMS = [
    _claim(
        LAST,
        f"Some schedule puts Oja's last iterate within ${LAST.formula}$",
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
        UNIFORM,
        f"Some schedule keeps Oja within ${UNIFORM.formula}$",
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
