"""What one step of Oja's rule does to X, in numbers alone, and the profile that follows."""

from tailaudit import Rules, Theorem

from ..model import MEANS

#: Once `geometry` has spoken of these, no step needs to know of their vectors.
NUMBERS = "X, a, q, A2, r2, g, D, rate"


def geometry(p: Rules) -> tuple[Theorem, Theorem]:
    """What holds of every draw, and what holds in the mean."""
    p.let("rate = -eta; q = dot(r, Y[t-1]*A); A2 = norm(A)^2; r2 = norm(r)^2; D = X[t] - X[t-1]")
    unit = p.step("v2 + norm(z)^2 == 1")
    image = p.show("norm(Y[t-1]*A)^2 <= X[t-1]*A2; q^2 <= r2*norm(Y[t-1]*A)^2", keeping="A, r")
    lengths = p.show("up2 <= X[t-1]*v2; A2 + r2 <= 1 + X[t-1]; a >= -X[t-1]/4", unit)
    lines = "A2 + r2 <= 1 + X[t-1]; a >= -X[t-1]/4; a^2 <= A2; q^2 <= X[t-1]*r2*A2"
    sure = p.show(f"{lines}; A2 >= 0; r2 >= 0; X[t-1] >= 0", unit, image, lengths, keeping="A, r")
    parts = "E(q) == E(cross + down2 - up2 - twisted); E(A2) == E(v2 + 2*cross + down2)"
    return sure, p.show(
        "E(q) <= -gap*X[t-1]; E(A2) <= lambda*(1 + X[t-1])",
        *(p.show(f"X[t-1] >= 0; {parts}"), p.step(MEANS)),
        keeping="X, q, A2, v2, up2, down2, cross, twisted",
    )


def change(p: Rules, damping: Theorem) -> Theorem:
    """The change D of X, wherever `damping` says that 1 + rate a is positive."""
    lines = "g > 0; g*(1 + rate*a) == 1"
    inverse = p.show(lines, damping, keeping="X, a, q, A2, r2")
    lines += "; X[t] >= 0; D == 2*rate*g*q + (rate*g)^2*r2*A2"
    return p.show(lines, inverse, keeping="A, r, a, g, eta")


def profile(p: Rules) -> dict[str, Theorem]:
    """The profile's formulas, with y^2 = X and b^2 = 1 + X before the step."""
    sure, means = geometry(p)
    p.let("y = sqrt(X[t-1]); b = sqrt(1 + X[t-1]); rho = 1/(1 - rate*X[t-1]/4); w = r2*A2")
    p.let("aq = abs(a*q); S = rate^2*(2*g*aq + g^2*w); swing = 2*rate*(q - E(q)); N = swing + S")
    p.let("m = min(lambda, 1/4); rest = rate^2*(rho*y*b^3 + rho^2*b^4/4); S0 = S - E(S)")
    p.let("spread = 2*rate*(1 + X[t-1])*sqrt(m*X[t-1])")
    within = p.assume("X[t-1] <= gap*(t + offset)")
    small = p.show("rate > 0; rate*X[t-1] <= 1; rate*gap == 1/(t + offset)", within, keeping="X")
    step = change(p, p.show("1 + rate*a > 0", small, sure, keeping=NUMBERS))
    damped = p.show("rate > 0; 0 < g <= rho", small, sure, step, keeping=NUMBERS)
    lines = "y >= 0; b >= 1; y^2 == X[t-1]; b^2 == 1 + X[t-1]"
    roots = p.show(lines, p.show("X[t-1] >= 0"), keeping="X")

    kept = f"{NUMBERS}, y, b, rho"
    signs = p.show(f"{lines}; rate > 0; rho > 0", roots, damped, keeping=kept)
    of_w = p.show("0 <= w <= b^4/4; w <= b^2*A2", sure, roots, keeping=kept)
    of_q = p.show("q^2 <= y^2*w; -y*b^2/2 <= q <= y*b^2/2", sure, roots, of_w, keeping=kept)
    of_a = p.show("a^2 <= A2; abs(a) <= b", sure, roots, keeping=kept)
    of_aq = p.show(
        "0 <= aq <= y*b^3/2; aq <= y*b*A2", of_w, of_q, of_a, roots, keeping=f"{kept}, w"
    )
    kept += ", w, aq"
    lines = "0 <= S <= rate^2*(2*rho*aq + rho^2*w) <= rest"
    of_S = p.show(lines, damped, of_aq, of_w, signs, keeping=kept)

    length = p.show("E(A2) <= lambda*b^2", means, roots, keeping=kept)
    mean_w = p.show("E(w) <= b^2*E(A2); E(w) <= b^4/4; E(w) <= m*b^4", of_w, length, keeping=kept)
    lines = "E(aq) <= y*b*E(A2); E(aq) <= y*b^3/2; E(aq) <= min(2*lambda, 1)*y*b^3/2"
    mean_aq = p.show(lines, of_aq, length, signs, keeping=kept)
    kept += ", S"
    mean = p.show("E(S) <= rate^2*(2*rho*E(aq) + rho^2*E(w))", of_S, keeping=kept)
    lines = "E(N) <= rate^2*(min(2*lambda, 1)*rho*y*b^3 + m*rho^2*b^4)"
    mean = p.show(lines, mean, mean_w, mean_aq, signs, keeping=kept)

    # Standard deviations add up at worst.
    square = p.show("E(q^2) <= y^2*E(w); -y*b^2/2 <= E(q) <= y*b^2/2", of_q, keeping=kept)
    most = p.show("E(q^2) <= X[t-1]*m*(1 + X[t-1])^2", square, mean_w, roots, keeping=f"{kept}, m")
    lines = "m > 0; X[t-1] >= 0; spread >= 0; E(swing^2) <= spread^2"
    first = p.show(lines, most, signs, keeping=kept)
    inside, kept = p.show("0 <= S <= rest", of_S, keeping=kept), f"{kept}, rest"
    second = p.show("0 <= E(S) <= rest; E(S0^2) <= rest^2/4", inside, keeping=kept)
    lines = "E(swing^2) <= spread^2; E(S0^2) <= rest^2/4; spread >= 0; rest >= 0"
    both = p.show(
        "E(swing*S0)^2 <= E(swing^2)*E(S0^2); E(swing*S0) <= spread*rest/2",
        deviations := p.show(lines, first, second, keeping=f"{kept}, swing, spread"),
        keeping="rest, swing, spread, S0",
    )
    lines = "Var(N) <= (spread + rest/2)^2"
    variance = p.show(lines, both, deviations, keeping=f"{kept}, spread")

    lines = "abs(N - E(N)) <= 2*rate*b^2*y + rest"
    difference = p.show(lines, of_q, square, inside, second, signs, keeping=kept)
    below = p.show("X[t] >= 0; D <= 2*rate*q + S", step, damped, keeping=NUMBERS)
    lines = "0 <= X[t] <= (1 - 2/(t + offset))*X[t-1] + N"
    recursion = p.show(lines, below, means, small, keeping="X, q, A2, S, rate")
    return {"contraction": recursion, "mean": mean, "variance": variance, "difference": difference}
