"""Check a certificate in interval arithmetic. Of the search, this shares only the data types.

On each block of steps every formula is replaced by its largest value there, for any Lambda up to
the threshold. As X >= 0, that gives another valid recursion and profile, whose sums are geometric.
A comparison of intervals is true only when it is certain, so rounding can reject a proof and can
never accept one.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx

from tailaudit.proofs.certificate import Certificate, Convex, Exponential, Interval
from tailaudit.proofs.convex_checker import Move, Range, crossing_bound
from tailaudit.proofs.process import ConditionError, Formulas, Inequality

PRECISION = 128


class Block(NamedTuple):
    """The steps after `first`, up to and including `last`."""

    first: int
    last: int
    t: arb
    length: int
    H: arb
    sure: arb
    ceiling: arb

    @property
    def threshold(self) -> arb:
        """The most that X can be before a step of the stopped process."""
        return self.ceiling.min(self.sure)

    @property
    def span(self) -> tuple[int, int, float]:
        """Its steps and its threshold, which is not rounded needlessly: a formula may end there."""
        top = float(self.threshold)
        top = top if self.threshold <= top else _above(self.threshold)
        return self.last - self.length + 1, self.last, top

    def __str__(self) -> str:
        return f"between steps {self.first} and {self.last}"


def check(certificate: Certificate) -> None:
    """Raise ConditionError, naming the condition and the place, unless the proof is right."""
    process, steps, proof = certificate.process, certificate.steps, certificate.proof
    _require(
        (steps[0], steps[-1]) == (process.start, max(process.start, certificate.horizon))
        and all(first < last for first, last in pairwise(steps))
        and len(certificate.ceilings) == len(steps) - 1,
        "the blocks do not run from the start to the horizon, with one ceiling each",
    )
    with ctx.workprec(PRECISION):
        f = Formulas(process.at_horizon(certificate.horizon))
        (level,) = _largest(f, ["initial"], "at the start")
        _require(level <= certificate.initial, "the bound up to the start is too small")
        if certificate.horizon >= process.start:
            level = level.min(sure_bound(f, process.start, process.start))
        if isinstance(proof, Convex):
            _convex(f, certificate, level, proof)
            return
        blocks = [
            enclose_block(f, first, last, ceiling, process.profile.kind == "budget")
            for (first, last), ceiling in zip(pairwise(steps), certificate.ceilings, strict=True)
        ]
        if isinstance(proof, Exponential):
            level = _exponential(f, blocks, level, certificate.delta, arb(proof.log_scale).exp())
        else:
            level = _recipe(f, blocks, level, certificate.delta, proof.intervals)
        _require(level <= certificate.bound, f"the proof gives {float(level):.6g}, above the bound")


def _recipe(
    f: Formulas, blocks: list[Block], level: arb, delta: float, intervals: Sequence[Interval]
) -> arb:
    spent = sum(Fraction(repr(interval.delta)) for interval in intervals)
    _require(spent <= Fraction(repr(delta)), "the intervals' deltas add up to more than delta")
    position = {block.last: index + 1 for index, block in enumerate(blocks)}
    done = 0
    for interval in intervals:
        end = position.get(interval.end, 0)
        _require(end > done, f"no later block ends at step {interval.end}")
        _improve(f, blocks[done:end], level, interval)
        level, done = arb(interval.level), end
    _require(done == len(blocks), "the intervals stop before the horizon")
    return level


def _improve(f: Formulas, blocks: list[Block], start: arb, interval: Interval) -> None:
    """Proposition C.3: from X <= start, the ceilings and the level hold but for delta."""
    deviation, D = stopped_deviation(f, blocks, interval.delta, interval.inequality)
    # A block includes its first step, so this also puts the start inside its threshold.
    for block, (before, after) in zip(blocks, pairwise(D), strict=True):
        inside = _under(block.ceiling, before.max(after) * (start + deviation), block.sure)
        _require(inside, f"the pull-out condition fails {block}")
    end = interval.end
    improves = _under(arb(interval.level), D[-1] * (start + deviation), sure_bound(f, end, end))
    _require(improves, f"the improvement condition fails at step {end}")


def stopped_deviation(
    f: Formulas, blocks: list[Block], delta: float, inequality: Inequality
) -> tuple[arb, list[arb]]:
    """Delta for the process stopped at the ceilings, and D at the start and after each block."""
    _require(inequality in f.inequalities, f"the profile lacks a moment that {inequality} needs")
    D, mean, variance, proxy, B = arb(1), arb(0), arb(0), arb(0), arb(0)
    products = [D]
    for block in blocks:
        if "limit" in f:
            (limit,) = f.intervals(["limit"], t=block.t)
            _require(block.threshold <= limit, f"the threshold is past the profile's limit {block}")
        _require(
            block.threshold.is_finite() or not f.needs_threshold,
            f"a moment that depends on Lambda needs a finite threshold {block}",
        )
    moments = [_moment(f, name, blocks) for name in ("mean", "variance", "proxy", "difference")]
    for block, mu, sigma2, v, b in zip(blocks, *moments, strict=True):
        before, D = D, D * block.H**block.length
        squares = _geometric(block.H**2, block.length) / D**2
        mean += mu * _geometric(block.H, block.length) / D
        variance += sigma2 * squares
        proxy += v * squares
        B = B.max(b / D.min(before * block.H))
        products.append(D)
    ell = -arb(repr(delta)).log()
    variance, proxy, B = variance.upper(), proxy.upper(), B.upper()
    deviation = {
        "lemma-2.1": 2 * (variance * ell).sqrt().max(2 * B * ell),
        "azuma": (2 * proxy * ell).sqrt(),
        "freedman": B * ell / 3 + ((B * ell / 3) ** 2 + 2 * variance * ell).sqrt(),
    }[inequality]
    return mean + deviation, products


def _moment(f: Formulas, name: str, blocks: list[Block]) -> list[arb]:
    """The formula's largest value on each block, for any Lambda from 0 to its threshold."""
    if name not in f:  # It then plays no part in the chosen inequality.
        return [arb(0)] * len(blocks)
    spans = [block.span for block in blocks]
    found = []
    for block, below in zip(blocks, f.humps(name, spans), strict=True):
        (most,) = _largest(f, [name], block, t=block.t, Lambda=block.threshold)
        for low, high, fall in below:
            if not low >= block.threshold:
                unbounded = f"the formula for {name} may be undefined or unbounded"
                advice = "if it is a root of what is never negative, write sqrt(max(0, ...))"
                _require(fall < math.inf, f"{unbounded} near Lambda = {low:.3g} {block}; {advice}")
                at = block.threshold.min(high)
                most = most.max(_largest(f, [name], block, t=block.t, Lambda=at)[0] + fall)
        found.append(most)
    return found


