"""One round of Algorithm 3, the sums over rounds, and the profile that follows from them."""

from tailaudit import Rules, Theorem
from tailaudit.checks import BY_HAND

#: Once `one_round` has spoken of these, no step needs to know of their vectors.
NUMBERS = "X, s, z"


def one_round(p: Rules) -> tuple[Theorem, Theorem]:
    """The recursion X_t <= X_{t-1} + N, and bounds on the sums S of s and C of s (1 + s)."""
    p.let("s = eta*dot(x, w); z = dot(u[t-1], x); swing = 2*eta*z*(1 - s^2)")
    p.let("N = eta*s*(1 + s) - eta*z^2*(1 + s - s^2) + swing*epsilon")
    arm = p.step("norm(x) <= L")
    short = p.show("dot(x, w) >= lambda*norm(w)^2; dot(x, w)^2 <= L^2*norm(w)^2; 0 <= s <= 1", arm)
    sizes = "X[t-1] >= 0; eta*z^2 <= s*X[t-1]"
    exact = p.show(f"X[t] == X[t-1] + N - eta*s*(1 + s)*(1 - epsilon^2); {sizes}")
    share = p.show("0 <= s <= 1", short)
    lines = (
        f"X[t] <= X[t-1] + N; abs(swing) <= 2*eta*abs(z); abs(epsilon) <= 1; 0 <= s <= 1; {sizes}"
    )
    step = p.show(lines, exact, share, p.step("abs(epsilon) <= 1"), keeping=NUMBERS)

    p.let("J[t] = det(V[t]/lambda); F[t] = log(J[t]); Q[t] = d - lambda*trace(inv(V[t]))")
    p.let("S[0] = 0; S[t] = S[t-1] + s; C[0] = 0; C[t] = C[t-1] + s*(1 + s)")
    p.let("m = trace(V[t])/(lambda*trace(I)); D[t] = d*log(1 + t/d)")
    where = "P = P[t-1]; c = eta"
    update = p.lemma(BY_HAND["rank-one-update"], where=where)
    bounds = p.lemma(BY_HAND["eigenvalue-bounds"], where=where)
    trace = p.induction("0 < trace(V[t]) <= lambda*(trace(I) + t)", arm)
    gains = p.show("J[t] == J[t-1]*(1 + s); Q[t] >= Q[t-1] + s^2/(1 + s)", update, short)
    lines = "F[0] == 0; Q[0] == 0; Q[t] <= d; J[t] >= 1"
    size = p.step("trace(I) == d")
    ends = p.show(f"{lines}; F[t] <= d*log(m); 0 < m <= 1 + t/d", bounds, trace, size)
    ends = p.show(f"{lines}; F[t] <= D[t]", ends, keeping="F, J, Q, m")
    grows = p.show("J[t-1] > 0; F[t] == log(J[t-1]*(1 + s))", gains, share, ends, keeping="J, Q, s")
    split = p.show(
        "log(J[t-1]*(1 + s)) == F[t-1] + log(1 + s)",
        p.show("J[t-1] > 0", grows),
        share,
        keeping="J, s",
    )
    lines = "F[t] == F[t-1] + log(1 + s); Q[t] >= Q[t-1] + s^2/(1 + s); 0 <= s <= 1"
    gains = p.show(lines, gains, share, grows, split, keeping="F, J, Q, s")
    lines = "0 <= S[t] <= F[t] + Q[t]; S[t] <= 2*F[t]; C[t] <= F[t] + 3*Q[t]; C[t] <= 3*F[t]"
    sums = p.induction(lines, gains, ends, keeping="F, J, Q, s")
    lines = "0 <= S[t] <= D[t] + min(d, D[t]); C[t] <= D[t] + min(3*d, 2*D[t])"
    return step, p.show(lines, sums, ends, keeping="S, C, F, J, Q, D")


def tilted(p: Rules, step: Theorem, exponent: str, at_most: str) -> Theorem:
    """At the exponent 1 / (2 eta), the pull towards theta* pays for the noise."""
    noise, known = "swing*epsilon/(2*eta)", (step, p.step("E(epsilon) == 0"))
    return p.hoeffding(exponent, at_most, *known, noise=noise, radius="abs(z)", keeping=NUMBERS)


def profile(p: Rules) -> dict[str, Theorem | list[Theorem]]:
    """The budgets are spent as the two sums grow."""
    (step, sums), noise = one_round(p), p.step("abs(epsilon) <= 1; E(epsilon) == 0")
    p.let("spent_mean[t] = eta*C[t]; spent_variance[t] = 4*eta*Lambda*S[t]")
    p.let("spent_proxy[t] = spent_variance[t]")
    lines, kept = "swing^2 <= 4*eta*Lambda*s <= 4*eta*Lambda; Lambda >= 0", f"{NUMBERS}, swing"
    small = p.show(f"{lines}; E(epsilon^2) <= 1", step, p.assume("X[t-1] <= Lambda"), keeping=kept)
    proxy = p.hoeffding(
        "theta*(N - E(N))",
        "theta^2*(spent_proxy[t] - spent_proxy[t-1])/2",
        *(small, noise, p.assume("theta > 0")),
        noise="theta*swing*epsilon",
        radius="theta*abs(swing)",
        keeping=kept,
    )
    return {
        "initial": p.show("0 <= X[0] <= lambda*L_star^2"),
        "contraction": [step, p.show("X[t] >= 0", keeping="u")],
        "mean": p.show("E(N) <= eta*s*(1 + s)", step, noise, keeping=NUMBERS),
        "variance": [small, noise],
        "difference": [small, noise],
        "proxy": proxy,
        "exponent": tilted(p, step, "N/(2*eta)", "(spent_mean[t] - spent_mean[t-1])/(2*eta)"),
        "budgets": [sums, p.show("0 <= s <= 1; Lambda >= 0", step, small)],
    }
