"""Our own proofs for kernel PCA, for matrices of every size."""

from tailaudit import Rules, Theorem
from tailaudit.certified import interval_moments

_DUALITY = "dot(U, Z[t]) >= abs(dot(V, Z[t])); dot(V, K_hat) >= abs(dot(U, K_hat))"
#: Once `_one_step` has spoken of these, no step needs to know of their matrices.
NUMBERS = "X, pull, mean_pull, k, y"


def _one_step(p: Rules) -> tuple[Theorem, Theorem]:
    """From t = 2 on, X_t <= h^2 X_{t-1} + N, with the range and the mean of N. Also |K| <= C."""
    p.let("h = 1 - eta; error = Z[t-1] - K_hat; y = norm(error); k = norm(K); W = h*error - eta*K")
    p.let("pull = dot(W, xi); mean_pull = dot(W, K)")
    p.let("N = 2*eta*(pull - mean_pull) + eta^2*(C^2 - k^2)")
    bounded, unbiased = p.step("norm(xi) <= C"), p.step("E(xi) == K")
    mean = p.show("dot(W, E(xi)) == mean_pull; dot(K, E(xi)) == k^2", unbiased, keeping="W")
    linear = p.show("E(pull) == dot(W, E(xi))", keeping="W")
    own = p.show("E(dot(K, xi)) == dot(K, E(xi))"), p.show("E(dot(K, xi)) <= C*k", bounded)
    small = p.show("0 <= k <= C", mean, *own, keeping="W")

    moved = "Z[t] - K_hat + eta*lambda*(U - V)"
    lines = f"dot(U - V, Z[t] - K_hat) >= 0; 0 <= X[t] <= norm({moved})^2"
    shorter = p.show(lines, p.step(_DUALITY), keeping="Z, K_hat")
    expanded = p.show(f"norm({moved})^2 <= h^2*X[t-1] + N", bounded)
    recursion = p.show("0 <= X[t] <= h^2*X[t-1] + N", shorter, expanded, keeping="X, N, Z, K_hat")
    width = p.show("norm(W) <= h*y + eta*k", p.assume("t >= 2"), keeping="error")
    size = p.show("abs(pull) <= C*(h*y + eta*k)", width, bounded, keeping="W, y, k")
    lines = "0 <= X[t] <= h^2*X[t-1] + N; abs(pull) <= C*(h*y + eta*k); E(pull) == mean_pull"
    step = p.show(lines, recursion, size, mean, linear, keeping="W, X")
    return p.show(
        f"{lines}; X[t-1] == y^2; y >= 0; 0 <= k <= C", step, small, keeping="X[t], W"
    ), small


