"""Oja's sharper theorems, from one step of exp(Z_t), where Z_t = h (t + t_0) X_t / t_0."""

from tailaudit import Rules, Theorem

from .one_step import NUMBERS, change, geometry

_CAP = "X[t] <= 2"
_KEPT = "Z, L, b, h, t_0"


def _moments(p: Rules, small: Theorem) -> tuple[Theorem, Theorem]:
    """Bounds on the change D of X, and on its first two moments, while X is within the cap."""
    (sure, means), capped = geometry(p), p.assume("X[t-1] <= 2")
    p.let("first = 2*rate*g*q; second = (rate*g)^2*r2*A2")
    small = p.show("0 < rate <= 1/72", small, keeping="h, t_0")
    lines = "1 + rate*a >= 143/144; r2 <= 3; r2*A2 <= 9/4; abs(q) <= 17/8"
    step = change(p, near := p.show(lines, small, capped, sure, keeping=NUMBERS))
    sizes = p.show(
        "g <= 144/143; -2*a*q <= 5*A2; q^2 <= 3*X[t-1]*A2", near, step, sure, keeping=NUMBERS
    )
    known, linear = (small, near, step, sizes, sure), "D <= 2*rate*q + 25*rate^2*A2/3"
    largest = p.show(f"D <= 9*rate/2; {linear}", *known, keeping=NUMBERS)
    lines = "D == first + second; first^2 <= 12.2*rate^2*X[t-1]*A2; second^2 <= 7*rate^4*A2"
    squares = p.show(f"{lines}; A2 >= 0; X[t-1] >= 0", *known, keeping=NUMBERS)
    factor = "(13*X[t-1] + 120*rate^2)*rate^2"
    lines = f"{linear}; D^2 <= 17*first^2/16 + 17*second^2; D^2 <= {factor}*A2"
    bounds = p.show(lines, largest, squares, keeping=f"{NUMBERS}, first, second")
    lines = f"E(D) <= 2*rate*E(q) + 25*rate^2*E(A2)/3; E(D^2) <= {factor}*E(A2)"
    return largest, p.show(
        f"E(D) <= 25*rate^2*lambda - 2*rate*gap*X[t-1]; E(D^2) <= 3*lambda*{factor}",
        *(p.show(lines, bounds, keeping=NUMBERS), means, small, p.show("X[t-1] >= 0")),
        keeping=NUMBERS,
    )


def _one_step(p: Rules) -> tuple[Theorem, Theorem]:
    """While X is within the cap, E exp(Z) moves the share c of the way to H. Also some signs."""
    p.let("h = log(1/delta) + 1; H = exp(h); n = t + t_0; c = 2/(5*n)")
    p.let("k[t] = h*(t + t_0)/t_0; Z[t] = k[t]*X[t]")
    offset = p.show("h >= 2; t_0 == 36*lambda*h/gap^2; t_0 >= 72/gap")
    largest, moments = _moments(p, offset)
    kept, lines = f"{NUMBERS}, n, k", "k[t] > 0; k[t]*rate <= 1/36; k[t-1] == (1 - 1/n)*k[t]; n > 1"
    sizes = p.show(lines, offset, keeping="h, t_0")
    lines = "0 < rate <= 1/72; rate*gap == 1/n; k[t]*rate^2*lambda == 1/(36*n)"
    rates = p.show(lines, offset, keeping="h, t_0"), sizes, p.show("X[t-1] >= 0")
    mean, square = "(0.7 - 2*k[t]*X[t-1])/n", "(1.1*k[t]*X[t-1] + 0.01)/n"
    scaled = p.show(
        f"k[t]*(25*rate^2*lambda - 2*rate*gap*X[t-1]) <= {mean}; "
        f"k[t]^2*3*lambda*(13*X[t-1] + 120*rate^2)*rate^2 <= {square}; k[t] > 0",
        *rates,
        keeping=kept,
    )
    lines = f"k[t]*E(D) <= {mean}; k[t]^2*E(D^2) <= {square}; k[t]*X[t-1] >= 0"
    moment = p.two_moments(
        "Z[t]",
        "(1 - c)*Z[t-1] + 2*c",
        p.show(lines, moments, scaled, rates[2], keeping=kept),
        p.show(
            "k[t]*D <= 1/8; X[t] == X[t-1] + D", largest, sizes, keeping=kept.replace("D, ", "")
        ),
        sizes,
        noise="k[t]*D",
        largest="1/8",
        factor="8/15",
        mean="(0.8 - 1.4*k[t]*X[t-1])/n",
        keeping=kept,
    )
    signs = p.show("h >= 2; t_0 >= 72; 0 < c < 1", offset, keeping="h, t_0")
    mixed = "(1 - c)*exp(Z[t-1]) + c*H"
    convex = p.show(f"exp((1 - c)*Z[t-1] + 2*c) <= {mixed}", signs, keeping=f"{_KEPT}, c")
    return p.show(f"E(exp(Z[t])) <= {mixed}", moment, convex, keeping=f"{_KEPT}, c"), signs


