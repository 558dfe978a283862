"""Exact (Clopper-Pearson) one-sided confidence limits for a binomial proportion."""

import math
from bisect import bisect_left
from collections.abc import Callable

#: The level of every sampled test. Fixed, so that no verdict depends on which other tests ran.
ALPHA = 1e-6
#: A value this close to a threshold, relatively, could be on either side of it.
ROUNDING = 1e-9
#: Each rung of the ladder of runs has this many times the runs of the one below.
RUNG_FACTOR = 4
#: On it a run counts as at least this many steps, since one step may hold any amount of work.
LEAST_STEPS = 100


def rung_share(rung: int) -> float:
    """The share of a test's level that a rung spends. All the shares add up to 1.

    Rung 0 decides nearly every test, so it gets nearly all.
    """
    return 0.01 / 2**rung if rung else 0.99


def lower_limit(hits: int, runs: int, alpha: float = ALPHA) -> float:
    """The chance of a hit at which `hits` or more have probability `alpha`."""
    if hits == 0:
        return 0.0
    from scipy.special import betainc, betaincinv

    shape = hits, runs - hits + 1
    return _root(lambda p: betainc(*shape, p) / alpha - 1, betaincinv(*shape, alpha), side=0)


def upper_limit(hits: int, runs: int, alpha: float = ALPHA) -> float:
    """The chance of a hit at which `hits` or fewer have probability `alpha`."""
    if hits == runs:
        return 1.0
    from scipy.special import betaincc, betainccinv

    shape = hits + 1, runs - hits
    return _root(lambda p: 1 - betaincc(*shape, p) / alpha, betainccinv(*shape, alpha), side=1)


def _root(rising: Callable[[float], float], guess: float, side: int) -> float:
    """`guess` if it is a root, or else the float just below (side 0) or above (side 1) the root.

    SciPy's inverse of the beta function is far out at some large counts, such as 1,000 hits in 1e9
    runs. The function itself is right there.
    """
    if abs(rising(guess)) < 1e-8:
        return float(guess)
    ends = [0.0, 1.0]
    while ends[0] < (middle := sum(ends) / 2) < ends[1]:
        ends[bool(rising(middle) > 0)] = middle
    return ends[side]


def allowed_violations(runs: int, delta: float, alpha: float = ALPHA) -> int:
    """The most violations that keep the upper limit below delta; -1 if even none is too many."""
    return bisect_left(range(runs + 1), delta, key=lambda hits: upper_limit(hits, runs, alpha)) - 1


def refuting_violations(runs: int, delta: float, alpha: float = ALPHA) -> int:
    """The fewest violations that put the lower limit above delta; `runs` + 1 if none would."""
    return bisect_left(range(runs + 1), True, key=lambda n: lower_limit(n, runs, alpha) > delta)


def runs_needed(rate: float, delta: float, alpha: float = ALPHA) -> int | None:
    """About how many runs decide Pr < delta if violations keep this rate; None past 1e12."""
    if rate == 0:
        fewest = math.log(alpha) / math.log1p(-delta)
        return math.floor(fewest) + 1 if fewest < 1e12 else None

    def decides(runs: int) -> bool:
        if rate < delta:
            return upper_limit(math.ceil(rate * runs), runs, alpha) < delta
        return lower_limit(math.floor(rate * runs), runs, alpha) > delta

    most = 10**12
    return bisect_left(range(most), True, lo=1, key=decides) if decides(most) else None


def runs_to_refute(delta: float, alpha: float = ALPHA) -> int:
    """The fewest runs that can refute Pr < delta, which they do by all violating."""
    return math.floor(math.log(alpha) / math.log(delta)) + 1
