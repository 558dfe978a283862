"""Oja's sharper theorems for the steps 1 / (gap (t + offset)), and Theorem D.2 from them.

With n = t + offset, ell = log(1/delta) >= 1 and h = ell + 1, everything follows from one step of
Z_t = exp(p_t X_t), where p_t = h n / offset. docs/chou2022.md writes the proofs out.
"""

from fractions import Fraction
from typing import Any

from flint import arb

from tailaudit import Bound
from tailaudit.checks import at_least, never_negative, real, rises_from_zero, sympy, vanishes

from ...deduction import Known, Proof, square
from .one_step import Step

SCALE = 36
#: Every proof here takes log(1/delta) >= 1.
LARGEST_DELTA = "1/e"
# E Z_t moves the share _PULL / n of the way from Z_{t-1} to e^2, while X_{t-1} <= _CAP.
_PULL, _CAP = Fraction(2, 5), 2


def offset_for(lam: Any, gap: Any, ell: Any, scale: int = SCALE) -> Any:
    return scale * lam * (ell + 1) / gap**2


def _in_symbols(bound: Bound, t: Any, offset: Any, ell: Any) -> Any:
    """Its lambda and gap are the positive symbols of those names."""
    named = {name: sympy.Symbol(name, positive=True) for name in ("lambda", "gap")}
    return bound.symbolic(t=t, t_0=offset, delta=sympy.exp(-ell), **named)


def _moments(step: Step, eta: Any, lam: Any, gap: Any, small: Known) -> tuple[Known, Known, Known]:
    """Bounds on the change of X, on its mean and on its mean square. `small` is eta <= 1/72."""
    E, X, w, q, g, rho = step.E, step.X, step.w, step.q, step.g_size, step.g_size.high
    change, exact = step.change, step.exact_change

    text = "$X_t - X <= 9 eta / 2$"
    q_square = step.show(text, q**2, X * w, step.q_size * step.q_size)
    by_square = (q_square + step.below * step.w_size + square(abs(q) - 2)) / 4
    q_size = step.show(text, abs(q), Fraction(17, 8), by_square)
    largest = step.show(
        text,
        change,
        9 * eta / 2,
        step.given(change, exact) + step.given(q, abs(q)) * (2 * eta * step.g),
        (2 * g * q_size + g * g * step.w_size * small) * eta,
    )

    text = "$E (X_t - X) <= -2 eta gap X + 25 eta^2 lambda$"
    by_length = (square(step.size - step.r) + step.below + step.r_size) * (step.A**2 / 2)
    aq_mean = step.show(
        text,
        E(abs(step.a) * abs(q)),
        15 * lam / 2,
        E(step.a_size * step.q_size + by_length) + step.A_mean * 5 / 2,
    )
    mean = step.show(
        text,
        E(change),
        25 * eta**2 * lam - 2 * eta * gap * X,
        E(step.split) + step.q_mean * (2 * eta) + step.mean_of_rest(eta, aq_mean, step.w_mean),
    )

    text = "$E (X_t - X)^2 <= 39 eta^2 lambda X + 360 eta^4 lambda$"
    first, second = 17 * (eta * rho) ** 2 * X / 4, 17 * (eta * rho) ** 4 * step.w_size.high
    surely = step.show(
        text,
        change**2,
        (first + second) * w,
        step.given(change**2, exact**2) + square(eta * step.g * (q / 2 - 4 * eta * step.g * w)),
        g * g * q_square * (17 * eta**2 / 4) + g * g * g * g * step.w_size * (17 * eta**4 * w),
    )
    bound = 39 * eta**2 * lam * X + 360 * eta**4 * lam
    mean_square = step.show(text, E(change**2), bound, E(surely), step.w_mean * (first + second))
    return largest, mean, mean_square