def _exponential(f: Formulas, blocks: list[Block], start: arb, delta: float, y: arb) -> arb:
    """With y_t = H y_{t-1} + slope / (2 H), exp(X_t / y_t - cost_t) is a supermartingale."""
    _require(
        ("exponent" in f or "proxy_slope" in f)
        and "limit" not in f
        and "Lambda" not in f.depends["mean"],
        "the exponential route needs a profile with exponential moments and no threshold",
    )
    if "exponent" in f:
        _require(y * f.intervals(["exponent"])[0] >= 1, "the scale is below 1 / exponent")
    total, level = start / y - arb(repr(delta)).log(), start
    for block in blocks:
        (mu,) = _largest(f, ["mean"], block, t=block.t)
        constant = slope = arb(0)
        if "proxy_slope" in f:
            constant, slope = _largest(f, ["proxy_constant", "proxy_slope"], block, t=block.t)
        H, before = block.H, y
        y = H**block.length * y + slope / (2 * H) * _geometric(H, block.length)
        least = y.min(H * before + slope / (2 * H))  # y is monotone within a block.
        if "proxy_scale" in f:
            (scale,) = f.intervals(["proxy_scale"], t=block.t)
            _require(scale >= 0, f"the formula for proxy_scale may be negative {block}")
            _require(least >= scale, f"the scale is below the profile's proxy_scale {block}")
        total += block.length * (mu / least + constant / (2 * least**2))
        inside = _under(block.ceiling, y.max(before) * total, block.sure)
        _require(inside, f"the ceiling is below what Ville's inequality gives {block}")
        level = y * total
    return level.min(sure_bound(f, blocks[-1].last, blocks[-1].last)) if blocks else level


