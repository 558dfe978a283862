"""The deviation of Lemma 2.1, and the lattice processes that come closest to breaking it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.lib.stride_tricks import sliding_window_view

from tailaudit import Lemma
from tailaudit.checks import Context, Exact, Fact, Inequality, Measure, Sides, real

# A step's probabilities are multiples of 1 / GRID, so its moments are exact in floating point.
GRID = 8


def deviation(B: fmpq, variance: fmpq, drift: fmpq, delta: fmpq) -> arb:
    """2 max{sqrt(variance log(1/delta)), 2 B log(1/delta)} + drift."""
    log = -real(delta).log()
    return 2 * (variance * log).sqrt().max(2 * B * log) + drift


def smallest_delta(level: Any, B: Any, variance: Any, drift: Any) -> np.ndarray:
    """The delta at which the deviation equals `level`, which must exceed `drift`."""
    excess = level - drift
    return np.exp(-np.minimum(excess**2 / (4 * variance), excess / (4 * B)))


def worst_crossings(B: int, variance: float, mean: float, T: int) -> np.ndarray:
    """Entry [t - 1, k - 1] is the largest chance of rising by k within t steps.

    Before each step an adversary, who knows the past, picks any law on -B..B within the moment
    bounds. Standing still is one of them, so stopped processes are covered.
    """
    steps = np.arange(-B, B + 1)
    draws = np.array(list(combinations_with_replacement(steps, GRID)))
    draws = draws[(draws.mean(axis=1) <= mean) & (draws.var(axis=1) <= variance)]
    laws = (draws[:, :, None] == steps).mean(axis=1)
    chances = [np.zeros(B * T)]
    for _ in range(T):
        # A gap of zero or less is closed already, and one above B T never will be.
        padded = np.concatenate([np.ones(B), chances[-1], np.zeros(B)])
        after_step = sliding_window_view(padded, 2 * B + 1)[:, ::-1]
        chances.append((after_step @ laws.T).max(axis=1))
    return np.array(chances[1:])


@dataclass(frozen=True)
class Crossings:
    """One moment profile's worst cases, at each horizon and each level between drift and reach."""

    label: str
    B: int
    steps: np.ndarray
    level: np.ndarray
    variance: np.ndarray
    drift: np.ndarray
    chance: np.ndarray


@cache
def lattice_crossings(T: int) -> list[Crossings]:
    found = []
    for B, share, rise in product((1, 2, 3), (1 / 4, 1 / 2, 1), (0, 1 / 8)):
        variance, mean = share * B**2, rise * B
        chance = worst_crossings(B, variance, mean, T)
        t, level = np.meshgrid(np.arange(1, T + 1), np.arange(1, B * T + 1), indexing="ij")
        kept = (chance > 0) & (level > t * mean)
        label = f"B = {B}, sigma^2 = {variance:g}, mu = {mean:g}"
        t = t[kept]
        found.append(Crossings(label, B, t, level[kept], t * variance, t * mean, chance[kept]))
    return found


def crossings_at_scale(context: Context) -> list[Crossings]:
    return lattice_crossings(context.settings.pick(quick=32, default=64, full=200))


def _cases(context: Context) -> Iterator[Sides]:
    for c in crossings_at_scale(context):
        sides = Sides(c.label, c.chance, smallest_delta(c.level, c.B, c.variance, c.drift))
        # A Gaussian limit needs sqrt(2) for the leading 2.
        halved = smallest_delta(2 * c.level - c.drift, c.B, c.variance, c.drift)
        yield sides.with_variant("1 for the leading 2", halved)


def _factor_needed(context: Context) -> dict[str, float]:
    factors = []
    for c in crossings_at_scale(context):
        log = -np.log(c.chance)
        scale = np.maximum(np.sqrt(c.variance * log), 2 * c.B * log)
        factors.append(np.max((c.level - c.drift) / scale))
    return {"printed factor": 2, "factor needed": round(float(max(factors)), 3)}


def _chernoff_arithmetic() -> dict[str, bool]:
    """With Ville's inequality and e^x <= 1 + x + (e - 2) x^2 for x <= 1, this is a proof."""
    given = "l, B, V > 0; rate = 2*l/a"
    step = Lemma("rate*2*B <= 1", [given, "a >= 4*B*l"])
    exponent = Lemma("-rate*a + (e - 2)*rate^2*V <= -(4 - e)*l", [given, "a >= 2*sqrt(V*l)"])
    return {
        "at $a >= 4 B l$, the rate $2 l / a$ times a centred step, at most $2 B$, is at most 1": (
            step.is_proved
        ),
        "at $a >= 2 sqrt(V l)$, the exponent $-2 l + (e - 2) (2 l / a)^2 V$ is at most $-(4 - e) "
        "l$": exponent.is_proved,
        "$4 - e > 1$, so that $delta^(4 - e) < delta$": 4 - arb(1).exp() > 1,
    }


WORST_CASES = Inequality(
    "worst-lattice-process",
    "The largest crossing probability over all adapted processes with integer steps up to 3 and "
    "probabilities in eighths, by dynamic programming, at every horizon and level",
    _cases,
)
FACTOR_NEEDED = Measure(
    "factor-needed", "The leading factor that those worst cases require", _factor_needed
)
CHERNOFF = Exact(
    "chernoff-arithmetic",
    "The arithmetic of an exponential-supermartingale proof, which gives $delta^(4 - e)$; Ville's "
    "inequality itself is not checked",
    _chernoff_arithmetic,
    shows="part",
    assumes=[Fact.VILLE],
)