def exponential_step(scale: int = SCALE) -> Step:
    """While X_{t-1} <= 2, E Z_t <= (1 - 2 / (5 n)) Z_{t-1} + 2 e^2 / (5 n)."""
    lam, gap, n, ell = sympy.symbols("lambda gap n ell", positive=True)
    eta, offset = 1 / (gap * n), offset_for(lam, gap, ell, scale)
    p, rho, share = (ell + 1) * n / offset, sympy.Rational(144, 143), _PULL / n
    step = Step(eta, lam, gap, _CAP, rho)
    E, X, change = step.E, step.X, step.change

    text = "$gap <= lambda$ and $log(1/delta) >= 1$ give $eta <= 1/72$ and $p eta <= 1/36$"
    narrow = step.given(gap, lam)
    late = step.given(offset, n) * gap + narrow * (step.given(1, ell) + 1) * (scale / gap)
    small = step.show(text, eta, Fraction(1, 72), late * (eta / 72))
    gentle = step.show(text, p * eta, Fraction(1, 36), narrow / (scale * lam))
    step.show("so $rho = 144/143$ will do", 1, rho * (1 - eta * _CAP / 4), small * (rho * _CAP / 4))
    largest, mean, mean_square = _moments(step, eta, lam, gap, small)

    x, curve, edge = sympy.Symbol("x", real=True), sympy.Rational(8, 15), sympy.Rational(1, 8)
    text = "$p (X_t - X) <= 1/8$, and up to there $e^x <= 1 + x + 8 x^2 / 15$"
    parabola = 1 + x + curve * x**2
    step.show(text, p * change, edge, largest * p, gentle * 9 / 2)
    step.check(text, rises_from_zero(parabola * sympy.exp(-x) - 1, x, edge - at_least(0, "x")))
    step.check("$1 + x <= e^x$", rises_from_zero(1 - (1 + x) * sympy.exp(-x), x))
    step.show(
        "so $log E Z_t <= (1 - c) log Z_{t-1} + 2 c$ for $c = 2 / (5 n)$",
        p * X + E(parabola.subs(x, p * change)) - 1,
        (1 - share) * p.subs(n, n - 1) * X + 2 * share,
        mean * p + mean_square * (curve * p**2),
        gentle * small * (360 * curve * p * eta**2 * lam),
    )
    step.check(
        "$c <= 1$ and $h >= 2$, so by Jensen's inequality $E Z_t <= (1 - c) Z_{t-1} + c e^h$",
        never_negative(1 - share.subs(n, at_least(1, "n"))),
        never_negative(at_least(1, "ell") + 1 - 2),
    )
    step.check("$X_0 <= 1$ gives $Z_0 <= e^h$", vanishes(p.subs(n, offset) - (ell + 1)))
    return step


def _maximal_inequality(proof: Proof, claimed: Bound) -> None:
    """Pr[X_t ever passes the bound] <= 1.4 e^-h, and X_t <= 2 if it does not."""
    Z, B, L, earlier, t, offset, ell = sympy.symbols("Z B L m t offset ell", positive=True)
    n, h, after = earlier + 1, ell + 1, sympy.Symbol("E Z_t", nonnegative=True)
    rise, share = sympy.Symbol("rise", nonnegative=True), _PULL / n
    text = "$L_t = 1 + log(n / offset)$ rises by at least $1 / n$ a step"
    below_log, _ = proof.logarithm(1 / earlier)
    proof.show(text, 1 / n, below_log.high, below_log)
    proof.show(
        "so $M_t = Z_t / L_t^2 + 0.4 e^h / L_t$ is a supermartingale until $X_t > 2$, from $1.4 "
        "e^h$",
        after / (L + rise) ** 2 + _PULL * B / (L + rise),
        Z / L**2 + _PULL * B / L,
        proof.given(after, (1 - share) * Z + share * B) / (L + rise) ** 2,
        proof.given(1 / n, rise) * (_PULL * B / (L + rise) ** 2),
    )
    level, growth = _in_symbols(claimed, t, offset, ell), sympy.log(1 + t / offset)
    proof.show(
        "where $X_t$ passes the uniform bound, $M_t > e^(2 h)$",
        2 * h,
        h * (t + offset) / offset * level - 2 * sympy.log(1 + growth),
    )
    slowly = proof.logarithm(growth)[1] + proof.logarithm(t / offset)[1]
    proof.show(
        "that bound is at most 2, so $X_t$ passes it before or when it passes 2",
        level,
        _CAP,
        slowly * (2 * offset / ((t + offset) * h)),
    )