def _all_steps(p: Rules, step: Theorem, signs: Theorem) -> Theorem:
    p.let("L[t] = 1 + log(1 + t/t_0); M[t] = exp(Z[t])/L[t]^2 + 0.4*H/L[t]")
    p.let("level = 2*t_0*(1 + log(L[t])/h)/n")
    rises = p.show("L[t-1] >= 1; L[t] >= L[t-1] + 1/n; log(L[t]) <= t/t_0", signs, keeping="h, t_0")
    falls = p.show("M[t] >= 0; E(M[t]) <= M[t-1]", step, rises, signs, keeping=_KEPT)
    start = p.show("0 <= M[0] <= 1.4*H", signs, keeping="h, t_0")
    drift = p.drift("M[t]", falls, start="1.4*H", at_first=start, cap=_CAP, keeping="M, H")
    lines = "L[t] >= 1; level <= 2; k[t] > 0; k[t]*level == 2*h + 2*log(L[t])"
    within = p.show(lines, rises, signs, keeping=_KEPT)
    high = p.show("exp(2*h + 2*log(L[t])) == H^2*L[t]^2", within, keeping="k, level, L, h")
    below = p.ville(drift, high, within, level="H^2", keeping="X, k, level, L, h")
    return p.show("X[t] <= level <= 2", below, high, within, keeping="X, k, level, L, h")


def uniform(p: Rules) -> Theorem:
    """The weights 1 / L_t^2 make a supermartingale that serves all steps at once."""
    return _all_steps(p, *_one_step(p))


def last_iterate(p: Rules) -> Theorem:
    """Up to T, weights b_t that rise to 1 make another. The first keeps X within its cap."""
    step, signs = _one_step(p)
    capped = p.show(_CAP, _all_steps(p, step, signs), keeping="X, level")
    p.let("b[t] = ((t + t_0)/(T + t_0))^(1/3); U[t] = b[t]*exp(Z[t]) + 1.2*(1 - b[t])*H")
    lines = "0 < b[t] <= 1; (1 - c)*b[t] <= b[t-1] <= (1 - 1/(3*n))*b[t]"
    weights = p.show(lines, signs, p.assume("t <= T"), keeping="h, t_0")
    falls = p.show("U[t] >= 0; E(U[t]) <= U[t-1]", step, weights, signs, keeping=_KEPT)
    start = p.show("0 < b[0] <= 1; 0 <= U[0] <= 1.2*H", signs, keeping="h, t_0")
    drift = p.drift("U[t]", falls, start="1.2*H", at_first=start, cap=_CAP, until="T", keeping="U")
    below = p.ville(drift, capped, level="H^2", keeping="X, U")
    last = p.show("b[t] == 1", signs, p.assume("t == T"), keeping="h, t_0")
    crossing = p.show("exp(Z[t]) < exp(2*h); Z[t] < 2*h", below, last, keeping=_KEPT)
    return p.show("X[t] <= 2*t_0/n", crossing, signs, keeping="X, h, t_0")
