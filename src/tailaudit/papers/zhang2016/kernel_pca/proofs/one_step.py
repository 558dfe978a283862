"""One step of kernel PCA, for matrices of every size, and the profile that follows from it.

With E = Z_t - K_hat, h = 1 - eta and W = h E - eta K, it is X_t <= h^2 X_{t-1} + N_t, where
N_t = 2 eta <W, xi - K> + eta^2 (C^2 - |K|^2).
"""

from typing import Any

from tailaudit.checks import (
    Exact,
    Fact,
    interval_moments,
    never_negative,
    stated_interval,
    symbolic_formulas,
    sympy,
    unit_interval,
    vanishes,
)
from tailaudit.framework import Process

from ..claims import thresholding

FACTS = (*thresholding.FACTS, Fact.CAUCHY_SCHWARZ, Fact.JENSEN, Fact.HOEFFDING)


def noise_mean(eta: Any, C: Any, k: Any) -> Any:
    """E N_t, where k = |K|."""
    return eta**2 * (C**2 - k**2)


def half_width(eta: Any, C: Any, k: Any, r: Any) -> Any:
    """Of an interval that holds N_t, where k = |K| and r = |E|."""
    return 2 * eta * C * ((1 - eta) * r + eta * k)


def recursion() -> dict[str, bool]:
    """The recursion, with N_t's mean and interval, for any eta in (0, 1] and lambda >= 0."""
    (E, xi, K, U, V), inner = thresholding.any_matrices(5)
    eta, lam, C, k, r = sympy.symbols("eta lambda C k r")
    h, K_hat = 1 - eta, K - lam * V
    Z_next = h * (K_hat + E) + eta * xi - eta * lam * U
    P, W = h * E + eta * (xi - K), h * E - eta * K

    def square(A: Any) -> Any:
        return inner(A, A)

    # Each nuclear norm is attained by the matrix's own subgradient, and bounds the other's.
    nuclear_next, nuclear_hat = inner(U, Z_next), inner(V, K_hat)
    duality = nuclear_next - inner(V, Z_next) + nuclear_hat - inner(U, K_hat)
    room = (eta * lam) ** 2 * square(U - V) + 2 * eta * lam * duality
    N = 2 * eta * inner(W, xi - K) + noise_mean(eta, C, k)
    norms = {square(K): k**2, square(E): r**2}
    wider = (half_width(eta, C, k, r) / (2 * eta * C)) ** 2 - square(W)
    return thresholding.subgradient_step() | {
        "with $U$ from $Z_{t+1}$, $V$ from $K_hat$ and $E = Z_t - K_hat$, $|(1 - eta) E + eta (xi "
        "- K)|^2 - X_t = (eta lambda |U - V|)^2 + 2 eta lambda (|Z_{t+1}|_* - <V, Z_{t+1}> + "
        "|K_hat|_* - <U, K_hat>) >= 0$": vanishes(square(P) - square(Z_next - K_hat) - room),
        "$(1 - eta)^2 X_{t-1} + N_t$ is above that by $eta^2 (C^2 - |xi|^2)$, where $N_t = 2 eta "
        "<W, xi - K> + eta^2 (C^2 - |K|^2)$ and $W = (1 - eta) E - eta K$": vanishes(
            (h**2 * square(E) + N - square(P) - eta**2 * (C**2 - square(xi))).subs(norms)
        ),
        "$((1 - eta) |E| + eta |K|)^2 - |W|^2 = 2 eta (1 - eta) (|E| |K| + <E, K>) >= 0$, so as "
        "$|<W, xi>| <= C |W|$, $N_t$ lies in an interval of half-width $c = 2 eta C ((1 - eta) |E| "
        "+ eta |K|)$": vanishes((wider - 2 * eta * h * (r * k + inner(E, K))).subs(norms)),
    }


def profile_proof(process: Process) -> Exact:
    """The derivation of the formulas that `process` holds."""
    return Exact(
        "proof",
        "the recursion and every bound of the profile hold for all $t >= 2$, for matrices of any "
        "size and every $lambda$",
        lambda: recursion() | _moments(process) | _sure_bounds(process),
        assumes=FACTS,
    )


