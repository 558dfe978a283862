"""One step of Oja's rule from X <= Lambda, for any law of unit samples and any n and k.

In the eigenbasis x = (v, z), A = v + Y'z, r = z - Y v, a = A.v, q = r'Y A and w = |r|^2 |A|^2.
The profile and the sharper theorems are proved from these. docs/chou2022.md writes them out.
"""

from typing import Any

from tailaudit.checks import Fact, never_negative, symbolic_formulas, sympy, vanishes
from tailaudit.framework import Process, Profile

from ...deduction import Known, Linear, Proof, square
from ..claims.lemma_d3 import mean_is_diagonal

FACTS = [Fact.CAUCHY_SCHWARZ, Fact.SPECTRAL]


class Step(Proof):
    """The caller shows that rho (1 - eta Lambda / 4) >= 1. A vector's symbol is its length.

    `lam` is at least the sum of the top k eigenvalues, and `gap` at most the gap.
    """

    def __init__(self, eta: Any, lam: Any, gap: Any, cap: Any, rho: Any) -> None:
        super().__init__(_matrix_steps())
        cap = sympy.sympify(cap)  # Python would divide a whole number into a float.
        size, v, z, A, r, Yv, Yz = sympy.symbols("Y v z A r Yv Yz", nonnegative=True)
        a, q = sympy.symbols("a q", real=True)
        g = sympy.Symbol("g", positive=True)  # 1 / (1 + eta a)
        self.size, self.A, self.r, self.a, self.q, self.g = size, A, r, a, q, g
        self.X, self.w = X, w = size**2, r**2 * A**2
        self.change, self.S = sympy.Symbol("change", real=True), sympy.Symbol("S", nonnegative=True)
        self.E = E = Linear("E", [v, z, A, r, Yv, Yz, a, q, g, self.change, self.S])

        self.below = below = self.given(X, cap)
        unit, cross = self.given(v**2 + z**2, 1), a - v**2
        # Five cases of the Cauchy-Schwarz inequality, with |v| <= 1. `cross` is z'Y v.
        images = self.given(Yv**2, X * v**2) + self.given(Yz**2, X * z**2)
        crossing = self.given(-cross, size * v * z)
        self.q_size, self.a_size = self.given(abs(q), size * r * A), self.given(abs(a), A)

        text = "$|A|^2 + |r|^2 <= 1 + Lambda$, so $w <= (1 + Lambda)^2 / 4$"
        lengths = self.given(A**2 + r**2, v**2 + z**2 + Yv**2 + Yz**2)
        both = self.show(text, A**2 + r**2, 1 + cap, lengths, images, unit * (1 + X), below)
        self.A_size, self.r_size = (self.show(text, u**2, 1 + cap, both) for u in (A, r))
        self.w_size = self.show(
            text, w, (1 + cap) ** 2 / 4, (both * both + square(A**2 - r**2)) / 4
        )

        text = "$a >= -Lambda / 4$, so $Y_t$ exists and $g = 1 / (1 + eta a) <= rho$"
        least = self.show(
            text, -cap / 4, a, crossing, square(v - size * z / 2), (unit * X + below) / 4
        )
        damped = self.given(1, rho * (1 - eta * cap / 4))
        positive = self.show(text, 1, rho * (1 + eta * a), damped, least * (rho * eta))
        self.g_size = self.show(text, g, rho, positive * g, self.given(g * (1 + eta * a), 1) * rho)

        self.exact_change = 2 * eta * g * q + (eta * g) ** 2 * w
        text = "$X_t - X <= 2 eta q + S$, for $S = eta^2 (2 g |a q| + g^2 w)$"
        split = 2 * eta * q - 2 * eta**2 * g * a * q + (eta * g) ** 2 * w
        self.check(text, vanishes((self.exact_change - split).subs(g, 1 / (1 + eta * a))))
        self.rest = self.given(self.S, eta**2 * (2 * g * abs(a) * abs(q) + g**2 * w))
        self.split = self.show(
            text,
            self.change,
            2 * eta * q + self.S,
            self.given(self.change, split),
            self.given(self.rest.high, self.S),
            self.given(-a * q, abs(a) * abs(q)) * (2 * eta**2 * g),
        )

        self.q_mean = self.given(E(q), -gap * X)
        text = "$E |A|^2 <= lambda (1 + Lambda)$, so $E w <= lambda (1 + Lambda)^2$"
        self.A_mean = self.show(
            text, E(A**2), lam * (1 + cap), self.given(E(A**2), lam * (1 + X)), below * lam
        )
        self.w_mean = self.show(
            text, E(w), lam * (1 + cap) ** 2, E(self.r_size * A**2), self.A_mean * (1 + cap)
        )

    def mean_of_rest(self, eta: Any, aq_mean: Known, w_mean: Known) -> Known:
        """E S, from bounds on E |a q| and E w."""
        g, rho = self.g_size, self.g_size.high
        surely = self.rest + (g * (2 * abs(self.a) * abs(self.q)) + g * g * self.w) * eta**2
        return self.show(
            "$E S <= eta^2 (2 rho E |a q| + rho^2 E w)$",
            self.E(self.S),
            eta**2 * (2 * rho * aq_mean.high + rho**2 * w_mean.high),
            self.E(surely) + (aq_mean * (2 * rho) + w_mean * rho**2) * eta**2,
        )


