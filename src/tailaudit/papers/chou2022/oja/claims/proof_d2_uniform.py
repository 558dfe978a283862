"""The proof of Theorem D.2's uniform bound: Lemma D.11 on phases that halve X.

The repair keeps the argument and changes its constants; `uniform_phases` holds that arithmetic.
"""

from collections import defaultdict
from typing import Any

from flint import arb

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Fact, Inequality, Measure, Replay, Witness, real

from . import uniform_phases as uniform
from .phases import BASES, Instance, ceiling, instances, log_of, span
from .theorem_d2 import UNIFORM
from .uniform_phases import PRINTED_BOUND, PRINTED_CONSTANT, phase


def pull_out(top: str, delta: str, i: int) -> Replay:
    instance = Instance(top, delta)
    intervals = [phase(instance, i, PRINTED_CONSTANT, base) for base in BASES]
    sides = [(each.threshold / 2 + each.deviation, each.threshold) for each in intervals]
    is_phase = {"$i$ is a phase": isinstance(i, int) and i >= 1}
    return instance.replay("$a_(i-1) + Delta_i$", "$Lambda_i$", sides, is_phase)


def _index(instance: Instance, t: int, base: str) -> tuple[int, arb]:
    """The proof's i for step t, and the bound that it compares with Lambda_i."""
    rate = instance.hardness * (instance.ell + 2 * real(t + 2).log().log()) / t
    return ceiling(-(6000 * rate).log() / log_of(base)), PRINTED_BOUND * rate


def final_threshold(top: str, delta: str, t: int) -> Replay:
    instance = Instance(top, delta)
    indexed = [_index(instance, t, base) for base in BASES]
    sides = [(arb(2) ** (2 - i), bound) for i, bound in indexed]
    is_phase = {"$t$ is a step, and its $i$ a phase": isinstance(t, int) and min(indexed)[0] >= 1}
    return instance.replay("$Lambda_i = 2 a_(i-1)$", "the theorem's bound", sides, is_phase)


def every_step(_: Context) -> dict[str, Any]:
    ratios = defaultdict(list)
    for base in BASES:
        for instance in instances():
            ends = [0]
            for i in range(1, uniform.PHASES_TRIED + 1):
                interval = phase(instance, i, PRINTED_CONSTANT, base)
                ends.append(ends[-1] + interval.steps)
                allowance = 3000 * instance.hardness * interval.ell * 2**i
                steps = {
                    "$1/5 <= contraction$": 1 / (5 * interval.contraction),
                    "$contraction <= 1/4$": 4 * interval.contraction,
                    "$Lambda_i <= 1$, for Lemma D.11": interval.threshold,
                    "$Delta_i < a_(i-1)$": uniform.pull_out_ratio(interval),
                    "the length of a phase": interval.steps / allowance,
                    "the bound on $t_i$": ends[-1] / (2 * allowance),
                }
                index, bound = _index(instance, ends[-1], base)
                if 1 <= index <= len(ends):
                    steps["$t >= t_(i-1)$"] = arb(ends[index - 1]) / ends[-1]
                    steps["$Lambda_i <=$ the theorem's bound"] = arb(2) ** (2 - index) / bound
                for name, ratio in steps.items():
                    ratios[f"{name} (base {base})"].append(ratio)
    return {name: span(values) for name, values in sorted(ratios.items())}


def mending(_: Context) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for base in BASES:
        least, _most = uniform.pull_out_limits(PRINTED_CONSTANT, base)
        values[f"least $Delta_i / a_(i-1)$ with {PRINTED_CONSTANT} (base {base})"] = float(least)
        values[f"constant that mends it (base {base})"] = uniform.smallest_constant(base)
    return values


_INSTANCE = "Eigenvalues {top} and 1 - {top}, and $delta = {delta}$"

_REPAIRED_FORMULA = str(UNIFORM.formula).replace(f"{PRINTED_BOUND:g}", str(uniform.REPAIRED_BOUND))

CLAIMS = [
    Claim(
        id="proof-d.2-uniform",
        place="Proof of Theorem D.2 (uniform), section D.3.1",
        title="The arithmetic of the uniform k-PCA proof",
        printed=Reading(
            f"With $gamma_i = a_{{i-1}} gap^2 / ({PRINTED_CONSTANT} lambda log(1/delta_i))$, every "
            "phase meets Lemma D.11's conditions, such as $$a_{i-1} + Delta_i < Lambda_i$$, and "
            f"$Lambda_i$ lies below the theorem's bound, $${UNIFORM.formula}$$.",
            [
                Witness(
                    "pull-out",
                    _INSTANCE + ", in phase $i = {i}$. The display evaluates $Delta_i$ at $Lambda "
                    "= a_(i-1)$, though $Lambda_i$ is twice that.",
                    pull_out,
                    {"top": "0.9", "delta": "0.1", "i": 2},
                ),
                Witness(
                    "final-threshold",
                    _INSTANCE
                    + ", at $t = {t}$. The text has $2 a_(i-1) = 2^(-i-2)$ for $2^(2-i)$.",
                    final_threshold,
                    {"top": "0.9", "delta": "0.1", "t": 10**6},
                ),
                Measure(
                    "every-step",
                    f"Left side / right side of each step, over {uniform.PHASES_TRIED} phases, "
                    "three spectra and $delta$ from 1e-100 to 0.999. Above 1, the step fails.",
                    every_step,
                ),
                Measure(
                    "mending-the-pull-out",
                    "Over every phase, $delta$ and spectrum, in closed form.",
                    mending,
                ),
            ],
        ),
        repaired=Reading(
            f"With {uniform.REPAIRED_CONSTANT} for {PRINTED_CONSTANT} in $gamma_i$, base 2 in the "
            "length of a phase and the repaired Lemma D.11, the argument gives the theorem's bound "
            f"for $t >= 2$ with {uniform.REPAIRED_BOUND} for {PRINTED_BOUND:g}: "
            f"$$X_t <= {_REPAIRED_FORMULA}$$.",
            [
                Exact(
                    "all-phases",
                    "Estimates that hold for every $i$, $delta$ and spectrum, in interval "
                    "arithmetic.",
                    uniform.repaired_steps,
                    shows="part",
                    assumes=[Fact.UNION_BOUND],
                ),
                Inequality(
                    "schedules",
                    "The pull-out condition and the final bound on the repaired schedule itself.",
                    uniform.repaired_schedules,
                ),
            ],
        ),
        impact="substantive",
        failure=(
            "The pull-out condition fails in every phase, because $Delta_i$ is evaluated at half "
            "the threshold, and the last step loses a factor of 16 by writing $2^(-i-2)$ for "
            "$2^(2-i)$. The rate survives with a larger constant."
        ),
        rests_on=["lemma-d.11"],
        notes=[
            "With natural logarithms a phase contracts by $exp(-2)$, outside the stated 1/5 to "
            "1/4. Base 2 mends that step, so it is not counted; the witnesses fail under both "
            "bases.",
            "Phase 1 has $T_0 = 0$ and $Lambda = 2$, outside Lemma D.11 as printed. The repaired "
            "lemma covers it.",
            "This concerns the proof. The theorem's own constant is judged separately.",
        ],
    )
]