def uniform_steps(claimed: Bound, scale: int = SCALE) -> dict[str, bool]:
    proof = exponential_step(scale)
    _maximal_inequality(proof, claimed)
    proof.check(
        "by Ville's inequality that has probability at most $1.4 e^-h = 1.4 delta / e < delta$",
        real(1 + _PULL) < arb.const_e(),
    )
    return proof.steps


def last_steps(claimed: Bound, uniform: Bound, scale: int = SCALE) -> dict[str, bool]:
    """The `uniform` bound keeps the paths within the range of one step's estimate."""
    proof = exponential_step(scale)
    _maximal_inequality(proof, uniform)
    B, t, offset, ell, before, after = sympy.symbols("B t offset ell before after", positive=True)
    h, share = ell + 1, _PULL / at_least(1, "n")
    proof.show(
        "by induction, the mean of $Z_t$ over the paths with $X_0$ to $X_{t-1} <= 2$ is at most "
        "$e^h$",
        after,
        B,
        proof.given(after, (1 - share) * before + share * B),
        proof.given(before, B) * (1 - share),
    )
    proof.show(
        "where $X_t$ passes the bound, $Z_t > e^(2 h)$",
        2 * h,
        h * (t + offset) / offset * _in_symbols(claimed, t, offset, ell),
    )
    proof.check(
        "Markov's inequality for those paths and Ville's for the others add up to $2.4 e^-h = 2.4 "
        "delta / e < delta$",
        real(2 + _PULL) < arb.const_e(),
    )
    return proof.steps


def theorem_last_steps(claimed: Bound, sharper: Bound) -> dict[str, bool]:
    proof, (lam, gap, t) = Proof(), sympy.symbols("lambda gap t", positive=True)
    ell = at_least(1, "ell")
    proof.show(
        "for $log(1/delta) >= 1$ and every $t$, the sharper bound is within the claimed one",
        *(_in_symbols(bound, t, offset_for(lam, gap, ell), ell) for bound in (sharper, claimed)),
    )
    return proof.steps


def theorem_uniform_steps(claimed: Bound, sharper: Bound) -> dict[str, bool]:
    proof, (lam, gap, ell) = Proof(), sympy.symbols("lambda gap ell", positive=True)
    t, offset = at_least(1, "t"), sympy.Symbol("offset", positive=True)
    text = "$gap <= lambda <= 1$ gives $offset >= 1$"
    squared = proof.given(gap, lam) * proof.given(gap, 1)
    proof.show(text, 1, offset_for(lam, gap, ell), squared / gap**2)

    text = "so $log(1 + log(1 + t / offset)) <= log log(t + 1) + 1$, and $log log(t + 1) >= -0.37$"
    y, growth = sympy.log(1 + t), sympy.log(1 + t / offset)
    sooner = proof.show(text, 1 + t / offset, 1 + t, proof.given(1, offset) * (t / offset))
    long = proof.show(text, Fraction(2, 3), y, proof.logarithm(t)[0])
    slowly = proof.show(text, 1 + growth, 5 * y / 2, sooner.log(), long * 3 / 2).log()
    proof.check(text, real("5/2").log() < 1, arb(2).log().log() > real("-0.37"))
    slowly = proof.show(
        text, slowly.low, sympy.log(y) + 1, slowly, proof.given(sympy.log(Fraction(5, 2)), 1)
    )

    text = "for $log(1/delta) >= 1$ and $t >= 1$, the sharper bound is within the claimed one"
    slow, log_y = sympy.Symbol("slow", nonnegative=True), sympy.Symbol("log_y", real=True)
    level = _in_symbols(sharper, t, offset, ell).subs(slowly.low, slow)
    level, unit = level.subs(offset, offset_for(lam, gap, ell)), lam / (gap**2 * t)
    constant = Fraction(str(claimed.constant))
    proof.show(
        text,
        level,
        _in_symbols(claimed, t, offset, ell).subs(sympy.log(y), log_y),
        proof.show(text, level, 2 * SCALE * unit * (ell + 1 + slow)),
        Known(slow, slowly.high.subs(sympy.log(y), log_y)) * (2 * SCALE * unit),
        proof.given(-Fraction("0.37"), log_y) * ((2 * constant - 2 * SCALE) * unit),
        proof.given(1, ell) * ((constant - 2 * SCALE) * unit),
    )
    return proof.steps