def _convex(f: Formulas, certificate: Certificate, start: arb, proof: Convex) -> None:
    """Enclose the formulas at each single step, for the recursion over test functions."""
    _require(
        "radius_root" in f and "Lambda" not in f.depends["mean"],
        "the convex route needs a profile with a radius, and a mean that ignores the threshold",
    )
    steps = certificate.steps
    _require(
        1 < len(steps) == steps[-1] - steps[0] + 1, "the convex route needs a block for each step"
    )
    first, *claims = certificate.bound_at(steps).tolist()
    _require(start <= first, f"the start lies above its ceiling at step {steps[0]}")
    moves, ranges, top = [], [Range(_above(start), False)], start
    for t, claim in zip(steps[1:], claims, strict=True):
        place, at = f"at step {t}", arb(t)
        if "limit" in f:
            (limit,) = f.intervals(["limit"], t=at)
            _require(top <= limit, f"the threshold is past the profile's limit {place}")
        _require(f.intervals(["contraction"], t=at)[0] > 0, f"H_t > 0 fails {place}")
        names = ["contraction", "mean", "radius_constant", "radius_root"]
        H, mean, constant, root = map(_above, _largest(f, names, place, t=at))
        centre = None
        if "centre_slope" in f:
            (slope,) = f.intervals(["centre_slope"], t=at)
            _require(slope.is_finite(), f"the formula for centre_slope is not finite {place}")
            centre = -_above(-slope), _above(slope)
        moves.append(Move(H, mean, constant, root, centre))
        sure = sure_bound(f, t, t)
        is_claimed = math.isfinite(claim) and not sure <= claim
        top = arb(claim) if is_claimed else sure
        _require(top.is_finite(), f"the convex route needs a ceiling or a sure bound {place}")
        ranges.append(Range(claim if is_claimed else _above(sure), is_claimed))
    chance = crossing_bound(moves, ranges, proof)
    _require(
        chance <= arb(repr(certificate.delta)),
        f"the test functions bound the chance of a crossing by {chance:.6g}, above delta",
    )


def _above(value: arb) -> float:
    return math.nextafter(float(value.upper()), math.inf)


def enclose_block(f: Formulas, first: int, last: int, ceiling: float | None, summed: bool) -> Block:
    """A block with its largest H and its largest sure bound. `summed` is for budgets."""
    # A budget already is the sum over all steps so far, and so counts as a single step.
    t, length = (arb(last), 1) if summed else (arb(first + 1).union(last), last - first)
    (H,) = f.intervals(["contraction"], t=t)
    _require(H.is_finite() and H > 0, f"H_t > 0 fails between steps {first + 1} and {last}")
    top = arb.pos_inf() if ceiling is None else arb(ceiling)
    return Block(first, last, t, length, H.upper(), sure_bound(f, first, last), top)


def sure_bound(f: Formulas, first: int, last: int) -> arb:
    """The largest sure bound from `first` to `last`; infinite if the process has none."""
    if "sure" not in f:
        return arb.pos_inf()
    return _largest(f, ["sure"], f"near step {last}", t=arb(first).union(last))[0]


def _largest(f: Formulas, names: list[str], place: object, **at: arb) -> list[arb]:
    values = f.intervals(names, **at)
    for name, value in zip(names, values, strict=True):
        _require(value.is_finite(), f"the formula for {name} is not finite {place}")
        if name in ("initial", "sure", "variance", "difference", "proxy") or "radius" in name:
            _require(not value < 0, f"the formula for {name} is negative {place}")
    return [value.upper().max(0) for value in values]


def _geometric(ratio: arb, count: int) -> arb:
    """1 + ratio + ... + ratio^(count - 1)."""
    if count == 1 or ratio == 1:
        return arb(count)
    return (count * ratio.log()).expm1() / ratio.log().expm1()


def _under(ceiling: arb, likely: arb, sure: arb) -> bool:
    return bool(likely <= ceiling or sure <= ceiling)


def _require(holds: bool, failure: str) -> None:
    if not holds:
        raise ConditionError(failure)