def sharper(p: Rules) -> Theorem:
    """As for SGD, a normal mixture. Its variance is v_t, and w_t is what is left of its prior."""
    step, _ = _one_step(p)
    p.let("l = log(1/delta); z = 1 + 2*sqrt(l) + 2*l; x = 1 + 2*l + log(z)")
    p.let("a = 2*(2*T - 1)*T*(T - 1)/(3*(z - 1)); v[t] = 2*(2*t - 1)/(3*t*(t - 1))")
    p.let("w[t] = a/(t*(t - 1))^2; s[t] = v[t] + w[t]; m[t] = s[t]/w[t]; c[t] = log(m[t])/2")
    p.let("b = eta^2/s[t]; A[t] = X[t]/(2*C^2*s[t]) - c[t]")
    p.let("B = h^2*X[t-1]/(2*C^2*(s[t] - eta^2)) + b/2 - c[t]")
    size = p.show("z > 1; x <= z")
    prior, kept = p.show("a > 0", size, keeping="z, x"), f"{NUMBERS}, s, m, c, a"
    signs = p.show("s[t] > eta^2; m[t] > 0; eta > 0", prior, p.assume("t >= 2"), keeping="a")
    kept += ", h, eta"
    p.let("scale = 2*C^2*s[t]; radius = eta*(h*y + eta*k)/(C*s[t])")
    lines = "(h^2*y^2 + eta^2*(C^2 - k^2))/scale + radius^2/2 <= B + c[t]"
    square = p.show(lines, signs, p.show("X[t-1] == y^2"), keeping=kept)
    scaled = p.show(
        "X[t]/scale <= (h^2*y^2 + N)/scale; abs(2*eta*pull/scale) <= radius",
        step,
        signs,
        keeping=kept,
    )
    moment = p.hoeffding(
        "A[t]",
        "B",
        *(scaled, square, p.show("E(pull) == mean_pull", step)),
        noise="2*eta*pull/scale",
        radius="radius",
        mean="2*eta*mean_pull/scale",
        keeping=f"{kept}, radius, B",
    )
    first = p.show("B <= 0", prior, p.assume("t == 2"), keeping="X, a")
    lines = "h > 0; s[t-1] > 0; s[t] == h^2*s[t-1] + eta^2"
    later = p.show(
        f"{lines}; w[t-1] > 0; w[t] == h^2*w[t-1]", prior, p.assume("t >= 3"), keeping="a"
    )
    ratio = p.show("m[t] > 0; m[t-1] > 0; b == 1 - m[t-1]/m[t]", later, keeping="s, w, h, eta")
    pays = p.show("b/2 <= c[t] - c[t-1]", ratio, keeping="b, m")
    falls = p.show("B <= A[t-1]", pays, later, keeping=f"{kept}, w")
    drift = p.drift(
        "exp(A[t])", moment, falls, first_step=2, at_first=[moment, first], keeping="A, B"
    )
    below = p.show("A[t] < l", p.ville(drift, level="1/delta", keeping="A"), keeping="A")
    lines = "v[t] > 0; s[t] == v[t]*z/(z - 1); c[t] == log(z)/2"
    there = p.show(lines, size, p.assume("t == T"), keeping="z, x")
    lines = "(z - 1)*X[t] <= C^2*v[t]*z*(x - 1); X[t] <= C^2*v[t]*x"
    return p.show(lines, below, there, size, keeping="X, z, s, c, v, l")


def profile(p: Rules) -> dict[str, Theorem | list[Theorem]]:
    """The profile takes |K| = C for the range of N, and |K| = 0 for its mean."""
    step, small = _one_step(p)
    p.let("centre = eta^2*(C^2 - k^2) - 2*eta*mean_pull; radius = 2*eta*C*(h*y + eta*C)")
    p.let("A = Z[t] + eta*lambda*U; reach[t] = C*min(2*t, max(1, 3 - t))")
    lines = "norm(Z[t]) <= norm(A); norm(K_hat) <= norm(K_hat + lambda*V)"
    shrinks = p.show(lines, p.step(_DUALITY), keeping="Z, K_hat")
    grows = p.show("norm(A) <= abs(h)*norm(Z[t-1]) + eta*C", p.step("norm(xi) <= C"))
    inside = p.induction("norm(Z[t]) <= reach[t]", shrinks, grows, keeping="Z, A, K_hat")
    near = p.show("norm(K_hat) <= C", shrinks, small, keeping="Z")
    near = p.show("0 <= X[t-1] <= (reach[t-1] + C)^2", inside, near, keeping="Z, K_hat, reach")
    moments = interval_moments(p, p.show("abs(N - centre) <= radius", step, keeping=NUMBERS))
    root = p.show("y == sqrt(X[t-1])")
    shown = {name: [theorem, root] for name, theorem in moments.items()}
    p.let("proxy = 4*eta^3.5*C^4 + (2*eta*C)^2*h*(1 + sqrt(eta))*X[t-1]")
    wider = p.show("radius^2 <= proxy", p.assume("t >= 3"), p.show("X[t-1] == y^2"), keeping="X, y")
    lines = "E(exp(theta*(N - E(N)))) <= exp(theta^2*proxy/2)"
    shown["proxy"] = [p.show(lines, moments["proxy"], wider, keeping="N, radius, proxy")]
    return {"initial": near, "sure": near, "contraction": step, "mean": step, **shown}