def _matrix_steps() -> dict[str, bool]:
    """What `Step` takes from the matrices: its premises on lengths, on the change and on means."""
    # Columns v and z, the matrix Y, and rows such as vT for v'. None of them commute.
    v, z, Y, vT, zT, YT, AT = sympy.symbols("v z Y vT zT YT AT", commutative=False)
    a, eta, g, y, r_i, A_j = sympy.symbols("a eta g y r_i A_j")
    r, A = z - Y * v, v + YT * z
    lengths = (vT + zT * Y) * A + (zT - vT * YT) * r
    top = 1 + eta * v * AT

    def is_zero(expression: Any) -> bool:
        """Given that A'v is the number a, and g = 1 / (1 + eta a)."""
        expanded = expression.expand().subs(AT * v, a).subs(g, 1 / (1 + eta * a))
        return vanishes(expanded.subs({name: sympy.Dummy() for name in (v, z, Y, AT)}))

    k, m = sympy.symbols("k m", positive=True, integer=True)
    state = sympy.MatrixSymbol("Y", m, k)
    upper, lower = sympy.MatrixSymbol("upper", k, k), sympy.MatrixSymbol("lower", m, m)
    column = sympy.BlockMatrix([[sympy.Identity(k)], [state]])
    second_moment = sympy.block_collapse(column.T * sympy.BlockDiagMatrix(upper, lower) * column)
    # Eigenvalue k + i is `low`. Eigenvalue j <= k is `high`, at least the gap above it.
    low, gap, more, others = sympy.symbols("low gap more others", nonnegative=True)
    high = low + gap + more
    return {
        "a step multiplies $V'W$ by $I + eta v A'$, whose inverse is $I - eta g v A'$": is_zero(
            top * (1 - eta * g * v * AT) - 1
        ),
        "$Y_t = Y + eta g r A'$ solves $Y_t (I + eta v A') = Y + eta z A'$": is_zero(
            (Y + eta * g * r * AT) * top - (Y + eta * z * AT)
        ),
        "entry by entry, $X_t - X = 2 eta g q + eta^2 g^2 w$": vanishes(
            (y + eta * g * r_i * A_j) ** 2
            - (y**2 + 2 * eta * g * r_i * y * A_j + (eta * g * r_i * A_j) ** 2)
        ),
        "$|A|^2 + |r|^2 = |v|^2 + |z|^2 + |Y v|^2 + |Y'z|^2$": (
            lengths - (vT * v + zT * z + vT * YT * Y * v + zT * Y * YT * z)
        ).expand()
        == 0,
        "$E r A'$ has the entries $(lambda_{k+i} - lambda_j) Y_ij$, so $E q <= -gap X$": (
            mean_is_diagonal() and never_negative((high - low - gap) * others)
        ),
        "$E A A' = Sigma_{<=k} + Y' Sigma_{>k} Y$ has a trace of at most $lambda (1 + X)$": (
            (second_moment - upper - state.T * lower * state).doit().is_ZeroMatrix
            and never_negative(high + others - low)
        ),
    }


