"""Our own proofs for SGD. With R = G / lambda and any a > 0, the supermartingale is

    sqrt(a / (t + a)) exp(t^2 X_t / (2 R^2 (t + a))),

which is Robbins's normal mixture with t |w_t - w*| in the place of a random walk.
"""

from tailaudit import Rules, Theorem
from tailaudit.certified import interval_moments


def _one_step(p: Rules) -> Theorem:
    """The recursion X_t <= (1 - 2/t) X_{t-1} + N, with the range and the mean of N."""
    p.let("R = G/lambda; pull = dot(g, u[t-1])/lambda; N = 2*(X[t-1] - pull)/t + R^2/t^2")
    return p.show(
        "0 <= X[t] <= norm(y)^2; X[t] <= (1 - 2/t)*X[t-1] + N; abs(pull) <= R*sqrt(X[t-1]); "
        "E(pull) >= X[t-1]; R > 0",
        p.step(),
    )


def _mixture(p: Rules, a: str) -> Theorem:
    step = _one_step(p)
    p.let(f"a = {a}; k[t] = t^2/(2*R^2*(t + a)); c[t] = log(1 + t/a)/2; Z[t] = k[t]*X[t] - c[t]")
    positive = p.show("a > 0")
    pays = p.show(
        "k[t] >= 0; k[t]*(1 - 2/t) + 2*(k[t]*R/t)^2 <= k[t-1]; k[t]*R^2/t^2 <= c[t] - c[t-1]",
        positive,
        keeping="a",
    )
    moment = p.hoeffding(
        "Z[t]",
        "Z[t-1]",
        step,
        pays,
        noise="-2*k[t]*pull/t",
        radius="2*k[t]*R*sqrt(X[t-1])/t",
        mean="-2*k[t]*X[t-1]/t",
        keeping="R, k, c, pull, X",
    )
    return p.drift("exp(Z[t])", moment, at_first=[positive], keeping="Z")


def last_iterate(p: Rules) -> Theorem:
    """The mixture that is best at the horizon gives a chi-square variable's tail."""
    p.let("l = log(1/delta); z = 1 + 2*sqrt(l) + 2*l; x = 1 + 2*l + log(z)")
    below = p.ville(_mixture(p, "T/(z - 1)"), level="1/delta")
    size = p.show("z > 1; x <= z")
    there = p.show(
        "k[t] == (z - 1)*t/(2*R^2*z); c[t] == log(z)/2", size, p.assume("t == T"), keeping="z x"
    )
    crossing = p.show("Z[t] < l", below, keeping="Z")
    return p.show(
        "(z - 1)*t*X[t] <= R^2*z*(x - 1); X[t] <= R^2*x/t",
        size,
        there,
        crossing,
        keeping="X z k c l",
    )


def uniform(p: Rules) -> Theorem:
    """One mixture for each doubling of t, at the chance delta / (j + 2)^2 for the j-th."""
    epoch = p.epoch("j", starts="2^j")
    p.let("K = log(1/delta) + 2*log(j + 2); L = log(1/delta) + 2*log(log2(4*t))")
    below = p.ville(_mixture(p, "2^j/(2*K)"), level="exp(K)")
    p.let("r = t/a; x = (1 + 1/r)*(2*K + log(1 + r))")
    positive = p.show("K > 0")
    ratio = p.show("a > 0; 2*K <= r <= 4*K", positive, epoch, keeping="K")
    level = p.show("x <= 2 + 2*K + log(1 + 4*K)", positive, ratio, keeping="K, r")
    larger = p.show("K <= L", p.show("j + 2 <= log2(4*t)", p.assume("2^j <= t")))
    crossing = p.show("Z[t] < K", below, keeping="Z, K")
    inside = p.show("X[t] <= R^2*x/t", crossing, ratio, keeping="X, K, a")
    each = p.show(
        "X[t] <= R^2*(2 + 2*L + log(1 + 4*L))/t",
        inside,
        level,
        larger,
        positive,
        keeping="X, K, L, x",
    )
    return p.union(epoch, each, total="delta/(j + 1)")


def profile(p: Rules) -> dict[str, Theorem]:
    """N lies in an interval whose radius is 2 R sqrt(X) / t."""
    step = _one_step(p)
    p.let("centre = 2*X[t-1]/t + R^2/t^2; radius = 2*R*sqrt(X[t-1])/t")
    near = p.show("E(pull) <= R*sqrt(X[t-1]); X[t-1] <= R^2", step, keeping="pull, X")
    moments = interval_moments(p, p.show("abs(N - centre) <= radius", step, keeping="pull, X"))
    return {"initial": near, "sure": near, "contraction": step, "mean": step, **moments}
