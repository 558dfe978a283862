"""The proof of Theorem D.2's last-iterate bound: one stopping time over m phases that double.

m is the paper's ell. Extending gamma_1 and t_1 backwards, in place of reading them as gamma_0 and
t_0, only shifts the index. No repair is offered, because the schedule itself misses the bound.
"""

from collections import defaultdict
from functools import partial
from typing import Any

from flint import arb

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Measure, Replay, Witness

from .lemma_d9 import LEMMA_D9
from .phases import BASES, Instance, instances, log_of, phase_length, span

_MOST_PHASES = 40

CONTRACTION = "the product of the $1 - 2 eta gap$", "$4^-m$"
FIRST_SUM = "the sum of its inverses over phase $m$", "$4^m / gamma_m$"
SECOND_SUM = "the sum of their squares", "$4^(2m) / (2 gamma_m)$"
THRESHOLD = "$Lambda_1$", "Lemma D.9's cap"
ROUNDING = "the deviation before rounding", "the rounded deviation"
DEVIATION = "the rounded deviation", "$T_1 Lambda / (10 t_0^2)$"
START = "$X_(T_0)$", "$Delta$"
CONCLUSION = "the bound that the recursion gives", "the theorem's bound"


def displays(instance: Instance, m: int, base: str) -> dict[tuple[str, str], tuple[arb, arb]]:
    """Both sides of each step, for X_{T_0} = 1. Under the roots, t_0 is read as t_0^2."""
    lam, gap, ell = instance.lam, instance.gap, instance.ell
    gamma0 = 1 / (100000 * instance.hardness * ell)
    t0 = phase_length(gamma0, base)
    product = arb(1)
    for i in range(1, m + 1):
        gamma, before = gamma0 / 2**i, product
        product *= (2 ** (i - 1) * t0 * (-gamma).log1p()).exp()
    s = 2**m * 1000 * instance.hardness * ell / t0  # T_1 Lambda / t_0^2
    falling, rising = 1 - arb(2) ** -m, arb(2 ** (m + 1) - 2)  # the sums of 2^-i and 2^i
    unit = gamma0 * instance.hardness
    exact = (
        2 * (falling * 64 * unit * s**2 * ell).sqrt()
        + 2 * (rising * 80 * unit * s * ell).sqrt()
        + 2 * (rising * 16 * gamma0**3 * lam * ell / gap**4).sqrt()
        + gamma0 * (20 * s + 12 * s.sqrt() + 16 * gamma0 / gap) * ell / gap
        + unit * (13 * falling * s + rising)
    )
    doubled = arb(2 ** (m + 1)) / 1000
    rounded = 3 * s / 100 + (doubled * s).sqrt() + doubled.sqrt() + s.sqrt() / 10 + doubled
    rounded += gamma0 / (100 * gap)
    return {
        CONTRACTION: (product, arb(4) ** -m),
        FIRST_SUM: ((1 / product - 1 / before) / gamma, 4**m / gamma),
        SECOND_SUM: ((product**-2 - before**-2) / (gamma * (2 - gamma)), 16**m / (2 * gamma)),
        THRESHOLD: (s / 4, arb(1) / 100),
        ROUNDING: (exact, rounded),
        DEVIATION: (rounded, s / 10),
        START: (arb(1), s / 10),
        CONCLUSION: ((1 + s / 10) / 4**m, 2 * s / 4**m),
    }


def failing(step: tuple[str, str], top: str, delta: str, m: int) -> Replay:
    if not 1 <= m <= _MOST_PHASES:
        raise ValueError(f"m must lie between 1 and {_MOST_PHASES}")
    instance = Instance(top, delta)
    return instance.replay(*step, [displays(instance, m, base)[step] for base in BASES], {})


def every_step(_: Context) -> dict[str, Any]:
    ratios = defaultdict(list)
    for base in BASES:
        for instance in instances():
            for m in range(1, _MOST_PHASES + 1):
                for names, (left, right) in displays(instance, m, base).items():
                    ratios[f"{' $<=$ '.join(names)} (base {base})"].append(left / right)
    return {name: span(values) for name, values in sorted(ratios.items())}