def profile_steps(process: Process) -> dict[str, bool]:
    """The formulas of `process` itself are what is proved, for all values of its parameters."""
    profile = process.profile
    assert isinstance(profile, Profile)
    eta, lam, gap, rho, t, offset = sympy.symbols("eta lambda gap rho t offset", positive=True)
    y = sympy.Symbol("y", nonnegative=True)
    cap, wide = y**2, sympy.sqrt(1 + y**2)
    step = Step(eta, lam, gap, cap, rho)
    E, S, q = step.E, step.S, step.q
    symbols = {"lambda": lam, "gap": gap, "t": t, "offset": offset, "Lambda": cap}
    in_full = symbolic_formulas(process, symbols)
    claimed = symbolic_formulas(process, symbols | {"eta": eta, "rho": rho})
    step.check(
        "$eta$ is the schedule's, and up to the limit $rho = 1 / (1 - eta Lambda / 4)$ is positive",
        vanishes(in_full["eta"] - 1 / (gap * (t + offset))),
        vanishes(in_full["rho"] * (1 - in_full["eta"] * cap / 4) - 1),
        profile.limit and never_negative(3 - in_full["eta"] * in_full["limit"]),
    )
    step.check(
        "the process starts from $X_0 <= 1$, and claims no sure bound and no slope of the proxy",
        never_negative(claimed["initial"] - 1),
        (process.start, process.sure, profile.proxy_slope) == (0, None, None),
    )
    text = "$X_t <= H_t X + N_t$, for $N_t = 2 eta (q - E q) + S$"
    noise = 2 * eta * (q - E(q)) + S
    step.show(text, step.change, noise - 2 * eta * gap * step.X, step.split, step.q_mean * 2 * eta)
    step.show(text, 1 - 2 * in_full["eta"] * gap, in_full["contraction"])

    def at_minimum(text: str, low: Any, factor: Any, because: dict[Any, Known]) -> Known:
        for value, cited in because.items():
            step.show(text, low, value * factor, cited)
        return Known(low, sympy.Min(*because) * factor)

    text = "$|q| <= sqrt(Lambda) (1 + Lambda) / 2$, and $S$ is at most `rest`"
    root, g = step.below.root(), step.g_size
    q_size = step.show(text, abs(q), y * (1 + cap) / 2, step.q_size, root * step.w_size.root())
    a_size = step.show(text, abs(step.a), wide, step.a_size, step.A_size.root())
    aq_size, rest = a_size * q_size, eta**2 * (rho * y * wide**3 + (rho * (1 + cap)) ** 2 / 4)
    S_size = step.show(text, S, rest, step.rest, (2 * g * aq_size + g * g * step.w_size) * eta**2)

    text = "$E N_t = E S$ is within the mean"
    by_length = step.a_size * step.q_size + root * step.r_size.root() * step.A**2
    by_mean = {2 * lam: E(by_length) + step.A_mean * (y * wide), 1: E(aq_size)}
    aq_mean = at_minimum(text, E(aq_size.low), y * wide**3 / 2, by_mean)
    by_mean = {lam: step.w_mean, sympy.Rational(1, 4): E(step.w_size)}
    w_mean = at_minimum(text, E(step.w), (1 + cap) ** 2, by_mean)
    step.show(text, E(noise), claimed["mean"], step.mean_of_rest(eta, aq_mean, w_mean))

    text = "the standard deviations of $2 eta q$ and of $S$ add up to at most the variance's root"
    of_q, of_S = sympy.symbols("deviation_q deviation_S", nonnegative=True)
    q_deviation = step.show(
        text,
        of_q**2,
        cap * w_mean.high,
        step.given(of_q**2, E(q**2) - E(q) ** 2),
        E(step.q_size * step.q_size + step.below * step.w) + w_mean * cap,
    )
    S_deviation = step.show(
        text,
        of_S**2,
        rest**2 / 4,
        step.given(of_S**2, E(S**2) - E(S) ** 2),
        E(S_size * S) + square(E(S) - rest / 2),
    )
    deviation = q_deviation.root() * (2 * eta) + S_deviation.root()
    step.show(text, deviation.low**2, claimed["variance"], deviation * deviation)

    text = "$|N_t - E N_t|$ is within the difference, so by Hoeffding's lemma its square is a proxy"
    up, down = (step.given(sign * q, abs(q)) + q_size for sign in (1, -1))
    difference, positive = claimed["difference"], Known(0, S)
    step.show(text, noise - E(S), difference, (up + E(down)) * 2 * eta, S_size, E(positive))
    step.show(text, E(S) - noise, difference, (down + E(up)) * 2 * eta, E(S_size), positive)
    return step.steps