def _moments(process: Process) -> dict[str, bool]:
    C, (r, above) = sympy.Symbol("C", positive=True), sympy.symbols("r above", nonnegative=True)
    root = 1 / (1 + sympy.Symbol("n", nonnegative=True))  # sqrt(eta), for any t >= 2
    eta, k = root**2, C * unit_interval("k")  # |K| <= E |xi| <= C
    claimed = symbolic_formulas(process, {"t": 2 / eta, "Lambda": (r + above) ** 2, "C": C})
    widest, middle = half_width(eta, C, C, r), sympy.Symbol("middle", real=True)
    # The proxy splits the square of a sum in two, and this is what that gives away.
    weight = 4 * eta**2 * C**2 * (1 - root) / root
    spare = weight * (root * (1 + root) * r - eta * C) ** 2
    proxy = claimed["proxy_constant"] + claimed["proxy_slope"] * r**2
    return {
        "$H_t$ is at least $(1 - eta)^2$": never_negative(
            sympy.factor(claimed["contraction"] - (1 - eta) ** 2)
        ),
        "$E N_t = eta^2 (C^2 - |K|^2)$ is at most the profile's mean": never_negative(
            sympy.factor(claimed["mean"] - noise_mean(eta, C, k))
        ),
        "$|K| <= C$, so $c$ may be taken at $|K| = C$": never_negative(
            sympy.factor(widest - half_width(eta, C, k, r))
        ),
        "a square times $(1 - sqrt(eta)) / sqrt(eta) >= 0$ may be taken off the proxy": (
            never_negative(weight)
        ),
        **interval_moments(widest, claimed["variance"], claimed["difference"], proxy - spare),
        # Where the interval lies depends on K, so no stated centre can be proved.
        **stated_interval(claimed, r, middle - widest, middle + widest),
    }


def _sure_bounds(process: Process) -> dict[str, bool]:
    """Each identity is linear in inner products, so one coordinate stands for any size."""
    A, B, U, s, eta = sympy.symbols("A B U s eta")
    C, t = sympy.symbols("C t", positive=True)
    claimed = symbolic_formulas(process, {"t": t, "Lambda": 0, "C": C})
    return {
        "thresholding shrinks: for $B = D_s[A] = A - s U$, $|A|^2 - |B|^2 = 2 s |B|_* + s^2 "
        "|U|^2$": (vanishes((B + s * U) ** 2 - B**2 - 2 * s * U * B - s**2 * U**2)),
        "so $|Z_2| <= 2 C$ and $|K_hat| <= C$, and $X_1 = 3 |Z_2|^2 / 2 + 3 |K_hat|^2 - |Z_2 + 2 "
        "K_hat|^2 / 2$ is within the initial bound, as is $X_0 = |K_hat|^2$": (
            vanishes((A - B) ** 2 - 3 * A**2 / 2 - 3 * B**2 + (A + 2 * B) ** 2 / 2)
            and never_negative(claimed["initial"] - 3 * (2 * C) ** 2 / 2 - 3 * C**2)
        ),
        "$|xi - K|^2 = 2 |xi|^2 + 2 |K|^2 - |xi + K|^2$ is within the sure and initial bounds": (
            vanishes((A - B) ** 2 - 2 * A**2 - 2 * B**2 + (A + B) ** 2)
            and all(never_negative(claimed[name] - 4 * C**2) for name in ("sure", "initial"))
        ),
        "$X_t <= (1 - eta) X_{t-1} + eta |xi - K|^2 - eta (1 - eta) |E - xi + K|^2$, and $eta_2 = "
        "1$, so $X_t$ is within them from $t = 2$": (
            vanishes(
                ((1 - eta) * A + eta * B) ** 2
                - ((1 - eta) * A**2 + eta * B**2 - eta * (1 - eta) * (A - B) ** 2)
            )
            and process.start >= 2
        ),
    }
