"""The phases of section D.3.1, and the arithmetic that mends them, for every i and delta.

Throughout, gap <= lambda <= 1 and ell_i = log(1/delta_i) >= log 2.
"""

from collections.abc import Iterator
from itertools import count

from flint import arb

from tailaudit.checks import Context, Sides, real, show

from .. import schedule_d31
from .improvement import Interval
from .phases import Instance, instances, log_of, phase_length
from .theorem_d2 import UNIFORM

#: The constant in gamma_i, and that of the bound.
PRINTED_CONSTANT, PRINTED_BOUND = schedule_d31.CONSTANT, UNIFORM.constant
REPAIRED_CONSTANT, REPAIRED_BOUND = 1700, 5500
PHASES_TRIED = 80
# Past this phase, one inequality that improves with i covers the rest.
_LAST_LISTED_PHASE = 200
# Up to this step the bound is above Lambda_1 = 2.
_EARLY_STEPS = 500


def phase(instance: Instance, i: int, constant: int, base: str) -> Interval:
    before = arb(2) ** (1 - i)
    ell = instance.ell + arb(2 * i**2).log()
    gamma = before / (constant * instance.hardness * ell)
    return Interval(instance.lam, instance.gap, gamma, phase_length(gamma, base), ell, 2 * before)


def pull_out_ratio(interval: Interval) -> arb:
    """Delta_i / a_{i-1}; the pull-out condition needs it below 1."""
    return 2 * interval.deviation / interval.threshold


def pull_out_limits(constant: int, base: str) -> tuple[arb, arb]:
    """Bounds on `pull_out_ratio` over all phases, deltas and spectra."""
    log2 = log_of("2")
    growth = (2 * log_of(base)).exp()
    main = ((arb(96) * constant).sqrt() + 12) / constant
    second = (8 / (constant * log2**2)).sqrt() / constant
    return growth * main, growth * (main + second) / (1 - _largest_gamma(constant))


def smallest_constant(base: str) -> int:
    return next(c for c in count(PRINTED_CONSTANT) if pull_out_limits(c, base)[1] < 1)


def _largest_gamma(constant: int) -> arb:
    return 1 / (constant * log_of("2"))


def repaired_steps(
    constant: int = REPAIRED_CONSTANT, bound: int = REPAIRED_BOUND
) -> dict[str, bool]:
    """In phase i, Lemma D.11 gives t X_t <= t (1 - gamma_i)^(t - t_{i-1}) Lambda_i.

    As gamma_i t_{i-1} <= reach = log 4 + max gamma / 2, and reach >= 1, that is at most
    reach Lambda_i / gamma_i = 2 reach constant lambda ell_i / gap^2. What is left is to compare
    ell_i with log(1/delta) + 2 log log(t + 1).
    """
    log2 = log_of("2")
    ratio = pull_out_limits(constant, "2")[1]
    reach = 2 * log2 + _largest_gamma(constant) / 2
    allowed = bound / (2 * reach * constant)

    def covered(i: int, earliest: arb) -> bool:
        return bool(arb(2 * i**2).log() <= allowed * 2 * earliest.log().log())

    # Phase i - 1 alone lasts more than log 4 (1 / gamma_{i-1} - 1) steps.
    start = 2 * log2 / _largest_gamma(constant)
    last = _LAST_LISTED_PHASE
    return {
        "the $delta_i$ sum to $delta pi^2 / 12 < delta$": arb.pi() ** 2 / 12 < 1,
        f"pull-out: $Delta_i / a_(i-1) <= {show(ratio, 4)} < 1$ for every $i$ and $delta$": ratio
        < 1,
        f"$t X_t gap^2 / lambda <= {show(bound / allowed, 4)} log(1/delta_i)$, which leaves a "
        f"factor of ${show(allowed, 4)} > 1$": allowed > 1,
        f"phase 1: the bound exceeds $Lambda_1$ for $2 <= t <= {_EARLY_STEPS}$, and the factor "
        "covers $log 2$ after that": (
            bound * 2 * arb(3).log().log() > 2 * _EARLY_STEPS and covered(1, arb(_EARLY_STEPS))
        ),
        f"phases 2 to {last}: the factor covers $log(2 i^2)$": all(
            covered(i, start * 2 ** (i - 2)) for i in range(2, last + 1)
        ),
        "later phases: $t + 1 >= 2^i$ is enough, and the room grows with $i$": (
            start > 4 and covered(last, arb(2) ** last)
        ),
    }


def repaired_schedules(_: Context) -> Iterator[Sides]:
    """The repaired conditions on actual schedules, without the estimates of `repaired_steps`."""
    for instance in instances():
        label = f"lambda = {instance.top}, delta = {instance.delta}"
        start, pull_outs, shares = 0, [], []
        for i in range(1, PHASES_TRIED + 1):
            interval = phase(instance, i, REPAIRED_CONSTANT, "2")
            pull_outs.append(float(pull_out_ratio(interval)))
            for taken in (2 if i == 1 else 1, interval.steps // 2, interval.steps):
                t = start + taken
                proved = (1 - interval.gamma) ** taken * interval.threshold
                logs = instance.ell + 2 * real(t + 1).log().log()
                shares.append(float(proved * t / (instance.hardness * logs)))
            start += interval.steps
        printed = float(pull_out_ratio(phase(instance, 1, PRINTED_CONSTANT, "2")))
        variant = Sides(f"the printed {PRINTED_CONSTANT} in $gamma_i$", printed, 1)
        yield Sides(f"pull-out, {label}", pull_outs, 1, variant=variant)
        final = Sides(f"final bound, {label}", shares, REPAIRED_BOUND)
        yield final.with_variant(f"the printed {PRINTED_BOUND:g} in the bound", PRINTED_BOUND)