def mending(_: Context) -> dict[str, Any]:
    """For many phases the rounded deviation over T_1 Lambda / t_0^2 tends to 3/100 + r + r^2,
    where r^2 = t_0 / (500 Lambda); it must not pass 1/10.
    """
    root = ((1 + 4 * arb(7) / 100).sqrt() - 1) / 2
    values = {}
    for base in BASES:
        start = 2 * log_of(base) * 100000  # t_0 in units of lambda log(1/delta) / gap^2
        values[f"for the 2 in $t_0$, to contract by 1/4 (base {base})"] = (
            4 * log_of("2") / log_of(base)
        )
        values[f"for the 1000 in $Lambda$, to bound the rounded deviation (base {base})"] = (
            start / (500 * root**2)
        )
    return {name: float(value) for name, value in values.items()}


def _witness(name: str, step: tuple[str, str], m: int, remark: str) -> Witness:
    description = (
        "Eigenvalues ${top}$ and $1 - {top}$, $delta = {delta}$ and $m = {m}$ phases. " + remark
    )
    return Witness(
        name, description, partial(failing, step), {"top": "0.9", "delta": "0.1", "m": m}
    )


CLAIMS = [
    Claim(
        id="proof-d.2-last",
        place="Proof of Theorem D.2 (last iterate), section D.3.2",
        title="The arithmetic of the last-iterate k-PCA proof",
        printed=Reading(
            "Phases with $gamma_i = 2^-i gamma_0$ and $t_i = 2^i t_0$ contract by 1/4 each, so "
            "that $$prod_{s=t_0+1}^{t_i} (1 - 2 eta_s gap) <= 4^-i$$. With $Lambda = 1000 lambda "
            "log(1/delta) / gap^2$ the deviation has $$Delta <= T_1 Lambda / (10 t_0^2)$$.",
            [
                _witness(
                    "contraction",
                    CONTRACTION,
                    1,
                    "A phase has $t_i / 2$ steps, so it contracts half as far as the text counts.",
                ),
                _witness(
                    "deviation",
                    DEVIATION,
                    12,
                    "The last term alone, $2^(m+1) / 1000$, is above the claimed total for every "
                    "$m$.",
                ),
                _witness("threshold", THRESHOLD, 12, "$Lambda_1$ doubles with each further phase."),
                _witness(
                    "start",
                    START,
                    4,
                    "The pull-out step puts $2 Delta$ for $X_(T_0) + M_t$, while $X_(T_0)$ may be "
                    "1.",
                ),
                Measure(
                    "every-step",
                    f"Left side / right side of each step, over 1 to {_MOST_PHASES} phases, three "
                    "spectra and $delta$ from 1e-100 to 0.999. Above 1, the step fails.",
                    every_step,
                ),
                Measure(
                    "mending-single-steps",
                    "The least constants that mend one step each, for many phases and small "
                    "$gamma_0$. They do not mend the proof.",
                    mending,
                ),
            ],
        ),
        impact="substantive",
        failure=(
            "A phase contracts by 1/2 or 1/e, not 1/4; the deviation is several times its claimed "
            "bound; and the thresholds leave Lemma D.9's range."
        ),
        rests_on=["lemma-d.3", *LEMMA_D9, "lemma-2.1", "lemma-2.2"],
        notes=[
            "We know no modest repair; the theorem itself is judged by another proof.",
            "As printed, $t_0 = 0$ and $gamma_0$ is not defined. The printed $gamma_1$ and $t_1$ "
            "are read as $gamma_0$ and $t_0$, and $t_0$ under the later roots as $t_0^2$, as in "
            "the line before.",
            "The moment bounds used here (512, 624, 20, 12, 32, 52) are not those of Lemma D.9, "
            "which the text cites, and $Delta$ has $B$ where Lemma 2.1 has $2 B$.",
            "The argument reaches only the ends of phases, while the theorem is for every $t$.",
            "The witnesses fail with natural and with base 2 logarithms in $t_0$.",
        ],
    )
]
