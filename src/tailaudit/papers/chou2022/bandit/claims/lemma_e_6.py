"""Lemma E.6, the log-determinant lemma, after Lemma 11 of the paper's reference [AYPS11]."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import (
    Context,
    Exact,
    Fact,
    Inequality,
    Sides,
    never_negative,
    rises_from_zero,
    sympy,
    unit_interval,
    vanishes,
)

from .lemma_e_4 import short_step
from .paths import paths


def volume_bound(d: Any, eta: Any, t: Any, L: Any, lam: Any, log: Any = np.log) -> Any:
    return 2 * d * log(1 + eta * t * L**2 / (d * lam))


def derivation(factor: str = "2") -> dict[str, bool]:
    # A column a = eta V^-1 x and a row b = x', which do not commute; s = b a.
    a, b = sympy.symbols("a b", commutative=False)
    lower = sympy.Matrix([[1, 0], [b, 1]])
    blocks = lower * sympy.Matrix([[1 + a * b, a], [0, 1]]) * lower.subs(b, -b)
    y, d, lam, eta, t, L = sympy.symbols("y d lam eta t L", positive=True)

    s = unit_interval("s")
    tangent = y - 1 - sympy.log(y)
    mean = (d * lam + eta * t * L**2) / d
    m = sympy.Symbol("m", positive=True)
    # One eigenvalue y of V, against the mean m of all d.
    above_log = sympy.log(m) + y / m - 1
    trace = d * lam + eta * (t - 1) * L**2
    return short_step() | {
        "$I + eta V^-1 x x'$ and $1 + s$ are the blocks of similar triangular matrices, so a round "
        "multiplies $det V$ by $1 + s$": (
            (lower * lower.subs(b, -b)).expand() == sympy.eye(2)
            and blocks.expand() == sympy.Matrix([[1, a], [0, 1 + b * a]])
        ),
        "$log(1 + s) <= s$": rises_from_zero(y - sympy.log(1 + y), y, s),
        f"$s <= {factor} log(1 + s)$": rises_from_zero(
            sympy.Rational(factor) * sympy.log(1 + y) - y, y, s
        ),
        "$log y <= y - 1$": (
            tangent.subs(y, 1) == 0
            and tangent.diff(y).subs(y, 1) == 0
            and never_negative(tangent.diff(y, 2))
        ),
        "so each eigenvalue $y$ has $log y <= log m + y / m - 1$": vanishes(
            above_log - sympy.log(y) - sympy.expand_log(tangent.subs(y, y / m))
        ),
        "for $m = tr V / d$ these bounds sum to $d log m$, which so bounds $log det V$": vanishes(
            d * above_log.subs(y, 0) + above_log.diff(y) * d * m - d * sympy.log(m)
        ),
        "the trace starts at $d lambda$, and a round adds $eta |x|^2 <= eta L^2$": (
            trace.subs(t, 1) == d * lam
            and never_negative(sympy.expand(d * mean - trace) - eta * unit_interval("x") * L**2)
        ),
        "a trace of at most $d lambda + eta t L^2$ gives the last bound": vanishes(
            2 * d * sympy.log(sympy.expand(mean / lam)) - volume_bound(d, eta, t, L, lam, sympy.log)
        ),
    }


def chain(label: str, x: np.ndarray, lam: float, L: float, step: float = 1) -> Iterator[Sides]:
    """The three inequalities after each of the actions `x`, with eta = step lambda / L^2."""
    d, eta = x.shape[1], step * lam / L**2
    V, widths, log_ratios = lam * np.eye(d), [], []
    for action in x:
        widths.append(eta * action @ np.linalg.solve(V, action))
        V = V + eta * np.outer(action, action)
        log_ratios.append(np.linalg.slogdet(V / lam)[1])
    total, log_ratio, t = np.cumsum(widths), np.array(log_ratios), np.arange(1, len(x) + 1)
    for link, (low, high) in {
        "first": (log_ratio, total),
        "second": (total, 2 * log_ratio),
        "third": (2 * log_ratio, volume_bound(d, eta, t, L, lam)),
    }.items():
        yield Sides(f"{label}, {link}", low, high).with_variant(f"half the {link} bound", high / 2)


def sequences(context: Context) -> Iterator[Sides]:
    for path in paths(context):
        yield from chain(path.label, path.x, path.instance.lam, path.instance.L)
    for d in (1, 3, context.settings.pick(quick=48, default=128, full=256)):
        random = context.rng(f"actions {d}").normal(size=(d + 16, d))
        designs = {
            "each axis in turn": np.eye(d)[np.arange(d + 16) % d],
            "random directions": random / np.linalg.norm(random, axis=1, keepdims=True),
        }
        for label, x in designs.items():
            for step in (1, 0.01):
                yield from chain(f"{label}, d = {d}, step {step}", 2 * x, 3, 2, step)


CLAIMS = [
    Claim(
        id="lemma-e.6",
        place="Lemma E.6, section E.2",
        title="The log-determinant lemma",
        printed=Reading(
            "With Algorithm 3's $eta <= lambda / L^2$, natural logarithms and $q_i = |x_i|^2$ in "
            "the inverse of $V_{i-1}$, $$log(det V_t / det V_0) <= sum_{i=1}^t eta q_i <= 2 "
            "log(det V_t / det V_0) <= 2 d log(1 + eta t L^2 / (d lambda))$$.",
            [
                Exact(
                    "calculus",
                    "each inequality holds for any actions and dimension",
                    derivation,
                    assumes=[Fact.DETERMINANTS, Fact.SPECTRAL],
                ),
                Inequality("sequences", "Every round of paths and of designed actions", sequences),
            ],
        ),
        notes=[
            "The lemma does not repeat $eta <= lambda / L^2$, which Algorithm 3 ensures and the "
            "middle inequality needs. With logarithms to base 2 the first inequality would fail."
        ],
    )
]
